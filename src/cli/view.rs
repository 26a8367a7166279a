//! `npcsim view`.

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::common::{self, Progress, print_stderr};
use super::status::{CommandResult, CommandStatus};
use crate::output::{self, Kind, Output};
use crate::replay::{Ending, Recording, Step};
use crate::scenario::time::tick_at;
use crate::testing::suite::is_recording;
use crate::testing::test_run::last_tick;
use crate::view::{RunHistory, page};
use crate::{Diagnostic, Error, Result, Simulation};

/// Write one HTML file that shows a run, and works offline.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  npcsim view scenarios/office.toml
  npcsim view bug.replay --from 600 --to 630 -o bug.html")]
pub(super) struct Args {
    /// A scenario or a recording
    file: PathBuf,
    /// Where to write the page [default: NAME.html]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Begin at this game time. A shorter stretch is shown in more detail
    #[arg(long, value_name = "SECONDS", value_parser = common::seconds)]
    from: Option<f64>,
    /// End at this game time
    #[arg(long, visible_alias = "duration", value_name = "SECONDS", value_parser = common::seconds)]
    to: Option<f64>,
    /// Use this seed instead of the scenario's
    #[arg(long)]
    seed: Option<u64>,
}

/// A history, and the error that stopped it early.
type Captured = (RunHistory, Option<Error>);

pub(super) fn run(args: Args, out: &mut dyn Write) -> CommandResult {
    let title = args.file.file_stem().unwrap_or_default().to_string_lossy();
    let path = args.output.clone().unwrap_or_else(|| format!("{title}.html").into());
    let output = Output::new(&path, Kind::Page)?;
    output::check_apart([&*path], [&*args.file])?;
    let (mut history, error) = match is_recording(&args.file) {
        true => of_recording(&args, &title)?,
        false => of_scenario(&args, &title)?,
    };
    for notice in history.notices() {
        print_stderr(format_args!("note: {notice}"));
    }
    if let Some(error) = &error {
        history.add_note(format!("The page ends early.\n{error}"));
    }
    output.make_folder()?.write(page(Some(&history)))?;
    writeln!(common::text_stream([&output], out), "Wrote {}", path.display())?;
    error.map_or(Ok(CommandStatus::Success), |error| Err(error.into()))
}

/// The part of `whole` that was asked for.
fn tick_range(args: &Args, whole: RangeInclusive<u32>, tick_rate: u32) -> Result<(u32, u32)> {
    let (first, last) = whole.into_inner();
    let from = args.from.map_or(first, |time| tick_at(time, tick_rate).max(first));
    let to = args.to.map_or(last, |time| tick_at(time, tick_rate).min(last));
    if from <= to {
        return Ok((from, to));
    }
    let [first, last] = [first, last].map(|tick| f64::from(tick) / f64::from(tick_rate));
    let problem = Diagnostic::new("there is nothing between `--from` and `--to`");
    Err(problem.note(format!("the run lasts from {first:.2} s to {last:.2} s")).into())
}

fn of_scenario(args: &Args, title: &str) -> Result<Captured> {
    let mut sim = common::load(&args.file, args.seed)?;
    let scenario = sim.scenario().clone();
    let tick_rate = scenario.tick_rate();
    let last = args.to.map_or_else(|| last_tick(&scenario), |to| Ok(tick_at(to, tick_rate)))?;
    let (from, to) = tick_range(args, 0..=last, tick_rate)?;
    let progress = Progress::new(to.into(), "ticks");
    let step = |sim: &mut Simulation| sim.step(&[]).map(|()| progress.advance());
    (0..from).try_for_each(|_| step(&mut sim))?;
    let mut history = RunHistory::of(title, &sim, to - from);
    let stepped = (from..to).try_for_each(|_| step(&mut sim).map(|()| history.add_step(&sim)));
    let error = stepped.map(|()| history.add_full_tick(&sim)).err();
    Ok((history, error))
}

fn of_recording(args: &Args, title: &str) -> Result<Captured> {
    if args.seed.is_some() {
        let problem = Diagnostic::new("a recording has its own seed");
        return Err(problem.help("leave out `--seed`").into());
    }
    let recording = Recording::open(&args.file)?;
    let last = recording.last_tick();
    let (from, to) = tick_range(args, recording.first_tick()..=last, recording.tick_rate())?;
    let mut history = by_simulating(&recording, title, from, to).or_else(|why| {
        let why = why.diagnostics().first().map_or("", |why| &why.message);
        let mut history = from_track(&recording, title, from, to)?;
        history.add_note(format!("This is the recorded track and events alone, since {why}."));
        Ok::<_, Error>(history)
    })?;
    match recording.ending() {
        Ending::Cut if to == last => {
            history.add_note(format!("The recording was cut short at tick {last}."))
        }
        Ending::ScriptError(report) if to == last => {
            history.add_note(format!("The run ended in an error.\n{report}"));
        }
        _ => {}
    }
    Ok((history, recording.check_undamaged().err()))
}

fn by_simulating(recording: &Recording, title: &str, from: u32, to: u32) -> Result<RunHistory> {
    let mut playback = recording.seek(from)?;
    let mut history = RunHistory::of(title, playback.simulation(), to - from);
    let progress = Progress::new((to - from).into(), "ticks");
    for _ in from..to {
        if let Step::Differs(mismatch) = playback.step()? {
            return Err(mismatch.into());
        }
        history.add_step(playback.simulation());
        progress.advance();
    }
    history.add_full_tick(playback.simulation());
    Ok(history)
}

fn from_track(recording: &Recording, title: &str, from: u32, to: u32) -> Result<RunHistory> {
    let mut history = RunHistory::new(title, &recording.grid()?, recording.tick_rate(), from);
    recording.projection().into_iter().for_each(|projection| history.project(projection));
    for moment in recording.track() {
        let mut moment = moment?;
        if moment.tick > to && !history.is_empty() {
            break;
        }
        // Of what came before, only the edits to the map still show.
        if moment.tick < from {
            (moment.tick, moment.events, moment.bodies) = (from, Vec::new(), None);
        }
        history.add_moment(&moment, moment.tick >= to);
    }
    match history.is_empty() {
        true => Err(Diagnostic::new("the recording's track has no positions in that time").into()),
        false => Ok(history),
    }
}

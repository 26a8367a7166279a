//! `npcsim view`.

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use super::common::{self, Progress, remark};
use super::{Outcome, Verdict};
use crate::output::{self, Kind, Output};
use crate::replay::{Ending, Recording, Step};
use crate::scenario::tick_at;
use crate::view::{Film, page};
use crate::{Diagnostic, Error, Result, Simulation, testing};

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

/// A film, and the error that stopped it early.
type Filmed = (Film, Option<Error>);

pub(super) fn run(args: Args, out: &mut dyn Write) -> Outcome {
    let title = args.file.file_stem().unwrap_or_default().to_string_lossy();
    let path = args.output.clone().unwrap_or_else(|| format!("{title}.html").into());
    let output = Output::new(&path, Kind::Page)?;
    output::check_apart([&*path], [&*args.file])?;
    let (mut film, error) = match testing::is_recording(&args.file) {
        true => of_recording(&args, &title)?,
        false => of_scenario(&args, &title)?,
    };
    film.notices().iter().for_each(|notice| remark(format_args!("note: {notice}")));
    if let Some(error) = &error {
        film.remark(format!("The page ends early.\n{error}"));
    }
    output.make_folder()?.write(page(Some(&film)))?;
    writeln!(common::text_beside([&output], out), "Wrote {}", path.display())?;
    error.map_or(Ok(Verdict::Fine), |error| Err(error.into()))
}

/// The part of `whole` that was asked for.
fn stretch(args: &Args, whole: RangeInclusive<u32>, tick_rate: u32) -> Result<(u32, u32)> {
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

fn of_scenario(args: &Args, title: &str) -> Result<Filmed> {
    let mut sim = common::load(&args.file, args.seed)?;
    let scenario = sim.scenario().clone();
    let tick_rate = scenario.tick_rate();
    let last =
        args.to.map_or_else(|| testing::last_tick(&scenario), |to| Ok(tick_at(to, tick_rate)))?;
    let (from, to) = stretch(args, 0..=last, tick_rate)?;
    let progress = Progress::new(to.into(), "ticks");
    let step = |sim: &mut Simulation| sim.step(&[]).map(|()| progress.advance());
    (0..from).try_for_each(|_| step(&mut sim))?;
    let mut film = Film::of(title, &sim, to - from);
    let stepped = (from..to).try_for_each(|_| step(&mut sim).map(|()| film.add_step(&sim)));
    let error = stepped.map(|()| film.add_still(&sim)).err();
    Ok((film, error))
}

fn of_recording(args: &Args, title: &str) -> Result<Filmed> {
    if args.seed.is_some() {
        let problem = Diagnostic::new("a recording has its own seed");
        return Err(problem.help("leave out `--seed`").into());
    }
    let recording = Recording::open(&args.file)?;
    let last = recording.last_tick();
    let (from, to) = stretch(args, recording.first_tick()..=last, recording.tick_rate())?;
    let mut film = simulated(&recording, title, from, to).or_else(|why| {
        let why = why.diagnostics().first().map_or("", |why| &why.message);
        let mut film = tracked(&recording, title, from, to)?;
        film.remark(format!("This is the recorded track and events alone, since {why}."));
        Ok::<_, Error>(film)
    })?;
    match recording.ending() {
        Ending::Cut if to == last => {
            film.remark(format!("The recording was cut short at tick {last}."))
        }
        Ending::ScriptError(report) if to == last => {
            film.remark(format!("The run ended in an error.\n{report}"));
        }
        _ => {}
    }
    Ok((film, recording.check_undamaged().err()))
}

fn simulated(recording: &Recording, title: &str, from: u32, to: u32) -> Result<Film> {
    let mut playback = recording.seek(from)?;
    let mut film = Film::of(title, playback.simulation(), to - from);
    let progress = Progress::new((to - from).into(), "ticks");
    for _ in from..to {
        if let Step::Differs(mismatch) = playback.step()? {
            return Err(mismatch.into());
        }
        film.add_step(playback.simulation());
        progress.advance();
    }
    film.add_still(playback.simulation());
    Ok(film)
}

fn tracked(recording: &Recording, title: &str, from: u32, to: u32) -> Result<Film> {
    let mut film = Film::new(title, &recording.grid()?, recording.tick_rate(), from);
    for moment in recording.track() {
        let mut moment = moment?;
        if moment.tick > to && !film.is_empty() {
            break;
        }
        // Of what came before, only the edits to the map still show.
        if moment.tick < from {
            (moment.tick, moment.events, moment.bodies) = (from, Vec::new(), None);
        }
        film.add_moment(&moment, moment.tick >= to);
    }
    match film.is_empty() {
        true => Err(Diagnostic::new("the recording's track has no positions in that time").into()),
        false => Ok(film),
    }
}

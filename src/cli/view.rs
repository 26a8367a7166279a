//! `npcsim view`.

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::common::{self, Progress, print_stderr};
use super::status::{CommandResult, CommandStatus};
use crate::output::{self, Kind, Output};
use crate::replay::{Ending, Playback, Recording, Remark, TestReport};
use crate::scenario::time::tick_at;
use crate::source::files_under;
use crate::testing::suite::is_recording;
use crate::testing::test_run::last_tick;
use crate::testing::text;
use crate::view::{RunHistory, page};
use crate::{Diagnostic, Error, ErrorKind, Result, Scenario, Simulation, Sources};

/// Write one HTML file that shows a run, and works offline.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  npcsim view scenarios/office.toml
  npcsim view bug.replay --from 600 --to 630 -o bug.html
  npcsim view bug.replay --scripts scripts")]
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
    /// Run a recording on the scripts in this folder, with its own run as ghosts
    #[arg(long, value_name = "DIR")]
    scripts: Option<PathBuf>,
}

/// A history, and the error that stopped it early.
type Captured = (RunHistory, Option<Error>);

pub(super) fn run(args: Args, out: &mut dyn Write) -> CommandResult {
    let title = args.file.file_stem().unwrap_or_default().to_string_lossy();
    let path = args.output.clone().unwrap_or_else(|| format!("{title}.html").into());
    let output = Output::new(&path, Kind::Page)?;
    output::check_apart([&*path], [&*args.file])?;
    let (history, error) = match is_recording(&args.file) {
        true => of_recording(&args, &title)?,
        false => of_scenario(&args, &title)?,
    };
    for notice in history.notices() {
        print_stderr(format_args!("note: {}", text::printable(&notice.replace('\n', " "))));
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

/// Says why the page goes no further than `tick`.
fn ends_early(tick: u32, error: &dyn std::fmt::Display) -> Remark {
    Remark { tick, who: None, text: format!("The run ends here, in an error.\n{error}") }
}

fn of_scenario(args: &Args, title: &str) -> Result<Captured> {
    if args.scripts.is_some() {
        let problem = Diagnostic::new("`--scripts` compares a recording with edited scripts");
        return Err(problem.help("make one with `npcsim run SCENARIO --record FILE`").into());
    }
    let mut sim = common::load(&args.file, args.seed)?;
    let scenario = sim.scenario().clone();
    let tick_rate = scenario.tick_rate();
    let last = args.to.map_or_else(|| last_tick(&scenario), |to| Ok(tick_at(to, tick_rate)))?;
    let (from, to) = tick_range(args, 0..=last, tick_rate)?;
    let progress = Progress::new(to.into(), "ticks");
    let step = |sim: &mut Simulation| sim.step(&[]).map(|()| progress.advance());
    (0..from).try_for_each(|_| step(&mut sim))?;
    let mut history = RunHistory::of(title, &sim, None, to - from);
    let stepped = (from..to).try_for_each(|_| step(&mut sim).map(|()| history.add_step(&sim, &[])));
    match &stepped {
        Ok(()) => history.add_full_tick(&sim),
        Err(error) => history.add_remark(ends_early(sim.tick() - 1, error)),
    }
    history.add_scenery(&scenario, &scenario.sources);
    Ok((history, stepped.err()))
}

fn of_recording(args: &Args, title: &str) -> Result<Captured> {
    if args.seed.is_some() {
        let problem = Diagnostic::new("a recording has its own seed");
        return Err(problem.help("leave out `--seed`").into());
    }
    let recording = Recording::open(&args.file)?;
    let last = recording.last_tick();
    let (from, to) = tick_range(args, recording.first_tick()..=last, recording.tick_rate())?;
    let (mut history, error) = match &args.scripts {
        Some(folder) => on_edited_scripts(&recording, folder, title, from..=to)?,
        None => (as_recorded(&recording, title, from..=to)?, None),
    };
    let damage = recording.check_undamaged().err();
    if let Some(error) = &damage {
        history.add_note(format!("The page ends early.\n{error}"));
    } else if *recording.ending() == Ending::Cut && to == last {
        history.add_note(format!("The recording was cut short at tick {last}."));
    }
    if let Some(scenario) = recording.stored_scenario() {
        history.add_scenery(&scenario, &image_folder(&args.file, &scenario).unwrap_or_default());
    }
    Ok((history, error.or(damage)))
}

fn as_recorded(
    recording: &Recording,
    title: &str,
    ticks: RangeInclusive<u32>,
) -> Result<RunHistory> {
    let (summary, mut remarks, earlier, ghosts) = match recording.test_report()? {
        Some(TestReport { summary, remarks, earlier, ghosts }) => {
            (Some(summary), remarks, earlier, ghosts)
        }
        None => Default::default(),
    };
    if let Ending::ScriptError(report) = recording.ending() {
        remarks.insert(0, ends_early(recording.last_tick(), report));
    }
    remarks.retain(|remark| ticks.contains(&remark.tick));
    let simulated = recording.seek(*ticks.start()).and_then(|playback| {
        let earlier =
            earlier.map(|bytes| Recording::from_bytes(bytes.into_vec())?.play()).transpose()?;
        let (history, error) = by_simulating(playback, earlier, title, &ticks, &remarks)?;
        error.map_or(Ok(history), |(_, error)| Err(error))
    });
    let mut history = simulated.or_else(|why| {
        let why = why.diagnostics().first().map_or("", |why| &why.message);
        let mut history = from_track(recording, title, *ticks.start(), *ticks.end())?;
        history.add_note(format!("This is the recorded track and events alone, since {why}."));
        Ok::<_, Error>(history)
    })?;
    history.add_snapshot_ghosts(ghosts);
    summary.into_iter().for_each(|summary| history.add_note(summary));
    remarks.into_iter().for_each(|remark| history.add_remark(remark));
    Ok(history)
}

fn on_edited_scripts(
    recording: &Recording,
    folder: &Path,
    title: &str,
    ticks: RangeInclusive<u32>,
) -> Result<Captured> {
    let mismatches = match recording.compare_watching(folder, |_| Ok::<(), Error>(())) {
        // The page shows the run up to that error.
        Err(error) if error.kind() == ErrorKind::Stopped => None,
        compared => Some(compared?.1),
    };
    let mut remarks: Vec<Remark> = mismatches.iter().flatten().map(Remark::from).collect();
    let [edited, stored] =
        [Some(folder), None].map(|scripts| Playback::unchecked(recording, scripts));
    let (mut history, error) = by_simulating(edited?, Some(stored?), title, &ticks, &remarks)?;
    let verdict =
        if mismatches.is_some_and(|all| all.is_empty()) { " They do not differ." } else { "" };
    let folder = folder.display();
    history.add_note(format!(
        "This run has the scripts in `{folder}`, and its ghosts the recorded ones.{verdict}"
    ));
    remarks.retain(|remark| ticks.contains(&remark.tick));
    remarks.extend(error.iter().map(|(tick, error)| ends_early(*tick, error)));
    remarks.into_iter().for_each(|remark| history.add_remark(remark));
    Ok((history, error.map(|(_, error)| error)))
}

/// Also gives any error that stopped it, with the last good tick. Those of `remarks` are kept whole.
fn by_simulating(
    mut run: Playback,
    earlier: Option<Playback>,
    title: &str,
    ticks: &RangeInclusive<u32>,
    remarks: &[Remark],
) -> Result<(RunHistory, Option<(u32, Error)>)> {
    let (from, to) = (*ticks.start(), *ticks.end());
    // The ghosts leave when their run ends or fails.
    let step_on = |mut earlier: Playback| earlier.step_on().is_ok_and(|it| it).then_some(earlier);
    let mut earlier =
        earlier.and_then(|it| (it.simulation().tick()..from).try_fold(it, |it, _| step_on(it)));
    (run.simulation().tick()..from).try_for_each(|_| run.step_on().map(drop))?;
    let ghosts = earlier.as_ref().map(Playback::simulation);
    let mut history = RunHistory::of(title, run.simulation(), ghosts, to - from);
    let progress = Progress::new((to - from).into(), "ticks");
    for tick in from + 1..=to {
        if let Err(error) = run.step_on() {
            return Ok((history, Some((tick - 1, error))));
        }
        let is_needed = tick == to || remarks.iter().any(|remark| remark.tick == tick);
        history.add_step(run.simulation(), run.inputs());
        if is_needed {
            history.add_full_tick(run.simulation());
        }
        earlier = earlier.and_then(step_on);
        earlier.iter().for_each(|earlier| history.add_ghosts(earlier.simulation(), is_needed));
        progress.advance();
    }
    Ok((history, None))
}

/// A recording holds no images. They are taken from the project in which it lies, if that has the
/// very same map, so that a recording cannot name other files.
fn image_folder(recording: &Path, scenario: &Scenario) -> Option<Sources> {
    let mut maps = scenario.sources.bundle().files;
    maps.retain(|path, _| !path.ends_with(".toml"));
    let recording = std::path::absolute(recording).ok()?;
    let near = recording.ancestors().skip(1).take(2).chain([Path::new(".")]);
    let scenarios =
        near.flat_map(|at| files_under(&at.join("scenarios"), &["toml"]).unwrap_or_default());
    let folders =
        scenarios.chain([recording.clone()]).filter_map(|it| it.parent().map(Sources::folder));
    folders.into_iter().find(|folder| {
        maps.iter().all(|(path, bytes)| folder.bytes(path).is_ok_and(|it| it == *bytes))
    })
}

fn from_track(recording: &Recording, title: &str, from: u32, to: u32) -> Result<RunHistory> {
    let mut history = RunHistory::new(title, &recording.grid()?, recording.tick_rate(), from);
    recording.stored_scenario().iter().for_each(|scenario| history.describe(scenario));
    let inputs = (recording.first_tick()..to).zip(recording.inputs().map_while(Result::ok));
    let mut inputs = inputs.skip_while(|(tick, _)| *tick < from).peekable();
    for moment in recording.track() {
        let mut moment = moment?;
        if moment.tick > to && !history.is_empty() {
            break;
        }
        // Of what came before, only the edits to the map still show.
        if moment.tick < from {
            (moment.tick, moment.events, moment.bodies) = (from, Vec::new(), None);
        }
        while let Some((tick, given)) = inputs.next_if(|(tick, _)| *tick < moment.tick) {
            given.iter().for_each(|input| history.add_input(tick, input, None));
        }
        history.add_moment(&moment, moment.tick >= to);
    }
    match history.is_empty() {
        true => Err(Diagnostic::new("the recording's track has no positions in that time").into()),
        false => Ok(history),
    }
}

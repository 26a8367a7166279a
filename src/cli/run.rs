//! `npcsim run`.

use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::json;

use super::common::{self, Progress, Trace, print_stderr};
use super::status::{CommandError, CommandResult, CommandStatus};
use crate::output::{self, Kind, Output};
use crate::replay::Recorder;
use crate::scenario::Scenario;
use crate::scenario::time::tick_at;
use crate::sim::Simulation;
use crate::testing::expect::{ExpectationChecker, ExpectationResults};
use crate::testing::test_run::last_tick;
use crate::testing::text;
use crate::{Diagnostic, Error, EventKind, Result};

/// Run a scenario, check its expectations and print how it ended.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  npcsim run scenarios/office.toml -v
  npcsim run scenarios/office.toml --seed 3 --record office.replay
  npcsim run scenarios/office.toml --duration 5 --save early.save
  npcsim run scenarios/office.toml --resume early.save --json")]
pub(super) struct Args {
    /// A scenario's TOML file
    scenario: PathBuf,
    /// Use this seed instead of the scenario's
    #[arg(long, conflicts_with = "resume")]
    seed: Option<u64>,
    /// Stop at this game time instead of the scenario's
    #[arg(long, value_name = "SECONDS", value_parser = common::seconds, allow_negative_numbers = true)]
    duration: Option<f64>,
    /// Print every input and event as it happens
    #[arg(short, long)]
    verbose: bool,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
    /// Write every body and event of every tick, as JSON lines
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Add these to the trace, with commas between them
    #[arg(long, value_name = "DETAILS", value_delimiter = ',', requires = "trace")]
    trace_with: Vec<common::TraceDetail>,
    /// Write a recording, for `replay` and `view`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Save the state at the end
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Start from a save, with the scenario's scripts
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
}

pub(super) fn run(args: Args, out: &mut dyn Write) -> CommandResult {
    let outputs = Outputs::of(&args)?;
    // A trace is lines of text, which the outcome may follow.
    let out = &mut *common::text_stream(outputs.save.iter().chain(&outputs.record), out);
    let mut sim = start(&args)?;
    // The scenario keeps its own duration, so that a shorter run is known to be a part of it.
    let whole = sim.scenario().ticks();
    let last = match args.duration {
        Some(seconds) => tick_at(seconds, sim.scenario().tick_rate),
        None => last_tick(sim.scenario())?,
    };
    if sim.tick() > last {
        let [saved, end] = [sim.tick(), last].map(|tick| text::seconds(tick, sim.scenario()));
        let late =
            Diagnostic::new(format!("the save is from {saved} s, but the run ends at {end} s"));
        return Err(Error::from(late.help("give a later `--duration`")).into());
    }
    let mut checker = ExpectationChecker::new(&mut sim, last.max(whole.unwrap_or(0)))?;
    common::catch_interrupts()?;
    simulate(&args, &outputs, &mut sim, &mut checker, last, out)?;
    if let Some(save) = &outputs.save {
        sim.save_to(save.path())?;
    }
    let results = checker.finish(&sim)?;
    let printed = print(&args, &sim, &results, out);
    if let Err(failures) = Error::check(results.failures) {
        print_stderr(format_args!("\n{}", failures.coloured()));
        return printed.or_else(common::ignore_broken_pipe).map(|()| CommandStatus::CheckFailed);
    }
    printed?;
    if sim.tick() < last {
        print_stderr(format_args!("interrupted at {}", text::moment(sim.tick(), sim.scenario())));
        return Ok(CommandStatus::Interrupted);
    }
    Ok(CommandStatus::Success)
}

struct Outputs {
    save: Option<Output>,
    record: Option<Output>,
    trace: Option<Output>,
}

impl Outputs {
    /// Refuses now what would lose a file, or the work of a long run. A save may replace the one
    /// that it carries on from.
    fn of(args: &Args) -> Result<Self> {
        let save = common::output(&args.save, Kind::Save)?;
        let record = common::output(&args.record, Kind::Recording)?;
        let trace = common::output(&args.trace, Kind::Trace)?;
        let all = || [&save, &record, &trace].into_iter().flatten();
        output::check_apart(all().map(Output::path), [&*args.scenario])?;
        all().try_for_each(Output::check_folder)?;
        Ok(Self { save, record, trace })
    }
}

fn start(args: &Args) -> Result<Simulation> {
    let Some(path) = &args.resume else { return common::load(&args.scenario, args.seed) };
    let scenario = Scenario::load(&args.scenario)?;
    let (sources, file) = Scenario::locate(path);
    let (sim, notes) = Simulation::resume(&scenario, &sources.bytes(&file)?).map_err(|error| {
        error.map(
            |each| if each.file.is_some() { each } else { each.in_file(sources.display(&file)) },
        )
    })?;
    for note in notes {
        print_stderr(format_args!("note: {note}"));
    }
    Ok(sim)
}

/// Steps up to tick `last`, or to Ctrl-C. The trace and the recording survive an error.
fn simulate(
    args: &Args,
    Outputs { record, trace, .. }: &Outputs,
    sim: &mut Simulation,
    checker: &mut ExpectationChecker,
    last: u32,
    out: &mut dyn Write,
) -> Result<(), CommandError> {
    let mut recorder = record.as_ref().map(|to| Recorder::create(to.path(), sim)).transpose()?;
    let mut trace =
        trace.as_ref().map(|to| Trace::create(to, &args.trace_with, sim)).transpose()?;
    let progress = Progress::new((last - sim.tick()).into(), "ticks");
    let mut show = |lines: String| match args.verbose && !args.json {
        _ if lines.is_empty() => Ok(()),
        true => progress.suspend(|| out.write_all(lines.as_bytes())),
        false => progress.suspend(|| io::stderr().write_all(lines.as_bytes())),
    };
    show(event_log(sim, args.verbose))?;
    checker.observe(sim)?;
    while sim.tick() < last && !common::interrupted() {
        if args.verbose {
            show(input_log(sim))?;
        }
        let stepped = match &mut recorder {
            Some(recorder) => recorder.step(sim, &[]),
            None => sim.step(&[]),
        };
        // What a script printed just before its error is what its author most wants to see.
        let shown = show(event_log(sim, args.verbose));
        stepped?;
        shown?;
        trace.as_mut().map(|trace| trace.write(sim)).transpose()?;
        checker.observe(sim)?;
        progress.advance();
    }
    recorder.map(|recorder| recorder.finish(sim)).transpose()?;
    trace.map(Trace::finish).transpose()?;
    Ok(())
}

/// What scripts printed on this tick, or with `all`, every event.
fn event_log(sim: &Simulation, all: bool) -> String {
    let events =
        sim.reported_events().filter(|event| all || matches!(event.kind(), EventKind::Log { .. }));
    events.map(|event| log_line(sim, &event.who, &text::event(event))).collect()
}

/// The inputs that are about to fire.
fn input_log(sim: &Simulation) -> String {
    let inputs =
        sim.scenario().inputs_at(sim.tick()).iter().map(|(_, input, _)| text::input(input));
    inputs.map(|(who, _, text)| log_line(sim, &who, &text)).collect()
}

fn log_line(sim: &Simulation, who: &str, what: &str) -> String {
    common::log_line(sim.tick(), sim.scenario().tick_rate, who, what)
}

fn print(
    args: &Args,
    sim: &Simulation,
    results: &ExpectationResults,
    out: &mut dyn Write,
) -> Result<(), CommandError> {
    let (met, failed, undecided) = (results.met, results.failures.len(), results.undecided);
    if args.json {
        let mut summary = common::summary_json(sim)?;
        let counts = json!({ "met": met, "failed": failed, "undecided": undecided });
        summary.insert("expectations".into(), counts);
        return Ok(writeln!(out, "{}", serde_json::Value::Object(summary))?);
    }
    let mut text = common::summary_text(sim)?;
    if args.verbose {
        text.insert(0, '\n');
    }
    let counts = [(met, "met"), (failed, "failed"), (undecided, "not decided by a partial run")];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let counts: Vec<String> = counts.map(|(count, what)| format!("{count} {what}")).collect();
    if !counts.is_empty() {
        text += &format!("Expectations: {}\n", counts.join(", "));
    }
    Ok(out.write_all(text.as_bytes())?)
}

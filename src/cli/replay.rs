//! `npcsim replay`.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value as Json, json};

use super::common::{self, BAD, GOOD, Progress, Trace, print_stderr};
use super::status::{CommandError, CommandResult, CommandStatus};
use crate::output::{self, Kind};
use crate::replay::{Ending, Mismatch, Recording};
use crate::testing::text;
use crate::{Simulation, Value};

/// Simulate a recording again and check every tick.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  npcsim replay office.replay
  npcsim replay office.replay --scripts scripts")]
pub(super) struct Args {
    /// A recording, from `run --record`, `play` or a game
    file: PathBuf,
    /// Run it on the scripts in this folder too, and name the first difference
    #[arg(long, value_name = "DIR")]
    scripts: Option<PathBuf>,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
    /// Write every body and event of every tick, as JSON lines
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Add these to the trace, with commas between them
    #[arg(long, value_name = "DETAILS", value_delimiter = ',', requires = "trace")]
    trace_with: Vec<common::TraceDetail>,
}

pub(super) fn run(args: Args, out: &mut dyn Write) -> CommandResult {
    let recording = Recording::open(&args.file)?;
    let output = common::output(&args.trace, Kind::Trace)?;
    output::check_apart(args.trace.as_deref(), [&*args.file])?;
    if *recording.ending() == Ending::Cut {
        let last = recording.last_tick();
        print_stderr(format_args!(
            "note: the recording was cut short, and plays up to tick {last}"
        ));
    }
    if let (Err(why), None) = (recording.check_rules(), &args.scripts) {
        if args.trace.is_some() {
            return Err(why.map(|why| why.note("a trace needs every tick to be simulated")).into());
        }
        show_track(&recording, args.json, out).or_else(common::ignore_broken_pipe)?;
        print_stderr(why.coloured());
        recording.check_undamaged()?;
        return Ok(CommandStatus::CheckFailed);
    }

    let progress = Progress::new((recording.last_tick() - recording.first_tick()).into(), "ticks");
    let mut trace = None::<Trace>;
    let mut on_tick = |sim: &Simulation| {
        progress.advance();
        match (&mut trace, &output) {
            (Some(trace), _) => trace.write(sim),
            (None, Some(output)) => {
                Trace::create(output, &args.trace_with, sim).map(|created| trace = Some(created))
            }
            (None, None) => Ok(()),
        }
    };
    let (sim, mismatches) = match &args.scripts {
        Some(folder) => compare(&recording, folder, &mut on_tick)?,
        None => verify(&recording, &mut on_tick)?,
    };
    drop(progress);
    trace.map(Trace::finish).transpose()?;
    print(&args, &recording, &sim, &mismatches, out).or_else(common::ignore_broken_pipe)?;
    if let Some(folder) = args.scripts.as_ref().filter(|_| !mismatches.is_empty() && !args.json) {
        let (file, folder) = (common::shell_word(&args.file), common::shell_word(folder));
        print_stderr(format_args!("To watch both: npcsim view {file} --scripts {folder}"));
    }
    recording.check_undamaged()?;
    Ok(if mismatches.is_empty() { CommandStatus::Success } else { CommandStatus::CheckFailed })
}

/// Called with the simulation at each tick.
type OnTick<'a> = &'a mut dyn FnMut(&Simulation) -> Result<(), CommandError>;

fn verify(
    recording: &Recording,
    on_tick: OnTick,
) -> Result<(Simulation, Vec<Mismatch>), CommandError> {
    let mut playback = recording.play()?;
    let mut last_seen = None;
    let played = playback.play_on(|sim| {
        last_seen = Some(sim.tick());
        on_tick(sim)
    });
    let is_recorded = matches!(recording.ending(), Ending::ScriptError(_));
    if played.is_err() && is_recorded && last_seen == Some(recording.last_tick()) {
        let last = recording.last_tick();
        print_stderr(format_args!(
            "Every tick up to {last} matches. The run then ended in this error:\n"
        ));
    }
    let mismatches = Vec::from_iter(played?);
    Ok((playback.into_simulation(), mismatches))
}

fn compare(
    recording: &Recording,
    folder: &Path,
    on_tick: OnTick,
) -> Result<(Simulation, Vec<Mismatch>), CommandError> {
    let edited = recording.edited_in(folder)?;
    if edited.is_empty() {
        print_stderr(format_args!(
            "note: no script in `{}` differs from the recording's",
            folder.display()
        ));
    }
    edited.iter().for_each(|file| print_stderr(format_args!("edited: {}", text::one_line(file))));
    if !edited.is_empty() && recording.has_resumes() {
        print_stderr(
            "note: this run resumes a save or reloads; there, an edit makes NPCs plan afresh",
        );
    }
    if recording.check_rules().is_err() {
        print_stderr("note: the recording has other rules; both runs here use today's");
    }
    recording.compare_watching(folder, on_tick)
}

fn print(
    args: &Args,
    recording: &Recording,
    sim: &Simulation,
    mismatches: &[Mismatch],
    out: &mut dyn Write,
) -> Result<(), CommandError> {
    if args.json {
        let mut summary = common::summary_json(sim)?;
        summary.extend(recording_json(recording, mismatches.is_empty()));
        let each = |mismatch: &Mismatch| {
            let Mismatch { tick, body, field, recorded, replayed, .. } = mismatch;
            json!({ "tick": tick, "body": body, "field": field, "recorded": recorded, "replayed": replayed })
        };
        summary.insert("mismatches".into(), mismatches.iter().map(each).collect());
        return Ok(writeln!(out, "{}", Json::Object(summary))?);
    }
    if mismatches.is_empty() {
        let (summary, ticks) = (common::summary_text(sim)?, sim.tick() - recording.first_tick());
        let ticks = common::counted(ticks as usize, "tick");
        writeln!(out, "{summary}{GOOD}Verified{GOOD:#}: {ticks} as recorded")?;
    }
    for (mismatch, opening) in mismatches.iter().zip(["First difference", "First in conduct"]) {
        let Mismatch { tick, body, field, recorded, replayed, .. } = mismatch;
        let (time, field) = (text::seconds(*tick, sim.scenario()), text::one_line(field));
        let subject = body.as_ref().map(|id| format!(" of `{}`", text::one_line(id)));
        let show = |value: &Value| text::one_line(&value.to_string());
        let subject = subject.unwrap_or_default();
        writeln!(out, "{BAD}{opening}{BAD:#} at tick {tick} ({time} s): {field}{subject}")?;
        writeln!(out, "  recorded  {}\n  now       {}", show(recorded), show(replayed))?;
    }
    Ok(())
}

fn recording_json(recording: &Recording, verified: bool) -> Map<String, Json> {
    let ending = match recording.ending() {
        Ending::Complete => "complete",
        Ending::ScriptError(_) => "script_error",
        Ending::Cut => "cut",
        Ending::Damaged(_) => "damaged",
    };
    let recording_json = [
        ("verified", json!(verified)),
        ("first_tick", json!(recording.first_tick())),
        ("ending", json!(ending)),
        ("rules_version", json!(recording.rules_version())),
    ];
    recording_json.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

/// Every event, and where everybody was last seen.
fn show_track(
    recording: &Recording,
    as_json: bool,
    out: &mut dyn Write,
) -> Result<(), CommandError> {
    let (mut events, mut bodies) = (Vec::new(), Vec::new());
    for moment in recording.track() {
        let moment = moment?;
        for event in moment.events.iter().filter(|event| event.is_reported()) {
            let (tick, who, name, data) = (moment.tick, &event.who, &event.name, &event.data);
            if as_json {
                events.push(json!({ "tick": tick, "who": who, "event": name, "data": data }));
            } else {
                let line = common::log_line(tick, recording.tick_rate(), who, &text::event(event));
                out.write_all(line.as_bytes())?;
            }
        }
        bodies = moment.bodies.unwrap_or(bodies);
    }
    if as_json {
        let bodies = bodies.iter().map(|body| {
            let (x, y, facing) = (body.position.x, body.position.y, body.facing.name());
            json!({ "id": body.id, "x": x, "y": y, "radius": body.radius, "facing": facing, "state": body.state })
        });
        let mut summary = recording_json(recording, false);
        summary.insert("ticks".into(), recording.last_tick().into());
        summary.insert("bodies".into(), bodies.collect());
        summary.insert("events".into(), events.into());
        return Ok(writeln!(out, "{}", Json::Object(summary))?);
    }
    writeln!(out, "\nLast seen, by tick {}", recording.last_tick())?;
    for body in &bodies {
        let (id, state) = (text::one_line(&body.id), text::one_line(&body.state));
        writeln!(out, "  {id:12}  {:14}  {state}", text::point(body.position))?;
    }
    Ok(())
}

//! `npcsim replay`.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value as Json, json};

use super::common::{self, BAD, GOOD, Progress, Trace, remark};
use super::{Failure, Outcome, Verdict};
use crate::output::{self, Kind};
use crate::replay::{Ending, Mismatch, Recording};
use crate::testing::words;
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
}

pub(super) fn run(args: Args, out: &mut dyn Write) -> Outcome {
    let recording = Recording::open(&args.file)?;
    let output = common::output(&args.trace, Kind::Trace)?;
    output::check_apart(args.trace.as_deref(), [&*args.file])?;
    if *recording.ending() == Ending::Cut {
        let last = recording.last_tick();
        remark(format_args!("note: the recording was cut short, and plays up to tick {last}"));
    }
    if let (Err(why), None) = (recording.check_rules(), &args.scripts) {
        if args.trace.is_some() {
            return Err(why.map(|why| why.note("a trace needs every tick to be simulated")).into());
        }
        show_track(&recording, args.json, out).or_else(common::unless_closed)?;
        remark(why.coloured());
        recording.check_undamaged()?;
        return Ok(Verdict::CheckFailed);
    }

    let progress = Progress::new((recording.last_tick() - recording.first_tick()).into(), "ticks");
    let mut trace = None::<Trace>;
    let mut watch = |sim: &Simulation| {
        progress.advance();
        match (&mut trace, &output) {
            (Some(trace), _) => trace.write(sim),
            (None, Some(output)) => Trace::create(output, sim).map(|created| trace = Some(created)),
            (None, None) => Ok(()),
        }
    };
    let (sim, mismatches) = match &args.scripts {
        Some(folder) => compare(&recording, folder, &mut watch)?,
        None => verify(&recording, &mut watch)?,
    };
    drop(progress);
    trace.map(Trace::finish).transpose()?;
    print(&args, &recording, &sim, &mismatches, out).or_else(common::unless_closed)?;
    recording.check_undamaged()?;
    Ok(if mismatches.is_empty() { Verdict::Fine } else { Verdict::CheckFailed })
}

type Watch<'a> = &'a mut dyn FnMut(&Simulation) -> Result<(), Failure>;

fn verify(recording: &Recording, watch: Watch) -> Result<(Simulation, Vec<Mismatch>), Failure> {
    let mut playback = recording.play()?;
    let mut watched = None;
    let played = playback.play_on(|sim| {
        watched = Some(sim.tick());
        watch(sim)
    });
    let is_recorded = matches!(recording.ending(), Ending::ScriptError(_));
    if played.is_err() && is_recorded && watched == Some(recording.last_tick()) {
        let last = recording.last_tick();
        remark(format_args!(
            "Every tick up to {last} matches. The run then ended in this error:\n"
        ));
    }
    let mismatches = Vec::from_iter(played?);
    Ok((playback.into_simulation(), mismatches))
}

fn compare(
    recording: &Recording,
    folder: &Path,
    watch: Watch,
) -> Result<(Simulation, Vec<Mismatch>), Failure> {
    let edited = recording.edited_in(folder)?;
    if edited.is_empty() {
        remark(format_args!(
            "note: no script in `{}` differs from the recording's",
            folder.display()
        ));
    }
    edited.iter().for_each(|file| remark(format_args!("edited: {}", words::one_line(file))));
    if !edited.is_empty() && recording.has_resumes() {
        remark("note: this run resumes a save or reloads; there, an edit makes NPCs plan afresh");
    }
    if recording.check_rules().is_err() {
        remark("note: the recording has other rules; both runs here use today's");
    }
    recording.compare_watching(folder, watch)
}

fn print(
    args: &Args,
    recording: &Recording,
    sim: &Simulation,
    mismatches: &[Mismatch],
    out: &mut dyn Write,
) -> Result<(), Failure> {
    if args.json {
        let mut outcome = common::outcome_json(sim)?;
        outcome.extend(facts(recording, mismatches.is_empty()));
        let each = |mismatch: &Mismatch| {
            let Mismatch { tick, body, field, recorded, replayed, .. } = mismatch;
            json!({ "tick": tick, "body": body, "field": field, "recorded": recorded, "replayed": replayed })
        };
        outcome.insert("mismatches".into(), mismatches.iter().map(each).collect());
        return Ok(writeln!(out, "{}", Json::Object(outcome))?);
    }
    if mismatches.is_empty() {
        let (outcome, ticks) = (common::outcome_text(sim)?, sim.tick() - recording.first_tick());
        let ticks = words::counted(ticks as usize, "tick");
        writeln!(out, "{outcome}{GOOD}Verified{GOOD:#}: {ticks} as recorded")?;
    }
    for (mismatch, opening) in mismatches.iter().zip(["First difference", "First in conduct"]) {
        let Mismatch { tick, body, field, recorded, replayed, .. } = mismatch;
        let (time, field) = (words::seconds(*tick, sim.scenario()), words::one_line(field));
        let subject = body.as_ref().map(|id| format!(" of `{}`", words::one_line(id)));
        let show = |value: &Value| words::one_line(&value.to_string());
        let subject = subject.unwrap_or_default();
        writeln!(out, "{BAD}{opening}{BAD:#} at tick {tick} ({time} s): {field}{subject}")?;
        writeln!(out, "  recorded  {}\n  now       {}", show(recorded), show(replayed))?;
    }
    Ok(())
}

fn facts(recording: &Recording, verified: bool) -> Map<String, Json> {
    let ending = match recording.ending() {
        Ending::Complete => "complete",
        Ending::ScriptError(_) => "script_error",
        Ending::Cut => "cut",
        Ending::Damaged(_) => "damaged",
    };
    let facts = [
        ("verified", json!(verified)),
        ("first_tick", json!(recording.first_tick())),
        ("ending", json!(ending)),
        ("rules_version", json!(recording.rules_version())),
    ];
    facts.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()
}

/// Every event, and where everybody was last seen.
fn show_track(recording: &Recording, as_json: bool, out: &mut dyn Write) -> Result<(), Failure> {
    let (mut events, mut bodies) = (Vec::new(), Vec::new());
    for moment in recording.track() {
        let moment = moment?;
        let time = f64::from(moment.tick) / f64::from(recording.tick_rate());
        for event in &moment.events {
            let (tick, who, name, data) = (moment.tick, &event.who, &event.name, &event.data);
            if as_json {
                events.push(json!({ "tick": tick, "who": who, "event": name, "data": data }));
            } else {
                writeln!(out, "{time:8.2}  {:12}  {}", words::one_line(who), words::event(event))?;
            }
        }
        bodies = moment.bodies.unwrap_or(bodies);
    }
    if as_json {
        let bodies = bodies.iter().map(|body| {
            let (x, y, facing) = (body.position.x, body.position.y, body.facing.name());
            json!({ "id": body.id, "x": x, "y": y, "radius": body.radius, "facing": facing, "state": body.state })
        });
        let mut outcome = facts(recording, false);
        outcome.insert("ticks".into(), recording.last_tick().into());
        outcome.insert("bodies".into(), bodies.collect());
        outcome.insert("events".into(), events.into());
        return Ok(writeln!(out, "{}", Json::Object(outcome))?);
    }
    writeln!(out, "\nLast seen, by tick {}", recording.last_tick())?;
    for body in &bodies {
        let (id, state) = (words::one_line(&body.id), words::one_line(&body.state));
        writeln!(out, "  {id:12}  {:14}  {state}", words::point(body.position))?;
    }
    Ok(())
}

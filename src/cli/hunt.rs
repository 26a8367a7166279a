//! `npcsim hunt`.

use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use serde_json::{Value as Json, json};

use super::common::{self, BAD, GOOD, Progress, print_stderr, shell_word};
use super::status::{CommandError, CommandResult, CommandStatus};
use crate::math::Digest;
use crate::output::{Kind, Output};
use crate::replay::Recording;
use crate::source::unreadable;
use crate::testing::suite::is_recording;
use crate::testing::test_run::TestRun;
use crate::testing::{self, Case, Finding, Hunt, HuntReport, text};
use crate::{Error, Result};

/// Play in the player's place, to break what must always hold.
///
/// A finding is a script's error, a watchdog's event, or a broken `always`, `never` or upper count.
/// Each is shrunk to a few inputs, and written as a scenario on which `npcsim run` fails.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  npcsim hunt scenarios/office.toml
  npcsim hunt scenarios/office.toml --seconds 60 --seed 2
  npcsim hunt --ticks 5000000 --shard 1/4 --json
  npcsim hunt snapshots/office.failed.replay")]
pub(super) struct Args {
    /// Scenarios, folders of them, or a failing recording to shrink [default: scenarios]
    paths: Vec<PathBuf>,
    /// Simulate this many ticks in each scenario [default: 1000000, or no limit with --seconds]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    ticks: Option<u64>,
    /// Search each scenario for this long by the clock
    #[arg(long, value_name = "N", value_parser = common::seconds, allow_negative_numbers = true)]
    seconds: Option<f64>,
    /// Seed the hunt's choices. The scenario keeps its own seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Leave a scenario at this many findings [default: 20]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    findings: Option<u16>,
    /// Write the findings into this folder
    #[arg(long, value_name = "DIR", default_value = "findings")]
    out: PathBuf,
    /// Hunt in one part of the scenarios, for a CI matrix. Spare parts search the same ones otherwise
    #[arg(long, value_name = "PART/PARTS", value_parser = common::shard)]
    shard: Option<(usize, usize)>,
    /// Search on this many threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    threads: Option<u16>,
    /// List what was never reached in built-in behaviours too
    #[arg(long)]
    coverage: bool,
    /// Print the outcome as JSON
    #[arg(long)]
    json: bool,
}

/// One file's hunt, and where its findings were written.
struct Hunted {
    case: Case,
    tick_rate: u32,
    report: HuntReport,
    files: Vec<PathBuf>,
}

pub(super) fn run(args: Args, out: &mut dyn Write) -> CommandResult {
    let (cases, turn) = select(&args)?;
    // A folder that cannot be written must not cost a long hunt its findings.
    Output::new(args.out.join(".finding"), Kind::Finding)?;
    common::catch_interrupts()?;
    let (mut all, mut errors) = (Vec::new(), Vec::new());
    for case in cases.into_iter().take_while(|_| !common::interrupted()) {
        match hunt(&args, case, turn) {
            Ok(hunted) => {
                if !args.json {
                    print(out, &describe(&hunted, args.coverage))?;
                }
                all.push(hunted);
            }
            Err(error) => errors.push(error),
        }
    }
    if args.json && (errors.is_empty() || !all.is_empty()) {
        print(out, &format!("{}\n", to_json(&all, args.coverage)))?;
    }
    common::distinct(&errors)?;
    Ok(match all.iter().any(|hunted| !hunted.files.is_empty()) {
        true => CommandStatus::CheckFailed,
        false if common::interrupted() => CommandStatus::Interrupted,
        false => CommandStatus::Success,
    })
}

fn print(out: &mut dyn Write, text: &str) -> Result<(), CommandError> {
    out.write_all(text.as_bytes()).map_err(CommandError::from).or_else(common::ignore_broken_pipe)
}

/// This shard's files, and how many earlier shards have the same ones.
fn select(args: &Args) -> Result<(Vec<Case>, usize)> {
    let mut cases = match args.paths.as_slice() {
        [] if Path::new("scenarios").is_dir() => testing::discover(["scenarios"])?,
        paths => testing::discover(paths)?,
    };
    let is_named = |case: &Case| {
        args.paths.iter().any(|path| path.is_file() && path.file_name() == case.path.file_name())
    };
    cases.retain(|case| !is_recording(&case.path) || is_named(case));
    if cases.is_empty() {
        return Err(common::nothing_found("no scenario to hunt in"));
    }
    let ((part, parts), count) = (args.shard.unwrap_or((1, 1)), cases.len());
    Ok((cases.into_iter().skip((part - 1) % count).step_by(parts).collect(), (part - 1) / count))
}

fn hunt(args: &Args, case: Case, turn: usize) -> Result<Hunted> {
    let (mut hunt, folder, tick_rate) = open(&case.path)?;
    let seed = if turn == 0 { args.seed } else { Digest(args.seed).word(0).word(turn as u64).0 };
    hunt =
        hunt.seed(seed).threads(args.threads.map_or_else(rayon::current_num_threads, usize::from));
    hunt = args.ticks.into_iter().fold(hunt, Hunt::ticks);
    hunt = args.seconds.map(Duration::from_secs_f64).into_iter().fold(hunt, Hunt::time);
    hunt = args.findings.map(usize::from).into_iter().fold(hunt, Hunt::findings);

    let seconds = args.seconds.unwrap_or_default().ceil() as u64;
    let (bar, start) =
        (Progress::new(hunt.budget().unwrap_or(seconds), ""), std::time::Instant::now());
    let shard = args.shard.filter(|_| turn > 0).map(|(part, _)| format!("-shard{part}"));
    let (name, mut files) = (case.name.clone() + &shard.unwrap_or_default(), Vec::new());
    let report = hunt.run_watched(&common::interrupted, &mut |report| {
        // Each is written at once, so that not even a second Ctrl-C loses it.
        for finding in &report.findings[files.len()..] {
            let file = free_path(&args.out, &format!("{name}-{}", finding.label()), &files);
            write(finding, &file, &folder).inspect(|()| bar.suspend(|| confirm(&file)))?;
            files.push(file);
        }
        let found = common::counted(files.len(), "finding");
        match hunt.budget() {
            Some(_) => bar.set(report.ticks, format!("ticks, {found}")),
            None => {
                bar.set(start.elapsed().as_secs(), format!("s, {} ticks, {found}", report.ticks))
            }
        }
        Ok(())
    })?;
    Ok(Hunted { case, tick_rate, report, files })
}

/// Also gives the scenario's folder and its tick rate.
fn open(path: &Path) -> Result<(Hunt, PathBuf, u32)> {
    let folder = path.parent().unwrap_or(Path::new(""));
    if !is_recording(path) {
        let sim = common::load(path, None)?;
        return Ok((Hunt::new(sim.scenario()), folder.into(), sim.scenario().tick_rate));
    }
    // A recording names its scenario's file, but seldom lies beside it.
    let recording = Recording::open(path)?;
    let file = recording.scenario_in(folder)?.file;
    let projects = [folder.to_owned(), folder.join("..")].map(|it| it.join("scenarios"));
    let others = projects.into_iter().flat_map(|it| testing::discover([it])).flatten();
    let mut scenarios = [folder.join(&file)].into_iter().chain(others.map(|case| case.path));
    let scenario = scenarios.find(|it| it.ends_with(&file) && it.is_file());
    let folder = scenario.as_deref().and_then(Path::parent).unwrap_or(folder);
    Ok((Hunt::of_recording(&recording, folder)?, folder.into(), recording.tick_rate()))
}

fn free_path(folder: &Path, name: &str, taken: &[PathBuf]) -> PathBuf {
    let numbered = (2..).map(|number| format!("{name}-{number}.toml"));
    let mut paths = [format!("{name}.toml")].into_iter().chain(numbered).map(|it| folder.join(it));
    paths.find(|path| !taken.contains(path)).unwrap_or_default()
}

/// `home` is the hunted scenario's folder.
fn write(finding: &Finding, file: &Path, home: &Path) -> Result<()> {
    let output = Output::new(file, Kind::Finding)?;
    output.make_folder()?;
    let real =
        |folder: &Path| folder.join(".").canonicalize().map_err(|it| unreadable(folder, &it));
    let (from, to) = (real(file.parent().unwrap_or(Path::new("")))?, real(home)?);
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).filter(|_| shared > 0).map(|_| Component::ParentDir);
    let way_back: PathBuf = up.chain(to.components().skip(shared)).collect();
    output.write(finding.to_toml(&way_back.to_string_lossy().replace('\\', "/"))?)
}

/// Warns of a file that does not fail by itself, as when its recording needed a game's answers.
fn confirm(file: &Path) {
    let why = match TestRun::open(file).and_then(|run| run.start().map(|_| run)) {
        Err(error) => format!("does not start: {}", error.diagnostics()[0].message),
        Ok(run) if run.check_expectations().is_ok_and(|(failures, _)| failures.is_empty()) => {
            "does not fail by itself".to_owned()
        }
        Ok(_) => return,
    };
    print_stderr(format_args!("warning: {} {why}", file.display()));
}

fn describe(Hunted { case, tick_rate, report, files }: &Hunted, with_built_ins: bool) -> String {
    let mut lines = String::new();
    for (finding, file) in report.findings.iter().zip(files) {
        let (kind, after) = (finding.kind().name(), finding.found_after());
        let inputs = common::counted(finding.inputs().len(), "input");
        lines += &format!("{BAD}FOUND{BAD:#} {kind} after {after} ticks, with {inputs}\n");
        for (tick, input) in finding.inputs() {
            let (who, _, what) = text::input(input);
            lines += &common::log_line(*tick, *tick_rate, &who, &what);
        }
        lines += &Error::from(finding.failure().clone()).coloured();
        lines += &format!("\nTo reproduce it: npcsim run {}\n\n", shell_word(file));
    }
    let (style, found) = match files.len() {
        0 => (GOOD, "nothing found".to_owned()),
        count => (BAD, common::counted(count, "finding")),
    };
    let name = text::printable(&case.name);
    lines += &format!("{name}: {style}{found}{style:#} in {} ticks\n", report.ticks);
    let unreached = common::unreached_lines(&report.unreached, with_built_ins);
    lines + &common::section("The hunt never reached", unreached)
}

fn to_json(all: &[Hunted], with_built_ins: bool) -> Json {
    let findings = all.iter().flat_map(|it| it.report.findings.iter().zip(&it.files));
    let findings = findings.map(|(finding, file)| {
        json!({
            "kind": finding.kind().name(),
            "file": file.to_string_lossy(),
            "inputs": finding.inputs().len(),
            "message": finding.failure().message,
            "found_after": finding.found_after(),
        })
    });
    let unreached = all.iter().flat_map(|it| &it.report.unreached);
    let unreached = unreached.filter(|it| with_built_ins || !it.built_in);
    let unreached = unreached
        .map(|it| json!({ "file": it.file, "states": it.states, "transitions": it.transitions, "branches": it.branches }));
    json!({
        "ticks": all.iter().map(|it| it.report.ticks).sum::<u64>(),
        "findings": findings.collect::<Vec<_>>(),
        "unreached": unreached.collect::<Vec<_>>(),
    })
}

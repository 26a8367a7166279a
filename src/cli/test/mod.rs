//! `npcsim test`.

mod baseline;
mod case;
mod committed;
mod evidence;
mod report;
mod snap;
mod sweep;

use std::io::Write;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Instant;

use rayon::prelude::*;

use crate::Diagnostic;
use crate::cli::common::{self, Progress};
use crate::cli::status::{CommandError, CommandResult, CommandStatus};
use crate::output::{self, Kind};
use crate::testing::{self, Case};
use crate::value::Problem;
use case::{Accept, TestResult, TestStatus};

/// The most seeds in one sweep.
const MAX_SEEDS: u64 = 10_000_000;

/// Run scenarios and recordings, and check their expectations and snapshots.
///
/// Each is also saved and resumed part-way, and must end the same. A failure leaves a recording
/// beside its snapshot.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  npcsim test
  npcsim test scenarios/office.toml --accept
  npcsim test --accept-timing
  npcsim test --filter guard --seeds 1..100
  npcsim test --shard 1/4 --junit results.xml")]
pub(super) struct Args {
    /// Files or folders. Any other bare word is a filter [default: scenarios]
    paths: Vec<PathBuf>,
    /// Run only the tests whose name contains this
    #[arg(short, long, value_name = "TEXT")]
    filter: Option<String>,
    /// Write the snapshots that are missing or differ. A failed expectation still fails
    #[arg(long, conflicts_with = "seeds")]
    accept: bool,
    /// Write only the snapshots in which nothing but times, places and distances moved
    #[arg(long, conflicts_with_all = ["seeds", "accept"])]
    accept_timing: bool,
    /// Print the results as JSON
    #[arg(long)]
    json: bool,
    /// Check the expectations under each of these seeds, both ends included, and no snapshots
    #[arg(long, value_name = "FIRST..LAST", value_parser = seeds)]
    seeds: Option<RangeInclusive<u64>>,
    /// Run one part of the tests, for a CI matrix
    #[arg(long, value_name = "PART/PARTS", value_parser = common::shard)]
    shard: Option<(usize, usize)>,
    /// Write the results as JUnit XML too
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// List what no test reached even after a part of the tests, and in built-in behaviours too
    #[arg(long)]
    coverage: bool,
}

fn seeds(text: &str) -> Result<RangeInclusive<u64>, String> {
    let (first, last) = text.split_once("..").ok_or("expected a range such as 1..100")?;
    match (first.parse::<u64>(), last.trim_start_matches('=').parse::<u64>()) {
        (Ok(first), Ok(last)) if first <= last && last - first < MAX_SEEDS => Ok(first..=last),
        _ => Err(format!("expected a rising range of at most {MAX_SEEDS} seeds, such as 1..100")),
    }
}

pub(super) fn run(args: Args, out: &mut dyn Write) -> CommandResult {
    let start = Instant::now();
    let junit = common::output(&args.junit, Kind::JUnit)?;
    let cases = select(&args)?;
    let recordings: Vec<PathBuf> = cases.iter().map(case::failure_recording).collect();
    let inputs = cases.iter().flat_map(|case| [&*case.path, &*case.snapshot]);
    output::check_apart(recordings.iter().chain(&args.junit).map(PathBuf::as_path), inputs)?;
    let mut out = common::text_stream(&junit, out);
    let runs_each = args.seeds.as_ref().map_or(1, |seeds| seeds.end() - seeds.start() + 1);
    let progress = Progress::new(cases.len() as u64 * runs_each, "runs");
    let accept = match (args.accept, args.accept_timing) {
        (true, _) => Accept::Everything,
        (_, true) => Accept::Timing,
        _ => Accept::Nothing,
    };
    let run_case = |case| match &args.seeds {
        Some(seeds) => sweep::sweep(case, seeds.clone(), &progress),
        None => case::test(case, accept, &progress),
    };
    // One at a time, since one long scenario can outweigh all the others.
    let results: Vec<TestResult<'_>> = cases.par_iter().with_max_len(1).map(run_case).collect();
    drop(progress);
    if let Some(junit) = &junit {
        report::junit(&results, junit)?;
    }

    let any = |status| results.iter().any(|result| result.status == status);
    let (broken, failed) = (any(TestStatus::Error), any(TestStatus::Failed));
    let is_whole = args.paths.is_empty() && args.filter.is_none() && args.shard.is_none();
    let mut text = report::results(&results);
    if args.coverage || (is_whole && !broken) {
        text += &report::unreached(&results, args.coverage);
    }
    text += &report::untaken(&results);
    text += &report::misspelt(&results);
    text += &report::orphans(&snap::orphans(&cases));
    text += &report::totals(&results, start.elapsed());
    if args.json {
        text = report::json(&results);
    }
    out.write_all(text.as_bytes())
        .map_err(CommandError::from)
        .or_else(common::ignore_broken_pipe)?;
    report::errors(&results)?;
    Ok(if failed { CommandStatus::CheckFailed } else { CommandStatus::Success })
}

fn select(args: &Args) -> crate::Result<Vec<Case>> {
    let is_name = |path: &&PathBuf| {
        !path.exists() && path.extension().is_none() && path.parent() == Some(Path::new(""))
    };
    let (names, paths): (Vec<_>, Vec<_>) = args.paths.iter().partition(is_name);
    let mut cases = match paths.as_slice() {
        [] if Path::new("scenarios").is_dir() => testing::discover(["scenarios"])?,
        paths => testing::discover(paths)?,
    };
    if cases.is_empty() {
        return Err(common::nothing_found("no scenario or recording to test"));
    }
    let names = names.iter().map(|name| name.to_string_lossy().to_lowercase());
    let filters: Vec<String> = names.chain(args.filter.iter().map(|f| f.to_lowercase())).collect();
    let matches = |case: &Case, filter: &String| case.name.to_lowercase().contains(filter);
    if let Some(unmatched) = filters.iter().find(|f| !cases.iter().any(|case| matches(case, f))) {
        let help =
            Problem::unknown_of_many("test", unmatched, cases.iter().map(|it| &it.name)).help;
        let none = Diagnostic::new(format!("no test has `{unmatched}` in its name"));
        return Err(Diagnostic { help, ..none }.into());
    }
    cases.retain(|case| filters.is_empty() || filters.iter().any(|filter| matches(case, filter)));
    let (part, parts) = args.shard.unwrap_or((1, 1));
    Ok(cases.into_iter().skip(part - 1).step_by(parts).collect())
}

//! Tests one scenario or recording: against its snapshot, or under many seeds.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::coverage::Coverage;
use super::snap;
use crate::cli::common::{self, Progress, shell_word};
use crate::output::{Kind, Output};
use crate::replay::Recorder;
use crate::testing::suite::{FAILURE_EXTENSION, is_recording};
use crate::testing::test_run::TestRun;
use crate::testing::{Case, text};
use crate::{Error, Result};

/// How many of a sweep's failing seeds are listed.
const SEEDS_LISTED: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TestStatus {
    Passed,
    /// Its snapshot was written.
    Accepted,
    Skipped,
    Failed,
    /// Bad input or a script's error.
    Error,
}

pub(super) struct TestResult<'a> {
    pub case: &'a Case,
    pub status: TestStatus,
    /// A few words on why.
    pub reason: String,
    /// Failed expectations or a diff, then what to do. Whole lines, with colours.
    pub details: String,
    /// Set with the status `Error`.
    pub error: Option<Error>,
    pub coverage: Coverage,
    pub time: Duration,
}

impl<'a> TestResult<'a> {
    /// Times `run`, which fills in the result. If it fails, the status is `Error`.
    fn of(case: &'a Case, run: impl FnOnce(&mut Self) -> Result<()>) -> Self {
        let start = Instant::now();
        let mut result = Self {
            case,
            status: TestStatus::Passed,
            reason: String::new(),
            details: String::new(),
            error: None,
            coverage: Coverage::default(),
            time: Duration::ZERO,
        };
        if let Err(error) = run(&mut result) {
            result.status = TestStatus::Error;
            result.reason = text::one_line(&error.diagnostics()[0].message);
            result.error = Some(error);
        }
        Self { time: start.elapsed(), ..result }
    }

    fn set_status(&mut self, status: TestStatus, reason: impl Into<String>) {
        self.status = status;
        self.reason = reason.into();
    }

    fn suggest(&mut self, purpose: &str, command: &str) {
        self.details += &format!("To {purpose}: npcsim {command}\n");
    }

    /// Leaves a recording of a test that did not pass, and clears away that of one that did.
    /// Running it again for this spares passing tests the cost of recording.
    fn record_failure(&mut self, test_run: &TestRun, tested: Result<()>) -> Result<()> {
        let path = failure_recording(self.case);
        let output = Output::new(&path, Kind::Recording);
        if tested.is_ok() && self.status != TestStatus::Failed {
            // Usually there is none, and a stale one does no harm.
            let _ = output.and_then(|output| output.remove());
            return tested;
        }
        // What cannot start has nothing to show.
        let (Ok(mut sim), Some(last)) = (test_run.start(), test_run.scenario().ticks()) else {
            return tested;
        };
        let mut begun = false;
        let record = || {
            let mut recorder = Recorder::create(output?.make_folder()?.path(), &sim)?;
            begun = true;
            test_run.steps(last).try_for_each(|inputs| recorder.step(&mut sim, &inputs?))?;
            recorder.finish(&sim).map(drop)
        };
        match record() {
            // A script's error stops this run too, and the recording ends with it.
            Err(error) if tested.is_ok() || !begun => {
                self.details +=
                    &format!("It was not recorded: {}\n", error.diagnostics()[0].message);
            }
            _ => self.suggest("watch it", &format!("view {}", shell_word(&path))),
        }
        tested
    }
}

/// Where a test leaves a recording when it fails.
pub(super) fn failure_recording(case: &Case) -> PathBuf {
    case.snapshot.with_extension(FAILURE_EXTENSION)
}

pub(super) fn test<'a>(case: &'a Case, accept: bool, progress: &Progress) -> TestResult<'a> {
    let result = TestResult::of(case, |result| {
        let test_run = TestRun::open(&case.path)?;
        let compared = compare(result, &test_run, accept);
        result.record_failure(&test_run, compared)
    });
    progress.advance();
    result
}

fn compare(result: &mut TestResult<'_>, test_run: &TestRun, accept: bool) -> Result<()> {
    let case = result.case;
    let (report, sim) = test_run.report()?;
    result.coverage.add(sim.outlines());
    if let Err(failures) = Error::check(report.failures) {
        let count = common::counted(failures.diagnostics().len(), "check");
        result.set_status(TestStatus::Failed, format!("{count} failed"));
        result.details = failures.coloured() + "\n";
        return Ok(());
    }
    let stored = snap::read(&case.snapshot);
    if stored.as_ref().is_ok_and(|text| text == report.snapshot.trim_end()) {
        return Ok(());
    }
    if accept {
        result.set_status(TestStatus::Accepted, case.snapshot.display().to_string());
        return common::write_snapshot(case, &report.snapshot);
    }
    result.set_status(
        TestStatus::Failed,
        stored.as_ref().err().map_or("its snapshot differs", |e| e),
    );
    result.details = snap::diff(case, &stored.unwrap_or_default(), &report.snapshot);
    result.suggest("accept it", &format!("test {} --accept", shell_word(&case.path)));
    Ok(())
}

/// What a part of a sweep found. Its size does not grow with the number of seeds.
#[derive(Default)]
struct SweepTotals {
    failed: u64,
    /// The lowest seeds that failed, in order.
    lowest: Vec<u64>,
    coverage: Coverage,
}

impl SweepTotals {
    fn merge(mut self, later: Self) -> Self {
        self.failed += later.failed;
        self.lowest.extend(later.lowest);
        self.lowest.truncate(SEEDS_LISTED);
        self.coverage.merge(later.coverage);
        self
    }
}

pub(super) fn sweep<'a>(
    case: &'a Case,
    seeds: RangeInclusive<u64>,
    progress: &Progress,
) -> TestResult<'a> {
    TestResult::of(case, |result| {
        if is_recording(&case.path) {
            result.set_status(TestStatus::Skipped, "a recording has one seed");
            return Ok(());
        }
        let test_run = TestRun::open(&case.path)?;
        let try_seed = |seed| {
            let checked = test_run.reseeded(seed).check_expectations();
            progress.advance();
            let passed = checked.as_ref().is_ok_and(|(failures, _)| failures.is_empty());
            let mut coverage = Coverage::default();
            coverage.add(checked.into_iter().flat_map(|(_, sim)| sim.outlines()));
            let lowest = Vec::from_iter((!passed).then_some(seed));
            SweepTotals { failed: lowest.len() as u64, lowest, coverage }
        };
        let total = seeds.end() - seeds.start() + 1;
        let totals =
            seeds.into_par_iter().map(try_seed).reduce(SweepTotals::default, SweepTotals::merge);
        result.coverage = totals.coverage;
        let Some(&first) = totals.lowest.first() else {
            result.set_status(TestStatus::Passed, common::counted(total as usize, "seed"));
            return result.record_failure(&test_run, Ok(()));
        };
        let listed: Vec<String> = totals.lowest.iter().map(u64::to_string).collect();
        let more = if totals.failed > listed.len() as u64 { ", ..." } else { "" };
        let summary =
            format!("{} of {total} seeds fail: {}{more}", totals.failed, listed.join(", "));
        result.set_status(TestStatus::Failed, summary);
        let test_run = test_run.reseeded(first);
        let checked = test_run.check_expectations().map(|(failures, _)| {
            result.details.extend(Error::check(failures).err().map(|e| e.coloured() + "\n"));
        });
        result.suggest("reproduce it", &format!("run {} --seed {first}", shell_word(&case.path)));
        result.record_failure(&test_run, checked)
    })
}

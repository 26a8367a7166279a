//! Tests one scenario or recording against its snapshot.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::evidence::{self, Comparison};
use super::snap;
use crate::cli::common::{self, Progress, shell_word};
use crate::output::{Kind, Output};
use crate::replay::Recorder;
use crate::testing::coverage::Coverage;
use crate::testing::subjects::Layout;
use crate::testing::suite::FAILURE_EXTENSION;
use crate::testing::test_run::TestRun;
use crate::testing::{Case, Change, UntakenMessage, text};
use crate::{Error, Result};

const TIMING: &str = "timing";

/// Which snapshots to write, of those that are missing or differ.
#[derive(Clone, Copy)]
pub(super) enum Accept {
    Nothing,
    Timing,
    Everything,
}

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
    /// How its snapshot differed: `new`, `timing` or `story`.
    pub change: Option<&'static str>,
    pub untaken: Vec<UntakenMessage>,
    pub misspelt: Vec<String>,
    pub coverage: Coverage,
    pub time: Duration,
    comparison: Option<Comparison>,
}

impl<'a> TestResult<'a> {
    /// Times `run`, which fills in the result. If it fails, the status is `Error`.
    pub fn of(case: &'a Case, run: impl FnOnce(&mut Self) -> Result<()>) -> Self {
        let start = Instant::now();
        let mut result = Self {
            case,
            status: TestStatus::Passed,
            reason: String::new(),
            details: String::new(),
            error: None,
            change: None,
            untaken: Vec::new(),
            misspelt: Vec::new(),
            coverage: Coverage::default(),
            time: Duration::ZERO,
            comparison: None,
        };
        if let Err(error) = run(&mut result) {
            result.status = TestStatus::Error;
            result.reason = text::one_line(&error.diagnostics()[0].message);
            result.error = Some(error);
        }
        Self { time: start.elapsed(), ..result }
    }

    pub fn set_status(&mut self, status: TestStatus, reason: impl Into<String>) {
        self.status = status;
        self.reason = reason.into();
    }

    pub fn suggest(&mut self, purpose: &str, command: &str) {
        self.details += &format!("To {purpose}: npcsim {command}\n");
    }

    /// Leaves a recording of a test that did not pass, and clears away that of one that did.
    /// Running it again for this spares passing tests the cost of recording.
    pub fn record_failure(&mut self, test_run: &TestRun, tested: Result<()>) -> Result<()> {
        let path = failure_recording(self.case);
        let output = Output::new(&path, Kind::Recording);
        if tested.is_ok() && self.status != TestStatus::Failed {
            // Usually there is none, and a stale one does no harm.
            let _ = output.and_then(|output| output.remove());
            self.comparison.take().into_iter().for_each(|it| it.baseline.keep(self.case));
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
            let comparison = self.comparison.take();
            recorder.add_report(&evidence::report(
                self.case,
                test_run,
                &self.reason,
                comparison,
            ))?;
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

pub(super) fn test<'a>(case: &'a Case, accept: Accept, progress: &Progress) -> TestResult<'a> {
    let result = TestResult::of(case, |result| {
        let test_run = TestRun::open(&case.path)?;
        let compared = compare(result, &test_run, accept);
        result.record_failure(&test_run, compared)
    });
    progress.advance();
    result
}

fn compare(result: &mut TestResult<'_>, test_run: &TestRun, accept: Accept) -> Result<()> {
    let case = result.case;
    let stored = snap::read(&case.snapshot);
    let (report, sim) = test_run.report(&Layout::of(stored.as_deref().unwrap_or_default()))?;
    result.coverage.add(sim.outlines());
    (result.untaken, result.misspelt) = (report.untaken, report.misspelt);
    result.comparison = Some(Comparison::new(&stored, &report.snapshot, &report.failures, &sim));
    let verdict = match stored.as_ref().map(|old| Change::between(old, &report.snapshot)) {
        Ok(None) => None,
        Ok(Some(Change::Timing(shift))) => Some((TIMING, format!("only timing differs: {shift}"))),
        Ok(Some(Change::Story(event))) => Some(("story", format!("the story differs: {event}"))),
        Err(why) => Some(("new", why.clone())),
    };
    result.change = verdict.as_ref().map(|(change, _)| *change);
    let diff = || snap::diff(case, stored.as_deref().unwrap_or_default(), &report.snapshot);

    if let Err(failures) = Error::check(report.failures) {
        let count = common::counted(failures.diagnostics().len(), "check");
        let also = verdict.as_ref().map(|(_, why)| format!(", and {why}")).unwrap_or_default();
        result.set_status(TestStatus::Failed, format!("{count} failed{also}"));
        result.details = failures.coloured() + "\n";
        result.details.extend((verdict.is_some() && stored.is_ok()).then(diff));
        return Ok(());
    }
    // One whose columns alone differ is written too, since insta compares those.
    let is_accepted = match accept {
        _ if stored.as_ref().is_ok_and(|text| text == report.snapshot.trim_end()) => false,
        Accept::Everything => true,
        Accept::Timing => result.change.is_none_or(|change| change == TIMING),
        Accept::Nothing => false,
    };
    if is_accepted {
        let also = verdict.filter(|_| stored.is_ok()).map(|(_, why)| format!(", where {why}"));
        let reason = format!("{}{}", case.snapshot.display(), also.unwrap_or_default());
        result.set_status(TestStatus::Accepted, reason);
        return common::write_snapshot(case, &report.snapshot);
    }
    if let Some((change, why)) = verdict {
        result.set_status(TestStatus::Failed, why);
        result.details = diff();
        let flag = if change == TIMING { "--accept-timing" } else { "--accept" };
        result.suggest("accept it", &format!("test {} {flag}", shell_word(&case.path)));
    }
    Ok(())
}

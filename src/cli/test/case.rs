//! Tests one scenario or recording: against its snapshot, or under many seeds.

use std::ops::RangeInclusive;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::snap;
use crate::cli::common::{self, Progress, shell_word};
use crate::output::{Kind, Output};
use crate::replay::Recorder;
use crate::testing::coverage::Coverage;
use crate::testing::{self, Case, Trial, words};
use crate::{Error, Result};

/// How many of a sweep's failing seeds are listed.
const SEEDS_LISTED: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Passed,
    /// Its snapshot was written.
    Accepted,
    Skipped,
    Failed,
    /// Bad input or a script's error.
    Broken,
}

pub(super) struct Finding<'a> {
    pub case: &'a Case,
    pub standing: Standing,
    /// A few words on why.
    pub reason: String,
    /// Failed expectations or a diff, then what to do. Whole lines, with colours.
    pub details: String,
    /// Why it is broken.
    pub error: Option<Error>,
    pub coverage: Coverage,
    pub time: Duration,
}

impl<'a> Finding<'a> {
    /// Times `examine`, and takes its error for the finding.
    fn of(case: &'a Case, examine: impl FnOnce(&mut Self) -> Result<()>) -> Self {
        let start = Instant::now();
        let (reason, details, error, coverage, time) = Default::default();
        let standing = Standing::Passed;
        let mut finding = Self { case, standing, reason, details, error, coverage, time };
        if let Err(error) = examine(&mut finding) {
            finding.standing = Standing::Broken;
            finding.reason = words::one_line(&error.diagnostics()[0].message);
            finding.error = Some(error);
        }
        Self { time: start.elapsed(), ..finding }
    }

    fn conclude(&mut self, standing: Standing, reason: impl Into<String>) {
        (self.standing, self.reason) = (standing, reason.into());
    }

    fn advise(&mut self, purpose: &str, command: &str) {
        self.details += &format!("To {purpose}: npcsim {command}\n");
    }

    /// Leaves a recording of a test that did not pass, and clears away that of one that did.
    /// Running it again for this spares passing tests the cost of recording.
    fn keep_evidence(&mut self, trial: &Trial, outcome: Result<()>) -> Result<()> {
        let path = self.case.evidence();
        let output = Output::new(&path, Kind::Recording);
        if outcome.is_ok() && self.standing != Standing::Failed {
            // Usually there is none, and a stale one does no harm.
            let _ = output.and_then(|output| output.remove());
            return outcome;
        }
        // What cannot start has nothing to show.
        let (Ok(mut sim), Some(last)) = (trial.start(), trial.scenario.ticks()) else {
            return outcome;
        };
        let mut begun = false;
        let record = || {
            let mut recorder = Recorder::create(output?.make_folder()?.path(), &sim)?;
            begun = true;
            trial.steps(last).try_for_each(|inputs| recorder.step(&mut sim, &inputs?))?;
            recorder.finish(&sim).map(drop)
        };
        match record() {
            // A script's error stops this run too, and the recording ends with it.
            Err(error) if outcome.is_ok() || !begun => {
                self.details +=
                    &format!("It was not recorded: {}\n", error.diagnostics()[0].message);
            }
            _ => self.advise("watch it", &format!("view {}", shell_word(&path))),
        }
        outcome
    }
}

pub(super) fn test<'a>(case: &'a Case, accept: bool, progress: &Progress) -> Finding<'a> {
    let finding = Finding::of(case, |finding| {
        let trial = Trial::open(&case.path)?;
        let compared = compare(finding, &trial, accept);
        finding.keep_evidence(&trial, compared)
    });
    progress.advance();
    finding
}

fn compare(finding: &mut Finding<'_>, trial: &Trial, accept: bool) -> Result<()> {
    let (case, report) = (finding.case, trial.report()?);
    finding.coverage.add(report.outlines);
    if let Err(failures) = Error::check(report.failures) {
        let count = words::counted(failures.diagnostics().len(), "check");
        finding.conclude(Standing::Failed, format!("{count} failed"));
        finding.details = failures.coloured() + "\n";
        return Ok(());
    }
    let stored = snap::read(&case.snapshot);
    if stored.as_ref().is_ok_and(|text| text == report.snapshot.trim_end()) {
        return Ok(());
    }
    if accept {
        finding.conclude(Standing::Accepted, case.snapshot.display().to_string());
        return common::write_snapshot(case, &report.snapshot);
    }
    finding.conclude(Standing::Failed, stored.as_ref().err().map_or("its snapshot differs", |e| e));
    finding.details = snap::diff(case, &stored.unwrap_or_default(), &report.snapshot);
    finding.advise("accept it", &format!("test {} --accept", shell_word(&case.path)));
    Ok(())
}

/// What a part of a sweep found. Its size does not grow with the number of seeds.
#[derive(Default)]
struct Tally {
    failed: u64,
    /// The lowest seeds that failed, in order.
    lowest: Vec<u64>,
    coverage: Coverage,
}

impl Tally {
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
) -> Finding<'a> {
    Finding::of(case, |finding| {
        if testing::is_recording(&case.path) {
            finding.conclude(Standing::Skipped, "a recording has one seed");
            return Ok(());
        }
        let trial = Trial::open(&case.path)?;
        let try_seed = |seed| {
            let judged = trial.reseeded(seed).judge();
            progress.advance();
            let passed = judged.as_ref().is_ok_and(|(judgement, _)| judgement.failures.is_empty());
            let mut coverage = Coverage::default();
            coverage.add(judged.into_iter().flat_map(|(_, outlines)| outlines));
            let lowest = Vec::from_iter((!passed).then_some(seed));
            Tally { failed: lowest.len() as u64, lowest, coverage }
        };
        let total = seeds.end() - seeds.start() + 1;
        let tally = seeds.into_par_iter().map(try_seed).reduce(Tally::default, Tally::merge);
        finding.coverage = tally.coverage;
        let Some(&first) = tally.lowest.first() else {
            finding.conclude(Standing::Passed, words::counted(total as usize, "seed"));
            return finding.keep_evidence(&trial, Ok(()));
        };
        let listed: Vec<String> = tally.lowest.iter().map(u64::to_string).collect();
        let more = if tally.failed > listed.len() as u64 { ", ..." } else { "" };
        let summary =
            format!("{} of {total} seeds fail: {}{more}", tally.failed, listed.join(", "));
        finding.conclude(Standing::Failed, summary);
        let trial = trial.reseeded(first);
        let judged = trial.judge().map(|(judgement, _)| {
            finding
                .details
                .extend(Error::check(judgement.failures).err().map(|e| e.coloured() + "\n"));
        });
        finding.advise("reproduce it", &format!("run {} --seed {first}", shell_word(&case.path)));
        finding.keep_evidence(&trial, judged)
    })
}

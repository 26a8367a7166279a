//! Checks one scenario's expectations under many seeds, and groups the failures by cause.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::case::{TestResult, TestStatus};
use crate::cli::common::{self, Progress, shell_word};
use crate::testing::Case;
use crate::testing::coverage::Coverage;
use crate::testing::hunt::Site;
use crate::testing::suite::is_recording;
use crate::testing::test_run::TestRun;
use crate::{Diagnostic, Error};

/// How many failing seeds are listed.
const SEEDS_LISTED: usize = 10;

/// Some seeds, in a size that does not grow with their number.
#[derive(Default)]
struct Seeds {
    count: usize,
    /// In order.
    lowest: Vec<u64>,
}

impl Seeds {
    fn one(seed: u64) -> Self {
        Self { count: 1, lowest: vec![seed] }
    }

    fn merge(&mut self, later: Self) {
        self.count += later.count;
        self.lowest.extend(later.lowest);
        self.lowest.truncate(SEEDS_LISTED);
    }

    fn list(&self) -> String {
        let listed: Vec<String> = self.lowest.iter().map(u64::to_string).collect();
        listed.join(", ") + if self.count > listed.len() { ", ..." } else { "" }
    }
}

/// The seeds that fail at one line of a scenario or a script.
struct Cause {
    seeds: Seeds,
    /// Under the lowest of them.
    failure: Diagnostic,
    /// Whether it stopped the run.
    is_error: bool,
}

/// What a part of a sweep found.
#[derive(Default)]
struct Totals {
    failed: Seeds,
    causes: BTreeMap<Site, Cause>,
    coverage: Coverage,
}

impl Totals {
    fn of_seed(test_run: &TestRun, seed: u64) -> Self {
        let mut totals = Self::default();
        let (failures, is_error) = match test_run.reseeded(seed).check_expectations() {
            Ok((failures, sim)) => {
                totals.coverage.add(sim.outlines());
                (failures, false)
            }
            Err(error) => (error.diagnostics().to_vec(), true),
        };
        for failure in failures {
            totals.failed = Seeds::one(seed);
            let cause = Cause { seeds: Seeds::one(seed), failure, is_error };
            totals.causes.insert(Site::of(&cause.failure), cause);
        }
        totals
    }

    fn merge(mut self, later: Self) -> Self {
        self.failed.merge(later.failed);
        for (site, cause) in later.causes {
            match self.causes.get_mut(&site) {
                Some(known) => known.seeds.merge(cause.seeds),
                None => _ = self.causes.insert(site, cause),
            }
        }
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
        let total = seeds.end() - seeds.start() + 1;
        let each = seeds.into_par_iter().map(|seed| Totals::of_seed(&test_run, seed));
        let Totals { failed, causes, coverage } =
            each.inspect(|_| progress.advance()).reduce(Totals::default, Totals::merge);
        result.coverage = coverage;
        let Some(&first) = failed.lowest.first() else {
            result.set_status(TestStatus::Passed, common::counted(total as usize, "seed"));
            return result.record_failure(&test_run, Ok(()));
        };
        let summary = format!("{} of {total} seeds fail: {}", failed.count, failed.list());
        result.set_status(TestStatus::Failed, summary);
        let mut causes: Vec<Cause> = causes.into_values().collect();
        causes.sort_by_key(|cause| cause.seeds.lowest[0]);
        for (number, Cause { seeds, failure, .. }) in (1..).zip(&causes) {
            let (count, report) =
                (common::counted(seeds.count, "seed"), Error::from(failure.clone()));
            result.details +=
                &format!("Cause {number}, in {count}: {}\n{}\n", seeds.list(), report.coloured());
            let command = format!("run {} --seed {}", shell_word(&case.path), seeds.lowest[0]);
            result.suggest("reproduce it", &command);
            result.details += "\n";
        }
        let errors = causes.into_iter().filter(|cause| cause.is_error).map(|cause| cause.failure);
        result.record_failure(&test_run.reseeded(first), Error::check(errors.collect()))
    })
}

//! Finds when a test goes wrong, for the viewer to open there.

use std::collections::BTreeMap;

use super::baseline::Baseline;
use super::committed;
use crate::replay::{Mismatch, Recorder, Remark, TestReport};
use crate::scenario::{Assertion, Expectation};
use crate::testing::expect::ExpectationChecker;
use crate::testing::test_run::{TestRun, last_tick};
use crate::testing::{Case, Change, snapshot_ghosts};
use crate::value::{Name, Problem};
use crate::{Diagnostic, Error, Result, Simulation};

/// A run's snapshot beside the stored one.
pub(super) struct Comparison {
    /// The stored text and the new, if they differ.
    texts: Option<(String, String)>,
    failures: Vec<Diagnostic>,
    pub baseline: Baseline,
}

impl Comparison {
    /// `sim` is at its end.
    pub fn new(
        stored: &Result<String, String>,
        snapshot: &str,
        failures: &[Diagnostic],
        sim: &Simulation,
    ) -> Self {
        let changed = stored.iter().find(|old| Change::between(old, snapshot).is_some());
        let texts = changed.map(|old| (old.clone(), snapshot.into()));
        Self { texts, failures: failures.into(), baseline: Baseline::of(sim, snapshot) }
    }
}

/// `reason` is what the terminal is told. A sweep, or a test with a script's error, has no `comparison`.
pub(super) fn report(
    case: &Case,
    test_run: &TestRun,
    reason: &str,
    comparison: Option<Comparison>,
) -> TestReport {
    let (texts, failures) = comparison.map(|it| (it.texts, it.failures)).unzip();
    // A script's error is in the recording itself.
    let mut remarks = failed_checks(test_run, failures).unwrap_or_default();
    let mut summary = match reason {
        "" => format!("The test `{}` failed.", case.name),
        _ => format!("The test `{}` failed: {reason}", case.name),
    };
    let (mut earlier, mut ghosts) = (None, Vec::new());
    if let Some((old, new)) = texts.flatten() {
        let replay = |baseline| old_run(case, test_run, &baseline).ok()?;
        let passed = Baseline::find(case, &old).and_then(replay);
        let replayed = passed.map(|run| ("that last passed here".into(), run)).or_else(|| {
            let (commit, baseline) = committed::baseline(case, test_run, &old)?;
            Some((
                format!("of commit {commit}, which gives the stored snapshot"),
                replay(baseline)?,
            ))
        });
        let (in_text, of_text) =
            snapshot_ghosts::compare(&old, &new, test_run.scenario().tick_rate);
        if let Some((which, (recording, difference))) = replayed {
            summary += &format!("\nThe ghosts are the run {which}.");
            earlier = Some(recording.into());
            remarks.extend(difference.or(in_text));
        } else {
            summary += "\nThe old run's files were not found, so the ghosts are only what the stored \
                snapshot says: states under the lanes, and rings where bodies arrived or ended.";
            ghosts = of_text;
            remarks.extend(in_text);
        }
    }
    TestReport { summary, remarks, earlier, ghosts }
}

/// Each at the tick from which it could no longer be met, the earliest first. Without
/// `failures`, those of the expectations are found.
fn failed_checks(test_run: &TestRun, failures: Option<Vec<Diagnostic>>) -> Result<Vec<Remark>> {
    let (scenario, mut sim) = (test_run.scenario(), test_run.start()?);
    if failures.as_ref().map_or(scenario.expectations.is_empty(), Vec::is_empty) {
        return Ok(Vec::new());
    }
    let last = last_tick(scenario)?;
    let (mut checker, mut broken) = (ExpectationChecker::new(&mut sim, last)?, BTreeMap::new());
    let mut steps = test_run.steps(last);
    loop {
        checker.observe(&mut sim)?;
        checker.broken().for_each(|index| _ = broken.entry(index).or_insert(sim.tick()));
        let Some(inputs) = steps.next() else { break };
        sim.step(&inputs?)?;
    }
    let remark = |failure: Diagnostic| {
        let mut expectations = scenario.expectations.iter().enumerate();
        let found = expectations.find(|(_, (expectation, origin))| {
            let key =
                if let Assertion::That { .. } = expectation.assertion { "that" } else { "event" };
            let line = scenario.blame(origin, Problem::new("").under(key));
            (&line.file, &line.location) == (&failure.file, &failure.location)
        });
        let tick = found.and_then(|(index, (expectation, _))| {
            broken.get(&index).or(expectation.between.as_ref().map(|ticks| ticks.end())).copied()
        });
        Remark {
            tick: tick.unwrap_or(last).min(last),
            who: found.and_then(|(_, (expectation, _))| subject(expectation, &sim)),
            text: Error::from(failure).to_string(),
        }
    };
    let failures = failures.unwrap_or(checker.finish(&sim)?.failures);
    let mut remarks: Vec<_> = failures.into_iter().map(remark).collect();
    remarks.sort_by_key(|remark| remark.tick);
    Ok(remarks)
}

/// The first body that it names.
fn subject(expectation: &Expectation, sim: &Simulation) -> Option<Name> {
    match &expectation.assertion {
        Assertion::Event { who, .. } => who.clone(),
        Assertion::That { lua, .. } => {
            lua.split(['"', '\'']).find_map(|id| Some(sim.body(id)?.id.clone()))
        }
    }
}

/// A recording of the run that passed, and its first difference from the new one. `None` if the
/// old files no longer give that run, as under other rules.
fn old_run(
    case: &Case,
    test_run: &TestRun,
    baseline: &Baseline,
) -> Result<Option<(Vec<u8>, Option<Remark>)>> {
    let (mut old, mut new) = (baseline.start(case)?, test_run.start()?);
    let (mut bytes, mut difference) = (Vec::new(), None);
    let mut recorder = Recorder::new(&mut bytes, &old)?;
    let mut steps = test_run.steps(baseline.end.0);
    loop {
        if difference.is_none() && old.checksum() != new.checksum() {
            difference = Some(Remark::from(&Mismatch::in_conduct(&old, &new)));
        }
        let Some(inputs) = steps.next().transpose()? else { break };
        recorder.step(&mut old, &inputs)?;
        if difference.is_none() {
            new.step(&inputs)?;
        }
    }
    recorder.finish(&old)?;
    Ok(((old.tick(), old.checksum()) == baseline.end).then_some((bytes, difference)))
}

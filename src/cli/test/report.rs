//! The results of `npcsim test`, as text, JSON and JUnit XML.

use std::path::PathBuf;
use std::time::Duration;

use anstream::adapter::strip_str;
use anstyle::Style;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde_json::json;

use super::case::{TestResult, TestStatus};
use crate::cli::common::{self, BAD, GOOD, NOTABLE, section};
use crate::output::Output;
use crate::testing::UntakenMessage;
use crate::testing::coverage::Coverage;
use crate::testing::text::printable;
use crate::{Error, Result};

/// Each status's word beside a test, its word in the totals, and its colour.
const STATUSES: [(TestStatus, &str, &str, Style); 5] = [
    (TestStatus::Passed, "ok", "passed", GOOD),
    (TestStatus::Accepted, "accepted", "accepted", NOTABLE),
    (TestStatus::Skipped, "skipped", "skipped", NOTABLE),
    (TestStatus::Failed, "FAILED", "failed", BAD),
    (TestStatus::Error, "ERROR", "with errors", BAD),
];

/// A line for each test, then the details of those that did not pass.
pub(super) fn results(results: &[TestResult<'_>]) -> String {
    let mut text = String::new();
    for result in results {
        let (_, word, _, style) = STATUSES[result.status as usize];
        let colon = if result.reason.is_empty() { "" } else { ": " };
        let line = printable(&format!("{}{colon}{}", result.case.name, result.reason));
        text += &format!("{style}{word:8}{style:#} {line}\n");
    }
    for result in results.iter().filter(|result| !result.details.is_empty()) {
        let (bold, name) = (Style::new().bold(), printable(&result.case.name));
        text += &format!("\n{bold}== {name} =={bold:#}\n{}", result.details);
    }
    text
}

pub(super) fn unreached(results: &[TestResult<'_>], with_built_ins: bool) -> String {
    let mut coverage = Coverage::default();
    results.iter().for_each(|result| coverage.merge(result.coverage.clone()));
    section("No test reached", common::unreached_lines(&coverage.unreached(), with_built_ins))
}

pub(super) fn untaken(results: &[TestResult<'_>]) -> String {
    let lines = results.iter().flat_map(|result| {
        result.untaken.iter().map(|UntakenMessage { name, tick, help }| {
            let help = help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
            format!("`{name}`, first sent in {} at tick {tick}{help}", result.case.name)
        })
    });
    section("Messages that no receiver's behaviour mentions", lines.collect())
}

pub(super) fn misspelt(results: &[TestResult<'_>]) -> String {
    let mut lines: Vec<_> = results.iter().flat_map(|it| it.misspelt.clone()).collect();
    lines.sort();
    lines.dedup();
    section("Events that a behaviour awaits, and that look misspelt", lines)
}

pub(super) fn json(results: &[TestResult<'_>]) -> String {
    let test = |result: &TestResult<'_>| {
        json!({
            "name": result.case.name,
            "passed": !matches!(result.status, TestStatus::Failed | TestStatus::Error),
            "change": result.change,
            "reason": result.reason,
            "untaken": result.untaken.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(),
        })
    };
    format!("{}\n", json!({ "tests": results.iter().map(test).collect::<Vec<_>>() }))
}

pub(super) fn orphans(files: &[PathBuf]) -> String {
    let lines = files.iter().map(|file| file.display().to_string());
    section("Snapshots without a scenario", lines.collect())
}

pub(super) fn totals(results: &[TestResult<'_>], time: Duration) -> String {
    let total = |(status, _, word, style): (TestStatus, &str, &str, Style)| {
        let count = results.iter().filter(|result| result.status == status).count();
        (count > 0).then(|| format!("{style}{count} {word}{style:#}"))
    };
    let totals: Vec<String> = STATUSES.into_iter().filter_map(total).collect();
    let totals =
        if totals.is_empty() { "No tests in this shard".into() } else { totals.join(", ") };
    format!("\n{totals} in {:.2} s\n", time.as_secs_f64())
}

pub(super) fn errors(results: &[TestResult<'_>]) -> Result<()> {
    common::distinct(results.iter().filter_map(|result| result.error.as_ref()))
}

pub(super) fn junit(results: &[TestResult<'_>], output: &Output) -> Result<()> {
    let case = |result: &TestResult<'_>| {
        let mut status = match result.status {
            TestStatus::Passed | TestStatus::Accepted => TestCaseStatus::success(),
            TestStatus::Skipped => TestCaseStatus::skipped(),
            TestStatus::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
            TestStatus::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
        };
        let error = result.error.as_ref().map(|error: &Error| format!("{error}\n"));
        let details = error.unwrap_or_default() + &strip_str(&result.details).to_string();
        status.set_message(result.reason.as_str()).set_description(details);
        let mut case = TestCase::new(result.case.name.as_str(), status);
        case.set_classname("scenarios").set_time(result.time);
        case
    };
    let mut suite = TestSuite::new("scenarios");
    suite.add_test_cases(results.iter().map(case));
    let xml = Report::new("npcsim").add_test_suite(suite).to_string();
    let xml = xml.map_err(|error| output.failure(error))?;
    output.make_folder()?.write(escape_forbidden(&xml))
}

/// Spells out the characters that XML 1.0 allows nowhere, not even as references.
fn escape_forbidden(xml: &str) -> String {
    let mut text = String::with_capacity(xml.len());
    for c in xml.chars() {
        match c {
            '\t' | '\n' | '\r' | ' '..='\u{fffd}' | '\u{10000}'.. => text.push(c),
            _ => text.extend(c.escape_unicode()),
        }
    }
    text
}

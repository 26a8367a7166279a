//! The results of `npcsim test`, as text and as JUnit XML.

use std::path::PathBuf;
use std::time::Duration;

use anstream::adapter::strip_str;
use anstyle::Style;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::case::{Finding, Standing};
use crate::cli::common::{self, BAD, GOOD, NOTABLE};
use crate::output::Output;
use crate::testing::coverage::Coverage;
use crate::testing::words::printable;
use crate::{Error, Result};

/// Each standing's word beside a test, its word in the totals, and its colour.
const STANDINGS: [(Standing, &str, &str, Style); 5] = [
    (Standing::Passed, "ok", "passed", GOOD),
    (Standing::Accepted, "accepted", "accepted", NOTABLE),
    (Standing::Skipped, "skipped", "skipped", NOTABLE),
    (Standing::Failed, "FAILED", "failed", BAD),
    (Standing::Broken, "ERROR", "with errors", BAD),
];

/// A line for each test, then the details of those that did not pass.
pub(super) fn results(findings: &[Finding<'_>]) -> String {
    let mut text = String::new();
    for finding in findings {
        let (_, word, _, style) = STANDINGS[finding.standing as usize];
        let colon = if finding.reason.is_empty() { "" } else { ": " };
        let line = printable(&format!("{}{colon}{}", finding.case.name, finding.reason));
        text += &format!("{style}{word:8}{style:#} {line}\n");
    }
    for finding in findings.iter().filter(|finding| !finding.details.is_empty()) {
        let (bold, name) = (Style::new().bold(), printable(&finding.case.name));
        text += &format!("\n{bold}== {name} =={bold:#}\n{}", finding.details);
    }
    text
}

pub(super) fn unreached(findings: &[Finding<'_>], with_built_ins: bool) -> String {
    let mut coverage = Coverage::default();
    findings.iter().for_each(|finding| coverage.merge(finding.coverage.clone()));
    let mut lines = Vec::new();
    for gap in coverage.gaps(with_built_ins) {
        lines.push(gap.file);
        if !gap.states.is_empty() {
            let plural = if gap.states.len() == 1 { "" } else { "s" };
            lines.push(format!("  state{plural} {}", gap.states.join(", ")));
        }
        lines.extend(gap.transitions.iter().map(|row| format!("  transition {row}")));
    }
    section("No test reached", lines)
}

pub(super) fn orphans(files: &[PathBuf]) -> String {
    let lines = files.iter().map(|file| file.display().to_string());
    section("Snapshots without a scenario", lines.collect())
}

fn section(title: &str, lines: Vec<String>) -> String {
    let body: String = lines.iter().map(|line| format!("  {}\n", printable(line))).collect();
    if body.is_empty() { body } else { format!("\n{NOTABLE}{title}{NOTABLE:#}\n{body}") }
}

pub(super) fn totals(findings: &[Finding<'_>], time: Duration) -> String {
    let total = |(standing, _, word, style): (Standing, &str, &str, Style)| {
        let count = findings.iter().filter(|finding| finding.standing == standing).count();
        (count > 0).then(|| format!("{style}{count} {word}{style:#}"))
    };
    let totals: Vec<String> = STANDINGS.into_iter().filter_map(total).collect();
    let totals =
        if totals.is_empty() { "No tests in this shard".into() } else { totals.join(", ") };
    format!("\n{totals} in {:.2} s\n", time.as_secs_f64())
}

pub(super) fn errors(findings: &[Finding<'_>]) -> Result<()> {
    common::distinct(findings.iter().filter_map(|finding| finding.error.as_ref()))
}

pub(super) fn junit(findings: &[Finding<'_>], output: &Output) -> Result<()> {
    let case = |finding: &Finding<'_>| {
        let mut status = match finding.standing {
            Standing::Passed | Standing::Accepted => TestCaseStatus::success(),
            Standing::Skipped => TestCaseStatus::skipped(),
            Standing::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Standing::Broken => TestCaseStatus::non_success(NonSuccessKind::Error),
        };
        let error = finding.error.as_ref().map(|error: &Error| format!("{error}\n"));
        let details = error.unwrap_or_default() + &strip_str(&finding.details).to_string();
        status.set_message(finding.reason.as_str()).set_description(details);
        let mut case = TestCase::new(finding.case.name.as_str(), status);
        case.set_classname("scenarios").set_time(finding.time);
        case
    };
    let mut suite = TestSuite::new("scenarios");
    suite.add_test_cases(findings.iter().map(case));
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

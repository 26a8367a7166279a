//! Tests of scenarios: their expectations, a check that they survive a save, and snapshots.
//!
//! ```no_run
//! # fn main() -> npcsim::Result<()> {
//! insta::assert_snapshot!(npcsim::testing::snapshot("scenarios/office.toml")?);
//! # Ok(()) }
//! ```

mod cast;
#[cfg(feature = "cli")]
pub(crate) mod coverage;
mod expect;
mod story;
mod suite;
mod trial;
mod twin;
mod typos;
pub(crate) mod words;

use std::path::Path;

use crate::scenario::Scenario;
use crate::source::{Diagnostic, Error, Result};
pub use suite::{Case, discover};
pub(crate) use trial::Trial;
#[cfg(feature = "cli")]
pub(crate) use {
    cast::ending,
    expect::{Judge, Judgement},
    trial::last_tick,
};

/// What a test run found.
#[non_exhaustive]
pub struct Report {
    /// Who changed state when and why, the events, and where everybody ended.
    pub snapshot: String,
    /// Each expectation that failed, and any difference after saving and resuming.
    pub failures: Vec<Diagnostic>,
    #[cfg(feature = "cli")]
    pub(crate) outlines: Vec<crate::behaviour::definition::outline::Outline>,
}

/// Runs a scenario's file, or a `.replay` on today's scripts, and gives the text of its snapshot.
///
/// # Errors
/// On bad input, a script's error, or any of [`Report::failures`], so that accepting a snapshot
/// cannot excuse one.
pub fn snapshot(path: impl AsRef<Path>) -> Result<String> {
    let report = Trial::open(path.as_ref())?.report()?;
    Error::check(report.failures).map(|()| report.snapshot)
}

/// Runs a scenario to its end as a test.
///
/// # Errors
/// On bad input, a script's error, or a scenario with no duration. A failed expectation is in the
/// report.
pub fn run(scenario: &Scenario) -> Result<Report> {
    Trial::from(scenario.clone()).report()
}

pub(crate) fn is_recording(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("replay"))
}

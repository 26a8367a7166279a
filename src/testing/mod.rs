//! Tests of scenarios: their expectations, a check that they survive a save, snapshots, and the
//! [`Hunt`] for inputs that break them.
//!
//! ```no_run
//! # fn main() -> npcsim::Result<()> {
//! insta::assert_snapshot!(npcsim::testing::snapshot("scenarios/office.toml")?);
//! # Ok(()) }
//! ```

pub(crate) mod coverage;
pub(crate) mod expect;
mod explain;
pub(crate) mod hunt;
mod messages;
mod parts;
mod resume_check;
#[cfg(feature = "cli")]
pub(crate) mod snapshot_ghosts;
mod snapshot_writer;
pub(crate) mod subjects;
pub(crate) mod suite;
pub(crate) mod test_run;
pub(crate) mod text;
mod typos;
mod verdict;

use std::path::Path;

use crate::scenario::Scenario;
use crate::source::{Error, Result};
pub use coverage::Unreached;
pub use hunt::{Finding, FindingKind, Hunt, HuntReport};
pub use messages::UntakenMessage;
use subjects::Layout;
pub use suite::{Case, discover};
pub use test_run::Report;
use test_run::TestRun;
pub use verdict::Change;

/// Runs a scenario's file, or a `.replay` on today's scripts, and gives the text of its snapshot.
///
/// # Errors
/// On bad input, a script's error, or any of [`Report::failures`], so that accepting a snapshot
/// cannot excuse one.
pub fn snapshot(path: impl AsRef<Path>) -> Result<String> {
    let (report, _) = TestRun::open(path.as_ref())?.report(&Layout::default())?;
    Error::check(report.failures).map(|()| report.snapshot)
}

/// Runs a scenario to its end as a test.
///
/// # Errors
/// On bad input, a script's error, or a scenario with no duration. A failed expectation is in the
/// report.
pub fn run(scenario: &Scenario) -> Result<Report> {
    TestRun::from(scenario.clone()).report(&Layout::default()).map(|(report, _)| report)
}

//! What a hunt gives back.

use std::sync::Arc;

use super::cause::Cause;
use super::shrink::Shrunk;
use super::target::Target;
use crate::scenario::Scenario;
use crate::source::{Diagnostic, Result};
use crate::testing::coverage::Unreached;
use crate::world::input::Input;
use crate::world::watchdogs::{FLICKERED, STALLED};

/// How a hunt came out.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct HuntReport {
    /// How many ticks the search simulated, not counting those of shrinking.
    pub ticks: u64,
    /// One for each cause, in the order in which they were found.
    pub findings: Vec<Finding>,
    /// The states and transitions that the search never got to.
    pub unreached: Vec<Unreached>,
}

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FindingKind {
    /// A script, or an expectation's expression, raised an error.
    ScriptError,
    /// The watchdog of that name.
    Flickered,
    /// The watchdog of that name.
    Stalled,
    /// An `always`, a `never` or an upper count was broken.
    Expectation,
}

impl FindingKind {
    /// As in the command's JSON, such as `script_error`.
    pub fn name(self) -> &'static str {
        match self {
            Self::ScriptError => "script_error",
            Self::Flickered => FLICKERED,
            Self::Stalled => STALLED,
            Self::Expectation => "expectation",
        }
    }
}

/// A failure, and a few inputs that lead to it.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(super) target: Arc<Target>,
    pub(super) cause: Cause,
    pub(super) shrunk: Shrunk,
    pub(super) found_after: u64,
}

impl Finding {
    /// What sort of thing went wrong.
    pub fn kind(&self) -> FindingKind {
        match &self.cause {
            Cause::Event { name, .. } if name == FLICKERED => FindingKind::Flickered,
            Cause::Event { name, .. } if name == STALLED => FindingKind::Stalled,
            Cause::Event { .. } | Cause::Error { .. } => FindingKind::ScriptError,
            Cause::Expectation(_) => FindingKind::Expectation,
        }
    }

    /// The report of what went wrong.
    pub fn failure(&self) -> &Diagnostic {
        &self.shrunk.failure
    }

    /// The inputs, each with the tick at which its step starts.
    pub fn inputs(&self) -> &[(u32, Input)] {
        &self.shrunk.inputs
    }

    /// The tick at which it goes wrong.
    pub fn tick(&self) -> u32 {
        self.shrunk.tick
    }

    /// How many ticks the search had simulated when it found this.
    pub fn found_after(&self) -> u64 {
        self.found_after
    }

    /// A few words for the name of its file, such as `expect-2` or `flickered-guard`.
    pub fn label(&self) -> String {
        self.target.label(&self.cause)
    }

    /// The text of a scenario that fails in this way. `way_back` is the path from the folder that
    /// it is for to that of the hunted scenario, with `/`, and is empty if they are the same.
    ///
    /// # Errors
    /// If TOML cannot hold the scenario's seed.
    pub fn to_toml(&self, way_back: &str) -> Result<String> {
        self.target.toml(&self.cause, &self.shrunk, way_back)
    }

    /// That scenario, loaded.
    ///
    /// # Errors
    /// As for [`to_toml`](Self::to_toml) and [`Scenario::load`].
    pub fn scenario(&self) -> Result<Scenario> {
        let Scenario { sources, file, .. } = &self.target.scenario;
        Scenario::from_sources(sources.clone().with(file, self.to_toml("")?), file)
    }
}

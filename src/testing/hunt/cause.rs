//! What went wrong, in a form by which two failures count as the same.

use crate::source::Diagnostic;
use crate::value::Name;

/// The line at which a failure is reported, or with none, its words.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Site {
    pub(super) file: Option<String>,
    pub(super) line: Option<usize>,
    words: String,
}

impl Site {
    pub fn of(failure: &Diagnostic) -> Self {
        let line = failure.location.as_ref().map(|at| at.line);
        let words = if line.is_some() { String::new() } else { without_digits(&failure.message) };
        Self { file: failure.file.clone(), line, words }
    }
}

/// Times and counts differ between two reports of one fault.
pub(super) fn without_digits(message: &str) -> String {
    message.replace(|c: char| c.is_ascii_digit(), "")
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cause {
    /// An error that stopped the run, in a script or in an expectation's own expression.
    Error { site: Site, in_expectation: bool },
    /// A watchdog's event, or the `script_error` of an NPC that froze, with that error's words.
    Event { name: Name, group: Name, words: String },
    /// By its place among the expectations that a hunt can break.
    Expectation(usize),
}

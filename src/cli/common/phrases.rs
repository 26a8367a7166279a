//! Pieces of text that several subcommands print.

use super::terminal::NOTABLE;
pub(in crate::cli) use crate::testing::text::trigger;
use crate::testing::{Unreached, text};

/// "1 test", "2 tests"
pub(in crate::cli) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A title and its indented lines after an empty one, or nothing if there are no lines.
pub(in crate::cli) fn section(title: &str, lines: Vec<String>) -> String {
    let body: String = lines.iter().map(|line| format!("  {}\n", text::printable(line))).collect();
    if body.is_empty() { body } else { format!("\n{NOTABLE}{title}{NOTABLE:#}\n{body}") }
}

/// The lines of a [`section`] on states and transitions that were never reached.
pub(in crate::cli) fn unreached_lines(all: &[Unreached], with_built_ins: bool) -> Vec<String> {
    let mut lines = Vec::new();
    for unreached in all.iter().filter(|it| with_built_ins || !it.built_in) {
        lines.push(unreached.file.clone());
        if !unreached.states.is_empty() {
            let plural = if unreached.states.len() == 1 { "" } else { "s" };
            lines.push(format!("  state{plural} {}", unreached.states.join(", ")));
        }
        lines.extend(unreached.transitions.iter().map(|row| format!("  transition {row}")));
        lines.extend(unreached.branches.iter().map(|branch| format!("  branch {branch}")));
    }
    lines
}

/// One line of a log of inputs and events, with its line end.
pub(in crate::cli) fn log_line(tick: u32, tick_rate: u32, who: &str, what: &str) -> String {
    let time = f64::from(tick) / f64::from(tick_rate);
    format!("{time:8.2}  {:12}  {what}\n", text::one_line(who))
}

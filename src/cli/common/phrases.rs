//! Pieces of text that several subcommands print.

use crate::behaviour::definition::outline::TransitionOutline;
use crate::testing::text;

/// "1 test", "2 tests"
pub(in crate::cli) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// What triggers a transition: "on bored", "when player is near", both, or "otherwise".
pub(in crate::cli) fn trigger(transition: &TransitionOutline) -> String {
    let on = (!transition.on.is_empty()).then(|| format!("on {}", transition.on.join(" or ")));
    let when = transition.when.as_ref().map(|when| format!("when {when}"));
    let parts: Vec<String> = on.into_iter().chain(when).collect();
    if parts.is_empty() { "otherwise".into() } else { parts.join(" ") }
}

/// One line of a log of inputs and events, with its line end.
pub(in crate::cli) fn log_line(tick: u32, tick_rate: u32, who: &str, what: &str) -> String {
    let time = f64::from(tick) / f64::from(tick_rate);
    format!("{time:8.2}  {:12}  {what}\n", text::one_line(who))
}

//! Says in words why a condition held.

use super::active::ActiveMind;
use crate::behaviour::conditions::Reading;
use crate::behaviour::definition::{Formula, Test};
use crate::value::Name;

/// A part of a formula that speaks for the whole, with what it found.
type Reason<'a> = (&'a Formula, Reading);

/// `readings` are those of the formula's tests, in the order that they were tried.
pub(super) fn explain(
    mind: &ActiveMind<'_, '_>,
    formula: Option<&Formula>,
    readings: Vec<Reading>,
    event: Option<&Name>,
) -> Name {
    let mut found = Vec::new();
    if let Some(formula) = formula {
        collect(formula, true, &mut readings.into_iter(), &mut found);
    }
    let state = &mind.runner.state;
    let component = state.mind(mind.actor);
    let params = component.as_ref().map(|it| state.params(mind.actor, it));
    let plainly = |(formula, reading): &Reason<'_>| {
        format!("{}{}", reading.not(), formula.describe(&mind.behaviour.params))
    };
    let words = |reason: &Reason<'_>| match reason {
        (Formula::Test(Test::BuiltIn(it)), reading) => it.test.explain(params.as_ref()?, reading),
        // The library's own functions are a detail of its conditions.
        (Formula::Test(Test::Lua(_, label)), _) if label.starts_with("npcsim/") => None,
        _ => Some(plainly(reason)),
    };
    let event = event.map(|event| format!("on {event}"));
    let mut reasons: Vec<String> =
        event.into_iter().chain(found.iter().filter_map(words)).collect();
    if reasons.is_empty() {
        reasons.extend(found.iter().map(plainly));
    }
    if reasons.is_empty() { "no earlier row applies".into() } else { reasons.join(", ").into() }
}

/// Returns whether a formula held, and if that is the `wanted` outcome, adds the reasons.
fn collect<'a>(
    formula: &'a Formula,
    wanted: bool,
    readings: &mut std::vec::IntoIter<Reading>,
    reasons: &mut Vec<Reason<'a>>,
) -> bool {
    let before = reasons.len();
    let mut part = |part: &'a Formula, wanted| collect(part, wanted, readings, reasons);
    let holds = match formula {
        Formula::All(parts) => parts.iter().all(|it| part(it, wanted)),
        Formula::Any(parts) => parts.iter().any(|it| part(it, wanted)),
        Formula::None(parts) => !parts.iter().any(|it| part(it, !wanted)),
        Formula::Named(_, inner) => {
            let holds = part(inner, wanted);
            reasons.truncate(before);
            reasons.push((formula, Reading::of(holds)));
            holds
        }
        Formula::Test(_) => {
            let reading = readings.next().unwrap_or_default();
            reasons.push((formula, reading));
            reading.holds
        }
    };
    if holds != wanted {
        reasons.truncate(before);
    }
    holds
}

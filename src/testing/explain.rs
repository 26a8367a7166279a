//! What a failed expectation says of its cause.

use super::parts::parts;
use super::{text, typos};
use crate::scenario::Origin;
use crate::sim::Simulation;
use crate::source::{Diagnostic, Error};
use crate::value::Problem;
use crate::world::Event;

/// The most parts of one expression whose values are shown.
const MOST_PARTS: usize = 12;

/// Lua gives its errors as text alone.
pub(super) fn is_about_nil(problem: &Problem) -> bool {
    problem.message.contains("attempt to") && problem.message.contains("nil")
}

/// A failed `that`, with the present value of each of its parts, and the state of each body that
/// it names.
pub(super) fn failure(sim: &mut Simulation, lua: &str, origin: &Origin, what: &str) -> Diagnostic {
    let problem = Problem::new(format!("expectation failed: {what}")).under("that");
    let mut failure = sim.scenario().blame(origin, problem);
    let time = text::seconds(sim.tick(), sim.scenario());
    for part in parts(lua).into_iter().take(MOST_PARTS) {
        // One that fails is guarded by an earlier `and` or `or`.
        let Some(value) = sim.evaluate(part) else { continue };
        let note = format!("at {time} s, `{part}` is {}", text::value(&value));
        failure.notes.push(text::one_line(&note));
    }
    for body in typos::quoted(lua).filter_map(|(_, id)| sim.body(id)) {
        let state = if body.state.is_empty() { "".into() } else { format!(" in {}", body.state) };
        let note = format!("at {time} s, {} is{state} at {}", body.id, text::point(body.position));
        if !failure.notes.contains(&note) {
            failure.notes.push(note);
        }
    }
    failure
}

/// When, who, where and what: "at 2.05 s, guard at (120, 48): patrol -> chase".
pub(super) fn occurrence(sim: &Simulation, event: &Event) -> String {
    let place = sim.body(&event.who).map(|body| format!(" at {}", text::point(body.position)));
    let (time, who) = (text::seconds(sim.tick(), sim.scenario()), text::one_line(&event.who));
    format!("at {time} s, {who}{}: {}", place.unwrap_or_default(), text::event(event))
}

/// An error in the expression itself, with a hint if it asks for a body that does not exist.
pub(super) fn expression_error(
    sim: &Simulation,
    lua: &str,
    origin: &Origin,
    mut problem: Problem,
) -> Error {
    let is_get = |before: &str| before.trim_end_matches([' ', '(']).ends_with(":get");
    let absent = typos::quoted(lua).find(|(before, id)| is_get(before) && sim.body(id).is_none());
    if let Some((_, id)) = absent.filter(|_| is_about_nil(&problem)) {
        let present = Problem::unknown_of_many("body", id, sim.bodies().map(|body| body.id));
        problem.help = Some(format!("`world:get` gave nil: {present}"));
    }
    let moment = text::moment(sim.tick(), sim.scenario());
    sim.scenario().blame(origin, problem.under("that")).note(format!("at {moment}")).into()
}

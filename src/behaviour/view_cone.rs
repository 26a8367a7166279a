//! The cone that a viewer draws for an NPC.

use super::conditions::{Npc, Validity};
use super::definition::Condition;
use super::mind::Mind;
use super::state::SimState;
use crate::nav::NavGrid;
use crate::world::Actor;
use crate::world::senses::ViewCone;

/// The farthest look among the conditions that the NPC's params and health allow to hold.
pub(crate) fn view_cone(
    state: &SimState,
    nav: &NavGrid,
    actor: Actor,
    mind: &Mind,
) -> Option<ViewCone> {
    let npc = Npc { staying: true, ..state.npc(nav, actor, mind) };
    let cones = state.behaviour(mind.behaviour).conditions().filter_map(|it| first_look(it, &npc));
    cones
        .filter(|cone| cone.range > 0.0 && cone.range.is_finite())
        .max_by(|a, b| a.range.total_cmp(&b.range))
}

fn first_look(condition: &Condition, npc: &Npc<'_>) -> Option<ViewCone> {
    match condition {
        Condition::BuiltIn(condition) => condition.test.view_cone(&npc.params),
        Condition::Named(_, inner) => first_look(inner, npc),
        Condition::All(parts) if parts.iter().any(|part| is_always_false(part, npc)) => None,
        Condition::All(parts) | Condition::Any(parts) => {
            parts.iter().find_map(|part| first_look(part, npc))
        }
        Condition::None(_) | Condition::Lua(..) => None,
    }
}

/// Until the NPC's params, health or state change.
fn is_always_false(condition: &Condition, npc: &Npc<'_>) -> bool {
    match condition {
        Condition::Any(parts) => parts.iter().all(|part| is_always_false(part, npc)),
        Condition::BuiltIn(condition) => {
            !condition.is_volatile
                && condition
                    .test
                    .evaluate(npc)
                    .is_ok_and(|it| it.validity == Validity::CONSTANT && !it.reading.holds)
        }
        Condition::Named(_, inner) => is_always_false(inner, npc),
        Condition::All(_) | Condition::None(_) | Condition::Lua(..) => false,
    }
}

//! The cones that a viewer draws for an NPC.

use super::conditions::{Npc, Validity};
use super::context::Caches;
use super::definition::{Formula, NodeKind, Test};
use super::mind::Mind;
use super::script_looks::Eyes;
use super::state::SimState;
use crate::world::Actor;
use crate::world::senses::ViewCone;

/// Each distinct look that the NPC takes through these eyes in its present state, the farthest
/// first: those of its conditions, and its script's of the last second.
pub(crate) fn view_cones(
    state: &SimState,
    caches: &Caches,
    (actor, mind): (Actor, &Mind),
    eyes: Eyes,
) -> Vec<ViewCone> {
    let mut cones = match eyes {
        Eyes::Own => of_conditions(state, caches, actor, mind),
        Eyes::Members => Vec::new(),
    };
    let (time, entered) = (&state.world.time, mind.entered.last().copied().unwrap_or(0));
    let is_recent =
        |tick| (entered..=time.tick()).contains(&tick) && time.seconds_since(tick) <= 1.0;
    let latest = caches.looks.latest(actor, eyes).iter().filter(|(tick, _)| is_recent(*tick));
    cones.extend(latest.map(|(_, cone)| *cone));
    if eyes == Eyes::Own && actor.slot.is_none() {
        // What has no body faces no way.
        cones.iter_mut().for_each(|cone| cone.angle = ViewCone::ALL.angle);
    }
    cones.retain(|cone| cone.range > 0.0);
    cones.sort_by(|a, b| b.range.total_cmp(&a.range).then(a.angle.total_cmp(&b.angle)));
    cones.dedup_by_key(|cone| (cone.range, cone.angle));
    cones
}

/// Of those that the NPC's params and health allow to hold.
fn of_conditions(state: &SimState, caches: &Caches, actor: Actor, mind: &Mind) -> Vec<ViewCone> {
    let npc = Npc { staying: true, ..state.npc(&caches.nav, actor, mind) };
    let behaviour = state.behaviour(mind.behaviour);
    let path = &behaviour.state(mind.state).path;
    let active = || path.iter().map(|id| behaviour.state(*id));
    let mut cones = Vec::new();
    for scope in active().map(|state| &state.scope).chain([&behaviour.top]) {
        let rows = scope.transitions.iter();
        let rows =
            rows.filter(|it| it.from.is_empty() || it.from.iter().any(|id| path.contains(id)));
        let of_meters = scope.meters.iter().flat_map(|rule| &rule.when);
        for condition in rows.flat_map(|row| &row.when).chain(of_meters) {
            add_looks(&condition.formula, &npc, &mut cones);
        }
    }
    for tree in active().flat_map(|state| &state.tree) {
        for id in tree.ids() {
            if let NodeKind::Guard(condition) | NodeKind::Condition(condition) = &tree.node(id).kind
            {
                add_looks(&condition.formula, &npc, &mut cones);
            }
        }
    }
    cones
}

fn add_looks(formula: &Formula, npc: &Npc<'_>, cones: &mut Vec<ViewCone>) {
    match formula {
        Formula::Test(Test::BuiltIn(condition)) => {
            cones.extend(condition.test.view_cone(&npc.params))
        }
        Formula::Named(_, inner) => add_looks(inner, npc, cones),
        Formula::All(parts) if parts.iter().any(|part| is_always_false(part, npc)) => {}
        Formula::All(parts) | Formula::Any(parts) | Formula::None(parts) => {
            parts.iter().for_each(|part| add_looks(part, npc, cones));
        }
        Formula::Test(Test::Lua(..)) => {}
    }
}

/// Until the NPC's params, health or state change.
fn is_always_false(formula: &Formula, npc: &Npc<'_>) -> bool {
    match formula {
        Formula::Any(parts) => parts.iter().all(|part| is_always_false(part, npc)),
        Formula::Test(Test::BuiltIn(condition)) => {
            !condition.is_volatile
                && condition
                    .test
                    .evaluate(npc)
                    .is_ok_and(|it| it.validity == Validity::CONSTANT && !it.reading.holds)
        }
        Formula::Named(_, inner) => is_always_false(inner, npc),
        Formula::All(_) | Formula::None(_) | Formula::Test(Test::Lua(..)) => false,
    }
}

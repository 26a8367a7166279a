//! Chasers that are far from their quarry. They plan a few times a second, towards where it lately
//! was, and in between they cruise along their platform or stand.

use super::body::GroundState;
use super::cruise::Cruise;
use super::passing;
use super::state::SideView;
use super::traveller::Traveller;
use super::tuning::{DOZE, FAR};
use crate::motion::bodies::store::Bodies;
use crate::motion::order::Order;
use crate::motion::slot::Slot;

pub(super) fn is_far(bodies: &Bodies, slot: Slot) -> bool {
    let Order::Follow { who, reach, .. } = *bodies.order(slot) else { return false };
    bodies.position(slot).distance(bodies.position(who)) > reach + FAR
}

/// Lets a body that has just been planned for go on as it is, if nothing it heads into is in flight.
pub(super) fn begin(it: &mut Traveller<'_>) {
    let is_busy = it.journey.passage.is_some() || it.journey.gives_way.is_some();
    if is_busy
        || it.side.state(it.slot).ground != GroundState::Ground
        || !is_far(it.bodies, it.slot)
    {
        return;
    }
    let x = it.at().x;
    let way = it.bodies.order(it.slot).travel().map_or(0.0, |travel| travel.speed) * DOZE;
    let Some(aim) = it.journey.aim.or_else(|| Some(it.journey.goal?.x)) else { return };
    let to = aim.clamp(x - way, x + way);
    if to == x || !passing::would_obstruct(it, to) {
        it.journey.cruises_to = to;
        it.side.set_next_plan(it.slot, it.bodies.clock().after(DOZE));
    }
}

/// How a traveller goes on after a step on the ground, which has `moved` it or `met` a body.
pub(super) fn cruise(
    side: &mut SideView,
    bodies: &Bodies,
    slot: Slot,
    (moved, met): (bool, bool),
) -> Option<Cruise> {
    let ticks = side.next_plan(slot).checked_sub(bodies.now()).filter(|&ticks| ticks > 1)?;
    let (x, state) = (bodies.position(slot).x, side.state_mut(slot));
    let journey = state.journey.as_ref().filter(|it| it.passage.is_none())?;
    let (to, speed) = (journey.cruises_to, bodies.velocity(slot).x);
    if speed == 0.0 && !moved {
        state.waited += f32::from(journey.blocker.is_some()) * (ticks - 1) as f32 * bodies.dt();
        return Some(Cruise::REST);
    } else if (to - x) * speed <= 0.0 {
        side.set_next_plan(slot, 0);
        return None;
    }
    let range = state
        .walk_range
        .filter(|it| !met && !it.has_paces && !it.has_one_way && !state.has_momentum)?;
    let step = (bodies.order(slot).travel()?.speed * bodies.dt()).copysign(speed);
    let cruise = Cruise::along(range, step, false);
    range.holds(x).then_some(Cruise { ahead: cruise.ahead.min(to * cruise.sign()), ..cruise })
}

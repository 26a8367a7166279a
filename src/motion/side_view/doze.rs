//! Chasers that are far from their quarry. They plan a few times a second, towards where it lately
//! was, and in between they cruise along their platform or stand.

use super::body::GroundState;
use super::cruise::Cruise;
use super::state::SideView;
use super::traveller::Traveller;
use super::tuning::{DOZE, FAR};
use super::{contact, passing};
use crate::motion::bodies::store::Bodies;
use crate::motion::order::Order;
use crate::motion::slot::Slot;

pub(super) fn is_far(bodies: &Bodies, slot: Slot) -> bool {
    let Order::Follow { who, reach, .. } = *bodies.order(slot) else { return false };
    bodies.position(slot).distance(bodies.position(who)) > reach + FAR
}

/// The x to which a far chaser could walk towards `aim` before it plans again, unless that is in the
/// way of a flight.
pub(super) fn clear_way(it: &Traveller<'_>, aim: Option<f32>) -> Option<f32> {
    if it.journey.gives_way.is_some() || !is_far(it.bodies, it.slot) {
        return None;
    }
    // It is woken before its last step, and so never has to stop.
    let seconds = DOZE + 2.0 * it.bodies.dt();
    let (x, way) = (it.at().x, it.bodies.order(it.slot).travel()?.speed * seconds);
    let to = aim.or_else(|| Some(it.journey.goal?.x))?.clamp(x - way, x + way);
    (to == x || !passing::would_obstruct(it, to)).then_some(to)
}

/// Lets a far chaser that has just been planned for go on as it is, if it stands or its way is clear.
pub(super) fn begin(it: &mut Traveller<'_>) {
    let (x, journey) = (it.at().x, &mut *it.journey);
    if journey.aim == Some(x) && is_far(it.bodies, it.slot) {
        journey.cruises_to = Some(x);
    }
    if journey.cruises_to.is_some()
        && journey.passage.is_none()
        && journey.gives_way.is_none()
        && it.side.state(it.slot).ground == GroundState::Ground
    {
        it.side.agenda().set_next_plan(it.slot, it.bodies.clock().after(DOZE));
    }
}

/// How a traveller goes on after a step on the ground, which has `moved` it or `met` a body.
pub(super) fn cruise(
    side: &mut SideView,
    bodies: &Bodies,
    slot: Slot,
    (moved, met): (bool, Option<Slot>),
) -> Option<Cruise> {
    let ticks =
        side.agenda().next_plan(slot).checked_sub(bodies.now()).filter(|&ticks| ticks > 1)?;
    let (x, state) = (bodies.position(slot).x, side.state_mut(slot));
    let journey = state.journey.as_ref().filter(|it| it.passage.is_none())?;
    let (to, speed) = (journey.cruises_to?, bodies.velocity(slot).x);
    if speed == 0.0 && !moved {
        state.waited += f32::from(journey.blocker.is_some()) * (ticks - 1) as f32 * bodies.dt();
        if let Some(other) = met.filter(|&it| side.state(it).ground != GroundState::TopDown) {
            contact::note_touching(side, bodies, [slot, other], bodies.now() + ticks);
        }
        return Some(Cruise::REST);
    } else if (to - x) * speed <= 0.0 {
        side.agenda().set_next_plan(slot, 0);
        return None;
    }
    let range = state
        .walk_range
        .filter(|it| met.is_none() && !it.has_paces && !it.has_one_way && !state.has_momentum)?;
    let step = (bodies.order(slot).travel()?.speed * bodies.dt()).copysign(speed);
    let cruise = Cruise::along(range, step, false);
    range.holds(x).then_some(Cruise { ahead: cruise.ahead.min(to * cruise.sign()), ..cruise })
}

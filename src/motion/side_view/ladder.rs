//! Climbing: the vertical half of a tick for a body on a ladder, which gravity leaves alone.

use super::body::GroundState;
use super::contact;
use super::state::SideView;
use super::stride::{Limit, Stride};
use crate::math::Vec2;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{Order, Status};
use crate::motion::slot::Slot;
use crate::nav::platforms::{Axis, SKIN, Tiles};

/// A climber that is told to move up or down takes hold of the ladder that it is at.
pub(super) fn grab(side: &mut SideView, bodies: &mut Bodies, tiles: Tiles<'_>, slot: Slot) {
    let (at, state) = (bodies.position(slot), side.state_mut(slot));
    if let Order::Move { velocity } = *bodies.order(slot)
        && velocity.y != 0.0
        && state.fall >= 0.0
        && bodies.definition(slot).climbs
        && tiles.ladder_leads(at, state.radius, velocity.y.signum())
    {
        if !std::mem::replace(&mut state.on_ladder, true) {
            bodies.body_mut(slot).velocity.y = 0.0;
        }
        side.list(slot);
    }
}

/// Moves a body along its ladder. Returns false if it has left the ladder instead.
pub(super) fn climb(
    side: &mut SideView,
    bodies: &mut Bodies,
    tiles: Tiles<'_>,
    slot: Slot,
) -> bool {
    let (at, dt, state) = (bodies.position(slot), bodies.dt(), side.state_mut(slot));
    let radius = state.radius;
    let is_on_ladder = |at| [-1.0, 1.0].into_iter().any(|way| tiles.ladder_leads(at, radius, way));
    let end = state.passage().filter(|it| it.is_climb()).map(|it| it.leg.to.y);
    let stride = match (end, bodies.order(slot)) {
        (Some(end), order) => {
            let speed = order.travel().map_or(bodies.definition(slot).speed, |it| it.speed);
            Some(Stride::to(end - at.y, speed * dt))
        }
        (None, Order::Move { velocity }) => Some(Stride::endless(velocity.y * dt)),
        (None, order) => {
            (*order == Order::Stand || state.journey.is_some()).then_some(Stride::NONE)
        }
    };
    let distance = stride.map(|it| {
        let paced = Stride { step: it.step * tiles.pace(at, 0.0), ..it };
        paced.taken(Limit::of(bodies, slot), bodies.velocity(slot).y)
    });
    let is_free =
        matches!(state.ground, GroundState::Ground | GroundState::Air | GroundState::Perched(_));
    let holds_on = is_free && state.jump.is_none() && !state.drops && is_on_ladder(at);
    let Some(distance) = distance.filter(|_| holds_on) else {
        state.on_ladder = false;
        state.fall = 0.0;
        if is_free {
            // So that it jumps as from the ground, or else falls.
            state.ground =
                if state.jump.is_some() { GroundState::Ground } else { GroundState::Air };
        }
        return false;
    };
    let from = tiles.through_floor(at, radius).filter(|&past| distance > 0.0 && is_on_ladder(past));
    let mut free = tiles.sweep(from.unwrap_or(at), radius, Axis::Down, distance);
    if distance > 0.0 {
        free = free.min(at.y + distance);
    } else if !is_on_ladder(Vec2::new(at.x, free)) {
        free =
            tiles.ground_under(Vec2::new(at.x, free), radius).map_or(at.y, |top| top.y.min(at.y));
    }
    let (y, met) = contact::meet(side, bodies, slot, at, Axis::Down, free);
    let to = Vec2::new(at.x, y);
    let is_short = met.is_none() && (y - at.y).abs() < distance.abs() - SKIN;
    let is_done = is_short || end.map_or(y == at.y, |end| (y - end).abs() <= SKIN);
    let steps_off = is_done && tiles.support(to, radius).is_some();
    side.refile(bodies, slot, to, !steps_off);
    if let Some(other) = met {
        contact::bump(side, bodies, slot, other);
    }
    let state = side.state_mut(slot);
    state.waited = if y == at.y { state.waited + dt } else { 0.0 };
    if let Some(journey) = state.journey.as_mut().filter(|_| end.is_some()) {
        journey.blocker = met.map(|other| bodies.identity(other));
    }
    // A planned climb that a new wall cuts short is given up.
    state.on_ladder = !(steps_off || (is_short && end.is_some()));
    if steps_off {
        return side.land(bodies, tiles, slot);
    }
    (state.ground, state.walk_range, state.fall) = (GroundState::Air, None, 0.0);
    side.layers_mut().interrupt(to, radius);
    side.list(slot);
    bodies.set_velocity(slot, Vec2::new(bodies.velocity(slot).x, (y - at.y) / dt));
    bodies.set_status(slot, if y == at.y { Status::Standing } else { Status::Walking });
    true
}

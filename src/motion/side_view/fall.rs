//! The vertical half of a tick: settling, jumping, falling and landing.

use super::body::{GroundState, tiles_of};
use super::state::SideView;
use super::{contact, glide, ladder, placing, preload};
use crate::math::Vec2;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{MotionEvent, Status};
use crate::motion::slot::Slot;
use crate::nav::NavGrid;
use crate::nav::platforms::{Axis, Tiles, fall_step};

/// Moves every body that is not known to be standing. Those that have others near go last, and lowest
/// first so that they fall together. Returns those in flight that may also move sideways.
pub(crate) fn advance(side: &mut SideView, bodies: &mut Bodies, nav: &NavGrid) -> Vec<Slot> {
    let grid = nav.grid();
    let unsupported = side.take_unsupported();
    let mut slots = Vec::with_capacity(unsupported.len());
    // The latest to arrive is the one to make room.
    for it in unsupported.into_iter().rev() {
        let Some(slot) = bodies.find(it) else { continue };
        side.state_mut(slot).listed = false;
        if side.state(slot).ground == GroundState::Unsettled {
            placing::settle(side, bodies, grid, slot);
        }
        slots.push(slot);
    }
    // This is the order in which bodies lie in memory.
    slots.reverse();
    slots.sort();
    let others = glide::advance(side, bodies, nav, slots);
    let mut by_height =
        Vec::from_iter(others.into_iter().map(|slot| (bodies.position(slot).y, slot)));
    by_height.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let mut drifting = Vec::new();
    for batch in by_height.chunks(preload::BATCH) {
        preload::movers(side, bodies, batch.iter().map(|it| it.1));
        for &(_, slot) in batch {
            move_vertically(side, bodies, tiles_of(bodies, slot, grid), slot);
            if side.state(slot).drifts() {
                drifting.push(slot);
            }
        }
    }
    side.layers_mut().measure_air();
    drifting
}

fn drop_through(side: &mut SideView, bodies: &mut Bodies, tiles: Tiles<'_>, slot: Slot) {
    let state = side.state_mut(slot);
    if state.ground == GroundState::Ground
        && let Some(past) = tiles.through_floor(bodies.position(slot), state.radius)
    {
        (state.ground, state.walk_range) = (GroundState::Air, None);
        side.refile(bodies, slot, past, true);
    }
}

fn move_vertically(side: &mut SideView, bodies: &mut Bodies, tiles: Tiles<'_>, slot: Slot) {
    let (gravity, dt) = (side.gravity(), bodies.dt());
    if side.state(slot).on_ladder && ladder::climb(side, bodies, tiles, slot) {
        return;
    }
    if std::mem::take(&mut side.state_mut(slot).drops) {
        drop_through(side, bodies, tiles, slot);
    }
    let state = side.state_mut(slot);
    let jump = state.jump.take();
    match (state.ground, jump) {
        (GroundState::Ground | GroundState::Perched(_), Some(speed)) => {
            state.fall = -speed;
            if bodies.definition(slot).crosses_platforms() {
                bodies.emit(MotionEvent::Jumped { who: slot, at: bodies.position(slot) });
            }
        }
        (GroundState::Air | GroundState::Perched(_), _) => {}
        (GroundState::Ground, None)
        | (
            GroundState::Unsettled
            | GroundState::Reported
            | GroundState::Buried
            | GroundState::Gone
            | GroundState::TopDown,
            _,
        ) => return side.wake(bodies, slot),
    }
    let distance;
    (distance, state.fall) = fall_step(state.fall, gravity, dt);
    state.ground = GroundState::Air;
    let (at, radius) = (bodies.position(slot), state.radius);
    let free = tiles.sweep(at, radius, Axis::Down, distance);
    let (y, met) = contact::meet(side, bodies, slot, at, Axis::Down, free);
    let (to, gone) = (Vec2::new(at.x, y), y - radius > tiles.grid.bounds().max.y);
    let lands = distance >= 0.0 && tiles.support(to, radius).is_some();
    side.refile(bodies, slot, to, !lands && !gone);
    if let Some(other) = met {
        contact::bump(side, bodies, slot, other);
        let theirs = side.state(other).fall;
        let state = side.state_mut(slot);
        if distance > 0.0 {
            state.fall = state.fall.min(theirs).max(0.0);
            state.ground = GroundState::Perched(other);
        } else {
            state.fall = state.fall.max(theirs).min(0.0);
        }
    } else if distance < 0.0 && free > at.y + distance {
        side.state_mut(slot).fall = 0.0;
    }
    if gone {
        side.state_mut(slot).ground = GroundState::Gone;
        bodies.emit(MotionEvent::Fell(slot));
    } else if lands {
        if bodies.definition(slot).crosses_platforms() {
            bodies.emit(MotionEvent::Landed { who: slot, at: to, speed: side.state(slot).fall });
        }
        side.land(bodies, tiles, slot);
    } else {
        side.layers_mut().interrupt(to, radius);
        side.list(slot);
        bodies.set_status(slot, Status::Falling);
        let state = side.state(slot);
        let across = if state.drifts() { bodies.velocity(slot).x } else { 0.0 };
        bodies.set_velocity(slot, Vec2::new(across, state.fall));
    }
}

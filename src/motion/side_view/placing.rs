//! Moving a side-view body at once, and getting it out of walls and other bodies.

use super::body::{GroundState, tiles_of};
use super::contact;
use super::state::SideView;
use crate::map::Grid;
use crate::math::Vec2;
use crate::motion::bodies::store::Bodies;
use crate::motion::definition::MoveMode;
use crate::motion::slot::Slot;
use crate::nav::NavGrid;
use crate::nav::platforms::Axis;

/// Puts a body at `to`, or as near as walls allow.
pub(crate) fn teleport(
    side: &mut SideView,
    bodies: &mut Bodies,
    slot: Slot,
    to: Vec2,
    nav: &NavGrid,
) {
    let to =
        tiles_of(bodies, slot, nav.grid()).out_of_walls(to, side.state(slot).radius).unwrap_or(to);
    side.relocate(bodies, slot, to);
    bodies.set_previous(slot, to);
    bodies.set_velocity(slot, Vec2::ZERO);
    side.unsettle(slot);
    let state = side.state_mut(slot);
    state.fall = 0.0;
    state.on_ladder = false;
    state.placed = true;
    state.resumes_jump = false;
}

/// A host's own physics moved a body, which gravity then leaves alone for a tick.
pub(crate) fn report(
    side: &mut SideView,
    bodies: &mut Bodies,
    slot: Slot,
    at: Vec2,
    nav: &NavGrid,
) {
    bodies.set_facing(slot, Vec2::new(at.x - bodies.position(slot).x, 0.0));
    side.relocate(bodies, slot, at);
    displace_others(side, bodies, nav.grid(), slot);
    let state = side.state_mut(slot);
    state.ground = GroundState::Reported;
    state.walk_range = None;
    state.fall = 0.0;
}

/// Moves a body as far along `by` as walls and others allow. It may go over a ledge.
pub(crate) fn nudge(side: &mut SideView, bodies: &mut Bodies, slot: Slot, by: Vec2, nav: &NavGrid) {
    let mut at = bodies.position(slot);
    for axis in [Axis::Across, Axis::Down] {
        let free = tiles_of(bodies, slot, nav.grid()).sweep(
            at,
            side.state(slot).radius,
            axis,
            axis.split(by).0,
        );
        at = axis.join(contact::meet(side, bodies, slot, at, axis, free).0, axis.split(at).1);
    }
    side.relocate(bodies, slot, at);
    side.unsettle(slot);
}

/// Takes a body that was placed, or whose ground has changed, out of walls and other bodies.
pub(crate) fn settle(side: &mut SideView, bodies: &mut Bodies, grid: &Grid, slot: Slot) {
    let (radius, tiles) = (side.state(slot).radius, tiles_of(bodies, slot, grid));
    let Some(mut at) = tiles.out_of_walls(bodies.position(slot), radius) else {
        side.relocate(bodies, slot, bodies.position(slot));
        return side.state_mut(slot).ground = GroundState::Buried;
    };
    let is_fixed = |slot: Slot| bodies.definition(slot).player || bodies.definition(slot).immovable;
    let fixed = is_fixed(slot);
    let was_moved = std::mem::take(&mut side.state_mut(slot).placed) || at != bodies.position(slot);
    // The player makes room only if it was itself put inside a body that cannot.
    let yields_to = |other| match bodies.definition(slot).player {
        true => was_moved && is_fixed(other) && !side.state(other).placed,
        false => !fixed || is_fixed(other),
    };
    if contact::overlapped(side, bodies, slot, at).any(yields_to) {
        at = contact::clear_of_others(side, bodies, tiles, slot, at).unwrap_or(at);
    }
    side.relocate(bodies, slot, at);
    if fixed {
        displace_others(side, bodies, grid, slot);
    }
    side.state_mut(slot).ground = GroundState::Air;
    if std::mem::take(&mut side.state_mut(slot).resumes_jump) {
        let ground = tiles.ground_under(at, radius).unwrap_or(at);
        let under = tiles.support(ground, radius);
        side.state_mut(slot).walk_range =
            under.map(|cell| side.walk_range(tiles, cell, ground, radius));
    }
    if side.state(slot).fall >= 0.0 {
        side.land(bodies, tiles, slot);
    }
}

/// Moves aside the bodies that `slot` overlaps, since it cannot be moved itself.
fn displace_others(side: &mut SideView, bodies: &mut Bodies, grid: &Grid, slot: Slot) {
    let others: Vec<Slot> =
        contact::overlapped(side, bodies, slot, bodies.position(slot)).collect();
    for other in others {
        if bodies.body(other).mode() == MoveMode::TopDown {
            // It steps out of the overlap by itself.
            bodies.check_for_overlap(other);
            continue;
        }
        let (definition, tiles) = (bodies.definition(other), tiles_of(bodies, other, grid));
        let place = contact::clear_of_others(side, bodies, tiles, other, bodies.position(other));
        if let Some(place) = place.filter(|_| !definition.player && !definition.immovable) {
            side.relocate(bodies, other, place);
            side.unsettle(other);
        }
    }
}

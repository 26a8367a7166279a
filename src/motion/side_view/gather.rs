//! Arriving at a goal on which others already stand.

use super::body::tiles_of;
use super::contact;
use super::state::SideView;
use crate::math::Vec2;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::Order;
use crate::motion::reach::is_in_view;
use crate::motion::slot::Slot;
use crate::motion::tuning::TOUCH;
use crate::nav::NavGrid;
use crate::nav::platforms::{Axis, SKIN, Tiles};

/// Whether a goal is on the ground that a body stands on. One in the air means the ground under it,
/// since a body put there would fall.
pub(super) fn is_level_with(tiles: Tiles<'_>, at: Vec2, radius: f32, goal: Vec2) -> bool {
    let lands = || tiles.sweep(goal, 0.0, Axis::Down, at.y + radius + SKIN - goal.y);
    (goal.y - at.y).abs() <= radius + SKIN || (goal.y < at.y && lands() >= at.y)
}

/// Whether a walker has `met` a standing body that covers its goal, or the last of a row of such
/// bodies that reaches it.
pub(super) fn has_joined(
    side: &SideView,
    bodies: &Bodies,
    nav: &NavGrid,
    slot: Slot,
    mut met: Slot,
) -> bool {
    let (at, state) = (bodies.position(slot), side.state(slot));
    let Order::GoTo { to, .. } = *bodies.order(slot) else { return false };
    let (sign, tiles) = ((to.x - at.x).signum(), tiles_of(bodies, slot, nav.grid()));
    if state.passage().is_some() || !is_level_with(tiles, at, state.radius, to) {
        return false;
    }
    let mut behind = at.x;
    loop {
        let (there, radius) = (bodies.position(met), bodies.body(met).radius);
        if (there.x - behind) * sign <= 0.0 || !matches!(bodies.order(met), Order::Stand) {
            return false;
        }
        if (to.x - there.x) * sign < radius + state.radius {
            return is_in_view(nav, there, to);
        }
        let ahead = contact::meet(side, bodies, met, there, Axis::Across, there.x + sign * TOUCH);
        let Some(next) = ahead.1 else { return false };
        (behind, met) = (there.x, next);
    }
}

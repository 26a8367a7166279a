//! The fast path for bodies in the air. One that is on a planned flight, or drops straight down, and
//! has nobody near, makes its whole move at once and reads neither the map nor its order.

use super::body::{GroundState, tiles_of};
use super::state::SideView;
use crate::math::{Rect, Vec2};
use crate::motion::bodies::store::Bodies;
use crate::motion::order::Status;
use crate::motion::slot::Slot;
use crate::nav::NavGrid;
use crate::nav::platforms::{Axis, GRIP, SKIN, fall_step};

/// Where a tick in the air takes a body that meets nobody.
#[derive(Clone, Copy)]
pub(super) struct Glide {
    to: Vec2,
    /// Its speed downwards after that.
    fall: f32,
    /// If it drops straight down, the y at which it will land.
    floor: Option<f32>,
}

/// `None` if the body's tick is less plain than that.
#[inline]
pub(super) fn next(side: &SideView, bodies: &Bodies, nav: &NavGrid, slot: Slot) -> Option<Glide> {
    let (at, state) = (bodies.position(slot), side.state(slot));
    if !matches!(state.ground, GroundState::Air) || !state.in_air || state.on_ladder {
        return None;
    }
    let (distance, fall) = fall_step(state.fall, side.gravity(), bodies.dt());
    let to = Vec2::new(at.x, at.y + distance);
    if let Some(passage) = state.passage().filter(|it| it.revision == nav.revision()) {
        // Its last two ticks lead to a landing or a ladder.
        let &[from, next, _, _, ..] = passage.rest() else { return None };
        return (from == at && next.y == to.y).then_some(Glide { to: next, fall, floor: None });
    } else if state.drifts() || distance < 0.0 {
        return None;
    }
    let known = state.floor.filter(|it| it.1 == nav.revision()).map(|it| it.0);
    let floor = known.unwrap_or_else(|| {
        let depth = (nav.grid().bounds().max.y - at.y).max(0.0);
        tiles_of(bodies, slot, nav.grid()).sweep(at, state.radius, Axis::Down, depth)
    });
    (to.y < floor - GRIP).then_some(Glide { to, fall, floor: Some(floor) })
}

/// Returns false, with the body where it was, if another is near.
#[inline]
pub(super) fn advance(
    side: &mut SideView,
    bodies: &mut Bodies,
    nav: &NavGrid,
    slot: Slot,
    Glide { to, fall, floor }: Glide,
) -> bool {
    let (at, dt, reach) = (bodies.position(slot), bodies.dt(), side.state(slot).radius + SKIN);
    let Rect { min, max } = Rect { min: at, max: at }.union(Rect { min: to, max: to });
    let reach = Vec2::new(reach, reach);
    if side.has_other_in(slot, Rect { min: min - reach, max: max + reach }) {
        return false;
    }
    let floor = floor.map(|y| (y, nav.revision()));
    side.refile(bodies, slot, to, true);
    side.list(slot);
    let state = side.state_mut(slot);
    (state.fall, state.floor, state.jump, state.drops) = (fall, floor, None, false);
    if let Some(journey) = &mut state.journey {
        journey.pass(at.x);
        side.set_next_plan(slot, bodies.now().saturating_add(2));
    }
    bodies.set_status(slot, Status::Falling);
    bodies.set_velocity(slot, Vec2::new((to.x - at.x) / dt, fall));
    if to.x != at.x {
        bodies.set_facing(slot, Vec2::new((to.x - at.x).signum(), 0.0));
    }
    true
}

//! The fast path for bodies in the air. One that is on a planned flight, or drops straight down, and
//! has nobody near, makes its whole move at once and reads neither the map nor its order.

use super::body::{GroundState, tiles_of};
use super::state::SideView;
use crate::math::Vec2;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::Status;
use crate::motion::slot::Slot;
use crate::nav::NavGrid;
use crate::nav::platforms::{Axis, GRIP, fall_step};

/// Where a tick in the air takes a body that meets nobody.
#[derive(Clone, Copy)]
struct Glide {
    to: Vec2,
    /// Its speed downwards after that.
    fall: f32,
    /// If it drops straight down, the y at which it will land.
    floor: Option<f32>,
}

/// Moves those of some bodies that can glide, and returns the others.
pub(super) fn advance(
    side: &mut SideView,
    bodies: &mut Bodies,
    nav: &NavGrid,
    slots: Vec<Slot>,
) -> Vec<Slot> {
    let (mut glides, mut others) = (Vec::with_capacity(slots.len()), Vec::new());
    for slot in slots {
        match next(side, bodies, nav, slot) {
            Some(glide) => glides.push((slot, glide)),
            None => {
                side.state_mut(slot).floor = None;
                others.push(slot);
            }
        }
    }
    if !glides.is_empty() {
        glides.iter().for_each(|&(slot, glide)| side.clearance().ask(slot, glide.to));
        side.run_clearance();
        bodies.note_move();
        bodies.invalidate_broad_phase();
    }
    for (slot, glide) in glides {
        if side.clearance().take(slot) {
            finish(side, bodies, nav, slot, glide);
        } else {
            side.state_mut(slot).floor = glide.floor.map(|y| (y, nav.revision()));
            others.push(slot);
        }
    }
    others
}

/// `None` if the body's tick is less plain than that.
#[inline]
fn next(side: &SideView, bodies: &Bodies, nav: &NavGrid, slot: Slot) -> Option<Glide> {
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

/// Catches a body up with its entry in the rows.
#[inline]
fn finish(
    side: &mut SideView,
    bodies: &mut Bodies,
    nav: &NavGrid,
    slot: Slot,
    Glide { to, fall, floor }: Glide,
) {
    let (at, dt) = (bodies.position(slot), bodies.dt());
    let floor = floor.map(|y| (y, nav.revision()));
    bodies.body_mut(slot).position = to;
    side.list(slot);
    let state = side.state_mut(slot);
    (state.fall, state.floor, state.jump, state.drops) = (fall, floor, None, false);
    if let Some(journey) = &mut state.journey {
        journey.pass(at.x);
        side.agenda().set_next_plan(slot, bodies.now().saturating_add(2));
    }
    bodies.set_status(slot, Status::Falling);
    bodies.set_velocity(slot, Vec2::new((to.x - at.x) / dt, fall));
    if to.x != at.x {
        bodies.set_facing(slot, Vec2::new((to.x - at.x).signum(), 0.0));
    }
}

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

/// Returns false, with the body where it was, if its tick is less plain than that.
#[inline]
pub(super) fn advance(side: &mut SideView, bodies: &mut Bodies, nav: &NavGrid, slot: Slot) -> bool {
    let (at, dt, gravity) = (bodies.position(slot), bodies.dt(), side.gravity());
    let state = side.state_mut(slot);
    let known_floor = state.floor.take().filter(|it| it.1 == nav.revision());
    if state.ground != GroundState::Air || !state.in_air || state.on_ladder {
        return false;
    }
    let ((distance, fall), radius) = (fall_step(state.fall, gravity, dt), state.radius);
    let (mut to, mut floor) = (Vec2::new(at.x, at.y + distance), None);
    if let Some(passage) = state.passage().filter(|it| it.revision == nav.revision()) {
        // Its last two ticks lead to a landing or a ladder.
        let &[from, next, _, _, ..] = passage.rest() else { return false };
        if from != at || next.y != to.y {
            return false;
        }
        to = next;
    } else if state.drifts() || distance < 0.0 {
        return false;
    } else {
        let (y, revision) = known_floor.unwrap_or_else(|| {
            let depth = (nav.grid().bounds().max.y - at.y).max(0.0);
            (
                tiles_of(bodies, slot, nav.grid()).sweep(at, radius, Axis::Down, depth),
                nav.revision(),
            )
        });
        if to.y >= y - GRIP {
            return false;
        }
        floor = Some((y, revision));
    }
    let reach = Vec2::new(radius + SKIN, radius + SKIN);
    let min = Vec2::new(at.x.min(to.x), at.y.min(to.y)) - reach;
    if side.has_other_in(slot, Rect { min, max: Vec2::new(at.x.max(to.x), at.y.max(to.y)) + reach })
    {
        return false;
    }
    side.refile(bodies, slot, to, true);
    side.list(slot);
    let state = side.state_mut(slot);
    (state.fall, state.floor, state.jump, state.drops) = (fall, floor, None, false);
    if let Some(journey) = &mut state.journey {
        journey.pass(at.x);
        state.next_plan = bodies.now().saturating_add(2);
    }
    bodies.set_status(slot, Status::Falling);
    bodies.set_velocity(slot, Vec2::new((to.x - at.x) / dt, fall));
    if to.x != at.x {
        bodies.set_facing(slot, Vec2::new((to.x - at.x).signum(), 0.0));
    }
    true
}

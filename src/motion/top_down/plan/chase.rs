//! Following a body that moves.

use super::arrival;
use super::planner::Planner;
use super::trip::Trip;
use crate::math::Vec2;
use crate::motion::bodies::path_state::PathRequest;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{Order, Status};
use crate::motion::slot::Slot;
use crate::motion::top_down::priority;
use crate::motion::top_down::{control, walk};
use crate::motion::tuning::{
    AVOIDANCE_INTERVAL, CHASE_DRIFT, CHASE_INTERVAL, REPLAN_INTERVAL, TOUCH,
};
use crate::motion::{partition, reach};
use crate::nav::NavGrid;

/// Starts, stops or steers a chase. Most ticks skip it, so it stays out of the caller's loop.
#[inline(never)]
pub(crate) fn follow(
    bodies: &mut Bodies,
    slot: Slot,
    nav: &mut NavGrid,
    planner: &mut Planner,
    who: Slot,
) {
    let (quarry, body) = (bodies.body(who), bodies.body(slot));
    let place = quarry.position;
    if walk::is_idle(bodies, slot) {
        if should_resume(bodies, slot, nav, planner, who) {
            bodies.drop_plans(slot);
            control::renew_patience(bodies, slot);
            bodies.path_state_mut(slot).settled = false;
            control::await_route(bodies, slot);
        }
    } else if walk::is_off_route(bodies, slot) {
        // It is making room for somebody, and takes up the chase afterwards.
    } else if quarry.velocity == Vec2::ZERO && arrival::has_caught(bodies, slot, place, nav) {
        arrival::suspend_chase(bodies, slot, Status::Arrived);
    } else if body.is_going() {
        control::home_in(bodies, slot);
        if bodies.clock().is_time(CHASE_INTERVAL) && bodies.path_state(slot).request.is_none() {
            review(bodies, slot, nav, place);
        }
    }
}

/// Goes straight for a quarry when it can, and asks for a route when the old one is too far off.
fn review(bodies: &mut Bodies, slot: Slot, nav: &mut NavGrid, place: Vec2) {
    let (trip, path) = (Trip::of(bodies, nav, slot), bodies.path_state(slot));
    let (homing, drift) = (path.homing, path.planned_target.distance(place));
    if drift > bodies.body(slot).radius {
        bodies.path_state_mut(slot).patience.best = f32::MAX;
    }
    let is_off = trip.to != nav.grid().cell_at(bodies.path_state(slot).planned_target)
        && drift > CHASE_DRIFT * walk::remaining(bodies, slot);
    if bodies.path_state(slot).keeps_corners && !is_off {
        return;
    }
    if trip.needs_no_route(bodies, nav) {
        if !homing {
            trip.start(bodies, nav, None, false);
        } else if drift > bodies.body(slot).radius {
            bodies.path_state_mut(slot).planned_target = place;
        }
    } else if homing || is_off {
        bodies.request_path(slot, PathRequest::Route);
    }
}

fn should_resume(
    bodies: &mut Bodies,
    slot: Slot,
    nav: &mut NavGrid,
    planner: &mut Planner,
    who: Slot,
) -> bool {
    let (body, quarry, path) = (bodies.body(slot), bodies.body(who), bodies.path_state(slot));
    let Order::Follow { reach, .. } = *bodies.order(slot) else { return false };
    let to = quarry.position - body.position;
    let is_near = to.length() <= reach.max(body.radius + quarry.radius + 0.4 * TOUCH) + 0.5 * TOUCH;
    let saw_lately = body.status == Status::Arrived && !bodies.clock().is_time(CHASE_INTERVAL);
    if is_near && (saw_lately || reach::has_view(bodies, slot, quarry.position, nav)) {
        if path.post.is_some() || body.status == Status::Arrived {
            return false;
        }
        arrival::suspend_chase(bodies, slot, Status::Arrived);
        return false;
    }
    match body.status {
        Status::Unreachable if bodies.clock().is_time(CHASE_INTERVAL) => {
            let trip = Trip::of(bodies, nav, slot);
            if trip.is_straight(bodies, nav) || nav.connected(trip.from, trip.to, trip.agent) {
                return true;
            }
            let is_due = path.planned_target != trip.end
                || bodies.clock().seconds_since(path.planned_at) >= 2.0 * REPLAN_INTERVAL;
            if !is_due || !planner.has_time() {
                return false;
            }
            let ((ends, work), clock) = (trip.approaches(nav), bodies.now());
            let (nearest, more) = trip.nearest_cell(bodies, nav);
            planner.charge(work.saturating_add(more));
            let may_get_nearer = nearest.is_some_and(|cell| {
                nav.waypoint(cell, trip.agent).distance(trip.end) + nav.grid().cell_size()
                    < body.position.distance(trip.end)
            });
            let path = bodies.path_state_mut(slot);
            path.planned_target = trip.end;
            path.planned_at = clock;
            may_get_nearer || !ends.is_empty()
        }
        Status::Waiting | Status::Blocked if bodies.clock().is_time(2.0 * AVOIDANCE_INTERVAL) => {
            let ahead = |&it: &Slot| {
                let (is_passed, it) = (bodies.passes_through(slot, it), bodies.body(it));
                !is_passed
                    && body.gap(it) < body.radius
                    && (it.position - body.position).dot(to) > 0.0
            };
            let range = 2.0 * body.radius + bodies.largest_near(slot);
            let is_held = || partition::neighbours(bodies, slot, range, nav).iter().any(ahead);
            let looks_again = bodies.clock().is_time(2.0 * REPLAN_INTERVAL) && !is_held();
            path.planned_target.distance(quarry.position) > body.radius || looks_again
        }
        Status::Unreachable | Status::Waiting | Status::Blocked => false,
        Status::GivingWay => {
            !priority::is_giving_way(bodies, slot) && !walk::is_off_route(bodies, slot)
        }
        _ => true,
    }
}

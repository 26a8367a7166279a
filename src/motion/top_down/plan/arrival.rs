//! Getting to a waypoint, and ending a walk.

use super::trip::Trip;
use super::{corridor, doors};
use crate::math::Vec2;
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::path_state::Diversion;
use crate::motion::bodies::route::SegmentKind;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{MotionEvent, Order, Status};
use crate::motion::reach;
use crate::motion::reach::is_in_view;
use crate::motion::slot::Slot;
use crate::motion::top_down::diversion;
use crate::motion::top_down::{control, walk};
use crate::motion::tuning::{AVOIDANCE_INTERVAL, TOUCH};
use crate::nav::NavGrid;

/// Periodic updates between tries at a short cut while the corner is still far off.
const FAR_CORNER_UPDATES: u32 = 8;

/// The periodic update of a body with corners to turn or doors to open. `count` goes up by one each
/// time, and every other update is skipped while the corner is far off.
#[inline]
pub(crate) fn update_route(bodies: &mut Bodies, slot: Slot, nav: &mut NavGrid, count: u32) {
    let body = bodies.body(slot);
    let close = nav.grid().cell_size().max(2.0 * body.radius) + body.speed * AVOIDANCE_INTERVAL;
    if count.is_multiple_of(2) && body.position.distance_squared(body.waypoint()) > close * close {
        return;
    }
    if body.locomotion == Locomotion::Walk {
        corridor::cut_corners(bodies, slot, nav, count % FAR_CORNER_UPDATES == 1);
        corridor::set_course(bodies, slot);
        corridor::ask_for_stretch(bodies, slot);
    }
    let (opens_doors, has_corners) =
        (bodies.definition(slot).opens_doors, !bodies.path_state(slot).route.is_empty());
    bodies.body_mut(slot).routed = opens_doors || has_corners;
    if is_within_reach(bodies, slot, nav) {
        end_walk(bodies, slot, Status::Arrived);
    } else if is_at_taken_dead_end(bodies, slot) {
        end_walk(bodies, slot, Status::Unreachable);
    } else if opens_doors {
        doors::open_ahead(bodies, slot, nav);
    }
}

/// A walker got to its waypoint.
pub(crate) fn reach_waypoint(bodies: &mut Bodies, slot: Slot, nav: &NavGrid) {
    match bodies.path_state(slot).route.segments().first().map(|next| next.kind) {
        Some(SegmentKind::Walk) => return corridor::next_segment(bodies, slot),
        // It enters at the start of the next tick.
        Some(SegmentKind::Link) => return,
        Some(SegmentKind::DeadEnd) => return end_walk(bodies, slot, Status::Unreachable),
        Some(SegmentKind::Onward) => return control::await_route(bodies, slot),
        None => {}
    }
    if bodies.path_state(slot).walks_without_path {
        return control::await_route(bodies, slot);
    }
    let (waypoint, stop) = (bodies.body(slot).waypoint(), bodies.body(slot).stop_distance());
    if stop == 0.0 {
        bodies.body_mut(slot).position = waypoint;
    } else if !reach::has_view(bodies, slot, waypoint, nav) {
        return step_into_view(bodies, slot, nav);
    }
    if let Some(quarry) = bodies.quarry(slot).filter(|_| walk::is_on_order(bodies, slot)) {
        return end_chase_route(bodies, slot, quarry, nav);
    }
    end_walk(bodies, slot, Status::Arrived);
}

/// A walker is near enough to its goal, but has cut a corner or its quarry has gone round one.
fn step_into_view(bodies: &mut Bodies, slot: Slot, nav: &NavGrid) {
    if bodies.path_state(slot).homing && !Trip::of(bodies, nav, slot).is_straight(bodies, nav) {
        return control::await_route(bodies, slot);
    }
    let body = bodies.body_mut(slot);
    let stop = (body.position.distance(body.waypoint()) - 0.5 * body.radius).max(0.0);
    body.set_stop_distance(stop);
    bodies.path_state_mut(slot).final_stop = stop;
}

/// Ends the walk that a body is on, whether for an order or a diversion.
pub(crate) fn end_walk(bodies: &mut Bodies, slot: Slot, ending: Status) {
    match (bodies.path_state(slot).diversion(), bodies.order(slot)) {
        (Some(Diversion::Shelter(_)), _) if ending == Status::Arrived => {
            bodies.set_locomotion(slot, Locomotion::Hold, bodies.body(slot).speed);
        }
        (Some(Diversion::Shelter(_)), _) => diversion::end(bodies, slot),
        _ if bodies.path_state(slot).post.is_some() => {
            bodies.rest(slot, bodies.path_state(slot).status_at_post)
        }
        (_, Order::GoTo { .. }) => {
            bodies.finish(slot, ending);
            bodies.path_state_mut(slot).settled = ending == Status::Arrived;
        }
        (_, Order::Follow { .. }) => suspend_chase(bodies, slot, ending),
        _ => bodies.rest(slot, Status::Standing),
    }
}

/// Whether its route falls short of the goal, and it has come up against one who stands nearer to
/// the route's end.
fn is_at_taken_dead_end(bodies: &Bodies, slot: Slot) -> bool {
    let (body, route) = (bodies.body(slot), &bodies.path_state(slot).route);
    let is_in_the_way = |&other: &Slot| {
        let (it, end) = (bodies.body(other), body.waypoint());
        it.status == Status::Unreachable
            && body.gap(it) < 0.5 * body.radius
            && it.position.distance(end) < body.position.distance(end)
    };
    route.segments().len() == 1
        && route.is_dead_end()
        && bodies
            .around(body.position, 2.0 * body.radius + bodies.largest_radius())
            .iter()
            .any(is_in_the_way)
}

/// Whether it got within its reach of the goal before its last leg.
fn is_within_reach(bodies: &Bodies, slot: Slot, nav: &NavGrid) -> bool {
    let near = |to: Vec2, reach: f32| {
        reach > 0.0
            && bodies.position(slot).distance(to) <= reach
            && is_in_view(nav, bodies.position(slot), to)
    };
    bodies.path_state(slot).diversion.is_none()
        && bodies.path_state(slot).request.is_none()
        && matches!(*bodies.order(slot), Order::GoTo { to, reach, .. } if near(to, reach))
}

/// Whether a chaser is within its reach of a quarry at `place`.
pub(crate) fn has_caught(bodies: &Bodies, slot: Slot, place: Vec2, nav: &NavGrid) -> bool {
    bodies.position(slot).distance(place) <= walk::speed_and_reach(bodies, slot).1 + 0.1 * TOUCH
        && reach::has_view(bodies, slot, place, nav)
}

/// A chaser's route ends where its quarry was. It goes on from there, unless that is already as
/// near as it can get.
fn end_chase_route(bodies: &mut Bodies, slot: Slot, quarry: Slot, nav: &NavGrid) {
    let (path, place) = (bodies.path_state(slot), bodies.position(quarry));
    if path.homing || has_caught(bodies, slot, place, nav) {
        return;
    }
    if path.planned_target.distance(place) > TOUCH {
        control::await_route(bodies, slot);
    } else {
        suspend_chase(bodies, slot, Status::Waiting);
    }
}

/// Stands, keeping the order. An ending other than arrival is reported once.
pub(crate) fn suspend_chase(bodies: &mut Bodies, slot: Slot, status: Status) {
    let Order::Follow { who, .. } = *bodies.order(slot) else { return };
    let (place, clock) = (bodies.position(who), bodies.now());
    bodies.rest(slot, status);
    bodies.set_facing(slot, place - bodies.position(slot));
    let path = bodies.path_state_mut(slot);
    path.planned_target = place;
    path.planned_at = clock;
    path.settled = matches!(status, Status::Arrived | Status::Waiting);
    match status {
        Status::Unreachable => bodies.emit(MotionEvent::Unreachable(slot)),
        Status::Blocked => bodies.emit(MotionEvent::Blocked(slot)),
        _ => {}
    }
}

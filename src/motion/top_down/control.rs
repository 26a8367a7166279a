//! Telling a top-down body to wait, to walk on or to hold a velocity.

use super::walk;
use crate::math::Vec2;
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::path_state::PathRequest;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{Order, Status};
use crate::motion::slot::Slot;

/// In px/s. A steered body whose desired speed is less than this stands still.
const CRAWL: f32 = 0.01;

/// Asks for a route, and stands until it comes.
pub(crate) fn await_route(bodies: &mut Bodies, slot: Slot) {
    bodies.set_locomotion(slot, Locomotion::Hold, walk::speed_and_reach(bodies, slot).0);
    bodies.set_status(slot, Status::Planning);
    bodies.request_path(slot, PathRequest::Route);
}

/// Asks for a new route to the same goal.
pub(crate) fn repath(bodies: &mut Bodies, slot: Slot) {
    if bodies.body(slot).is_walking()
        && bodies.path_state(slot).request.is_none()
        && !walk::is_off_route(bodies, slot)
    {
        bodies.request_path(slot, PathRequest::Reroute);
    } else if matches!(bodies.order(slot), Order::Follow { .. })
        && bodies.body(slot).locomotion <= Locomotion::Rest
    {
        bodies.set_status(slot, Status::Standing);
    }
}

/// Makes a walker wait, facing `heading` and stepping back at up to `speed`.
pub(crate) fn pause_walk(bodies: &mut Bodies, slot: Slot, heading: Vec2, speed: f32) {
    bodies.set_locomotion(slot, Locomotion::Wait, bodies.body(slot).speed);
    let body = bodies.body_mut(slot);
    body.heading = heading;
    body.set_retreat_speed(speed.max(0.0).min(body.speed));
    body.needs_review = true;
    body.easing = true;
}

/// Lets a waiting walker go on.
pub(crate) fn resume_walk(bodies: &mut Bodies, slot: Slot) {
    bodies.set_locomotion(slot, Locomotion::Walk, bodies.body(slot).speed);
    let (body, path) = bodies.body_and_path_mut(slot);
    body.set_stop_distance(if path.route.is_empty() { path.final_stop } else { 0.0 });
    body.face_waypoint();
}

/// Holds a velocity, where `top` is the most that it is likely to be for a while.
pub(crate) fn hold_velocity(
    bodies: &mut Bodies,
    slot: Slot,
    locomotion: Locomotion,
    velocity: Vec2,
    top: f32,
) {
    let speed = velocity.length();
    if speed < CRAWL {
        if !walk::is_idle(bodies, slot) {
            bodies.rest(slot, Status::Standing);
        }
        return;
    }
    if bodies.body(slot).locomotion != locomotion || bodies.path_state(slot).post.is_some() {
        bodies.drop_plans(slot);
        bodies.set_status(slot, Status::Walking);
    }
    bodies.set_locomotion(slot, locomotion, top);
    let opens_doors = bodies.definition(slot).opens_doors;
    let body = bodies.body_mut(slot);
    body.set_held_velocity(velocity);
    body.heading = velocity / speed;
    body.routed = opens_doors;
}

/// Points a chaser that goes straight for its quarry at where that is now.
#[inline]
pub(crate) fn home_in(bodies: &mut Bodies, slot: Slot) {
    let homes = |_: &Slot| {
        bodies.path_state(slot).homing
            && bodies.body(slot).is_going()
            && !walk::is_off_route(bodies, slot)
    };
    if let Some(quarry) = bodies.quarry(slot).filter(homes) {
        let place = bodies.position(quarry);
        bodies.body_mut(slot).set_waypoint(place);
        bodies.body_mut(slot).face_waypoint();
    }
}

/// Sets or clears the point that a walker steers by in place of its waypoint.
pub(crate) fn set_guide(bodies: &mut Bodies, slot: Slot, guide: Option<Vec2>) {
    bodies.body_mut(slot).guided = guide.is_some();
    bodies.avoidance_mut(slot).guide = guide.unwrap_or_default();
}

/// Restarts the count of how long a walk has been jammed. Due when the distance left changes for
/// another reason than walking.
pub(crate) fn renew_patience(bodies: &mut Bodies, slot: Slot) {
    bodies.path_state_mut(slot).patience.best = f32::MAX;
    bodies.avoidance_mut(slot).moved_at = bodies.now();
}

//! The bound on the time of a walk.
//!
//! Giving way, backing off and planning again all renew a walker's patience, so bodies could take
//! turns at those for ever. Only a new least distance renews its [`Headway`]. There are only so many
//! of those in a route, and each must come within a time limit.

use crate::math::Vec2;
use crate::motion::bodies::headway::Headway;
use crate::motion::bodies::path_state::{Diversion, PathRequest};
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{Order, Status};
use crate::motion::slot::Slot;
use crate::motion::top_down::{pace, walk};
use crate::motion::tuning::{
    AVOIDANCE_INTERVAL, JAM_AFTER, JOINT_EXCUSED, NO_GAIN_EACH, NO_GAIN_LIMIT, NO_GAIN_RADII,
    QUEUE_RANGE,
};
use crate::nav::NavGrid;

/// Where its order is taking a body, if that is known. `None` too while the order leaves it standing.
pub(crate) fn destination(bodies: &Bodies, slot: Slot) -> Option<Vec2> {
    match *bodies.order(slot) {
        Order::GoTo { to, .. } => Some(to),
        Order::Follow { who, .. } if !walk::is_idle(bodies, slot) => Some(bodies.position(who)),
        Order::Drive { .. } => {
            bodies.path_state(slot).flock_goal.filter(|goal| goal.goes_on).map(|goal| goal.at)
        }
        _ => None,
    }
}

/// Its destination or its post, and how far that is on foot, if it is on its way there.
fn way_left(bodies: &Bodies, slot: Slot) -> Option<(Vec2, f32)> {
    let path = bodies.path_state(slot);
    if let Some(goal) = path.flock_goal.filter(|goal| goal.goes_on) {
        return Some((goal.at, goal.left));
    }
    let is_on_route = bodies.body(slot).is_walking()
        && !path.walks_without_path
        && !matches!(path.diversion(), Some(Diversion::Shelter(_)));
    let to = path.post.or_else(|| destination(bodies, slot)).filter(|_| is_on_route)?;
    Some((to, walk::remaining(bodies, slot)))
}

/// For how many seconds a body has come no nearer than it has been.
pub(crate) fn seconds_without_gain(bodies: &Bodies, slot: Slot) -> f32 {
    let headway = &bodies.path_state(slot).patience.headway;
    headway.subject.map_or(0.0, |_| bodies.clock().seconds_since(headway.gained_at))
}

/// Part of a periodic update. Measures a body's headway, and ends a `go_to` that has long had none.
pub(crate) fn update(bodies: &mut Bodies, slot: Slot, nav: &mut NavGrid) {
    let (clock, radius, way) = (bodies.clock(), bodies.body(slot).radius, way_left(bodies, slot));
    let period = clock.ticks(AVOIDANCE_INTERVAL) as f32 * clock.dt();
    let is_queued = bodies.status(slot) == Status::Waiting
        && clock.seconds_since(walk::moved_at(bodies, slot)) < JAM_AFTER;
    let excused = match bodies.path_state(slot).diversion() {
        Some(Diversion::Joint) => JOINT_EXCUSED,
        _ => f32::from(is_queued),
    };
    let patience = &mut bodies.path_state_mut(slot).patience;
    let (headway, detours) = (&mut patience.headway, patience.detours);
    headway.excused += excused * period;
    if let Some((to, left)) = way {
        let is_same =
            |(old, count): (Vec2, u8)| count == detours && old.distance(to) < 4.0 * radius;
        if !headway.subject.is_some_and(is_same) || left < headway.least - radius {
            *headway = Headway {
                subject: Some((to, detours)),
                least: left,
                gained_at: clock.now(),
                tried_at: headway.tried_at,
                is_warned: headway.is_warned,
                ..Headway::default()
            };
        }
        headway.most = headway.most.max(left);
    }
    if matches!(bodies.order(slot), Order::GoTo { .. }) && is_overdue(bodies, slot, nav) {
        bodies.finish(slot, Status::Blocked);
    }
}

fn is_overdue(bodies: &Bodies, slot: Slot, nav: &mut NavGrid) -> bool {
    let headway = &bodies.path_state(slot).patience.headway;
    let delay = seconds_without_gain(bodies, slot) - headway.excused;
    if delay < NO_GAIN_LIMIT || bodies.status(slot) == Status::Planning {
        return false;
    }
    let speed = walk::speed_and_reach(bodies, slot).0 * pace::under(bodies, slot, nav);
    let to_and_fro = 2.0 * (headway.most - headway.least).max(0.0);
    let walking = (NO_GAIN_RADII * bodies.body(slot).radius + to_and_fro) / speed;
    let spare = delay - NO_GAIN_LIMIT - walking;
    spare > 0.0 && spare > NO_GAIN_EACH * queue(bodies, slot, nav).len() as f32
}

/// The other bodies round one that are held up too, oldest first.
fn queue(bodies: &Bodies, slot: Slot, nav: &mut NavGrid) -> Vec<Slot> {
    let (body, agent) = (bodies.body(slot), walk::agent(bodies, slot, nav));
    let mut others = bodies.around(body.position, QUEUE_RANGE * body.radius).into_vec();
    others.retain(|&other| {
        let [here, there] = [slot, other].map(|it| nav.grid().cell_at(bodies.position(it)));
        let it = bodies.body(other);
        other != slot && it.is_going() && it.needs_review && nav.connected(here, there, agent)
    });
    others
}

/// A walker gives up at a plug. Those in its queue that are no narrower look for another route, and
/// give up with it if they have none.
pub(crate) fn warn_queue(bodies: &mut Bodies, slot: Slot, nav: &mut NavGrid) {
    for other in queue(bodies, slot, nav) {
        let (it, path) = (bodies.body(other), bodies.path_state(other));
        if it.is_walking()
            && it.radius >= bodies.body(slot).radius
            && path.request.is_none_or(|request| request == PathRequest::Detour)
            && path.post.is_none()
            && destination(bodies, other).is_some()
        {
            bodies.path_state_mut(other).patience.headway.is_warned = true;
            bodies.request_path(other, PathRequest::Detour);
        }
    }
}

//! Questions about the walk that a top-down body is on.

use crate::math::Vec2;
use crate::motion::argument::Target;
use crate::motion::bodies::path_state::Diversion;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{Order, Travel};
use crate::motion::slot::{Identity, Slot};
use crate::motion::tuning::{LANE_CLAIM, TOUCH};
use crate::nav::{Agent, Ground, NavGrid};

/// Legs of a walker's route that others keep clear of.
const LEGS_RESPECTED: usize = 16;

/// What the path search needs to know of a body.
pub(crate) fn agent(bodies: &Bodies, slot: Slot, nav: &NavGrid) -> Agent {
    let agent = bodies.definition(slot).agent(nav.grid().cell_size());
    // Only links make speed matter, and walkers share a field only if their agents are equal.
    if nav.has_had_links() { agent.at_speed(speed_and_reach(bodies, slot).0) } else { agent }
}

/// The grid as a body meets it.
#[inline]
pub(crate) fn ground<'a>(bodies: &Bodies, slot: Slot, nav: &'a NavGrid) -> Ground<'a> {
    nav.ground(bodies.definition(slot).terrain)
}

/// The speed and the reach of the walk that a body is on.
pub(crate) fn speed_and_reach(bodies: &Bodies, slot: Slot) -> (f32, f32) {
    let travel = bodies.order(slot).travel().filter(|_| bodies.path_state(slot).post.is_none());
    let (speed, reach) = match travel {
        Some(Travel { to: Some(Target::Body(who)), reach, speed }) => {
            (speed, reach.max(bodies.body(slot).radius + bodies.body(who).radius + 0.4 * TOUCH))
        }
        Some(Travel { reach, speed, .. }) => (speed, reach),
        None => (bodies.own_speed(slot), 0.0),
    };
    let shelters = matches!(bodies.path_state(slot).diversion(), Some(Diversion::Shelter(_)));
    (speed, if shelters { 0.0 } else { reach })
}

/// The straight lines that a body has yet to walk, up to any link, each as its two ends.
#[inline]
pub(crate) fn legs(bodies: &Bodies, slot: Slot) -> impl Iterator<Item = (Vec2, Vec2)> {
    let mut from = bodies.position(slot);
    let count = 1 + bodies.path_state(slot).route.walks().len();
    bodies.waypoints(slot).take(count).map(move |to| (std::mem::replace(&mut from, to), to))
}

/// How near to `point` a body will soon pass. One with no route is taken to go straight on.
pub(crate) fn distance_to_way(bodies: &Bodies, slot: Slot, point: Vec2) -> f32 {
    let body = bodies.body(slot);
    let onward = (body.position, body.position + body.heading * (LANE_CLAIM * body.radius));
    let legs =
        legs(bodies, slot).take(LEGS_RESPECTED).chain((!body.is_walking()).then_some(onward));
    let distance = |(a, b): (Vec2, Vec2)| {
        let way = (b - a).unit();
        point.distance(a + way * (point - a).dot(way).max(0.0).min(a.distance(b)))
    };
    legs.map(distance).fold(f32::MAX, f32::min)
}

/// How far a walker has left to go.
pub(crate) fn remaining(bodies: &Bodies, slot: Slot) -> f32 {
    bodies.position(slot).distance(bodies.body(slot).waypoint())
        + bodies.path_state(slot).route.length()
}

/// The way that a body is going on the whole.
#[inline]
pub(crate) fn course(bodies: &Bodies, slot: Slot) -> Vec2 {
    let course = bodies.avoidance(slot).course;
    if course == Vec2::ZERO { bodies.body(slot).heading } else { course }
}

/// Whether it is walking to a point that stays where it is: the goal of a `go_to`, or its post.
pub(crate) fn has_fixed_goal(bodies: &Bodies, slot: Slot) -> bool {
    match bodies.path_state(slot).diversion() {
        Some(Diversion::Return) => true,
        Some(Diversion::Shelter(_)) => false,
        _ => matches!(bodies.order(slot), Order::GoTo { .. }),
    }
}

pub(crate) fn is_chasing(bodies: &Bodies, slot: Slot, quarry: Slot) -> bool {
    bodies.quarry(slot) == Some(quarry)
}

/// Whether the walk that a body is on is for its order, and not for a diversion.
pub(crate) fn is_on_order(bodies: &Bodies, slot: Slot) -> bool {
    bodies.path_state(slot).post.is_none()
        && !matches!(bodies.path_state(slot).diversion(), Some(Diversion::Shelter(_)))
}

/// Whether a diversion has taken it off the route for its order.
pub(crate) fn is_off_route(bodies: &Bodies, slot: Slot) -> bool {
    matches!(
        bodies.path_state(slot).diversion(),
        Some(Diversion::Shelter(_) | Diversion::BackOff | Diversion::Joint)
    )
}

/// Whether its order leaves it standing, though it may be making room for somebody.
pub(crate) fn is_idle(bodies: &Bodies, slot: Slot) -> bool {
    let path = bodies.path_state(slot);
    path.post.is_some()
        || (!bodies.body(slot).is_going() && path.request.is_none() && path.diversion.is_none())
}

/// The body, if it is still there and wants to go somewhere.
#[inline]
pub(crate) fn under_way(bodies: &Bodies, it: Identity) -> Option<Slot> {
    bodies.find(it).filter(|&slot| bodies.body(slot).is_going())
}

/// The tick at which it, or a body that it waits for, last got nearer to its goal.
#[inline]
pub(crate) fn moved_at(bodies: &Bodies, slot: Slot) -> u32 {
    let body = bodies.body(slot);
    if body.needs_review || !body.is_going() {
        bodies.avoidance(slot).moved_at
    } else {
        bodies.now()
    }
}

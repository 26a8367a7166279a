//! What each order means for a top-down body.

use std::collections::BTreeSet;

use super::plan::chase;
use super::plan::flows::Flows;
use super::plan::planner::Planner;
use super::{control, walk};
use crate::math::Vec2;
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::path_state::{Diversion, PathRequest};
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{Order, Status};
use crate::motion::partition;
use crate::motion::slot::{Identity, Slot};
use crate::motion::steering::Boid;
use crate::motion::tuning::{CHASE_INTERVAL, FLEE_MARGIN, REPLAN_INTERVAL, TOUCH};
use crate::nav::NavGrid;

/// What a body does at the moment that it is given an order.
enum Start {
    Rest,
    /// It asks for a route to this point.
    RouteTo(Vec2),
    /// If it is moving, it asks for a route at once. Otherwise it rests until the order is read.
    RouteIfMoving,
    /// It keeps its velocity until the order is read, later in the tick.
    KeepMoving,
}

/// Reads a body's order, once in every tick.
type Update = fn(&mut Bodies, Slot, &mut Planning<'_>);

/// How an order starts, and what it needs on every tick after that.
#[inline]
fn handling(order: &Order) -> (Start, Option<Update>) {
    match *order {
        Order::Stand | Order::Pace { .. } | Order::Drive { .. } => (Start::Rest, None),
        Order::GoTo { to, .. } => (Start::RouteTo(to), None),
        Order::Follow { .. } => (Start::RouteIfMoving, Some(follow)),
        Order::Flee { .. } => (Start::Rest, Some(flee)),
        Order::KeepAway { .. } => (Start::Rest, Some(keep_away)),
        Order::Move { .. } => (Start::KeepMoving, Some(hold_direction)),
        Order::Steer { .. } => (Start::KeepMoving, Some(steer)),
    }
}

/// What an [`Update`] may use.
struct Planning<'a> {
    nav: &'a mut NavGrid,
    flows: &'a mut Flows,
    planner: &'a mut Planner,
    /// Whether chasers check their routes in this tick.
    reviews_chases: bool,
    /// Working space for a steered body's neighbours.
    boids: Vec<Boid>,
}

/// The bodies whose orders are read on every tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct TrackedOrders {
    bodies: BTreeSet<Identity>,
    /// The same, or none since the last change. A list is much quicker to go through.
    listed: Vec<Slot>,
}

impl TrackedOrders {
    /// Due when a body's order has changed.
    pub fn update(&mut self, bodies: &Bodies, slot: Slot) {
        if handling(bodies.order(slot)).1.is_none() {
            self.remove(bodies.identity(slot));
        } else if self.bodies.insert(bodies.identity(slot)) {
            self.listed.clear();
        }
    }

    pub fn remove(&mut self, who: Identity) {
        if self.bodies.remove(&who) {
            self.listed.clear();
        }
    }

    /// Reads each order, oldest body first.
    pub fn carry_out(
        &mut self,
        bodies: &mut Bodies,
        nav: &mut NavGrid,
        flows: &mut Flows,
        planner: &mut Planner,
    ) {
        let reviews_chases = bodies.clock().is_time(CHASE_INTERVAL);
        let mut planning = Planning { nav, flows, planner, reviews_chases, boids: Vec::new() };
        if self.listed.is_empty() {
            self.listed.extend(self.bodies.iter().map(|it| it.slot()));
        }
        for &slot in &self.listed {
            if let (_, Some(update)) = handling(bodies.order(slot)) {
                update(bodies, slot, &mut planning);
            }
        }
    }
}

/// Starts on a body's order from the beginning.
pub(crate) fn start(bodies: &mut Bodies, slot: Slot) {
    bodies.drop_plans(slot);
    control::renew_patience(bodies, slot);
    let path = bodies.path_state_mut(slot);
    path.patience.headway = Default::default();
    path.flock_goal = None;
    path.settled = false;
    path.planned_at = 0;
    path.patience.detours = 0;
    path.patience.returns = 0;
    path.patience.is_plugged = false;
    let is_moving = bodies.body(slot).is_going();
    match handling(bodies.order(slot)).0 {
        Start::RouteTo(to) => {
            bodies.path_state_mut(slot).planned_target = to;
            control::await_route(bodies, slot);
        }
        Start::RouteIfMoving if is_moving => control::await_route(bodies, slot),
        Start::KeepMoving if is_moving => bodies.set_status(slot, Status::Walking),
        Start::Rest | Start::RouteIfMoving | Start::KeepMoving => {
            bodies.rest(slot, Status::Standing)
        }
    }
}

/// Sets the desired velocity of a flock's member, whose order allows it `speed`.
#[inline]
pub(crate) fn drive(bodies: &mut Bodies, slot: Slot, desired: Vec2, speed: f32) {
    if bodies.path_state(slot).diversion() != Some(Diversion::Joint) {
        control::hold_velocity(bodies, slot, Locomotion::Steer, desired.capped(speed), speed);
    }
}

/// Gives a restored body its momentum.
pub(crate) fn set_velocity(bodies: &mut Bodies, slot: Slot, velocity: Vec2) {
    if let Order::Steer { steering } = bodies.order(slot) {
        let top = steering.top_speed(bodies.definition(slot).speed);
        control::hold_velocity(bodies, slot, Locomotion::Direct, velocity.capped(top), top);
    }
    bodies.set_velocity(slot, velocity.capped(bodies.body(slot).speed));
    let who = bodies.identity(slot);
    if let Some(momentum) =
        bodies.extras_mut().momenta.get_mut(&who).filter(|it| it.push_ticks == 0)
    {
        momentum.velocity = velocity;
    }
}

/// Has a body that is under way take up its order's speed, and its own keys, as they are now.
pub(crate) fn update_speed(bodies: &mut Bodies, slot: Slot) {
    let body = bodies.body(slot);
    match (body.locomotion, bodies.order(slot)) {
        (Locomotion::Steer, &Order::Drive { speed }) => {
            drive(bodies, slot, body.held_velocity(), speed)
        }
        (locomotion @ (Locomotion::Walk | Locomotion::Wait), _) => {
            bodies.set_locomotion(slot, locomotion, walk::speed_and_reach(bodies, slot).0);
            if locomotion == Locomotion::Wait {
                control::pause_walk(bodies, slot, bodies.body(slot).heading, 0.0);
            }
        }
        // Any other reads its order again before it moves.
        _ => {}
    }
}

fn follow(bodies: &mut Bodies, slot: Slot, planning: &mut Planning<'_>) {
    // Between reviews, a chaser with corners ahead needs nothing.
    let has_corners = || bodies.body(slot).is_going() && !bodies.path_state(slot).route.is_empty();
    if (planning.reviews_chases || !has_corners())
        && let Order::Follow { who, .. } = *bodies.order(slot)
    {
        chase::follow(bodies, slot, planning.nav, planning.planner, who);
    }
}

fn hold_direction(bodies: &mut Bodies, slot: Slot, _: &mut Planning<'_>) {
    let Order::Move { velocity } = *bodies.order(slot) else { return };
    control::hold_velocity(bodies, slot, Locomotion::Direct, velocity, velocity.length());
}

fn steer(bodies: &mut Bodies, slot: Slot, planning: &mut Planning<'_>) {
    let Planning { nav, flows, boids, .. } = planning;
    let Order::Steer { steering } = bodies.order(slot) else { return };
    let (range, top) =
        (steering.neighbour_range(), steering.top_speed(bodies.definition(slot).speed));
    boids.clear();
    if range > 0.0 {
        boids.extend(
            partition::neighbours(bodies, slot, range, nav).into_iter().map(|it| bodies.boid(it)),
        );
    }
    let flow = flows.follow(bodies, nav, slot);
    let Order::Steer { steering } = bodies.order(slot) else { return };
    let desired =
        steering.velocity(bodies.boid(slot), boids, &|it| bodies.locate(it), flow, bodies.dt());
    control::hold_velocity(bodies, slot, Locomotion::Direct, desired, top);
}

fn keep_away(bodies: &mut Bodies, slot: Slot, _: &mut Planning<'_>) {
    let Order::KeepAway { from, distance, speed } = *bodies.order(slot) else { return };
    let away = bodies.position(slot) - bodies.locate(from);
    let lacking = distance - away.length();
    let way = if away == Vec2::ZERO { -bodies.body(slot).heading } else { away.unit() };
    let pace = if lacking > 0.0 { speed.min((lacking + 0.1 * TOUCH) / bodies.dt()) } else { 0.0 };
    control::hold_velocity(bodies, slot, Locomotion::Direct, way * pace, speed);
}

fn flee(bodies: &mut Bodies, slot: Slot, planning: &mut Planning<'_>) {
    let Order::Flee { from, distance, .. } = *bodies.order(slot) else { return };
    let (threat, path) = (bodies.locate(from), bodies.path_state(slot));
    let gap = bodies.position(slot).distance(threat);
    let is_stale = bodies.clock().seconds_since(path.planned_at) >= REPLAN_INTERVAL;
    let has_moved = path.planned_target.distance(threat) > 0.5 * planning.nav.grid().cell_size();
    if walk::is_idle(bodies, slot) {
        let is_cornered = bodies.status(slot) == Status::Stuck || path.post.is_some();
        let rethinks = is_stale && (has_moved || bodies.clock().is_time(4.0 * REPLAN_INTERVAL));
        if gap < distance && (!is_cornered || rethinks) {
            bodies.drop_plans(slot);
            control::await_route(bodies, slot);
        }
    } else if gap >= FLEE_MARGIN * distance {
        bodies.rest(slot, Status::Standing);
    } else if is_stale && has_moved && path.request.is_none() && !walk::is_off_route(bodies, slot) {
        bodies.request_path(slot, PathRequest::Route);
    }
}

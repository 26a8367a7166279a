//! Starting an order, and the orders that are read afresh on every tick.

use super::bodies::Bodies;
use super::body::{Gait, Need};
use super::flows::Flows;
use super::planner::{Planner, Trip};
use super::steering::Boid;
use super::tuning::{
    CHASE_DRIFT, CHASE_INTERVAL, FLEE_MARGIN, LOOK_INTERVAL, REPLAN_INTERVAL, TOUCH,
};
use super::{MotionEvent, Order, Slot, Status, Target};
use crate::math::Vec2;
use crate::nav::NavGrid;

/// In px/s. A steered body that wishes for less than this stands still.
const CRAWL: f32 = 0.01;

impl Bodies {
    /// Starts on a body's order from the beginning.
    pub fn begin(&mut self, m: Slot) {
        self.drop_plans(m);
        self.renew_patience(m);
        let task = self.task_mut(m);
        (task.settled, task.homing, task.patience.detours, task.patience.returns) =
            (false, false, 0, 0);
        (task.planned_at, task.patience.is_plugged) = (0, false);
        match *self.order(m) {
            Order::GoTo { to, .. } => {
                self.task_mut(m).goal = to;
                self.await_route(m);
            }
            Order::Follow { .. } if self.body(m).is_going() => self.await_route(m),
            Order::Drive { .. } => {
                self.task_mut(m).goal = Vec2::ZERO;
                self.rest(m, Status::Standing);
            }
            // It keeps its velocity until the order is read, later in this tick.
            Order::Steer { .. } | Order::Move { .. } if self.body(m).is_going() => {
                self.set_status(m, Status::Walking);
            }
            _ => self.rest(m, Status::Standing),
        }
    }

    /// Asks for a route, and stands until it comes.
    pub fn await_route(&mut self, m: Slot) {
        self.set_gait(m, Gait::Hold, self.pace(m).0);
        self.set_status(m, Status::Planning);
        self.request(m, Need::Route);
    }

    /// Whether its order leaves it standing, though it may be making room for somebody.
    fn is_at_ease(&self, m: Slot) -> bool {
        let task = self.task(m);
        task.post.is_some()
            || (!self.body(m).is_going() && task.need.is_none() && task.errand.is_none())
    }

    /// Reads the orders of [`Order::is_tracked`].
    pub fn track(&mut self, nav: &mut NavGrid, flows: &mut Flows, planner: &mut Planner) {
        let trackers = std::mem::take(&mut self.trackers);
        let mut boids = Vec::new();
        let reviews = self.is_time(CHASE_INTERVAL);
        for m in trackers.iter().map(|it| it.slot()) {
            match *self.order(m) {
                // Between reviews, a chaser with corners ahead needs nothing.
                Order::Follow { .. }
                    if !reviews && self.body(m).is_going() && !self.task(m).route.is_empty() => {}
                Order::Follow { who, .. } => self.follow(m, nav, planner, who),
                Order::Flee { from, distance, .. } => self.flee(m, nav, from, distance),
                Order::KeepAway { from, distance, speed } => {
                    self.keep_away(m, from, distance, speed)
                }
                Order::Move { velocity } => {
                    self.wish_for(m, Gait::Direct, velocity, velocity.length())
                }
                Order::Steer { .. } => self.steer(m, nav, flows, &mut boids),
                _ => {}
            }
        }
        self.trackers = trackers;
    }

    /// Holds a velocity, where `top` is the most that it is likely to be for a while.
    pub fn wish_for(&mut self, m: Slot, gait: Gait, velocity: Vec2, top: f32) {
        let speed = velocity.length();
        if speed < CRAWL {
            if !self.is_at_ease(m) {
                self.rest(m, Status::Standing);
            }
            return;
        }
        if self.body(m).gait != gait || self.task(m).post.is_some() {
            self.drop_plans(m);
            self.set_status(m, Status::Walking);
        }
        self.set_gait(m, gait, top);
        let opens_doors = self.definition(m).opens_doors;
        let body = self.body_mut(m);
        (body.aim, body.heading) = (velocity, velocity / speed);
        body.routed = opens_doors;
    }

    fn steer(&mut self, m: Slot, nav: &mut NavGrid, flows: &mut Flows, boids: &mut Vec<Boid>) {
        let Order::Steer { steering } = self.order(m) else { return };
        let (range, top) =
            (steering.neighbour_range(), steering.top_speed(self.definition(m).speed));
        boids.clear();
        if range > 0.0 {
            boids.extend(self.neighbours(m, range, nav).into_iter().map(|it| self.boid(it)));
        }
        let flow = flows.follow(self, nav, m);
        let Order::Steer { steering } = self.order(m) else { return };
        let wish = steering.velocity(self.boid(m), boids, &|it| self.locate(it), flow, self.dt);
        self.wish_for(m, Gait::Direct, wish, top);
    }

    pub fn boid(&self, m: Slot) -> Boid {
        let (position, velocity) = (self.position(m), self.velocity(m));
        Boid { position, velocity, max_speed: self.definition(m).speed }
    }

    fn keep_away(&mut self, m: Slot, from: Target, distance: f32, speed: f32) {
        let away = self.position(m) - self.locate(from);
        let lacking = distance - away.length();
        let way = if away == Vec2::ZERO { -self.body(m).heading } else { away.unit() };
        let pace = if lacking > 0.0 { speed.min((lacking + 0.1 * TOUCH) / self.dt) } else { 0.0 };
        self.wish_for(m, Gait::Direct, way * pace, speed);
    }

    fn flee(&mut self, m: Slot, nav: &NavGrid, from: Target, distance: f32) {
        let (threat, task) = (self.locate(from), self.task(m));
        let gap = self.position(m).distance(threat);
        let is_stale = self.seconds_since(task.planned_at) >= REPLAN_INTERVAL;
        let has_moved = task.goal.distance(threat) > 0.5 * nav.grid().cell_size();
        if self.is_at_ease(m) {
            let is_cornered = self.status(m) == Status::Stuck || task.post.is_some();
            let rethinks = is_stale && (has_moved || self.is_time(4.0 * REPLAN_INTERVAL));
            if gap < distance && (!is_cornered || rethinks) {
                self.drop_plans(m);
                self.await_route(m);
            }
        } else if gap >= FLEE_MARGIN * distance {
            self.rest(m, Status::Standing);
        } else if is_stale && has_moved && task.need.is_none() && !self.is_away(m) {
            self.request(m, Need::Route);
        }
    }

    fn follow(&mut self, m: Slot, nav: &mut NavGrid, planner: &mut Planner, who: Slot) {
        let (quarry, body) = (self.body(who), self.body(m));
        let place = quarry.position;
        if self.is_at_ease(m) {
            if self.should_resume_chase(m, nav, planner, who) {
                self.drop_plans(m);
                self.renew_patience(m);
                self.task_mut(m).settled = false;
                self.await_route(m);
            }
        } else if self.is_away(m) {
            // It is making room for somebody, and takes up the chase afterwards.
        } else if quarry.velocity == Vec2::ZERO && self.has_caught(m, place, nav) {
            self.suspend_chase(m, Status::Arrived);
        } else if body.is_going() {
            self.home_in(m);
            if self.is_time(CHASE_INTERVAL) && self.task(m).need.is_none() {
                self.review_chase(m, nav, place);
            }
        }
    }

    /// Points a chaser that goes straight for its quarry at where that is now.
    #[inline]
    pub fn home_in(&mut self, m: Slot) {
        let homes = |_: &Slot| self.task(m).homing && self.body(m).is_going() && !self.is_away(m);
        if let Some(quarry) = self.quarry(m).filter(homes) {
            self.body_mut(m).aim = self.position(quarry);
            self.body_mut(m).face_aim();
        }
    }

    fn has_caught(&self, m: Slot, place: Vec2, nav: &NavGrid) -> bool {
        self.position(m).distance(place) <= self.pace(m).1 + 0.1 * TOUCH
            && self.has_view(m, place, nav)
    }

    /// Goes straight for a quarry when it can, and asks for a route when the old one is too far off.
    fn review_chase(&mut self, m: Slot, nav: &NavGrid, place: Vec2) {
        let (trip, task) = (Trip::of(self, nav, m), self.task(m));
        let (homing, drift) = (task.homing, task.goal.distance(place));
        if drift > self.body(m).radius {
            self.task_mut(m).patience.best = f32::MAX;
        }
        let is_off = trip.to != nav.grid().cell_at(self.task(m).goal)
            && drift > CHASE_DRIFT * self.remaining(m);
        if self.task(m).wary && !is_off {
            return;
        }
        if trip.is_straight(self, nav) {
            if !homing {
                trip.start(self, nav, &[], false);
            } else if drift > self.body(m).radius {
                self.task_mut(m).goal = place;
            }
        } else if homing || is_off {
            self.request(m, Need::Route);
        }
    }

    /// A chaser's route ends where its quarry was. It goes on from there, unless that is already as
    /// near as it can get.
    pub fn end_chase_route(&mut self, m: Slot, quarry: Slot, nav: &NavGrid) {
        let (task, place) = (self.task(m), self.position(quarry));
        if task.homing || self.has_caught(m, place, nav) {
            return;
        }
        if task.goal.distance(place) > TOUCH {
            self.await_route(m);
        } else {
            self.suspend_chase(m, Status::Waiting);
        }
    }

    /// Stands, keeping the order. An ending other than arrival is reported once.
    pub fn suspend_chase(&mut self, m: Slot, status: Status) {
        let Order::Follow { who, .. } = *self.order(m) else { return };
        let (place, clock) = (self.position(who), self.clock);
        self.rest(m, status);
        self.set_facing(m, place - self.position(m));
        let task = self.task_mut(m);
        (task.goal, task.planned_at) = (place, clock);
        task.settled = matches!(status, Status::Arrived | Status::Waiting);
        match status {
            Status::Unreachable => self.emit(MotionEvent::Unreachable(m)),
            Status::Blocked => self.emit(MotionEvent::Blocked(m)),
            _ => {}
        }
    }

    fn should_resume_chase(
        &mut self,
        m: Slot,
        nav: &mut NavGrid,
        planner: &mut Planner,
        who: Slot,
    ) -> bool {
        let (body, quarry, task) = (self.body(m), self.body(who), self.task(m));
        let Order::Follow { reach, .. } = task.order else { return false };
        let to = quarry.position - body.position;
        let is_near =
            to.length() <= reach.max(body.radius + quarry.radius + 0.4 * TOUCH) + 0.5 * TOUCH;
        let saw_lately = body.status == Status::Arrived && !self.is_time(CHASE_INTERVAL);
        if is_near && (saw_lately || self.has_view(m, quarry.position, nav)) {
            if task.post.is_some() || body.status == Status::Arrived {
                return false;
            }
            self.suspend_chase(m, Status::Arrived);
            return false;
        }
        match body.status {
            Status::Unreachable if self.is_time(CHASE_INTERVAL) => {
                let trip = Trip::of(self, nav, m);
                if trip.is_straight(self, nav) || nav.connected(trip.from, trip.to, trip.agent) {
                    return true;
                }
                let is_due = task.goal != trip.end
                    || self.seconds_since(task.planned_at) >= 2.0 * REPLAN_INTERVAL;
                if !is_due || !planner.has_time() {
                    return false;
                }
                let ((ends, work), clock) = (trip.approaches(nav), self.clock);
                planner.charge(work);
                let task = self.task_mut(m);
                (task.goal, task.planned_at) = (trip.end, clock);
                !ends.is_empty()
            }
            Status::Waiting | Status::Blocked if self.is_time(2.0 * LOOK_INTERVAL) => {
                let ahead = |&it: &Slot| {
                    let it = self.body(it);
                    body.gap(it) < body.radius && (it.position - body.position).dot(to) > 0.0
                };
                let range = 2.0 * body.radius + self.largest_near(m);
                let is_held = || self.neighbours(m, range, nav).iter().any(ahead);
                let looks_again = self.is_time(2.0 * REPLAN_INTERVAL) && !is_held();
                task.goal.distance(quarry.position) > body.radius || looks_again
            }
            Status::Unreachable | Status::Waiting | Status::Blocked => false,
            Status::GivingWay => !self.is_giving_way(m) && !self.is_away(m),
            _ => true,
        }
    }
}

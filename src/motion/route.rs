//! Following a route: cutting its corners, noticing that it is spoilt, and ending it.

use super::bodies::Bodies;
use super::body::{Errand, Gait, Need};
use super::planner::Trip;
use super::reach::is_in_view;
use super::tuning::{
    COURSE_AHEAD, LANE_CLAIM, LOOK_INTERVAL, REPLAN_INTERVAL, SCOUT_AFTER, SCOUT_HOPS, TOUCH,
};
use super::{MotionEvent, Order, Slot, Status, walls};
use crate::map::{Tile, TileKind};
use crate::math::Vec2;
use crate::nav::{Agent, NavGrid};

/// Looks between tries at a short cut while the corner is still far off.
const FAR_LOOKS: u32 = 8;

/// Legs of a walker's route that others keep clear of.
const LEGS_RESPECTED: usize = 16;

impl Bodies {
    pub fn agent(&self, m: Slot, nav: &NavGrid) -> Agent {
        let build = self.definition(m);
        Agent { opens_doors: build.opens_doors, ..Agent::of(build.radius, nav.grid().cell_size()) }
    }

    /// The speed and the reach of the walk that a body is on.
    pub fn pace(&self, m: Slot) -> (f32, f32) {
        let (speed, reach) = match *self.order(m) {
            _ if self.task(m).post.is_some() => (self.own_speed(m), 0.0),
            Order::GoTo { reach, speed, .. } => (speed, reach),
            Order::Follow { who, reach, speed } => {
                (speed, reach.max(self.body(m).radius + self.body(who).radius + 0.4 * TOUCH))
            }
            Order::Flee { speed, .. } => (speed, 0.0),
            _ => (self.own_speed(m), 0.0),
        };
        (speed, if matches!(self.task(m).errand(), Some(Errand::Shelter(_))) { 0.0 } else { reach })
    }

    /// The body's position, and then the points that it has yet to walk.
    pub fn way(&self, m: Slot) -> impl Iterator<Item = Vec2> + Clone {
        let body = self.body(m);
        let aim = body.is_walking().then_some(body.aim);
        [body.position].into_iter().chain(aim).chain(self.task(m).route.iter().rev().copied())
    }

    pub fn legs(&self, m: Slot) -> impl Iterator<Item = (Vec2, Vec2)> {
        self.way(m).zip(self.way(m).skip(1))
    }

    /// How near to `point` a body will soon pass. One with no route is taken to go straight on.
    pub fn distance_to_way(&self, m: Slot, point: Vec2) -> f32 {
        let body = self.body(m);
        let onward = (body.position, body.position + body.heading * (LANE_CLAIM * body.radius));
        let legs = self.legs(m).take(LEGS_RESPECTED).chain((!body.is_walking()).then_some(onward));
        let distance = |(a, b): (Vec2, Vec2)| {
            let way = (b - a).unit();
            point.distance(a + way * (point - a).dot(way).max(0.0).min(a.distance(b)))
        };
        legs.map(distance).fold(f32::MAX, f32::min)
    }

    /// How far a walker has left to go.
    pub fn remaining(&self, m: Slot) -> f32 {
        self.position(m).distance(self.body(m).aim) + self.task(m).beyond
    }

    /// Sets a body walking to `end` by way of `corners`. `stop` is how far short it may stop.
    pub fn launch(&mut self, m: Slot, nav: &NavGrid, corners: &[Vec2], end: Vec2, stop: f32) {
        let (speed, _) = self.pace(m);
        let clock = self.clock;
        let task = self.task_mut(m);
        task.route = Vec::new();
        if let Some(after_first) = corners.get(1..) {
            task.route = [end].into_iter().chain(after_first.iter().rev().copied()).collect();
        }
        let onward = corners.iter().skip(1).chain([&end]);
        task.beyond = corners.iter().zip(onward).map(|(a, b)| a.distance(*b)).sum();
        (task.planned_at, task.stop) = (clock, stop);
        let (errand, opens_doors) = (task.errand.is_some(), task.build.opens_doors);
        let waits = task.turn.is_some();
        self.set_gait(m, Gait::Walk, speed);
        let body = self.body_mut(m);
        (body.aim, body.stop) = corners.first().map_or((end, stop), |&first| (first, 0.0));
        (body.routed, body.attend) = (opens_doors || !corners.is_empty(), body.attend || errand);
        if errand {
            body.status = Status::GivingWay;
        } else if !matches!(body.status, Status::Stuck | Status::Waiting) || !body.attend {
            body.status = Status::Walking;
        }
        self.cut_corners(m, nav, true);
        self.set_course(m);
        self.body_mut(m).face_aim();
        if waits {
            self.pause_walk(m, self.body(m).heading, 0.0);
        }
    }

    /// A body that has waited long for a route walks towards its goal meanwhile, as far as it can
    /// go straight. On a vast map, a thousand searches take many seconds.
    pub fn scout(&mut self, m: Slot, nav: &NavGrid) {
        let (body, task) = (self.body(m), self.task(m));
        let is_due = task.scouts || self.seconds_since(self.moved_at(m)) >= SCOUT_AFTER;
        if !(is_due
            && task.need == Some(Need::Route)
            && task.errand.is_none()
            && self.has_fixed_goal(m))
        {
            return;
        }
        let hop = |cells: f32| {
            body.position + (task.goal - body.position).capped(cells * nav.grid().cell_size())
        };
        let is_open = |&end: &Vec2| {
            end.distance(task.goal) > body.radius
                && walls::is_straight(nav, body.position, end, body.radius)
        };
        if let Some(end) = SCOUT_HOPS.into_iter().map(hop).find(is_open) {
            self.task_mut(m).scouts = true;
            self.renew_patience(m);
            self.launch(m, nav, &[], end, 0.0);
        }
    }

    /// Makes a walker wait, facing `heading` and stepping back at up to `speed`.
    pub fn pause_walk(&mut self, m: Slot, heading: Vec2, speed: f32) {
        self.set_gait(m, Gait::Wait, self.body(m).speed);
        let body = self.body_mut(m);
        (body.heading, body.stop) = (heading, speed.max(0.0).min(body.speed));
        (body.attend, body.ruffled) = (true, true);
    }

    pub fn resume_walk(&mut self, m: Slot) {
        self.set_gait(m, Gait::Walk, self.body(m).speed);
        let (body, task) = (&mut self.hot[m.index()], &self.tasks[m.index()]);
        body.stop = if task.route.is_empty() { task.stop } else { 0.0 };
        body.face_aim();
    }

    /// Aims at the next point of the route, if there is one.
    pub fn next_leg(&mut self, m: Slot) -> bool {
        let (body, task) = (&mut self.hot[m.index()], &mut self.tasks[m.index()]);
        let Some(next) = task.route.pop() else { return false };
        task.beyond = (task.beyond - body.aim.distance(next)).max(0.0);
        body.aim = next;
        body.face_aim();
        if task.route.is_empty() {
            (body.stop, task.beyond, task.route) = (task.stop, 0.0, Vec::new());
        }
        true
    }

    /// Aims as far along the route as the body can go straight.
    fn cut_corners(&mut self, m: Slot, nav: &NavGrid, from_afar: bool) {
        let (at, radius, size) = (self.position(m), self.body(m).radius, nav.grid().cell_size());
        let unit = size.max(2.0 * radius);
        let travel = self.body(m).speed * LOOK_INTERVAL;
        while let Some(&next) = self.task(m).route.last() {
            let aim = self.body(m).aim;
            let distance = at.distance(aim);
            let near = distance < 2.0 * unit + travel;
            let allowed = if self.task(m).wary { distance < unit } else { near || from_afar };
            if !allowed {
                return;
            }
            let is_past = distance < 0.5 * unit
                && !self.is_cut_off(m, nav, at, aim + (next - aim).capped(2.0 * unit));
            if is_past || (!self.task(m).wary && walls::is_straight(nav, at, next, radius)) {
                self.next_leg(m);
                continue;
            }
            // A corner is no place to meet others, so it slides on along the next leg.
            let slid = aim + (next - aim).capped(unit);
            if near && slid.distance(next) > 0.5 * unit && walls::is_straight(nav, at, slid, radius)
            {
                self.task_mut(m).beyond -= aim.distance(slid);
                self.body_mut(m).aim = slid;
                self.body_mut(m).face_aim();
            }
            return;
        }
    }

    /// Bodies that close on a door from both sides head at each other, but have one course.
    fn set_course(&mut self, m: Slot) {
        let (at, mut left) = (self.position(m), COURSE_AHEAD * self.body(m).radius);
        let mut ahead = None;
        for (a, b) in self.legs(m).filter(|_| !self.task(m).route.is_empty()) {
            ahead = Some(a + (b - a).capped(left));
            left -= a.distance(b);
            if left <= 0.0 {
                break;
            }
        }
        self.manners[m.index()].course = ahead.map_or(Vec2::ZERO, |point| (point - at).unit());
    }

    /// The way that a body is going on the whole.
    #[inline]
    pub fn course(&self, m: Slot) -> Vec2 {
        let course = self.manners[m.index()].course;
        if course == Vec2::ZERO { self.body(m).heading } else { course }
    }

    /// Whether a wall lies between two points, by more than the body can slide round.
    fn is_cut_off(&self, m: Slot, nav: &NavGrid, from: Vec2, to: Vec2) -> bool {
        let agent = self.agent(m, nav);
        let blocks = |tile: Tile| !agent.enters(tile);
        walls::first_obstacle(nav, from, to, 0.6 * self.body(m).radius, blocks).is_some()
    }

    /// The upkeep of a body that is [`routed`](super::body::Body::routed), at the look with this
    /// count. Most looks can be skipped, as the corner is still some way off.
    #[inline]
    pub fn tend_route(&mut self, m: Slot, nav: &mut NavGrid, look: u32) {
        let body = self.body(m);
        let close = nav.grid().cell_size().max(2.0 * body.radius) + body.speed * LOOK_INTERVAL;
        if look.is_multiple_of(2) && body.position.distance_squared(body.aim) > close * close {
            return;
        }
        if body.gait == Gait::Walk {
            self.cut_corners(m, nav, look % FAR_LOOKS == 1);
            self.set_course(m);
        }
        let task = self.task(m);
        let (opens_doors, has_corners) = (task.build.opens_doors, !task.route.is_empty());
        self.body_mut(m).routed = opens_doors || has_corners;
        if self.is_within_reach(m, nav) {
            self.end_walk(m, Status::Arrived);
        } else if opens_doors {
            self.open_doors(m, nav);
        }
    }

    /// Asks for a new route if a walker that scrapes a wall has been pushed behind it.
    pub fn check_leg(&mut self, m: Slot, nav: &NavGrid, is_stalled: bool) {
        let (body, task) = (self.body(m), self.task(m));
        if task.need.is_none() && self.seconds_since(task.planned_at) >= REPLAN_INTERVAL {
            let end = body.aim - (body.aim - body.position).capped(body.stop);
            let is_lost = is_stalled && !walls::is_straight(nav, body.position, end, body.radius);
            if is_lost || self.is_cut_off(m, nav, body.position, end) {
                self.request(m, Need::Reroute);
            }
        }
    }

    /// Opens the doors that a body would walk into before it is next tended.
    fn open_doors(&mut self, m: Slot, nav: &mut NavGrid) {
        let body = self.body(m);
        let ahead = body.speed * 2.0 * LOOK_INTERVAL.max(self.dt) + 0.25 * body.radius;
        let (at, radius) = (body.position, 0.95 * body.radius);
        let end = match body.gait {
            Gait::Walk => at + (body.aim - at).capped(ahead),
            Gait::Direct | Gait::Steer => at + body.aim.unit() * ahead,
            _ => return,
        };
        let opens = |tile: Tile| tile.kind == TileKind::ClosedDoor && !tile.locked;
        while let Some(cell) = walls::first_obstacle(nav, at, end, radius, opens) {
            let door = nav.grid().rect(cell).nearest(at);
            let behind_wall =
                walls::first_obstacle(nav, at, door, 0.1, |t| t.is_solid() && !opens(t));
            let open = Tile { kind: TileKind::OpenDoor, ..nav.grid().tile(cell) };
            let is_far = at.distance(door) > 2.0 * radius;
            if (is_far && behind_wall.is_some()) || nav.set_tile(cell, open).is_err() {
                return;
            }
            self.emit(MotionEvent::DoorOpened { who: m, cell });
        }
    }

    /// A walker got to its aim.
    pub fn land(&mut self, m: Slot, nav: &NavGrid) {
        if self.next_leg(m) {
            return;
        }
        if self.task(m).scouts {
            return self.await_route(m);
        }
        let (aim, stop) = (self.body(m).aim, self.body(m).stop);
        if stop == 0.0 {
            self.body_mut(m).position = aim;
        } else if !self.has_view(m, aim, nav) {
            return self.look_for_view(m, nav);
        }
        if let Some(quarry) = self.quarry(m).filter(|_| self.is_on_order(m)) {
            return self.end_chase_route(m, quarry, nav);
        }
        self.end_walk(m, Status::Arrived);
    }

    /// Whether the reach of a body's order counts for `goal`, which it does not through a wall.
    pub fn has_view(&self, m: Slot, goal: Vec2, nav: &NavGrid) -> bool {
        !self.order(m).has_reach() || is_in_view(nav, self.position(m), goal)
    }

    /// A walker is near enough to its goal, but has cut a corner or its quarry has gone round one.
    fn look_for_view(&mut self, m: Slot, nav: &NavGrid) {
        if self.task(m).homing && !Trip::of(self, nav, m).is_straight(self, nav) {
            return self.await_route(m);
        }
        let body = self.body_mut(m);
        body.stop = (body.position.distance(body.aim) - 0.5 * body.radius).max(0.0);
        self.task_mut(m).stop = self.body(m).stop;
    }

    /// Whether the walk that a body is on is for its order, and not for an errand.
    fn is_on_order(&self, m: Slot) -> bool {
        self.task(m).post.is_none() && !matches!(self.task(m).errand(), Some(Errand::Shelter(_)))
    }

    /// Ends the walk that a body is on, whether for an order or an errand.
    pub fn end_walk(&mut self, m: Slot, ending: Status) {
        match (self.task(m).errand(), self.order(m)) {
            (Some(Errand::Shelter(_)), _) if ending == Status::Arrived => {
                self.set_gait(m, Gait::Hold, self.body(m).speed);
            }
            (Some(Errand::Shelter(_)), _) => self.end_errand(m),
            _ if self.task(m).post.is_some() => self.rest(m, self.task(m).rested),
            (_, Order::GoTo { .. }) => {
                self.finish(m, ending);
                self.task_mut(m).settled = ending == Status::Arrived;
            }
            (_, Order::Follow { .. }) => self.suspend_chase(m, ending),
            _ => self.rest(m, Status::Standing),
        }
    }

    /// Whether it got within its reach of the goal before its last leg.
    fn is_within_reach(&self, m: Slot, nav: &NavGrid) -> bool {
        let near = |to: Vec2, reach: f32| {
            reach > 0.0
                && self.position(m).distance(to) <= reach
                && is_in_view(nav, self.position(m), to)
        };
        self.task(m).errand.is_none()
            && self.task(m).need.is_none()
            && matches!(*self.order(m), Order::GoTo { to, reach, .. } if near(to, reach))
    }
}

//! Every body's state, in arrays indexed by [`Slot`], and what both views do with it.

use std::collections::{BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::body::{Body, Errand, Gait, Manner, Need, STRAIGHT, Task};
use super::identity::{Identity, Origin};
use super::index::Index;
use super::partition::are_walled_apart;
use super::tuning::{LOOK_INTERVAL, MAX_LOOK_TRAVEL, SHUFFLE};
use super::{BodyDef, MotionEvent, Order, Slot, Status, Target};
use crate::math::Vec2;
use crate::nav::NavGrid;

/// The bodies, and the caches that follow them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Bodies {
    pub hot: Vec<Body>,
    pub manners: Vec<Manner>,
    pub tasks: Vec<Task>,
    pub previous: Vec<Vec2>,
    pub origins: Vec<Origin>,
    /// How many bodies have ever been added.
    pub births: u32,
    pub free: Vec<Slot>,
    /// The bodies that wait for the planner, in the order that they asked.
    pub queue: VecDeque<Identity>,
    /// The bodies added or teleported since the last tick.
    pub newcomers: Vec<Identity>,
    pub events: Vec<MotionEvent>,
    /// Seconds in a tick.
    pub dt: f32,
    /// Ticks since the start.
    pub clock: u32,
    /// The largest radius that a body has had.
    pub largest: f32,
    #[serde(skip)]
    pub index: Index,
    /// How far each body can move, at least, without meeting a wall.
    #[serde(skip)]
    pub rooms: Vec<f32>,
    /// Each body that an order or a stare names, with the body that names it.
    #[serde(skip)]
    pub watchers: BTreeSet<(Slot, Identity)>,
    /// The bodies whose orders must be read on every tick.
    #[serde(skip)]
    pub trackers: BTreeSet<Identity>,
    /// The bodies to tend in each tick from one look to the next, oldest first.
    #[serde(skip)]
    pub shifts: Vec<Vec<Slot>>,
    /// The sum of every body's stamp, which is a hash of its order and stare.
    #[serde(skip)]
    pub stamps: u64,
}

impl Bodies {
    pub fn new(dt: f32) -> Self {
        let mut bodies = Self { dt, ..Self::default() };
        bodies.survey();
        bodies
    }

    /// Rebuilds the caches after loading.
    pub fn recover(&mut self) {
        self.survey();
        self.rooms = vec![0.0; self.hot.len()];
        self.recover_shifts();
        for m in self.slots() {
            if self.is_alive(m) {
                self.enrol(m);
            }
        }
    }

    pub fn survey(&mut self) {
        let ticks = self.ticks(LOOK_INTERVAL);
        self.index.survey(&self.hot, self.dt, ticks, &mut Vec::new());
    }

    /// Vouches for the index until the next look. Where few bodies move, it is cheaper to let
    /// them find their own neighbours than to sort everybody.
    pub fn renew_index(&mut self, active: usize, in_sight: &mut Vec<[u32; 2]>) {
        in_sight.clear();
        if active + self.index.strays() > self.hot.len() / 16 {
            self.index.survey(&self.hot, self.dt, self.ticks(LOOK_INTERVAL), in_sight);
        } else {
            self.index.drop_pairs();
            for (m, body) in self.slots().zip(&self.hot).filter(|(_, body)| body.gait > Gait::Rest)
            {
                self.index.loosen(m, body.position);
            }
        }
        self.index.loose_pairs(&self.hot, Body::sight, in_sight);
    }

    /// Surveys early if many bodies have been placed or woken.
    pub fn tidy_index(&mut self) {
        if self.index.strays() > 16 + self.hot.len() / 4 {
            self.survey();
        }
    }

    /// At least one tick.
    #[inline]
    pub fn ticks(&self, seconds: f32) -> u32 {
        ((seconds / self.dt + 0.5) as u32).max(1)
    }

    /// The tick that comes `seconds` from now.
    #[inline]
    pub fn after(&self, seconds: f32) -> u32 {
        self.clock.saturating_add(self.ticks(seconds) + 1)
    }

    #[inline]
    pub fn seconds_since(&self, tick: u32) -> f32 {
        self.clock.saturating_sub(tick) as f32 * self.dt
    }

    /// Whether this is the first tick of a span of so many seconds.
    pub fn is_time(&self, every: f32) -> bool {
        self.clock.is_multiple_of(self.ticks(every))
    }

    /// Every handle that has ever been in use, so that a loop can change the bodies.
    pub fn slots(&self) -> impl Iterator<Item = Slot> + use<> {
        (0..self.hot.len() as u32).map(Slot)
    }

    #[inline]
    pub fn body(&self, m: Slot) -> &Body {
        &self.hot[m.index()]
    }

    #[inline]
    pub fn body_mut(&mut self, m: Slot) -> &mut Body {
        &mut self.hot[m.index()]
    }

    #[inline]
    pub fn task(&self, m: Slot) -> &Task {
        &self.tasks[m.index()]
    }

    #[inline]
    pub fn task_mut(&mut self, m: Slot) -> &mut Task {
        &mut self.tasks[m.index()]
    }

    pub fn is_alive(&self, m: Slot) -> bool {
        self.hot.get(m.index()).is_some_and(Body::is_present)
    }

    #[inline]
    pub fn position(&self, m: Slot) -> Vec2 {
        self.body(m).position
    }

    pub fn velocity(&self, m: Slot) -> Vec2 {
        self.body(m).velocity
    }

    #[inline]
    pub fn facing(&self, m: Slot) -> Vec2 {
        let body = self.body(m);
        let target = if body.watches { self.task(m).face } else { None };
        let stare = target.map(|target| self.locate(target) - body.position);
        stare
            .filter(|way| way.length_squared() > 1e-12)
            .unwrap_or_else(|| body.veered(body.heading))
    }

    pub fn definition(&self, m: Slot) -> BodyDef {
        self.task(m).build
    }

    pub fn order(&self, m: Slot) -> &Order {
        &self.task(m).order
    }

    pub fn status(&self, m: Slot) -> Status {
        self.body(m).status
    }

    /// What [`Order::Drive`] was last told.
    pub fn driven(&self, m: Slot) -> Vec2 {
        self.task(m).goal
    }

    #[inline]
    pub fn locate(&self, target: Target) -> Vec2 {
        match target {
            Target::Point(point) => point,
            Target::Body(m) => self.position(m),
        }
    }

    pub fn largest_radius(&self) -> f32 {
        self.largest
    }

    /// The largest radius worth allowing for around `m`, so that one giant slows no search.
    pub fn largest_near(&self, m: Slot) -> f32 {
        self.largest.min(8.0 * self.body(m).radius)
    }

    pub fn is_chasing(&self, m: Slot, quarry: Slot) -> bool {
        self.quarry(m) == Some(quarry)
    }

    /// Whether it is walking to [`Task::goal`], which stays where it is.
    pub fn has_fixed_goal(&self, m: Slot) -> bool {
        match self.task(m).errand() {
            Some(Errand::Return) => true,
            Some(Errand::Shelter(_)) => false,
            _ => matches!(self.order(m), Order::GoTo { .. }),
        }
    }

    pub fn insert(&mut self, at: Vec2, facing: Vec2, build: BodyDef) -> Slot {
        let body = Body::new(at, STRAIGHT, build);
        let m = if let Some(m) = self.free.pop() {
            self.hot[m.index()] = body;
            self.manners[m.index()] = Manner::default();
            self.tasks[m.index()] = Task::new(build);
            self.previous[m.index()] = at;
            m
        } else {
            self.hot.push(body);
            self.manners.push(Manner::default());
            self.tasks.push(Task::new(build));
            self.previous.push(at);
            self.rooms.push(0.0);
            Slot(self.hot.len() as u32 - 1)
        };
        self.largest = self.largest.max(build.radius);
        self.register(m);
        self.set_facing(m, facing);
        self.enrol(m);
        self.place(m, at);
        if self.index.is_outgrown(self.hot.len()) {
            self.survey();
        }
        m
    }

    /// Frees a slot. Whoever names the body must be dealt with first.
    pub fn delete(&mut self, m: Slot) {
        self.finish_quietly(m, Status::Standing);
        self.withdraw(m);
        self.leave_shift(m);
        self.body_mut(m).gait = Gait::Absent;
        self.free.push(m);
    }

    /// Moves a body with no regard for walls or others. The index stays exact.
    pub fn place(&mut self, m: Slot, at: Vec2) {
        (self.body_mut(m).position, self.rooms[m.index()]) = (at, 0.0);
        self.body_mut(m).face_aim();
        self.index.loosen(m, at);
    }

    pub fn set_velocity(&mut self, m: Slot, velocity: Vec2) {
        self.body_mut(m).velocity = velocity;
    }

    pub fn set_facing(&mut self, m: Slot, facing: Vec2) {
        let (body, heading) = (self.body_mut(m), facing.unit());
        if heading != Vec2::ZERO && !body.is_going() {
            (body.heading, body.veer) = (heading, STRAIGHT);
        }
    }

    pub fn set_status(&mut self, m: Slot, status: Status) {
        self.body_mut(m).status = status;
    }

    /// Sets a body going. Its gait and speed change only here and in [`Bodies::rest`], because
    /// the index must hear of them.
    #[inline]
    pub fn set_gait(&mut self, m: Slot, gait: Gait, speed: f32) {
        let body = &mut self.hot[m.index()];
        if speed > body.speed || body.gait == Gait::Rest {
            self.index.loosen(m, body.position);
        }
        (body.gait, body.speed, body.velocity) = (gait, speed, body.velocity.capped(speed));
        let is_too_fast = speed * LOOK_INTERVAL.max(self.dt) > MAX_LOOK_TRAVEL * body.radius;
        body.avoids = self.tasks[m.index()].build.avoid && !is_too_fast;
        // A walker that is given a new goal holds for less than a tick, and goes on dodging.
        if !body.looks() && gait != Gait::Hold {
            body.veer = STRAIGHT;
        }
    }

    /// The pace at which it moves when no order says.
    pub fn own_speed(&self, m: Slot) -> f32 {
        let build = self.definition(m);
        if build.speed > 0.0 { build.speed } else { SHUFFLE * build.radius }
    }

    /// Makes a resting body notice its surroundings until the next look.
    pub fn wake(&mut self, m: Slot) {
        if self.body(m).gait == Gait::Rest {
            self.set_gait(m, Gait::Hold, self.own_speed(m));
        }
        self.body_mut(m).attend = true;
    }

    /// Stops a body dead, and drops whatever it was doing about its order.
    pub fn rest(&mut self, m: Slot, status: Status) {
        self.drop_plans(m);
        let manner = &mut self.manners[m.index()];
        (manner.rank_until, manner.giving_until, manner.barges) = (0, 0, false);
        let piled = self.clock < manner.piled_until;
        let body = self.body_mut(m);
        (body.heading, body.veer) = (body.veered(body.heading).unit(), STRAIGHT);
        (body.gait, body.speed, body.velocity) = (Gait::Rest, 0.0, Vec2::ZERO);
        (body.status, body.ruffled, body.pressed) = (status, false, false);
        if piled {
            self.wake(m);
        }
    }

    pub fn drop_plans(&mut self, m: Slot) {
        let task = self.task_mut(m);
        task.route = Vec::new();
        (task.need, task.errand, task.post, task.turn) = (None, None, None, None);
        (task.beyond, task.homing, task.scouts) = (0.0, false, false);
        let manner = &mut self.manners[m.index()];
        (manner.course, manner.gathers) = (Vec2::ZERO, false);
        let body = self.body_mut(m);
        (body.routed, body.guided) = (false, false);
    }

    pub fn set_guide(&mut self, m: Slot, guide: Option<Vec2>) {
        self.body_mut(m).guided = guide.is_some();
        self.manners[m.index()].guide = guide.unwrap_or_default();
    }

    /// Asks the planner. A body that asks again keeps its place in the queue.
    pub fn request(&mut self, m: Slot, need: Need) {
        let task = self.task_mut(m);
        task.need = Some(need);
        if !std::mem::replace(&mut task.queued, true) {
            self.queue.push_back(self.identity(m));
        }
    }

    pub fn emit(&mut self, event: MotionEvent) {
        self.events.push(event);
    }

    /// Ends an order with `Arrived`, `Unreachable` or `Blocked`, and reports it.
    pub fn finish(&mut self, m: Slot, ending: Status) {
        self.finish_quietly(m, ending);
        self.emit(match ending {
            Status::Arrived => MotionEvent::Arrived(m),
            Status::Blocked => MotionEvent::Blocked(m),
            _ => MotionEvent::Unreachable(m),
        });
    }

    pub fn finish_quietly(&mut self, m: Slot, status: Status) {
        self.assign(m, |task| task.order = Order::Stand);
        if self.body(m).gait > Gait::Rest {
            self.rest(m, status);
        }
        self.set_status(m, status);
    }

    /// The bodies whose centres are within `range`, oldest first.
    pub fn around(&self, at: Vec2, range: f32) -> SmallVec<[Slot; 16]> {
        let mut found = SmallVec::new();
        self.index.within(&self.hot, at, range, |m, _| found.push(m));
        found.sort_unstable_by_key(|&m| self.birth(m));
        found
    }

    /// Those of [`Bodies::around`] a body that it could meet, without itself.
    pub fn neighbours(&self, m: Slot, range: f32, nav: &NavGrid) -> SmallVec<[Slot; 16]> {
        let mut found = self.around(self.position(m), range);
        found.retain(|&mut it| it != m && self.can_meet(m, it, nav));
        found
    }

    /// Whether there is a way between two close bodies. If not, neither may affect the other.
    #[inline]
    pub fn can_meet(&self, a: Slot, b: Slot, nav: &NavGrid) -> bool {
        !are_walled_apart(nav, self.body(a), self.body(b), self.dt)
    }
}

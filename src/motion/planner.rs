//! Finding routes: a fair queue, a budget of work for each tick, and one field for many walkers.

use serde::{Deserialize, Serialize};

use super::bodies::Bodies;
use super::body::{Errand, Gait, Need};
use super::tuning::{
    FIELD_CELLS_EACH, LAUNCH_WORK, LOOK_INTERVAL, PLAN_BUDGET, PLAN_BUDGET_EACH, REQUEST_WORK,
    WALL_GIVE,
};
use super::{MotionEvent, Order, Slot, Status, detour, escape, refuge, walls};
use crate::map::Cell;
use crate::math::Vec2;
use crate::nav::{Agent, NavGrid, Path, Search, simplify_path};

/// The most walkers served from one field, which bounds the work of one turn.
const MOST_SHARERS: usize = 512;

/// Ticks of work that one long search can borrow.
const MOST_DEBT: i64 = 30;

/// What a walker needs a route to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trip {
    pub who: Slot,
    pub agent: Agent,
    pub from: Cell,
    pub to: Cell,
    /// The goal itself, and how far short of it the walk may end.
    pub end: Vec2,
    pub reach: f32,
    /// Whether its reach is long enough to go through a wall.
    pub needs_view: bool,
    pub radius: f32,
}

impl Trip {
    pub fn of(bodies: &Bodies, nav: &NavGrid, m: Slot) -> Self {
        let task = bodies.task(m);
        let end = match (task.errand(), task.post, &task.order) {
            (Some(Errand::Shelter(_)), ..) => {
                task.route.first().copied().unwrap_or(bodies.body(m).aim)
            }
            (_, Some(post), _) => post,
            (.., &Order::GoTo { to, .. }) => to,
            (.., &Order::Follow { who, .. }) => bodies.position(who),
            _ => bodies.position(m),
        };
        let (from, to) = (nav.grid().cell_at(bodies.position(m)), nav.grid().cell_at(end));
        let (agent, reach, radius) = (bodies.agent(m, nav), bodies.pace(m).1, task.build.radius);
        let needs_view = reach > 0.0 && task.order.has_reach();
        Self { who: m, agent, from, to, end, reach, needs_view, radius }
    }

    /// Whether the walker can go without a route.
    pub fn is_straight(&self, bodies: &Bodies, nav: &NavGrid) -> bool {
        let body = bodies.body(self.who);
        let short = self.end - (self.end - body.position).capped(self.reach);
        (short == body.position || walls::is_straight(nav, body.position, short, body.radius))
            && self.is_in_view(nav, short)
    }

    /// Where to aim from the last cell of a path, and how far short to stop. A goal too near a wall
    /// is met as nearly as the body's size allows.
    fn last_leg(&self, nav: &NavGrid, last: Vec2) -> (Vec2, f32) {
        let (short, radius) = (self.end - (self.end - last).capped(self.reach), self.radius);
        let blocks = |tile| !self.agent.enters(tile);
        let is_clear = |place: &Vec2, radius| {
            walls::first_obstacle(nav, last, *place, radius, blocks).is_none()
        };
        if is_clear(&short, radius - WALL_GIVE) && self.is_in_view(nav, short) {
            return (self.end, self.reach);
        }
        let within_reach = (self.reach > 0.0).then(|| self.close_in(nav, last)).flatten();
        let eased =
            || walls::ease_out(nav, short, radius).filter(|place| is_clear(place, 0.5 * radius));
        (within_reach.or_else(eased).unwrap_or(last), 0.0)
    }

    /// Sets the walker off along a path's corners.
    pub fn start(&self, bodies: &mut Bodies, nav: &NavGrid, corners: &[Cell], wary: bool) {
        let m = self.who;
        let points: Vec<Vec2> =
            corners.iter().map(|&cell| nav.waypoint(cell, self.agent)).collect();
        let last_leg = points.last().map(|&last| self.last_leg(nav, last));
        let (end, stop) = last_leg.unwrap_or((self.end, self.reach));
        let follows = matches!(bodies.order(m), Order::Follow { .. });
        let task = bodies.task_mut(m);
        let is_news = matches!(task.need.take(), Some(Need::Reroute | Need::Detour));
        let on_errand = task.post.is_some() || matches!(task.errand(), Some(Errand::Shelter(_)));
        (task.wary, task.homing) = (wary, follows && !on_errand && corners.is_empty());
        if !on_errand {
            task.goal = self.end;
        }
        if std::mem::take(&mut task.scouts) {
            bodies.renew_patience(m);
        }
        bodies.launch(m, nav, &points, end, stop);
        if is_news && !on_errand {
            bodies.emit(MotionEvent::Repathed { who: m, length: bodies.remaining(m) });
        }
    }
}

/// The work that may still be done in this tick. A search is never cut short, so it may go into
/// debt, which later ticks repay.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Planner {
    balance: i64,
}

impl Planner {
    pub fn begin_tick(&mut self, bodies: &Bodies) {
        let budget = PLAN_BUDGET + PLAN_BUDGET_EACH * (bodies.hot.len() - bodies.free.len()) as i64;
        // A tick with a look in it is already the longest.
        let is_busy = bodies.is_time(LOOK_INTERVAL) && bodies.ticks(LOOK_INTERVAL) > 1;
        self.balance =
            self.balance.clamp(-MOST_DEBT * budget, 0) + if is_busy { PLAN_BUDGET } else { budget };
    }

    pub fn has_time(&self) -> bool {
        self.balance > 0
    }

    pub fn charge(&mut self, work: impl Into<i64>) {
        self.balance -= work.into();
    }

    pub fn serve(&mut self, bodies: &mut Bodies, nav: &mut NavGrid) {
        let mut waiting = None;
        while self.has_time() {
            let Some(it) = bodies.queue.pop_front() else { return };
            let Some(m) = bodies.find(it) else { continue };
            bodies.task_mut(m).queued = false;
            let Some(need) = bodies.task(m).need else { continue };
            self.charge(REQUEST_WORK);
            let flees = matches!(bodies.order(m), Order::Flee { .. })
                && bodies.task(m).errand().is_none_or(|errand| errand == Errand::Yield)
                && bodies.task(m).post.is_none();
            match need {
                Need::Refuge(from) => self.charge(refuge::plan(bodies, nav, m, from)),
                _ if flees => self.charge(escape::flee(bodies, nav, m)),
                Need::Detour => self.charge(detour::plan(bodies, nav, m)),
                Need::Route | Need::Reroute => {
                    self.route(bodies, nav, Trip::of(bodies, nav, m), &mut waiting)
                }
            }
        }
    }

    fn route(
        &mut self,
        bodies: &mut Bodies,
        nav: &mut NavGrid,
        trip: Trip,
        waiting: &mut Option<Waiting>,
    ) {
        if trip.is_straight(bodies, nav) {
            return trip.start(bodies, nav, &[], false);
        }
        if nav.connected(trip.from, trip.to, trip.agent) {
            let waiting = waiting.get_or_insert_with(|| Waiting::of(bodies, nav, self.balance));
            self.share_field(bodies, nav, trip, waiting);
        } else if trip.reach == 0.0 {
            return bodies.end_walk(trip.who, Status::Unreachable);
        }
        if bodies.task(trip.who).need.is_some() {
            let (path, work) = trip.find_path(nav, &Search::by(trip.agent));
            self.charge(work);
            self.charge(LAUNCH_WORK);
            match path.as_ref().map(Path::corners) {
                Some(corners) => trip.start(bodies, nav, corners, false),
                None => bodies.end_walk(trip.who, Status::Unreachable),
            }
        }
    }

    /// Serves `first` and the others who wait for the same goal from one field, if that is cheaper.
    fn share_field(
        &mut self,
        bodies: &mut Bodies,
        nav: &mut NavGrid,
        first: Trip,
        waiting: &Waiting,
    ) {
        let mut trips = sharers(bodies, nav, first, waiting);
        trips.retain(|trip| {
            let is_straight = trip.who != first.who && trip.is_straight(bodies, nav);
            if is_straight {
                trip.start(bodies, nav, &[], false);
            }
            self.charge(REQUEST_WORK);
            !is_straight
        });
        let span =
            |trip: &Trip| trip.from.x.abs_diff(trip.to.x).max(trip.from.y.abs_diff(trip.to.y));
        let most = 2.0 * f64::from(trips.iter().map(span).max().unwrap_or(0)) + 16.0;
        let map = f64::from(nav.grid().width()) * f64::from(nav.grid().height());
        let affordable = FIELD_CELLS_EACH * trips.len() as f64;
        if trips.len() < 2 || map.min(3.0 * most * most) > affordable {
            return;
        }
        let most = (map > 0.25 * affordable).then_some(most);
        let field = nav.flow_field(&[first.to], most, &Search::by(first.agent));
        self.charge(field.work());
        for trip in trips {
            let start = nav.start_cell(trip.from, trip.agent);
            let cells = start.map(|cell| field.follow_field(cell)).unwrap_or_default();
            self.charge(LAUNCH_WORK + cells.len() as i64);
            if !cells.is_empty() {
                trip.start(bodies, nav, &simplify_path(&cells), false);
            }
        }
    }
}

/// The walkers in the queue by the cell of their goal, and then in the order that they asked.
struct Waiting(Vec<(Cell, Slot)>);

impl Waiting {
    /// It leaves out those too far back to be served with `work`.
    fn of(bodies: &Bodies, nav: &NavGrid, work: i64) -> Self {
        let count = MOST_SHARERS.max((work / REQUEST_WORK) as usize);
        let goal = |m| match *bodies.order(m) {
            Order::GoTo { to, .. } => Some((nav.grid().cell_at(to), m)),
            _ => None,
        };
        let alive = bodies.queue.iter().take(count).filter_map(|&it| bodies.find(it));
        let mut all: Vec<_> = alive.filter_map(goal).collect();
        all.sort_by_key(|&(cell, _)| cell);
        Self(all)
    }

    fn bound_for(&self, goal: Cell) -> impl Iterator<Item = Slot> {
        let first = self.0.partition_point(|&(cell, _)| cell < goal);
        self.0[first..].iter().take_while(move |&&(cell, _)| cell == goal).map(|&(_, m)| m)
    }
}

/// `first`, with the other chasers of its quarry or the others in the queue with its goal, if they
/// have a way there.
fn sharers(bodies: &Bodies, nav: &mut NavGrid, first: Trip, waiting: &Waiting) -> Vec<Trip> {
    let alike = |m: Slot| {
        let task = bodies.task(m);
        let waits = matches!(task.need, Some(Need::Route | Need::Reroute)) && m != first.who;
        let walks = matches!(task.order, Order::GoTo { .. } | Order::Follow { .. });
        let trip = (waits && walks && bodies.body(m).gait > Gait::Rest)
            .then(|| Trip::of(bodies, nav, m))?;
        let is_alike = trip.to == first.to && trip.agent == first.agent;
        (is_alike && nav.connected(trip.from, trip.to, trip.agent)).then_some(trip)
    };
    let mut trips = vec![first];
    match *bodies.order(first.who) {
        Order::Follow { who, .. } => {
            trips.extend(bodies.watchers_of(who).filter_map(alike).take(MOST_SHARERS))
        }
        _ => trips.extend(waiting.bound_for(first.to).filter_map(alike).take(MOST_SHARERS)),
    }
    trips
}

//! Finding routes: a fair queue, a budget of work for each tick, and one field for many walkers.

use serde::{Deserialize, Serialize};

use super::trip::Trip;
use super::way::{Backlog, Way, span};
use super::{arrival, detour, escape, refuge};
use crate::map::Cell;
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::path_state::{Diversion, PathRequest};
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{Order, Status};
use crate::motion::slot::Slot;
use crate::motion::top_down::walk;
use crate::motion::tuning::{
    AVOIDANCE_INTERVAL, FIELD_CELLS_EACH, FIELD_WORK, LAUNCH_WORK, PLAN_BUDGET, PLAN_BUDGET_EACH,
    REQUEST_WORK,
};
use crate::nav::{NavGrid, Search};

/// The most walkers served from one field, which bounds the work of one turn.
const MOST_SHARERS: usize = 512;

/// Ticks of work that one long search can borrow.
const MOST_DEBT: i64 = 30;

/// The work that may still be done in this tick. The last search may take it into debt, which later
/// ticks repay.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Planner {
    balance: i64,
    backlog: Backlog,
}

impl Planner {
    pub fn begin_tick(&mut self, bodies: &Bodies) {
        let budget = tick_budget(bodies);
        // A tick with an avoidance pass in it is already the longest.
        let is_busy = bodies.clock().is_time(AVOIDANCE_INTERVAL)
            && bodies.clock().ticks(AVOIDANCE_INTERVAL) > 1;
        self.balance =
            self.balance.clamp(-MOST_DEBT * budget, 0) + if is_busy { PLAN_BUDGET } else { budget };
    }

    pub fn has_time(&self) -> bool {
        self.balance > 0
    }

    pub fn charge(&mut self, work: impl Into<i64>) {
        self.balance -= work.into();
    }

    /// The work that one field may take.
    pub(super) fn field_budget(bodies: &Bodies, nav: &NavGrid) -> u32 {
        let share = (tick_budget(bodies) / 2).clamp(PLAN_BUDGET, FIELD_WORK.into());
        if nav.is_large() { share as u32 } else { FIELD_WORK }
    }

    pub fn serve(&mut self, bodies: &mut Bodies, nav: &mut NavGrid) {
        let mut waiting = None;
        self.backlog.note(bodies.requests().len());
        while self.has_time() {
            let Some(it) = bodies.pop_request() else { return self.backlog.note(0) };
            let Some(slot) = bodies.find(it) else { continue };
            bodies.path_state_mut(slot).queued = false;
            let Some(request) = bodies.path_state(slot).request else { continue };
            self.charge(REQUEST_WORK);
            let flees = matches!(bodies.order(slot), Order::Flee { .. })
                && bodies
                    .path_state(slot)
                    .diversion()
                    .is_none_or(|diversion| diversion == Diversion::Yield)
                && bodies.path_state(slot).post.is_none();
            match request {
                PathRequest::Refuge(from) => self.charge(refuge::plan(bodies, nav, slot, from)),
                _ if flees => self.charge(escape::flee(bodies, nav, slot)),
                PathRequest::Detour => self.charge(detour::plan(bodies, nav, slot)),
                PathRequest::Route | PathRequest::Reroute => {
                    self.route(bodies, nav, Trip::of(bodies, nav, slot), &mut waiting)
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
        if trip.needs_no_route(bodies, nav) {
            return trip.start(bodies, nav, None, false);
        }
        let way = if nav.connected(trip.from, trip.to, trip.agent) {
            if !bodies.path_state(trip.who).plans_alone {
                let waiting = waiting.get_or_insert_with(|| Waiting::of(bodies, nav, self.balance));
                self.share_field(bodies, nav, trip, waiting);
            }
            if bodies.path_state(trip.who).request.is_none() {
                return;
            }
            self.way_to(bodies, nav, trip, trip.to)
        } else if trip.reach > 0.0 {
            self.way_within_reach(bodies, nav, trip)
        } else {
            return self.fall_short(bodies, nav, trip);
        };
        self.charge(LAUNCH_WORK);
        match way {
            Some(Way { path, beyond, .. }) => {
                Trip { beyond, ..trip }.start(bodies, nav, Some(&path), false)
            }
            None => self.fall_short(bodies, nav, trip),
        }
    }

    /// A way to a cell that the walker can get to. The walker keeps its itinerary.
    fn way_to(
        &mut self,
        bodies: &mut Bodies,
        nav: &mut NavGrid,
        trip: Trip,
        to: Cell,
    ) -> Option<Way> {
        let is_on_order = walk::is_on_order(bodies, trip.who);
        let kept = &mut bodies.path_state_mut(trip.who).itinerary;
        let (way, work) =
            Way::find(nav, (trip.from, to, trip.agent), self.backlog.effort(nav), kept.as_deref());
        self.charge(work);
        let mut way = way?;
        if is_on_order || way.beyond.is_some() {
            *kept = way.itinerary.take();
        }
        Some(way)
    }

    /// For a walker that cannot get to its goal's cell, but may get near enough.
    fn way_within_reach(
        &mut self,
        bodies: &mut Bodies,
        nav: &mut NavGrid,
        trip: Trip,
    ) -> Option<Way> {
        let budget = self.backlog.effort(nav).budget;
        let (path, work) = trip.find_path(nav, &Search { budget, ..Search::by(trip.agent) });
        self.charge(work);
        if path.is_some() || budget.is_none_or(|budget| work <= budget) {
            return path.map(Way::whole);
        }
        let (ends, work) = trip.approaches(nav);
        self.charge(work);
        let end = ends.into_iter().min_by_key(|&end| (span(end, trip.to), end))?;
        self.way_to(bodies, nav, trip, end)
    }

    /// For a walker that has no way to its goal.
    fn fall_short(&mut self, bodies: &mut Bodies, nav: &mut NavGrid, trip: Trip) {
        let (cell, work) = trip.nearest_cell(bodies, nav);
        self.charge(work);
        match cell.and_then(|cell| self.way_to(bodies, nav, trip, cell)) {
            Some(Way { path, beyond, .. }) => {
                Trip { beyond, ..trip }.start_towards(bodies, nav, &path)
            }
            None => arrival::end_walk(bodies, trip.who, Status::Unreachable),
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
            let is_straight = trip.who != first.who && trip.needs_no_route(bodies, nav);
            if is_straight {
                trip.start(bodies, nav, None, false);
            }
            bodies.path_state_mut(trip.who).plans_alone = nav.is_large();
            self.charge(REQUEST_WORK);
            !is_straight
        });
        let farthest = trips.iter().map(|trip| span(trip.from, trip.to)).max();
        let most = 2.0 * f64::from(farthest.unwrap_or(0)) + 16.0;
        let map = f64::from(nav.grid().width()) * f64::from(nav.grid().height());
        let affordable = FIELD_CELLS_EACH * trips.len() as f64;
        if trips.len() < 2 || map.min(3.0 * most * most) > affordable {
            return;
        }
        let most = (map > 0.25 * affordable).then_some(most);
        let budget = Some(Self::field_budget(bodies, nav));
        let field =
            nav.flow_field(&[first.to], most, &Search { budget, ..Search::by(first.agent) });
        self.charge(field.work());
        for trip in trips {
            let start = nav.start_cell(trip.from, trip.agent);
            let path = start.and_then(|cell| field.path_from(cell));
            self.charge(LAUNCH_WORK + path.as_ref().map_or(0, |path| path.cells().len()) as i64);
            if path.is_some() {
                trip.start(bodies, nav, path.as_ref(), false);
            }
        }
    }
}

fn tick_budget(bodies: &Bodies) -> i64 {
    PLAN_BUDGET + PLAN_BUDGET_EACH * bodies.registry().count() as i64
}

/// The walkers in the queue by the cell of their goal, and then in the order that they asked.
struct Waiting {
    /// A goal's [`key`](Self::key) above a place in `walkers`. Plain numbers sort fastest.
    sorted: Vec<u64>,
    walkers: Vec<Slot>,
}

impl Waiting {
    /// It leaves out those too far back to be served with `work`.
    fn of(bodies: &Bodies, nav: &NavGrid, work: i64) -> Self {
        let count = MOST_SHARERS.max((work / REQUEST_WORK) as usize);
        let goal = |slot| match *bodies.order(slot) {
            Order::GoTo { to, .. } => Some((nav.grid().cell_at(to), slot)),
            _ => None,
        };
        let alive = bodies.requests().take(count).filter_map(|it| bodies.find(it));
        let entry = |((cell, slot), place): (_, u64)| (Self::key(cell) << u32::BITS | place, slot);
        let (mut sorted, walkers): (Vec<_>, _) = alive.filter_map(goal).zip(0..).map(entry).unzip();
        sorted.sort_unstable();
        Self { sorted, walkers }
    }

    /// Different for each cell of a grid.
    fn key(cell: Cell) -> u64 {
        u64::from(cell.y as u16) << u16::BITS | u64::from(cell.x as u16)
    }

    fn bound_for(&self, goal: Cell) -> impl Iterator<Item = Slot> {
        let [first, end] = [Self::key(goal), Self::key(goal) + 1]
            .map(|key| self.sorted.partition_point(|entry| entry >> u32::BITS < key));
        self.sorted[first..end].iter().map(|&entry| self.walkers[entry as u32 as usize])
    }
}

/// `first`, with the other chasers of its quarry or the others in the queue with its goal, if they
/// have a way there.
fn sharers(bodies: &Bodies, nav: &mut NavGrid, first: Trip, waiting: &Waiting) -> Vec<Trip> {
    let alike = |slot: Slot| {
        let path = bodies.path_state(slot);
        let waits = matches!(path.request, Some(PathRequest::Route | PathRequest::Reroute))
            && !path.plans_alone
            && slot != first.who;
        let walks = matches!(bodies.order(slot), Order::GoTo { .. } | Order::Follow { .. });
        let trip = (waits && walks && bodies.body(slot).locomotion > Locomotion::Rest)
            .then(|| Trip::of(bodies, nav, slot))?;
        let is_alike = trip.to == first.to && trip.agent == first.agent;
        (is_alike && nav.connected(trip.from, trip.to, trip.agent)).then_some(trip)
    };
    let mut trips = vec![first];
    match *bodies.order(first.who) {
        Order::Follow { who, .. } => {
            trips.extend(bodies.orders().watchers_of(who).filter_map(alike).take(MOST_SHARERS))
        }
        _ => trips.extend(waiting.bound_for(first.to).filter_map(alike).take(MOST_SHARERS)),
    }
    trips
}

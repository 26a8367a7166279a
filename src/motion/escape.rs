//! Choosing somewhere to get away to: from a threat, or out of another walker's way.

use super::bodies::Bodies;
use super::body::{Errand, Gait, Need};

use super::planner::Trip;
use super::tuning::{DETOUR_WORK, FLEE_EFFORT, FLEE_MARGIN, MAX_FILL};
use super::{Mover, Order, Status, walls};
use crate::map::Cell;
use crate::math::Vec2;
use crate::nav::{ExtraCost, NavGrid, Search};

/// The extra cost, in cells, of a cell beside the threat, or under the body to make way for.
const PASSING_COST: f32 = 6.0;

/// Radii within which a refuge is sought.
const REFUGE_RANGE: f32 = 60.0;

/// A test for the cells within `range` of `centre`, which does not borrow the grid.
fn circle(nav: &NavGrid, centre: Vec2, range: f32) -> impl Fn(Cell) -> bool + use<> {
    let (origin, size) = (nav.grid().centre(Cell::new(0, 0)), nav.grid().cell_size());
    move |cell| (origin + Vec2::new(cell.x as f32, cell.y as f32) * size).distance(centre) < range
}

fn passing_cost(is_beside: bool) -> ExtraCost {
    ExtraCost::new(if is_beside { PASSING_COST } else { 0.0 }).unwrap_or_default()
}

/// Starts a walk to a cell that a fill with `search` has reached. Returns the work.
fn go(bodies: &mut Bodies, nav: &mut NavGrid, trip: Trip, to: Cell, search: &Search<'_>) -> u32 {
    let trip = Trip { to, end: nav.waypoint(to, trip.agent), reach: 0.0, ..trip };
    let goal = trip.goal(nav);
    match nav.find_path(trip.from, goal, search).path() {
        Some(path) => trip.start(bodies, nav, path.corners(), true),
        None => bodies.end_walk(trip.who, Status::Unreachable),
    }
    nav.last_work()
}

/// Sends a fleeing body to the place that puts most walking between it and the threat, for the
/// least of its own. It looks well beyond safety, so a way out beats a near corner.
pub(super) fn flee(bodies: &mut Bodies, nav: &mut NavGrid, m: Mover) -> u32 {
    let Order::Flee { from, distance, .. } = *bodies.order(m) else { return 0 };
    let (at, threat, radius) = (bodies.position(m), bodies.locate(from), bodies.body(m).radius);
    let trip = Trip::of(bodies, nav, m);
    let away = if at == threat { bodies.body(m).heading } else { (at - threat).unit() };
    let open = threat + away * (2.0 * FLEE_MARGIN * distance);
    let is_jammed = bodies.task_mut(m).need.replace(Need::Route) == Some(Need::Detour);
    let mut work = 0;
    if !is_jammed && walls::is_straight(nav, at, open, radius) {
        Trip { end: open, ..trip }.start(bodies, nav, &[], false);
    } else {
        let size = nav.grid().cell_size();
        let horizon = f64::from(2.0 * distance / size + 2.0).min(MAX_FILL);
        let is_beside = circle(nav, threat, (0.6 * at.distance(threat)).max(3.0 * radius));
        let extra = |cell| passing_cost(is_beside(cell));
        let plain = Search { budget: Some(DETOUR_WORK), ..Search::by(trip.agent) };
        let search = Search { extra_cost: Some(&extra), ..plain };
        let mine = nav.flood_fill(trip.from, Some(horizon), &search);
        let its = nav.flood_fill(nav.grid().cell_at(threat), Some(1.5 * horizon), &plain);
        let worth = |&(cell, cost): &(Cell, f64)| {
            let as_the_crow_flies =
                f64::from(nav.waypoint(cell, trip.agent).distance(threat) / size);
            let on_foot = its.cost_at(cell).unwrap_or(1.5 * horizon);
            0.7 * on_foot + 0.3 * as_the_crow_flies - FLEE_EFFORT * cost
        };
        let cells = mine.iter().filter(|&(cell, _)| !nav.grid().tile(cell).end_only);
        let best = cells.map(|it| (worth(&it), it)).max_by(|a, b| a.0.total_cmp(&b.0));
        work = mine.work() + its.work() + 4 * mine.reached_count() as u32;
        match best {
            Some((_, (cell, cost))) if cost > 0.0 => work += go(bodies, nav, trip, cell, &search),
            _ => bodies.rest(m, Status::Stuck),
        }
    }
    let clock = bodies.clock;
    let task = bodies.task_mut(m);
    (task.goal, task.planned_at, task.patience.best) = (threat, clock, f32::MAX);
    work
}

/// Sends `m` to the nearest free place that is off the route of `walker`. If that lies behind the
/// walker, as in a dead end, `m` outranks it until it gets there. Returns the work.
pub(super) fn shelter(bodies: &mut Bodies, nav: &mut NavGrid, m: Mover, walker: Mover) -> u32 {
    let clock = bodies.clock;
    let task = bodies.task_mut(m);
    (task.need, task.planned_at) = (None, clock);
    if task.errand() != Some(Errand::Yield) || !bodies.is_under_way(walker) {
        return 0;
    }
    let (me, it, trip) = (bodies.body(m), bodies.body(walker), Trip::of(bodies, nav, m));
    let (its_place, touch) = (it.position, me.radius + it.radius);
    let berth = touch.max(0.75 * nav.grid().cell_size());
    let (is_beside, is_at_goal) =
        (circle(nav, its_place, berth), circle(nav, Trip::of(bodies, nav, walker).end, berth));
    // Beyond the place where the walker will stand, `m` would be shut in.
    let shuts_in = |cell| bodies.has_fixed_goal(walker) && cell != trip.from && is_at_goal(cell);
    let extra = |cell| passing_cost(is_beside(cell));
    let search =
        Search { extra_cost: Some(&extra), budget: Some(DETOUR_WORK), ..Search::by(trip.agent) };
    let (refuge, mut work) =
        find_refuge(bodies, nav, &trip, walker, &Search { end_only: Some(&shuts_in), ..search });
    let Some(refuge) = refuge else { return work };
    let task = bodies.task_mut(m);
    (task.errand, task.turn) = (Some((Errand::Shelter(walker), clock)), None);
    work += go(bodies, nav, trip, refuge, &search);
    if bodies.body(m).gait == Gait::Walk && bodies.distance_to_way(m, its_place) < 0.7 * touch {
        bodies.set_rank(m, bodies.rank(m).topped(m));
    }
    work
}

/// The cheapest cell that is clear of the walker's way, and that nobody stands on or is making for.
fn find_refuge(
    bodies: &Bodies,
    nav: &mut NavGrid,
    trip: &Trip,
    walker: Mover,
    search: &Search<'_>,
) -> (Option<Cell>, u32) {
    let (me, mut work) = (bodies.body(trip.who), 0);
    let taken: Vec<(Vec2, f32)> =
        (bodies.around(me.position, REFUGE_RANGE * me.radius).into_iter())
            .filter(|&it| it != trip.who && (!bodies.body(it).is_going() || bodies.is_away(it)))
            .filter_map(|it| Some((bodies.way(it).last()?, bodies.body(it).radius + me.radius)))
            .collect();
    let range = f64::from(REFUGE_RANGE * me.radius / nav.grid().cell_size()).clamp(24.0, MAX_FILL);
    for most in [0.2 * range, range] {
        let fill = nav.flood_fill(trip.from, Some(most), search);
        work += fill.work() + (8 + taken.len() as u32 / 8) * fill.reached_count() as u32;
        let is_clear = |&(cell, _): &(Cell, f64)| {
            let place = nav.waypoint(cell, trip.agent);
            bodies.distance_to_way(walker, place) > 1.05 * (me.radius + bodies.body(walker).radius)
                && !nav.grid().tile(cell).end_only
                && taken.iter().all(|&(other, touch)| other.distance(place) >= touch)
        };
        if let Some((cell, _)) = fill.iter().find(is_clear) {
            return (Some(cell), work);
        }
    }
    (None, work)
}

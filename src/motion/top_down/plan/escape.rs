//! Choosing where to flee.

use super::arrival;
use super::trip::Trip;
use crate::map::Cell;
use crate::math::Vec2;
use crate::motion::bodies::path_state::PathRequest;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{Order, Status};
use crate::motion::slot::Slot;
use crate::motion::top_down::collide::walls;
use crate::motion::tuning::{DETOUR_WORK, FLEE_EFFORT, FLEE_MARGIN, MAX_FILL};
use crate::nav::{ExtraCost, NavGrid, Search};

/// The extra cost, in cells, of a cell beside the threat.
const PASSING_COST: f32 = 6.0;

/// A test for the cells within `range` of `centre`, which does not borrow the grid.
pub(crate) fn circle(nav: &NavGrid, centre: Vec2, range: f32) -> impl Fn(Cell) -> bool + use<> {
    let (origin, size) = (nav.grid().centre(Cell::new(0, 0)), nav.grid().cell_size());
    move |cell| (origin + Vec2::new(cell.x as f32, cell.y as f32) * size).distance(centre) < range
}

/// Starts a walk to a cell that a fill with `search` has reached. Returns the work.
pub(crate) fn go(
    bodies: &mut Bodies,
    nav: &mut NavGrid,
    trip: Trip,
    to: Cell,
    search: &Search<'_>,
) -> u32 {
    let trip =
        Trip { to, end: nav.waypoint(to, trip.agent), reach: 0.0, needs_view: false, ..trip };
    let (path, work) = trip.find_path(nav, search);
    match path {
        Some(path) => trip.start(bodies, nav, Some(&path), true),
        None => arrival::end_walk(bodies, trip.who, Status::Unreachable),
    }
    work
}

/// Sends a fleeing body to the place that puts most walking between it and the threat, for the
/// least of its own. It looks well beyond safety, so a way out beats a near corner.
pub(crate) fn flee(bodies: &mut Bodies, nav: &mut NavGrid, slot: Slot) -> u32 {
    let Order::Flee { from, distance, .. } = *bodies.order(slot) else { return 0 };
    let (at, threat, radius) =
        (bodies.position(slot), bodies.locate(from), bodies.body(slot).radius);
    let trip = Trip::of(bodies, nav, slot);
    let away = if at == threat { bodies.body(slot).heading } else { (at - threat).unit() };
    let open = threat + away * (2.0 * FLEE_MARGIN * distance);
    let is_jammed = bodies.path_state_mut(slot).request.replace(PathRequest::Route)
        == Some(PathRequest::Detour);
    let mut work = 0;
    if !is_jammed && walls::is_straight(nav.ground(trip.agent.terrain), at, open, radius) {
        Trip { end: open, ..trip }.start(bodies, nav, None, false);
    } else {
        let size = nav.grid().cell_size();
        let horizon = f64::from(2.0 * distance / size + 2.0).min(MAX_FILL);
        let is_beside = circle(nav, threat, (0.6 * at.distance(threat)).max(3.0 * radius));
        let passing = ExtraCost::new(PASSING_COST).unwrap_or_default();
        let extra = |cell| if is_beside(cell) { passing } else { ExtraCost::default() };
        let plain = Search { budget: Some(DETOUR_WORK), ..Search::by(trip.agent) };
        let search = Search { extra_cost: Some(&extra), ..plain };
        let mine = nav.flood_fill(trip.from, Some(horizon), &search);
        let its = nav.flood_fill(nav.grid().cell_at(threat), Some(1.5 * horizon), &plain);
        let worth = |&(cell, cost): &(Cell, f64)| {
            let as_the_crow_flies =
                f64::from(nav.waypoint(cell, trip.agent).distance(threat) / size);
            // A threat with a long way round, or none, is still better seen from afar.
            let safest = as_the_crow_flies + 0.5 * horizon;
            let on_foot = its.cost_at(cell).map_or(safest, |cost| cost.min(safest));
            0.7 * on_foot + 0.3 * as_the_crow_flies - FLEE_EFFORT * cost
        };
        let cells = mine.iter().filter(|&(cell, _)| !nav.grid().tile(cell).end_only);
        let best = cells.map(|it| (worth(&it), it)).max_by(|a, b| a.0.total_cmp(&b.0));
        work = mine.work() + its.work() + 4 * mine.reached_count() as u32;
        match best {
            Some((_, (cell, cost))) if cost > 0.0 => work += go(bodies, nav, trip, cell, &search),
            _ => bodies.rest(slot, Status::Stuck),
        }
    }
    let clock = bodies.now();
    let path = bodies.path_state_mut(slot);
    path.planned_target = threat;
    path.planned_at = clock;
    path.patience.best = f32::MAX;
    work
}

//! Another route, for a walker whose own is plugged by bodies.

use rustc_hash::FxHashMap;

use super::trip::Trip;
use crate::map::Cell;
use crate::motion::bodies::store::Bodies;
use crate::motion::partition;
use crate::motion::slot::Slot;
use crate::motion::top_down::collide::walls;
use crate::motion::top_down::walk;
use crate::motion::tuning::{DETOUR_AFTER, DETOUR_WORK, JAM_AFTER, PLUG_COST};
use crate::nav::{ExtraCost, NavGrid, Search};

/// Cells within which a standing fixed body counts as blocking the way (a *plug*), and radii within
/// which a jammed crowd does. A fixed body stays, but a crowd may have cleared by the time that the
/// walker is there.
const FIXED_RANGE: f32 = 48.0;
const CROWD_RANGE: f32 = 12.0;

/// Sends `slot` by a route that touches no plug, or else leaves it on its own. Returns the work.
pub(crate) fn plan(bodies: &mut Bodies, nav: &mut NavGrid, slot: Slot) -> u32 {
    let mut trip = Trip::along_route(bodies, nav, slot);
    let Plugs { cells: mut plugged, is_any_in_the_way, work: looked_at } =
        plugs(bodies, nav, &trip);
    if plugged.get(&trip.from) == Some(&true) {
        trip.from = way_back(bodies, nav, &trip, &plugged).unwrap_or(trip.from);
    }
    plugged.remove(&trip.from);
    plugged.remove(&trip.to);
    let cost = ExtraCost::new(PLUG_COST).unwrap_or_default();
    let extra = |cell| if plugged.contains_key(&cell) { cost } else { ExtraCost::default() };
    let search =
        Search { extra_cost: Some(&extra), budget: Some(DETOUR_WORK), ..Search::by(trip.agent) };
    let (path, work) = trip.find_path(nav, &search);
    let worst =
        path.iter().flat_map(|path| path.cells()).filter_map(|cell| plugged.get(&cell)).max();
    bodies.path_state_mut(slot).patience.is_plugged = worst == Some(&true);
    match path.filter(|_| worst.is_none()) {
        // With no plug to avoid, it is only the route that the walker already has.
        Some(path) if is_any_in_the_way => {
            trip.start(bodies, nav, Some(&path), true);
            let left = walk::remaining(bodies, slot);
            let patience = &mut bodies.path_state_mut(slot).patience;
            patience.best = left;
            patience.detours = patience.detours.saturating_add(1);
        }
        _ => bodies.path_state_mut(slot).request = None,
    }
    work.saturating_add(looked_at)
}

/// The nearest free cell beside a walker that has pressed into a fixed plug's own cell. A route from
/// the plug's cell could lead straight through it.
fn way_back(
    bodies: &Bodies,
    nav: &mut NavGrid,
    trip: &Trip,
    plugged: &FxHashMap<Cell, bool>,
) -> Option<Cell> {
    let steps: Vec<Cell> =
        nav.steps(trip.from, &Search::by(trip.agent)).map(|step| step.0).collect();
    let distance =
        |cell: &Cell| nav.waypoint(*cell, trip.agent).distance(bodies.position(trip.who));
    let nearest = steps.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
    nearest.filter(|cell| plugged.get(cell) != Some(&true))
}

/// The bodies round a walker that are going nowhere.
#[derive(Default)]
struct Plugs {
    /// The cells where it would overlap one, each with whether that body is fixed.
    cells: FxHashMap<Cell, bool>,
    /// Whether one is beside the walker or on its route.
    is_any_in_the_way: bool,
    work: u32,
}

fn plugs(bodies: &Bodies, nav: &NavGrid, trip: &Trip) -> Plugs {
    let (grid, me) = (nav.grid(), bodies.body(trip.who));
    let near = CROWD_RANGE * me.radius;
    let range = near.max(FIXED_RANGE * grid.cell_size());
    // Standing bodies mostly do make room, so they count only at the second try.
    let is_desperate =
        bodies.clock().seconds_since(walk::moved_at(bodies, trip.who)) >= 2.0 * DETOUR_AFTER;
    let mut plugs = Plugs::default();
    bodies.within(me.position, range + bodies.largest_radius(), |who, it| {
        if it.position.distance(me.position) >= range + it.radius
            || bodies.passes_through(trip.who, who)
        {
            return;
        }
        plugs.work += 1;
        let is_jammed = || {
            if it.is_going() {
                bodies.clock().seconds_since(walk::moved_at(bodies, who)) >= JAM_AFTER
            } else {
                is_desperate
            }
        };
        let is_plug = (it.fixed && !it.is_going()) || (me.gap(it) < near && is_jammed());
        if who != trip.who && is_plug && it.position.distance(trip.end) > trip.reach {
            let touch = (me.radius + it.radius).max(0.75 * grid.cell_size());
            plugs.is_any_in_the_way = plugs.is_any_in_the_way
                || walk::distance_to_way(bodies, trip.who, it.position) < me.radius + it.radius
                || (me.gap(it) < near && partition::can_meet(bodies, trip.who, who, nav));
            let under = |&cell: &Cell| nav.waypoint(cell, trip.agent).distance(it.position) < touch;
            for cell in walls::cells_near(grid, it.position, touch + grid.cell_size()).filter(under)
            {
                *plugs.cells.entry(cell).or_default() |= it.fixed && !it.is_going();
            }
        }
    });
    plugs.work += plugs.cells.len() as u32;
    plugs
}

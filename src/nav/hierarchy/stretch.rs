//! The next part of a long way, cell by cell.

use super::Hierarchy;
use super::itinerary::{Itinerary, Refinement, Stop};
use super::layer::{Node, UNIT};
use super::search::ClusterSearch;
use crate::map::Cell;
use crate::nav::cache::Tables;
use crate::nav::direction::{Dir, STRAIGHTS};
use crate::nav::query::{Agent, Goal, Search};
use crate::nav::search::buffers::SearchBuffers;
use crate::nav::search::find::find_path;
use crate::nav::search::path::Path;
use crate::nav::tables::step_table::StepTable;
use crate::nav::tuning::STRETCH_WORK;
use crate::nav::window::Window;

/// The front of a way that is nearly the cheapest.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stretch {
    pub path: Path,
    /// An estimate of the cost from its end to the goal, in cells. `None` if it ends there.
    pub beyond: Option<f32>,
    /// To be given back for the next stretch.
    pub itinerary: Itinerary,
}

/// The next stretch from one cell to another, and the work of finding it. It keeps to `itinerary`
/// if that still serves.
pub(in crate::nav) fn find_stretch(
    (tables, hierarchy): (Tables<'_>, &Hierarchy),
    buffers: &mut SearchBuffers,
    (from, to, agent): (Cell, Cell, Agent),
    itinerary: Option<&Itinerary>,
) -> (Option<Stretch>, u64) {
    let Some(start) = tables.steps.start(from) else { return (None, 1) };
    let [starts, ends] = [Window::at(start), tables.steps.arrivals(to)]
        .map(|cells| clusters_at(hierarchy, tables.steps, cells));
    let search = ClusterSearch::new(hierarchy, tables.steps, tables.hops);
    let mut way = Refinement::new(search, starts, ends, to);
    let mut stretch = |way: &mut Refinement<'_>, aim: usize| {
        let is_last = aim + 1 == way.stops.len();
        let end = if is_last { to } else { way.search.centre(0, way.stops[aim].node) };
        let mut path = walk(tables, buffers, way, aim, (start, end, agent))?;
        let beyond = follow(way, &mut path, aim, is_last);
        let beyond = beyond.map(|left| tables.steps.key().scale.in_cells(left * UNIT) as f32);
        Some(Stretch { path, beyond, itinerary: way.itinerary() })
    };
    let mut resumed =
        |way: &mut Refinement<'_>| way.resume(itinerary?).and_then(|aim| stretch(way, aim));
    let mut found = resumed(&mut way);
    if found.is_some() && way.stops.iter().any(|it| it.height == 0 && way.behind.contains(&it.node))
    {
        way.keeps_stops = true;
        found = resumed(&mut way).or(found);
    }
    (found.or_else(|| way.begin().and_then(|aim| stretch(&mut way, aim))), way.search.work)
}

/// The lowest clusters that hold some cells, or that are beside those of them that are end-only.
fn clusters_at(hierarchy: &Hierarchy, steps: &StepTable, cells: Window) -> Vec<Node> {
    let around = |cell: Cell| {
        let node = steps.node_at(cell);
        let beside = Dir::each(if node.is_open() { 0 } else { node.moves() & STRAIGHTS });
        beside.map(move |dir| dir.go(cell, 1)).chain([cell])
    };
    let all = cells.cells().flat_map(around);
    let mut clusters: Vec<_> = all.filter_map(|cell| hierarchy.cluster_at(steps, cell)).collect();
    clusters.sort_unstable();
    clusters.dedup();
    clusters
}

/// A path to the stop at `aim`. A search that proves long, as one does that must cross very costly
/// ground, is made again within the clusters on the way. So is one that must not lead back.
fn walk(
    tables: Tables<'_>,
    buffers: &mut SearchBuffers,
    way: &mut Refinement<'_>,
    aim: usize,
    (start, end, agent): (Cell, Cell, Agent),
) -> Option<Path> {
    let mut find = |options: &Search<'_>, total: &mut u64| {
        let (route, work) = find_path(tables, buffers, || None, start, Goal::Cell(end), options);
        *total += work;
        route.path()
    };
    let (search, plain) = (&mut way.search, Search::by(agent));
    let free = Search { budget: Some(STRETCH_WORK), ..plain };
    (!way.keeps_stops).then(|| find(&free, &mut search.work)).flatten().or_else(|| {
        let hierarchy = search.hierarchy;
        let mut along = clusters_at(hierarchy, tables.steps, Window::at(start));
        along.extend(way.stops[..=aim].iter().map(|stop| stop.node));
        let mut corridor = search.corridor(0, &along);
        for node in way.behind.iter().filter(|it| way.keeps_stops && !along.contains(it)) {
            corridor.remove(node);
        }
        let is_outside = |cell| {
            hierarchy.cluster_at(tables.steps, cell).is_some_and(|it| !corridor.contains(&it))
        };
        find(&Search { end_only: Some(&is_outside), ..plain }, &mut search.work)
    })
}

/// Makes the clusters that a path crosses the first stops. Unless it is the last, the path is cut
/// where it comes to the second half of the way to `aim`, since the rest bends towards that stop's
/// centre. Gives the estimate of the cost from there.
fn follow(way: &mut Refinement<'_>, path: &mut Path, aim: usize, is_last: bool) -> Option<u64> {
    let ClusterSearch { hierarchy, steps, .. } = way.search;
    let (first, last) = (way.stops[0].left, way.stops[aim].left);
    let is_late = |stop: &Stop| 2 * stop.left <= first + last;
    let late = way.stops[1..].iter().take(aim).position(is_late).map_or(aim, |place| place + 1);
    let mut crossed: Vec<Stop> = Vec::new();
    let mut cut = None;
    for (count, cell) in path.cells().enumerate() {
        let node = hierarchy.cluster_at(steps, cell);
        if let Some(node) = node.filter(|&it| crossed.last().is_none_or(|stop| stop.node != it)) {
            let place = way.stops[..=aim].iter().rposition(|stop| stop.node == node);
            if let Some(place) = place.filter(|&place| place >= late && !is_last) {
                cut = Some((count, place));
                break;
            }
            let before = crossed.last().map_or(first, |stop| stop.left);
            crossed.push(Stop {
                node,
                height: 0,
                left: place.map_or(before, |it| way.stops[it].left),
            });
        }
    }
    let Some((count, place)) = cut else {
        way.stops = crossed;
        return None;
    };
    path.truncate(count);
    let beyond = way.stops[place].left;
    way.stops.splice(..place, crossed);
    Some(beyond)
}

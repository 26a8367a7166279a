//! Path queries: what is checked before a search, and which search runs.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::astar::AStar;
use super::buffers::SearchBuffers;
use super::goal::{CustomGoal, DiscGoal, GoalSet};
use super::graph::{ClosureGraph, SearchGraph};
use super::landmarks::Estimates;
use super::link_bound::may_beat;
use super::path::{Path, Route, bends, moves};
use crate::map::Cell;
use crate::nav::cache::Tables;
use crate::nav::cost;
use crate::nav::direction::{Dir, STRAIGHTS};
use crate::nav::query::{Goal, Search};
use crate::nav::tuning::{LANDMARKS_AFTER, MOST_LANDMARK_GOALS, SCANNED_CELLS_PER_WORK};

/// A cheapest path, and the work of finding it. `landmarks` is called only if the search is long.
pub(in crate::nav) fn find_path<'a>(
    tables: Tables<'a>,
    buffers: &'a mut SearchBuffers,
    landmarks: impl FnOnce() -> Option<Estimates<'a>>,
    from: Cell,
    goal: Goal<'_>,
    options: &Search<'_>,
) -> (Route, u64) {
    let table = tables.steps;
    let start = table.start(from);
    let looked_at = start.map_or(u64::MAX, |start| u64::from(moves(from, start)).pow(2));
    let mut work = 1 + looked_at.min(table.layout().all().area() as u64);
    let Some(start) = start else { return (Route::Unreachable, work) };
    let (centre, reach) = match goal {
        Goal::Cell(cell) => (cell, 0.0),
        Goal::Within { cell, reach } => (cell, reach),
        Goal::Custom { test, estimate } => {
            let goal = CustomGoal::new(table.layout().all(), test, estimate);
            let route = search(tables, buffers, landmarks, start, &goal, options, &mut work);
            return (route, work);
        }
    };
    let any_end_only = table.has_end_only_cells() || options.end_only.is_some();
    let route = DiscGoal::new(table, centre, reach, any_end_only)
        .filter(|disc| leads_to(tables, start, disc, &mut work))
        .map_or(Route::Unreachable, |disc| {
            search(tables, buffers, landmarks, start, &disc, options, &mut work)
        });
    (route, work)
}

/// Whether there is a path from `a` to `b`, going by the regions alone.
pub(in crate::nav) fn are_connected(tables: Tables<'_>, a: Cell, b: Cell) -> bool {
    let table = tables.steps;
    let ends = table.start(a).zip(DiscGoal::new(table, b, 0.0, false));
    ends.is_some_and(|(start, disc)| leads_to(tables, start, &disc, &mut 0))
}

fn search<'a, G: GoalSet>(
    tables: Tables<'a>,
    buffers: &'a mut SearchBuffers,
    landmarks: impl FnOnce() -> Option<Estimates<'a>>,
    start: Cell,
    goal: &G,
    options: &Search<'_>,
    work: &mut u64,
) -> Route {
    let table = tables.steps;
    let estimates =
        || (G::IS_KNOWN && goal.window().area() <= MOST_LANDMARK_GOALS).then(landmarks)?;
    let query = PathQuery { tables, start, goal, most_work: options.most_work() };
    let route = if options.has_closures() {
        query.run(ClosureGraph::new(table, options), buffers, estimates, work)
    } else {
        query.run(table, buffers, estimates, work)
    };
    route.with_scale(table.key().scale)
}

struct PathQuery<'a, G> {
    tables: Tables<'a>,
    start: Cell,
    goal: &'a G,
    most_work: u64,
}

impl<'a, G: GoalSet> PathQuery<'a, G> {
    /// Tries the direct way, then searches by the goal's own estimate. If that proves long, it
    /// asks for better `estimates`.
    fn run(
        &self,
        mut graph: impl SearchGraph,
        buffers: &'a mut SearchBuffers,
        estimates: impl FnOnce() -> Option<Estimates<'a>>,
        work: &mut u64,
    ) -> Route {
        if let Some(path) = self.direct(&mut graph, work) {
            return if *work > self.most_work { Route::GaveUp } else { Route::Found(path) };
        }
        let Tables { steps: table, hops, .. } = self.tables;
        let mut search =
            AStar::new(*table.layout(), graph, hops, self.goal, buffers, self.start, *work);
        let mut done = search.run(self.most_work.min(search.work() + LANDMARKS_AFTER));
        if !done && search.work() <= self.most_work {
            search.improve(estimates(), table, self.start);
            done = search.run(self.most_work);
        }
        *work = search.work();
        let route = search.finish(done);
        buffers.wipe();
        route
    }

    /// The path that would be cheapest over open ground, if it is known and it pays no extra cost.
    /// None can be cheaper. Each of its walks has at most one turn.
    #[inline]
    fn direct<T: SearchGraph>(&self, graph: &mut T, work: &mut u64) -> Option<Path> {
        let (mut from, to, hops) = (self.start, self.goal.only_cell()?, self.tables.hops);
        let mut path = Path::at(from);
        if let Some(short_cuts) = self.tables.short_cuts() {
            for hop in short_cuts.between(hops, from, to) {
                let [entry, exit] =
                    [hop.from, hop.to].map(|end| graph.node(self.tables.steps.layout().index(end)));
                if !entry.is_open() || !exit.is_open() || exit.is_costly() {
                    return None;
                }
                path.walk(self.free_bend(graph, from, hop.from, work)?, hop.from);
                path.cross(hops.cost(hop), hop.to);
                (from, *work) = (hop.to, *work + 1);
            }
        } else if may_beat(hops, from, |cell| cost::octile(cell, to), cost::octile(from, to)) {
            return None;
        }
        path.walk(self.free_bend(graph, from, to, work)?, to);
        Some(path)
    }

    /// Where a walk between two cells can turn, if it is to turn once and pay no extra cost.
    #[inline(always)]
    fn free_bend<T: SearchGraph>(
        &self,
        graph: &mut T,
        from: Cell,
        to: Cell,
        work: &mut u64,
    ) -> Option<Cell> {
        let (layout, mut steps) = (self.tables.steps.layout(), 0);
        let mut is_free = |from: Cell, to: Cell| {
            let Some(dir) = Dir::towards(from, to) else { return true };
            let mut index = layout.index(from);
            let mut node = graph.node(index);
            (0..moves(from, to)).all(|_| {
                if node.moves() & dir.bit() == 0 {
                    return false;
                }
                index = layout.go(index, dir, 1);
                steps += 1;
                node = graph.node(index);
                !node.is_costly()
            })
        };
        let bend = bends(from, to).into_iter().find(|&at| is_free(from, at) && is_free(at, to));
        *work += if T::HAS_SCANS { steps / SCANNED_CELLS_PER_WORK } else { steps * T::WORK };
        bend
    }
}

/// Whether any cell of the goal can be reached, leaving a query's closures aside.
#[inline]
fn leads_to(tables: Tables<'_>, start: Cell, goal: &DiscGoal, work: &mut u64) -> bool {
    let Tables { steps: table, regions, .. } = tables;
    let home = regions.of(table, start);
    if home.is_some() && home == regions.of(table, goal.centre()) {
        return true;
    }
    let homes = reachable_regions(tables, start);
    let last_steps = Dir::each(table.node_at(start).ends()).map(|dir| dir.go(start, 1));
    last_steps.chain([start]).any(|cell| goal.contains(cell))
        || goal.window().cells().any(|cell| {
            *work += 1;
            goal.contains(cell) && regions_of(tables, cell).any(|region| homes.contains(&region))
        })
}

/// An end-only cell is in no region, but belongs with those of its straight neighbours.
fn regions_of(tables: Tables<'_>, cell: Cell) -> impl Iterator<Item = u32> {
    let node = tables.steps.node_at(cell);
    let beside = Dir::each(if node.is_open() { 0 } else { node.moves() & STRAIGHTS });
    let cells = std::iter::once(cell).chain(beside.map(move |dir| dir.go(cell, 1)));
    cells.filter_map(move |cell| tables.regions.of(tables.steps, cell))
}

/// The regions of `start`, and those to which links lead from there.
pub(in crate::nav) fn reachable_regions(tables: Tables<'_>, start: Cell) -> FxHashSet<u32> {
    let mut open: SmallVec<[u32; 8]> = regions_of(tables, start).collect();
    let mut reached: FxHashSet<u32> = open.iter().copied().collect();
    while let Some(region) = open.pop() {
        let first = tables.joins.partition_point(|join| join.0 < region);
        let onward = tables.joins[first..].iter().take_while(|join| join.0 == region);
        open.extend(onward.map(|join| join.1).filter(|&next| reached.insert(next)));
    }
    reached
}

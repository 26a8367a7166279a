//! Path queries: what is checked before a search, and which search runs.

use super::NavGrid;
use super::astar::AStar;
use super::compass::{Dir, STRAIGHTS};
use super::cost;
use super::frame::Frame;
use super::landmarks::Bound;
use super::layer::Layer;
use super::path::{Path, Route, bends, moves, simplify_path};
use super::query::{Agent, Goal, Search};
use super::regions::Regions;
use super::scratch::Scratch;
use super::target::{Disc, Target, Tested};
use super::terrain::{Overlay, Terrain};
use super::tuning::{GLANCES_PER_WORK, LANDMARKS_AFTER, MOST_LANDMARK_GOALS};
use crate::map::Cell;

impl NavGrid {
    /// A cheapest path. A start in a wall moves to the nearest open cell first.
    ///
    /// Which of several equally cheap paths it is depends only on the tiles as they are now.
    pub fn find_path(&mut self, from: Cell, goal: Goal<'_>, options: &Search<'_>) -> Route {
        self.searches += 1;
        let (layer, regions) = self.tables.with_regions(&self.grid, options);
        let start = layer.start(from);
        let looked_at = start.map_or(u64::MAX, |start| u64::from(moves(from, start)).pow(2));
        self.last_work = 1 + looked_at.min(layer.frame.all.area() as u64);
        let Some(start) = start else { return Route::Unreachable };
        let (centre, reach) = match goal {
            Goal::Cell(cell) => (cell, 0.0),
            Goal::Within { cell, reach } => (cell, reach),
            Goal::Custom { test, estimate } => {
                let target = Tested { all: layer.frame.all, test, estimate };
                return self.search(start, &target, options);
            }
        };
        let any_end_only = layer.has_end_only_cells() || options.end_only.is_some();
        match Disc::new(layer, centre, reach, any_end_only) {
            Some(disc) if leads_to(layer, regions, start, &disc, &mut self.last_work) => {
                self.search(start, &disc, options)
            }
            _ => Route::Unreachable,
        }
    }

    /// Whether [`find_path`](Self::find_path) would find a way from `a` to `b`. It does not search.
    pub fn connected(&mut self, a: Cell, b: Cell, agent: Agent) -> bool {
        let (layer, regions) = self.tables.with_regions(&self.grid, &Search::by(agent));
        let ends = layer.start(a).zip(Disc::new(layer, b, 0.0, false));
        ends.is_some_and(|(start, disc)| leads_to(layer, regions, start, &disc, &mut 0))
    }

    /// Builds now the tables that the first long search under `options` would build, so that the
    /// pause falls where you choose. It changes no result.
    pub fn prepare(&mut self, options: &Search<'_>) {
        let (layer, _) = self.tables.with_regions(&self.grid, options);
        self.atlas.get(layer, &self.grid, &self.originals);
    }

    fn search<G: Target>(&mut self, start: Cell, target: &G, options: &Search<'_>) -> Route {
        let (layer, scratch) = (self.tables.layer(&self.grid, options), &mut self.scratch);
        let goals = target.window().area();
        let atlas = (G::IS_KNOWN && goals <= MOST_LANDMARK_GOALS).then_some(&mut self.atlas);
        let bound = || {
            let landmarks = atlas?.get(layer, &self.grid, &self.originals)?;
            Some((landmarks.bound(layer, target), goals as u64))
        };
        let query = Query { frame: layer.frame, start, target, most_work: options.most_work() };
        if options.has_closures() {
            query.run(Overlay::new(layer, options), scratch, bound, &mut self.last_work)
        } else {
            query.run(layer, scratch, bound, &mut self.last_work)
        }
    }
}

struct Query<'a, G> {
    frame: Frame,
    start: Cell,
    target: &'a G,
    most_work: u64,
}

impl<'a, G: Target> Query<'a, G> {
    /// Tries the direct way, then searches by the target's own estimate. If that proves long, it
    /// asks for a better `bound`, which comes with the work of making it.
    fn run(
        &self,
        mut terrain: impl Terrain,
        scratch: &'a mut Scratch,
        bound: impl FnOnce() -> Option<(Bound<'a>, u64)>,
        work: &mut u64,
    ) -> Route {
        if let Some(path) = self.direct(&mut terrain, work) {
            return if *work > self.most_work { Route::GaveUp } else { Route::Found(path) };
        }
        let mut search = AStar::new(self.frame, terrain, self.target, scratch, self.start);
        search.work += *work;
        let mut done = search.run(self.most_work.min(search.work + LANDMARKS_AFTER));
        if !done && search.work <= self.most_work {
            if let Some((bound, work)) = bound() {
                search.bound = Some(bound);
                search.work += work;
            }
            done = search.run(self.most_work);
        }
        *work = search.work;
        search.finish(done)
    }

    /// A path with at most one turn that pays no extra cost, if there is one. None can be cheaper.
    #[inline]
    fn direct<T: Terrain>(&self, terrain: &mut T, work: &mut u64) -> Option<Path> {
        let (from, to) = (self.start, self.target.only_cell()?);
        let mut steps = 0;
        let mut is_free = |from: Cell, to: Cell| {
            let Some(dir) = Dir::towards(from, to) else { return true };
            let mut index = self.frame.index(from);
            let mut spot = terrain.spot(index);
            (0..moves(from, to)).all(|_| {
                if spot.moves & dir.bit() == 0 {
                    return false;
                }
                (index, steps) = (self.frame.go(index, dir, 1), steps + 1);
                spot = terrain.spot(index);
                !spot.is_costly()
            })
        };
        let bend = bends(from, to).into_iter().find(|&at| is_free(from, at) && is_free(at, to));
        *work += if T::HAS_RAYS { steps / GLANCES_PER_WORK } else { steps * T::WORK };
        Some(Path { corners: simplify_path(&[from, bend?, to]), units: cost::octile(from, to) })
    }
}

/// Whether any cell of the goal can be reached, leaving a query's closures aside.
#[inline]
fn leads_to(layer: &Layer, regions: &Regions, start: Cell, goal: &Disc, work: &mut u64) -> bool {
    let home = regions.of(layer, start);
    if home.is_some() && home == regions.of(layer, goal.centre) {
        return true;
    }
    // An end-only cell is in no region, but belongs with those of its straight neighbours.
    let around = |cell: Cell| {
        let spot = layer.spot_at(cell);
        let beside = Dir::each(if spot.is_open() { 0 } else { spot.moves & STRAIGHTS });
        let cells = std::iter::once(cell).chain(beside.map(move |dir| dir.go(cell, 1)));
        cells.filter_map(|cell| regions.of(layer, cell))
    };
    let homes: Vec<u32> = around(start).collect();
    let last_steps = Dir::each(layer.spot_at(start).ends).map(|dir| dir.go(start, 1));
    last_steps.chain([start]).any(|cell| goal.contains(cell))
        || goal.window().cells().any(|cell| {
            *work += 1;
            goal.contains(cell) && around(cell).any(|region| homes.contains(&region))
        })
}

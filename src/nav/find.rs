//! Path queries: what is checked before a search, and which search runs.

use std::collections::BTreeMap;

use super::NavGrid;
use super::astar::AStar;
use super::compass::{Dir, STRAIGHTS};
use super::layer::Layer;
use super::path::Route;
use super::query::{Agent, Goal, Search};
use super::regions::Regions;
use super::target::{Disc, Target, Tested};
use super::terrain::{Overlay, Terrain};
use super::tuning::{LANDMARKS_AFTER, MOST_LANDMARK_GOALS};
use crate::map::{Cell, Grid, Tile};

impl NavGrid {
    /// A cheapest path. A start in a wall moves to the nearest open cell first.
    ///
    /// Which of several equally cheap paths it is depends only on the tiles as they are now.
    pub fn find_path(&mut self, from: Cell, goal: Goal<'_>, options: &Search<'_>) -> Route {
        self.searches += 1;
        self.last_work = 1;
        let (layer, regions) = self.tables.with_regions(&self.grid, options);
        let Some(start) = layer.start(from) else { return Route::Unreachable };
        self.last_work += (u64::from(start.x.abs_diff(from.x).max(start.y.abs_diff(from.y))))
            .saturating_pow(2)
            .min(layer.frame.len() as u64);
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
        self.atlas.get(layer, as_loaded(&self.grid, &self.originals));
    }

    fn search<G: Target>(&mut self, start: Cell, target: &G, options: &Search<'_>) -> Route {
        let (layer, scratch) = (self.tables.layer(&self.grid, options), &mut self.scratch);
        let (most_work, work) = (options.most_work(), &mut self.last_work);
        let goals = target.window().area();
        let atlas = (G::IS_KNOWN && goals <= MOST_LANDMARK_GOALS).then_some(&mut self.atlas);
        let bound = || {
            let landmarks = atlas?.get(layer, as_loaded(&self.grid, &self.originals))?;
            Some((landmarks.bound(layer, target), goals as u64))
        };
        if options.has_closures() {
            let terrain = Overlay::new(layer, options);
            run(AStar::new(layer.frame, terrain, target, scratch, start), bound, most_work, work)
        } else {
            run(AStar::new(layer.frame, layer, target, scratch, start), bound, most_work, work)
        }
    }
}

fn as_loaded(grid: &Grid, originals: &BTreeMap<Cell, Tile>) -> impl Fn(Cell) -> Tile {
    |cell| originals.get(&cell).copied().unwrap_or_else(|| grid.tile(cell))
}

/// Starts with the target's own estimate. If the search proves long, it asks for a better `bound`,
/// which comes with the work of making it.
fn run<B: Fn(usize, u64) -> u64>(
    mut search: AStar<'_, impl Terrain, impl Target>,
    bound: impl FnOnce() -> Option<(B, u64)>,
    most_work: u64,
    work: &mut u64,
) -> Route {
    search.work += *work;
    let no_bound = |_, _| 0;
    let done = search.run(most_work.min(LANDMARKS_AFTER), &no_bound)
        || search.work <= most_work
            && match bound() {
                Some((bound, work)) => {
                    search.work += work;
                    search.run(most_work, &bound)
                }
                None => search.run(most_work, &no_bound),
            };
    *work = search.work;
    search.finish(done)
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

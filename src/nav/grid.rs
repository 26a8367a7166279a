//! [`NavGrid`]: it owns the tiles and the tables, and hands each query what that needs.

use std::collections::BTreeMap;
use std::fmt;

use super::cache::TableCache;
use super::cost;
use super::edits::NavEdits;
use super::fields::cost_map::CostMap;
use super::fields::fill::Fill;
use super::fields::flow_field::FlowField;
use super::lines::{first_hit, is_clear};
use super::nearest::nearest;
use super::platforms::{Build, Level, Levels};
use super::query::{Agent, Goal, Search};
use super::search::buffers::SearchBuffers;
use super::search::find::{are_connected, find_path};
use super::search::graph::steps_from;
use super::search::landmarks::LandmarkCache;
use super::search::path::{Path, Route};
use super::search::straighten::straighten;
use super::tables::clearance::ClearanceTable;
use super::tables::layout::TableLayout;
use super::tables::passability::TableKey;
use super::tuning::WALL_SLACK;
use super::window::Window;
use crate::map::{Cell, Grid, Tile};
use crate::math::Vec2;
use crate::source::Result;

/// A grid, with all that is derived from it to make queries fast.
///
/// Tables are built when a query first needs them, which is why queries take `&mut self`. No result
/// and no count of work depends on when that was. To search on several threads, clone it.
#[derive(Clone)]
pub struct NavGrid {
    grid: Grid,
    /// The tile as loaded, for each cell that differs now.
    originals: BTreeMap<Cell, Tile>,
    to_solid: ClearanceTable,
    /// To cells that are solid, costly or end-only.
    to_rough: ClearanceTable,
    tables: TableCache,
    landmarks: LandmarkCache,
    levels: Levels,
    buffers: SearchBuffers,
    revision: u64,
    searches: u64,
    last_work: u64,
}

impl NavGrid {
    /// Takes a grid, and measures its clearance.
    pub fn new(grid: Grid) -> Self {
        let layout = TableLayout::of(&grid);
        let is_rough = |tile: Tile| tile.is_solid() || tile.cost > 0.0 || tile.end_only;
        Self {
            originals: BTreeMap::new(),
            to_solid: ClearanceTable::new(&grid, layout.all(), Tile::is_solid),
            to_rough: ClearanceTable::new(&grid, layout.all(), is_rough),
            tables: TableCache::new(layout),
            landmarks: LandmarkCache::default(),
            levels: Levels::default(),
            buffers: SearchBuffers::new(&layout),
            revision: 0,
            searches: 0,
            last_work: 0,
            grid,
        }
    }

    /// The tiles as they are now.
    #[inline]
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The platforms of a side view, and the ways between them for one build of body.
    pub(crate) fn level(&mut self, build: Build) -> Level<'_> {
        self.levels.get(&self.grid, build)
    }

    /// The work of the last path search, fill or flow field. A unit takes 10 to 30 ns. The count is
    /// the same on every machine, and leaves out the building of tables.
    pub fn last_work(&self) -> u32 {
        cost::saturated(self.last_work)
    }

    /// How many path searches and flow fields have been asked for.
    pub fn searches(&self) -> u64 {
        self.searches
    }

    /// A cheapest path. A start in a wall moves to the nearest open cell first.
    ///
    /// Which of several equally cheap paths it is depends only on the tiles as they are now.
    pub fn find_path(&mut self, from: Cell, goal: Goal<'_>, options: &Search<'_>) -> Route {
        self.searches += 1;
        let (table, regions) = self.tables.with_regions(&self.grid, options);
        let (route, work) = find_path(
            table,
            regions,
            &mut self.buffers,
            || self.landmarks.get(table, &self.grid, &self.originals),
            from,
            goal,
            options,
        );
        self.last_work = work;
        route
    }

    /// Whether [`find_path`](Self::find_path) would find a way from `a` to `b`. It does not search.
    pub fn connected(&mut self, a: Cell, b: Cell, agent: Agent) -> bool {
        let (table, regions) = self.tables.with_regions(&self.grid, &Search::by(agent));
        are_connected(table, regions, a, b)
    }

    /// Builds now the tables that the first long search under `options` would build, so that the
    /// pause falls where you choose. It changes no result.
    pub fn prepare(&mut self, options: &Search<'_>) {
        let (table, _) = self.tables.with_regions(&self.grid, options);
        self.landmarks.get(table, &self.grid, &self.originals);
    }

    /// Each legal step from a cell, with its cost, clockwise from the right.
    ///
    /// There are none from a wall. There are from an end-only cell, since a path may start on one:
    /// a search of your own must not go on from any other.
    pub fn steps(
        &mut self,
        from: Cell,
        options: &Search<'_>,
    ) -> impl Iterator<Item = (Cell, f64)> + use<> {
        steps_from(self.tables.table(&self.grid, options), from, options).into_iter().flatten()
    }

    /// A path between the same ends as `cells`, which is no dearer under `options` and has fewer
    /// turns where it can. `cells` may be every cell of a path, or just its corners.
    ///
    /// # Errors
    /// If `cells` is empty, or is not a legal path under `options`.
    pub fn straighten_path(&mut self, cells: &[Cell], options: &Search<'_>) -> Result<Path> {
        straighten(self.tables.table(&self.grid, options), cells, options)
    }

    /// The cost of walking from `from` to each cell that costs at most `max_cost`.
    /// A start in a wall moves to the nearest open cell first.
    ///
    /// Time and memory follow the cells reached, not the size of the map.
    pub fn flood_fill(&mut self, from: Cell, max_cost: Option<f64>, options: &Search<'_>) -> Fill {
        let start = self.tables.table(&self.grid, options).start(from);
        Fill::new(self.spread::<false>(start.as_slice(), max_cost, options))
    }

    /// The way to the nearest of `goals` from each cell where that costs at most `max_cost`.
    /// A goal in a wall is left out.
    ///
    /// Time and memory follow the cells reached, not the size of the map.
    pub fn flow_field(
        &mut self,
        goals: &[Cell],
        max_cost: Option<f64>,
        options: &Search<'_>,
    ) -> FlowField {
        self.searches += 1;
        let table = self.tables.table(&self.grid, options);
        let arrivals = goals.iter().flat_map(|&goal| table.arrivals(goal).cells());
        let seeds: Vec<Cell> = arrivals.filter(|&cell| !table.node_at(cell).is_blocked()).collect();
        FlowField::new(self.spread::<true>(&seeds, max_cost, options), options.agent)
    }

    /// The nearest cell to `from`, as the crow flies and within `radius` cells, that is not solid
    /// and passes `filter`. Of equally near ones, the topmost and then the leftmost.
    pub fn nearest_open(
        &self,
        from: Cell,
        radius: f64,
        mut filter: impl FnMut(Cell) -> bool,
    ) -> Option<Cell> {
        let open = |cell| !self.grid.tile(cell).is_solid() && filter(cell);
        nearest(Window::of(&self.grid), from, radius, open)
    }

    /// Whether an agent can stand at a cell's waypoint.
    pub(crate) fn fits(&mut self, cell: Cell, agent: Agent) -> bool {
        !self.tables.table(&self.grid, &Search::by(agent)).node_at(cell).is_blocked()
    }

    /// The cell from which an agent at `cell` sets off: that one if the agent fits there, else the
    /// nearest from which it covers that one, else the nearest where it fits.
    pub fn start_cell(&mut self, cell: Cell, agent: Agent) -> Option<Cell> {
        self.tables.table(&self.grid, &Search::by(agent)).start(cell)
    }

    /// Whether the line between two points touches no opaque cell, not even at a corner.
    /// It is the same both ways.
    pub fn sees(&self, a: Vec2, b: Vec2) -> bool {
        let (a, b) = if (a.x, a.y) <= (b.x, b.y) { (a, b) } else { (b, a) };
        is_clear(&self.grid, a, b, 0.0, &self.to_solid, |cell| self.grid.tile(cell).is_opaque())
    }

    /// The first point of the line from `from` to `to` that touches a solid cell, even at a corner.
    /// Off the map is solid. It is `from` if that touches one, or if either end is not finite.
    ///
    /// Open ground is crossed in strides of up to 15 cells.
    pub fn raycast(&self, from: Vec2, to: Vec2) -> Option<Vec2> {
        first_hit(&self.grid, from, to, &self.to_solid)
    }

    /// Whether a circle can go straight from `a` to `b` without overlapping a solid, costly or
    /// end-only cell. A cell that it overlaps at either end may be costly or end-only.
    ///
    /// Open ground is crossed in strides of up to 15 cells.
    pub fn can_walk_straight(&self, a: Vec2, b: Vec2, radius: f32) -> bool {
        let size = f64::from(self.grid.cell_size());
        let in_cells = (f64::from(radius) - WALL_SLACK).max(0.0) / size;
        is_clear(&self.grid, a, b, in_cells, &self.to_rough, |cell| {
            let under = |end: Vec2| self.grid.rect(cell).nearest(end).distance(end) <= radius;
            self.grid.tile(cell).is_solid() || !(under(a) || under(b))
        })
    }

    /// How many whole cells of ground that is not solid lie on every side of a cell, up to 15.
    /// It is 0 on a solid cell and beside one.
    #[inline]
    pub fn clearance(&self, cell: Cell) -> u8 {
        self.to_solid.at(cell).saturating_sub(1)
    }

    /// As [`clearance`](Self::clearance), but costly and end-only cells count as solid.
    #[inline]
    pub(crate) fn rough_clearance(&self, cell: Cell) -> u8 {
        self.to_rough.at(cell).saturating_sub(1)
    }

    /// Where an agent stands for a cell of its path: the centre, or if its width is even, the
    /// bottom right corner.
    #[inline]
    pub fn waypoint(&self, cell: Cell, agent: Agent) -> Vec2 {
        let (before, after) = agent.spread();
        if before == after { self.grid.centre(cell) } else { self.grid.rect(cell).max }
    }

    /// How many cells a noise travels to each cell from the nearest of `starts`, up to `range`.
    pub(super) fn sound_distances(&mut self, starts: &[Cell], range: f64) -> CostMap {
        let table = self.tables.table_for(&self.grid, TableKey::SOUND);
        let range = Some(range.max(0.0));
        CostMap::flood::<false>(table, &mut self.buffers, starts, range, &Search::default())
    }

    /// Replaces a tile. Only the tables near it are repaired, so a door may toggle on every tick.
    ///
    /// # Errors
    /// As for [`Grid::set`]. Nothing has changed then.
    pub fn set_tile(&mut self, cell: Cell, tile: Tile) -> Result<()> {
        let old = self.grid.tile(cell);
        self.grid.set(cell, tile)?;
        self.revision = self.revision.wrapping_add(1);
        if tile == old {
            return Ok(());
        }
        let original = *self.originals.entry(cell).or_insert(old);
        if original == tile {
            self.originals.remove(&cell);
        }
        self.landmarks.note_edit(original, old, tile);
        self.levels.tile_changed(cell);
        self.to_solid.repair(cell, tile);
        self.to_rough.repair(cell, tile);
        self.tables.repair(&self.grid, cell, old);
        Ok(())
    }

    /// How many times a tile has been set. What was planned at another revision may be out of date.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// What a save needs, beside the map as loaded.
    pub fn edits(&self) -> NavEdits {
        let tiles = self.originals.keys().map(|&cell| (cell, self.grid.tile(cell))).collect();
        NavEdits::new(tiles, self.revision, self.searches)
    }

    /// The grid that gave `edits`, from the map that it started as. Every query then has the same
    /// result and takes the same work.
    ///
    /// # Errors
    /// If an edit is off the map, or its tile is not valid.
    pub fn restore(original: Grid, edits: &NavEdits) -> Result<Self> {
        let mut nav = Self::new(original);
        nav.redo(edits).map(|()| nav)
    }

    /// Puts the tiles back as they were when `edits` was taken from this grid, be that earlier,
    /// later or before another rollback. It looks only at edited cells, and repairs the tables only
    /// near those that differ. Returns false if nothing had changed since.
    pub(crate) fn roll_back(&mut self, edits: &NavEdits) -> bool {
        let is_listed =
            |cell: &Cell| edits.tiles().binary_search_by_key(cell, |(cell, _)| *cell).is_ok();
        let undone = self
            .originals
            .iter()
            .filter(|(cell, _)| !is_listed(cell))
            .map(|(cell, tile)| (*cell, *tile));
        let redone =
            edits.tiles().iter().copied().filter(|(cell, tile)| self.grid.tile(*cell) != *tile);
        let changes: Vec<(Cell, Tile)> = undone.chain(redone).collect();
        let changed = !changes.is_empty() || self.revision != edits.revision();
        for (cell, tile) in changes {
            self.set_tile(cell, tile).expect("the grid has held this tile there before");
        }
        self.revision = edits.revision();
        self.searches = edits.searches();
        self.last_work = 0;
        changed
    }

    /// [`restore`](Self::restore), for a grid that has not been edited yet.
    pub(crate) fn redo(&mut self, edits: &NavEdits) -> Result<()> {
        edits.tiles().iter().try_for_each(|&(cell, tile)| self.set_tile(cell, tile))?;
        self.revision = edits.revision();
        self.searches = edits.searches();
        Ok(())
    }

    fn spread<const INWARD: bool>(
        &mut self,
        seeds: &[Cell],
        max_cost: Option<f64>,
        options: &Search<'_>,
    ) -> CostMap {
        let table = self.tables.table(&self.grid, options);
        let costs = CostMap::flood::<INWARD>(table, &mut self.buffers, seeds, max_cost, options);
        self.last_work = costs.outcome().work;
        costs
    }

    /// For tests that compare the tables of two grids.
    #[cfg(test)]
    pub(super) fn step_table(
        &mut self,
        options: &Search<'_>,
    ) -> &super::tables::step_table::StepTable {
        self.tables.table(&self.grid, options)
    }
}

impl fmt::Debug for NavGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NavGrid")
            .field("width", &self.grid.width())
            .field("height", &self.grid.height())
            .field("revision", &self.revision)
            .finish_non_exhaustive()
    }
}

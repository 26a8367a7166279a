//! The grid as one body meets it, for questions that need no search.

use std::cell::OnceCell;

use super::lines::{first_hit, is_clear};
use super::nearest::nearest;
use super::query::Agent;
use super::tables::clearance::ClearanceTable;
use super::tables::open_runs::OpenRuns;
use super::tuning::WALL_SLACK;
use super::window::Window;
use crate::map::{Cell, Grid, Terrain, Tile};
use crate::math::Vec2;

/// A grid, with how far each cell is from each sort of obstacle.
#[derive(Clone)]
pub(super) struct MeasuredGrid {
    grid: Grid,
    to_solid: ClearanceTable,
    /// To cells that are solid or rough.
    to_rough: ClearanceTable,
    /// To cells that block sight. Until one that is not solid does, `to_solid` serves.
    to_opaque: Option<ClearanceTable>,
    open_runs: OpenRuns,
    /// How many cells are rough. What depends on it must not depend on tiles that have been replaced.
    rough_cells: usize,
}

fn is_cover(tile: Tile) -> bool {
    tile.opaque && !tile.is_solid()
}

impl MeasuredGrid {
    pub fn new(grid: Grid) -> Self {
        let measure = |is_obstacle| ClearanceTable::new(&grid, Window::of(&grid), is_obstacle);
        let (palette, cells) = grid.tiles();
        let has_cover = palette.iter().copied().any(is_cover);
        let is_rough: Vec<bool> = palette.iter().map(|tile| tile.is_rough()).collect();
        Self {
            to_solid: measure(Tile::is_solid),
            to_rough: measure(|tile| tile.is_solid() || tile.is_rough()),
            to_opaque: has_cover.then(|| measure(Tile::is_opaque)),
            open_runs: OpenRuns::new(&grid),
            rough_cells: cells.iter().filter(|&&tile| is_rough[usize::from(tile)]).count(),
            grid,
        }
    }

    #[inline]
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// A [repair](Self::repair) is due afterwards.
    pub fn set(&mut self, cell: Cell, tile: Tile) -> crate::source::Result<()> {
        let was_rough = self.grid.tile(cell).is_rough();
        self.grid.set(cell, tile)?;
        self.open_runs.repair(&self.grid, cell);
        self.rough_cells += usize::from(self.grid.tile(cell).is_rough());
        self.rough_cells -= usize::from(was_rough);
        Ok(())
    }

    /// Takes in the cells that have been set, which are all within `window`.
    pub fn repair(&mut self, window: Window, mut cells: impl Iterator<Item = Cell> + Clone) {
        let Self { grid, to_solid, to_rough, to_opaque, .. } = self;
        for table in [to_solid, to_rough].into_iter().chain(to_opaque.as_mut()) {
            table.repair(grid, window, cells.clone());
        }
        if to_opaque.is_none() && cells.any(|cell| is_cover(grid.tile(cell))) {
            *to_opaque = Some(ClearanceTable::new(grid, Window::of(grid), Tile::is_opaque));
        }
    }

    pub fn sees(&self, a: Vec2, b: Vec2) -> bool {
        self.misses(a, b, self.to_opaque.as_ref().unwrap_or(&self.to_solid), Tile::is_opaque)
    }

    pub fn sight_blocker(&self, from: Vec2, to: Vec2) -> Option<Cell> {
        let (distances, found) =
            (self.to_opaque.as_ref().unwrap_or(&self.to_solid), OnceCell::new());
        let blocks = |cell| self.grid.tile(cell).is_opaque() && found.set(cell).is_ok();
        is_clear(&self.grid, from, to, 0.0, |cell| distances.at(cell), blocks);
        found.into_inner()
    }

    /// Whether a noise goes straight from one point to another.
    pub fn hears(&self, a: Vec2, b: Vec2) -> bool {
        self.misses(a, b, &self.to_solid, Tile::blocks_sound)
    }

    #[inline]
    fn misses(&self, a: Vec2, b: Vec2, to: &ClearanceTable, blocks: impl Fn(Tile) -> bool) -> bool {
        let (a, b) = if (a.x, a.y) <= (b.x, b.y) { (a, b) } else { (b, a) };
        is_clear(&self.grid, a, b, 0.0, |cell| to.at(cell), |cell| blocks(self.grid.tile(cell)))
    }

    pub fn raycast(&self, from: Vec2, to: Vec2) -> Option<Vec2> {
        first_hit(&self.grid, from, to, &self.to_solid)
    }

    #[inline]
    pub fn ground(&self, terrain: Terrain) -> Ground<'_> {
        Ground { measured: self, terrain }
    }
}

/// The tiles with a body's terrain applied.
///
/// Clearance is measured for plain terrain alone. That is never too much for a terrain which only
/// opens ground. One that adds obstacles has no clearance anywhere, so it reads every cell near it.
#[derive(Clone, Copy)]
pub(crate) struct Ground<'a> {
    measured: &'a MeasuredGrid,
    terrain: Terrain,
}

impl<'a> Ground<'a> {
    /// For its geometry. Its tiles are without the terrain.
    #[inline]
    pub fn grid(self) -> &'a Grid {
        &self.measured.grid
    }

    #[inline(always)]
    pub fn tile(self, cell: Cell) -> Tile {
        self.terrain.tile(self.grid(), cell)
    }

    /// Whether a cell's tile is. On a large map this waits less for memory, since it reads one bit.
    #[inline(always)]
    pub fn is_solid(self, cell: Cell) -> bool {
        if self.has_terrain() {
            return self.tile(cell).is_solid();
        }
        !self.grid().contains(cell) || self.measured.open_runs.is_solid(cell)
    }

    #[inline]
    pub fn tile_at(self, point: Vec2) -> Tile {
        self.tile(self.grid().cell_at(point))
    }

    /// Whether [`clearance`](Self::clearance) may be less than there is.
    #[inline]
    pub fn has_terrain(self) -> bool {
        self.terrain != Terrain::PLAIN
    }

    /// If not, no cell is costly, slow or end-only.
    #[inline]
    pub fn may_be_rough(self) -> bool {
        self.measured.rough_cells > 0 || self.has_terrain()
    }

    /// At least how many cells that are not solid lie in a row, or a column, through a cell. That
    /// one counts as open.
    #[inline]
    pub fn open_run(self, cell: Cell, is_column: bool) -> u32 {
        let is_measured = self.grid().contains(cell) && !self.terrain.adds_obstacles();
        if is_measured { self.measured.open_runs.at(cell, is_column) } else { 1 }
    }

    /// At least how many cells that are neither solid nor rough lie in a row, from a cell rightwards.
    #[inline]
    pub fn plain_run(self, cell: Cell) -> u32 {
        let is_measured = self.grid().contains(cell) && !self.may_be_rough();
        if is_measured { self.measured.open_runs.rightwards(cell) } else { 0 }
    }

    /// At least how many whole cells that are not solid lie on every side of a cell.
    #[inline]
    pub fn clearance(self, cell: Cell) -> u8 {
        if self.terrain.adds_obstacles() {
            0
        } else {
            self.measured.to_solid.at(cell).saturating_sub(1)
        }
    }

    /// As [`clearance`](Self::clearance), but rough cells count as solid.
    #[inline]
    pub fn rough_clearance(self, cell: Cell) -> u8 {
        if self.terrain.adds_obstacles() {
            0
        } else {
            self.measured.to_rough.at(cell).saturating_sub(1)
        }
    }

    /// See [`Grid::wall_in_circle`].
    #[inline]
    pub fn wall_in_circle(self, centre: Vec2, radius: f32) -> Option<Cell> {
        self.grid().first_in_circle(centre, radius, |cell| self.tile(cell).is_solid())
    }

    /// See [`NavGrid::can_walk_straight`](super::NavGrid::can_walk_straight).
    pub fn can_walk_straight(self, a: Vec2, b: Vec2, radius: f32) -> bool {
        let grid = self.grid();
        let in_cells = (f64::from(radius) - WALL_SLACK).max(0.0) / f64::from(grid.cell_size());
        let blocks = |cell| {
            let under = |end: Vec2| grid.rect(cell).nearest(end).distance(end) <= radius;
            self.is_solid(cell) || !(under(a) || under(b))
        };
        if !self.has_terrain() {
            return is_clear(grid, a, b, in_cells, |cell| self.measured.to_rough.at(cell), blocks);
        }
        let distance = |cell| match self.tile(cell) {
            tile if tile.is_solid() || tile.is_rough() => 0,
            _ => self.rough_clearance(cell) + 1,
        };
        is_clear(grid, a, b, in_cells, distance, blocks)
    }

    /// See [`NavGrid::nearest_open`](super::NavGrid::nearest_open).
    pub fn nearest_open(
        self,
        from: Cell,
        radius: f64,
        mut filter: impl FnMut(Cell) -> bool,
    ) -> Option<Cell> {
        let open = |cell| !self.tile(cell).is_solid() && filter(cell);
        nearest(Window::of(self.grid()), from, radius, open)
    }

    /// See [`NavGrid::waypoint`](super::NavGrid::waypoint).
    #[inline]
    pub fn waypoint(self, cell: Cell, agent: Agent) -> Vec2 {
        let (before, after) = agent.spread();
        if before == after { self.grid().centre(cell) } else { self.grid().rect(cell).max }
    }
}

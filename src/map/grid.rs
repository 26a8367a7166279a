//! The one grid that paths, collision and sight all read.

use serde::{Deserialize, Serialize};

use super::Tile;
use crate::math::{Rect, Vec2, floor};
use crate::source::Result;
use crate::value::Problem;

/// The most cells along either side of a grid.
pub const MAX_SIDE: u32 = 4096;

/// The largest position or size on a map, in pixels. Beyond it, an `f32` skips whole pixels.
pub(super) const MAX_PIXELS: f64 = 16_777_216.0;

/// A cell's column and row, from the grid's top left corner.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Cell {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
}

impl Cell {
    /// A cell from its column and row.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The cell so many columns and rows away.
    pub const fn offset(self, dx: i32, dy: i32) -> Self {
        Self::new(self.x.saturating_add(dx), self.y.saturating_add(dy))
    }
}

/// Square cells, each with a [`Tile`]. Everything outside counts as a wall.
#[derive(Clone, Debug)]
pub struct Grid {
    width: u32,
    height: u32,
    cell_size: f32,
    origin: Vec2,
    /// Each distinct tile once, so that a cell takes two bytes.
    palette: Vec<Tile>,
    cells: Vec<u16>,
}

impl Grid {
    /// A grid of floor whose top left corner is at the origin.
    ///
    /// # Errors
    /// If it has no cells, a side is over [`MAX_SIDE`], or `cell_size` is not 1 to 4096 px.
    pub fn new(width: u32, height: u32, cell_size: f32) -> Result<Self> {
        if !(1..=MAX_SIDE).contains(&width) || !(1..=MAX_SIDE).contains(&height) {
            let problem = Problem::new(format!("the map is {width} x {height} cells"));
            return Err(problem.help(format!("each side must be 1 to {MAX_SIDE} cells")).into());
        }
        if !(1.0..=4096.0).contains(&cell_size) {
            return Err(Problem::new(format!("a cell is 1 to 4096 px, not {cell_size}")).into());
        }
        let cells = vec![0; width as usize * height as usize];
        Ok(Self { width, height, cell_size, origin: Vec2::ZERO, palette: vec![Tile::FLOOR], cells })
    }

    /// A grid whose tiles come from a closure.
    ///
    /// # Errors
    /// As for [`Grid::new`] and [`Grid::set`].
    pub fn from_fn(
        width: u32,
        height: u32,
        cell_size: f32,
        mut tile: impl FnMut(Cell) -> Tile,
    ) -> Result<Self> {
        let mut grid = Self::new(width, height, cell_size)?;
        grid.cells().try_for_each(|cell| grid.set(cell, tile(cell)))?;
        Ok(grid)
    }

    /// The same cells, with the top left corner at `origin`.
    #[must_use]
    pub fn with_origin(self, origin: Vec2) -> Self {
        Self { origin, ..self }
    }

    /// The same size and place, with an index into `palette` for each cell.
    pub(super) fn with_tiles(self, palette: Vec<Tile>, cells: Vec<u16>) -> Self {
        debug_assert_eq!(cells.len(), self.cells.len());
        Self { palette, cells, ..self }
    }

    /// The palette, and an index into it for each cell, row by row.
    pub(crate) fn tiles(&self) -> (&[Tile], &[u16]) {
        (&self.palette, &self.cells)
    }

    /// How many columns there are.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// How many rows there are.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// A cell's side, in pixels.
    pub fn cell_size(&self) -> f32 {
        self.cell_size
    }

    /// The pixels that the grid covers.
    pub fn bounds(&self) -> Rect {
        let size = Vec2::new(self.width as f32, self.height as f32) * self.cell_size;
        Rect { min: self.origin, max: self.origin + size }
    }

    /// Whether `cell` is on the grid.
    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        (cell.x as u32) < self.width && (cell.y as u32) < self.height
    }

    /// Every cell, row by row.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let (width, height) = (self.width as i32, self.height as i32);
        (0..height).flat_map(move |y| (0..width).map(move |x| Cell::new(x, y)))
    }

    /// The tile at `cell`.
    #[inline]
    pub fn tile(&self, cell: Cell) -> Tile {
        self.index(cell).map_or(Tile::WALL, |index| self.palette[usize::from(self.cells[index])])
    }

    /// Replaces a tile.
    ///
    /// # Errors
    /// If `cell` is off the grid, the cost is not 0 to 10,000, or the grid has held 65,536
    /// distinct tiles.
    pub fn set(&mut self, cell: Cell, tile: Tile) -> Result<()> {
        let Some(index) = self.index(cell) else {
            return Err(Problem::new(format!("[{}, {}] is off the map", cell.x, cell.y)).into());
        };
        self.cells[index] = match self.palette.iter().position(|known| *known == tile) {
            Some(known) => known as u16,
            None => self.add_to_palette(tile)?,
        };
        Ok(())
    }

    /// The cell that holds a point. It may be off the grid.
    #[inline]
    pub fn cell_at(&self, point: Vec2) -> Cell {
        let scaled = (point - self.origin) / self.cell_size;
        Cell::new(floor(scaled.x), floor(scaled.y))
    }

    /// The middle of a cell, in pixels.
    #[inline]
    pub fn centre(&self, cell: Cell) -> Vec2 {
        self.origin + Vec2::new(cell.x as f32 + 0.5, cell.y as f32 + 0.5) * self.cell_size
    }

    /// The pixels that a cell covers.
    #[inline]
    pub fn rect(&self, cell: Cell) -> Rect {
        let min = self.origin + Vec2::new(cell.x as f32, cell.y as f32) * self.cell_size;
        Rect { min, max: min + Vec2::new(self.cell_size, self.cell_size) }
    }

    /// A solid cell that a circle overlaps, if there is one. Touching is not overlapping.
    pub fn wall_in_circle(&self, centre: Vec2, radius: f32) -> Option<Cell> {
        self.first_in_circle(centre, radius, |cell| self.tile(cell).is_solid())
    }

    /// A cell that a circle overlaps and that `counts`, if there is one.
    #[inline]
    pub(crate) fn first_in_circle(
        &self,
        centre: Vec2,
        radius: f32,
        counts: impl Fn(Cell) -> bool,
    ) -> Option<Cell> {
        let corner = Vec2::new(radius, radius);
        let (min, max) = (self.cell_at(centre - corner), self.cell_at(centre + corner));
        let around = (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| Cell::new(x, y)));
        std::iter::once(self.cell_at(centre)).chain(around).find(|&cell| {
            counts(cell)
                && self.rect(cell).nearest(centre).distance_squared(centre) < radius * radius
        })
    }

    /// The grid in the standard ASCII tiles, a string for each row.
    pub fn rows(&self) -> Vec<String> {
        let symbol = |&index: &u16| self.palette[usize::from(index)].symbol();
        self.cells.chunks(self.width as usize).map(|row| row.iter().map(symbol).collect()).collect()
    }

    #[inline]
    pub(super) fn index(&self, cell: Cell) -> Option<usize> {
        self.contains(cell).then(|| cell.y as usize * self.width as usize + cell.x as usize)
    }

    fn add_to_palette(&mut self, tile: Tile) -> Result<u16> {
        tile.check()?;
        let index = u16::try_from(self.palette.len())
            .map_err(|_| Problem::new("the map has over 65,536 distinct tiles"))?;
        self.palette.push(tile);
        Ok(index)
    }
}

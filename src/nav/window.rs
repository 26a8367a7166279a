//! Rectangles of cells.

use crate::map::{Cell, Grid};

/// A rectangle of cells, with both corners inside. It may be empty.
#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    pub min: Cell,
    pub max: Cell,
}

impl Window {
    /// All of a grid.
    pub fn of(grid: &Grid) -> Self {
        Self {
            min: Cell::new(0, 0),
            max: Cell::new(grid.width() as i32 - 1, grid.height() as i32 - 1),
        }
    }

    pub fn at(cell: Cell) -> Self {
        Self { min: cell, max: cell }
    }

    /// Larger by `before` cells to the left and above, and by `after` to the right and below.
    pub fn grown(self, before: i32, after: i32) -> Self {
        Self { min: self.min.offset(-before, -before), max: self.max.offset(after, after) }
    }

    pub fn within(self, other: Self) -> Self {
        Self {
            min: Cell::new(self.min.x.max(other.min.x), self.min.y.max(other.min.y)),
            max: Cell::new(self.max.x.min(other.max.x), self.max.y.min(other.max.y)),
        }
    }

    /// The smallest window that holds both.
    pub fn joined(self, other: Self) -> Self {
        Self {
            min: Cell::new(self.min.x.min(other.min.x), self.min.y.min(other.min.y)),
            max: Cell::new(self.max.x.max(other.max.x), self.max.y.max(other.max.y)),
        }
    }

    #[inline]
    pub fn contains(self, cell: Cell) -> bool {
        (self.min.x..=self.max.x).contains(&cell.x) && (self.min.y..=self.max.y).contains(&cell.y)
    }

    /// Its nearest cell to another. It must not be empty.
    #[inline]
    pub fn nearest(self, cell: Cell) -> Cell {
        Cell::new(cell.x.clamp(self.min.x, self.max.x), cell.y.clamp(self.min.y, self.max.y))
    }

    #[inline]
    pub fn width(self) -> usize {
        (i64::from(self.max.x) - i64::from(self.min.x) + 1).max(0) as usize
    }

    pub fn height(self) -> usize {
        (i64::from(self.max.y) - i64::from(self.min.y) + 1).max(0) as usize
    }

    pub fn area(self) -> usize {
        self.width() * self.height()
    }

    /// The place of a cell inside, counting row by row.
    #[inline]
    pub fn place(self, cell: Cell) -> usize {
        (cell.y - self.min.y) as usize * self.width() + (cell.x - self.min.x) as usize
    }

    /// Row by row.
    #[inline]
    pub fn cells(self) -> impl DoubleEndedIterator<Item = Cell> {
        let row = move |y| (self.min.x..self.max.x + 1).map(move |x| Cell::new(x, y));
        (self.min.y..self.max.y + 1).flat_map(row)
    }
}

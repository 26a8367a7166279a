//! Where a cell's entry lies in the flat tables.

use crate::map::{Cell, Grid};
use crate::nav::direction::Dir;
use crate::nav::window::Window;

/// Cells in a run: the piece of a row by which fills allocate.
pub(in crate::nav) const RUN: usize = 16;

/// The shape of every table that searches read.
#[derive(Clone, Copy, Debug)]
pub(in crate::nav) struct TableLayout {
    all: Window,
    /// An odd number of runs, so that a column does not fall into one set of the CPU's cache.
    stride: usize,
    offsets: [isize; 8],
}

impl TableLayout {
    pub fn of(grid: &Grid) -> Self {
        Self::sized(Window::of(grid))
    }

    /// For a grid of the size of a window.
    pub fn sized(Window { min, max }: Window) -> Self {
        let all = Window { min: Cell::new(0, 0), max: max.offset(-min.x, -min.y) };
        let stride = (all.width().div_ceil(RUN) | 1) * RUN;
        let mut offsets = [0; 8];
        for dir in Dir::each(u8::MAX) {
            let (dx, dy) = dir.delta();
            offsets[dir.index()] = dy as isize * stride as isize + dx as isize;
        }
        Self { all, stride, offsets }
    }

    /// Every cell of the grid.
    #[inline]
    pub fn all(&self) -> Window {
        self.all
    }

    /// Entries from one row to the next.
    #[inline]
    pub fn stride(&self) -> usize {
        self.stride
    }

    pub fn len(&self) -> usize {
        self.stride * self.all.height()
    }

    /// For a cell on the grid.
    #[inline]
    pub fn index(&self, cell: Cell) -> usize {
        cell.y as usize * self.stride + cell.x as usize
    }

    #[inline]
    pub fn find(&self, cell: Cell) -> Option<usize> {
        self.all.contains(cell).then(|| self.index(cell))
    }

    #[inline]
    pub fn cell(&self, index: usize) -> Cell {
        let (index, stride) = (index as u32, self.stride as u32);
        Cell::new((index % stride) as i32, (index / stride) as i32)
    }

    #[inline]
    pub fn go(&self, index: usize, dir: Dir, steps: i32) -> usize {
        index.wrapping_add_signed(self.offsets[dir.index()] * steps as isize)
    }
}

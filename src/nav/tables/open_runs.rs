//! How many open cells lie in a row, or in a column, through each cell.

use crate::map::{Cell, Grid};

/// Bits of solid cells before each line's first, and after its last.
const RIM: usize = 32;

/// A bit for each solid cell, by rows and by columns, so that a run is counted with no loop.
#[derive(Clone)]
pub(in crate::nav) struct OpenRuns {
    rows: Lines,
    columns: Lines,
}

#[derive(Clone)]
struct Lines {
    /// In bytes.
    stride: usize,
    bits: Vec<u8>,
}

impl OpenRuns {
    pub fn new(grid: &Grid) -> Self {
        let (width, height) = (grid.width(), grid.height());
        let mut runs = Self { rows: Lines::new(height, width), columns: Lines::new(width, height) };
        grid.cells().for_each(|cell| runs.repair(grid, cell));
        runs
    }

    /// Takes in the tile at a cell of the grid.
    #[inline]
    pub fn repair(&mut self, grid: &Grid, cell: Cell) {
        let is_solid = grid.tile(cell).is_solid();
        self.rows.set(cell.y, cell.x, is_solid);
        self.columns.set(cell.x, cell.y, is_solid);
    }

    /// For a cell of the grid.
    #[inline]
    pub fn is_solid(&self, cell: Cell) -> bool {
        let bit = cell.x as usize + RIM;
        self.rows.bits[cell.y as usize * self.rows.stride + bit / 8] >> (bit % 8) & 1 == 1
    }

    /// The length of the run through a cell of the grid, which itself counts as open. It is exact
    /// up to 24, and may be an underestimate above.
    #[inline]
    pub fn at(&self, cell: Cell, is_column: bool) -> u32 {
        if is_column { self.columns.run(cell.x, cell.y) } else { self.rows.run(cell.y, cell.x) }
    }

    /// The same for the run that starts at a cell, which is empty if that is solid.
    #[inline]
    pub fn rightwards(&self, cell: Cell) -> u32 {
        (self.rows.around(cell.y, cell.x) >> RIM | 1 << 24).trailing_zeros()
    }
}

impl Lines {
    fn new(count: u32, length: u32) -> Self {
        let stride = (length as usize + 2 * RIM).div_ceil(8);
        Self { stride, bits: vec![u8::MAX; count as usize * stride] }
    }

    #[inline]
    fn set(&mut self, line: i32, along: i32, is_solid: bool) {
        let bit = along as usize + RIM;
        let byte = &mut self.bits[line as usize * self.stride + bit / 8];
        *byte = *byte & !(1 << (bit % 8)) | u8::from(is_solid) << (bit % 8);
    }

    /// A line's bits, with a cell's own at [`RIM`] and at least 24 above that.
    #[inline]
    fn around(&self, line: i32, along: i32) -> u64 {
        let bytes = self.bits[line as usize * self.stride + along as usize / 8..].first_chunk();
        bytes.map_or(u64::MAX, |&bytes| u64::from_le_bytes(bytes)) >> (along & 7)
    }

    #[inline]
    fn run(&self, line: i32, along: i32) -> u32 {
        let word = self.around(line, along);
        (word as u32).leading_zeros() + 1 + (word >> (RIM + 1) | 1 << 24).trailing_zeros()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::Tile;

    #[test]
    fn runs_are_those_that_counting_gives() {
        let is_wall = |Cell { x, y }: Cell| (x * x + 7 * y) % (y + 3) == 0;
        let tile = |cell| if is_wall(cell) { Tile::WALL } else { Tile::FLOOR };
        let grid = Grid::from_fn(70, 41, 32.0, tile).unwrap();
        let runs = OpenRuns::new(&grid);
        for (cell, (x, y)) in grid.cells().flat_map(|cell| [(cell, (1, 0)), (cell, (0, 1))]) {
            let open = |side: i32| {
                let is_open =
                    |n: &i32| !grid.tile(cell.offset(side * n * x, side * n * y)).is_solid();
                (1..).take_while(is_open).count() as u32
            };
            let (counted, run) = (open(-1) + 1 + open(1), runs.at(cell, y == 1));
            assert!(run == counted || (25..counted).contains(&run), "{cell:?}: {run}, {counted}");
            assert_eq!(runs.is_solid(cell), is_wall(cell));
            let ahead = (0..24).take_while(|&n| !grid.tile(cell.offset(n, 0)).is_solid());
            assert_eq!(runs.rightwards(cell), ahead.count() as u32, "{cell:?}");
        }
    }
}

//! A value for each cell of a small part of the map.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::map::Cell;

/// A block is 2 to this power cells wide.
const BLOCK_BITS: u32 = 3;
const BLOCK_CELLS: usize = 1 << (2 * BLOCK_BITS);

/// It holds square blocks of cells, so that neighbours are close in memory. A cell keeps its
/// *place*, by which its value is read and written.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct CellMap<T> {
    /// In the order in which `values` holds them.
    blocks: Vec<Cell>,
    values: Vec<T>,
    /// The place of each block's first cell.
    #[serde(skip)]
    starts: FxHashMap<Cell, u32>,
}

#[inline]
fn block_of(cell: Cell) -> Cell {
    Cell::new(cell.x >> BLOCK_BITS, cell.y >> BLOCK_BITS)
}

#[inline]
fn within_block(cell: Cell) -> usize {
    let within = |along: i32| (along & ((1 << BLOCK_BITS) - 1)) as usize;
    within(cell.y) << BLOCK_BITS | within(cell.x)
}

impl<T: Copy + Default> CellMap<T> {
    /// `None` if it has no block for the cell.
    #[inline]
    pub fn place(&self, cell: Cell) -> Option<usize> {
        self.starts.get(&block_of(cell)).map(|start| *start as usize + within_block(cell))
    }

    /// The same, given the place of another cell. It is quicker if they share a block.
    #[inline]
    pub fn place_beside(&self, cell: Cell, (other, place): (Cell, usize)) -> Option<usize> {
        if block_of(cell) == block_of(other) {
            Some(place - place % BLOCK_CELLS + within_block(cell))
        } else {
            self.place(cell)
        }
    }

    /// Adds a block of default values if it has none for the cell.
    #[inline]
    pub fn make_place(&mut self, cell: Cell) -> usize {
        self.place(cell).unwrap_or_else(|| self.add_block(block_of(cell)) + within_block(cell))
    }

    fn add_block(&mut self, block: Cell) -> usize {
        let start = self.values.len();
        self.starts.insert(block, start as u32);
        self.blocks.push(block);
        self.values.resize(start + BLOCK_CELLS, T::default());
        start
    }

    /// After loading. Returns whether it is sound.
    pub fn restore(&mut self) -> bool {
        self.starts = self.blocks.iter().copied().zip((0..).step_by(BLOCK_CELLS)).collect();
        self.values.len() == self.blocks.len() * BLOCK_CELLS
    }
}

impl<T> std::ops::Index<usize> for CellMap<T> {
    type Output = T;

    #[inline]
    fn index(&self, place: usize) -> &T {
        &self.values[place]
    }
}

impl<T> std::ops::IndexMut<usize> for CellMap<T> {
    #[inline]
    fn index_mut(&mut self, place: usize) -> &mut T {
        &mut self.values[place]
    }
}

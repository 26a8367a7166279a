//! Which open cells are connected, so that a walled-off goal fails without a search.
//!
//! A diagonal step needs both side cells open, so straight steps alone decide it. Each square block
//! of the grid is split into pieces on its own, and the pieces are joined across the blocks' edges.
//! After an edit only its block is split again, and only when somebody next asks. The
//! regions are numbered again only if that changed the pieces or their joins.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::union_find::{number, unite};
use crate::map::Cell;
use crate::nav::nearest::rank;
use crate::nav::tables::step_table::StepTable;
use crate::nav::tuning::BLOCK_SIDE;
use crate::nav::window::Window;

#[derive(Clone)]
pub(in crate::nav) struct Regions {
    /// For each open cell, its piece of its block.
    pieces: Vec<u16>,
    /// The blocks, as though they were cells.
    all_blocks: Window,
    blocks: Vec<Block>,
    /// The blocks to split again.
    stale: Vec<Cell>,
    /// The region of each piece of each block.
    regions: Vec<u32>,
    count: u32,
}

#[derive(Clone, Default)]
struct Block {
    is_stale: bool,
    piece_count: u16,
    /// Where its pieces start in `regions`.
    first: u32,
    /// Its pieces that touch one of the block to the left, and of the block above.
    joins: [Vec<(u16, u16)>; 2],
}

/// The offsets to the left and upwards, in the order of [`Block::joins`].
const BACK: [(i32, i32); 2] = [(-1, 0), (0, -1)];

impl Regions {
    pub fn new(table: &StepTable) -> Self {
        let all_blocks = blocks_of(table.layout().all());
        let mut regions = Self {
            pieces: vec![0; table.layout().len()],
            all_blocks,
            blocks: vec![Block::default(); all_blocks.area()],
            stale: Vec::new(),
            regions: Vec::new(),
            count: 0,
        };
        regions.invalidate(table.layout().all());
        regions
    }

    pub fn invalidate(&mut self, cells: Window) {
        for block in blocks_of(cells).cells() {
            if !std::mem::replace(&mut self.blocks[self.all_blocks.place(block)].is_stale, true) {
                self.stale.push(block);
            }
        }
    }

    #[inline]
    pub fn refresh(&mut self, table: &StepTable) {
        if !self.stale.is_empty() {
            self.repair(table);
        }
    }

    /// The region of a cell, if it is open. Call `refresh` first.
    #[inline(always)]
    pub fn of(&self, table: &StepTable, cell: Cell) -> Option<u32> {
        let index = table.layout().find(cell).filter(|&index| table.nodes()[index].is_open())?;
        let [x, y] = [cell.x, cell.y].map(|it| (it as u32 / BLOCK_SIDE as u32) as usize);
        let block = &self.blocks[y * (self.all_blocks.max.x as usize + 1) + x];
        Some(self.regions[block.first as usize + usize::from(self.pieces[index])])
    }

    /// The nearest cell to `to` in a region that `suits`, by [`rank`]. It reads the
    /// cells only of blocks that have one, and adds to `work`.
    pub fn nearest(
        &self,
        table: &StepTable,
        to: Cell,
        suits: impl Fn(u32) -> bool,
        work: &mut u64,
    ) -> Option<Cell> {
        let window = |block| cells_of(block).within(table.layout().all());
        let by_distance = |block| Reverse((rank(window(block).nearest(to), to).0, block));
        let mut blocks: BinaryHeap<_> = self.all_blocks.cells().map(by_distance).collect();
        *work += blocks.len() as u64;
        let mut best: Option<Cell> = None;
        while let Some(Reverse((distance, block))) = blocks.pop()
            && best.is_none_or(|best| distance <= rank(best, to).0)
        {
            let Block { first, piece_count, .. } = self.blocks[self.all_blocks.place(block)];
            *work += 4 + u64::from(piece_count) / 4;
            if self.regions[first as usize..][..piece_count.into()].iter().any(|&it| suits(it)) {
                *work += window(block).area() as u64 / 4;
                let cells =
                    window(block).cells().filter(|&it| self.of(table, it).is_some_and(&suits));
                best = cells.chain(best).min_by_key(|&cell| rank(cell, to));
            }
        }
        best
    }

    /// Regions are numbered from 0 up to this.
    pub fn count(&self) -> usize {
        self.count as usize
    }

    fn repair(&mut self, table: &StepTable) {
        let stale = std::mem::take(&mut self.stale);
        let mut changed = false;
        for &block in &stale {
            changed |= self.split(table, block);
        }
        for block in stale {
            for (side, (dx, dy)) in BACK.into_iter().enumerate() {
                changed |= self.find_joins(table, block, side);
                changed |= self.find_joins(table, block.offset(-dx, -dy), side);
            }
        }
        if changed {
            self.renumber();
        }
    }

    /// Gives each piece its region, going by the joins. It reads no cell.
    fn renumber(&mut self) {
        #[cfg(test)]
        crate::nav::upkeep::count(self.blocks.len());
        let mut count = 0;
        for block in &mut self.blocks {
            block.first = count;
            count += u32::from(block.piece_count);
        }
        self.regions.clear();
        self.regions.extend(0..count);
        for (place, block) in self.blocks.iter().enumerate() {
            for (joins, back) in block.joins.iter().zip([1, self.all_blocks.width()]) {
                for &(own, other) in joins {
                    let other = self.blocks[place - back].first + u32::from(other);
                    unite(&mut self.regions, block.first + u32::from(own), other);
                }
            }
        }
        self.count = number(&mut self.regions);
    }

    /// Finds the pieces of a block, and returns whether their number changed.
    fn split(&mut self, table: &StepTable, block: Cell) -> bool {
        let window = cells_of(block).within(table.layout().all());
        #[cfg(test)]
        crate::nav::upkeep::count(window.area());
        let rows = || {
            let first = |y| table.layout().index(Cell::new(window.min.x, y));
            (window.min.y..=window.max.y).map(first).map(|first| first..first + window.width())
        };
        // Each stretch of open cells in a row starts as a set of its own.
        let mut sets: Vec<u32> = Vec::new();
        for (number, row) in rows().enumerate() {
            let (mut in_stretch, mut was_joined) = (false, false);
            for index in row {
                let open = table.nodes()[index].is_open();
                if open && !in_stretch {
                    sets.push(sets.len() as u32);
                }
                let (own, above) =
                    (sets.len().saturating_sub(1), index.wrapping_sub(table.layout().stride()));
                self.pieces[index] = own as u16;
                let joined = open && number > 0 && table.nodes()[above].is_open();
                if joined && !was_joined {
                    unite(&mut sets, own as u32, u32::from(self.pieces[above]));
                }
                in_stretch = open;
                was_joined = joined;
            }
        }
        let block = &mut self.blocks[self.all_blocks.place(block)];
        let old_count = std::mem::replace(&mut block.piece_count, number(&mut sets) as u16);
        block.is_stale = false;
        if !sets.is_empty() {
            for row in rows() {
                self.pieces[row].iter_mut().for_each(|set| *set = sets[usize::from(*set)] as u16);
            }
        }
        block.piece_count != old_count
    }

    /// Finds the joins on one side of a block, and returns whether they changed.
    fn find_joins(&mut self, table: &StepTable, block: Cell, side: usize) -> bool {
        if !self.all_blocks.contains(block) {
            return false;
        }
        let ((dx, dy), Window { min, max }) = (BACK[side], cells_of(block));
        let max = if dx == 0 { Cell::new(max.x, min.y) } else { Cell::new(min.x, max.y) };
        let piece = |cell: Cell| {
            table.node_at(cell).is_open().then(|| self.pieces[table.layout().index(cell)])
        };
        let pair = |cell: Cell| Some((piece(cell)?, piece(cell.offset(dx, dy))?));
        let mut joins: Vec<_> = Window { min, max }.cells().filter_map(pair).collect();
        joins.dedup();
        joins.shrink_to_fit();
        let kept = &mut self.blocks[self.all_blocks.place(block)].joins[side];
        std::mem::replace(kept, joins) != *kept
    }
}

#[inline]
fn blocks_of(Window { min, max }: Window) -> Window {
    let block = |cell: Cell| Cell::new(cell.x / BLOCK_SIDE, cell.y / BLOCK_SIDE);
    Window { min: block(min), max: block(max) }
}

fn cells_of(block: Cell) -> Window {
    Window::at(Cell::new(block.x * BLOCK_SIDE, block.y * BLOCK_SIDE)).grown(0, BLOCK_SIDE - 1)
}

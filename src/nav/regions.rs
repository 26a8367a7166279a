//! Which open cells are connected, so that a walled-off goal fails without a search.
//!
//! A diagonal step needs both side cells open, so straight steps alone decide it. Each square block
//! of the grid is split into pieces on its own, and the pieces are joined across the blocks' edges.
//! After an edit only its block is split again, and only when somebody next asks.

use super::frame::Window;
use super::layer::Layer;
use super::tuning::BLOCK_SIDE;
use crate::map::Cell;

#[derive(Clone)]
pub(super) struct Regions {
    /// For each open cell, its piece of its block.
    pieces: Vec<u16>,
    /// The blocks, as though they were cells.
    layout: Window,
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
    links: [Vec<(u16, u16)>; 2],
}

/// From a block or a cell to the neighbours that `links` is about.
const BACK: [(i32, i32); 2] = [(-1, 0), (0, -1)];

impl Regions {
    pub fn new(layer: &Layer) -> Self {
        let layout = blocks_of(layer.frame.all);
        let mut regions = Self {
            pieces: vec![0; layer.frame.len()],
            layout,
            blocks: vec![Block::default(); layout.area()],
            stale: Vec::new(),
            regions: Vec::new(),
            count: 0,
        };
        regions.invalidate(layer.frame.all);
        regions
    }

    pub fn invalidate(&mut self, cells: Window) {
        for block in blocks_of(cells).cells() {
            if !std::mem::replace(&mut self.blocks[self.layout.place(block)].is_stale, true) {
                self.stale.push(block);
            }
        }
    }

    #[inline]
    pub fn refresh(&mut self, layer: &Layer) {
        if !self.stale.is_empty() {
            self.rebuild(layer);
        }
    }

    /// The region of a cell, if it is open. Call `refresh` first.
    #[inline]
    pub fn of(&self, layer: &Layer, cell: Cell) -> Option<u32> {
        let index = layer.frame.find(cell).filter(|&index| layer.spots[index].is_open())?;
        let block = &self.blocks[self.layout.place(blocks_of(Window::at(cell)).min)];
        Some(self.regions[block.first as usize + usize::from(self.pieces[index])])
    }

    /// Regions are numbered from 0 up to this.
    pub fn count(&self) -> usize {
        self.count as usize
    }

    fn rebuild(&mut self, layer: &Layer) {
        let stale = std::mem::take(&mut self.stale);
        stale.iter().for_each(|&block| self.split(layer, block));
        for block in stale {
            for (side, (dx, dy)) in BACK.into_iter().enumerate() {
                self.link(layer, block, side);
                self.link(layer, block.offset(-dx, -dy), side);
            }
        }
        let mut count = 0;
        for block in &mut self.blocks {
            block.first = count;
            count += u32::from(block.piece_count);
        }
        self.regions.clear();
        self.regions.extend(0..count);
        for (place, block) in self.blocks.iter().enumerate() {
            for (links, back) in block.links.iter().zip([1, self.layout.width()]) {
                for &(own, other) in links {
                    let other = self.blocks[place - back].first + u32::from(other);
                    unite(&mut self.regions, block.first + u32::from(own), other);
                }
            }
        }
        self.count = number(&mut self.regions);
    }

    fn split(&mut self, layer: &Layer, block: Cell) {
        let window = cells_of(block).within(layer.frame.all);
        let rows = || {
            let first = |y| layer.frame.index(Cell::new(window.min.x, y));
            (window.min.y..=window.max.y).map(first).map(|first| first..first + window.width())
        };
        // Each stretch of open cells in a row starts as a set of its own.
        let mut sets: Vec<u32> = Vec::new();
        for (number, row) in rows().enumerate() {
            let (mut in_stretch, mut was_joined) = (false, false);
            for index in row {
                let open = layer.spots[index].is_open();
                if open && !in_stretch {
                    sets.push(sets.len() as u32);
                }
                let (own, above) =
                    (sets.len().saturating_sub(1), index.wrapping_sub(layer.frame.stride));
                self.pieces[index] = own as u16;
                let joined = open && number > 0 && layer.spots[above].is_open();
                if joined && !was_joined {
                    unite(&mut sets, own as u32, u32::from(self.pieces[above]));
                }
                (in_stretch, was_joined) = (open, joined);
            }
        }
        let block = &mut self.blocks[self.layout.place(block)];
        (block.piece_count, block.is_stale) = (number(&mut sets) as u16, false);
        if !sets.is_empty() {
            for row in rows() {
                self.pieces[row].iter_mut().for_each(|set| *set = sets[usize::from(*set)] as u16);
            }
        }
    }

    fn link(&mut self, layer: &Layer, block: Cell, side: usize) {
        if !self.layout.contains(block) {
            return;
        }
        let ((dx, dy), Window { min, max }) = (BACK[side], cells_of(block));
        let max = if dx == 0 { Cell::new(max.x, min.y) } else { Cell::new(min.x, max.y) };
        let piece = |cell: Cell| {
            layer.spot_at(cell).is_open().then(|| self.pieces[layer.frame.index(cell)])
        };
        let pair = |cell: Cell| Some((piece(cell)?, piece(cell.offset(dx, dy))?));
        let mut links: Vec<_> = Window { min, max }.cells().filter_map(pair).collect();
        links.dedup();
        links.shrink_to_fit();
        self.blocks[self.layout.place(block)].links[side] = links;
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

/// Joins two sets of a forest in which no member's parent comes after it.
fn unite(parents: &mut [u32], a: u32, b: u32) {
    let [a, b] = [a, b].map(|mut member| {
        while parents[member as usize] != member {
            parents[member as usize] = parents[parents[member as usize] as usize];
            member = parents[member as usize];
        }
        member
    });
    parents[a.max(b) as usize] = a.min(b);
}

/// Replaces each member's parent with the number of its set, and counts the sets.
fn number(parents: &mut [u32]) -> u32 {
    let mut count = 0;
    for member in 0..parents.len() {
        let parent = parents[member] as usize;
        parents[member] = if parent == member { count } else { parents[parent] };
        count += u32::from(parent == member);
    }
    count
}

//! The tile as loaded, for each cell that differs now.

use std::collections::BTreeMap;

use crate::map::{Cell, Tile};

/// Cells of a column that share an entry, which keeps an edit of a large area small.
const RUN: i32 = 16;

#[derive(Clone, Default)]
pub(super) struct Originals {
    /// By their first cell. Each cell has its tile's place in `tiles` plus one, or 0 if it is as loaded.
    runs: BTreeMap<Cell, [u32; RUN as usize]>,
    tiles: Vec<Tile>,
}

impl Originals {
    pub fn get(&self, cell: Cell) -> Option<Tile> {
        let (first, place) = locate(cell);
        self.tile(self.runs.get(&first)?[place])
    }

    /// Takes in that a cell of the grid has changed from `old` to `new`, and gives its tile as loaded.
    pub fn note(&mut self, cell: Cell, old: Tile, new: Tile) -> Tile {
        let (first, place) = locate(cell);
        let run = self.runs.entry(first).or_default();
        if run[place] == 0 {
            let known = self.tiles.iter().position(|&tile| tile == old);
            self.tiles.extend(known.is_none().then_some(old));
            run[place] = known.map_or(self.tiles.len(), |known| known + 1) as u32;
        }
        let original = self.tiles[run[place] as usize - 1];
        if original == new {
            run[place] = 0;
            if *run == [0; RUN as usize] {
                self.runs.remove(&first);
            }
        }
        original
    }

    /// In the order of the cells.
    pub fn iter(&self) -> impl Iterator<Item = (Cell, Tile)> {
        self.runs.iter().flat_map(move |(first, run)| {
            let each = run.iter().zip(0..);
            each.filter_map(move |(&entry, down)| Some((first.offset(0, down), self.tile(entry)?)))
        })
    }

    fn tile(&self, entry: u32) -> Option<Tile> {
        Some(self.tiles[entry.checked_sub(1)? as usize])
    }
}

/// The first cell of a cell's run, and its place in that.
fn locate(cell: Cell) -> (Cell, usize) {
    let down = cell.y.rem_euclid(RUN);
    (cell.offset(0, -down), down as usize)
}

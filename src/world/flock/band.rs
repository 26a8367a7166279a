//! The cells that a corridor may use.

use rustc_hash::FxHashMap;

use crate::map::Cell;
use crate::math::Vec2;

/// In the order that they were added, each with the direction of the route beside it.
#[derive(Default)]
pub(super) struct Band {
    pub cells: Vec<Cell>,
    pub directions: FxHashMap<Cell, Vec2>,
}

impl Band {
    pub fn add(&mut self, cell: Cell, direction: Vec2) {
        self.directions.entry(cell).or_insert_with(|| {
            self.cells.push(cell);
            direction
        });
    }

    /// Takes in the open ground up to `steps` from the cells that were added since `start`.
    pub fn widen(&mut self, mut start: usize, steps: u32, is_open: impl Fn(Cell) -> bool) {
        for _ in 0..steps {
            let rim = start..self.cells.len();
            start = rim.end;
            for index in rim {
                let (cell, direction) = (self.cells[index], self.directions[&self.cells[index]]);
                for next in [(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(x, y)| cell.offset(x, y)) {
                    if is_open(next) {
                        self.add(next, direction);
                    }
                }
            }
        }
    }
}

//! The cells that a stage of a corridor may use.

use std::num::NonZeroU16;

use super::cell_map::CellMap;
use crate::map::Cell;

/// The number of a leg of the route, from 1. A cell that is beside none has `None`.
pub(super) type LegNumber = Option<NonZeroU16>;

#[derive(Clone, Copy, Default)]
struct Mark {
    is_held: bool,
    leg: LegNumber,
}

/// Each cell with the leg of the route beside it.
#[derive(Default)]
pub(super) struct Band {
    /// In the order that they were added, with their places in `marks`.
    cells: Vec<(Cell, usize)>,
    marks: CellMap<Mark>,
}

impl Band {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// In the order that they were added.
    pub fn cells(&self) -> impl Iterator<Item = (Cell, LegNumber)> {
        self.cells.iter().map(|&(cell, place)| (cell, self.marks[place].leg))
    }

    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        self.marks.place(cell).is_some_and(|place| self.marks[place].is_held)
    }

    #[inline]
    pub fn add(&mut self, cell: Cell, leg: LegNumber) {
        let place = self.marks.make_place(cell);
        if !self.marks[place].is_held {
            self.marks[place] = Mark { is_held: true, leg };
            self.cells.push((cell, place));
        }
    }

    /// Takes in the open ground up to `steps` from the cells that were added since `start`.
    pub fn widen(&mut self, mut start: usize, steps: u32, is_open: impl Fn(Cell) -> bool) {
        for _ in 0..steps {
            let rim = start..self.cells.len();
            start = rim.end;
            for index in rim {
                let (cell, place) = self.cells[index];
                for (x, y) in [(1, 0), (0, 1), (-1, 0), (0, -1)] {
                    let next = cell.offset(x, y);
                    let known = self.marks.place_beside(next, (cell, place));
                    if !known.is_some_and(|it| self.marks[it].is_held) && is_open(next) {
                        self.add(next, self.marks[place].leg);
                    }
                }
            }
        }
    }
}

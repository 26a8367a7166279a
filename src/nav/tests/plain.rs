//! The rules of movement, written as plainly as they can be.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::{Chance, distance};
use crate::map::{Cell, Grid, Tile};
use crate::nav::{ExtraCost, Search};

/// The cost of entering each cell where the agent fits, and whether it is end-only.
pub struct Plain {
    cells: BTreeMap<Cell, (f64, bool)>,
    width: i32,
}

impl Plain {
    pub fn new(grid: &Grid, options: &Search<'_>) -> Self {
        let width = i32::from(options.agent.width.max(1));
        let under = |cell: Cell| -> Vec<Tile> {
            square(cell, (width - 1) / 2, width / 2).map(|cell| grid.tile(cell)).collect()
        };
        let fits = |cell| under(cell).into_iter().all(|tile| options.agent.enters(tile));
        let describe = |cell| {
            let mut cost = f64::from(under(cell).iter().map(|tile| tile.cost).fold(0.0, f32::max));
            if options.near_wall_cost && !square(cell, 1, 1).all(fits) {
                cost += 1.4;
            }
            if options.extra_cost.is_some() {
                cost += f64::from(extra(cell));
            }
            let end_only = under(cell).iter().any(|tile| tile.end_only);
            (cell, (cost, end_only || options.end_only.is_some_and(|test| test(cell))))
        };
        Self { cells: grid.cells().filter(|&cell| fits(cell)).map(describe).collect(), width }
    }

    pub fn fits(&self, cell: Cell) -> bool {
        self.cells.contains_key(&cell)
    }

    fn is_open(&self, cell: Cell) -> bool {
        self.cells.get(&cell).is_some_and(|&(_, end_only)| !end_only)
    }

    pub fn step(&self, from: Cell, to: Cell) -> Option<f64> {
        let (length, (cost, _)) = (distance(from, to), self.cells.get(&to)?);
        let uncut = self.is_open(Cell::new(from.x, to.y)) && self.is_open(Cell::new(to.x, from.y));
        (length == 1.0 || (length > 1.0 && length < 2.0 && uncut)).then_some(length + cost)
    }

    /// The cost of a list of cells, if it is a legal path.
    pub fn walk(&self, cells: &[Cell]) -> Option<f64> {
        let passes = cells.iter().skip(1).rev().skip(1).all(|&cell| self.is_open(cell));
        cells.windows(2).map(|pair| self.step(pair[0], pair[1]).filter(|_| passes)).sum()
    }

    /// The cost from the nearest of `seeds` to each cell, or if `inward`, the other way.
    pub fn costs(&self, seeds: &[Cell], inward: bool) -> BTreeMap<Cell, f64> {
        // Floats that are not negative sort as their bits do.
        let mut queue: BinaryHeap<_> = seeds.iter().map(|&seed| Reverse((0, seed))).collect();
        let mut costs = BTreeMap::new();
        while let Some(Reverse((bits, cell))) = queue.pop() {
            if costs.contains_key(&cell) || !self.fits(cell) {
                continue;
            }
            costs.insert(cell, f64::from_bits(bits));
            if self.is_open(cell) || seeds.contains(&cell) {
                for next in square(cell, 1, 1).filter(|next| !costs.contains_key(next)) {
                    let step = if inward { self.step(next, cell) } else { self.step(cell, next) };
                    let total = step.map(|step| (f64::from_bits(bits) + step).to_bits());
                    queue.extend(total.map(|total| Reverse((total, next))));
                }
            }
        }
        costs
    }

    /// Where the agent counts as having reached `goal`.
    pub fn arrivals(&self, grid: &Grid, goal: Cell) -> Vec<Cell> {
        let covering = square(goal, self.width / 2, (self.width - 1) / 2);
        let mut under = square(goal, (self.width - 1) / 2, self.width / 2);
        let stands = self.fits(goal) && !under.any(|cell| grid.tile(cell).end_only);
        if stands { vec![goal] } else { covering.collect() }
    }
}

pub fn square(middle: Cell, before: i32, after: i32) -> impl Iterator<Item = Cell> {
    (-before..=after).flat_map(move |y| (-before..=after).map(move |x| middle.offset(x, y)))
}

fn extra(cell: Cell) -> f32 {
    [0.0, 0.0, 0.0, 0.5, 0.0, 4.0, 0.0][(cell.x / 2 * 3 + cell.y) as usize % 7]
}

impl Chance {
    pub fn options(&mut self) -> Search<'static> {
        let mut options = Search::by(self.agent());
        options.near_wall_cost = self.below(4) == 0;
        if self.below(5) == 0 {
            options.extra_cost = Some(&|cell| ExtraCost::new(extra(cell)).unwrap());
        }
        if self.below(5) == 0 {
            options.end_only = Some(&|cell| (cell.x * 5 + cell.y * 7) % 17 == 0);
        }
        options
    }
}

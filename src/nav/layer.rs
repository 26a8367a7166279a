//! The grid as one kind of agent finds it, repaired locally after each edit.

use std::hint::select_unpredictable;

use super::compass::{Dir, STRAIGHTS};
use super::footing::{Footing, Rules};
use super::frame::{Frame, Window};
use super::spot::{Ray, Spot};
use crate::map::{Cell, Tile};

/// A function of the rules and of the tiles as they are now, however they came to be.
#[derive(Clone)]
pub(super) struct Layer {
    pub rules: Rules,
    pub frame: Frame,
    pub spots: Vec<Spot>,
    /// Written only where a cell is costly, so that plain ground takes no memory.
    costs: Vec<u32>,
    end_only_cells: usize,
}

impl Layer {
    pub fn new(rules: Rules, frame: Frame, tile: impl Fn(Cell) -> Tile) -> Self {
        let (spots, costs) = (vec![Spot::default(); frame.len()], vec![0; frame.len()]);
        let mut layer = Self { rules, frame, spots, costs, end_only_cells: 0 };
        layer.survey(frame.all, tile);
        // Each ray is cast after the one ahead of it.
        let rows =
            (0..frame.len()).step_by(frame.stride).map(|first| first..first + frame.all.width());
        for index in rows.clone().flatten() {
            layer.recast(index, Dir::WEST);
            layer.recast(index, Dir::NORTH);
        }
        for index in rows.flatten().rev() {
            layer.recast(index, Dir::EAST);
            layer.recast(index, Dir::SOUTH);
        }
        layer
    }

    /// Takes in a change of the tile at `cell`, and gives the cells whose footing it may alter.
    pub fn repair(&mut self, cell: Cell, tile: impl Fn(Cell) -> Tile) -> Window {
        let all = self.frame.all;
        let changed = self.rules.affected_by(cell).within(all);
        self.survey(changed.grown(1, 1).within(all), tile);
        // A ray depends on the next cell's spot, so the change shows one cell farther out.
        let stale = changed.grown(2, 2).within(all);
        for dir in Dir::each(STRAIGHTS) {
            for front in stale.cells().filter(|&cell| !stale.contains(dir.go(cell, 1))) {
                let mut cell = front;
                while let Some(index) = self.frame.find(cell)
                    && (self.recast(index, dir) || stale.contains(cell))
                {
                    cell = dir.go(cell, -1);
                }
            }
        }
        changed
    }

    /// Off the grid is blocked.
    #[inline]
    pub fn spot_at(&self, cell: Cell) -> Spot {
        self.frame.find(cell).map_or(Spot::default(), |index| self.spots[index])
    }

    #[inline]
    pub fn cost(&self, index: usize) -> u32 {
        if self.spots[index].is_costly() { self.costs[index] } else { 0 }
    }

    pub fn footing(&self, index: usize) -> Footing {
        let spot = self.spots[index];
        if spot.is_blocked() {
            Footing::BLOCKED
        } else {
            Footing::new(self.cost(index), spot.is_end_only())
        }
    }

    pub fn has_end_only_cells(&self) -> bool {
        self.end_only_cells > 0
    }

    /// The cells from which the agent's square covers `cell`.
    pub fn covering(&self, cell: Cell) -> Window {
        let (before, after) = self.rules.agent.spread();
        Window::at(cell).grown(after, before).within(self.frame.all)
    }

    /// The cells where the agent counts as having reached `cell`, unless they are blocked.
    pub fn arrivals(&self, cell: Cell) -> Window {
        if self.spot_at(cell).is_open() { Window::at(cell) } else { self.covering(cell) }
    }

    fn survey(&mut self, window: Window, tile: impl Fn(Cell) -> Tile) {
        let read = window.grown(1, 1);
        let footings = self.rules.survey(read, tile);
        let rows: Vec<&[Footing]> = footings.chunks(read.width()).collect();
        for (y, three) in (window.min.y..).zip(rows.windows(3)) {
            let columns = three[0].windows(3).zip(three[1].windows(3)).zip(three[2].windows(3));
            let first = self.frame.index(Cell::new(window.min.x, y));
            for (index, ((up, row), down)) in (first..).zip(columns) {
                let around = [row[2], down[2], down[1], down[0], row[0], up[0], up[1], up[2]];
                let spot = Spot::new(row[1], around);
                self.end_only_cells += usize::from(spot.is_end_only());
                self.end_only_cells -= usize::from(self.spots[index].is_end_only());
                self.spots[index] = spot;
                if spot.is_costly() {
                    self.costs[index] = row[1].cost();
                }
            }
        }
    }

    /// Works a ray out from that of the next cell, and says whether it changed.
    #[inline(always)]
    fn recast(&mut self, index: usize, dir: Dir) -> bool {
        let is_legal = self.spots[index].moves & dir.bit() != 0;
        let next = self.frame.go(index, dir, i32::from(is_legal));
        let (spot, ahead) = (self.spots[next], self.spots[next].ray(dir));
        let after = self.frame.go(next, dir, i32::from(is_legal & (ahead.steps() > 1)));
        let turns = spot.onward(dir.bit()) & !dir.bit() | spot.ends != 0;
        let stops = turns | (self.cost(next) != self.cost(after));
        // Walls are scattered too unevenly for a branch on either to be predicted.
        let ray = select_unpredictable(stops, Ray::STEP, ahead.longer());
        let ray = select_unpredictable(is_legal, ray, Ray::NONE);
        let changed = self.spots[index].ray(dir) != ray;
        self.spots[index].set_ray(dir, ray);
        changed
    }
}

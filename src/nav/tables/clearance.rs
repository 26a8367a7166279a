//! How far each cell is from the nearest obstacle, which lets a line cross open ground in strides.

use crate::map::{Cell, Grid, Tile};
use crate::nav::tuning::CLEARANCE_CAP;
use crate::nav::window::Window;

/// Distances in king's moves, capped: 0 on an obstacle and 1 beside one.
#[derive(Clone)]
pub(in crate::nav) struct ClearanceTable {
    is_obstacle: fn(Tile) -> bool,
    all: Window,
    stride: usize,
    /// With a rim of obstacles.
    cells: Vec<u8>,
}

impl ClearanceTable {
    pub fn new(grid: &Grid, all: Window, is_obstacle: fn(Tile) -> bool) -> Self {
        let rimmed = all.grown(1, 1);
        let (stride, cells) = (rimmed.width(), vec![0; rimmed.area()]);
        let mut distances = Self { is_obstacle, all, stride, cells };
        for cell in all.cells().filter(|&cell| !is_obstacle(grid.tile(cell))) {
            let index = distances.index(cell);
            distances.cells[index] = CLEARANCE_CAP;
        }
        distances.spread(all);
        distances
    }

    /// Off the grid is an obstacle.
    #[inline]
    pub fn at(&self, cell: Cell) -> u8 {
        let Cell { x, y } = self.all.max;
        let is_inside = (cell.x as u32 <= x as u32) & (cell.y as u32 <= y as u32);
        if is_inside { self.cells[self.index(cell)] } else { 0 }
    }

    /// Takes in new tiles at some cells of the grid, all within `window`.
    pub fn repair(&mut self, grid: &Grid, window: Window, cells: impl Iterator<Item = Cell>) {
        let mut is_changed = false;
        for cell in cells {
            let (index, is_obstacle) = (self.index(cell), (self.is_obstacle)(grid.tile(cell)));
            if is_obstacle != (self.cells[index] == 0) {
                (self.cells[index], is_changed) = (u8::from(!is_obstacle), true);
            }
        }
        if !is_changed {
            return;
        }
        let reach = i32::from(CLEARANCE_CAP) - 1;
        let window = window.grown(reach, reach).within(self.all);
        for y in window.min.y..=window.max.y {
            let first = self.index(Cell::new(window.min.x, y));
            for distance in &mut self.cells[first..first + window.width()] {
                *distance = if *distance == 0 { 0 } else { CLEARANCE_CAP };
            }
        }
        self.spread(window);
    }

    #[inline]
    fn index(&self, cell: Cell) -> usize {
        (cell.y + 1) as usize * self.stride + (cell.x + 1) as usize
    }

    /// Lowers the distances in `window` to their true values, given those around it:
    /// one pass downwards and one upwards.
    fn spread(&mut self, window: Window) {
        #[cfg(test)]
        crate::nav::upkeep::count(window.area());
        let rows = window.min.y..=window.max.y;
        for (y, from) in rows.clone().map(|y| (y, y - 1)).chain(rows.rev().map(|y| (y, y + 1))) {
            let [own, other] = [y, from].map(|y| {
                let first = self.index(Cell::new(window.min.x - 1, y));
                first..first + window.width() + 2
            });
            let Ok([row, other]) = self.cells.get_disjoint_mut([own, other]) else { continue };
            for (distance, three) in row[1..].iter_mut().zip(other.windows(3)) {
                *distance = (*distance).min(three[0].min(three[1]).min(three[2]) + 1);
            }
            let carry = |last: u8, distance: &mut u8| {
                *distance = (*distance).min(last + 1);
                *distance
            };
            if from < y {
                row.iter_mut().fold(CLEARANCE_CAP, carry);
            } else {
                row.iter_mut().rfold(CLEARANCE_CAP, carry);
            }
        }
    }
}

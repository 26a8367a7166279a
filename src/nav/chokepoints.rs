//! Measuring how wide the open ground is at a cell, from wall to wall.

use std::collections::BTreeSet;

use super::ground::Ground;
use crate::map::Cell;
use crate::math::Vec2;

/// A line whose cosine to a heading is over this runs along the heading, and not across it.
const ALONG: f32 = 0.8;

/// A straight line of cells with a solid cell just past each end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CrossSection {
    first: Cell,
    step: (i32, i32),
    count: i32,
}

impl CrossSection {
    /// The line through `cell` in the direction `step`, which leads to one of its eight neighbours.
    /// `None` if it is over `most` cells long. `cell` itself counts as open, since it may be a
    /// door.
    #[inline]
    pub fn through(ground: Ground<'_>, cell: Cell, step: (i32, i32), most: i32) -> Option<Self> {
        let clearance = i32::from(ground.clearance(cell));
        if 2 * clearance >= most {
            return None;
        }
        let at = |steps: i32| cell.offset(steps * step.0, steps * step.1);
        let open_cells = |side: i32, most: i32| {
            let is_solid = |steps: &i32| ground.is_solid(at(side * steps));
            (clearance + 1..most + 1).find(is_solid).map(|steps| steps - 1)
        };
        let before = open_cells(-1, most)?;
        let count = before + 1 + open_cells(1, most - before)?;
        Some(Self { first: at(-before), step, count })
    }

    /// The shortest row, column or diagonal through `cell` that lies across the unit vector
    /// `heading`. `None` unless it is under `widest` cells wide.
    pub fn narrowest(ground: Ground<'_>, cell: Cell, heading: Vec2, widest: f32) -> Option<Self> {
        let mut best = None;
        for step in [(1, 0), (0, 1), (1, 1), (1, -1)] {
            if vector(step).unit().dot(heading).abs() <= ALONG {
                let limit = best.map_or(widest, Self::width);
                let section = Self::through(ground, cell, step, limit as i32);
                best = section.filter(|it| it.width() < limit).or(best);
            }
        }
        best
    }

    /// Its cell so many steps from the first, which is the one farthest against `step`.
    pub fn cell(self, steps: i32) -> Cell {
        self.first.offset(steps * self.step.0, steps * self.step.1)
    }

    /// In cells, of which one on a diagonal counts √2.
    pub fn width(self) -> f32 {
        self.count as f32 * vector(self.step).length()
    }

    /// Cells of which any path across it enters one. A diagonal is doubled, since a diagonal step
    /// would slip through it.
    pub fn cut(self) -> Vec<Cell> {
        let beside = (-1..self.count).filter(|_| self.step.0 * self.step.1 != 0);
        let own = (0..self.count).map(|steps| self.cell(steps));
        own.chain(beside.map(|steps| self.cell(steps).offset(1, 0))).collect()
    }

    /// Whether the solid cells at both ends run on for `length` cells, as a pillar does not.
    pub fn is_between_walls(self, ground: Ground<'_>, length: u32) -> bool {
        [-1, self.count].into_iter().all(|end| runs_on(ground, self.cell(end), length))
    }
}

fn vector((x, y): (i32, i32)) -> Vec2 {
    Vec2::new(x as f32, y as f32)
}

/// Whether the solid cells joined to `start` reach `length` cells from it.
fn runs_on(ground: Ground<'_>, start: Cell, length: u32) -> bool {
    let (mut seen, mut open) = (BTreeSet::from([start]), vec![start]);
    while let Some(cell) = open.pop() {
        if cell.x.abs_diff(start.x).max(cell.y.abs_diff(start.y)) >= length {
            return true;
        }
        let around = (0..9).map(|n| cell.offset(n % 3 - 1, n / 3 - 1));
        open.extend(around.filter(|next| ground.tile(*next).is_solid() && seen.insert(*next)));
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::map::{Grid, Terrain, Tile};
    use crate::nav::NavGrid;

    #[test]
    fn a_gap_is_measured_from_any_of_its_cells_unless_it_is_too_wide() {
        let is_wall = |cell: Cell| cell.x == 10 && !(8..13).contains(&cell.y);
        let tile = |cell| if is_wall(cell) { Tile::WALL } else { Tile::FLOOR };
        let nav = NavGrid::new(Grid::from_fn(21, 21, 32.0, tile).unwrap());
        for cell in (8..13).map(|y| Cell::new(10, y)) {
            let gap = CrossSection::through(nav.ground(Terrain::PLAIN), cell, (0, 1), 5).unwrap();
            assert_eq!((gap.cell(0), gap.width()), (Cell::new(10, 8), 5.0));
            assert_eq!(CrossSection::through(nav.ground(Terrain::PLAIN), cell, (0, 1), 4), None);
            assert_eq!(
                CrossSection::narrowest(
                    nav.ground(Terrain::PLAIN),
                    cell,
                    Vec2::new(1.0, 0.0),
                    30.0
                ),
                Some(gap)
            );
        }
    }
}

//! Which costly and end-only ground a member may step on when it leaves its corridor.

use super::density::{points_along, samples};
use crate::map::{Cell, Grid};
use crate::math::Vec2;
use crate::nav::Ground;

/// Points of a line that are looked at, for each cell of its length.
const SAMPLES_PER_CELL: f32 = 4.0;

/// The tiles that a member may step on: ground that is no worse than what the route takes anyway.
#[derive(Clone, Copy)]
pub(super) struct AllowedGround {
    /// The highest cost of a tile.
    max_cost: f32,
    /// Where it is going, which may be end-only.
    end: Cell,
}

impl AllowedGround {
    /// For a walk that takes in these points, and ends at `end`.
    pub fn of(ground: Ground<'_>, points: impl IntoIterator<Item = Vec2>, end: Vec2) -> Self {
        let costs = points.into_iter().map(|at| ground.tile_at(at).slowed_cost());
        Self { max_cost: costs.fold(0.0, f32::max), end: ground.grid().cell_at(end) }
    }

    /// Whether a line ends on this ground, and keeps to it once it has left its first cell. Walls
    /// do not count.
    #[inline]
    pub fn allows(self, ground: Ground<'_>, from: Vec2, to: Vec2) -> bool {
        let (grid, start) = (ground.grid(), ground.grid().cell_at(from));
        let admits = |cell| self.admits(ground, cell);
        let cells = || points(grid, from, to).map(|at| grid.cell_at(at));
        !ground.may_be_rough()
            || f32::from(ground.rough_clearance(start)) * grid.cell_size() > from.distance(to)
            || admits(grid.cell_at(to)) && cells().all(|cell| cell == start || admits(cell))
    }

    /// Away from the worse ground that a circle overlaps: up to a unit vector, as its centre nears
    /// the edge. Walls do not count.
    pub fn push_from_edges(self, ground: Ground<'_>, at: Vec2, radius: f32) -> Vec2 {
        let grid = ground.grid();
        let [first, last] = [-radius, radius].map(|by| grid.cell_at(at + Vec2::new(by, by)));
        let cells =
            (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| Cell::new(x, y)));
        let push = |cell| {
            let away = at - grid.rect(cell).nearest(at);
            away.unit() * (1.0 - away.length() / radius).max(0.0)
        };
        let worse = cells.filter(|cell| !self.admits(ground, *cell));
        worse.fold(Vec2::ZERO, |sum, cell| sum + push(cell)).capped(1.0)
    }

    #[inline]
    fn admits(self, ground: Ground<'_>, cell: Cell) -> bool {
        let tile = ground.tile(cell);
        cell == self.end || (tile.slowed_cost() <= self.max_cost && !tile.end_only)
    }

    /// Whether a circle can go straight from one point to another, on this ground and past walls.
    pub fn can_cross(self, ground: Ground<'_>, from: Vec2, to: Vec2, radius: f32) -> bool {
        let grid = ground.grid();
        // The grid's own test also refuses a line that only brushes costly ground.
        let misses_walls = || {
            let is_free =
                |at| !ground.tile_at(at).is_solid() && ground.wall_in_circle(at, radius).is_none();
            points(grid, from, to).all(is_free)
        };
        self.allows(ground, from, to)
            && (ground.can_walk_straight(from, to, radius) || self.max_cost > 0.0 && misses_walls())
    }
}

/// Whether a line meets a solid cell, or passes between two that touch at a corner. It may miss a
/// corner that it only clips, but holds for any two points with no way between them.
#[inline]
pub(super) fn is_wall_between(ground: Ground<'_>, from: Vec2, to: Vec2) -> bool {
    let grid = ground.grid();
    let is_solid = |x, y| ground.tile(Cell::new(x, y)).is_solid();
    let mut last = grid.cell_at(from);
    samples(grid, from, to).map(|at| grid.cell_at(at)).any(|cell| {
        let before = std::mem::replace(&mut last, cell);
        cell != before
            && (is_solid(cell.x, cell.y)
                || is_solid(before.x, cell.y) && is_solid(cell.x, before.y))
    })
}

/// From just after `from` up to `to`.
fn points(grid: &Grid, from: Vec2, to: Vec2) -> impl Iterator<Item = Vec2> + use<> {
    points_along(from, to, grid.cell_size() / SAMPLES_PER_CELL)
}

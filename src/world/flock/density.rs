//! How crowded the ground round a flock is, and rays cast through that.

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::tuning::{MOVING_WEIGHT, RAYS, TURN_WEIGHT};
use crate::map::{Cell, Grid};
use crate::math::Vec2;
use crate::motion::Slot;
use crate::nav::Ground;
use crate::world::World;

/// The weight of the bodies that are in a flock's way, by cell: all but its members and its target.
/// Walls are read from the grid. It is never iterated, and every weight sums exactly.
#[derive(Default)]
pub(crate) struct Density {
    weights: FxHashMap<Cell, f32>,
    bodies: usize,
}

impl Density {
    /// No body weighs on cells more than `range` px from its centre.
    pub(super) fn of(strangers: &[Slot], range: f32, world: &World) -> Self {
        // A body narrower than a cell lies on up to four.
        let weights = FxHashMap::with_capacity_and_hasher(3 * strangers.len(), FxBuildHasher);
        let mut density = Self { weights, bodies: strangers.len() };
        let grid = &world.map.grid;
        for &slot in strangers {
            let at = world.motion.position(slot);
            let stands = world.motion.velocity(slot) == Vec2::ZERO;
            let half = (0.9 * world.motion.definition(slot).radius).min(range);
            let [first, last] = [-half, half].map(|by| grid.cell_at(at + Vec2::new(by, by)));
            for (x, y) in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| (x, y))) {
                *density.weights.entry(Cell::new(x, y)).or_default() +=
                    if stands { 1.0 } else { MOVING_WEIGHT };
            }
        }
        density
    }

    /// How many it weighed.
    pub fn bodies(&self) -> usize {
        self.bodies
    }

    pub(super) fn is_empty(&self) -> bool {
        self.weights.is_empty()
    }

    /// Of bodies alone.
    pub(super) fn crowd(&self, cell: Cell) -> f32 {
        self.weights.get(&cell).copied().unwrap_or(0.0)
    }

    /// Infinite in a wall.
    pub fn at(&self, ground: Ground<'_>, point: Vec2) -> f32 {
        let cell = ground.grid().cell_at(point);
        if ground.tile(cell).is_solid() { f32::INFINITY } else { self.crowd(cell) }
    }

    /// The weight of the bodies along a line, through walls too.
    pub(super) fn crowd_along(&self, grid: &Grid, from: Vec2, to: Vec2) -> f32 {
        if self.is_empty() {
            return 0.0;
        }
        samples(grid, from, to).map(|point| self.crowd(grid.cell_at(point))).sum()
    }

    /// Of a fan of rays round the unit vector `way`, the one that meets the least for the smallest
    /// turn. It is `way` itself if every ray meets a wall.
    pub fn clearest(&self, ground: Ground<'_>, from: Vec2, way: Vec2, length: f32) -> Vec2 {
        let turns = (1..=i32::from(RAYS.1)).flat_map(|turn| [turn, -turn]);
        let rays = [0].into_iter().chain(turns).map(|turn| {
            let by = Vec2::from_degrees(turn as f32 * RAYS.0);
            let ray = way * by.x + way.right() * by.y;
            let met: f32 =
                samples(ground.grid(), from, from + ray * length).map(|p| self.at(ground, p)).sum();
            (ray, met + TURN_WEIGHT * turn.abs() as f32)
        });
        rays.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(way, |(ray, _)| ray)
    }
}

/// Points a cell or less apart, from just after `from` up to `to`.
pub(super) fn samples(grid: &Grid, from: Vec2, to: Vec2) -> impl Iterator<Item = Vec2> + use<> {
    let count = (from.distance(to) / grid.cell_size()).ceil();
    (1..=count as u32).map(move |n| from.lerp(to, n as f32 / count))
}

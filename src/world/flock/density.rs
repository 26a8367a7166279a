//! How crowded the ground round a flock is, and rays cast through that.

use super::tuning::{MOVING_WEIGHT, RAYS, TURN_WEIGHT};
use crate::map::{Cell, Grid, MAX_SIDE};
use crate::math::{Vec2, floor};
use crate::motion::Slot;
use crate::nav::Ground;
use crate::world::World;

/// A block is 2 to this power cells wide: about half of a flock's surroundings.
const BLOCK_BITS: u32 = 4;
const BLOCK_CELLS: usize = 1 << (2 * BLOCK_BITS);

/// The weight of the bodies that are in a flock's way, by cell: all but its members and its target.
/// Walls are read from the grid. It is never iterated, and every weight sums exactly.
#[derive(Default)]
pub(crate) struct Density {
    /// The first of the rectangle of square blocks that holds every weight, and its size in blocks.
    corner: Cell,
    size: [u32; 2],
    /// For each of those, its place in `weights`. Those with no body share the first.
    places: Vec<u32>,
    weights: Vec<[f32; BLOCK_CELLS]>,
    bodies: usize,
    /// The largest radius among them, in px.
    widest: f32,
}

impl Density {
    /// No body weighs on cells more than `range` px from its centre.
    pub(super) fn of(strangers: &[Slot], range: f32, world: &World) -> Self {
        let (grid, motion) = (&world.map.grid, &world.motion);
        let mut widest = 0.0;
        let footprint = |&slot: &Slot| {
            let (at, radius) = (motion.position(slot), motion.definition(slot).radius);
            widest = radius.max(widest);
            let corner = Vec2::new(1.0, 1.0) * (0.9 * radius).min(range);
            let weight = if motion.velocity(slot) == Vec2::ZERO { 1.0 } else { MOVING_WEIGHT };
            (grid.cell_at(at - corner), grid.cell_at(at + corner), weight)
        };
        let footprints: Vec<_> = strangers.iter().map(footprint).collect();
        let corners = footprints.iter().map(|&(first, last, _)| (first, last));
        let Some((min, max)) = corners.reduce(|(a, b), (c, d)| {
            (Cell::new(a.x.min(c.x), a.y.min(c.y)), Cell::new(b.x.max(d.x), b.y.max(d.y)))
        }) else {
            return Self::default();
        };
        // Only in a side view can a body be far off the grid.
        let side = |along: i32| along.clamp(-(MAX_SIDE as i32), 2 * MAX_SIDE as i32) >> BLOCK_BITS;
        let corner = Cell::new(side(min.x), side(min.y));
        let size = [side(max.x) - corner.x, side(max.y) - corner.y].map(|span| span as u32 + 1);
        let places = vec![0; (size[0] * size[1]) as usize];
        let mut weights = Vec::with_capacity(1 + places.len().min(strangers.len()));
        weights.push([0.0; BLOCK_CELLS]);
        let mut density = Self { corner, size, places, weights, bodies: strangers.len(), widest };
        for (first, last, weight) in footprints {
            for y in first.y..last.y + 1 {
                for x in first.x..last.x + 1 {
                    density.add(Cell::new(x, y), weight);
                }
            }
        }
        density
    }

    #[inline]
    fn add(&mut self, cell: Cell, weight: f32) {
        let Some((block, offset)) = self.locate(cell) else { return };
        if self.places[block] == 0 {
            self.places[block] = self.weights.len() as u32;
            self.weights.push([0.0; BLOCK_CELLS]);
        }
        self.weights[self.places[block] as usize][offset] += weight;
    }

    /// A cell's block, and its place within that.
    #[inline]
    fn locate(&self, Cell { x, y }: Cell) -> Option<(usize, usize)> {
        let within = |along: i32| (along & ((1 << BLOCK_BITS) - 1)) as usize;
        let (column, row) = (
            ((x >> BLOCK_BITS) - self.corner.x) as u32,
            ((y >> BLOCK_BITS) - self.corner.y) as u32,
        );
        (column < self.size[0] && row < self.size[1])
            .then(|| ((row * self.size[0] + column) as usize, within(y) << BLOCK_BITS | within(x)))
    }

    /// How many it weighed.
    pub fn bodies(&self) -> usize {
        self.bodies
    }

    pub(super) fn widest(&self) -> f32 {
        self.widest
    }

    pub(super) fn is_empty(&self) -> bool {
        self.weights.is_empty()
    }

    /// Of bodies alone.
    #[inline]
    pub(super) fn crowd(&self, cell: Cell) -> f32 {
        let weight =
            |(block, offset): (usize, usize)| self.weights[self.places[block] as usize][offset];
        self.locate(cell).map_or(0.0, weight)
    }

    /// Infinite in a wall.
    #[inline]
    pub fn at(&self, ground: Ground<'_>, point: Vec2) -> f32 {
        let cell = ground.grid().cell_at(point);
        if ground.tile(cell).is_solid() { f32::INFINITY } else { self.crowd(cell) }
    }

    /// The weight of the bodies along a line, through walls too.
    #[inline]
    pub(super) fn crowd_along(&self, grid: &Grid, from: Vec2, to: Vec2) -> f32 {
        if self.is_empty() {
            return 0.0;
        }
        samples(grid, from, to).map(|point| self.crowd(grid.cell_at(point))).sum()
    }

    /// Of a fan of rays round the unit vector `way`, the one that meets the least for the smallest
    /// turn. It is `way` itself if every ray meets a wall.
    pub fn clearest(&self, ground: Ground<'_>, from: Vec2, way: Vec2, length: f32) -> Vec2 {
        let meets = |ray: Vec2| -> f32 {
            samples(ground.grid(), from, from + ray * length).map(|at| self.at(ground, at)).sum()
        };
        let (mut best, mut least) = (way, meets(way));
        for (turn, by) in (1_u8..).zip(RAYS) {
            let weight = TURN_WEIGHT * f32::from(turn);
            for side in [1.0, -1.0] {
                let ray = way * by.x + way.right() * (side * by.y);
                let met = if weight < least { meets(ray) + weight } else { least };
                if met < least {
                    (best, least) = (ray, met);
                }
            }
        }
        best
    }
}

/// Points a cell or less apart, from just after `from` up to `to`.
#[inline]
pub(super) fn samples(grid: &Grid, from: Vec2, to: Vec2) -> impl Iterator<Item = Vec2> + use<> {
    points_along(from, to, grid.cell_size())
}

/// The same, `gap` px or less apart.
#[inline]
pub(super) fn points_along(from: Vec2, to: Vec2, gap: f32) -> impl Iterator<Item = Vec2> + use<> {
    let count = -floor(-from.distance(to) / gap);
    let step = (to - from) / count as f32;
    (1..count + 1).map(move |n| to - step * (count - n) as f32)
}

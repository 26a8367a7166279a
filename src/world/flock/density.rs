//! How crowded the ground round a flock is, and rays cast through that.

use rustc_hash::FxHashMap;

use super::Flock;
use super::task::TaskGoal;
use super::tuning::{DENSITY_RANGE, MOVING_WEIGHT, RAYS, TURN_WEIGHT};
use crate::map::{Cell, Grid};
use crate::math::Vec2;
use crate::motion::Slot;
use crate::nav::{Agent, NavGrid};
use crate::world::World;

/// The weight of the bodies that are in a flock's way, by cell: all but its members and its target.
/// Walls are read from the grid. It is never iterated, and every weight sums exactly.
#[derive(Default)]
pub(crate) struct Density {
    weights: FxHashMap<Cell, f32>,
    bodies: usize,
}

impl Density {
    pub fn round(flock: &Flock, world: &World) -> Self {
        Self::of(&flock.strangers(world), flock, world)
    }

    /// Leaves out those who are walled off from every member, where `agent` is who walks.
    pub(super) fn in_way(flock: &Flock, agent: Agent, world: &World, nav: &mut NavGrid) -> Self {
        let mut strangers = flock.strangers(world);
        if strangers.is_empty() {
            return Self::default();
        }
        let mut homes = Vec::new();
        for member in &flock.members {
            let cell = nav.grid().cell_at(member.at);
            if !homes.iter().any(|home| nav.connected(*home, cell, agent)) {
                homes.push(cell);
            }
        }
        strangers.retain(|stranger| {
            let cell = nav.grid().cell_at(world.motion.position(*stranger));
            homes.iter().any(|home| nav.connected(*home, cell, agent))
        });
        Self::of(&strangers, flock, world)
    }

    fn of(strangers: &[Slot], flock: &Flock, world: &World) -> Self {
        let mut density = Self { bodies: strangers.len(), ..Self::default() };
        let (grid, range) = (&world.map.grid, flock.range(world));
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
    pub fn at(&self, grid: &Grid, point: Vec2) -> f32 {
        let cell = grid.cell_at(point);
        if grid.tile(cell).is_solid() { f32::INFINITY } else { self.crowd(cell) }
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
    pub fn clearest(&self, grid: &Grid, from: Vec2, way: Vec2, length: f32) -> Vec2 {
        let turns = (1..=i32::from(RAYS.1)).flat_map(|turn| [turn, -turn]);
        let rays = [0].into_iter().chain(turns).map(|turn| {
            let by = Vec2::from_degrees(turn as f32 * RAYS.0);
            let ray = way * by.x + way.right() * by.y;
            let met: f32 = samples(grid, from, from + ray * length).map(|p| self.at(grid, p)).sum();
            (ray, met + TURN_WEIGHT * turn.abs() as f32)
        });
        rays.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(way, |(ray, _)| ray)
    }
}

impl Flock {
    /// How far beyond its outermost member it notices other bodies, in px.
    fn range(&self, world: &World) -> f32 {
        let strides = self.members.iter().map(|member| 4.0 * member.build.radius);
        DENSITY_RANGE * strides.fold(world.map.grid.cell_size(), f32::max)
    }

    /// The bodies that it notices, in no order: all in range but its members and its target.
    fn strangers(&self, world: &World) -> Vec<Slot> {
        let goal = self.facts.task.as_ref().map(|task| task.goal);
        let target = self.facts.quarry.map(|quarry| quarry.who);
        let is_target = |serial| Some(serial) == target || Some(TaskGoal::Body(serial)) == goal;
        let mut strangers = Vec::new();
        if world.roster.body_count() <= self.members.len() {
            return strangers;
        }
        let (centre, mut own, mut extent) = (world.position(self.actor), Vec::new(), 0.0);
        for member in &self.members {
            own.resize(own.len().max(member.slot.index() + 1), false);
            own[member.slot.index()] = true;
            extent = world.motion.position(member.slot).distance_squared(centre).max(extent);
        }
        world.motion.nearby(centre, extent.sqrt() + self.range(world), |slot, _| {
            if own.get(slot.index()) != Some(&true)
                && world.roster.by_slot(slot).is_some_and(|body| !is_target(body.serial))
            {
                strangers.push(slot);
            }
        });
        strangers
    }
}

/// Points a cell or less apart, from just after `from` up to `to`.
pub(super) fn samples(grid: &Grid, from: Vec2, to: Vec2) -> impl Iterator<Item = Vec2> + use<> {
    let count = (from.distance(to) / grid.cell_size()).ceil();
    (1..=count as u32).map(move |n| from.lerp(to, n as f32 / count))
}

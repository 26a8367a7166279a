//! The measures of a flock as a whole, to which its lengths and speeds are scaled.

use super::tuning::{BREACH_COST, SPACING, UPDATE_INTERVAL, UPDATE_TRAVEL};
use crate::map::Terrain;
use crate::math::Vec2;
use crate::motion::BodyDef;
use crate::nav::Agent;
use crate::world::World;

/// Taken afresh on each update.
#[derive(Clone, Copy)]
pub(super) struct FlockMetrics {
    pub centre: Vec2,
    /// Of the widest member.
    pub radius: f32,
    /// The px in a scaled cell, which is the unit of the lengths in [`tuning`](super::tuning).
    pub scale: f32,
    /// Between members, in px.
    pub spacing: f32,
    /// The speed that all can keep up, in px/s, leaving out any who are under half the fastest's.
    pub pace: f32,
    /// As wide as the widest member, opening doors if any does, and on ground that suits all.
    pub agent: Agent,
    /// Ticks to the next update.
    pub interval: u32,
}

impl FlockMetrics {
    /// Of members, each given with its position.
    pub fn of<'a>(
        members: impl Iterator<Item = (&'a BodyDef, Vec2)> + Clone,
        world: &World,
    ) -> Self {
        let (mut radius, mut slowest, mut fastest, mut opens_doors) = (0.0, f32::MAX, 0.0, false);
        for (definition, _) in members.clone() {
            radius = definition.radius.max(radius);
            slowest = definition.speed.min(slowest);
            fastest = definition.speed.max(fastest);
            opens_doors |= definition.opens_doors;
        }
        let terrain = members.clone().map(|(it, _)| it.terrain).reduce(Terrain::shared_with);
        let cell = world.map.grid.cell_size();
        let scale = scale_for(radius, cell);
        let interval =
            (UPDATE_TRAVEL * scale / fastest).min(UPDATE_INTERVAL) * world.time.rate() as f32;
        Self {
            centre: mean(members.map(|(_, at)| at)).unwrap_or_default(),
            radius,
            scale,
            spacing: SPACING * radius,
            pace: slowest.max(0.5 * fastest),
            agent: Agent {
                opens_doors,
                breach_cost: BREACH_COST,
                terrain: terrain.unwrap_or_default(),
                ..Agent::of(radius, cell).at_speed(slowest.max(0.5 * fastest))
            },
            interval: (interval as u32).max(1),
        }
    }

    /// The radius of the disc that so many members fill.
    pub fn extent(&self, count: usize) -> f32 {
        self.spacing * (count as f32 / std::f32::consts::PI).sqrt().max(1.0)
    }
}

/// The px in a scaled cell: a cell, or two diameters of the widest member if that is more.
pub(super) fn scale_for(radius: f32, cell_size: f32) -> f32 {
    cell_size.max(4.0 * radius)
}

pub(super) fn mean(points: impl Iterator<Item = Vec2>) -> Option<Vec2> {
    let add = |(x, y, n), at: Vec2| (x + f64::from(at.x), y + f64::from(at.y), n + 1.0);
    let (x, y, count) = points.fold((0.0, 0.0, 0.0), add);
    (count > 0.0).then(|| Vec2::new((x / count) as f32, (y / count) as f32))
}

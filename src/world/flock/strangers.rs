//! Which other bodies a flock notices.

use smallvec::SmallVec;

use super::density::Density;
use super::member::Member;
use super::metrics::scale_for;
use super::tuning::{BREACH_COST, DENSITY_RANGE};
use crate::map::Terrain;
use crate::math::Vec2;
use crate::motion::Slot;
use crate::nav::{Agent, NavGrid};
use crate::world::World;

/// All solid bodies round a flock, but for its members, its targets and those who are walled off
/// from every member.
#[derive(Clone, Copy)]
pub(super) struct Strangers {
    pub centre: Vec2,
    pub targets: [Option<Slot>; 2],
    /// Whether a breakable wall is no bar.
    pub breaches: bool,
}

impl Strangers {
    /// Of those up to `range` px beyond the outermost member, and no farther than a flock notices
    /// anybody.
    pub fn density(
        self,
        members: &[Member],
        range: f32,
        world: &World,
        nav: &mut NavGrid,
    ) -> Density {
        let radius = members.iter().map(Member::radius).fold(0.0, f32::max);
        let range = range.min(DENSITY_RANGE * scale_for(radius, world.map.grid.cell_size()));
        let mut strangers = self.within(members, range, world);
        if strangers.is_empty() {
            return Density::default();
        }
        let terrains = members.iter().map(|member| member.definition().terrain);
        let agent = Agent {
            width: 1,
            opens_doors: members.iter().any(|member| member.definition().opens_doors),
            breaches: self.breaches,
            breach_cost: BREACH_COST,
            terrain: terrains.reduce(Terrain::shared_with).unwrap_or_default(),
            ignores_links: true,
            ..Agent::default()
        };
        let cell_of = |slot| world.map.grid.cell_at(world.motion.position(slot));
        let is_joined = nav.connected_from(members.iter().map(|it| cell_of(it.slot())), agent);
        strangers.retain(|slot| is_joined(cell_of(*slot)));
        Density::of(&strangers, range, world)
    }

    /// In no order, and with those who are walled off.
    fn within(self, members: &[Member], range: f32, world: &World) -> Vec<Slot> {
        if world.roster.body_count() <= members.len() {
            return Vec::new();
        }
        let indices = members.iter().map(|member| member.slot().index());
        let (lowest, highest) = (indices.clone().min().unwrap_or(0), indices.max().unwrap_or(0));
        let mut own = SmallVec::<[u64; 4]>::from_elem(0, (highest - lowest) / 64 + 1);
        let mut extent = 0.0;
        for member in members {
            let place = member.slot().index() - lowest;
            own[place / 64] |= 1 << (place % 64);
            extent = world.motion.position(member.slot()).distance_squared(self.centre).max(extent);
        }
        let mut strangers = Vec::with_capacity(128);
        world.motion.nearby(self.centre, extent.sqrt() + range, |slot, _| {
            let place = slot.index().wrapping_sub(lowest);
            if own.get(place / 64).is_none_or(|bits| bits >> (place % 64) & 1 == 0)
                && world.motion.is_solid(slot)
                && !self.targets.contains(&Some(slot))
            {
                strangers.push(slot);
            }
        });
        strangers
    }
}

//! The bodies, as a host draws them.

use super::Simulation;
use crate::math::Vec2;
use crate::motion::Status;
use crate::value::Name;
use crate::world::input::Facing;
use crate::world::{Actor, Life};

/// The player or an NPC, at the end of a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Body<'a> {
    /// Its name, such as `player` or `rat_12`.
    pub id: &'a Name,
    /// The id of the table that spawned it, such as `rat`.
    pub group: &'a Name,
    /// Counts up in order of spawning and is never reused, so it suits a key for a sprite.
    pub serial: u32,
    /// The centre of its circle.
    pub position: Vec2,
    /// Its position a tick ago, for drawing between ticks.
    pub previous: Vec2,
    /// The radius of its circle.
    pub radius: f32,
    /// The way it faces, to the nearest eighth of a turn.
    pub facing: Facing,
    /// The way it faces exactly, as a vector of any length but zero.
    pub heading: Vec2,
    /// Its state, such as `chase` or `combat.melee`. Empty if it has no behaviour.
    pub state: &'a str,
    /// What it is doing about its order.
    pub status: Status,
    /// It dies at 0.
    pub health: f64,
}

impl Simulation {
    /// Every body, in order of spawning.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = Body<'_>> {
        let roster = &self.runtime.world().roster;
        let mut bodies = roster.all().iter().copied().filter_map(self.reader());
        (0..roster.body_count()).map(move |_| bodies.next().expect("the roster counts its bodies"))
    }

    /// The body with this id, if it is in the world.
    pub fn body(&self, id: &str) -> Option<Body<'_>> {
        self.reader()(self.runtime.world().roster.by_id(id)?)
    }

    /// Every body from the back to the front: by the lower edge of its circle, then by its serial.
    /// It allocates only when the world has grown.
    pub fn drawing_order(&mut self) -> impl Iterator<Item = Body<'_>> {
        let world = self.runtime.world();
        let newest = self.drawn.iter().map(|(_, actor)| actor.serial).max().unwrap_or_default();
        let all = world.roster.all();
        let newer = &all[all.partition_point(|actor| actor.serial <= newest)..];
        self.drawn
            .extend(newer.iter().filter(|actor| actor.slot.is_some()).map(|actor| (0.0, *actor)));
        self.drawn.retain_mut(|(edge, actor)| {
            let present = actor.slot.and_then(|slot| world.roster.by_slot(slot)) == Some(*actor);
            *edge = if present { world.position(*actor).y + world.radius(*actor) } else { 0.0 };
            present
        });
        self.drawn.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.serial.cmp(&b.1.serial)));
        self.drawn.iter().map(|(_, actor)| *actor).filter_map(self.reader())
    }

    fn reader<'a>(&'a self) -> impl Fn(Actor) -> Option<Body<'a>> {
        let (world, state) = (self.runtime.world(), self.runtime.stage().state_names());
        let (motion, lives) = (&world.motion, world.ecs.view::<&Life>());
        move |actor| {
            let slot = actor.slot?;
            Some(Body {
                id: world.roster.id(actor),
                group: world.roster.group(actor),
                serial: actor.serial.0,
                position: motion.position(slot),
                previous: motion.previous_position(slot),
                radius: motion.definition(slot).radius,
                facing: Facing::of(motion.facing(slot)),
                heading: motion.facing(slot),
                state: state(actor),
                status: motion.status(slot),
                health: lives.get(actor.entity)?.health,
            })
        }
    }
}

//! The bodies, as a host draws them.

use super::simulation::Simulation;
use crate::behaviour::mind::Mind;
use crate::math::Vec2;
use crate::motion::Status;
use crate::value::Name;
use crate::world::input::Facing;
use crate::world::{Actor, BodyId, Life};

/// The player or an NPC, at the end of a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Body<'a> {
    /// Its name, such as `player` or `rat_12`.
    pub id: &'a Name,
    /// The id of the table that spawned it, such as `rat`.
    pub group: &'a Name,
    /// Its handle, which is quicker to look up than its name and suits a key for a sprite.
    pub handle: BodyId,
    /// The handle as a number, which counts up in order of spawning.
    pub serial: u32,
    /// The centre of its circle.
    pub position: Vec2,
    /// Its position a tick ago, for drawing between ticks.
    pub previous: Vec2,
    /// In px/s.
    pub velocity: Vec2,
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

/// A body's id, such as `"guard"`, or its [`BodyId`].
#[derive(Clone, Copy, Debug)]
pub struct BodyKey<'a>(Key<'a>);

#[derive(Clone, Copy, Debug)]
enum Key<'a> {
    Id(&'a str),
    Handle(BodyId),
}

impl<'a, T: AsRef<str> + ?Sized> From<&'a T> for BodyKey<'a> {
    fn from(id: &'a T) -> Self {
        Self(Key::Id(id.as_ref()))
    }
}

impl From<BodyId> for BodyKey<'_> {
    fn from(handle: BodyId) -> Self {
        Self(Key::Handle(handle))
    }
}

impl Simulation {
    /// Every body, in order of spawning.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = Body<'_>> {
        let roster = &self.state.world.roster;
        let mut bodies = roster.all().iter().copied().filter_map(self.body_reader());
        (0..roster.body_count()).map(move |_| bodies.next().expect("the roster counts its bodies"))
    }

    /// The body with this id or handle, if it is in the world.
    pub fn body<'k>(&self, who: impl Into<BodyKey<'k>>) -> Option<Body<'_>> {
        self.body_reader()(self.actor(who)?)
    }

    /// Every body from the back to the front: by the lower edge of its circle, then by its serial.
    /// It allocates only when the world has grown.
    pub fn drawing_order(&mut self) -> impl Iterator<Item = Body<'_>> {
        let (world, sorted) = (&self.state.world, &mut self.drawing_order);
        let newest = sorted.iter().map(|(_, actor)| actor.serial).max().unwrap_or_default();
        let all = world.roster.all();
        let newer = &all[all.partition_point(|actor| actor.serial <= newest)..];
        sorted.extend(newer.iter().filter(|actor| actor.slot.is_some()).map(|actor| (0.0, *actor)));
        sorted.retain_mut(|(edge, actor)| {
            let present = actor.slot.and_then(|slot| world.roster.by_slot(slot)) == Some(*actor);
            *edge = if present { world.position(*actor).y + world.radius(*actor) } else { 0.0 };
            present
        });
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.serial.cmp(&b.1.serial)));
        self.drawing_order.iter().map(|(_, actor)| *actor).filter_map(self.body_reader())
    }

    /// A body or a flock.
    pub(super) fn actor<'k>(&self, who: impl Into<BodyKey<'k>>) -> Option<Actor> {
        match who.into().0 {
            Key::Id(id) => self.state.world.roster.by_id(id),
            Key::Handle(handle) => self.state.world.roster.by_serial(handle.into()),
        }
    }

    /// It gives `None` for a flock.
    pub(super) fn body_reader<'a>(&'a self) -> impl Fn(Actor) -> Option<Body<'a>> {
        let (state, world) = (&*self.state, &self.state.world);
        let (motion, view) = (&world.motion, world.components.view::<(&Life, Option<&Mind>)>());
        move |actor| {
            let (slot, (life, mind)) = (actor.slot?, view.get(actor.entity)?);
            Some(Body {
                id: world.roster.id(actor),
                group: world.roster.group(actor),
                handle: actor.serial.into(),
                serial: actor.serial.0,
                position: motion.position(slot),
                previous: motion.previous_position(slot),
                velocity: motion.velocity(slot),
                radius: motion.definition(slot).radius,
                facing: Facing::of(motion.facing(slot)),
                heading: motion.facing(slot),
                state: mind.map_or("", |mind| state.state_name(mind)),
                status: state.status(slot, mind),
                health: life.health,
            })
        }
    }
}

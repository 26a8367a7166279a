//! Bodies, their orders, their senses and their events. Nothing here knows of Lua.

mod areas;
mod effects;
mod event;
pub(crate) mod flock;
pub(crate) mod input;
mod orders;
mod placement;
mod record;
mod roster;
mod senses;

use std::sync::Arc;

use hecs::Component;

pub use self::event::Event;
pub(crate) use self::event::{Journal, Message};
use self::flock::Flocks;
use self::input::BodySpec;
pub(crate) use self::orders::{Errand, Giver, Mark, StandingOrder, Walk};
pub(crate) use self::placement::Spot;
pub(crate) use self::record::{ExactWorld, WorldRecord};
use self::roster::Roster;
pub(crate) use self::roster::{Actor, PLAYER, Serial};
use self::senses::Sightings;
pub(crate) use self::senses::{Gaze, Subject};
use crate::map::Map;
use crate::math::{Dice, Digest, Stream, Vec2};
use crate::motion::{Motion, Slot};
use crate::nav::NavGrid;
use crate::value::Name;

/// Component: health, and the span of a life.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Life {
    pub health: f64,
    /// The tick of its spawn.
    pub born: u32,
    /// How many bodies it has spawned, which numbers their ids.
    pub children: u32,
    /// It died, fell or was despawned, and only awaits removal.
    pub leaving: bool,
}

/// Component: where a body idles, and which way it looks there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Post {
    pub at: Vec2,
    pub facing: Vec2,
    /// Whether it stood there when that was last checked.
    pub manned: bool,
}

/// Component: shared by a group's bodies until one changes its own.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Labels {
    pub tags: Vec<Name>,
    pub capabilities: Vec<Name>,
}

impl Labels {
    pub fn of(spec: &BodySpec) -> Arc<Self> {
        Arc::new(Self { tags: spec.tags.clone(), capabilities: spec.capabilities.clone() })
    }
}

const NO_EXTRA: Option<((), ())> = None;

/// Everything that is true of the game, but for what scripts keep.
pub(crate) struct World {
    pub ecs: hecs::World,
    pub roster: Roster,
    pub flocks: Flocks,
    pub motion: Motion,
    pub nav: NavGrid,
    pub map: Arc<Map>,
    pub journal: Journal,
    pub tick: u32,
    pub tick_rate: u32,
    /// Set in a side view.
    pub gravity: Option<f32>,
    /// Those who are [leaving](Life::leaving), in order.
    departures: Vec<Serial>,
    dice: Dice,
}

impl World {
    pub fn new(map: Arc<Map>, seed: u64, tick_rate: u32, gravity: Option<f32>) -> Self {
        Self {
            ecs: hecs::World::new(),
            roster: Roster::default(),
            flocks: Flocks::default(),
            motion: Motion::new(tick_rate, gravity, &map.grid),
            nav: NavGrid::new(map.grid.clone()),
            map,
            journal: Journal::default(),
            tick: 0,
            tick_rate,
            gravity,
            departures: Vec::new(),
            dice: Dice::new(seed),
        }
    }

    /// Gives a placed circle its name and its components.
    pub fn embody(
        &mut self,
        slot: Slot,
        (id, group): (Name, Name),
        health: f64,
        labels: Arc<Labels>,
    ) -> Actor {
        let life = Life { health, born: self.tick, children: 0, leaving: false };
        let post = Post {
            at: self.motion.position(slot),
            facing: self.motion.facing(slot),
            manned: false,
        };
        let serial = self.roster.next_serial();
        self.journal.note(Digest::default().text(&id).float(health).0);
        self.enrol((serial, Some(slot)), (id, group), (life, post, labels), NO_EXTRA)
    }

    /// `extra` are two components that would otherwise be added later, at the cost of a move.
    fn enrol<A: Component, B: Component>(
        &mut self,
        (serial, slot): (Serial, Option<Slot>),
        (id, group): (Name, Name),
        (life, post, labels): (Life, Post, Arc<Labels>),
        extra: Option<(A, B)>,
    ) -> Actor {
        let (stream, errand, seen) = (Stream::named(&id), Errand::default(), Sightings::default());
        let entity = match extra {
            Some((a, b)) => {
                self.ecs.spawn((life, post, labels.clone(), stream, errand, seen, a, b))
            }
            None => self.ecs.spawn((life, post, labels.clone(), stream, errand, seen)),
        };
        let actor = Actor { entity, serial, slot };
        self.roster.add(actor, id, group, &labels.tags);
        actor
    }

    /// Starts a tick. Returns those who leave in it, once their last events are delivered.
    pub fn begin_tick(&mut self) -> Vec<Serial> {
        self.tick += 1;
        self.journal.clear();
        std::mem::take(&mut self.departures)
    }

    /// How many have been dismissed in this tick.
    #[inline]
    pub fn departure_count(&self) -> usize {
        self.departures.len()
    }

    /// Takes bodies out of the world.
    pub fn remove(&mut self, actors: &[Actor]) {
        self.discharge(actors, true);
        for &actor in actors {
            let labels = Arc::clone(&self.get::<Arc<Labels>>(actor));
            self.journal.note(actor.serial.0.into());
            self.roster.remove(actor, &labels.tags);
            actor.slot.into_iter().for_each(|slot| self.motion.remove(slot));
            self.ecs.despawn(actor.entity).expect("an actor has an entity");
        }
        self.roster.close_ranks(actors);
        self.report_motion();
    }

    /// A component that every actor has.
    #[inline]
    pub fn get<T: Component>(&self, actor: Actor) -> hecs::Ref<'_, T> {
        self.ecs.get::<&T>(actor.entity).expect("every actor has this component")
    }

    #[inline]
    pub fn get_mut<T: Component>(&mut self, actor: Actor) -> &mut T {
        self.ecs.query_one_mut::<&mut T>(actor.entity).expect("every actor has this component")
    }

    #[inline]
    pub fn position(&self, actor: Actor) -> Vec2 {
        actor.slot.map_or_else(|| self.get::<Post>(actor).at, |m| self.motion.position(m))
    }

    pub fn radius(&self, actor: Actor) -> f32 {
        actor.slot.map_or(0.0, |slot| self.motion.definition(slot).radius)
    }

    pub fn set_tag(&mut self, actor: Actor, tag: &Name, on: bool) {
        let tags = &mut Arc::make_mut(self.get_mut::<Arc<Labels>>(actor)).tags;
        tags.retain(|other| other != tag);
        tags.extend(on.then(|| tag.clone()));
        self.roster.set_tag(actor, tag, on);
    }

    /// Draws from an actor's own stream.
    pub fn roll<T>(&mut self, actor: Actor, draw: impl FnOnce(&mut Dice, &mut Stream) -> T) -> T {
        let mut stream = *self.get::<Stream>(actor);
        let result = draw(&mut self.dice, &mut stream);
        *self.get_mut(actor) = stream;
        self.journal.note(stream.id ^ stream.drawn);
        result
    }

    /// The nearest whole number of ticks.
    pub fn ticks(&self, seconds: f64) -> u32 {
        (seconds * f64::from(self.tick_rate)).round() as u32
    }

    pub fn seconds(&self, ticks: u32) -> f64 {
        f64::from(ticks) / f64::from(self.tick_rate)
    }

    pub fn checksum(&self) -> u64 {
        self.journal.digest.word(self.tick.into()).word(self.motion.checksum()).0
    }
}

//! The world as a save holds it. The durable records are the file format: changing one takes a
//! new format version and a migration.

use std::borrow::Cow;
use std::sync::Arc;

use hecs::Component;
use serde::{Deserialize, Serialize};

use super::flock::{ExactFlock, FlockRecord};
use super::orders::Mark;
use super::{Actor, Errand, Labels, Life, Message, Post, Serial, Sightings, StandingOrder, World};
use crate::map::{Cell, Tile};
use crate::math::{Digest, Stream, Vec2};
use crate::motion::{BodyDef, Motion, Slot};
use crate::nav::NavEdits;
use crate::source::Result;
use crate::value::{Name, Problem};

/// What is true of the game, whatever the scripts, the map or the rules.
#[derive(Serialize, Deserialize)]
pub(crate) struct WorldRecord {
    pub tick: u32,
    digest: u64,
    last_serial: Serial,
    families: Vec<Name>,
    /// By the cell's centre, which outlasts a change of the map's extent.
    tiles: Vec<(Vec2, Tile)>,
    labels: Vec<Labels>,
    actors: Vec<ActorRecord>,
    departures: Vec<Serial>,
    mail: Vec<Message>,
    flocks: Vec<FlockRecord>,
}

#[derive(Serialize, Deserialize)]
struct ActorRecord {
    serial: Serial,
    id: Name,
    group: Name,
    health: f64,
    born: u32,
    children: u32,
    post: (Vec2, Vec2, bool),
    /// An index into [`WorldRecord::labels`].
    labels: u32,
    drawn: u64,
    errand: Errand,
    sightings: Sightings,
    circle: Option<CircleRecord>,
}

#[derive(Serialize, Deserialize)]
struct CircleRecord {
    at: Vec2,
    velocity: Vec2,
    facing: Vec2,
    radius: f32,
    speed: f32,
    immovable: bool,
    avoid: bool,
    opens_doors: bool,
    order: StandingOrder,
    watching: Option<Mark>,
}

/// Plans, contacts and the like, which only the same rules on the same map can use.
#[derive(Serialize, Deserialize)]
pub(crate) struct ExactWorld<'a> {
    nav: NavEdits,
    motion: Cow<'a, Motion>,
    /// Of each actor.
    slots: Vec<Option<Slot>>,
    flocks: Vec<ExactFlock<'a>>,
}

impl World {
    pub fn record(&self) -> WorldRecord {
        let view = self.ecs.view::<(&Life, &Post, &Arc<Labels>, &Stream, &Errand, &Sightings)>();
        let mut labels: Vec<Labels> = Vec::new();
        let actors = self.roster.all().iter().filter_map(|&actor| {
            let (life, post, own, stream, errand, sightings) = view.get(actor.entity)?;
            if labels.last() != Some(own) {
                labels.push(Labels::clone(own));
            }
            Some(ActorRecord {
                serial: actor.serial,
                id: self.roster.id(actor).clone(),
                group: self.roster.group(actor).clone(),
                health: life.health,
                born: life.born,
                children: life.children,
                post: (post.at, post.facing, post.manned),
                labels: labels.len() as u32 - 1,
                drawn: stream.drawn,
                errand: *errand,
                sightings: sightings.clone(),
                circle: actor.slot.map(|slot| self.circle_record(slot)),
            })
        });
        let actors = actors.collect();
        let centre = |(cell, tile): (Cell, Tile)| (self.nav.grid().centre(cell), tile);
        WorldRecord {
            tick: self.tick,
            digest: self.journal.digest.0,
            last_serial: self.roster.last_serial,
            families: self.roster.families.iter().cloned().collect(),
            tiles: self.nav.edits().tiles().iter().copied().map(centre).collect(),
            labels,
            actors,
            departures: self.departures.clone(),
            mail: self.journal.pending(|_, _| true).collect(),
            flocks: self.flocks.record(),
        }
    }

    fn circle_record(&self, slot: Slot) -> CircleRecord {
        let BodyDef { radius, speed, immovable, avoid, opens_doors, .. } =
            self.motion.definition(slot);
        CircleRecord {
            at: self.motion.position(slot),
            velocity: self.motion.velocity(slot),
            facing: self.motion.facing(slot),
            radius,
            speed,
            immovable,
            avoid,
            opens_doors,
            order: self.standing_order(slot),
            watching: self.motion.face_target(slot).and_then(|target| self.mark(target)),
        }
    }

    pub fn exact(&self) -> ExactWorld<'_> {
        let slots = self.roster.all().iter().map(|actor| actor.slot).collect();
        ExactWorld {
            nav: self.nav.edits(),
            motion: Cow::Borrowed(&self.motion),
            slots,
            flocks: self.flocks.exact(),
        }
    }

    /// Fills a new world. Without the exact part, bodies plan afresh. `extra` gives each actor in
    /// turn any further components.
    pub fn restore<A: Component, B: Component>(
        &mut self,
        record: WorldRecord,
        exact: Option<ExactWorld<'_>>,
        mut extra: impl FnMut(Serial) -> Option<(A, B)>,
    ) -> Result<()> {
        let mut exact_flocks = Vec::new();
        let slots = match exact {
            Some(ExactWorld { nav, motion, slots, flocks }) => {
                exact_flocks = flocks;
                self.nav.redo(&nav)?;
                self.motion = motion.into_owned();
                self.motion.restore(&mut self.nav)?;
                let mut distinct: Vec<Slot> = slots.iter().flatten().copied().collect();
                distinct.sort_unstable();
                let sound = distinct.windows(2).all(|pair| pair[0] != pair[1])
                    && distinct.iter().all(|slot| self.motion.contains(*slot));
                require(sound && slots.len() == record.actors.len())?;
                Some(slots)
            }
            None => None,
        };
        if slots.is_none() {
            for &(at, tile) in &record.tiles {
                let cell = self.nav.grid().cell_at(at);
                if self.nav.grid().contains(cell) {
                    self.nav.set_tile(cell, tile)?;
                }
            }
        }
        self.tick = record.tick;
        self.roster.last_serial = record.last_serial;
        self.roster.families = record.families.into_iter().collect();
        self.roster.reserve(record.actors.len());
        let labels: Vec<Arc<Labels>> = record.labels.into_iter().map(Arc::new).collect();
        let mut unplanned = Vec::new();
        for (index, mut saved) in record.actors.into_iter().enumerate() {
            let slot = match (&slots, saved.circle.take()) {
                (Some(slots), _) => slots[index],
                (None, None) => None,
                (None, Some(circle)) => {
                    let slot = self.restore_circle(&circle, &saved.id)?;
                    unplanned.push((slot, circle));
                    Some(slot)
                }
            };
            let labels = labels.get(saved.labels as usize).ok_or_else(damaged)?;
            let extra = extra(saved.serial);
            self.restore_actor(saved, slot, labels.clone(), extra)?;
        }
        for (slot, circle) in unplanned {
            self.restore_order(slot, &circle.order);
            self.motion.set_velocity(slot, circle.velocity);
            self.motion.face(slot, circle.watching.and_then(|mark| self.target(mark)));
        }
        self.restore_flocks(record.flocks, exact_flocks).ok_or_else(damaged)?;
        for serial in record.departures {
            self.roster.by_serial(serial).into_iter().for_each(|actor| self.dismiss(actor));
        }
        self.journal.digest = Digest(record.digest);
        record.mail.into_iter().for_each(|message| self.journal.post(message));
        Ok(())
    }

    fn restore_circle(&mut self, circle: &CircleRecord, id: &str) -> Result<Slot> {
        let CircleRecord { at, facing, radius, speed, immovable, avoid, opens_doors, .. } = *circle;
        let spec =
            super::input::BodySpec { radius, speed, facing, ..super::input::BodySpec::npc(at) };
        require(spec.check(&self.map).is_ok() && circle.velocity.is_finite())?;
        let player = id == super::PLAYER;
        let build = BodyDef { radius, speed, immovable, avoid, opens_doors, player };
        let slot = self.motion.add(at, facing, build, self.motion.default_mode());
        if self.nav.grid().wall_in_circle(at, radius * 0.99).is_some() {
            self.motion.teleport(slot, at, &self.nav);
        }
        Ok(slot)
    }

    fn restore_actor<A: Component, B: Component>(
        &mut self,
        saved: ActorRecord,
        slot: Option<Slot>,
        labels: Arc<Labels>,
        extra: Option<(A, B)>,
    ) -> Result<Actor> {
        let ActorRecord { serial, id, group, health, born, children, post, .. } = saved;
        let in_order = self.roster.all().last().is_none_or(|last| last.serial < serial);
        let named = !id.is_empty() && self.roster.by_id(&id).is_none();
        require(in_order && serial <= self.roster.last_serial && named && born <= self.tick)?;
        let life = Life { health, born, children, leaving: false };
        let post = Post { at: post.0, facing: post.1, manned: post.2 };
        let actor = self.enrol((serial, slot), (id, group), (life, post, labels), extra);
        let query =
            self.ecs.query_one_mut::<(&mut Stream, &mut Errand, &mut Sightings)>(actor.entity);
        let (stream, errand, sightings) = query.expect("every actor has these components");
        (stream.drawn, *errand, *sightings) = (saved.drawn, saved.errand, saved.sightings);
        Ok(actor)
    }
}

fn damaged() -> Problem {
    Problem::new("the save is damaged: its parts do not agree")
}

fn require(sound: bool) -> Result<()> {
    if sound { Ok(()) } else { Err(damaged().into()) }
}

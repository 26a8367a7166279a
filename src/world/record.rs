//! The world into a save's records, and back.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::components::{Ending, Labels, Life, OrderOwner, OrderState, Post, Walk};
use super::events::{Events, Message};
use super::input::MAX_DISTANCE;
use super::motion_record;
use super::owner::Owner;
use super::parts::{NewActor, World};
use super::roster::{PLAYER, Roster, Serial};
use super::sightings::{Sighting, Sightings, Subject};
use super::time::Time;
use super::watchdogs::Watchdogs;
use super::{links, orders, tiles};
use crate::math::{Digest, Stream, Vec2};
use crate::motion::{Argument, BodyDef, Motion, Slot};
use crate::nav::{NavEdits, NavGrid};
use crate::save::{self, ActorRecord, BodyRecord, LabelsRecord, MessageRecord, SightingRecord};
use crate::save::{WalkRecord, WorldRecord};
use crate::source::Result;
use crate::value::{Fields, Table};

/// Plans, contacts and the like, which only the same rules on the same map can use.
#[derive(Serialize, Deserialize)]
pub(crate) struct ExactWorld<'a> {
    nav: NavEdits,
    motion: Cow<'a, Motion>,
    /// Of each actor.
    slots: Vec<Option<Slot>>,
}

pub(crate) fn exact<'a>(world: &'a World, nav: &NavGrid) -> ExactWorld<'a> {
    let slots = world.roster.all().iter().map(|actor| actor.slot).collect();
    ExactWorld { nav: nav.edits(), motion: Cow::Borrowed(&world.motion), slots }
}

/// The index of an item in a list to which it is added, unless it is the last there already.
fn share<T: PartialEq + Clone>(list: &mut Vec<T>, item: &T) -> u32 {
    if list.last() != Some(item) {
        list.push(item.clone());
    }
    list.len() as u32 - 1
}

pub(crate) fn record(world: &World, nav: &NavGrid) -> WorldRecord {
    let view =
        world.components.view::<(&Life, &Post, &Arc<Labels>, &Stream, &OrderState, &Sightings)>();
    let (mut labels, mut definitions) = (Vec::<Labels>::new(), Vec::<BodyDef>::new());
    let actors = world.roster.all().iter().filter_map(|&actor| {
        let (life, post, own_labels, stream, order, sightings) = view.get(actor.entity)?;
        let walk = |Walk { to, reach, speed, nearest }| WalkRecord {
            to: to.into(),
            reach,
            speed,
            nearest,
        };
        Some(ActorRecord {
            serial: actor.serial.0,
            id: world.roster.id(actor).clone(),
            group: world.roster.group(actor).clone(),
            health: life.health,
            born: life.born,
            children: life.children,
            post: post.at.into(),
            post_facing: post.facing.into(),
            at_post: post.occupied,
            labels: share(&mut labels, own_labels),
            drawn: stream.drawn,
            owner: order.owner.script().map(|owner| owner.depth),
            branch: order.owner.script().map_or(0, |owner| owner.branch),
            walk: order.walk.map(walk),
            ending: order.ending.map_or("", Ending::name).into(),
            revision: if let Some(Ending::Unreachable(revision)) = order.ending {
                revision
            } else {
                0
            },
            keeps_facing: order.keeps_facing,
            own_speed: order.own_speed,
            direction: order.direction.map(Vec2::into),
            sweep_owner: order
                .sweep_owner
                .and_then(OrderOwner::script)
                .map(|it| (it.depth, it.branch)),
            cancelled: order.cancelled,
            sightings: sightings.all().map(record_sighting).collect(),
            body: actor.slot.map(|slot| record_body(world, slot, &mut definitions)),
        })
    });
    let actors = actors.collect();
    let message = |Message { to, name, data, about_order }| MessageRecord {
        to: to.0,
        name,
        data,
        about_order,
    };
    WorldRecord {
        tick: world.time.tick(),
        digest: world.events.digest().0,
        last_serial: world.roster.last_serial().0,
        families: world.roster.families().cloned().collect(),
        tiles: tiles::record(nav),
        links: links::record(world, nav),
        labels: labels
            .into_iter()
            .map(|Labels { tags, capabilities, passes }| LabelsRecord {
                tags,
                capabilities,
                passes,
            })
            .collect(),
        definitions: definitions.iter().map(BodyDef::to_table).collect(),
        actors,
        departures: world.departures().iter().map(|serial| serial.0).collect(),
        mail: world.events.mail(|_, _| true).map(message).collect(),
        watchdogs: world.watchdogs.record(),
    }
}

fn record_sighting(sighting: Sighting) -> SightingRecord {
    let (who, is_tag) = match &sighting.who {
        Subject::Player => (PLAYER.into(), false),
        Subject::Id(id) => (id.clone(), false),
        Subject::Tag(tag) => (tag.clone(), true),
    };
    let is_one_player = matches!(&sighting.who, Subject::Id(id) if id == PLAYER);
    SightingRecord { who, is_tag, is_one_player, at: sighting.at.into(), tick: sighting.tick }
}

fn record_body(world: &World, slot: Slot, definitions: &mut Vec<BodyDef>) -> BodyRecord {
    let motion = &world.motion;
    BodyRecord {
        at: motion.position(slot).into(),
        velocity: motion.velocity(slot).into(),
        facing: motion.facing(slot).into(),
        definition: share(definitions, &motion.definition(slot)),
        order: orders::store(world, slot),
        motion: motion_record::record(motion, slot),
        face: motion
            .face_target(slot)
            .and_then(|it| orders::store_argument(world, Argument::Target(it))),
    }
}

/// Fills a new world and edits its new `nav`. Without the exact part, bodies plan afresh.
pub(crate) fn restore(
    world: &mut World,
    nav: &mut NavGrid,
    record: WorldRecord,
    exact: Option<ExactWorld<'_>>,
) -> Result<()> {
    let is_exact = exact.is_some();
    let slots = match exact {
        Some(exact) => restore_exact(world, nav, exact)?,
        None => {
            tiles::restore(nav, &record.tiles)?;
            links::restore(nav, &record.links);
            restore_bodies(world, nav, &record)?
        }
    };
    save::require(slots.len() == record.actors.len())?;
    world.time = Time::new(record.tick, world.time.rate());
    world.roster = Roster::resumed(Serial(record.last_serial), record.families);
    world.roster.reserve(record.actors.len());
    let labels = |LabelsRecord { tags, capabilities, passes }| {
        Arc::new(Labels { tags, capabilities, passes })
    };
    let labels: Vec<Arc<Labels>> = record.labels.into_iter().map(labels).collect();
    for (saved, &slot) in record.actors.iter().zip(&slots) {
        let labels = labels.get(saved.labels as usize).ok_or_else(save::damaged)?;
        restore_actor(world, saved, slot, labels.clone())?;
    }
    if !is_exact {
        for (saved, slot) in record.actors.iter().zip(slots) {
            if let Some((body, slot)) = saved.body.as_ref().zip(slot) {
                restore_order(world, slot, body);
            }
        }
    }
    for serial in record.departures {
        if let Some(actor) = world.roster.by_serial(Serial(serial)) {
            world.queue_removal(actor);
        }
    }
    let message = |MessageRecord { to, name, data, about_order }| Message {
        to: Serial(to),
        name,
        data,
        about_order,
    };
    world.watchdogs = Watchdogs::restore(&record.watchdogs);
    world.events = Events::resumed(Digest(record.digest), record.mail.into_iter().map(message));
    Ok(())
}

fn restore_exact(
    world: &mut World,
    nav: &mut NavGrid,
    exact: ExactWorld<'_>,
) -> Result<Vec<Option<Slot>>> {
    nav.redo(&exact.nav)?;
    world.motion = exact.motion.into_owned();
    world.motion.restore(nav)?;
    let mut distinct: Vec<Slot> = exact.slots.iter().flatten().copied().collect();
    distinct.sort_unstable();
    save::require(distinct.windows(2).all(|pair| pair[0] != pair[1]))?;
    save::require(distinct.iter().all(|slot| world.motion.contains(*slot)))?;
    Ok(exact.slots)
}

fn restore_bodies(
    world: &mut World,
    nav: &NavGrid,
    record: &WorldRecord,
) -> Result<Vec<Option<Slot>>> {
    let read = |table: &Table| {
        let definition = BodyDef::defaults().read_keys(&mut Fields::new(table));
        save::require(definition.check_keys().is_empty()).map(|()| definition)
    };
    let definitions = record.definitions.iter().map(read).collect::<Result<Vec<_>>>()?;
    let mut restore = |body: &BodyRecord| {
        let [at, facing, velocity] = [body.at, body.facing, body.velocity].map(Vec2::from);
        save::require([at, facing, velocity].iter().all(|it| it.length() <= MAX_DISTANCE))?;
        let &definition = definitions.get(body.definition as usize).ok_or_else(save::damaged)?;
        let slot = world.motion.add(at, facing, definition, world.motion.mode_for(&definition));
        if nav.ground(definition.terrain).wall_in_circle(at, definition.radius * 0.99).is_some() {
            world.motion.teleport(slot, at, nav);
        }
        Ok(slot)
    };
    record.actors.iter().map(|actor| actor.body.as_ref().map(&mut restore).transpose()).collect()
}

fn restore_order(world: &mut World, slot: Slot, body: &BodyRecord) {
    motion_record::restore(&mut world.motion, slot, &body.motion);
    orders::restore(world, slot, &body.order);
    world.motion.set_velocity(slot, body.velocity.into());
    if let Some(Argument::Target(target)) =
        body.face.and_then(|it| orders::restore_argument(world, it))
    {
        world.motion.face(slot, Some(target));
    }
}

fn restore_actor(
    world: &mut World,
    saved: &ActorRecord,
    slot: Option<Slot>,
    labels: Arc<Labels>,
) -> Result<()> {
    let &ActorRecord { health, born, children, keeps_facing, cancelled, .. } = saved;
    let (serial, roster) = (Serial(saved.serial), &world.roster);
    save::require(roster.all().last().is_none_or(|last| last.serial < serial))?;
    save::require(serial <= roster.last_serial() && born <= world.time.tick())?;
    save::require(!saved.id.is_empty() && roster.by_id(&saved.id).is_none())?;
    let life = Life { health, born, children, leaving: false };
    let post =
        Post { at: saved.post.into(), facing: saved.post_facing.into(), occupied: saved.at_post };
    let (id, group) = (saved.id.clone(), saved.group.clone());
    let actor = world.insert(NewActor { serial, slot, id, group, life, post, labels });
    let endings = [Ending::Arrived, Ending::Blocked, Ending::Unreachable(saved.revision)];
    let components =
        world.components.get_mut::<(&mut Stream, &mut OrderState, &mut Sightings)>(actor.entity);
    let (stream, order, sightings) = components.expect("every actor has these components");
    stream.drawn = saved.drawn;
    *order = OrderState {
        owner: saved.owner.map_or(OrderOwner::Input, |depth| {
            OrderOwner::Script(Owner { depth, branch: saved.branch })
        }),
        walk: saved.walk.as_ref().map(|&WalkRecord { to, reach, speed, nearest }| Walk {
            to: to.into(),
            reach,
            speed,
            nearest,
        }),
        ending: endings.into_iter().find(|ending| ending.name() == saved.ending),
        keeps_facing,
        cancelled,
        own_speed: saved.own_speed,
        direction: saved.direction.map(Vec2::from).filter(|it| it.length() <= 1.001),
        sweep_owner: saved
            .sweep_owner
            .map(|(depth, branch)| OrderOwner::Script(Owner { depth, branch })),
    };
    for &SightingRecord { ref who, is_tag, is_one_player, at, tick } in &saved.sightings {
        let who = match (is_tag, is_one_player) {
            (true, _) => Subject::Tag(who.clone()),
            (false, true) => Subject::Id(who.clone()),
            (false, false) => Subject::named(who),
        };
        sightings.add(Sighting { who, at: at.into(), tick });
    }
    Ok(())
}

//! Who is in the world. hecs reuses ids and iterates in no fixed order, so anything that affects a
//! result goes through the serial numbers kept here.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashTable;
use hecs::Entity;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::tag_index::{SingleMoves, TagIndex};
use crate::math::{Rect, Vec2};
use crate::motion::{Motion, Slot};
use crate::value::{Name, Problem};

/// The id of a player who is given no other, and the tag of every player.
pub(crate) const PLAYER: &str = "player";

/// The director's id.
pub(crate) const DIRECTOR: &str = "world";

/// How many families of ids are remembered, to tell a body that has gone from a misspelt name.
const MAX_FAMILIES: usize = 4096;

/// Counts up from 1 in order of spawning, and is never reused.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub(crate) struct Serial(pub u32);

/// A handle for a body or a flock: cheap to copy, and never given to another, even after it has
/// left the world. It stays the same across saves. A rollback forgets those that came later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BodyId(u32);

impl BodyId {
    /// As a number, for a host that cannot hold the type. It is never 0.
    pub fn to_bits(self) -> u32 {
        self.0
    }

    /// The handle that gave this number. Any other number is the handle of nobody.
    pub fn from_bits(bits: u32) -> Self {
        Self(bits)
    }
}

impl From<Serial> for BodyId {
    fn from(serial: Serial) -> Self {
        Self(serial.0)
    }
}

impl From<BodyId> for Serial {
    fn from(handle: BodyId) -> Self {
        Self(handle.0)
    }
}

/// A body, or a flock, which has a mind but no slot in motion. Valid until it is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Actor {
    pub entity: Entity,
    pub serial: Serial,
    pub slot: Option<Slot>,
}

#[derive(Clone)]
struct Entry {
    actor: Actor,
    id: Name,
    /// Shared by those who were spawned together.
    group: Arc<Name>,
}

/// Those with one tag.
#[derive(Default)]
struct Tagged {
    actors: BTreeMap<Serial, Actor>,
    index: Mutex<TagIndex>,
}

impl Clone for Tagged {
    fn clone(&self) -> Self {
        Self { actors: self.actors.clone(), index: Mutex::default() }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Roster {
    /// By serial.
    all: Vec<Actor>,
    /// By the entity's index, which is what the next three hold.
    entries: Vec<Option<Entry>>,
    by_slot: Vec<Option<u32>>,
    by_serial: FxHashMap<Serial, u32>,
    by_id: HashTable<u32>,
    by_tag: BTreeMap<Name, Tagged>,
    pub(super) single_moves: SingleMoves,
    /// By serial.
    players: Vec<Actor>,
    bodies: usize,
    last_serial: Serial,
    /// Ids without their numbers: `rat` for `rat_12`.
    families: BTreeSet<Name>,
}

impl Roster {
    /// With nobody in it yet, for a run that goes on from a save.
    pub(super) fn resumed(last_serial: Serial, families: Vec<Name>) -> Self {
        Self { last_serial, families: families.into_iter().collect(), ..Self::default() }
    }

    pub(super) fn last_serial(&self) -> Serial {
        self.last_serial
    }

    pub(super) fn families(&self) -> impl Iterator<Item = &Name> {
        self.families.iter()
    }

    /// Of bodies and flocks, by serial.
    pub fn ids(&self) -> impl Iterator<Item = &Name> {
        self.all.iter().map(|actor| self.id(*actor))
    }

    /// Bodies and flocks, by serial.
    pub fn all(&self) -> &[Actor] {
        &self.all
    }

    pub fn body_count(&self) -> usize {
        self.bodies
    }

    /// By serial.
    #[inline]
    pub fn players(&self) -> &[Actor] {
        &self.players
    }

    /// Whom an input means if it names nobody: the body with the id `player`, or the only player.
    pub fn default_player(&self) -> Option<Actor> {
        if let [only] = self.players[..] { Some(only) } else { self.by_id(PLAYER) }
    }

    pub fn id(&self, actor: Actor) -> &Name {
        &entry(&self.entries, actor.entity.id()).id
    }

    /// The id of the table that spawned it.
    pub fn group(&self, actor: Actor) -> &Name {
        &entry(&self.entries, actor.entity.id()).group
    }

    #[inline]
    pub fn by_id(&self, id: &str) -> Option<Actor> {
        let index = self.by_id.find(hash(id), |index| entry(&self.entries, *index).id == id)?;
        Some(entry(&self.entries, *index).actor)
    }

    #[inline]
    pub fn by_serial(&self, serial: Serial) -> Option<Actor> {
        Some(entry(&self.entries, *self.by_serial.get(&serial)?).actor)
    }

    #[inline]
    pub fn by_slot(&self, slot: Slot) -> Option<Actor> {
        Some(entry(&self.entries, (*self.by_slot.get(slot.index())?)?).actor)
    }

    /// By serial.
    pub fn tagged(&self, tag: &str) -> impl Iterator<Item = Actor> {
        self.by_tag.get(tag).into_iter().flat_map(|tagged| tagged.actors.values().copied())
    }

    pub fn tag_count(&self, tag: &str) -> usize {
        self.by_tag.get(tag).map_or(0, |tagged| tagged.actors.len())
    }

    pub fn has_tag(&self, actor: Actor, tag: &str) -> bool {
        self.by_tag.get(tag).is_some_and(|tagged| tagged.actors.contains_key(&actor.serial))
    }

    /// The nearest other body with a tag that is under a range from a point and that it `accepts`,
    /// with its distance. Those in a box that it `skips` may be left out.
    pub(super) fn nearest_tagged(
        &self,
        (tag, except): (&str, Actor),
        motion: &Motion,
        circle: (Vec2, f32),
        skips: impl Fn(Rect) -> bool,
        accepts: impl Fn(Actor, f32) -> bool,
    ) -> Option<(Actor, f32)> {
        let Tagged { actors, index } = self.by_tag.get(tag)?;
        let mut index = index.lock().unwrap_or_else(PoisonError::into_inner);
        let members = actors.values().filter_map(|it| Some((it.slot?, it.serial.0)));
        index.update(motion, &self.single_moves, members);
        index.find(circle, except.serial.0, skips, |slot, distance| {
            let other = self.by_slot(slot)?;
            debug_assert_eq!(distance, circle.0.distance(motion.position(slot)));
            accepts(other, distance).then_some((other, distance))
        })
    }

    /// Whether a body by this name could have been here, or may come.
    pub fn is_familiar(&self, id: &str) -> bool {
        id == PLAYER || self.families.contains(family(id)) || self.families.len() >= MAX_FAMILIES
    }

    /// An error if no body has had this id, but one has had nearly this. Any other id may belong
    /// to a body that a script spawns later.
    pub fn check_spelling<'a>(
        &'a self,
        id: &str,
        places: impl Iterator<Item = &'a Name>,
    ) -> Result<(), Problem> {
        if self.is_familiar(id) {
            return Ok(());
        }
        let known = self.families.iter().chain(places).map(Name::as_str).chain([PLAYER]);
        let Some(slip) = Problem::misspelt("place or body", family(id), known) else {
            return Ok(());
        };
        Err(Problem { message: format!("unknown place or body `{id}`"), ..slip })
    }

    /// Makes an id familiar.
    pub fn introduce(&mut self, id: &str) {
        if !self.is_familiar(id) {
            self.families.insert(family(id).into());
        }
    }

    /// `stem_N` for the first N after `last` that is free, which becomes `last`.
    pub fn free_id(&self, stem: &str, last: &mut u32) -> Name {
        loop {
            *last = last.wrapping_add(1);
            let id = smol_str::format_smolstr!("{stem}_{last}");
            if self.by_id(&id).is_none() {
                return id;
            }
        }
    }

    pub fn reserve(&mut self, more: usize) {
        self.all.reserve(more);
        self.entries.reserve(more);
        self.by_serial.reserve(more);
        self.by_id.reserve(more, |index| hash(&entry(&self.entries, *index).id));
    }

    pub(super) fn next_serial(&mut self) -> Serial {
        self.last_serial.0 += 1;
        self.last_serial
    }

    pub(super) fn add(&mut self, actor: Actor, id: Name, group: Name, tags: &[Name]) {
        let last = self.all.last().copied();
        self.all.push(actor);
        let (index, id_hash) = (actor.entity.id(), hash(&id));
        self.by_serial.insert(actor.serial, index);
        if let Some(slot) = actor.slot {
            *grown_to(&mut self.by_slot, slot.index()) = Some(index);
            self.bodies += 1;
        }
        let last = last.map(|it| &entry(&self.entries, it.entity.id()).group);
        let group = last.filter(|it| ***it == group).cloned().unwrap_or_else(|| group.into());
        *grown_to(&mut self.entries, index as usize) = Some(Entry { actor, id, group });
        self.by_id.insert_unique(id_hash, index, |index| hash(&entry(&self.entries, *index).id));
        tags.iter().for_each(|tag| self.set_tag(actor, tag, true));
    }

    /// For the newest actor.
    pub(super) fn add_player(&mut self, actor: Actor) {
        self.players.push(actor);
    }

    /// Leaves a gap in [`Self::all`] until [`Self::compact`].
    pub(super) fn remove(&mut self, actor: Actor, tags: &[Name]) {
        let index = actor.entity.id();
        if let Ok(found) = self.by_id.find_entry(hash(self.id(actor)), |other| *other == index) {
            found.remove();
        }
        self.entries[index as usize] = None;
        self.by_serial.remove(&actor.serial);
        self.players.retain(|player| *player != actor);
        if let Some(slot) = actor.slot {
            self.by_slot[slot.index()] = None;
            self.bodies -= 1;
        }
        tags.iter().for_each(|tag| self.set_tag(actor, tag, false));
    }

    pub(super) fn compact(&mut self, removed: &[Actor]) {
        match removed {
            [] => {}
            [one] => {
                _ = self.all.remove(self.all.partition_point(|actor| actor.serial < one.serial))
            }
            _ => self.all.retain(|actor| self.entries[actor.entity.id() as usize].is_some()),
        }
    }

    pub(super) fn set_tag(&mut self, actor: Actor, tag: &Name, on: bool) {
        let Tagged { actors, index } = self.by_tag.entry(tag.clone()).or_default();
        let index = index.get_mut().unwrap_or_else(PoisonError::into_inner);
        if !on {
            if let (Some(_), Some(slot)) = (actors.remove(&actor.serial), actor.slot) {
                index.remove(slot);
            }
        } else if let (None, Some(slot)) = (actors.insert(actor.serial, actor), actor.slot) {
            index.add((slot, actor.serial.0));
        }
        if actors.is_empty() {
            self.by_tag.remove(tag);
        }
    }
}

#[inline]
fn entry(entries: &[Option<Entry>], index: u32) -> &Entry {
    entries[index as usize].as_ref().expect("an actor is valid until it is removed")
}

fn hash(id: &str) -> u64 {
    crate::math::hash_bytes(id.as_bytes())
}

fn family(id: &str) -> &str {
    id.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_')
}

fn grown_to<T: Default>(slots: &mut Vec<T>, index: usize) -> &mut T {
    if slots.len() <= index {
        slots.resize_with(index + 1, T::default);
    }
    &mut slots[index]
}

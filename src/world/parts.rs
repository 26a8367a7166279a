//! [`World`]: its parts, and what must change in several of them at once.

use std::sync::Arc;

use hecs::Component;

use super::components::{Labels, Life, OrderState, Post};
use super::event::{Event, REMOVED, SPAWNED};
use super::events::Events;
use super::passing;
use super::roster::{Actor, PLAYER, Roster, Serial};
use super::sightings::Sightings;
use super::store::Components;
use super::time::Time;
use super::watchdogs::{FLICKERED, STALLED, Watchdogs};
use crate::map::Map;
use crate::math::{Dice, Digest, Stream, Vec2};
use crate::motion::{Motion, Slot};
use crate::value::{Name, Value};

/// Everything that is true of the game's bodies. A clone is a checkpoint of it.
#[derive(Clone)]
pub(crate) struct World {
    /// As it was loaded. The tiles as they are now are in the `NavGrid`.
    pub map: Arc<Map>,
    pub time: Time,
    pub roster: Roster,
    pub components: Components,
    pub motion: Motion,
    pub events: Events,
    pub(super) watchdogs: Watchdogs,
    /// Those who are [leaving](Life::leaving), in order.
    departures: Vec<Serial>,
    dice: Dice,
    visibility_bound: f32,
}

/// What a new actor is given.
pub(super) struct NewActor {
    pub serial: Serial,
    pub slot: Option<Slot>,
    pub id: Name,
    pub group: Name,
    pub life: Life,
    pub post: Post,
    pub labels: Arc<Labels>,
}

impl World {
    /// With `gravity`, in px/s², it is a side view.
    pub fn new(map: Arc<Map>, seed: u64, tick_rate: u32, gravity: Option<f32>) -> Self {
        Self {
            time: Time::new(0, tick_rate),
            roster: Roster::default(),
            components: Components::default(),
            motion: Motion::new(tick_rate, gravity, &map.grid),
            events: Events::default(),
            watchdogs: Watchdogs::default(),
            departures: Vec::new(),
            dice: Dice::new(seed),
            visibility_bound: 1.0,
            map,
        }
    }

    /// Starts a tick. Returns those who leave in it, once their last events are delivered.
    pub fn begin_tick(&mut self) -> Vec<Serial> {
        self.time.advance();
        self.events.clear();
        std::mem::take(&mut self.departures)
    }

    pub fn checksum(&self) -> u64 {
        self.events.digest().word(self.time.tick().into()).word(self.motion.checksum()).0
    }

    /// Gives a placed body its name and its components.
    pub fn spawn(
        &mut self,
        slot: Slot,
        id: Name,
        group: Name,
        health: f64,
        labels: Arc<Labels>,
    ) -> Actor {
        let life = Life { health, born: self.time.tick(), children: 0, leaving: false };
        let (at, facing) = (self.motion.position(slot), self.motion.facing(slot));
        let (post, serial) = (Post { at, facing, occupied: false }, self.roster.next_serial());
        self.events.hash(Digest::default().text(&id).float(health).0);
        let actor =
            self.insert(NewActor { serial, slot: Some(slot), id, group, life, post, labels });
        // A host reads the first bodies for itself, as it must after a resume.
        if self.time.tick() > 0 {
            self.show(Some(actor), SPAWNED, Value::Nil);
        }
        actor
    }

    /// Adds a flock or the director, at the centre of the map.
    pub fn add_bodiless(&mut self, id: &Name) -> Actor {
        let life = Life { health: 0.0, born: self.time.tick(), children: 0, leaving: false };
        let (at, facing) = (self.map.grid.bounds().centre(), Vec2::new(0.0, 1.0));
        let (post, serial) = (Post { at, facing, occupied: false }, self.roster.next_serial());
        let (id, group, labels) = (id.clone(), id.clone(), Arc::default());
        self.insert(NewActor { serial, slot: None, id, group, life, post, labels })
    }

    pub(super) fn insert(&mut self, new: NewActor) -> Actor {
        let NewActor { serial, slot, id, group, life, post, labels } = new;
        let (stream, order, sightings) =
            (Stream::named(&id), OrderState::default(), Sightings::default());
        let entity = self.components.spawn((life, post, labels.clone(), stream, order, sightings));
        let actor = Actor { entity, serial, slot };
        self.roster.add(actor, id, group, &labels.tags);
        if slot.is_some_and(|slot| self.motion.definition(slot).player) {
            self.roster.add_player(actor);
            if !self.roster.has_tag(actor, PLAYER) {
                self.set_tag(actor, &PLAYER.into(), true);
            }
        }
        self.note_visibility(actor);
        if !labels.passes.is_empty() || self.motion.has_filters() {
            passing::update(&mut self.motion, &self.roster, &self.components, actor);
        }
        actor
    }

    /// What multiplies the range at which others see an actor.
    #[inline]
    pub fn visibility(&self, actor: Actor) -> f32 {
        actor.slot.map_or(1.0, |slot| self.motion.definition(slot).visibility)
    }

    /// No actor's visibility is over this, which is at least 1.
    #[inline]
    pub(super) fn visibility_bound(&self) -> f32 {
        self.visibility_bound
    }

    /// Due when an actor's visibility has changed.
    pub(super) fn note_visibility(&mut self, actor: Actor) {
        self.visibility_bound = self.visibility_bound.max(self.visibility(actor));
    }

    /// The body thinks no more, and is removed once the next tick's events have been delivered.
    pub(super) fn queue_removal(&mut self, actor: Actor) {
        if !std::mem::replace(&mut self.get_mut::<Life>(actor).leaving, true) {
            self.departures.push(actor.serial);
        }
    }

    /// Those whose removal has been queued in this tick.
    #[inline]
    pub fn departures(&self) -> &[Serial] {
        &self.departures
    }

    /// Takes bodies out of the world. Motion's events must be reported afterwards.
    pub fn remove(&mut self, actors: &[Actor]) {
        for &actor in actors {
            let labels = Arc::clone(&self.get::<Arc<Labels>>(actor));
            self.show(Some(actor), REMOVED, Value::Nil);
            self.events.hash(actor.serial.0.into());
            self.roster.remove(actor, &labels.tags);
            if let Some(slot) = actor.slot {
                self.motion.remove(slot);
            }
            self.components.despawn(actor.entity);
        }
        self.roster.compact(actors);
    }

    /// A component that every actor has.
    #[inline]
    pub fn get<T: Component>(&self, actor: Actor) -> hecs::Ref<'_, T> {
        self.components.get(actor.entity).expect("every actor has this component")
    }

    #[inline]
    pub fn get_mut<T: Component>(&mut self, actor: Actor) -> &mut T {
        self.components.get_mut::<&mut T>(actor.entity).expect("every actor has this component")
    }

    /// For a flock, the centre of its members.
    #[inline]
    pub fn position(&self, actor: Actor) -> Vec2 {
        actor.slot.map_or_else(|| self.get::<Post>(actor).at, |slot| self.motion.position(slot))
    }

    /// Runs a change that moves one body and no other.
    pub fn move_one(&mut self, slot: Slot, change: impl FnOnce(&mut Motion)) {
        let before = self.motion.moves();
        change(&mut self.motion);
        self.roster.single_moves.note(slot, before, &self.motion);
    }

    pub fn radius(&self, actor: Actor) -> f32 {
        actor.slot.map_or(0.0, |slot| self.motion.definition(slot).radius)
    }

    pub fn set_tag(&mut self, actor: Actor, tag: &Name, on: bool) {
        self.change_labels(actor, |Labels { tags, .. }| {
            tags.retain(|other| other != tag);
            tags.extend(on.then(|| tag.clone()));
        });
        self.roster.set_tag(actor, tag, on);
    }

    pub(super) fn change_labels(&mut self, actor: Actor, change: impl FnOnce(&mut Labels)) {
        change(Arc::make_mut(self.get_mut::<Arc<Labels>>(actor)));
        passing::update(&mut self.motion, &self.roster, &self.components, actor);
    }

    /// Draws from an actor's own random stream.
    pub fn roll<T>(&mut self, actor: Actor, draw: impl FnOnce(&mut Dice, &mut Stream) -> T) -> T {
        let stream = self.components.get_mut::<&mut Stream>(actor.entity);
        let stream = stream.expect("every actor has this component");
        let result = draw(&mut self.dice, stream);
        self.events.hash(stream.id ^ stream.drawn);
        result
    }

    /// For drawing from a stream that is no actor's.
    pub(super) fn dice(&self) -> Dice {
        self.dice.clone()
    }

    /// An event's field that names somebody, or nobody.
    pub(super) fn id_value(&self, actor: Option<Actor>) -> Value {
        actor.map_or(Value::Nil, |actor| self.roster.id(actor).clone().into())
    }

    /// Shows the host alone an event of an actor, or with none, of the world. It is left out of
    /// the checksum.
    pub fn show(&mut self, actor: Option<Actor>, name: &'static str, data: Value) {
        let event = self.event(actor, Name::new_static(name), data);
        self.events.show(event);
    }

    /// Reports a built-in event to the host now, and to the actor's script on the next tick.
    pub fn report<const N: usize>(
        &mut self,
        actor: Actor,
        name: &'static str,
        data: [(&str, Value); N],
    ) {
        self.report_with(actor, name, data, &Value::Nil);
    }

    /// [`report`](Self::report), with what a script or an input gave under `data`, if anything.
    pub(super) fn report_with<const N: usize>(
        &mut self,
        actor: Actor,
        name: &'static str,
        facts: [(&str, Value); N],
        data: &Value,
    ) {
        let given = (*data != Value::Nil).then(|| ("data", data.clone()));
        let data = Value::table(facts.into_iter().chain(given));
        let event = self.hashed_event(actor, Name::new_static(name), data);
        self.events.show_and_mail(event, actor.serial, None);
    }

    /// [`report`](Self::report), for an event that the caller delivers to the script.
    pub fn report_to_host(&mut self, actor: Actor, name: &'static str, data: Value) {
        let event = self.hashed_event(actor, Name::new_static(name), data);
        self.events.show(event);
    }

    /// [`report`](Self::report), for an event that is dropped if the order is cancelled first.
    pub(super) fn report_on_order(&mut self, actor: Actor, name: &'static str, data: Value) {
        let cancelled = self.get::<OrderState>(actor).cancelled;
        let event = self.hashed_event(actor, Name::new_static(name), data);
        self.events.show_and_mail(event, actor.serial, Some(cancelled));
    }

    /// [`report`](Self::report), for a script's own event.
    pub fn emit(&mut self, actor: Actor, name: Name, data: Value) {
        let event = Event { from_script: true, ..self.hashed_event(actor, name, data) };
        self.events.show_and_mail(event, actor.serial, None);
    }

    /// Reports a change of state. `why` quotes the script, so the checksum leaves it out.
    pub fn report_state(&mut self, actor: Actor, from: Option<&Name>, to: &Name, why: Name) {
        let flickers = from.is_some() && self.watchdogs.flicker.switched(actor.serial, self.time);
        let from = from.map_or(Value::Nil, |from| from.clone().into());
        let flicker = flickers.then(|| [("from", from.clone()), ("to", to.clone().into())]);
        let fields = [("from", from), ("to", to.clone().into()), ("why", why.into())];
        // A whole group starts in one state at once, and can share the table.
        let last = self.events.for_host().last().filter(|last| last.name == "state");
        let same = last.filter(|last| fields.iter().all(|(key, v)| last.data.get(key) == Some(v)));
        let data = same.map_or_else(|| Value::table(fields), |last| last.data.clone());
        self.events.hash(Digest::default().text(to).text("state").word(actor.serial.0.into()).0);
        let event = self.event(Some(actor), Name::new_static("state"), data);
        self.events.show_and_mail(event, actor.serial, None);
        if let Some(data) = flicker {
            self.show(Some(actor), FLICKERED, Value::table(data));
        }
    }

    /// Call at the end of each tick, once motion's events are reported.
    pub fn report_stalls(&mut self) {
        let (bodies, tile) = ((&self.roster, &self.motion), self.map.places.tile_size.x);
        for actor in self.watchdogs.stall.check(self.time, bodies, self.events.for_host(), tile) {
            self.show(Some(actor), STALLED, Value::table([("at", self.position(actor).into())]));
        }
    }

    /// Whether mail about an order is about one that has since been cancelled.
    pub fn is_stale(&self, actor: Actor, about_order: Option<u32>) -> bool {
        about_order.is_some_and(|then| self.get::<OrderState>(actor).cancelled != then)
    }

    fn hashed_event(&mut self, actor: Actor, name: Name, data: Value) -> Event {
        self.events.hash(data.digest(Digest::default()).text(&name).word(actor.serial.0.into()).0);
        self.event(Some(actor), name, data)
    }

    fn event(&self, actor: Option<Actor>, name: Name, data: Value) -> Event {
        let who = actor.map_or(Name::new_static("world"), |actor| self.roster.id(actor).clone());
        Event { handle: actor.map(|actor| actor.serial.into()), ..Event::new(who, name, data) }
    }
}

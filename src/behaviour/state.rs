//! [`SimState`]: all of a run that changes, and the changes that touch both a body and its mind.

use super::conditions::{Npc, Validity};
use super::definition::Behaviour;
use super::memory::{Memory, OwnTable};
use super::meters::{Meter, Meters};
use super::mind::{BehaviourId, Mind, Timer};
use super::params::{MeterId, ParamView, Params};
use super::progress::Awaits;
use super::schedule::{ThinkRate, ThinkSchedule};
use super::timers::TimerQueue;
use crate::lua::Shared;
use crate::map::Grid;
use crate::motion::{Order, Slot, Status};
use crate::nav::NavGrid;
use crate::value::{Name, Problem, Problems, Table, Value};
use crate::world::claims::Claims;
use crate::world::flock::Flocks;
use crate::world::{Actor, OrderOwner, Owners, Serial, Walk, World, health, motion_events, orders};

/// The scenario's choices about scripts.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub think_rate: f64,
    pub sleep_distance: Option<f32>,
    pub freeze_on_error: bool,
}

/// The state of a run. A clone, with the map's edits and the contents of Lua's tables, is a
/// checkpoint.
#[derive(Clone)]
pub(crate) struct SimState {
    pub world: World,
    pub flocks: Flocks,
    pub timers: TimerQueue,
    pub claims: Claims,
    memory: Memory,
    settings: Settings,
    /// Those that have been loaded so far, by [`BehaviourId`].
    behaviours: Vec<Shared<Behaviour>>,
    /// Minds that have yet to enter their first state.
    unstarted: Vec<Serial>,
}

impl SimState {
    pub fn new(world: World, memory: Memory, settings: Settings) -> Self {
        let (flocks, timers, claims, behaviours, unstarted) = Default::default();
        Self { world, flocks, timers, claims, memory, settings, behaviours, unstarted }
    }

    #[inline]
    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    #[inline]
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn behaviours(&self) -> &[Shared<Behaviour>] {
        &self.behaviours
    }

    #[inline]
    pub fn behaviour(&self, id: BehaviourId) -> &Shared<Behaviour> {
        &self.behaviours[id.0 as usize]
    }

    pub(super) fn behaviour_named(&self, name: &str) -> Option<BehaviourId> {
        self.behaviours.iter().position(|it| it.name == name).map(|index| BehaviourId(index as u32))
    }

    pub(super) fn add_behaviour(&mut self, behaviour: Behaviour) -> BehaviourId {
        self.behaviours.push(Shared::new(behaviour));
        BehaviourId(self.behaviours.len() as u32 - 1)
    }

    /// `None` for a player with no behaviour.
    #[inline]
    pub fn mind(&self, actor: Actor) -> Option<hecs::Ref<'_, Mind>> {
        self.world.components.get(actor.entity)
    }

    #[inline]
    pub fn mind_mut(&mut self, actor: Actor) -> Option<&mut Mind> {
        self.world.components.get_mut::<&mut Mind>(actor.entity)
    }

    #[inline]
    pub(super) fn schedule_mut(&mut self, actor: Actor) -> Option<&mut ThinkSchedule> {
        self.world.components.get_mut::<&mut ThinkSchedule>(actor.entity)
    }

    /// A mind that has not started does so at the next `machine::start_minds`.
    pub(super) fn add_mind(&mut self, actor: Actor, mind: Mind) {
        let has_work = self.behaviour(mind.behaviour).has_work(mind.state);
        let schedule = ThinkSchedule::new(
            actor,
            self.think_rate(actor, mind.think_rate),
            has_work,
            mind.asleep.is_some(),
        );
        self.unstarted.extend((!mind.started()).then_some(actor.serial));
        self.timers.add(actor, &mind);
        let (params, time) = (self.params(actor, &mind), self.world.time);
        // Loading has checked that each is a number.
        let starts =
            self.behaviour(mind.behaviour).meter_starts.iter().map(|it| it.number(&params));
        let meters: Box<[Meter]> = starts.map(|it| Meter::new(it.unwrap_or(0.0), time)).collect();
        if meters.is_empty() {
            self.world.components.insert(actor.entity, (mind, schedule));
        } else {
            self.world.components.insert(actor.entity, (mind, schedule, Meters(meters)));
        }
    }

    #[inline]
    pub fn meter(&self, actor: Actor, id: MeterId) -> f64 {
        let meters = self.world.components.get::<Meters>(actor.entity);
        meters.map_or(0.0, |meters| meters.get(id).value(self.world.time))
    }

    /// Every meter by name.
    pub fn meters(&self, actor: Actor) -> Table {
        let meters = self.world.components.get::<Meters>(actor.entity);
        let Some((mind, meters)) = self.mind(actor).zip(meters) else { return Table::default() };
        let names = self.behaviour(mind.behaviour).params.meters().iter().cloned();
        names.zip(meters.0.iter().map(|meter| Value::from(meter.value(self.world.time)))).collect()
    }

    pub fn set_meter(&mut self, actor: Actor, id: MeterId, value: f64) {
        if let Some(meters) = self.world.components.get_mut::<&mut Meters>(actor.entity) {
            meters.get_mut(id).set(value, self.world.time);
        }
        self.invalidate(actor);
    }

    pub(super) fn take_unstarted(&mut self) -> Vec<Serial> {
        std::mem::take(&mut self.unstarted)
    }

    pub fn set_think_rate(&mut self, actor: Actor, per_second: f64) {
        let rate = self.think_rate(actor, Some(per_second));
        if let Some((mind, schedule)) =
            self.world.components.get_mut::<(&mut Mind, &mut ThinkSchedule)>(actor.entity)
        {
            mind.think_rate = Some(per_second);
            schedule.rate = rate;
        }
    }

    fn think_rate(&self, actor: Actor, own: Option<f64>) -> ThinkRate {
        let per_second = own.unwrap_or(self.settings.think_rate);
        ThinkRate::new(self.world.roster.id(actor), per_second, self.world.time.rate())
    }

    /// Call after changing an NPC's params, health or state, so that its transitions are tried.
    pub fn invalidate(&mut self, actor: Actor) {
        if let Some(schedule) = self.schedule_mut(actor) {
            schedule.invalidate();
        }
    }

    /// Has a mind think again once `validity` runs out, if not before.
    #[inline]
    pub(super) fn limit_skipping(&mut self, actor: Actor, validity: Validity) {
        if validity != Validity::CONSTANT
            && let Some(schedule) = self.schedule_mut(actor)
        {
            schedule.limit_skipping(validity);
        }
    }

    /// Call after changing what a mind's trees wait for.
    pub(super) fn note_walks(&mut self, actor: Actor) {
        if let Some((mind, schedule)) =
            self.world.components.get_mut::<(&Mind, &mut ThinkSchedule)>(actor.entity)
        {
            schedule.awaits_walk = mind.awaits(&Awaits::Walk);
        }
    }

    /// Whether a walk is under way. A sleeper's is only put aside.
    pub(super) fn is_walking(&self, actor: Actor) -> bool {
        actor.slot.is_some_and(|slot| matches!(self.world.motion.order(slot), Order::GoTo { .. }))
            || self.mind(actor).is_some_and(|mind| mind.asleep.is_some())
    }

    #[inline]
    pub fn params<'a>(&'a self, actor: Actor, mind: &'a Mind) -> ParamView<'a> {
        let declared = &self.behaviour(mind.behaviour).params;
        ParamView { declared, own: &mind.params, actor, memory: &self.memory, world: &self.world }
    }

    /// What a condition is evaluated on, outside any transition.
    #[inline]
    pub fn npc<'a>(&'a self, nav: &'a NavGrid, actor: Actor, mind: &'a Mind) -> Npc<'a> {
        Npc {
            actor,
            world: &self.world,
            nav,
            params: self.params(actor, mind),
            looks: self.behaviour(mind.behaviour).looks,
            entered: mind.entered.last().copied(),
            entered_from: None,
            staying: false,
            wanted: true,
        }
    }

    /// Whether [`set_params`](Self::set_params) would accept these.
    pub fn check_params(&self, grid: &Grid, actor: Actor, given: &Table) -> Result<(), Problems> {
        let mind = self.mind(actor).ok_or_else(|| no_behaviour(self.world.roster.id(actor)))?;
        Params::read(given, &self.behaviour(mind.behaviour).params, &self.world, grid).map(drop)
    }

    /// Changes some of an NPC's params. Its script gets `params_changed` on the next tick.
    pub fn set_params(&mut self, grid: &Grid, actor: Actor, given: &Table) -> Result<(), Problems> {
        self.check_params(grid, actor, given)?;
        let mut changed = Table::default();
        for (name, value) in given.iter() {
            let Some(mind) = self.mind(actor) else { break };
            let params = self.params(actor, &mind);
            let id = params.declared.find(name)?;
            if *params.get(id)? == *value {
                continue;
            }
            drop(mind);
            changed.insert(name.clone(), true);
            if let Some(copies) = self.memory.get(OwnTable::Params, actor.serial) {
                // Setting a key to nil allocates nothing, so it cannot fail.
                _ = copies.raw_set(name.as_str(), mlua::Nil);
            }
            if let Some(mind) = self.mind_mut(actor) {
                mind.params.set(id, value.clone());
            }
        }
        if !changed.is_empty() {
            self.invalidate(actor);
            self.world.events.send(
                actor.serial,
                Name::new_static("params_changed"),
                changed.into(),
            );
        }
        Ok(())
    }

    pub fn hurt(&mut self, actor: Actor, amount: f64, by: Option<Actor>, data: &Value) {
        health::hurt(&mut self.world, actor, amount, by, data);
        self.invalidate(actor);
    }

    /// Gives an order. A sleeper keeps it for when it wakes.
    pub fn order(&mut self, actor: Actor, order: Order, owner: OrderOwner) {
        orders::give(&mut self.world, actor, order, owner);
        self.keep_asleep(actor);
    }

    /// The same for a [walk](orders::walk).
    #[inline]
    pub fn walk(
        &mut self,
        nav: &NavGrid,
        actor: Actor,
        walk: Walk,
        owner: OrderOwner,
        repeated: bool,
    ) {
        if orders::walk(&mut self.world, nav, actor, walk, owner, repeated) {
            self.keep_asleep(actor);
        }
    }

    /// Cancels all that some states or branches own, as they end or are interrupted.
    pub(super) fn cancel_owned(&mut self, actor: Actor, owners: Owners) {
        self.cancel_order(actor, owners);
        self.claims.cancel(actor, owners);
        let is_theirs = |timer: &Timer| timer.owner.is_some_and(|owner| owners.contains(owner));
        self.timers.cancel(&mut self.world, actor, is_theirs);
    }

    /// Cancels a body's order or a flock's task, if one of `owners` gave it.
    pub(super) fn cancel_order(&mut self, actor: Actor, owners: Owners) {
        if actor.slot.is_none() {
            self.flocks.cancel_task(&mut self.world, actor, owners);
        } else if orders::cancel(&mut self.world, actor, owners)
            && let Some(order) = self.mind_mut(actor).and_then(|mind| mind.asleep.as_mut())
        {
            **order = Default::default();
        }
    }

    fn keep_asleep(&mut self, actor: Actor) {
        if self.settings.sleep_distance.is_some()
            && self.mind(actor).is_some_and(|mind| mind.asleep.is_some())
        {
            self.set_asleep(actor, true);
        }
    }

    /// A sleeper stands, and its order is put aside until it wakes.
    pub(super) fn set_asleep(&mut self, actor: Actor, asleep: bool) {
        let Some(slot) = actor.slot else { return };
        let order = asleep.then(|| Box::new(orders::store(&self.world, slot)));
        let components =
            self.world.components.get_mut::<(&mut Mind, &mut ThinkSchedule)>(actor.entity);
        let Some((mind, schedule)) = components else { return };
        schedule.asleep = asleep;
        match std::mem::replace(&mut mind.asleep, order) {
            Some(order) if !asleep => orders::restore(&mut self.world, slot, &order),
            _ => self.world.motion.set_order(slot, Order::Stand),
        }
    }

    /// Why a body is not moving.
    #[inline]
    pub fn status(&self, slot: Slot, mind: Option<&Mind>) -> Status {
        match mind {
            Some(mind) if mind.frozen => Status::Frozen,
            Some(mind) if mind.asleep.is_some() => Status::Asleep,
            _ => self.world.motion.status(slot),
        }
    }

    /// The full name of a mind's innermost state.
    #[inline]
    pub fn state_name<'a>(&'a self, mind: &Mind) -> &'a Name {
        &self.behaviour(mind.behaviour).state(mind.state).name
    }

    /// Takes bodies out of the world, with their timers and their Lua tables.
    pub(super) fn remove(&mut self, nav: &NavGrid, actors: &[Actor]) -> mlua::Result<()> {
        for &actor in actors {
            self.timers.cancel(&mut self.world, actor, |_| true);
            self.memory.forget(actor.serial)?;
        }
        self.claims.forget(actors);
        self.flocks.lose(&mut self.world, actors);
        self.world.remove(actors);
        motion_events::report(&mut self.world, nav);
        Ok(())
    }
}

pub(crate) fn no_behaviour(id: &str) -> Problem {
    Problem::new(format!("`{id}` has no behaviour, so it has no params"))
}

//! All that a running script can reach.

use std::collections::{BTreeMap, BTreeSet};

use super::api::FieldCache;
use super::behaviour::Behaviour;
use super::heap::Heap;
use super::mind::{KnownRows, Mind, Pulse};
use super::wings::Shared;
use crate::motion::Order;
use crate::source::Sources;
use crate::value::Name;
use crate::world::{Actor, Giver, Serial, Walk, World};

/// The scenario's choices about scripts.
#[derive(Clone, Copy)]
pub(crate) struct Settings {
    pub think_rate: f64,
    pub sleep_distance: Option<f32>,
    pub freeze_on_error: bool,
}

/// The callback in progress.
#[derive(Clone, Copy)]
pub(super) struct Turn {
    pub actor: Actor,
    /// How deeply nested the callback's state is. `None` for the behaviour's own handlers.
    pub depth: Option<u8>,
    /// It is an `update`, which is expected to say the same thing again and again.
    pub repeats: bool,
}

pub(crate) struct Stage {
    pub world: World,
    pub lua_calls: u64,
    pub(super) sources: Sources,
    pub(super) settings: Settings,
    pub(super) heap: Heap,
    pub(super) behaviours: Vec<Shared<Behaviour>>,
    pub(super) behaviour_names: BTreeMap<Name, u32>,
    /// The tick and the owner of every timer.
    pub(super) alarms: BTreeSet<(u32, Serial)>,
    /// Minds that have yet to enter their first state.
    pub(super) unstarted: Vec<Serial>,
    /// `None` while an expectation runs, which may change nothing.
    pub(super) turn: Option<Turn>,
    /// Whether the callback in progress has told its own NPC to walk somewhere.
    pub(super) walk_ordered: bool,
    pub(super) fields: FieldCache,
}

impl Stage {
    pub(super) fn new(world: World, sources: Sources, settings: Settings, heap: Heap) -> Self {
        Self {
            world,
            lua_calls: 0,
            sources,
            settings,
            heap,
            behaviours: Vec::new(),
            behaviour_names: BTreeMap::new(),
            alarms: BTreeSet::new(),
            unstarted: Vec::new(),
            turn: None,
            walk_ordered: false,
            fields: FieldCache::default(),
        }
    }

    /// `None` for a player with no behaviour.
    #[inline]
    pub(super) fn mind(&self, actor: Actor) -> Option<hecs::Ref<'_, Mind>> {
        self.world.ecs.get::<&Mind>(actor.entity).ok()
    }

    #[inline]
    pub(super) fn mind_mut(&mut self, actor: Actor) -> Option<&mut Mind> {
        self.world.ecs.query_one_mut::<&mut Mind>(actor.entity).ok()
    }

    #[inline]
    pub(super) fn pulse_mut(&mut self, actor: Actor) -> Option<&mut Pulse> {
        self.world.ecs.query_one_mut::<&mut Pulse>(actor.entity).ok()
    }

    #[inline]
    pub(super) fn behaviour(&self, mind: &Mind) -> &Shared<Behaviour> {
        &self.behaviours[mind.behaviour as usize]
    }

    pub fn has_mind(&self, actor: Actor) -> bool {
        self.mind(actor).is_some()
    }

    /// Call after changing anything but a position that a built-in condition reads.
    pub fn unsettle(&mut self, actor: Actor) {
        if let Some(pulse) = self.pulse_mut(actor) {
            (pulse.calm_beyond, pulse.known) = (f32::INFINITY, KnownRows::default());
        }
    }

    /// The level of the state that owns a timer or an order given to `actor` now.
    #[inline]
    pub(super) fn owner(&self, actor: Actor) -> Option<u8> {
        match self.turn {
            Some(turn) if turn.actor == actor => turn.depth,
            _ => self.mind(actor).map(|mind| self.behaviour(&mind).state(mind.state).depth()),
        }
    }

    #[inline]
    pub(super) fn giver(&self, actor: Actor) -> Giver {
        Giver::State(self.owner(actor).unwrap_or(0))
    }

    /// Looks up states' names quickly. One with no behaviour has the empty name.
    pub fn state_names<'a>(&'a self) -> impl Fn(Actor) -> &'a str {
        let minds = self.world.ecs.view::<&Mind>();
        move |actor| {
            minds.get(actor.entity).map_or("", |mind| &self.behaviour(mind).state(mind.state).name)
        }
    }

    /// Why a body is not moving, as scripts and inspectors put it.
    pub(super) fn status_name(&self, actor: Actor, slot: crate::motion::Slot) -> &'static str {
        match self.mind(actor) {
            Some(mind) if mind.frozen => "frozen",
            Some(mind) if mind.asleep.is_some() => "asleep",
            _ => self.world.motion.status(slot).name(),
        }
    }

    pub fn hurt(&mut self, actor: Actor, amount: f64, by: Option<Actor>) {
        self.world.hurt(actor, amount, by);
        self.unsettle(actor);
    }

    /// Gives an order. A sleeper keeps it for when it wakes.
    pub fn order(&mut self, actor: Actor, order: Order, giver: Giver) {
        self.world.order(actor, order, giver);
        self.keep_asleep(actor);
    }

    /// The same for a [walk](World::walk).
    #[inline]
    pub fn walk(&mut self, actor: Actor, walk: Walk, giver: Giver, persists: bool) {
        if self.world.walk(actor, walk, giver, persists) {
            self.keep_asleep(actor);
        }
    }

    fn keep_asleep(&mut self, actor: Actor) {
        if self.settings.sleep_distance.is_some()
            && self.mind(actor).is_some_and(|mind| mind.asleep.is_some())
        {
            self.set_asleep(actor, true);
        }
    }

    pub(super) fn set_asleep(&mut self, actor: Actor, asleep: bool) {
        let Some(slot) = actor.slot else { return };
        let order = asleep.then(|| Box::new(self.world.standing_order(slot)));
        let Some(mind) = self.mind_mut(actor) else { return };
        match std::mem::replace(&mut mind.asleep, order) {
            Some(order) if !asleep => self.world.restore_order(slot, &order),
            _ => self.world.motion.set_order(slot, Order::Stand),
        }
        self.pulse_mut(actor).into_iter().for_each(|pulse| pulse.asleep = asleep);
    }

    /// Moves a body's post, and tells its script.
    pub fn move_post(&mut self, actor: Actor, to: crate::Vec2) {
        let post = self.world.get_mut::<crate::world::Post>(actor);
        if std::mem::replace(&mut post.at, to) != to {
            self.world.journal.send(actor, Name::new_static("displaced"), crate::Value::Nil);
        }
    }

    /// Takes bodies out of the world, with their timers and their Lua tables.
    pub(super) fn remove(&mut self, actors: &[Actor]) -> crate::Result<()> {
        for &actor in actors {
            self.cancel_timers(actor, |_| true);
            self.heap.forget(actor.serial).map_err(super::internal)?;
        }
        self.world.remove(actors);
        Ok(())
    }
}

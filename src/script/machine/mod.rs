//! Runs state machines: starts them, delivers their events, and lets them think.

mod explain;
mod operands;
mod probe;
mod rows;
mod steps;
mod switch;
mod think;

use mlua::Function;

pub(super) use self::probe::Probe;
use self::switch::Switch;
use super::behaviour::{Behaviour, StateId};
use super::mind::Mind;
use super::stage::Turn;
use super::wings::Shared;
use super::{Runtime, api, sandbox};
use crate::source::{Error, Result};
use crate::value::{Name, Value};
use crate::world::{Actor, Errand, Life, Message, Serial};

/// What a callback is given after the NPC.
enum Argument {
    None,
    Seconds(f64),
    Data(mlua::Value),
}

/// One mind, while the machine works on it.
struct Focus {
    actor: Actor,
    behaviour: Shared<Behaviour>,
    /// The innermost active state.
    state: StateId,
}

/// An event, as it is delivered.
#[derive(Clone, Copy)]
struct Event<'a> {
    name: &'a Name,
    data: &'a Value,
    /// For `done`, the state whose steps are over.
    owner: Option<StateId>,
}

impl<'a> Event<'a> {
    fn named(name: &'a Name, data: &'a Value) -> Self {
        Self { name, data, owner: None }
    }

    /// Whether an active state hears it. A state hears the `done` of its own steps. With none, it
    /// hears that of the nearest state inside it that has steps, or else of the nearest outside.
    fn concerns(&self, focus: &Focus, state: StateId) -> bool {
        self.owner.is_none_or(|owner| {
            let behaviour = &focus.behaviour;
            let path = &behaviour.state(focus.state).path;
            let (outer, inner) = path.split_at(behaviour.state(state).depth().into());
            let mut nearest_first = inner.iter().chain(outer.iter().rev());
            nearest_first.find(|id| behaviour.state(**id).steps.is_some()) == Some(&owner)
        })
    }
}

static DESPAWNED: Name = Name::new_static("despawned");

impl Runtime {
    /// The last tick's events that some script waits for, in order.
    pub fn collect_mail(&self) -> Vec<Message> {
        let stage = self.stage();
        let minds = stage.world.ecs.view::<&Mind>();
        let wanted = |to, name: &Name| {
            let mind = stage.world.roster.by_serial(to).and_then(|actor| minds.get(actor.entity));
            mind.is_some_and(|mind| stage.behaviour(mind).listens.contains(name))
        };
        stage.world.journal.pending(wanted).collect()
    }

    /// Enters the first state of every new mind. Those whom they spawn wait for the next call.
    pub fn start_minds(&mut self) -> Result<()> {
        for serial in std::mem::take(&mut self.stage_mut().unstarted) {
            if let Some(actor) = self.world().roster.by_serial(serial) {
                self.work_on(actor, Self::start)?;
            }
        }
        Ok(())
    }

    /// Delivers events, then the timers that are due.
    pub fn deliver(&mut self, mail: Vec<Message>) -> Result<()> {
        for Message { to, name, data, about_order } in mail {
            let world = self.world();
            let Some(actor) = world.roster.by_serial(to) else { continue };
            if about_order.is_none_or(|then| world.get::<Errand>(actor).cancelled == then) {
                self.work_on(actor, |runtime, focus| {
                    runtime.handle(focus, Event::named(&name, &data))
                })?;
            }
        }
        while let Some((actor, timer)) = self.stage_mut().next_timer() {
            if !self.world().get::<Life>(actor).leaving {
                self.work_on(actor, |runtime, focus| match &timer.event {
                    Some(event) => runtime.handle(focus, Event::named(event, &timer.data)),
                    None => runtime.end_wait(focus, timer.owner),
                })?;
            }
        }
        Ok(())
    }

    /// Takes bodies out of the world now, once their scripts have heard of it.
    pub fn despawn(&mut self, actors: &[Actor]) -> Result<()> {
        self.start_minds()?;
        for &actor in actors {
            if !self.world().get::<Life>(actor).leaving {
                self.world_mut().despawn(actor);
                let event = Event::named(&DESPAWNED, &Value::Nil);
                self.work_on(actor, |runtime, focus| runtime.handle(focus, event))?;
            }
        }
        self.remove(actors.iter().map(|actor| actor.serial).collect())
    }

    /// Takes out of the world those who are still in it. All leave their states before any goes,
    /// so that an `exit` can still reach the others.
    pub fn remove(&mut self, serials: Vec<Serial>) -> Result<()> {
        let roster = &self.world().roster;
        let actors: Vec<Actor> =
            serials.into_iter().filter_map(|it| roster.by_serial(it)).collect();
        for &actor in &actors {
            self.work_on(actor, Self::leave_all)?;
        }
        self.stage_mut().remove(&actors)
    }

    /// One event goes to the active states' handlers from the innermost out, to the behaviour's,
    /// and then, unless a handler has named a state, to the rows.
    fn handle(&mut self, focus: &mut Focus, event: Event<'_>) -> Result<()> {
        let behaviour = focus.behaviour.clone();
        let states = behaviour.state(focus.state).path.iter().rev().map(|id| Some(*id));
        let (mut switch, mut argument): (Option<Switch>, _) = (None, None);
        for id in states.chain([None]) {
            let level = id.map_or(&behaviour.top, |id| &behaviour.state(id).level);
            let hears = |_: &_| id.is_none_or(|id| event.concerns(focus, id));
            let Some(handler) = level.handler(event.name).filter(hears) else { continue };
            let data = match &argument {
                Some(data) => data,
                None => argument.insert(self.event_data(event.data)?),
            };
            let depth = id.map(|id| behaviour.state(id).depth());
            let turn = Turn { actor: focus.actor, depth, repeats: false };
            let returned = self.call(turn, handler, Argument::Data(mlua::Value::clone(data)))?;
            switch = switch.or(self.switch_named(focus, &returned, handler, id, event.name)?);
        }
        if switch.is_none() {
            switch = self.match_rows(focus, Some(event))?;
        }
        match switch {
            Some(switch) => self.switch(focus, switch),
            None => self.end_walks(focus),
        }
    }

    /// An event with no data gets an empty table, so that a handler can always index it.
    fn event_data(&self, data: &Value) -> Result<mlua::Value> {
        let lua = self.sandbox.lua();
        let converted = match data {
            Value::Nil => lua.create_table().map(mlua::Value::Table),
            _ => self.stage().to_lua(lua, data),
        };
        converted.map_err(super::internal)
    }

    #[inline]
    fn call(&mut self, turn: Turn, function: &Function, argument: Argument) -> Result<mlua::Value> {
        let stage = self.stage_mut();
        (stage.turn, stage.walk_ordered) = (Some(turn), false);
        stage.lua_calls += 1;
        let handle = api::body_handle(turn.actor);
        let returned = self.lend(|sandbox| match argument {
            Argument::None => sandbox.call_with_handle(function, handle, None),
            Argument::Seconds(seconds) => sandbox.call_with_handle(function, handle, Some(seconds)),
            Argument::Data(data) => sandbox.call(function, (sandbox::handle(handle), data)),
        });
        self.stage_mut().turn = None;
        returned
    }

    /// Does some work on a mind. An error says whose it is, and stops the run or freezes the mind.
    fn work_on(
        &mut self,
        actor: Actor,
        work: impl FnOnce(&mut Self, &mut Focus) -> Result<()>,
    ) -> Result<()> {
        let stage = self.stage();
        let Some(mind) = stage.mind(actor).filter(|mind| !mind.frozen) else { return Ok(()) };
        let mut focus =
            Focus { actor, behaviour: stage.behaviour(&mind).clone(), state: mind.state };
        drop(mind);
        work(self, &mut focus).or_else(|error| self.fail(&focus, error))
    }

    #[cold]
    fn fail(&mut self, focus: &Focus, error: Error) -> Result<()> {
        let (actor, fatal) = (focus.actor, self.sandbox.is_exhausted());
        let stage = self.stage_mut();
        let (id, state) =
            (stage.world.roster.id(actor).clone(), &focus.behaviour.state(focus.state).name);
        let whose = format!("in `{id}`, in the state `{state}`, at tick {}", stage.world.tick);
        let error = error.map(|mut diagnostic| {
            diagnostic.notes.insert(0, whose.clone());
            diagnostic
        });
        if fatal || !stage.settings.freeze_on_error {
            return Err(error);
        }
        stage.world.cancel_order(actor, 0);
        stage.cancel_timers(actor, |_| true);
        stage
            .mind_mut(actor)
            .into_iter()
            .for_each(|mind| (mind.frozen, mind.asleep) = (true, None));
        stage.world.journal.note(actor.serial.0.into());
        let message = error.diagnostics().first().map_or("", |diagnostic| &diagnostic.message);
        let data = [("message", message.into()), ("report", error.to_string().into())];
        stage.world.journal.remark(id, "script_error", Value::table(data));
        Ok(())
    }
}

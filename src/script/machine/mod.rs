//! Runs state machines: starts them, delivers their events, and lets them think.

mod probe;
mod rows;
mod steps;
mod switch;

use std::sync::Arc;

use mlua::Function;

pub(super) use self::probe::Probe;
use self::switch::Switch;
use super::behaviour::{Behaviour, StateId};
use super::mind::{Mind, Pulse};
use super::stage::Turn;
use super::{Runtime, api, sandbox};
use crate::source::{Error, Result};
use crate::value::{Name, Value};
use crate::world::{Actor, Errand, Life, Message};

/// A sleeper wakes at the sleep distance, and falls asleep at this multiple of it.
const SLEEP_MARGIN: f32 = 1.1;

/// What a callback is given after the NPC.
enum Argument {
    None,
    Seconds(f64),
    Data(mlua::Value),
}

/// One mind, while the machine works on it.
struct Focus {
    actor: Actor,
    behaviour: Arc<Behaviour>,
    /// The innermost active state.
    state: StateId,
}

/// What a mind has to do on this tick.
#[derive(Clone, Copy, PartialEq)]
enum Duty {
    /// Its rows are known to change nothing.
    Update,
    Think,
    Sleep,
    Wake,
}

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
            if !about_order || world.get::<Errand>(actor).cancelled != Some(world.tick) {
                self.work_on(actor, |runtime, focus| runtime.handle(focus, &name, &data))?;
            }
        }
        while let Some((actor, timer)) = self.stage_mut().next_timer() {
            if !self.world().get::<Life>(actor).leaving {
                self.work_on(actor, |runtime, focus| match &timer.event {
                    Some(event) => runtime.handle(focus, event, &timer.data),
                    None => runtime.end_wait(focus, timer.owner),
                })?;
            }
        }
        Ok(())
    }

    /// Tries the rows and runs the `update` of each mind whose turn it is.
    pub fn think(&mut self) -> Result<()> {
        let tick = self.world().tick;
        for (actor, duty, pulse) in self.duties() {
            let world = self.world();
            let life = *world.get::<Life>(actor);
            if life.leaving || life.born == tick {
                continue;
            }
            let elapsed = world.seconds(pulse.interval(tick).min(tick - life.born));
            self.work_on(actor, |runtime, focus| match duty {
                Duty::Update => runtime.update(focus, elapsed),
                Duty::Think => {
                    runtime.try_rows(focus).and_then(|()| runtime.update(focus, elapsed))
                }
                Duty::Sleep | Duty::Wake => {
                    runtime.stage_mut().set_asleep(actor, duty == Duty::Sleep);
                    Ok(())
                }
            })?;
        }
        Ok(())
    }

    /// Most minds have nothing to do on most ticks, and this is all that they cost.
    fn duties(&mut self) -> Vec<(Actor, Duty, Pulse)> {
        let stage = self.stage_mut();
        let (world, sleep) = (&mut stage.world, stage.settings.sleep_distance);
        let player = world.roster.player().map(|player| world.position(player));
        let (motion, tick, mut duties) = (&world.motion, world.tick, Vec::new());
        let sleep = sleep.filter(|_| player.is_some()).map_or(f32::INFINITY, |range| range * range);
        let player = player.unwrap_or(crate::Vec2::new(f32::INFINITY, 0.0));
        for (entity, pulse) in world.ecs.query_mut::<(hecs::Entity, &Pulse)>() {
            let far =
                pulse.mover.map_or(0.0, |mover| motion.position(mover).distance_squared(player));
            let duty = if pulse.asleep {
                if far <= sleep { Duty::Wake } else { continue }
            } else if far > sleep * (SLEEP_MARGIN * SLEEP_MARGIN) {
                Duty::Sleep
            } else if far <= pulse.calm_beyond {
                Duty::Think
            } else if pulse.busy {
                Duty::Update
            } else {
                continue;
            };
            if pulse.is_due(tick) {
                duties.push((
                    Actor { entity, serial: pulse.serial, mover: pulse.mover },
                    duty,
                    *pulse,
                ));
            }
        }
        duties.sort_by_key(|(actor, ..)| actor.serial);
        duties
    }

    fn update(&mut self, focus: &mut Focus, elapsed: f64) -> Result<()> {
        let behaviour = focus.behaviour.clone();
        for &id in &behaviour.state(focus.state).path {
            let state = behaviour.state(id);
            if let Some(update) = &state.update {
                let turn = Turn { actor: focus.actor, depth: Some(state.depth()), repeats: true };
                let returned = self.call(turn, update, Argument::Seconds(elapsed))?;
                if let Some(switch) =
                    self.switch_named(focus, &returned, update, Some(id), "update")?
                {
                    return self.switch(focus, switch);
                }
            }
        }
        self.end_walks(focus)
    }

    /// One event goes to the active states' handlers from the innermost out, to the behaviour's,
    /// and then, unless a handler has named a state, to the rows.
    fn handle(&mut self, focus: &mut Focus, event: &Name, data: &Value) -> Result<()> {
        let behaviour = focus.behaviour.clone();
        let states = behaviour.state(focus.state).path.iter().rev().map(|id| Some(*id));
        let (mut switch, mut argument): (Option<Switch>, _) = (None, None);
        for id in states.chain([None]) {
            let level = id.map_or(&behaviour.top, |id| &behaviour.state(id).level);
            let Some(handler) = level.handler(event) else { continue };
            let data = match &argument {
                Some(data) => data,
                None => argument.insert(self.event_data(data)?),
            };
            let depth = id.map(|id| behaviour.state(id).depth());
            let turn = Turn { actor: focus.actor, depth, repeats: false };
            let returned = self.call(turn, handler, Argument::Data(mlua::Value::clone(data)))?;
            switch = switch.or(self.switch_named(focus, &returned, handler, id, event)?);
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
        let (lua, roster) = (self.sandbox.lua(), &self.world().roster);
        let converted = match data {
            Value::Nil => lua.create_table().map(mlua::Value::Table),
            _ => sandbox::from_value(lua, data, &|id| roster.by_id(id).map(api::body_handle)),
        };
        converted.map_err(super::internal)
    }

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

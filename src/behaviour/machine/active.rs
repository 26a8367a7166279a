//! One mind while the machine works on it: calling its script, and what follows from an error.

use mlua::Function;
use smol_str::format_smolstr;

use crate::behaviour::conditions::Operand;
use crate::behaviour::context::{Callback, Runner};
use crate::behaviour::definition::{Behaviour, Site, StateId, blame_function, blame_near};
use crate::behaviour::handle;
use crate::behaviour::mind::BehaviourId;
use crate::lua::{self, Shared};
use crate::source::{Error, Result};
use crate::value::{Name, Problem, Value};
use crate::world::{Actor, Life, Owner, Owners};

/// What a callback is given after the NPC.
pub(super) enum Extra {
    None,
    Seconds(f64),
    Data(mlua::Value),
}

/// A decision to enter a state, even if it is active.
pub(super) struct Switch {
    pub to: StateId,
    pub why: Name,
}

/// An event, as it is delivered.
#[derive(Clone, Copy)]
pub(super) struct Delivery<'a> {
    pub name: &'a Name,
    pub data: &'a Value,
    /// For `done` and `failed`, the state whose tree has ended.
    pub owner: Option<StateId>,
}

pub(super) struct ActiveMind<'r, 'a> {
    pub runner: &'r mut Runner<'a>,
    pub actor: Actor,
    pub behaviour: &'r Behaviour,
    /// The innermost active state.
    pub state: StateId,
}

/// Does some work on a mind that is not frozen.
pub(super) fn work_on(
    runner: &mut Runner<'_>,
    actor: Actor,
    work: impl FnOnce(&mut ActiveMind<'_, '_>) -> Result<()>,
) -> Result<()> {
    let mind = runner
        .state
        .mind(actor)
        .filter(|mind| !mind.frozen)
        .map(|mind| (mind.behaviour, mind.state));
    mind.map_or(Ok(()), |(behaviour, state)| work_in(runner, actor, behaviour, state, work))
}

/// The same, for one whose behaviour and state are known. An error says whose it is, and stops the
/// run or freezes the mind.
#[inline]
pub(super) fn work_in(
    runner: &mut Runner<'_>,
    actor: Actor,
    behaviour: BehaviourId,
    state: StateId,
    work: impl FnOnce(&mut ActiveMind<'_, '_>) -> Result<()>,
) -> Result<()> {
    let behaviour = Shared::clone(runner.state.behaviour(behaviour));
    let mut mind = ActiveMind { runner, actor, behaviour: &behaviour, state };
    work(&mut mind).or_else(|error| mind.fail(error))
}

impl<'r> ActiveMind<'r, '_> {
    /// The active states, outermost first.
    #[inline]
    pub fn path(&self) -> &'r [StateId] {
        &self.behaviour.state(self.state).path
    }

    pub fn started(&self) -> bool {
        self.runner.state.mind(self.actor).is_some_and(|mind| mind.started())
    }

    /// It has died, fallen or been despawned.
    pub fn is_leaving(&self) -> bool {
        self.runner.state.world.get::<Life>(self.actor).leaving
    }

    /// Whether an active state hears an event. A state hears the `done` of its own tree. With
    /// none, it hears that of the nearest state inside it that has one, or else outside it.
    pub fn hears(&self, state: StateId, event: Delivery<'_>) -> bool {
        event.owner.is_none_or(|owner| {
            let (outer, inner) = self.path().split_at(self.behaviour.state(state).depth().into());
            let mut nearest_first = inner.iter().chain(outer.iter().rev());
            nearest_first.find(|id| self.behaviour.state(**id).tree.is_some()) == Some(&owner)
        })
    }

    /// A callback of a state, or with none, of the behaviour itself.
    #[inline]
    pub fn callback(&self, state: Option<StateId>, repeats: bool) -> Callback {
        let owner = state.map(|state| Owner::state(self.behaviour.state(state).depth()));
        Callback { actor: self.actor, owner, repeats, has_stayed: false, ordered_walk: None }
    }

    /// Returns the function's result, and if it gave the NPC an order, whether that was a walk.
    #[inline]
    pub fn call(
        &mut self,
        callback: Callback,
        function: &Function,
        extra: Extra,
    ) -> Result<(mlua::Value, Option<bool>)> {
        self.runner.caches.lua_calls += 1;
        let handle = handle::of_body(self.actor);
        let (returned, callback) = self.runner.lend(Some(callback), |scripts| match extra {
            Extra::None => scripts.sandbox.call_with_handle(function, handle, None),
            Extra::Seconds(seconds) => {
                scripts.sandbox.call_with_handle(function, handle, Some(seconds))
            }
            Extra::Data(data) => scripts.sandbox.call(function, (lua::handle(handle), data)),
        });
        Ok((returned?, callback.and_then(|callback| callback.ordered_walk)))
    }

    /// The switch that a function of the state `scope` asks for by returning a name. An active
    /// state's name means "stay".
    #[inline]
    pub fn switch_named(
        &self,
        returned: &mlua::Value,
        function: &Function,
        scope: Option<StateId>,
        cause: &str,
    ) -> Result<Option<Switch>> {
        returned.as_string().map_or(Ok(None), |name| {
            self.switch_to(&name.to_string_lossy(), function, scope, cause)
        })
    }

    #[inline(never)]
    fn switch_to(
        &self,
        name: &str,
        function: &Function,
        scope: Option<StateId>,
        cause: &str,
    ) -> Result<Option<Switch>> {
        let to = self.behaviour.find(name, scope.or(Some(self.state))).map_err(|problem| {
            let message = format!("this function returns an {}", problem.message);
            self.blame(function, name, Problem { message, ..problem })
        })?;
        Ok((!self.path().contains(&to)).then(|| Switch { to, why: format_smolstr!("on {cause}") }))
    }

    /// Blames one of the behaviour's functions, or if that is not the user's, the line with `word`.
    pub fn blame(&self, function: &Function, word: &str, problem: Problem) -> Error {
        blame_function(&self.runner.scripts.sandbox, &self.behaviour.name, function, word, problem)
    }

    /// An operand's value now. `site` is where it was written.
    #[inline]
    pub fn number(&self, operand: &Operand, site: Option<&Site>) -> Result<f64> {
        let state = &**self.runner.state;
        let number = |mind: hecs::Ref<'_, _>| operand.number(&state.params(self.actor, &mind));
        state.mind(self.actor).map_or(Ok(0.0), number).map_err(|it| self.blame_site(site, it))
    }

    /// Blames the line of a condition or a node, or if that is not known, the behaviour's file.
    #[cold]
    pub fn blame_site(&self, site: Option<&Site>, problem: Problem) -> Error {
        let (sandbox, name) = (&self.runner.scripts.sandbox, &self.behaviour.name);
        match site {
            Some(_) => blame_near(sandbox, name, site, "return", problem).into(),
            None => self.blame_file(problem),
        }
    }

    /// Blames the behaviour's file.
    pub fn blame_file(&self, problem: Problem) -> Error {
        self.runner.scripts.sandbox.blame(&self.behaviour.name, None, problem).into()
    }

    #[cold]
    fn fail(&mut self, error: Error) -> Result<()> {
        let (actor, state) = (self.actor, &mut **self.runner.state);
        let (id, name) = (state.world.roster.id(actor), &self.behaviour.state(self.state).name);
        let whose =
            format!("in `{id}`, in the state `{name}`, at tick {}", state.world.time.tick());
        let error = error.map(|mut diagnostic| {
            diagnostic.notes.insert(0, whose.clone());
            diagnostic
        });
        if self.runner.scripts.sandbox.is_exhausted() || !state.settings().freeze_on_error {
            return Err(error);
        }
        state.cancel_owned(actor, Owners::ALL);
        state.claims.end(actor.serial, |_| true);
        state.timers.cancel(&mut state.world, actor, |_| true);
        if let Some(mind) = state.mind_mut(actor) {
            mind.frozen = true;
            mind.asleep = None;
        }
        state.world.events.hash(actor.serial.0.into());
        let message = error.diagnostics().first().map_or("", |diagnostic| &diagnostic.message);
        let data =
            Value::table([("message", message.into()), ("report", error.to_string().into())]);
        state.world.show(Some(actor), "script_error", data);
        Ok(())
    }
}

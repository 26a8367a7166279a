//! What tests, recordings and viewers may look at. None of it changes the run.

use std::sync::Arc;

use super::simulation::Simulation;
use crate::api::Answer;
use crate::behaviour::definition::outline::Outline;
use crate::behaviour::inspect;
use crate::lua;
use crate::math::Vec2;
use crate::source::Error;
use crate::value::{Name, Problem, Table};
use crate::world::flock::Flock;
use crate::world::input::Who;
use crate::world::{BodyId, Event};

/// An expectation's Lua expression, compiled.
#[derive(Clone)]
pub(crate) struct Expression(mlua::Function);

/// A flock, as a snapshot or a viewer shows it.
#[derive(Clone, Debug)]
pub(crate) struct FlockView {
    pub id: Name,
    pub state: Name,
    pub centre: Vec2,
    pub leader: Option<Name>,
}

impl Simulation {
    /// The last step's events, but for those that only tell a host what to draw.
    pub(crate) fn reported_events(&self) -> impl Iterator<Item = &Event> + Clone {
        self.events().iter().filter(|event| event.is_reported())
    }

    /// What the host's functions answered in the last step, or in loading.
    pub(crate) fn answers(&self) -> Vec<Answer> {
        self.program.game().answers()
    }

    /// The same allocation for as long as it has this state, and in every checkpoint of that.
    pub(crate) fn token(&self) -> &Arc<()> {
        &self.token
    }

    /// The id of a body or a flock, if it is in the world.
    pub(crate) fn id_of(&self, handle: BodyId) -> Option<&Name> {
        Some(self.state.world.roster.id(self.actor(handle)?))
    }

    /// The oldest of those who are meant, if any is in the world.
    pub(crate) fn first_of(&self, who: &Who) -> Option<BodyId> {
        who.select(&self.state.world.roster).first().map(|actor| actor.serial.into())
    }

    /// Whether it came from a save or a checkpoint, and so lacks the answers of loading.
    pub(crate) fn resumed(&self) -> bool {
        self.resumed
    }

    pub(crate) fn scripts_loaded(&self) -> usize {
        self.scenario().sources.script_count()
    }

    /// All that the checksums cover of a body, a flock or `world`, for a person to read.
    pub(crate) fn inspect(&self, id: &str) -> Option<Table> {
        inspect::describe(&self.state, id)
    }

    pub(crate) fn flocks(&self) -> Vec<FlockView> {
        let (state, world) = (&*self.state, &self.state.world);
        let id = |actor| world.roster.id(actor).clone();
        let view = |flock: &Flock| FlockView {
            id: id(flock.actor()),
            state: state
                .mind(flock.actor())
                .map(|mind| state.state_name(&mind).clone())
                .unwrap_or_default(),
            centre: world.position(flock.actor()),
            leader: flock.leader().and_then(|leader| world.roster.by_serial(leader)).map(id),
        };
        state.flocks.all().iter().map(view).collect()
    }

    pub(crate) fn compile(&self, expression: &str) -> Result<Expression, Problem> {
        self.program.scripts().sandbox.expression(expression).map(Expression)
    }

    pub(crate) fn holds(&mut self, expression: &Expression) -> Result<bool, Problem> {
        let (result, _) = self.runner().lend(None, |scripts| {
            let call = || scripts.sandbox.call(&expression.0, ());
            scripts.sandbox.without_library_state(call).map_err(lua::internal)?
        });
        result.map(|value| lua::is_true(&value)).map_err(Error::into_problem)
    }

    /// Every loaded behaviour, with what this run has reached of it.
    pub(crate) fn outlines(&self) -> Vec<Outline> {
        self.state.behaviours().iter().map(|it| Outline::of(it, &self.scenario().sources)).collect()
    }
}

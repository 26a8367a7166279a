//! What tests and the hunt measure in a run, beyond a host's questions. None of it changes the run.

use super::bodies::BodyKey;
use super::inputs;
use super::simulation::Simulation;
use crate::behaviour::handle;
use crate::behaviour::memory::OwnTable;
use crate::lua;
use crate::map::{Cell, Tile};
use crate::value::{Name, Value};
use crate::world::Actor;
use crate::world::input::{Input, Who};

/// Who a message reached, from the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reception {
    /// Nobody with a behaviour.
    Nobody,
    /// No receiver's behaviour mentions it.
    Ignored,
    Taken,
}

impl Simulation {
    /// The value of a Lua expression, or `None` if it is not one or it fails.
    pub(crate) fn evaluate(&mut self, expression: &str) -> Option<Value> {
        let function = self.program.scripts().sandbox.expression(expression).ok()?;
        let (result, _) = self.runner().lend(None, |scripts| scripts.sandbox.call(&function, ()));
        let world = &self.state.world;
        Some(lua::describe(&result.ok()?, &|it| handle::id(world, it)))
    }

    /// How many ticks a body or a flock has been in its innermost state.
    pub(crate) fn ticks_in_state<'k>(&self, who: impl Into<BodyKey<'k>>) -> Option<u32> {
        let entered = *self.state.mind(self.actor(who)?)?.entered.last()?;
        Some(self.tick().saturating_sub(entered))
    }

    /// The `scratch` of a body or a flock, and the nodes of its trees that are in use.
    pub(crate) fn inner_progress(&self, id: &Name) -> Option<(Value, Vec<(u16, u32)>)> {
        let (state, actor) = (&*self.state, self.actor(id)?);
        let scratch = state.memory().describe(OwnTable::Scratch, actor.serial, &state.world);
        Some((scratch, state.mind(actor)?.tree_nodes().collect()))
    }

    /// What has been reached of the loaded behaviours, which a rollback does not take back.
    pub(crate) fn coverage_marks(&self) -> Vec<bool> {
        self.state.behaviours().iter().flat_map(|it| it.marks()).map(|mark| mark.get()).collect()
    }

    /// Puts those marks back. The same behaviours must be loaded.
    pub(crate) fn set_coverage_marks(&self, marks: &[bool]) {
        let all = self.state.behaviours().iter().flat_map(|it| it.marks());
        all.zip(marks).for_each(|(mark, is_reached)| mark.put(*is_reached));
    }

    /// Whether it is an id that no body has had, or is due to have.
    pub(crate) fn is_stranger(&self, who: &Who) -> bool {
        matches!(who, Who::Id(id) if !self.state.world.roster.is_familiar(id))
    }

    /// The cells that differ from the map as loaded, each with its tile now.
    pub(crate) fn edited_tiles(&self) -> Vec<(Cell, Tile)> {
        self.caches.nav.edits().tiles().to_vec()
    }

    /// The messages that scripts sent in the last step.
    pub(crate) fn messages_sent(&self) -> impl Iterator<Item = (&Name, Reception)> {
        let world = &self.state.world;
        world.events.sent_by_scripts().map(move |(name, receivers)| {
            (name, self.reception(name, receivers.filter_map(|to| world.roster.by_serial(to))))
        })
    }

    /// The message that an input is about to send, if any.
    pub(crate) fn message_of<'a>(&self, input: &'a Input) -> Option<(&'a Name, Reception)> {
        let Input::Send { event, .. } = input else { return None };
        let receivers = inputs::recipients(&self.state, input).ok()?;
        Some((event, self.reception(event, receivers.into_iter())))
    }

    /// Every event that some loaded behaviour waits for, in no fixed order.
    pub(crate) fn awaited_events(&self) -> impl Iterator<Item = &Name> {
        self.state.behaviours().iter().flat_map(|behaviour| &behaviour.listens)
    }

    fn reception(&self, name: &Name, receivers: impl Iterator<Item = Actor>) -> Reception {
        let behaviours = receivers.filter_map(|actor| Some(self.state.mind(actor)?.behaviour));
        let each = behaviours.map(|id| match self.state.behaviour(id).listens.contains(name) {
            true => Reception::Taken,
            false => Reception::Ignored,
        });
        each.max().unwrap_or(Reception::Nobody)
    }
}

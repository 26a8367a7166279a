//! Trees and claims as plain data, for a viewer or a game's debug overlay.

use super::bodies::BodyKey;
use super::simulation::Simulation;
use crate::behaviour::inspect;
use crate::value::Value;
use crate::world::DIRECTOR;

impl Simulation {
    /// The shape of each `tree` and each list of `steps` in the behaviour of a body, a flock or the
    /// director, under its state's name. It is the same for all who have that behaviour.
    ///
    /// A tree is a list of nodes, each before those under it. A node has its `depth`, from 0, its
    /// `label` in words, and for a named branch, its `name`.
    pub fn trees<'k>(&self, who: impl Into<BodyKey<'k>>) -> Option<Value> {
        Some(inspect::trees(&self.state, self.actor(who)?))
    }

    /// The nodes that are running now, under the name of each active state that has some.
    ///
    /// Each has `node`, which is its index from 0 in [`trees`](Self::trees), and if it is a guard or
    /// was chosen among others, `why`.
    pub fn branches<'k>(&self, who: impl Into<BodyKey<'k>>) -> Option<Value> {
        Some(inspect::running_nodes(&self.state, self.actor(who)?))
    }

    /// The full name of the director's state, if the scenario has a director.
    pub fn director_state(&self) -> Option<&str> {
        let mind = self.state.mind(self.state.world.roster.by_id(DIRECTOR)?)?;
        Some(self.state.state_name(&mind))
    }

    /// A list of all that is claimed. Each has `what`, which is a point or a body, its position
    /// `at`, and the ids of its `holders` and, in their turn, of those who are `waiting` for it.
    pub fn claims(&self) -> Value {
        self.state.claims.overview(&self.state.world)
    }
}

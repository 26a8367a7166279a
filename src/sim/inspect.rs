//! What tests and viewers may look at. None of it changes the run.

use super::{Outline, Simulation, Watch};
use crate::map::{Cell, Tile};
use crate::math::Vec2;
use crate::value::{Name, Problem, Table};

/// What a viewer draws over a body.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overlay {
    pub path: Vec<Vec2>,
    pub waypoints: Vec<Vec2>,
    /// The range, and the cone in degrees.
    pub sight: Option<(f32, f32)>,
    pub flock: Option<Name>,
}

/// What a viewer draws of a flock.
#[derive(Clone, Debug)]
pub(crate) struct FlockView {
    pub id: Name,
    pub state: Name,
    pub centre: Vec2,
    pub leader: Option<Name>,
    pub routes: Vec<Vec<Vec2>>,
}

impl Simulation {
    /// Of the last step.
    pub(crate) fn tile_edits(&self) -> &[(Cell, Tile)] {
        &self.runtime.world().journal.tile_edits
    }

    /// All that the checksums cover of a body, a flock or `world`, for a person to read.
    pub(crate) fn inspect(&self, id: &str) -> Option<Table> {
        self.runtime.inspect(id)
    }

    pub(crate) fn overlay(&self, id: &str) -> Overlay {
        let world = self.runtime.world();
        world.roster.by_id(id).map_or_else(Overlay::default, |actor| Overlay {
            path: actor.slot.map(|slot| world.motion.path(slot)).unwrap_or_default(),
            waypoints: self.runtime.waypoints(actor),
            sight: self.runtime.sight(actor),
            flock: world.flocks.of(actor).map(|flock| world.roster.id(flock.actor).clone()),
        })
    }

    pub(crate) fn flocks(&self) -> Vec<FlockView> {
        let (world, state) = (self.runtime.world(), self.runtime.stage().state_names());
        let id = |actor| world.roster.id(actor).clone();
        let view = |flock: &crate::world::flock::Flock| FlockView {
            id: id(flock.actor),
            state: state(flock.actor).into(),
            centre: world.position(flock.actor),
            leader: flock.facts.leader.and_then(|leader| world.roster.by_serial(leader)).map(id),
            routes: flock.routes(),
        };
        world.flocks.all().iter().map(view).collect()
    }

    /// Compiles an expectation's Lua expression.
    pub(crate) fn watch(&mut self, lua: &str) -> Result<Watch, Problem> {
        self.runtime.watch(lua)
    }

    pub(crate) fn holds(&mut self, watch: &Watch) -> Result<bool, Problem> {
        self.runtime.holds(watch)
    }

    /// Every loaded behaviour, with what this run has reached of it.
    pub(crate) fn outlines(&self) -> Vec<Outline> {
        self.runtime.outlines()
    }
}

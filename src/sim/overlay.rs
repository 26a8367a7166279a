//! What the viewer draws over the bodies.

use super::simulation::Simulation;
use crate::behaviour::view_cone::view_cone;
use crate::math::Vec2;
use crate::value::Name;

/// What a viewer draws over a body.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overlay {
    pub path: Vec<Vec2>,
    pub waypoints: Vec<Vec2>,
    /// The range, and the cone in degrees.
    pub sight: Option<(f32, f32)>,
    pub flock: Option<Name>,
}

impl Simulation {
    pub(crate) fn overlay(&self, id: &str) -> Overlay {
        let (state, Some(actor)) = (&*self.state, self.actor(id)) else {
            return Overlay::default();
        };
        let mind = state.mind(actor);
        let waypoints = mind.as_ref().and_then(|mind| state.params(actor, mind).waypoints().ok());
        let cone = mind.and_then(|mind| view_cone(state, &self.caches.nav, actor, &mind));
        Overlay {
            path: self.path(id).unwrap_or_default(),
            waypoints: waypoints.unwrap_or_default().iter().map(|waypoint| waypoint.at).collect(),
            sight: cone.map(|cone| (cone.range, cone.angle)),
            flock: state.flocks.of(actor).map(|flock| state.world.roster.id(flock.actor()).clone()),
        }
    }

    /// The tick on which a body or a flock entered its state, and the state before.
    pub(crate) fn state_entry(&self, id: &str) -> Option<(u32, Option<Name>)> {
        let mind = self.state.mind(self.actor(id)?)?;
        let name = |id| self.state.behaviour(mind.behaviour).state(id).name.clone();
        Some((*mind.entered.last()?, mind.previous.map(name)))
    }

    /// The body that an input with no `who` is for, or else the first of several players.
    pub(crate) fn first_player(&self) -> Option<&Name> {
        let roster = &self.state.world.roster;
        Some(roster.id(roster.default_player().or(roster.players().first().copied())?))
    }

    /// The route of each part of a flock.
    pub(crate) fn flock_routes(&self, id: &str) -> Vec<Vec<Vec2>> {
        let flock = self.state.flocks.all().iter().find(|it| Some(it.actor()) == self.actor(id));
        flock.map(|flock| flock.routes()).unwrap_or_default()
    }
}

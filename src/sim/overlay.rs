//! What the viewer draws over the bodies.

use std::collections::BTreeSet;

use super::simulation::Simulation;
use crate::behaviour::script_looks::Eyes;
use crate::behaviour::view_cone::view_cones;
use crate::math::Vec2;
use crate::value::{Name, Value};
use crate::world::senses::ViewCone;

/// What a viewer draws over a body or a flock.
#[derive(Clone, Debug, Default)]
pub(crate) struct Overlay {
    pub waypoints: Vec<Vec2>,
    pub sight: Vec<ViewCone>,
    /// What a flock looks at through each of its members.
    pub member_sight: Vec<ViewCone>,
    pub flock: Option<Name>,
}

impl Simulation {
    pub(crate) fn overlay(&self, id: &str) -> Overlay {
        let (state, Some(actor)) = (&*self.state, self.actor(id)) else {
            return Overlay::default();
        };
        let mind = state.mind(actor);
        let waypoints = mind.as_ref().and_then(|mind| state.params(actor, mind).waypoints().ok());
        let cones =
            |eyes| mind.as_ref().map(|it| view_cones(state, &self.caches, (actor, it), eyes));
        Overlay {
            waypoints: waypoints.unwrap_or_default().iter().map(|waypoint| waypoint.at).collect(),
            sight: cones(Eyes::Own).unwrap_or_default(),
            member_sight: cones(Eyes::Members).unwrap_or_default(),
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

    /// A flock's target, and where it was last known to be.
    pub(crate) fn flock_target(&self, id: &str) -> Option<(&Name, Vec2)> {
        let flock = self.state.flocks.all().iter().find(|it| Some(it.actor()) == self.actor(id))?;
        let (target, roster) = (flock.target()?, &self.state.world.roster);
        Some((roster.id(roster.by_serial(target.who)?), target.at))
    }

    /// The receiver, the name and the data of each message that scripts sent in the last step.
    pub(crate) fn script_mail(&self) -> Vec<(&Name, Name, Value)> {
        let (events, roster) = (&self.state.world.events, &self.state.world.roster);
        let names: BTreeSet<&Name> = events.sent_by_scripts().map(|(name, _)| name).collect();
        let mail = events.mail(|_, name| names.contains(name));
        mail.filter_map(|it| Some((roster.id(roster.by_serial(it.to)?), it.name, it.data)))
            .collect()
    }

    /// The route of each part of a flock.
    pub(crate) fn flock_routes(&self, id: &str) -> Vec<Vec<Vec2>> {
        let flock = self.state.flocks.all().iter().find(|it| Some(it.actor()) == self.actor(id));
        flock.map(|flock| flock.routes()).unwrap_or_default()
    }
}

//! One body on a journey, with all that planning for it reads and changes.

use std::sync::Arc;

use super::body::GroundState;
use super::journey::{Journey, Passage};
use super::state::SideView;
use crate::math::Vec2;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::MotionEvent;
use crate::motion::slot::Slot;
use crate::nav::NavGrid;
use crate::nav::platforms::{Level, Move, Way};

/// Its journey is taken out of the side view for as long as this lasts.
pub(super) struct Traveller<'a> {
    pub side: &'a mut SideView,
    pub bodies: &'a mut Bodies,
    pub nav: &'a mut NavGrid,
    pub slot: Slot,
    pub journey: &'a mut Journey,
}

impl Traveller<'_> {
    pub fn at(&self) -> Vec2 {
        self.bodies.position(self.slot)
    }

    pub fn radius(&self) -> f32 {
        self.side.state(self.slot).radius
    }

    /// The map as it is to this body, and its journey.
    pub fn level(&mut self) -> (Level<'_>, &mut Journey) {
        (self.nav.level(self.side.build(self.bodies, self.slot)), self.journey)
    }

    /// Starts a flight or a climb, from where the body is or within rounding of that.
    pub fn begin(&mut self, leg: Arc<Move>) {
        let (slot, start) = (self.slot, leg.track().first().copied().unwrap_or(self.at()));
        self.side.refile(self.bodies, slot, start, true);
        self.side.list(slot);
        let state = self.side.state_mut(slot);
        let was_held_up =
            std::mem::replace(&mut state.ground, GroundState::Air) != GroundState::Air;
        state.walk_range = None;
        state.waited = 0.0;
        state.on_ladder = matches!(leg.way, Way::Climb);
        state.fall = if let Way::Flight { fall, .. } = leg.way { fall } else { 0.0 };
        if was_held_up && state.fall < 0.0 {
            self.bodies.emit(MotionEvent::Jumped { who: slot, at: start });
        }
        self.journey.blocker = None;
        self.journey.waits_to_fly = false;
        self.journey.passage = Some(Passage { leg, tick: 0, revision: self.nav.revision() });
    }

    /// Starts a move that is no part of its route, which it plans again afterwards.
    pub fn stray(&mut self, leg: Move) {
        self.begin(Arc::new(leg));
        self.journey.planned = None;
        self.journey.legs.clear();
    }
}

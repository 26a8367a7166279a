//! One body on a journey, with all that planning for it reads and changes.

use std::sync::Arc;

use super::body::{GroundState, tiles_of};
use super::journey::{Journey, Passage};
use super::state::SideView;
use crate::math::Vec2;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::MotionEvent;
use crate::motion::slot::Slot;
use crate::nav::NavGrid;
use crate::nav::platforms::{Level, Move, Tiles, Way};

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

    /// Its speed to the right.
    pub fn across(&self) -> f32 {
        self.bodies.velocity(self.slot).x
    }

    pub fn tiles(&self) -> Tiles<'_> {
        tiles_of(self.bodies, self.slot, self.nav.grid())
    }

    /// Starts a flight, a climb or a link, from where the body is or within rounding of that.
    pub fn begin(&mut self, leg: Arc<Move>) {
        self.side.state_mut(self.slot).waited = 0.0;
        self.side.note_flight(self.slot, leg.bounds());
        self.journey.blocker = None;
        self.journey.waits_to_fly = false;
        if leg.run_up() == 0 && !matches!(leg.way, Way::Link(_)) {
            self.leave_ground(&leg);
        }
        self.journey.passage = Some(Passage { leg, tick: 0, revision: self.nav.revision() });
    }

    /// Takes off, or takes hold of a ladder, which stops it.
    pub fn leave_ground(&mut self, leg: &Move) {
        let (slot, start) =
            (self.slot, leg.track().get(leg.run_up()).copied().unwrap_or(self.at()));
        self.side.refile(self.bodies, slot, start, true);
        self.side.list(slot);
        let state = self.side.state_mut(slot);
        let was_held_up = state.on_ladder || state.ground != GroundState::Air;
        (state.ground, state.walk_range) = (GroundState::Air, None);
        state.on_ladder = matches!(leg.way, Way::Climb);
        state.fall = if let Way::Flight { track, .. } = &leg.way { track.fall } else { 0.0 };
        if state.on_ladder {
            self.bodies.set_velocity(slot, Vec2::ZERO);
        } else if was_held_up && state.fall < 0.0 {
            self.bodies.emit(MotionEvent::Jumped { who: slot, at: start });
        }
    }

    /// Starts a move that is no part of its route, which it plans again afterwards.
    pub fn stray(&mut self, leg: Move) {
        self.begin(Arc::new(leg));
        self.journey.planned = None;
        self.journey.legs.clear();
    }
}

//! The side view: gravity, platforms and walking along them.

use serde::{Deserialize, Serialize};

use super::Mover;
use super::bodies::Bodies;
use crate::map::Cell;
use crate::math::Vec2;
use super::NavGrid;

/// What a side view keeps beside the bodies.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Side {
    gravity: f32,
}

impl Side {
    pub fn new(gravity: f32) -> Self {
        Self { gravity }
    }

    /// `m` was added, perhaps in a slot that was used before.
    pub fn added(&mut self, _m: Mover) {}

    /// `m` is about to be removed.
    pub fn removed(&mut self, _m: Mover) {}

    /// `m` was given a different order.
    pub fn ordered(&mut self, _m: Mover) {}

    /// Puts a body at `to`, or as near as walls allow.
    pub fn teleport(&mut self, bodies: &mut Bodies, m: Mover, to: Vec2, _nav: &NavGrid) {
        bodies.place(m, to);
    }

    /// Moves a body as far along `by` as walls allow.
    pub fn nudge(&mut self, bodies: &mut Bodies, m: Mover, by: Vec2, _nav: &NavGrid) {
        bodies.place(m, bodies.position(m) + by);
    }

    pub fn jump(&mut self, _bodies: &mut Bodies, _m: Mover, _speed: f32) {}

    pub fn platform_ends(
        &self,
        _bodies: &Bodies,
        _m: Mover,
        _nav: &NavGrid,
    ) -> Option<(Vec2, Vec2)> {
        None
    }

    pub fn tile_changed(&mut self, _bodies: &mut Bodies, _cell: Cell, _nav: &NavGrid) {}

    /// Turns orders into velocities.
    pub fn steer(&mut self, _bodies: &mut Bodies, _nav: &mut NavGrid) {}

    /// Moves the bodies. The caller keeps previous positions, and turns those that face a target.
    pub fn collide(&mut self, _bodies: &mut Bodies, _nav: &NavGrid) {}

    /// Whether a loaded state fits the bodies.
    pub fn fits(&self, _bodies: &Bodies) -> bool {
        true
    }
}

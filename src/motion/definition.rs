//! What a body is like.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::tuning::BRAKING;
use crate::map::Terrain;
use crate::nav::Agent;
use crate::value::fields::within;
use crate::value::keyed_struct;

/// In px. Smaller circles are lost in the rounding of positions on a large map.
const RADIUS: RangeInclusive<f32> = 0.1..=1024.0;
/// In px.
const HEIGHT: RangeInclusive<f32> = 0.0..=100_000.0;
/// In px/s.
pub(crate) const SPEED: RangeInclusive<f32> = 0.0..=100_000.0;
/// In px/s². With less, a step at the highest tick rate is lost in the rounding of a position.
const ACCELERATION: RangeInclusive<f32> = 1.0..=1e9;
/// In degrees a second.
const TURN_RATE: RangeInclusive<f32> = 0.0..=1e6;
/// The widest sweep, in degrees.
pub(crate) const MAX_SWEEP: f32 = 360.0;

keyed_struct! {
    /// The keys of a body that decide how it moves. A save holds them by name, and scripts and the
    /// `set` input can change them.
    #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
    pub(crate) struct BodyDef {
        radius: f32 = 8.0, check |radius| within(*radius, RADIUS);
        /// The pace at which it steps aside, in px/s. Orders carry their own.
        speed: f32 = 100.0, check |speed| within(*speed, SPEED);
        /// With none, it starts, turns and stops at once.
        acceleration: Option<f32> = None, check |it| it.map_or(Ok(()), |it| within(it, ACCELERATION));
        /// With none, it faces a new way at once.
        turn_rate: Option<f32> = None, check |it| it.map_or(Ok(()), |it| within(it, TURN_RATE));
        /// If not, it and other bodies pass through each other.
        solid: bool = true;
        /// Nothing pushes it, and it never steps aside. It still obeys its own orders.
        immovable: bool = false;
        /// Whether it turns off other bodies before it touches them.
        avoid: bool = true;
        opens_doors: bool = false;
        terrain: Terrain = Terrain::PLAIN;
        player: bool = false;
        /// Multiplies the range at which others see it.
        visibility: f32 = 1.0, check |visibility| within(*visibility, 0.0..=100.0);
        /// In px: the highest jump that it plans, and the highest step that it walks up or down.
        jump_height: f32 = 0.0, check |height| within(*height, HEIGHT);
        step_height: f32 = 0.0, check |height| within(*height, HEIGHT);
        climbs: bool = false;
        /// In px, how far below its take-off it plans to land at most.
        max_drop: Option<f32> = None, check |height| within(height.unwrap_or(0.0), HEIGHT);
        /// In a side view, it moves as a body does from above.
        flies: bool = false;
    }
}

/// The speed from which a body stops in `distance`, braking in steps of `dt`.
pub(crate) fn stopping_speed(acceleration: f32, distance: f32, dt: f32) -> f32 {
    let (braking, distance) = (BRAKING * acceleration, distance.max(0.0));
    let half = 0.5 * braking * dt;
    // The root of a quadratic, in the form that is exact for a short distance.
    2.0 * braking * distance / ((half * half + 2.0 * braking * distance).sqrt() + half)
}

impl BodyDef {
    /// Whether, in a side view, it plans routes that leave its platform.
    #[inline]
    pub fn crosses_platforms(&self) -> bool {
        self.jump_height > 0.0 || self.step_height > 0.0 || self.climbs
    }

    /// What the pathfinder needs to know of it.
    pub fn agent(&self, cell_size: f32) -> Agent {
        Agent {
            opens_doors: self.opens_doors,
            terrain: self.terrain,
            ..Agent::of(self.radius, cell_size)
        }
    }
}

/// How a body moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum MoveMode {
    /// In any direction, by paths over the grid.
    TopDown,
    /// Under gravity, along platforms.
    SideView,
}

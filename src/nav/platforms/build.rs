//! What decides the moves that a body can make.

use super::tuning::{MAX_HEIGHTS, MAX_RUN_UP, ROUNDING, SKIN, SPEED_DIGITS};
use crate::map::Terrain;

/// A body's size and abilities, with the world's physics. Equal builds share a graph.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Build {
    pub radius: f32,
    /// Across, in the air, in px/s.
    pub speed: f32,
    /// Across, in px/s².
    pub acceleration: Option<f32>,
    pub jump_height: f32,
    pub step_height: f32,
    /// Infinite if there is no limit.
    pub max_drop: f32,
    pub climbs: bool,
    pub opens_doors: bool,
    pub terrain: Terrain,
    pub gravity: f32,
    /// Seconds in a tick.
    pub dt: f32,
}

/// How far a body falls in a tick, and its speed downwards after it. The distance is by the mean
/// speed, so that a jump is as high at any tick rate.
#[inline]
pub(crate) fn fall_step(fall: f32, gravity: f32, dt: f32) -> (f32, f32) {
    ((fall + gravity * dt / 2.0) * dt, fall + gravity * dt)
}

impl Build {
    /// The same, with its speed rounded down to one that others may share.
    pub fn rounded(self) -> Self {
        let mask = u32::MAX << (f32::MANTISSA_DIGITS - SPEED_DIGITS);
        Self { speed: f32::from_bits(self.speed.to_bits() & mask), ..self }
    }

    /// Pixels across in one tick of a flight.
    pub(super) fn stride(&self) -> f32 {
        self.speed * self.dt
    }

    /// Whether its routes may leave a platform by anything but a link.
    pub fn leaves_platforms(&self) -> bool {
        self.jump_height > 0.0 || self.step_height > 0.0 || self.climbs
    }

    /// The pixels that it may need to get up to speed, or to stop.
    pub(super) fn run_up(&self) -> f32 {
        let seconds = self.acceleration.map(|it| (self.speed / it).min(MAX_RUN_UP));
        seconds.map_or(0.0, |seconds| self.speed * (seconds / 2.0 + self.dt))
    }

    /// The upward speed with which the highest tick of a jump is at just this height.
    pub fn jump_speed(&self, height: f32) -> f32 {
        let ticks = ((2.0 * height / self.gravity).sqrt() / self.dt).floor().max(1.0);
        let peaking_at = |seconds: f32| height / seconds + self.gravity * seconds / 2.0;
        if self.gravity > 0.0 {
            peaking_at(ticks * self.dt).min(peaking_at((ticks + 1.0) * self.dt))
        } else {
            0.0
        }
    }

    /// The speeds downwards at which the jumps worth trying start, lowest jump first: the highest,
    /// and each that just misses a ceiling. A jump that hits one gets no farther than those.
    pub(super) fn jumps(&self, cell_size: f32) -> Vec<f32> {
        // The margin is less than `SKIN`, so that a body can get into a slot of just its own height.
        let tall = 2.0 * self.radius + ROUNDING;
        let (first, last) = ((tall / cell_size) as i32, (self.jump_height + tall) / cell_size);
        let every = (last as i32 - first).max(1).cast_unsigned().div_ceil(MAX_HEIGHTS as u32);
        let lines = (first + 1..=last as i32).step_by(every as usize);
        let heights = lines.map(|line| line as f32 * cell_size - tall).chain([self.jump_height]);
        let speeds = heights.filter(|&height| height > SKIN).map(|height| self.jump_speed(height));
        speeds.filter(|&speed| speed > 0.0).map(|speed| -speed).collect()
    }
}

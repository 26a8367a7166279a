//! How far a body goes in a tick, given the ground's pace and its own `acceleration`.

use crate::motion::bodies::store::Bodies;
use crate::motion::slot::Slot;
use crate::motion::tuning::BRAKING;

/// What an order asks for along one axis.
#[derive(Clone, Copy)]
pub(super) struct Stride {
    /// Pixels in a tick, to the right or down.
    pub step: f32,
    /// Pixels that way to where it stops.
    pub room: f32,
}

impl Stride {
    pub const NONE: Self = Self::endless(0.0);

    pub const fn endless(step: f32) -> Self {
        Self { step, room: f32::INFINITY }
    }

    /// To stop at an offset, in steps up to this long.
    pub fn to(offset: f32, longest: f32) -> Self {
        Self { step: longest.copysign(offset), room: offset.abs() }
    }

    /// -1 or 1, or 0 if it asks for no step.
    pub fn sign(self) -> f32 {
        if self.step == 0.0 || self.room == 0.0 { 0.0 } else { self.step.signum() }
    }

    /// The step of a body whose speed along that axis is `speed`.
    #[inline]
    pub fn taken(self, limit: Option<Limit>, speed: f32) -> f32 {
        let Some(limit) = limit else { return self.step.clamp(-self.room, self.room) };
        let (longest, last) = (limit.longest_step(self.room), speed * limit.dt);
        self.step.clamp(-longest, longest).clamp(last - limit.change, last + limit.change)
    }
}

/// A body's `acceleration`.
#[derive(Clone, Copy)]
pub(super) struct Limit {
    /// Pixels by which one tick's step may differ from the last.
    change: f32,
    dt: f32,
}

impl Limit {
    #[inline]
    pub fn of(bodies: &Bodies, slot: Slot) -> Option<Self> {
        let dt = bodies.dt();
        bodies.definition(slot).acceleration.map(|it| Self { change: it * dt * dt, dt })
    }

    /// Whether a body could stand still in the next tick.
    pub fn can_stop(bodies: &Bodies, slot: Slot) -> bool {
        Self::of(bodies, slot).is_none_or(|it| bodies.velocity(slot).x.abs() * it.dt <= it.change)
    }

    /// The pixels in which it plans to stop, after a step this long.
    pub fn braking_distance(self, step: f32) -> f32 {
        step * step / (2.0 * BRAKING * self.change)
    }

    /// The step from which ever shorter ones add up to just `room`.
    fn longest_step(self, room: f32) -> f32 {
        let change = BRAKING * self.change;
        let later = (((1.0 + 8.0 * room / change).sqrt() - 1.0) / 2.0).floor();
        if later.is_finite() { room / (later + 1.0) + later * change / 2.0 } else { room }
    }
}

//! When a mind thinks, and when it can skip its transitions.

use super::conditions::Validity;
use crate::math::hash_bytes;
use crate::world::Actor;

/// Component: the little that is read of every mind on every tick, to see whether it must think.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ThinkSchedule {
    pub actor: Actor,
    pub rate: ThinkRate,
    /// While the square of every player's distance is over this, its transitions, guards and meters'
    /// conditions give the same answers as when they were last tried, so they are skipped.
    pub skip_distance_squared: f32,
    /// The tick from which they are tried wherever the player is.
    pub skip_until: u32,
    pub known: KnownAnswers,
    /// An active state has an `update`, so it thinks even while transitions are skipped.
    pub has_work: bool,
    /// A step waits for a walk, so it thinks once it has none.
    pub awaits_walk: bool,
    pub asleep: bool,
}

impl ThinkSchedule {
    pub fn new(actor: Actor, rate: ThinkRate, has_work: bool, asleep: bool) -> Self {
        let (skip_distance_squared, known) = (f32::INFINITY, KnownAnswers::default());
        Self {
            actor,
            rate,
            skip_distance_squared,
            skip_until: u32::MAX,
            known,
            awaits_walk: false,
            has_work,
            asleep,
        }
    }

    /// Skips for as long as its transitions' answers hold.
    #[inline]
    pub fn skip_while(&mut self, validity: Validity) {
        (self.skip_distance_squared, self.skip_until) =
            (validity.skip_distance_squared(), validity.end());
    }

    /// Whether [`skip_while`](Self::skip_while) would change nothing.
    #[inline]
    pub fn skips_while(&self, validity: Validity) -> bool {
        (self.skip_distance_squared, self.skip_until)
            == (validity.skip_distance_squared(), validity.end())
    }

    /// Skips for no longer than some other answers hold.
    #[inline]
    pub fn limit_skipping(&mut self, validity: Validity) {
        self.skip_distance_squared =
            self.skip_distance_squared.max(validity.skip_distance_squared());
        self.skip_until = self.skip_until.min(validity.end());
    }

    /// Has its transitions tried afresh.
    pub fn invalidate(&mut self) {
        self.skip_distance_squared = f32::INFINITY;
        self.known = KnownAnswers::default();
    }
}

/// The answers of the tests that depend only on the params, the health and the state, a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct KnownAnswers {
    known: u32,
    holding: u32,
}

impl KnownAnswers {
    #[inline]
    pub fn get(self, bit: u32) -> Option<bool> {
        (self.known & bit != 0).then_some(self.holding & bit != 0)
    }

    #[inline]
    pub fn set(&mut self, bit: u32, holds: bool) {
        self.known |= bit;
        self.holding |= if holds { bit } else { 0 };
    }
}

/// The ticks on which a mind thinks: those on which a counter that gains `step` a tick wraps round.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ThinkRate {
    /// Thoughts a tick, where [`Self::ONE`] is 1.
    step: u32,
    phase: u32,
}

impl ThinkRate {
    const ONE: u64 = 1 << 31;

    /// The phase comes from the id alone, so one NPC's thoughts do not depend on who else exists.
    pub fn new(id: &str, per_second: f64, tick_rate: u32) -> Self {
        let step = (per_second / f64::from(tick_rate) * Self::ONE as f64).round() as u64;
        let step = step.clamp(1, Self::ONE);
        let period = (Self::ONE + step / 2) / step;
        // Half a step in, so that the rounding of `step` never moves a thought to another tick.
        let phase = hash_bytes(id.as_bytes()) % period * step + step / 2;
        Self { step: step as u32, phase: phase as u32 }
    }

    #[inline]
    pub fn is_due(self, tick: u32) -> bool {
        self.counter(tick) < self.step
    }

    /// On a tick when it is due, how many ticks ago it was last due.
    pub fn interval(self, tick: u32) -> u32 {
        (self.counter(tick) + Self::ONE as u32) / self.step
    }

    #[inline]
    fn counter(self, tick: u32) -> u32 {
        tick.wrapping_mul(self.step).wrapping_add(self.phase) & (Self::ONE - 1) as u32
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thoughts_come_at_the_rate_and_their_intervals_add_up() {
        for per_second in [0.5, 7.0, 20.0, 25.0, 60.0, 100.0] {
            let rate = ThinkRate::new("guard", per_second, 60);
            let due: Vec<u32> = (1..=6000).filter(|tick| rate.is_due(*tick)).collect();
            assert_eq!(due.len() as f64, per_second.min(60.0) * 100.0);
            assert!(due.windows(2).all(|pair| rate.interval(pair[1]) == pair[1] - pair[0]));
        }
    }
}

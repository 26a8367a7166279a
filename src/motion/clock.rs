//! Time, counted in ticks.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Clock {
    dt: f32,
    now: u32,
}

impl Clock {
    pub fn new(tick_rate: u32) -> Self {
        Self { dt: 1.0 / tick_rate as f32, now: 0 }
    }

    /// Seconds in a tick.
    #[inline]
    pub fn dt(self) -> f32 {
        self.dt
    }

    /// Ticks since the start.
    #[inline]
    pub fn now(self) -> u32 {
        self.now
    }

    pub fn advance(&mut self) {
        self.now = self.now.saturating_add(1);
    }

    /// The nearest number of ticks to `seconds`, and at least one.
    #[inline]
    pub fn ticks(self, seconds: f32) -> u32 {
        ((seconds / self.dt + 0.5) as u32).max(1)
    }

    /// The first tick at which `seconds` from now have run out.
    #[inline]
    pub fn after(self, seconds: f32) -> u32 {
        self.now.saturating_add(self.ticks(seconds) + 1)
    }

    #[inline]
    pub fn seconds_since(self, tick: u32) -> f32 {
        self.now.saturating_sub(tick) as f32 * self.dt
    }

    /// True for one tick in `every` seconds.
    #[inline]
    pub fn is_time(self, every: f32) -> bool {
        self.now.is_multiple_of(self.ticks(every))
    }
}

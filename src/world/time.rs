//! Game time.

/// The tick, and how it converts to seconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Time {
    tick: u32,
    rate: u32,
}

impl Time {
    pub fn new(tick: u32, rate: u32) -> Self {
        Self { tick, rate }
    }

    /// How many steps have been taken.
    #[inline]
    pub fn tick(self) -> u32 {
        self.tick
    }

    /// Ticks in a second.
    pub fn rate(self) -> u32 {
        self.rate
    }

    /// The nearest whole number of ticks.
    pub fn ticks(self, seconds: f64) -> u32 {
        (seconds * f64::from(self.rate)).round() as u32
    }

    pub fn seconds(self, ticks: u32) -> f64 {
        f64::from(ticks) / f64::from(self.rate)
    }

    pub fn seconds_since(self, tick: u32) -> f64 {
        self.seconds(self.tick.saturating_sub(tick))
    }

    pub(super) fn advance(&mut self) {
        self.tick += 1;
    }
}

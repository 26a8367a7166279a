//! Fixed steps from frames of any length.

/// A frame longer than this, in seconds, is cut short, so that a stall slows the game down and
/// does not pile up more ticks than can ever be caught up with.
const LONGEST_FRAME: f64 = 0.25;

/// Says how many ticks a frame is owed, and how far between two ticks to draw it.
///
/// ```
/// let mut clock = npcsim::Clock::new(60);
/// assert_eq!(clock.advance(0.025), 1);
/// assert_eq!(clock.blend(), 0.5); // draw at body.previous.lerp(body.position, 0.5)
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    tick_rate: f64,
    /// In ticks: under 1.
    owed: f64,
}

impl Clock {
    /// A clock for so many ticks a second.
    pub fn new(tick_rate: u32) -> Self {
        Self { tick_rate: tick_rate.into(), owed: 0.0 }
    }

    /// How many steps to take after a frame of so many seconds, of which a quarter counts at most.
    pub fn advance(&mut self, seconds: f64) -> u32 {
        let counted = if seconds > 0.0 { seconds.min(LONGEST_FRAME) } else { 0.0 };
        let owed = self.owed + counted * self.tick_rate;
        self.owed = owed.fract();
        owed as u32
    }

    /// From 0 up to 1: how far the present lies from the previous tick towards the last.
    pub fn blend(&self) -> f32 {
        self.owed as f32
    }
}

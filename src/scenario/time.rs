//! A scenario gives times in seconds, and a simulation counts ticks.

use crate::value::{Problem, Value, fields};

/// The longest run, in seconds: 11 days, whose ticks fit 32 bits at any tick rate.
pub(crate) const MAX_DURATION: f64 = 1e6;

/// The nearest tick to a time.
pub(crate) fn tick_at(seconds: f64, tick_rate: u32) -> u32 {
    (seconds * f64::from(tick_rate)).round() as u32
}

/// Reads a time or a duration.
pub(super) fn seconds(value: &Value) -> Result<f64, Problem> {
    let seconds = fields::number(value)?;
    fields::within(seconds, 0.0..=MAX_DURATION).map(|()| seconds)
}

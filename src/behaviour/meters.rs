//! One NPC's meters. Each is a line in time, so it costs nothing until its rate changes.

use super::params::MeterId;
use crate::world::Time;

/// Component: the meters of a mind whose behaviour has some, by [`MeterId`].
#[derive(Clone, Debug)]
pub(crate) struct Meters(pub(super) Box<[Meter]>);

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Meter {
    /// On the tick `since`.
    pub(super) value: f64,
    /// A second.
    pub(super) rate: f64,
    pub(super) since: u32,
}

impl Meters {
    #[inline]
    pub fn get(&self, id: MeterId) -> Meter {
        self.0[id.index()]
    }

    #[inline]
    pub fn get_mut(&mut self, id: MeterId) -> &mut Meter {
        &mut self.0[id.index()]
    }
}

impl Meter {
    pub(super) fn new(value: f64, time: Time) -> Self {
        Self { value: value.clamp(0.0, 1.0), rate: 0.0, since: time.tick() }
    }

    #[inline]
    pub fn value(self, time: Time) -> f64 {
        (self.value + self.rate * time.seconds_since(self.since)).clamp(0.0, 1.0)
    }

    /// How fast it is moving, a second, which is 0 once it has come to its end.
    pub(super) fn speed(self, time: Time) -> f64 {
        let end = if self.rate > 0.0 { 1.0 } else { 0.0 };
        if self.value(time) == end { 0.0 } else { self.rate.abs() }
    }

    pub(super) fn set(&mut self, value: f64, time: Time) {
        *self = Self { rate: self.rate, ..Self::new(value, time) };
    }

    /// Returns whether that changed it. The same rate leaves no trace, not even in rounding.
    pub(super) fn set_rate(&mut self, rate: f64, time: Time) -> bool {
        let changes = rate != self.rate;
        if changes {
            *self = Self { rate, ..Self::new(self.value(time), time) };
        }
        changes
    }
}

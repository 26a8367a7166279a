//! How long an answer holds, so that nothing is asked again before it could have changed.

/// For how long an outcome stays the same. Any change to the NPC's params, health or state ends it,
/// and so does writing a meter or changing its rate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Validity {
    /// It holds while the player is farther off than this, in px.
    player_distance: f32,
    /// It holds before this tick.
    until: u32,
}

impl Validity {
    /// It depends on the params, the health and the state alone.
    pub const CONSTANT: Self = Self { player_distance: 0.0, until: u32::MAX };
    pub const THIS_TICK: Self = Self { player_distance: f32::INFINITY, ..Self::CONSTANT };

    pub fn until(tick: u32) -> Self {
        Self { until: tick, ..Self::CONSTANT }
    }

    pub(super) fn while_player_is_beyond(player_distance: f32) -> Self {
        Self { player_distance: player_distance.max(0.0), ..Self::CONSTANT }
    }

    /// For as long as both hold.
    pub fn and(self, other: Self) -> Self {
        Self {
            player_distance: self.player_distance.max(other.player_distance),
            until: self.until.min(other.until),
        }
    }

    /// The first tick on which it may no longer hold, wherever the player is.
    pub fn end(self) -> u32 {
        self.until
    }

    /// The square of the player's distance beyond which it holds, with room for rounding.
    pub fn skip_distance_squared(self) -> f32 {
        self.player_distance * self.player_distance * 1.001
    }
}

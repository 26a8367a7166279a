//! What a pacing body does in each tick, in a form that needs no map and no order.

use serde::{Deserialize, Serialize};

use super::platform::WalkRange;

/// A body's step in each tick, which it repeats until something happens to it. A body with one is
/// *cruising*.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Cruise {
    /// Pixels to the right in each tick.
    pub step: f32,
    /// The ends ahead of it and behind it, each as a coordinate times the sign of the way there.
    pub ahead: f32,
    pub behind: f32,
}

impl Cruise {
    /// Its order is read on the next tick.
    pub const NONE: Self = Self { step: 1.0, ahead: f32::MIN, behind: f32::MIN };
    pub const REST: Self = Self { step: 0.0, ..Self::NONE };

    /// Unless it `turns` by itself, its order is read when it has to stop.
    pub fn along(walk_range: WalkRange, step: f32, turns: bool) -> Self {
        let (ahead, behind) = if step > 0.0 {
            (walk_range.right, -walk_range.left)
        } else {
            (-walk_range.left, walk_range.right)
        };
        Self { step, ahead, behind: if turns { behind } else { f32::MIN } }
    }

    /// Pixels in a tick, either way.
    pub fn stride(self) -> f32 {
        self.step.abs()
    }

    /// The leftmost and the rightmost that a body at `x` can get to in a tick, even if it is turned.
    pub fn span(self, x: f32) -> (f32, f32) {
        let sign = self.sign();
        let onward = (x * sign + self.stride()).min(self.ahead).max(x * sign) * sign;
        let back = (-x * sign + self.stride()).min(self.behind).max(-x * sign) * -sign;
        (onward.min(back), onward.max(back))
    }

    pub fn sign(self) -> f32 {
        1.0f32.copysign(self.step)
    }
}

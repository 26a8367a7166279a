//! The pass that moves nearly every walker: a step along its row, or a turn at a known end or at
//! its neighbour. It reads only the row, and leaves anything less plain to [`walk`](super::walk).

use serde::{Deserialize, Serialize};

use super::platform::Beat;
use super::rows::Entry;
use super::tuning::ROOM_TO_TURN;
use crate::motion::Mover;

/// What a body does until something happens to it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Cruise {
    /// Pixels to the right in each tick.
    step: f32,
    /// The ends ahead of it and behind it, each as a coordinate times the sign of the way there.
    ahead: f32,
    behind: f32,
}

impl Cruise {
    /// Its order is read on the next tick.
    pub const NONE: Self = Self { step: 1.0, ahead: f32::MIN, behind: f32::MIN };
    pub const REST: Self = Self { step: 0.0, ..Self::NONE };

    /// Unless it `turns` by itself, its order is read when it has to stop.
    pub fn along(beat: Beat, step: f32, turns: bool) -> Self {
        let (ahead, behind) =
            if step > 0.0 { (beat.right, -beat.left) } else { (-beat.left, beat.right) };
        Self { step, ahead, behind: if turns { behind } else { f32::MIN } }
    }

    /// Pixels in a tick, either way.
    pub fn stride(self) -> f32 {
        self.step.abs()
    }

    fn sign(self) -> f32 {
        1.0f32.copysign(self.step)
    }
}

/// What a pass leaves to be done.
#[derive(Default)]
pub(super) struct Pass {
    /// Walkers that turned round, and the way that they now go.
    pub turned: Vec<(Mover, f32)>,
    pub met: Vec<(Mover, Mover)>,
    /// Bodies whose orders must be read.
    pub others: Vec<Mover>,
}

impl Pass {
    /// Moves a row that no other can touch. In a `level` one, all bodies stand side by side with
    /// the `largest` radius, so that neighbours touch at twice that.
    #[inline]
    pub fn row(
        &mut self,
        row: &mut [Entry],
        largest: f32,
        level: bool,
        moved: &mut impl FnMut(Mover, f32),
    ) {
        let mut left = f32::MIN;
        for place in 0..row.len() {
            let right = row.get(place + 1).map_or(f32::MAX, |next| next.at.x);
            let Entry { who, at, radius, cruise } = &mut row[place];
            let (x, sign) = (at.x + cruise.step, cruise.sign());
            // Walkers go either way at random, so a branch on the direction would cost most.
            let next = std::hint::select_unpredictable(cruise.step > 0.0, right, left);
            if (x * sign <= cruise.ahead) & ((next - x) * sign > *radius + largest) {
                at.x = x;
                moved(*who, x);
            } else if cruise.step != 0.0 {
                if level && self.stop_and_turn(row, place, 2.0 * largest) {
                    moved(row[place].who, row[place].at.x);
                } else {
                    self.others.push(row[place].who);
                }
            }
            left = row[place].at.x;
        }
    }

    pub fn give_up_on(&mut self, row: &[Entry]) {
        self.others
            .extend(row.iter().filter(|entry| entry.cruise.step != 0.0).map(|entry| entry.who));
    }

    /// Takes a walker up to what stops it and turns it round, as well as one that it meets head-on.
    fn stop_and_turn(&mut self, row: &mut [Entry], place: usize, width: f32) -> bool {
        let Entry { who, at, cruise, .. } = row[place];
        let sign = cruise.sign();
        let next = place.wrapping_add_signed(sign as isize);
        let touching = row.get(next).map_or(f32::MAX, |next| next.at.x * sign - width);
        let x = cruise.ahead.min(touching).max(at.x * sign) * sign;
        if !self.turn_at(row, place, x, width) {
            return false;
        }
        if touching <= cruise.ahead {
            let other = row[next];
            // Two that cruise only turn; see `Side::bump`.
            if other.cruise.behind == f32::MIN {
                self.met.push((who, other.who));
            } else if other.cruise.step * sign < 0.0 {
                self.turn_at(row, next, other.at.x, width);
            }
        }
        true
    }

    /// Turns a walker round at `x`, if it turns by itself and has room behind it.
    fn turn_at(&mut self, row: &mut [Entry], place: usize, x: f32, width: f32) -> bool {
        let Cruise { step, ahead, behind } = row[place].cruise;
        let back = -row[place].cruise.sign();
        let follower = row.get(place.wrapping_add_signed(back as isize));
        let limit = follower.map_or(behind, |follower| behind.min(follower.at.x * back - width));
        let has_room = limit - x * back >= ROOM_TO_TURN;
        if has_room {
            let entry = &mut row[place];
            (entry.at.x, entry.cruise) = (x, Cruise { step: -step, ahead: behind, behind: ahead });
            self.turned.push((entry.who, back));
        }
        has_room
    }
}

//! The pass that moves nearly every walker: a step along its row, or a turn at a known end or at
//! its neighbour. It reads only the row, and leaves anything less plain to [`walk`](super::walk).

use serde::{Deserialize, Serialize};

use super::platform::Beat;
use super::rows::{Entry, Outline, Rows, Spot};
use super::tuning::ROOM_TO_TURN;
use crate::motion::Slot;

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

    /// The leftmost and the rightmost that a body at `x` can get to in a tick, even if it is turned.
    pub fn span(self, x: f32) -> (f32, f32) {
        let sign = self.sign();
        let onward = (x * sign + self.stride()).min(self.ahead).max(x * sign) * sign;
        let back = (-x * sign + self.stride()).min(self.behind).max(-x * sign) * -sign;
        (onward.min(back), onward.max(back))
    }

    fn sign(self) -> f32 {
        1.0f32.copysign(self.step)
    }
}

/// What a pass leaves to be done.
#[derive(Default)]
pub(super) struct Pass {
    /// Walkers that turned round, and the way that they now go.
    pub turned: Vec<(Slot, f32)>,
    pub met: Vec<(Slot, Slot)>,
    /// Bodies whose orders must be read.
    pub others: Vec<Slot>,
}

impl Pass {
    /// Moves each cruising body that needs no thought, row by row and from left to right.
    #[inline]
    pub fn run(&mut self, rows: &mut Rows, mut moved: impl FnMut(Slot, f32)) {
        for (index, outline) in rows.outlines().into_iter().enumerate() {
            let mut place = 0;
            loop {
                if outline.is_apart {
                    place = step_clear(rows.row_mut(index), place, outline.largest, &mut moved);
                }
                let Some(&Entry { who, cruise, .. }) = rows.row_mut(index).get(place) else {
                    break;
                };
                if cruise.step != 0.0 {
                    match self.step_or_turn(rows, Spot(index, place), outline) {
                        Some(x) => moved(who, x),
                        None => self.others.push(who),
                    }
                }
                place += 1;
            }
        }
    }

    /// Moves a walker that has only its like around it, and returns where to. It takes its step, or
    /// goes up to what stops it and turns round, as does one that it meets head-on.
    #[inline]
    fn step_or_turn(&mut self, rows: &mut Rows, spot: Spot, outline: Outline) -> Option<f32> {
        let Spot(index, place) = spot;
        let Entry { who, at, radius, cruise } = rows.row_mut(index)[place];
        let (sign, width, onward) = (cruise.sign(), 2.0 * radius, at.x + cruise.step);
        let farthest = (onward * sign).min(cruise.ahead) * sign;
        if cruise.ahead == f32::MIN
            || (!outline.is_plain && rows.meets_unlike(spot, sign, farthest))
        {
            return None;
        }
        let row = rows.row_mut(index);
        let next = beside(row, place, sign);
        if onward * sign <= cruise.ahead
            && next.is_none_or(|next| (next.at.x - onward) * sign > width)
        {
            row[place].at.x = onward;
            return Some(onward);
        }
        let touching = next.map_or(f32::MAX, |next| next.at.x * sign - width);
        let x = cruise.ahead.min(touching).max(at.x * sign) * sign;
        if !self.turn_at(rows, spot, x, outline) {
            return None;
        }
        if let Some(other) = next.filter(|_| touching <= cruise.ahead) {
            // Two that cruise only turn; see `Side::bump`.
            if other.cruise.behind == f32::MIN {
                self.met.push((who, other.who));
            } else if other.cruise.step * sign < 0.0 {
                let spot = Spot(index, place.wrapping_add_signed(sign as isize));
                self.turn_at(rows, spot, other.at.x, outline);
            }
        }
        Some(x)
    }

    /// Turns a walker round at `x`, if it turns by itself and has room behind it.
    #[inline]
    fn turn_at(&mut self, rows: &mut Rows, spot: Spot, x: f32, outline: Outline) -> bool {
        let Spot(index, place) = spot;
        let row = rows.row_mut(index);
        let Entry { who, radius, cruise: cruise @ Cruise { step, ahead, behind }, .. } = row[place];
        let back = -cruise.sign();
        let limit = beside(row, place, back)
            .map_or(behind, |follower| behind.min(follower.at.x * back - 2.0 * radius));
        let has_room = limit - x * back >= ROOM_TO_TURN
            && (outline.is_plain || !rows.meets_unlike(spot, back, x + back * ROOM_TO_TURN));
        if has_room {
            let entry = &mut rows.row_mut(index)[place];
            (entry.at.x, entry.cruise) = (x, Cruise { step: -step, ahead: behind, behind: ahead });
            self.turned.push((who, back));
        }
        has_room
    }
}

/// The next body to the left (`sign` is -1) or the right (1), if it is like the one at `place`.
#[inline]
fn beside(row: &[Entry], place: usize, sign: f32) -> Option<Entry> {
    row.get(place.wrapping_add_signed(sign as isize)).filter(|it| it.is_like(&row[place])).copied()
}

/// Moves the walkers from `first` on that are well clear of everything, in a row that no other can
/// touch. Returns the place of the first that is not.
#[inline]
fn step_clear(
    row: &mut [Entry],
    first: usize,
    largest: f32,
    moved: &mut impl FnMut(Slot, f32),
) -> usize {
    let mut left = row[..first].last().map_or(f32::MIN, |last| last.at.x);
    for place in first..row.len() {
        let right = row.get(place + 1).map_or(f32::MAX, |next| next.at.x);
        let Entry { who, at, radius, cruise } = &mut row[place];
        let (x, sign) = (at.x + cruise.step, cruise.sign());
        // Walkers go either way at random, so a branch on the direction would cost most.
        let next = std::hint::select_unpredictable(cruise.step > 0.0, right, left);
        if (x * sign <= cruise.ahead) & ((next - x) * sign > *radius + largest) {
            at.x = x;
            moved(*who, x);
        } else if cruise.step != 0.0 {
            return place;
        }
        left = at.x;
    }
    row.len()
}

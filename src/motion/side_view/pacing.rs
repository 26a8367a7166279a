//! The pass that moves nearly every walker: a step along its row, or a turn at a known end or at
//! its neighbour. It reads only the row, and leaves anything less plain to `walk`.

use super::cruise::Cruise;
use super::rows::{Entry, Outline, RowIndex, Rows};
use super::tuning::ROOM_TO_TURN;
use crate::motion::bodies::store::Bodies;
use crate::motion::slot::Slot;

/// What a pass leaves to be done.
#[derive(Default)]
pub(crate) struct PacingPass {
    /// Walkers that turned round, and the way that they now go.
    pub turned: Vec<(Slot, f32)>,
    pub met: Vec<(Slot, Slot)>,
    /// Bodies whose orders must be read.
    pub others: Vec<Slot>,
}

impl PacingPass {
    /// Moves each cruising body whose order need not be read, row by row and from left to right.
    #[inline]
    pub fn run(&mut self, rows: &mut Rows, bodies: &mut Bodies) {
        for (index, outline) in rows.outlines().into_iter().enumerate() {
            let mut place = 0;
            loop {
                if outline.is_apart {
                    place = step_clear(rows.row_mut(index), place, outline.largest, bodies);
                }
                let Some(&Entry { who, cruise, .. }) = rows.row_mut(index).get(place) else {
                    break;
                };
                if cruise.step != 0.0 {
                    match self.step_or_turn(rows, bodies, RowIndex(index, place), outline) {
                        Some(x) => bodies.body_mut(who).position.x = x,
                        None => self.others.push(who),
                    }
                }
                place += 1;
            }
        }
    }

    /// Moves a walker whose neighbours are all of its own size and level, and returns where to. It
    /// takes its step, or goes up to what stops it and turns round, as does one that it meets
    /// head-on.
    #[inline]
    fn step_or_turn(
        &mut self,
        rows: &mut Rows,
        bodies: &Bodies,
        row_index: RowIndex,
        outline: Outline,
    ) -> Option<f32> {
        let RowIndex(index, place) = row_index;
        let Entry { who, at, radius, cruise } = rows.row_mut(index)[place];
        let (sign, width, onward) = (cruise.sign(), 2.0 * radius, at.x + cruise.step);
        let farthest = (onward * sign).min(cruise.ahead) * sign;
        if cruise.ahead == f32::MIN
            || (!outline.is_plain && rows.meets_unlike(row_index, sign, farthest))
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
        if next.is_some_and(|next| bodies.passes_through(who, next.who)) {
            return None;
        }
        let touching = next.map_or(f32::MAX, |next| next.at.x * sign - width);
        let x = cruise.ahead.min(touching).max(at.x * sign) * sign;
        if !self.turn_at(rows, row_index, x, outline) {
            return None;
        }
        if let Some(other) = next.filter(|_| touching <= cruise.ahead) {
            // Two pacing bodies only turn, with no `Bumped` event.
            if other.cruise.behind == f32::MIN {
                self.met.push((who, other.who));
            } else if other.cruise.step * sign < 0.0 {
                let row_index = RowIndex(index, place.wrapping_add_signed(sign as isize));
                self.turn_at(rows, row_index, other.at.x, outline);
            }
        }
        Some(x)
    }

    /// Turns a walker round at `x`, if it turns by itself and has room behind it.
    #[inline]
    fn turn_at(&mut self, rows: &mut Rows, row_index: RowIndex, x: f32, outline: Outline) -> bool {
        let RowIndex(index, place) = row_index;
        let row = rows.row_mut(index);
        let Entry { who, radius, cruise: cruise @ Cruise { step, ahead, behind }, .. } = row[place];
        let back = -cruise.sign();
        let limit = beside(row, place, back)
            .map_or(behind, |follower| behind.min(follower.at.x * back - 2.0 * radius));
        let has_room = limit - x * back >= ROOM_TO_TURN
            && (outline.is_plain || !rows.meets_unlike(row_index, back, x + back * ROOM_TO_TURN));
        if has_room {
            let entry = &mut rows.row_mut(index)[place];
            entry.at.x = x;
            entry.cruise = Cruise { step: -step, ahead: behind, behind: ahead };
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
fn step_clear(row: &mut [Entry], first: usize, largest: f32, bodies: &mut Bodies) -> usize {
    let mut left = row[..first].last().map_or(f32::MIN, |last| last.at.x);
    for place in first..row.len() {
        let right = row.get(place + 1).map_or(f32::MAX, |next| next.at.x);
        let Entry { who, at, radius, cruise } = &mut row[place];
        let (x, sign) = (at.x + cruise.step, cruise.sign());
        // Walkers go either way at random, so a branch on the direction would cost most.
        let next = std::hint::select_unpredictable(cruise.step > 0.0, right, left);
        if (x * sign <= cruise.ahead) & ((next - x) * sign > *radius + largest) {
            at.x = x;
            bodies.body_mut(*who).position.x = x;
        } else if cruise.step != 0.0 {
            return place;
        }
        left = at.x;
    }
    row.len()
}

//! The pass that moves nearly every body in the air. It goes along the rows, and so finds out who
//! has nobody near with no search.

use super::rows::{Entry, Rows};
use crate::math::{Rect, Vec2};
use crate::motion::slot::Slot;
use crate::nav::platforms::SKIN;

/// Where bodies in the air ask to go in this tick. It is empty between ticks.
#[derive(Debug, Default)]
pub(super) struct Clearance {
    /// By slot.
    targets: Vec<Option<Vec2>>,
    /// What each body in the air covers on its way, row by row. It is kept for its memory.
    swept: Vec<Rect>,
}

impl Clearance {
    #[inline]
    pub fn ask(&mut self, slot: Slot, to: Vec2) {
        if self.targets.len() <= slot.index() {
            self.targets.resize(slot.index() + 1, None);
        }
        self.targets[slot.index()] = Some(to);
    }

    /// Whether a body that asked has been moved. Due once for each, after [`Self::run`].
    #[inline]
    pub fn take(&mut self, slot: Slot) -> bool {
        self.targets[slot.index()].take().is_some()
    }

    /// Moves the entries of those that can meet nobody, whoever goes first.
    pub fn run(&mut self, ground: &Rows, air: &mut Rows) {
        let Self { targets, swept } = self;
        let target = |targets: &[Option<Vec2>], who: Slot| *targets.get(who.index())?;
        // For each row, its part of `swept` and the bounds of that.
        let (mut rows, mut step) = (Vec::new(), Vec2::ZERO);
        swept.clear();
        for row in air.rows() {
            let first = swept.len();
            swept.extend(row.iter().map(|&Entry { who, at, radius, .. }| {
                let to = target(targets, who).unwrap_or(at);
                let way = Rect { min: at, max: at }.union(Rect { min: to, max: to });
                grown(way, Vec2::new(radius + SKIN, radius + SKIN))
            }));
            let bounds = swept[first..].iter().copied().reduce(Rect::union);
            let sizes = swept[first..].iter().map(|it| Rect { min: step, max: it.size() });
            step = sizes.fold(Rect { min: step, max: step }, Rect::union).max;
            rows.push(bounds.map(|bounds| (first..swept.len(), bounds)));
        }
        for (entries, row) in air.rows().zip(&rows) {
            let Some((part, bounds)) = row else { continue };
            let own = SweptRow { entries, swept: &swept[part.clone()] };
            let mut refuse = |who: Slot| _ = targets.get_mut(who.index()).map(Option::take);
            let Rect { min, max } = grown(*bounds, step);
            for index in air.rows_between(min, max) {
                if let Some((part, theirs)) = &rows[index]
                    && overlap(*bounds, *theirs)
                {
                    let swept = &swept[part.clone()];
                    own.meet(air.row(index), step.x, |place, _| swept[place], &mut refuse);
                }
            }
            for others in ground.rows_in(*bounds) {
                let square = |_, it: &Entry| {
                    let half = Vec2::new(it.radius + it.cruise.stride(), it.radius);
                    Rect { min: it.at - half, max: it.at + half }
                };
                own.meet(others, ground.reach(), square, &mut refuse);
            }
        }
        air.shift_all(|who| target(targets, who));
    }
}

/// A row of bodies in the air, and what each covers on its way.
struct SweptRow<'a> {
    entries: &'a [Entry],
    swept: &'a [Rect],
}

impl SweptRow<'_> {
    /// Tells `met` of each that overlaps what one of `others` covers, which is never farther across
    /// from its centre than `reach`.
    #[inline]
    fn meet(
        &self,
        others: &[Entry],
        reach: f32,
        covered: impl Fn(usize, &Entry) -> Rect,
        mut met: impl FnMut(Slot),
    ) {
        let mut first = 0;
        for (entry, &own) in self.entries.iter().zip(self.swept) {
            let (left, right) = (own.min.x - reach, own.max.x + reach);
            while first > 0 && others[first - 1].at.x >= left {
                first -= 1;
            }
            while others.get(first).is_some_and(|it| it.at.x < left) {
                first += 1;
            }
            let mut near = (first..).zip(&others[first..]).take_while(|(_, it)| it.at.x <= right);
            if near.any(|(place, it)| overlap(own, covered(place, it)) & (it.who != entry.who)) {
                met(entry.who);
            }
        }
    }
}

#[inline]
fn grown(Rect { min, max }: Rect, by: Vec2) -> Rect {
    Rect { min: min - by, max: max + by }
}

#[inline]
fn overlap(a: Rect, b: Rect) -> bool {
    super::flights::is_within(a, b, 0.0)
}

//! The pairs of an x and a step across that a body with an `acceleration` can have: a convex polygon.
//!
//! Dropping a corner loses some pairs and adds none, so all that is left can be done.

use super::span::Span;
use super::tuning::MAX_CORNERS;

/// Pixels by which a polygon may pass a wall, so that one of no width is not lost to rounding.
pub(super) const SLACK: f64 = 0.001;
/// Pixels within which corners are at one x, since rounding tilts an edge that lies along a wall.
const UPRIGHT: f64 = 1e-7;
/// The most corners between two calls of [`States::simplify`].
const ROOM: usize = MAX_CORNERS + 8;

/// An x, and the pixels to the right in the tick that led there.
pub(super) type State = [f64; 2];

#[derive(Clone, Copy, Default)]
pub(super) struct States {
    /// Anticlockwise, with x to the right and the step upwards.
    corners: [State; ROOM],
    count: usize,
}

impl States {
    pub fn at(span: Span, step: f64) -> Self {
        let mut it = Self::default();
        it.push([span.left.into(), step]);
        it.push([span.right.into(), step]);
        it
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Moves each on by so many of its steps.
    #[inline]
    pub fn coast(&mut self, ticks: f64) {
        self.corners[..self.count].iter_mut().for_each(|[x, step]| *x += ticks * *step);
    }

    /// Becomes `earlier` with each step changed by up to `change`, and no longer than `stride`.
    #[inline]
    pub fn steer_from(&mut self, earlier: &Self, change: f64, stride: f64) {
        self.count = 0;
        let Some((leftmost, rightmost)) = earlier.extremes() else { return };
        let next = |index: usize| if index + 1 == earlier.count { 0 } else { index + 1 };
        for (mut index, last, by) in [(leftmost, rightmost, -change), (rightmost, leftmost, change)]
        {
            loop {
                let [x, step] = earlier.corners[index];
                self.push([x, step + by]);
                if index == last {
                    break;
                }
                index = next(index);
            }
        }
        self.keep(|[_, step]| step - stride);
        self.keep(|[_, step]| -stride - step);
    }

    /// Keeps the states whose `excess`, which must be linear, is not above 0.
    #[inline]
    pub fn keep(&mut self, excess: impl Fn(State) -> f64) {
        if self.corners().iter().all(|&corner| excess(corner) <= 0.0) {
            return;
        }
        let old = *self;
        self.count = 0;
        for (a, b) in old.edges() {
            let (from, to) = (excess(a), excess(b));
            if from * to < 0.0 {
                let along = from / (from - to);
                self.push([0, 1].map(|it| a[it] + (b[it] - a[it]) * along));
            }
            if to <= 0.0 {
                self.push(b);
            }
        }
    }

    #[inline]
    pub fn keep_within(&mut self, span: Span) {
        let (left, right) = (f64::from(span.left) - SLACK, f64::from(span.right) + SLACK);
        self.keep(|[x, _]| x - right);
        self.keep(|[x, _]| left - x);
    }

    /// Drops the corners that add the least area.
    pub fn simplify(&mut self) {
        while self.count > MAX_CORNERS {
            let count = self.count;
            let area = |&index: &usize| {
                let before = if index == 0 { count - 1 } else { index - 1 };
                let after = if index + 1 == count { 0 } else { index + 1 };
                let [a, b, c] = [before, index, after].map(|it| self.corners[it]);
                ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])).abs().to_bits()
            };
            let least = (0..count).min_by_key(area).unwrap_or_default();
            self.corners.copy_within(least + 1..count, least);
            self.count -= 1;
        }
    }

    /// The state that is nearest to an x, and of those, nearest to a step.
    pub fn nearest(&self, [x, step]: State) -> Option<State> {
        let (leftmost, rightmost) = self.extremes()?;
        let x = x.clamp(self.corners[leftmost][0], self.corners[rightmost][0]);
        let (mut least, mut most) = (f64::MAX, f64::MIN);
        for (a, b) in self.edges() {
            let crossing = if (b[0] - x).abs() <= UPRIGHT {
                b[1]
            } else if (a[0] - x) * (b[0] - x) < 0.0 {
                a[1] + (b[1] - a[1]) * (x - a[0]) / (b[0] - a[0])
            } else {
                continue;
            };
            (least, most) = (least.min(crossing), most.max(crossing));
        }
        Some([x, step.max(least).min(most)])
    }

    #[inline]
    fn corners(&self) -> &[State] {
        &self.corners[..self.count]
    }

    /// With no room left, the corner is dropped.
    #[inline]
    fn push(&mut self, corner: State) {
        if let Some(free) = self.corners.get_mut(self.count) {
            (*free, self.count) = (corner, self.count + 1);
        }
    }

    #[inline]
    fn edges(&self) -> impl Iterator<Item = (State, State)> {
        let mut before = self.corners().last().copied().unwrap_or_default();
        self.corners().iter().map(move |&corner| (std::mem::replace(&mut before, corner), corner))
    }

    /// The indices of the leftmost corner and of the rightmost.
    #[inline]
    fn extremes(&self) -> Option<(usize, usize)> {
        let first = self.corners().first()?[0];
        let (mut left, mut right) = ((0, first), (0, first));
        for (index, &[x, _]) in self.corners().iter().enumerate() {
            left = if x < left.1 { (index, x) } else { left };
            right = if x >= right.1 { (index, x) } else { right };
        }
        Some((left.0, right.0))
    }
}

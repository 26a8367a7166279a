//! Flights for a body with an `acceleration`.
//!
//! After each tick, the pairs of an x and a step across that the body can have are a convex polygon.
//! It grows by the change of step that a tick allows, and is cut by the walls and the body's speed.
//! Going back through the polygons from a landing gives a track that keeps to the limit. Dropping a
//! corner loses some pairs and adds none, so every track that is found can be flown.

use smallvec::SmallVec;

use super::build::Build;
use super::span::Span;
use super::tuning::{MAX_CORNERS, MAX_RUN_UP};

/// Pixels by which a polygon may pass a wall, so that one of no width is not lost to rounding.
const SLACK: f64 = 0.001;
/// The lines that stand in for the curve of braking distances. They err on the safe side.
const BRAKING_LINES: u32 = 4;

/// An x, and the pixels to the right in the tick that led there.
type State = [f64; 2];

/// The corners of a convex polygon, anticlockwise with x to the right and the step upwards.
#[derive(Clone, Default)]
struct States(SmallVec<[State; MAX_CORNERS + 8]>);

impl States {
    fn at(span: Span, step: f64) -> Self {
        Self([span.left, span.right].into_iter().map(|x| [x.into(), step]).collect())
    }

    /// A tick later.
    fn advanced(&self, change: f64, stride: f64, within: Span) -> Self {
        let (corners, mut next) = (&self.0, Self::default());
        let Some((leftmost, rightmost)) = self.extremes() else { return next };
        let count = corners.len();
        let lower = (rightmost + count - leftmost) % count;
        for (first, edges, by) in [(leftmost, lower, -change), (rightmost, count - lower, change)] {
            let chain = corners.iter().cycle().skip(first).take(edges + 1);
            next.0.extend(chain.map(|&[x, step]| [x + step + by, step + by]));
        }
        next.keep([0.0, 1.0], stride);
        next.keep([0.0, -1.0], stride);
        next.keep_within(within);
        next.simplify();
        next
    }

    fn extremes(&self) -> Option<(usize, usize)> {
        let by_x = |a: &usize, b: &usize| self.0[*a][0].total_cmp(&self.0[*b][0]);
        (0..self.0.len()).min_by(by_x).zip((0..self.0.len()).max_by(by_x))
    }

    /// Keeps the states whose product with `normal` is at most `limit`.
    fn keep(&mut self, normal: State, limit: f64) {
        let excess = |[x, step]: State| x * normal[0] + step * normal[1] - limit;
        if self.0.iter().all(|&corner| excess(corner) <= 0.0) {
            return;
        }
        for (a, b) in std::mem::take(self).edges() {
            let (from, to) = (excess(a), excess(b));
            if (from < 0.0 && to > 0.0) || (from > 0.0 && to < 0.0) {
                self.0.push([0, 1].map(|it| a[it] + (b[it] - a[it]) * from / (from - to)));
            }
            if to <= 0.0 {
                self.0.push(b);
            }
        }
    }

    fn keep_within(&mut self, span: Span) {
        self.keep([1.0, 0.0], f64::from(span.right) + SLACK);
        self.keep([-1.0, 0.0], SLACK - f64::from(span.left));
    }

    fn edges(&self) -> impl Iterator<Item = (State, State)> {
        self.0.last().into_iter().chain(&self.0).copied().zip(self.0.iter().copied())
    }

    /// Drops the corners that add the least area.
    fn simplify(&mut self) {
        while self.0.len() > MAX_CORNERS {
            let count = self.0.len();
            let area = |&index: &usize| {
                let before = if index == 0 { count - 1 } else { index - 1 };
                let after = if index + 1 == count { 0 } else { index + 1 };
                let [a, b, c] = [before, index, after].map(|it| self.0[it]);
                ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])).abs().to_bits()
            };
            self.0.remove((0..count).min_by_key(area).unwrap_or_default());
        }
    }

    /// The state that is nearest to an x, and of those, nearest to a step.
    fn nearest(&self, [x, step]: State) -> Option<State> {
        let (leftmost, rightmost) = self.extremes()?;
        let x = x.max(self.0[leftmost][0]).min(self.0[rightmost][0]);
        let (mut least, mut most) = (f64::MAX, f64::MIN);
        for (a, b) in self.edges().filter(|(a, b)| a[0].min(b[0]) <= x && x <= a[0].max(b[0])) {
            let along = if a[0] == b[0] { 1.0 } else { (x - a[0]) / (b[0] - a[0]) };
            let crossing = a[1] + (b[1] - a[1]) * along;
            (least, most) = (least.min(crossing), most.max(crossing));
        }
        Some([x, step.max(least).min(most)])
    }
}

/// What a body can have done before it takes off.
pub(super) struct Approach {
    /// In pixels for each tick: the most that its step changes, and the longest step in the air.
    change: f64,
    stride: f64,
    /// At the start, and after each tick of a run-up but the last.
    ticks: Vec<States>,
    /// The longest step of a run-up, if it has one.
    run: Option<f64>,
}

impl Approach {
    /// With no run-up: anywhere in a span, at a speed to the right. `None` if the build has no
    /// `acceleration`, as below.
    pub fn moving(build: &Build, span: Span, speed: f32) -> Option<Self> {
        let change = f64::from(build.acceleration?) * f64::from(build.dt * build.dt);
        let step = f64::from(speed * build.dt);
        let stride = f64::from(build.stride());
        let ticks = vec![States::at(span, step.clamp(-stride, stride))];
        Some(Self { change, stride, ticks, run: None })
    }

    /// From a standstill anywhere in `start`, along ground that has this pace.
    pub fn running(build: &Build, start: Span, ground: Span, pace: f32) -> Option<Self> {
        let mut it = Self::moving(build, start, 0.0)?;
        let stride = it.stride * f64::from(pace.min(1.0));
        for tick in 0..((stride / it.change).ceil() as usize).min((MAX_RUN_UP / build.dt) as usize)
        {
            it.ticks.push(it.ticks[tick].advanced(it.change, stride, ground));
        }
        Some(Self { run: Some(stride), ..it })
    }

    /// The x at each tick of a run-up and a flight, from the start. `corridor` has where the body
    /// may be at take-off and after each tick in the air, and `ground` where it must be able to stop.
    /// It goes from as near to `take_off` as it can to as near to `landing`, as evenly as it can.
    pub fn track(
        &self,
        corridor: &[Span],
        ground: Option<Span>,
        [take_off, landing]: [f64; 2],
    ) -> Option<Vec<f32>> {
        let mut first = self.ticks.last()?.clone();
        match self.run {
            Some(stride) => first = first.advanced(self.change, stride, corridor[0]),
            None => first.keep_within(corridor[0]),
        }
        let mut air = Vec::with_capacity(corridor.len());
        for &within in &corridor[1..] {
            let next = first.advanced(self.change, self.stride, within);
            air.push(std::mem::replace(&mut first, next));
            first.0.first()?;
        }
        if let Some(ground) = ground {
            self.keep_stoppable(&mut first, ground);
        }
        let even = |x: f64, ticks: usize| (x - take_off) / ticks.max(1) as f64;
        let [mut x, mut step] = first.nearest([landing, even(landing, air.len())])?;
        let mut track = vec![x as f32];
        let mut go_back = |states: &States, wanted: &dyn Fn(f64) -> f64| {
            let wanted = wanted(x - step).clamp(step - self.change, step + self.change);
            [x, step] = states.nearest([x - step, wanted])?;
            Some(x as f32)
        };
        for (ticks, states) in air.iter().enumerate().rev() {
            track.push(go_back(states, &|x| even(x, ticks))?);
        }
        for states in self.ticks.iter().rev().filter(|_| self.run.is_some()) {
            // It need not stand still for a tick before it sets off.
            let earlier = go_back(states, &|_| 0.0)?;
            if track.last() != Some(&earlier) {
                track.push(earlier);
            }
        }
        track.reverse();
        Some(track)
    }

    /// Keeps the states from which a body can brake to a stop within a span.
    fn keep_stoppable(&self, states: &mut States, ground: Span) {
        let step = |line: u32| self.stride * f64::from(line) / f64::from(BRAKING_LINES);
        for (slow, fast) in (0..BRAKING_LINES).map(|line| (step(line), step(line + 1))) {
            // The line that meets step² / (2 x change) at both steps.
            let [slope, offset] = [slow + fast, slow * fast].map(|it| it / (2.0 * self.change));
            states.keep([1.0, slope], f64::from(ground.right) + offset + SLACK);
            states.keep([-1.0, -slope], offset + SLACK - f64::from(ground.left));
        }
    }
}

//! Flights for a body with an `acceleration`.
//!
//! A run-up and a flight are cut into curves, in each of which the body's step changes evenly. The
//! [`States`] that it can have grow by the change that a curve allows, and are cut by the walls and
//! its speed. Going back through them from a landing gives a track that keeps to the limit.
//!
//! A curve of n ticks has a *bend*: the x at which the body would be after (n - 1) / 2 of its old
//! steps. It ends (n + 1) / 2 of its new steps past that, and lies between its bend and its two ends.

use std::cell::RefCell;

use smallvec::SmallVec;

use super::build::Build;
use super::span::Span;
use super::states::{SLACK, State, States};
use super::track::Curve;
use super::tuning::{CURVE_LOSS, CURVE_SECONDS, MAX_RUN_UP, RUN_UP_CURVES, STEP_OFF};

/// The lines that stand in for the curve of braking distances. They err on the safe side.
const BRAKING_LINES: u32 = 4;

/// Ticks of a flight between the same walls.
#[derive(Clone, Copy)]
struct Part {
    ticks: u32,
    within: Span,
    /// Where the body must be after them.
    end: Span,
}

/// Where a body may be in the course of a flight. It is made from the landing backwards.
pub(super) struct Corridor {
    parts: SmallVec<[Part; 16]>,
    /// Where the body must be before them.
    start: Span,
    stride: f32,
}

impl Corridor {
    pub fn new(landing: Span, stride: f32) -> Self {
        Self { parts: SmallVec::new(), start: landing, stride }
    }

    /// Adds an earlier stage, in which the body can spread from one span to another.
    #[inline]
    pub fn prepend(&mut self, ticks: u32, before: Span, after: Span) {
        let (free, start) = (before.grown(ticks as f32 * self.stride), self.start);
        match self.parts.last_mut() {
            Some(later)
                if start == after
                    && [free.left, later.within.left].contains(&after.left)
                    && [free.right, later.within.right].contains(&after.right) =>
            {
                later.ticks += ticks;
            }
            _ => {
                let end =
                    Span { left: after.nearest(start.left), right: after.nearest(start.right) };
                self.parts.push(Part { ticks, within: after, end });
            }
        }
        self.start = before;
    }
}

/// The states that a body can have at the bend of a curve of so many ticks, with its old step.
type Bend = (u32, States);

/// What a body can have done before it takes off.
pub(super) struct Approach {
    /// In pixels for each tick: the most that its step changes, and the longest step in the air.
    change: f64,
    stride: f64,
    /// The most ticks in a curve of a flight.
    longest: u32,
    /// Where it may set off, and what it can have come to at take-off.
    start: Span,
    states: States,
    /// The curves of its run-up. After those are the last flight's, which are kept for their memory.
    bends: RefCell<Vec<Bend>>,
    run_up: usize,
}

impl Approach {
    /// With no run-up: anywhere in a span, at a speed to the right. `None` if the build has no
    /// `acceleration`, as below.
    pub fn moving(build: &Build, span: Span, speed: f32) -> Option<Self> {
        let acceleration = build.acceleration?;
        let change = f64::from(acceleration) * f64::from(build.dt * build.dt);
        let (step, stride) = (f64::from(speed * build.dt), f64::from(build.stride()));
        let seconds =
            (8.0 * CURVE_LOSS / acceleration).sqrt().clamp(CURVE_SECONDS.0, CURVE_SECONDS.1);
        let longest = (seconds / build.dt).round().max(1.0) as u32;
        let states = States::at(span, step.clamp(-stride, stride));
        Some(Self {
            change,
            stride,
            longest,
            start: span,
            states,
            bends: RefCell::default(),
            run_up: 0,
        })
    }

    /// From a standstill anywhere in `start`, along ground that has this pace.
    pub fn running(build: &Build, start: Span, ground: Span, pace: f32) -> Option<Self> {
        let it = Self::moving(build, start, 0.0)?;
        let (stride, mut states, mut bends) =
            (it.stride * f64::from(pace.min(1.0)), it.states, Vec::with_capacity(16));
        let ticks = ((stride / it.change).ceil() as u32).min((MAX_RUN_UP / build.dt) as u32).max(1);
        let mut left = ticks;
        for ticks in split(ticks, it.longest.max(ticks.div_ceil(RUN_UP_CURVES))) {
            left -= ticks;
            let end = if left == 0 { ground.grown(STEP_OFF) } else { ground };
            it.advance(&mut states, &mut bends, Part { ticks, within: ground, end }, stride);
        }
        Some(Self { states, run_up: bends.len(), bends: bends.into(), ..it })
    }

    /// The same, but it may steer anew in each tick. That is slow, and misses nothing.
    pub fn tick_by_tick(self) -> Self {
        Self { longest: 1, ..self }
    }

    /// Gives the curves of a run-up and a flight to `add`, from the last, and returns the x at their
    /// start and the ticks of the run-up. `ground` is where the body must be able to stop. It goes
    /// from as near to `take_off` as it can to as near to `landing`, as evenly as it can.
    pub fn steer(
        &self,
        corridor: &Corridor,
        ground: Option<Span>,
        [take_off, landing]: [f32; 2],
        mut add: impl FnMut(Curve),
    ) -> Option<(f32, u32)> {
        let (mut states, mut bends, mut in_air) = (self.states, self.bends.borrow_mut(), 0);
        bends.truncate(self.run_up);
        states.keep_within(corridor.start);
        for &Part { ticks, within, end } in corridor.parts.iter().rev() {
            let last = in_air + ticks;
            for ticks in split(ticks, self.longest) {
                if states.is_empty() {
                    return None;
                }
                in_air += ticks;
                let end = if in_air == last { end } else { within };
                self.advance(&mut states, &mut bends, Part { ticks, within, end }, self.stride);
            }
        }
        if let Some(ground) = ground {
            self.keep_stoppable(&mut states, ground);
        }
        let even = |x: f64, ticks: f64| (x - f64::from(take_off)) / ticks.max(1.0);
        let mut state = states.nearest([landing.into(), even(landing.into(), in_air.into())])?;
        for bend in bends[self.run_up..].iter().rev() {
            in_air -= bend.0;
            let ticks = f64::from(in_air) + to_bend(bend.0);
            add(self.go_back(&mut state, bend, |x| even(x, ticks))?);
        }
        let mut run_up = 0;
        for bend in bends[..self.run_up].iter().rev() {
            // It need not stand still before it sets off.
            let is_still = state[1].abs() <= self.change * f64::from(f32::EPSILON);
            if is_still && self.start.distance(state[0] as f32) == 0.0 {
                break;
            }
            add(self.go_back(&mut state, bend, |_| 0.0)?);
            run_up += bend.0;
        }
        Some((state[0] as f32, run_up))
    }

    /// Takes some states through one curve.
    #[inline]
    fn advance(&self, states: &mut States, bends: &mut Vec<Bend>, part: Part, stride: f64) {
        let ticks = f64::from(part.ticks);
        states.coast(to_bend(part.ticks));
        states.keep_within(part.within);
        states.simplify();
        bends.push((part.ticks, *states));
        states.steer_from(&bends[bends.len() - 1].1, ticks * self.change, stride);
        states.coast(ticks - to_bend(part.ticks));
        states.keep_within(part.end);
    }

    /// Takes a state back to the start of its curve. `wanted` gives the best step for a bend.
    #[inline]
    fn go_back(
        &self,
        state: &mut State,
        &(ticks, ref states): &Bend,
        wanted: impl Fn(f64) -> f64,
    ) -> Option<Curve> {
        let ([x, step], count) = (*state, f64::from(ticks));
        let (bend, most) = (x - step * (count - to_bend(ticks)), count * self.change);
        let [bend, old] = states.nearest([bend, wanted(bend).clamp(step - most, step + most)])?;
        *state = [bend - old * to_bend(ticks), old];
        Some(Curve { ticks, to: x as f32, change: ((step - old) / count) as f32 })
    }

    /// Keeps the states from which a body can brake to a stop within a span.
    fn keep_stoppable(&self, states: &mut States, ground: Span) {
        let step = |line: u32| self.stride * f64::from(line) / f64::from(BRAKING_LINES);
        let (left, right) = (f64::from(ground.left) - SLACK, f64::from(ground.right) + SLACK);
        for (slow, fast) in (0..BRAKING_LINES).map(|line| (step(line), step(line + 1))) {
            // The line that meets step² / (2 x change) at both steps.
            let [slope, offset] = [slow + fast, slow * fast].map(|it| it / (2.0 * self.change));
            states.keep(|[x, step]| x + slope * step - offset - right);
            states.keep(|[x, step]| left - x - slope * step - offset);
        }
    }
}

/// The old steps from the start of a curve to its bend.
fn to_bend(ticks: u32) -> f64 {
    f64::from(ticks - 1) / 2.0
}

/// Cuts some ticks into the fewest curves that are short enough, of about one length.
fn split(ticks: u32, longest: u32) -> impl Iterator<Item = u32> {
    let count = ticks.div_ceil(longest).max(1);
    let (each, more) = (ticks / count, ticks % count);
    (0..count).map(move |index| each + u32::from(index < more))
}

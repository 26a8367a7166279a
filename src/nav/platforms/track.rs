//! Where a body is after each tick of a flight.
//!
//! Most flights of a graph are never made, so a track is kept as a few curves, and its points are
//! worked out when they are first read.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::build::{Build, fall_step};
use super::tuning::{MAX_FLIGHT, MAX_RUN_UP};
use crate::math::{Rect, Vec2};

/// The most ticks in a loaded track: the longest that can be planned, at 1,000 ticks a second.
const MAX_TICKS: u64 = 1000 * (MAX_FLIGHT + MAX_RUN_UP) as u64 + 1;

/// Ticks in which a body's step across changes evenly.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Curve {
    pub ticks: u32,
    /// The x after the last.
    pub to: f32,
    /// Pixels to the right by which each step differs from the one before.
    pub change: f32,
}

impl Curve {
    /// The x after each of its ticks.
    fn xs(self, from: f32) -> impl Iterator<Item = f32> {
        let [from, to, change] = [from, self.to, self.change].map(f64::from);
        let (ticks, mean) = (f64::from(self.ticks), (to - from) / f64::from(self.ticks));
        let x = move |left: f64| to - left * (mean + change * (ticks - left) / 2.0);
        (0..self.ticks).rev().map(move |left| x(left.into()) as f32)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Track {
    /// Its points, and the bounds of those.
    #[serde(skip)]
    known: OnceLock<(Box<[Vec2]>, Rect)>,
    start: Vec2,
    /// Its speed downwards at take-off.
    pub fall: f32,
    /// How many of its ticks are on the ground, before it takes off.
    pub run_up: u32,
    /// All its ticks but the last, in which it only comes down to `landing`.
    curves: Box<[Curve]>,
    landing: f32,
    gravity: f32,
    dt: f32,
}

impl Track {
    pub(super) fn new(
        build: &Build,
        (start, fall): (Vec2, f32),
        (curves, run_up): (&[Curve], u32),
        landing: f32,
    ) -> Self {
        let (Build { gravity, dt, .. }, known) = (*build, OnceLock::new());
        Self { known, start, fall, run_up, curves: curves.into(), landing, gravity, dt }
    }

    pub(super) fn start(&self) -> Vec2 {
        self.start
    }

    pub(super) fn end(&self) -> Vec2 {
        Vec2::new(self.curves.last().map_or(self.start.x, |it| it.to), self.landing)
    }

    /// The x at which it leaves the ground.
    pub(super) fn take_off(&self) -> f32 {
        let (mut x, mut ticks) = (self.start.x, 0);
        for curve in &self.curves {
            if ticks >= self.run_up {
                break;
            }
            (x, ticks) = (curve.to, ticks + curve.ticks);
        }
        x
    }

    /// Where it is at the start, and after each tick.
    #[inline]
    pub fn points(&self) -> &[Vec2] {
        &self.known().0
    }

    pub fn bounds(&self) -> Rect {
        self.known().1
    }

    /// Goes from each of its points to the next, without keeping them.
    pub(super) fn each_step(&self, mut visit: impl FnMut(Vec2, Vec2)) {
        let (mut at, mut fall, mut ticks) = (self.start, self.fall, 0);
        for curve in &self.curves {
            for x in curve.xs(at.x) {
                let mut distance = 0.0;
                if ticks >= self.run_up {
                    (distance, fall) = fall_step(fall, self.gravity, self.dt);
                }
                let next = Vec2::new(x, at.y + distance);
                visit(at, next);
                (at, ticks) = (next, ticks + 1);
            }
        }
        visit(at, self.end());
    }

    /// Whether a loaded track can be followed.
    pub(super) fn is_valid(&self) -> bool {
        (self.run_up.into()..=MAX_TICKS).contains(&self.ticks())
            && self.fall.is_finite()
            && self.points().iter().all(|point| point.is_finite())
    }

    fn ticks(&self) -> u64 {
        self.curves.iter().map(|it| u64::from(it.ticks)).sum()
    }

    #[inline]
    fn known(&self) -> &(Box<[Vec2]>, Rect) {
        self.known.get_or_init(|| {
            let mut points = Vec::with_capacity(self.ticks() as usize + 2);
            let mut bounds = Rect { min: self.start, max: self.start };
            points.push(self.start);
            self.each_step(|_, at| {
                points.push(at);
                bounds = bounds.union(Rect { min: at, max: at });
            });
            (points.into(), bounds)
        })
    }
}

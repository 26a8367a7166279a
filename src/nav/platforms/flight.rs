//! Everywhere that a body can land from one jump or fall.
//!
//! Steering does not change a body's height, so after each tick it is at one y and within some
//! spans of x. Following the spans tries every way to steer at once. Going back through them from a
//! landing gives a track that leads there.

use std::ops::Range;

use super::build::{Build, fall_step};
use super::momentum::Approach;
use super::moves::{Move, Way};
use super::span::{Span, Spans};
use super::stretch::{Stretch, stretches};
use super::tiles::{Axis, Tiles};
use super::tuning::{FLIGHT_COST, MAX_FLIGHT, OVERHANG_COST, ROUNDING, SKIN};
use crate::map::{Cell, Faces};
use crate::math::{Rect, Vec2};

/// Room is made at once for a flight this long.
const USUAL_TICKS: usize = 96;

/// A circle that a body's centre must stay out of.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Obstacle {
    pub at: Vec2,
    pub radius: f32,
}

impl Obstacle {
    /// What it covers between two heights, with a margin.
    fn between(self, top: f32, bottom: f32, margin: f32) -> Option<Span> {
        let (aside, radius) = (self.at.y - self.at.y.max(top).min(bottom), self.radius + margin);
        (aside.abs() < radius)
            .then(|| Span::point(self.at.x).grown((radius * radius - aside * aside).sqrt()))
    }
}

/// Obstacles from the top down, so that a tick of a flight looks at only a few.
#[derive(Default)]
pub(crate) struct Obstacles {
    all: Vec<Obstacle>,
    largest: f32,
}

impl Obstacles {
    pub fn new(mut all: Vec<Obstacle>) -> Self {
        all.sort_unstable_by(|a, b| a.at.y.total_cmp(&b.at.y));
        Self { largest: all.iter().map(|it| it.radius).fold(0.0, f32::max), all }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// What each covers between two heights, with a margin.
    #[inline]
    fn between(&self, top: f32, bottom: f32, margin: f32) -> impl Iterator<Item = Span> {
        let reach = self.largest + margin;
        let first = self.all.partition_point(|it| it.at.y < top - reach);
        let near = self.all[first..].iter().take_while(move |it| it.at.y <= bottom + reach);
        near.filter_map(move |it| it.between(top, bottom, margin))
    }
}

/// Ground, or a rung, that a flight can end on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Landing {
    /// Whole ticks in the air before the one in which it lands.
    ticks: usize,
    pub y: f32,
    /// Where it can come down.
    pub reach: Span,
    pub stretch: Stretch,
}

impl Landing {
    /// The nearest to `x` that it can land, hanging over a ledge as little as it must.
    pub fn nearest(&self, x: f32) -> Vec2 {
        Vec2::new(self.reach.nearest(self.stretch.inner.nearest(x)), self.y)
    }

    /// Whether it can come down within a span of ground that has this height and rate.
    pub fn shares(&self, y: f32, rate: f32, span: Span) -> bool {
        self.y == y && self.stretch.rate == rate && self.reach.overlap(span).is_some()
    }

    pub fn overhang(&self, x: f32) -> f32 {
        self.stretch.inner.distance(x)
    }
}

/// Where a body can be in one tick: after it has moved down, and then after it has moved across.
#[derive(Clone, Copy)]
struct Reach {
    before: Span,
    after: Span,
}

pub(super) struct Flight<'a> {
    tiles: Tiles<'a>,
    build: &'a Build,
    start: f32,
    fall: f32,
    /// For each tick, the body's y and its part of `reaches`.
    ticks: Vec<(f32, Range<usize>)>,
    reaches: Vec<Reach>,
    landings: Vec<Landing>,
    bounds: Rect,
}

impl<'a> Flight<'a> {
    /// Follows a body that starts anywhere in `from`, at height `y`, with the speed `fall` downwards.
    pub fn new(
        tiles: Tiles<'a>,
        build: &'a Build,
        (from, y): (Span, f32),
        fall: f32,
        obstacles: &Obstacles,
    ) -> Self {
        let bounds = Rect { min: Vec2::new(from.left, y), max: Vec2::new(from.right, y) };
        let (ticks, reaches) =
            (Vec::with_capacity(USUAL_TICKS), Vec::with_capacity(2 * USUAL_TICKS));
        let landings = Vec::new();
        let mut flight = Self { tiles, build, start: y, fall, ticks, reaches, landings, bounds };
        let lowest = (y + build.max_drop + SKIN).min(tiles.grid.bounds().max.y);
        let (mut spans, mut y, mut fall) = (Spans::of(from), y, fall);
        for _ in 0..(MAX_FLIGHT / build.dt) as u32 {
            let distance;
            (distance, fall) = fall_step(fall, build.gravity, build.dt);
            flight.move_down(&mut spans, y, distance, obstacles);
            y += distance;
            flight.bounds = flight.bounds.union(Span::point(from.left).at(y));
            if y > lowest || spans.extent().is_none() {
                break;
            }
            flight.move_across(&mut spans, y, obstacles);
        }
        flight
    }

    /// From the highest down.
    pub fn landings(&self) -> &[Landing] {
        &self.landings
    }

    /// Everywhere that the body's centre could get to.
    pub fn bounds(&self) -> Rect {
        self.bounds
    }

    /// The cost of landing at an x, but for a run-up and the tiles on the way.
    pub fn cost(&self, landing: &Landing, x: f32) -> f32 {
        let seconds = (landing.ticks + 1) as f32 * self.build.dt + FLIGHT_COST;
        seconds * self.build.speed.max(1.0) + OVERHANG_COST * landing.overhang(x)
    }

    /// The move that lands at `to`. It starts as near to `take_off` as it can, and goes across as
    /// evenly as it can. A body with an `approach` may land only near there, or not at all.
    pub fn trace(
        &self,
        landing: &Landing,
        to: Vec2,
        take_off: f32,
        approach: Option<&Approach>,
    ) -> Option<Move> {
        let mut corridor = Vec::from_iter(approach.map(|_| landing.reach));
        let mut track = self.track(landing, to, take_off, |Reach { before, after }| {
            if let Some(later) = corridor.last_mut() {
                *later =
                    Span { left: after.nearest(later.left), right: after.nearest(later.right) };
                corridor.push(before);
            }
        });
        let (mut run_up, catches) = (0, landing.stretch.is_rung);
        if let Some(approach) = approach {
            corridor.reverse();
            let ground = (!catches).then_some(landing.stretch.ground);
            let across = approach.track(&corridor, ground, [take_off.into(), to.x.into()])?;
            run_up = across.len() - corridor.len();
            let heights = std::iter::repeat_n(&track[0], run_up).chain(&track).map(|it| it.y);
            let across = across.iter().chain(across.last());
            track = across.zip(heights).map(|(&x, y)| Vec2::new(x, y)).collect();
            if track[run_up..].windows(2).any(|step| self.is_stopped(step[0].x, step[1])) {
                return None;
            }
        }
        let (from, to) = (track[0], track[track.len() - 1]);
        let run = run_up as f32 * self.build.stride() + self.build.run_up();
        let cost = self.cost(landing, to.x) + run;
        let way = Way::Flight { fall: self.fall, track: track.into(), run_up, catches };
        Some(Move { from, to, cost, way })
    }

    /// Where a body that changes its speed at once is at the start and after each tick. `passed`
    /// is told of the reach that it keeps to in each, from the last.
    fn track(
        &self,
        landing: &Landing,
        to: Vec2,
        take_off: f32,
        mut passed: impl FnMut(Reach),
    ) -> Vec<Vec2> {
        let (mut track, mut x) = (Vec::with_capacity(landing.ticks + 2), to.x);
        let has_side_faces = self.tiles.has_side_faces();
        track.push(to);
        for (tick, (y, reaches)) in self.ticks[..landing.ticks].iter().enumerate().rev() {
            let at = Vec2::new(x, *y);
            let even = x + (take_off - x) * ((tick + 1) as f32).recip();
            let wanted = Span::point(x).grown(self.build.stride()).nearest(even);
            let rank = |reach: &&Reach| {
                [reach.after.distance(x), reach.before.distance(wanted)].map(f32::to_bits)
            };
            let reach = match &self.reaches[reaches.clone()] {
                &[only] => only,
                all => *all.iter().min_by_key(rank).expect("a tick in the air has a reach"),
            };
            let earlier = reach.before.nearest(wanted);
            let is_stopped = has_side_faces && self.is_stopped(earlier, at);
            x = if is_stopped { reach.before.nearest(x) } else { earlier };
            track.push(at);
            passed(reach);
        }
        track.push(Vec2::new(x, self.start));
        track.reverse();
        track
    }

    /// Whether a step across, from an x to a point, meets a one-way face. One may lie within a span.
    fn is_stopped(&self, from: f32, to: Vec2) -> bool {
        let start = Vec2::new(from, to.y);
        (self.tiles.sweep(start, self.build.radius, Axis::Across, to.x - from) - to.x).abs()
            > ROUNDING
    }

    /// Takes out of `spans` what lands or hits something in moving down by `distance`.
    fn move_down(&mut self, spans: &mut Spans, y: f32, distance: f32, obstacles: &Obstacles) {
        let (tiles, radius) = (self.tiles, self.build.radius);
        // Rising, it may start from touching another body. Falling, it must not end so.
        let avoid = |spans: &mut Spans, to: f32| {
            let (top, bottom, margin) = if to < y { (to, y, -SKIN) } else { (y, to, SKIN) };
            if !obstacles.is_empty() {
                obstacles.between(top, bottom, margin).for_each(|it| spans.cut(it));
            }
        };
        if distance < 0.0 {
            let (first, last) = tiles.front(Axis::Down, y, radius, distance);
            (last..first).for_each(|row| self.cut_faces(spans, row, |faces| faces.down));
        } else {
            let (first, last) = tiles.front(Axis::Down, y, radius, distance + SKIN);
            for row in first + 1..=last {
                let level = tiles.line(Axis::Down, row) - radius;
                avoid(spans, level);
                if level - self.start <= self.build.max_drop + SKIN {
                    self.land(spans, row, level);
                }
                self.cut_faces(spans, row, |faces| faces.up);
            }
        }
        avoid(spans, y + distance);
    }

    fn land(&mut self, spans: &Spans, row: i32, y: f32) {
        let Some(extent) = spans.extent() else { return };
        for stretch in stretches(self.tiles, self.build, row, extent) {
            let ticks = self.ticks.len();
            let reached = spans.iter().filter_map(|span| span.overlap(stretch.span));
            self.landings.extend(reached.map(|reach| Landing { ticks, y, reach, stretch }));
        }
    }

    fn cut_faces(&self, spans: &mut Spans, row: i32, stops: fn(Faces) -> bool) {
        let (Some(extent), radius) = (spans.extent(), self.build.radius) else { return };
        for x in extent.columns(self.tiles, radius) {
            if stops(self.tiles.faces(Cell::new(x, row))) {
                spans.cut(Span::of_column(self.tiles, x).grown(radius));
            }
        }
    }

    /// Records a tick, in which the spans spread.
    fn move_across(&mut self, spans: &mut Spans, y: f32, obstacles: &Obstacles) {
        let (first, stride) = (self.reaches.len(), self.build.stride());
        let (tiles, radius) = (self.tiles, self.build.radius);
        spans.spread(|before| {
            let mut left = tiles.sweep(Vec2::new(before.left, y), radius, Axis::Across, -stride);
            let mut right = tiles.sweep(Vec2::new(before.right, y), radius, Axis::Across, stride);
            if !obstacles.is_empty() {
                for hole in obstacles.between(y, y, 2.0 * SKIN) {
                    if hole.middle() < before.left {
                        left = left.max(hole.right);
                    } else if hole.middle() > before.right {
                        right = right.min(hole.left);
                    }
                }
            }
            let after = before.union(Span { left, right });
            self.reaches.push(Reach { before, after });
            after
        });
        self.ticks.push((y, first..self.reaches.len()));
        if let Some(extent) = spans.extent() {
            self.bounds = self.bounds.union(extent.at(y));
        }
    }
}

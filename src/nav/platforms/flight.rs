//! Everywhere that a body can land from one jump or fall.
//!
//! After each stage of its [`Heights`], a body is within some spans of x. Following the spans tries
//! every way to steer at once. Going back through them from a landing gives a track that leads there.

use std::ops::Range;

use smallvec::SmallVec;

use super::build::Build;
use super::heights::{Heights, Stage};
use super::momentum::{Approach, Corridor};
use super::moves::{Move, Way};
use super::obstacles::Obstacles;
use super::pruning::Pruning;
use super::span::{Span, Spans};
use super::stretch::{Stretch, stretches};
use super::tiles::{Axis, Tiles};
use super::track::{Curve, Track};
use super::tuning::{FLIGHT_COST, OVERHANG_COST, ROUNDING, SKIN};
use crate::map::{Cell, Faces};
use crate::math::{Rect, Vec2};

/// Ground, or a rung, that a flight can end on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Landing {
    /// Whole ticks in the air before the one in which it lands, and the stages that they make.
    ticks: u32,
    stages: usize,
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

/// Where a body can be in one stage: before it moves across, and after.
#[derive(Clone, Copy)]
struct Reach {
    before: Span,
    after: Span,
}

/// A stage that a flight has been through.
struct Passed {
    ticks: u32,
    y: f32,
    reaches: Range<usize>,
}

pub(super) struct Flight<'a> {
    tiles: Tiles<'a>,
    build: &'a Build,
    has_side_faces: bool,
    /// Its y and its speed downwards at the start.
    start: (f32, f32),
    ticks: u32,
    stages: Vec<Passed>,
    reaches: Vec<Reach>,
    landings: Vec<Landing>,
    bounds: Rect,
}

impl<'a> Flight<'a> {
    /// It has nothing to tell before [`Self::follow`].
    pub fn new(tiles: Tiles<'a>, build: &'a Build) -> Self {
        let (start, ticks, stages, reaches, landings, bounds) = Default::default();
        let has_side_faces = tiles.has_side_faces();
        Self { tiles, build, has_side_faces, start, ticks, stages, reaches, landings, bounds }
    }

    /// Follows a body that starts anywhere in `from`, in place of the last one. With obstacles, the
    /// heights must be [tick by tick](Heights::tick_by_tick).
    pub fn follow(
        &mut self,
        heights: &mut Heights<'_>,
        from: Span,
        obstacles: &Obstacles,
        mut pruning: Option<&mut Pruning>,
    ) {
        (self.start, self.ticks) = (heights.start, 0);
        self.stages.clear();
        self.reaches.clear();
        self.landings.clear();
        let (mut spans, mut across) = (Spans::of(from), from);
        let mut down = Span::point(self.start.0);
        while let Some(stage) = heights.stage(self.stages.len()) {
            self.move_down(&mut spans, stage, obstacles, pruning.as_deref_mut());
            down = down.union(Span::point(stage.y));
            if spans.extent().is_none() {
                break;
            }
            self.move_across(&mut spans, stage, obstacles);
            across = across.union(spans.extent().unwrap_or(across));
            down = down.union(Span::point(stage.to));
        }
        self.bounds = across.at(down.left).union(across.at(down.right));
    }

    /// From the highest down.
    pub fn landings(&self) -> &[Landing] {
        &self.landings
    }

    /// Everywhere that the body's centre could get to, or near enough that it is beside the same rows.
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
        let (mut curves, catches) = (SmallVec::<[Curve; 24]>::new(), landing.stretch.is_rung);
        let (x, run_up) = if let Some(approach) = approach {
            let mut corridor = Corridor::new(landing.reach, self.build.stride());
            self.go_back(landing, to.x, take_off, |ticks, Reach { before, after }, _| {
                corridor.prepend(ticks, before, after);
            });
            let ground = (!catches).then_some(landing.stretch.ground);
            approach.steer(&corridor, ground, [take_off, to.x], |curve| curves.push(curve))?
        } else {
            let x = self.go_back(landing, to.x, take_off, |ticks, _, to| {
                curves.push(Curve { ticks, to, change: 0.0 });
            });
            (x, 0)
        };
        curves.reverse();
        let start = (Vec2::new(x, self.start.0), self.start.1);
        let track = Track::new(self.build, start, (&curves, run_up), landing.y);
        let mut is_stopped = false;
        if self.has_side_faces && approach.is_some() {
            track.each_step(|from, to| is_stopped |= self.is_stopped(from.x, to));
        }
        let (from, to) = (track.start(), track.end());
        let run = run_up as f32 * self.build.stride() + self.build.run_up();
        let cost = self.cost(landing, to.x) + run;
        (!is_stopped).then_some(Move { from, to, cost, way: Way::Flight { track, catches } })
    }

    /// Where a body that changes its speed at once starts, to land at `x`. `passed` is told of each
    /// stage from the last: its ticks, the reach that the body keeps to, and its x at the end.
    fn go_back(
        &self,
        landing: &Landing,
        mut x: f32,
        take_off: f32,
        mut passed: impl FnMut(u32, Reach, f32),
    ) -> f32 {
        let mut ticks = landing.ticks;
        for stage in self.stages[..landing.stages].iter().rev() {
            let even = x + (take_off - x) * (stage.ticks as f32 / ticks as f32);
            let wanted =
                Span::point(x).grown(stage.ticks as f32 * self.build.stride()).nearest(even);
            let rank = |reach: &&Reach| {
                [reach.after.distance(x), reach.before.distance(wanted)].map(f32::to_bits)
            };
            let reach = match &self.reaches[stage.reaches.clone()] {
                &[only] => only,
                all => *all.iter().min_by_key(rank).expect("a stage in the air has a reach"),
            };
            passed(stage.ticks, reach, x);
            let earlier = reach.before.nearest(wanted);
            let is_stopped = self.has_side_faces && self.is_stopped(earlier, Vec2::new(x, stage.y));
            x = if is_stopped { reach.before.nearest(x) } else { earlier };
            ticks -= stage.ticks;
        }
        x
    }

    /// Whether a step across, from an x to a point, meets a one-way face. One may lie within a span.
    fn is_stopped(&self, from: f32, to: Vec2) -> bool {
        let start = Vec2::new(from, to.y);
        (self.tiles.sweep(start, self.build.radius, Axis::Across, to.x - from) - to.x).abs()
            > ROUNDING
    }

    /// Takes out of `spans` what lands or hits something in the first tick of a stage.
    fn move_down(
        &mut self,
        spans: &mut Spans,
        stage: &Stage,
        obstacles: &Obstacles,
        mut pruning: Option<&mut Pruning>,
    ) {
        let y = stage.from;
        // Rising, it may start from touching another body. Falling, it must not end so.
        let avoid = |spans: &mut Spans, to: f32| {
            let (top, bottom, margin) = if to < y { (to, y, -SKIN) } else { (y, to, SKIN) };
            if let Some(extent) = spans.extent().filter(|_| !obstacles.is_empty()) {
                obstacles.between(extent, [top, bottom], margin).for_each(|it| spans.cut(it));
            }
        };
        for row in stage.entered.clone() {
            if stage.is_rising {
                self.cut_faces(spans, row, |faces| faces.down);
                continue;
            }
            let level = self.tiles.line(Axis::Down, row) - self.build.radius;
            avoid(spans, level);
            let (arriving, depth) = (spans.clone(), level - self.start.0);
            let pruning = pruning.as_deref_mut().filter(|it| depth > it.depth);
            let has_floor = self.cut_faces(spans, row, |faces| faces.up);
            if (has_floor || self.passes_ladder(&arriving, row))
                && depth <= self.build.max_drop + SKIN
            {
                self.land(&arriving, row, level, |span, stretch| {
                    pruning.iter().for_each(|it| it.leave_to_ledges(spans, span, stretch));
                });
            }
            pruning.into_iter().for_each(|it| it.leave_to_earlier(spans, row));
        }
        avoid(spans, stage.y);
    }

    /// `landed` is told of each span and the stretch that it comes down on.
    fn land(&mut self, spans: &Spans, row: i32, y: f32, mut landed: impl FnMut(Span, &Stretch)) {
        let Some(extent) = spans.extent() else { return };
        let (ticks, stages) = (self.ticks, self.stages.len());
        for &stretch in &stretches(self.tiles, self.build, row, extent) {
            for span in spans.iter() {
                if let Some(reach) = span.overlap(stretch.span) {
                    self.landings.push(Landing { ticks, stages, y, reach, stretch });
                    landed(span, &stretch);
                }
            }
        }
    }

    /// Whether a climber could take hold of a ladder with its feet on top of a row.
    fn passes_ladder(&self, spans: &Spans, row: i32) -> bool {
        let is_ladder = |x| self.tiles.tile(Cell::new(x, row - 1)).ladder;
        self.build.climbs && spans.iter().any(|span| span.columns(self.tiles, 0.0).any(is_ladder))
    }

    /// Returns whether the row has any such face near the spans.
    #[inline]
    fn cut_faces(&self, spans: &mut Spans, row: i32, stops: impl Fn(Faces) -> bool) -> bool {
        let (Some(extent), tiles) = (spans.extent(), self.tiles) else { return false };
        let mut has_any = false;
        let columns = extent.columns(tiles, self.build.radius);
        Span::each_run(
            tiles,
            columns,
            |x| stops(tiles.faces(Cell::new(x, row))),
            |run| {
                spans.cut(run.grown(self.build.radius));
                has_any = true;
            },
        );
        has_any
    }

    /// Records a stage, in which the spans spread.
    fn move_across(&mut self, spans: &mut Spans, stage: &Stage, obstacles: &Obstacles) {
        let (first, farthest) = (self.reaches.len(), stage.ticks as f32 * self.build.stride());
        let (tiles, radius, &Stage { ticks, y, .. }) = (self.tiles, self.build.radius, stage);
        let sweep =
            |x, by| tiles.sweep_beside(x, || stage.beside.clone(), radius, Axis::Across, by);
        spans.spread(|before| {
            let (mut left, mut right) =
                (sweep(before.left, -farthest), sweep(before.right, farthest));
            if !obstacles.is_empty() {
                for hole in obstacles.between(Span { left, right }, [y, y], 2.0 * SKIN) {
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
        self.stages.push(Passed { ticks, y, reaches: first..self.reaches.len() });
        self.ticks += ticks;
    }
}

//! Finds the places to stand in one block of a row, and the moves that start from them.
//!
//! What it finds depends only on the tiles within its `bounds`, so a changed tile spoils only the
//! blocks around it.

use std::sync::Arc;

use super::build::Build;
use super::flight::{Flight, Landing, Obstacles};
use super::momentum::Approach;
use super::moves::Move;
use super::span::{Span, Spans};
use super::stretch::{rungs, stretches};
use super::tiles::{Axis, Tiles};
use super::tuning::{DROP, GRIP, OVERHANG_COST, SKIN};
use super::walking::{self, End};
use crate::map::Cell;
use crate::math::{Rect, Vec2};

/// The part of a stretch that is within one block. It is a node of the graph.
#[derive(Clone, Debug)]
pub(super) struct Section {
    pub y: f32,
    pub span: Span,
    /// The part of it, or of the ground next to it, where a body hangs over no ledge.
    pub inner: Span,
    /// The cost of a pixel along it.
    pub rate: f32,
    pub is_rung: bool,
    pub moves: Vec<Arc<Move>>,
}

impl Section {
    /// The nearest point to `x` that is on it, and off its ledges if possible.
    pub fn nearest(&self, x: f32) -> Vec2 {
        Vec2::new(self.span.nearest(self.inner.nearest(x)), self.y)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Block {
    pub sections: Vec<Section>,
    /// Everywhere that a body's centre was tried.
    pub bounds: Rect,
}

/// `jumps` is from [`Build::jumps`].
pub(super) fn survey(
    tiles: Tiles<'_>,
    build: &Build,
    jumps: &[f32],
    row: i32,
    within: Span,
) -> Block {
    let (radius, y) = (build.radius, tiles.line(Axis::Down, row) - build.radius);
    let bounds = Rect { min: Vec2::new(within.left, y), max: Vec2::new(within.right, y) };
    let mut block = Block { sections: Vec::new(), bounds };
    for stretch in stretches(tiles, build, row, within) {
        let Some(span) = stretch.span.overlap(within) else { continue };
        let (inner, rate, is_rung) = (stretch.inner, stretch.rate, stretch.is_rung);
        let section = Section { y, span, inner, rate, is_rung, moves: Vec::new() };
        let (approach, take_offs) = if is_rung {
            (Approach::moving(build, span, 0.0), span)
        } else {
            let pace = tiles.pace(Vec2::new(span.middle(), y), radius);
            let take_offs = span.grown(build.run_up()).overlap(stretch.span).unwrap_or(span);
            (Approach::running(build, span, take_offs, pace), take_offs)
        };
        let (bounds, landed) = (&mut block.bounds, Vec::new());
        let mut survey = Survey { tiles, build, row, section, approach, take_offs, bounds, landed };
        if !is_rung {
            survey.leave_end(span.left, take_offs.left, -1.0);
            survey.leave_end(span.right, take_offs.right, 1.0);
        }
        if build.leaves_platforms() {
            survey.drop_through();
        }
        if build.climbs {
            survey.climb(-1);
            survey.climb(1);
        }
        jumps.iter().for_each(|&fall| survey.jump(fall));
        block.sections.push(survey.section);
    }
    block
}

struct Survey<'a> {
    tiles: Tiles<'a>,
    build: &'a Build,
    row: i32,
    section: Section,
    /// Only a build with an `acceleration` has one.
    approach: Option<Approach>,
    /// The section, and as far past it as a run-up may go.
    take_offs: Span,
    bounds: &'a mut Rect,
    /// The flights so far: where each could land, and what ledges and costly tiles add to its cost.
    landed: Vec<(Landing, f32)>,
}

impl<'a> Survey<'a> {
    /// Walks on past an end, and falls off a ledge that is at the `last` take-off.
    fn leave_end(&mut self, x: f32, last: f32, sign: f32) {
        let (tiles, y) = (self.tiles, self.section.y);
        let Build { radius, step_height, opens_doors, .. } = *self.build;
        let step =
            |x| walking::walk(tiles, Vec2::new(x, y), radius, step_height, x + sign * 2.0 * GRIP);
        let (from, first) = (Vec2::new(x, y), step(x));
        match first {
            (to, None) => self.add(Move::walk(from, to)),
            (_, Some(End::Wall)) if opens_doors => self.pass_doors(from, sign),
            (_, Some(_)) => {}
        }
        if self.build.leaves_platforms()
            && let (ledge, Some(End::Ledge)) = if last == x { first } else { step(last) }
        {
            let start = ledge.x + sign * GRIP;
            self.fall(Span::point(start), y, start + sign * 2.0 * radius);
        }
    }

    fn pass_doors(&mut self, from: Vec2, sign: f32) {
        let (radius, mut at) = (self.build.radius, from);
        let has_floor = |doors: &[Cell]| self.tiles.faces(Cell::new(doors[0].x, self.row)).up;
        while self.tiles.doors_ahead(at, radius, sign).is_some_and(|doors| has_floor(&doors)) {
            at.x += sign * self.tiles.grid.cell_size();
        }
        let to = Vec2::new(at.x + sign * 2.0 * radius, at.y);
        self.note(to);
        if at != from && !self.tiles.is_in_wall(to, radius) {
            self.add(Move::walk(from, to));
        }
    }

    fn drop_through(&mut self) {
        let (radius, mut spans) = (self.build.radius, Spans::of(self.section.span));
        for x in self.section.span.columns(self.tiles, radius) {
            if self.tiles.tile(Cell::new(x, self.row)).is_solid() {
                spans.cut(Span::of_column(self.tiles, x).grown(radius));
            }
        }
        for span in spans.iter() {
            self.fall(span, self.section.y + DROP, span.middle());
        }
    }

    /// Adds a move to each landing of a fall. It comes down as near to the x `aim` as it can.
    fn fall(&mut self, from: Span, y: f32, aim: f32) {
        let flight = self.fly(from, y, 0.0);
        for landing in flight.landings() {
            let to = landing.nearest(aim);
            let take_off = from.nearest(self.section.inner.nearest(to.x));
            self.try_landing(&flight, landing, to, take_off, false);
        }
    }

    fn jump(&mut self, fall: f32) {
        let Section { y, span, .. } = self.section;
        let flight = self.fly(self.take_offs, y, fall);
        for landing in flight.landings() {
            let to = landing.nearest(span.middle());
            let take_off = self.take_offs.nearest(self.section.inner.nearest(to.x));
            if !landing.shares(y, self.section.rate, span) {
                self.try_landing(&flight, landing, to, take_off, true);
            }
        }
    }

    /// Adds a move to a landing. A jump's must be new, or one that earlier flights reached only
    /// just or at a cost.
    fn try_landing(
        &mut self,
        flight: &Flight<'_>,
        landing: &Landing,
        to: Vec2,
        take_off: f32,
        is_jump: bool,
    ) {
        let (tiles, radius, Section { y, span, inner, .. }) =
            (self.tiles, self.build.radius, &self.section);
        // A body that is on a ladder can climb to the rest of it.
        let is_on_it = |y: f32, other: Span| {
            landing.stretch.is_rung
                && other.overlap(landing.stretch.span).is_some()
                && tiles.is_one_ladder(y, to, radius)
        };
        let is_same = |it: &Landing| {
            (is_jump && landing.shares(it.y, it.stretch.rate, it.reach))
                || (it.stretch.is_rung && it.y <= landing.y && is_on_it(it.y, it.stretch.span))
        };
        let known = self.landed.iter().filter(|(it, _)| is_same(it));
        let least = known.map(|(_, extra)| *extra).fold(f32::INFINITY, f32::min);
        let margin = OVERHANG_COST * SKIN;
        if least <= margin + OVERHANG_COST * landing.overhang(to.x) || is_on_it(*y, *span) {
            return;
        }
        let Some(mut traced) = flight.trace(landing, to, take_off, self.approach.as_ref()) else {
            return;
        };
        let leaves = traced.track()[traced.run_up()].x;
        let overhang = if is_jump { inner.distance(leaves) } else { 0.0 };
        let added = OVERHANG_COST * overhang + tiles.toll(traced.track());
        let extra = added + OVERHANG_COST * landing.overhang(traced.to.x);
        if extra < least - margin {
            traced.from = Vec2::new(span.nearest(traced.from.x), *y);
            traced.cost += added;
            self.landed.push((*landing, extra));
            self.add(traced);
        }
    }

    /// Adds a move up (`way` is -1) or down (1) each ladder, to the next place to stand or hang.
    fn climb(&mut self, way: i32) {
        let (tiles, radius, span, row) =
            (self.tiles, self.build.radius, self.section.span, self.row);
        let is_ladder = |x: i32, line: i32| tiles.tile(Cell::new(x, line + way.min(0))).ladder;
        for column in span.columns(tiles, radius).filter(|&x| is_ladder(x, row)) {
            let ladder = Span::of_column(tiles, column);
            let Some(usable) = ladder.grown(-GRIP).overlap(span) else { continue };
            let from = Vec2::new(usable.nearest(ladder.middle()), self.section.y);
            let off_centre = if self.section.is_rung { 0.0 } else { from.x - ladder.middle() };
            let (mut line, mut cost) = (row, OVERHANG_COST * off_centre.abs());
            while is_ladder(column, line) {
                let before = Vec2::new(from.x, tiles.line(Axis::Down, line) - radius);
                line += way;
                let to = Vec2::new(from.x, tiles.line(Axis::Down, line) - radius);
                self.note(to);
                let middle = before.lerp(to, 0.5);
                cost += before.distance(to) * tiles.rate(middle, 0.0);
                let is_rung =
                    || rungs(tiles, line, radius, ladder).iter().any(|it| it.distance(to.x) == 0.0);
                if tiles.is_in_wall(to, radius) || tiles.is_in_wall(middle, radius) {
                    break;
                } else if tiles.support(to, radius).is_some() || is_rung() {
                    self.add(Move::climb(from, to, cost));
                    break;
                }
            }
        }
    }

    fn fly(&mut self, from: Span, y: f32, fall: f32) -> Flight<'a> {
        let flight = Flight::new(self.tiles, self.build, (from, y), fall, &Obstacles::default());
        self.note(flight.bounds().min);
        self.note(flight.bounds().max);
        flight
    }

    fn add(&mut self, found: Move) {
        self.section.moves.push(Arc::new(found));
    }

    fn note(&mut self, tried: Vec2) {
        let Rect { min, max } = *self.bounds;
        self.bounds.min = Vec2::new(min.x.min(tried.x), min.y.min(tried.y));
        self.bounds.max = Vec2::new(max.x.max(tried.x), max.y.max(tried.y));
    }
}

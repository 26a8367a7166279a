//! Finds the places to stand in one block of a row, and the moves that start from them.
//!
//! What it finds depends only on the tiles within its `bounds`, so a changed tile spoils only the
//! blocks around it.

use std::sync::Arc;

use super::build::Build;
use super::flight::{Flight, Landing};
use super::heights::Heights;
use super::momentum::Approach;
use super::moves::{Move, Way};
use super::obstacles::Obstacles;
use super::pruning::Pruning;
use super::span::{Span, Spans};
use super::stretch::{rungs, stretches};
use super::tiles::{Axis, Tiles};
use super::tuning::{DROP, GRIP, OVERHANG_COST, SKIN, STEP_OFF};
use super::walking::{self, End};
use crate::map::Cell;
use crate::math::{Rect, Vec2};

/// Room is made at once for so many moves from a section.
const USUAL_MOVES: usize = 8;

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

    /// The ends of the ground on which a body hangs over no ledge, if it has any.
    pub fn firm_ends(&self) -> Option<(Vec2, Vec2)> {
        let firm = self.span.overlap(self.inner).filter(|_| !self.is_rung)?;
        Some((Vec2::new(firm.left, self.y), Vec2::new(firm.right, self.y)))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Block {
    pub sections: Vec<Section>,
    /// Everywhere that a body's centre was tried.
    pub bounds: Rect,
}

/// Surveys the blocks of one row, whose flights all have the same heights.
pub(super) struct Surveyor<'a> {
    tiles: Tiles<'a>,
    build: &'a Build,
    row: i32,
    /// Of a fall off a ledge, a drop through a floor, and each jump.
    fall: Heights<'a>,
    drop: Heights<'a>,
    jumps: Vec<Heights<'a>>,
    /// The rest start anew for each section, and are kept for their memory.
    pruning: Pruning,
    flight: Flight<'a>,
    landed: Vec<(Landing, f32)>,
}

impl<'a> Surveyor<'a> {
    /// `jumps` is from [`Build::jumps`].
    pub fn new(tiles: Tiles<'a>, build: &'a Build, jumps: &[f32], row: i32) -> Self {
        let y = tiles.line(Axis::Down, row) - build.radius;
        let [fall, drop] = [y, y + DROP].map(|y| Heights::new(tiles, build, y, 0.0));
        let jumps = jumps.iter().map(|&fall| Heights::new(tiles, build, y, fall)).collect();
        let (flight, landed) = (Flight::new(tiles, build), Vec::new());
        Self {
            tiles,
            build,
            row,
            fall,
            drop,
            jumps,
            pruning: Pruning::new(tiles, build, row),
            flight,
            landed,
        }
    }

    pub fn survey(&mut self, within: Span) -> Block {
        let (tiles, build, row, y) = (self.tiles, self.build, self.row, self.fall.start.0);
        let mut block = Block { sections: Vec::new(), bounds: within.at(y) };
        for stretch in stretches(tiles, build, row, within) {
            let Some(span) = stretch.span.overlap(within) else { continue };
            let (inner, rate, is_rung) = (stretch.inner, stretch.rate, stretch.is_rung);
            let moves = Vec::with_capacity(USUAL_MOVES);
            let section = Section { y, span, inner, rate, is_rung, moves };
            let (approach, take_offs) = if is_rung {
                (Approach::moving(build, span, 0.0), span)
            } else {
                let pace = tiles.pace(Vec2::new(span.middle(), y), build.radius);
                let take_offs = span.grown(build.run_up()).overlap(stretch.span).unwrap_or(span);
                (Approach::running(build, span, take_offs, pace), take_offs)
            };
            let (approach, flight) = (approach.as_ref(), &mut self.flight);
            let (bounds, landed, pruning) =
                (&mut block.bounds, &mut self.landed, &mut self.pruning);
            pruning.clear();
            landed.clear();
            let mut survey =
                Survey { tiles, build, row, section, approach, take_offs, bounds, landed, pruning };
            if is_rung {
                survey.shift_along(stretch.span);
            } else {
                survey.leave_end(flight, &mut self.fall, [span.left, take_offs.left], -1.0);
                survey.leave_end(flight, &mut self.fall, [span.right, take_offs.right], 1.0);
            }
            if build.leaves_platforms() {
                survey.drop_through(flight, &mut self.drop);
            }
            if build.climbs {
                survey.climb(-1);
                survey.climb(1);
            }
            self.jumps.iter_mut().for_each(|heights| survey.jump(flight, heights));
            block.sections.push(survey.section);
        }
        block
    }
}

/// The survey of one section.
struct Survey<'a> {
    tiles: Tiles<'a>,
    build: &'a Build,
    row: i32,
    section: Section,
    /// Only a build with an `acceleration` has one.
    approach: Option<&'a Approach>,
    /// The section, and as far past it as a run-up may go.
    take_offs: Span,
    bounds: &'a mut Rect,
    /// The flights so far: where each could land, and what ledges and costly tiles add to its cost.
    landed: &'a mut Vec<(Landing, f32)>,
    pruning: &'a mut Pruning,
}

impl Survey<'_> {
    /// Walks on past an end, and falls off a ledge that is at the `last` take-off.
    fn leave_end(
        &mut self,
        flight: &mut Flight<'_>,
        heights: &mut Heights<'_>,
        [x, last]: [f32; 2],
        sign: f32,
    ) {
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
            let farthest = tiles.sweep(ledge, radius, Axis::Across, sign * STEP_OFF);
            let from = Span::point(start).union(Span::point(farthest));
            self.fall(flight, heights, from, start + sign * 2.0 * radius);
        }
    }

    /// Goes across a wide ladder into the next block.
    fn shift_along(&mut self, rung: Span) {
        let Section { y, span, .. } = self.section;
        for (from, to) in
            [(span.left, span.left - 2.0 * GRIP), (span.right, span.right + 2.0 * GRIP)]
        {
            if rung.distance(to) == 0.0 {
                self.add(Move::walk(Vec2::new(from, y), Vec2::new(to, y)));
            }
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

    fn drop_through(&mut self, flight: &mut Flight<'_>, heights: &mut Heights<'_>) {
        let (radius, mut spans) = (self.build.radius, Spans::of(self.section.span));
        for x in self.section.span.columns(self.tiles, radius) {
            if self.tiles.tile(Cell::new(x, self.row)).is_solid() {
                spans.cut(Span::of_column(self.tiles, x).grown(radius));
            }
        }
        for span in spans.iter() {
            self.fall(flight, heights, span, span.middle());
        }
    }

    /// Adds a move to each landing of a fall. It comes down as near to the x `aim` as it can.
    fn fall(&mut self, flight: &mut Flight<'_>, heights: &mut Heights<'_>, from: Span, aim: f32) {
        self.fly(flight, heights, from);
        for landing in flight.landings() {
            let to = landing.nearest(aim);
            let take_off = from.nearest(self.section.inner.nearest(to.x));
            self.try_landing(flight, landing, to, take_off, false);
        }
    }

    fn jump(&mut self, flight: &mut Flight<'_>, heights: &mut Heights<'_>) {
        let Section { y, span, .. } = self.section;
        self.fly(flight, heights, self.take_offs);
        for landing in flight.landings() {
            let to = landing.nearest(span.middle());
            let take_off = self.take_offs.nearest(self.section.inner.nearest(to.x));
            if !landing.shares(y, self.section.rate, span) {
                self.try_landing(flight, landing, to, take_off, true);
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
        let Some(mut traced) = flight.trace(landing, to, take_off, self.approach) else {
            return;
        };
        let Way::Flight { track, .. } = &traced.way else { return };
        let overhang = if is_jump { inner.distance(track.take_off()) } else { 0.0 };
        let added = OVERHANG_COST * overhang + tiles.toll(track, flight.bounds());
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

    fn fly(&mut self, flight: &mut Flight<'_>, heights: &mut Heights<'_>, from: Span) {
        flight.follow(heights, from, &Obstacles::default(), Some(self.pruning));
        *self.bounds = self.bounds.union(flight.bounds());
    }

    fn add(&mut self, found: Move) {
        self.section.moves.push(Arc::new(found));
    }

    fn note(&mut self, tried: Vec2) {
        *self.bounds = self.bounds.union(Rect { min: tried, max: tried });
    }
}

//! Finds the places to stand in one block of a row, and the moves that start from them.
//!
//! What it finds depends only on the tiles within its `bounds`, so a changed tile spoils only the
//! blocks around it.

use std::sync::Arc;

use super::build::Build;
use super::flight::{Flight, Landing};
use super::moves::{Move, Way};
use super::span::{Span, Spans};
use super::tiles::{Axis, Tiles};
use super::tuning::{DROP, GRIP, OVERHANG_COST, SKIN};
use super::walking::{self, End};
use crate::map::Cell;
use crate::math::{Rect, Vec2};

/// Level ground within one block, which a body can walk both ways. It is a node of the graph.
#[derive(Clone, Debug)]
pub(super) struct Section {
    pub y: f32,
    pub span: Span,
    /// The part of it, or of the ground next to it, where a body hangs over no ledge.
    pub inner: Span,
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
    for ground in Spans::standing(tiles, row, radius, within.grown(2.0 * radius)).iter() {
        let Some(span) = ground.overlap(within) else { continue };
        let section = Section { y, span, inner: ground.inner(radius), moves: Vec::new() };
        let bounds = &mut block.bounds;
        let mut survey = Survey { tiles, build, row, section, bounds, landed: Vec::new() };
        survey.leave_end(span.left, -1.0);
        survey.leave_end(span.right, 1.0);
        survey.drop_through();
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
    bounds: &'a mut Rect,
    /// The flights so far: where each could land, and by how many pixels it hangs over ledges.
    landed: Vec<(Landing, f32)>,
}

impl<'a> Survey<'a> {
    /// Walks on past an end, or falls off it.
    fn leave_end(&mut self, x: f32, sign: f32) {
        let Build { radius, step_height, opens_doors, .. } = *self.build;
        let (from, onward) = (Vec2::new(x, self.section.y), x + sign * 2.0 * GRIP);
        match walking::walk(self.tiles, from, radius, step_height, onward) {
            (to, None) => self.add(Move::walk(from, to)),
            (ledge, Some(End::Ledge)) => {
                let start = ledge.x + sign * GRIP;
                self.fall(Span::point(start), from.y, start + sign * 2.0 * radius);
            }
            (_, Some(End::Wall)) if opens_doors => self.pass_doors(from, sign),
            (_, Some(End::Wall)) => {}
        }
    }

    fn pass_doors(&mut self, from: Vec2, sign: f32) {
        let (radius, mut at) = (self.build.radius, from);
        let has_floor = |doors: &[Cell]| self.tiles.faces(Cell::new(doors[0].x, self.row)).up;
        while self.tiles.doors_ahead(at, radius, sign).is_some_and(|doors| has_floor(&doors)) {
            at.x += sign * self.tiles.0.cell_size();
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
            let traced = flight.trace(landing, to, from.nearest(self.section.inner.nearest(to.x)));
            let from = Vec2::new(self.section.span.nearest(traced.from.x), self.section.y);
            self.landed.push((*landing, landing.overhang(to.x)));
            self.add(Move { from, ..traced });
        }
    }

    /// Adds a move to each landing that is new, or that the lower jumps only just reached.
    fn jump(&mut self, fall: f32) {
        let Section { y, span, inner, .. } = self.section;
        let flight = self.fly(span, y, fall);
        for landing in flight.landings() {
            let shares = |level: f32, other: Span| {
                level == landing.y && other.overlap(landing.reach).is_some()
            };
            let known = self.landed.iter().filter(|(it, _)| shares(it.y, it.reach));
            let known = known.min_by_key(|(_, overhang)| overhang.to_bits()).copied();
            if shares(y, span) || known.is_some_and(|(_, overhang)| overhang <= SKIN) {
                continue;
            }
            let to = landing.nearest(span.middle());
            let mut traced = flight.trace(landing, to, self.section.nearest(to.x).x);
            let at_take_off = inner.distance(traced.from.x);
            let overhang = at_take_off + landing.overhang(to.x);
            traced.cost += OVERHANG_COST * at_take_off;
            if known.is_none_or(|(_, least)| overhang < least - SKIN) {
                self.landed.push((*landing, overhang));
                self.add(traced);
            }
        }
    }

    /// Adds a move up (`way` is -1) or down (1) each ladder, to the next place to stand.
    fn climb(&mut self, way: i32) {
        let (tiles, radius, span, row) =
            (self.tiles, self.build.radius, self.section.span, self.row);
        let is_ladder = |x: i32, line: i32| tiles.tile(Cell::new(x, line + way.min(0))).ladder;
        for column in span.columns(tiles, radius).filter(|&x| is_ladder(x, row)) {
            let rungs = Span::of_column(tiles, column);
            let Some(usable) = rungs.grown(-GRIP).overlap(span) else { continue };
            let from = Vec2::new(usable.nearest(rungs.middle()), self.section.y);
            let mut line = row;
            while is_ladder(column, line) {
                let before = Vec2::new(from.x, tiles.line(Axis::Down, line) - radius);
                line += way;
                let to = Vec2::new(from.x, tiles.line(Axis::Down, line) - radius);
                self.note(to);
                if tiles.is_in_wall(to, radius) || tiles.is_in_wall(before.lerp(to, 0.5), radius) {
                    break;
                } else if tiles.support(to, radius).is_some() {
                    let cost = from.distance(to) + OVERHANG_COST * (from.x - rungs.middle()).abs();
                    self.add(Move { from, to, cost, way: Way::Climb });
                    break;
                }
            }
        }
    }

    fn fly(&mut self, from: Span, y: f32, fall: f32) -> Flight<'a> {
        let flight = Flight::new(self.tiles, self.build, (from, y), fall, &[]);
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

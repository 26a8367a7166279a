//! Ranges of x for a body's centre, and those along a row in which it can stand.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::tiles::{Axis, Tiles};
use super::tuning::{GRIP, ROUNDING};
use crate::map::{Cell, TileKind};
use crate::math::{Rect, Vec2};

/// A range of x, with both its ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Span {
    pub left: f32,
    pub right: f32,
}

impl Span {
    pub fn point(x: f32) -> Self {
        Self { left: x, right: x }
    }

    pub fn of_column(tiles: Tiles<'_>, column: i32) -> Self {
        Self { left: tiles.line(Axis::Across, column), right: tiles.line(Axis::Across, column + 1) }
    }

    /// Visits each run of neighbouring columns that count.
    #[inline]
    pub fn each_run(
        tiles: Tiles<'_>,
        columns: RangeInclusive<i32>,
        counts: impl Fn(i32) -> bool,
        mut visit: impl FnMut(Self),
    ) {
        let ((mut first, last), line) = (columns.into_inner(), |x| tiles.line(Axis::Across, x));
        while first <= last {
            let end = (first..last + 1).find(|&x| !counts(x)).unwrap_or(last + 1);
            if end > first {
                visit(Self { left: line(first), right: line(end) });
            }
            first = end + 1;
        }
    }

    pub fn middle(self) -> f32 {
        f32::midpoint(self.left, self.right)
    }

    pub fn nearest(self, x: f32) -> f32 {
        // `f32::min` and `max` are slow, for their care of NaN.
        let x = if x > self.left { x } else { self.left };
        if x < self.right { x } else { self.right }
    }

    pub fn distance(self, x: f32) -> f32 {
        (x - self.nearest(x)).abs()
    }

    pub fn overlap(self, other: Self) -> Option<Self> {
        let (left, right) = (self.left.max(other.left), self.right.min(other.right));
        (left <= right).then_some(Self { left, right })
    }

    /// The least that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        let left = if other.left < self.left { other.left } else { self.left };
        Self { left, right: if other.right > self.right { other.right } else { self.right } }
    }

    /// It as a rectangle with no height.
    #[inline]
    pub fn at(self, y: f32) -> Rect {
        Rect { min: Vec2::new(self.left, y), max: Vec2::new(self.right, y) }
    }

    pub fn grown(self, by: f32) -> Self {
        Self { left: self.left - by, right: self.right + by }
    }

    /// Of ground that holds a body up, the part where all of the body is on it, or else the middle.
    pub fn inner(self, radius: f32) -> Self {
        let inner = self.grown(GRIP - 2.0 * radius);
        if inner.left <= inner.right { inner } else { Self::point(self.middle()) }
    }

    /// The columns that a body may touch from anywhere in it.
    pub fn columns(self, tiles: Tiles<'_>, radius: f32) -> RangeInclusive<i32> {
        let Self { left, right } = self.grown(radius + GRIP);
        tiles.index(Axis::Across, left)..=tiles.index(Axis::Across, right)
    }
}

/// Spans that do not overlap, from left to right.
#[derive(Debug, Default)]
pub(super) struct Spans(SmallVec<[Span; 4]>);

impl Clone for Spans {
    /// A copy of the slice is quicker than a clone of each item.
    #[inline]
    fn clone(&self) -> Self {
        Self(SmallVec::from_slice(&self.0))
    }
}

impl Spans {
    pub fn of(span: Span) -> Self {
        Self(SmallVec::from_iter([span]))
    }

    /// Where a body can stand on top of a row, cut wherever something stops it walking either way.
    pub fn standing(tiles: Tiles<'_>, row: i32, radius: f32, within: Span) -> Self {
        let (mut spans, columns) = (Self::default(), within.columns(tiles, radius));
        let is_floor = |cell| tiles.grid.contains(cell) && tiles.faces(cell).up;
        Span::each_run(
            tiles,
            columns.clone(),
            |x| is_floor(Cell::new(x, row)),
            |floor| {
                spans.add(floor.grown(radius - GRIP));
            },
        );
        for y in tiles.covered(Axis::Down, tiles.line(Axis::Down, row) - radius, radius) {
            for cell in columns.clone().map(|x| Cell::new(x, y)) {
                if spans.0.is_empty() {
                    return spans;
                }
                let (tile, touching) =
                    (tiles.tile(cell), || Span::of_column(tiles, cell.x).grown(radius));
                if tile.is_solid() {
                    spans.cut(touching());
                }
                let TileKind::OneWay(faces) = tile.kind else { continue };
                let touching = touching();
                if faces.left {
                    spans.cut(Span { right: touching.left + GRIP, ..touching });
                }
                if faces.right {
                    spans.cut(Span { left: touching.right - GRIP, ..touching });
                }
            }
        }
        Self(spans.iter().filter_map(|span| span.overlap(within)).collect())
    }

    /// Replaces each span, from the left, with one that holds it, and joins those that then meet.
    #[inline]
    pub fn spread(&mut self, mut wider: impl FnMut(Span) -> Span) {
        let (spans, mut kept) = (self.0.as_mut_slice(), 0);
        for index in 0..spans.len() {
            let span = wider(spans[index]);
            match spans[..kept].last_mut() {
                Some(last) if span.left <= last.right => last.right = last.right.max(span.right),
                _ => (spans[kept], kept) = (span, kept + 1),
            }
        }
        self.0.truncate(kept);
    }

    pub fn retain(&mut self, keeps: impl Fn(Span) -> bool) {
        self.0.retain(|span| keeps(*span));
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Span> {
        self.0.iter().copied()
    }

    /// From the left of the first to the right of the last.
    #[inline]
    pub fn extent(&self) -> Option<Span> {
        Some(Span { left: self.0.first()?.left, right: self.0.last()?.right })
    }

    /// Adds a span that starts no farther left than the last does.
    #[inline]
    pub fn add(&mut self, span: Span) {
        match self.0.last_mut() {
            Some(last) if span.left <= last.right => last.right = last.right.max(span.right),
            _ => self.0.push(span),
        }
    }

    /// Takes out the inside of `hole`. Its ends stay, so a body fits a gap of just its own width.
    pub fn cut(&mut self, hole: Span) {
        let Span { left, right } = hole.grown(-ROUNDING);
        let mut index = 0;
        while let Some(span) = self.0.get_mut(index).filter(|span| span.left < right) {
            let whole = *span;
            let rest = Span { left: hole.right.min(whole.right), ..whole };
            match (whole.left <= left, whole.right >= right) {
                _ if whole.right <= left => {}
                (true, has_rest) => {
                    span.right = hole.left.max(whole.left);
                    if has_rest {
                        return self.0.insert(index + 1, rest);
                    }
                }
                (false, true) => return *span = rest,
                (false, false) => {
                    self.0.remove(index);
                    continue;
                }
            }
            index += 1;
        }
    }
}

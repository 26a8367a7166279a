//! Drops the parts of a long fall that lead nowhere new.
//!
//! A body that falls more slowly can steer farther. So whatever a flight could get to from some x, a
//! slower one that passes there gets to as well, and so does a body that steps off a ledge beside it.

use smallvec::SmallVec;

use super::build::Build;
use super::span::{Span, Spans};
use super::stretch::Stretch;
use super::tiles::Tiles;
use super::tuning::{GRIP, LONG_FALL};

/// For the flights of one section, which must come slowest first.
pub(super) struct Pruning {
    /// Pixels below its start from which a flight is pruned.
    pub depth: f32,
    /// Pixels across that a body which steps off a ledge can go before the next row.
    beside_ledge: f32,
    /// Where the flights so far have passed each row, from `first_row` down.
    passed: Vec<SmallVec<[Span; 4]>>,
    first_row: i32,
}

impl Pruning {
    pub fn new(tiles: Tiles<'_>, build: &Build, first_row: i32) -> Self {
        let seconds = ((2.0 * tiles.grid.cell_size() / build.gravity).sqrt() - build.dt).max(0.0);
        let most = build.acceleration.map_or(f32::MAX, |it| it * seconds / 2.0);
        let beside_ledge = build.speed.min(most) * seconds;
        let depth = build.gravity * LONG_FALL * LONG_FALL / 2.0;
        // A one-way face may be in the way of one flight and not of the other.
        let depth = if tiles.has_side_faces() { f32::INFINITY } else { depth };
        Self { depth, beside_ledge, passed: Vec::new(), first_row }
    }

    /// Starts on another section.
    pub fn clear(&mut self) {
        self.passed.clear();
    }

    /// Takes out the part of `spans` beside the ledges of a stretch, where `arriving` could land.
    pub fn leave_to_ledges(&self, spans: &mut Spans, arriving: Span, stretch: &Stretch) {
        let (Span { left, right }, limit) = (stretch.span, arriving.grown(GRIP));
        if stretch.is_rung || stretch.rate > 1.0 {
            return;
        }
        if left == stretch.ground.left && arriving.left < left {
            spans.cut(Span { left: limit.left.max(left - self.beside_ledge), right: left });
        }
        if right == stretch.ground.right && arriving.right > right {
            spans.cut(Span { left: right, right: limit.right.min(right + self.beside_ledge) });
        }
    }

    /// Takes out the spans within which an earlier flight passed this row, and notes the others.
    pub fn leave_to_earlier(&mut self, spans: &mut Spans, row: i32) {
        let index = (row - self.first_row) as usize;
        if self.passed.len() <= index {
            self.passed.resize_with(index + 1, SmallVec::new);
        }
        let passed = &mut self.passed[index];
        spans
            .retain(|span| !passed.iter().any(|it| it.left <= span.left && span.right <= it.right));
        passed.extend(spans.iter());
    }
}

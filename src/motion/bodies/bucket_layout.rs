//! Which of the broad phase's buckets a point falls into.

use std::ops::Range;

use crate::math::{Vec2, floor};

/// Rows of buckets laid end to end and wrapped, so that memory follows the bodies, not the map.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Layout {
    /// Buckets to a pixel.
    scale: Vec2,
    /// Buckets from one row to the next.
    pub pitch: u32,
    /// The number of buckets, a power of two, less one.
    pub mask: u32,
}

impl Layout {
    pub fn new(row_height: f32, bodies: usize) -> Self {
        let buckets = (bodies + bodies / 4).next_power_of_two().max(64) as u32;
        let scale = Vec2::new(2.0 / row_height, 1.0 / row_height);
        Self { scale, pitch: (2 * buckets).isqrt() | 1, mask: buckets - 1 }
    }

    #[inline]
    pub fn buckets(self) -> usize {
        self.mask as usize + 1
    }

    #[inline]
    pub fn place(self, at: Vec2) -> (i32, i32) {
        (floor(at.x * self.scale.x), floor(at.y * self.scale.y))
    }

    #[inline]
    pub fn bucket(self, (column, row): (i32, i32)) -> usize {
        ((row as u32).wrapping_mul(self.pitch).wrapping_add(column as u32) & self.mask) as usize
    }

    /// Visits the buckets of part of a row, which come in two runs where the array wraps.
    #[inline]
    fn row(self, row: i32, left: i32, right: i32, mut visit: impl FnMut(Range<usize>)) {
        let (first, last) = (self.bucket((left, row)), self.bucket((right, row)));
        let mut run = first..if first <= last { last } else { self.mask as usize } + 1;
        loop {
            visit(run.clone());
            if run.end == last + 1 {
                return;
            }
            run = 0..last + 1;
        }
    }

    /// Visits every bucket that a rectangle touches, once.
    #[inline]
    pub fn rect(self, centre: Vec2, corner: Vec2, mut visit: impl FnMut(Range<usize>)) {
        let ((left, top), (right, bottom)) =
            (self.place(centre - corner), self.place(centre + corner));
        let rows = u64::from(bottom.abs_diff(top)) + 1;
        if right.abs_diff(left) >= self.pitch || rows * u64::from(self.pitch) > self.mask.into() {
            return visit(0..self.mask as usize + 1);
        }
        for row in top..bottom + 1 {
            self.row(row, left, right, &mut visit);
        }
    }
}

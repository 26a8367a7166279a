//! A first, coarse test of which of the broad phase's entries are near each other.
//!
//! An entry has a few neighbours, and a loop over them would end at a branch that cannot be
//! predicted. So a whole block is tested at a time, and those that pass are listed with no branch.

use std::ops::Range;

use wide::{f32x8, u32x8};

use crate::math::Vec2;

/// More neighbours than most entries have in one row of buckets.
const BLOCK: usize = 8;
/// So many pairs stay in the fastest cache.
const BATCH: usize = 256;

/// For each byte, where its set bits are, and how many.
static SET_BITS: ([[u32; BLOCK]; 256], [u8; 256]) = {
    let (mut places, mut counts, mut at) = ([[0; BLOCK]; 256], [0; 256], 0);
    while at < 256 * BLOCK {
        let (byte, bit) = (at / BLOCK, at % BLOCK);
        places[byte][counts[byte] as usize] = bit as u32;
        counts[byte] += (byte >> bit & 1) as u8;
        at += 1;
    }
    (places, counts)
};

/// The first and the second entries of some pairs.
pub(super) type Sides<'a> = [&'a [u32]; 2];

/// Finds pairs, and hands them to `take` in batches.
pub(super) struct Candidates<'a, F> {
    /// Every entry's x, y and extent, and then a spare block.
    columns: [&'a [f32]; 3],
    sides: &'a mut [[u32; BATCH + BLOCK]; 2],
    count: usize,
    take: F,
}

/// Working space for [`Candidates`].
#[derive(Debug)]
pub(super) struct Space {
    columns: Vec<f32>,
    sides: Box<[[u32; BATCH + BLOCK]; 2]>,
}

impl Default for Space {
    fn default() -> Self {
        Self { columns: Vec::new(), sides: Box::new([[0; BATCH + BLOCK]; 2]) }
    }
}

impl<'a, F: FnMut(Sides<'_>)> Candidates<'a, F> {
    /// From each entry's place and extent.
    #[inline(always)]
    pub fn new(
        space: &'a mut Space,
        entries: impl ExactSizeIterator<Item = (Vec2, f32)>,
        take: F,
    ) -> Self {
        let length = entries.len() + BLOCK;
        space.columns.resize(3 * length, 0.0);
        let (xs, rest) = space.columns.split_at_mut(length);
        let (ys, extents) = rest.split_at_mut(length);
        for (i, (at, extent)) in entries.enumerate() {
            (xs[i], ys[i], extents[i]) = (at.x, at.y, extent);
        }
        Self { columns: [xs, ys, &extents[..length]], sides: &mut space.sides, count: 0, take }
    }

    /// Adds the pair of `entry` with each of `others` that is nearer than the sum of their extents.
    #[inline(always)]
    pub fn add(&mut self, entry: u32, others: Range<u32>) {
        let [x, y, extent] = self.columns.map(|column| f32x8::splat(column[entry as usize]));
        let (mut first, mut left) = (others.start, others.end.saturating_sub(others.start));
        loop {
            let [xs, ys, extents] = self.columns.map(|column| {
                f32x8::from_array(
                    column[first as usize..first as usize + BLOCK].try_into().expect("a block"),
                )
            });
            let (across, down, range) = (xs - x, ys - y, extents + extent);
            let near = (across * across + down * down).simd_lt(range * range).to_bitmask();
            let byte = usize::from((near & ((1 << left.min(BLOCK as u32)) - 1)) as u8);
            let seconds = u32x8::from_array(SET_BITS.0[byte]) + u32x8::splat(first);
            let place = self.count % BATCH;
            self.sides[0][place..place + BLOCK].fill(entry);
            self.sides[1][place..place + BLOCK].copy_from_slice(&seconds.to_array());
            self.count += usize::from(SET_BITS.1[byte]);
            if self.count >= BATCH {
                self.flush();
            }
            if left <= BLOCK as u32 {
                return;
            }
            (first, left) = (first + BLOCK as u32, left - BLOCK as u32);
        }
    }

    /// Hands over the pairs that are left.
    #[inline(always)]
    pub fn flush(&mut self) {
        let count = std::mem::take(&mut self.count);
        (self.take)([&self.sides[0][..count], &self.sides[1][..count]]);
    }
}

//! Pairs of the broad phase's entries that wait to be tested.
//!
//! An entry has a few neighbours, and a loop over them would end at a branch that cannot be
//! predicted. So they are listed a whole block at a time, and tested together in one long loop.

use std::ops::Range;

/// More neighbours than most entries have in one row of buckets.
const BLOCK: usize = 8;
/// So many pairs stay in the fastest cache.
const BATCH: usize = 1024;

#[derive(Debug, Default)]
pub(super) struct Candidates {
    pairs: Vec<[u32; 2]>,
    count: usize,
}

impl Candidates {
    /// Adds the pair of `entry` with each of `others`.
    #[inline(always)]
    pub fn add(&mut self, entry: u32, others: Range<u32>) {
        let (mut place, mut other) = (self.count, others.start);
        self.count += others.end.saturating_sub(other) as usize;
        if self.pairs.len() < self.count + BLOCK {
            self.pairs.resize(self.count + BATCH, [0; 2]);
        }
        loop {
            let block: [_; BLOCK] = std::array::from_fn(|step| [entry, other + step as u32]);
            self.pairs[place..place + BLOCK].copy_from_slice(&block);
            (place, other) = (place + BLOCK, other + BLOCK as u32);
            if place >= self.count {
                return;
            }
        }
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.count >= BATCH
    }

    /// All that were added since the last time, in order.
    pub fn take(&mut self) -> &[[u32; 2]] {
        &self.pairs[..std::mem::take(&mut self.count)]
    }
}

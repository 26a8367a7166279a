//! A priority queue of cells in numbered buckets, for keys that seldom fall.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

const RING: usize = 1024;
const WORDS: usize = RING / 64;

#[derive(Clone)]
pub(in crate::nav) struct BucketQueue {
    /// The bucket being emptied.
    now: u64,
    /// That bucket and those just after it.
    ring: Box<[Vec<u32>; RING]>,
    /// A bit for each bucket of the ring that may hold something.
    used: [u64; WORDS],
    /// What lies beyond the ring, after a very dear step.
    far: BinaryHeap<Reverse<(u64, u32)>>,
}

impl BucketQueue {
    pub fn new() -> Self {
        let ring = Box::new([const { Vec::new() }; RING]);
        Self { now: 0, ring, used: [0; WORDS], far: BinaryHeap::new() }
    }

    /// Empties it, and makes `bucket` the current one.
    pub fn restart(&mut self, bucket: u64) {
        for (word, bits) in self.used.iter_mut().enumerate() {
            while *bits != 0 {
                self.ring[word * 64 + bits.trailing_zeros() as usize].clear();
                *bits &= *bits - 1;
            }
        }
        self.far.clear();
        self.now = bucket;
    }

    /// An item for a bucket that is past goes into the current one.
    #[inline]
    pub fn push(&mut self, bucket: u64, item: u32) {
        let bucket = bucket.max(self.now);
        if bucket - self.now < RING as u64 {
            let slot = bucket as usize % RING;
            self.ring[slot].push(item);
            self.used[slot / 64] |= 1 << (slot % 64);
        } else {
            self.push_far(bucket, item);
        }
    }

    #[cold]
    fn push_far(&mut self, bucket: u64, item: u32) {
        self.far.push(Reverse((bucket, item)));
    }

    /// The newest item of the current bucket.
    #[inline]
    pub fn pop(&mut self) -> Option<u32> {
        self.ring[self.now as usize % RING].pop()
    }

    /// Moves on to the first bucket that holds anything, which may be the current one.
    #[inline]
    pub fn advance(&mut self) -> Option<u64> {
        let slot = self.now as usize % RING;
        if !self.ring[slot].is_empty() {
            return Some(self.now);
        }
        self.used[slot / 64] &= !(1 << (slot % 64));
        let near = self.first_used(slot).map(|ahead| self.now + ahead as u64);
        let Some(&Reverse((far, _))) = self.far.peek() else {
            self.now = near?;
            return near;
        };
        self.now = near.map_or(far, |near| near.min(far));
        while let Some(&Reverse((bucket, item))) = self.far.peek()
            && bucket == self.now
        {
            self.far.pop();
            self.push(bucket, item);
        }
        Some(self.now)
    }

    /// How many slots after `slot` the first used one is.
    #[inline]
    fn first_used(&self, slot: usize) -> Option<usize> {
        let mut ahead = 0;
        while ahead < RING {
            let at = (slot + ahead) % RING;
            let bits = self.used[at / 64] >> (at % 64);
            if bits != 0 {
                return Some(ahead + bits.trailing_zeros() as usize);
            }
            ahead += 64 - at % 64;
        }
        None
    }
}

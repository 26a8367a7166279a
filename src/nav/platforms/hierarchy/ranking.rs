//! The regions in the order of their cost to a goal's region.
//!
//! A region's *rank* is how many sections come before its own in that order. A ranking goes only as far
//! as it has been asked about, and no answer depends on how far that is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::regions::Regions;
use crate::nav::platforms::tuning::{KEPT_RANKS, NEAR_RANK};

/// Those that have lately been asked for, by goal.
#[derive(Clone, Debug, Default)]
pub(super) struct Rankings(FxHashMap<usize, Ranking>);

impl Rankings {
    /// It has ranked the regions that are near the goal, and `start` unless that has no way.
    pub fn get(&mut self, regions: &Regions, start: usize, goal: usize) -> &Ranking {
        if self.0.len() * regions.count() > KEPT_RANKS && !self.0.contains_key(&goal) {
            self.0.clear();
        }
        let ranking = self.0.entry(goal).or_insert_with(|| Ranking::new(regions.count(), goal));
        while (ranking.ranked <= NEAR_RANK || ranking.rank(start).is_none())
            && ranking.step(regions)
        {}
        ranking
    }
}

#[derive(Clone, Debug)]
pub(super) struct Ranking {
    /// By region.
    entries: Vec<Entry>,
    /// The bits of a cost, which sort as it does, above those of a region.
    queue: BinaryHeap<Reverse<u64>>,
    /// Sections.
    ranked: u32,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    cost: f32,
    next: u32,
    rank: u32,
}

const UNRANKED: u32 = u32::MAX;

impl Ranking {
    fn new(count: usize, goal: usize) -> Self {
        let mut entries = vec![Entry { cost: f32::INFINITY, next: 0, rank: UNRANKED }; count];
        entries[goal].cost = 0.0;
        Self { entries, queue: BinaryHeap::from([Reverse(goal as u64)]), ranked: 0 }
    }

    #[inline]
    pub fn rank(&self, region: usize) -> Option<u32> {
        Some(self.entries[region].rank).filter(|&rank| rank != UNRANKED)
    }

    /// The regions after a ranked one on its way, of which the last is the goal's.
    pub fn way_from(&self, region: usize) -> impl Iterator<Item = usize> {
        let next = |&it: &usize| Some(self.entries[it]).filter(|it| it.rank > 0);
        std::iter::successors(Some(region), move |it| next(it).map(|it| it.next as usize)).skip(1)
    }

    /// Returns whether there was more to do.
    fn step(&mut self, regions: &Regions) -> bool {
        let Some(Reverse(key)) = self.queue.pop() else { return false };
        let region = key as u32 as usize;
        if self.rank(region).is_none() {
            self.entries[region].rank = self.ranked;
            self.ranked += regions.sizes[region];
            for (before, cost) in regions.back.of(region) {
                let (cost, entry) = (cost + self.entries[region].cost, &mut self.entries[before]);
                if cost < entry.cost {
                    (entry.cost, entry.next) = (cost, region as u32);
                    self.queue.push(Reverse(u64::from(cost.to_bits()) << 32 | before as u64));
                }
            }
        }
        true
    }
}

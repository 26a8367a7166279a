//! The least that it can cost to reach a goal by way of a link, which keeps a search's estimate low
//! enough when a link is a short cut.
//!
//! Dijkstra's search over the links alone gives each a least cost to the goal, and a cell's bound is
//! the best of walking to one and paying that.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::goal::GoalSet;
use super::link_distances::{LinkDistances, MeasuredBound};
use crate::map::Cell;
use crate::nav::cost::{self, DIAGONAL, INFINITE};
use crate::nav::tables::hops::Hops;
use crate::nav::tuning::{
    LINK_BLOCK_BITS, LINK_DISTANCES_PER_WORK, LINKS_PER_WORK, MOST_SETTLED_LINKS,
};

/// Where a link is entered, and the least cost from there to the goal through it.
type Entry = (Cell, u64);

pub(super) enum LinkBound<'a> {
    /// The same for every cell, which is enough for a short search.
    Rough(u64),
    Measured(MeasuredBound<'a>),
    /// For when there are no measured distances.
    Open(OpenBound),
}

impl<'a> LinkBound<'a> {
    /// `None` with no links.
    pub fn rough(hops: Hops<'_>, goal: &impl GoalSet) -> Option<Self> {
        hops.all().iter().map(|hop| hops.cost(hop) + goal.estimate(hop.to)).min().map(Self::Rough)
    }

    /// For a long search. It adds what that takes to `work`.
    pub fn close(
        hops: Hops<'_>,
        distances: Option<&'a LinkDistances>,
        start: Cell,
        goal: &impl GoalSet,
        work: &mut u64,
    ) -> Option<Self> {
        let Some(distances) = distances else {
            return OpenBound::new(hops, start, |cell| goal.estimate(cell)).map(Self::Open);
        };
        let (bound, rows) = distances.bound(hops, start, goal);
        *work += rows * hops.all().len() as u64 / LINK_DISTANCES_PER_WORK;
        Some(Self::Measured(bound))
    }

    /// In units, for a cell and its index. It adds what that takes to `work`.
    #[inline]
    pub fn at(&mut self, cell: Cell, index: usize, work: &mut u64) -> u64 {
        match self {
            Self::Rough(least) => *least,
            Self::Measured(bound) => {
                *work += 1;
                bound.at(index)
            }
            Self::Open(bound) => {
                let least = bound.at(cell);
                *work += bound.take_work();
                least
            }
        }
    }
}

/// It takes every walk to be over open ground.
pub(super) struct OpenBound {
    entries: Vec<Entry>,
    /// For each block of cells asked about so far, the entries that can be the best in it.
    blocks: FxHashMap<Cell, Range<usize>>,
    shortlists: Vec<Entry>,
    weighed: u64,
}

/// Whether a way that takes a link could cost less than `walk`. `estimate` is of walking to the goal.
pub(in crate::nav) fn may_beat(
    hops: Hops<'_>,
    start: Cell,
    estimate: impl Fn(Cell) -> u64,
    walk: u64,
) -> bool {
    let to_first = hops.all().iter().map(|hop| cost::octile(start, hop.from)).min();
    to_first.is_some_and(|to_first| {
        to_first < walk
            && hops.all().iter().any(|hop| to_first + hops.cost(hop) + estimate(hop.to) < walk)
    })
}

impl OpenBound {
    /// `None` with no links. `estimate` is of walking from a cell to the goal.
    fn new(hops: Hops<'_>, start: Cell, estimate: impl Fn(Cell) -> u64) -> Option<Self> {
        if hops.all().is_empty() {
            return None;
        }
        // Each hop that is not settled: its start, its end, its cost, and the best from its end.
        let mut open: Vec<(Cell, Cell, u64, u64)> = hops
            .all()
            .iter()
            .map(|hop| (hop.from, hop.to, hops.cost(hop), estimate(hop.to)))
            .collect();
        let (mut entries, mut weighed) = (Vec::with_capacity(open.len()), open.len() as u64);
        let (mut from_start, mut frontier) = (estimate(start), 0);
        let total = |hop: &(Cell, Cell, u64, u64)| hop.2 + hop.3;
        let mut next = (0..open.len()).min_by_key(|&index| total(&open[index]));
        while let Some(index) = next.take() {
            frontier = total(&open[index]);
            // A link that is dearer than the whole way is seldom looked at, so a rough bound will do.
            if frontier > from_start + from_start / 4 || entries.len() == MOST_SETTLED_LINKS {
                break;
            }
            let entry = open.swap_remove(index).0;
            entries.push((entry, frontier));
            from_start = from_start.min(cost::octile(start, entry) + frontier);
            let mut least = u64::MAX;
            for (index, hop) in open.iter_mut().enumerate() {
                hop.3 = hop.3.min(cost::octile(hop.1, entry) + frontier);
                if total(hop) < least {
                    (least, next) = (total(hop), Some(index));
                }
            }
            weighed += open.len() as u64;
        }
        entries.extend(open.iter().map(|hop| (hop.0, total(hop).min(hop.2 + frontier))));
        Some(Self { entries, blocks: FxHashMap::default(), shortlists: Vec::new(), weighed })
    }

    /// The work since it was last asked.
    fn take_work(&mut self) -> u64 {
        let work = self.weighed / LINKS_PER_WORK;
        self.weighed %= LINKS_PER_WORK;
        work
    }

    /// In units.
    fn at(&mut self, cell: Cell) -> u64 {
        let Self { entries, blocks, shortlists, weighed } = self;
        let block = Cell::new(cell.x >> LINK_BLOCK_BITS, cell.y >> LINK_BLOCK_BITS);
        let by = |cell: Cell, entry: &Entry| cost::octile(cell, entry.0) + entry.1;
        let range = blocks.entry(block).or_insert_with(|| {
            let half = 1 << (LINK_BLOCK_BITS - 1);
            let middle =
                Cell::new(block.x << LINK_BLOCK_BITS | half, block.y << LINK_BLOCK_BITS | half);
            let best = entries.iter().map(|entry| by(middle, entry)).min().unwrap_or(INFINITE);
            let (first, most) = (shortlists.len(), best + 2 * half as u64 * DIAGONAL);
            shortlists.extend(entries.iter().filter(|entry| by(middle, entry) <= most));
            *weighed += 2 * entries.len() as u64;
            first..shortlists.len()
        });
        *weighed += range.len() as u64;
        shortlists[range.clone()].iter().map(|entry| by(cell, entry)).min().unwrap_or(INFINITE)
    }
}

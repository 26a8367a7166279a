//! The memory that searches share, and what they note in it about each cell.

use rustc_hash::FxHashMap;

use super::queue::BucketQueue;
use crate::map::Cell;
use crate::nav::cost::INFINITE;
use crate::nav::tables::layout::{RUN, TableLayout};

/// The best cost so far of a cell, with every direction in which it was reached at that cost.
/// It is stored as a bare word, which is zero for a cell not reached and higher for a lower cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::nav) struct CostLabel(u64);

impl CostLabel {
    /// It has changed since it was last expanded.
    const PENDING: u64 = 1 << 8;
    const COST_SHIFT: u32 = 9;

    #[inline]
    pub fn new(cost: u64, arrived: u8) -> Self {
        Self((INFINITE - cost) << Self::COST_SHIFT | Self::PENDING | u64::from(arrived))
    }

    #[inline]
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    #[inline]
    pub fn bits(self) -> u64 {
        self.0
    }

    #[inline]
    pub fn is_reached(self) -> bool {
        self.0 != 0
    }

    /// [`INFINITE`] if it is not reached.
    #[inline]
    pub fn cost(self) -> u64 {
        INFINITE - (self.0 >> Self::COST_SHIFT)
    }

    /// Empty for a start, and for a cell that was reached through a link.
    #[inline]
    pub fn arrived(self) -> u8 {
        self.0 as u8
    }

    #[inline]
    pub fn is_pending(self) -> bool {
        self.0 & Self::PENDING != 0
    }

    #[inline]
    pub fn expanded(self) -> Self {
        Self(self.0 & !Self::PENDING)
    }

    /// With the directions of an equally cheap label too.
    #[inline]
    pub fn tied(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Its tables are zero between searches, so the system backs only the pages that one has touched.
#[derive(Clone)]
pub(in crate::nav) struct SearchBuffers {
    pub labels: Vec<u64>,
    pub queue: BucketQueue,
    /// The cells that a path search has labelled.
    pub cells: Vec<u32>,
    /// The runs of cells that a fill has labelled, as a list and as a set.
    pub runs: Vec<u32>,
    pub in_runs: Vec<bool>,
    /// For each cell that was labelled through a link, the link's other cell and its cost in units.
    pub came_by: FxHashMap<Cell, (Cell, u64)>,
}

impl SearchBuffers {
    pub fn new(layout: &TableLayout) -> Self {
        Self {
            labels: vec![0; layout.len()],
            queue: BucketQueue::new(),
            cells: Vec::new(),
            runs: Vec::new(),
            in_runs: vec![false; layout.len() / RUN],
            came_by: FxHashMap::default(),
        }
    }

    /// Has the system back every page now, which would otherwise slow the first searches.
    pub fn touch(&mut self) {
        self.wipe();
        self.labels.iter_mut().step_by(512).for_each(|label| *label = std::hint::black_box(0));
    }

    /// Wipes what was labelled. A search does so before it starts too, in case a caller's closure
    /// unwound out of the last one.
    pub fn wipe(&mut self) {
        self.came_by.clear();
        for index in self.cells.drain(..) {
            self.labels[index as usize] = 0;
        }
        for run in self.runs.drain(..) {
            self.labels[run as usize * RUN..][..RUN].fill(0);
            self.in_runs[run as usize] = false;
        }
    }
}

//! The memory that searches share, and what they note in it about each cell.

use super::cost::ENDLESS;
use super::frame::{Frame, RUN};
use super::queue::Queue;

/// The best cost so far of a cell, with every direction in which it was reached at that cost.
/// Zero is a cell not reached, and a lower cost is a higher number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mark(pub u64);

impl Mark {
    /// It has changed since it was last expanded.
    const PENDING: u64 = 1 << 8;
    const COST_SHIFT: u32 = 9;

    #[inline]
    pub fn new(cost: u64, arrived: u8) -> Self {
        Self((ENDLESS - cost) << Self::COST_SHIFT | Self::PENDING | u64::from(arrived))
    }

    #[inline]
    pub fn is_reached(self) -> bool {
        self.0 != 0
    }

    /// [`ENDLESS`] if it is not reached.
    #[inline]
    pub fn cost(self) -> u64 {
        ENDLESS - (self.0 >> Self::COST_SHIFT)
    }

    /// Empty for a start.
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

    /// With the directions of an equally cheap mark too.
    #[inline]
    pub fn tied(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Its tables are zero between searches, so the system backs only the pages that one has touched.
#[derive(Clone)]
pub(super) struct Scratch {
    pub marks: Vec<u64>,
    pub queue: Queue,
    /// The cells that a path search has marked.
    pub cells: Vec<u32>,
    /// The runs of cells that a fill has marked, as a list and as a set.
    pub runs: Vec<u32>,
    pub in_runs: Vec<bool>,
}

impl Scratch {
    pub fn new(frame: &Frame) -> Self {
        Self {
            marks: vec![0; frame.len()],
            queue: Queue::new(),
            cells: Vec::new(),
            runs: Vec::new(),
            in_runs: vec![false; frame.len() / RUN],
        }
    }

    /// Wipes what was marked. A search does so before it starts too, in case a caller's closure
    /// unwound out of the last one.
    pub fn wipe(&mut self) {
        for index in self.cells.drain(..) {
            self.marks[index as usize] = 0;
        }
        for run in self.runs.drain(..) {
            self.marks[run as usize * RUN..][..RUN].fill(0);
            self.in_runs[run as usize] = false;
        }
    }
}

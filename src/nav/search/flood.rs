//! Dijkstra's search outwards from some cells, for fills, flow fields and landmarks.
//!
//! Like the path search it follows only diagonal-first paths, and it labels a whole scan at once
//! without queueing the cells on the way. A cheaper scan may come later and label them again.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::buffers::{CostLabel, SearchBuffers};
use super::graph::SearchGraph;
use super::queue::BucketQueue;
use crate::map::Cell;
use crate::nav::cost::{self, STRAIGHT};
use crate::nav::direction::{DIAGONALS, Dir, STRAIGHTS};
use crate::nav::tables::hops::Hops;
use crate::nav::tables::layout::{RUN, TableLayout};
use crate::nav::tuning::{FILL_BUCKET_BITS, LABELS_PER_WORK};

/// How far a flood may go.
#[derive(Clone, Copy)]
pub(in crate::nav) struct FloodLimits {
    /// In units.
    pub cost: u64,
    pub work: u64,
}

/// What a flood did. Its labels are left in the search buffers.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(in crate::nav) struct FloodOutcome {
    pub work: u64,
    /// Labels of this cost and above are not final, because the budget ran out.
    pub gave_up_at: Option<u64>,
}

/// Labels each cell with the cost of walking to it from the nearest seed, or if `INWARD`, from it to
/// the nearest seed. The two differ only in which cell of a step is paid for.
pub(in crate::nav) fn flood<const INWARD: bool, T: SearchGraph>(
    layout: &TableLayout,
    graph: T,
    hops: Hops<'_>,
    buffers: &mut SearchBuffers,
    seeds: &[usize],
    limits: FloodLimits,
) -> FloodOutcome {
    buffers.wipe();
    buffers.queue.restart(0);
    let SearchBuffers { labels, queue, runs, in_runs, came_by, .. } = buffers;
    let most = limits.cost;
    let mut flood =
        Flood { layout, graph, hops, labels, queue, runs, in_runs, came_by, most, effort: 0 };
    for &seed in seeds {
        flood.improve(seed, 0, 0, true);
    }
    let mut gave_up_at = None;
    while let Some(bucket) = flood.queue.advance() {
        if flood.effort / LABELS_PER_WORK > limits.work {
            gave_up_at = Some(bucket << FILL_BUCKET_BITS);
            break;
        }
        while let Some(index) = flood.queue.pop() {
            flood.expand::<INWARD>(index as usize);
        }
    }
    FloodOutcome { work: flood.effort / LABELS_PER_WORK, gave_up_at }
}

struct Flood<'a, T> {
    layout: &'a TableLayout,
    graph: T,
    hops: Hops<'a>,
    came_by: &'a mut FxHashMap<Cell, (Cell, u64)>,
    labels: &'a mut [u64],
    queue: &'a mut BucketQueue,
    runs: &'a mut Vec<u32>,
    in_runs: &'a mut [bool],
    /// The highest cost to label.
    most: u64,
    /// The work so far, counted in labels.
    effort: u64,
}

impl<T: SearchGraph> Flood<'_, T> {
    #[inline(always)]
    fn expand<const INWARD: bool>(&mut self, index: usize) {
        let label = CostLabel::from_bits(self.labels[index]);
        if !label.is_pending() {
            return;
        }
        self.labels[index] = label.expanded().bits();
        self.effort += T::WORK * LABELS_PER_WORK;
        let node = self.graph.node(index);
        let so_far = label.cost() + if INWARD { self.graph.cost(index) } else { 0 };
        if node.is_linked() {
            self.take_links::<INWARD>(self.layout.cell(index), so_far);
        }
        let onward = node.onward(label.arrived());
        'scans: for dir in Dir::each(onward & STRAIGHTS) {
            let (scan, mut next) = (node.scan(dir), self.layout.go(index, dir, 1));
            let (each, mut total) = (self.graph.cost(next), so_far + STRAIGHT);
            for _ in 1..scan.steps() {
                if !self.improve(next, total + if INWARD { 0 } else { each }, dir.bit(), false) {
                    continue 'scans;
                }
                next = self.layout.go(next, dir, 1);
                total += STRAIGHT + each;
            }
            total += if INWARD { 0 } else { self.graph.cost(next) };
            self.improve(next, total, dir.bit(), !scan.is_dead_end());
        }
        for dir in Dir::each(onward & DIAGONALS | node.ends()) {
            let next = self.layout.go(index, dir, 1);
            let total = so_far + cost::step(dir) + if INWARD { 0 } else { self.graph.cost(next) };
            self.improve(next, total, dir.bit(), node.ends() & dir.bit() == 0);
        }
    }

    /// From a link's other end the flood goes on in every direction, as from a seed.
    #[cold]
    fn take_links<const INWARD: bool>(&mut self, cell: Cell, so_far: u64) {
        let hops = self.hops;
        let back = hops.ending_at(cell).filter(|_| INWARD).map(|hop| (hop, hop.from));
        let forth = hops.starting_at(cell).filter(|_| !INWARD).map(|hop| (hop, hop.to));
        for (hop, other) in back.chain(forth) {
            let next = self.layout.index(other);
            let units = hops.cost(hop) + if INWARD { 0 } else { self.graph.cost(next) };
            if self.graph.node(next).is_open() && self.improve(next, so_far + units, 0, true) {
                self.came_by.insert(other, (cell, units));
            }
        }
    }

    /// Labels a cell if this is the cheapest way to it so far, and returns whether it is.
    /// Of several equal ways it keeps the first.
    #[inline(always)]
    fn improve(&mut self, index: usize, total: u64, arrived: u8, leads_on: bool) -> bool {
        if total >= CostLabel::from_bits(self.labels[index]).cost() || total > self.most {
            return false;
        }
        let label = CostLabel::new(total, arrived);
        self.labels[index] = if leads_on { label } else { label.expanded() }.bits();
        self.effort += 1;
        if !self.in_runs[index / RUN] {
            self.in_runs[index / RUN] = true;
            self.runs.push((index / RUN) as u32);
        }
        if leads_on {
            self.queue.push(total >> FILL_BUCKET_BITS, index as u32);
        }
        true
    }
}

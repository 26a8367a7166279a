//! The path search: A* that follows only diagonal-first paths and skips along straight lines.
//!
//! It keeps every direction in which a cell is reached at its best cost, and goes on until nothing
//! as cheap as the best path is left. So which of several equal paths it gives depends on the cells
//! alone, and not on the estimate or the order of the queue.

use super::buffers::{CostLabel, SearchBuffers};
use super::goal::GoalSet;
use super::graph::SearchGraph;
use super::landmarks::{Estimates, LandmarkBound};
use super::link_bound::LinkBound;
use super::path::{Path, Route, extend};
use crate::map::Cell;
use crate::nav::cost::{self, DIAGONAL, INFINITE, STRAIGHT};
use crate::nav::direction::{DIAGONALS, Dir, STRAIGHTS};
use crate::nav::tables::hops::Hops;
use crate::nav::tables::layout::TableLayout;
use crate::nav::tables::step_table::StepTable;
use crate::nav::tuning::{
    LINKS_PER_WORK, LONGEST_DIAGONAL_SCAN, PATH_BUCKET_BITS, RELAX_WORK, SCANNED_CELLS_PER_WORK,
};

pub(in crate::nav) struct AStar<'a, T, G> {
    layout: TableLayout,
    graph: T,
    goal: &'a G,
    buffers: &'a mut SearchBuffers,
    /// The cost and the cell of the cheapest end so far.
    best: (u64, Cell),
    /// A second estimate, which may be added at any time.
    bound: Option<LandmarkBound<'a>>,
    hops: Hops<'a>,
    /// The estimate for the ways that take a link. The others are for ways that take none.
    link_bound: Option<LinkBound<'a>>,
    work: u64,
}

impl<'a, T: SearchGraph, G: GoalSet> AStar<'a, T, G> {
    /// `work` is what the query has taken before the search.
    pub fn new(
        layout: TableLayout,
        graph: T,
        hops: Hops<'a>,
        goal: &'a G,
        buffers: &'a mut SearchBuffers,
        start: Cell,
        work: u64,
    ) -> Self {
        buffers.wipe();
        let (link_bound, best) = (LinkBound::rough(hops, goal), (INFINITE, start));
        let work = work + hops.all().len() as u64 / LINKS_PER_WORK;
        let mut search =
            Self { layout, graph, goal, buffers, best, bound: None, hops, link_bound, work };
        let bound = search.link_bound.as_mut();
        let by_link =
            bound.map_or(INFINITE, |it| it.at(start, layout.index(start), &mut search.work));
        search.buffers.queue.restart(goal.estimate(start).min(by_link) >> PATH_BUCKET_BITS);
        search.relax(start, CostLabel::new(0, 0));
        search
    }

    pub fn work(&self) -> u64 {
        self.work
    }

    /// Turns to the better estimates of a long search, which began at `start` on `table`.
    pub fn improve(&mut self, estimates: Option<Estimates<'a>>, table: &StepTable, start: Cell) {
        if let Some(Estimates { landmarks, .. }) = estimates {
            self.bound = Some(landmarks.bound(table, self.goal));
            self.work += self.goal.window().area() as u64;
        }
        let distances = estimates.and_then(|it| it.links);
        self.link_bound = LinkBound::close(self.hops, distances, start, self.goal, &mut self.work);
    }

    /// Searches until it is done, and returns true, or until its work is over `most_work`.
    pub fn run(&mut self, most_work: u64) -> bool {
        while let Some(bucket) = self.buffers.queue.advance()
            && bucket << PATH_BUCKET_BITS <= self.best.0
        {
            while let Some(packed) = self.buffers.queue.pop() {
                self.expand(Cell::new((packed & 0xFFFF) as i32, (packed >> 16) as i32));
                if self.work > most_work {
                    return false;
                }
            }
        }
        true
    }

    /// The outcome, given whether the search was `done`. Its labels are left in the buffers.
    pub fn finish(mut self, done: bool) -> Route {
        match self.best {
            _ if !done => Route::GaveUp,
            (INFINITE, _) => Route::Unreachable,
            (_, end) => Route::Found(self.trace(end)),
        }
    }

    #[inline(always)]
    fn expand(&mut self, cell: Cell) {
        let index = self.layout.index(cell);
        let label = CostLabel::from_bits(self.buffers.labels[index]);
        if !label.is_pending() {
            return;
        }
        self.buffers.labels[index] = label.expanded().bits();
        self.work += T::WORK;
        let (so_far, node) = (label.cost(), self.graph.node(index));
        let mut ends = 0;
        if self.goal.window().contains(cell) {
            if self.goal.contains(cell) {
                self.best = self.best.min((so_far, cell));
                return;
            }
            if node.is_end_only() && label.arrived() != 0 {
                return;
            }
            ends = node.ends();
        }
        if node.is_linked() {
            self.take_links(cell, so_far);
        }
        let onward = node.onward(label.arrived());
        for dir in Dir::each(onward & STRAIGHTS) {
            let scan = node.scan(dir);
            let steps = match self.goal.met_after(cell, dir) {
                Some(steps) if steps <= scan.steps() => steps,
                _ if scan.is_dead_end() => continue,
                _ => scan.steps(),
            };
            let each = STRAIGHT + self.graph.cost(self.layout.go(index, dir, 1));
            let last = STRAIGHT + self.graph.cost(self.layout.go(index, dir, steps));
            let total = so_far + each * (steps - 1) as u64 + last;
            self.relax(dir.go(cell, steps), CostLabel::new(total, dir.bit()));
        }
        for dir in Dir::each(onward & DIAGONALS) {
            if let Some(steps) = self.scan_diagonal(cell, index, dir) {
                let last = self.graph.cost(self.layout.go(index, dir, steps));
                let total = so_far + DIAGONAL * steps as u64 + last;
                self.relax(dir.go(cell, steps), CostLabel::new(total, dir.bit()));
            }
        }
        for dir in Dir::each(ends) {
            let next = dir.go(cell, 1);
            if self.goal.window().contains(next) {
                let total = so_far + cost::step(dir) + self.graph.cost(self.layout.index(next));
                self.relax(next, CostLabel::new(total, dir.bit()));
            }
        }
    }

    /// From a link's exit the search sets off in every direction, as from the start.
    #[cold]
    fn take_links(&mut self, cell: Cell, so_far: u64) {
        for hop in self.hops.starting_at(cell) {
            let exit = self.layout.index(hop.to);
            let units = self.hops.cost(hop) + self.graph.cost(exit);
            let is_cheaper =
                so_far + units < CostLabel::from_bits(self.buffers.labels[exit]).cost();
            if is_cheaper && self.graph.node(exit).is_open() {
                self.buffers.came_by.insert(hop.to, (cell, units));
                self.relax(hop.to, CostLabel::new(so_far + units, 0));
            }
        }
    }

    /// How many diagonal steps lead to a cell worth expanding, if any do.
    #[inline(always)]
    fn scan_diagonal(&mut self, from: Cell, mut index: usize, dir: Dir) -> Option<i32> {
        if !T::HAS_SCANS {
            return Some(1);
        }
        let most = self.goal.in_line_after(from, dir).min(LONGEST_DIAGONAL_SCAN);
        let mut steps = 1;
        let stop = loop {
            index = self.layout.go(index, dir, 1);
            let node = self.graph.node(index);
            if steps >= most || !node.is_skippable(dir) {
                break Some(steps);
            } else if node.moves() & dir.bit() == 0 {
                break None;
            }
            steps += 1;
        };
        self.work += steps as u64 / SCANNED_CELLS_PER_WORK;
        stop
    }

    /// Queues a cell, if this way to it is cheaper than the last or is as cheap and new.
    #[inline(always)]
    fn relax(&mut self, cell: Cell, mut label: CostLabel) {
        self.work += RELAX_WORK;
        let index = self.layout.index(cell);
        let old = CostLabel::from_bits(self.buffers.labels[index]);
        if !old.is_reached() {
            self.buffers.cells.push(index as u32);
        } else if label.cost() == old.cost() && label.arrived() & !old.arrived() != 0 {
            label = label.tied(old);
        } else if label.cost() >= old.cost() {
            return;
        }
        self.buffers.labels[index] = label.bits();
        let by_link = match &mut self.link_bound {
            Some(bound) => bound.at(cell, index, &mut self.work),
            None => INFINITE,
        };
        let mut left = self.goal.estimate(cell).min(by_link);
        if let Some(bound) = &self.bound
            && left < by_link
        {
            left = left.max(bound.at(index, self.graph.cost(index))).min(by_link);
        }
        let packed = (cell.y as u32) << 16 | cell.x as u32;
        self.buffers.queue.push((label.cost() + left) >> PATH_BUCKET_BITS, packed);
    }

    /// Goes back from the end, and through each link that was taken.
    fn trace(&mut self, end: Cell) -> Path {
        let (mut walk, mut later) = (self.trace_walk(end), Vec::new());
        while let Some((entry, units)) = self.buffers.came_by.remove(&walk.corners()[0]) {
            later.push((units, std::mem::replace(&mut walk, self.trace_walk(entry))));
        }
        later.into_iter().rev().fold(walk, |path, (units, walk)| path.then(units, walk))
    }

    /// Walks back to the start or to a link's exit, turning only where it must.
    fn trace_walk(&mut self, end: Cell) -> Path {
        let (mut corners, mut units) = (Vec::with_capacity(16), 0);
        let (mut cell, mut index) = (end, self.layout.index(end));
        let mut label = CostLabel::from_bits(self.buffers.labels[index]);
        while let Some(dir) = Dir::first(label.arrived()) {
            extend(&mut corners, cell);
            let mut left = label.cost();
            // An estimate that was too high can leave a cell on the way cheaper than it was when
            // the search passed through.
            while label.cost() > left || (label.cost() == left && label.arrived() & dir.bit() != 0)
            {
                let step = cost::step(dir) + self.graph.cost(index);
                left -= step;
                units += step;
                cell = dir.go(cell, -1);
                index = self.layout.go(index, dir, -1);
                label = CostLabel::from_bits(self.buffers.labels[index]);
            }
        }
        extend(&mut corners, cell);
        corners.reverse();
        Path::new(corners, units)
    }
}

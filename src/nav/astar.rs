//! The path search: A* that follows only diagonal-first paths and jumps along straight rays.
//!
//! It keeps every direction in which a cell is reached at its best cost, and goes on until nothing
//! as cheap as the best path is left. So which of several equal paths it gives depends on the cells
//! alone, and not on the estimate or the order of the queue.

use super::compass::{DIAGONALS, Dir, STRAIGHTS};
use super::cost::{self, DIAGONAL, ENDLESS, STRAIGHT};
use super::frame::Frame;
use super::landmarks::Bound;
use super::path::{Path, Route, extend};
use super::scratch::{Mark, Scratch};
use super::target::Target;
use super::terrain::Terrain;
use super::tuning::{GLANCES_PER_WORK, LONGEST_SLIDE, OFFER_WORK, PATH_BUCKET_BITS};
use crate::map::Cell;

pub(super) struct AStar<'a, T, G> {
    frame: Frame,
    terrain: T,
    target: &'a G,
    scratch: &'a mut Scratch,
    /// The cost and the cell of the cheapest end so far.
    best: (u64, Cell),
    /// A second estimate, which may be added at any time.
    pub bound: Option<Bound<'a>>,
    pub work: u64,
}

impl<'a, T: Terrain, G: Target> AStar<'a, T, G> {
    pub fn new(
        frame: Frame,
        terrain: T,
        target: &'a G,
        scratch: &'a mut Scratch,
        start: Cell,
    ) -> Self {
        scratch.wipe();
        scratch.queue.restart(target.estimate(start) >> PATH_BUCKET_BITS);
        let mut search =
            Self { frame, terrain, target, scratch, best: (ENDLESS, start), bound: None, work: 0 };
        search.offer(start, Mark::new(0, 0));
        search
    }

    /// Searches until it is done, which it says, or its work is over `most_work`.
    pub fn run(&mut self, most_work: u64) -> bool {
        while let Some(bucket) = self.scratch.queue.advance()
            && bucket << PATH_BUCKET_BITS <= self.best.0
        {
            while let Some(packed) = self.scratch.queue.pop() {
                self.expand(Cell::new((packed & 0xFFFF) as i32, (packed >> 16) as i32));
                if self.work > most_work {
                    return false;
                }
            }
        }
        true
    }

    /// The outcome, given whether the search was `done`.
    pub fn finish(mut self, done: bool) -> Route {
        let route = match self.best {
            _ if !done => Route::GaveUp,
            (ENDLESS, _) => Route::Unreachable,
            (_, end) => Route::Found(self.trace(end)),
        };
        self.scratch.wipe();
        route
    }

    #[inline(always)]
    fn expand(&mut self, cell: Cell) {
        let index = self.frame.index(cell);
        let mark = Mark(self.scratch.marks[index]);
        if !mark.is_pending() {
            return;
        }
        self.scratch.marks[index] = mark.expanded().0;
        self.work += T::WORK;
        let (so_far, spot) = (mark.cost(), self.terrain.spot(index));
        let mut ends = 0;
        if self.target.window().contains(cell) {
            if self.target.contains(cell) {
                self.best = self.best.min((so_far, cell));
                return;
            }
            if spot.is_end_only() && mark.arrived() != 0 {
                return;
            }
            ends = spot.ends;
        }
        let onward = spot.onward(mark.arrived());
        for dir in Dir::each(onward & STRAIGHTS) {
            let ray = spot.ray(dir);
            let steps = match self.target.met_after(cell, dir) {
                Some(steps) if steps <= ray.steps() => steps,
                _ if ray.is_dead_end() => continue,
                _ => ray.steps(),
            };
            let each = STRAIGHT + self.terrain.cost(self.frame.go(index, dir, 1));
            let last = STRAIGHT + self.terrain.cost(self.frame.go(index, dir, steps));
            let total = so_far + each * (steps - 1) as u64 + last;
            self.offer(dir.go(cell, steps), Mark::new(total, dir.bit()));
        }
        for dir in Dir::each(onward & DIAGONALS) {
            if let Some(steps) = self.slide(cell, index, dir) {
                let last = self.terrain.cost(self.frame.go(index, dir, steps));
                let total = so_far + DIAGONAL * steps as u64 + last;
                self.offer(dir.go(cell, steps), Mark::new(total, dir.bit()));
            }
        }
        for dir in Dir::each(ends) {
            let next = dir.go(cell, 1);
            if self.target.window().contains(next) {
                let total = so_far + cost::step(dir) + self.terrain.cost(self.frame.index(next));
                self.offer(next, Mark::new(total, dir.bit()));
            }
        }
    }

    /// How many diagonal steps lead to a cell worth expanding, if any do.
    #[inline(always)]
    fn slide(&mut self, from: Cell, mut index: usize, dir: Dir) -> Option<i32> {
        if !T::HAS_RAYS {
            return Some(1);
        }
        let most = self.target.in_line_after(from, dir).min(LONGEST_SLIDE);
        let mut steps = 1;
        let stop = loop {
            index = self.frame.go(index, dir, 1);
            let spot = self.terrain.spot(index);
            if steps >= most || !spot.is_dull(dir) {
                break Some(steps);
            } else if spot.moves & dir.bit() == 0 {
                break None;
            }
            steps += 1;
        };
        self.work += steps as u64 / GLANCES_PER_WORK;
        stop
    }

    /// Queues a cell, if this way to it is cheaper than the last or is as cheap and new.
    #[inline(always)]
    fn offer(&mut self, cell: Cell, mut mark: Mark) {
        self.work += OFFER_WORK;
        let index = self.frame.index(cell);
        let old = Mark(self.scratch.marks[index]);
        if !old.is_reached() {
            self.scratch.cells.push(index as u32);
        } else if mark.cost() == old.cost() && mark.arrived() & !old.arrived() != 0 {
            mark = mark.tied(old);
        } else if mark.cost() >= old.cost() {
            return;
        }
        self.scratch.marks[index] = mark.0;
        let bound =
            self.bound.as_ref().map_or(0, |bound| bound.at(index, self.terrain.cost(index)));
        let left = self.target.estimate(cell).max(bound);
        let packed = (cell.y as u32) << 16 | cell.x as u32;
        self.scratch.queue.push((mark.cost() + left) >> PATH_BUCKET_BITS, packed);
    }

    /// Walks back from the end, turning only where it must.
    fn trace(&mut self, end: Cell) -> Path {
        let mut path = Path { corners: Vec::with_capacity(16), units: 0 };
        let (mut cell, mut index) = (end, self.frame.index(end));
        let mut mark = Mark(self.scratch.marks[index]);
        while let Some(dir) = Dir::first(mark.arrived()) {
            extend(&mut path.corners, cell);
            let mut left = mark.cost();
            // An estimate that was too high can leave a cell on the way cheaper than it was when
            // the search passed through.
            while mark.cost() > left || (mark.cost() == left && mark.arrived() & dir.bit() != 0) {
                let step = cost::step(dir) + self.terrain.cost(index);
                (left, path.units) = (left - step, path.units + step);
                (cell, index) = (dir.go(cell, -1), self.frame.go(index, dir, -1));
                mark = Mark(self.scratch.marks[index]);
            }
        }
        extend(&mut path.corners, cell);
        path.corners.reverse();
        path
    }
}

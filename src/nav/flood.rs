//! Dijkstra's search outwards from some cells, for fills, flow fields and landmarks.
//!
//! Like the path search it follows only diagonal-first paths, and it marks a whole ray at once
//! without queueing the cells on the way. A cheaper ray may come later and mark them again.

use serde::{Deserialize, Serialize};

use super::compass::{DIAGONALS, Dir, STRAIGHTS};
use super::cost::{self, STRAIGHT};
use super::frame::{Frame, RUN};
use super::queue::Queue;
use super::scratch::{Mark, Scratch};
use super::terrain::Terrain;
use super::tuning::{FILL_BUCKET_BITS, MARKS_PER_WORK};

/// How far a flood may go.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// In units.
    pub cost: u64,
    pub work: u64,
}

/// What a flood did. Its marks are left in the scratch space.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tally {
    pub work: u64,
    /// Marks of this cost and above are not final, because the budget ran out.
    pub gave_up_at: Option<u64>,
}

/// Marks each cell with the cost of walking to it from the nearest seed, or if `INWARD`, from it to
/// the nearest seed. The two differ only in which cell of a step is paid for.
pub(super) fn flood<const INWARD: bool, T: Terrain>(
    frame: &Frame,
    terrain: T,
    scratch: &mut Scratch,
    seeds: &[usize],
    limits: Limits,
) -> Tally {
    scratch.wipe();
    scratch.queue.restart(0);
    let Scratch { marks, queue, runs, in_runs, .. } = scratch;
    let most = limits.cost;
    let mut flood = Flood { frame, terrain, marks, queue, runs, in_runs, most, effort: 0 };
    for &seed in seeds {
        flood.improve(seed, 0, 0, true);
    }
    let mut gave_up_at = None;
    while let Some(bucket) = flood.queue.advance() {
        if flood.effort / MARKS_PER_WORK > limits.work {
            gave_up_at = Some(bucket << FILL_BUCKET_BITS);
            break;
        }
        while let Some(index) = flood.queue.pop() {
            flood.expand::<INWARD>(index as usize);
        }
    }
    Tally { work: flood.effort / MARKS_PER_WORK, gave_up_at }
}

struct Flood<'a, T> {
    frame: &'a Frame,
    terrain: T,
    marks: &'a mut [u64],
    queue: &'a mut Queue,
    runs: &'a mut Vec<u32>,
    in_runs: &'a mut [bool],
    /// The highest cost to mark.
    most: u64,
    /// The work so far, counted in marks.
    effort: u64,
}

impl<T: Terrain> Flood<'_, T> {
    #[inline(always)]
    fn expand<const INWARD: bool>(&mut self, index: usize) {
        let mark = Mark(self.marks[index]);
        if !mark.is_pending() {
            return;
        }
        self.marks[index] = mark.expanded().0;
        self.effort += T::WORK * MARKS_PER_WORK;
        let spot = self.terrain.spot(index);
        let so_far = mark.cost() + if INWARD { self.terrain.cost(index) } else { 0 };
        let onward = spot.onward(mark.arrived());
        'rays: for dir in Dir::each(onward & STRAIGHTS) {
            let (ray, mut next) = (spot.ray(dir), self.frame.go(index, dir, 1));
            let (each, mut total) = (self.terrain.cost(next), so_far + STRAIGHT);
            for _ in 1..ray.steps() {
                if !self.improve(next, total + if INWARD { 0 } else { each }, dir.bit(), false) {
                    continue 'rays;
                }
                (next, total) = (self.frame.go(next, dir, 1), total + STRAIGHT + each);
            }
            total += if INWARD { 0 } else { self.terrain.cost(next) };
            self.improve(next, total, dir.bit(), !ray.is_dead_end());
        }
        for dir in Dir::each(onward & DIAGONALS | spot.ends) {
            let next = self.frame.go(index, dir, 1);
            let total = so_far + cost::step(dir) + if INWARD { 0 } else { self.terrain.cost(next) };
            self.improve(next, total, dir.bit(), spot.ends & dir.bit() == 0);
        }
    }

    /// Marks a cell if this is the cheapest way to it so far, and says so. Any one of several equal
    /// ways will do here.
    #[inline(always)]
    fn improve(&mut self, index: usize, total: u64, arrived: u8, leads_on: bool) -> bool {
        if total >= Mark(self.marks[index]).cost() || total > self.most {
            return false;
        }
        let mark = Mark::new(total, arrived);
        self.marks[index] = if leads_on { mark } else { mark.expanded() }.0;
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

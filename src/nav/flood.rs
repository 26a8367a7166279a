//! Dijkstra's search outwards from some cells, for fills, flow fields and landmarks.

use super::compass::Dir;
use super::cost;
use super::frame::{Frame, RUN};
use super::scratch::{Mark, Scratch};
use super::terrain::Terrain;
use super::tuning::FILL_BUCKET_BITS;

/// How far a flood may go.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// In units.
    pub cost: u64,
    pub work: u64,
}

/// What a flood did. Its marks are left in the scratch space.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tally {
    pub reached: usize,
    pub work: u64,
    /// Marks of this cost and above are not final, because the budget ran out.
    pub gave_up_at: Option<u64>,
}

/// Marks each cell with the cost of walking to it from the nearest seed, or if `INWARD`, from it to
/// the nearest seed. The two differ only in which cell of a step is paid for.
pub(super) fn flood<const INWARD: bool, T: Terrain>(
    frame: &Frame,
    mut terrain: T,
    scratch: &mut Scratch,
    seeds: &[usize],
    limits: Limits,
) -> Tally {
    scratch.wipe();
    scratch.queue.restart(0);
    let Scratch { marks, queue, runs, in_runs, .. } = scratch;
    let mut note = |index: usize| {
        if !std::mem::replace(&mut in_runs[index / RUN], true) {
            runs.push((index / RUN) as u32);
        }
    };
    for &seed in seeds {
        marks[seed] = Mark::new(0, 0).0;
        note(seed);
        queue.push(0, seed as u32);
    }
    let mut tally = Tally::default();
    while let Some(bucket) = queue.advance() {
        if tally.reached as u64 * T::WORK > limits.work {
            tally.gave_up_at = Some(bucket << FILL_BUCKET_BITS);
            break;
        }
        while let Some(index) = queue.pop() {
            let index = index as usize;
            let mark = Mark(marks[index]);
            if !mark.is_pending() {
                continue;
            }
            marks[index] = mark.expanded().0;
            tally.reached += 1;
            let spot = terrain.spot(index);
            if spot.is_end_only() && mark.arrived() != 0 {
                continue;
            }
            let so_far = mark.cost() + if INWARD { terrain.cost(index) } else { 0 };
            for dir in Dir::each(spot.onward(mark.arrived()) | spot.ends) {
                let next = frame.go(index, dir, 1);
                let total = so_far + cost::step(dir) + if INWARD { 0 } else { terrain.cost(next) };
                let (old, new) = (Mark(marks[next]), Mark::new(total, dir.bit()));
                if total < old.cost() && total <= limits.cost {
                    marks[next] = new.0;
                    note(next);
                    queue.push(total >> FILL_BUCKET_BITS, next as u32);
                } else if total == old.cost() {
                    marks[next] = old.tied(new).0;
                }
            }
        }
    }
    tally.work = tally.reached as u64 * T::WORK;
    tally
}

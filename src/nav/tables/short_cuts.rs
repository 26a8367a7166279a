//! The cheapest way through links between any two cells, if all the ground were open. Where it does
//! prove to be open, that is the answer to a query, with no search.

use smallvec::SmallVec;

use super::hops::{Hop, Hops};
use crate::map::Cell;
use crate::nav::cost;
use crate::nav::tuning::{MOST_SHORT_CUT_BLOCKS, MOST_SHORT_CUT_HOPS};
use crate::nav::window::Window;

/// In units: dearer than any walk over open ground, and three of them fit an `i32`.
const FAR: i32 = 1 << 29;

/// The bits of an entry of a block's list that number a hop. The rest is a distance in units.
const HOP_MASK: u32 = MOST_SHORT_CUT_HOPS as u32 - 1;

/// Hops are numbered as in [`Hops::all`]. Each matrix has a row for each first hop, and a column
/// for each last one.
#[derive(Clone)]
pub(in crate::nav) struct ShortCuts {
    /// The cost from the entry of the first to the exit of the last, in units.
    costs: Vec<i32>,
    /// The hop that follows the first.
    next: Vec<u8>,
    /// The base 2 logarithm of a block's side, and the blocks in a row.
    block_bits: u32,
    across: usize,
    /// For each block, every hop with its entry's distance from there, nearest first.
    by_entry: Vec<u32>,
    /// The same for its exit.
    by_exit: Vec<u32>,
}

impl ShortCuts {
    /// Whether there can be a table for these hops. One serves a single speed, so links that take
    /// time have it only at the usual one.
    pub fn suit(hops: Hops<'_>) -> bool {
        hops.has_usual_costs() && (1..=MOST_SHORT_CUT_HOPS).contains(&hops.all().len())
    }

    /// `all` is the whole grid.
    pub fn new(hops: Hops<'_>, all: Window) -> Self {
        let side = all.width().max(all.height()).div_ceil(MOST_SHORT_CUT_BLOCKS);
        let side = side.next_power_of_two();
        let across = all.width().div_ceil(side);
        let lists = |end: fn(&Hop) -> Cell| {
            let mut lists = Vec::new();
            for block in 0..across * all.height().div_ceil(side) {
                let [x, y] = [block % across, block / across].map(|it| (it * side) as i32);
                let block = Window::at(Cell::new(x, y)).grown(0, side as i32 - 1);
                let distance = |cell| cost::octile(cell, block.nearest(cell)) as u32 & !HOP_MASK;
                let first = lists.len();
                lists.extend(hops.all().iter().zip(0..).map(|(hop, it)| distance(end(hop)) | it));
                lists[first..].sort_unstable();
            }
            lists
        };
        let (costs, next) = all_pairs(hops);
        let (by_entry, by_exit) = (lists(|hop| hop.from), lists(|hop| hop.to));
        Self { costs, next, block_bits: side.ilog2(), across, by_entry, by_exit }
    }

    /// The hops of the cheapest way, in order. There are none if a walk is as cheap.
    #[inline]
    pub fn between<'a>(
        &'a self,
        hops: Hops<'a>,
        from: Cell,
        to: Cell,
    ) -> impl Iterator<Item = &'a Hop> {
        let (hops, ends) = (hops.all(), self.first_and_last(hops.all(), from, to));
        let onward = move |&(hop, last): &(usize, usize)| {
            (hop != last).then(|| (usize::from(self.next[hop * hops.len() + last]), last))
        };
        std::iter::successors(ends, onward).map(move |(hop, _)| &hops[hop])
    }

    fn first_and_last(&self, hops: &[Hop], from: Cell, to: Cell) -> Option<(usize, usize)> {
        let list = |cell: Cell| {
            let [x, y] = [cell.x, cell.y].map(|it| it as usize >> self.block_bits);
            let first = (y * self.across + x) * hops.len();
            first..first + hops.len()
        };
        let split = |&entry: &u32| ((entry & !HOP_MASK) as i32, (entry & HOP_MASK) as usize);
        let (firsts, lasts) = (&self.by_entry[list(from)], &self.by_exit[list(to)]);
        let (mut best, mut found) = (cost::octile(from, to) as i32, None);
        let nearest_exit = split(&lasts[0]).0;
        // The walk to the goal from each exit that has been near enough so far.
        let mut after = SmallVec::<[i32; 64]>::new();
        for (least, first) in firsts.iter().map(split) {
            if least + nearest_exit >= best {
                break;
            }
            let before = cost::octile(from, hops[first].from) as i32;
            let costs = &self.costs[first * hops.len()..][..hops.len()];
            for (place, (least, last)) in lasts.iter().map(split).enumerate() {
                if before + least >= best {
                    break;
                } else if place == after.len() {
                    after.push(cost::octile(hops[last].to, to) as i32);
                }
                let total = before + costs[last] + after[place];
                if total < best {
                    (best, found) = (total, Some((first, last)));
                }
            }
        }
        found
    }
}

/// [`ShortCuts::costs`] and [`ShortCuts::next`], by the method of Floyd and Warshall.
fn all_pairs(hops: Hops<'_>) -> (Vec<i32>, Vec<u8>) {
    let (all, count) = (hops.all(), hops.all().len());
    let own: Vec<i32> = all.iter().map(|hop| hops.cost(hop).min(FAR as u64) as i32).collect();
    // From the exit of the first to the entry of the last.
    let mut gaps: Vec<i32> = Vec::with_capacity(count * count);
    for first in all {
        gaps.extend(all.iter().map(|last| cost::octile(first.to, last.from) as i32));
    }
    let mut next: Vec<u8> = (0..count * count).map(|pair| (pair % count) as u8).collect();
    for middle in 0..count {
        let onward = gaps[middle * count..][..count].to_vec();
        for (gaps, next) in gaps.chunks_mut(count).zip(next.chunks_mut(count)) {
            let (through, step) = (gaps[middle] + own[middle], next[middle]);
            for ((gap, next), onward) in gaps.iter_mut().zip(next).zip(&onward) {
                *next = if through + onward < *gap { step } else { *next };
                *gap = (*gap).min(through + onward);
            }
        }
    }
    for (pair, gap) in gaps.iter_mut().enumerate() {
        let (first, last) = (pair / count, pair % count);
        *gap = if first == last { own[first] } else { own[first] + *gap + own[last] };
    }
    (gaps, next)
}

//! How far it is on foot from each end of a link to every part of the map. Among walls, that tells a
//! search which links are worth walking to.
//!
//! They are measured on the same ground as the [landmarks](super::landmarks), and are set aside with
//! them. A distance leaves out the cost of the cell at either end, which makes it the same both ways.

use std::ops::Range;

use super::buffers::{CostLabel, SearchBuffers};
use super::flood::{FloodLimits, flood};
use super::goal::GoalSet;
use crate::map::Cell;
use crate::nav::cost::{self, INFINITE};
use crate::nav::regions::union_find::{number, unite};
use crate::nav::tables::hops::Hops;
use crate::nav::tables::layout::RUN;
use crate::nav::tables::step_table::StepTable;
use crate::nav::tuning::{
    LEAST_LINK_FILL_SHARE, LINK_DISTANCE_BITS, LINK_PIECE_SIDE, MOST_LINK_DISTANCES,
    WHOLE_LINK_FILLS,
};
use crate::nav::window::Window;

/// In units shifted right by [`LINK_DISTANCE_BITS`], and never too high. It is signed since every
/// x86-64 has the vector instructions for that.
type Distance = i16;

fn shortened(units: u64) -> Distance {
    (units >> LINK_DISTANCE_BITS).try_into().unwrap_or(Distance::MAX)
}

#[derive(Clone, Copy)]
struct End {
    cell: Cell,
    /// How far its fill went. Whatever that did not reach is at least so far off.
    radius: Distance,
}

/// Both matrices have a column for each of `ends`.
#[derive(Clone)]
pub(in crate::nav) struct LinkDistances {
    ground: StepTable,
    /// For each cell, its piece: the cells of one small block that are joined within that block.
    pieces: Vec<u32>,
    /// The first cell of each piece.
    firsts: Vec<Cell>,
    /// Each fill covers about one part in so many of the map.
    share: u64,
    /// Those of links that have gone stay for a while, since a door on one may soon open again.
    ends: Vec<End>,
    /// A row for each piece, with its nearest cell's distance, and a row for each end.
    by_piece: Vec<Distance>,
    by_end: Vec<Distance>,
    /// The hops that it was last given, in the order of [`Hops::by_end`]: their two cells, and the
    /// column of each one's entry.
    hops: Vec<([Cell; 2], usize)>,
    /// For each end, those of `hops` that come out there.
    arrivals: Vec<Range<usize>>,
}

impl LinkDistances {
    /// With no ends yet. `ground` has no links marked in it.
    pub fn new(ground: StepTable) -> Self {
        let layout = *ground.layout();
        // The last set has every blocked cell, and the padding.
        let mut sets: Vec<u32> = (0..=layout.len() as u32).collect();
        for index in 0..layout.len() {
            let is_open = |index: usize| ground.nodes()[index].is_open();
            if !is_open(index) {
                unite(&mut sets, index as u32, layout.len() as u32);
                continue;
            }
            let Cell { x, y } = layout.cell(index);
            for (along, back) in [(x, 1), (y, layout.stride())] {
                if along % LINK_PIECE_SIDE > 0 && is_open(index - back) {
                    unite(&mut sets, index as u32, (index - back) as u32);
                }
            }
        }
        let mut firsts = Vec::with_capacity(number(&mut sets) as usize);
        for (index, &piece) in sets.iter().enumerate() {
            firsts.extend((piece as usize == firsts.len()).then(|| layout.cell(index)));
        }
        let (ends, by_piece, by_end, hops, arrivals) = Default::default();
        Self { ground, pieces: sets, firsts, share: 1, ends, by_piece, by_end, hops, arrivals }
    }

    /// Measures the ends that `hops` has and it lacks. `None` if they would take too much memory.
    /// The more links there have been, the nearer the next one is, and the less far a fill goes.
    pub fn fitted_to(&mut self, hops: Hops<'_>, last_link_id: u32) -> Option<&Self> {
        if self.firsts.len() * hops.all().len() > MOST_LINK_DISTANCES {
            return None;
        }
        let share = u64::from(last_link_id).next_power_of_two() / WHOLE_LINK_FILLS;
        let share = share.clamp(1, LEAST_LINK_FILL_SHARE);
        let cells = || hops.by_end().iter().map(|hop| [hop.from, hop.to]);
        if share == self.share && cells().eq(self.hops.iter().map(|hop| hop.0)) {
            return Some(self);
        }
        let mut wanted: Vec<Cell> = cells().flatten().collect();
        wanted.sort_unstable();
        wanted.dedup();
        if std::mem::replace(&mut self.share, share) != share {
            self.ends.clear();
        }
        self.add_ends(&wanted);
        let mut columns: Vec<(Cell, usize)> = self.ends.iter().map(|it| it.cell).zip(0..).collect();
        columns.sort_unstable();
        let column = |cell| columns[columns.partition_point(|it| it.0 < cell)].1;
        self.hops = cells().map(|ends| (ends, column(ends[0]))).collect();
        let arrivals = |end: &End| {
            self.hops.partition_point(|hop| hop.0[1] < end.cell)
                ..self.hops.partition_point(|hop| hop.0[1] <= end.cell)
        };
        self.arrivals = self.ends.iter().map(arrivals).collect();
        Some(self)
    }

    /// Adds those of the sorted `wanted` that it lacks, and if there are any, drops the others.
    fn add_ends(&mut self, wanted: &[Cell]) {
        let is_new = |cell: &Cell| self.ends.iter().all(|end| end.cell != *cell);
        let added: Vec<Cell> = wanted.iter().copied().filter(is_new).collect();
        if added.is_empty() {
            return;
        }
        let is_kept = |&column: &usize| wanted.binary_search(&self.ends[column].cell).is_ok();
        let (old_width, width) = (self.ends.len(), wanted.len());
        let kept: Vec<usize> = (0..old_width).filter(is_kept).collect();
        let widened = |old: &[Distance], rows: &mut dyn Iterator<Item = usize>, height: usize| {
            let mut new = vec![0; height * width];
            for (row, new) in rows.zip(new.chunks_mut(width)) {
                new.iter_mut()
                    .zip(&kept)
                    .for_each(|(it, column)| *it = old[row * old_width + column]);
            }
            new
        };
        self.by_piece = widened(&self.by_piece, &mut (0..self.firsts.len()), self.firsts.len());
        self.by_end = widened(&self.by_end, &mut kept.iter().copied(), width);
        self.ends = kept.iter().map(|&column| self.ends[column]).collect();
        let mut buffers = SearchBuffers::new(self.ground.layout());
        added.into_iter().for_each(|cell| self.measure(cell, width, &mut buffers));
    }

    /// Adds an end to matrices of `width` columns. No figure depends on which ends came before it.
    fn measure(&mut self, cell: Cell, width: usize, buffers: &mut SearchBuffers) {
        let (layout, column) = (self.ground.layout(), self.ends.len());
        // A fill of a whole map takes about half a unit of work for each cell.
        let work = layout.all().area() as u64 / 2 / self.share;
        let limits = FloodLimits { cost: INFINITE, work: if self.share > 1 { work } else { !0 } };
        let seeds = [layout.index(cell)];
        let outcome = flood::<true, _>(layout, &self.ground, Hops::NONE, buffers, &seeds, limits);
        let apart = |units: u64| shortened(units.saturating_sub(self.ground.cost(seeds[0]).into()));
        let radius = apart(outcome.gave_up_at.unwrap_or(INFINITE));
        let distance = |index: usize| apart(CostLabel::from_bits(buffers.labels[index]).cost());
        let mut nearest = vec![radius; self.firsts.len()];
        for index in buffers.runs.iter().flat_map(|&run| (run as usize * RUN..).take(RUN)) {
            let nearest = &mut nearest[self.pieces[index] as usize];
            *nearest = distance(index).min(*nearest);
        }
        for ((row, first), walked) in self.by_piece.chunks_mut(width).zip(&self.firsts).zip(nearest)
        {
            let corner = first.offset(-first.x % LINK_PIECE_SIDE, -first.y % LINK_PIECE_SIDE);
            let block = Window::at(corner).grown(0, LINK_PIECE_SIDE - 1);
            row[column] = walked.max(shortened(cost::octile(cell, block.nearest(cell))));
        }
        self.ends.push(End { cell, radius });
        for (other, end) in self.ends.iter().enumerate() {
            let walked = distance(layout.index(end.cell)).min(radius).min(end.radius);
            let least = walked.max(shortened(cost::octile(cell, end.cell)));
            self.by_end[column * width + other] = least;
            self.by_end[other * width + column] = least;
        }
    }

    #[inline]
    fn row(&self, piece: u32) -> &[Distance] {
        &self.by_piece[piece as usize * self.ends.len()..][..self.ends.len()]
    }

    /// Searches the ends, nearest first, back from the goal. `hops` are those that it was fitted to.
    /// The result comes with its work, as a number of rows read.
    pub fn bound(
        &self,
        hops: Hops<'_>,
        start: Cell,
        goal: &impl GoalSet,
    ) -> (MeasuredBound<'_>, u64) {
        let (layout, width) = (self.ground.layout(), self.ends.len());
        let piece = |cell| self.pieces[layout.index(cell)];
        let is_goal = |&cell: &Cell| goal.contains(cell) && self.ground.node_at(cell).is_open();
        let mut goals: Vec<u32> = goal.window().cells().filter(is_goal).map(piece).collect();
        goals.sort_unstable();
        goals.dedup();
        // From each end to the goal: by any way, and by a way that begins with a hop from there.
        let (mut onward, mut by_hop) = (vec![Distance::MAX; width], vec![Distance::MAX; width]);
        goals.iter().for_each(|&piece| lower(&mut onward, self.row(piece), 0));
        // The distance with which each end's hops were last followed. A lower one makes it open.
        let unused = |hops: &Range<usize>| if hops.is_empty() { 0 } else { Distance::MAX };
        let mut followed: Vec<Distance> = self.arrivals.iter().map(unused).collect();
        let (to_entries, mut from_start) = (self.row(piece(start)), Distance::MAX);
        let (mut rows, mut open, mut batch) = (goals.len() as u64, vec![0; width], vec![0; width]);
        loop {
            // The sign makes a mask, since a branch would keep this from using vector instructions.
            for ((open, &it), &last) in open.iter_mut().zip(&onward).zip(&followed) {
                *open = it | (!((it - last) >> 15) & Distance::MAX);
            }
            let least = open.iter().copied().fold(Distance::MAX, Distance::min);
            // A link that is dearer than the whole way is seldom looked at, so a rough bound will do.
            let enough = from_start.saturating_add(from_start / 8 + 1);
            if least >= enough {
                for (_, entry) in &self.hops {
                    by_hop[*entry] = by_hop[*entry].min(least);
                }
                return (MeasuredBound { distances: self, by_hop, last: (u32::MAX, 0) }, rows);
            }
            // Finding the nearest end costs more than following it, so those nearly as near go too.
            let (limit, mut count) = (least.saturating_add(least / 4 + 1).min(enough), 0);
            for (end, &distance) in open.iter().enumerate() {
                batch[count] = end;
                count += usize::from(distance < limit);
            }
            for &end in &batch[..count] {
                // Not its latest distance, or the order of the columns would change the work.
                followed[end] = open[end];
                for place in self.arrivals[end].clone() {
                    let (entry, hop) = (self.hops[place].1, &hops.by_end()[place]);
                    let total = followed[end].saturating_add(shortened(hops.cost(hop)));
                    by_hop[entry] = by_hop[entry].min(total);
                    from_start = from_start.min(total.saturating_add(to_entries[entry]));
                    lower(&mut onward, &self.by_end[entry * width..][..width], total);
                    rows += 1;
                }
            }
            // Picking out a batch takes as long as reading about so many.
            rows += 8;
        }
    }
}

/// Lowers each of `best` to `then` more than its distance in `row`.
#[inline]
fn lower(best: &mut [Distance], row: &[Distance], then: Distance) {
    best.iter_mut().zip(row).for_each(|(best, it)| *best = it.saturating_add(then).min(*best));
}

/// What the distances know of one goal.
pub(in crate::nav) struct MeasuredBound<'a> {
    distances: &'a LinkDistances,
    /// For each end, the least that it costs from there to the goal through one of its links.
    by_hop: Vec<Distance>,
    /// The last piece asked about, and the answer.
    last: (u32, u64),
}

impl MeasuredBound<'_> {
    /// The least that a way through a link can cost from a cell, in units.
    #[inline]
    pub fn at(&mut self, index: usize) -> u64 {
        let piece = self.distances.pieces[index];
        if piece != self.last.0 {
            let totals = self.distances.row(piece).iter().zip(&self.by_hop);
            let least = totals.fold(Distance::MAX, |best, (a, &b)| best.min(a.saturating_add(b)));
            self.last = (piece, (least as u64) << LINK_DISTANCE_BITS);
        }
        self.last.1
    }
}

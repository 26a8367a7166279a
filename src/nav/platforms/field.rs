//! The cost from each section to one goal, shared by all who head there.
//!
//! It is a search backwards from the goal, which goes only as far as it has been asked about. An
//! answer does not depend on how far that is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::graph::{Arrival, BlockId, Graph, MoveId, SectionId};
use super::tiles::Tiles;

/// The part of a cost by which another must be lower for rounding not to be the cause.
const MARGIN: f32 = 1e-5;

/// A move with the cost from the body's place to the goal, or none if there is no way.
pub(super) type Next = Option<(MoveId, f32)>;

/// A move out of a section, and the cost to the goal from its start.
#[derive(Clone, Copy, Debug)]
struct Exit {
    index: u16,
    x: f32,
    cost: f32,
}

impl Exit {
    /// The cost by it from an x on its section.
    fn cost_from(self, x: f32, rate: f32) -> f32 {
        self.cost + (self.x - x).abs() * rate
    }

    /// Whether a body at the start of `other` does better to walk to this one.
    fn beats(self, other: Self, rate: f32) -> bool {
        self.cost_from(other.x, rate) < other.cost * (1.0 - MARGIN)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Field {
    goal: (SectionId, f32),
    /// Those of each section that no other beats. Costs below the queue's least are final.
    exits: FxHashMap<SectionId, SmallVec<[Exit; 2]>>,
    /// The bits of a positive float sort as it does.
    queue: BinaryHeap<Reverse<(u32, MoveId)>>,
    /// The section of each move whose cost is final, with that cost, cheapest first. Each is one *step*
    /// of the search.
    reached: Vec<(SectionId, f32)>,
    /// The least and the greatest row and block along of those.
    extent: [BlockId; 2],
}

impl Field {
    /// Towards an x on a section.
    pub fn new(graph: &Graph, tiles: Tiles<'_>, goal: (SectionId, f32)) -> Self {
        let (exits, queue) = Default::default();
        let reached = vec![(goal.0, 0.0)];
        let mut field = Self { goal, exits, queue, reached, extent: [goal.0.0; 2] };
        field.relax(graph, tiles, goal, 0.0);
        field
    }

    pub fn goal(&self) -> (SectionId, f32) {
        self.goal
    }

    /// Sections from which the goal can be reached, with repeats. After [`Self::next`] has found
    /// no way, these are all of them.
    pub fn reached(&self) -> impl ExactSizeIterator<Item = SectionId> {
        self.reached.iter().map(|it| it.0)
    }

    /// The steps that a new field would take to give an answer that this one has given.
    pub fn steps_for(&self, answer: Next) -> usize {
        self.reached.partition_point(|it| answer.is_none_or(|(_, cost)| it.1 <= cost))
    }

    /// Whether the search may have read a block's sections, or the moves that end in it.
    pub fn may_have_read(&self, (row, along): BlockId) -> bool {
        let [first, last] = self.extent;
        (first.0..=last.0).contains(&row) && (first.1 - 1..=last.1 + 1).contains(&along)
    }

    /// The best move from an x on a section.
    pub fn next(&mut self, graph: &Graph, tiles: Tiles<'_>, from: (SectionId, f32)) -> Next {
        self.next_within(graph, tiles, from, usize::MAX).flatten()
    }

    /// The same, or `None` if it stops short once it has taken over `most` steps in all.
    pub fn next_within(
        &mut self,
        graph: &Graph,
        tiles: Tiles<'_>,
        (section, x): (SectionId, f32),
        most: usize,
    ) -> Option<Next> {
        let rate = graph.section(section).rate;
        let best_known = |field: &Self| {
            let exits = field.exits.get(&section)?.iter();
            let priced = exits.map(|it| ((section, it.index), it.cost_from(x, rate)));
            priced.min_by_key(|&((_, index), cost)| (cost.to_bits(), index))
        };
        let mut best = best_known(self);
        while let Some(&Reverse((bits, id))) = self.queue.peek() {
            if best.is_some_and(|(_, cost)| cost.to_bits() < bits) {
                break;
            } else if self.reached.len() > most {
                return None;
            }
            self.queue.pop();
            let is_it = |it: &&Exit| it.index == id.1 && it.cost.to_bits() == bits;
            if let Some(&exit) = self.exits[&id.0].iter().find(is_it) {
                self.reached.push((id.0, exit.cost));
                let ([first, last], (row, along)) = (self.extent, id.0.0);
                self.extent =
                    [(first.0.min(row), first.1.min(along)), (last.0.max(row), last.1.max(along))];
                self.relax(graph, tiles, (id.0, exit.x), exit.cost);
                if id.0 == section {
                    best = best_known(self);
                }
            }
        }
        Some(best)
    }

    /// Prices the moves that end on a section, given the cost onwards from an x on it.
    fn relax(
        &mut self,
        graph: &Graph,
        tiles: Tiles<'_>,
        (section, x): (SectionId, f32),
        onward: f32,
    ) {
        let rate = graph.section(section).rate;
        for arrival in graph.arrivals(tiles, section) {
            // Each move must cost something, however large the sum, or a route could go round.
            let cost = (arrival.cost + (arrival.x - x).abs() * rate + onward).max(onward.next_up());
            self.offer(arrival, cost);
        }
    }

    fn offer(&mut self, Arrival { id, start, rate, .. }: Arrival, cost: f32) {
        let (new, exits) =
            (Exit { index: id.1, x: start, cost }, self.exits.entry(id.0).or_default());
        if !exits.iter().any(|it| it.beats(new, rate) || (it.index == new.index && it.cost <= cost))
        {
            exits.retain(|it| it.index != new.index && !new.beats(*it, rate));
            exits.push(new);
            self.queue.push(Reverse((cost.to_bits(), id)));
        }
    }
}

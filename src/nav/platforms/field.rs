//! The cost from each move to one goal, shared by all who head there.
//!
//! It is a search backwards from the goal, which goes only as far as it has been asked about. An
//! answer does not depend on how far that is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::graph::{BlockId, Graph, MoveId, SectionId};
use super::survey::Section;
use super::tiles::Tiles;

#[derive(Clone, Debug)]
pub(super) struct Field {
    goal: (SectionId, f32),
    /// From the start of each move. Those below the queue's least are final.
    costs: FxHashMap<MoveId, f32>,
    /// The bits of a positive float sort as it does.
    queue: BinaryHeap<Reverse<(u32, MoveId)>>,
    /// The section of each move whose cost is final, cheapest first.
    reached: Vec<SectionId>,
    /// The least and the greatest row and block along of those.
    extent: [BlockId; 2],
}

impl Field {
    /// Towards an x on a section.
    pub fn new(graph: &Graph, tiles: Tiles<'_>, goal: (SectionId, f32)) -> Self {
        let (costs, queue) = Default::default();
        let mut field = Self { goal, costs, queue, reached: vec![goal.0], extent: [goal.0.0; 2] };
        field.relax(graph, tiles, goal, 0.0);
        field
    }

    pub fn goal(&self) -> (SectionId, f32) {
        self.goal
    }

    /// Sections from which the goal can be reached, with repeats. After [`Self::next`] has found
    /// no way, these are all of them.
    pub fn reached(&self) -> &[SectionId] {
        &self.reached
    }

    /// Whether the search may have read a block's sections, or the moves that end in it.
    pub fn may_have_read(&self, (row, along): BlockId) -> bool {
        let [first, last] = self.extent;
        (first.0..=last.0).contains(&row) && (first.1 - 1..=last.1 + 1).contains(&along)
    }

    /// The best move from an x on a section, and the cost from there to the goal.
    pub fn next(
        &mut self,
        graph: &Graph,
        tiles: Tiles<'_>,
        (section, x): (SectionId, f32),
    ) -> Option<(MoveId, f32)> {
        let Section { moves, rate, .. } = graph.section(section);
        let best_known = |costs: &FxHashMap<MoveId, f32>| {
            let priced = moves.iter().zip(0..).filter_map(|(it, index)| {
                Some((
                    (section, index),
                    costs.get(&(section, index))? + (it.from.x - x).abs() * rate,
                ))
            });
            priced.min_by_key(|(_, cost)| cost.to_bits())
        };
        let mut best = best_known(&self.costs);
        while let Some(&Reverse((bits, id))) = self.queue.peek() {
            if best.is_some_and(|(_, cost)| cost.to_bits() < bits) {
                break;
            }
            self.queue.pop();
            if self.costs[&id].to_bits() == bits {
                self.reached.push(id.0);
                let ([first, last], (row, along)) = (self.extent, id.0.0);
                self.extent =
                    [(first.0.min(row), first.1.min(along)), (last.0.max(row), last.1.max(along))];
                self.relax(graph, tiles, (id.0, graph.get(id).from.x), f32::from_bits(bits));
                if id.0 == section {
                    best = best_known(&self.costs);
                }
            }
        }
        best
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
            let known = self.costs.entry(arrival.id).or_insert(f32::INFINITY);
            if cost < *known {
                *known = cost;
                self.queue.push(Reverse((cost.to_bits(), arrival.id)));
            }
        }
    }
}

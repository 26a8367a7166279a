//! The cost from each section to one goal, shared by all who head there.
//!
//! It is a search backwards from the goal, which goes only as far as it has been asked about. An
//! answer does not depend on how far that is.

use super::chunk::NodeId;
use super::labels::{Label, Labels, NO_LABEL};
use super::{Chunks, Ends, Hierarchy};
use crate::nav::platforms::graph::{MoveId, SectionId};
use crate::nav::platforms::levels::latest;
use crate::nav::platforms::tuning::{KEPT_FIELD_STEPS, KEPT_FIELDS, MOST_FIELDS};

/// What a field says to a body.
pub(in crate::nav::platforms) struct Next {
    /// With none, it is on the goal's section.
    pub first: Option<MoveId>,
    pub cost: f32,
    /// Those that a new field would take to say so.
    pub steps: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Field {
    goal: (SectionId, f32),
    /// Each is at the start of a move. Costs below the queue's least are final.
    labels: Labels,
    /// The costs that are final, cheapest first. Each is one *step* of the search.
    reached: Vec<f32>,
}

impl Hierarchy {
    /// `None` if there is no way, and `Some(None)` if it takes over `most` steps to find.
    pub fn next(&mut self, [from, goal]: Ends, most: usize) -> Option<Option<Next>> {
        let start = self.chunks.find(from.0);
        if from.0 == goal.0 {
            let cost = (goal.1 - from.1).abs() * self.chunks.node(start).rate;
            return Some(Some(Next { first: None, cost, steps: 0 }));
        }
        let known = self.fields.iter().rev().find(|it| it.goal == goal);
        let is_new = known.is_none();
        if known.is_none_or(|field| field.labels.of(start).next().is_none()) {
            self.rank(from.0, goal.0)?;
        }
        if is_new {
            let mut steps = 0;
            let fits = |field: &&Field| {
                steps += field.reached.len();
                steps <= KEPT_FIELD_STEPS
            };
            let kept = self.fields.iter().rev().take_while(fits).count().max(KEPT_FIELDS);
            self.fields.drain(..self.fields.len().saturating_sub(kept));
        }
        let new = || Field::new(&self.chunks, goal);
        let field = latest(&mut self.fields, MOST_FIELDS, |it| it.goal == goal, new);
        Some(field.next(&self.chunks, (start, from.1), most))
    }
}

impl Field {
    fn new(chunks: &Chunks, goal @ (section, x): (SectionId, f32)) -> Self {
        let label = Label { node: chunks.find(section), x, cost: 0.0, came_by: (NO_LABEL, 0) };
        let mut labels = Labels::default();
        labels.offer(chunks, label, 0.0);
        Self { goal, labels, reached: Vec::new() }
    }

    pub fn may_have_read(&self, chunk: usize) -> bool {
        self.labels.has_reached(chunk)
    }

    fn next(&mut self, chunks: &Chunks, (start, x): (NodeId, f32), most: usize) -> Option<Next> {
        let node = chunks.node(start);
        let best_known = |labels: &Labels| {
            let priced =
                labels.of(start).map(|it| (it.cost + (it.x - x).abs() * node.rate, it.came_by.1));
            priced.min_by_key(|&(cost, index)| (cost.to_bits(), index))
        };
        let mut best = best_known(&self.labels);
        while self.labels.peek().is_some_and(|least| best.is_none_or(|best| least <= best.0)) {
            if self.reached.len() > most {
                return None;
            } else if self.step(chunks) == Some(start) {
                best = best_known(&self.labels);
            }
        }
        let (cost, index) = best?;
        let steps = self.reached.partition_point(|&it| it <= cost);
        (steps <= most).then_some(Next { first: Some((node.section, index)), cost, steps })
    }

    /// Prices the moves that end on the cheapest label's node, and returns that node.
    fn step(&mut self, chunks: &Chunks) -> Option<NodeId> {
        let (_, index, Label { node: id, x, cost: onward, .. }) = self.labels.pop()?;
        let (chunk, rate) = (&chunks.all[id.chunk as usize], chunks.node(id).rate);
        self.reached.push(onward);
        for it in chunk.arrivals_at(id.index) {
            // Each move must cost something, however large the sum, or a route could go round.
            let cost = (it.cost + (it.to - x).abs() * rate + onward).max(onward.next_up());
            let label = Label { node: it.start, x: it.from, cost, came_by: (index, it.number) };
            self.labels.offer(chunks, label, cost);
        }
        Some(id)
    }
}

//! The sections that a body can get to from where it stands.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::graph::{Graph, MoveId, SectionId};
use super::moves::Move;
use super::survey::Section;
use super::tiles::Tiles;
use crate::math::Vec2;

/// The first arrival on a section.
#[derive(Clone, Copy, Debug)]
pub(super) struct Visit {
    pub section: SectionId,
    pub at: Vec2,
    pub cost: f32,
    /// The visit before it, and the move from there.
    came_by: Option<(usize, MoveId)>,
}

/// Visits, cheapest first.
pub(super) struct Flood(Vec<Visit>);

impl Flood {
    /// Up to a cost or a visit that `is_last`, by the moves that `allows` for a body that has arrived
    /// at some point.
    pub fn new(
        graph: &Graph,
        tiles: Tiles<'_>,
        from: Vec2,
        limit: f32,
        allows: impl Fn(Vec2, &Move) -> bool,
        mut is_last: impl FnMut(&Visit, &Section) -> bool,
    ) -> Self {
        let (mut visits, mut seen) = (Vec::new(), FxHashSet::default());
        let mut queue = BinaryHeap::from([Reverse((0, None::<(usize, MoveId)>))]);
        while let Some(Reverse((bits, came_by))) = queue.pop() {
            let (at, cost) =
                (came_by.map_or(from, |(_, id)| graph.get(id).to), f32::from_bits(bits));
            let Some(section) = graph.locate(tiles, at).filter(|&it| seen.insert(it)) else {
                continue;
            };
            let ground @ Section { moves, rate, .. } = graph.section(section);
            for (next, index) in moves.iter().zip(0..) {
                let cost = cost + (next.from.x - at.x).abs() * rate + next.cost;
                if cost <= limit && allows(at, next) {
                    queue.push(Reverse((cost.to_bits(), Some((visits.len(), (section, index))))));
                }
            }
            let visit = Visit { section, at, cost, came_by };
            visits.push(visit);
            if is_last(&visit, ground) {
                break;
            }
        }
        Self(visits)
    }

    pub fn within(graph: &Graph, tiles: Tiles<'_>, from: Vec2, limit: f32) -> Self {
        Self::new(graph, tiles, from, limit, |_, _| true, |_, _| false)
    }

    /// The visits to ground on which a body can stand, each with its section.
    pub fn ground<'a>(
        &'a self,
        graph: &'a Graph,
    ) -> impl Iterator<Item = (&'a Visit, &'a Section)> {
        self.0.iter().map(|visit| (visit, graph.section(visit.section))).filter(|it| !it.1.is_rung)
    }

    /// The moves that lead to a visit.
    pub fn route(&self, graph: &Graph, visit: &Visit) -> Vec<Arc<Move>> {
        let back = std::iter::successors(visit.came_by, |&(before, _)| self.0[before].came_by);
        let mut route: Vec<_> = back.map(|(_, id)| graph.get(id).clone()).collect();
        route.reverse();
        route
    }
}

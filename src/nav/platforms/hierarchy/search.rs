//! The moves from a body to its goal, or to a place some way towards that.
//!
//! A walker's search keeps to regions that rank no worse than its own, or are near the goal. So however
//! often it searches again, it cannot go round in a circle.

use super::chunk::NodeId;
use super::labels::{Label, Labels, NO_LABEL};
use super::ranking::Ranking;
use super::regions::Regions;
use super::{Chunks, Ends, Hierarchy};
use crate::math::Vec2;
use crate::nav::platforms::graph::{MoveId, SectionId};
use crate::nav::platforms::tuning::{LOOK_AHEAD, NEAR_RANK};

pub(in crate::nav::platforms) struct Found {
    /// Each with the cost up to its end.
    pub moves: Vec<(MoveId, f32)>,
    pub cost: f32,
    /// Where it ends, if that is short of the goal.
    pub waypoint: Option<Vec2>,
}

impl Hierarchy {
    /// How many sections lie about as near to a goal as a start does. `None` if there is no way.
    pub fn rank(&mut self, from: SectionId, goal: SectionId) -> Option<u32> {
        let (start, goal) = (self.region_of(from), self.region_of(goal));
        Some(self.rankings.get(&self.regions, start, goal).rank(start)? + self.regions.sizes[start])
    }

    /// However long the search is.
    pub fn cheapest(&mut self, ends @ [from, goal]: Ends) -> Option<Found> {
        self.rank(from.0, goal.0)?;
        let ends = ends.map(|(section, x)| (self.chunks.find(section), x));
        search(&mut self.labels, (&self.chunks, &self.regions), ends, |_| true)
    }

    /// The whole way to a near goal, or the first stretch of one to a far goal.
    pub fn stretch(&mut self, ends: Ends) -> Option<Found> {
        let Self { chunks, regions, rankings, labels, .. } = self;
        let [from, goal] = ends.map(|(section, x)| (chunks.find(section), x));
        let start = regions.of(chunks, from.0);
        let ranking = rankings.get(regions, start, regions.of(chunks, goal.0));
        let worst = ranking.rank(start)?.max(NEAR_RANK);
        let aim = waypoint(regions, ranking, start).map(|it| (it, chunks.node(it).middle));
        let end = aim.map_or(goal, |(node, at)| (node, at.x));
        let allows = |node| ranking.rank(regions.of(chunks, node)).is_some_and(|it| it <= worst);
        let found = search(labels, (chunks, regions), [from, end], allows)?;
        Some(Found { waypoint: aim.map(|it| it.1), ..found })
    }
}

/// The centre of a region some way on from `start`, unless the goal is near.
fn waypoint(regions: &Regions, ranking: &Ranking, start: usize) -> Option<NodeId> {
    ranking.rank(start).filter(|&rank| rank > NEAR_RANK)?;
    let (mut passed, (fewest_regions, fewest_sections)) = (0, LOOK_AHEAD);
    let (_, region) = ranking.way_from(start).enumerate().find(|&(index, region)| {
        passed += regions.sizes[region];
        index + 1 >= fewest_regions && passed >= fewest_sections
    })?;
    (ranking.rank(region) != Some(0)).then(|| regions.centres[region])
}

/// A*, through the nodes that it `allows`.
fn search(
    labels: &mut Labels,
    (chunks, regions): (&Chunks, &Regions),
    [(start, x), (goal, goal_x)]: [(NodeId, f32); 2],
    allows: impl Fn(NodeId) -> bool,
) -> Option<Found> {
    let goal_rate = chunks.node(goal).rate;
    let offer = |labels: &mut Labels, label: Label| {
        let rate = if label.node == goal { goal_rate } else { regions.least_rate };
        labels.offer(chunks, label, label.cost + (label.x - goal_x).abs() * rate);
    };
    labels.clear();
    offer(labels, Label { node: start, x, cost: 0.0, came_by: (NO_LABEL, 0) });
    loop {
        let (estimate, index, label) = labels.pop()?;
        if label.node == goal {
            return Some(Found {
                moves: moves_to(labels, chunks, label),
                cost: estimate,
                waypoint: None,
            });
        }
        let (chunk, node) = (&chunks.all[label.node.chunk as usize], chunks.node(label.node));
        for (edge, number) in chunk.edges_of(node).iter().zip(0..) {
            if let Some(end) = edge.end.filter(|&end| allows(end)) {
                let cost = label.cost + (edge.from - label.x).abs() * node.rate + edge.cost;
                offer(labels, Label { node: end, x: edge.to, cost, came_by: (index, number) });
            }
        }
    }
}

fn moves_to(labels: &Labels, chunks: &Chunks, mut label: Label) -> Vec<(MoveId, f32)> {
    let mut moves = Vec::new();
    while let Some(&before) = labels.get(label.came_by.0) {
        moves.push(((chunks.node(before.node).section, label.came_by.1), label.cost));
        label = before;
    }
    moves.reverse();
    moves
}

//! A* among the clusters of one level.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Hierarchy;
use super::layer::{Layer, Node, UNIT};
use crate::map::Cell;
use crate::nav::cost;
use crate::nav::tables::hops::Hops;
use crate::nav::tables::step_table::StepTable;
use crate::nav::tuning::{CLUSTER_EDGE_WORK, CLUSTER_ESTIMATE_PERCENT};

/// Clusters that a search of the level below them keeps to.
pub(super) type Corridor = FxHashSet<Node>;

/// Where a search ends.
#[derive(Clone, Copy)]
pub(super) enum Ends<'a> {
    /// In any of these clusters.
    Among(&'a [Node]),
    /// In any that this one of the level above holds.
    Under(Node),
}

pub(super) struct ClusterSearch<'a> {
    pub hierarchy: &'a Hierarchy,
    pub steps: &'a StepTable,
    pub hops: Hops<'a>,
    pub work: u64,
    /// The best cost so far of each cluster, and the one before it. A start comes after itself.
    labels: FxHashMap<Node, (u64, Node)>,
    /// Each with its estimate of the whole way, and its cost.
    queue: BinaryHeap<Reverse<(u64, Node, u64)>>,
}

impl<'a> ClusterSearch<'a> {
    pub fn new(hierarchy: &'a Hierarchy, steps: &'a StepTable, hops: Hops<'a>) -> Self {
        let labels = FxHashMap::with_capacity_and_hasher(200, Default::default());
        Self { hierarchy, steps, hops, work: 0, labels, queue: BinaryHeap::with_capacity(64) }
    }

    pub fn centre(&self, height: usize, node: Node) -> Cell {
        self.hierarchy.levels[height].site(self.steps, node).centre.cell()
    }

    /// The clusters of a level that hold these ones of level `from`, each once.
    pub fn ancestors(&self, nodes: &[Node], from: usize, to: usize) -> Vec<Node> {
        let ancestor = |&node: &Node| self.hierarchy.ancestor(self.steps, node, from, to);
        let mut ancestors: Vec<Node> = nodes.iter().filter_map(ancestor).collect();
        ancestors.sort_unstable();
        ancestors.dedup();
        ancestors
    }

    /// Whether two clusters are the same, or the first leads straight to the second.
    pub fn meets(&mut self, height: usize, from: Node, to: Node) -> bool {
        let mut meets = from == to;
        self.each_neighbour(height, from, |next, _| meets |= next == to);
        meets
    }

    /// These clusters, and those to which they lead.
    pub fn corridor(&mut self, height: usize, nodes: &[Node]) -> Corridor {
        let mut corridor = Corridor::with_capacity_and_hasher(8 * nodes.len(), Default::default());
        for &node in nodes {
            corridor.insert(node);
            self.each_neighbour(height, node, |next, _| {
                corridor.insert(next);
            });
        }
        corridor
    }

    /// The clusters of a cheap way, each with the cost from it to the last. `aim` is a cell in
    /// the direction of the ends.
    pub fn find(
        &mut self,
        height: usize,
        starts: &[Node],
        (ends, aim): (Ends<'_>, Cell),
        corridor: Option<&Corridor>,
    ) -> Option<Vec<(Node, u64)>> {
        let Self { hierarchy, steps, hops, work, labels, queue } = self;
        let (level, has_hops) = (&hierarchy.levels[height], !hops.all().is_empty());
        // It is asked only within a corridor, where every cluster that is reached leads on.
        let parent = |node| hierarchy.levels[height + 1].holding(steps, level, node);
        let estimate = |node| {
            let direct = || cost::octile(level.site(steps, node).centre.cell(), aim) / UNIT;
            if has_hops { 0 } else { direct() * CLUSTER_ESTIMATE_PERCENT / 100 }
        };
        labels.clear();
        queue.clear();
        for &start in starts.iter().filter(|&&it| corridor.is_none() || level.leads_on(steps, it)) {
            labels.insert(start, (0, start));
            queue.push(Reverse((estimate(start), start, 0)));
        }
        while let Some(Reverse((_, node, so_far))) = queue.pop() {
            if labels[&node].0 < so_far {
                continue;
            }
            let is_end = match ends {
                Ends::Among(ends) => ends.contains(&node),
                Ends::Under(end) => parent(node) == end,
            };
            if is_end {
                let before = |node: &Node| Some(labels[node].1).filter(|it| it != node);
                let way = std::iter::successors(Some(node), before);
                let mut way: Vec<_> = way.map(|it| (it, so_far - labels[&it].0)).collect();
                way.reverse();
                return Some(way);
            }
            hierarchy.each_neighbour((steps, *hops), height, node, |next, cost| {
                *work += CLUSTER_EDGE_WORK;
                let cost = so_far + cost;
                if labels.get(&next).is_none_or(|label| cost < label.0)
                    && corridor.is_none_or(|corridor| corridor.contains(&parent(next)))
                {
                    *work += 2 * CLUSTER_EDGE_WORK;
                    labels.insert(next, (cost, node));
                    queue.push(Reverse((cost + estimate(next), next, cost)));
                }
            });
        }
        None
    }

    fn each_neighbour(&mut self, height: usize, node: Node, mut visit: impl FnMut(Node, u64)) {
        self.hierarchy.each_neighbour((self.steps, self.hops), height, node, |next, cost| {
            self.work += CLUSTER_EDGE_WORK;
            visit(next, cost);
        });
    }
}

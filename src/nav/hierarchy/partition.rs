//! Splitting the graph of one block into clusters.
//!
//! Seeds are placed until every node is near one. Each seed then moves to where the ways through
//! its cluster meet, so that in a maze it lies in no dead end, and each node joins the nearest.

use std::collections::VecDeque;

use super::adjacency::Adjacency;

/// The nodes of a block, numbered from 0, and the edges among them.
#[derive(Clone, Default, PartialEq)]
pub(super) struct BlockGraph {
    pub edges: Adjacency<u32>,
    /// For each node, the cost of a straight step there.
    pub steps: Vec<u32>,
    /// For each node, whether an edge or a link may leave the block from it.
    pub exits: Vec<bool>,
}

/// The way from a node to the centre of its cluster.
#[derive(Clone, Copy)]
pub(super) struct Label {
    pub distance: u64,
    pub cluster: u32,
    /// The next node on the way, which for a centre is itself.
    next: u32,
}

const UNREACHED: Label = Label { distance: u64::MAX, cluster: 0, next: 0 };

#[derive(Default)]
pub(super) struct Partition {
    /// For each node.
    pub labels: Vec<Label>,
    /// For each cluster.
    pub centres: Vec<u32>,
    /// Each node with its distance when it was queued.
    queue: VecDeque<(u32, u64)>,
}

impl Partition {
    /// `radius` counts steps on a node's own ground. So a cluster takes in costly ground beside it,
    /// and not the cheap ground beyond that.
    pub fn split(&mut self, graph: &BlockGraph, radius: u64) {
        self.centres.clear();
        self.labels.clear();
        self.labels.resize(graph.steps.len(), UNREACHED);
        for node in 0..graph.steps.len() {
            if self.labels[node].distance == UNREACHED.distance {
                self.centres.push(node as u32);
                self.seed(self.centres.len() - 1);
                self.spread(graph, |node| radius * u64::from(graph.steps[node]));
            }
        }
        self.move_centres(graph);
        self.labels.fill(UNREACHED);
        (0..self.centres.len()).for_each(|cluster| self.seed(cluster));
        self.spread(graph, |_| u64::MAX);
    }

    fn seed(&mut self, cluster: usize) {
        let centre = self.centres[cluster];
        self.labels[centre as usize] = Label { distance: 0, cluster: cluster as u32, next: centre };
        self.queue.push_back((centre, 0));
    }

    /// Gives each node the nearest seed, unless that is farther than its `limit`.
    #[inline]
    fn spread(&mut self, graph: &BlockGraph, limit: impl Fn(usize) -> u64) {
        while let Some((next, queued_at)) = self.queue.pop_front() {
            let own = self.labels[next as usize];
            if own.distance != queued_at {
                continue;
            }
            for &(to, cost) in graph.edges.of(next as usize) {
                let (distance, label) =
                    (own.distance + u64::from(cost), &mut self.labels[to as usize]);
                if distance < label.distance && distance <= limit(to as usize) {
                    *label = Label { distance, next, ..own };
                    self.queue.push_back((to, distance));
                }
            }
        }
    }

    /// Moves each centre to the last node that most of the ways out of its cluster share, but not
    /// onto dearer ground.
    fn move_centres(&mut self, graph: &BlockGraph) {
        let labels = &self.labels;
        let mut ways = vec![0u32; labels.len()];
        for (node, label) in labels.iter().enumerate() {
            let leaves = |edge: &(u32, u32)| labels[edge.0 as usize].cluster != label.cluster;
            if graph.exits[node] || graph.edges.of(node).iter().any(leaves) {
                let next =
                    |&node: &usize| Some(labels[node].next as usize).filter(|&it| it != node);
                std::iter::successors(Some(node), next).for_each(|node| ways[node] += 1);
            }
        }
        let seeds = self.centres.clone();
        for (node, label) in labels.iter().enumerate() {
            let seed = seeds[label.cluster as usize] as usize;
            let centre = &mut self.centres[label.cluster as usize];
            if 2 * ways[node] > ways[seed]
                && graph.steps[node] <= graph.steps[seed]
                && label.distance > labels[*centre as usize].distance
            {
                *centre = node as u32;
            }
        }
    }
}

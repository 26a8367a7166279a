//! The sections and moves of one chunk as bare lists, and its regions.

use std::ops::Range;

use super::Chunks;
use crate::math::Vec2;
use crate::nav::platforms::graph::{BlockId, Graph, SectionId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct NodeId {
    pub chunk: u32,
    pub index: u32,
}

/// A section.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Node {
    pub section: SectionId,
    pub rate: f32,
    pub middle: Vec2,
    /// Its own, in the order of its moves.
    edges: Range<u32>,
    /// The moves that end on it.
    arrivals: Range<u32>,
    pub region: u32,
    /// The costs of coming to its middle from its region's centre, and of going back.
    from_centre: f32,
    to_centre: f32,
}

/// A move, from one x to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Edge {
    pub from: f32,
    pub to: f32,
    pub cost: f32,
    pub end: Option<NodeId>,
}

/// The same, as seen from its end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Arrival {
    pub from: f32,
    pub to: f32,
    pub cost: f32,
    pub start: NodeId,
    /// Among the moves of that.
    pub number: u16,
}

/// Sections that all have a way to each other within their chunk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Region {
    /// The index of the node from which its costs are measured.
    pub centre: u32,
    pub size: u32,
}

/// The cheapest way from the centre of one of a chunk's regions to that of any other, by one move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Crossing {
    pub from: u32,
    pub chunk: u32,
    pub region: u32,
    pub cost: f32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Chunk {
    /// Sorted by section.
    pub nodes: Vec<Node>,
    edges: Vec<Edge>,
    arrivals: Vec<Arrival>,
    pub regions: Vec<Region>,
    /// Sorted.
    pub crossings: Vec<Crossing>,
    /// The least that a pixel across costs here, or 1 if that is less.
    pub least_rate: f32,
}

const NO_REGION: u32 = u32::MAX;

impl Chunk {
    /// With only its nodes. The blocks come in order.
    pub fn new(graph: &Graph, blocks: impl Iterator<Item = BlockId>) -> Self {
        let (mut nodes, mut count) = (Vec::new(), 0);
        for (id, section) in blocks.flat_map(|block| graph.sections(block)) {
            let edges = count..count + section.moves.len() as u32;
            count = edges.end;
            nodes.push(Node {
                section: id,
                rate: section.rate,
                middle: section.nearest(section.span.middle()),
                edges,
                arrivals: 0..0,
                region: NO_REGION,
                from_centre: 0.0,
                to_centre: 0.0,
            });
        }
        Self { nodes, ..Self::default() }
    }

    #[inline]
    pub fn edges_of(&self, node: &Node) -> &[Edge] {
        &self.edges[node.edges.start as usize..node.edges.end as usize]
    }

    #[inline]
    pub fn arrivals_at(&self, node: u32) -> &[Arrival] {
        let Range { start, end } = self.nodes[node as usize].arrivals;
        &self.arrivals[start as usize..end as usize]
    }

    /// Each of its edges with its end. `own` is its index.
    pub fn departures(&self, own: u32) -> impl Iterator<Item = (NodeId, Arrival)> {
        self.nodes.iter().zip(0..).flat_map(move |(node, index)| {
            let start = NodeId { chunk: own, index };
            let edges = self.edges_of(node).iter().zip(0..);
            edges.filter_map(move |(&Edge { from, to, cost, end }, number)| {
                Some((end?, Arrival { from, to, cost, start, number }))
            })
        })
    }

    /// Each comes with the index of the node that it ends on.
    pub fn set_arrivals(&mut self, mut arrivals: Vec<(u32, Arrival)>) {
        arrivals.sort_by_key(|it| it.0);
        for (node, index) in self.nodes.iter_mut().zip(0..) {
            let before = |index| arrivals.partition_point(|it| it.0 < index) as u32;
            node.arrivals = before(index)..before(index + 1);
        }
        self.arrivals = arrivals.iter().map(|it| it.1).collect();
    }

    pub fn read_edges(&self, graph: &Graph, locate: impl Fn(Vec2) -> Option<NodeId>) -> Vec<Edge> {
        let mut edges = Vec::with_capacity(self.nodes.last().map_or(0, |it| it.edges.end as usize));
        for it in self.nodes.iter().flat_map(|node| &graph.section(node.section).moves) {
            edges.push(Edge { from: it.from.x, to: it.to.x, cost: it.cost, end: locate(it.to) });
        }
        edges
    }

    /// Takes its edges, and finds its regions. `own` is its index.
    pub fn connect(&mut self, graph: &Graph, own: u32, edges: Vec<Edge>) {
        let rates = edges.iter().map(|it| it.cost / (it.to - it.from).abs());
        self.least_rate = rates.chain(self.nodes.iter().map(|it| it.rate)).fold(1.0, f32::min);
        self.edges = edges;
        let mut inner = Vec::new();
        for (start, node) in self.nodes.iter().enumerate() {
            for edge in self.edges_of(node) {
                if let Some(end) = edge.end.filter(|end| end.chunk == own) {
                    let cost = between_middles(node, edge, &self.nodes[end.index as usize]);
                    inner.push((start, end.index as usize, cost));
                }
            }
        }
        for centre in self.by_fitness_as_centre(graph) {
            if self.nodes[centre].region != NO_REGION {
                continue;
            }
            let count = self.nodes.len();
            let from = least_costs(count, centre, inner.iter().copied());
            let to = least_costs(count, centre, inner.iter().map(|&(a, b, cost)| (b, a, cost)));
            let (region, mut size) = (self.regions.len() as u32, 0);
            for (node, costs) in self.nodes.iter_mut().zip(from.into_iter().zip(to)) {
                if costs.0.is_finite() && costs.1.is_finite() {
                    (node.region, (node.from_centre, node.to_centre)) = (region, costs);
                    size += 1;
                }
            }
            self.regions.push(Region { centre: centre as u32, size });
            inner.retain(|&(a, b, _)| [a, b].iter().all(|&it| self.nodes[it].region != region));
        }
    }

    /// Bodies head for a centre, so it is on cheap ground near the middle.
    fn by_fitness_as_centre(&self, graph: &Graph) -> Vec<usize> {
        let sum = self.nodes.iter().fold(Vec2::ZERO, |sum, it| sum + it.middle);
        let (mean, mut order) =
            (sum / self.nodes.len() as f32, Vec::from_iter(0..self.nodes.len()));
        order.sort_by_cached_key(|&index| {
            let Node { section, rate, middle, .. } = self.nodes[index];
            (rate.to_bits(), graph.section(section).is_rung, middle.distance(mean).to_bits())
        });
        order
    }

    pub fn find_crossings(&self, own: u32, chunks: &Chunks) -> Vec<Crossing> {
        let mut crossings = Vec::new();
        for node in &self.nodes {
            for (edge, id) in self.edges_of(node).iter().filter_map(|it| Some((it, it.end?))) {
                let (from, end) = (node.region, chunks.node(id));
                if (id.chunk, end.region) != (own, from) {
                    let cost = node.from_centre + between_middles(node, edge, end) + end.to_centre;
                    crossings.push(Crossing { from, chunk: id.chunk, region: end.region, cost });
                }
            }
        }
        crossings.sort_unstable_by_key(|it| (it.from, it.chunk, it.region, it.cost.to_bits()));
        crossings.dedup_by_key(|it| (it.from, it.chunk, it.region));
        crossings.shrink_to_fit();
        crossings
    }
}

fn between_middles(start: &Node, edge: &Edge, end: &Node) -> f32 {
    let walk = |node: &Node, x: f32| (node.middle.x - x).abs() * node.rate;
    walk(start, edge.from) + edge.cost + walk(end, edge.to)
}

/// From one of so many nodes to each. There are too few for a heap to repay its upkeep.
fn least_costs(
    count: usize,
    start: usize,
    edges: impl DoubleEndedIterator<Item = (usize, usize, f32)> + Clone,
) -> Vec<f32> {
    let (mut costs, mut has_changed) = (vec![f32::INFINITY; count], true);
    costs[start] = 0.0;
    while std::mem::take(&mut has_changed) {
        edges.clone().chain(edges.clone().rev()).for_each(|(a, b, cost)| {
            if costs[a] + cost < costs[b] {
                (costs[b], has_changed) = (costs[a] + cost, true);
            }
        });
    }
    costs
}

//! One level of the hierarchy: its clusters and their edges, block by block.

use super::adjacency::Adjacency;
use super::layer::{Layer, Node, Site};
use super::partition::{BlockGraph, Partition};
use crate::map::Cell;
use crate::nav::tables::step_table::StepTable;
use crate::nav::tuning::{CLUSTER_BLOCK_BITS, CLUSTER_GROWTH, CLUSTER_RADIUS};
use crate::nav::window::Window;

#[derive(Clone)]
pub(super) struct Level {
    /// The base 2 logarithm of a block's side.
    bits: u32,
    /// In steps.
    radius: u64,
    /// The blocks, as though they were cells.
    all: Window,
    blocks: Vec<Block>,
    cluster_count: usize,
}

#[derive(Clone, Default)]
struct Block {
    clusters: Vec<Cluster>,
    /// The edges within the block, and those that leave it.
    inner: Adjacency<Node>,
    outer: Adjacency<Node>,
    /// The nodes below from which an edge or a link may leave the block, sorted, each with the
    /// distance to its cluster's centre.
    exits: Vec<(Node, u32)>,
}

#[derive(Clone, Copy)]
struct Cluster {
    site: Site,
    parent: u32,
}

/// The memory that a repair works in.
#[derive(Default)]
struct Scratch {
    nodes: Vec<Node>,
    graph: BlockGraph,
    /// The graph of which this is the partition. Open ground gives the same one again and again.
    last: (BlockGraph, Partition),
    edges: Vec<(u32, Node, u32)>,
}

impl Level {
    /// With no clusters until it is [repaired](Self::repair). The lowest has a `height` of 0.
    pub fn new(height: usize, cells: Window) -> Self {
        let bits = CLUSTER_BLOCK_BITS[height.min(CLUSTER_BLOCK_BITS.len() - 1)];
        let all = Window { min: cells.min, max: Node::at(cells.max).block(bits) };
        let radius = CLUSTER_RADIUS * CLUSTER_GROWTH.pow(height as u32);
        Self { bits, radius, all, blocks: vec![Block::default(); all.area()], cluster_count: 0 }
    }

    pub fn radius(&self) -> u64 {
        self.radius
    }

    pub fn cluster_count(&self) -> usize {
        self.cluster_count
    }

    /// The first cell of each block that meets a window of cells.
    pub fn corners(&self, window: Window) -> impl Iterator<Item = Cell> + use<> {
        let bits = self.bits;
        self.blocks_in(window).cells().map(move |block| Node::numbered(block, 0, bits).cell())
    }

    /// The cluster that holds a node of the layer below, which must lead on.
    #[inline]
    pub fn holding(&self, steps: &StepTable, below: &impl Layer, node: Node) -> Node {
        Node::numbered(node.block(self.bits), below.parent(steps, node), self.bits)
    }

    /// The same for a node from which an edge or a link leaves its block, with the distance to the
    /// cluster's centre.
    #[inline]
    pub fn exit(&self, steps: &StepTable, below: &impl Layer, node: Node) -> (Node, u32) {
        let exits = &self.block(node).exits;
        (self.holding(steps, below, node), exits[exits.partition_point(|it| it.0 < node)].1)
    }

    /// Makes the blocks that hold these cells again, and their edges to their neighbours.
    pub fn repair(&mut self, steps: &StepTable, below: &mut impl Layer, cells: &[Cell]) {
        let distinct = |mut blocks: Vec<Cell>| {
            blocks.sort_unstable_by_key(|block| (block.y, block.x));
            blocks.dedup();
            blocks
        };
        let stale = distinct(cells.iter().map(|&cell| Node::at(cell).block(self.bits)).collect());
        let around = |&block: &Cell| Window::at(block).grown(1, 1).within(self.all).cells();
        let near = distinct(stale.iter().flat_map(around).collect());
        let mut scratch = Scratch::default();
        for block in stale {
            self.read_graph(steps, below, block, &mut scratch);
            self.split(steps, below, block, &mut scratch);
        }
        near.into_iter().for_each(|block| self.join(steps, below, block, &mut scratch.edges));
    }

    /// Until the block is split, each node's parent is its number in the graph.
    fn read_graph(
        &self,
        steps: &StepTable,
        below: &mut impl Layer,
        block: Cell,
        Scratch { nodes, graph, .. }: &mut Scratch,
    ) {
        let corner = Node::numbered(block, 0, self.bits).cell();
        let window = Window::at(corner).grown(0, (1 << self.bits) - 1).within(steps.layout().all());
        nodes.clear();
        below.each_node(steps, window, |node| nodes.push(node));
        nodes.retain(|&node| below.leads_on(steps, node));
        #[cfg(test)]
        crate::nav::upkeep::count(nodes.len());
        nodes.iter().zip(0..).for_each(|(&node, number)| below.set_parent(steps, node, number));
        graph.edges.clear();
        graph.steps.clear();
        graph.exits.clear();
        for &node in &*nodes {
            let Site { step, is_linked: mut is_exit, .. } = below.site(steps, node);
            below.each_edge(steps, node, |to, cost| {
                if to.block(self.bits) == block {
                    graph.edges.push(below.parent(steps, to), cost);
                } else {
                    is_exit = true;
                }
            });
            graph.edges.end_node();
            graph.steps.push(step);
            graph.exits.push(is_exit);
        }
    }

    fn split(
        &mut self,
        steps: &StepTable,
        below: &mut impl Layer,
        block: Cell,
        Scratch { nodes, graph: new, last: (graph, partition), edges }: &mut Scratch,
    ) {
        if new != graph {
            std::mem::swap(new, graph);
            partition.split(graph, self.radius);
        }
        let cluster =
            |&centre: &u32| Cluster { site: below.site(steps, nodes[centre as usize]), parent: 0 };
        let mut clusters: Vec<Cluster> = partition.centres.iter().map(cluster).collect();
        let mut exits = Vec::with_capacity(graph.exits.iter().filter(|&&it| it).count());
        for (number, (&node, own)) in nodes.iter().zip(&partition.labels).enumerate() {
            below.set_parent(steps, node, own.cluster);
            if graph.exits[number] {
                exits.push((node, capped(own.distance)));
                clusters[own.cluster as usize].site.is_linked |= below.site(steps, node).is_linked;
            }
            for &(to, cost) in graph.edges.of(number) {
                let other = partition.labels[to as usize];
                if other.cluster != own.cluster {
                    let to = Node::numbered(block, other.cluster, self.bits);
                    add(edges, own.cluster, to, own.distance + u64::from(cost) + other.distance);
                }
            }
        }
        exits.sort_unstable();
        let inner = Adjacency::cheapest(clusters.len(), edges);
        let kept = &mut self.blocks[self.all.place(block)];
        self.cluster_count = self.cluster_count + clusters.len() - kept.clusters.len();
        *kept = Block { clusters, inner, outer: Adjacency::default(), exits };
    }

    /// Finds the edges that leave a block.
    fn join(
        &mut self,
        steps: &StepTable,
        below: &impl Layer,
        block: Cell,
        edges: &mut Vec<(u32, Node, u32)>,
    ) {
        let place = self.all.place(block);
        for &(node, distance) in &self.blocks[place].exits {
            below.each_edge(steps, node, |to, cost| {
                if to.block(self.bits) != block {
                    let (to, beyond) = self.exit(steps, below, to);
                    let cost = [distance, cost, beyond].map(u64::from).iter().sum();
                    add(edges, below.parent(steps, node), to, cost);
                }
            });
        }
        self.blocks[place].outer = Adjacency::cheapest(self.blocks[place].clusters.len(), edges);
    }

    fn blocks_in(&self, cells: Window) -> Window {
        let [min, max] = [cells.min, cells.max].map(|cell| Node::at(cell).block(self.bits));
        Window { min, max }
    }

    #[inline]
    fn block(&self, node: Node) -> &Block {
        &self.blocks[self.all.place(node.block(self.bits))]
    }

    #[inline]
    fn edges(&self, node: Node) -> [&[(Node, u32)]; 2] {
        let (block, number) = (self.block(node), node.number(self.bits));
        [block.inner.of(number), block.outer.of(number)]
    }
}

impl Layer for Level {
    fn each_node(&self, _: &StepTable, window: Window, mut visit: impl FnMut(Node)) {
        for block in self.blocks_in(window).cells() {
            let count = self.blocks[self.all.place(block)].clusters.len() as u32;
            (0..count).for_each(|number| visit(Node::numbered(block, number, self.bits)));
        }
    }

    #[inline]
    fn site(&self, _: &StepTable, node: Node) -> Site {
        self.block(node).clusters[node.number(self.bits)].site
    }

    #[inline]
    fn each_edge(&self, _: &StepTable, node: Node, mut visit: impl FnMut(Node, u32)) {
        self.edges(node).into_iter().flatten().for_each(|&(to, cost)| visit(to, cost));
    }

    #[inline]
    fn leads_on(&self, steps: &StepTable, node: Node) -> bool {
        self.edges(node).iter().any(|edges| !edges.is_empty()) || self.site(steps, node).is_linked
    }

    #[inline]
    fn parent(&self, _: &StepTable, node: Node) -> u32 {
        self.block(node).clusters[node.number(self.bits)].parent
    }

    #[inline]
    fn set_parent(&mut self, _: &StepTable, node: Node, number: u32) {
        let place = self.all.place(node.block(self.bits));
        self.blocks[place].clusters[node.number(self.bits)].parent = number;
    }
}

/// Adds an edge, unless one of the last few joins the same clusters: that then takes the lower cost.
#[inline]
fn add(edges: &mut Vec<(u32, Node, u32)>, from: u32, to: Node, cost: u64) {
    match edges.iter_mut().rev().take(8).find(|edge| (edge.0, edge.1) == (from, to)) {
        Some(edge) => edge.2 = edge.2.min(capped(cost)),
        None => edges.push((from, to, capped(cost))),
    }
}

fn capped(cost: u64) -> u32 {
    u32::try_from(cost).unwrap_or(u32::MAX)
}

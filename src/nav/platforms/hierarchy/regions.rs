//! The regions of all chunks, numbered in order, and the crossings between them.

use super::Chunks;
use super::chunk::{Node, NodeId};

#[derive(Clone, Debug)]
pub(super) struct Regions {
    /// By chunk, how many regions come before its own.
    firsts: Vec<u32>,
    /// By region, its centre and how many sections it has.
    pub centres: Vec<NodeId>,
    pub sizes: Vec<u32>,
    pub onward: Edges,
    pub back: Edges,
    /// The least that a pixel across costs anywhere, or 1 if that is less.
    pub least_rate: f32,
    /// The most that any chunk has.
    pub most_nodes: usize,
}

impl Regions {
    pub fn new(chunks: &Chunks) -> Self {
        let (mut firsts, mut centres, mut sizes) = (Vec::new(), Vec::new(), Vec::new());
        for (it, chunk) in chunks.all.iter().zip(0..) {
            firsts.push(centres.len() as u32);
            centres.extend(it.regions.iter().map(|it| NodeId { chunk, index: it.centre }));
            sizes.extend(it.regions.iter().map(|it| it.size));
        }
        let crossings = chunks.all.iter().zip(&firsts).flat_map(|(chunk, first)| {
            let crossings = chunk.crossings.iter();
            crossings.map(|it| (*first + it.from, firsts[it.chunk as usize] + it.region, it.cost))
        });
        let onward = Edges::new(centres.len(), crossings.clone());
        let back = Edges::new(centres.len(), crossings.map(|(from, to, cost)| (to, from, cost)));
        let least_rate = chunks.all.iter().map(|it| it.least_rate).fold(1.0, f32::min);
        let most_nodes = chunks.all.iter().map(|it| it.nodes.len()).max().unwrap_or(0);
        Self { firsts, centres, sizes, onward, back, least_rate, most_nodes }
    }

    pub fn count(&self) -> usize {
        self.centres.len()
    }

    #[inline]
    pub fn of(&self, chunks: &Chunks, node: NodeId) -> usize {
        (self.firsts[node.chunk as usize] + chunks.node(node).region) as usize
    }

    /// A chunk's nodes whose regions are marked.
    pub fn nodes_among<'a>(
        &self,
        chunks: &'a Chunks,
        chunk: usize,
        marked: &'a [bool],
    ) -> impl Iterator<Item = &'a Node> + use<'a> {
        let first = self.firsts[chunk];
        chunks.all[chunk].nodes.iter().filter(move |it| marked[(first + it.region) as usize])
    }
}

/// For each region, some others and their costs.
#[derive(Clone, Debug)]
pub(super) struct Edges {
    /// Where each region's are in `ends`, and then the length of that.
    starts: Vec<u32>,
    ends: Vec<(u32, f32)>,
}

impl Edges {
    fn new(count: usize, all: impl Iterator<Item = (u32, u32, f32)> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        all.clone().for_each(|(from, ..)| starts[from as usize] += 1);
        (1..=count).for_each(|index| starts[index] += starts[index - 1]);
        let mut ends = vec![(0, 0.0); starts[count] as usize];
        all.for_each(|(from, to, cost)| {
            starts[from as usize] -= 1;
            ends[starts[from as usize] as usize] = (to, cost);
        });
        Self { starts, ends }
    }

    #[inline]
    pub fn of(&self, region: usize) -> impl Iterator<Item = (usize, f32)> {
        let own = &self.ends[self.starts[region] as usize..self.starts[region + 1] as usize];
        own.iter().map(|&(end, cost)| (end as usize, cost))
    }

    /// For each region, whether they lead to it through those that are `allowed`.
    pub fn spread(&self, start: usize, allowed: impl Fn(usize) -> bool) -> Vec<bool> {
        let (mut reached, mut open) = (vec![false; self.starts.len() - 1], vec![start]);
        reached[start] = true;
        while let Some(region) = open.pop() {
            let next = self.of(region).map(|it| it.0).filter(|&it| allowed(it));
            open.extend(next.filter(|&it| !std::mem::replace(&mut reached[it], true)));
        }
        reached
    }
}

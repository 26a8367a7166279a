//! The graph in square chunks, each split into regions within which a body can go anywhere.
//!
//! [`reach`] says from the regions alone what can be got to, [`ranking`] orders them by their cost to
//! a goal, and [`search`] finds moves through the next few. A [`field`] serves many who share a goal.
//! An edit rebuilds only the chunks near it.

mod chunk;
mod field;
mod labels;
mod ranking;
mod reach;
mod regions;
mod search;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use self::chunk::{Chunk, Node, NodeId};
use self::field::Field;
pub(super) use self::field::Next;
use self::labels::Labels;
use self::ranking::Rankings;
use self::reach::Reach;
pub(crate) use self::reach::Stretches;
use self::regions::Regions;
pub(super) use self::search::Found;
use super::graph::{BlockId, Graph, SectionId};
use super::tiles::Tiles;
use super::tuning::{CHUNK_BLOCKS, MANY_CHUNKS};

/// A start and a goal, each as a section and an x on it.
pub(super) type Ends = [(SectionId, f32); 2];

#[derive(Clone, Debug)]
pub(super) struct Hierarchy {
    chunks: Chunks,
    /// These three are made from the chunks, and made again when any of those changes.
    regions: Regions,
    rankings: Rankings,
    reach: Reach,
    /// The latest last.
    fields: Vec<Field>,
    /// Those of the last search, kept for their memory.
    labels: Labels,
}

impl Hierarchy {
    pub fn new(graph: &Graph, tiles: Tiles<'_>) -> Self {
        let [rows, blocks] = graph.size(tiles);
        let divided = |width: i32| {
            let height = width * graph.block_width();
            (width, height, (blocks - 1) / width + 1, (rows - 1) / height + 1)
        };
        let small = Some(divided(CHUNK_BLOCKS.0)).filter(|it| it.2 * it.3 <= MANY_CHUNKS);
        let (width, height, across, down) = small.unwrap_or(divided(CHUNK_BLOCKS.1));
        let all = vec![Chunk::default(); (across * down) as usize];
        let mut chunks = Chunks { width, height, across, down, all };
        chunks.rebuild(graph, tiles, &vec![true; chunks.all.len()]);
        let (rankings, reach, fields, labels) = Default::default();
        Self { regions: Regions::new(&chunks), chunks, rankings, reach, fields, labels }
    }

    /// Takes in that the sections or the moves of some blocks have changed.
    pub fn repair(&mut self, graph: &Graph, tiles: Tiles<'_>, blocks: &BTreeSet<BlockId>) {
        let mut changed = vec![false; self.chunks.all.len()];
        // A move that ends at the edge of a block may now end in the next.
        for &(row, along) in blocks {
            (along - 1..=along + 1).for_each(|along| changed[self.chunks.of((row, along))] = true);
        }
        let stale = self.chunks.with_sources(&changed);
        let rebuilt = self.chunks.rebuild(graph, tiles, &stale);
        self.fields.retain(|field| !rebuilt.iter().any(|&chunk| field.may_have_read(chunk)));
        self.regions = Regions::new(&self.chunks);
        (self.rankings, self.reach) = Default::default();
    }

    fn region_of(&self, section: SectionId) -> usize {
        self.regions.of(&self.chunks, self.chunks.find(section))
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Chunks {
    /// Of a chunk, in blocks.
    width: i32,
    height: i32,
    across: i32,
    down: i32,
    /// Row by row.
    all: Vec<Chunk>,
}

impl Chunks {
    /// The column and the row of the chunk that holds a block, or is nearest to it.
    fn place(&self, (row, along): BlockId) -> [i32; 2] {
        [
            (along / self.width).clamp(0, self.across - 1),
            (row / self.height).clamp(0, self.down - 1),
        ]
    }

    fn of(&self, block: BlockId) -> usize {
        let [x, y] = self.place(block);
        (y * self.across + x) as usize
    }

    fn find(&self, section: SectionId) -> NodeId {
        let chunk = self.of(section.0);
        let index = self.all[chunk].nodes.partition_point(|node| node.section < section);
        NodeId { chunk: chunk as u32, index: index as u32 }
    }

    #[inline]
    fn node(&self, id: NodeId) -> &Node {
        &self.all[id.chunk as usize].nodes[id.index as usize]
    }

    /// Marks also the chunks with a move into a marked one.
    fn with_sources(&self, marked: &[bool]) -> Vec<bool> {
        let leads_in = |chunk: &Chunk| chunk.crossings.iter().any(|it| marked[it.chunk as usize]);
        self.all
            .iter()
            .zip(marked)
            .map(|(chunk, &is_marked)| is_marked || leads_in(chunk))
            .collect()
    }

    /// Marks also the chunks into which a marked one has a move.
    fn with_targets(&self, mut marked: Vec<bool>, of: &[usize]) -> Vec<bool> {
        let crossings = of.iter().flat_map(|&chunk| &self.all[chunk].crossings);
        crossings.for_each(|it| marked[it.chunk as usize] = true);
        marked
    }

    /// Each pass reads what the one before it made of other chunks. Returns those whose nodes or
    /// arrivals may have changed.
    fn rebuild(&mut self, graph: &Graph, tiles: Tiles<'_>, marked: &[bool]) -> Vec<usize> {
        let (stale, crossed) = (indices(marked), indices(&self.with_sources(marked)));
        let old_targets = self.with_targets(marked.to_vec(), &stale);
        let Self { width, height, across, .. } = *self;
        for &index in &stale {
            let [x, y] = [index as i32 % across, index as i32 / across];
            let along = move |row| (x * width..(x + 1) * width).map(move |along| (row, along));
            self.all[index] = Chunk::new(graph, (y * height..(y + 1) * height).flat_map(along));
        }
        for &index in &stale {
            let locate = |at| graph.locate(tiles, at).map(|section| self.find(section));
            let edges = self.all[index].read_edges(graph, locate);
            self.all[index].connect(graph, index as u32, edges);
        }
        for index in crossed {
            self.all[index].crossings = self.all[index].find_crossings(index as u32, self);
        }
        let targets = self.with_targets(old_targets, &stale);
        self.list_arrivals(&targets);
        indices(&targets)
    }

    fn list_arrivals(&mut self, marked: &[bool]) {
        let mut lists = vec![Vec::new(); self.all.len()];
        for source in indices(&self.with_sources(marked)) {
            for (end, arrival) in self.all[source].departures(source as u32) {
                if marked[end.chunk as usize] {
                    lists[end.chunk as usize].push((end.index, arrival));
                }
            }
        }
        for index in indices(marked) {
            self.all[index].set_arrivals(std::mem::take(&mut lists[index]));
        }
    }
}

fn indices(marked: &[bool]) -> Vec<usize> {
    (0..marked.len()).filter(|&index| marked[index]).collect()
}

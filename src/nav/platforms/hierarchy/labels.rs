//! What a search in either direction knows of the nodes that it has reached.
//!
//! A cost depends on where along a section a body is. So a node has a *label* for each x on it from
//! which no other does as well by walking there.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::Chunks;
use super::chunk::NodeId;
use crate::nav::platforms::tuning::COST_MARGIN;

#[derive(Clone, Copy, Debug)]
pub(super) struct Label {
    pub node: NodeId,
    pub x: f32,
    pub cost: f32,
    /// The label from which the search came, if any, and the number of the move in its section.
    pub came_by: (u32, u16),
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    label: Label,
    /// The one before it on the same node.
    older: u32,
    is_beaten: bool,
}

pub(super) const NO_LABEL: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(super) struct Labels {
    entries: Vec<Entry>,
    /// For each chunk that has been reached, where its nodes start in `latest`.
    firsts: FxHashMap<u32, u32>,
    /// The latest label of each node.
    latest: Vec<u32>,
    /// The bits of a priority, which sort as it does, above those of a label.
    queue: BinaryHeap<Reverse<u64>>,
}

impl Labels {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.firsts.clear();
        self.latest.clear();
        self.queue.clear();
    }

    pub fn get(&self, index: u32) -> Option<&Label> {
        self.entries.get(index as usize).map(|it| &it.label)
    }

    /// The latest first.
    pub fn of(&self, node: NodeId) -> impl Iterator<Item = &Label> {
        let latest = self.firsts.get(&node.chunk).map(|it| self.latest[(it + node.index) as usize]);
        let entry = |index: u32| self.entries.get(index as usize);
        let entries = std::iter::successors(latest.and_then(entry), move |it| entry(it.older));
        entries.filter(|it| !it.is_beaten).map(|it| &it.label)
    }

    pub fn has_reached(&self, chunk: usize) -> bool {
        self.firsts.contains_key(&(chunk as u32))
    }

    /// Queues a label, unless another does as well.
    #[inline]
    pub fn offer(&mut self, chunks: &Chunks, new: Label, priority: f32) {
        let nodes = &chunks.all[new.node.chunk as usize].nodes;
        let first = *self.firsts.entry(new.node.chunk).or_insert_with(|| {
            self.latest.resize(self.latest.len() + nodes.len(), NO_LABEL);
            (self.latest.len() - nodes.len()) as u32
        });
        let latest = &mut self.latest[(first + new.node.index) as usize];
        let (mut index, rate) = (*latest, nodes[new.node.index as usize].rate);
        while let Some(Entry { label: old, older, is_beaten }) =
            self.entries.get_mut(index as usize)
        {
            let walk = (old.x - new.x).abs() * rate;
            if old.cost + walk <= new.cost * (1.0 + COST_MARGIN) && !*is_beaten {
                return;
            }
            *is_beaten |= new.cost + walk < old.cost;
            index = *older;
        }
        let index = self.entries.len() as u32;
        self.entries.push(Entry { label: new, older: *latest, is_beaten: false });
        *latest = index;
        self.queue.push(Reverse(u64::from(priority.to_bits()) << 32 | u64::from(index)));
    }

    /// The least priority in the queue.
    #[inline]
    pub fn peek(&mut self) -> Option<f32> {
        while self.entries[self.queue.peek()?.0 as u32 as usize].is_beaten {
            self.queue.pop();
        }
        self.queue.peek().map(|key| f32::from_bits((key.0 >> 32) as u32))
    }

    /// Takes the label that has it, and gives its priority and its index too.
    #[inline]
    pub fn pop(&mut self) -> Option<(f32, u32, Label)> {
        let (priority, index) = (self.peek()?, self.queue.pop()?.0 as u32);
        Some((priority, index, self.entries[index as usize].label))
    }
}

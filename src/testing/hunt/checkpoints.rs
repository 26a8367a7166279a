//! One thread's checkpoints. A checkpoint belongs to its simulation, so a thread gets to a moment
//! that another found, or that it has since dropped, by playing that moment's inputs.

use std::collections::BTreeMap;

use super::archive::Node;
use super::run::{Run, Saved, Step, Stop};
use crate::source::Result;

/// In bytes: about how much one thread's checkpoints may take.
const MEMORY: usize = 96 << 20;

/// A checkpoint takes about so many times the size of a save, and so many bytes more.
const SIZE_PER_SAVED_BYTE: usize = 12;
const BASE_SIZE: usize = 24 << 10;

/// The size is estimated again after so many checkpoints, since a game's state can grow.
const ESTIMATE_EVERY: u64 = 64;

#[derive(Default)]
pub(super) struct Checkpoints {
    /// By node, each with the time of its last use.
    saved: BTreeMap<u64, (Saved, u64)>,
    /// The nodes by that time.
    by_use: BTreeMap<u64, u64>,
    clock: u64,
    inserted: u64,
    capacity: usize,
}

impl Checkpoints {
    pub fn has(&self, node: &Node) -> bool {
        self.saved.contains_key(&node.id)
    }

    /// `saved` is `run` as it is now.
    pub fn insert(&mut self, node: u64, saved: Saved, run: &Run) {
        if self.inserted.is_multiple_of(ESTIMATE_EVERY) {
            let size = run.sim().save().map_or(MEMORY, |save| save.len() * SIZE_PER_SAVED_BYTE);
            self.capacity = (MEMORY / (BASE_SIZE + size)).max(1);
        }
        self.inserted += 1;
        self.saved.insert(node, (saved, 0));
        self.touch(node);
        while self.saved.len() > self.capacity
            && let Some((_, oldest)) = self.by_use.pop_first()
        {
            self.saved.remove(&oldest);
        }
    }

    fn touch(&mut self, node: u64) -> Option<&Saved> {
        let (saved, used) = self.saved.get_mut(&node)?;
        self.clock += 1;
        self.by_use.remove(&std::mem::replace(used, self.clock));
        self.by_use.insert(self.clock, node);
        Some(saved)
    }

    /// Takes `run` to a moment. Returns whether it got there.
    pub fn go_to(&mut self, node: &Node, run: &mut Run, stop: Stop<'_>) -> Result<bool> {
        let nearest = node.ancestry().find(|it| self.has(it));
        run.restore(nearest.and_then(|it| self.touch(it.id)))?;
        if nearest.is_some_and(|it| it.tick != run.tick()) {
            // The simulation has been replaced.
            *self = Self::default();
        }
        let missing: Vec<&Node> = node.ancestry().take_while(|it| it.tick > run.tick()).collect();
        for node in missing.into_iter().rev() {
            while run.tick() < node.tick {
                if stop() || run.follow(&node.inputs) != Step::Taken {
                    return Ok(false);
                }
            }
            if let Some(saved) = run.save() {
                self.insert(node.id, saved, run);
            }
        }
        Ok(true)
    }
}

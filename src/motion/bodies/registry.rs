//! Which slots are in use, how old each body is, and in which tick it is updated.
//!
//! Wherever bodies take turns, the oldest goes first. Their random numbers are seeded by where
//! they were placed. So a body far away, coming or going, changes nothing for the others.

use serde::{Deserialize, Serialize};

use crate::motion::slot::Slot;

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Registration {
    birth: u32,
    /// Its update group.
    group: u16,
    seed: u16,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Registry {
    by_slot: Vec<Registration>,
    /// How many bodies have ever been added.
    births: u32,
    free: Vec<Slot>,
    /// The top-down bodies to update in each tick from one avoidance pass to the next, oldest
    /// first. Spreading them over those ticks evens out the cost.
    #[serde(skip)]
    groups: Vec<Vec<Slot>>,
}

impl Registry {
    /// The slot for a new body: a free one, or the one after the last.
    pub fn allocate(&mut self, group: u16) -> Slot {
        let slot = self.free.pop().unwrap_or(Slot(self.by_slot.len() as u32));
        self.births = self.births.saturating_add(1);
        put(&mut self.by_slot, slot, Registration { birth: self.births, group, seed: 0 });
        slot
    }

    pub fn release(&mut self, slot: Slot) {
        self.free.push(slot);
    }

    /// How many bodies there are.
    pub fn count(&self) -> usize {
        self.by_slot.len() - self.free.len()
    }

    /// Counts up from 1 as bodies are added, so it is less for an older body.
    #[inline]
    pub fn birth(&self, slot: Slot) -> u32 {
        self.by_slot[slot.index()].birth
    }

    /// A number that keeps a body's timing and random choices out of step with its neighbours'.
    #[inline]
    pub fn seed(&self, slot: Slot) -> u16 {
        self.by_slot[slot.index()].seed
    }

    pub fn set_seed(&mut self, slot: Slot, seed: u16) {
        self.by_slot[slot.index()].seed = seed;
    }

    /// Lists a body in its update group.
    pub fn join_group(&mut self, slot: Slot) {
        let group = usize::from(self.by_slot[slot.index()].group);
        self.groups.resize_with(self.groups.len().max(group + 1), Vec::new);
        let (by_slot, group) = (&self.by_slot, &mut self.groups[group]);
        let is_older = |it: &Slot| by_slot[it.index()].birth <= by_slot[slot.index()].birth;
        // A new body, which is the usual case, goes last.
        let place = if group.last().is_none_or(is_older) {
            group.len()
        } else {
            group.partition_point(is_older)
        };
        group.insert(place, slot);
    }

    pub fn leave_group(&mut self, slot: Slot) {
        let (by_slot, own) = (&self.by_slot, self.by_slot[slot.index()]);
        let group = &mut self.groups[usize::from(own.group)];
        let first = group.partition_point(|it| by_slot[it.index()].birth < own.birth);
        if let Some(place) = group[first..].iter().position(|&it| it == slot) {
            group.remove(first + place);
        }
    }

    pub fn rebuild_groups(&mut self, mut members: Vec<Slot>) {
        members.sort_unstable_by_key(|&slot| self.birth(slot));
        self.groups.clear();
        for slot in members {
            self.join_group(slot);
        }
    }

    pub fn group_mut(&mut self, group: usize) -> Option<&mut Vec<Slot>> {
        self.groups.get_mut(group)
    }

    /// Whether a loaded registry has `count` slots, of which just `unused` are free.
    pub fn is_valid(&self, count: usize, unused: impl Iterator<Item = Slot>) -> bool {
        let mut free = self.free.clone();
        free.sort_unstable();
        self.by_slot.len() == count && free.into_iter().eq(unused)
    }
}

/// Sets a new body's element of an array, which grows if the slot is new too.
pub(crate) fn put<T>(column: &mut Vec<T>, slot: Slot, value: T) {
    match column.get_mut(slot.index()) {
        Some(old) => *old = value,
        None => column.push(value),
    }
}

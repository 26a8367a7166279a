//! The caches that follow orders and stares: who names whom, and the orders' part of the checksum.

use super::Slot;
use super::bodies::Bodies;
use super::body::Task;
use super::identity::Identity;
use crate::math::Digest;

impl Bodies {
    /// Changes a body's order or stare, and keeps the caches in step.
    pub fn assign(&mut self, m: Slot, change: impl FnOnce(&mut Task)) {
        self.withdraw(m);
        change(self.task_mut(m));
        self.enrol(m);
    }

    pub fn enrol(&mut self, m: Slot) {
        self.stamps = self.stamps.wrapping_add(self.stamp(m));
        let (task, it) = (&self.tasks[m.index()], self.identity(m));
        let mut watches = task.face.is_some();
        task.each_named(|named| watches |= self.watchers.insert((named, it)));
        self.hot[m.index()].watches = watches;
        if task.order.is_tracked() {
            self.trackers.insert(it);
        }
    }

    pub fn withdraw(&mut self, m: Slot) {
        self.stamps = self.stamps.wrapping_sub(self.stamp(m));
        let (task, it) = (&self.tasks[m.index()], self.identity(m));
        task.each_named(|named| _ = self.watchers.remove(&(named, it)));
        if task.order.is_tracked() {
            self.trackers.remove(&it);
        }
    }

    /// A hash of a body's order and stare.
    fn stamp(&self, m: Slot) -> u64 {
        let start = Digest(m.0.into());
        self.order(m).fold(self.task(m).face.map_or(start, |face| face.fold(start))).0
    }

    /// The bodies whose order or stare names `m`, oldest first.
    pub fn watchers_of(&self, m: Slot) -> impl Iterator<Item = Slot> {
        self.watchers.range((m, Identity::FIRST)..=(m, Identity::LAST)).map(|&(_, it)| it.slot())
    }
}

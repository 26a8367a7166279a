//! Telling bodies apart and putting them in order, in ways that no other body can change.
//!
//! A slot's number depends on who else has come and gone, so no result may depend on it. Bodies
//! take turns in the order that they were added, and draw their luck from where they were placed.

use serde::{Deserialize, Serialize};

use super::bodies::Bodies;
use super::tuning::{LOOK_INTERVAL, MAX_CHASE_DEPTH, SHIFT_BAND};
use super::{Order, Slot};

/// Names a body, and never a later one in its slot. An older body is less. Only the order of two
/// identities may reach a result, and not their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Identity {
    birth: u32,
    slot: Slot,
}

impl Default for Identity {
    fn default() -> Self {
        Self::FIRST
    }
}

impl Identity {
    /// Before and after every body's.
    pub const FIRST: Self = Self { birth: 0, slot: Slot(0) };
    pub const LAST: Self = Self { birth: u32::MAX, slot: Slot(u32::MAX) };

    /// For a body that is known to be alive. Otherwise see [`Bodies::find`].
    #[inline]
    pub fn slot(self) -> Slot {
        self.slot
    }
}

/// What a body gets from when and where it was placed.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Origin {
    /// Counts up from 1 as bodies are added.
    birth: u32,
    /// The tick, of those from one look to the next, in which it is tended.
    shift: u16,
    /// Keeps it out of step with its neighbours.
    pub luck: u16,
}

impl Bodies {
    /// Less for an older body.
    #[inline]
    pub fn birth(&self, m: Slot) -> u32 {
        self.origins[m.index()].birth
    }

    #[inline]
    pub fn identity(&self, m: Slot) -> Identity {
        Identity { birth: self.birth(m), slot: m }
    }

    /// The body, unless it has been removed.
    #[inline]
    pub fn find(&self, it: Identity) -> Option<Slot> {
        (self.is_alive(it.slot) && self.identity(it.slot) == it).then_some(it.slot)
    }

    /// The body, if it is still there and wants to go somewhere.
    #[inline]
    pub fn under_way(&self, it: Identity) -> Option<Slot> {
        self.find(it).filter(|&m| self.body(m).is_going())
    }

    #[inline]
    pub fn luck(&self, m: Slot) -> u16 {
        self.origins[m.index()].luck
    }

    /// Gives a new body its identity. Bodies placed together share a shift, which keeps those
    /// tended in one tick close in memory.
    pub fn register(&mut self, m: Slot) {
        let band = (self.position(m).y / (SHIFT_BAND * self.body(m).radius)) as u32;
        let shift = (band.wrapping_add(self.clock) % self.ticks(LOOK_INTERVAL)) as u16;
        self.births = self.births.saturating_add(1);
        self.origins.resize(self.hot.len(), Origin::default());
        self.origins[m.index()] = Origin { birth: self.births, shift, luck: 0 };
        self.join_shift(m);
    }

    /// Lists every body in its shift, after loading.
    pub fn recover_shifts(&mut self) {
        let mut alive: Vec<Slot> = self.slots().filter(|&m| self.is_alive(m)).collect();
        alive.sort_unstable_by_key(|&m| self.birth(m));
        self.shifts.clear();
        alive.into_iter().for_each(|m| self.join_shift(m));
    }

    fn join_shift(&mut self, m: Slot) {
        let shift = usize::from(self.origins[m.index()].shift);
        self.shifts.resize_with(self.shifts.len().max(shift + 1), Vec::new);
        self.shifts[shift].push(m);
    }

    pub fn leave_shift(&mut self, m: Slot) {
        let (origins, own) = (&self.origins, self.origins[m.index()]);
        let shift = &mut self.shifts[usize::from(own.shift)];
        let first = shift.partition_point(|it| origins[it.index()].birth < own.birth);
        if let Some(place) = shift[first..].iter().position(|&it| it == m) {
            shift.remove(first + place);
        }
    }

    /// Visits the bodies that are due to be tended in this tick, oldest first.
    #[inline]
    pub fn each_in_shift(&mut self, mut visit: impl FnMut(&mut Self, Slot)) {
        let phase = (self.clock % self.ticks(LOOK_INTERVAL)) as usize;
        let Some(shift) = self.shifts.get_mut(phase).map(std::mem::take) else { return };
        shift.iter().for_each(|&m| visit(self, m));
        self.shifts[phase] = shift;
    }

    /// The body that `m` follows.
    #[inline]
    pub fn quarry(&self, m: Slot) -> Option<Slot> {
        match self.body(m).watches.then(|| self.order(m))? {
            &Order::Follow { who, .. } => Some(who),
            _ => None,
        }
    }

    /// Of two bodies that move one at a time, the one with the lesser turn goes first.
    #[inline]
    pub fn turn(&self, m: Slot) -> u64 {
        u64::from(self.chase_depth(m)) << 32 | u64::from(self.birth(m))
    }

    /// 0 for a body that follows nobody, 1 for its follower, and so on. The lesser moves first, or
    /// a chaser would end each tick a whole step behind a quarry that runs.
    #[inline]
    pub fn chase_depth(&self, m: Slot) -> u8 {
        let chain = std::iter::successors(self.quarry(m), |&it| self.quarry(it));
        chain.take(MAX_CHASE_DEPTH).count() as u8
    }
}

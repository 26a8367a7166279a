//! Finding bodies by place.

use super::Bodies;

use smallvec::SmallVec;

use crate::math::Vec2;
use crate::motion::bodies::body::Body;
use crate::motion::bodies::broad_phase::BroadPhase;
use crate::motion::slot::Slot;
use crate::motion::tuning::AVOIDANCE_INTERVAL;

impl Bodies {
    pub fn largest_radius(&self) -> f32 {
        self.largest
    }

    /// The largest radius worth allowing for around `slot`, so that one giant slows no search.
    pub fn largest_near(&self, slot: Slot) -> f32 {
        self.largest.min(8.0 * self.body(slot).radius)
    }

    pub fn broad_phase(&self) -> &BroadPhase {
        &self.broad_phase
    }

    /// Visits each body whose centre is within `range` of `at`, in no particular order.
    #[inline]
    pub fn within(&self, at: Vec2, range: f32, visit: impl FnMut(Slot, &Body)) {
        self.broad_phase.within(&self.hot, at, range, visit);
    }

    /// The bodies whose centres are within `range`, oldest first.
    pub fn around(&self, at: Vec2, range: f32) -> SmallVec<[Slot; 16]> {
        let mut found = SmallVec::new();
        self.within(at, range, |slot, _| found.push(slot));
        found.sort_unstable_by_key(|&slot| self.registry().birth(slot));
        found
    }

    /// Due after each tick's top-down movement.
    pub fn sync_broad_phase(&mut self) {
        self.broad_phase.moved(&self.hot);
    }

    #[inline]
    pub fn invalidate_broad_phase(&mut self) {
        self.is_broad_phase_stale = true;
    }

    /// Rebuilds the broad phase if it has been invalidated.
    #[inline]
    pub fn refresh_broad_phase(&mut self) {
        if self.is_broad_phase_stale {
            self.rebuild_broad_phase();
        }
    }

    /// Rebuilds the broad phase early if many bodies have been placed or woken.
    pub fn tidy_broad_phase(&mut self) {
        if self.broad_phase.newly_loose() > 16 + self.hot.len() / 4 {
            self.rebuild_broad_phase();
        }
    }

    /// Makes the broad phase good until the next avoidance pass, and lists the pairs within each
    /// other's avoidance range. `active` is how many bodies are not at rest.
    pub fn renew_broad_phase(&mut self, active: usize, in_range: &mut Vec<[u32; 2]>) {
        let ticks = self.clock.ticks(AVOIDANCE_INTERVAL);
        self.broad_phase.renew(&self.hot, self.clock.dt(), ticks, active, in_range);
    }

    pub(super) fn rebuild_broad_phase(&mut self) {
        let ticks = self.clock.ticks(AVOIDANCE_INTERVAL);
        self.broad_phase.rebuild(&self.hot, self.clock.dt(), ticks, &mut Vec::new());
        self.is_broad_phase_stale = false;
    }
}

//! The work that all flocks together may spend on planning in one tick.

use super::tuning::{FLOCK_BUDGET, PLAN_BUDGET};

/// Flocks plan in order of founding until it is spent, and the rest wait for a later tick. None
/// waits for ever, since each rests after a plan until its own share has paid for that.
pub(super) struct Budget {
    left: u32,
    share: u32,
}

impl Budget {
    pub fn new(flocks: usize, members: usize) -> Self {
        let left = PLAN_BUDGET.0.saturating_add(PLAN_BUDGET.1.saturating_mul(members as u32));
        Self { left, share: (left / flocks.max(1) as u32).max(1) }
    }

    pub fn has_time(&self) -> bool {
        self.left > 0
    }

    pub fn spend(&mut self, work: u32) {
        self.left = self.left.saturating_sub(work);
    }

    /// The ticks that it takes a flock of so many members to pay for some work.
    pub fn ticks_to_pay(&self, work: u32, members: usize) -> u32 {
        work / self.share.min(FLOCK_BUDGET.0 + FLOCK_BUDGET.1 * members as u32)
    }
}

//! Going through the bodies whose periodic update is due.

use super::Bodies;

use crate::motion::order::Order;
use crate::motion::slot::Slot;
use crate::motion::tuning::AVOIDANCE_INTERVAL;

/// How many bodies' colder state is fetched at once.
const PREFETCHED: usize = 64;

impl Bodies {
    /// Visits the update group whose turn it is in this tick, oldest first.
    #[inline]
    pub fn each_due(&mut self, mut visit: impl FnMut(&mut Self, Slot)) {
        let turn = (self.now() % self.clock.ticks(AVOIDANCE_INTERVAL)) as usize;
        let Some(members) = self.registry.group_mut(turn).map(std::mem::take) else { return };
        for batch in members.chunks(PREFETCHED) {
            self.prefetch(batch);
            batch.iter().for_each(|&slot| visit(self, slot));
        }
        if let Some(group) = self.registry.group_mut(turn) {
            *group = members;
        }
    }

    /// Reads a little of each cache line that these bodies' updates may need. In a loop with no
    /// other work, the waits for memory overlap.
    fn prefetch(&self, batch: &[Slot]) {
        let (mut busy, mut count, mut sum) = ([Slot(0); PREFETCHED], 0, 0);
        for &slot in batch {
            busy[count] = slot;
            count += usize::from(self.body(slot).needs_review | self.body(slot).routed);
        }
        for &slot in &busy[..count] {
            let (path, avoidance) = (self.path_state(slot), self.avoidance(slot));
            sum ^= path.planned_at ^ path.patience.seen_at ^ path.patience.headway.gained_at;
            sum ^= avoidance.moved_at ^ avoidance.course.x.to_bits();
            sum ^= u32::from(path.flock_goal.is_some() ^ matches!(self.order(slot), Order::Stand));
            sum ^= path.route.segments().first().map_or(0, |next| next.end.x.to_bits());
        }
        std::hint::black_box(sum);
    }
}

//! What a party waits for: a barrier on its way, or the parties that would arrive later.

use super::Party;
use crate::world::World;
use crate::world::flock::barriers::{Barrier, BarrierKind, BarrierReport};
use crate::world::flock::context::UpdateContext;
use crate::world::flock::tuning::{OPENING_TIME, STAND_OFF, TOGETHER, WAIT_DISTANCE};

impl Party {
    /// A chokepoint counts while most of the party is short of it, and too many to pass abreast.
    pub(super) fn next_barrier(
        &self,
        distances: &[f32],
        cx: &UpdateContext<'_>,
    ) -> Option<Barrier> {
        let stops = |barrier: &&Barrier| {
            if barrier.kind != BarrierKind::Chokepoint {
                return true;
            }
            let through =
                || distances.iter().filter(|remaining| **remaining < barrier.remaining).count();
            // Members who leave it to act must not make it seem few enough.
            let is_waiting =
                self.waiting_since.is_some() && self.barrier.is_some_and(|it| it.at == barrier.at);
            cx.activity.gather
                && self.rushed.is_none_or(|it| it.at.distance(barrier.at) > 2.0 * cx.metrics.scale)
                && (is_waiting || self.count as f32 * 2.0 * cx.metrics.radius > barrier.width)
                && barrier.remaining < self.middle
                && through() * 4 < self.count
        };
        let barriers = self.corridor.as_ref()?.barriers();
        let rushed =
            self.rushed.and_then(|it| barriers.iter().position(|barrier| barrier.at == it.at));
        let is_ahead = |(index, barrier): &(usize, &Barrier)| {
            barrier.kind != BarrierKind::Chokepoint || rushed.is_none_or(|rushed| *index > rushed)
        };
        barriers
            .iter()
            .enumerate()
            .filter(is_ahead)
            .map(|(_, barrier)| barrier)
            .find(stops)
            .copied()
    }

    /// For how many seconds it has been at its barrier.
    pub(super) fn waited(&self, world: &World) -> f64 {
        self.waiting_since
            .map_or(0.0, |since| world.time.seconds(world.time.tick().saturating_sub(since)))
    }

    pub fn rush(&mut self) {
        if let Some(barrier) =
            self.barrier.take_if(|barrier| barrier.kind == BarrierKind::Chokepoint)
        {
            self.rushed = Some(barrier);
            self.waiting_since = None;
        }
    }

    /// Whether it has been sent through a chokepoint, and is not through yet.
    pub fn is_committed(&self) -> bool {
        self.rushed.is_some_and(|barrier| self.rear > barrier.remaining)
    }

    /// Whether some are still to come through a chokepoint, so that those ahead must not linger.
    pub fn is_rushing(&self) -> bool {
        self.is_committed() && self.rushed.is_some_and(|barrier| self.front < barrier.remaining)
    }

    /// The seconds that it needs to arrive. `None` if there is no telling, and no use in waiting.
    pub fn time_needed(&self, pace: f32, world: &World) -> Option<f32> {
        let barriers = self
            .corridor
            .as_ref()
            .filter(|_| self.count > 0 && !self.is_stuck(world) && !self.is_detached())?
            .barriers();
        let is_shut = barriers.iter().any(|barrier| barrier.kind != BarrierKind::Chokepoint);
        (pace > 0.0).then(|| self.middle / pace + f32::from(is_shut) * OPENING_TIME)
    }

    /// How near the goal its members may go for now, in px, if they are waiting for something.
    pub fn stop_distance(&self, scale: f32) -> Option<f32> {
        let is_early = self.early > TOGETHER && !self.is_rushing();
        self.barrier
            .map(|it| it.remaining + STAND_OFF * scale)
            .or(is_early.then_some(WAIT_DISTANCE * scale))
    }

    pub fn obstacle(&self, party: usize, world: &World) -> Option<BarrierReport> {
        let Barrier { kind, at, from, width, remaining } = self.barrier?;
        Some(BarrierReport {
            party,
            kind: kind.name(),
            at,
            from,
            width,
            distance: (self.front - remaining).max(0.0),
            gathered: self.gathered,
            waited: self.waited(world),
            early: self.early > TOGETHER,
        })
    }
}

//! What a body shows to those that are close to it.

use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use crate::math::Vec2;
use crate::motion::slot::Identity;
use crate::motion::tuning::MAX_HOPS;

/// Each field named `_until` is the first tick at which something no longer holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct AvoidanceState {
    /// The velocity that it would have had if those who must make room for it had done so.
    pub intent: Vec2,
    pub intent_until: u32,
    pub priority: Priority,
    pub priority_until: u32,
    /// It is making room for a body of stronger priority.
    pub giving_until: u32,
    /// It overlaps another body, or has just been placed and may.
    pub piled_until: u32,
    /// Where it was when that began.
    pub piled_at: Option<Vec2>,
    /// It, or the head of its queue, is up against a body coming the other way.
    pub opposed_until: u32,
    /// The tick at which it, or a body that it waits for, last got nearer to its goal.
    pub moved_at: u32,
    /// Since its last review, it has seen or touched a body that stands.
    pub met_standing: bool,
    /// It is beside others who have reached its goal, and finds its own way round them.
    pub gathers: bool,
    /// Its queue is jammed, so its priority counts against those that go its way too.
    pub ignores_queue: bool,
    /// A point to steer by in place of its waypoint: its own side of a passage, or round a crowd.
    pub guide: Vec2,
    /// For a walker with corners ahead, the way to a point some steps along its route. Else zero.
    pub course: Vec2,
    /// The bodies that it has bumped and not yet left. Only one of a pair keeps the entry.
    pub touching: ThinVec<Identity>,
}

/// A right of way: the tick when it was taken, who took it, and how often it has been inherited.
/// Less is stronger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Priority {
    since: u32,
    owner: Identity,
    hops: u32,
}

impl Default for Priority {
    fn default() -> Self {
        Self::NONE
    }
}

impl Priority {
    pub const NONE: Self = Self { since: u32::MAX, owner: Identity::LAST, hops: u32::MAX };
    /// The priority of bodies that were placed on top of each other.
    pub const PILED: Self = Self { since: 0, owner: Identity::FIRST, hops: 0 };

    pub fn new(owner: Identity, tick: u32) -> Self {
        Self { since: tick.saturating_add(2), owner, hops: 0 }
    }

    /// For a body that will never give way itself, and so must not lose.
    pub fn fixed(owner: Identity) -> Self {
        Self { since: 1, owner, hops: 0 }
    }

    /// A priority for `owner` that beats this one, unless this is the priority of a fixed body.
    pub fn above(self, owner: Identity) -> Self {
        Self::new(owner, self.since.saturating_sub(3))
    }

    /// One step weaker, and none at the end of a long chain.
    pub fn inherited(self) -> Self {
        if self.hops < MAX_HOPS { Self { hops: self.hops + 1, ..self } } else { Self::NONE }
    }

    /// The walker that it comes from.
    pub fn owner(self) -> Option<Identity> {
        (self.since != 0 && self != Self::NONE).then_some(self.owner)
    }
}

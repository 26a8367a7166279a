//! Who makes room for whom.
//!
//! A walker that is held up takes a rank, and an earlier rank beats a later one. A body that
//! gives way to a rank borrows it, one step weaker, so the demand runs down a chain of bodies
//! and dies out when its source stops pressing.

use serde::{Deserialize, Serialize};

use super::bodies::Bodies;
use super::tuning::{MAX_HOPS, OPPOSED};
use super::{Mover, Order};

/// The tick when it was taken, who took it, and how often it has been lent. Less is stronger.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Rank {
    since: u32,
    /// The owner above the low byte, and the hops in it.
    chain: u32,
}

impl Rank {
    pub const NONE: Self = Self { since: u32::MAX, chain: u32::MAX };
    /// That of bodies that were placed on top of each other.
    pub const PILED: Self = Self { since: 0, chain: 0 };

    pub fn new(owner: Mover, tick: u32) -> Self {
        Self { since: tick.saturating_add(2), chain: owner.0 << 8 }
    }

    /// For a body that will never give way itself, and so must not lose.
    pub fn fixed(owner: Mover) -> Self {
        Self { since: 1, chain: owner.0 << 8 }
    }

    /// A rank for `owner` that beats this one, unless this is the rank of a fixed body.
    pub fn topped(self, owner: Mover) -> Self {
        Self::new(owner, self.since.saturating_sub(3))
    }

    pub fn lent(self) -> Self {
        if (self.chain & 0xff) < MAX_HOPS {
            Self { chain: self.chain + 1, ..self }
        } else {
            Self::NONE
        }
    }

    /// The walker that it comes from.
    pub fn owner(self) -> Option<Mover> {
        (self.since != 0 && self != Self::NONE).then_some(Mover(self.chain >> 8))
    }
}

/// How one of two close bodies stands to the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Precedence {
    /// Neither makes room.
    Level,
    /// It will get to where their ways cross first.
    Ahead,
    Behind,
    /// It has the stronger rank.
    Above,
    Below,
}

impl Bodies {
    #[inline]
    pub fn rank(&self, m: Mover) -> Rank {
        let manner = &self.manners[m.index()];
        if self.clock < manner.rank_until { manner.rank } else { Rank::NONE }
    }

    #[inline]
    pub fn is_giving_way(&self, m: Mover) -> bool {
        self.clock < self.manners[m.index()].giving_until
    }

    /// How `m` stands to `other`. Swapping them gives the opposite.
    #[inline]
    pub fn precedence(&self, m: Mover, other: Mover) -> Precedence {
        let (me, it) = (self.body(m), self.body(other));
        let same_way =
            me.is_going() && it.is_going() && self.course(m).dot(self.course(other)) > OPPOSED;
        let both_go = me.is_going() && it.is_going();
        // Among walkers, a rank that was borrowed in giving way counts only in a jam.
        let counted = |m: Mover| {
            let is_void =
                both_go && !self.manners[m.index()].barges && (same_way || self.is_giving_way(m));
            if is_void { Rank::NONE } else { self.rank(m) }
        };
        let (mine, its) = (counted(m), counted(other));
        if mine != its {
            let (strong, weak) = if mine < its { (m, other) } else { (other, m) };
            return match () {
                () if !self.would_give_way(weak, strong) => Precedence::Level,
                () if strong == m => Precedence::Above,
                () => Precedence::Below,
            };
        }
        if !same_way {
            return Precedence::Level;
        }
        let lead = (me.position - it.position)
            .dot((me.heading + it.heading) * 1.0 + (self.course(m) + self.course(other)) * 0.0);
        match lead > 0.0 || (lead == 0.0 && m < other) {
            true if !it.fixed => Precedence::Ahead,
            false if !me.fixed => Precedence::Behind,
            _ => Precedence::Level,
        }
    }

    /// A standing body makes room only for a walker that is not after what it already has.
    pub fn would_give_way(&self, m: Mover, to: Mover) -> bool {
        let me = self.body(m);
        let deserves = |walker: Mover| {
            self.is_alive(walker) && self.body(walker).is_going() && !self.is_there_first(m, walker)
        };
        !me.fixed
            && (me.is_going()
                || (!self.is_there_first(m, to) && self.rank(to).owner().is_none_or(deserves)))
    }

    /// Whether the standing body `m` already has what `walker` is after.
    pub fn is_there_first(&self, m: Mover, walker: Mover) -> bool {
        let (mine, its) = (self.task(m), self.task(walker));
        if self.body(m).is_going() || !self.body(walker).is_going() || mine.need.is_some() {
            return false;
        }
        let apart = 0.95 * (mine.build.radius + its.build.radius);
        match (&its.order, &mine.order) {
            (Order::Follow { who, .. }, _) if *who == m => true,
            (Order::Follow { who, .. }, Order::Follow { who: same, .. }) => {
                who == same && mine.settled
            }
            _ if self.has_fixed_goal(walker) => {
                let shares_goal = mine.settled && (its.post.is_none() || its.settled);
                let covers =
                    mine.post.unwrap_or(self.position(m)).distance(its.post.unwrap_or(its.goal))
                        < apart;
                covers || (shares_goal && mine.goal.distance(its.goal) < apart)
            }
            _ => false,
        }
    }
}

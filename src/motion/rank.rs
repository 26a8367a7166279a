//! Who makes room for whom.
//!
//! A walker that is held up takes a rank, and an earlier rank beats a later one. A body that
//! gives way to a rank borrows it, one step weaker, so the demand runs down a chain of bodies
//! and dies out when its source stops pressing.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::bodies::Bodies;
use super::identity::Identity;
use super::tuning::{MAX_HOPS, OPPOSED, RANK_LINGER};
use super::{Order, Slot, Status};
use crate::math::Vec2;

/// The tick when it was taken, who took it, and how often it has been lent. Less is stronger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Rank {
    since: u32,
    owner: Identity,
    hops: u32,
}

impl Default for Rank {
    fn default() -> Self {
        Self::NONE
    }
}

impl Rank {
    pub const NONE: Self = Self { since: u32::MAX, owner: Identity::LAST, hops: u32::MAX };
    /// That of bodies that were placed on top of each other.
    pub const PILED: Self = Self { since: 0, owner: Identity::FIRST, hops: 0 };

    fn new(owner: Identity, tick: u32) -> Self {
        Self { since: tick.saturating_add(2), owner, hops: 0 }
    }

    /// For a body that will never give way itself, and so must not lose.
    fn fixed(owner: Identity) -> Self {
        Self { since: 1, owner, hops: 0 }
    }

    /// A rank for `owner` that beats this one, unless this is the rank of a fixed body.
    pub fn topped(self, owner: Identity) -> Self {
        Self::new(owner, self.since.saturating_sub(3))
    }

    /// One step weaker, and none at the end of a long chain.
    pub fn lent(self) -> Self {
        if self.hops < MAX_HOPS { Self { hops: self.hops + 1, ..self } } else { Self::NONE }
    }

    /// The walker that it comes from.
    pub fn owner(self) -> Option<Identity> {
        (self.since != 0 && self != Self::NONE).then_some(self.owner)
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
    pub fn rank(&self, m: Slot) -> Rank {
        let manner = &self.manners[m.index()];
        if self.clock < manner.rank_until { manner.rank } else { Rank::NONE }
    }

    #[inline]
    pub fn is_giving_way(&self, m: Slot) -> bool {
        self.clock < self.manners[m.index()].giving_until
    }

    /// The velocity that a body would have if those who owe it room had made it.
    #[inline]
    pub fn intent(&self, m: Slot) -> Vec2 {
        let manner = &self.manners[m.index()];
        if self.clock < manner.intent_until { manner.intent } else { self.velocity(m) }
    }

    /// How `m` stands to `other`. Swapping them gives the opposite.
    #[inline]
    pub fn precedence(&self, m: Slot, other: Slot) -> Precedence {
        let (me, it) = (self.body(m), self.body(other));
        let both_go = me.is_going() & it.is_going();
        let same_way = both_go & (self.course(m).dot(self.course(other)) > OPPOSED);
        // Outside a jam, a walker's rank counts only against the other stream, and not while it
        // gives way itself. Otherwise one rank would bring a whole crowd to a halt.
        let counted = |m: Slot| {
            let is_void =
                both_go & !self.manners[m.index()].barges & (same_way | self.is_giving_way(m));
            if is_void { Rank::NONE } else { self.rank(m) }
        };
        let lead = (me.position - it.position).dot(me.heading + it.heading);
        let is_ahead = (lead > 0.0) | (lead == 0.0 && self.birth(m) < self.birth(other));
        match counted(m).cmp(&counted(other)) {
            Ordering::Less if self.would_give_way(other, m) => Precedence::Above,
            Ordering::Greater if self.would_give_way(m, other) => Precedence::Below,
            Ordering::Equal if same_way & is_ahead & !it.fixed => Precedence::Ahead,
            Ordering::Equal if same_way & !is_ahead & !me.fixed => Precedence::Behind,
            _ => Precedence::Level,
        }
    }

    /// A stalled walker takes a rank, unless it has borrowed one.
    pub fn take_rank(&mut self, m: Slot) {
        let it = self.identity(m);
        let rank = match self.rank(m) {
            _ if self.body(m).fixed => Rank::fixed(it),
            Rank::NONE => Rank::new(it, self.clock),
            own if own.owner() == Some(it) => own,
            _ => return,
        };
        self.set_rank(m, rank);
    }

    pub fn set_rank(&mut self, m: Slot, rank: Rank) {
        let until = self.after(RANK_LINGER);
        let manner = &mut self.manners[m.index()];
        (manner.rank, manner.rank_until) = (rank, until);
    }

    /// A body that overlaps another comes before everybody, for as long as it does.
    pub fn mark_piled(&mut self, m: Slot) {
        let (manner, until) = (&mut self.manners[m.index()], self.clock.saturating_add(2));
        (manner.rank, manner.barges) = (Rank::PILED, true);
        (manner.rank_until, manner.piled_until, manner.giving_until) = (until, until, until);
        self.body_mut(m).attend = true;
    }

    /// `m` makes room for `to`, and borrows its rank to ask the same of others.
    pub fn give_way(&mut self, m: Slot, to: Slot) {
        let (rank, barges, until) =
            (self.rank(to), self.manners[to.index()].barges, self.after(RANK_LINGER));
        if !self.is_giving_way(to) {
            self.set_rank(to, rank);
        }
        self.queue_behind(m, to, true);
        let manner = &mut self.manners[m.index()];
        (manner.giving_until, manner.barges) = (until, barges);
        self.body_mut(m).attend = true;
        if rank.owner().is_some() {
            self.begin_yield(m);
        }
    }

    /// `m` waits for `leader`, so the leader's progress is its own, and perhaps its rank too.
    pub fn queue_behind(&mut self, m: Slot, leader: Slot, borrows: bool) {
        let (moved_at, opposed_until) =
            (self.moved_at(leader), self.manners[leader.index()].opposed_until);
        // A return to a post starts afresh each time, and so could hide a deadlock for ever.
        let returns = self.status(leader) == Status::GivingWay && self.task(leader).post.is_some();
        let manner = &mut self.manners[m.index()];
        manner.moved_at = manner.moved_at.max(if returns { 0 } else { moved_at });
        manner.opposed_until = manner.opposed_until.max(opposed_until);
        let rank = self.rank(leader).lent();
        if borrows && rank <= self.rank(m) && rank != Rank::NONE {
            self.set_rank(m, rank);
        }
    }

    /// A standing body makes room only for a walker that is not after what it already has.
    pub fn would_give_way(&self, m: Slot, to: Slot) -> bool {
        let me = self.body(m);
        let deserves =
            |it| self.under_way(it).is_some_and(|walker| !self.is_there_first(m, walker));
        !me.fixed
            && (me.is_going()
                || (!self.is_there_first(m, to) && self.rank(to).owner().is_none_or(deserves)))
    }

    /// Whether the standing body `m` already has what `walker` is after.
    pub fn is_there_first(&self, m: Slot, walker: Slot) -> bool {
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

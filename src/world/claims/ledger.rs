//! [`Claims`]: who holds each seat, and who waits for one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::queues::{Queues, Ticket, Waiter};
use super::seats::{NamedSeats, Seat, Wanted};
use crate::map::Map;
use crate::math::Digest;
use crate::world::{Actor, Owner, Owners, Serial};

#[derive(Clone, Debug)]
pub(crate) struct Claim {
    pub wanted: Wanted,
    /// What it ends with, as for a timer. With none, it lasts as long as its body.
    pub owner: Option<Owner>,
    /// What it holds, or its turn while it waits.
    has: Result<Seat, Ticket>,
}

impl Claim {
    /// `None` while it waits.
    pub fn seat(&self) -> Option<Seat> {
        self.has.ok()
    }

    /// Whether it holds one of these sorted seats.
    pub fn is_on(&self, seats: &[Seat]) -> bool {
        self.has.is_ok_and(|seat| seats.binary_search(&seat).is_ok())
    }

    fn hash(&self, who: Serial) -> u64 {
        let owner =
            self.owner.map_or(0, |it| (u64::from(it.depth) + 1) << 16 | u64::from(it.branch));
        let digest = Digest::default().word(u64::from(who.0) << 32 | owner);
        let digest = match &self.wanted {
            Wanted::Named(name) => digest.text(name),
            Wanted::One(seat) => digest.word(seat.bits()),
        };
        digest.word(self.has.map_or(u64::MAX, Seat::bits)).0
    }
}

#[derive(Clone, Default)]
pub(crate) struct Claims {
    by_claimant: BTreeMap<Serial, SmallVec<[Claim; 1]>>,
    /// How many hold each seat that anybody does.
    holders: FxHashMap<Seat, u32>,
    /// Each body that is held or waited for, with each of its claimants.
    on_bodies: BTreeSet<(Serial, Serial)>,
    queues: Queues,
    /// Since they were last dealt with, which is by the end of each tick.
    freed: BTreeSet<Seat>,
    /// The sum of every claim's hash, so that a tick's checksum need not go through them.
    hash_sum: u64,
    named_seats: Arc<NamedSeats>,
}

impl Claims {
    pub fn of(&self, who: Serial) -> &[Claim] {
        self.by_claimant.get(&who).map_or(&[], |claims| claims)
    }

    /// By claimant.
    pub(super) fn all(&self) -> impl Iterator<Item = (Serial, &Claim)> {
        self.by_claimant.iter().flat_map(|(who, claims)| claims.iter().map(|it| (*who, it)))
    }

    pub fn queues(&self) -> &Queues {
        &self.queues
    }

    /// Those that would do: sorted, with no seat twice.
    pub fn seats(&mut self, map: &Map, wanted: &Wanted) -> Arc<[Seat]> {
        if let Wanted::Named(name) = wanted
            && self.named_seats.of(name).is_none()
        {
            Arc::make_mut(&mut self.named_seats).look_up(map, name);
        }
        self.known_seats(wanted)
    }

    /// As [`Self::seats`], for what somebody waits for.
    pub fn known_seats(&self, wanted: &Wanted) -> Arc<[Seat]> {
        match wanted {
            Wanted::One(seat) => Arc::new([*seat]),
            Wanted::Named(name) => self.named_seats.of(name).cloned().unwrap_or_default(),
        }
    }

    pub fn has_room(&self, seat: Seat, capacity: u32) -> bool {
        self.holders.get(&seat).is_none_or(|count| *count < capacity)
    }

    pub fn hold(&mut self, who: Serial, wanted: Wanted, owner: Option<Owner>, seat: Seat) {
        *self.holders.entry(seat).or_default() += 1;
        self.add(who, Claim { wanted, owner, has: Ok(seat) });
    }

    pub fn wait(&mut self, map: &Map, waiter: Waiter, wanted: Wanted, owner: Option<Owner>) {
        self.seats(map, &wanted);
        let ticket = self.queues.join(&wanted, waiter);
        self.add(waiter.who, Claim { wanted, owner, has: Err(ticket) });
    }

    fn add(&mut self, who: Serial, claim: Claim) {
        self.hash_sum = self.hash_sum.wrapping_add(claim.hash(who));
        if let Wanted::One(Seat::Body(body)) = claim.wanted {
            self.on_bodies.insert((body, who));
        }
        // Sorted, so that their order is the same after a resume.
        let claims = self.by_claimant.entry(who).or_default();
        claims.insert(claims.partition_point(|it| it.wanted < claim.wanted), claim);
    }

    /// Ends the claims that some of an actor's states or branches own.
    #[inline]
    pub fn cancel(&mut self, actor: Actor, owners: Owners) {
        if !self.by_claimant.is_empty() {
            self.end(actor.serial, |claim| claim.owner.is_some_and(|owner| owners.contains(owner)));
        }
    }

    /// Ends all claims by these actors, and on them.
    pub fn forget(&mut self, actors: &[Actor]) {
        for &Actor { serial, .. } in actors {
            self.end(serial, |_| true);
            let on_it = (serial, Serial(0))..=(serial, Serial(u32::MAX));
            while let Some(&(_, who)) = self.on_bodies.range(on_it.clone()).next() {
                self.end(who, |claim| claim.wanted == Wanted::One(Seat::Body(serial)));
            }
        }
    }

    /// Returns the claims that it ended.
    pub fn end(&mut self, who: Serial, ends: impl Fn(&Claim) -> bool) -> Vec<Claim> {
        let Some(claims) = self.by_claimant.get_mut(&who) else { return Vec::new() };
        let ended: Vec<Claim> = claims.iter().filter(|claim| ends(claim)).cloned().collect();
        claims.retain(|claim| !ends(claim));
        if claims.is_empty() {
            self.by_claimant.remove(&who);
        }
        for claim in &ended {
            self.hash_sum = self.hash_sum.wrapping_sub(claim.hash(who));
            if let Wanted::One(Seat::Body(body)) = claim.wanted {
                self.on_bodies.remove(&(body, who));
            }
            match claim.has {
                Ok(seat) => self.free(seat),
                Err(ticket) => self.queues.leave(&claim.wanted, ticket),
            }
        }
        ended
    }

    fn free(&mut self, seat: Seat) {
        if let Some(count @ 2..) = self.holders.remove(&seat) {
            self.holders.insert(seat, count - 1);
        }
        if !self.queues.is_empty() {
            self.freed.insert(seat);
        }
    }

    /// The seats that have been freed, under each name or seat by which they may be waited for.
    pub fn take_freed(&mut self) -> BTreeMap<Wanted, Vec<Seat>> {
        let mut freed: BTreeMap<Wanted, Vec<Seat>> = BTreeMap::new();
        for seat in std::mem::take(&mut self.freed) {
            let names = self.named_seats.names(seat).iter().cloned().map(Wanted::Named);
            let all = names.chain([Wanted::One(seat)]);
            for wanted in all.filter(|wanted| self.queues.next(wanted, 0).is_some()) {
                freed.entry(wanted).or_default().push(seat);
            }
        }
        freed
    }

    pub fn take_changed_lines(&mut self) -> BTreeSet<Wanted> {
        self.queues.take_changed_lines()
    }

    /// With no claims, the digest as it was.
    pub fn digest(&self, digest: Digest) -> Digest {
        if self.by_claimant.is_empty() {
            return digest;
        }
        self.queues.digest(digest.word(self.hash_sum))
    }
}

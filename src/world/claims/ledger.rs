//! [`Claims`]: who holds each seat, and who waits for one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use smallvec::SmallVec;

use super::seats::{Seat, Wanted};
use crate::math::{Digest, Vec2};
use crate::save::{self, ArgumentRecord, ClaimRecord};
use crate::source::Result;
use crate::value::Value;
use crate::world::{Actor, Owner, Owners, Serial, World};

#[derive(Clone, Debug)]
pub(crate) struct Claim {
    pub wanted: Wanted,
    /// What it ends with, as for a timer. With none, it lasts as long as its body.
    pub owner: Option<Owner>,
    /// `None` while it waits.
    pub seat: Option<Seat>,
}

impl Claim {
    /// Whether it holds one of these sorted seats.
    pub fn is_on(&self, seats: &[Seat]) -> bool {
        self.seat.is_some_and(|seat| seats.binary_search(&seat).is_ok())
    }
}

/// The rest of a claim that waits.
#[derive(Clone, Debug)]
pub(crate) struct Waiter {
    pub who: Serial,
    pub wanted: Wanted,
    /// The seats that would do, sorted.
    pub choices: Arc<[Seat]>,
    pub capacity: u32,
    pub line: Option<Line>,
}

/// Where those who wait for one thing stand.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line {
    pub front: Vec2,
    /// From the front towards the back, of length 1.
    pub heading: Vec2,
}

#[derive(Clone, Default)]
pub(crate) struct Claims {
    by_claimant: BTreeMap<Serial, SmallVec<[Claim; 1]>>,
    /// How many hold each seat that anybody does.
    holders: BTreeMap<Seat, u32>,
    /// In order of arrival.
    waiters: Vec<Waiter>,
    /// Since they were last dealt with, which is by the end of each tick.
    freed: BTreeSet<Seat>,
    changed_lines: BTreeSet<Wanted>,
}

impl Claims {
    pub fn of(&self, who: Serial) -> &[Claim] {
        self.by_claimant.get(&who).map_or(&[], |claims| claims)
    }

    pub fn waiters(&self) -> &[Waiter] {
        &self.waiters
    }

    pub fn has_room(&self, seat: Seat, capacity: u32) -> bool {
        self.holders.get(&seat).is_none_or(|count| *count < capacity)
    }

    pub fn add(&mut self, who: Serial, claim: Claim) {
        if let Some(seat) = claim.seat {
            *self.holders.entry(seat).or_default() += 1;
        }
        // Sorted, so that their order is the same after a resume.
        let claims = self.by_claimant.entry(who).or_default();
        claims.insert(claims.partition_point(|it| it.wanted < claim.wanted), claim);
    }

    /// One who would stand in a line joins the line that is there, if there is one.
    pub fn add_waiter(&mut self, mut waiter: Waiter, owner: Option<Owner>) {
        if let Some(line) = &mut waiter.line {
            let ahead = self.waiters.iter().filter(|it| it.wanted == waiter.wanted);
            *line = ahead.filter_map(|it| it.line).next().unwrap_or(*line);
            self.changed_lines.insert(waiter.wanted.clone());
        }
        self.add(waiter.who, Claim { wanted: waiter.wanted.clone(), owner, seat: None });
        self.waiters.push(waiter);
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
        for actor in actors {
            self.end(actor.serial, |_| true);
        }
        let bodies = actors.iter().map(|actor| Seat::Body(actor.serial));
        let claimed = |seat: &Seat| self.holders.contains_key(seat) || self.freed.contains(seat);
        let gone: BTreeSet<Wanted> = bodies.filter(claimed).map(Wanted::One).collect();
        if !gone.is_empty() {
            for who in self.by_claimant.keys().copied().collect::<Vec<_>>() {
                self.end(who, |claim| gone.contains(&claim.wanted));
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
        for Claim { wanted, seat, .. } in &ended {
            match seat {
                Some(seat) => self.free(*seat),
                None => self.stop_waiting(who, wanted),
            }
        }
        ended
    }

    fn free(&mut self, seat: Seat) {
        if let Some(count @ 2..) = self.holders.remove(&seat) {
            self.holders.insert(seat, count - 1);
        }
        self.freed.insert(seat);
    }

    fn stop_waiting(&mut self, who: Serial, wanted: &Wanted) {
        let index = self.waiters.iter().position(|it| it.who == who && it.wanted == *wanted);
        if index.is_some_and(|index| self.waiters.remove(index).line.is_some()) {
            self.changed_lines.insert(wanted.clone());
        }
    }

    pub fn take_freed(&mut self) -> BTreeSet<Seat> {
        std::mem::take(&mut self.freed)
    }

    pub fn take_changed_lines(&mut self) -> BTreeSet<Wanted> {
        std::mem::take(&mut self.changed_lines)
    }

    /// An actor's claims for a person to read, if it has any.
    pub fn describe(&self, world: &World, actor: Actor) -> Option<Value> {
        let describe = |claim: &Claim| {
            let seat = claim.seat.map_or("waiting".into(), |seat| seat.to_value(world));
            Value::table([("what", claim.wanted.to_value(world)), ("has", seat)])
        };
        Some(Value::List(self.by_claimant.get(&actor.serial)?.iter().map(describe).collect()))
    }

    /// Each seat that is held, with the ids of those who hold it and of those who wait for it.
    pub fn overview(&self, world: &World) -> Value {
        let id = |who| world.id_value(world.roster.by_serial(who));
        let mut seats: BTreeMap<Seat, [Vec<Value>; 2]> = BTreeMap::new();
        for (who, claims) in &self.by_claimant {
            for seat in claims.iter().filter_map(|claim| claim.seat) {
                seats.entry(seat).or_default()[0].push(id(*who));
            }
        }
        for waiter in &self.waiters {
            for seat in waiter.choices.iter() {
                seats.entry(*seat).or_default()[1].push(id(waiter.who));
            }
        }
        let describe = |(seat, [holders, waiting]): (Seat, [Vec<Value>; 2])| {
            Value::table([
                ("what", seat.to_value(world)),
                ("at", seat.position(world).map_or(Value::Nil, Value::from)),
                ("holders", Value::List(holders)),
                ("waiting", Value::List(waiting)),
            ])
        };
        Value::List(seats.into_iter().map(describe).collect())
    }

    /// With no claims, the digest as it was.
    pub fn digest(&self, digest: Digest) -> Digest {
        let bytes = |record| postcard::to_stdvec(&record).unwrap_or_default();
        let hashes = self.record().into_iter().map(|it| crate::math::hash_bytes(&bytes(it)));
        hashes.fold(digest, Digest::word)
    }

    /// Those that are held, then those that wait, in their order.
    pub fn record(&self) -> Vec<ClaimRecord> {
        let record = |who: Serial, claim: &Claim| ClaimRecord {
            who: who.0,
            name: if let Wanted::Named(name) = &claim.wanted { Some(name.clone()) } else { None },
            owner: claim.owner.map(|owner| (owner.depth, owner.branch)),
            seats: claim.seat.into_iter().map(record_seat).collect(),
            ..ClaimRecord::default()
        };
        let all = self.by_claimant.iter().flat_map(|(who, all)| all.iter().map(|it| (*who, it)));
        let held = all.filter(|(_, claim)| claim.seat.is_some()).map(|(who, it)| record(who, it));
        let waiting = self.waiters.iter().filter_map(|waiter| {
            let claim = self.of(waiter.who).iter().find(|it| it.wanted == waiter.wanted)?;
            Some(ClaimRecord {
                seats: waiter.choices.iter().copied().map(record_seat).collect(),
                waits: Some(waiter.capacity),
                line: waiter.line.map(|line| [line.front.into(), line.heading.into()]),
                ..record(waiter.who, claim)
            })
        });
        held.chain(waiting).collect()
    }

    pub fn restore(world: &World, records: Vec<ClaimRecord>) -> Result<Self> {
        let mut claims = Self::default();
        for ClaimRecord { who, name, owner, seats, waits, line } in records {
            let (who, seats) = (Serial(who), seats.into_iter().map(|it| restore_seat(world, it)));
            let choices: Arc<[Seat]> = seats.collect::<Option<_>>().ok_or_else(save::damaged)?;
            let first = *choices.first().ok_or_else(save::damaged)?;
            let line = line.map(|points| points.map(Vec2::from));
            save::require(world.roster.by_serial(who).is_some() && choices.is_sorted())?;
            save::require(line.iter().flatten().all(|point| point.is_finite()))?;
            let owner = owner.map(|(depth, branch)| Owner { depth, branch });
            let wanted = name.map_or(Wanted::One(first), Wanted::Named);
            let line = line.map(|[front, heading]| Line { front, heading });
            match waits {
                Some(capacity) => {
                    claims.add_waiter(Waiter { who, wanted, choices, capacity, line }, owner)
                }
                None => claims.add(who, Claim { wanted, owner, seat: Some(first) }),
            }
        }
        claims.changed_lines.clear();
        Ok(claims)
    }
}

fn record_seat(seat: Seat) -> ArgumentRecord {
    match seat {
        Seat::Point(bits) => ArgumentRecord::Point(bits.map(f32::from_bits)),
        Seat::Body(serial) => ArgumentRecord::Body(serial.0),
    }
}

fn restore_seat(world: &World, record: ArgumentRecord) -> Option<Seat> {
    let seat = match record {
        ArgumentRecord::Point(point) => Seat::at(point.into()),
        ArgumentRecord::Body(serial) => Seat::Body(Serial(serial)),
        ArgumentRecord::Number(_) => return None,
    };
    seat.position(world).filter(|point| point.is_finite()).map(|_| seat)
}

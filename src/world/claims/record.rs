//! Claims as plain data: for a save, a host or a person.

use std::collections::BTreeMap;

use super::ledger::{Claim, Claims};
use super::line::Line;
use super::queues::Waiter;
use super::seats::{Seat, Wanted};
use crate::math::Vec2;
use crate::save::{self, ArgumentRecord, ClaimRecord};
use crate::source::Result;
use crate::value::Value;
use crate::world::{Actor, Owner, Serial, World};

impl Claims {
    /// An actor's claims for a person to read, if it has any.
    pub fn describe(&self, world: &World, actor: Actor) -> Option<Value> {
        let describe = |claim: &Claim| {
            let seat = claim.seat().map_or("waiting".into(), |seat| seat.to_value(world));
            Value::table([("what", claim.wanted.to_value(world)), ("has", seat)])
        };
        let claims = self.of(actor.serial);
        (!claims.is_empty()).then(|| Value::List(claims.iter().map(describe).collect()))
    }

    /// Each seat that is held, with the ids of those who hold it and of those who wait for it.
    pub fn overview(&self, world: &World) -> Value {
        let id = |who| world.id_value(world.roster.by_serial(who));
        let mut seats: BTreeMap<Seat, [Vec<Value>; 2]> = BTreeMap::new();
        for (who, seat) in self.all().filter_map(|(who, claim)| Some((who, claim.seat()?))) {
            seats.entry(seat).or_default()[0].push(id(who));
        }
        for (wanted, waiter) in self.queues().all() {
            for seat in self.known_seats(wanted).iter() {
                if let Some([_, waiting]) = seats.get_mut(seat) {
                    waiting.push(id(waiter.who));
                }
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

    /// Those that are held, then those that wait, in their order.
    pub fn record(&self) -> Vec<ClaimRecord> {
        let record = |who: Serial, Claim { wanted, owner, .. }: &Claim, held: Option<Seat>| {
            let (name, seat) = match wanted {
                Wanted::Named(name) => (Some(name.clone()), held),
                Wanted::One(seat) => (None, Some(*seat)),
            };
            let (owner, seat) = (owner.map(|it| (it.depth, it.branch)), seat.map(record_seat));
            ClaimRecord { who: who.0, name, owner, seat, waits: None, line: None }
        };
        let held = self.all().filter_map(|(who, it)| Some(record(who, it, Some(it.seat()?))));
        let waiting = self.queues().all().filter_map(|(wanted, waiter)| {
            let claim = self.of(waiter.who).iter().find(|it| it.wanted == *wanted)?;
            Some(ClaimRecord {
                waits: Some(waiter.capacity),
                line: waiter.line.map(|line| [line.front.into(), line.heading.into()]),
                ..record(waiter.who, claim, None)
            })
        });
        held.chain(waiting).collect()
    }

    pub fn restore(world: &World, records: Vec<ClaimRecord>) -> Result<Self> {
        let mut claims = Self::default();
        for ClaimRecord { who, name, owner, seat, waits, line } in records {
            let seat =
                seat.map(|it| restore_seat(world, it).ok_or_else(save::damaged)).transpose()?;
            let wanted = name.map(Wanted::Named).or(seat.map(Wanted::One));
            let (who, wanted) = (Serial(who), wanted.ok_or_else(save::damaged)?);
            let line = line.map(|points| points.map(Vec2::from));
            save::require(world.roster.by_serial(who).is_some())?;
            save::require(claims.of(who).iter().all(|claim| claim.wanted != wanted))?;
            save::require(line.iter().flatten().all(|point| point.is_finite()))?;
            let owner = owner.map(|(depth, branch)| Owner { depth, branch });
            let line = line.map(|[front, heading]| Line { front, heading });
            match waits {
                Some(capacity) => {
                    claims.wait(&world.map, Waiter { who, capacity, line }, wanted, owner);
                }
                None => claims.hold(who, wanted, owner, seat.ok_or_else(save::damaged)?),
            }
        }
        claims.take_changed_lines();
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

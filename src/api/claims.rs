//! `npc:claim` and `npc:release`.

use super::call::{Call, Method, Reply, changes};
use super::referent::{Prefer, Referent};
use crate::behaviour::claims::{self, Request};
use crate::behaviour::options::ClaimOptions;
use crate::lua::{Item, Returned};
use crate::value::Problem;
use crate::world::claims::{Seat, Wanted};
use crate::world::{Actor, PLAYER};

pub(super) const METHODS: &[Method<Actor>] =
    &[changes("claim", claim), changes("release", release)];

/// What a claim costs, and each seat that it looks at, in Lua instructions.
const CLAIM: usize = 40;
const SEAT: usize = 8;

fn claim(call: &mut Call<'_>, actor: Actor) -> Reply {
    let ClaimOptions { capacity, queue, line } = call.options(3, ClaimOptions::read)?;
    if line {
        call.slot(actor)?;
    }
    let Some(wanted) = wanted(call, actor)? else { return call.give(Item::Nil) };
    let (queue, owner) = (queue.unwrap_or(line), call.script_owner(actor));
    let request = Request { wanted, capacity: capacity.unwrap_or(1), queue, line, owner };
    let (seat, work) = claims::claim(call.state, &mut call.caches.nav, actor, request)?;
    call.charge(CLAIM + SEAT * work)?;
    match seat {
        Some(Seat::Body(serial)) => call.give_body(call.actor(serial)),
        _ => call.give_point(seat.and_then(|seat| seat.position(&call.state.world))),
    }
}

fn release(call: &mut Call<'_>, actor: Actor) -> Reply {
    call.charge(CLAIM)?;
    if call.frame.count() < 2 {
        claims::release(call.state, actor, None);
    } else if !call.is_nil(2)
        && let Some(wanted) = wanted(call, actor)?
    {
        claims::release(call.state, actor, Some(&wanted));
    }
    Ok(Returned::NOTHING)
}

/// Argument 2. `None` for a body that is absent.
fn wanted(call: &mut Call<'_>, actor: Actor) -> Result<Option<Wanted>, Problem> {
    let is_place =
        |name: &&str| *name != PLAYER && call.state.world.map.places.named.contains_key(*name);
    if let Some(name) = call.frame.str(call.frame.arg(2)).filter(is_place) {
        return Ok(Some(Wanted::Named(name.into())));
    }
    Ok(match call.referent(2, Some(actor), Prefer::Place)? {
        Referent::Body(body) => Some(Wanted::One(Seat::Body(body.serial))),
        Referent::Point(point) => Some(Wanted::One(Seat::at(point))),
        Referent::Absent => None,
    })
}

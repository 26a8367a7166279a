//! Claims: taking a seat, waiting for one, and handing on those that are freed.
//!
//! Ending a claim only notes that its seat is free. [`settle`] hands such seats on, once a tick,
//! and so does [`claim`] before it looks for one, so that nobody can jump a queue.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::state::SimState;
use crate::map::Cell;
use crate::math::Vec2;
use crate::nav::{Goal, NavGrid};
use crate::value::{Name, Problem, Value};
use crate::world::claims::{Claim, LONGEST_LINE, Line, Seat, Waiter, Wanted, way_by_link};
use crate::world::{Actor, Life, OrderOwner, Owner, Walk, World, areas};

/// The event that tells a waiter that its turn has come.
const CLAIMED: &str = "claimed";

/// The most claims that one NPC may have.
const MAX_CLAIMS: usize = 1000;

pub(crate) struct Request {
    pub wanted: Wanted,
    /// How many may hold one seat.
    pub capacity: u32,
    pub queue: bool,
    /// While it waits, it is ordered to its place in a line.
    pub line: bool,
    pub owner: Option<Owner>,
}

/// The seat that an actor has or is given, and how many were looked at.
pub(crate) fn claim(
    state: &mut SimState,
    nav: &mut NavGrid,
    actor: Actor,
    Request { wanted, capacity, queue, line, owner }: Request,
) -> Result<(Option<Seat>, usize), Problem> {
    hand_on(state);
    let (SimState { world, claims, .. }, who) = (state, actor.serial);
    if let Some(known) = claims.of(who).iter().find(|claim| claim.wanted == wanted) {
        return Ok((known.seat, 1));
    }
    let mut choices = wanted.seats(&world.map);
    let work = choices.len();
    if let Some(held) = claims.of(who).iter().find(|claim| claim.is_on(&choices)) {
        return Ok((held.seat, work));
    } else if claims.of(who).len() >= MAX_CLAIMS {
        let problem = Problem::new(format!("an NPC may have {MAX_CLAIMS} claims at most"));
        return Err(problem.help("`release` ends one"));
    }
    keep_reachable(world, nav, actor, &mut choices);
    let free = choices.iter().copied().filter(|seat| claims.has_room(*seat, capacity));
    let seat = first_reached(world, nav, actor, free.collect());
    if seat.is_some() {
        claims.add(who, Claim { wanted, owner, seat });
    } else if queue {
        let front = line.then(|| first_reached(world, nav, actor, choices.clone())).flatten();
        let front = front.and_then(|seat| seat.position(world));
        let line = front.map(|front| Line::towards(world, nav, front, actor));
        claims.add_waiter(Waiter { who, wanted, choices: choices.into(), capacity, line }, owner);
    }
    Ok((seat, work))
}

/// Ends an actor's claims on something, or with nothing, all of them.
pub(crate) fn release(state: &mut SimState, actor: Actor, wanted: Option<&Wanted>) {
    let is_exact = |claim: &Claim| wanted.is_none_or(|wanted| claim.wanted == *wanted);
    let others = state.claims.of(actor.serial).iter().any(|claim| !is_exact(claim));
    let seats = wanted.filter(|_| others).map(|it| it.seats(&state.world.map)).unwrap_or_default();
    for claim in state.claims.end(actor.serial, |claim| is_exact(claim) || claim.is_on(&seats)) {
        let Some(data) = claim.seat.map(|seat| event_data(&state.world, seat)) else { continue };
        state.timers.cancel(&mut state.world, actor, |timer| {
            timer.event.as_deref() == Some(CLAIMED) && timer.data == data
        });
    }
}

/// Hands on the seats that have been freed, and moves up the lines that have changed.
pub(crate) fn settle(state: &mut SimState, nav: &mut NavGrid) {
    hand_on(state);
    for wanted in state.claims.take_changed_lines() {
        move_up(state, nav, &wanted);
    }
}

/// Leaves out the seats to which an actor cannot walk, unless that is all of them.
fn keep_reachable(world: &World, nav: &mut NavGrid, actor: Actor, seats: &mut Vec<Seat>) {
    if seats.len() < 2 {
        return;
    }
    let (agent, here) = (areas::agent(world, actor), nav.grid().cell_at(world.position(actor)));
    let is_reachable = |seat: &Seat| {
        seat.position(world).is_some_and(|at| nav.connected(here, nav.grid().cell_at(at), agent))
    };
    let reachable: Vec<Seat> = seats.iter().copied().filter(is_reachable).collect();
    if !reachable.is_empty() {
        *seats = reachable;
    }
}

/// The nearest, unless the way to the nearest on foot takes a link.
fn first_reached(world: &World, nav: &mut NavGrid, actor: Actor, seats: Vec<Seat>) -> Option<Seat> {
    let by_link = (seats.len() > 1 && nav.links().len() > 0).then(|| {
        let cell = |seat: &Seat| Some((nav.grid().cell_at(seat.position(world)?), *seat));
        let cells: FxHashMap<Cell, Seat> = seats.iter().rev().filter_map(cell).collect();
        let goal = Goal::Custom { test: &|cell| cells.contains_key(&cell), estimate: None };
        cells.get(way_by_link(world, nav, actor, goal)?.corners().last()?).copied()
    });
    by_link.flatten().or_else(|| nearest(world, actor, seats.into_iter()))
}

/// In a straight line. Of equals, the first.
fn nearest(world: &World, actor: Actor, seats: impl Iterator<Item = Seat>) -> Option<Seat> {
    let here = world.position(actor);
    seats.min_by_key(|seat| seat.position(world).map(|at| at.distance_squared(here).to_bits()))
}

fn hand_on(state: &mut SimState) {
    let (mut freed, mut index) = (state.claims.take_freed(), 0);
    while let Some(waiter) = state.claims.waiters().get(index).filter(|_| !freed.is_empty()) {
        match offer(state, waiter, &freed) {
            Some((actor, seat)) => {
                let wanted = waiter.wanted.clone();
                grant(state, actor, wanted, seat);
                let most = state.claims.waiters().iter().map(|it| it.capacity).max();
                if !state.claims.has_room(seat, most.unwrap_or(0)) {
                    freed.remove(&seat);
                }
            }
            None => index += 1,
        }
    }
}

/// The freed seat that a waiter takes, if there is one.
fn offer(state: &SimState, waiter: &Waiter, freed: &BTreeSet<Seat>) -> Option<(Actor, Seat)> {
    let (world, claims) = (&state.world, &state.claims);
    let actor = world.roster.by_serial(waiter.who).filter(|it| !world.get::<Life>(*it).leaving)?;
    let suits = |seat: &Seat| {
        waiter.choices.binary_search(seat).is_ok() && claims.has_room(*seat, waiter.capacity)
    };
    Some((actor, nearest(world, actor, freed.iter().copied().filter(suits))?))
}

fn grant(state: &mut SimState, actor: Actor, wanted: Wanted, seat: Seat) {
    let waited = state.claims.end(actor.serial, |claim| claim.wanted == wanted);
    let (owner, data) = (waited.first().and_then(|it| it.owner), event_data(&state.world, seat));
    state.claims.add(actor.serial, Claim { wanted, owner, seat: Some(seat) });
    state.world.report_to_host(actor, CLAIMED, data.clone());
    // A timer delivers it to the script, so that it is cancelled with the claim. That fails only
    // for an NPC that is at the limit of timers.
    let event = (Some(Name::new_static(CLAIMED)), data);
    _ = state.timers.set(&mut state.world, actor, 0.0, event, owner);
}

fn event_data(world: &World, seat: Seat) -> Value {
    Value::table([("what", seat.to_value(world))])
}

/// Sends each who stands in the line for something to its place.
fn move_up(state: &mut SimState, nav: &mut NavGrid, wanted: &Wanted) {
    let (world, claims) = (&state.world, &state.claims);
    let waiters = || claims.waiters().iter().filter(|it| it.wanted == *wanted && it.line.is_some());
    let Some(Waiter { line: Some(line), choices, .. }) = waiters().next() else { return };
    let seats: Vec<Vec2> = choices.iter().filter_map(|seat| seat.position(world)).collect();
    let members = waiters().filter_map(|waiter| world.roster.by_serial(waiter.who));
    let members: Vec<Actor> = members.take(LONGEST_LINE).collect();
    for (to, actor) in line.places(world, nav, &members, &seats).into_iter().zip(members) {
        let claim = state.claims.of(actor.serial).iter().find(|claim| claim.wanted == *wanted);
        let owner = OrderOwner::Script(claim.and_then(|it| it.owner).unwrap_or(Owner::OUTERMOST));
        state.walk(nav, actor, Walk { to, reach: 0.0, speed: None, nearest: false }, owner, true);
    }
}

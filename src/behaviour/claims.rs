//! Claims: taking a seat, waiting for one, and handing on those that are freed.
//!
//! Ending a claim only notes that its seat is free. [`settle`] hands such seats on, once a tick,
//! and so does [`claim`] before it looks for one, so that nobody can jump a queue.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::state::SimState;
use crate::map::Cell;
use crate::math::Vec2;
use crate::nav::{Goal, NavGrid};
use crate::value::{Name, Problem, Value};
use crate::world::claims::{Claim, LONGEST_LINE, Line, Seat, Ticket, Waiter, Wanted, way_by_link};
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
    hand_on(state, nav);
    let (SimState { world, claims, .. }, who) = (state, actor.serial);
    if let Some(known) = claims.of(who).iter().find(|claim| claim.wanted == wanted) {
        return Ok((known.seat(), 1));
    }
    let choices = claims.seats(&world.map, &wanted);
    let work = choices.len();
    if let Some(held) = claims.of(who).iter().find(|claim| claim.is_on(&choices)) {
        return Ok((held.seat(), work));
    } else if claims.of(who).len() >= MAX_CLAIMS {
        let problem = Problem::new(format!("an NPC may have {MAX_CLAIMS} claims at most"));
        return Err(problem.help("`release` ends one"));
    }
    let seat = first_reached(world, nav, actor, &choices, |seat| claims.has_room(seat, capacity));
    if let Some(seat) = seat {
        claims.hold(who, wanted, owner, seat);
    } else if queue {
        let front = line.then(|| first_reached(world, nav, actor, &choices, |_| true)).flatten();
        let front = front.and_then(|seat| seat.position(world));
        let line = front.map(|front| Line::towards(world, nav, front, actor));
        claims.wait(&world.map, Waiter { who, capacity, line }, wanted, owner);
    }
    Ok((seat, work))
}

/// Ends an actor's claims on something, or with nothing, all of them.
pub(crate) fn release(state: &mut SimState, actor: Actor, wanted: Option<&Wanted>) {
    let is_exact = |claim: &Claim| wanted.is_none_or(|wanted| claim.wanted == *wanted);
    let others = state.claims.of(actor.serial).iter().any(|claim| !is_exact(claim));
    let seats = wanted.filter(|_| others).map(|it| state.claims.seats(&state.world.map, it));
    let seats = seats.unwrap_or_default();
    for claim in state.claims.end(actor.serial, |claim| is_exact(claim) || claim.is_on(&seats)) {
        let Some(data) = claim.seat().map(|seat| event_data(&state.world, seat)) else { continue };
        state.timers.cancel(&mut state.world, actor, |timer| {
            timer.event.as_deref() == Some(CLAIMED) && timer.data == data
        });
    }
}

/// Hands on the seats that have been freed, and moves up the lines that have changed.
pub(crate) fn settle(state: &mut SimState, nav: &mut NavGrid) {
    hand_on(state, nav);
    for wanted in state.claims.take_changed_lines() {
        move_up(state, nav, &wanted);
    }
}

/// The nearest of `choices` that is free, unless the way to the nearest on foot takes a link.
fn first_reached(
    world: &World,
    nav: &mut NavGrid,
    actor: Actor,
    choices: &[Seat],
    is_free: impl Fn(Seat) -> bool,
) -> Option<Seat> {
    let by_link = (choices.len() > 1 && nav.links().len() > 0).then(|| {
        let cell = |seat: &Seat| Some((nav.grid().cell_at(seat.position(world)?), *seat));
        let free = choices.iter().rev().filter(|seat| is_free(**seat));
        let cells: FxHashMap<Cell, Seat> = free.filter_map(cell).collect();
        let goal = Goal::Custom { test: &|cell| cells.contains_key(&cell), estimate: None };
        let way = (cells.len() > 1).then(|| way_by_link(world, nav, actor, goal))??;
        cells.get(way.corners().last()?).copied()
    });
    by_link.flatten().or_else(|| nearest(world, nav, actor, choices, choices, is_free))
}

/// The nearest of the `offered` seats that is free, in a straight line, and of equals the first.
/// It is one to which the actor can walk, unless it can walk to none of its `choices`.
fn nearest(
    world: &World,
    nav: &mut NavGrid,
    actor: Actor,
    choices: &[Seat],
    offered: &[Seat],
    is_free: impl Fn(Seat) -> bool,
) -> Option<Seat> {
    let (agent, here) = (areas::agent(world, actor), world.position(actor));
    let mut can_walk_to =
        |at: Vec2| nav.connected(nav.grid().cell_at(here), nav.grid().cell_at(at), agent);
    let nearest_of = |passes: &mut dyn FnMut(Vec2) -> bool| {
        let mut best = None::<(f32, Seat)>;
        for (seat, at) in offered.iter().filter_map(|it| Some((*it, it.position(world)?))) {
            let square = at.distance_squared(here);
            if best.is_none_or(|best| square < best.0) && is_free(seat) && passes(at) {
                best = Some((square, seat));
            }
        }
        best.map(|(_, seat)| seat)
    };
    let any = nearest_of(&mut |_| true)?;
    if choices.len() < 2 || any.position(world).is_some_and(&mut can_walk_to) {
        return Some(any);
    }
    nearest_of(&mut can_walk_to).or_else(|| {
        let mut places = choices.iter().filter_map(|seat| seat.position(world));
        (!places.any(can_walk_to)).then_some(any)
    })
}

/// Offers the seats that have been freed to those who wait for them, in order of asking.
fn hand_on(state: &mut SimState, nav: &mut NavGrid) {
    let mut turns: BTreeMap<Ticket, (Waiter, Wanted, Vec<Seat>)> = BTreeMap::new();
    for (wanted, freed) in state.claims.take_freed() {
        let first = state.claims.queues().next(&wanted, 0);
        turns.extend(first.map(|(ticket, waiter)| (ticket, (waiter, wanted, freed))));
    }
    while let Some((ticket, (waiter, wanted, mut freed))) = turns.pop_first() {
        let (world, claims) = (&state.world, &state.claims);
        let actor = world.roster.by_serial(waiter.who).filter(|it| !world.get::<Life>(*it).leaving);
        let (choices, is_free) =
            (claims.known_seats(&wanted), |it| claims.has_room(it, waiter.capacity));
        if let Some(actor) = actor
            && let Some(seat) = nearest(world, nav, actor, &choices, &freed, is_free)
        {
            grant(state, actor, wanted.clone(), seat);
        }
        let queues = state.claims.queues();
        let most = queues.capacity_bound(&wanted);
        freed.retain(|seat| state.claims.has_room(*seat, most));
        let next = queues.next(&wanted, ticket + 1).filter(|_| !freed.is_empty());
        turns.extend(next.map(|(ticket, waiter)| (ticket, (waiter, wanted, freed))));
    }
}

fn grant(state: &mut SimState, actor: Actor, wanted: Wanted, seat: Seat) {
    let waited = state.claims.end(actor.serial, |claim| claim.wanted == wanted);
    let (owner, data) = (waited.first().and_then(|it| it.owner), event_data(&state.world, seat));
    state.claims.hold(actor.serial, wanted, owner, seat);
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
    let waiters = || claims.queues().line(wanted);
    let Some(line) = waiters().next().and_then(|first| first.line) else { return };
    let choices = claims.known_seats(wanted);
    let seats: Vec<Vec2> = choices.iter().filter_map(|seat| seat.position(world)).collect();
    let members = waiters().filter_map(|waiter| world.roster.by_serial(waiter.who));
    let members: Vec<Actor> = members.take(LONGEST_LINE).collect();
    for (to, actor) in line.places(world, nav, &members, &seats).into_iter().zip(members) {
        let claim = state.claims.of(actor.serial).iter().find(|claim| claim.wanted == *wanted);
        let owner = OrderOwner::Script(claim.and_then(|it| it.owner).unwrap_or(Owner::OUTERMOST));
        state.walk(nav, actor, Walk { to, reach: 0.0, speed: None, nearest: false }, owner, true);
    }
}

//! The orders that a script can give a body.

use super::call::{Call, Method, Reply, changes, length};
use super::referent::{Prefer, Referent, absent, checked};
use crate::behaviour::options::{WalkOptions, speed};
use crate::lua::Returned;
use crate::math::Vec2;
use crate::motion::{MAX_SWEEP, MoveMode, Order, SPEED, Slot, Target};
use crate::value::{Problem, Value, fields};
use crate::world::input::{self, Facing};
use crate::world::{Actor, OrderOwner, Walk, orders};

pub(super) const METHODS: &[Method<Actor>] = &[
    changes("go_to", go_to),
    changes("follow", follow),
    changes("flee_from", |call, actor| {
        away_from(call, actor, FLEE_DISTANCE, |from, distance, speed| Order::Flee {
            from,
            distance,
            speed,
        })
    }),
    changes("keep_away", |call, actor| {
        away_from(call, actor, KEEP_DISTANCE, |from, distance, speed| Order::KeepAway {
            from,
            distance,
            speed,
        })
    }),
    changes("face", face),
    changes("steer", steer),
    changes("move", move_along),
    changes("sweep", sweep),
    changes("push", push),
    changes("teleport", teleport),
    changes("stop", |call, actor| give(call, actor, Order::Stand)),
    changes("pace", pace),
    changes("jump", jump),
    changes("drop", |call, actor| {
        let slot = side_view_slot(call, actor)?;
        call.state.world.motion.drop_through(slot);
        Ok(Returned::NOTHING)
    }),
    changes("nudge", nudge),
    changes("repath", |call, actor| {
        call.state.world.motion.repath(call.slot(actor)?);
        Ok(Returned::NOTHING)
    }),
];

/// In px, for orders that name no distance.
const FLEE_DISTANCE: f32 = 160.0;
const KEEP_DISTANCE: f32 = 48.0;

/// An order's options: its speed, and a distance under the given key.
#[inline]
fn speed_and(
    call: &mut Call<'_>,
    key: &'static str,
) -> Result<(Option<f32>, Option<f32>), Problem> {
    if !call.is_nil(3) && key == "distance" && call.frame.number(call.frame.arg(3)).is_some() {
        return Ok((None, Some(length(&call.value(3)?)?)));
    }
    call.options(3, |f| (f.optional("speed", speed), f.optional(key, length)))
}

/// Gives an order at a speed, or with none, at the body's own for as long as the order lasts.
#[inline]
fn give_at(
    call: &mut Call<'_>,
    actor: Actor,
    speed: Option<f32>,
    order: impl FnOnce(f32) -> Order,
) -> Reply {
    let slot = call.slot(actor)?;
    let order = order(speed.unwrap_or_else(|| call.state.world.motion.definition(slot).speed));
    let reply = give(call, actor, order);
    if speed.is_none() {
        orders::note_own_speed(&mut call.state.world, actor, None);
    }
    reply
}

#[inline]
fn give(call: &mut Call<'_>, actor: Actor, order: Order) -> Reply {
    let slot = call.slot(actor)?;
    // These look where they go, unless `face` is called after them.
    if matches!(order, Order::Follow { .. } | Order::Flee { .. } | Order::Pace { .. }) {
        call.state.world.motion.face(slot, None);
    }
    call.note_order(actor, false);
    call.state.order(actor, order, call.owner(actor));
    Ok(Returned::NOTHING)
}

fn out_of_reach(call: &mut Call<'_>, actor: Actor) -> Reply {
    let was_going =
        call.slot(actor).map(|slot| *call.state.world.motion.order(slot) != Order::Stand)?;
    give(call, actor, Order::Stand)?;
    if was_going || call.callback.is_some_and(|it| !it.repeats) {
        orders::report_unreachable(&mut call.state.world, &call.caches.nav, actor);
    }
    Ok(Returned::NOTHING)
}

fn go_to(call: &mut Call<'_>, actor: Actor) -> Reply {
    call.slot(actor)?;
    let referent = call.referent(2, Some(actor), Prefer::Place)?;
    let WalkOptions { speed, reach, nearest } = call.options(3, WalkOptions::read)?;
    let Some(to) = call.locate(referent) else { return out_of_reach(call, actor) };
    let walk = Walk { to, reach, speed, nearest };
    let repeated = call.callback.is_some_and(|it| it.repeats || it.has_stayed);
    call.note_order(actor, true);
    call.state.walk(&call.caches.nav, actor, walk, call.owner(actor), repeated);
    Ok(Returned::NOTHING)
}

fn follow(call: &mut Call<'_>, actor: Actor) -> Reply {
    let referent = call.referent(2, Some(actor), Prefer::Body)?;
    call.slot(actor)?;
    let WalkOptions { speed, reach, nearest } = call.options(3, WalkOptions::read)?;
    match referent {
        Referent::Body(other) if other == actor => Err(Problem::new("a body cannot follow itself")),
        Referent::Body(other) => {
            let who = call.slot(other)?;
            give_at(call, actor, speed, |speed| Order::Follow { who, reach, nearest, speed })
        }
        Referent::Point(_) => Err(Problem::new("that is a place, not a body").help("use `go_to`")),
        Referent::Absent => out_of_reach(call, actor),
    }
}

fn away_from(
    call: &mut Call<'_>,
    actor: Actor,
    usual: f32,
    order: fn(Target, f32, f32) -> Order,
) -> Reply {
    let referent = call.referent(2, Some(actor), Prefer::Body)?;
    let (speed, distance) = speed_and(call, "distance")?;
    let from = call.target(referent).filter(|from| Some(*from) != actor.slot.map(Target::Body));
    give_at(call, actor, speed, |speed| {
        from.map_or(Order::Stand, |from| order(from, distance.unwrap_or(usual), speed))
    })
}

fn face(call: &mut Call<'_>, actor: Actor) -> Reply {
    call.slot(actor)?;
    let argument = call.frame.arg(2);
    let named = call.frame.str(argument).and_then(Facing::from_name).map(Facing::direction);
    let angle = call.frame.number(argument).filter(|angle| angle.is_finite());
    let heading = named.or(angle.map(|degrees| Vec2::from_degrees((degrees % 360.0) as f32)));
    let target = match heading {
        None if !call.is_nil(2) => {
            call.referent(2, Some(actor), Prefer::Place).map(|referent| call.target(referent))?
        }
        _ => None,
    };
    let (owner, world) = (call.owner(actor), &mut call.state.world);
    match heading {
        Some(heading) => orders::face_direction(world, actor, heading, owner),
        None => orders::face(world, actor, target, owner),
    }
    Ok(Returned::NOTHING)
}

/// `sweep(degrees, seconds)`. With no degrees, or 0, it ends the sweep.
fn sweep(call: &mut Call<'_>, actor: Actor) -> Reply {
    call.slot(actor)?;
    let degrees = if call.is_nil(2) { 0.0 } else { call.amount(2)? as f32 };
    fields::within(degrees, 0.0..=MAX_SWEEP)?;
    let swing = if degrees > 0.0 { Some((degrees, call.amount(3)? as f32)) } else { None };
    if swing.is_some_and(|(_, seconds)| seconds == 0.0) {
        return Err(Problem::new("a sweep takes more than 0 seconds"));
    }
    let owner = call.owner(actor);
    orders::sweep(&mut call.state.world, actor, swing, owner);
    Ok(Returned::NOTHING)
}

fn move_along(call: &mut Call<'_>, actor: Actor) -> Reply {
    let direction = checked(input::direction(&call.value(2)?)?)?.capped(1.0);
    let speed = call.options(3, |f| f.optional("speed", speed))?;
    if direction == Vec2::ZERO {
        return give(call, actor, Order::Stand);
    }
    let reply = give_at(call, actor, speed, |speed| Order::Move { velocity: direction * speed })?;
    if speed.is_none() {
        orders::note_own_speed(&mut call.state.world, actor, Some(direction));
    }
    Ok(reply)
}

fn push(call: &mut Call<'_>, actor: Actor) -> Reply {
    let (slot, velocity) = (call.slot(actor)?, checked(fields::vector(&call.value(2)?)?)?);
    fields::within(velocity.length(), SPEED)?;
    let (seconds, world) = (call.amount(3)?, &mut call.state.world);
    if seconds > 0.0 {
        world.motion.push(slot, velocity, world.time.ticks(seconds).max(1));
        orders::forget_finished_walk(world, actor);
    }
    Ok(Returned::NOTHING)
}

fn teleport(call: &mut Call<'_>, actor: Actor) -> Reply {
    call.slot(actor)?;
    let referent = call.referent(2, Some(actor), Prefer::Place)?;
    let to = call.locate(referent).ok_or_else(absent)?;
    if orders::teleport(&mut call.state.world, &call.caches.nav, actor, to) {
        call.state.order(actor, Order::Stand, OrderOwner::Input);
    }
    Ok(Returned::NOTHING)
}

fn steer(call: &mut Call<'_>, actor: Actor) -> Reply {
    let table = call.value(2)?;
    let mut resolve = |value: &Value| {
        call.target(call.referent_of(value, Some(actor), Prefer::Body)?).ok_or_else(absent)
    };
    let steering = crate::motion::steering::Steering::from_value(&table, &mut resolve)?;
    give(call, actor, Order::Steer { steering: Box::new(steering) })
}

fn side_view_slot(call: &Call<'_>, actor: Actor) -> Result<Slot, Problem> {
    let help = "set `gravity` in the scenario, and leave out the body's `flies`";
    let problem = || Problem::new("this needs a side view").help(help);
    actor
        .slot
        .filter(|slot| call.state.world.motion.mode(*slot) == MoveMode::SideView)
        .ok_or_else(problem)
}

fn pace(call: &mut Call<'_>, actor: Actor) -> Reply {
    side_view_slot(call, actor)?;
    let speed = call.options(2, |f| f.optional("speed", speed))?;
    give_at(call, actor, speed, |speed| Order::Pace { speed })
}

fn jump(call: &mut Call<'_>, actor: Actor) -> Reply {
    let slot = side_view_slot(call, actor)?;
    let speed = if call.is_nil(2) { None } else { Some(speed(&call.value(2)?)?) };
    orders::jump(&mut call.state.world, slot, speed);
    Ok(Returned::NOTHING)
}

/// `nudge(dx, dy)` or `nudge({ dx, dy })`.
fn nudge(call: &mut Call<'_>, actor: Actor) -> Reply {
    let offset =
        if call.is_nil(3) { call.value(2)? } else { vec![call.value(2)?, call.value(3)?].into() };
    let (by, slot) = (checked(fields::vector(&offset)?)?, call.slot(actor)?);
    let world = &mut call.state.world;
    world.move_one(slot, |motion| motion.nudge(slot, by, &call.caches.nav));
    orders::forget_finished_walk(world, actor);
    Ok(Returned::NOTHING)
}

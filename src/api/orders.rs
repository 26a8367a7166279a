//! The orders that a script can give a body.

use super::call::{Call, Method, Prefer, Referent, Reply, absent, changes, checked, length};
use crate::lua::Returned;
use crate::math::Vec2;
use crate::motion::{MoveMode, Order, SPEED, Slot, Target};
use crate::value::{Problem, Value, fields};
use crate::world::input::Facing;
use crate::world::{Actor, Walk, orders};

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

pub(super) fn speed(value: &Value) -> Result<f32, Problem> {
    fields::float(value).and_then(|speed| fields::within(speed, SPEED).map(|()| speed))
}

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

/// The same, with the body's own speed for a default.
fn speed_or_own_and(
    call: &mut Call<'_>,
    actor: Actor,
    key: &'static str,
) -> Result<(f32, Option<f32>), Problem> {
    let (slot, (chosen, distance)) = (call.slot(actor)?, speed_and(call, key)?);
    Ok((chosen.unwrap_or_else(|| call.state.world.motion.definition(slot).speed), distance))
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
    let (speed, reach) = speed_and(call, "reach")?;
    let Some(to) = call.locate(referent) else { return out_of_reach(call, actor) };
    let (walk, repeated) = (
        Walk { to, reach: reach.unwrap_or(0.0), speed },
        call.callback.is_some_and(|it| it.repeats),
    );
    call.note_order(actor, true);
    call.state.walk(&call.caches.nav, actor, walk, call.owner(actor), repeated);
    Ok(Returned::NOTHING)
}

fn follow(call: &mut Call<'_>, actor: Actor) -> Reply {
    let referent = call.referent(2, Some(actor), Prefer::Body)?;
    let (speed, reach) = speed_or_own_and(call, actor, "reach")?;
    match referent {
        Referent::Body(other) if other == actor => Err(Problem::new("a body cannot follow itself")),
        Referent::Body(other) => {
            let who = call.slot(other)?;
            give(call, actor, Order::Follow { who, reach: reach.unwrap_or(0.0), speed })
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
    let (speed, distance) = speed_or_own_and(call, actor, "distance")?;
    let from = call.target(referent).filter(|from| Some(*from) != actor.slot.map(Target::Body));
    give(
        call,
        actor,
        from.map_or(Order::Stand, |from| order(from, distance.unwrap_or(usual), speed)),
    )
}

fn face(call: &mut Call<'_>, actor: Actor) -> Reply {
    let (slot, argument) = (call.slot(actor)?, call.frame.arg(2));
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
    orders::face(world, actor, target, owner);
    if let Some(heading) = heading {
        world.motion.set_facing(slot, heading);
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
    let own = call.state.world.motion.definition(side_view_slot(call, actor)?).speed;
    let speed = call.options(2, |f| f.optional("speed", speed))?.unwrap_or(own);
    give(call, actor, Order::Pace { speed })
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
    world.motion.nudge(slot, by, &call.caches.nav);
    orders::forget_finished_walk(world, actor);
    Ok(Returned::NOTHING)
}

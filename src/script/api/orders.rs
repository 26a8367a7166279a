//! The orders that a script can give a body.

use super::call::{Call, Prefer, Spot, absent, checked, length};
use super::{Method, Reply, changes};
use crate::lua::Returned;
use crate::math::Vec2;
use crate::motion::{Order, Target};
use crate::value::{Problem, Value};
use crate::world::input::{Facing, SPEED, fields};
use crate::world::{Actor, Errand, Walk};

pub(super) const METHODS: &[Method<Actor>] = &[
    changes("go_to", go_to),
    changes("follow", follow),
    changes("flee_from", |call, actor| {
        shun(call, actor, FLEE_DISTANCE, |from, distance, speed| Order::Flee {
            from,
            distance,
            speed,
        })
    }),
    changes("keep_away", |call, actor| {
        shun(call, actor, KEEP_DISTANCE, |from, distance, speed| Order::KeepAway {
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
    changes("nudge", nudge),
    changes("repath", |call, actor| {
        call.stage.world.motion.repath(call.slot(actor)?);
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
fn pace_and(
    call: &mut Call<'_>,
    actor: Actor,
    key: &'static str,
) -> Result<(f32, Option<f32>), Problem> {
    let (slot, (chosen, distance)) = (call.slot(actor)?, speed_and(call, key)?);
    Ok((chosen.unwrap_or_else(|| call.stage.world.motion.definition(slot).speed), distance))
}

#[inline]
fn give(call: &mut Call<'_>, actor: Actor, order: Order) -> Reply {
    let slot = call.slot(actor)?;
    // These look where they go, unless `face` is called after them.
    if matches!(order, Order::Follow { .. } | Order::Flee { .. } | Order::Pace { .. }) {
        call.stage.world.motion.face(slot, None);
    }
    if call.stage.turn.is_some_and(|turn| turn.actor == actor) {
        call.stage.walk_ordered = false;
    }
    call.stage.order(actor, order, call.stage.giver(actor));
    Ok(Returned::NOTHING)
}

fn out_of_reach(call: &mut Call<'_>, actor: Actor) -> Reply {
    let was_going = call.slot(actor).map(|slot| call.stage.world.order_name(slot).is_some())?;
    give(call, actor, Order::Stand)?;
    if was_going || call.stage.turn.is_some_and(|turn| !turn.repeats) {
        call.stage.world.report_unreachable(actor);
    }
    Ok(Returned::NOTHING)
}

fn go_to(call: &mut Call<'_>, actor: Actor) -> Reply {
    call.slot(actor)?;
    let spot = call.spot(2, Some(actor), Prefer::Place)?;
    let (speed, reach) = speed_and(call, "reach")?;
    let Some(to) = call.locate(spot) else { return out_of_reach(call, actor) };
    let (stage, walk) = (&mut *call.stage, Walk { to, reach: reach.unwrap_or(0.0), speed });
    stage.walk_ordered |= stage.turn.is_some_and(|turn| turn.actor == actor);
    stage.walk(actor, walk, stage.giver(actor), stage.turn.is_some_and(|turn| turn.repeats));
    Ok(Returned::NOTHING)
}

fn follow(call: &mut Call<'_>, actor: Actor) -> Reply {
    let spot = call.spot(2, Some(actor), Prefer::Body)?;
    let (speed, reach) = pace_and(call, actor, "reach")?;
    match spot {
        Spot::Body(other) if other == actor => Err(Problem::new("a body cannot follow itself")),
        Spot::Body(other) => {
            let who = call.slot(other)?;
            give(call, actor, Order::Follow { who, reach: reach.unwrap_or(0.0), speed })
        }
        Spot::Point(_) => Err(Problem::new("that is a place, not a body").help("use `go_to`")),
        Spot::Absent => out_of_reach(call, actor),
    }
}

fn shun(
    call: &mut Call<'_>,
    actor: Actor,
    usual: f32,
    order: fn(Target, f32, f32) -> Order,
) -> Reply {
    let spot = call.spot(2, Some(actor), Prefer::Body)?;
    let (speed, distance) = pace_and(call, actor, "distance")?;
    let from = call.target(spot).filter(|from| Some(*from) != actor.slot.map(Target::Body));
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
            call.spot(2, Some(actor), Prefer::Place).map(|spot| call.target(spot))?
        }
        _ => None,
    };
    let (giver, world) = (call.stage.giver(actor), &mut call.stage.world);
    world.motion.face(slot, target);
    heading.into_iter().for_each(|heading| world.motion.set_facing(slot, heading));
    let stands = *world.motion.order(slot) == Order::Stand;
    let errand = world.get_mut::<Errand>(actor);
    errand.stares = target.is_some();
    if stands {
        errand.giver = giver;
    }
    Ok(Returned::NOTHING)
}

fn steer(call: &mut Call<'_>, actor: Actor) -> Reply {
    let table = call.value(2)?;
    let mut resolve = |value: &Value| {
        call.target(call.spot_of(value, Some(actor), Prefer::Body)?).ok_or_else(absent)
    };
    let steering = crate::motion::steering::Steering::from_value(&table, &mut resolve)?;
    give(call, actor, Order::Steer { steering: Box::new(steering) })
}

fn side_view_only(call: &Call<'_>) -> Result<(), Problem> {
    let problem = || Problem::new("this needs a side view").help("set `gravity` in the scenario");
    if call.stage.world.gravity.is_some() { Ok(()) } else { Err(problem()) }
}

fn pace(call: &mut Call<'_>, actor: Actor) -> Reply {
    side_view_only(call)?;
    let own = call.stage.world.motion.definition(call.slot(actor)?).speed;
    let speed = call.options(2, |f| f.optional("speed", speed))?.unwrap_or(own);
    give(call, actor, Order::Pace { speed })
}

fn jump(call: &mut Call<'_>, actor: Actor) -> Reply {
    side_view_only(call)?;
    let speed = if call.is_nil(2) { None } else { Some(speed(&call.value(2)?)?) };
    call.stage.world.jump(call.slot(actor)?, speed);
    Ok(Returned::NOTHING)
}

/// `nudge(dx, dy)` or `nudge({ dx, dy })`.
fn nudge(call: &mut Call<'_>, actor: Actor) -> Reply {
    let offset =
        if call.is_nil(3) { call.value(2)? } else { vec![call.value(2)?, call.value(3)?].into() };
    let (by, slot) = (checked(fields::vector(&offset)?)?, call.slot(actor)?);
    let world = &mut call.stage.world;
    world.motion.nudge(slot, by, &world.nav);
    world.displaced(actor);
    Ok(Returned::NOTHING)
}

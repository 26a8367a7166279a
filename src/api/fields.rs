//! `npc.x` and the other fields of a body.

use std::sync::Arc;

use super::call::{BODY_METHODS, Call, Method, ROOTS, Reply};
use super::{actions, claims, flock, orders, senses, spots};
use crate::behaviour::handle::Handle;
use crate::behaviour::memory::OwnTable;
use crate::lua::{Item, Returned};
use crate::math::Vec2;
use crate::value::{Problem, Table, Value, fields};
use crate::world::input::{self, BodyKeys, Facing, THINK_RATE};
use crate::world::orders::move_post;
use crate::world::{Actor, Labels, Life, Post, Serial, body_keys, health};

pub(super) const NAMES: [&str; 24] = [
    "id",
    "exists",
    "x",
    "y",
    "position",
    "velocity",
    "facing",
    "angle",
    "health",
    "state",
    "previous_state",
    "state_time",
    "status",
    "order",
    "post",
    "post_facing",
    "tags",
    "think_rate",
    "waypoint_count",
    "params",
    "meters",
    "memory",
    "scratch",
    "has_scratch",
];

const WRITABLE: [&str; 7] =
    ["facing", "angle", "health", "post", "post_facing", "think_rate", "memory"];

pub(super) fn methods() -> impl Iterator<Item = &'static Method<Actor>> {
    [
        orders::METHODS,
        senses::METHODS,
        actions::METHODS,
        flock::METHODS,
        claims::METHODS,
        spots::METHODS,
    ]
    .into_iter()
    .flatten()
}

/// Everything that can follow `npc.` or `npc:`.
pub(super) fn members() -> impl Iterator<Item = &'static str> {
    NAMES
        .into_iter()
        .chain(BodyKeys::names())
        .chain(flock::FIELDS)
        .chain(methods().map(|method| method.name))
}

#[inline]
pub(super) fn get(call: &mut Call<'_>, serial: Serial) -> Reply {
    let key = call.frame.arg(2);
    let name = call.frame.bytes(key).unwrap_or_default();
    if name == b"exists" {
        return call.give(call.actor(serial).is_some());
    }
    let (actor, world) = (call.living(serial)?, &call.state.world);
    match name {
        b"x" => call.give(world.position(actor).x),
        b"y" => call.give(world.position(actor).y),
        b"memory" => call.own_table(OwnTable::Memory, serial).map(Returned::from),
        b"scratch" => call.own_table(OwnTable::Scratch, serial).map(Returned::from),
        b"has_scratch" => {
            let all = call.frame.raw_field(call.frame.upvalue(ROOTS), OwnTable::Scratch as i64);
            call.give(call.frame.is_table(call.frame.raw_field(all, serial.0)))
        }
        b"params" => call.give(Item::Handle(Handle::Params(serial).pack())),
        b"meters" => call.give(Item::Handle(Handle::Meters(serial).pack())),
        b"id" => call.give(world.roster.id(actor).as_str()),
        b"position" => call.give_point(Some(world.position(actor))),
        b"health" => call.give(whole_if_it_is(world.get::<Life>(actor).health)),
        b"post" => call.give_point(Some(world.get::<Post>(actor).at)),
        b"post_facing" => call.give(world.get::<Post>(actor).facing.degrees()),
        b"radius" => call.give(whole_if_it_is(world.radius(actor).into())),
        b"tags" => {
            let labels = world.get::<Arc<Labels>>(actor);
            Ok(call.frame.list(labels.tags.iter().map(|tag| tag.as_str().into())).into())
        }
        b"waypoint_count" => call.give(senses::waypoints(call, actor)?.len() as i64),
        b"state" | b"previous_state" | b"state_time" | b"think_rate" => of_mind(call, actor, name),
        _ => match call.frame.raw_get(call.frame.upvalue(BODY_METHODS), key) {
            method if call.frame.is_nil(method) => of_body(call, actor),
            method => Ok(method.into()),
        },
    }
}

fn of_mind(call: &Call<'_>, actor: Actor, name: &[u8]) -> Reply {
    let (sim, Some(mind)) = (&*call.state, call.state.mind(actor)) else {
        return call.give(Item::Nil);
    };
    let state = |id| sim.behaviour(mind.behaviour).state(id).name.as_str();
    let age = |entered: &u32| sim.world.time.seconds_since(*entered);
    match name {
        b"state" => call.give(state(mind.state)),
        b"previous_state" => call.give(mind.previous.map(state)),
        b"state_time" => call.give(mind.entered.last().map_or(0.0, age)),
        _ => call.give(whole_if_it_is(mind.think_rate.unwrap_or(sim.settings().think_rate))),
    }
}

fn of_body(call: &mut Call<'_>, actor: Actor) -> Reply {
    let name = call.frame.bytes(call.frame.arg(2)).unwrap_or_default();
    let (world, slot) = (&call.state.world, || call.slot(actor));
    match name {
        b"velocity" => call.give_point(Some(world.motion.velocity(slot()?))),
        b"facing" => call.give(Facing::of(world.motion.facing(slot()?)).name()),
        b"angle" => call.give(world.motion.facing(slot()?).degrees()),
        b"order" => call.give(world.motion.order(slot()?).name()),
        b"status" => {
            call.give(call.state.status(slot()?, call.state.mind(actor).as_deref()).name())
        }
        _ if flock::FIELDS.iter().any(|field| field.as_bytes() == name) => {
            flock::field(call, actor, name)
        }
        _ if actor.slot.is_none() && !members().any(|it| it.as_bytes() == name) => {
            Err(Problem::unknown("field", call.key()?, members()))
        }
        _ => match body_keys::get(world, actor, slot()?, call.key()?) {
            Some(Value::Float(number)) => call.give(whole_if_it_is(number)),
            Some(value) => call.push_value(&value).map(Returned::from),
            None => Err(Problem::unknown("field", call.key()?, members())),
        },
    }
}

/// So that a health of 100 prints as 100, and not as 100.0.
fn whole_if_it_is(number: f64) -> Item<'static> {
    Value::Float(number).as_i64().map_or(Item::Float(number), Item::Int)
}

pub(super) fn set(call: &mut Call<'_>, serial: Serial) -> Reply {
    let actor = call.living(serial)?;
    let key = call.key()?;
    if let Some(name) = BodyKeys::names().find(|name| *name == key) {
        return set_key(call, actor, name);
    }
    let Some(&name) = WRITABLE.iter().find(|name| **name == key) else {
        let help = match key {
            "x" | "y" | "position" => "use `npc:go_to`, `npc:nudge` or `npc:teleport`".to_owned(),
            "state" => "return the state's name from the callback instead".to_owned(),
            "params" | "meters" => format!("set them one at a time: `npc.{key}.name = value`"),
            _ => format!("keep your own data in `npc.memory.{key}`"),
        };
        return Err(Problem::new(format!("`npc.{key}` cannot be set")).help(help));
    };
    match name {
        "memory" => return call.replace_memory(serial),
        "post" => {
            let to = call.point(3)?;
            move_post(&mut call.state.world, actor, to);
        }
        "post_facing" => call.state.world.get_mut::<Post>(actor).facing = heading(call)?,
        "health" => {
            let health = fields::number(&call.value(3)?)?.max(0.0);
            call.slot(actor)?;
            health::set(&mut call.state.world, actor, health, None);
            call.state.invalidate(actor);
        }
        "think_rate" => set_think_rate(call, actor)?,
        _ => {
            let (slot, heading) = (call.slot(actor)?, heading(call)?);
            call.state.world.motion.face(slot, None);
            call.state.world.motion.set_facing(slot, heading);
        }
    }
    Ok(Returned::NOTHING)
}

fn set_key(call: &mut Call<'_>, actor: Actor, name: &'static str) -> Reply {
    /// In Lua instructions.
    const COST: usize = 50;
    call.charge(COST)?;
    let changes: Table = [(name, call.value(3)?)].into_iter().collect();
    body_keys::set(&mut call.state.world, &call.caches.nav, actor, &changes)
        .map_err(fields::first)?;
    Ok(Returned::NOTHING)
}

fn heading(call: &mut Call<'_>) -> Result<Vec2, Problem> {
    let heading = input::direction(&call.value(3)?)?.unit();
    if heading == Vec2::ZERO {
        Err(Problem::new("a direction cannot be zero"))
    } else {
        Ok(heading)
    }
}

fn set_think_rate(call: &mut Call<'_>, actor: Actor) -> Result<(), Problem> {
    let rate = call.amount(3)?;
    fields::within(rate, THINK_RATE)?;
    call.state.set_think_rate(actor, rate);
    Ok(())
}

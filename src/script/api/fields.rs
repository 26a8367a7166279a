//! `npc.x` and the other fields of a body.

use std::sync::Arc;

use super::call::Call;
use super::{BODY_METHODS, Handle, Reply, body_members};
use crate::lua::{Item, Returned};
use crate::math::Vec2;
use crate::script::heap::Shelf;
use crate::script::mind::Pulse;
use crate::value::{Problem, Value};
use crate::world::input::{self, Facing, THINK_RATE, fields};
use crate::world::{Actor, Labels, Life, Post, Serial};

pub(super) const NAMES: [&str; 25] = [
    "id",
    "exists",
    "x",
    "y",
    "position",
    "velocity",
    "facing",
    "angle",
    "radius",
    "speed",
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
    "memory",
    "scratch",
    "has_scratch",
];

const WRITABLE: [&str; 7] =
    ["facing", "angle", "health", "post", "post_facing", "think_rate", "memory"];

#[inline]
pub(super) fn get(call: &mut Call<'_>, serial: Serial) -> Reply {
    let key = call.frame.arg(2);
    let name = call.frame.bytes(key).unwrap_or_default();
    if name == b"exists" {
        return call.give(call.actor(serial).is_some());
    }
    let (actor, world) = (call.living(serial)?, &call.stage.world);
    match name {
        b"x" => call.give(world.position(actor).x),
        b"y" => call.give(world.position(actor).y),
        b"memory" => call.own_table(Shelf::Memory, serial).map(Returned::from),
        b"scratch" => call.own_table(Shelf::Scratch, serial).map(Returned::from),
        b"has_scratch" => {
            let all = call.frame.raw_field(call.frame.upvalue(super::ROOTS), Shelf::Scratch as i64);
            call.give(call.frame.is_table(call.frame.raw_field(all, serial.0)))
        }
        b"params" => call.give(Item::Handle(Handle::Params(serial).pack())),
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
        b"waypoint_count" => call.give(call.stage.waypoints(actor)?.len() as i64),
        b"state" | b"previous_state" | b"state_time" | b"think_rate" => of_mind(call, actor, name),
        _ => match call.frame.raw_get(call.frame.upvalue(BODY_METHODS), key) {
            method if call.frame.is_nil(method) => of_circle(call, actor, name),
            method => Ok(method.into()),
        },
    }
}

fn of_mind(call: &Call<'_>, actor: Actor, name: &[u8]) -> Reply {
    let (stage, Some(mind)) = (&*call.stage, call.stage.mind(actor)) else {
        return call.give(Item::Nil);
    };
    let state = |id| stage.behaviour(&mind).state(id).name.as_str();
    let age = |entered: &u32| stage.world.seconds(stage.world.tick.saturating_sub(*entered));
    match name {
        b"state" => call.give(state(mind.state)),
        b"previous_state" => call.give(mind.previous.map(state)),
        b"state_time" => call.give(mind.entered.last().map_or(0.0, age)),
        _ => call.give(whole_if_it_is(mind.think_rate.unwrap_or(stage.settings.think_rate))),
    }
}

fn of_circle(call: &Call<'_>, actor: Actor, name: &[u8]) -> Reply {
    let (world, slot) = (&call.stage.world, || call.slot(actor));
    match name {
        b"velocity" => call.give_point(Some(world.motion.velocity(slot()?))),
        b"facing" => call.give(Facing::of(world.motion.facing(slot()?)).name()),
        b"angle" => call.give(world.motion.facing(slot()?).degrees()),
        b"speed" => call.give(whole_if_it_is(world.motion.definition(slot()?).speed.into())),
        b"order" => call.give(world.order_name(slot()?)),
        b"status" => call.give(call.stage.status_name(actor, slot()?)),
        _ if super::flock::FIELDS.iter().any(|field| field.as_bytes() == name) => {
            super::flock::field(call, actor, name)
        }
        _ => Err(Problem::unknown("field", call.key()?, body_members())),
    }
}

/// So that a health of 100 prints as 100, and not as 100.0.
fn whole_if_it_is(number: f64) -> Item<'static> {
    Value::Float(number).as_i64().map_or(Item::Float(number), Item::Int)
}

pub(super) fn set(call: &mut Call<'_>, serial: Serial) -> Reply {
    let actor = call.living(serial)?;
    let key = call.key()?;
    let Some(&name) = WRITABLE.iter().find(|name| **name == key) else {
        let help = match key {
            "x" | "y" | "position" => "use `npc:go_to` or `npc:nudge`".to_owned(),
            "state" => "return the state's name from the callback instead".to_owned(),
            "params" => "set them one at a time: `npc.params.name = value`".to_owned(),
            _ => format!("keep your own data in `npc.memory.{key}`"),
        };
        return Err(Problem::new(format!("`npc.{key}` cannot be set")).help(help));
    };
    match name {
        "memory" => return call.replace_memory(serial),
        "post" => {
            let to = call.point(3)?;
            call.stage.move_post(actor, to);
        }
        "post_facing" => call.stage.world.get_mut::<Post>(actor).facing = heading(call)?,
        "health" => {
            let health = fields::number(&call.value(3)?)?.max(0.0);
            call.slot(actor)?;
            call.stage.world.set_health(actor, health, Value::Nil);
            call.stage.unsettle(actor);
        }
        "think_rate" => set_think_rate(call, actor)?,
        _ => {
            let (slot, heading) = (call.slot(actor)?, heading(call)?);
            call.stage.world.motion.face(slot, None);
            call.stage.world.motion.set_facing(slot, heading);
        }
    }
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
    let world = &call.stage.world;
    let fresh = Pulse::new(actor, world.roster.id(actor), rate, world.tick_rate);
    call.stage.mind_mut(actor).into_iter().for_each(|mind| mind.think_rate = Some(rate));
    call.stage.pulse_mut(actor).into_iter().for_each(|pulse| pulse.retime(&fresh));
    Ok(())
}

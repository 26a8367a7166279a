//! Timers, messages and whatever else a body can do but move.

use super::call::{Call, Method, Reply, changes};
use crate::lua::Returned;
use crate::math::Vec2;
use crate::value::Problem;
use crate::world::{Actor, senses};

pub(super) const METHODS: &[Method<Actor>] = &[
    changes("after", |call, actor| {
        let (seconds, event, data) = (call.amount(2)?, call.name(3)?, call.value(4)?);
        let owner = call.script_owner(actor);
        call.state.timers.set(&mut call.state.world, actor, seconds, (Some(event), data), owner)?;
        Ok(Returned::NOTHING)
    }),
    changes("cancel", |call, actor| {
        let event = Some(call.name(2)?);
        call.state.timers.cancel(&mut call.state.world, actor, |timer| timer.event == event);
        Ok(Returned::NOTHING)
    }),
    changes("emit", emit),
    changes("send", |call, _| {
        let to = call.bodies(2)?;
        send(call, &to)
    }),
    changes("broadcast", |call, actor| {
        let range = call.range(2, f32::INFINITY)?;
        let hearers =
            senses::within(&call.state.world, call.state.world.position(actor), range, Some(actor));
        send(call, &hearers.into_iter().map(|(hearer, _)| hearer).collect::<Vec<_>>())
    }),
    changes("hurt", |call, actor| {
        let (amount, data) = (call.amount(3)?, call.value(4)?);
        call.bodies(2)?
            .into_iter()
            .for_each(|victim| call.state.hurt(victim, amount, Some(actor), &data));
        Ok(Returned::NOTHING)
    }),
    changes("noise", |call, actor| {
        let at = call.state.world.position(actor);
        noise(call, at, 2, Some(actor))
    }),
    changes("set_tag", |call, actor| {
        let (tag, on) =
            (call.name(2)?, call.is_nil(3) || call.frame.item(call.frame.arg(3)).is_truthy());
        call.state.world.set_tag(actor, &tag, on);
        Ok(Returned::NOTHING)
    }),
];

/// What an event or a message costs, in Lua instructions.
const EVENT: usize = 20;

/// Events whose meaning the host and the tests rely on.
const RESERVED: [&str; 3] = ["state", "log", "script_error"];

fn emit(call: &mut Call<'_>, actor: Actor) -> Reply {
    let (event, data) = (call.name(2)?, call.value(3)?);
    if RESERVED.contains(&event.as_str()) {
        return Err(
            Problem::new(format!("only the runtime emits `{event}`")).help("choose another name")
        );
    }
    call.charge(EVENT)?;
    call.state.world.emit(actor, event, data);
    Ok(Returned::NOTHING)
}

/// Sends arguments 3 and 4.
pub(super) fn send(call: &mut Call<'_>, to: &[Actor]) -> Reply {
    let (event, data) = (call.name(3)?, call.value(4)?);
    call.charge(to.len() * (4 + data.size()))?;
    call.state.world.events.send_from_script(to.iter().map(|to| to.serial), event, &data);
    Ok(Returned::NOTHING)
}

/// A noise whose range is argument `number`, and whose data is the next.
pub(super) fn noise(call: &mut Call<'_>, at: Vec2, number: usize, by: Option<Actor>) -> Reply {
    let (range, before) =
        (super::call::length(&call.value(number)?)?, call.state.world.events.count());
    let data = call.value(number + 1)?;
    let work = senses::noise(&mut call.state.world, &mut call.caches.nav, at, range, by, &data);
    call.charge(work as usize / 8 + EVENT * (1 + call.state.world.events.count() - before))?;
    Ok(Returned::NOTHING)
}

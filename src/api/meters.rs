//! `npc.meters`.

use super::call::{Call, Reply};
use crate::behaviour::params::MeterId;
use crate::lua::{Item, Returned};
use crate::value::{Problem, fields};
use crate::world::{Actor, Serial};

#[inline]
pub(super) fn get(call: &mut Call<'_>, serial: Serial) -> Reply {
    let actor = call.living(serial)?;
    call.give(call.state.meter(actor, keyed(call, actor)?))
}

/// A number outside 0 to 1 is brought within, so that a script can simply add and subtract.
pub(super) fn set(call: &mut Call<'_>, serial: Serial) -> Reply {
    let actor = call.living(serial)?;
    let (id, value) = (keyed(call, actor)?, fields::number(&call.value(3)?)?);
    call.state.set_meter(actor, id, value);
    Ok(Returned::NOTHING)
}

/// The meter after a key, by name.
pub(super) fn next(call: &mut Call<'_>, serial: Serial) -> Reply {
    let meters = call.state.meters(call.living(serial)?);
    let last = if call.is_nil(2) { None } else { Some(call.key()?) };
    match meters.iter().find(|(name, _)| last.is_none_or(|last| name.as_str() > last)) {
        Some((name, value)) => {
            Ok(Returned::Two([call.frame.push(name.as_str()), call.push_value(value)?]))
        }
        None => call.give(Item::Nil),
    }
}

fn keyed(call: &Call<'_>, actor: Actor) -> Result<MeterId, Problem> {
    let mind = call.state.mind(actor).ok_or_else(|| {
        let id = call.state.world.roster.id(actor);
        Problem::new(format!("`{id}` has no behaviour, so it has no meters"))
    })?;
    call.state.behaviour(mind.behaviour).params.find_meter(call.key()?)
}

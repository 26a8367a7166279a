//! `npc.params`. A table among them becomes the NPC's own Lua table when a script first reads it,
//! so that it can be changed like any other.

use mlua::{Function, Lua};

use super::call::{Call, first};
use super::{Handle, Reply};
use crate::lua::{self as sandbox, Item, Returned, native};
use crate::script::heap::Shelf;
use crate::script::params::{ParamId, no_behaviour};
use crate::value::{Name, Problem, Value};
use crate::world::{Actor, Serial};

#[inline]
pub(super) fn get(call: &mut Call<'_>, serial: Serial) -> Reply {
    let actor = call.living(serial)?;
    let mind =
        call.stage.mind(actor).ok_or_else(|| no_behaviour(call.stage.world.roster.id(actor)))?;
    let behaviour = call.stage.behaviour(&mind);
    let slot = behaviour.slot(call.key()?)?;
    match mind.params.get(behaviour, slot) {
        Value::List(_) | Value::Table(_) => {
            drop(mind);
            push(call, actor, slot).map(Returned::from)
        }
        scalar => call.push_value(scalar).map(Returned::from),
    }
}

fn push(call: &mut Call<'_>, actor: Actor, slot: ParamId) -> Result<sandbox::StackIndex, Problem> {
    let Some(mind) = call.stage.mind(actor) else { return Ok(sandbox::StackIndex::NIL) };
    let behaviour = call.stage.behaviour(&mind);
    let is_table = matches!(mind.params.get(behaviour, slot), Value::List(_) | Value::Table(_));
    if !is_table || call.stage.turn.is_none() {
        return call.push_value(&*call.stage.param(actor.serial, &mind, slot)?);
    }
    let key = call.frame.push(behaviour.params[usize::from(slot)].name.as_str());
    drop(mind);
    let copies = call.own_table(Shelf::Params, actor.serial)?;
    let copy = call.frame.raw_get(copies, key);
    if call.frame.is_table(copy) {
        return Ok(copy);
    }
    let Some(mind) = call.stage.mind(actor) else { return Ok(sandbox::StackIndex::NIL) };
    let copy = call.push_value(mind.params.get(call.stage.behaviour(&mind), slot))?;
    drop(mind);
    call.frame.raw_set(copies, key, copy).map_err(Problem::new)?;
    call.stage.mind_mut(actor).into_iter().for_each(|mind| mind.params.lent = true);
    call.stage.unsettle(actor);
    Ok(copy)
}

pub(super) fn set(call: &mut Call<'_>, serial: Serial) -> Reply {
    let (actor, name) = (call.living(serial)?, Name::new(call.key()?));
    let given = [(name, call.value(3)?)].into_iter().collect();
    call.stage.set_params(actor, &given).map_err(first).map(|()| Returned::NOTHING)
}

/// The param after a key, by name, passing over those that are nil.
pub(super) fn next(call: &mut Call<'_>) -> Reply {
    let Some(Handle::Params(serial)) = call.handle(1) else {
        return Err(Problem::new(
            "`pairs` cannot list a body or the world; it can list `npc.params`",
        ));
    };
    let actor = call.living(serial)?;
    let Some(mind) = call.stage.mind(actor) else { return call.give(Item::Nil) };
    let behaviour = call.stage.behaviour(&mind).clone();
    let from = if call.is_nil(2) { 0 } else { behaviour.slot(call.key()?)? + 1 };
    let slot = (from..behaviour.params.len() as ParamId)
        .find(|s| *mind.params.get(&behaviour, *s) != Value::Nil);
    drop(mind);
    let Some(slot) = slot else { return call.give(Item::Nil) };
    let value = push(call, actor, slot)?;
    let name = call.frame.push(behaviour.params[usize::from(slot)].name.as_str());
    Ok(Returned::Two([name, value]))
}

pub(super) fn pairs(lua: &Lua, next: Function) -> mlua::Result<Function> {
    native(lua, &[mlua::Value::Function(next)], |frame| {
        Ok(Returned::Three([frame.upvalue(0), frame.arg(1), frame.push(Item::Nil)]))
    })
}

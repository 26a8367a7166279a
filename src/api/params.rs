//! `npc.params`. A table among them becomes the NPC's own Lua table when a script first reads it,
//! so that it can be changed like any other.

use mlua::{Function, Lua};

use super::call::{Call, ROOTS, Reply, push_value};
use crate::behaviour::handle::Handle;
use crate::behaviour::memory::OwnTable;
use crate::behaviour::no_behaviour;
use crate::behaviour::params::ParamId;
use crate::lua::{Item, Returned, StackIndex, native};
use crate::value::{Name, Problem, Value, fields};
use crate::world::{Actor, Serial};

#[inline]
pub(super) fn get(call: &mut Call<'_>, serial: Serial) -> Reply {
    let actor = call.living(serial)?;
    let mind =
        call.state.mind(actor).ok_or_else(|| no_behaviour(call.state.world.roster.id(actor)))?;
    let declared = &call.state.behaviour(mind.behaviour).params;
    let id = declared.find(call.key()?)?;
    let value = mind.params.get(declared, id);
    if !value.nests() {
        return push_value(call.frame, &call.state.world, value).map(Returned::from);
    }
    drop(mind);
    let all = call.frame.raw_field(call.frame.upvalue(ROOTS), OwnTable::Params as i64);
    let copy = call.frame.raw_get(call.frame.raw_field(all, serial.0), call.frame.arg(2));
    if call.frame.is_table(copy) && call.callback.is_some() {
        return Ok(copy.into());
    }
    push(call, actor, id).map(Returned::from)
}

fn push(call: &mut Call<'_>, actor: Actor, id: ParamId) -> Result<StackIndex, Problem> {
    let Some(mind) = call.state.mind(actor) else { return Ok(StackIndex::NIL) };
    let params = call.state.params(actor, &mind);
    if !params.own.get(params.declared, id).nests() || call.callback.is_none() {
        return push_value(call.frame, &call.state.world, &*params.get(id)?);
    }
    let key = call.frame.push(params.declared.get(id).name.as_str());
    drop(mind);
    let copies = call.own_table(OwnTable::Params, actor.serial)?;
    let copy = call.frame.raw_get(copies, key);
    if call.frame.is_table(copy) {
        return Ok(copy);
    }
    let Some(mind) = call.state.mind(actor) else { return Ok(StackIndex::NIL) };
    let value = mind.params.get(&call.state.behaviour(mind.behaviour).params, id);
    let copy = push_value(call.frame, &call.state.world, value)?;
    drop(mind);
    call.frame.raw_set(copies, key, copy).map_err(Problem::new)?;
    if let Some(mind) = call.state.mind_mut(actor) {
        mind.params.copied.add(id);
    }
    call.state.invalidate(actor);
    Ok(copy)
}

pub(super) fn set(call: &mut Call<'_>, serial: Serial) -> Reply {
    let (actor, name) = (call.living(serial)?, Name::new(call.key()?));
    let given = [(name, call.value(3)?)].into_iter().collect();
    call.state.set_params(call.caches.nav.grid(), actor, &given).map_err(fields::first)?;
    Ok(Returned::NOTHING)
}

/// The param after a key, by name, passing over those that are nil.
pub(super) fn next(call: &mut Call<'_>) -> Reply {
    if let Some(Handle::Meters(serial)) = call.handle(1) {
        return super::meters::next(call, serial);
    }
    let Some(Handle::Params(serial)) = call.handle(1) else {
        return Err(Problem::new(
            "`pairs` cannot list a body or the world; it can list `npc.params`",
        ));
    };
    let actor = call.living(serial)?;
    let Some(mind) = call.state.mind(actor) else { return call.give(Item::Nil) };
    let declared = &call.state.behaviour(mind.behaviour).params;
    let last = if call.is_nil(2) { None } else { Some(declared.find(call.key()?)?) };
    let found = declared.after(last).find(|(id, _)| *mind.params.get(declared, *id) != Value::Nil);
    let Some((id, param)) = found else { return call.give(Item::Nil) };
    let name = call.frame.push(param.name.as_str());
    drop(mind);
    Ok(Returned::Two([name, push(call, actor, id)?]))
}

pub(super) fn pairs(lua: &Lua, next: Function) -> mlua::Result<Function> {
    native(lua, &[mlua::Value::Function(next)], |frame| {
        Ok(Returned::Three([frame.upvalue(0), frame.arg(1), frame.push(Item::Nil)]))
    })
}

//! Puts the API into a Lua state, and sends each access to a handle where it belongs.

use mlua::{LightUserData, Lua, Value as LuaValue};

use super::call::{Call, LOADING, Method, READ_ONLY, Reply, max_events};
use super::game::{self, GameCell};
use super::{fields, meters, params, world};
use crate::behaviour::handle::Handle;
use crate::behaviour::memory::Memory;
use crate::behaviour::{Context, ContextCell, Scripts};
use crate::lua::{self, Frame, Sandbox, native};
use crate::source::Result;
use crate::value::{Problem, Value};

pub(crate) fn install(scripts: &Scripts, memory: &Memory, game: &GameCell) -> Result<()> {
    let sandbox = &scripts.sandbox;
    bind(sandbox.lua(), &scripts.cell, memory).map_err(lua::internal)?;
    let cell = scripts.cell.clone();
    sandbox.on_random(move || {
        let mut context = cell.enter()?;
        let callback = context.callback.ok_or(READ_ONLY)?;
        Ok(context.state.world.roll(callback.actor, |dice, stream| dice.word(stream)))
    });
    let cell = scripts.cell.clone();
    sandbox.on_print(move |lua, text| {
        // With no state to be had, a script is being reloaded or a search is calling back.
        let Ok(mut context) = cell.enter() else { return Ok(()) };
        let is_loading = Sandbox::of(lua).is_loading();
        let who = context.callback.filter(|_| !is_loading).map(|callback| callback.actor);
        let world = &mut context.state.world;
        if (is_loading || who.is_some()) && world.events.count() < max_events(world) {
            world.show(who, "log", Value::table([("text", text.into())]));
        }
        Ok(())
    });
    sandbox.provide("world", LuaValue::LightUserData(lua::handle(Handle::World.pack())), true)?;
    game::install(scripts, game)
}

fn bind(lua: &Lua, cell: &ContextCell, memory: &Memory) -> mlua::Result<()> {
    let (of_body, of_world) = (lua.create_table()?, lua.create_table()?);
    // In the order of the constants in `call`.
    let upvalues = [memory.roots(), &of_body, &of_world, memory.point_metatable()]
        .map(|table| LuaValue::Table(table.clone()));
    let binder = Binder { lua, cell, upvalues: &upvalues };
    for method in fields::methods() {
        let function = binder.function(move |call| {
            let actor = call.receiver(method.name)?;
            call.allow(method.changes)?;
            (method.run)(call, actor).map_err(|problem| named(method, problem))
        });
        of_body.raw_set(method.name, function?)?;
    }
    for method in world::methods() {
        let function = binder.function(move |call| {
            call.expect_world(method.name)?;
            call.allow(method.changes)?;
            (method.run)(call, ()).map_err(|problem| named(method, problem))
        });
        of_world.raw_set(method.name, function?)?;
    }
    of_world.raw_set("spawn", world::spawner(lua, cell)?)?;
    let metatable = lua.create_table_from([
        ("__index", binder.function(index)?),
        ("__newindex", binder.function(new_index)?),
        ("__tostring", binder.function(to_string)?),
        ("__pairs", params::pairs(lua, binder.function(params::next)?)?),
    ])?;
    lua.set_type_metatable::<LightUserData>(Some(metatable));
    Ok(())
}

struct Binder<'a> {
    lua: &'a Lua,
    cell: &'a ContextCell,
    upvalues: &'a [LuaValue],
}

impl Binder<'_> {
    fn function(
        &self,
        body: impl Fn(&mut Call<'_>) -> Reply + mlua::MaybeSend + 'static,
    ) -> mlua::Result<mlua::Function> {
        let (cell, lua) = (self.cell.clone(), self.lua.weak());
        native(self.lua, self.upvalues, move |frame: &mut Frame| {
            if frame.is_loading() {
                return Err(LOADING.into());
            }
            let Context { state, caches, callback } = &mut *cell.enter()?;
            body(&mut Call { frame, state, caches, callback, lua: &lua })
                .map_err(|problem| problem.to_string())
        })
    }
}

fn named<R>(method: &Method<R>, problem: Problem) -> Problem {
    Problem { message: format!("{}: {}", method.name, problem.message), ..problem }
}

fn index(call: &mut Call<'_>) -> Reply {
    match call.handle(1) {
        Some(Handle::Body(serial)) => fields::get(call, serial),
        Some(Handle::Params(serial)) => params::get(call, serial),
        Some(Handle::Meters(serial)) => meters::get(call, serial),
        _ => world::get_field(call),
    }
}

fn new_index(call: &mut Call<'_>) -> Reply {
    call.allow(true)?;
    match call.handle(1) {
        Some(Handle::Body(serial)) => fields::set(call, serial),
        Some(Handle::Params(serial)) => params::set(call, serial),
        Some(Handle::Meters(serial)) => meters::set(call, serial),
        _ => world::set_field(call),
    }
}

fn to_string(call: &mut Call<'_>) -> Reply {
    match call.handle(1) {
        Some(Handle::Body(serial)) => {
            let roster = &call.state.world.roster;
            call.give(roster.by_serial(serial).map_or("(gone)", |actor| roster.id(actor)))
        }
        Some(Handle::Params(_)) => call.give("params"),
        Some(Handle::Meters(_)) => call.give("meters"),
        _ => call.give("world"),
    }
}

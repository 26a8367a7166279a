//! What scripts see of the world: `npc`, its `params`, and the global `world`.
//!
//! Each is a handle: a light userdata that holds a serial number and a tag. A handle needs no
//! allocation, compares and saves as a number, and can outlive its body.

mod actions;
mod call;
mod data;
mod fields;
mod flock;
mod navigation;
mod orders;
mod params;
mod senses;
#[cfg(test)]
mod tests;
mod world;

use mlua::{LightUserData, Lua, Value as LuaValue};

use self::call::Call;
pub(super) use self::navigation::FieldCache;
use super::heap::Heap;
use super::sandbox::{self, Frame, Returned, Sandbox, native};
use super::{Wings, internal};
use crate::source::Result;
use crate::value::{Name, Problem, Value};
use crate::world::{Actor, Serial};

/// The most events and messages in one tick. Messages that breed would otherwise fill the memory.
const MAX_EVENTS: usize = 4_000_000;

/// What a handle stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Handle {
    Body(Serial),
    Params(Serial),
    World,
}

impl Handle {
    #[inline]
    fn pack(self) -> usize {
        match self {
            Self::Body(serial) => (serial.0 as usize) << 2,
            Self::Params(serial) => (serial.0 as usize) << 2 | 1,
            Self::World => 2,
        }
    }

    #[inline]
    fn unpack(handle: usize) -> Self {
        match (Serial((handle >> 2) as u32), handle & 3) {
            (serial, 0) => Self::Body(serial),
            (serial, 1) => Self::Params(serial),
            _ => Self::World,
        }
    }
}

#[inline]
pub(super) fn body_handle(actor: Actor) -> usize {
    Handle::Body(actor.serial).pack()
}

type Reply = Result<Returned, Problem>;

/// A function that a script calls with a colon.
struct Method<Receiver> {
    name: &'static str,
    /// Whether it changes anything, which an expectation may not.
    changes: bool,
    run: fn(&mut Call<'_>, Receiver) -> Reply,
}

const fn reads<R>(name: &'static str, run: fn(&mut Call<'_>, R) -> Reply) -> Method<R> {
    Method { name, changes: false, run }
}

const fn changes<R>(name: &'static str, run: fn(&mut Call<'_>, R) -> Reply) -> Method<R> {
    Method { name, changes: true, run }
}

fn body_methods() -> impl Iterator<Item = &'static Method<Actor>> {
    orders::METHODS.iter().chain(senses::METHODS).chain(actions::METHODS).chain(flock::METHODS)
}

fn world_methods() -> impl Iterator<Item = &'static Method<()>> {
    world::METHODS.iter().chain(navigation::METHODS)
}

/// Everything that can follow `npc.` or `npc:`.
fn body_members() -> impl Iterator<Item = &'static str> {
    fields::NAMES.into_iter().chain(flock::FIELDS).chain(body_methods().map(|method| method.name))
}

/// Everything that can follow `world.` or `world:`.
fn world_members() -> impl Iterator<Item = &'static str> {
    world::FIELDS.into_iter().chain(["spawn"]).chain(world_methods().map(|method| method.name))
}

/// The upvalues of every function of the API.
const ROOTS: u8 = 0;
const BODY_METHODS: u8 = 1;
const WORLD_METHODS: u8 = 2;
const POINT: u8 = 3;

pub(super) fn install(sandbox: &Sandbox, wings: &Wings, heap: &Heap) -> Result<()> {
    bind(sandbox.lua(), wings, heap).map_err(internal)?;
    let shared = wings.clone();
    sandbox.on_random(move |_| {
        let mut stage = shared.enter().map_err(mlua::Error::runtime)?;
        let turn = stage.turn.ok_or_else(|| mlua::Error::runtime(call::READ_ONLY))?;
        Ok(stage.world.roll(turn.actor, |dice, stream| dice.word(stream)))
    });
    let shared = wings.clone();
    sandbox.on_print(move |lua, text| {
        // With no stage to be had, a script is being reloaded or a search is calling back.
        let Ok(mut stage) = shared.enter() else { return Ok(()) };
        let loading = Sandbox::of(lua).is_loading().then(|| Name::new_static("world"));
        let who = loading.or(stage.turn.map(|turn| stage.world.roster.id(turn.actor).clone()));
        if let Some(who) = who.filter(|_| stage.world.journal.len() < MAX_EVENTS) {
            stage.world.journal.remark(who, "log", Value::table([("text", text.into())]));
        }
        Ok(())
    });
    sandbox.provide("world", LuaValue::LightUserData(sandbox::handle(Handle::World.pack())), true)
}

fn bind(lua: &Lua, wings: &Wings, heap: &Heap) -> mlua::Result<()> {
    let (of_body, of_world) = (lua.create_table()?, lua.create_table()?);
    let upvalues =
        [&heap.roots, &of_body, &of_world, &heap.point].map(|table| LuaValue::Table(table.clone()));
    let binder = Binder { lua, wings, upvalues: &upvalues };
    for method in body_methods() {
        let function = binder.function(move |call| {
            let actor = call.receiver(method.name)?;
            call.allow(method.changes)?;
            (method.run)(call, actor).map_err(|problem| named(method.name, problem))
        });
        of_body.raw_set(method.name, function?)?;
    }
    for method in world_methods() {
        let function = binder.function(move |call| {
            call.expect_world(method.name)?;
            call.allow(method.changes)?;
            (method.run)(call, ()).map_err(|problem| named(method.name, problem))
        });
        of_world.raw_set(method.name, function?)?;
    }
    of_world.raw_set("spawn", world::spawner(lua, wings)?)?;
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
    wings: &'a Wings,
    upvalues: &'a [LuaValue],
}

impl Binder<'_> {
    fn function(
        &self,
        body: impl Fn(&mut Call<'_>) -> Reply + mlua::MaybeSend + 'static,
    ) -> mlua::Result<mlua::Function> {
        let (wings, lua) = (self.wings.clone(), self.lua.weak());
        native(self.lua, self.upvalues, move |frame: &mut Frame| {
            if frame.is_loading() {
                return Err(LOADING.into());
            }
            let stage = &mut *wings.enter()?;
            body(&mut Call { frame, stage, lua: &lua }).map_err(|problem| problem.to_string())
        })
    }
}

const LOADING: &str =
    "the world cannot be used while a script is loading; use it in a callback, such as `enter`";

fn named(method: &str, problem: Problem) -> Problem {
    Problem { message: format!("{method}: {}", problem.message), ..problem }
}

fn index(call: &mut Call<'_>) -> Reply {
    match call.handle(1) {
        Some(Handle::Body(serial)) => fields::get(call, serial),
        Some(Handle::Params(serial)) => params::get(call, serial),
        _ => world::get_field(call),
    }
}

fn new_index(call: &mut Call<'_>) -> Reply {
    call.allow(true)?;
    match call.handle(1) {
        Some(Handle::Body(serial)) => fields::set(call, serial),
        Some(Handle::Params(serial)) => params::set(call, serial),
        _ => world::set_field(call),
    }
}

fn to_string(call: &mut Call<'_>) -> Reply {
    match call.handle(1) {
        Some(Handle::Body(serial)) => {
            let roster = &call.stage.world.roster;
            call.give(roster.by_serial(serial).map_or("(gone)", |actor| roster.id(actor)))
        }
        Some(Handle::Params(_)) => call.give("params"),
        _ => call.give("world"),
    }
}

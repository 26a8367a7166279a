//! The global `world`: time, bodies and tiles.

use mlua::{Function, Lua};

use super::call::{
    Call, LOADING, Method, READ_ONLY, Reply, WORLD_METHODS, changes, read_data, reads,
};
use super::{actions, navigation, senses};
use crate::behaviour::binding::{self, Fault};
use crate::behaviour::handle::Handle;
use crate::behaviour::memory::{OwnTable, WORLD};
use crate::behaviour::{Context, ContextCell, spawn};
use crate::lua::{self, Returned, Sandbox};
use crate::map::Place;
use crate::value::fields::first;
use crate::value::{Problem, Value};
use crate::world::input::BodySpec;
use crate::world::{Actor, health, tiles};

const FIELDS: [&str; 7] = ["tick", "time", "tick_rate", "memory", "width", "height", "cell_size"];

const METHODS: &[Method<()>] = &[
    reads("get", |call, ()| {
        let actor = match call.handle(2) {
            Some(Handle::Body(serial)) => call.actor(serial),
            _ if call.is_nil(2) => None,
            _ => call.name(2).map(|id| call.state.world.roster.by_id(&id))?,
        };
        call.give_body(actor)
    }),
    reads("tagged", |call, ()| {
        let tag = call.name(2)?;
        call.give_bodies(&call.state.world.roster.tagged(&tag).collect::<Vec<_>>())
    }),
    reads("bodies", |call, ()| {
        let all = call.state.world.roster.all().iter().copied();
        call.give_bodies(&all.filter(|actor| actor.slot.is_some()).collect::<Vec<_>>())
    }),
    reads("nearby", |call, ()| {
        let at = call.point(2)?;
        senses::nearby(call, at, 3, None)
    }),
    reads("point", |call, ()| {
        let at = call.point(2)?;
        call.give_point(Some(at))
    }),
    reads("raycast", senses::raycast),
    reads("objects", super::objects::objects),
    reads("tile", tile),
    changes("set_tile", set_tile),
    changes("send", |call, ()| {
        let to = call.bodies(2)?;
        actions::send(call, &to)
    }),
    changes("noise", |call, ()| {
        let at = call.point(2)?;
        actions::noise(call, at, 3, None)
    }),
    changes("despawn", |call, ()| {
        let bodies = call.bodies(2)?.into_iter().filter(|actor| actor.slot.is_some());
        bodies.for_each(|actor| _ = health::despawn(&mut call.state.world, actor));
        Ok(Returned::NOTHING)
    }),
];

pub(super) fn methods() -> impl Iterator<Item = &'static Method<()>> {
    METHODS.iter().chain(navigation::METHODS).chain(super::links::METHODS)
}

/// Everything that can follow `world.` or `world:`.
pub(super) fn members() -> impl Iterator<Item = &'static str> {
    FIELDS.into_iter().chain(["spawn"]).chain(methods().map(|method| method.name))
}

#[inline]
pub(super) fn get_field(call: &mut Call<'_>) -> Reply {
    let (key, world) = (call.frame.arg(2), &call.state.world);
    match call.frame.bytes(key).unwrap_or_default() {
        b"tick" => call.give(world.time.tick()),
        b"time" => call.give(world.time.seconds(world.time.tick())),
        b"tick_rate" => call.give(world.time.rate()),
        b"memory" => call.own_table(OwnTable::Memory, WORLD).map(Returned::from),
        b"width" => call.give(world.map.grid.bounds().size().x),
        b"height" => call.give(world.map.grid.bounds().size().y),
        b"cell_size" => call.give(world.map.grid.cell_size()),
        _ => match call.frame.raw_get(call.frame.upvalue(WORLD_METHODS), key) {
            method if call.frame.is_nil(method) => {
                Err(Problem::unknown("field", call.key()?, members()))
            }
            method => Ok(method.into()),
        },
    }
}

pub(super) fn set_field(call: &mut Call<'_>) -> Reply {
    match call.key()? {
        "memory" => call.replace_memory(WORLD),
        key => Err(Problem::new(format!("`world.{key}` cannot be set"))
            .help(format!("keep shared data in `world.memory.{key}`"))),
    }
}

fn tile(call: &mut Call<'_>, (): ()) -> Reply {
    let (at, grid) = (call.point(2)?, call.caches.nav.grid());
    let description = tiles::describe(grid.tile(grid.cell_at(at)));
    call.push_value(&description).map(Returned::from)
}

fn set_tile(call: &mut Call<'_>, (): ()) -> Reply {
    /// What changing a cell costs, in Lua instructions.
    const CELL: usize = 100;
    let (place, tile) = (Place::from_value(&call.value(2)?)?, call.value(3)?);
    let (cells, tile) = (
        tiles::cells_at(&call.state.world.map, &place)?,
        call.state.world.map.tile_from_value(&tile)?,
    );
    call.charge(CELL * cells.len())?;
    tiles::set(&mut call.state.world, &mut call.caches.nav, &cells, tile)?;
    Ok(Returned::NOTHING)
}

/// `world:spawn` may have to load a script, during which the state must be free.
pub(super) fn spawner(lua: &Lua, cell: &ContextCell) -> mlua::Result<Function> {
    let cell = cell.clone();
    lua::callback(lua, move |lua, (receiver, table): (mlua::Value, mlua::Value)| {
        let sandbox = Sandbox::of(lua);
        if !receiver.is_light_userdata() {
            return Err(mlua::Error::runtime("call it with a colon: `world:spawn(...)`"));
        } else if sandbox.is_loading() {
            return Err(mlua::Error::runtime(LOADING));
        }
        match spawn(&sandbox, &cell, &table) {
            Ok(ids) => lua::from_value(lua, &ids, &|_| None, None),
            Err(Fault::Script(error)) => Err(mlua::Error::external(error)),
            Err(Fault::Table(problems)) => {
                Err(mlua::Error::runtime(format!("spawn: {}", first(problems))))
            }
        }
    })
}

/// Gives the new body's id, or for a table with a `count`, a list of ids.
fn spawn(sandbox: &Sandbox, cell: &ContextCell, table: &mlua::Value) -> Result<Value, Fault> {
    let (spec, parent) = read_spec(&*cell.enter().map_err(Problem::new)?, table)?;
    let behaviour = binding::for_body(sandbox, cell, &spec)?;
    let Context { state, caches, .. } = &mut *cell.enter().map_err(Problem::new)?;
    let born = spawn::in_mid_run(state, &mut caches.nav, &spec, behaviour.as_ref(), Some(parent))?;
    let mut ids = born.into_iter().map(|actor| Value::from(state.world.roster.id(actor).clone()));
    Ok(if spec.count.is_some() {
        Value::List(ids.collect())
    } else {
        ids.next().unwrap_or_default()
    })
}

fn read_spec(context: &Context, table: &mlua::Value) -> Result<(BodySpec, Actor), Problem> {
    let (parent, world) =
        (context.callback.ok_or_else(|| Problem::new(READ_ONLY))?.actor, &context.state.world);
    let mut keys = read_data(world, |ids| lua::to_value(table, ids))?;
    let is_place = |name: &str| world.map.places.named.contains_key(name);
    let beside = keys
        .get("at")
        .filter(|at| matches!(at, Value::Body(_)) || !at.as_str().is_some_and(is_place));
    if let Some(body) = beside.and_then(|at| world.roster.by_id(at.as_str()?))
        && let Value::Table(keys) = &mut keys
    {
        keys.insert("at", world.position(body));
    }
    let spec = BodySpec::from_value(&keys, BodySpec::npc(world.position(parent))).map_err(first)?;
    spec.check(&world.map).map_err(first).map(|()| (spec, parent))
}

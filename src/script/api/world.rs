//! The global `world`: time, bodies and tiles.

use mlua::{Function, Lua};

use super::call::{Call, READ_ONLY, first};
use super::{
    Handle, LOADING, Method, Reply, WORLD_METHODS, actions, changes, reads, senses, world_members,
};
use crate::lua::{self as sandbox, Returned, Sandbox};
use crate::map::Place;
use crate::script::heap::{Shelf, WORLD};
use crate::script::spawn::{Miscast, cast};
use crate::script::{Stage, Wings};
use crate::value::{Problem, Value};
use crate::world::Actor;
use crate::world::input::BodySpec;

pub(super) const FIELDS: [&str; 7] =
    ["tick", "time", "tick_rate", "memory", "width", "height", "cell_size"];

pub(super) const METHODS: &[Method<()>] = &[
    reads("get", |call, ()| {
        let actor = match call.handle(2) {
            Some(Handle::Body(serial)) => call.actor(serial),
            _ if call.is_nil(2) => None,
            _ => call.name(2).map(|id| call.stage.world.roster.by_id(&id))?,
        };
        call.give_body(actor)
    }),
    reads("tagged", |call, ()| {
        let tag = call.name(2)?;
        call.give_bodies(&call.stage.world.roster.tagged(&tag).collect::<Vec<_>>())
    }),
    reads("bodies", |call, ()| {
        let all = call.stage.world.roster.all().iter().copied();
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
        bodies.for_each(|actor| call.stage.world.despawn(actor));
        Ok(Returned::NOTHING)
    }),
];

#[inline]
pub(super) fn get_field(call: &mut Call<'_>) -> Reply {
    let (key, world) = (call.frame.arg(2), &call.stage.world);
    match call.frame.bytes(key).unwrap_or_default() {
        b"tick" => call.give(world.tick),
        b"time" => call.give(world.seconds(world.tick)),
        b"tick_rate" => call.give(world.tick_rate),
        b"memory" => call.own_table(Shelf::Memory, WORLD).map(Returned::from),
        b"width" => call.give(world.nav.grid().bounds().size().x),
        b"height" => call.give(world.nav.grid().bounds().size().y),
        b"cell_size" => call.give(world.nav.grid().cell_size()),
        _ => match call.frame.raw_get(call.frame.upvalue(WORLD_METHODS), key) {
            method if call.frame.is_nil(method) => {
                Err(Problem::unknown("field", call.key()?, world_members()))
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
    let (at, grid) = (call.point(2)?, call.stage.world.nav.grid());
    let tile = grid.tile(grid.cell_at(at));
    let description = Value::table([
        ("symbol", tile.symbol().to_string().into()),
        ("solid", tile.is_solid().into()),
        ("cost", tile.cost.into()),
        ("end_only", tile.end_only.into()),
        ("locked", tile.locked.into()),
        ("see_through", tile.see_through.into()),
    ]);
    call.push_value(&description).map(Returned::from)
}

fn set_tile(call: &mut Call<'_>, (): ()) -> Reply {
    /// What changing a cell costs, in Lua instructions.
    const CELL: usize = 100;
    let (place, tile) = (Place::from_value(&call.value(2)?)?, call.value(3)?);
    let (cells, tile) =
        (call.stage.world.cells_at(&place)?, call.stage.world.map.tile_from_value(&tile)?);
    call.charge(CELL * cells.len())?;
    call.stage.world.set_tiles(&cells, tile).map_err(|error| error.into_problem())?;
    Ok(Returned::NOTHING)
}

/// `world:spawn` may have to run a script, during which the stage must be free.
pub(super) fn spawner(lua: &Lua, wings: &Wings) -> mlua::Result<Function> {
    let wings = wings.clone();
    sandbox::callback(lua, move |lua, (receiver, table): (mlua::Value, mlua::Value)| {
        let (sandbox, refuse) =
            (Sandbox::of(lua), |problem| mlua::Error::runtime(format!("spawn: {problem}")));
        if !receiver.is_light_userdata() {
            return Err(mlua::Error::runtime("call it with a colon: `world:spawn(...)`"));
        } else if sandbox.is_loading() {
            return Err(mlua::Error::runtime(LOADING));
        }
        let (spec, parent) =
            with_stage(&wings, |stage| read_spec(stage, &table)).map_err(refuse)?;
        let cast = cast(&sandbox, &wings, &spec).map_err(|miscast| match miscast {
            Miscast::Script(error) => mlua::Error::external(error),
            Miscast::Spec(problems) => refuse(first(problems)),
        })?;
        let ids = with_stage(&wings, |stage| {
            let born = stage.spawn(&spec, cast.as_ref(), Some(parent))?;
            Ok(born
                .into_iter()
                .map(|actor| stage.world.roster.id(actor).clone().into())
                .collect::<Vec<Value>>())
        });
        let mut ids = ids.map_err(refuse)?;
        let result = if spec.count.is_some() { ids.into() } else { ids.pop().unwrap_or_default() };
        sandbox::from_value(lua, &result, &|_| None)
    })
}

fn with_stage<T>(
    wings: &Wings,
    work: impl FnOnce(&mut Stage) -> Result<T, Problem>,
) -> Result<T, Problem> {
    work(&mut *wings.enter().map_err(Problem::new)?)
}

fn read_spec(stage: &Stage, table: &mlua::Value) -> Result<(BodySpec, Actor), Problem> {
    let parent = stage.turn.ok_or_else(|| Problem::new(READ_ONLY))?.actor;
    let (world, mut keys) = (&stage.world, stage.read_data(|ids| sandbox::to_value(table, ids))?);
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

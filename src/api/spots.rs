//! `npc:find_spot`.

use mlua::{Function, Lua};

use super::call::{Call, Method, Reply, length, read_data, reads};
use super::referent::Prefer;
use crate::lua::{self, Returned, Sandbox};
use crate::math::Vec2;
use crate::value::{Fields, Problem, Table, Value, fields};
use crate::world::Actor;
use crate::world::spots::{self, Others, SpotRules};

pub(super) const METHODS: &[Method<Actor>] = &[reads("find_spot", find_spot)];

/// In px, for calls that name none: ten tiles of the usual size, and as far as a body flees.
const WITHIN: f32 = 320.0;
const DISTANCE: f32 = 160.0;

/// In Lua instructions: for each cell that is reached, and for each body or line of sight.
const CELL: usize = 4;
const LOOK: usize = 10;

/// A spot that passes, and whether somebody else is there or on the way.
type Spot = (Vec2, bool);

fn find_spot(call: &mut Call<'_>, actor: Actor) -> Reply {
    let (body, lua) = ((actor, call.slot(actor)?), call.lua.upgrade());
    let (options, score) = split_options(call, &lua)?;
    let rules = read_rules(call, actor, &options)?;
    let points = spots::reachable(&call.state.world, &mut call.caches.nav, body, rules.within);
    let nav = &call.caches.nav;
    let (taken, bodies) = spots::taken_cells(&call.state.world, nav, body, rules.within);
    call.charge(CELL * points.len() + LOOK * bodies)?;
    let mut passing: Vec<Spot> = Vec::new();
    for point in points {
        call.charge(LOOK * rules.tests())?;
        if rules.allow(&call.state.world, nav, point) {
            let is_taken = taken.contains(&nav.grid().cell_at(point));
            if !is_taken && score.is_none() {
                return call.give_point(Some(point));
            }
            passing.push((point, is_taken));
        }
    }
    let Some(score) = score else { return call.give_point(passing.first().map(|spot| spot.0)) };
    // It runs once this call has given the state back, so that the script's function can use it.
    let point = lua::contents(call.state.memory().point_metatable());
    let choose = lua::callback(&lua, move |lua, ()| {
        let Some(best) = best(lua, &passing, &score)? else { return Ok(None) };
        let made = lua.create_sequence_from([best.x, best.y])?;
        made.set_metatable(Some(point.clone())).map(|()| Some(made))
    });
    let choose = choose.map_err(|error| Problem::new(error.to_string()))?;
    Ok(Returned::Call(call.frame.import(&lua, &mlua::Value::Function(choose))))
}

/// The highest score among the spots that are not taken, or else among those that are. Of equals,
/// the nearest.
fn best(lua: &Lua, spots: &[Spot], score: &Function) -> mlua::Result<Option<Vec2>> {
    let (sandbox, mut best) = (Sandbox::of(lua), None::<((bool, f64), Vec2)>);
    for &(point, is_taken) in spots {
        let score = match sandbox.call(score, (point.x, point.y)).map_err(mlua::Error::external)? {
            mlua::Value::Nil | mlua::Value::Boolean(false) => continue,
            mlua::Value::Integer(whole) => whole as f64,
            mlua::Value::Number(number) if !number.is_nan() => number,
            _ => {
                return Err(mlua::Error::runtime(
                    "find_spot: `score` must return a number, or nil",
                ));
            }
        };
        if best.is_none_or(|(rank, _)| (!is_taken, score) > rank) {
            best = Some(((!is_taken, score), point));
        }
    }
    Ok(best.map(|(_, point)| point))
}

/// The plain options, and `score` if it is a function.
fn split_options(call: &mut Call<'_>, lua: &Lua) -> Result<(Value, Option<Function>), Problem> {
    let entries = match call.frame.export(lua, call.frame.arg(2)) {
        mlua::Value::Nil => Vec::new(),
        mlua::Value::Table(table) => lua::entries(&table).unwrap_or_default(),
        _ => return Err(fields::expected("a table of options", &call.value(2)?)),
    };
    let (mut data, mut score) = (Table::default(), None);
    for (key, value) in entries {
        match (key.to_string().unwrap_or_default(), value) {
            (key, mlua::Value::Function(function)) if key == "score" => score = Some(function),
            (key, value) => {
                let value = read_data(&call.state.world, |ids| lua::to_value(&value, ids))?;
                // A body that has left the world reads as nil, but is not the same as no option.
                data.insert(key, if value == Value::Nil { Value::Body("".into()) } else { value });
            }
        }
    }
    Ok((data.into(), score))
}

fn read_rules(call: &Call<'_>, actor: Actor, options: &Value) -> Result<SpotRules, Problem> {
    let read = |f: &mut Fields<'_>| {
        let [hidden_from, in_sight_of, away_from] = ["hidden_from", "in_sight_of", "away_from"]
            .map(|key| f.optional(key, |value| others(call, actor, value)));
        f.optional("score", |value| Err::<(), _>(fields::expected("a function", value)));
        let distance = f.optional("distance", length).or(away_from.is_some().then_some(DISTANCE));
        let measured_from =
            away_from.or_else(|| in_sight_of.clone()).or_else(|| hidden_from.clone());
        let measured_from =
            measured_from.unwrap_or(Others::At(Some(call.state.world.position(actor))));
        Some(SpotRules {
            within: f.optional("within", length).unwrap_or(WITHIN),
            hidden_from,
            in_sight_of,
            away_from: distance.map(|distance| (measured_from, distance)),
        })
    };
    Fields::wholly(options, read).map_err(fields::first)
}

/// A place, a body or a tag.
fn others(call: &Call<'_>, actor: Actor, value: &Value) -> Result<Others, Problem> {
    Ok(match value.get("tag") {
        Some(tag) => Others::Tagged(fields::name(tag)?, actor),
        None => Others::At(call.locate(call.referent_of(value, Some(actor), Prefer::Body)?)),
    })
}

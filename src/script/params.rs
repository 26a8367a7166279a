//! Params: a behaviour's declarations, each NPC's own values, and the checks between them.

use std::sync::Arc;

use super::behaviour::Behaviour;
use super::heap::Shelf;
use super::mind::Mind;
use super::{Stage, sandbox};
use crate::map::{Area, Place, TileKind};
use crate::math::Vec2;
use crate::value::fields;
use crate::value::{Name, Problem, Problems, Table, Value};
use crate::world::{Actor, Serial, World};

/// A param's place in its behaviour's list.
pub(super) type ParamId = u16;

/// What a param may hold.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    Any,
    Flag,
    Number,
    Amount,
    Choice(Vec<Name>),
    Place,
    Area,
    Ground,
    Route,
}

#[derive(Clone, Debug)]
pub(super) struct Declaration {
    pub name: Name,
    pub kind: Kind,
    pub default: Value,
}

impl Declaration {
    /// Reads a plain default, whose kind is inferred, or what `npcsim.kind` returns.
    pub fn read(name: Name, value: Value) -> Result<Self, Problem> {
        let Some(kind) = value.get("$kind").and_then(Value::as_str) else {
            // Lua's way to say "not set" is false, so that may become anything.
            let kind = if value.as_f64().is_some() { Kind::Number } else { Kind::Any };
            return Ok(Self { name, kind, default: value });
        };
        let kind = match kind {
            "flag" => Kind::Flag,
            "amount" => Kind::Amount,
            "choice" => Kind::Choice(fields::names(value.get("choices").unwrap_or(&Value::Nil))?),
            "place" => Kind::Place,
            "area" => Kind::Area,
            "ground" => Kind::Ground,
            "route" => Kind::Route,
            other => return Err(Problem::new(format!("unknown kind of param `{other}`"))),
        };
        Ok(Self { name, kind, default: value.get("default").cloned().unwrap_or_default() })
    }

    pub fn check(&self, value: &Value, world: &World) -> Result<(), Problem> {
        let checked = match (&self.kind, value) {
            // Any text is true in Lua, and text is what Tiled makes of a property by default.
            (Kind::Any, Value::Text(text))
                if self.default.as_bool().is_some()
                    && ["true", "false"].contains(&&*text.to_lowercase()) =>
            {
                fields::flag(value).map(drop)
            }
            (Kind::Any, _) | (_, Value::Nil) => Ok(()),
            (Kind::Place | Kind::Area | Kind::Ground | Kind::Route, Value::Bool(false)) => Ok(()),
            (Kind::Flag, _) => fields::flag(value).map(drop),
            (Kind::Number, _) => fields::number(value).map(drop),
            (Kind::Amount, _) => fields::number(value).and_then(|n| fields::within(n, 0.0..=1e15)),
            (Kind::Choice(choices), _) => fields::text(value).and_then(|word| {
                let known = choices.iter().any(|choice| choice == word);
                if known { Ok(()) } else { Err(Problem::unknown(&self.name, word, choices)) }
            }),
            (Kind::Place, _) => stop(value, world).and_then(|at| check_standing(at, world)),
            (Kind::Area, _) => area(value, world).map(drop),
            (Kind::Ground, _) => area(value, world).and_then(|area| {
                let problem = Problem::new(format!("`{}` has no ground to walk on", self.name))
                    .help("move the area onto floor; `npcsim map` draws the walls");
                if world.has_ground(&area) { Ok(()) } else { Err(problem) }
            }),
            (Kind::Route, _) => visit_route(value, world, &mut |at, _| check_standing(at, world)),
        };
        checked.map_err(|problem| problem.under(self.name.as_str()))
    }
}

/// The values that differ from the defaults, by slot. A group shares them until one is written.
#[derive(Clone, Debug, Default)]
pub(super) struct Params {
    pub own: Arc<Vec<(ParamId, Value)>>,
    /// A script holds a Lua copy of a table among them, which it may change at any time.
    pub lent: bool,
}

impl Params {
    #[inline]
    pub fn get<'a>(&'a self, behaviour: &'a Behaviour, slot: ParamId) -> &'a Value {
        let own = self.own.iter().find(|(own, _)| *own == slot);
        own.map_or(&behaviour.params[usize::from(slot)].default, |(_, value)| value)
    }

    /// Nil brings the default back.
    pub fn set(&mut self, slot: ParamId, value: Value) {
        let own = Arc::make_mut(&mut self.own);
        own.retain(|(other, _)| *other != slot);
        if value != Value::Nil {
            own.reserve_exact(1);
            own.insert(own.partition_point(|(other, _)| *other < slot), (slot, value));
        }
    }
}

impl Behaviour {
    pub(super) fn slot(&self, name: &str) -> Result<ParamId, Problem> {
        self.slots.get(name).copied().ok_or_else(|| {
            let problem = Problem::unknown("param", name, self.params.iter().map(|p| &p.name));
            match problem.help {
                Some(_) => problem,
                None => problem.help(format!("`{}` declares no `params`", self.name)),
            }
        })
    }

    /// Checks a table of values, and finds their slots.
    pub(super) fn read_params(&self, given: &Table, world: &World) -> Result<Params, Problems> {
        let (mut params, mut problems) = (Params::default(), Problems::new());
        for (name, value) in given.iter() {
            let slot = self.slot(name).map_err(|problem| problem.under(name.as_str()));
            match slot.and_then(|s| self.params[usize::from(s)].check(value, world).map(|()| s)) {
                Ok(slot) => params.set(slot, value.clone()),
                Err(problem) => problems.push(problem.under("params")),
            }
        }
        if problems.is_empty() { Ok(params) } else { Err(problems) }
    }
}

impl Stage {
    /// Whether `set_params` would accept these.
    pub fn check_params(&self, actor: Actor, given: &Table) -> Result<(), Problems> {
        let mind = self.mind(actor).ok_or_else(|| no_behaviour(self.world.roster.id(actor)))?;
        self.behaviour(&mind).read_params(given, &self.world).map(drop)
    }

    /// Changes some of an NPC's params. Its script gets `params_changed` on the next tick.
    pub fn set_params(&mut self, actor: Actor, given: &Table) -> Result<(), Problems> {
        self.check_params(actor, given)?;
        let mut changed = Table::default();
        let copies = self.heap.get(Shelf::Params, actor.serial);
        for (name, value) in given.iter() {
            let Some(mind) = self.mind(actor) else { break };
            let slot = self.behaviour(&mind).slot(name)?;
            let same = self.param(actor.serial, &mind, slot)?.as_ref() == value;
            drop(mind);
            if !same {
                changed.insert(name.clone(), true);
                // Setting a key to nil allocates nothing, so it cannot fail.
                copies.iter().for_each(|copies| _ = copies.raw_set(name.as_str(), mlua::Nil));
                self.mind_mut(actor)
                    .into_iter()
                    .for_each(|mind| mind.params.set(slot, value.clone()));
            }
        }
        if !changed.is_empty() {
            self.unsettle(actor);
            self.world.journal.send(actor, Name::new_static("params_changed"), changed.into());
        }
        Ok(())
    }

    /// A param as it is now, with whatever a script has done to its copy.
    #[inline]
    pub(super) fn param<'a>(
        &'a self,
        serial: Serial,
        mind: &'a Mind,
        slot: ParamId,
    ) -> Result<std::borrow::Cow<'a, Value>, Problem> {
        let behaviour = self.behaviour(mind);
        let value = mind.params.get(behaviour, slot);
        if mind.params.lent && matches!(value, Value::List(_) | Value::Table(_)) {
            let name = behaviour.params[usize::from(slot)].name.as_str();
            let copy = self.heap.get(Shelf::Params, serial).and_then(|all| all.raw_get(name).ok());
            if let Some(copy @ mlua::Value::Table(_)) = copy {
                return sandbox::to_value(&copy, &|handle| self.handle_id(handle))
                    .map(std::borrow::Cow::Owned);
            }
        }
        Ok(std::borrow::Cow::Borrowed(value))
    }

    /// The points of an NPC's `waypoints` param, each with its own dwell if it has one.
    pub(super) fn waypoints(&self, actor: Actor) -> Result<Vec<(Vec2, Option<f64>)>, Problem> {
        let mut points = Vec::new();
        if let Some(mind) = self.mind(actor)
            && let Some(&slot) = self.behaviour(&mind).slots.get("waypoints")
        {
            visit_route(
                &*self.param(actor.serial, &mind, slot)?,
                &self.world,
                &mut |at, dwell| {
                    points.push((at, dwell));
                    Ok(())
                },
            )?;
        }
        Ok(points)
    }
}

pub(super) fn no_behaviour(id: &str) -> Problem {
    Problem::new(format!("`{id}` has no behaviour, so it has no params"))
}

/// An area, a tile, or true for the whole map.
pub(super) fn area(value: &Value, world: &World) -> Result<Area, Problem> {
    match value {
        Value::Bool(true) => Ok(Area::Rect(world.nav.grid().bounds())),
        _ => world.map.places.area_or_tile(&Place::from_value(value)?),
    }
}

fn stop(value: &Value, world: &World) -> Result<Vec2, Problem> {
    world.map.places.point(&Place::from_value(value)?)
}

/// A door may be open by the time that anybody gets there.
fn check_standing(at: Vec2, world: &World) -> Result<(), Problem> {
    let grid = world.nav.grid();
    if grid.tile(grid.cell_at(at)).kind == TileKind::ClosedDoor {
        Ok(())
    } else {
        world.check_open(at)
    }
}

type Visit<'a> = dyn FnMut(Vec2, Option<f64>) -> Result<(), Problem> + 'a;

fn visit_route(route: &Value, world: &World, visit: &mut Visit<'_>) -> Result<(), Problem> {
    match (route, route.as_list()) {
        (Value::Nil | Value::Bool(false), _) => Ok(()),
        _ if route.as_vec2().is_some() => Err(fields::expected("a list of waypoints", route)
            .help(format!("for one waypoint, write [{route}]"))),
        (_, Some(stops)) => stops.iter().enumerate().try_for_each(|(index, stop)| {
            visit_stop(stop, world, visit).map_err(|problem| problem.under(index))
        }),
        _ => visit_stop(route, world, visit),
    }
}

/// A place, `{ at = PLACE, dwell = SECONDS }`, or the name of a polyline.
fn visit_stop(value: &Value, world: &World, visit: &mut Visit<'_>) -> Result<(), Problem> {
    let (place, dwell) = if value.get("at").or(value.get("dwell")).is_some() {
        let seconds =
            |value| fields::number(value).and_then(|n| fields::within(n, 0.0..=1e9).map(|()| n));
        fields::Fields::wholly(value, |f| {
            let dwell = f.optional("dwell", seconds);
            Some((f.required("at", Place::from_value)?, dwell))
        })
        .map_err(|mut problems| problems.swap_remove(0))?
    } else {
        (Place::from_value(value)?, None)
    };
    if let Place::Named(name) = &place
        && let route @ [_, ..] = world.map.places.feature(name)?.route.as_slice()
    {
        return route.iter().try_for_each(|&corner| visit(corner, dwell));
    }
    visit(world.map.places.point(&place)?, dwell)
}

//! Paths, fills and flow fields for scripts. Places go in and points come out, and lengths and
//! costs are in pixels.

use std::cell::RefCell;

use mlua::Function;

use super::call::{Call, Method, Reply, length, reads};
use super::referent::{Prefer, absent};
use crate::behaviour::CachedField;
use crate::behaviour::options;
use crate::lua::{self, Item, Returned, Sandbox, StackIndex};
use crate::map::{Cell, Map, Terrain};
use crate::math::Vec2;
use crate::motion::{Effort, Way};
use crate::nav::{self, Agent, ExtraCost, FlowField, Goal, NavGrid, Route, Search};
use crate::value::fields::{self, first};
use crate::value::{Field, Fields, Problem, Value};
use crate::world::{Actor, areas};

pub(super) const METHODS: &[Method<()>] = &[
    reads("find_path", |call, ()| {
        let from = call.point(2)?;
        find_path(call, from, 3, Agent::default())
    }),
    reads("straighten_path", straighten_path),
    reads("simplify_path", |call, ()| {
        let corners = nav::simplify_path(&cells(call, 2)?);
        give_cells(call, corners, Agent::default()).map(Returned::from)
    }),
    reads("flood_fill", flood_fill),
    reads("nearest_open", nearest_open),
    reads("steps", steps),
    reads("flow_field", flow_field),
    reads("step_at", |call, ()| {
        let step = on_field(call, |field, cell| field.step_at(cell))?;
        call.give_point(step.map(|cell| call.caches.nav.grid().centre(cell)))
    }),
    reads("cost_at", |call, ()| {
        let cost = on_field(call, |field, cell| field.cost_at(cell))?;
        call.give(cost.map(|cost| cost * cell_size(call)))
    }),
    reads("follow_field", |call, ()| {
        let cells = on_field(call, |field, cell| field.follow_field(cell))?;
        give_cells(call, cells, Agent::default()).map(Returned::from)
    }),
    reads("line_of_sight", |call, ()| {
        let (from, to) = (call.point(2)?, call.point(3)?);
        call.charge(40)?;
        call.give(call.caches.nav.sees(from, to))
    }),
];

/// Units of a search's work that count as one Lua instruction: a fill of the largest map fits.
pub(super) const WORK_PER_INSTRUCTION: usize = 4;

/// How many flow fields are kept built.
const CACHED_FIELDS: usize = 4;

/// The options that every search takes.
#[derive(Default)]
struct Options {
    agent: Agent,
    near_wall_cost: bool,
    budget: Option<u32>,
    /// Whether the first stretch of a long way will do.
    stretch: bool,
    /// In cells.
    reach: Option<f64>,
    max_cost: Option<f64>,
    extra_cost: Option<Function>,
    end_only: Option<Function>,
    estimate: Option<Function>,
}

impl Options {
    fn of(value: &Value, map: &Map, agent: Agent) -> Result<Self, Problem> {
        let grid = &map.grid;
        let cells = |value: &Value| length(value).map(|px| f64::from(px / grid.cell_size()));
        let read = |f: &mut Fields<'_>| {
            let width = f
                .optional("radius", length)
                .map_or(agent, |r| Agent::of(r, grid.cell_size()))
                .width;
            let terrain = f.optional("terrain", Terrain::read).unwrap_or(agent.terrain);
            if let Err(problem) = map.check_terrain(terrain) {
                f.report(problem);
            }
            let agent = f.optional("speed", options::speed).map_or(agent, |it| agent.at_speed(it));
            let opens_doors = f.optional("opens_doors", fields::flag).unwrap_or(agent.opens_doors);
            let breaches = f.optional("breaches", fields::flag).unwrap_or(agent.breaches);
            for callback in ["extra_cost", "end_only", "estimate"] {
                f.optional(callback, |value| Err::<(), _>(fields::expected("a function", value)));
            }
            Some(Self {
                agent: Agent { opens_doors, breaches, width, terrain, ..agent },
                near_wall_cost: f.optional("near_wall_cost", fields::flag).unwrap_or(false),
                budget: f.optional("budget", |value| fields::whole(value, 0..=u32::MAX)),
                stretch: f.optional("stretch", fields::flag).unwrap_or(false),
                reach: f.optional("reach", cells),
                max_cost: f.optional("max_cost", cells),
                ..Self::default()
            })
        };
        Fields::wholly(value, read).map_err(first)
    }

    /// Reads argument `number`, which may hold functions beside its plain data.
    fn read(call: &mut Call<'_>, number: usize, agent: Agent) -> Result<Self, Problem> {
        let (lua, mut data, mut functions) =
            (call.lua.upgrade(), crate::value::Table::default(), Vec::new());
        let entries = match call.frame.export(&lua, call.frame.arg(number)) {
            mlua::Value::Nil => Vec::new(),
            mlua::Value::Table(table) => lua::entries(&table).unwrap_or_default(),
            _ => return Err(fields::expected("a table of options", &call.value(number)?)),
        };
        for (key, value) in entries {
            match (key.to_string().unwrap_or_default(), value) {
                (key, mlua::Value::Function(function)) => functions.push((key, function)),
                (key, value) => data.insert(key, lua::to_value(&value, &|_| None)?),
            }
        }
        let mut options = Self::of(&data.into(), &call.state.world.map, agent)?;
        for (key, function) in functions {
            *match key.as_str() {
                "extra_cost" => &mut options.extra_cost,
                "end_only" => &mut options.end_only,
                "estimate" => &mut options.estimate,
                _ => {
                    return Err(Problem::unknown(
                        "option",
                        &key,
                        ["extra_cost", "end_only", "estimate"],
                    ));
                }
            } = Some(function);
        }
        Ok(options)
    }
}

/// Calls a script's functions about cells, and keeps the first failure.
struct CellCallbacks {
    sandbox: Sandbox,
    origin: Vec2,
    cell_size: f32,
    failure: RefCell<Option<Problem>>,
}

impl CellCallbacks {
    fn ask(&self, function: &Function, cell: Cell) -> mlua::Value {
        if self.failure.borrow().is_some() {
            return mlua::Value::Nil;
        }
        let at = self.origin + Vec2::new(cell.x as f32 + 0.5, cell.y as f32 + 0.5) * self.cell_size;
        self.note(self.sandbox.call(function, (at.x, at.y))).unwrap_or(mlua::Value::Nil)
    }

    fn holds(&self, function: &Function, cell: Cell) -> bool {
        lua::is_true(&self.ask(function, cell))
    }

    fn number(&self, function: &Function, cell: Cell) -> f64 {
        let answer = self.ask(function, cell);
        answer.as_number().or(answer.as_integer().map(|whole| whole as f64)).unwrap_or(0.0)
    }

    fn note<T>(&self, result: crate::source::Result<T>) -> Option<T> {
        result
            .map_err(|error| _ = self.failure.borrow_mut().get_or_insert(error.into_problem()))
            .ok()
    }
}

/// Runs a query under a script's options, and counts its work.
fn search<T>(
    call: &mut Call<'_>,
    options: &Options,
    query: impl FnOnce(&mut NavGrid, &Search<'_>, &CellCallbacks) -> (T, u32),
) -> Result<T, Problem> {
    let (sandbox, nav) = (Sandbox::of(&call.lua.upgrade()), &mut call.caches.nav);
    let (origin, cell_size) = (nav.grid().bounds().min, nav.grid().cell_size());
    let callbacks = &CellCallbacks { sandbox, origin, cell_size, failure: RefCell::new(None) };
    let extra_cost = options.extra_cost.as_ref().map(|function| {
        move |cell| {
            callbacks
                .note(ExtraCost::new(callbacks.number(function, cell) as f32))
                .unwrap_or_default()
        }
    });
    let end_only =
        options.end_only.as_ref().map(|function| move |cell| callbacks.holds(function, cell));
    let rules = Search {
        agent: options.agent,
        near_wall_cost: options.near_wall_cost,
        budget: options.budget,
        extra_cost: extra_cost.as_ref().map(|closure| closure as _),
        end_only: end_only.as_ref().map(|closure| closure as _),
    };
    let (result, work) = query(nav, &rules, callbacks);
    callbacks.failure.take().map_or(Ok(()), Err)?;
    call.charge(20 + work as usize / WORK_PER_INSTRUCTION).map(|()| result)
}

fn cell_size(call: &Call<'_>) -> f64 {
    call.caches.nav.grid().cell_size().into()
}

fn cell(call: &mut Call<'_>, number: usize) -> Result<Cell, Problem> {
    call.point(number).map(|point| call.caches.nav.grid().cell_at(point))
}

fn function(call: &Call<'_>, number: usize) -> Option<Function> {
    call.frame.export(&call.lua.upgrade(), call.frame.arg(number)).as_function().cloned()
}

/// One place, or a list of them.
fn cells_of(call: &Call<'_>, value: &Value) -> Result<Vec<Cell>, Problem> {
    let places = value.as_list().filter(|_| value.as_vec2().is_none());
    let cell = |place| {
        let point =
            call.locate(call.referent_of(place, None, Prefer::Place)?).ok_or_else(absent)?;
        Ok(call.caches.nav.grid().cell_at(point))
    };
    places.unwrap_or(std::slice::from_ref(value)).iter().map(cell).collect()
}

fn cells(call: &mut Call<'_>, number: usize) -> Result<Vec<Cell>, Problem> {
    call.value(number).and_then(|value| cells_of(call, &value))
}

fn give_cells(
    call: &mut Call<'_>,
    cells: impl IntoIterator<Item = Cell>,
    agent: Agent,
) -> Result<StackIndex, Problem> {
    let points: Vec<Vec2> =
        cells.into_iter().map(|cell| call.caches.nav.waypoint(cell, agent)).collect();
    call.push_points(points)
}

fn give_path(call: &mut Call<'_>, path: &nav::Path, agent: Agent) -> Reply {
    let points = give_cells(call, path.cells(), agent)?;
    Ok(Returned::Two([points, call.frame.push(path.cost() * cell_size(call))]))
}

/// The goal is argument `number`, and the options follow it.
fn find_path(call: &mut Call<'_>, from: Vec2, number: usize, agent: Agent) -> Reply {
    let (options, test) = (Options::read(call, number + 1, agent)?, function(call, number));
    let cell = if test.is_some() { Cell::default() } else { cell(call, number)? };
    if options.stretch {
        return find_stretch(call, from, test.is_none().then_some(cell), &options);
    }
    let route = search(call, &options, |nav, rules, callbacks| {
        let size = f64::from(nav.grid().cell_size());
        let test = test.as_ref().map(|function| move |cell| callbacks.holds(function, cell));
        let estimate = options
            .estimate
            .as_ref()
            .map(|function| move |cell| callbacks.number(function, cell) / size);
        let goal = match (&test, options.reach) {
            (Some(test), _) => {
                Goal::Custom { test, estimate: estimate.as_ref().map(|closure| closure as _) }
            }
            (None, Some(reach)) => Goal::Within { cell, reach },
            (None, None) => Goal::Cell(cell),
        };
        (nav.find_path(nav.grid().cell_at(from), goal, rules), nav.last_work())
    })?;
    if let Route::Found(path) = &route {
        return give_path(call, path, options.agent);
    }
    Ok(Returned::Two([StackIndex::NIL, call.frame.push(route.name())]))
}

/// A walker's search, whose work does not grow with the way. `to` is `None` for a goal that is a function.
fn find_stretch(call: &mut Call<'_>, from: Vec2, to: Option<Cell>, options: &Options) -> Reply {
    let Options { agent, near_wall_cost, budget, reach, extra_cost, end_only, .. } = options;
    let has_functions = extra_cost.is_some() || end_only.is_some();
    let is_plain = !has_functions && !near_wall_cost && budget.is_none() && reach.is_none();
    let Some(to) = to.filter(|_| is_plain) else {
        let problem = Problem::new("`stretch` is for a plain search to a place");
        return Err(problem.help("leave out `reach`, `budget`, `near_wall_cost` and any function"));
    };
    let way = search(call, options, |nav, _, _| {
        let from = nav.grid().cell_at(from);
        if !nav.connected(from, to, *agent) {
            return (None, 1);
        }
        Way::find(nav, (from, to, *agent), Effort::alone(nav), None)
    })?;
    let Some(Way { path, beyond, .. }) = way else {
        return Ok(Returned::Two([StackIndex::NIL, call.frame.push(Route::Unreachable.name())]));
    };
    let points = give_cells(call, path.cells(), *agent)?;
    let cost = path.cost() * cell_size(call) + f64::from(beyond.unwrap_or(0.0));
    Ok(Returned::Two([points, call.frame.push(cost)]))
}

/// `npc:path()` is what is left of its walk, and `npc:path(place)` a search by its own rules.
pub(super) fn path_of(call: &mut Call<'_>, actor: Actor) -> Reply {
    let world = &call.state.world;
    if call.is_nil(2) {
        let ahead = world.motion.path(call.slot(actor)?);
        return call.push_points(ahead).map(Returned::from);
    }
    find_path(call, world.position(actor), 2, areas::agent(world, actor))
}

fn straighten_path(call: &mut Call<'_>, (): ()) -> Reply {
    let (cells, options) = (cells(call, 2)?, Options::read(call, 3, Agent::default())?);
    let path = search(call, &options, |nav, rules, _| {
        (nav.straighten_path(&cells, rules), 64 * cells.len() as u32)
    })?;
    give_path(call, &path.map_err(|error| error.into_problem())?, options.agent)
}

/// A list of points, and a list of their costs.
fn give_costed(call: &mut Call<'_>, reached: &[(Cell, f64)], agent: Agent) -> Reply {
    let points = give_cells(call, reached.iter().map(|(cell, _)| *cell), agent)?;
    let costs =
        call.frame.list(reached.iter().map(|(_, cost)| Item::Float(cost * cell_size(call))));
    Ok(Returned::Two([points, costs]))
}

fn flood_fill(call: &mut Call<'_>, (): ()) -> Reply {
    let (from, options) = (cell(call, 2)?, Options::read(call, 3, Agent::default())?);
    let fill = search(call, &options, |nav, rules, _| {
        (nav.flood_fill(from, options.max_cost, rules), nav.last_work())
    })?;
    call.charge(fill.reached_count())?;
    give_costed(call, &fill.iter().collect::<Vec<_>>(), options.agent)
}

fn steps(call: &mut Call<'_>, (): ()) -> Reply {
    let (from, options) = (cell(call, 2)?, Options::read(call, 3, Agent::default())?);
    let steps =
        search(call, &options, |nav, rules, _| (nav.steps(from, rules).collect::<Vec<_>>(), 0))?;
    give_costed(call, &steps, options.agent)
}

fn nearest_open(call: &mut Call<'_>, (): ()) -> Reply {
    let (from, filter) = (cell(call, 2)?, function(call, 4));
    let radius = f64::from(call.range(3, crate::world::input::MAX_DISTANCE)?) / cell_size(call);
    let found = search(call, &Options::default(), |nav, _, callbacks| {
        let found = nav.nearest_open(from, radius, |cell| {
            filter.as_ref().is_none_or(|f| callbacks.holds(f, cell))
        });
        let rings = found
            .map_or(radius as u32, |cell| cell.x.abs_diff(from.x).max(cell.y.abs_diff(from.y)));
        (found, rings.min(crate::map::MAX_SIDE).pow(2))
    })?;
    call.give_point(found.map(|cell| call.caches.nav.grid().centre(cell)))
}

/// To a script, a flow field is only its description, so it can be saved and never goes stale.
fn flow_field(call: &mut Call<'_>, (): ()) -> Reply {
    let (goals, options) = (cells(call, 2)?, call.value(3)?);
    let grid = call.caches.nav.grid();
    let options =
        if options == Value::Nil { crate::value::Table::default().into() } else { options };
    Options::of(&options, &call.state.world.map, Agent::default())?;
    let goals = Value::List(goals.into_iter().map(|cell| grid.centre(cell).into()).collect());
    call.push_value(&Value::table([("goals", goals), ("options", options)])).map(Returned::from)
}

fn on_field<T>(
    call: &mut Call<'_>,
    read: impl FnOnce(&FlowField, Cell) -> T,
) -> Result<T, Problem> {
    let (description, at) = (call.value(2)?, cell(call, 3)?);
    let revision = call.caches.nav.revision();
    let cache = &mut call.caches.fields;
    let known = cache.iter().position(|c| c.revision == revision && c.description == description);
    let mut cached = match known.map(|index| cache.remove(index)) {
        Some(cached) => cached,
        None => {
            let parts = description.get("goals").zip(description.get("options"));
            let (goals, options) =
                parts.ok_or_else(|| fields::expected("a flow field", &description))?;
            let (goals, nav) = (cells_of(call, goals)?, &mut call.caches.nav);
            let Options { agent, near_wall_cost, budget, max_cost, .. } =
                Options::of(options, &call.state.world.map, Agent::default())?;
            let field = nav.flow_field(
                &goals,
                max_cost,
                &Search { agent, near_wall_cost, budget, ..Search::default() },
            );
            CachedField { description, revision, field, paid_by: None }
        }
    };
    if cached.paid_by.replace(call.caches.lua_calls) != Some(call.caches.lua_calls) {
        call.charge(cached.field.work() as usize / WORK_PER_INSTRUCTION)?;
    }
    let (result, cache) = (read(&cached.field, at), &mut call.caches.fields);
    cache.push(cached);
    cache.drain(..cache.len().saturating_sub(CACHED_FIELDS));
    Ok(result)
}

//! The global `game`: facts that only the host has.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use mlua::{Function, Lua, MultiValue};

use super::call::{LOADING, read_data};
use crate::behaviour::binding::Fault;
use crate::behaviour::definition::blame_word;
use crate::behaviour::{ContextCell, Scripts};
use crate::lua::{self, Sandbox, lock};
use crate::source::Result;
use crate::value::{Name, Problem, Table, Value, fields};

/// What a function of the game gave: a value, or the message of a script's error.
pub(crate) type Reply = Result<Value, String>;

type HostFunction = dyn FnMut(&[Value]) -> Reply + Send;
type Recorded = dyn FnMut(u32, bool, &str, &[Value]) -> Option<Reply> + Send;

/// The functions that scripts call as `game.NAME(...)`.
///
/// An answer counts as an input: a [`Recorder`](crate::replay::Recorder) stores it, so a replay
/// needs no game. After a rollback the functions are asked again, so what they read must be rolled
/// back too.
///
/// ```
/// use npcsim::{BodySpec, Game, Scenario, Simulation, Value};
///
/// let lua = "return { states = { a = { enter = function(npc) npc.health = game.price('axe') end } } }";
/// let smith = BodySpec::npc("s").id("smith").behaviour("smith");
/// let scenario = Scenario::builder().rows("s.").script("smith", lua).npc(smith).build()?;
/// let game = Game::new().function("price", |arguments| match arguments {
///     [item] if item.as_str() == Some("axe") => Ok(Value::Int(12)),
///     _ => Err("that is not for sale".into()),
/// });
/// assert_eq!(Simulation::with_game(&scenario, game)?.body("smith").unwrap().health, 12.0);
/// # Ok::<(), npcsim::Error>(())
/// ```
#[derive(Default)]
pub struct Game {
    functions: BTreeMap<Name, Box<HostFunction>>,
    recorded: Option<Box<Recorded>>,
}

impl Game {
    /// No functions, so that the scenario's `[game]` gives every answer.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a function, which hides an answer of the same name in the scenario's `[game]`. A body
    /// comes as [`Value::Body`]. An `Err` is an error in the script that asked.
    #[must_use]
    pub fn function(
        mut self,
        name: impl Into<Name>,
        function: impl FnMut(&[Value]) -> Result<Value, String> + Send + 'static,
    ) -> Self {
        self.functions.insert(name.into(), Box::new(function));
        self
    }

    /// Stands in for a host, with the answers of a recording. It is given the tick, whether the step
    /// has had no answer yet, the name and the arguments. `None` leaves one to the scenario.
    pub(crate) fn recorded(
        answer: impl FnMut(u32, bool, &str, &[Value]) -> Option<Reply> + Send + 'static,
    ) -> Self {
        Self { recorded: Some(Box::new(answer)), ..Self::default() }
    }

    fn ask(&mut self, tick: u32, is_first: bool, name: &str, arguments: &[Value]) -> Option<Reply> {
        let Some(function) = self.functions.get_mut(name) else {
            return self.recorded.as_mut()?(tick, is_first, name, arguments);
        };
        let check = |value| {
            fields::check_data(&value)
                .map(|()| value)
                .map_err(|it| format!("the game's answer is not plain data: {it}"))
        };
        Some(function(arguments).and_then(check))
    }
}

impl std::fmt::Debug for Game {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.functions.keys()).finish()
    }
}

/// A scenario's `[game]`, which answers what the host does not.
#[derive(Clone, Debug, Default)]
pub(crate) struct StandIn {
    pub answers: Table,
    /// A Lua module that returns a table of functions.
    pub module: Option<Name>,
}

/// One answer that came from outside the scenario.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Answer {
    pub name: Name,
    pub arguments: Vec<Value>,
    pub reply: Reply,
}

/// A [`Game`], shared between a simulation and its Lua state.
#[derive(Clone)]
pub(crate) struct GameCell(Arc<Mutex<Answering>>);

struct Answering {
    game: Game,
    stand_in: StandIn,
    /// Of the last step, or of loading.
    answers: Vec<Answer>,
}

impl GameCell {
    pub fn new(game: Game, stand_in: StandIn) -> Self {
        Self(Arc::new(Mutex::new(Answering { game, stand_in, answers: Vec::new() })))
    }

    /// Returns the one that it had.
    pub fn replace(&self, game: Game) -> Game {
        std::mem::replace(&mut lock(&self.0).game, game)
    }

    /// Those of the last step, or of loading, in order.
    pub fn answers(&self) -> Vec<Answer> {
        lock(&self.0).answers.clone()
    }

    pub fn forget_answers(&self) {
        lock(&self.0).answers.clear();
    }
}

/// Loads the module that stands in for the game, if there is one.
pub(crate) fn load_stand_in(sandbox: &Sandbox, stand_in: &StandIn) -> Result<(), Fault> {
    let Some(module) = &stand_in.module else { return Ok(()) };
    let unknown = || {
        Problem::unknown("module", module, sandbox.sources().script_names())
            .under("module")
            .under("game")
    };
    if sandbox.require(module)?.ok_or_else(unknown)?.is_table() {
        return Ok(());
    }
    let problem = Problem::new(format!("`{module}` must return a table of the game's functions"))
        .help("end it with `return { gold = function(npc) return 5 end }`");
    Err(Fault::Script(blame_word(sandbox, module, "return", problem).into()))
}

/// Every name is a function, so that a script cannot tell who answers.
pub(super) fn install(scripts: &Scripts, game: &GameCell) -> Result<()> {
    /// How many names keep their function between calls.
    const KEPT: usize = 1024;
    let (lua, cell, game) = (scripts.sandbox.lua(), scripts.cell.clone(), game.clone());
    let made = Mutex::new(BTreeMap::<Name, Function>::new());
    let index = move |lua: &Lua, (_, name): (mlua::Value, mlua::LuaString)| {
        let (name, mut made) = (Name::new(&*name.to_str()?), lock(&made));
        if let Some(function) = made.get(&name) {
            return Ok(function.clone());
        }
        let (cell, game, asked) = (cell.clone(), game.clone(), name.clone());
        let function =
            lua::callback(lua, move |lua, arguments| call(lua, &cell, &game, &asked, arguments))?;
        if made.len() < KEPT {
            made.insert(name, function.clone());
        }
        Ok(function)
    };
    let make = || {
        let table = lua.create_table()?;
        table.set_metatable(Some(
            lua.create_table_from([("__index", lua::callback(lua, index)?)])?,
        ))?;
        Ok(mlua::Value::Table(table))
    };
    scripts.sandbox.provide("game", make().map_err(lua::internal)?, true)
}

fn call(
    lua: &Lua,
    cell: &ContextCell,
    game: &GameCell,
    name: &Name,
    given: MultiValue,
) -> mlua::Result<mlua::Value> {
    let sandbox = Sandbox::of(lua);
    if sandbox.is_loading() {
        return Err(mlua::Error::runtime(LOADING));
    }
    let module = lock(&game.0).stand_in.module.clone();
    let module =
        module.map(|module| sandbox.require(&module)).transpose().map_err(mlua::Error::external)?;
    let module = module.flatten().and_then(|module| module.as_table().cloned());
    let stand_in = module.as_ref().and_then(|all| all.get::<Function>(name.as_str()).ok());
    let refuse = |why: String| mlua::Error::runtime(format!("game.{name}: {why}"));

    let context = cell.enter().map_err(mlua::Error::runtime)?;
    let (state, mut answering) = (&*context.state, lock(&game.0));
    let read = |value| read_data(&state.world, |ids| lua::to_value(value, ids));
    let arguments = given
        .iter()
        .map(read)
        .collect::<Result<Vec<_>, _>>()
        .map_err(|it| refuse(it.to_string()))?;
    // An expectation must not use up an answer that a recording holds for a script.
    let (tick, is_first) = (state.world.time.tick(), answering.answers.is_empty());
    let from_host =
        context.callback.and_then(|_| answering.game.ask(tick, is_first, name, &arguments));
    let reply = match (from_host, answering.stand_in.answers.get(name), stand_in) {
        (Some(reply), ..) => reply,
        (None, Some(fixed), _) => return state.memory().to_lua(lua, fixed, &state.world),
        (None, None, Some(function)) => {
            drop((answering, context));
            return sandbox.call(&function, given).map_err(mlua::Error::external);
        }
        (None, None, None) => Err(unknown(name, &answering, module.as_ref())),
    };
    if context.callback.is_some() {
        answering.answers.push(Answer { name: name.clone(), arguments, reply: reply.clone() });
    }
    state.memory().to_lua(lua, &reply.map_err(refuse)?, &state.world)
}

fn unknown(
    name: &str,
    Answering { game, stand_in, .. }: &Answering,
    module: Option<&mlua::Table>,
) -> String {
    let entries = module.and_then(|module| lua::entries(module).ok()).unwrap_or_default();
    let in_module = entries
        .into_iter()
        .filter_map(|(key, _)| Some(Name::new(&*key.as_string()?.to_str().ok()?)));
    let known = game
        .functions
        .keys()
        .chain(stand_in.answers.iter().map(|(key, _)| key))
        .cloned()
        .chain(in_module);
    let mut problem = Problem::unknown("function", name, known);
    problem.help.get_or_insert_with(|| {
        format!("the host provides it, or the scenario does, with `{name} = ...` under [game]")
    });
    problem.to_string()
}

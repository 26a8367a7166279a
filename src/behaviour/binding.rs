//! Loading the behaviour that a body is to run, and checking its params and capabilities.
//!
//! Loading runs a script, which may use the state. So these take the cell to which it is lent.

use super::conditions::Mention;
use super::context::{Context, ContextCell};
use super::definition::{self, Behaviour, Site, blame_near, blame_word, unknown_behaviour};
use super::mind::BehaviourId;
use super::params::Params;
use super::state::no_behaviour;
use crate::lua::{self, Sandbox};
use crate::map::Grid;
use crate::source::Error;
use crate::value::{Name, Problem, Problems, Table, fields};
use crate::world::input::BodySpec;
use crate::world::{PLAYER, World, areas, senses};

/// The capability `breach` is the script `capabilities/breach.lua`.
const CAPABILITIES: &str = "capabilities.";
/// The functions that each capability must have.
const CAPABILITY_FUNCTIONS: [&str; 2] = ["check", "act"];

/// A behaviour with checked params, ready to be given to bodies.
#[derive(Clone)]
pub(crate) struct BoundBehaviour {
    pub(super) behaviour: BehaviourId,
    pub(super) params: Params,
}

/// Why a spawn or another input cannot be carried out.
pub(crate) enum Fault {
    /// A script is at fault.
    Script(Error),
    /// The table that describes it is.
    Table(Problems),
}

impl Fault {
    /// The same fault, seen from the table that holds the faulty one under `key`.
    pub fn under(self, key: &str) -> Self {
        match self {
            Self::Table(problems) => Self::Table(fields::under(key, problems)),
            Self::Script(error) => Self::Script(error),
        }
    }
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        Self::Table(vec![problem])
    }
}

impl From<Problems> for Fault {
    fn from(problems: Problems) -> Self {
        Self::Table(problems)
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Script(error)
    }
}

/// What a behaviour is run for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Body,
    Flock,
    Director,
}

impl Role {
    /// Refuses a built-in behaviour that was written for another role, and would fail in its own code.
    pub fn check(self, sandbox: &Sandbox, behaviour: &str) -> Result<(), Problem> {
        let meant_for = match behaviour {
            "squad" => Self::Flock,
            "standard" | "member" | "wanderer" | "platform_walker" => Self::Body,
            _ => return Ok(()),
        };
        let is_built_in = || matches!(sandbox.sources().script(behaviour), Ok(Some(script)) if script.is_built_in());
        if meant_for == self || !is_built_in() {
            return Ok(());
        }
        let help = match self {
            Self::Body => "give it to a [[flock]], and name that flock in this NPC's `flock`",
            Self::Flock => {
                "use `squad`, or a script of your own. Each member has its own behaviour"
            }
            Self::Director => "name a script of your own",
        };
        let (wanted, found) = (meant_for.name(), self.name());
        let problem = Problem::new(format!("`{behaviour}` is for {wanted}, not for {found}"));
        Err(problem.help(help).under("behaviour"))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Body => "a body",
            Self::Flock => "a flock",
            Self::Director => "the director",
        }
    }
}

/// The behaviour and params for a body, or `None` if it runs none.
pub(crate) fn for_body(
    sandbox: &Sandbox,
    cell: &ContextCell,
    spec: &BodySpec,
) -> Result<Option<BoundBehaviour>, Fault> {
    if let Some(id) = &spec.flock {
        let state = &cell.enter().map_err(Problem::new)?.state;
        state.flocks.named(&state.world, id).map_err(|problem| problem.under("flock"))?;
    }
    spec.capabilities.iter().try_for_each(|name| load_capability(sandbox, name))?;
    let name = match (&spec.behaviour, spec.definition().player, &spec.flock) {
        (Some(name), ..) => name,
        (None, true, _) if spec.params.is_empty() => return Ok(None),
        (None, true, _) => {
            return Err(no_behaviour(spec.id.as_deref().unwrap_or(PLAYER)).under("params").into());
        }
        (None, false, Some(_)) => "member",
        (None, false, None) => "standard",
    };
    Role::Body.check(sandbox, name)?;
    bind(sandbox, cell, name, &spec.params).map(Some)
}

pub(crate) fn bind(
    sandbox: &Sandbox,
    cell: &ContextCell,
    name: &str,
    params: &Table,
) -> Result<BoundBehaviour, Fault> {
    let known = cell.enter().map_err(Problem::new)?.state.behaviour_named(name);
    let behaviour = known.map_or_else(|| load(sandbox, cell, name), Ok)?;
    let Context { state, caches, .. } = &*cell.enter().map_err(Problem::new)?;
    let params =
        Params::read(params, &state.behaviour(behaviour).params, &state.world, caches.nav.grid())?;
    Ok(BoundBehaviour { behaviour, params })
}

fn load(sandbox: &Sandbox, cell: &ContextCell, name: &str) -> Result<BehaviourId, Fault> {
    let unknown = || unknown_behaviour(sandbox.sources(), name).under("behaviour");
    let behaviour = definition::load(sandbox, name)?.ok_or_else(unknown)?;
    let Context { state, caches, .. } = &mut *cell.enter().map_err(Problem::new)?;
    let missing = missing_from_world(&behaviour, &state.world, caches.nav.grid());
    Error::check(
        missing
            .map(|(site, word, problem)| blame_near(sandbox, name, site, &word, problem))
            .collect(),
    )?;
    Ok(state.add_behaviour(behaviour))
}

/// What a behaviour names that this world lacks, each with the site and the word that lead to its line.
fn missing_from_world<'a>(
    behaviour: &'a Behaviour,
    world: &'a World,
    grid: &'a Grid,
) -> impl Iterator<Item = (Option<&'a Site>, Name, Problem)> + 'a {
    let defaults = behaviour.params.iter().filter_map(|(_, param)| {
        Some((None, param.name.clone(), param.check(&param.default, world, grid).err()?))
    });
    let mentions = behaviour.mentions.iter().filter_map(|(mention, site)| match mention {
        Mention::BodyOrPlace(name) => {
            Some((site.as_ref(), name.clone(), senses::check_spelling(world, name).err()?))
        }
        Mention::Area(area) => Some((
            site.as_ref(),
            area.as_str().unwrap_or("is_in").into(),
            areas::read(area, &world.map).err()?,
        )),
    });
    defaults.chain(mentions)
}

fn load_capability(sandbox: &Sandbox, name: &str) -> Result<(), Fault> {
    let module = format!("{CAPABILITIES}{name}");
    let Some(returned) = sandbox.require(&module)? else {
        let names = sandbox.sources().script_names();
        let known = names.iter().filter_map(|script| script.strip_prefix(CAPABILITIES));
        let mut problem = Problem::unknown("capability", name, known);
        problem.help.get_or_insert(format!("write it in scripts/capabilities/{name}.lua"));
        return Err(problem.under("capabilities").into());
    };
    let entries = returned.as_table().and_then(|it| lua::entries(it).ok()).unwrap_or_default();
    let has = |wanted: &&str| {
        let is_named = |key: &mlua::Value| key.as_string().is_some_and(|key| key == wanted);
        entries.iter().any(|(key, value)| is_named(key) && value.is_function())
    };
    let Some(missing) = CAPABILITY_FUNCTIONS.iter().find(|wanted| !has(wanted)) else {
        return Ok(());
    };
    let problem = Problem::new(format!("the capability `{name}` has no `{missing}` function"))
        .help("end it with `return { check = function ... end, act = function ... end }`");
    Err(Fault::Script(blame_word(sandbox, &module, "return", problem).into()))
}

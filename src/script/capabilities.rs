//! Checking, as a body is cast, the flock that it names and the capabilities that it brings.
//!
//! The capability `breach` is the script `capabilities/breach.lua`. Only scripts ever call it.

use super::sandbox::{self, Sandbox};
use super::{Miscast, Wings};
use crate::source::Sources;
use crate::value::Problem;
use crate::world::input::BodySpec;

const FOLDER: &str = "capabilities.";
const FUNCTIONS: [&str; 2] = ["check", "act"];

/// The stage must be in the wings.
pub(super) fn check(sandbox: &Sandbox, wings: &Wings, spec: &BodySpec) -> Result<(), Miscast> {
    if spec.flock.is_none() && spec.capabilities.is_empty() {
        return Ok(());
    }
    let sources = {
        let stage = wings.stage();
        let flock = spec.flock.as_ref().map(|id| stage.world.flock_named(id));
        flock.transpose().map_err(|problem| problem.under("flock"))?;
        stage.sources.clone()
    };
    spec.capabilities.iter().try_for_each(|name| load(sandbox, &sources, name))
}

fn load(sandbox: &Sandbox, sources: &Sources, name: &str) -> Result<(), Miscast> {
    let module = format!("{FOLDER}{name}");
    let Some(returned) = sandbox.require(&module).map_err(Miscast::Script)? else {
        let names = sources.script_names();
        let known = names.iter().filter_map(|script| script.strip_prefix(FOLDER));
        let mut problem = Problem::unknown("capability", name, known);
        problem.help.get_or_insert(format!("write it in scripts/capabilities/{name}.lua"));
        return Err(problem.under("capabilities").into());
    };
    let entries = returned.as_table().and_then(|it| sandbox::entries(it).ok()).unwrap_or_default();
    let has = |wanted: &&str| {
        let is_named = |key: &mlua::Value| key.as_string().is_some_and(|key| key == wanted);
        entries.iter().any(|(key, value)| is_named(key) && value.is_function())
    };
    let Some(missing) = FUNCTIONS.iter().find(|wanted| !has(wanted)) else { return Ok(()) };
    let problem = Problem::new(format!("the capability `{name}` has no `{missing}` function"))
        .help("end it with `return { check = function ... end, act = function ... end }`");
    let blamed = super::behaviour::blame_word(sandbox, sources, &module, "return", problem);
    Err(Miscast::Script(blamed.into()))
}

//! Loading one script with no world, to check it or draw it.

use super::blame::unknown_behaviour;
use super::compile::load;
use super::outline::Outline;
use crate::lua::Sandbox;
use crate::source::{Result, Sources};

/// Runs a script with no world, and checks it as a behaviour if it returns one.
pub(crate) fn check_script(sources: Sources, name: &str) -> Result<()> {
    let sandbox = Sandbox::new(sources.clone())?;
    let returned = sandbox.require(name)?.ok_or_else(|| unknown_behaviour(&sources, name))?;
    let has =
        |key| returned.as_table().is_some_and(|table| table.contains_key(key).unwrap_or(false));
    let is_behaviour =
        has("states") && (has("initial") || has("transitions")) && !has("enter") && !has("applies");
    if is_behaviour { load(&sandbox, name).map(drop) } else { Ok(()) }
}

impl Outline {
    /// Loads a behaviour with no world.
    pub fn load(sources: Sources, name: &str) -> Result<Self> {
        let behaviour = load(&Sandbox::new(sources.clone())?, name)?;
        Ok(Self::of(&behaviour.ok_or_else(|| unknown_behaviour(&sources, name))?, &sources))
    }
}

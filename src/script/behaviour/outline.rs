//! A behaviour's shape in words, for diagrams and for the report of what no test reached.

use std::sync::atomic::Ordering::Relaxed;

use super::{Behaviour, Row, State, StateId};
use crate::lua::Sandbox;
use crate::script::spawn::unknown_behaviour;
use crate::source::{Result, Sources};
use crate::value::Name;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Outline {
    pub name: Name,
    pub file: String,
    pub built_in: bool,
    pub initial: Name,
    pub states: Vec<StateOutline>,
    pub rows: Vec<RowOutline>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StateOutline {
    /// With those of the states round it: `combat.melee`.
    pub name: Name,
    pub hold: bool,
    pub initial: Option<Name>,
    pub entered: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RowOutline {
    /// Empty for every state.
    pub from: Vec<Name>,
    pub to: Name,
    pub on: Vec<Name>,
    pub when: Option<String>,
    pub taken: bool,
}

/// Loads a behaviour with no world.
pub(crate) fn outline(sources: Sources, name: &str) -> Result<Outline> {
    let behaviour = super::load(&Sandbox::new(sources.clone())?, &sources, name)?;
    Ok(behaviour.ok_or_else(|| unknown_behaviour(&sources, name))?.outline(&sources))
}

impl Behaviour {
    pub(in crate::script) fn outline(&self, sources: &Sources) -> Outline {
        let name = |id: StateId| self.state(id).name.clone();
        let state = |state: &State| StateOutline {
            name: state.name.clone(),
            hold: state.hold,
            initial: state.level.initial.map(name),
            entered: state.entered.load(Relaxed),
        };
        let row = |row: &Row, scope: Option<&Name>| RowOutline {
            from: match &row.from[..] {
                [] => scope.cloned().into_iter().collect(),
                from => from.iter().copied().map(name).collect(),
            },
            to: name(row.to),
            on: row.on.clone(),
            when: row.when.as_ref().map(|when| when.describe(self)),
            taken: row.taken.load(Relaxed),
        };
        let inner =
            self.states.iter().flat_map(|s| s.level.rows.iter().map(|r| row(r, Some(&s.name))));
        let script = sources.script(&self.name).ok().flatten();
        Outline {
            name: self.name.clone(),
            built_in: script.as_ref().is_none_or(|script| script.is_built_in()),
            file: script.map(|script| script.file).unwrap_or_default(),
            initial: self.top.initial.map(name).unwrap_or_default(),
            states: self.states.iter().map(state).collect(),
            rows: self.top.rows.iter().map(|r| row(r, None)).chain(inner).collect(),
        }
    }
}

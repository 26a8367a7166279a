//! A behaviour's Lua table, checked and compiled into states and rows.

mod compile;
mod condition;
mod outline;

use std::sync::atomic::AtomicBool;

use mlua::Function;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub(super) use self::compile::{blame_word, load};
pub(super) use self::condition::{Condition, Operand, Test};
pub(crate) use self::outline::{Outline, RowOutline, outline};
use super::params::{Declaration, ParamId};
use crate::value::{Name, Problem};

/// A state's place in its behaviour's list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct StateId(u16);

pub(super) struct Behaviour {
    pub name: Name,
    /// Sorted by name.
    pub params: Vec<Declaration>,
    pub slots: FxHashMap<Name, ParamId>,
    /// The behaviour's own handlers, rows and outermost states.
    pub top: Level,
    states: Vec<State>,
    /// Every event that some handler, row or step waits for.
    pub listens: FxHashSet<Name>,
    pub has_steps: bool,
    /// Whether any of its rows looks for somebody.
    pub looks: bool,
}

/// What a behaviour and a state both have.
#[derive(Default)]
pub(super) struct Level {
    pub on: Vec<(Name, Function)>,
    pub rows: Vec<Row>,
    /// Set if it has states.
    pub initial: Option<StateId>,
}

impl Level {
    pub fn handler(&self, event: &str) -> Option<&Function> {
        self.on.iter().find(|(name, _)| name == event).map(|(_, handler)| handler)
    }
}

#[derive(Default)]
pub(super) struct State {
    /// With those of the states round it: `combat.melee`.
    pub name: Name,
    /// From the outermost state to this one.
    pub path: SmallVec<[StateId; 4]>,
    pub level: Level,
    pub enter: Option<Function>,
    pub update: Option<Function>,
    pub exit: Option<Function>,
    pub steps: Option<Vec<Function>>,
    pub hold: bool,
    pub resume: bool,
    /// For the report of what no test reached.
    pub entered: AtomicBool,
}

impl State {
    pub fn depth(&self) -> u8 {
        self.path.len() as u8 - 1
    }
}

pub(super) struct Row {
    /// Empty for every state.
    pub from: Vec<StateId>,
    pub to: StateId,
    pub on: Vec<Name>,
    pub when: Option<Condition>,
    pub restart: bool,
    /// For the report of what no test reached.
    pub taken: AtomicBool,
}

impl Behaviour {
    #[inline]
    pub fn state(&self, id: StateId) -> &State {
        &self.states[usize::from(id.0)]
    }

    /// The innermost state that entering `id` leads to.
    pub fn innermost(&self, id: StateId) -> StateId {
        self.state(id).level.initial.map_or(id, |child| self.innermost(child))
    }

    pub fn initial(&self) -> StateId {
        self.innermost(self.top.initial.unwrap_or(StateId(0)))
    }

    /// Whether a state or one round it has an `update` or `steps`.
    pub fn is_busy(&self, id: StateId) -> bool {
        let mut active = self.state(id).path.iter().map(|id| self.state(*id));
        active.any(|state| state.update.is_some() || state.steps.is_some())
    }

    /// The state with this full name.
    pub fn state_named(&self, name: &str) -> Option<StateId> {
        self.states.iter().position(|state| state.name == name).map(|index| StateId(index as u16))
    }

    /// What `name` means when written inside `scope`: the nearest state of that name going
    /// outwards, or else the only one anywhere.
    pub fn find(&self, name: &str, scope: Option<StateId>) -> Result<StateId, Problem> {
        let around = scope.iter().flat_map(|scope| self.state(*scope).path.iter().rev());
        let prefixes = around.map(|outer| self.state(*outer).name.as_str());
        let named = |prefix: &str| {
            let inside = |state: &State| {
                state.name.strip_prefix(prefix).and_then(|rest| rest.strip_prefix('.'))
                    == Some(name)
            };
            self.states.iter().position(inside).map(|index| StateId(index as u16))
        };
        let nearest = prefixes.filter_map(named).next().or_else(|| self.state_named(name));
        nearest.map(Ok).unwrap_or_else(|| {
            let ends =
                |state: &&State| state.name.strip_suffix(name).is_some_and(|s| s.ends_with('.'));
            match self.states.iter().filter(ends).collect::<Vec<_>>()[..] {
                [only] => Ok(only.path[only.path.len() - 1]),
                [first, second, ..] => {
                    Err(Problem::new(format!("several states are called `{name}`"))
                        .help(format!("write `{}` or `{}`", first.name, second.name)))
                }
                [] => Err(Problem::unknown("state", name, self.states.iter().map(|s| &s.name))),
            }
        })
    }

    /// The behaviour's own level, then each state's.
    pub fn levels(&self) -> impl Iterator<Item = &Level> {
        std::iter::once(&self.top).chain(self.states.iter().map(|state| &state.level))
    }
}

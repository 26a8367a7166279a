//! A compiled behaviour: its states and transitions.

use mlua::Function;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::blame::Site;
use super::condition::Condition;
use super::meter::MeterRule;
use super::tree::{Reached, Tree};
use crate::behaviour::conditions::{Mention, Operand};
use crate::behaviour::params::Declarations;
use crate::value::{Name, Problem};

/// A state's place in its behaviour's list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct StateId(pub(super) u16);

#[derive(Default)]
pub(crate) struct Behaviour {
    pub name: Name,
    pub params: Declarations,
    /// The behaviour's own handlers, transitions and outermost states.
    pub top: Scope,
    pub(super) states: Vec<State>,
    /// The bodies, places and areas that its conditions and its trees name.
    pub mentions: Vec<(Mention, Option<Site>)>,
    /// Each meter's value at the spawn.
    pub meter_starts: Vec<Operand>,
    /// Every event that some handler, transition or walk waits for.
    pub listens: FxHashSet<Name>,
    pub has_trees: bool,
    /// Whether any of its conditions looks for somebody.
    pub looks: bool,
    /// How many tests of its conditions have asked for a [bit](super::Step::bit).
    pub(super) remembered_tests: u32,
}

/// What a behaviour and a state both have.
#[derive(Default)]
pub(crate) struct Scope {
    pub on: Vec<(Name, Function)>,
    pub transitions: Vec<Transition>,
    pub meters: Vec<MeterRule>,
    /// Set if it has states.
    pub initial: Option<StateId>,
}

impl Scope {
    pub fn handler(&self, event: &str) -> Option<&Function> {
        self.on.iter().find(|(name, _)| name == event).map(|(_, handler)| handler)
    }
}

#[derive(Default)]
pub(crate) struct State {
    /// With those of the states round it: `combat.melee`.
    pub name: Name,
    /// From the outermost state to this one.
    pub path: SmallVec<[StateId; 4]>,
    pub scope: Scope,
    pub enter: Option<Function>,
    pub update: Option<Function>,
    /// With one, `update` is called only while it holds.
    pub update_when: Option<Condition>,
    pub exit: Option<Function>,
    /// Its `tree` or its `steps`.
    pub tree: Option<Tree>,
    pub hold: bool,
    pub resume: bool,
    pub entered: Reached,
}

impl State {
    pub fn depth(&self) -> u8 {
        self.path.len() as u8 - 1
    }
}

pub(crate) struct Transition {
    /// Empty for every state.
    pub from: Vec<StateId>,
    pub to: StateId,
    pub on: Vec<Name>,
    pub when: Option<Condition>,
    pub restart: bool,
    pub taken: Reached,
}

impl Behaviour {
    /// The marks of all its states, transitions and branches, in a fixed order.
    pub fn marks(&self) -> impl Iterator<Item = &Reached> {
        let scopes = self.states.iter().map(|state| &state.scope).chain([&self.top]);
        let transitions = scopes.flat_map(|scope| &scope.transitions).map(|it| &it.taken);
        let trees = self.states.iter().flat_map(|state| &state.tree);
        let nodes = trees.flat_map(|tree| tree.ids().map(|id| &tree.node(id).reached));
        self.states.iter().map(|state| &state.entered).chain(transitions).chain(nodes)
    }

    #[inline]
    pub fn state(&self, id: StateId) -> &State {
        &self.states[usize::from(id.0)]
    }

    pub fn states(&self) -> &[State] {
        &self.states
    }

    /// The innermost state that entering `id` leads to.
    pub fn innermost(&self, id: StateId) -> StateId {
        self.state(id).scope.initial.map_or(id, |child| self.innermost(child))
    }

    /// On the way from `id` to its innermost, the first state with rows that are tried on entering it.
    pub fn first_to_choose(&self, id: StateId) -> Option<StateId> {
        let initial = self.state(id).scope.initial?;
        if self.entry_rows(id).next().is_some() { Some(id) } else { self.first_to_choose(initial) }
    }

    /// Those of a state's own rows that may lead past its `initial`: with no `from` and no `on`.
    pub fn entry_rows(&self, id: StateId) -> impl Iterator<Item = &Transition> {
        let scope = &self.state(id).scope;
        let is_free = scope.initial.is_some_and(|initial| !self.state(initial).hold);
        scope.transitions.iter().filter(move |row| {
            let is_inside = row.to != id && self.state(row.to).path.contains(&id);
            is_free && is_inside && row.from.is_empty() && row.on.is_empty()
        })
    }

    pub fn initial(&self) -> StateId {
        self.innermost(self.top.initial.unwrap_or(StateId(0)))
    }

    /// Whether a state or one round it has an `update`.
    pub fn has_work(&self, id: StateId) -> bool {
        let mut active = self.state(id).path.iter().map(|id| self.state(*id));
        active.any(|state| state.update.is_some())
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

    /// A problem if a name that is no state's is nearly one, in full or in its last part.
    pub fn misspelt_state(&self, name: &str) -> Option<Problem> {
        let names = self.states.iter().map(|state| state.name.as_str());
        let short = names.clone().filter_map(|name| Some(name.rsplit_once('.')?.1));
        Problem::misspelt("state", name, names.chain(short).filter(|known| *known != name))
    }
}

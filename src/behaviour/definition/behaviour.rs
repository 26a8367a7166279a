//! A compiled behaviour: its states and transitions.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use mlua::Function;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::condition::Condition;
use crate::behaviour::conditions::Mention;
use crate::behaviour::params::Declarations;
use crate::lua::Sandbox;
use crate::math::Digest;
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
    /// The bodies, places and areas that its conditions name.
    pub mentions: Vec<Mention>,
    /// Every event that some handler, transition or step waits for.
    pub listens: FxHashSet<Name>,
    pub has_steps: bool,
    /// Whether any of its transitions looks for somebody.
    pub looks: bool,
}

/// What a behaviour and a state both have.
#[derive(Default)]
pub(crate) struct Scope {
    pub on: Vec<(Name, Function)>,
    pub transitions: Vec<Transition>,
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
    pub exit: Option<Function>,
    pub steps: Option<Vec<Function>>,
    pub hold: bool,
    pub resume: bool,
    pub entered: Reached,
    /// For each count of steps, a hash of the code of so many. Worked out for the first save.
    pub(super) fingerprints: OnceLock<Vec<u64>>,
}

impl State {
    pub fn depth(&self) -> u8 {
        self.path.len() as u8 - 1
    }

    /// A hash of the code of its first `count` steps. `None` if it has fewer.
    pub fn fingerprint(&self, sandbox: &Sandbox, count: u32) -> Option<u64> {
        let steps = self.steps.as_ref()?;
        let all = self.fingerprints.get_or_init(|| {
            let mut so_far = Digest::default();
            let hashes = steps.iter().map(|step| {
                so_far = so_far.word(sandbox.fingerprint(step));
                so_far.0
            });
            std::iter::once(0).chain(hashes).collect()
        });
        all.get(count as usize).copied()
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

/// Whether a run has got to a state or a transition, for the report of what no test reached.
#[derive(Default)]
pub(crate) struct Reached(AtomicBool);

impl Reached {
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn get(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl Behaviour {
    #[inline]
    pub fn state(&self, id: StateId) -> &State {
        &self.states[usize::from(id.0)]
    }

    /// The innermost state that entering `id` leads to.
    pub fn innermost(&self, id: StateId) -> StateId {
        self.state(id).scope.initial.map_or(id, |child| self.innermost(child))
    }

    pub fn initial(&self) -> StateId {
        self.innermost(self.top.initial.unwrap_or(StateId(0)))
    }

    /// Whether a state or one round it has an `update` or `steps`.
    pub fn has_work(&self, id: StateId) -> bool {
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

    /// A problem if a name that is no state's is nearly one, in full or in its last part.
    pub fn misspelt_state(&self, name: &str) -> Option<Problem> {
        let names = self.states.iter().map(|state| state.name.as_str());
        let short = names.clone().filter_map(|name| Some(name.rsplit_once('.')?.1));
        Problem::misspelt("state", name, names.chain(short).filter(|known| *known != name))
    }

    /// The behaviour's own scope, then each state's.
    #[cfg(feature = "cli")]
    pub fn scopes(&self) -> impl Iterator<Item = &Scope> {
        std::iter::once(&self.top).chain(self.states.iter().map(|state| &state.scope))
    }
}

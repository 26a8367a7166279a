//! A behaviour's shape in words, for diagrams and for the report of what no test reached.

use super::behaviour::{Behaviour, State, StateId, Transition};
use super::tree::{NodeKind, Tree};
use crate::behaviour::params::Declarations;
use crate::source::Sources;
use crate::value::Name;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Outline {
    pub name: Name,
    pub file: String,
    pub built_in: bool,
    pub initial: Name,
    pub states: Vec<StateOutline>,
    pub transitions: Vec<TransitionOutline>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StateOutline {
    /// With those of the states round it: `combat.melee`.
    pub name: Name,
    pub hold: bool,
    pub initial: Option<Name>,
    pub entered: bool,
    /// The nodes of its `tree`, each before those under it.
    pub tree: Vec<NodeOutline>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NodeOutline {
    /// How many nodes are above it.
    pub depth: usize,
    /// With its score or its weight, if it has one.
    pub label: String,
    /// Of a named branch.
    pub name: Option<Name>,
    /// Whether a step has run under a named branch.
    pub reached: bool,
}

impl NodeOutline {
    /// Each before those under it.
    pub fn all(tree: &Tree, params: &Declarations) -> Vec<Self> {
        let outline = |id| {
            let node = tree.node(id);
            let score = tree.score(id).map(|score| format!("({}) ", score.describe(params)));
            Self {
                depth: tree.ancestry(id).count() - 1,
                label: score.unwrap_or_default() + &node.kind.describe(params),
                name: if let NodeKind::Named(name) = &node.kind {
                    Some(name.clone())
                } else {
                    None
                },
                reached: node.reached.get(),
            }
        };
        tree.ids().map(outline).collect()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TransitionOutline {
    /// Empty for every state.
    pub from: Vec<Name>,
    pub to: Name,
    pub on: Vec<Name>,
    pub when: Option<String>,
    pub taken: bool,
}

impl Outline {
    /// The named branches that never ran, in the states that did: `fetch in work`.
    pub fn unreached_branches(&self) -> Vec<String> {
        let of_states = self.states.iter().filter(|state| state.entered).flat_map(|state| {
            let names = state.tree.iter().filter(|node| !node.reached).flat_map(|node| &node.name);
            names.map(|name| format!("{name} in {}", state.name))
        });
        of_states.collect()
    }

    pub fn of(behaviour: &Behaviour, sources: &Sources) -> Self {
        let name = |id: StateId| behaviour.state(id).name.clone();
        let state = |state: &State| StateOutline {
            name: state.name.clone(),
            hold: state.hold,
            initial: state.scope.initial.map(name),
            entered: state.entered.get(),
            // A plain list of steps has no shape to show.
            tree: (state.tree.iter().filter(|tree| !tree.is_steps() || tree.has_names))
                .flat_map(|tree| NodeOutline::all(tree, &behaviour.params))
                .collect(),
        };
        let transition = |transition: &Transition, scope: Option<&Name>| TransitionOutline {
            from: match &transition.from[..] {
                [] => scope.cloned().into_iter().collect(),
                from => from.iter().copied().map(name).collect(),
            },
            to: name(transition.to),
            on: transition.on.clone(),
            when: transition.when.as_ref().map(|when| when.describe(&behaviour.params)),
            taken: transition.taken.get(),
        };
        let inner = behaviour
            .states
            .iter()
            .flat_map(|s| s.scope.transitions.iter().map(|it| transition(it, Some(&s.name))));
        let script = sources.script(&behaviour.name).ok().flatten();
        Self {
            name: behaviour.name.clone(),
            built_in: script.as_ref().is_none_or(|script| script.is_built_in()),
            file: script.map(|script| script.file).unwrap_or_default(),
            initial: behaviour.top.initial.map(name).unwrap_or_default(),
            states: behaviour.states.iter().map(state).collect(),
            transitions: behaviour
                .top
                .transitions
                .iter()
                .map(|it| transition(it, None))
                .chain(inner)
                .collect(),
        }
    }
}

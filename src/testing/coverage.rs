//! Which states and transitions a set of runs reached.

use std::collections::BTreeMap;

use super::text::trigger;
use crate::behaviour::definition::outline::{Outline, TransitionOutline};
use crate::value::Name;

/// Behaviours by name and file, each marked with all that any run reached.
#[derive(Clone, Default)]
pub(crate) struct Coverage(BTreeMap<(Name, String), Outline>);

/// What no run reached in one behaviour.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unreached {
    /// The behaviour's script.
    pub file: String,
    /// Whether that is one of npcsim's own.
    pub built_in: bool,
    /// The states that were never entered.
    pub states: Vec<Name>,
    /// The transitions that were never taken, but for those into such a state.
    pub transitions: Vec<String>,
    /// The branches of trees that never ran.
    pub branches: Vec<String>,
}

impl Coverage {
    pub fn add(&mut self, outlines: impl IntoIterator<Item = Outline>) {
        for outline in outlines {
            let key = (outline.name.clone(), outline.file.clone());
            let Some(known) = self.0.get_mut(&key) else {
                self.0.insert(key, outline);
                continue;
            };
            for (known, state) in known.states.iter_mut().zip(outline.states) {
                known.entered |= state.entered;
                known
                    .tree
                    .iter_mut()
                    .zip(state.tree)
                    .for_each(|(it, node)| it.reached |= node.reached);
            }
            for (known, transition) in known.transitions.iter_mut().zip(outline.transitions) {
                known.taken |= transition.taken;
            }
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.add(other.0.into_values());
    }

    pub fn unreached(&self) -> Vec<Unreached> {
        let unreached = |outline: &Outline| {
            let states = outline.states.iter().filter(|state| !state.entered);
            let states: Vec<Name> = states.map(|state| state.name.clone()).collect();
            // A transition into a state that was never entered says nothing new.
            let transitions = outline
                .transitions
                .iter()
                .filter(|transition| !transition.taken && !states.contains(&transition.to));
            Unreached {
                file: outline.file.clone(),
                built_in: outline.built_in,
                transitions: transitions.map(describe).collect(),
                branches: outline.unreached_branches(),
                states,
            }
        };
        self.0
            .values()
            .map(unreached)
            .filter(|unreached| {
                unreached.states.len() + unreached.transitions.len() + unreached.branches.len() > 0
            })
            .collect()
    }
}

fn describe(transition: &TransitionOutline) -> String {
    let from = if transition.from.is_empty() { "any".into() } else { transition.from.join(" or ") };
    format!("{from} -> {} {}", transition.to, trigger(transition))
}

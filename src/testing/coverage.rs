//! Which states and transitions a set of runs reached.

use std::collections::BTreeMap;

use crate::behaviour::definition::outline::{Outline, TransitionOutline};
use crate::value::Name;

/// Behaviours by name and file, each marked with all that any run reached.
#[derive(Clone, Default)]
pub(crate) struct Coverage(BTreeMap<(Name, String), Outline>);

/// What no run reached in one behaviour.
pub(crate) struct Gap {
    pub file: String,
    pub states: Vec<Name>,
    pub transitions: Vec<String>,
}

impl Coverage {
    pub fn add(&mut self, outlines: impl IntoIterator<Item = Outline>) {
        for outline in outlines {
            let key = (outline.name.clone(), outline.file.clone());
            let Some(known) = self.0.get_mut(&key) else {
                self.0.insert(key, outline);
                continue;
            };
            known.states.iter_mut().zip(outline.states).for_each(|(a, b)| a.entered |= b.entered);
            known
                .transitions
                .iter_mut()
                .zip(outline.transitions)
                .for_each(|(a, b)| a.taken |= b.taken);
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.add(other.0.into_values());
    }

    pub fn gaps(&self, with_built_ins: bool) -> Vec<Gap> {
        let gap = |outline: &Outline| {
            let states = outline.states.iter().filter(|state| !state.entered);
            let states: Vec<Name> = states.map(|state| state.name.clone()).collect();
            // A row into a state that was never entered says nothing new.
            let rows =
                outline.transitions.iter().filter(|row| !row.taken && !states.contains(&row.to));
            Gap { file: outline.file.clone(), transitions: rows.map(transition).collect(), states }
        };
        let outlines = self.0.values().filter(|outline| with_built_ins || !outline.built_in);
        outlines.map(gap).filter(|gap| gap.states.len() + gap.transitions.len() > 0).collect()
    }
}

/// What sets a row off: "on bored", "when player is near", both, or "otherwise".
pub(crate) fn trigger(row: &TransitionOutline) -> String {
    let on = (!row.on.is_empty()).then(|| format!("on {}", row.on.join(" or ")));
    let when = row.when.as_ref().map(|when| format!("when {when}"));
    let parts: Vec<String> = on.into_iter().chain(when).collect();
    if parts.is_empty() { "otherwise".into() } else { parts.join(" ") }
}

fn transition(row: &TransitionOutline) -> String {
    let from = if row.from.is_empty() { "any".into() } else { row.from.join(" or ") };
    format!("{from} -> {} {}", row.to, trigger(row))
}

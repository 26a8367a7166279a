//! Fitting the saved progress of a mind's trees and steps to scripts that may have been edited.

use super::definition::{Behaviour, ROOT, StateId};
use super::mind::Timer;
use super::progress::{Awaits, NodeProgress, Phase, TreeProgress};
use super::state::SimState;
use super::tree_record;
use crate::lua::Sandbox;
use crate::save::StepsRecord;
use crate::world::{Actor, Owner, Owners};

/// One mind, which has been added with no trees.
pub(super) struct TreeResumer<'a> {
    pub state: &'a mut SimState,
    pub sandbox: &'a Sandbox,
    pub actor: Actor,
    pub behaviour: &'a Behaviour,
    /// Its active states, if it has started.
    pub active: &'a [StateId],
    /// Whether the scripts may differ from the save's.
    pub edited: bool,
    /// False for format 1, which has no fingerprints, and no record of steps that are over.
    pub steps_are_known: bool,
}

impl TreeResumer<'_> {
    /// Returns what the user should be told.
    pub fn restore(mut self, saved: &[StepsRecord]) -> Vec<String> {
        let behaviour = self.behaviour;
        let recorded = saved.iter().filter_map(|it| Some((behaviour.state_named(&it.state)?, it)));
        let mut notes: Vec<String> = recorded.filter_map(|(id, it)| self.fit(id, it)).collect();
        for &id in if self.edited { self.active } else { &[] } {
            let state = behaviour.state(id);
            match state.tree.as_ref().filter(|_| !saved.iter().any(|it| it.state == state.name)) {
                None => {}
                Some(tree) if !tree.is_steps() => notes.extend(self.restart_state(id)),
                Some(_) if self.steps_are_known => self.run_steps_from(id, 0),
                Some(_) => self.add(TreeProgress { phase: Phase::Done, ..TreeProgress::new(id) }),
            }
        }
        self.state.note_walks(self.actor);
        notes
    }

    /// Steps go on if those that have run are as they were, and a tree if all of it is.
    fn fit(&mut self, id: StateId, record: &StepsRecord) -> Option<String> {
        let tree = self.behaviour.state(id).tree.as_ref();
        let is_tree = tree.is_some_and(|tree| !tree.is_steps());
        if let Some(tree) = tree.filter(|_| !self.steps_are_known && !is_tree) {
            let progress = tree_record::restore_step(record, id, tree);
            let step = progress.steps_begun(tree).max(1);
            self.adopt_wait(progress);
            let name = self.name(id);
            return Some(format!(
                "the steps of {name} go on from step {step}, as if they had not been edited"
            ));
        }
        let is_same = tree.filter(|tree| {
            let fingerprint = || tree.fingerprint(self.sandbox, record.step);
            !self.edited || (is_tree == record.is_tree && fingerprint() == Some(record.fingerprint))
        });
        match is_same.map(|tree| (tree, tree_record::restore(record, id, tree))) {
            Some((tree, it)) if it.phase == Phase::Done && tree.length() > record.step => {
                self.run_steps_from(id, record.step);
            }
            Some((_, progress)) => self.add(progress),
            // "edited" is of a save just after a reload, in which the state had lost its tree.
            None if is_tree || record.is_tree || record.awaits == "edited" => {
                return self.restart_state(id);
            }
            None => {
                let was_walking =
                    record.awaits == "walk" || record.nodes.iter().any(|it| it.awaits == "walk");
                if was_walking && self.active.contains(&id) {
                    let depth = self.behaviour.state(id).depth();
                    self.state.cancel_order(self.actor, Owners::state(depth));
                }
                self.run_steps_from(id, 0);
                let name = self.name(id);
                return Some(format!("the steps of {name} have been edited, so they start again"));
            }
        }
        None
    }

    fn name(&self, id: StateId) -> String {
        format!("`{}` in `{}`", self.behaviour.state(id).name, self.behaviour.name)
    }

    fn add(&mut self, progress: TreeProgress) {
        if let Some(mind) = self.state.mind_mut(self.actor) {
            mind.trees.retain(|it| it.state != progress.state);
            mind.trees.push(progress);
        }
    }

    /// In format 1, the timer of a step's wait was its state's.
    fn adopt_wait(&mut self, progress: TreeProgress) {
        let (id, step) = (progress.state, progress.nodes.get(1).cloned());
        let state = Owner::state(self.behaviour.state(id).depth());
        let Some(step) = step else {
            let index = progress.child(ROOT).unwrap_or(0) as u32;
            return self.go_on(TreeProgress { nodes: steps_from(index), ..progress });
        };
        let is_waiting = step.awaits == Awaits::Timer && self.active.contains(&id);
        if let Some(mind) = self.state.mind_mut(self.actor).filter(|_| is_waiting) {
            for timer in mind.timers.iter_mut().filter(|it| wakes(it, state)) {
                timer.owner = Some(Owner { branch: step.node, ..state });
            }
        }
        let is_active = self.active.contains(&id);
        let nodes = progress.nodes[..if is_active { 2 } else { 1 }].to_vec();
        self.add(TreeProgress { nodes, ..progress });
    }

    fn run_steps_from(&mut self, id: StateId, first: u32) {
        if self.active.contains(&id) {
            self.go_on(TreeProgress { nodes: steps_from(first), ..TreeProgress::new(id) });
        }
    }

    fn restart_state(&mut self, id: StateId) -> Option<String> {
        self.active.contains(&id).then(|| {
            self.go_on(TreeProgress { phase: Phase::Edited, ..TreeProgress::new(id) });
            format!("the tree of {} has been edited, so that state starts again", self.name(id))
        })
    }

    /// Takes `progress` in place of whatever its state was waiting for. If the state is active, it
    /// is taken up on the next tick.
    fn go_on(&mut self, progress: TreeProgress) {
        let (actor, state) = (self.actor, self.behaviour.state(progress.state));
        let (owner, is_active) =
            (Owner::state(state.depth()), self.active.contains(&progress.state));
        if state.tree.is_some() || progress.phase == Phase::Edited {
            self.add(progress);
        }
        if is_active {
            self.state.cancel_owned(actor, Owners::branches(owner.depth, ROOT, u16::MAX));
            let SimState { timers, world, .. } = self.state;
            timers.cancel(world, actor, |timer| wakes(timer, owner));
            // It fails only for an NPC that is at the limit of timers.
            _ = timers.wake_tree(world, actor, 0.0, owner);
        }
    }
}

fn steps_from(index: u32) -> Vec<NodeProgress> {
    vec![NodeProgress::at_child(ROOT, index as usize)]
}

fn wakes(timer: &Timer, owner: Owner) -> bool {
    timer.event.is_none() && timer.owner == Some(owner)
}

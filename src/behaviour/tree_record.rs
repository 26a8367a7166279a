//! A tree's progress into a save's record, and back onto a tree that may have been edited since.

use super::definition::{ROOT, State, StateId, Tree};
use super::progress::{Awaits, NodeProgress, Phase, TreeProgress};
use crate::lua::Sandbox;
use crate::math::Digest;
use crate::save::{NodeRecord, StepsRecord};

const PHASES: [(&str, Phase); 4] = [
    ("", Phase::Running),
    ("end", Phase::Done),
    ("failed", Phase::Failed),
    ("edited", Phase::Edited),
];
const EVENT: &str = "event";
const AWAITS: [(&str, Awaits); 7] = [
    ("", Awaits::Child),
    ("cooldown", Awaits::ChildThenCooldown),
    ("walk", Awaits::Walk),
    ("timer", Awaits::Timer),
    ("thought", Awaits::Thought),
    ("nothing", Awaits::Nothing),
    ("parent", Awaits::Parent),
];

fn word<T: PartialEq>(words: &[(&'static str, T)], meaning: &T) -> Option<&'static str> {
    words.iter().find(|(_, it)| it == meaning).map(|(word, _)| *word)
}

fn meaning<T: Clone>(words: &[(&str, T)], word: &str) -> Option<T> {
    words.iter().find(|(it, _)| *it == word).map(|(_, meaning)| meaning.clone())
}

pub(super) fn record(progress: &TreeProgress, state: &State, sandbox: &Sandbox) -> StepsRecord {
    let node = |it: &NodeProgress| NodeRecord {
        node: it.node,
        awaits: word(&AWAITS, &it.awaits).unwrap_or(EVENT).into(),
        event: if let Awaits::Event(event) = &it.awaits { event.clone() } else { "".into() },
        count: it.count,
        tick: it.tick,
        score: it.score,
        goal: it.goal.map(Into::into),
    };
    let tree = state.tree.as_ref();
    let step = tree.map_or(0, |tree| progress.steps_begun(tree));
    let fingerprint = tree.and_then(|tree| tree.fingerprint(sandbox, step));
    StepsRecord {
        state: state.name.clone(),
        step,
        awaits: word(&PHASES, &progress.phase).unwrap_or_default().into(),
        fingerprint: fingerprint.unwrap_or_default(),
        is_tree: tree.is_some_and(|tree| !tree.is_steps()),
        nodes: progress.nodes.iter().map(node).collect(),
        cooldowns: progress.cooldowns.to_vec(),
        polls: progress.polls,
        shown: progress.shown,
        walked_to: progress.walked_to.map(Into::into),
    }
}

/// Of where it has got to, and not of its code.
pub(super) fn digest(progress: &TreeProgress, so_far: Digest) -> Digest {
    let node = |digest: Digest, it: &NodeProgress| {
        let awaits = match &it.awaits {
            Awaits::Event(event) => event,
            other => word(&AWAITS, other).unwrap_or_default(),
        };
        digest.word(it.node.into()).text(awaits).word(it.count.into()).word(it.tick.into())
    };
    let digest = progress.nodes.iter().fold(so_far.word(progress.phase as u64), node);
    let cooldown =
        |digest: Digest, &(node, end): &(u16, u32)| digest.word(node.into()).word(end.into());
    progress.cooldowns.iter().fold(digest, cooldown)
}

/// Nodes that the tree lacks are left out.
pub(super) fn restore(record: &StepsRecord, state: StateId, tree: &Tree) -> TreeProgress {
    let mut progress = TreeProgress {
        phase: meaning(&PHASES, &record.awaits).unwrap_or(Phase::Running),
        polls: record.polls,
        shown: record.shown,
        walked_to: record.walked_to.map(Into::into),
        cooldowns: record.cooldowns.iter().copied().collect(),
        ..TreeProgress::new(state)
    };
    for &NodeRecord { node, ref awaits, ref event, count, tick, score, goal } in &record.nodes {
        let awaits = meaning(&AWAITS, awaits).unwrap_or_else(|| Awaits::Event(event.clone()));
        if tree.ids().contains(&node) {
            progress.put(NodeProgress {
                node,
                awaits,
                count,
                tick,
                score,
                goal: goal.map(Into::into),
            });
        }
    }
    progress
}

/// From format 1, which has only the index of a step and whether it awaits a walk or a timer.
pub(super) fn restore_step(record: &StepsRecord, state: StateId, tree: &Tree) -> TreeProgress {
    let mut progress = TreeProgress::new(state);
    progress.put(NodeProgress::at_child(ROOT, record.step as usize));
    let is_leaf = |id: &&u16| tree.node(**id).kind.is_step();
    let step = tree.node(ROOT).children.get(record.step as usize).filter(is_leaf);
    let awaits = meaning(&AWAITS, &record.awaits).filter(|it| *it != Awaits::Child);
    if let Some((&step, awaits)) = step.zip(awaits) {
        progress.put(NodeProgress::new(step, awaits));
    }
    progress
}

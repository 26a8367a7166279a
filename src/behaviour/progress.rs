//! How far one NPC has got with one state's tree.

use thin_vec::ThinVec;

use super::definition::{NodeId, NodeKind, ROOT, StateId, Tree};
use crate::math::Vec2;
use crate::value::Name;

/// It outlasts its state only for `resume`, or while a cooldown runs.
#[derive(Clone, Debug)]
pub(crate) struct TreeProgress {
    pub state: StateId,
    pub phase: Phase,
    /// It has an active guard, or a node that waits for the next thought.
    pub polls: bool,
    /// The named branch that was last reported.
    pub shown: Option<NodeId>,
    /// Where the body was when a step's walk last ended.
    pub walked_to: Option<Vec2>,
    /// The running nodes, and the children that they have finished with, in order.
    pub(super) nodes: Vec<NodeProgress>,
    /// Each with the tick on which it ends.
    pub(super) cooldowns: ThinVec<(NodeId, u32)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Running,
    Done,
    Failed,
    /// The tree has been edited, and its state is about to be entered again.
    Edited,
}

#[derive(Clone, Debug)]
pub(crate) struct NodeProgress {
    pub node: NodeId,
    pub awaits: Awaits,
    /// A list's current child, a repeat's rounds, a cooldown's length in ticks, or for a name,
    /// whether it has been reported.
    pub count: u32,
    /// When a round began, or a wait for the next thought.
    pub tick: u32,
    /// Of a utility's current child.
    pub score: f32,
    /// Of the walk that it awaits, which another may replace.
    pub goal: Option<Vec2>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Awaits {
    Child,
    /// Its child, whose end starts a cooldown.
    ChildThenCooldown,
    Walk,
    Timer,
    Thought,
    Event(Name),
    /// What it waited for has come, and it has yet to be run again.
    Nothing,
    /// It has ended, and its parent must not run it again.
    Parent,
}

impl NodeProgress {
    pub fn new(node: NodeId, awaits: Awaits) -> Self {
        Self { node, awaits, count: 0, tick: 0, score: 0.0, goal: None }
    }

    /// A list that is running its child at `index`.
    pub fn at_child(node: NodeId, index: usize) -> Self {
        Self { count: index as u32, ..Self::new(node, Awaits::Child) }
    }
}

impl TreeProgress {
    pub fn new(state: StateId) -> Self {
        let (shown, walked_to, nodes, cooldowns) = Default::default();
        Self { state, phase: Phase::Running, polls: false, shown, walked_to, nodes, cooldowns }
    }

    #[inline]
    pub fn get(&self, id: NodeId) -> Option<&NodeProgress> {
        self.find(id).ok().map(|index| &self.nodes[index])
    }

    #[inline]
    pub fn put(&mut self, progress: NodeProgress) {
        match self.find(progress.node) {
            Ok(index) => self.nodes[index] = progress,
            Err(index) => self.nodes.insert(index, progress),
        }
    }

    #[inline]
    fn find(&self, id: NodeId) -> Result<usize, usize> {
        self.nodes.binary_search_by_key(&id, |it| it.node)
    }

    /// The child that a list is running.
    #[inline]
    pub fn child(&self, id: NodeId) -> Option<usize> {
        self.get(id).map(|it| it.count as usize)
    }

    pub fn awaits(&self, what: &Awaits) -> bool {
        self.nodes.iter().any(|it| it.awaits == *what)
    }

    /// Ends the waits that `is_over` picks. Returns whether there were any.
    pub fn end_waits(&mut self, is_over: impl Fn(&NodeProgress) -> bool) -> bool {
        let over = self.nodes.iter_mut().filter(|it| is_over(it));
        over.map(|it| it.awaits = Awaits::Nothing).count() > 0
    }

    /// Forgets the nodes from `first` to `last`, and starts their cooldowns.
    #[inline]
    pub fn forget(&mut self, first: NodeId, last: NodeId, tick: u32) {
        self.nodes.retain(|it| {
            let goes = (first..=last).contains(&it.node);
            if goes && it.awaits == Awaits::ChildThenCooldown {
                self.cooldowns.retain(|(node, _)| *node != it.node);
                self.cooldowns.push((it.node, tick.saturating_add(it.count)));
            }
            !goes
        });
    }

    /// The tick on which a cooldown ends, if that is yet to come.
    pub fn cooling_until(&self, id: NodeId, tick: u32) -> Option<u32> {
        self.cooldowns.iter().find(|(node, end)| *node == id && *end > tick).map(|(_, end)| *end)
    }

    /// As its state is left. With `resumes`, it keeps its place in its outermost list. Returns
    /// whether anything is left to keep.
    pub fn leave(&mut self, tree: &Tree, resumes: bool, tick: u32) -> bool {
        let place = self.child(ROOT).filter(|_| resumes).map(|index| {
            let step = self.current_step(tree).and_then(|id| self.get(id));
            let is_step = |id| matches!(tree.node(id).kind, NodeKind::Call(..));
            index
                + usize::from(
                    step.is_some_and(|it| it.awaits == Awaits::Nothing && is_step(it.node)),
                )
        });
        self.forget(ROOT, NodeId::MAX, tick);
        self.cooldowns.retain(|(_, end)| *end > tick);
        self.nodes.extend(place.map(|index| NodeProgress::at_child(ROOT, index)));
        (self.phase, self.polls, self.shown, self.walked_to) = (Phase::Running, false, None, None);
        place.is_some() || !self.cooldowns.is_empty()
    }

    fn current_step(&self, tree: &Tree) -> Option<NodeId> {
        tree.node(ROOT).children.get(self.child(ROOT)?).copied()
    }

    /// How many steps have begun. Any other tree counts as one.
    pub fn steps_begun(&self, tree: &Tree) -> u32 {
        if !tree.is_steps() || self.phase != Phase::Running {
            return tree.length();
        }
        let has_begun = self.current_step(tree).is_some_and(|id| self.get(id).is_some());
        (self.child(ROOT).unwrap_or(0) as u32).saturating_add(has_begun.into())
    }
}

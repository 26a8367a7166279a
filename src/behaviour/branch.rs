//! A tree's active branch in words, and why it was chosen.

use super::definition::{NodeId, NodeKind, Tree};
use super::params::Declarations;
use super::progress::{Awaits, TreeProgress};
use crate::value::Name;

/// A running tree, to be described.
pub(super) struct Branches<'a> {
    pub tree: &'a Tree,
    pub progress: &'a TreeProgress,
    pub params: &'a Declarations,
}

impl Branches<'_> {
    /// The running nodes that have none under them. A `parallel` has several.
    pub fn tips(&self) -> impl Iterator<Item = NodeId> {
        let running = || self.progress.nodes.iter().filter(|it| it.awaits != Awaits::Parent);
        let has_child = move |id| running().any(|it| self.tree.node(it.node).parent == Some(id));
        running().map(|it| it.node).filter(move |id| !has_child(*id))
    }

    /// The way down to a node: `loop > utility > eat > walk inn`.
    pub fn path(&self, id: NodeId) -> String {
        let words = |id| self.tree.node(id).kind.describe(self.params);
        downwards(self.tree.ancestry(id).map(words), " > ")
    }

    /// The reason for each choice on the way down to a node.
    pub fn reasons(&self, id: NodeId) -> String {
        downwards(self.tree.ancestry(id).filter_map(|id| self.reason(id)), ", ")
    }

    /// Why a named branch runs: its own guard, or else the nearest choice above it. It comes with
    /// the node that it is about.
    pub fn why(&self, named: NodeId) -> Option<(NodeId, String)> {
        let node = |id| self.tree.node(id);
        let below = std::iter::successors(Some(named), |id| node(*id).children.first().copied());
        let guards = below.take_while(|id| node(*id).is_guarded);
        let guards = guards.filter(|id| matches!(node(*id).kind, NodeKind::Guard(_)));
        guards.chain(self.tree.ancestry(named)).find_map(|id| Some((id, self.reason(id)?)))
    }

    fn reason(&self, id: NodeId) -> Option<String> {
        let node = self.tree.node(id);
        if let NodeKind::Guard(condition) = &node.kind {
            return Some(condition.describe(self.params));
        }
        let choice = self.progress.get(node.parent?)?;
        match self.tree.node(choice.node).kind {
            NodeKind::Utility(_) => {
                let (name, score) = (self.tree.score(id)?.describe(self.params), choice.score);
                let source = if name.parse::<f64>().is_ok() { String::new() } else { name + " " };
                Some(format!("best score, {source}{}", (score * 100.0).round() / 100.0))
            }
            NodeKind::Random(_) => Some("by chance".to_owned()),
            NodeKind::Selector if choice.count > 0 && !node.is_guarded => {
                Some("no earlier branch applies".to_owned())
            }
            _ => None,
        }
    }
}

/// The names of a node and of those above it: `work > fetch`.
pub(super) fn full_name(tree: &Tree, id: NodeId) -> Name {
    let name = |id| match &tree.node(id).kind {
        NodeKind::Named(name) => Some(name.to_string()),
        _ => None,
    };
    downwards(tree.ancestry(id).filter_map(name), " > ").into()
}

fn downwards(upwards: impl Iterator<Item = String>, separator: &str) -> String {
    let mut words: Vec<String> = upwards.collect();
    words.reverse();
    words.join(separator)
}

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
    /// Each before those under it.
    pub fn running(&self) -> impl Iterator<Item = NodeId> {
        self.progress.nodes.iter().filter(|it| it.awaits != Awaits::Parent).map(|it| it.node)
    }

    /// The running nodes that have none under them. A `parallel` has several.
    pub fn tips(&self) -> impl Iterator<Item = NodeId> {
        let has_child = move |id| self.running().any(|it| self.tree.node(it).parent == Some(id));
        self.running().filter(move |id| !has_child(*id))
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

    /// The nodes whose [reasons](Self::reason) say why a named branch runs: its own guard, or else the
    /// nearest guard, conditions or choice on the way to it. What led to a name above it that has
    /// been reported is no reason for this one.
    pub fn causes(&self, named: NodeId) -> Vec<NodeId> {
        let node = |id| self.tree.node(id);
        let is_guard = |id: &NodeId| matches!(node(*id).kind, NodeKind::Guard(_));
        let below = std::iter::successors(Some(named), |id| node(*id).children.first().copied());
        if let Some(guard) = below.take_while(|id| node(*id).is_guarded).find(is_guard) {
            return vec![guard];
        }
        let is_reported = |id| node(id).is_named() && self.progress.child(id) == Some(1);
        let mut causes = self.tree.ancestry(named).take_while(|id| !is_reported(*id)).map(|id| {
            let own = self.reason(id).map(|_| id);
            own.into_iter().chain(self.conditions_before(id)).collect::<Vec<_>>()
        });
        causes.find(|causes| !causes.is_empty()).unwrap_or_default()
    }

    /// Those that its sequence has passed on the way to a node, since its last named entry.
    fn conditions_before(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let node = |id| self.tree.node(id);
        let list = node(id).parent.map(node).filter(|it| matches!(it.kind, NodeKind::Sequence));
        let entries = list.map_or(&[][..], |list| &list.children);
        let earlier = entries[..entries.partition_point(|it| *it < id)].iter().copied();
        let first = earlier.clone().rposition(|id| node(id).is_named()).unwrap_or(0);
        earlier.skip(first).filter(move |id| matches!(node(*id).kind, NodeKind::Condition(_)))
    }

    /// A guard's or a condition's words, or why a node was chosen among others.
    pub fn reason(&self, id: NodeId) -> Option<String> {
        let node = self.tree.node(id);
        if let NodeKind::Guard(condition) | NodeKind::Condition(condition) = &node.kind {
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
            NodeKind::Selector if node.is_guarded => None,
            NodeKind::Selector if choice.count == 0 => Some("first choice".to_owned()),
            NodeKind::Selector => Some("no earlier branch applies".to_owned()),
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

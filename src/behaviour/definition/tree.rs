//! A compiled tree. A state's `steps` are one too.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use mlua::{Function, Value as Lua};

use super::blame::{SITE_KEY, Site};
use super::condition::Condition;
use crate::behaviour::conditions::Operand;
use crate::behaviour::params::Declarations;
use crate::lua::{self, Sandbox};
use crate::math::Digest;
use crate::value::{MAX_DEPTH, Name};

/// A node's number, from 1 at the root, with each node before those under it. It is also the
/// node's number as an [`Owner`](crate::world::Owner).
pub(crate) type NodeId = u16;

pub(crate) const ROOT: NodeId = 1;

pub(crate) struct Tree {
    nodes: Vec<Node>,
    /// What the script wrote: each of its steps, or else the whole tree.
    written: Vec<Lua>,
    /// For each count of those, a hash of so many. Worked out for the first save.
    fingerprints: OnceLock<Vec<u64>>,
    pub has_names: bool,
}

pub(crate) struct Node {
    pub kind: NodeKind,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    /// The last node under it, or itself.
    pub last: NodeId,
    /// Whose are the orders, timers and claims that it takes: its own, or for a step, maybe those
    /// of the list that it stands in. 0 is the state.
    pub owner: NodeId,
    /// It is a guard, or a name or a cooldown round one, so a selector keeps watch on it.
    pub is_guarded: bool,
    pub site: Option<Site>,
    pub reached: Reached,
}

impl Node {
    pub fn is_named(&self) -> bool {
        matches!(self.kind, NodeKind::Named(_))
    }
}

pub(crate) enum NodeKind {
    /// A sequence that goes on after a failure.
    Steps,
    Sequence,
    Selector,
    Parallel,
    Utility(Vec<Score>),
    Random(Vec<Score>),
    Guard(Condition),
    Loop,
    Times(Operand),
    Retry(Operand),
    Timeout(Operand),
    Cooldown(Operand),
    Invert,
    Named(Name),
    Condition(Condition),
    Wait(Operand),
    Await(Name),
    Until(Condition),
    /// A call that orders a `follow`, which is waited for until it has caught up.
    Follow(Function, Name),
    /// With what to call it: `walk well`, or its file and line.
    Call(Function, Name),
}

/// A child's score in a `utility`, or its weight in a `random`.
pub(crate) enum Score {
    Operand(Operand),
    /// With its name, or its file and line.
    Lua(Function, Name),
}

impl Score {
    pub fn describe(&self, params: &Declarations) -> String {
        match self {
            Self::Operand(operand) => operand.describe(params),
            Self::Lua(_, label) => label.to_string(),
        }
    }
}

impl NodeKind {
    /// Whether it is a leaf that can take time.
    pub fn is_step(&self) -> bool {
        use NodeKind::{Await, Call, Follow, Until, Wait};
        matches!(self, Wait(_) | Await(_) | Until(_) | Follow(..) | Call(..))
    }

    /// In words, without its children.
    pub fn describe(&self, params: &Declarations) -> String {
        match self {
            Self::Steps => "steps".to_owned(),
            Self::Sequence => "sequence".to_owned(),
            Self::Selector => "selector".to_owned(),
            Self::Parallel => "parallel".to_owned(),
            Self::Utility(_) => "utility".to_owned(),
            Self::Random(_) => "random".to_owned(),
            Self::Guard(condition) => format!("while {}", condition.describe(params)),
            Self::Loop => "loop".to_owned(),
            Self::Times(count) => format!("times {}", count.describe(params)),
            Self::Retry(count) => format!("retry {}", count.describe(params)),
            Self::Timeout(seconds) => format!("timeout {} s", seconds.describe(params)),
            Self::Cooldown(seconds) => format!("cooldown {} s", seconds.describe(params)),
            Self::Invert => "invert".to_owned(),
            Self::Condition(condition) => format!("if {}", condition.describe(params)),
            Self::Wait(seconds) => format!("wait {} s", seconds.describe(params)),
            Self::Await(event) => format!("await {event}"),
            Self::Until(condition) => format!("wait until {}", condition.describe(params)),
            Self::Named(label) | Self::Follow(_, label) | Self::Call(_, label) => label.to_string(),
        }
    }
}

impl Tree {
    pub(super) fn new(nodes: Vec<Node>, written: Vec<Lua>) -> Self {
        let has_names = nodes.iter().any(Node::is_named);
        Self { nodes, written, fingerprints: OnceLock::new(), has_names }
    }

    #[inline]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[usize::from(id - ROOT)]
    }

    pub fn ids(&self) -> std::ops::RangeInclusive<NodeId> {
        ROOT..=self.node(ROOT).last
    }

    /// A node, and then those above it.
    pub fn ancestry(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |id| self.node(*id).parent)
    }

    pub fn is_steps(&self) -> bool {
        matches!(self.node(ROOT).kind, NodeKind::Steps)
    }

    /// The score or the weight by which a node's parent chooses it.
    pub fn score(&self, id: NodeId) -> Option<&Score> {
        let parent = self.node(self.node(id).parent?);
        let (NodeKind::Utility(scores) | NodeKind::Random(scores)) = &parent.kind else {
            return None;
        };
        scores.get(parent.children.binary_search(&id).ok()?)
    }

    /// How many steps it has. Any other tree counts as one.
    pub fn length(&self) -> u32 {
        self.written.len() as u32
    }

    /// A hash of the code of its first `count` steps. `None` if it has fewer.
    pub fn fingerprint(&self, sandbox: &Sandbox, count: u32) -> Option<u64> {
        let all = self.fingerprints.get_or_init(|| {
            let mut so_far = Digest::default();
            let hashes = self.written.iter().map(|part| {
                so_far = hash(sandbox, part, so_far, 0);
                so_far.0
            });
            std::iter::once(0).chain(hashes).collect()
        });
        all.get(count as usize).copied()
    }
}

/// Leaves out the lines on which things were written.
fn hash(sandbox: &Sandbox, value: &Lua, so_far: Digest, depth: usize) -> Digest {
    match value {
        Lua::Function(function) => so_far.word(sandbox.fingerprint(function)),
        // Each level of nodes takes up to three of tables, and their arguments take more.
        Lua::Table(table) if depth < 3 * MAX_DEPTH => {
            let entries = lua::entries(table).unwrap_or_default();
            let kept =
                entries.iter().filter(|(key, _)| key.as_string().is_none_or(|it| it != SITE_KEY));
            kept.fold(so_far.word(entries.len() as u64), |so_far, (key, item)| {
                hash(sandbox, item, hash(sandbox, key, so_far, depth + 1), depth + 1)
            })
        }
        _ => lua::describe(value, &|_| None).digest(so_far),
    }
}

/// Whether a run has got to a state, a transition or a branch, for the report of what no test
/// reached.
#[derive(Default)]
pub(crate) struct Reached(AtomicBool);

impl Reached {
    pub fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn put(&self, is_reached: bool) {
        self.0.store(is_reached, Ordering::Relaxed);
    }

    pub fn get(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

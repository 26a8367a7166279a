//! How far one NPC has got with its behaviour.

use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::definition::StateId;
use super::params::Params;
use super::progress::{Awaits, TreeProgress};
use crate::save::OrderRecord;
use crate::value::{Name, Value};
use crate::world::Owner;

/// A behaviour's place among those that a run has loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BehaviourId(pub(super) u32);

/// Component: the state machine of a body or a flock that runs a behaviour.
#[derive(Clone, Debug)]
pub(crate) struct Mind {
    pub behaviour: BehaviourId,
    /// The innermost. Before the first is entered, the initial one.
    pub state: StateId,
    pub previous: Option<StateId>,
    /// Why it last changed state.
    pub why: Name,
    /// The tick on which each active state was entered, outermost first. Empty until it starts.
    pub entered: SmallVec<[u32; 2]>,
    /// A script error has stopped it for good.
    pub frozen: bool,
    /// Its script has looked for somebody and not seen them.
    pub has_looked: bool,
    pub think_rate: Option<f64>,
    pub params: Params,
    /// In the order in which they were set. Only `TimerQueue` changes them.
    pub(super) timers: ThinVec<Timer>,
    pub(super) trees: ThinVec<TreeProgress>,
    /// While it sleeps, the order that it will take up again.
    pub(super) asleep: Option<Box<OrderRecord>>,
}

impl Mind {
    pub fn new(
        behaviour: BehaviourId,
        state: StateId,
        params: Params,
        think_rate: Option<f64>,
    ) -> Self {
        Self {
            behaviour,
            state,
            previous: None,
            why: Name::default(),
            entered: SmallVec::new(),
            frozen: false,
            has_looked: false,
            think_rate,
            params,
            timers: ThinVec::new(),
            trees: ThinVec::new(),
            asleep: None,
        }
    }

    pub fn started(&self) -> bool {
        !self.entered.is_empty()
    }

    #[inline]
    pub(super) fn tree(&self, state: StateId) -> Option<&TreeProgress> {
        self.trees.iter().find(|progress| progress.state == state)
    }

    /// How far its trees have got: each node that is in use, with its current child or round.
    pub fn tree_nodes(&self) -> impl Iterator<Item = (u16, u32)> {
        self.trees.iter().flat_map(|tree| &tree.nodes).map(|it| (it.node, it.count))
    }

    #[inline]
    pub(super) fn tree_mut(&mut self, state: StateId) -> Option<&mut TreeProgress> {
        self.trees.iter_mut().find(|progress| progress.state == state)
    }

    /// Whether a step of one of its trees waits for this.
    pub(super) fn awaits(&self, what: &Awaits) -> bool {
        self.trees.iter().any(|progress| progress.awaits(what))
    }
}

/// An event that a mind has set for itself.
#[derive(Clone, Debug)]
pub(crate) struct Timer {
    pub due: u32,
    /// `None` wakes the owner's tree, or once that has ended, delivers `done` or `failed`.
    pub event: Option<Name>,
    pub data: Value,
    /// The state or the branch whose end cancels it.
    pub owner: Option<Owner>,
}

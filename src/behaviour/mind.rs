//! How far one NPC has got with its behaviour.

use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::definition::StateId;
use super::params::Params;
use crate::save::OrderRecord;
use crate::value::{Name, Value};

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
    pub(super) steps: ThinVec<StepProgress>,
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
            steps: ThinVec::new(),
            asleep: None,
        }
    }

    pub fn started(&self) -> bool {
        !self.entered.is_empty()
    }

    pub(super) fn progress(&self, state: StateId) -> Option<StepProgress> {
        self.steps.iter().copied().find(|progress| progress.state == state)
    }
}

/// An event that a mind has set for itself.
#[derive(Clone, Debug)]
pub(crate) struct Timer {
    pub due: u32,
    /// `None` goes on with the owner's steps, or after the last, delivers `done`.
    pub event: Option<Name>,
    pub data: Value,
    /// The depth of the state whose end cancels it.
    pub owner: Option<u8>,
}

/// How far a state's `steps` have got, until they are over.
#[derive(Clone, Copy, Debug)]
pub(super) struct StepProgress {
    pub state: StateId,
    pub step: u32,
    pub awaits: Awaits,
}

impl StepProgress {
    /// How many steps have run.
    pub fn count(self) -> u32 {
        self.step.saturating_add(u32::from(self.awaits != Awaits::Nothing))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Awaits {
    /// The step has yet to run.
    Nothing,
    Walk,
    Timer,
}

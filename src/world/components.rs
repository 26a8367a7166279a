//! The plain components that every actor has.

use super::owner::{Owner, Owners};
use crate::math::Vec2;
use crate::value::Name;

/// Health, and the span of a life.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Life {
    pub health: f64,
    /// The tick of its spawn.
    pub born: u32,
    /// How many bodies it has spawned, which numbers their ids.
    pub children: u32,
    /// It died, fell or was despawned, and only awaits removal.
    pub leaving: bool,
}

/// Where a body idles, and which way it looks there. For a flock, the centre of its members.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Post {
    pub at: Vec2,
    pub facing: Vec2,
    /// Whether it stood there when that was last checked.
    pub occupied: bool,
}

/// Tags and capabilities, held in an `Arc` that a group shares until one body changes its own.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Labels {
    pub tags: Vec<Name>,
    pub capabilities: Vec<Name>,
    /// The tags of the bodies that it passes through.
    pub passes: Vec<Name>,
}

/// Who gave an order, which decides when it is cancelled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum OrderOwner {
    #[default]
    Input,
    Script(Owner),
}

impl OrderOwner {
    /// An input's order counts as the outermost state's.
    pub fn is_within(self, owners: Owners) -> bool {
        owners.contains(self.script().unwrap_or(Owner::OUTERMOST))
    }

    pub fn script(self) -> Option<Owner> {
        if let Self::Script(owner) = self { Some(owner) } else { None }
    }
}

/// What motion does not keep about an actor's latest order.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct OrderState {
    pub(super) owner: OrderOwner,
    /// Set if it was a `go_to`, even after that has ended.
    pub(super) walk: Option<Walk>,
    pub(super) ending: Option<Ending>,
    /// Whether it may have been told to keep facing something since.
    pub(super) keeps_facing: bool,
    /// Whether it named no speed, and so goes at the body's own even if that changes.
    pub(super) own_speed: bool,
    /// For such a `move`, its velocity at a speed of 1.
    pub(super) direction: Option<Vec2>,
    /// Who began its sweep, which outlasts orders.
    pub(super) sweep_owner: Option<OrderOwner>,
    /// How many of its orders have been cancelled, or replaced by an input's.
    pub(super) cancelled: u32,
}

impl OrderState {
    pub fn owner(&self) -> OrderOwner {
        self.owner
    }

    /// Whether it was a script's walk, and reached its goal.
    pub fn has_arrived(&self) -> bool {
        self.ending == Some(Ending::Arrived) && self.owner != OrderOwner::Input
    }

    /// Where it was to, if it was a walk.
    pub fn goal(&self) -> Option<Vec2> {
        self.walk.map(|walk| walk.to)
    }

    pub fn found_no_way(&self) -> bool {
        matches!(self.ending, Some(Ending::Unreachable(_)))
    }
}

/// A `go_to`, as it was asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Walk {
    pub to: Vec2,
    pub reach: f32,
    /// With none, the body's own.
    pub speed: Option<f32>,
    /// With no way there, it goes as near as it can.
    pub nearest: bool,
}

/// How a walk ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ending {
    Arrived,
    Blocked,
    /// As the map was at this revision.
    Unreachable(u32),
}

impl Ending {
    /// The name of its event.
    pub fn name(self) -> &'static str {
        match self {
            Self::Arrived => "arrived",
            Self::Blocked => "blocked",
            Self::Unreachable(_) => "unreachable",
        }
    }
}

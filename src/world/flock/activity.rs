//! What a flock can be told to do.

use serde::{Deserialize, Serialize};

use crate::math::Vec2;
use crate::world::{Serial, World};

/// A flock's standing order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Activity {
    pub goal: ActivityGoal,
    pub kind: ActivityKind,
    /// In px/s. With none, the slowest member sets the pace.
    pub speed: Option<f32>,
    /// It splits over distinct routes.
    pub flank: bool,
    /// It stops short of each chokepoint, until it is told to rush.
    pub gather: bool,
    /// The members who can open a breakable wall. With any, routes may lead through such walls.
    pub breachers: Vec<Serial>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum ActivityGoal {
    Point(Vec2),
    Body(Serial),
}

impl ActivityGoal {
    /// `None` for a body that has left the world.
    pub(super) fn locate(self, world: &World) -> Option<Vec2> {
        match self {
            Self::Point(point) => Some(point),
            Self::Body(serial) => Some(world.position(world.roster.by_serial(serial)?)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum ActivityKind {
    /// To the goal, as a loose crowd.
    Herd,
    Formation(Formation),
    /// In rings round the goal, of which the first is at least `radius` px out.
    Surround {
        radius: f32,
    },
    /// In small parties, to places up to `radius` px on foot from the goal.
    Search {
        radius: f32,
    },
}

impl ActivityKind {
    /// Whether parties that were formed for one can carry on with the other.
    pub(super) fn continues(self, other: Self) -> bool {
        let closes_in = |kind| matches!(kind, Self::Herd | Self::Surround { .. });
        self == other || (closes_in(self) && closes_in(other))
    }

    pub(super) fn surrounds(self) -> bool {
        matches!(self, Self::Surround { .. })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Herd | Self::Formation(_) => "travel",
            Self::Surround { .. } => "surround",
            Self::Search { .. } => "search",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Formation {
    Line,
    Column,
    Wedge,
}

/// How far an activity has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum ActivityProgress {
    Starting,
    Running,
    #[default]
    Complete,
}

impl ActivityProgress {
    pub fn name(self) -> &'static str {
        match self {
            Self::Starting => "starting",
            Self::Running => "running",
            Self::Complete => "complete",
        }
    }
}

//! One way to get from a place to stand to another.

use serde::{Deserialize, Serialize};

use super::track::Track;
use crate::map::Link;
use crate::math::{Rect, Vec2};

/// An edge of the graph. A body walks to `from`, and `way` takes it to `to`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Move {
    pub from: Vec2,
    pub to: Vec2,
    /// In pixels of walking, and never nothing.
    pub cost: f32,
    pub way: Way,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Way {
    /// Into the next block, up or down a step, or through a door.
    Walk,
    Climb,
    /// A jump, a fall off a ledge, or a drop through a one-way platform.
    Flight {
        track: Track,
        /// It ends by taking hold of a ladder.
        catches: bool,
    },
    /// Its ends are in the order of travel.
    Link(Link),
}

impl Move {
    /// A step up or down takes no time.
    pub(super) fn walk(from: Vec2, to: Vec2) -> Self {
        Self { from, to, cost: (to.x - from.x).abs(), way: Way::Walk }
    }

    pub fn climb(from: Vec2, to: Vec2, cost: f32) -> Self {
        Self { from, to, cost, way: Way::Climb }
    }

    /// Where a body that is to make it walks: to its start, or if it is a walk, to its end.
    pub fn walks_to(&self) -> Vec2 {
        if matches!(self.way, Way::Walk) { self.to } else { self.from }
    }

    /// How many ticks of its track are on the ground.
    pub fn run_up(&self) -> usize {
        if let Way::Flight { track, .. } = &self.way { track.run_up as usize } else { 0 }
    }

    /// Where a flight goes. Other moves have no track.
    #[inline]
    pub fn track(&self) -> &[Vec2] {
        if let Way::Flight { track, .. } = &self.way { track.points() } else { &[] }
    }

    /// Around its start and its track.
    pub fn bounds(&self) -> Rect {
        let start = Rect { min: self.from, max: self.from };
        if let Way::Flight { track, .. } = &self.way { start.union(track.bounds()) } else { start }
    }

    /// Whether a loaded move can be made.
    pub fn is_valid(&self) -> bool {
        [self.from, self.to].iter().all(|point| point.is_finite())
            && match &self.way {
                Way::Flight { track, .. } => track.is_valid(),
                Way::Link(link) => link.seconds.is_finite(),
                Way::Walk | Way::Climb => true,
            }
    }
}

//! One way to get from a place to stand to another.

use serde::{Deserialize, Serialize};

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
        /// Its speed downwards at the start.
        fall: f32,
        /// Where it is at the start, and after each tick.
        track: Box<[Vec2]>,
        /// How many of those ticks are a run-up, on the ground.
        run_up: usize,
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

    /// How many ticks of its track are on the ground.
    pub fn run_up(&self) -> usize {
        if let Way::Flight { run_up, .. } = self.way { run_up } else { 0 }
    }

    /// Where a flight goes. Other moves have no track.
    pub fn track(&self) -> &[Vec2] {
        if let Way::Flight { track, .. } = &self.way { track } else { &[] }
    }

    /// Around its start and its track.
    pub fn bounds(&self) -> Rect {
        let point = |at: Vec2| Rect { min: at, max: at };
        self.track().iter().fold(point(self.from), |all, &at| all.union(point(at)))
    }

    /// Whether a loaded move can be made.
    pub fn is_valid(&self) -> bool {
        [self.from, self.to].iter().chain(self.track()).all(|point| point.is_finite())
            && match &self.way {
                Way::Flight { fall, track, run_up, .. } => {
                    fall.is_finite() && *run_up < track.len()
                }
                Way::Link(link) => link.seconds.is_finite(),
                Way::Walk | Way::Climb => true,
            }
    }
}

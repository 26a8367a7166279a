//! What the side view keeps for each body.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::journey::Journey;
use super::platform::WalkRange;
use crate::math::Vec2;
use crate::motion::bodies::store::Bodies;
use crate::motion::slot::{Identity, Slot};
use crate::nav::platforms::Build;

/// What holds a body up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum GroundState {
    /// It has been placed, or the tiles near it have changed.
    #[default]
    Unsettled,
    Ground,
    Air,
    /// It is on that body's head.
    Perched(Slot),
    /// The host's own physics moves it in this tick.
    Reported,
    /// It is too deep in a wall to get out.
    Buried,
    /// It has fallen out of the map.
    Gone,
    /// It is a top-down body, which the side view only keeps clear of.
    TopDown,
}

/// What a side view knows of one body.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SideBody {
    pub identity: Identity,
    pub radius: f32,
    pub ground: GroundState,
    /// Others pass through it.
    pub is_non_solid: bool,
    /// The platform that it stands on, or has jumped from.
    pub walk_range: Option<WalkRange>,
    /// Its speed downwards, in px/s.
    pub fall: f32,
    /// The speed of a jump that it has been told to make.
    pub jump: Option<f32>,
    /// Whether it has been told to drop through its floor.
    pub drops: bool,
    /// Whether it holds on to a ladder. Its `ground` is then `Air`.
    pub on_ladder: bool,
    pub journey: Option<Box<Journey>>,
    /// 1 or -1: the way that it paces. 0 until that is taken from its facing.
    pub heading: f32,
    /// Whether its latest order may take it over a ledge.
    pub leaves_ledges: bool,
    /// Seconds for which its walk has got nowhere.
    pub waited: f32,
    /// Whether it has been added or teleported, and has yet to settle.
    pub placed: bool,
    /// Whether it was restored in the course of a jump, and has yet to find its platform.
    pub resumes_jump: bool,
    /// Whether it is filed with the bodies in the air.
    pub in_air: bool,
    /// Whether it is in the list of the bodies that may move up or down.
    pub listed: bool,
    /// Younger bodies that it has lately touched, and in which tick.
    pub met: SmallVec<[(Identity, u32); 2]>,
    /// The desired velocity that its flock last gave it.
    pub driven: Vec2,
}

impl SideBody {
    /// Whether it is in flight and may move sideways, rather than dropping straight down.
    pub fn drifts(&self) -> bool {
        let is_steered = self.leaves_ledges || self.walk_range.is_some() || self.journey.is_some();
        self.in_air && (is_steered || self.ground != GroundState::Air)
    }
}

pub(super) fn build_of(bodies: &Bodies, slot: Slot, gravity: f32) -> Build {
    let body = bodies.definition(slot);
    Build {
        radius: body.radius,
        speed: body.speed,
        jump_height: body.jump_height,
        step_height: body.step_height,
        max_drop: body.max_drop.unwrap_or(f32::INFINITY),
        climbs: body.climbs,
        opens_doors: body.opens_doors,
        gravity,
        dt: bodies.dt(),
    }
}

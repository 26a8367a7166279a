//! What the side view keeps for each body.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::journey::{Journey, Passage};
use super::platform::WalkRange;
use crate::map::Grid;
use crate::math::{Rect, Vec2};
use crate::motion::bodies::store::Bodies;
use crate::motion::definition::BodyDef;
use crate::motion::order::Order;
use crate::motion::slot::{Identity, Slot};
use crate::nav::platforms::{Build, Tiles};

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
    /// Whether it has an `acceleration`.
    pub has_momentum: bool,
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
    /// Around its latest flight.
    pub flight: Rect,
    /// While it drops straight down, the y at which it will land, and the map's revision then.
    pub floor: Option<(f32, u64)>,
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
    /// The flight, the climb or the link that it is in.
    pub fn passage(&self) -> Option<&Passage> {
        self.journey.as_ref()?.passage.as_ref()
    }

    /// Whether it is in flight and may move sideways, rather than dropping straight down.
    pub fn drifts(&self) -> bool {
        let is_steered = self.leaves_ledges || self.walk_range.is_some() || self.journey.is_some();
        self.in_air && (is_steered || self.has_momentum || self.ground != GroundState::Air)
    }
}

/// The grid as a body meets it.
#[inline]
pub(super) fn tiles_of<'a>(bodies: &Bodies, slot: Slot, grid: &'a Grid) -> Tiles<'a> {
    Tiles { grid, terrain: bodies.definition(slot).terrain }
}

/// Whether a body's order takes it over ledges, if it has no route.
pub(super) fn leaves_ledges_unplanned(bodies: &Bodies, slot: Slot) -> bool {
    match bodies.order(slot) {
        Order::GoTo { .. } => bodies.definition(slot).player,
        order => matches!(order, Order::Move { .. }),
    }
}

impl BodyDef {
    /// What decides its moves under some gravity, with ticks of `dt` seconds.
    pub fn build(&self, gravity: f32, dt: f32) -> Build {
        Build {
            radius: self.radius,
            speed: self.speed,
            acceleration: self.acceleration,
            jump_height: self.jump_height,
            step_height: self.step_height,
            max_drop: self.max_drop.unwrap_or(f32::INFINITY),
            climbs: self.climbs,
            opens_doors: self.opens_doors,
            terrain: self.terrain,
            gravity,
            dt,
        }
    }
}

//! What a body keeps about the walk that it is on.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::headway::{FlockGoal, Headway};
use super::route::Route;
use crate::math::Vec2;
use crate::motion::crossing::Crossing;
use crate::motion::order::Status;
use crate::motion::slot::Identity;
use crate::nav::Itinerary;

/// What a body wants of the planner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum PathRequest {
    Route,
    /// A route in place of one that no longer serves, which scripts hear of.
    Reroute,
    /// A route round the bodies that hold it up, if there is one.
    Detour,
    /// A place out of this body's way.
    Refuge(Identity),
}

/// What a body does for the sake of others, in place of its order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Diversion {
    /// It shuffles out of the way.
    Yield,
    /// It walks to a refuge, and waits there until this body has passed.
    Shelter(Identity),
    /// It steps back from a jam.
    BackOff,
    /// It walks back to its [post](PathState::post).
    Return,
    /// It goes from place to place by a joint plan.
    Joint,
}

/// A walker's place in the queue for a narrow passage.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct LaneWait {
    /// Where the passage starts. The walker steps aside to wait, so its route may now miss this.
    pub section: Crossing,
    /// The tick at which it began to wait.
    pub since: u32,
}

/// How long a body has been held up. It is kept up to date only while the body needs review.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Patience {
    /// The tick of the last review, and where the body was.
    pub seen_at: u32,
    pub seen: Vec2,
    /// Pixels gained along its heading since it last made progress, and the tick of that.
    pub credit: f32,
    pub stepped_at: u32,
    /// The least distance that has been left to go, and the tick of that.
    pub best: f32,
    pub gained_at: u32,
    /// How often it has taken another route, and set off back to its post.
    pub detours: u8,
    pub returns: u8,
    /// Its last search for another route found none past a fixed body.
    pub is_plugged: bool,
    pub headway: Headway,
}

/// The part of a body that is read only at its periodic update, or when its order changes.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct PathState {
    pub route: Route,
    /// How far short of the route's end it stops.
    pub final_stop: f32,
    /// Where the target of its order was when it last planned, and the tick of that.
    pub planned_target: Vec2,
    pub planned_at: u32,
    /// It stands here for that target, and others with the same one arrive by touching it.
    pub settled: bool,
    /// The route bends round something that is not on the map, so it takes no short cuts.
    pub keeps_corners: bool,
    /// It chases in a straight line, so its waypoint moves with its quarry.
    pub homing: bool,
    /// It has set off straight for its goal while it waits for a route.
    pub walks_without_path: bool,
    /// The tick at which its claim on the passage ahead lapses.
    pub lane_until: u32,
    pub lane_wait: Option<Box<LaneWait>>,
    pub request: Option<PathRequest>,
    /// It is in the planner's queue, even if it has since withdrawn its request.
    pub queued: bool,
    /// No field could be shared for this request, so none is tried again.
    pub plans_alone: bool,
    /// The rest of the last way that it was given in stretches. It outlasts the route, so that a
    /// walker which plans again keeps to the same way.
    pub itinerary: Option<Arc<Itinerary>>,
    /// With the tick at which it began.
    pub diversion: Option<(Diversion, u32)>,
    /// Where it stood before it gave way, and its status there.
    pub post: Option<Vec2>,
    pub status_at_post: Status,
    pub patience: Patience,
    /// While a flock steers it.
    pub flock_goal: Option<FlockGoal>,
}

impl PathState {
    #[inline]
    pub fn diversion(&self) -> Option<Diversion> {
        self.diversion.map(|(diversion, _)| diversion)
    }

    /// Whether a joint plan moves the body.
    pub fn is_in_plan(&self) -> bool {
        self.diversion() == Some(Diversion::Joint)
    }

    /// Whether a loaded state can be run.
    pub fn is_valid(&self, is_usable: impl Fn(Vec2) -> bool) -> bool {
        let ends = self.route.segments().iter().map(|segment| segment.end);
        ends.chain(self.post).chain([self.planned_target]).all(is_usable)
            && (0.0..f32::MAX).contains(&self.final_stop)
    }
}

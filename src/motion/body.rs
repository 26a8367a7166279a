//! One body's state, split by how often it is touched.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::identity::Identity;
use super::lanes::Turn;
use super::rank::Rank;
use super::tuning::{CUSHION, MAX_SIGHT, SIGHT_TIME, STANDING_SIGHT};
use super::{BodyDef, Order, Slot, Status, Target};
use crate::math::Vec2;

/// No turn, as a cosine and a sine.
pub(super) const STRAIGHT: Vec2 = Vec2::new(1.0, 0.0);

/// `f32::min` and `f32::max`, without the care for NaN that makes them slow.
#[inline]
pub(super) fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline]
pub(super) fn most(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// How a body's wish is found. The order matters: later ones are more active.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Gait {
    /// The slot is free.
    Absent,
    /// It stands, and costs next to nothing.
    Rest,
    /// It wants to go nowhere, but may have to make room.
    Hold,
    /// It waits to walk to `aim`, and may step back meanwhile.
    Wait,
    /// `aim` is a velocity, obeyed at once and with no looking ahead.
    Direct,
    /// `aim` is a velocity.
    Steer,
    /// `aim` is a point.
    Walk,
}

/// What every tick needs, in one cache line.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[repr(align(64))]
pub(super) struct Body {
    pub position: Vec2,
    pub velocity: Vec2,
    pub aim: Vec2,
    /// The way that it wants to go, or last did. A unit vector.
    pub heading: Vec2,
    /// Its turn off that heading to miss somebody, as a cosine and a sine. Short if it slows too.
    pub veer: Vec2,
    pub radius: f32,
    /// The most that it may move, in px/s. Zero at rest.
    pub speed: f32,
    /// How far short of `aim` it stops. While it waits, the speed at which it steps back.
    pub stop: f32,
    pub gait: Gait,
    pub status: Status,
    /// It is the player, or immovable.
    pub fixed: bool,
    /// It looks ahead.
    pub avoids: bool,
    /// Its velocity is easing back to its wish.
    pub ruffled: bool,
    /// Since the last look, it has pressed against a wall.
    pub scraped: bool,
    /// Since the last look, something has cost it much of its speed.
    pub held: bool,
    /// It wants to go where a neighbour is, so they must deal with each other in the next tick.
    pub pressed: bool,
    /// The rest say when the colder state matters. It is in trouble, or was lately:
    pub attend: bool,
    /// It has corners to turn or doors to open:
    pub routed: bool,
    /// It steers by [`Manner::guide`]:
    pub guided: bool,
    /// Its order or its stare names another body, or it stares at a point:
    pub watches: bool,
}

impl Body {
    pub fn new(position: Vec2, heading: Vec2, build: BodyDef) -> Self {
        Self {
            position,
            velocity: Vec2::ZERO,
            aim: position,
            heading,
            veer: STRAIGHT,
            radius: build.radius,
            speed: 0.0,
            stop: 0.0,
            held: false,
            pressed: false,
            gait: Gait::Rest,
            status: Status::Standing,
            fixed: build.player || build.immovable,
            avoids: build.avoid,
            ruffled: false,
            attend: false,
            scraped: false,
            routed: false,
            guided: false,
            watches: false,
        }
    }

    #[inline]
    pub fn is_present(&self) -> bool {
        self.gait != Gait::Absent
    }

    /// Whether it wants to go somewhere.
    #[inline]
    pub fn is_going(&self) -> bool {
        self.gait > Gait::Hold
    }

    /// Whether it has a point to get to, though it may be waiting just now.
    #[inline]
    pub fn is_walking(&self) -> bool {
        matches!(self.gait, Gait::Walk | Gait::Wait)
    }

    /// Whether a look may give it a veer.
    #[inline]
    pub fn looks(&self) -> bool {
        (self.gait >= Gait::Steer) & self.avoids
    }

    /// How far from its centre it can affect another body in the next `dt` seconds.
    #[inline]
    pub fn reach(&self, dt: f32) -> f32 {
        self.radius * (1.0 + CUSHION) + self.speed * dt
    }

    /// The speed that it would go at if it were alone.
    #[inline]
    pub fn pace(&self) -> f32 {
        if matches!(self.gait, Gait::Direct | Gait::Steer) {
            self.aim.dot(self.heading)
        } else {
            self.speed
        }
    }

    /// Two bodies are in sight when they are nearer than the sum of this. One that is held up has
    /// no use for far sight, which would be dear in a crush.
    #[inline]
    pub fn sight(&self) -> f32 {
        let far = most(
            least(self.speed * SIGHT_TIME, MAX_SIGHT * self.radius),
            least(self.radius, STANDING_SIGHT),
        );
        self.radius + far * f32::from(!self.held)
    }

    /// Points a walker's heading at its aim. Due at each look, and whenever either of them jumps.
    #[inline]
    pub fn face_aim(&mut self) {
        let to = self.aim - self.position;
        let distance = to.length();
        if self.gait == Gait::Walk && distance > 1e-6 {
            self.heading = to / distance;
        }
    }

    /// `direction`, turned by its veer.
    #[inline]
    pub fn veered(&self, direction: Vec2) -> Vec2 {
        direction * self.veer.x + direction.right() * self.veer.y
    }

    /// How far it has to go before it next stops or turns.
    #[inline]
    pub fn left(&self) -> f32 {
        if self.gait == Gait::Walk {
            self.position.distance(self.aim) - self.stop
        } else {
            f32::MAX
        }
    }

    /// The space between two bodies. Negative if they overlap.
    #[inline]
    pub fn gap(&self, other: &Self) -> f32 {
        self.position.distance(other.position) - (self.radius + other.radius)
    }
}

/// What other bodies read when they are close.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Manner {
    /// The velocity that it would have had if those who owe it room had made it.
    pub intent: Vec2,
    /// Each of these is the tick before which something holds. `intent` is up to date:
    pub intent_until: u32,
    /// It has its rank:
    pub rank_until: u32,
    /// It is making room for a body of higher rank:
    pub giving_until: u32,
    /// It overlaps somebody, or may:
    pub piled_until: u32,
    /// The tick at which it, or a body that it waits for, last got nearer to its goal.
    pub moved_at: u32,
    /// It, or the head of its queue, is up against somebody coming the other way:
    pub opposed_until: u32,
    pub rank: Rank,
    /// Since the last look, it has seen or touched a body that stands.
    pub met_stander: bool,
    /// It is beside others who have reached its goal, and finds its own way round them.
    pub gathers: bool,
    /// A point to steer by in place of its aim: its own side of a passage, or round a crowd.
    pub guide: Vec2,
    /// For a walker with corners ahead, the way to a point some steps along its route. Else zero.
    pub course: Vec2,
    /// Its queue is jammed, so its rank counts against those that go its way too.
    pub barges: bool,
    /// The bodies that it has bumped and not yet left. The smaller of a pair keeps the entry.
    pub touching: SmallVec<[Identity; 2]>,
}

/// Why a body is in the planner's queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Need {
    Route,
    /// A route in place of one that no longer serves, which scripts hear of.
    Reroute,
    /// A route round the bodies that hold it up, if there is one.
    Detour,
    /// A place out of another body's way.
    Refuge(Identity),
}

/// What a body does for the sake of others, in place of its order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Errand {
    /// It shuffles out of the way.
    Yield,
    /// It walks to a refuge, and waits there until this body has passed.
    Shelter(Identity),
    /// It steps back from a jam.
    BackOff,
    /// It walks back to its post.
    Return,
}

/// How long a body has been held up. It is kept only while [`Body::attend`] is set.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Patience {
    /// The tick of the last look, and where the body was.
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
}

/// What is read only at a look, or when the order changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Task {
    pub order: Order,
    pub build: BodyDef,
    pub face: Option<Target>,
    /// The points to walk after `aim`, last first.
    pub route: Vec<Vec2>,
    /// The length of the route beyond `aim`.
    pub beyond: f32,
    /// How far short of the route's last point it stops.
    pub stop: f32,
    /// Where its goal, quarry or threat was when it last planned, and when that was.
    pub goal: Vec2,
    pub planned_at: u32,
    /// It stands here for `goal`, and others with that goal arrive by touching it.
    pub settled: bool,
    /// The route bends round something that is not on the map, so it takes no short cuts.
    pub wary: bool,
    /// It chases in a straight line, so `aim` moves with its quarry.
    pub homing: bool,
    /// It has set off straight for its goal while it waits for a route.
    pub scouts: bool,
    /// The tick before which it holds the lane ahead.
    pub lane_until: u32,
    /// The lane that it waits for.
    pub turn: Option<Box<Turn>>,

    pub need: Option<Need>,
    pub queued: bool,
    /// With the tick at which it began.
    pub errand: Option<(Errand, u32)>,
    /// Where it stood before it gave way.
    pub post: Option<Vec2>,
    /// Its status there.
    pub rested: Status,
    pub patience: Patience,
}

impl Task {
    pub fn new(build: BodyDef) -> Self {
        Self {
            order: Order::Stand,
            build,
            face: None,
            route: Vec::new(),
            beyond: 0.0,
            goal: Vec2::ZERO,
            planned_at: 0,
            settled: false,
            wary: false,
            homing: false,
            scouts: false,
            lane_until: 0,
            stop: 0.0,
            rested: Status::Standing,
            turn: None,
            need: None,

            queued: false,
            errand: None,
            post: None,
            patience: Patience::default(),
        }
    }

    pub fn errand(&self) -> Option<Errand> {
        self.errand.map(|(errand, _)| errand)
    }

    /// Visits the bodies that its order and its stare name.
    pub fn each_named(&self, mut visit: impl FnMut(Slot)) {
        self.order.each_named(&mut visit);
        if let Some(Target::Body(m)) = self.face {
            visit(m);
        }
    }
}

//! What a body is, what it can be told to do, and what it reports back.

use serde::{Deserialize, Serialize};

use super::steering::Steering;
use crate::map::Cell;
use crate::math::{Digest, Vec2};

/// A body's handle. It is small, stable for the body's life, and reused after its removal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Mover(pub u32);

impl Mover {
    /// Its place in an array of bodies.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// What never changes about a body.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Build {
    pub radius: f32,
    /// The pace at which it steps aside, in px/s. Orders carry their own.
    pub speed: f32,
    /// Nothing pushes it, and it never steps aside. It still obeys its own orders.
    pub immovable: bool,
    /// Whether it turns off other bodies before it touches them.
    pub avoid: bool,
    pub opens_doors: bool,
    pub is_player: bool,
}

/// A fixed point, or wherever a body is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Target {
    Point(Vec2),
    Body(Mover),
}

impl Target {
    pub(super) fn fold(self, sum: Digest) -> Digest {
        match self {
            Self::Point(point) => sum.word(point.bits()),
            Self::Body(m) => sum.word(!u64::from(m.0)),
        }
    }
}

/// A standing order, carried out on every tick until it ends or is replaced.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum Order {
    #[default]
    Stand,
    /// Ends in one of `Arrived`, `Unreachable` and `Blocked`.
    GoTo { to: Vec2, reach: f32, speed: f32 },
    /// `reach` runs centre to centre, and 0 means until touching.
    Follow { who: Mover, reach: f32, speed: f32 },
    /// Runs by path until it is `distance` away.
    Flee { from: Target, distance: f32, speed: f32 },
    /// Backs off while it is nearer than `distance`.
    KeepAway { from: Target, distance: f32, speed: f32 },
    /// A held direction, as from a joystick.
    Move { velocity: Vec2 },
    /// A weighted combination of steering forces.
    Steer(Box<Steering>),
    /// In a side view, walks its platform from end to end.
    Pace { speed: f32 },
    /// A flock sets the wish with [`Motion::drive`](super::Motion::drive).
    Drive { speed: f32 },
}

impl Order {
    /// Whether what it asks for can change from tick to tick.
    pub(super) fn is_tracked(&self) -> bool {
        !matches!(self, Self::Stand | Self::GoTo { .. } | Self::Pace { .. } | Self::Drive { .. })
    }

    /// Whether it is content to stop short of its goal, or of touching its quarry.
    pub(super) fn has_reach(&self) -> bool {
        matches!(*self, Self::GoTo { reach, .. } | Self::Follow { reach, .. } if reach > 0.0)
    }

    pub(super) fn each_named(&self, mut visit: impl FnMut(Mover)) {
        match *self {
            Self::Follow { who, .. }
            | Self::Flee { from: Target::Body(who), .. }
            | Self::KeepAway { from: Target::Body(who), .. } => visit(who),
            Self::Steer(ref steering) => steering.targets().for_each(|target| {
                if let Target::Body(who) = target {
                    visit(who);
                }
            }),
            _ => {}
        }
    }

    pub(super) fn fold(&self, sum: Digest) -> Digest {
        let (kind, target, length, speed) = match *self {
            Self::Stand => return sum.word(0),
            Self::Steer(ref steering) => {
                return steering.targets().fold(sum.word(8), |sum, target| target.fold(sum));
            }
            Self::GoTo { to, reach, speed } => (1, Target::Point(to), reach, speed),
            Self::Follow { who, reach, speed } => (2, Target::Body(who), reach, speed),
            Self::Flee { from, distance, speed } => (3, from, distance, speed),
            Self::KeepAway { from, distance, speed } => (4, from, distance, speed),
            Self::Move { velocity } => (5, Target::Point(velocity), 0.0, 0.0),
            Self::Pace { speed } => (6, Target::Point(Vec2::ZERO), 0.0, speed),
            Self::Drive { speed } => (7, Target::Point(Vec2::ZERO), 0.0, speed),
        };
        target.fold(sum.word(kind)).word(Vec2::new(length, speed).bits())
    }
}

/// What a body is doing about its order, and so why it is not moving.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Status {
    /// It has no order, or its order needs no step just now.
    #[default]
    Standing,
    /// It is in the queue for a path.
    Planning,
    /// It is on its way.
    Walking,
    /// It is waiting its turn.
    Waiting,
    /// Other bodies hold it up, and it keeps trying.
    Stuck,
    /// It is making room for another body, or returning from that.
    GivingWay,
    /// Its last walk reached the goal.
    Arrived,
    /// There is no path to the goal.
    Unreachable,
    /// Its last walk was given up, because bodies held it up for too long.
    Blocked,
    /// In a side view, it is in the air.
    Falling,
}

impl Status {
    /// The name that scripts see, such as `giving_way`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Standing => "standing",
            Self::Planning => "planning",
            Self::Walking => "walking",
            Self::Waiting => "waiting",
            Self::Stuck => "stuck",
            Self::GivingWay => "giving_way",
            Self::Arrived => "arrived",
            Self::Unreachable => "unreachable",
            Self::Blocked => "blocked",
            Self::Falling => "falling",
        }
    }
}

/// Something that happened to a body during a tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum MotionEvent {
    Arrived(Mover),
    Unreachable(Mover),
    Blocked(Mover),
    /// Once for each party and contact.
    Bumped {
        who: Mover,
        other: Mover,
    },
    /// A walk under way got a new path, `length` px long.
    Repathed {
        who: Mover,
        length: f32,
    },
    DoorOpened {
        who: Mover,
        cell: Cell,
    },
    /// It left the map, and the caller removes it.
    Fell(Mover),
}

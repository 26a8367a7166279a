//! What a body can be told to do, and what it reports back.

use serde::{Deserialize, Serialize};

use super::argument::{Argument, Arguments, OrderField, Target};
use super::slot::Slot;
use super::steering::Steering;
use crate::map::{Cell, Link};
use crate::math::{Digest, Vec2};
use crate::nav::platforms::NoWay;

/// Declares each order with the name by which scripts and saves know it, and its fields.
macro_rules! orders {
    ($($(#[$doc:meta])* $variant:ident = $name:literal { $($field:ident: $type:ty),* })*) => {
        /// A standing order, carried out on every tick until it ends or is replaced.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        pub(crate) enum Order {
            #[default]
            Stand,
            $($(#[$doc])* $variant { $($field: $type),* },)*
        }

        impl Order {
            /// `None` for standing.
            pub fn name(&self) -> Option<&'static str> {
                match self {
                    Self::Stand => None,
                    $(Self::$variant { .. } => Some($name),)*
                }
            }

            #[inline]
            pub fn each_argument(&self, mut put: impl FnMut(&'static str, Argument)) {
                match self {
                    Self::Stand => {}
                    $(Self::$variant { $($field),* } => { $($field.write(stringify!($field), &mut put);)* })*
                }
            }

            /// The order that gave this name and these arguments. `None` if one is missing.
            pub fn from_arguments(name: &str, get: &Arguments<'_>) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant { $($field: OrderField::read(stringify!($field), get)?),* }),)*
                    _ => None,
                }
            }
        }
    };
}

orders! {
    /// Ends in one of `Arrived`, `Unreachable` and `Blocked`.
    GoTo = "go_to" { to: Vec2, reach: f32, speed: f32, nearest: bool }
    /// `reach` runs centre to centre, and 0 means until touching.
    Follow = "follow" { who: Slot, reach: f32, speed: f32, nearest: bool }
    /// Runs by path until it is `distance` away.
    Flee = "flee_from" { from: Target, distance: f32, speed: f32 }
    /// Backs off while it is nearer than `distance`.
    KeepAway = "keep_away" { from: Target, distance: f32, speed: f32 }
    /// A held direction, as from a joystick.
    Move = "move" { velocity: Vec2 }
    /// A weighted combination of steering forces.
    Steer = "steer" { steering: Box<Steering> }
    /// In a side view, walks its platform from end to end.
    Pace = "pace" { speed: f32 }
    /// A flock sets its desired velocity with `Motion::drive`.
    Drive = "flock" { speed: f32 }
}

/// What an order that is walked by a route asks of that route.
#[derive(Clone, Copy)]
pub(super) struct Travel {
    /// `None` if the planner chooses where to go.
    pub to: Option<Target>,
    pub reach: f32,
    pub speed: f32,
}

impl Order {
    /// `None` for an order that needs no route.
    #[inline]
    pub(super) fn travel(&self) -> Option<Travel> {
        let (to, reach, speed) = match *self {
            Self::GoTo { to, reach, speed, .. } => (Some(Target::Point(to)), reach, speed),
            Self::Follow { who, reach, speed, .. } => (Some(Target::Body(who)), reach, speed),
            Self::Flee { speed, .. } => (None, 0.0, speed),
            Self::Stand
            | Self::KeepAway { .. }
            | Self::Move { .. }
            | Self::Steer { .. }
            | Self::Pace { .. }
            | Self::Drive { .. } => return None,
        };
        Some(Travel { to, reach, speed })
    }

    /// Whether, with no way to its goal, it goes as near as it can.
    pub(super) fn takes_nearest(&self) -> bool {
        matches!(self, Self::GoTo { nearest: true, .. } | Self::Follow { nearest: true, .. })
    }

    /// Whether it is content to stop short of its goal, or of touching its quarry.
    #[inline]
    pub(super) fn has_reach(&self) -> bool {
        self.travel().is_some_and(|travel| travel.reach > 0.0)
    }

    /// The same order with another `speed`, if it has that argument.
    pub fn at_speed(&self, speed: f32) -> Self {
        let argument = |wanted: &str| {
            let mut found = None;
            self.each_argument(|key, argument| {
                found = found.or((key == wanted).then_some(argument))
            });
            found.map(|it| if wanted == "speed" { Argument::Number(speed) } else { it })
        };
        self.name()
            .and_then(|name| Self::from_arguments(name, &argument))
            .unwrap_or_else(|| self.clone())
    }

    /// Visits the bodies among its arguments.
    pub(super) fn each_named(&self, mut visit: impl FnMut(Slot)) {
        self.each_argument(|_, argument| {
            if let Argument::Target(Target::Body(who)) = argument {
                visit(who);
            }
        });
    }

    /// Adds its name and its arguments to a hash.
    pub(super) fn fold(&self, sum: Digest) -> Digest {
        let word = |name: &str| {
            name.bytes().fold(0, |word: u64, byte| word.rotate_left(8) ^ u64::from(byte))
        };
        let mut sum = sum.word(self.name().map_or(0, word));
        self.each_argument(|key, argument| {
            sum = match argument {
                Argument::Number(number) => sum.word(word(key) ^ u64::from(number.to_bits())),
                Argument::Target(target) => target.fold(sum.word(word(key))),
            };
        });
        sum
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
    /// It is beyond the scenario's `sleep_distance`.
    Asleep,
    /// An error in its script has stopped it.
    Frozen,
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
            Self::Asleep => "asleep",
            Self::Frozen => "frozen",
        }
    }
}

/// Something that happened to a body during a tick.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum MotionEvent {
    Arrived(Slot),
    Unreachable(Slot),
    Blocked(Slot),
    /// Once for each party and contact.
    Bumped {
        who: Slot,
        other: Slot,
    },
    /// A walk under way got a new path, `length` px long.
    Repathed {
        who: Slot,
        length: f32,
    },
    DoorOpened {
        who: Slot,
        cell: Cell,
    },
    /// It has entered a link or come out of it. The link's ends are in the order of travel.
    Link {
        who: Slot,
        link: Link,
        has_left: bool,
    },
    /// A held direction or a push has taken it into a wall, which it touches `at` this point.
    HitWall {
        who: Slot,
        at: Vec2,
    },
    /// It left the map, and the caller removes it.
    Fell(Slot),
    Jumped {
        who: Slot,
        at: Vec2,
    },
    /// `speed` is downwards, in px/s.
    Landed {
        who: Slot,
        at: Vec2,
        speed: f32,
    },
    /// As `Unreachable`, from a search across platforms.
    NoWay {
        who: Slot,
        why: NoWay,
    },
}

impl MotionEvent {
    /// The bodies that it is about. One that is alone comes twice.
    pub(super) fn named(&self) -> [Slot; 2] {
        match *self {
            Self::Bumped { who, other } => [who, other],
            Self::Arrived(who)
            | Self::Unreachable(who)
            | Self::Blocked(who)
            | Self::Fell(who)
            | Self::Link { who, .. }
            | Self::Jumped { who, .. }
            | Self::Landed { who, .. }
            | Self::NoWay { who, .. }
            | Self::Repathed { who, .. }
            | Self::HitWall { who, .. }
            | Self::DoorOpened { who, .. } => [who; 2],
        }
    }
}

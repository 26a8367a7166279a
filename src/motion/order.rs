//! What a body is, what it can be told to do, and what it reports back.

use serde::{Deserialize, Serialize};

use super::steering::Steering;
use crate::map::Cell;
use crate::math::{Digest, Vec2};

/// A body's handle. It is small, stable for the body's life, and reused after its removal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Slot(pub u32);

impl Slot {
    /// Its place in an array of bodies.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A fixed point, or wherever a body is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Target {
    Point(Vec2),
    Body(Slot),
}

impl Target {
    pub(super) fn fold(self, sum: Digest) -> Digest {
        match self {
            Self::Point(point) => sum.word(point.bits()),
            Self::Body(m) => sum.word(!u64::from(m.0)),
        }
    }
}

/// An order's argument, in the form in which orders are stored and shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Argument {
    Number(f32),
    Target(Target),
}

/// Looks an argument up by its name.
pub(crate) type Arguments<'a> = dyn Fn(&str) -> Option<Argument> + 'a;

/// A type that an order's field can have.
pub(super) trait OrderField: Sized {
    fn write(&self, key: &'static str, put: &mut impl FnMut(&'static str, Argument));
    fn read(key: &str, get: &Arguments<'_>) -> Option<Self>;
}

/// For the types that are one argument: each with the pattern that holds its `value`.
macro_rules! order_fields {
    ($value:ident: $($type:ty => [$($argument:tt)*],)*) => {$(
        impl OrderField for $type {
            #[inline]
            fn write(&self, key: &'static str, put: &mut impl FnMut(&'static str, Argument)) {
                let $value = *self;
                put(key, $($argument)*);
            }

            fn read(key: &str, get: &Arguments<'_>) -> Option<Self> {
                if let Some($($argument)*) = get(key) { Some($value) } else { None }
            }
        }
    )*};
}
order_fields! { value:
    f32 => [Argument::Number(value)],
    Target => [Argument::Target(value)],
    Vec2 => [Argument::Target(Target::Point(value))],
    Slot => [Argument::Target(Target::Body(value))],
}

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
    GoTo = "go_to" { to: Vec2, reach: f32, speed: f32 }
    /// `reach` runs centre to centre, and 0 means until touching.
    Follow = "follow" { who: Slot, reach: f32, speed: f32 }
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
    /// A flock sets its desired velocity with [`Motion::drive`](super::Motion::drive).
    Drive = "flock" { speed: f32 }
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

    pub(super) fn each_named(&self, mut visit: impl FnMut(Slot)) {
        match *self {
            Self::Follow { who, .. }
            | Self::Flee { from: Target::Body(who), .. }
            | Self::KeepAway { from: Target::Body(who), .. } => visit(who),
            Self::Steer { ref steering } => steering.targets().for_each(|target| {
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
            Self::Steer { ref steering } => {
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
    /// It left the map, and the caller removes it.
    Fell(Slot),
}

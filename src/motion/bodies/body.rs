//! The part of a body that every tick reads.

use serde::{Deserialize, Serialize};

use crate::math::Vec2;
use crate::motion::definition::{BodyDef, MoveMode};
use crate::motion::order::Status;
use crate::motion::tuning::{
    AVOIDANCE_INTERVAL, AVOIDANCE_TIME, CUSHION, MAX_AVOIDANCE_RANGE, STANDING_AVOIDANCE_RANGE,
};

/// The fraction of its speed by which an easing velocity may be off before it snaps to the desired
/// velocity.
const SETTLED: f32 = 0.02;

/// No turn, as a cosine and a sine.
pub(crate) const STRAIGHT: Vec2 = Vec2::new(1.0, 0.0);

/// `f32::min` and `f32::max`, without the care for NaN that makes them slow.
#[inline]
pub(crate) fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline]
pub(crate) fn most(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// What drives a body just now. The order matters: later ones are more active.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Locomotion {
    /// The slot is free.
    Absent,
    /// The side view moves it. To top-down bodies it is an obstacle that never makes room.
    SideView,
    /// It stands, and costs next to nothing.
    Rest,
    /// It wants to go nowhere, but may have to make room.
    Hold,
    /// It waits to walk to its waypoint, and may step back meanwhile.
    Wait,
    /// It holds a velocity, at once and with no avoidance.
    Direct,
    /// It holds a velocity, as far as avoidance allows.
    Steer,
    /// It walks to its waypoint.
    Walk,
}

/// What every tick needs, in one cache line.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[repr(align(64))]
pub(crate) struct Body {
    pub position: Vec2,
    pub velocity: Vec2,
    /// The waypoint or the held velocity, by its locomotion. They share a field to fit the line.
    command: Vec2,
    /// The way that it wants to go, or last did. A unit vector.
    pub heading: Vec2,
    /// Its turn off that heading to miss somebody, as a cosine and a sine. Short if it slows too.
    pub veer: Vec2,
    pub radius: f32,
    /// The most that it may move, in px/s. Zero at rest.
    pub speed: f32,
    /// The stop distance, or while it waits, the speed at which it steps back. Shared likewise.
    command_limit: f32,
    pub locomotion: Locomotion,
    pub status: Status,
    /// It never makes room: it is the player, immovable, or in the side view.
    pub fixed: bool,
    /// It takes part in avoidance.
    pub avoids: bool,
    /// Its velocity is easing back to its desired velocity.
    pub easing: bool,
    /// Since its last review, it has pressed against a wall.
    pub scraped: bool,
    /// Since the last avoidance pass, something has cost it much of its speed.
    pub held: bool,
    /// It wants to go where a neighbour is, so they must deal with each other in the next tick.
    pub pressed: bool,
    /// It is held up, touches a body or is on a diversion, or was lately, so its periodic update
    /// reviews its progress. Like the flags below, this saves reading the colder arrays.
    pub needs_review: bool,
    /// It has corners to turn or doors to open.
    pub routed: bool,
    /// It steers by the `guide` of its avoidance state.
    pub guided: bool,
    /// It has a facing target, or its order names a body.
    pub watches: bool,
}

const _: () = assert!(size_of::<Body>() == 64);

impl Body {
    /// It has yet to be [defined](Self::define).
    pub fn new(position: Vec2, mode: MoveMode) -> Self {
        Self {
            position,
            velocity: Vec2::ZERO,
            command: position,
            heading: STRAIGHT,
            veer: STRAIGHT,
            radius: 0.0,
            speed: 0.0,
            command_limit: 0.0,
            held: false,
            pressed: false,
            locomotion: match mode {
                MoveMode::TopDown => Locomotion::Rest,
                MoveMode::SideView => Locomotion::SideView,
            },
            status: Status::Standing,
            fixed: false,
            avoids: false,
            easing: false,
            needs_review: false,
            scraped: false,
            routed: false,
            guided: false,
            watches: false,
        }
    }

    /// Takes its copies of the keys that every tick reads.
    pub fn define(&mut self, definition: &BodyDef) {
        self.radius = definition.radius;
        self.fixed = definition.player || definition.immovable || self.mode() == MoveMode::SideView;
        self.avoids = definition.avoid && definition.solid;
    }

    /// Whether a loaded body can be run.
    pub fn is_valid(&self, is_usable: impl Fn(Vec2) -> bool) -> bool {
        [self.position, self.velocity, self.command, self.heading, self.veer]
            .into_iter()
            .all(is_usable)
            && self.radius > 0.0
            && [self.speed, self.command_limit]
                .iter()
                .all(|number| (0.0..f32::MAX).contains(number))
    }

    #[inline]
    pub fn mode(&self) -> MoveMode {
        if self.locomotion == Locomotion::SideView { MoveMode::SideView } else { MoveMode::TopDown }
    }

    /// The point that it walks to next, if it [is walking](Self::is_walking).
    #[inline]
    pub fn waypoint(&self) -> Vec2 {
        self.command
    }

    #[inline]
    pub fn set_waypoint(&mut self, point: Vec2) {
        self.command = point;
    }

    /// What it was told, if its locomotion is `Direct` or `Steer`.
    #[inline]
    pub fn held_velocity(&self) -> Vec2 {
        self.command
    }

    #[inline]
    pub fn set_held_velocity(&mut self, velocity: Vec2) {
        self.command = velocity;
    }

    /// How far short of its waypoint it stops, if its locomotion is `Walk`.
    #[inline]
    pub fn stop_distance(&self) -> f32 {
        self.command_limit
    }

    #[inline]
    pub fn set_stop_distance(&mut self, distance: f32) {
        self.command_limit = distance;
    }

    /// How fast it steps back, if its locomotion is `Wait`.
    #[inline]
    fn retreat_speed(&self) -> f32 {
        self.command_limit
    }

    pub fn set_retreat_speed(&mut self, speed: f32) {
        self.command_limit = speed;
    }

    #[inline]
    pub fn is_present(&self) -> bool {
        self.locomotion != Locomotion::Absent
    }

    /// Whether it wants to go somewhere.
    #[inline]
    pub fn is_going(&self) -> bool {
        self.locomotion > Locomotion::Hold
    }

    /// Whether it has a point to get to, though it may be waiting just now.
    #[inline]
    pub fn is_walking(&self) -> bool {
        matches!(self.locomotion, Locomotion::Walk | Locomotion::Wait)
    }

    /// Whether an avoidance pass may give it a veer.
    #[inline]
    pub fn is_avoiding(&self) -> bool {
        (self.locomotion >= Locomotion::Steer) & self.avoids
    }

    /// How far from its centre it can affect another body in the next `dt` seconds.
    #[inline]
    pub fn contact_range(&self, dt: f32) -> f32 {
        self.radius * (1.0 + CUSHION) + self.speed * dt
    }

    /// The speed that it would go at if it were alone.
    #[inline]
    pub fn desired_speed(&self) -> f32 {
        if matches!(self.locomotion, Locomotion::Direct | Locomotion::Steer) {
            self.held_velocity().dot(self.heading)
        } else {
            self.speed
        }
    }

    /// Two bodies avoid each other when they are nearer than the sum of this. It is short for one
    /// that is held up, or a dense crowd would have too many pairs.
    #[inline]
    pub fn avoidance_range(&self) -> f32 {
        let far = most(
            least(self.speed * AVOIDANCE_TIME, MAX_AVOIDANCE_RANGE * self.radius),
            least(self.radius, STANDING_AVOIDANCE_RANGE),
        );
        self.radius + far * f32::from(!self.held)
    }

    /// Points a walker's heading at its waypoint. Due at each avoidance pass, and whenever either
    /// of them jumps.
    #[inline]
    pub fn face_waypoint(&mut self) {
        let to = self.waypoint() - self.position;
        let distance = to.length();
        if self.locomotion == Locomotion::Walk && distance > 1e-6 {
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
    pub fn distance_left(&self) -> f32 {
        if self.locomotion == Locomotion::Walk {
            self.position.distance(self.waypoint()) - self.stop_distance()
        } else {
            f32::MAX
        }
    }

    /// The space between two bodies. Negative if they overlap.
    #[inline]
    pub fn gap(&self, other: &Self) -> f32 {
        self.position.distance(other.position) - (self.radius + other.radius)
    }

    /// The desired velocity of a walker that is far from its waypoint. The heading of the last
    /// avoidance pass will do for that, which saves a square root.
    #[inline(always)]
    pub fn cruising_velocity(&self, dt: f32) -> Option<Vec2> {
        let near = self.stop_distance() + self.speed * (dt + 2.0 * AVOIDANCE_INTERVAL);
        let is_far = self.locomotion == Locomotion::Walk
            && self.position.distance_squared(self.waypoint()) > near * near;
        is_far.then(|| self.veered(self.heading) * self.speed)
    }

    /// The velocity that its locomotion asks for over `dt`, and whether that takes it to its
    /// waypoint.
    #[inline(always)]
    pub fn desired_velocity(&mut self, dt: f32) -> (Vec2, bool) {
        match self.locomotion {
            Locomotion::Walk => {
                self.face_waypoint();
                let left = self.distance_left();
                if left > self.speed * dt {
                    return (self.veered(self.heading) * self.speed, false);
                }
                (self.heading * (left.max(0.0) / dt), true)
            }
            Locomotion::Steer | Locomotion::Direct => (self.veered(self.held_velocity()), false),
            Locomotion::Wait => (self.heading * -self.retreat_speed(), false),
            Locomotion::Absent | Locomotion::SideView | Locomotion::Rest | Locomotion::Hold => {
                (Vec2::ZERO, false)
            }
        }
    }

    /// A velocity part of the way from the last one to `desired`, or all the way unless it is
    /// `easing`.
    #[inline(always)]
    pub fn ease(&mut self, desired: Vec2, lag: f32) -> Vec2 {
        let (behind, near) = (self.velocity - desired, SETTLED * self.speed);
        let lag = lag * f32::from(self.easing);
        self.easing &= behind.length_squared() > near * near;
        desired + behind * lag
    }

    /// Moves for `dt` with nothing in its way. It does not ease down from above its `speed`, by
    /// which the broad phase and the gaps to the walls are kept.
    #[inline(always)]
    pub fn step_freely(&mut self, desired: Vec2, dt: f32, lag: f32) {
        self.velocity = self.ease(desired, lag);
        if self.velocity.length_squared() > 1.0001 * self.speed * self.speed {
            self.velocity = self.velocity.capped(self.speed);
        }
        self.position += self.velocity * dt;
    }
}

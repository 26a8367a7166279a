//! Every body's state, in arrays indexed by [`Mover`].

use serde::{Deserialize, Serialize};

use super::{Build, MotionEvent, Mover, Order, Status, Target};
use crate::math::Vec2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Body {
    pub alive: bool,
    pub position: Vec2,
    pub previous: Vec2,
    pub velocity: Vec2,
    pub facing: Vec2,
    pub wish: Vec2,
    pub build: Build,
    pub order: Order,
    pub status: Status,
    pub face: Option<Target>,
}

/// The bodies, and what the top-down and the side view both do with them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Bodies {
    pub all: Vec<Body>,
    pub free: Vec<Mover>,
    pub events: Vec<MotionEvent>,
    /// Seconds in a tick.
    pub dt: f32,
}

impl Bodies {
    /// Every handle that has ever been in use, so that a loop can change the bodies.
    pub fn slots(&self) -> impl Iterator<Item = Mover> + use<> {
        (0..self.all.len() as u32).map(Mover)
    }

    pub fn is_alive(&self, m: Mover) -> bool {
        self.all[m.index()].alive
    }

    pub fn position(&self, m: Mover) -> Vec2 {
        self.all[m.index()].position
    }

    pub fn velocity(&self, m: Mover) -> Vec2 {
        self.all[m.index()].velocity
    }

    pub fn facing(&self, m: Mover) -> Vec2 {
        self.all[m.index()].facing
    }

    pub fn build(&self, m: Mover) -> Build {
        self.all[m.index()].build
    }

    pub fn order(&self, m: Mover) -> &Order {
        &self.all[m.index()].order
    }

    pub fn status(&self, m: Mover) -> Status {
        self.all[m.index()].status
    }

    /// What [`Order::Drive`] was last told.
    pub fn driven(&self, m: Mover) -> Vec2 {
        self.all[m.index()].wish
    }

    pub fn locate(&self, target: Target) -> Vec2 {
        match target {
            Target::Point(point) => point,
            Target::Body(m) => self.position(m),
        }
    }

    /// Moves a body with no regard for walls or others. [`Bodies::nearby`] stays exact.
    pub fn place(&mut self, m: Mover, at: Vec2) {
        self.all[m.index()].position = at;
    }

    pub fn set_velocity(&mut self, m: Mover, velocity: Vec2) {
        self.all[m.index()].velocity = velocity;
    }

    pub fn set_facing(&mut self, m: Mover, facing: Vec2) {
        self.all[m.index()].facing = facing;
    }

    pub fn set_status(&mut self, m: Mover, status: Status) {
        self.all[m.index()].status = status;
    }

    pub fn emit(&mut self, event: MotionEvent) {
        self.events.push(event);
    }

    /// Ends an order with `Arrived`, `Unreachable` or `Blocked`, and reports it.
    pub fn finish(&mut self, m: Mover, ending: Status) {
        self.all[m.index()].order = Order::Stand;
        self.set_status(m, ending);
        self.emit(match ending {
            Status::Arrived => MotionEvent::Arrived(m),
            Status::Blocked => MotionEvent::Blocked(m),
            _ => MotionEvent::Unreachable(m),
        });
    }

    /// Visits the bodies whose centres are within `range`, in an order that a save preserves.
    pub fn nearby(&self, at: Vec2, range: f32, mut visit: impl FnMut(Mover, Vec2)) {
        for m in self.slots().filter(|&m| self.is_alive(m)) {
            if self.position(m).distance_squared(at) <= range * range {
                visit(m, self.position(m));
            }
        }
    }

    pub fn largest_radius(&self) -> f32 {
        self.all.iter().filter(|b| b.alive).map(|b| b.build.radius).fold(0.0, f32::max)
    }
}

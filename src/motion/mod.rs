//! Steering, circle collision, crowd flow and gravity: from a standing order to a new position.

mod bodies;
mod order;
mod side;
pub mod steering;

use serde::{Deserialize, Serialize};

use self::bodies::{Bodies, Body};
pub use self::order::Status;
pub(crate) use self::order::{Build, MotionEvent, Mover, Order, Target};
use self::side::Side;
use crate::map::{Cell, Grid};
use crate::math::{Digest, Vec2};
use crate::nav::NavGrid;
use crate::source::Result;
use crate::value::Problem;

/// Every body's position and order. Serialising it keeps the exact state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Motion {
    bodies: Bodies,
    side: Option<Side>,
}

impl Motion {
    pub fn new(tick_rate: u32, gravity: Option<f32>, _grid: &Grid) -> Self {
        Self {
            bodies: Bodies { dt: 1.0 / tick_rate as f32, ..Bodies::default() },
            side: gravity.map(Side::new),
        }
    }

    pub fn restore(&mut self, _nav: &mut NavGrid) -> Result<()> {
        if self.side.as_ref().is_some_and(|side| !side.fits(&self.bodies)) {
            return Err(Problem::new("the saved movement state is damaged").into());
        }
        Ok(())
    }

    pub fn add(&mut self, at: Vec2, facing: Vec2, build: Build) -> Mover {
        let body = Body {
            alive: true,
            position: at,
            previous: at,
            velocity: Vec2::ZERO,
            facing,
            wish: Vec2::ZERO,
            build,
            order: Order::Stand,
            status: Status::Standing,
            face: None,
        };
        let m = self.bodies.free.pop().unwrap_or(Mover(self.bodies.all.len() as u32));
        match self.bodies.all.get_mut(m.index()) {
            Some(slot) => *slot = body,
            None => self.bodies.all.push(body),
        }
        if let Some(side) = &mut self.side {
            side.added(m);
        }
        m
    }

    pub fn remove(&mut self, m: Mover) {
        if let Some(side) = &mut self.side {
            side.removed(m);
        }
        self.bodies.all[m.index()].alive = false;
        self.bodies.free.push(m);
    }

    pub fn position(&self, m: Mover) -> Vec2 {
        self.bodies.position(m)
    }
    pub fn previous_position(&self, m: Mover) -> Vec2 {
        self.bodies.all[m.index()].previous
    }
    pub fn velocity(&self, m: Mover) -> Vec2 {
        self.bodies.velocity(m)
    }
    pub fn facing(&self, m: Mover) -> Vec2 {
        self.bodies.facing(m)
    }
    pub fn build(&self, m: Mover) -> Build {
        self.bodies.build(m)
    }
    pub fn order(&self, m: Mover) -> &Order {
        self.bodies.order(m)
    }
    pub fn status(&self, m: Mover) -> Status {
        self.bodies.status(m)
    }
    pub fn face_target(&self, m: Mover) -> Option<Target> {
        self.bodies.all[m.index()].face
    }
    pub fn path(&self, _m: Mover, _nav: &NavGrid) -> Vec<Vec2> {
        Vec::new()
    }

    pub fn set_order(&mut self, m: Mover, order: Order) {
        if *self.order(m) != order {
            self.bodies.all[m.index()].order = order;
            if let Some(side) = &mut self.side {
                side.ordered(m);
            }
        }
    }

    pub fn face(&mut self, m: Mover, target: Option<Target>) {
        self.bodies.all[m.index()].face = target;
    }
    pub fn set_facing(&mut self, m: Mover, facing: Vec2) {
        self.bodies.set_facing(m, facing);
    }
    pub fn set_velocity(&mut self, m: Mover, velocity: Vec2) {
        self.bodies.set_velocity(m, velocity);
    }
    pub fn drive(&mut self, m: Mover, wish: Vec2) {
        self.bodies.all[m.index()].wish = wish;
    }

    pub fn teleport(&mut self, m: Mover, to: Vec2, nav: &NavGrid) {
        match &mut self.side {
            Some(side) => side.teleport(&mut self.bodies, m, to, nav),
            None => self.bodies.place(m, to),
        }
    }

    pub fn report(&mut self, m: Mover, at: Vec2, _nav: &NavGrid) {
        self.bodies.place(m, at);
    }

    pub fn nudge(&mut self, m: Mover, by: Vec2, nav: &NavGrid) {
        if let Some(side) = &mut self.side {
            side.nudge(&mut self.bodies, m, by, nav);
        }
    }

    pub fn repath(&mut self, _m: Mover) {}

    pub fn jump(&mut self, m: Mover, speed: f32) {
        if let Some(side) = &mut self.side {
            side.jump(&mut self.bodies, m, speed);
        }
    }

    pub fn platform_ends(&self, m: Mover, nav: &NavGrid) -> Option<(Vec2, Vec2)> {
        self.side.as_ref()?.platform_ends(&self.bodies, m, nav)
    }

    pub fn tile_changed(&mut self, cell: Cell, nav: &NavGrid) {
        if let Some(side) = &mut self.side {
            side.tile_changed(&mut self.bodies, cell, nav);
        }
    }

    pub fn nearby(&self, at: Vec2, range: f32, visit: impl FnMut(Mover, Vec2)) {
        self.bodies.nearby(at, range, visit);
    }
    pub fn largest_radius(&self) -> f32 {
        self.bodies.largest_radius()
    }

    pub fn plan(&mut self, _nav: &mut NavGrid) {}

    pub fn steer(&mut self, nav: &mut NavGrid) {
        if let Some(side) = &mut self.side {
            side.steer(&mut self.bodies, nav);
        }
    }

    pub fn collide(&mut self, nav: &NavGrid) {
        for body in &mut self.bodies.all {
            body.previous = body.position;
        }
        if let Some(side) = &mut self.side {
            return side.collide(&mut self.bodies, nav);
        }
        for m in self.bodies.slots() {
            if let Order::GoTo { to, speed, .. } = *self.order(m) {
                let (at, stride) = (self.position(m), speed * self.bodies.dt);
                self.bodies.place(m, at + (to - at).capped(stride));
                if at.distance(to) <= stride {
                    self.bodies.finish(m, Status::Arrived);
                }
            }
        }
    }

    pub fn drain_events(&mut self) -> impl Iterator<Item = MotionEvent> {
        self.bodies.events.drain(..)
    }

    pub fn checksum(&self) -> u64 {
        self.bodies.all.iter().fold(Digest::default(), |sum, body| sum.word(body.position.bits())).0
    }
}

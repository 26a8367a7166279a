//! From a standing order to a new position: routes, steering, collision and gravity.
//!
//! Seen from above, a tick is [`crowd`]'s three steps. Seen from the side, it is [`side`]'s.

mod audit;
mod bodies;
mod body;
mod contact;
mod crowd;
mod definition;
mod detour;
mod errand;
mod escape;
mod flows;
mod gates;
mod gather;
mod identity;
mod index;
mod jostle;
mod lanes;
mod look;
mod order;
mod partition;
mod patience;
mod placing;
mod planes;
mod planner;
mod rank;
mod reach;
mod refuge;
mod route;
mod side;
mod skirt;
mod soundness;
pub mod steering;
mod stride;
#[cfg(test)]
mod tests;
mod track;
mod trail;
mod tuning;
mod walls;
mod watch;

use serde::{Deserialize, Serialize};

use self::bodies::Bodies;
use self::crowd::Crowd;
pub(crate) use self::definition::{BodyDef, MoveMode, SPEED};
pub use self::order::Status;
pub(crate) use self::order::{Argument, MotionEvent, Order, Slot, Target};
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
    crowd: Crowd,
    side: Option<Side>,
    /// The bodies that a host has moved since the last tick, with where they were.
    reported: Vec<(Slot, Vec2)>,
}

impl Motion {
    /// No bodies yet. With `gravity`, in px/s², it is a side view.
    pub fn new(tick_rate: u32, gravity: Option<f32>, grid: &Grid) -> Self {
        let bodies = Bodies::new(1.0 / tick_rate as f32);
        let side = gravity.map(|gravity| Side::new(gravity, grid));
        Self { bodies, crowd: Crowd::default(), side, reported: Vec::new() }
    }

    /// Checks a loaded state and rebuilds its caches. Nothing else may be called before it.
    pub fn restore(&mut self, nav: &mut NavGrid) -> Result<()> {
        let is_sound = self.bodies.is_sound(nav.grid())
            && self.reported.iter().all(|&(m, from)| self.contains(m) && from.is_finite())
            && self.side.as_ref().is_none_or(|side| side.fits(&self.bodies));
        if !is_sound {
            return Err(Problem::new("the saved movement state is damaged").into());
        }
        self.bodies.recover();
        Ok(())
    }

    /// Adds a standing body. If it overlaps others, they part over the next ticks.
    pub fn add(&mut self, at: Vec2, facing: Vec2, build: BodyDef, mode: MoveMode) -> Slot {
        debug_assert_eq!(mode, self.default_mode());
        let m = self.bodies.insert(at, facing, build);
        self.bodies.newcomers.push(self.bodies.identity(m));
        self.side.iter_mut().for_each(|side| side.added(&self.bodies, m));
        m
    }

    /// How a body moves unless it is told otherwise.
    pub fn default_mode(&self) -> MoveMode {
        if self.side.is_some() { MoveMode::SideView } else { MoveMode::TopDown }
    }

    pub fn mode(&self, _: Slot) -> MoveMode {
        self.default_mode()
    }

    /// The upward speed, in px/s, of a jump that rises by so many tiles.
    pub fn jump_speed(&self, tiles: f32, tile_height: f32) -> f32 {
        (2.0 * self.side.as_ref().map_or(0.0, Side::gravity) * tiles * tile_height).sqrt()
    }

    /// Where the bodies placed since the last tick are, latest first.
    pub fn newcomers(&self) -> impl Iterator<Item = Vec2> {
        let alive = self.bodies.newcomers.iter().rev().filter_map(|&it| self.bodies.find(it));
        alive.map(|m| self.position(m))
    }

    /// Removes a body, and ends the orders and stares that name it.
    pub fn remove(&mut self, m: Slot) {
        for watcher in self.bodies.watchers_of(m).collect::<Vec<_>>() {
            if self.face_target(watcher) == Some(Target::Body(m)) {
                self.face(watcher, None);
            }
            let mut is_named = false;
            self.order(watcher).each_named(|named| is_named |= named == m);
            let chased = matches!(self.order(watcher), Order::Follow { .. });
            if is_named {
                self.set_order(watcher, Order::Stand);
            }
            if is_named && chased && watcher != m {
                self.bodies.finish(watcher, Status::Unreachable);
            }
        }
        if let Some(side) = &mut self.side {
            side.removed(&self.bodies, m);
        }
        self.reported.retain(|&(who, _)| who != m);
        self.bodies.delete(m);
    }

    /// Whether `m` is a body that has not been removed.
    pub fn contains(&self, m: Slot) -> bool {
        self.bodies.is_alive(m)
    }

    #[inline]
    pub fn position(&self, m: Slot) -> Vec2 {
        self.bodies.position(m)
    }

    /// Where it was before the last tick.
    pub fn previous_position(&self, m: Slot) -> Vec2 {
        self.bodies.previous[m.index()]
    }

    pub fn velocity(&self, m: Slot) -> Vec2 {
        self.bodies.velocity(m)
    }

    /// A direction of any length but zero.
    #[inline]
    pub fn facing(&self, m: Slot) -> Vec2 {
        self.bodies.facing(m)
    }

    pub fn definition(&self, m: Slot) -> BodyDef {
        self.bodies.definition(m)
    }

    pub fn order(&self, m: Slot) -> &Order {
        self.bodies.order(m)
    }

    pub fn status(&self, m: Slot) -> Status {
        self.bodies.status(m)
    }

    pub fn face_target(&self, m: Slot) -> Option<Target> {
        self.bodies.task(m).face
    }

    /// The points that it has yet to walk.
    pub fn path(&self, m: Slot) -> Vec<Vec2> {
        self.bodies.way(m).skip(1).collect()
    }

    /// Repeating the current order changes nothing.
    pub fn set_order(&mut self, m: Slot, order: Order) {
        if *self.order(m) != order {
            self.bodies.assign(m, |task| task.order = order);
            match &mut self.side {
                Some(side) => side.ordered(&self.bodies, m),
                None => self.bodies.begin(m),
            }
        }
    }

    /// Keeps a body facing a target, or with `None`, the way that it walks.
    pub fn face(&mut self, m: Slot, target: Option<Target>) {
        if self.face_target(m) != target {
            if !self.bodies.body(m).is_going() {
                self.bodies.set_facing(m, self.facing(m));
            }
            self.bodies.assign(m, |task| task.face = target);

            self.side.iter_mut().for_each(|side| side.ordered(&self.bodies, m));
        }
    }

    /// Turns a body once. One that walks turns back at its next step.
    pub fn set_facing(&mut self, m: Slot, facing: Vec2) {
        self.bodies.set_facing(m, facing);
        self.side.iter_mut().for_each(|side| side.ordered(&self.bodies, m));
    }

    /// Gives a restored body the momentum that it had, after its order. Seen from above, only a
    /// steered body has any.
    pub fn set_velocity(&mut self, m: Slot, velocity: Vec2) {
        if let Some(side) = &mut self.side {
            return side.set_velocity(&mut self.bodies, m, velocity);
        }
        if let Order::Steer { steering } = self.order(m) {
            let top = steering.top_speed(self.definition(m).speed);
            self.bodies.wish_for(m, body::Gait::Direct, velocity.capped(top), top);
        }
        self.bodies.set_velocity(m, velocity.capped(self.bodies.body(m).speed));
    }

    /// Sets the velocity that a body with [`Order::Drive`] wishes for.
    pub fn drive(&mut self, m: Slot, wish: Vec2) {
        if let Order::Drive { speed } = *self.order(m) {
            self.bodies.task_mut(m).goal = wish;
            if self.side.is_none() {
                self.bodies.wish_for(m, body::Gait::Steer, wish.capped(speed), speed);
            }
        }
    }

    /// Puts a body at `to`, or as near as walls allow.
    pub fn teleport(&mut self, m: Slot, to: Vec2, nav: &NavGrid) {
        let Some(side) = &mut self.side else { return self.bodies.teleport(m, to, nav) };
        side.teleport(&mut self.bodies, m, to, nav);
        self.bodies.previous[m.index()] = self.position(m);
    }

    /// Takes in where a host's own physics moved a body. Those that it now overlaps make room.
    pub fn report(&mut self, m: Slot, at: Vec2, nav: &NavGrid) {
        let from = self.position(m);
        self.reported.push((m, from));
        if let Some(side) = &mut self.side {
            return side.report(&mut self.bodies, m, at, nav);
        }
        let at = walls::nearest_fit(nav, at, self.definition(m).radius).unwrap_or(from);
        self.bodies.place(m, at);
        self.bodies.set_facing(m, at - from);
        self.bodies.stir(m);
        let body = self.bodies.body_mut(m);
        (body.velocity, body.ruffled) = (Vec2::ZERO, false);
    }

    /// Slides a body as far along `by` as walls and other bodies allow.
    pub fn nudge(&mut self, m: Slot, by: Vec2, nav: &NavGrid) {
        match &mut self.side {
            Some(side) => side.nudge(&mut self.bodies, m, by, nav),
            None => self.bodies.nudge(m, by, nav),
        }
    }

    /// Finds a new route to the same goal.
    pub fn repath(&mut self, m: Slot) {
        self.bodies.repath(m);
    }

    /// Does nothing unless it is a side view.
    pub fn jump(&mut self, m: Slot, speed: f32) {
        if let Some(side) = &mut self.side {
            side.jump(m, speed);
        }
    }

    /// In a side view, the two ends of the platform that a body stands on.
    pub fn platform_ends(&self, m: Slot, nav: &NavGrid) -> Option<(Vec2, Vec2)> {
        self.side.as_ref()?.platform_ends(&self.bodies, m, nav)
    }

    /// To be called after [`NavGrid::set_tile`].
    pub fn tile_changed(&mut self, cell: Cell, nav: &NavGrid) {
        match &mut self.side {
            Some(side) => side.tile_changed(cell, nav),
            None => self.crowd.tile_changed(&mut self.bodies, cell, nav),
        }
    }

    /// Visits the bodies whose centres are within `range`. No result may depend on their order.
    #[inline]
    pub fn nearby(&self, at: Vec2, range: f32, mut visit: impl FnMut(Slot, Vec2)) {
        if let Some(side) = &self.side {
            return side.nearby(at, range, visit);
        }
        self.bodies.index.within(&self.bodies.hot, at, range, |m, body| visit(m, body.position));
    }

    /// No body is larger than this.
    pub fn largest_radius(&self) -> f32 {
        self.bodies.largest_radius()
    }

    /// The first part of a tick: reads orders and finds routes.
    pub fn plan(&mut self, nav: &mut NavGrid) {
        if self.side.is_none() {
            self.crowd.plan(&mut self.bodies, nav);
        }
        self.bodies.newcomers = Vec::new();
    }

    /// The second part: looks ahead, and opens doors.
    pub fn steer(&mut self, nav: &mut NavGrid) {
        match &mut self.side {
            Some(side) => side.steer(&mut self.bodies, nav),
            None => self.crowd.steer(&mut self.bodies, nav),
        }
    }

    /// The last part: moves the bodies.
    pub fn collide(&mut self, nav: &NavGrid) {
        let bodies = &mut self.bodies;
        if let Some(side) = &mut self.side {
            bodies
                .previous
                .iter_mut()
                .zip(&bodies.hot)
                .for_each(|(was, body)| *was = body.position);
            side.collide(bodies, nav);
        } else {
            self.crowd.collide(bodies, nav);
        }
        for (m, from) in self.reported.drain(..).rev() {
            bodies.previous[m.index()] = from;
            if bodies.body(m).fixed && bodies.body(m).gait == body::Gait::Hold {
                bodies.set_velocity(m, (bodies.position(m) - from) / bodies.dt);
            }
        }
        bodies.clock = bodies.clock.saturating_add(1);
    }

    pub fn drain_events(&mut self) -> impl Iterator<Item = MotionEvent> {
        self.bodies.events.drain(..)
    }

    /// A hash of positions, facings and orders.
    pub fn checksum(&self) -> u64 {
        let bits = |v: Vec2| u64::from(v.y.to_bits()) << 32 | u64::from(v.x.to_bits());
        let present = self.bodies.hot.iter().zip(0..).filter(|(body, _)| body.is_present());
        present.fold(self.bodies.stamps, |sum, (body, slot)| {
            let pose = bits(body.position) ^ bits(body.heading).rotate_left(21);
            sum.wrapping_add(Digest(slot).word(pose).0)
        })
    }
}

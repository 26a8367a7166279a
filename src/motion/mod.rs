//! From a standing order to a new position: routes, steering, collision and gravity.
//!
//! Each body has a [`MoveMode`], and is moved by [`top_down`] or by [`side_view`]. Both work on
//! the one store, [`bodies`]. [`Motion`] hands each call to the view that moves the body.

mod argument;
mod bodies;
mod changes;
mod clock;
mod contact;
mod crossing;
mod definition;
mod order;
mod partition;
mod passing;
mod reach;
mod segments;
mod side_view;
mod slot;
pub mod steering;
#[cfg(test)]
mod tests;
mod top_down;
mod transient;
mod tuning;
mod turning;
mod wall_contact;

pub(crate) use self::argument::{Argument, Target};
pub(crate) use self::bodies::headway::FlockGoal;
pub(crate) use self::definition::{BodyDef, MAX_SWEEP, MoveMode, SPEED, stopping_speed};
pub use self::order::Status;
pub(crate) use self::order::{MotionEvent, Order};
pub(crate) use self::slot::Slot;
pub(crate) use self::top_down::{Effort, Way};
pub(crate) use self::turning::Sweep;

use serde::{Deserialize, Serialize};

use self::bodies::body::Locomotion;
use self::bodies::store::Bodies;
use self::clock::Clock;
use self::side_view::SideView;
use self::top_down::TopDown;
use self::turning::Turning;
use crate::map::{Cell, Grid, Terrain};
use crate::math::{Digest, Vec2};
use crate::nav::{Agent, NavGrid};
use crate::source::Result;
use crate::value::Problem;

/// Every body's position and order. Serialising it keeps the exact state.
///
/// A clone is a checkpoint. It costs in proportion to the bodies, and goes on exactly as the
/// original would on a [`NavGrid`] that is as it was when the clone was taken.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Motion {
    bodies: Bodies,
    top_down: TopDown,
    /// Only a world with gravity has one.
    side: Option<SideView>,
    turning: Turning,
    /// The bodies that a host has moved since the last tick, with where they were.
    reported: Vec<(Slot, Vec2)>,
}

impl Motion {
    /// No bodies yet. With `gravity`, in px/s², it can hold side-view bodies as well.
    pub fn new(tick_rate: u32, gravity: Option<f32>, grid: &Grid) -> Self {
        let bodies = Bodies::new(Clock::new(tick_rate));
        let side = gravity.map(|gravity| SideView::new(gravity, grid));
        Self {
            bodies,
            top_down: TopDown::default(),
            side,
            turning: Turning::default(),
            reported: Vec::new(),
        }
    }

    /// Checks a loaded state and rebuilds its caches. Nothing else may be called before it.
    /// A clone does not need it.
    pub fn restore(&mut self, nav: &mut NavGrid) -> Result<()> {
        let is_valid = self.bodies.is_valid(nav.grid())
            && self.turning.is_valid(&self.bodies)
            && self.top_down.is_valid()
            && self.reported.iter().all(|&(slot, from)| self.contains(slot) && from.is_finite())
            && match &self.side {
                Some(side) => side.is_valid(&self.bodies),
                None => self.bodies.alive().all(|slot| self.mode(slot) == MoveMode::TopDown),
            };
        if !is_valid {
            return Err(Problem::new("the saved movement state is damaged").into());
        }
        self.bodies.rebuild_caches();
        self.top_down.rebuild_caches(&self.bodies);
        Ok(())
    }

    /// Adds a standing body. If it overlaps others, they part over the next ticks.
    ///
    /// # Panics
    /// If `mode` is [`MoveMode::SideView`] in a world without gravity.
    pub fn add(&mut self, at: Vec2, facing: Vec2, definition: BodyDef, mode: MoveMode) -> Slot {
        assert!(mode == MoveMode::TopDown || self.side.is_some(), "a side view needs gravity");
        let slot = self.bodies.insert(at, facing, definition, mode);
        self.turning.define(&self.bodies, slot);
        if let Some(side) = &mut self.side {
            side.add(&self.bodies, slot);
        }
        slot
    }

    /// How a body moves unless it is told otherwise.
    pub fn default_mode(&self) -> MoveMode {
        if self.side.is_some() { MoveMode::SideView } else { MoveMode::TopDown }
    }

    /// How a body with these keys moves.
    pub fn mode_for(&self, definition: &BodyDef) -> MoveMode {
        if definition.flies { MoveMode::TopDown } else { self.default_mode() }
    }

    pub fn mode(&self, slot: Slot) -> MoveMode {
        self.bodies.body(slot).mode()
    }

    /// The upward speed, in px/s, of a jump to a body's `jump_height`, or else by so many tiles.
    pub fn jump_speed(&self, slot: Slot, tiles: f32, tile_height: f32) -> f32 {
        let build = self.side.as_ref().map(|side| side.build(&self.bodies, slot));
        if let Some(build) = build.filter(|build| build.jump_height > 0.0) {
            return build.jump_speed(build.jump_height);
        }
        (2.0 * self.side.as_ref().map_or(0.0, SideView::gravity) * tiles * tile_height).sqrt()
    }

    /// Where the bodies placed since the last tick are, latest first.
    pub fn newcomers(&self) -> impl Iterator<Item = Vec2> {
        self.bodies.newcomers().rev().map(|slot| self.position(slot))
    }

    /// Removes a body, and ends the orders and facing targets that name it.
    pub fn remove(&mut self, slot: Slot) {
        for watcher in self.bodies.orders().watchers_of(slot).collect::<Vec<_>>() {
            if self.face_target(watcher) == Some(Target::Body(slot)) {
                self.face(watcher, None);
            }
            let mut is_named = false;
            self.order(watcher).each_named(|named| is_named |= named == slot);
            let chased = matches!(self.order(watcher), Order::Follow { .. });
            if is_named {
                self.set_order(watcher, Order::Stand);
            }
            if is_named && chased && watcher != slot {
                self.bodies.finish(watcher, Status::Unreachable);
            }
        }
        if let Some(side) = &mut self.side {
            side.remove(&self.bodies, slot);
        }
        self.top_down.remove(&self.bodies, slot);
        self.turning.remove(slot);
        self.reported.retain(|&(who, _)| who != slot);
        self.bodies.delete(slot);
    }

    /// Whether `slot` is a body that has not been removed.
    pub fn contains(&self, slot: Slot) -> bool {
        self.bodies.is_alive(slot)
    }

    #[inline]
    pub fn position(&self, slot: Slot) -> Vec2 {
        self.bodies.position(slot)
    }

    /// While this number stays the same, no body has moved.
    pub fn moves(&self) -> u64 {
        self.bodies.moves()
    }

    /// Where it was before the last tick.
    #[inline]
    pub fn previous_position(&self, slot: Slot) -> Vec2 {
        self.bodies.previous(slot)
    }

    pub fn velocity(&self, slot: Slot) -> Vec2 {
        self.bodies.velocity(slot)
    }

    /// A direction of any length but zero.
    #[inline]
    pub fn facing(&self, slot: Slot) -> Vec2 {
        self.turning.facing(&self.bodies, slot)
    }

    pub fn definition(&self, slot: Slot) -> BodyDef {
        self.bodies.definition(slot)
    }

    /// The terrain of each body that has one.
    pub fn terrains(&self) -> impl Iterator<Item = Terrain> {
        let has_any = self.bodies.definitions().distinct().any(|it| it.terrain != Terrain::PLAIN);
        let bodies = has_any.then(|| self.bodies.alive()).into_iter().flatten();
        bodies.map(|slot| self.definition(slot).terrain).filter(|&it| it != Terrain::PLAIN)
    }

    pub fn order(&self, slot: Slot) -> &Order {
        self.bodies.order(slot)
    }

    pub fn status(&self, slot: Slot) -> Status {
        self.bodies.status(slot)
    }

    pub fn face_target(&self, slot: Slot) -> Option<Target> {
        self.bodies.orders().face_target(slot)
    }

    /// The points that it has yet to walk.
    pub fn path(&self, slot: Slot) -> Vec<Vec2> {
        match &self.side {
            Some(side) if self.mode(slot) == MoveMode::SideView => side.path(slot),
            _ => self.bodies.waypoints(slot).collect(),
        }
    }

    /// Repeating the current order changes nothing.
    pub fn set_order(&mut self, slot: Slot, order: Order) {
        if *self.order(slot) != order {
            self.bodies.set_order(slot, order);
            match self.side_view_of(slot) {
                Some((side, bodies)) => side.start_order(bodies, slot),
                None => self.top_down.start_order(&mut self.bodies, slot),
            }
        }
    }

    /// Keeps a body facing a target, or with `None`, the way that it walks.
    pub fn face(&mut self, slot: Slot, target: Option<Target>) {
        if self.face_target(slot) != target || self.turning.held(slot).is_some() {
            let facing = self.aim(slot);
            self.turning.hold(slot, None);
            self.bodies.set_face_target(slot, target);
            self.set_facing(slot, facing);
        }
    }

    /// Turns a body once. One that walks turns back at its next step.
    pub fn set_facing(&mut self, slot: Slot, facing: Vec2) {
        self.bodies.set_facing(slot, facing);
        if let Some((side, bodies)) = self.side_view_of(slot) {
            side.start_order(bodies, slot);
        }
    }

    /// Gives a restored body the momentum that it had, after its order. Of top-down bodies, only
    /// a steered one or one with an `acceleration` has any.
    pub fn set_velocity(&mut self, slot: Slot, velocity: Vec2) {
        match self.side_view_of(slot) {
            Some((side, bodies)) => side.set_velocity(bodies, slot, velocity),
            None => top_down::set_velocity(&mut self.bodies, slot, velocity),
        }
    }

    /// Sets the desired velocity of a body with [`Order::Drive`].
    pub fn drive(&mut self, slot: Slot, desired: Vec2) {
        if let Order::Drive { speed } = *self.order(slot) {
            match self.side_view_of(slot) {
                Some((side, _)) => side.drive(slot, desired),
                None => top_down::drive(&mut self.bodies, slot, desired, speed),
            }
        }
    }

    /// The pace of the ground on which a body stands.
    #[inline]
    pub fn pace_under(&self, slot: Slot, nav: &NavGrid) -> f32 {
        top_down::pace::under(&self.bodies, slot, nav)
    }

    /// Tells joint plans where a flock wants a member to get to, if anywhere.
    pub fn set_flock_goal(&mut self, slot: Slot, goal: Option<FlockGoal>) {
        self.bodies.path_state_mut(slot).flock_goal = goal;
    }

    /// Whether a joint plan moves a body, which meanwhile ignores [`drive`](Self::drive).
    pub fn is_in_joint_plan(&self, slot: Slot) -> bool {
        top_down::traffic::joint::is_in_plan(&self.bodies, slot)
    }

    /// Sends a top-down body through the link that leads `agent` from one cell to another.
    pub fn take_link(&mut self, slot: Slot, ends: [Cell; 2], agent: Agent, nav: &mut NavGrid) {
        self.top_down.take_link(&mut self.bodies, nav, slot, ends, agent);
    }

    /// Puts a body at `to`, or as near as walls allow.
    pub fn teleport(&mut self, slot: Slot, to: Vec2, nav: &NavGrid) {
        match self.side_view_of(slot) {
            Some((side, bodies)) => side_view::teleport(side, bodies, slot, to, nav),
            None => self.move_top_down(slot, |bodies| top_down::teleport(bodies, slot, to, nav)),
        }
    }

    /// Takes in where a host's own physics moved a body. Those that it now overlaps make room.
    pub fn report(&mut self, slot: Slot, at: Vec2, nav: &NavGrid) {
        self.reported.push((slot, self.position(slot)));
        match self.side_view_of(slot) {
            Some((side, bodies)) => side_view::report(side, bodies, slot, at, nav),
            None => self.move_top_down(slot, |bodies| top_down::report(bodies, slot, at, nav)),
        }
    }

    /// Slides a body as far along `by` as walls and other bodies allow.
    pub fn nudge(&mut self, slot: Slot, by: Vec2, nav: &NavGrid) {
        match self.side_view_of(slot) {
            Some((side, bodies)) => side_view::nudge(side, bodies, slot, by, nav),
            None => self.move_top_down(slot, |bodies| top_down::nudge(bodies, slot, by, nav)),
        }
    }

    /// Finds a new route to the same goal.
    pub fn repath(&mut self, slot: Slot) {
        top_down::repath(&mut self.bodies, slot);
    }

    /// Does nothing to a top-down body.
    pub fn jump(&mut self, slot: Slot, speed: f32) {
        if let Some((side, _)) = self.side_view_of(slot) {
            side.jump(slot, speed);
        }
    }

    /// Drops a side-view body through a one-way floor, or off a ladder.
    pub fn drop_through(&mut self, slot: Slot) {
        if let Some((side, _)) = self.side_view_of(slot) {
            side.drop_through(slot);
        }
    }

    /// The two ends of the platform that a side-view body stands on.
    pub fn platform_ends(&self, slot: Slot, nav: &NavGrid) -> Option<(Vec2, Vec2)> {
        let side = self.side.as_ref().filter(|_| self.mode(slot) == MoveMode::SideView)?;
        side.platform_ends(&self.bodies, slot, nav)
    }

    /// To be called after [`NavGrid::set_tile`].
    pub fn tile_changed(&mut self, cell: Cell, nav: &NavGrid) {
        self.run_top_down(|top_down, bodies| top_down.tile_changed(bodies, cell, nav));
        if let Some(side) = &mut self.side {
            side.tile_changed(cell, nav);
        }
    }

    /// Visits the bodies whose centres are within `range`. No result may depend on their order.
    #[inline]
    pub fn nearby(&self, at: Vec2, range: f32, mut visit: impl FnMut(Slot, Vec2)) {
        match &self.side {
            Some(side) => side.nearby(at, range, visit),
            None => self.bodies.within(at, range, |slot, body| visit(slot, body.position)),
        }
    }

    /// No body is larger than this.
    pub fn largest_radius(&self) -> f32 {
        self.bodies.largest_radius()
    }

    /// The body that a body's order is about, or else the one that it keeps facing.
    pub fn attended(&self, slot: Slot) -> Option<Slot> {
        let mut attended = match self.face_target(slot) {
            Some(Target::Body(other)) => Some(other),
            Some(Target::Point(_)) | None => None,
        };
        self.order(slot).each_named(|other| attended = Some(other));
        attended
    }

    /// The first part of a tick: reads orders and finds routes.
    pub fn plan(&mut self, nav: &mut NavGrid) {
        self.run_top_down(|top_down, bodies| top_down.plan(bodies, nav));
        if let Some(side) = &mut self.side {
            side_view::plan(side, &mut self.bodies, nav);
        }
        self.bodies.forget_newcomers();
    }

    /// The second part: steers round other bodies, and opens doors.
    pub fn steer(&mut self, nav: &mut NavGrid) {
        let earlier = self.bodies.events().len();
        self.run_top_down(|top_down, bodies| top_down.steer(bodies, nav));
        if let Some(side) = &mut self.side {
            for event in &self.bodies.events()[earlier..] {
                if let MotionEvent::DoorOpened { cell, .. } = *event {
                    side.tile_changed(cell, nav);
                }
            }
            side.open_doors(&mut self.bodies, nav);
        }
    }

    /// The last part: moves the bodies. Each view's bodies stand still while the other's move.
    pub fn collide(&mut self, nav: &NavGrid) {
        if self.has_top_down() {
            self.run_top_down(|top_down, bodies| top_down.collide(bodies, nav));
        } else {
            self.bodies.remember_positions();
        }
        let bodies = &mut self.bodies;
        if let Some(side) = &mut self.side {
            side_view::collide(side, bodies, nav);
        }
        for (slot, from) in self.reported.drain(..).rev() {
            bodies.set_previous(slot, from);
            if bodies.body(slot).fixed && bodies.body(slot).locomotion == Locomotion::Hold {
                bodies.set_velocity(slot, (bodies.position(slot) - from) / bodies.dt());
            }
        }
        bodies.note_move();
        passing::report_bumps(bodies);
        wall_contact::report(bodies);
        self.turning.advance(bodies);
        bodies.end_tick();
    }

    pub fn drain_events(&mut self) -> impl Iterator<Item = MotionEvent> {
        self.bodies.drain_events()
    }

    /// A hash of positions, facings and orders.
    pub fn checksum(&self) -> u64 {
        let bits = |v: Vec2| u64::from(v.y.to_bits()) << 32 | u64::from(v.x.to_bits());
        let present = self.bodies.all().iter().zip(0..).filter(|(body, _)| body.is_present());
        let start = self.bodies.orders().digest().wrapping_add(self.turning.digest(&self.bodies));
        present.fold(start, |sum, (body, slot)| {
            let pose = bits(body.position) ^ bits(body.heading).rotate_left(21);
            sum.wrapping_add(Digest(slot).word(pose).0)
        })
    }

    /// The side view, if that is what moves this body.
    #[inline]
    fn side_view_of(&mut self, slot: Slot) -> Option<(&mut SideView, &mut Bodies)> {
        let side = self.side.as_mut()?;
        (self.bodies.body(slot).mode() == MoveMode::SideView).then_some((side, &mut self.bodies))
    }

    fn has_top_down(&self) -> bool {
        self.side.as_ref().is_none_or(SideView::has_top_down)
    }

    /// Runs a top-down stage, unless every body is in the side view. Each view has its own spatial
    /// index, so the broad phase is brought up to date before, and the side view's rows after.
    fn run_top_down(&mut self, stage: impl FnOnce(&mut TopDown, &mut Bodies)) {
        if self.has_top_down() {
            self.bodies.refresh_broad_phase();
            stage(&mut self.top_down, &mut self.bodies);
            if let Some(side) = &mut self.side {
                side.refile_all_top_down(&self.bodies);
            }
        }
    }

    /// [`Self::run_top_down`], for a change that moves only one body.
    fn move_top_down(&mut self, slot: Slot, change: impl FnOnce(&mut Bodies)) {
        self.bodies.refresh_broad_phase();
        change(&mut self.bodies);
        if let Some(side) = &mut self.side {
            side.refile_top_down(&self.bodies, slot);
        }
    }
}

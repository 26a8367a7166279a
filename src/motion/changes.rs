//! What a script or an input can change about a body without giving it another order.

use super::bodies::extras::{CollisionFilter, Momentum};
use super::definition::{BodyDef, MoveMode};
use super::order::Order;
use super::slot::Slot;
use super::turning::Sweep;
use super::{Motion, passing, top_down};
use crate::math::Vec2;
use crate::nav::NavGrid;
use crate::value::Name;

impl Motion {
    /// Changes a body's keys. One that grows is moved off the walls. If it has no room, nothing
    /// changes and the result is false.
    pub fn redefine(&mut self, slot: Slot, definition: BodyDef, nav: &NavGrid) -> bool {
        let (old, size) = (self.definition(slot), nav.grid().cell_size());
        let is_reshaped =
            old.radius != definition.radius || old.agent(size) != definition.agent(size);
        let mut at = self.position(slot);
        let (old_mode, mode) = (self.mode(slot), self.mode_for(&definition));
        let changes_mode = old.flies != definition.flies && old_mode != mode;
        if old_mode == MoveMode::SideView {
            // Its feet stay where they are.
            at.y -= definition.radius - old.radius;
        }
        let needs_room = definition.radius > old.radius || definition.terrain != old.terrain;
        if is_reshaped && (old_mode == MoveMode::TopDown || needs_room) {
            let Some(place) = top_down::room_to_grow(at, &definition, nav) else { return false };
            at = place;
        }
        let is_refiled = changes_mode
            || needs_room
            || old.radius != definition.radius
            || old.solid != definition.solid;
        if let Some(side) = self.side.as_mut().filter(|_| is_refiled) {
            self.top_down.leave_link(&mut self.bodies, slot);
            side.remove(&self.bodies, slot);
        }
        if changes_mode {
            self.top_down.remove(&self.bodies, slot);
            self.bodies.set_mode(slot, mode);
        }
        self.bodies.set_definition(slot, definition);
        self.bodies.place(slot, at);
        if let Some(side) = self.side.as_mut().filter(|_| is_refiled) {
            side.add(&self.bodies, slot);
        }
        self.turning.define(&self.bodies, slot);
        if changes_mode && mode == MoveMode::TopDown {
            self.top_down.start_order(&mut self.bodies, slot);
        }
        match self.side_view_of(slot) {
            Some(_) if old == BodyDef { speed: old.speed, ..definition } => {}
            Some((side, bodies)) => side.start_order(bodies, slot),
            None => self.move_top_down(slot, |bodies| {
                top_down::redefined(bodies, slot, &old, is_reshaped, nav);
            }),
        }
        true
    }

    /// Replaces a body's order by one that differs only in its speed. It keeps its route.
    pub fn change_speed(&mut self, slot: Slot, order: Order) {
        if *self.order(slot) != order {
            self.bodies.set_order(slot, order);
            match self.side_view_of(slot) {
                Some((side, bodies)) => side.wake(bodies, slot),
                None => top_down::update_speed(&mut self.bodies, slot),
            }
        }
    }

    /// Carries a body along at `velocity` for so many ticks, in place of what its order asks. In a
    /// side view, the upward part is a jump.
    pub fn push(&mut self, slot: Slot, velocity: Vec2, ticks: u32) {
        let (who, momentum) =
            (self.bodies.identity(slot), Momentum { velocity, push_ticks: ticks });
        self.bodies.extras_mut().momenta.insert(who, momentum);
        if let Some((side, bodies)) = self.side_view_of(slot) {
            side.push(bodies, slot, velocity.y);
        }
    }

    /// What is left of a body's push: its velocity and its ticks.
    pub fn push_left(&self, slot: Slot) -> Option<(Vec2, u32)> {
        self.bodies.push(slot).map(|it| (it.velocity, it.push_ticks))
    }

    /// Keeps a body facing one way, until it is told to [face](Self::face) anything else.
    pub fn hold_facing(&mut self, slot: Slot, direction: Vec2) {
        self.turning.hold(slot, Some(direction.unit()).filter(|&it| it != Vec2::ZERO));
    }

    pub fn held_facing(&self, slot: Slot) -> Option<Vec2> {
        self.turning.held(slot)
    }

    /// The way that a body would face with no sweep and no `turn_rate`.
    pub fn aim(&self, slot: Slot) -> Vec2 {
        self.turning.aim(&self.bodies, slot)
    }

    pub fn sweep(&self, slot: Slot) -> Option<Sweep> {
        self.turning.sweep(slot)
    }

    pub fn set_sweep(&mut self, slot: Slot, sweep: Option<Sweep>) {
        self.turning.set_sweep(slot, sweep, self.bodies.dt());
    }

    /// Whether any body has been given a [filter](Self::set_filter). From then on, all need one.
    /// A save forgets this once no body `passes` anything, so no result may depend on it.
    pub fn has_filters(&self) -> bool {
        self.bodies.extras().has_filters()
    }

    /// Tells of a body's tags, and those that it `passes`. It parts from any that it may no longer
    /// be inside. Filters are not saved.
    pub fn set_filter(&mut self, slot: Slot, tags: &[Name], passes: &[Name]) {
        let mut passed = Vec::new();
        if self.bodies.extras().filter(slot).is_some() {
            self.bodies.refresh_broad_phase();
            passed = passing::being_passed(&self.bodies, slot);
        }
        let filter = CollisionFilter { tags: tags.to_vec(), passes: passes.to_vec() };
        self.bodies.extras_mut().set_filter(slot, filter);
        if passed.iter().any(|&other| !self.passes_through(slot, other)) {
            self.bodies.add_newcomer(slot);
        }
    }

    #[inline]
    pub fn is_solid(&self, slot: Slot) -> bool {
        self.bodies.is_solid(slot)
    }

    #[inline]
    pub fn passes_through(&self, a: Slot, b: Slot) -> bool {
        self.bodies.passes_through(a, b)
    }

    /// Has a new body that is not solid leave the one that made it with no bump.
    pub fn start_in_contact(&mut self, slot: Slot, maker: Slot) {
        passing::start_in_contact(&mut self.bodies, slot, maker);
    }
}

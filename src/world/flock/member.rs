//! [`Member`]: one body of a flock, and what the flock remembers about steering it.

use serde::{Deserialize, Serialize};

use super::context::UpdateContext;
use super::corridor::Corridor;
use super::metrics::FlockMetrics;
use super::tuning::{
    ALIGNMENT, HELD_UP, LOOK_AHEAD, OBSTRUCTED_UPDATES, SETTLE_UPDATES, STRAGGLER_RETRY,
};
use crate::map::Cell;
use crate::math::Vec2;
use crate::motion::{BodyDef, FlockGoal, Motion, Order, Slot, stopping_speed};
use crate::nav::{Agent, NavGrid};
use crate::world::{Actor, World};

#[derive(Clone)]
pub(super) struct Member {
    actor: Actor,
    slot: Slot,
    definition: BodyDef,
    state: MemberState,
    /// This and the next two are set afresh on each update, and mean nothing between updates.
    at: Vec2,
    /// Its order leaves its steering to the flock.
    driven: bool,
    /// It keeps its last desired velocity for this update.
    coasts: bool,
}

/// What a member keeps from one update to the next.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct MemberState {
    party: u8,
    /// `None` while it is off the corridor.
    guidance: Option<Guidance>,
    /// The speed that it was last given, as far as its acceleration and the ground allow.
    desired_speed: f32,
    /// For how many updates it has gone at well under that speed.
    held_up: u8,
    /// It would move, but leaves room for one before it.
    queued: bool,
    /// For about how many updates strangers have stood right in its way.
    obstructed: u8,
    /// The tick before which it does not search for the corridor again.
    lost_until: u32,
    /// Its place in a formation.
    rank: u32,
    /// Its place round a target.
    ring_place: Option<RingPlace>,
}

/// The way on from a cell, worked out when a member enters it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Guidance {
    cell: Cell,
    /// A point that it can walk straight to, and the px from there to the goal.
    aim: Vec2,
    beyond: f32,
    /// The direction of the route, if it can run parallel to that instead.
    direction: Option<Vec2>,
    has_link_ahead: bool,
}

/// A member's place in the rings round a target. It is kept until its party plans again, so that
/// the rings come to rest.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct RingPlace {
    pub ring: u8,
    /// From the goal.
    pub offset: Vec2,
    /// The tick on which it stops trying to get there.
    pub until: u32,
    /// It is the point of the ring nearest to the member, who had no other or failed to reach it.
    pub is_last_resort: bool,
}

impl Member {
    /// `None` for an actor that has no body.
    pub fn new(actor: Actor, world: &World) -> Option<Self> {
        let (slot, state) = (actor.slot?, MemberState::default());
        let definition = world.motion.definition(slot);
        Some(Self { actor, slot, definition, state, at: Vec2::ZERO, driven: false, coasts: false })
    }

    pub fn actor(&self) -> Actor {
        self.actor
    }

    pub fn slot(&self) -> Slot {
        self.slot
    }

    pub fn definition(&self) -> &BodyDef {
        &self.definition
    }

    pub fn radius(&self) -> f32 {
        self.definition.radius
    }

    pub fn at(&self) -> Vec2 {
        self.at
    }

    pub fn is_driven(&self) -> bool {
        self.driven
    }

    pub fn is_coasting(&self) -> bool {
        self.coasts
    }

    pub fn party(&self) -> u8 {
        self.state.party
    }

    pub fn rank(&self) -> usize {
        self.state.rank as usize
    }

    pub fn ring_place(&self) -> Option<RingPlace> {
        self.state.ring_place
    }

    /// For a save.
    pub fn state(&self) -> MemberState {
        self.state
    }

    /// Whether it has just gone at well under the speed that it was given.
    pub fn is_held_up(&self) -> bool {
        self.state.held_up > 0
    }

    /// Whether it has been held up for so long that it may settle for where it is.
    pub fn is_blocked(&self) -> bool {
        self.state.held_up >= SETTLE_UPDATES
    }

    /// Whether strangers have long stood right in its way.
    pub fn is_obstructed(&self) -> bool {
        self.state.obstructed > OBSTRUCTED_UPDATES
    }

    /// Whether the flock last told it to move.
    pub fn is_under_way(&self) -> bool {
        self.driven && self.state.desired_speed > 0.0
    }

    /// How it would walk alone.
    pub fn agent(&self, cx: &UpdateContext<'_>) -> Agent {
        Agent {
            breaches: cx.activity.breachers.contains(&self.actor.serial),
            breach_cost: cx.metrics.agent.breach_cost,
            ..self.definition.agent(cx.nav.grid().cell_size()).at_speed(self.definition.speed)
        }
    }

    pub fn restore(&mut self, state: MemberState) {
        self.state = state;
    }

    /// Forgets everything about its last corridor, and joins a party.
    pub fn start_in(&mut self, party: u8) {
        self.state = MemberState { party, ..MemberState::default() };
    }

    pub fn set_party(&mut self, party: u8) {
        self.state.party = party;
    }

    pub fn set_rank(&mut self, rank: usize) {
        self.state.rank = rank as u32;
    }

    pub fn set_ring_place(&mut self, ring_place: Option<RingPlace>) {
        self.state.ring_place = ring_place;
    }

    pub fn set_coasting(&mut self, coasts: bool) {
        self.coasts = coasts;
    }

    /// Reads where it is, and whether it leaves its steering to the flock.
    pub fn read_body(&mut self, motion: &Motion) {
        self.at = motion.position(self.slot);
        self.definition = motion.definition(self.slot);
        self.driven = matches!(motion.order(self.slot), Order::Drive { .. });
    }

    pub fn is_queued(&self) -> bool {
        self.driven && self.state.queued
    }

    /// Gives it a desired velocity, of which it may use the fraction `throttle` for now.
    #[inline]
    pub fn drive(&mut self, desired: Vec2, throttle: f32, cx: &mut UpdateContext<'_>) {
        let (desired, motion) = (desired * throttle, &cx.world.motion);
        let pace = motion.pace_under(self.slot, cx.nav);
        let mut speed = desired.length().min(self.definition.speed) * pace;
        if let Some(acceleration) = self.definition.acceleration {
            let most = acceleration * cx.seconds();
            let now = motion.velocity(self.slot);
            speed = speed.min((now + (desired.unit() * speed - now).capped(most)).length());
        }
        (self.state.queued, self.state.desired_speed) = (throttle == 0.0, speed);
        cx.world.motion.drive(self.slot, desired);
    }

    /// The most at which it can still stop in `distance`, which only one with an `acceleration` needs.
    #[inline]
    pub fn speed_to_stop_in(&self, distance: impl FnOnce() -> f32, cx: &UpdateContext<'_>) -> f32 {
        let braking = |acceleration| stopping_speed(acceleration, distance(), cx.seconds());
        self.definition.acceleration.map_or(f32::INFINITY, braking)
    }

    /// It is to go nowhere.
    pub fn stand(&mut self, motion: &mut Motion) {
        self.set_goal(None, false, motion);
        (self.state.queued, self.state.desired_speed) = (false, 0.0);
        motion.drive(self.slot, Vec2::ZERO);
    }

    /// Tells motion where it is bound for, so that a joint plan can take it there if it `goes_on`.
    #[inline]
    pub fn set_goal(&self, goal: Option<Vec2>, goes_on: bool, motion: &mut Motion) {
        let goal = goal.zip(self.remaining()).map(|(at, left)| FlockGoal { at, left, goes_on });
        motion.set_flock_goal(self.slot, goal);
    }

    /// Counts the updates for which it is held up. One that was told to stand keeps its count, so
    /// that it goes on standing.
    pub fn note_progress(&mut self, velocity: Vec2) {
        let (least, state) = (HELD_UP * self.state.desired_speed, &mut self.state);
        if least > 0.0 {
            let is_slow = velocity.length_squared() < least * least;
            state.held_up = if is_slow { state.held_up.saturating_add(1) } else { 0 };
        }
    }

    /// Makes it stand where it is. One that has been pushed aside would otherwise walk back to
    /// where it stood, and in a crowd push others aside in turn, without end.
    pub fn stay(&self, motion: &mut Motion) {
        let order = motion.order(self.slot).clone();
        motion.set_order(self.slot, Order::Stand);
        motion.set_order(self.slot, order);
    }

    /// The weight of the strangers that are right in its way.
    pub fn strangers_ahead(&self, cx: &UpdateContext<'_>) -> f32 {
        if cx.density.is_empty() {
            return 0.0;
        }
        let ahead = self.at + self.way().unwrap_or_default() * cx.metrics.scale;
        cx.density.crowd_along(cx.nav.grid(), self.at, ahead)
    }

    /// Counts the updates for which it presses against strangers.
    #[inline]
    pub fn note_strangers(&mut self, cx: &UpdateContext<'_>) {
        if self.state.guidance.is_some() {
            let presses = self.is_under_way() && self.strangers_ahead(cx) >= 1.0;
            self.state.obstructed =
                self.state.obstructed.saturating_add_signed(if presses { 1 } else { -1 });
        }
    }

    /// Whether it is off its corridor, and may search for the way back now.
    #[inline]
    pub fn needs_way_back(&self, world: &World) -> bool {
        self.driven && self.state.guidance.is_none() && world.time.tick() >= self.state.lost_until
    }

    /// It found no way back, so it does not search again for a while.
    pub fn put_off_search(&mut self, world: &World) {
        self.state.lost_until = world.time.tick().saturating_add(world.time.ticks(STRAGGLER_RETRY));
    }

    /// How far it has to walk, in px.
    #[inline]
    pub fn remaining(&self) -> Option<f32> {
        self.state.guidance.map(|guidance| guidance.beyond + self.at.distance(guidance.aim))
    }

    /// The direction in which the corridor leads it.
    #[inline]
    pub fn way(&self) -> Option<Vec2> {
        let guidance = self.state.guidance?;
        Some(guidance.direction.unwrap_or_else(|| (guidance.aim - self.at).unit()))
    }

    /// Whether it has yet to come out of a link. However few px remain, it is then not near the goal.
    #[inline]
    pub fn has_link_ahead(&self) -> bool {
        self.state.guidance.is_some_and(|guidance| guidance.has_link_ahead)
    }

    /// The point that it can walk straight to.
    pub fn aim(&self) -> Option<Vec2> {
        self.state.guidance.map(|guidance| guidance.aim)
    }

    /// Whether it runs parallel to the route, on open ground.
    #[inline]
    pub fn runs_parallel(&self) -> bool {
        self.state.guidance.is_some_and(|guidance| guidance.direction.is_some())
    }

    /// Keeps its guidance up to date. Most calls find it in the same cell, and do nothing.
    #[inline]
    pub fn update_guidance(
        &mut self,
        corridor: Option<&Corridor>,
        nav: &NavGrid,
        metrics: &FlockMetrics,
    ) {
        let Some(corridor) = corridor else {
            self.state.guidance = None;
            return;
        };
        let cell = nav.grid().cell_at(self.at);
        let holds =
            |it: Guidance| it.cell == cell && it.aim.distance(self.at) > self.definition.radius;
        if self.state.held_up > 0 || !self.state.guidance.is_some_and(holds) {
            self.state.guidance = self.find_guidance(cell, corridor, nav, metrics);
        }
    }

    fn find_guidance(
        &self,
        cell: Cell,
        corridor: &Corridor,
        nav: &NavGrid,
        metrics: &FlockMetrics,
    ) -> Option<Guidance> {
        let is_clear =
            |to| corridor.ground(nav).can_walk_straight(self.at, to, self.definition.radius);
        let point = |cell| nav.waypoint(cell, corridor.agent());
        let here = corridor.flow_at(cell).or_else(|| {
            // A wide body stands between cells, and a trail is only one cell wide.
            let around = (0..9).filter_map(|n| corridor.flow_at(cell.offset(n % 3 - 1, n / 3 - 1)));
            around
                .filter(|it| is_clear(point(it.cell)))
                .min_by(|a, b| a.remaining.total_cmp(&b.remaining))
        })?;
        let farthest = (LOOK_AHEAD * metrics.scale / nav.grid().cell_size()) as usize;
        let halves = std::iter::successors(Some(farthest), |steps| (*steps > 1).then(|| steps / 2));
        let ahead =
            halves.map(|steps| corridor.after(here, steps)).find(|it| is_clear(point(it.cell)));
        // A wide body that hugs a wall must first get back to the middle of its way.
        let is_astray =
            ahead.is_none() && point(here.cell).distance(self.at) > 0.75 * metrics.scale;
        let to = ahead.unwrap_or(if is_astray { here } else { corridor.after(here, 1) });
        let (aim, direction) = (point(to.cell), corridor.direction_at(here));
        let runs_parallel = self.state.held_up == 0
            && to.remaining > 0.0
            && !to.takes_link()
            && direction.dot((aim - self.at).unit()) > ALIGNMENT
            && is_clear(self.at + direction * (0.5 * LOOK_AHEAD * metrics.scale));
        Some(Guidance {
            cell,
            aim,
            beyond: to.remaining,
            direction: runs_parallel.then_some(direction),
            has_link_ahead: to.has_link_ahead,
        })
    }
}

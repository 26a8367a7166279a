//! The arrays that hold the bodies, and the changes that must keep several of them in step.

mod locomotion;
mod orders;
mod proximity;
mod updates;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::avoidance_state::AvoidanceState;
use super::body::{Body, Locomotion, STRAIGHT};
use super::broad_phase::BroadPhase;
use super::definitions::Definitions;
use super::extras::{Extras, Momentum};
use super::order_book::OrderBook;
use super::path_state::PathState;
use super::registry::{Registry, put};
use crate::map::Grid;
use crate::math::Vec2;
use crate::motion::argument::Target;
use crate::motion::clock::Clock;
use crate::motion::definition::{BodyDef, MoveMode};
use crate::motion::order::{MotionEvent, Status};
use crate::motion::slot::{Identity, Slot};
use crate::motion::steering::Boid;
use crate::motion::tuning::{AVOIDANCE_INTERVAL, GROUP_BAND};

/// Every body's state, in arrays indexed by [`Slot`] and split by how often they are read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Bodies {
    clock: Clock,
    hot: Vec<Body>,
    avoidance: Vec<AvoidanceState>,
    paths: Vec<PathState>,
    definitions: Definitions,
    /// Positions before the last tick.
    previous: Vec<Vec2>,
    orders: OrderBook,
    registry: Registry,
    extras: Extras,
    /// The bodies that wait for the planner, in the order that they asked.
    requests: VecDeque<Identity>,
    /// The bodies added or teleported since the last tick.
    newcomers: Vec<Identity>,
    events: Vec<MotionEvent>,
    /// The largest radius that a body has had.
    largest: f32,
    #[serde(skip)]
    broad_phase: BroadPhase,
    /// A side-view body has moved, which it does without telling the broad phase.
    #[serde(skip)]
    is_broad_phase_stale: bool,
    /// How far each body can move, at least, without meeting a wall.
    #[serde(skip)]
    wall_gaps: Vec<f32>,
    /// Grows whenever a body may have moved.
    #[serde(skip)]
    moves: u64,
}

impl Bodies {
    pub fn new(clock: Clock) -> Self {
        let mut bodies = Self {
            clock,
            hot: Vec::new(),
            avoidance: Vec::new(),
            paths: Vec::new(),
            definitions: Definitions::default(),
            previous: Vec::new(),
            orders: OrderBook::default(),
            registry: Registry::default(),
            extras: Extras::default(),
            requests: VecDeque::new(),
            newcomers: Vec::new(),
            events: Vec::new(),
            largest: 0.0,
            broad_phase: BroadPhase::default(),
            is_broad_phase_stale: false,
            wall_gaps: Vec::new(),
            moves: 0,
        };
        bodies.rebuild_broad_phase();
        bodies
    }

    /// Whether a loaded state can be run: every handle in range, and every number usable.
    pub fn is_valid(&self, grid: &Grid) -> bool {
        let count = self.hot.len();
        let is_usable =
            |point: Vec2| point.is_finite() && grid.bounds().nearest(point).distance(point) < 1e9;
        let is_valid_body = |slot: Slot| {
            let (body, path) = (self.body(slot), self.path_state(slot));
            if !body.is_present() {
                return path.request.is_none();
            }
            body.is_valid(is_usable)
                && path.is_valid(is_usable)
                && body.radius == self.definition(slot).radius
                && (body.radius..1e9).contains(&self.largest)
        };
        [self.avoidance.len(), self.paths.len(), self.previous.len()] == [count; 3]
            && self.definitions.is_valid(count)
            && (1e-6..=1.0).contains(&self.dt())
            && self.registry.is_valid(count, self.slots().filter(|&slot| !self.is_alive(slot)))
            && self.orders.is_valid(count, |slot| self.is_alive(slot))
            && self.events.iter().flat_map(MotionEvent::named).all(|slot| slot.index() < count)
            && self.extras.is_valid(|who| self.find(who).is_some())
            && self.slots().all(is_valid_body)
    }

    /// Due after loading.
    pub fn rebuild_caches(&mut self) {
        for who in self.extras.non_solid.keys().chain(&self.extras.in_links) {
            self.broad_phase.set_solid(who.slot(), false);
        }
        self.rebuild_broad_phase();
        self.wall_gaps = vec![0.0; self.hot.len()];
        let mut alive: Vec<Slot> = self.alive().collect();
        for &slot in &alive {
            self.body_mut(slot).watches = self.orders.add_to_caches(self.identity(slot));
        }
        alive.retain(|&slot| self.body(slot).mode() == MoveMode::TopDown);
        self.registry.rebuild_groups(alive);
    }

    // Adding and removing.

    pub fn insert(&mut self, at: Vec2, facing: Vec2, definition: BodyDef, mode: MoveMode) -> Slot {
        // Bodies placed together share an update group, which keeps a group close in memory.
        let band = (at.y / (GROUP_BAND * definition.radius)) as u32;
        let group = band.wrapping_add(self.now()) % self.clock.ticks(AVOIDANCE_INTERVAL);
        let slot = self.registry.allocate(group as u16);
        put(&mut self.hot, slot, Body::new(at, mode));
        put(&mut self.avoidance, slot, AvoidanceState::default());
        put(&mut self.paths, slot, PathState::default());
        put(&mut self.previous, slot, at);
        put(&mut self.wall_gaps, slot, 0.0);
        self.orders.insert(self.identity(slot));
        self.set_definition(slot, definition);
        self.set_facing(slot, facing);
        self.add_newcomer(slot);
        match mode {
            MoveMode::SideView => self.invalidate_broad_phase(),
            MoveMode::TopDown => {
                self.registry.join_group(slot);
                self.place(slot, at);
                if self.broad_phase.is_outgrown(self.hot.len()) {
                    self.rebuild_broad_phase();
                }
            }
        }
        slot
    }

    /// Changes a body's keys, with no regard for what it then overlaps. It must be
    /// [placed](Self::place) afterwards.
    pub fn set_definition(&mut self, slot: Slot, definition: BodyDef) {
        self.body_mut(slot).define(&definition);
        self.extras.define(self.identity(slot), &definition, self.velocity(slot));
        self.broad_phase.set_solid(slot, definition.solid && !self.is_in_link(slot));
        self.largest = self.largest.max(definition.radius);
        self.definitions.set(slot, definition);
    }

    #[inline]
    pub fn is_in_link(&self, slot: Slot) -> bool {
        self.extras.in_links.contains(&self.identity(slot))
    }

    /// A body in a link is in nobody's way. One that leaves may overlap others.
    pub fn set_in_link(&mut self, slot: Slot, is_in_link: bool) {
        let who = self.identity(slot);
        if is_in_link {
            self.extras.in_links.insert(who);
        } else {
            self.extras.in_links.remove(&who);
        }
        self.broad_phase.set_solid(slot, self.definition(slot).solid && !is_in_link);
        self.broad_phase.loosen(slot, self.position(slot));
    }

    /// Hands a body over to the other view, at rest. It must be [defined](Self::set_definition)
    /// afterwards.
    pub fn set_mode(&mut self, slot: Slot, mode: MoveMode) {
        self.rest(slot, Status::Standing);
        self.extras.momenta.remove(&self.identity(slot));
        match mode {
            MoveMode::TopDown => self.registry.join_group(slot),
            MoveMode::SideView => {
                self.registry.leave_group(slot);
                let body = self.body_mut(slot);
                (body.locomotion, body.speed) = (Locomotion::SideView, 0.0);
            }
        }
        self.invalidate_broad_phase();
    }

    /// Frees a slot. No other body's order or facing target may still name it.
    pub fn delete(&mut self, slot: Slot) {
        self.end_order(slot, Status::Standing);
        self.orders.remove_from_caches(self.identity(slot));
        self.extras.remove(self.identity(slot));
        if self.body(slot).mode() == MoveMode::TopDown {
            self.registry.leave_group(slot);
        }
        self.body_mut(slot).locomotion = Locomotion::Absent;
        self.registry.release(slot);
    }

    /// The bodies added or teleported since the last tick, earliest first.
    pub fn newcomers(&self) -> impl DoubleEndedIterator<Item = Slot> {
        self.newcomers.iter().filter_map(|&it| self.find(it))
    }

    pub fn add_newcomer(&mut self, slot: Slot) {
        self.newcomers.push(self.identity(slot));
    }

    pub fn forget_newcomers(&mut self) {
        self.newcomers = Vec::new();
    }

    // Time.

    #[inline]
    pub fn clock(&self) -> Clock {
        self.clock
    }

    #[inline]
    pub fn now(&self) -> u32 {
        self.clock.now()
    }

    #[inline]
    pub fn dt(&self) -> f32 {
        self.clock.dt()
    }

    pub fn end_tick(&mut self) {
        self.clock.advance();
    }

    // Telling bodies apart.

    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    pub fn set_seed(&mut self, slot: Slot, seed: u16) {
        self.registry.set_seed(slot, seed);
    }

    fn slots(&self) -> impl Iterator<Item = Slot> + use<> {
        (0..self.hot.len() as u32).map(Slot)
    }

    pub fn alive(&self) -> impl Iterator<Item = Slot> {
        self.slots().filter(|&slot| self.is_alive(slot))
    }

    #[inline]
    pub fn is_alive(&self, slot: Slot) -> bool {
        self.hot.get(slot.index()).is_some_and(Body::is_present)
    }

    #[inline]
    pub fn identity(&self, slot: Slot) -> Identity {
        Identity::new(self.registry.birth(slot), slot)
    }

    /// The body, unless it has been removed.
    #[inline]
    pub fn find(&self, it: Identity) -> Option<Slot> {
        (self.is_alive(it.slot()) && self.identity(it.slot()) == it).then_some(it.slot())
    }

    // One body's parts.

    /// By slot, free ones included.
    #[inline]
    pub fn all(&self) -> &[Body] {
        &self.hot
    }

    /// For the integrator: the bodies, their previous positions, wall gaps and definitions.
    #[inline]
    pub fn columns_mut(&mut self) -> (&mut [Body], &mut [Vec2], &mut [f32], &Definitions) {
        (&mut self.hot, &mut self.previous, &mut self.wall_gaps, &self.definitions)
    }

    #[inline]
    pub fn all_mut(&mut self) -> &mut [Body] {
        &mut self.hot
    }

    #[inline]
    pub fn body(&self, slot: Slot) -> &Body {
        &self.hot[slot.index()]
    }

    #[inline]
    pub fn body_mut(&mut self, slot: Slot) -> &mut Body {
        &mut self.hot[slot.index()]
    }

    #[inline]
    pub fn path_state(&self, slot: Slot) -> &PathState {
        &self.paths[slot.index()]
    }

    #[inline]
    pub fn path_state_mut(&mut self, slot: Slot) -> &mut PathState {
        &mut self.paths[slot.index()]
    }

    #[inline]
    pub fn body_and_path_mut(&mut self, slot: Slot) -> (&mut Body, &mut PathState) {
        (&mut self.hot[slot.index()], &mut self.paths[slot.index()])
    }

    #[inline]
    pub fn avoidance(&self, slot: Slot) -> &AvoidanceState {
        &self.avoidance[slot.index()]
    }

    #[inline]
    pub fn avoidance_mut(&mut self, slot: Slot) -> &mut AvoidanceState {
        &mut self.avoidance[slot.index()]
    }

    #[inline]
    pub fn definition(&self, slot: Slot) -> BodyDef {
        self.definitions[slot.index()]
    }

    pub fn definitions(&self) -> &Definitions {
        &self.definitions
    }

    #[inline]
    pub fn extras(&self) -> &Extras {
        &self.extras
    }

    #[inline]
    pub fn extras_mut(&mut self) -> &mut Extras {
        &mut self.extras
    }

    /// Whether it is solid just now, which one in a link is not.
    #[inline]
    pub fn is_solid(&self, slot: Slot) -> bool {
        self.broad_phase.is_solid(slot.index())
    }

    /// Whether two bodies take no notice of each other, and may overlap.
    #[inline]
    pub fn passes_through(&self, a: Slot, b: Slot) -> bool {
        self.extras.has_passing()
            && (!self.is_solid(a) || !self.is_solid(b) || self.extras.is_filtered(a, b))
    }

    /// A body's momentum, while it is being pushed.
    #[inline]
    pub fn push(&self, slot: Slot) -> Option<Momentum> {
        self.extras.momenta.get(&self.identity(slot)).copied().filter(|it| it.push_ticks > 0)
    }

    /// The bodies of one view that are being pushed, oldest first.
    pub fn pushed(&self, mode: MoveMode) -> Vec<Slot> {
        let pushed = self.extras.momenta.iter().filter(|(_, it)| it.push_ticks > 0);
        pushed.map(|(who, _)| who.slot()).filter(|&slot| self.body(slot).mode() == mode).collect()
    }

    /// Counts a tick of a body's push. Returns whether that was the last, which stops the body.
    pub fn spend_push(&mut self, slot: Slot) -> bool {
        let (who, definition) = (self.identity(slot), self.definition(slot));
        let Some(momentum) = self.extras.momenta.get_mut(&who) else { return false };
        momentum.push_ticks = momentum.push_ticks.saturating_sub(1);
        let is_over = momentum.push_ticks == 0;
        if is_over {
            self.extras.halt(who);
            self.extras.define(who, &definition, Vec2::ZERO);
        }
        is_over
    }

    // Position and facing.

    #[inline]
    pub fn position(&self, slot: Slot) -> Vec2 {
        self.body(slot).position
    }

    pub fn velocity(&self, slot: Slot) -> Vec2 {
        self.body(slot).velocity
    }

    pub fn set_velocity(&mut self, slot: Slot, velocity: Vec2) {
        self.body_mut(slot).velocity = velocity;
    }

    /// Moves a body with no regard for walls or others. The broad phase stays exact.
    pub fn place(&mut self, slot: Slot, at: Vec2) {
        self.body_mut(slot).position = at;
        self.wall_gaps[slot.index()] = 0.0;
        self.body_mut(slot).face_waypoint();
        self.broad_phase.loosen(slot, at);
        self.note_move();
    }

    pub fn note_move(&mut self) {
        self.moves += 1;
    }

    pub fn moves(&self) -> u64 {
        self.moves
    }

    #[inline]
    pub fn locate(&self, target: Target) -> Vec2 {
        match target {
            Target::Point(point) => point,
            Target::Body(slot) => self.position(slot),
        }
    }

    pub fn set_facing(&mut self, slot: Slot, facing: Vec2) {
        let (body, heading) = (self.body_mut(slot), facing.unit());
        if heading != Vec2::ZERO && !body.is_going() {
            body.heading = heading;
            body.veer = STRAIGHT;
        }
    }

    #[inline]
    pub fn facing(&self, slot: Slot) -> Vec2 {
        let body = self.body(slot);
        let target = if body.watches { self.orders.face_target(slot) } else { None };
        let towards = target.map(|target| self.locate(target) - body.position);
        towards
            .filter(|way| way.length_squared() > 1e-12)
            .unwrap_or_else(|| body.veered(body.heading))
    }

    #[inline]
    pub fn previous(&self, slot: Slot) -> Vec2 {
        self.previous[slot.index()]
    }

    pub fn set_previous(&mut self, slot: Slot, at: Vec2) {
        self.previous[slot.index()] = at;
    }

    /// Makes every body's position its previous one.
    pub fn remember_positions(&mut self) {
        for (previous, body) in self.previous.iter_mut().zip(&self.hot) {
            *previous = body.position;
        }
    }

    /// How far a body can move, at least, without meeting a wall. Negative if this tick's step may.
    #[inline]
    pub fn wall_gap(&self, slot: Slot) -> f32 {
        self.wall_gaps[slot.index()]
    }

    /// Has a body measure its gap to the walls again.
    pub fn forget_wall_gap(&mut self, slot: Slot) {
        self.wall_gaps[slot.index()] = 0.0;
    }

    pub fn boid(&self, slot: Slot) -> Boid {
        let (position, velocity) = (self.position(slot), self.velocity(slot));
        Boid { position, velocity, max_speed: self.definition(slot).speed }
    }

    /// The points that a body has yet to walk to.
    #[inline]
    pub fn waypoints(&self, slot: Slot) -> impl Iterator<Item = Vec2> {
        let body = self.body(slot);
        let onward = self.path_state(slot).route.segments().iter().map(|segment| segment.end);
        body.is_walking().then_some(body.waypoint()).into_iter().chain(onward)
    }
}

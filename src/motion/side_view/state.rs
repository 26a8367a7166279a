//! What the side view keeps beside the bodies, and the changes that keep it in step with them.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::agenda::Agenda;
use super::body::{GroundState, SideBody, leaves_ledges_unplanned, tiles_of};
use super::clearance::Clearance;
use super::cruise::Cruise;
use super::flights::Flights;
use super::journey::Passage;
use super::layers::{Filing, Layers};
use super::platform::{Platforms, WalkRange};
use crate::map::{Cell, Grid, Terrain, Tile, TileKind};
use crate::math::{Rect, Vec2};
use crate::motion::bodies::registry::put;
use crate::motion::bodies::store::Bodies;
use crate::motion::definition::MoveMode;
use crate::motion::order::{MotionEvent, Order, Status};
use crate::motion::slot::{Identity, Slot};
use crate::motion::transient::Transient;
use crate::nav::NavGrid;
use crate::nav::platforms::{Axis, Build, SKIN, Tiles};

/// What a side view keeps beside the bodies.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SideView {
    /// In px/s².
    gravity: f32,
    states: Vec<SideBody>,
    layers: Layers,
    agenda: Agenda,
    /// The bodies that may move up or down in the next tick.
    unsupported: Vec<Identity>,
    /// Doors to open in the next tick, and who came to them.
    doors: Vec<(Slot, Cell)>,
    #[serde(skip)]
    clearance: Transient<Clearance>,
    #[serde(skip)]
    platforms: Transient<Platforms>,
    #[serde(skip)]
    flights: Transient<Option<Flights>>,
}

impl SideView {
    /// Stands a body on the ground at its feet, if there is any.
    pub fn land(&mut self, bodies: &mut Bodies, tiles: Tiles<'_>, slot: Slot) -> bool {
        let (at, radius) = (bodies.position(slot), self.state(slot).radius);
        let Some(cell) = tiles.support(at, radius) else { return false };
        let level = Vec2::new(at.x, tiles.line(Axis::Down, cell.y) - radius);
        if level != at {
            self.relocate(bodies, slot, level);
        }
        let walk_range = self.walk_range(tiles, cell, level, radius);
        let state = self.state_mut(slot);
        state.ground = GroundState::Ground;
        (state.fall, state.floor) = (0.0, None);
        state.walk_range = Some(walk_range);
        true
    }

    pub fn gravity(&self) -> f32 {
        self.gravity
    }

    pub fn new(gravity: f32, grid: &Grid) -> Self {
        Self {
            gravity,
            states: Vec::new(),
            layers: Layers::new(grid),
            agenda: Agenda::default(),
            unsupported: Vec::new(),
            doors: Vec::new(),
            clearance: Transient::default(),
            platforms: Transient::default(),
            flights: Transient::default(),
        }
    }

    /// `slot` was added, perhaps in a state that was used before, or was removed for a change of keys.
    pub fn add(&mut self, bodies: &Bodies, slot: Slot) {
        let (at, radius) = (bodies.position(slot), bodies.definition(slot).radius);
        let new = SideBody { identity: bodies.identity(slot), radius, ..SideBody::default() };
        let new = SideBody { has_momentum: bodies.definition(slot).acceleration.is_some(), ..new };
        self.agenda.add_body(slot);
        self.layers.add(slot, at, radius, bodies.body(slot).mode());
        if bodies.body(slot).mode() == MoveMode::TopDown {
            let new = SideBody { ground: GroundState::TopDown, in_air: true, ..new };
            return put(&mut self.states, slot, new);
        }
        let old = self.states.get(slot.index());
        let old = old.filter(|it| it.identity == new.identity && it.ground != GroundState::TopDown);
        let (fall, on_ladder, listed) =
            old.map_or((0.0, false, false), |it| (it.fall, it.on_ladder, it.listed));
        put(&mut self.states, slot, SideBody { placed: true, fall, on_ladder, listed, ..new });
        self.list(slot);
    }

    pub fn has_top_down(&self) -> bool {
        self.layers.has_top_down()
    }

    /// Catches up with a top-down body that may have moved.
    pub fn refile_top_down(&mut self, bodies: &Bodies, slot: Slot) {
        self.layers.refile_top_down(bodies, slot);
    }

    pub fn refile_all_top_down(&mut self, bodies: &Bodies) {
        self.layers.refile_all_top_down(bodies);
    }

    #[inline]
    pub(super) fn layers(&self) -> &Layers {
        &self.layers
    }

    pub(super) fn layers_mut(&mut self) -> &mut Layers {
        &mut self.layers
    }

    #[inline]
    pub(super) fn agenda(&mut self) -> &mut Agenda {
        &mut self.agenda
    }

    #[inline]
    pub(super) fn clearance(&mut self) -> &mut Clearance {
        &mut self.clearance.0
    }

    pub fn run_clearance(&mut self) {
        self.layers.run_clearance(&mut self.clearance.0);
    }

    /// Takes the list of the bodies that may move up or down, earliest first.
    pub fn take_unsupported(&mut self) -> Vec<Identity> {
        std::mem::take(&mut self.unsupported)
    }

    /// Files the flights that are under way, unless that has been done. Planning needs them.
    pub fn file_flights(&mut self, bodies: &Bodies, grid: &Grid) {
        self.flights.0.get_or_insert_with(|| {
            let mut flights = Flights::new(grid);
            let flying =
                bodies.alive().filter(|slot| self.states[slot.index()].passage().is_some());
            flying.for_each(|slot| flights.add(&self.states, slot));
            flights
        });
    }

    /// A body starts a flight within these bounds.
    pub fn note_flight(&mut self, slot: Slot, bounds: Rect) {
        self.forget_flight(slot);
        self.state_mut(slot).flight = bounds;
        self.flights.0.iter_mut().for_each(|flights| flights.add(&self.states, slot));
    }

    /// A body's latest flight is over.
    pub fn forget_flight(&mut self, slot: Slot) {
        self.flights.0.iter_mut().for_each(|flights| flights.remove(&self.states, slot));
    }

    /// The bodies whose flights may bring them within `room` of an area.
    pub fn flights_near(&self, Rect { min, max }: Rect, room: f32) -> SmallVec<[Slot; 8]> {
        let area = Rect { min: min - Vec2::new(room, room), max: max + Vec2::new(room, room) };
        self.flights.0.as_ref().map(|it| it.near(&self.states, area)).unwrap_or_default()
    }

    /// What decides the moves that a body can make.
    pub fn build(&self, bodies: &Bodies, slot: Slot) -> Build {
        bodies.definition(slot).build(self.gravity, bodies.dt())
    }

    /// How far a body at `at`, standing on `cell`, can walk.
    pub fn walk_range(&mut self, tiles: Tiles<'_>, cell: Cell, at: Vec2, radius: f32) -> WalkRange {
        self.platforms.0.walk_range(tiles, cell, at, radius)
    }

    /// Has a door opened in the next tick.
    pub fn request_door(&mut self, slot: Slot, cell: Cell) {
        self.doors.push((slot, cell));
    }

    /// Sets the desired velocity of a flock's member.
    pub fn drive(&mut self, slot: Slot, desired: Vec2) {
        self.state_mut(slot).driven = desired;
    }

    /// `slot` is about to be removed.
    pub fn remove(&mut self, bodies: &Bodies, slot: Slot) {
        self.layers.remove(self.filing(bodies, slot));
        self.forget_flight(slot);
        self.state_mut(slot).journey = None;
        self.doors.retain(|(who, _)| *who != slot);
    }

    /// `slot` was given a different order or facing.
    pub fn start_order(&mut self, bodies: &Bodies, slot: Slot) {
        let has_links = self.agenda.has_links();
        self.agenda.set_next_plan(slot, 0);
        let state = self.state_mut(slot);
        state.heading = 0.0;
        state.waited = 0.0;
        let (order, definition) = (bodies.order(slot), bodies.definition(slot));
        let is_near_enough = matches!(order, Order::Follow { nearest: true, .. });
        let plans = order.travel().is_some()
            && (definition.crosses_platforms() || has_links || is_near_enough);
        state.has_momentum = definition.acceleration.is_some();
        let skids = state.has_momentum && state.leaves_ledges && *order == Order::Stand;
        state.leaves_ledges = skids || (!plans && leaves_ledges_unplanned(bodies, slot));
        if plans {
            let journey = state.journey.get_or_insert_default();
            journey.times_given_way = 0;
            let queues = definition.crosses_platforms() && !definition.player;
            let to = if let Order::GoTo { to, .. } = *order { queues.then_some(to) } else { None };
            if journey.seek(bodies.position(slot), to) {
                self.agenda.queue().push(bodies.identity(slot));
            }
            self.agenda.add_traveller(bodies.identity(slot));
        } else if matches!(order, Order::Move { .. })
            && !state.passage().is_some_and(Passage::is_link)
        {
            state.journey = None;
        }
        self.wake(bodies, slot);
    }

    /// The upward part of a push is a jump, and in the air either part replaces the body's speed.
    pub fn push(&mut self, bodies: &Bodies, slot: Slot, down: f32) {
        let state = self.state_mut(slot);
        if state.ground == GroundState::Air && !state.on_ladder && down != 0.0 {
            state.fall = down;
        }
        self.jump(slot, -down);
        self.wake(bodies, slot);
    }

    /// A restored body goes on with its jump or its fall.
    pub fn set_velocity(&mut self, bodies: &mut Bodies, slot: Slot, velocity: Vec2) {
        let state = self.state_mut(slot);
        // One that did not jump drops straight down.
        state.fall = velocity.y;
        state.resumes_jump = velocity.y < 0.0 || velocity.x != 0.0;
        bodies.set_velocity(slot, velocity);
        if velocity.y != 0.0 {
            bodies.set_status(slot, Status::Falling);
        }
    }

    /// It jumps in the next tick, if it has something to jump from.
    pub fn jump(&mut self, slot: Slot, speed: f32) {
        self.state_mut(slot).jump = Some(speed).filter(|speed| *speed > 0.0);
        self.list(slot);
    }

    /// It drops in the next tick, if its floor lets it through.
    pub fn drop_through(&mut self, slot: Slot) {
        self.state_mut(slot).drops = true;
        self.list(slot);
    }

    /// Where the legs of a body's journey start and end.
    pub fn path(&self, slot: Slot) -> Vec<Vec2> {
        self.state(slot).journey.as_ref().map(|journey| journey.points()).unwrap_or_default()
    }

    /// The places at either end of the platform under a body's feet where it would turn.
    pub fn platform_ends(
        &self,
        bodies: &Bodies,
        slot: Slot,
        nav: &NavGrid,
    ) -> Option<(Vec2, Vec2)> {
        let (at, state, tiles) =
            (bodies.position(slot), self.state(slot), tiles_of(bodies, slot, nav.grid()));
        let known = state
            .walk_range
            .filter(|walk_range| state.ground == GroundState::Ground && !walk_range.has_one_way);
        let walk_range = known.or_else(|| {
            let cell = tiles.support(at, state.radius)?;
            Some(Platforms::default().walk_range(tiles, cell, at, state.radius))
        })?;
        Some((Vec2::new(walk_range.left, at.y), Vec2::new(walk_range.right, at.y)))
    }

    pub fn tile_changed(&mut self, cell: Cell, nav: &NavGrid) {
        let tiles = Tiles { grid: nav.grid(), terrain: Terrain::PLAIN };
        for cell in tiles.affected_by(cell) {
            self.agenda.note_edit(nav.grid().rect(cell));
            self.platforms.0.forget(cell);
            self.near_tile(cell, nav.grid()).into_iter().for_each(|slot| self.unsettle(slot));
        }
    }

    /// Whoever stands on a cell's row or reaches into it, and has a platform that comes near it.
    fn near_tile(&self, cell: Cell, grid: &Grid) -> Vec<Slot> {
        let (rect, margin) = (grid.rect(cell), Vec2::new(grid.bounds().size().x, SKIN));
        let near = self.layers.around(rect.min - margin, rect.max + margin).filter(|entry| {
            let range = self.state(entry.who).walk_range;
            let reach = entry.radius + grid.cell_size();
            range.is_none_or(|it| it.may_reach(entry.at.x, rect.min.x - reach, rect.max.x + reach))
        });
        near.map(|entry| entry.who).collect()
    }

    /// Visits the bodies whose centres are within `range`.
    pub fn nearby(&self, at: Vec2, range: f32, mut visit: impl FnMut(Slot, Vec2)) {
        let corner = Vec2::new(range, range);
        for entry in self.layers.around(at - corner, at + corner) {
            if entry.at.distance_squared(at) <= range * range {
                visit(entry.who, entry.at);
            }
        }
    }

    /// Opens the doors that bodies have come to.
    pub fn open_doors(&mut self, bodies: &mut Bodies, nav: &mut NavGrid) {
        for (who, cell) in std::mem::take(&mut self.doors) {
            let door = nav.grid().tile(cell);
            let opens = door.is_openable();
            if opens && nav.set_tile(cell, Tile { kind: TileKind::OpenDoor, ..door }).is_ok() {
                self.tile_changed(cell, nav);
                bodies.emit(MotionEvent::DoorOpened { who, cell });
            }
        }
    }

    /// Whether a loaded state fits the bodies.
    pub fn is_valid(&self, bodies: &Bodies) -> bool {
        let known = |slot: Slot| slot.index() < self.states.len();
        let is_top_down = |slot: Slot| bodies.body(slot).mode() == MoveMode::TopDown;
        self.states.len() == bodies.all().len()
            && self.agenda.is_valid(self.states.len())
            && self.layers.is_valid(bodies, |slot| self.state(slot).in_air)
            && bodies
                .alive()
                .all(|slot| is_top_down(slot) == (self.state(slot).ground == GroundState::TopDown))
            && self.states.iter().flat_map(|state| &state.journey).all(|it| it.is_valid())
            && self.doors.iter().all(|&(slot, _)| bodies.is_alive(slot))
            && self
                .states
                .iter()
                .all(|state| !matches!(state.ground, GroundState::Perched(slot) if !known(slot)))
    }

    pub fn state(&self, slot: Slot) -> &SideBody {
        &self.states[slot.index()]
    }

    pub fn state_mut(&mut self, slot: Slot) -> &mut SideBody {
        &mut self.states[slot.index()]
    }

    #[inline]
    fn filing(&self, bodies: &Bodies, who: Slot) -> Filing {
        Filing { who, at: bodies.position(who), in_air: self.state(who).in_air }
    }

    /// Moves a body with no regard for walls or others, and has its order read again.
    pub fn relocate(&mut self, bodies: &mut Bodies, slot: Slot, to: Vec2) {
        self.refile(bodies, slot, to, false);
    }

    pub fn refile(&mut self, bodies: &mut Bodies, slot: Slot, to: Vec2, in_air: bool) {
        self.layers.refile(self.filing(bodies, slot), to, in_air);
        self.state_mut(slot).in_air = in_air;
        bodies.body_mut(slot).position = to;
        bodies.note_move();
        bodies.invalidate_broad_phase();
    }

    pub fn set_cruise(&mut self, bodies: &Bodies, slot: Slot, cruise: Cruise) {
        self.layers.set_cruise(self.filing(bodies, slot), cruise);
    }

    pub fn wake(&mut self, bodies: &Bodies, slot: Slot) {
        self.set_cruise(bodies, slot, Cruise::NONE);
    }

    pub fn unsettle(&mut self, slot: Slot) {
        let state = self.state_mut(slot);
        if !matches!(state.ground, GroundState::Gone | GroundState::TopDown) {
            state.ground = GroundState::Unsettled;
            state.floor = None;
            state.walk_range = None;
            self.list(slot);
        }
    }

    /// It may move up or down in the next tick, and one that leaves the ground must steer at once.
    pub fn list(&mut self, slot: Slot) {
        self.agenda.set_next_plan(slot, 0);
        if !std::mem::replace(&mut self.state_mut(slot).listed, true) {
            self.unsupported.push(self.state(slot).identity);
        }
    }
}

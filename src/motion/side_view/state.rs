//! What the side view keeps beside the bodies, and the changes that keep its rows in order.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::body::{GroundState, SideBody, tiles_of};
use super::cruise::Cruise;
use super::flights::Flights;
use super::journey::Passage;
use super::pacing::PacingPass;
use super::platform::{Platforms, WalkRange};
use super::rows::{Entry, RowIndex, Rows};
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
    rows: Rows,
    /// Those in flight are kept apart, so that they slow only the walkers that they come near.
    air: Rows,
    /// The bodies that may move up or down in the next tick.
    unsupported: Vec<Identity>,
    /// The bodies with a journey. Some may be gone, or be there twice.
    travellers: Vec<Identity>,
    /// By slot, the tick before which a journey needs no planning. Each tick reads them all, so they
    /// are kept apart from the states.
    next_plans: Vec<u32>,
    /// Doors to open in the next tick, and who came to them.
    doors: Vec<(Slot, Cell)>,
    /// The top-down bodies, each with where it is filed in `air`.
    top_down: BTreeMap<Slot, Vec2>,
    /// Whether the map had a link in the last tick. Then any body may need a route.
    has_links: bool,
    /// The map's revision in the last tick.
    revision: u64,
    /// Where each quarry lately was, for those who chase it from afar.
    sightings: BTreeMap<Identity, Option<Vec2>>,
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
        state.fall = 0.0;
        state.walk_range = Some(walk_range);
        true
    }

    pub fn gravity(&self) -> f32 {
        self.gravity
    }

    pub fn new(gravity: f32, grid: &Grid) -> Self {
        let rows = Rows::new(grid);
        Self {
            gravity,
            states: Vec::new(),
            air: rows.clone(),
            rows,
            unsupported: Vec::new(),
            travellers: Vec::new(),
            next_plans: Vec::new(),
            doors: Vec::new(),
            top_down: BTreeMap::new(),
            has_links: false,
            revision: 0,
            sightings: BTreeMap::new(),
            platforms: Transient::default(),
            flights: Transient::default(),
        }
    }

    /// `slot` was added, perhaps in a state that was used before, or was removed for a change of keys.
    pub fn add(&mut self, bodies: &Bodies, slot: Slot) {
        let (at, radius) = (bodies.position(slot), bodies.definition(slot).radius);
        let entry = Entry { who: slot, at, radius, cruise: Cruise::NONE };
        let new = SideBody { identity: bodies.identity(slot), radius, ..SideBody::default() };
        let new = SideBody { has_momentum: bodies.definition(slot).acceleration.is_some(), ..new };
        put(&mut self.next_plans, slot, 0);
        match bodies.body(slot).mode() {
            MoveMode::SideView => {
                let old = self.states.get(slot.index());
                let old = old
                    .filter(|it| it.identity == new.identity && it.ground != GroundState::TopDown);
                let (fall, on_ladder, listed) =
                    old.map_or((0.0, false, false), |it| (it.fall, it.on_ladder, it.listed));
                put(
                    &mut self.states,
                    slot,
                    SideBody { placed: true, fall, on_ladder, listed, ..new },
                );
                self.rows.insert(entry);
                self.list(slot);
            }
            MoveMode::TopDown => {
                put(
                    &mut self.states,
                    slot,
                    SideBody { ground: GroundState::TopDown, in_air: true, ..new },
                );
                self.air.insert(entry);
                self.top_down.insert(slot, at);
            }
        }
    }

    pub fn has_top_down(&self) -> bool {
        !self.top_down.is_empty()
    }

    /// Catches up with a top-down body that may have moved.
    pub fn refile_top_down(&mut self, bodies: &Bodies, slot: Slot) {
        if let Some(filed) = self.top_down.get_mut(&slot) {
            catch_up(&mut self.air, slot, filed, bodies.position(slot));
        }
    }

    pub fn refile_all_top_down(&mut self, bodies: &Bodies) {
        for (&slot, filed) in &mut self.top_down {
            catch_up(&mut self.air, slot, filed, bodies.position(slot));
        }
    }

    /// Moves the bodies that are simply pacing, but for those that could step into a top-down one.
    pub fn run_pacing(&mut self, bodies: &mut Bodies) -> PacingPass {
        for (&slot, &at) in &self.top_down {
            self.rows.interrupt(at, self.states[slot.index()].radius);
        }
        let mut pass = PacingPass::default();
        pass.run(&mut self.rows, bodies);
        bodies.invalidate_broad_phase();
        pass
    }

    /// Takes the pacing bodies that could step into `slot`, which is in the air, off the fast path.
    pub fn interrupt_near(&mut self, slot: Slot, at: Vec2) {
        self.rows.interrupt(at, self.state(slot).radius);
    }

    /// Takes the list of the bodies that may move up or down, earliest first.
    pub fn take_unsupported(&mut self) -> Vec<Identity> {
        std::mem::take(&mut self.unsupported)
    }

    /// Oldest first.
    pub fn take_travellers(&mut self) -> Vec<Identity> {
        if !self.travellers.is_sorted_by(|a, b| a < b) {
            self.travellers.sort();
            self.travellers.dedup();
        }
        std::mem::take(&mut self.travellers)
    }

    pub fn put_travellers(&mut self, travellers: Vec<Identity>) {
        self.travellers = travellers;
    }

    /// The tick before which a body's journey needs no planning.
    #[inline]
    pub fn next_plan(&self, slot: Slot) -> u32 {
        self.next_plans[slot.index()]
    }

    #[inline]
    pub fn set_next_plan(&mut self, slot: Slot, tick: u32) {
        self.next_plans[slot.index()] = tick;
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
        self.state_mut(slot).flight = bounds;
        self.flights.0.iter_mut().for_each(|flights| flights.add(&self.states, slot));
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

    /// Due after the bodies in the air have moved.
    pub fn measure_air(&mut self) {
        self.air.measure();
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
        let (rows, row_index) = self.row_index(bodies, slot);
        rows.remove(row_index);
        self.top_down.remove(&slot);
        self.state_mut(slot).journey = None;
        self.doors.retain(|(who, _)| *who != slot);
    }

    /// `slot` was given a different order or facing.
    pub fn start_order(&mut self, bodies: &Bodies, slot: Slot) {
        let has_links = self.has_links;
        self.set_next_plan(slot, 0);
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
            state.journey.get_or_insert_default().planned = None;
            self.travellers.push(bodies.identity(slot));
        } else if matches!(order, Order::Move { .. })
            && !state.passage().is_some_and(Passage::is_link)
        {
            state.journey = None;
        }
        self.wake(bodies, slot);
    }

    /// Returns whether the map has changed since the last call.
    pub fn note_revision(&mut self, revision: u64) -> bool {
        std::mem::replace(&mut self.revision, revision) != revision
    }

    pub fn sightings_mut(&mut self) -> &mut BTreeMap<Identity, Option<Vec2>> {
        &mut self.sightings
    }

    /// When the map gets its first link, those who walk with no route plan one.
    pub fn note_links(&mut self, bodies: &Bodies, has_links: bool) {
        if !std::mem::replace(&mut self.has_links, has_links) && has_links {
            for slot in bodies.alive().filter(|&slot| bodies.order(slot).travel().is_some()) {
                if bodies.body(slot).mode() == MoveMode::SideView
                    && self.state(slot).journey.is_none()
                {
                    self.start_order(bodies, slot);
                }
            }
        }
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
        tiles.affected_by(cell).for_each(|cell| self.unsettle_around(cell, nav));
    }

    fn unsettle_around(&mut self, cell: Cell, nav: &NavGrid) {
        let (grid, rect) = (nav.grid(), nav.grid().rect(cell));
        self.platforms.0.forget(cell);
        // Whoever stands on this row or reaches into it, since a platform may span the map.
        let margin = Vec2::new(grid.bounds().size().x, SKIN);
        let near = self.around(rect.min - margin, rect.max + margin).filter(|entry| {
            let reach = entry.radius + grid.cell_size();
            let (left, right) = match self.state(entry.who).walk_range {
                Some(walk_range) if !walk_range.has_one_way => {
                    (walk_range.left.min(entry.at.x), walk_range.right.max(entry.at.x))
                }
                _ => (f32::MIN, f32::MAX),
            };
            left - reach <= rect.max.x && rect.min.x <= right + reach
        });
        for slot in near.map(|entry| entry.who).collect::<Vec<_>>() {
            self.unsettle(slot);
        }
    }

    /// Visits the bodies whose centres are within `range`.
    pub fn nearby(&self, at: Vec2, range: f32, mut visit: impl FnMut(Slot, Vec2)) {
        let corner = Vec2::new(range, range);
        for entry in self.around(at - corner, at + corner) {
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
        let alive = || bodies.alive();
        let is_top_down = |slot: Slot| bodies.body(slot).mode() == MoveMode::TopDown;
        let filed =
            alive().filter(|&slot| is_top_down(slot)).map(|slot| (slot, bodies.position(slot)));
        self.states.len() == bodies.all().len()
            && self.next_plans.len() == self.states.len()
            && self.top_down.iter().map(|(&slot, &at)| (slot, at)).eq(filed)
            && alive()
                .all(|slot| is_top_down(slot) == (self.state(slot).ground == GroundState::TopDown))
            && self.top_down.keys().all(|&slot| self.state(slot).in_air)
            && self
                .rows
                .count_if_sorted()
                .zip(self.air.count_if_sorted())
                .is_some_and(|(a, b)| a + b == alive().count())
            && alive().all(|slot| {
                let rows = if self.state(slot).in_air { &self.air } else { &self.rows };
                rows.find(slot, bodies.position(slot)).is_some()
            })
            && self.states.iter().flat_map(|state| &state.journey).all(|it| it.is_valid())
            && self.travellers.iter().all(|who| known(who.slot()))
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

    pub fn around(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = &Entry> {
        self.rows.around(min, max).chain(self.air.around(min, max))
    }

    /// Whether any body but `slot` may be in a rectangle in this tick.
    #[inline]
    pub fn has_other_in(&self, slot: Slot, rect: Rect) -> bool {
        self.rows.has_other_in(slot, rect) || self.air.has_other_in(slot, rect)
    }

    pub fn on_ground_around(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = &Entry> {
        self.rows.around(min, max)
    }

    pub fn in_air_around(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = &Entry> {
        self.air.around(min, max)
    }

    fn row_index(&mut self, bodies: &Bodies, slot: Slot) -> (&mut Rows, RowIndex) {
        let rows = if self.state(slot).in_air { &mut self.air } else { &mut self.rows };
        let row_index =
            rows.find(slot, bodies.position(slot)).expect("only the side view moves its bodies");
        (rows, row_index)
    }

    /// Moves a body with no regard for walls or others, and has its order read again.
    pub fn relocate(&mut self, bodies: &mut Bodies, slot: Slot, to: Vec2) {
        self.refile(bodies, slot, to, false);
    }

    pub fn refile(&mut self, bodies: &mut Bodies, slot: Slot, to: Vec2, in_air: bool) {
        let was_in_air = self.state(slot).in_air;
        let (rows, row_index) = self.row_index(bodies, slot);
        if in_air == was_in_air {
            rows.shift(row_index, to);
        } else {
            let entry = Entry { at: to, cruise: Cruise::NONE, ..rows.remove(row_index) };
            let rows = if in_air { &mut self.air } else { &mut self.rows };
            rows.insert(entry);
            self.state_mut(slot).in_air = in_air;
        }
        bodies.body_mut(slot).position = to;
        bodies.note_move();
        bodies.invalidate_broad_phase();
    }

    pub fn set_cruise(&mut self, bodies: &Bodies, slot: Slot, cruise: Cruise) {
        let (rows, row_index) = self.row_index(bodies, slot);
        rows.set_cruise(row_index, cruise);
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
        self.set_next_plan(slot, 0);
        if !std::mem::replace(&mut self.state_mut(slot).listed, true) {
            self.unsupported.push(self.state(slot).identity);
        }
    }
}

/// Whether a body's order takes it over ledges, if it has no route.
pub(super) fn leaves_ledges_unplanned(bodies: &Bodies, slot: Slot) -> bool {
    match bodies.order(slot) {
        Order::GoTo { .. } => bodies.definition(slot).player,
        order => matches!(order, Order::Move { .. }),
    }
}

/// Moves the entry of a body that is `filed` at one place, and is now `at` another.
fn catch_up(rows: &mut Rows, slot: Slot, filed: &mut Vec2, at: Vec2) {
    if *filed != at {
        rows.shift(rows.find(slot, *filed).expect("a body is where it was filed"), at);
        *filed = at;
    }
}

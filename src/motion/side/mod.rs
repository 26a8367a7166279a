//! The side view: gravity, platforms and walking along them.
//!
//! A tick moves bodies down ([`fall`]), then across. Those that are pacing a platform move in one
//! pass over the [`rows`], with no look at the map or their orders ([`cruise`]). The others go
//! through [`walk`].

mod contact;
mod cruise;
mod fall;
mod platform;
mod rows;
mod terrain;
#[cfg(test)]
mod tests;
mod tuning;
mod walk;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use self::cruise::{Cruise, Pass};
use self::platform::{Beat, Platforms};
use self::rows::{Entry, Rows, Spot};
use self::terrain::{Axis, Terrain};
use super::bodies::Bodies;
use super::identity::Identity;
use super::{MotionEvent, Order, Slot, Status};
use crate::map::{Cell, Grid, Tile, TileKind};
use crate::math::Vec2;
use crate::nav::NavGrid;

/// What holds a body up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Footing {
    /// It has been placed, or the tiles near it have changed.
    #[default]
    Unsettled,
    Ground,
    Air,
    /// It is on that body's head.
    Perched(Slot),
    /// The host's own physics moves it in this tick.
    Reported,
    /// It is too deep in a wall to get out.
    Buried,
    /// It has fallen out of the map.
    Gone,
}

/// What a side view knows of one body.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct SideBody {
    identity: Identity,
    radius: f32,
    footing: Footing,
    /// The platform that it stands on, or has jumped from.
    beat: Option<Beat>,
    /// Its speed downwards, in px/s.
    fall: f32,
    /// The speed of a jump that it has been told to make.
    jump: Option<f32>,
    /// 1 or -1: the way that it paces. 0 until that is taken from its facing.
    heading: f32,
    /// Whether its latest order may take it over a ledge.
    roams: bool,
    /// Seconds for which its walk has got nowhere.
    waited: f32,
    /// Whether it has been added or teleported, and has yet to settle.
    placed: bool,
    /// Whether it was restored in the course of a jump, and has yet to find its platform.
    leaps: bool,
    /// Whether it is in [`Side::air`].
    in_air: bool,
    /// Whether it is in [`Side::aloft`].
    listed: bool,
    /// Younger bodies that it has lately touched, and in which tick.
    met: SmallVec<[(Identity, u32); 2]>,
}

impl SideBody {
    /// Whether it is in flight and may move sideways, rather than dropping straight down.
    fn drifts(&self) -> bool {
        self.in_air && (self.roams || self.beat.is_some() || self.footing != Footing::Air)
    }
}

/// What a side view keeps beside the bodies.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Side {
    /// In px/s².
    gravity: f32,
    slots: Vec<SideBody>,
    rows: Rows,
    /// Those in flight are kept apart, so that they slow only the walkers that they come near.
    air: Rows,
    /// The bodies that may move up or down in the next tick.
    aloft: Vec<Identity>,
    /// Doors to open in the next tick, and who came to them.
    doors: Vec<(Slot, Cell)>,
    #[serde(skip)]
    platforms: Platforms,
}

impl Side {
    pub fn gravity(&self) -> f32 {
        self.gravity
    }

    pub fn new(gravity: f32, grid: &Grid) -> Self {
        let rows = Rows::new(grid.bounds().min.y, grid.cell_size());
        Self {
            gravity,
            slots: Vec::new(),
            air: rows.clone(),
            rows,
            aloft: Vec::new(),
            doors: Vec::new(),
            platforms: Platforms::default(),
        }
    }

    /// `m` was added, perhaps in a slot that was used before.
    pub fn added(&mut self, bodies: &Bodies, m: Slot) {
        self.slots.resize_with(self.slots.len().max(m.index() + 1), SideBody::default);
        let radius = bodies.definition(m).radius;
        *self.slot_mut(m) =
            SideBody { identity: bodies.identity(m), radius, placed: true, ..SideBody::default() };
        self.rows.insert(Entry { who: m, at: bodies.position(m), radius, cruise: Cruise::NONE });
        self.list(m);
    }

    /// `m` is about to be removed.
    pub fn removed(&mut self, bodies: &Bodies, m: Slot) {
        let (rows, spot) = self.spot(bodies, m);
        rows.remove(spot);
        self.doors.retain(|(who, _)| *who != m);
    }

    /// `m` was given a different order or facing.
    pub fn ordered(&mut self, bodies: &Bodies, m: Slot) {
        let slot = self.slot_mut(m);
        (slot.heading, slot.waited) = (0.0, 0.0);
        slot.roams = match bodies.order(m) {
            Order::Move { .. } => true,
            Order::GoTo { .. } => bodies.definition(m).player,
            _ => false,
        };
        self.wake(bodies, m);
    }

    /// Puts a body at `to`, or as near as walls allow.
    pub fn teleport(&mut self, bodies: &mut Bodies, m: Slot, to: Vec2, nav: &NavGrid) {
        let to = Terrain(nav.grid()).out_of_walls(to, self.slot(m).radius).unwrap_or(to);
        self.relocate(bodies, m, to);
        self.unsettle(m);
        let slot = self.slot_mut(m);
        (slot.fall, slot.placed, slot.leaps) = (0.0, true, false);
    }

    /// A restored body goes on with its jump or its fall.
    pub fn set_velocity(&mut self, bodies: &mut Bodies, m: Slot, velocity: Vec2) {
        let slot = self.slot_mut(m);
        // One that did not jump drops straight down.
        (slot.fall, slot.leaps) = (velocity.y, velocity.y < 0.0 || velocity.x != 0.0);
        bodies.set_velocity(m, velocity);
        if velocity.y != 0.0 {
            bodies.set_status(m, Status::Falling);
        }
    }

    /// A host's own physics moved a body, which gravity then leaves alone for a tick.
    pub fn report(&mut self, bodies: &mut Bodies, m: Slot, at: Vec2, nav: &NavGrid) {
        bodies.set_facing(m, Vec2::new(at.x - bodies.position(m).x, 0.0));
        self.relocate(bodies, m, at);
        self.displace_others(bodies, Terrain(nav.grid()), m);
        let slot = self.slot_mut(m);
        (slot.footing, slot.beat, slot.fall) = (Footing::Reported, None, 0.0);
    }

    /// Moves a body as far along `by` as walls and others allow. It may go over a ledge.
    pub fn nudge(&mut self, bodies: &mut Bodies, m: Slot, by: Vec2, nav: &NavGrid) {
        let mut at = bodies.position(m);
        for axis in [Axis::Across, Axis::Down] {
            let free = Terrain(nav.grid()).sweep(at, self.slot(m).radius, axis, axis.split(by).0);
            at = axis.join(self.meet(m, at, axis, free).0, axis.split(at).1);
        }
        self.relocate(bodies, m, at);
        self.unsettle(m);
    }

    /// It jumps in the next tick, if it has something to jump from.
    pub fn jump(&mut self, m: Slot, speed: f32) {
        self.slot_mut(m).jump = Some(speed).filter(|speed| *speed > 0.0);
        self.list(m);
    }

    /// The places at either end of the platform under a body's feet where it would turn.
    pub fn platform_ends(&self, bodies: &Bodies, m: Slot, nav: &NavGrid) -> Option<(Vec2, Vec2)> {
        let (at, slot, terrain) = (bodies.position(m), self.slot(m), Terrain(nav.grid()));
        let known = slot.beat.filter(|beat| slot.footing == Footing::Ground && !beat.gated);
        let beat = known.or_else(|| {
            let cell = terrain.support(at, slot.radius)?;
            Some(Platforms::default().beat(terrain, cell, at, slot.radius))
        })?;
        Some((Vec2::new(beat.left, at.y), Vec2::new(beat.right, at.y)))
    }

    pub fn tile_changed(&mut self, cell: Cell, nav: &NavGrid) {
        let (grid, rect) = (nav.grid(), nav.grid().rect(cell));
        self.platforms.forget(cell);
        // Whoever stands on this row or reaches into it, since a platform may span the map.
        let margin = Vec2::new(grid.bounds().size().x, tuning::SKIN);
        let near = self.around(rect.min - margin, rect.max + margin).filter(|entry| {
            let reach = entry.radius + grid.cell_size();
            let (left, right) = match self.slot(entry.who).beat {
                Some(beat) if !beat.gated => {
                    (beat.left.min(entry.at.x), beat.right.max(entry.at.x))
                }
                _ => (f32::MIN, f32::MAX),
            };
            left - reach <= rect.max.x && rect.min.x <= right + reach
        });
        for m in near.map(|entry| entry.who).collect::<Vec<_>>() {
            self.unsettle(m);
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
    pub fn steer(&mut self, bodies: &mut Bodies, nav: &mut NavGrid) {
        for (who, cell) in std::mem::take(&mut self.doors) {
            let door = nav.grid().tile(cell);
            let opens = door.kind == TileKind::ClosedDoor && !door.locked;
            if opens && nav.set_tile(cell, Tile { kind: TileKind::OpenDoor, ..door }).is_ok() {
                self.tile_changed(cell, nav);
                bodies.emit(MotionEvent::DoorOpened { who, cell });
            }
        }
    }

    /// Moves the bodies. The caller keeps previous positions.
    pub fn collide(&mut self, bodies: &mut Bodies, nav: &NavGrid) {
        let terrain = Terrain(nav.grid());
        let drifting = self.fall(bodies, terrain);
        let mut pass = Pass::default();
        pass.run(&mut self.rows, |m, x| bodies.body_mut(m).position.x = x);
        for (m, heading) in pass.turned {
            self.head(bodies, m, heading);
        }
        for (m, other) in pass.met {
            self.bump(bodies, m, other);
        }
        pass.others.extend(drifting);
        pass.others.sort_by_key(|&m| bodies.chase_depth(m));
        for m in pass.others {
            self.walk(bodies, nav, m);
        }
    }

    /// Whether a loaded state fits the bodies.
    pub fn fits(&self, bodies: &Bodies) -> bool {
        let known = |m: Slot| m.index() < self.slots.len();
        let alive = || bodies.slots().filter(|&m| bodies.is_alive(m));
        self.slots.len() == bodies.slots().count()
            && self
                .rows
                .count_if_sorted()
                .zip(self.air.count_if_sorted())
                .is_some_and(|(a, b)| a + b == alive().count())
            && alive().all(|m| {
                let rows = if self.slot(m).in_air { &self.air } else { &self.rows };
                rows.find(m, bodies.position(m)).is_some()
            })
            && self.doors.iter().all(|&(m, _)| bodies.is_alive(m))
            && self
                .slots
                .iter()
                .all(|slot| !matches!(slot.footing, Footing::Perched(m) if !known(m)))
    }

    fn slot(&self, m: Slot) -> &SideBody {
        &self.slots[m.index()]
    }

    fn slot_mut(&mut self, m: Slot) -> &mut SideBody {
        &mut self.slots[m.index()]
    }

    fn around(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = &Entry> {
        self.rows.around(min, max).chain(self.air.around(min, max))
    }

    fn spot(&mut self, bodies: &Bodies, m: Slot) -> (&mut Rows, Spot) {
        let rows = if self.slot(m).in_air { &mut self.air } else { &mut self.rows };
        let spot = rows.find(m, bodies.position(m)).expect("only the side view moves its bodies");
        (rows, spot)
    }

    /// Moves a body with no regard for walls or others, and has its order read again.
    fn relocate(&mut self, bodies: &mut Bodies, m: Slot, to: Vec2) {
        self.refile(bodies, m, to, false);
    }

    fn refile(&mut self, bodies: &mut Bodies, m: Slot, to: Vec2, in_air: bool) {
        let was_in_air = self.slot(m).in_air;
        let (rows, spot) = self.spot(bodies, m);
        if in_air == was_in_air {
            rows.shift(spot, to);
        } else {
            let entry = Entry { at: to, cruise: Cruise::NONE, ..rows.remove(spot) };
            let rows = if in_air { &mut self.air } else { &mut self.rows };
            rows.insert(entry);
            self.slot_mut(m).in_air = in_air;
        }
        bodies.body_mut(m).position = to;
    }

    fn set_cruise(&mut self, bodies: &Bodies, m: Slot, cruise: Cruise) {
        let (rows, spot) = self.spot(bodies, m);
        rows.set_cruise(spot, cruise);
    }

    fn wake(&mut self, bodies: &Bodies, m: Slot) {
        self.set_cruise(bodies, m, Cruise::NONE);
    }

    fn unsettle(&mut self, m: Slot) {
        let slot = self.slot_mut(m);
        if slot.footing != Footing::Gone {
            (slot.footing, slot.beat) = (Footing::Unsettled, None);
            self.list(m);
        }
    }

    fn list(&mut self, m: Slot) {
        if !std::mem::replace(&mut self.slot_mut(m).listed, true) {
            self.aloft.push(self.slot(m).identity);
        }
    }
}

//! Drives [`Motion`] as a simulation would, and checks on every tick what must always hold.

use crate::map::{Cell, Grid, Tile};
use crate::math::Vec2;
use crate::motion::{BodyDef, Motion, MotionEvent, MoveMode, Order, Slot};
use crate::nav::NavGrid;

pub const TILE: f32 = 32.0;

pub const NPC: BodyDef = BodyDef {
    radius: 8.0,
    speed: 100.0,
    acceleration: None,
    turn_rate: None,
    solid: true,
    immovable: false,
    avoid: true,
    opens_doors: false,
    terrain: crate::map::Terrain::PLAIN,
    player: false,
    visibility: 1.0,
    jump_height: 0.0,
    step_height: 0.0,
    climbs: false,
    max_drop: None,
    flies: false,
};
pub const PLAYER: BodyDef = BodyDef { speed: 150.0, player: true, ..NPC };

/// The middle of a tile.
pub fn tile(x: i32, y: i32) -> Vec2 {
    Vec2::new(x as f32 + 0.5, y as f32 + 0.5) * TILE
}

/// A walled room, with more walls where `is_wall` says.
pub fn room(width: i32, height: i32, is_wall: impl Fn(i32, i32) -> bool) -> Grid {
    let is_edge = |x, y| x == 0 || y == 0 || x == width - 1 || y == height - 1;
    let tile =
        |Cell { x, y }| if is_edge(x, y) || is_wall(x, y) { Tile::WALL } else { Tile::FLOOR };
    Grid::from_fn(width as u32, height as u32, TILE, tile).unwrap()
}

pub fn open_room(width: i32, height: i32) -> Grid {
    room(width, height, |_, _| false)
}

/// A map in the standard tiles, where `>` is end-only and `~` is costly.
pub fn drawn(rows: &[&str]) -> Grid {
    let tile = |Cell { x, y }| match rows[y as usize].as_bytes()[x as usize] {
        b'>' => Tile { end_only: true, ..Tile::FLOOR },
        b'~' => Tile { cost: 9.0, ..Tile::FLOOR },
        symbol => Tile::from_symbol(symbol.into()).unwrap(),
    };
    Grid::from_fn(rows[0].len() as u32, rows.len() as u32, TILE, tile).unwrap()
}

pub struct Rig {
    pub nav: NavGrid,
    pub motion: Motion,
    pub bodies: Vec<Slot>,
    pub tick: u32,
    pub rate: u32,
    /// Each with its tick.
    pub events: Vec<(u32, MotionEvent)>,
    /// Off while bodies that were placed on top of each other part.
    pub checks_overlap: bool,
    /// Off where bodies fall, or are told to go faster than their own speed.
    pub checks_speed: bool,
    pub has_gravity: bool,
    /// The sum of every change of velocity, in px/s.
    shaken: f64,
}

impl Rig {
    pub fn new(grid: Grid) -> Self {
        Self::at_rate(grid, 60)
    }

    pub fn at_rate(grid: Grid, rate: u32) -> Self {
        Self::with_gravity(grid, rate, None)
    }

    pub fn with_gravity(grid: Grid, rate: u32, gravity: Option<f32>) -> Self {
        let (motion, has_gravity) = (Motion::new(rate, gravity, &grid), gravity.is_some());
        let (nav, bodies, events) = (NavGrid::new(grid), Vec::new(), Vec::new());
        Self {
            nav,
            motion,
            bodies,
            tick: 0,
            rate,
            events,
            checks_overlap: true,
            checks_speed: !has_gravity,
            has_gravity,
            shaken: 0.0,
        }
    }

    pub fn add(&mut self, at: Vec2, definition: BodyDef) -> Slot {
        self.add_as(at, definition, self.motion.default_mode())
    }

    pub fn add_as(&mut self, at: Vec2, definition: BodyDef, mode: MoveMode) -> Slot {
        let slot = self.motion.add(at, Vec2::new(0.0, 1.0), definition, mode);
        self.bodies.push(slot);
        slot
    }

    pub fn remove(&mut self, slot: Slot) {
        self.motion.remove(slot);
        self.bodies.retain(|&other| other != slot);
    }

    pub fn send(&mut self, slot: Slot, to: Vec2) {
        let speed = self.motion.definition(slot).speed;
        self.motion.set_order(slot, Order::GoTo { to, reach: 0.0, speed, nearest: false });
    }

    pub fn walker(&mut self, at: Vec2, to: Vec2, definition: BodyDef) -> Slot {
        let slot = self.add(at, definition);
        self.send(slot, to);
        slot
    }

    pub fn set_tile(&mut self, cell: Cell, symbol: char) {
        self.nav.set_tile(cell, Tile::from_symbol(symbol).unwrap()).unwrap();
        self.motion.tile_changed(cell, &self.nav);
    }

    pub fn at(&self, slot: Slot) -> Vec2 {
        self.motion.position(slot)
    }

    pub fn saved(&self) -> Vec<u8> {
        postcard::to_stdvec(&self.motion).unwrap()
    }

    /// Saves and loads, which drops every cache.
    pub fn reload(&mut self) {
        self.motion = postcard::from_bytes(&self.saved()).unwrap();
        self.motion.restore(&mut self.nav).unwrap();
    }

    pub fn step(&mut self) {
        let stride =
            |motion: &Motion, slot: Slot| motion.position(slot) - motion.previous_position(slot);
        let before: Vec<Vec2> =
            self.bodies.iter().map(|&slot| stride(&self.motion, slot)).collect();
        self.motion.plan(&mut self.nav);
        self.motion.steer(&mut self.nav);
        self.motion.collide(&self.nav);
        self.tick += 1;
        self.events.extend(self.motion.drain_events().map(|event| (self.tick, event)));
        for (&slot, before) in self.bodies.iter().zip(before) {
            let (tick, at, definition) = (self.tick, self.at(slot), self.motion.definition(slot));
            let now = stride(&self.motion, slot);
            self.shaken += f64::from(now.distance(before) * self.rate as f32);
            let speed = now.length() * self.rate as f32;
            assert!(
                !self.checks_speed || speed <= 1.001 * definition.speed + 0.5,
                "tick {tick}: {slot:?} moved at {speed}"
            );
            let wall = self.nav.grid().wall_in_circle(at, definition.radius - 0.05);
            assert!(wall.is_none(), "tick {tick}: {slot:?} at {at:?} is in {wall:?}");
            for &other in self.bodies.iter().filter(|&&other| self.checks_overlap && other < slot) {
                let radius = self.motion.definition(other).radius;
                let depth = definition.radius + radius - at.distance(self.at(other));
                assert!(
                    depth <= 0.05 * radius.min(definition.radius),
                    "tick {tick}: {slot:?} is in {other:?}"
                );
            }
        }
    }

    pub fn run(&mut self, seconds: f32) {
        (0..(seconds * self.rate as f32) as u32).for_each(|_| self.step());
    }

    /// Runs until no body has an order left, and returns whether that was within `ticks`.
    pub fn finishes_within(&mut self, ticks: u32) -> bool {
        while self.bodies.iter().any(|&slot| *self.motion.order(slot) != Order::Stand) {
            if self.tick >= ticks {
                return false;
            }
            self.step();
        }
        true
    }

    /// The mean change of velocity from one tick to the next, in px/s.
    pub fn jitter(&self) -> f64 {
        self.shaken / f64::from(self.tick) / self.bodies.len() as f64
    }

    pub fn count(&self, is_wanted: impl Fn(MotionEvent) -> bool) -> usize {
        self.events.iter().filter(|&&(_, event)| is_wanted(event)).count()
    }

    pub fn arrivals(&self) -> usize {
        self.count(|event| matches!(event, MotionEvent::Arrived(_)))
    }

    /// Whether no body moves by a single bit for so long.
    pub fn stays_still(&mut self, seconds: f32) -> bool {
        let places = |rig: &Self| rig.bodies.iter().map(|&slot| rig.at(slot)).collect::<Vec<_>>();
        let start = places(self);
        (0..(seconds * self.rate as f32) as u32).all(|_| {
            self.step();
            places(self) == start
        })
    }
}

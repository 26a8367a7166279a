//! A seeded stream of everything that a game can do to bodies and to the map.

use super::rig::{NPC, PLAYER, Rig, TILE};
use super::scenes::Luck;
use crate::map::{Cell, Grid, Tile};
use crate::math::Vec2;
use crate::motion::steering::Steering;
use crate::motion::{BodyDef, Order, Slot, Target};
use crate::value::Value;

/// The map's side, in pixels.
const SIDE: f32 = 16.0 * TILE;

pub struct Chaos {
    luck: Luck,
    /// Whether it may put bodies on top of each other.
    piles: bool,
}

impl Chaos {
    /// A cluttered map with a player and some NPCs. The cell size and tick rate vary with the seed.
    pub fn new(seed: u64, bodies: usize, piles: bool) -> (Self, Rig) {
        let mut luck = Luck::new(seed);
        let tiles: Vec<char> = (0..256).map(|_| luck.pick(b"................##+").into()).collect();
        let split = luck.pick(&[1, 1, 4]);
        let tile = |Cell { x, y }| {
            Tile::from_symbol(tiles[(y / split * 16 + x / split) as usize]).unwrap()
        };
        let grid = Grid::from_fn(16 * split as u32, 16 * split as u32, TILE / split as f32, tile);
        let mut rig = Rig::at_rate(grid.unwrap(), luck.pick(&[60, 60, 20, 144]));
        rig.checks_overlap = !piles;
        let mut chaos = Self { luck, piles };
        while rig.bodies.len() < bodies {
            chaos.spawn(&mut rig);
        }
        (chaos, rig)
    }

    fn spawn(&mut self, rig: &mut Rig) {
        let definition = BodyDef {
            radius: self.luck.pick(&[3.0, 8.0, 8.0, 8.0, 13.0, 24.0]),
            speed: self.luck.pick(&[30.0, 100.0, 100.0, 145.0, 900.0]),
            immovable: self.luck.below(12) == 0,
            avoid: self.luck.below(6) != 0,
            opens_doors: self.luck.below(4) == 0,
            ..if rig.bodies.is_empty() { PLAYER } else { NPC }
        };
        let at = random_point(&mut self.luck);
        let is_apart = |&slot: &Slot| {
            rig.at(slot).distance(at) >= definition.radius + rig.motion.definition(slot).radius
        };
        if rig.nav.grid().wall_in_circle(at, definition.radius).is_none()
            && (self.piles || rig.bodies.iter().all(is_apart))
        {
            rig.add(at, definition);
        }
    }

    /// Perhaps does one thing.
    pub fn meddle(&mut self, rig: &mut Rig) {
        let (slot, other) = (self.luck.pick(&rig.bodies), self.luck.pick(&rig.bodies));
        let (point, speed) = (random_point(&mut self.luck), rig.motion.definition(slot).speed);
        match self.luck.below(80) {
            0..=9 => {
                rig.motion.set_order(slot, random_order(&mut self.luck, random_point, other, speed))
            }
            10..=13 => rig.motion.drive(slot, point - rig.at(slot)),
            14 | 15 => self.spawn(rig),
            16 if rig.bodies.len() > 2 => rig.remove(slot),
            17 => rig.motion.nudge(slot, (point - rig.at(slot)).capped(20.0), &rig.nav),
            18 => rig.motion.repath(slot),
            19 => rig.motion.face(slot, self.luck.pick(&[None, Some(Target::Body(other))])),
            20 if self.piles => rig.motion.teleport(slot, point, &rig.nav),
            21 if self.piles => rig.motion.teleport(slot, rig.at(other), &rig.nav),
            22 | 23 => {
                let cell = rig.nav.grid().cell_at(point);
                let rect = rig.nav.grid().rect(cell);
                let is_clear =
                    |&slot: &Slot| rect.nearest(rig.at(slot)).distance(rig.at(slot)) > 24.0;
                if self.piles || rig.bodies.iter().all(is_clear) {
                    rig.set_tile(cell, self.luck.pick(&['+', '.', '.']));
                }
            }
            _ => {}
        }
    }
}

fn random_point(luck: &mut Luck) -> Vec2 {
    let mut part = || luck.below(4096) as f32 * (SIDE / 4096.0);
    Vec2::new(part(), part())
}

/// Any order that makes sense from above. `point` draws a place.
pub fn random_order(
    luck: &mut Luck,
    point: impl Fn(&mut Luck) -> Vec2,
    other: Slot,
    speed: f32,
) -> Order {
    let from = if luck.below(2) == 0 { Target::Body(other) } else { Target::Point(point(luck)) };
    let reach = luck.pick(&[0.0, 0.0, 50.0]);
    match luck.below(12) {
        0 => Order::Stand,
        1 | 2 => Order::Follow { who: other, reach, speed, nearest: false },
        3 => Order::Flee { from, distance: 160.0, speed },
        4 => Order::KeepAway { from, distance: 80.0, speed },
        5 => Order::Move { velocity: (point(luck) - point(luck)).unit() * speed },
        6 => Order::Drive { speed },
        7 => {
            let parts = Value::table([("follow_flow", "it".into()), ("separation", 1.into())]);
            Order::Steer {
                steering: Box::new(Steering::from_value(&parts, &mut |_| Ok(from)).unwrap()),
            }
        }
        _ => Order::GoTo { to: point(luck), reach, speed, nearest: false },
    }
}

/// Runs two copies, one of which is saved and loaded before every `every`th tick.
pub fn assert_resumes_exactly(seed: u64, bodies: usize, ticks: u32, every: u32) {
    let [(mut first, mut straight), (mut second, mut resumed)] =
        [(); 2].map(|()| Chaos::new(seed, bodies, seed.is_multiple_of(2)));
    for tick in 0..ticks {
        first.meddle(&mut straight);
        second.meddle(&mut resumed);
        if tick.is_multiple_of(every) {
            resumed.reload();
        }
        straight.step();
        resumed.step();
        assert_eq!(
            straight.motion.checksum(),
            resumed.motion.checksum(),
            "seed {seed}, tick {tick}"
        );
    }
    assert_eq!(straight.events, resumed.events, "seed {seed}");
    assert_eq!(straight.saved(), resumed.saved(), "seed {seed}");
}

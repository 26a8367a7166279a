//! Proves that bodies on the far side of a wall change nothing, however they come and go.

use super::chaos::random_order;
use super::rig::{NPC, PLAYER, Rig, TILE, room};
use super::scenes::Luck;
use crate::math::Vec2;
use crate::motion::{BodyDef, Order, Slot};

/// The wall's column. The room on each side of it is this wide too.
const WALL: i32 = 9;
const HEIGHT: i32 = 9;

const SEEDS: u64 = 24;

/// The bodies of one room, to whom things happen by their own luck.
struct Cast {
    luck: Luck,
    left: f32,
    radii: &'static [f32],
    speeds: &'static [f32],
    bodies: Vec<Slot>,
}

impl Cast {
    /// Often hard up against the wall.
    fn point(luck: &mut Luck, left: f32) -> Vec2 {
        let width = (WALL - 1) * TILE as i32;
        let x = (luck.below(2 * width) - width / 2).clamp(1, width - 1);
        Vec2::new(left + x as f32, TILE + luck.below((HEIGHT - 2) * TILE as i32) as f32)
    }

    fn spawn(&mut self, rig: &mut Rig, definition: BodyDef) {
        let definition = BodyDef {
            radius: self.luck.pick(self.radii),
            speed: self.luck.pick(self.speeds),
            immovable: self.luck.below(12) == 0,
            ..definition
        };
        // In a side view, a body that has no room where it is put may be moved through a wall.
        let is_free = |&at: &Vec2| {
            let is_apart = |&slot: &Slot| {
                rig.at(slot).distance(at) > definition.radius + rig.motion.definition(slot).radius
            };
            let (reach, piles) = if rig.has_gravity { (1.5, false) } else { (1.0, true) };
            rig.nav.grid().wall_in_circle(at, reach * definition.radius).is_none()
                && (piles || rig.bodies.iter().all(is_apart))
        };
        if let Some(at) = (0..50).map(|_| Self::point(&mut self.luck, self.left)).find(is_free) {
            let slot = rig.add(at, definition);
            self.bodies.push(slot);
            self.give_order(rig, slot, &[]);
        }
    }

    fn give_order(&mut self, rig: &mut Rig, slot: Slot, strangers: &[Slot]) {
        let other = self.luck.pick(&[&self.bodies, strangers].concat());
        let (speed, left) = (rig.motion.definition(slot).speed, self.left);
        let order = match self.luck.below(3) {
            0 | 1 if rig.has_gravity => Order::Pace { speed },
            0 => Order::GoTo {
                to: Vec2::new(left + 100.0, 150.0),
                reach: 0.0,
                speed,
                nearest: false,
            },
            _ => random_order(&mut self.luck, |luck| Self::point(luck, left), other, speed),
        };
        rig.motion.set_order(slot, order);
    }

    fn meddle(&mut self, rig: &mut Rig, strangers: &[Slot]) {
        let slot = self.luck.pick(&self.bodies);
        match self.luck.below(50) {
            0..=2 => self.give_order(rig, slot, strangers),
            3 => self.spawn(rig, NPC),
            4 if self.bodies.len() > 1 => {
                self.bodies.retain(|&other| other != slot);
                rig.remove(slot);
            }
            5 => rig.motion.jump(slot, 250.0),
            _ => {}
        }
    }
}

/// Where the bodies of the left room are at each tick.
fn tracks(seed: u64, gravity: Option<f32>, bystanders: usize) -> Vec<Vec<u64>> {
    let mut luck = Luck::new(seed);
    let pillars: Vec<_> = (0..10).map(|_| (luck.below(2 * WALL), luck.below(HEIGHT))).collect();
    let grid = room(2 * WALL + 1, HEIGHT, |x, y| x == WALL || pillars.contains(&(x, y)));
    let mut rig = Rig::with_gravity(grid, luck.pick(&[60, 30, 20]), gravity);
    rig.checks_overlap = false;
    rig.checks_speed = false;
    let cast = |seed, left, radii, speeds| Cast {
        luck: Luck::new(seed),
        left,
        radii,
        speeds,
        bodies: Vec::new(),
    };
    let radii = luck.pick(&[&[8.0][..], &[5.0, 8.0, 8.0, 13.0]]);
    let mut watched = cast(seed + 100, TILE, radii, &[70.0, 100.0, 145.0]);
    let radii = if bystanders > 20 { &[2.0, 3.0][..] } else { &[3.0, 8.0, 14.0, 20.0] };
    let mut others = cast(seed + 200, (WALL + 1) as f32 * TILE, radii, &[10.0, 100.0, 2000.0]);
    for i in 0..10 {
        while others.bodies.len() < (bystanders * (i + 1)).div_ceil(10) {
            others.spawn(&mut rig, NPC);
        }
        watched.spawn(&mut rig, if i == 0 { PLAYER } else { NPC });
    }
    let tick = |_| {
        if bystanders > 0 {
            others.meddle(&mut rig, &watched.bodies);
        }
        watched.meddle(&mut rig, &[]);
        rig.step();
        let is_home = |cast: &Cast| {
            let room = cast.left..cast.left + (WALL - 1) as f32 * TILE;
            cast.bodies.iter().all(|&slot| room.contains(&rig.at(slot).x))
        };
        assert!(is_home(&watched) && is_home(&others), "seed {seed}: somebody crossed the wall");
        watched.bodies.iter().map(|&slot| rig.at(slot).bits()).collect()
    };
    (0..if bystanders > 20 { 60 } else { 300 }).map(tick).collect()
}

fn assert_bystanders_change_nothing(gravity: Option<f32>, many: usize) {
    for seed in 1..=SEEDS {
        let bystanders = [many, 1, 3, 6][seed as usize % 4];
        let (alone, watched) = (tracks(seed, gravity, 0), tracks(seed, gravity, bystanders));
        let parting = alone.iter().zip(&watched).position(|(a, b)| a != b);
        assert_eq!(parting, None, "seed {seed}, with {bystanders} bystanders");
    }
}

#[test]
fn seen_from_above() {
    assert_bystanders_change_nothing(None, 140);
}

#[test]
fn in_a_side_view() {
    assert_bystanders_change_nothing(Some(700.0), 24);
}

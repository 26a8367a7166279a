//! Mixes maps, sizes, speeds, tick rates and orders, and checks on every tick what the manual says
//! always holds. The rig checks walls and speed.

use super::chaos::random_order;
use super::level::{Layout, Level, RATES};
use super::rig::Rig;
use crate::math::Vec2;
use crate::motion::{BodyDef, Order, Slot, Status};

const BODIES: usize = 12;
const TICKS: u32 = 250;

/// In the smaller radius.
fn overlap(rig: &Rig, a: Slot, b: Slot) -> f32 {
    let [first, second] = [a, b].map(|slot| rig.motion.definition(slot).radius);
    (first + second - rig.at(a).distance(rig.at(b))) / first.min(second)
}

fn pairs(rig: &Rig) -> Vec<(Slot, Slot)> {
    let with_later = |(index, &a): (usize, &Slot)| {
        rig.bodies[index + 1..].iter().map(move |&b| (a, b)).collect::<Vec<_>>()
    };
    rig.bodies.iter().enumerate().flat_map(with_later).collect()
}

/// Whether nothing should move it: it rests, or it has no order and never makes room.
fn stands(rig: &Rig, slot: Slot) -> bool {
    let definition = rig.motion.definition(slot);
    *rig.motion.order(slot) == Order::Stand
        && definition.acceleration.is_none()
        && (definition.immovable
            || definition.player
            || rig.motion.status(slot) != Status::GivingWay)
}

fn populate(seed: u64) -> Level {
    let layout = [Layout::Maze, Layout::Rooms, Layout::Clutter][seed as usize % 3];
    let rate = [5, RATES[seed as usize / 2 % RATES.len()]][seed as usize % 2];
    let mut level = Level::new(seed, layout, 11, rate, [1, 1, 2, 4][seed as usize / 3 % 4]);
    for index in 0..BODIES {
        let (luck, scale) = (&mut level.luck, level.scale);
        let keys = BodyDef {
            radius: scale * luck.pick(&[2.0, 6.0, 8.0, 8.0, 13.0, 16.0]),
            speed: luck.pick(&[scale, 1.0]) * luck.pick(&[30.0, 100.0, 145.0, 400.0, 900.0]),
            acceleration: (luck.below(8) == 0).then_some(scale * 600.0),
            immovable: luck.below(12) == 0,
            avoid: luck.below(6) != 0,
            player: index == 0,
            ..super::rig::NPC
        };
        level.add(keys);
    }
    level.rig.checks_overlap = false;
    level
}

/// Puts up to three bodies on or beside one.
fn pile_up(level: &mut Level) {
    let Level { luck, rig, scale, .. } = level;
    let at = rig.at(luck.pick(&rig.bodies));
    for _ in 0..=luck.below(3) {
        let to = at + luck.shake(Vec2::ZERO) * (32.0 * *scale);
        rig.motion.teleport(luck.pick(&rig.bodies), to, &rig.nav);
    }
}

fn give_order(level: &mut Level) {
    let Level { luck, rig, floor, scale, .. } = level;
    let (slot, other) = (luck.pick(&rig.bodies), luck.pick(&rig.bodies));
    let point = |luck: &mut super::scenes::Luck| {
        luck.pick(floor) + luck.shake(Vec2::ZERO) * (32.0 * *scale)
    };
    let order = random_order(luck, point, other, rig.motion.definition(slot).speed);
    rig.motion.set_order(slot, order);
}

pub fn assert_invariants_hold(seed: u64) {
    let mut level = populate(seed);
    let pairs = pairs(&level.rig);
    // The pairs that were last put on top of each other, until all of them have parted.
    let (mut piled, mut calm, has_piles) = (Vec::new(), 0, seed % 5 < 2);
    for tick in 0..TICKS {
        for _ in 0..if tick == 0 { 2 * BODIES } else { usize::from(tick % 4 == 0) } {
            give_order(&mut level);
        }
        if piled.iter().all(|&(a, b)| overlap(&level.rig, a, b) <= 0.035) {
            piled.clear();
        }
        calm = if piled.is_empty() { calm + 1 } else { 0 };
        if has_piles && calm == 10 {
            calm = 0;
            pile_up(&mut level);
            piled.extend(pairs.iter().filter(|&&(a, b)| overlap(&level.rig, a, b) > 0.0));
        }
        let rig = &mut level.rig;
        let standing = rig.bodies.iter().filter(|&&slot| !has_piles && stands(rig, slot));
        let standing: Vec<_> = standing.map(|&slot| (slot, rig.at(slot))).collect();
        let before: Vec<_> = rig.bodies.iter().map(|&slot| (slot, rig.at(slot))).collect();
        rig.step();
        // An immovable body is moved off the player as a tick begins, and may land on somebody.
        for (slot, _) in before.into_iter().filter(|it| rig.motion.previous_position(it.0) != it.1)
        {
            assert!(calm == 0 && rig.motion.definition(slot).immovable, "seed {seed}, tick {tick}");
            let lands_on = |&&(a, b): &&(Slot, Slot)| {
                let [from, to] = [a, b].map(|it| rig.motion.previous_position(it));
                let touch = rig.motion.definition(a).radius + rig.motion.definition(b).radius;
                (a == slot || b == slot) && from.distance(to) < touch
            };
            piled.extend(pairs.iter().filter(lands_on));
        }
        for &(a, b) in pairs.iter().filter(|pair| !piled.contains(*pair)) {
            let depth = overlap(rig, a, b);
            assert!(depth <= 0.05, "seed {seed}, tick {tick}: {a:?} is {depth} radii in {b:?}");
        }
        for (slot, at) in standing.into_iter().filter(|&(slot, _)| stands(rig, slot)) {
            assert_eq!(rig.at(slot), at, "seed {seed}, tick {tick}: {slot:?} moved");
        }
    }
}

#[test]
fn what_always_holds_does_so_on_every_tick() {
    (0..48).chain([120, 216, 301, 426, 940, 2676]).for_each(assert_invariants_hold);
}

#[test]
fn a_lone_walker_goes_straight_at_full_speed_and_lands_on_its_goal() {
    for (seed, rate) in (0..).zip(RATES) {
        let mut level = Level::new(seed, Layout::Rooms, 7, rate, 1);
        let (definition, goal) = (level.definition(), level.goal());
        let (slot, rig) = (level.add(definition), &mut level.rig);
        let start = rig.at(slot);
        rig.send(slot, goal);
        while rig.arrivals() == 0 {
            rig.step();
            let walked = definition.speed * rig.tick as f32 / rate as f32;
            assert!(rig.at(slot).distance(start + (goal - start).capped(walked)) < 0.05, "{seed}");
        }
        assert_eq!(rig.at(slot), goal);
    }
}

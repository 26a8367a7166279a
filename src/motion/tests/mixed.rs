//! Top-down bodies in a world with gravity: they fly, and both views keep clear of each other.

use super::chaos::random_order;
use super::rig::{NPC, PLAYER, Rig, drawn, open_room, room, tile};
use super::scenes::Luck;
use crate::map::Cell;
use crate::math::Vec2;
use crate::motion::{BodyDef, MotionEvent, MoveMode, Order, Slot};

const GRAVITY: Option<f32> = Some(700.0);
const PACE: Order = Order::Pace { speed: 100.0 };

/// Where an NPC's centre is when it stands on this row of tiles.
fn standing(x: i32, row: i32) -> Vec2 {
    tile(x, row) - Vec2::new(0.0, 24.0)
}

fn nearby(rig: &Rig, at: Vec2, range: f32) -> Vec<Slot> {
    let mut found = Vec::new();
    rig.motion.nearby(at, range, |slot, _| found.push(slot));
    found.sort();
    found
}

#[test]
fn a_top_down_body_hovers_and_finds_a_path_over_a_wall() {
    let mut rig = Rig::with_gravity(room(12, 10, |x, y| x == 6 && y > 2), 60, GRAVITY);
    let bat = rig.add_as(tile(2, 5), NPC, MoveMode::TopDown);
    let goat = rig.add(tile(4, 5), NPC);
    assert_eq!(rig.motion.mode(bat), MoveMode::TopDown);
    assert_eq!(rig.motion.mode(goat), MoveMode::SideView);
    rig.motion.jump(bat, 300.0);
    rig.run(1.5);
    assert_eq!((rig.at(bat), rig.at(goat)), (tile(2, 5), standing(4, 9)));
    assert_eq!(rig.motion.platform_ends(bat, &rig.nav), None);
    rig.send(bat, tile(9, 6));
    assert!(rig.finishes_within(600));
    assert_eq!((rig.at(bat), rig.arrivals()), (tile(9, 6), 1));
    assert_eq!(nearby(&rig, tile(9, 6), 20.0), [bat]);
    assert_eq!(nearby(&rig, tile(2, 5), 20.0), []);
}

#[test]
fn a_pacing_body_turns_at_a_hovering_one_and_bumps_it_once() {
    let mut rig = Rig::with_gravity(open_room(12, 5), 60, GRAVITY);
    let bat = rig.add_as(standing(7, 4), NPC, MoveMode::TopDown);
    let goat = rig.add(standing(4, 4), NPC);
    rig.motion.set_order(goat, PACE);
    rig.run(1.5);
    assert_eq!(rig.at(bat), standing(7, 4));
    assert!(rig.motion.velocity(goat).x < 0.0);
    assert_eq!(rig.count(|event| event == MotionEvent::Bumped { who: bat, other: goat }), 1);
}

#[test]
fn a_top_down_body_flies_round_a_standing_one_and_leaves_one_put_on_it() {
    let mut rig = Rig::with_gravity(open_room(12, 5), 60, GRAVITY);
    let player = rig.add(standing(5, 4), PLAYER);
    let bat = rig.add_as(standing(2, 4), NPC, MoveMode::TopDown);
    rig.send(bat, standing(9, 4));
    assert!(rig.finishes_within(400));
    assert_eq!((rig.at(player), rig.at(bat)), (standing(5, 4), standing(9, 4)));
    rig.run(1.0);
    rig.checks_overlap = false;
    rig.motion.teleport(player, standing(9, 4) + Vec2::new(3.0, 0.0), &rig.nav);
    rig.run(1.0);
    assert!(rig.at(player).distance(rig.at(bat)) > 15.0);
}

#[test]
fn a_door_that_a_top_down_body_opens_lengthens_the_platform() {
    let rows = ["#########", "#...#...#", "#...+...#", "#########"];
    let mut rig = Rig::with_gravity(drawn(&rows), 60, GRAVITY);
    let goat = rig.add(standing(1, 3), NPC);
    let bat = rig.add_as(tile(6, 1), BodyDef { opens_doors: true, ..NPC }, MoveMode::TopDown);
    let right_end = |rig: &Rig| rig.motion.platform_ends(goat, &rig.nav).unwrap().1.x;
    rig.run(0.1);
    assert_eq!(right_end(&rig), 120.0);
    rig.send(bat, tile(2, 1));
    assert!(rig.finishes_within(400));
    assert_eq!(right_end(&rig), 248.0);
}

/// The rig checks walls and overlap on every tick.
#[test]
fn mixed_crowds_keep_apart_are_found_and_resume_bit_for_bit() {
    for seed in 1..=6 {
        let [straight, resumed] = [false, true].map(|reloads| mixed_run(seed, reloads));
        assert_eq!(straight.events, resumed.events, "seed {seed}");
        assert_eq!(straight.saved(), resumed.saved(), "seed {seed}");
    }
}

fn mixed_run(seed: u64, reloads: bool) -> Rig {
    let mut luck = Luck::new(seed);
    let grid = room(16, 7, |x, y| y == 3 && (4..9).contains(&x));
    let mut rig = Rig::with_gravity(grid, luck.pick(&[20, 60]), GRAVITY);
    for x in 1..15 {
        let definition = BodyDef { radius: luck.pick(&[5.0, 8.0, 12.0]), ..NPC };
        let mode = if x % 2 == 0 { MoveMode::TopDown } else { MoveMode::SideView };
        let slot = rig.add_as(tile(x, luck.pick(&[1, 5])), definition, mode);
        rig.motion.set_order(slot, PACE);
    }
    let point = |luck: &mut Luck| tile(1 + luck.below(14), 4 + luck.below(2));
    for _ in 0..400 {
        let (slot, other) = (luck.pick(&rig.bodies), luck.pick(&rig.bodies));
        match luck.below(40) {
            0..=5 => rig.motion.set_order(slot, random_order(&mut luck, point, other, 100.0)),
            6 | 7 => rig.motion.jump(slot, 300.0),
            8 | 9 => rig.motion.nudge(slot, (rig.at(other) - rig.at(slot)).capped(20.0), &rig.nav),
            10 => rig.set_tile(Cell::new(4 + luck.below(5), 3), '.'),
            11 if rig.bodies.len() > 10 => rig.remove(slot),
            _ => {}
        }
        if reloads {
            rig.reload();
        }
        rig.step();
        let at = point(&mut luck);
        let is_near = |&slot: &Slot| rig.at(slot).distance_squared(at) <= 80.0 * 80.0;
        let expected: Vec<Slot> = rig.bodies.iter().copied().filter(is_near).collect();
        assert_eq!(nearby(&rig, at, 80.0), expected);
    }
    rig
}

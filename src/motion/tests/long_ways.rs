//! Proves that a walker whose search would be too long for a tick sets off at once, and gets there.

use super::flows::steer;
use super::rig::{NPC, Rig, room, tile};
use crate::map::{Cell, Link};
use crate::motion::{BodyDef, MotionEvent, Order, Slot, Status, Target};
use crate::nav::{Goal, Search};

const SIDE: i32 = 360;
const RUNNER: BodyDef = BodyDef { speed: 400.0, ..NPC };

/// Scattered pillars, and walls that a way from one side to the other must wind round. A hole in the
/// first, knocked out after loading, leaves a search with no landmarks to go by.
fn winding() -> Rig {
    let is_barrier =
        |x: i32, y: i32| x % 60 == 30 && (if x % 120 == 30 { y } else { SIDE - y }) > 9;
    let is_pillar = |x: i32, y: i32| x % 2 == 0 && y % 2 == 0 && x > 8 && (x * 7 + y * 3) % 5 < 4;
    let mut rig = Rig::new(room(SIDE, SIDE, |x, y| is_barrier(x, y) || is_pillar(x, y)));
    rig.set_tile(Cell::new(30, 21), '.');
    rig
}

fn far_walker(rig: &mut Rig) -> Slot {
    rig.walker(tile(3, 181), tile(SIDE - 3, 181), RUNNER)
}

fn is_on_a_stretch(rig: &Rig, slot: Slot) -> bool {
    rig.motion.bodies.path_state(slot).route.stretch_end().is_some()
}

/// The ticks that the cheapest path takes a runner, and a tenth more.
fn ample_ticks(rig: &mut Rig) -> u32 {
    let goal = Goal::Cell(Cell::new(SIDE - 3, 181));
    let path = rig.nav.find_path(Cell::new(3, 181), goal, &Search::default()).path().unwrap();
    (1.1 * path.cost() * 32.0 / 400.0 * 60.0) as u32
}

#[test]
fn a_far_walker_sets_off_at_once_and_never_stops_on_the_way() {
    let mut rig = winding();
    let (slot, ticks) = (far_walker(&mut rig), ample_ticks(&mut rig));
    rig.step();
    assert!(is_on_a_stretch(&rig, slot));
    while rig.arrivals() == 0 {
        assert_eq!(rig.motion.status(slot), Status::Walking, "at tick {}", rig.tick);
        assert!(rig.tick < ticks);
        rig.step();
    }
    assert_eq!((rig.at(slot), rig.events.len()), (tile(SIDE - 3, 181), 1));
}

#[test]
fn hundreds_of_far_walkers_set_off_within_two_seconds() {
    let mut rig = winding();
    rig.checks_overlap = false;
    for n in 0..600 {
        rig.walker(tile(2 + n % 4, 20 + n / 2), tile(SIDE - 3 - n % 3 * 2, 21 + n / 8 * 2), NPC);
    }
    rig.run(2.0);
    assert!(rig.bodies.iter().all(|&slot| rig.motion.status(slot) != Status::Planning));
}

#[test]
fn a_long_way_survives_a_load_while_the_map_changes() {
    let [straight, resumed] = [false, true].map(|reloads| {
        let mut rig = winding();
        let original = rig.nav.grid().clone();
        far_walker(&mut rig);
        for second in 0..20 {
            rig.set_tile(Cell::new(41 + 16 * second, 101), '#');
            rig.run(1.0);
            if reloads && second % 7 == 3 {
                rig.nav = crate::nav::NavGrid::restore(original.clone(), &rig.nav.edits()).unwrap();
                rig.reload();
            }
        }
        rig.saved()
    });
    assert_eq!(straight, resumed);
}

#[test]
fn a_gap_that_closes_far_ahead_is_noticed_by_the_next_stretch() {
    let mut rig = winding();
    far_walker(&mut rig);
    rig.step();
    (1..10).for_each(|y| rig.set_tile(Cell::new(270, y), '#'));
    assert!(rig.finishes_within(600));
    assert_eq!(rig.count(|event| matches!(event, MotionEvent::Unreachable(_))), 1);
}

#[test]
fn a_long_way_takes_a_link() {
    let mut rig = winding();
    let ticks = ample_ticks(&mut rig);
    rig.nav.add_link(Link::new(tile(205, 101), tile(335, 301))).unwrap();
    rig.checks_speed = false;
    let slot = far_walker(&mut rig);
    rig.step();
    assert!(is_on_a_stretch(&rig, slot) && rig.finishes_within(ticks * 3 / 4));
    assert_eq!((rig.at(slot), rig.arrivals()), (tile(SIDE - 3, 181), 1));
}

#[test]
fn every_order_that_needs_a_way_gets_there_in_stretches() {
    let (goal, wall, speed) = (tile(SIDE - 3, 181), tile(SIDE - 1, 181), RUNNER.speed);
    for number in 0..4 {
        let mut rig = winding();
        let (slot, ticks) = (rig.add(tile(3, 181), RUNNER), ample_ticks(&mut rig));
        let order = match number {
            0 => Order::GoTo { to: wall, reach: 60.0, speed, nearest: false },
            1 => Order::GoTo { to: wall, reach: 0.0, speed, nearest: true },
            2 => Order::Follow { who: rig.add(goal, NPC), reach: 0.0, speed, nearest: false },
            _ => steer("follow_flow", Target::Point(goal), speed),
        };
        rig.motion.set_order(slot, order);
        while rig.at(slot).distance(goal) > 60.0 {
            assert!(rig.tick < ticks * if number == 3 { 2 } else { 1 }, "order {number}");
            rig.step();
            assert!(rig.nav.last_work() < 70_000);
        }
    }
}

#[test]
fn a_new_order_drops_a_long_way() {
    let mut rig = winding();
    let slot = far_walker(&mut rig);
    rig.step();
    rig.send(slot, tile(6, 181));
    assert!(rig.finishes_within(70));
    assert_eq!((rig.at(slot), rig.arrivals()), (tile(6, 181), 1));
    assert!(rig.stays_still(0.5));
}

//! Proves what happens when bodies meet each other or a wall.

use super::rig::{NPC, PLAYER, Rig, drawn, open_room, room, tile};
use super::scenes::two_rooms;
use crate::map::Cell;
use crate::math::Vec2;
use crate::motion::{BodyDef, MotionEvent, Order, Status};

const ROCK: BodyDef = BodyDef { radius: 14.0, immovable: true, ..NPC };

fn hold(direction: [f32; 2], definition: BodyDef) -> Order {
    Order::Move { velocity: Vec2::from(direction).unit() * definition.speed }
}

#[test]
fn two_that_meet_exactly_head_on_pass_whether_or_not_they_avoid() {
    for (avoid, ticks) in [(true, 135), (false, 160)] {
        for way in [[100.0, 0.0], [0.0, 100.0], [70.0, 70.0], [70.0, -70.0]].map(Vec2::from) {
            let (mut rig, middle) = (Rig::new(open_room(21, 21)), tile(10, 10));
            rig.walker(middle - way, middle + way, BodyDef { avoid, ..NPC });
            rig.walker(middle + way, middle - way, BodyDef { avoid, ..NPC });
            assert!(rig.finishes_within(ticks), "{way:?}, avoiding: {avoid}");
            let bumps = rig.count(|event| matches!(event, MotionEvent::Bumped { .. }));
            assert_eq!(bumps, if avoid { 0 } else { 2 }, "once for each party");
        }
    }
}

#[test]
fn passers_by_move_neither_an_idler_nor_the_player() {
    for definition in [NPC, PLAYER, BodyDef { radius: 60.0, ..NPC }] {
        let mut rig = Rig::new(open_room(20, 11));
        let still = rig.add(tile(10, 5), definition);
        (0..3).for_each(|i| _ = rig.walker(tile(2 + i, 5), tile(15 + i, 5), NPC));
        assert!(rig.finishes_within(330));
        assert_eq!(rig.at(still), tile(10, 5));
    }
}

#[test]
fn an_idler_in_a_doorway_steps_aside_and_returns() {
    for length in [1, 6] {
        let (mut rig, definition) =
            (Rig::new(two_rooms(length, 1)), BodyDef { radius: 10.0, ..NPC });
        let idler = rig.add(tile(16, 8), definition);
        rig.walker(tile(12, 8), tile(20 + length, 8), definition);
        assert!(rig.finishes_within(420));
        rig.run(5.0);
        assert_eq!((rig.at(idler), rig.motion.status(idler)), (tile(16, 8), Status::Standing));
        assert_eq!(rig.arrivals(), 1, "its return is no arrival");
    }
}

#[test]
fn an_idler_in_a_doorway_lets_the_player_through() {
    let mut rig = Rig::new(two_rooms(1, 1));
    rig.add(tile(16, 8), BodyDef { radius: 12.0, ..NPC });
    let player = rig.add(tile(14, 8), PLAYER);
    rig.motion.set_order(player, hold([1.0, 0.0], PLAYER));
    rig.run(3.0);
    assert!(rig.at(player).x > tile(20, 8).x);
}

#[test]
fn two_that_meet_in_a_dead_end_swap_places() {
    let mut rig = Rig::new(drawn(&[
        "###########",
        "#...#######",
        "#.........#",
        "#...#######",
        "###########",
    ]));
    let definition = BodyDef { radius: 12.0, ..NPC };
    rig.walker(tile(7, 2), tile(9, 2), definition);
    rig.walker(tile(8, 2), tile(1, 1), definition);
    assert!(rig.finishes_within(900));
    assert_eq!(rig.arrivals(), 2);
}

#[test]
fn a_goal_that_somebody_stands_on_is_reached_by_touching_them() {
    let mut rig = Rig::new(open_room(12, 7));
    let dweller = rig.add(tile(8, 3), NPC);
    let slot = rig.walker(tile(2, 3), tile(8, 3), NPC);
    assert!(rig.finishes_within(150));
    assert_eq!((rig.arrivals(), rig.at(dweller)), (1, tile(8, 3)));
    assert!(rig.at(slot).distance(tile(8, 3)) < 18.0);
}

#[test]
fn a_plugged_door_means_another_door_or_blocked() {
    for (doors, ending) in [(&[2, 8][..], Status::Arrived), (&[2], Status::Blocked)] {
        let mut rig = Rig::new(room(17, 11, |x, y| x == 8 && !doors.contains(&y)));
        let plug = rig.add(tile(8, 2), ROCK);
        let slot = rig.walker(tile(4, 2), tile(12, 2), NPC);
        assert!(!rig.finishes_within(4 * 60) && rig.finishes_within(16 * 60));
        assert_eq!((rig.motion.status(slot), rig.at(plug)), (ending, tile(8, 2)));
    }
}

#[test]
fn a_walker_that_gets_into_the_cell_of_a_plug_gives_up_as_soon() {
    for (deeper, has_chaser) in [(0.0, true), (6.0, false), (12.0, false), (6.0, true)] {
        let mut rig = Rig::new(two_rooms(1, 1));
        let plug = rig.add(tile(16, 8) + Vec2::new(deeper, 0.0), ROCK);
        if has_chaser {
            let chaser = rig.add(tile(14, 9), NPC);
            rig.motion.set_order(
                chaser,
                Order::Follow { who: plug, reach: 0.0, speed: 100.0, nearest: false },
            );
        }
        let slot = rig.walker(tile(11, 7), tile(20, 8), NPC);
        rig.run(18.0);
        assert_eq!(rig.count(|event| event == MotionEvent::Blocked(slot)), 1, "{deeper}");
    }
}

#[test]
fn a_queue_at_a_plugged_door_gives_up_too() {
    for (count, rate) in [(8, 60), (40, 20), (100, 5)] {
        let mut rig = Rig::at_rate(two_rooms(1, 1), rate);
        rig.add(tile(16, 8), ROCK);
        for (x, y) in (0..count).map(|i| (i / 10, 3 + i % 10)) {
            rig.walker(tile(13 - x, y), tile(20 + x, y), NPC);
        }
        assert!(rig.finishes_within(20 * rate), "{count} bodies");
        assert_eq!(rig.count(|event| matches!(event, MotionEvent::Blocked(_))), count as usize);
    }
}

#[test]
fn a_brief_blockage_does_not_end_the_walk() {
    let mut rig = Rig::new(two_rooms(1, 1));
    let plug = rig.add(tile(16, 8), ROCK);
    let slot = rig.walker(tile(14, 8), tile(20, 8), NPC);
    rig.run(2.5);
    rig.remove(plug);
    assert!(rig.finishes_within(330));
    assert_eq!(rig.at(slot), tile(20, 8));
}

#[test]
fn bodies_on_one_point_part_and_stop() {
    for (count, seconds) in [(2, 0.5), (30, 2.0), (100, 2.0)] {
        let mut rig = Rig::new(open_room(14, 14));
        (0..count).for_each(|_| _ = rig.add(Vec2::new(44.0, 176.0), NPC));
        rig.checks_overlap = false;
        rig.run(seconds);
        rig.checks_overlap = true;
        rig.run(1.0);
        assert!(rig.stays_still(0.5), "{count} bodies");
    }
}

#[test]
fn a_player_placed_on_an_npc_stays_and_the_npc_leaves() {
    let mut rig = Rig::new(open_room(8, 8));
    let (player, npc) = (rig.add(tile(1, 1), PLAYER), rig.add(tile(4, 4), NPC));
    rig.step();
    rig.checks_overlap = false;
    rig.motion.teleport(player, tile(4, 4), &rig.nav);
    rig.run(0.5);
    assert_eq!(rig.at(player), tile(4, 4));
    assert!(rig.at(npc).distance(tile(4, 4)) > 15.6);
}

#[test]
fn a_very_fast_body_passes_through_neither_a_wall_nor_a_body() {
    for is_wall in [true, false] {
        let mut rig = Rig::new(room(30, 3, |x, _| is_wall && x == 15));
        if !is_wall {
            rig.add(tile(15, 1), BodyDef { radius: 15.0, ..ROCK });
        }
        let definition = BodyDef { speed: 6000.0, ..PLAYER };
        let player = rig.add(tile(2, 1), definition);
        rig.motion.set_order(player, hold([1.0, 0.0], definition));
        rig.run(1.0);
        assert_eq!(rig.nav.grid().cell_at(rig.at(player)), Cell::new(14, 1));
    }
}

#[test]
fn sliding_along_a_wall_keeps_a_steady_pace() {
    let mut rig = Rig::new(open_room(20, 5));
    let player = rig.add(tile(1, 1), PLAYER);
    rig.motion.set_order(player, hold([1.0, -1.0], PLAYER));
    rig.run(0.5);
    for _ in 0..200 {
        rig.step();
        assert!(rig.motion.velocity(player).distance(Vec2::new(106.07, 0.0)) < 0.1);
    }
}

#[test]
fn a_door_that_closes_on_a_body_moves_it_to_the_nearer_side() {
    for (offset, column) in [(-3.0, 15), (3.0, 17)] {
        let mut rig = Rig::new(two_rooms(1, 1));
        let slot = rig.add(tile(16, 8) + Vec2::new(offset, 0.0), NPC);
        rig.add(tile(column, 8) - Vec2::new(2.0 * offset, 0.0), NPC);
        rig.set_tile(Cell::new(16, 8), '+');
        rig.step();
        assert_eq!(rig.nav.grid().cell_at(rig.at(slot)).x, column);
    }
}

#[test]
fn a_nudge_enters_neither_a_wall_nor_a_body() {
    let mut rig = Rig::new(open_room(8, 8));
    let (slot, _) = (rig.add(tile(1, 2), NPC), rig.add(tile(3, 1), ROCK));
    rig.motion.nudge(slot, Vec2::new(-5.0, -5.0), &rig.nav);
    assert_eq!(rig.at(slot), tile(1, 2) - Vec2::new(5.0, 5.0));
    for by in [[-500.0, -500.0], [500.0, 0.0]] {
        rig.motion.nudge(slot, by.into(), &rig.nav);
        rig.step();
    }
    assert!(rig.at(slot).x < tile(3, 1).x);
}

#[test]
fn a_crowd_shoves_nobody_onto_an_end_only_cell() {
    let mut rig = Rig::new(drawn(&["...>>>>...", "..........", "...>>>>..."]));
    for y in 0..3 {
        rig.walker(tile(0, y), tile(9, y), NPC);
        rig.walker(tile(8, y), tile(1, y), NPC);
    }
    for _ in 0..600 {
        rig.step();
        let grid = rig.nav.grid();
        assert!(rig.bodies.iter().all(|&slot| !grid.tile(grid.cell_at(rig.at(slot))).end_only));
    }
    assert_eq!(rig.arrivals(), 6);
}

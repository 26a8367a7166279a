//! Proves that crowds get where they are going, soon and smoothly, and then stand still.

use super::rig::{NPC, Rig, open_room, tile};
use super::scenes::{Luck, circle, counterflow, door, dungeon, warren};
use crate::motion::MotionEvent;

fn assert_all_arrive(mut rig: Rig, ticks: u32) {
    assert!(rig.finishes_within(ticks), "some were still walking at tick {ticks}");
    assert_eq!(rig.arrivals(), rig.bodies.len());
    assert!(rig.jitter() <= 4.0, "the jitter was {}", rig.jitter());
}

#[test]
fn a_circle_of_bodies_crosses_over() {
    assert_all_arrive(circle(1, 40), 520);
}

#[test]
fn a_crowd_streams_through_one_door() {
    assert_all_arrive(door(1, 3), 750);
}

#[test]
fn two_streams_keep_right_in_a_corridor() {
    assert_all_arrive(counterflow(1, (10, 2), 3, 8.0), 800);
}

#[test]
fn two_crowds_take_turns_at_a_door() {
    assert_all_arrive(counterflow(1, (1, 1), 3, 8.0), 900);
}

#[test]
fn two_files_take_turns_in_a_lane_too_narrow_to_pass_in() {
    (1..=3).for_each(|seed| assert_all_arrive(counterflow(seed, (10, 1), 1, 10.0), 1000));
}

#[test]
fn mixed_bodies_cross_generated_dungeons() {
    (1..=2).for_each(|seed| assert_all_arrive(dungeon(seed, 30), 2400));
}

#[test]
fn mixed_bodies_cross_generated_mazes_with_dead_ends() {
    for seed in 1..=3 {
        assert_all_arrive(warren(seed, 15, false), 6000);
        assert_all_arrive(warren(seed, 8, true), 6000);
    }
}

#[test]
fn a_crowd_on_one_goal_packs_round_it_and_stops_dead() {
    let (mut rig, goal) = (Rig::new(open_room(20, 14)), tile(12, 7));
    for i in 0..30 {
        rig.walker(tile(2 + i % 6, 2 + i / 6), goal, NPC);
    }
    assert!(rig.finishes_within(700));
    assert_eq!(rig.arrivals(), 30);
    assert!(rig.bodies.iter().all(|&slot| rig.at(slot).distance(goal) < 75.0));
    assert!(rig.stays_still(1.0));
}

#[test]
fn roamers_in_the_open_are_smooth_and_seldom_touch() {
    let (mut rig, mut luck) = (Rig::new(open_room(22, 22)), Luck::new(1));
    for i in 0..50 {
        rig.walker(
            tile(1 + i % 10 * 2, 2 + i / 10 * 4),
            tile(1 + luck.below(20), 1 + luck.below(20)),
            NPC,
        );
    }
    rig.run(3.0);
    assert!(rig.jitter() <= 2.0, "the jitter was {}", rig.jitter());
    assert!(rig.count(|event| matches!(event, MotionEvent::Bumped { .. })) <= 20);
}

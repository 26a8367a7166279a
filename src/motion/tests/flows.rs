//! Proves that everybody who follows a flow gets there, and that no order keeps another's speed.

use std::sync::Arc;

use super::rig::{NPC, Rig, open_room, room, tile};
use crate::map::Cell;
use crate::math::Vec2;
use crate::motion::steering::Steering;
use crate::motion::{BodyDef, Order, Target};
use crate::value::Value;

pub(super) fn steer(behaviour: &'static str, target: Target, speed: f32) -> Order {
    let parts = Value::table([(behaviour, "it".into()), ("speed", speed.into())]);
    Order::Steer { steering: Box::new(Steering::from_value(&parts, &mut |_| Ok(target)).unwrap()) }
}

#[test]
fn a_clone_shares_the_fields() {
    let mut rig = Rig::new(open_room(40, 40));
    let slot = rig.add(tile(2, 2), NPC);
    rig.motion.set_order(slot, steer("follow_flow", Target::Point(tile(20, 20)), 100.0));
    rig.run(0.1);
    let clone = rig.motion.clone();
    let owners: Vec<usize> = clone.top_down.flows().fields().map(Arc::strong_count).collect();
    assert_eq!(owners, [2]);
}

#[test]
fn far_goals_are_reached_round_walls_with_no_field_for_each() {
    for (rate, radius) in [(60, 8.0), (20, 20.0)] {
        let mut rig = Rig::at_rate(room(120, 40, |x, y| x % 30 == 0 && (y + x / 5) % 13 > 3), rate);
        let goals: Vec<Vec2> = (0..6).map(|i| tile(112, 4 + 6 * i)).collect();
        for (i, &goal) in (0..).zip(&goals) {
            let slot = rig.add(tile(3 + 4 * i, 4 + 6 * i), BodyDef { radius, speed: 400.0, ..NPC });
            rig.motion.set_order(slot, steer("follow_flow", Target::Point(goal), 400.0));
        }
        rig.run(1.0);
        assert!(rig.saved().len() < 10_000);
        (1..20).for_each(|y| rig.set_tile(Cell::new(75, y), '#'));
        rig.run(18.0);
        for (&slot, goal) in rig.bodies.iter().zip(goals) {
            assert!(rig.at(slot).distance(goal) < 24.0, "{:?} for {goal:?}", rig.at(slot));
        }
    }
}

#[test]
fn everybody_sets_off_when_there_is_no_room_for_more_fields() {
    let mut rig = Rig::new(open_room(260, 260));
    rig.checks_overlap = false;
    let starts: Vec<Vec2> = (0..120).map(|i| tile(100 + i % 12 * 2, 120 + i / 12 * 2)).collect();
    for &at in &starts {
        let slot = rig.add(at, NPC);
        let goal = Target::Point(at + Vec2::new(30.0 * 32.0, 0.0));
        rig.motion.set_order(slot, steer("follow_flow", goal, 100.0));
    }
    rig.run(2.5);
    assert!(rig.bodies.iter().zip(starts).all(|(&slot, start)| rig.at(slot).x > start.x + 20.0));
}

#[test]
fn in_a_side_view_a_flow_leads_along_the_platform() {
    let mut rig = Rig::with_gravity(open_room(12, 4), 60, Some(700.0));
    let slot = rig.add(Vec2::new(48.0, 88.0), NPC);
    rig.motion.set_order(slot, steer("follow_flow", Target::Point(Vec2::new(200.0, 88.0)), 100.0));
    rig.run(4.0);
    assert!((rig.at(slot).x - 200.0).abs() < 1.0);
}

#[test]
fn no_order_keeps_the_speed_of_the_one_before() {
    let (start, far) = (tile(20, 1), tile(38, 1));
    let behind = Target::Point(tile(19, 1));
    for (before, after, ticks) in
        (0..9).flat_map(|a| (0..9).flat_map(move |b| [(a, b, 0), (a, b, 5)]))
    {
        let mut rig = Rig::at_rate(open_room(40, 3), 20);
        rig.checks_speed = false;
        let (slot, post) = (rig.add(start, BodyDef { speed: 50.0, ..NPC }), rig.add(far, NPC));
        let order = |index: usize, speed| {
            [
                Order::Stand,
                Order::GoTo { to: tile(36, 1), reach: 0.0, speed, nearest: false },
                Order::Follow { who: post, reach: 0.0, speed, nearest: false },
                Order::Flee { from: behind, distance: 400.0, speed },
                Order::KeepAway { from: behind, distance: 400.0, speed },
                Order::Move { velocity: Vec2::new(speed, 0.0) },
                Order::Drive { speed },
                steer("seek", Target::Point(far), speed),
                steer("flee", Target::Point(far), 0.0),
            ][index]
                .clone()
        };
        rig.motion.set_order(slot, order(before, 400.0));
        rig.motion.drive(slot, far);
        (0..ticks).for_each(|_| rig.step());
        rig.motion.set_order(slot, order(after, 50.0));
        rig.motion.drive(slot, far);
        let ahead = rig.at(slot) + Vec2::new(60.0, 0.0);
        rig.walker(ahead, tile(1, 1), BodyDef { radius: 12.0, speed: 300.0, ..NPC });
        for _ in 0..40 {
            let from = rig.at(slot);
            rig.step();
            assert!(rig.at(slot).distance(from) * 20.0 <= 50.5, "order {after} after {before}");
        }
    }
}

#[test]
fn a_flow_is_followed_though_its_order_changes_on_every_tick() {
    let mut rig = Rig::new(room(14, 9, |x, y| x == 6 && y < 6));
    let slot = rig.add(tile(2, 2), NPC);
    for tick in 0..540 {
        let goal = Target::Point(tile(10, 2) + Vec2::new(0.01 * tick as f32, 0.0));
        rig.motion.set_order(slot, steer("follow_flow", goal, 100.0));
        rig.step();
    }
    assert!(rig.at(slot).distance(tile(10, 2)) < 16.0);
}

#[test]
fn a_crowd_follows_a_target_that_walks_far_off() {
    let mut rig = Rig::at_rate(room(150, 20, |x, y| x % 20 == 0 && (y + x / 4) % 10 > 4), 20);
    let quarry = rig.walker(tile(110, 3), tile(145, 16), BodyDef { speed: 200.0, ..NPC });
    for i in 0..12 {
        let slot = rig.add(tile(2 + i % 4, 2 + i / 4), BodyDef { speed: 300.0, ..NPC });
        rig.motion.set_order(slot, steer("follow_flow", Target::Body(quarry), 300.0));
    }
    rig.run(25.0);
    assert!(rig.bodies.iter().all(|&slot| rig.at(slot).distance(rig.at(quarry)) < 96.0));
}

//! Proves what the orders that name another body do: follow, flee, keep away and steer.

use super::rig::{NPC, PLAYER, Rig, drawn, open_room, room, tile};
use crate::map::Cell;
use crate::math::Vec2;
use crate::motion::steering::Steering;
use crate::motion::{BodyDef, MotionEvent, Order, Slot, Status, Target};
use crate::value::Value;

fn chaser(rig: &mut Rig, at: Vec2, who: Slot) -> Slot {
    let slot = rig.add(at, BodyDef { speed: 145.0, ..NPC });
    rig.motion.set_order(slot, Order::Follow { who, reach: 0.0, speed: 145.0, nearest: false });
    slot
}

fn coward(rig: &mut Rig, at: Vec2, from: Slot) -> Slot {
    let slot = rig.add(at, BodyDef { speed: 180.0, ..NPC });
    rig.motion
        .set_order(slot, Order::Flee { from: Target::Body(from), distance: 160.0, speed: 180.0 });
    slot
}

#[test]
fn chasers_surround_their_quarry_and_then_stand_still() {
    for (count, farthest) in [(5, 16.5), (20, 56.0)] {
        let mut rig = Rig::new(open_room(24, 13));
        let player = rig.add(tile(14, 6), PLAYER);
        let pack: Vec<Slot> =
            (0..count).map(|i| chaser(&mut rig, tile(8 - i % 5, 6 + i / 5), player)).collect();
        rig.run(7.0);
        assert!(pack.iter().all(|&slot| rig.at(slot).distance(tile(14, 6)) <= farthest));
        assert!(rig.at(player) == tile(14, 6) && rig.stays_still(1.5));
    }
}

#[test]
fn a_chaser_follows_round_a_corner_until_it_touches() {
    let mut rig = Rig::new(room(20, 11, |x, y| x == 10 && y < 7));
    let player = rig.walker(tile(8, 5), tile(13, 4), PLAYER);
    let slot = chaser(&mut rig, tile(2, 2), player);
    rig.run(4.5);
    assert!(rig.at(slot).distance(tile(13, 4)) <= 16.5);
    assert_eq!(rig.motion.status(slot), Status::Arrived);
}

#[test]
fn the_chasers_of_one_quarry_share_its_searches() {
    let mut rig = Rig::new(room(30, 30, |x, y| y == 12 && x > 3));
    let player = rig.walker(tile(5, 20), tile(27, 27), PLAYER);
    (0..40).for_each(|i| _ = chaser(&mut rig, tile(8 + i % 20, 2 + i / 20), player));
    rig.run(3.0);
    assert!((1..=15).contains(&rig.nav.searches()), "{} searches", rig.nav.searches());
}

#[test]
fn a_chaser_reports_a_closed_door_once_and_goes_on_when_it_opens() {
    let mut rig = Rig::new(drawn(&["...+..."]));
    let player = rig.add(tile(6, 0), PLAYER);
    let slot = chaser(&mut rig, tile(0, 0), player);
    rig.run(2.0);
    assert_eq!(rig.events, [(1, MotionEvent::Unreachable(slot))]);
    rig.set_tile(Cell::new(3, 0), '/');
    rig.run(2.0);
    assert_eq!(rig.motion.status(slot), Status::Arrived);
}

#[test]
fn removing_a_body_ends_the_orders_and_stares_that_name_it() {
    let mut rig = Rig::new(open_room(20, 9));
    let player = rig.add(tile(10, 4), PLAYER);
    let (hound, hare) =
        (chaser(&mut rig, tile(2, 4), player), coward(&mut rig, tile(12, 4), player));
    rig.motion.face(hare, Some(Target::Body(player)));
    rig.step();
    assert!(rig.motion.facing(hare).x < 0.0);
    rig.remove(player);
    rig.add(tile(10, 4), NPC);
    assert!(rig.stays_still(0.5));
    assert_eq!(rig.events, [(2, MotionEvent::Unreachable(hound))]);
    assert_eq!((rig.motion.order(hare), rig.motion.face_target(hare)), (&Order::Stand, None));
}

#[test]
fn fleeing_takes_the_way_out_and_not_the_corner() {
    for (threat, start) in
        [(tile(7, 15), tile(10, 15)), (tile(8, 3), tile(9, 2)), (tile(8, 3), tile(10, 1))]
    {
        let mut rig = Rig::new(open_room(12, 30));
        let player = rig.add(threat, PLAYER);
        let slot = coward(&mut rig, start, player);
        rig.run(2.5);
        assert!(
            rig.at(slot).distance(threat) >= 160.0,
            "from {start:?} it got to {:?}",
            rig.at(slot)
        );
        assert!(rig.stays_still(0.5));
    }
}

#[test]
fn a_body_with_nowhere_to_flee_waits_in_the_far_corner() {
    let mut rig = Rig::new(open_room(5, 5));
    let player = rig.add(tile(1, 1), PLAYER);
    let slot = coward(&mut rig, tile(2, 2), player);
    rig.run(1.0);
    assert_eq!((rig.at(slot), rig.motion.status(slot)), (tile(3, 3), Status::Stuck));
    assert!(rig.stays_still(3.0));
}

#[test]
fn keeping_away_backs_off_to_the_distance_and_no_farther() {
    let mut rig = Rig::new(open_room(12, 7));
    let (player, slot) =
        (rig.add(tile(4, 3), PLAYER), rig.add(tile(5, 3), BodyDef { speed: 30.0, ..NPC }));
    rig.motion.set_order(
        slot,
        Order::KeepAway { from: Target::Body(player), distance: 48.0, speed: 30.0 },
    );
    rig.run(1.0);
    assert!((48.0..48.1).contains(&rig.at(slot).distance(rig.at(player))));
    assert!(rig.stays_still(0.5));
}

#[test]
fn steered_bodies_share_one_field_round_a_wall() {
    let (mut rig, goal) = (Rig::new(room(14, 9, |x, y| x == 6 && y < 6)), tile(10, 2));
    let flow = Value::table([("follow_flow", "goal".into())]);
    let steering = Steering::from_value(&flow, &mut |_| Ok(Target::Point(goal))).unwrap();
    for y in 1..4 {
        let slot = rig.add(tile(2, y), NPC);
        rig.motion.set_order(slot, Order::Steer { steering: Box::new(steering.clone()) });
    }
    rig.run(9.0);
    assert!(rig.bodies.iter().all(|&slot| rig.at(slot).distance(goal) < 40.0));
    assert_eq!(rig.nav.searches(), 1);
}

#[test]
fn a_driven_body_takes_its_wish_up_to_its_speed() {
    let mut rig = Rig::new(open_room(20, 5));
    let slot = rig.add(tile(1, 2), NPC);
    rig.motion.set_order(slot, Order::Drive { speed: 60.0 });
    rig.motion.drive(slot, Vec2::new(500.0, 0.0));
    rig.run(1.0);
    assert!(rig.at(slot).distance(tile(1, 2) + Vec2::new(60.0, 0.0)) < 0.01);
    rig.motion.drive(slot, Vec2::ZERO);
    assert!(rig.stays_still(0.5));
}

#[test]
fn a_reported_move_keeps_the_previous_position_and_clears_a_way() {
    let mut rig = Rig::new(open_room(12, 7));
    let (player, npc) =
        (rig.add(tile(2, 3), PLAYER), rig.add(tile(4, 3) + Vec2::new(0.0, 3.0), NPC));
    rig.checks_overlap = false;
    for _ in 0..120 {
        let (from, to) = (rig.at(player), rig.at(player) + Vec2::new(1.0, 0.0));
        rig.motion.report(player, to, &rig.nav);
        rig.step();
        assert_eq!((rig.motion.previous_position(player), rig.at(player)), (from, to));
        assert!(rig.at(npc).distance(to) > 14.0);
    }
    assert!(rig.stays_still(0.2));
}

//! Proves that chasers touch what they can, that a reach stops at walls, and that a threat behind
//! a fence is still fled from.

use super::rig::{NPC, PLAYER, Rig, TILE, drawn, open_room, room, tile};
use super::scenes::Luck;
use crate::map::{Cell, Grid, Tile, TileKind};
use crate::math::Vec2;
use crate::motion::{BodyDef, Order, Slot, Status, Target};
use crate::nav::Agent;

/// A seed whose line of sight passes exactly through the corner of a wall.
const GRAZES_A_CORNER: u64 = 1244;

const FENCE: Tile = Tile { see_through: true, ..Tile::WALL };

fn follow(rig: &mut Rig, slot: Slot, who: Slot, reach: f32) {
    let speed = rig.motion.definition(slot).speed;
    rig.motion.set_order(slot, Order::Follow { who, reach, speed, nearest: false });
}

fn gap(rig: &Rig, a: Slot, b: Slot) -> f32 {
    rig.at(a).distance(rig.at(b))
        - rig.motion.definition(a).radius
        - rig.motion.definition(b).radius
}

/// A room that column 7 divides, down to row `end`.
fn divided(by: Tile, end: i32) -> Rig {
    let mut rig = Rig::new(open_room(15, 11));
    (1..end).for_each(|y| rig.nav.set_tile(Cell::new(7, y), by).unwrap());
    rig
}

#[test]
fn a_line_of_faster_chasers_stays_touching_a_runner() {
    let sizes = [
        (60, 8.0, 150.0),
        (20, 8.0, 150.0),
        (30, 14.0, 300.0),
        (144, 4.0, 400.0),
        (10, 5.0, 100.0),
    ];
    for (gravity, way) in [(None, 1.0), (None, -1.0), (Some(700.0), 1.0), (Some(700.0), -1.0)] {
        for (rate, radius, speed) in sizes {
            let mut rig = Rig::with_gravity(open_room(120, 5), rate, gravity);
            let y = if gravity.is_some() { 4.0 * TILE - radius } else { 80.0 };
            let [last, first, runner] = [(0.0, 1.6), (40.0, 1.3), (80.0, 1.0)].map(|(x, pace)| {
                rig.add(
                    Vec2::new(1920.0 + way * x, y),
                    BodyDef { radius, speed: pace * speed, ..NPC },
                )
            });
            rig.motion.set_order(runner, Order::Move { velocity: Vec2::new(way * speed, 0.0) });
            follow(&mut rig, first, runner, 0.0);
            follow(&mut rig, last, first, 0.0);
            rig.run(2.0);
            for _ in 0..rate {
                rig.step();
                let gaps = [gap(&rig, first, runner), gap(&rig, last, first)];
                assert!(gaps[0].max(gaps[1]) < 1.0, "{gaps:?} at {rate} Hz, {gravity:?}, {way}");
            }
        }
    }
}

#[test]
fn a_wide_chaser_touches_a_quarry_from_the_mouth_of_a_niche_or_a_doorway() {
    for (radius, depth, length) in
        [(20.0, 16.0, 1), (17.0, 16.0, 4), (30.0, 10.0, 4), (40.0, 9.0, 1)]
    {
        let mut rig = Rig::new(room(18, 12, |x, y| x >= 12 && !(y == 6 && x < 12 + length)));
        let player = rig.add(Vec2::new(12.0 * TILE + depth, tile(0, 6).y), PLAYER);
        let slot = rig.add(tile(4, 3), BodyDef { radius, ..NPC });
        follow(&mut rig, slot, player, 0.0);
        rig.run(5.0);
        assert!(gap(&rig, slot, player) < 1.0, "radius {radius}: {}", gap(&rig, slot, player));
        assert_eq!(rig.motion.status(slot), Status::Arrived);
    }
}

#[test]
fn a_wide_chaser_sets_off_when_its_quarry_comes_to_the_mouth() {
    let mut rig = Rig::new(room(18, 12, |x, y| x >= 12 && y != 6));
    let (player, slot) =
        (rig.add(tile(15, 6), PLAYER), rig.add(tile(8, 3), BodyDef { radius: 20.0, ..NPC }));
    follow(&mut rig, slot, player, 0.0);
    rig.run(1.0);
    assert_eq!(rig.motion.status(slot), Status::Unreachable);
    rig.send(player, tile(12, 6));
    rig.run(4.0);
    assert!(gap(&rig, slot, player) < 1.0);
}

#[test]
fn a_reach_counts_through_a_fence_and_not_through_a_wall() {
    for (by, end, side, ending) in [
        (Tile::WALL, 8, 1.0, Status::Arrived),
        (Tile::WALL, 10, -1.0, Status::Unreachable),
        (Tile::of(TileKind::ClosedDoor), 10, -1.0, Status::Unreachable),
        (FENCE, 8, -1.0, Status::Arrived),
        (FENCE, 10, -1.0, Status::Arrived),
    ] {
        for (follows, reach, from) in
            [(true, 80.0, 2), (false, 80.0, 6), (true, 300.0, 6), (false, 300.0, 2)]
        {
            let mut rig = divided(by, end);
            let (player, slot) = (rig.add(tile(8, 2), PLAYER), rig.add(tile(from, 2), NPC));
            rig.motion.set_order(
                slot,
                Order::GoTo { to: tile(8, 2), reach, speed: 100.0, nearest: false },
            );
            if follows {
                follow(&mut rig, slot, player, reach);
            }
            rig.run(7.0);
            let case = format!("{by:?} to row {end}, reach {reach}, at {:?}", rig.at(slot));
            assert_eq!(rig.motion.status(slot), ending, "{case}");
            assert_eq!((rig.at(slot).x - tile(7, 0).x).signum(), side, "{case}");
        }
    }
}

#[test]
fn a_goal_inside_a_wall_is_reached_from_in_front_of_it() {
    let grid = || room(15, 11, |x, y| (x == 7 && y < 8) || ((9..12).contains(&x) && y < 4));
    for (to, reach) in [(tile(7, 2), 26.0), (tile(10, 2), 150.0), (Vec2::new(224.0, 80.0), 20.0)] {
        let mut rig = Rig::new(grid());
        let slot = rig.add(tile(5, 5), NPC);
        rig.motion.set_order(slot, Order::GoTo { to, reach, speed: 100.0, nearest: false });
        assert!(rig.finishes_within(400));
        assert_eq!(rig.motion.status(slot), Status::Arrived, "{to:?}");
        assert!(rig.at(slot).distance(to) <= reach + 0.1);
        assert_eq!(rig.at(slot).x > 224.0, to.x > 256.0, "{to:?} from {:?}", rig.at(slot));
    }
}

#[test]
fn in_a_side_view_a_reach_goes_into_a_wall_and_not_through_it() {
    let grid: Grid = drawn(&[".......", "....#..", "#######"]);
    for (to, x, ending) in [
        (Vec2::new(176.0, 56.0), 120.0, Status::Unreachable),
        (Vec2::new(144.0, 56.0), 64.0, Status::Arrived),
    ] {
        let mut rig = Rig::with_gravity(grid.clone(), 60, Some(700.0));
        let slot = rig.add(Vec2::new(16.0, 56.0), NPC);
        rig.motion.set_order(slot, Order::GoTo { to, reach: 80.0, speed: 100.0, nearest: false });
        assert!(rig.finishes_within(200));
        assert_eq!((rig.at(slot).x.round(), rig.motion.status(slot)), (x, ending));
    }
}

#[test]
fn a_threat_across_a_fence_or_a_shut_door_is_fled_from() {
    for (by, end) in [(FENCE, 10), (FENCE, 9), (Tile::of(TileKind::ClosedDoor), 10)] {
        for (flees, radius, distance) in
            [(true, 8.0, 160.0), (true, 20.0, 120.0), (false, 8.0, 160.0)]
        {
            let mut rig = divided(by, end);
            let player = rig.add(tile(8, 3), PLAYER);
            let slot = rig.add(tile(6, 3) - Vec2::new(radius, 0.0), BodyDef { radius, ..NPC });
            let (from, speed) = (Target::Body(player), 100.0);
            let order = if flees {
                Order::Flee { from, distance, speed }
            } else {
                Order::KeepAway { from, distance, speed }
            };
            rig.motion.set_order(slot, order);
            rig.run(3.0);
            assert!(
                rig.at(slot).distance(rig.at(player)) >= distance,
                "{by:?} to {end}, radius {radius}"
            );
        }
    }
}

#[test]
fn on_generated_maps_every_order_with_a_reach_ends_in_reach_and_in_sight() {
    for seed in (1..=200).chain([GRAZES_A_CORNER]) {
        let mut luck = Luck::new(seed);
        let walls: Vec<_> = (0..30).map(|_| (luck.below(14), luck.below(12))).collect();
        let grid = room(14, 12, |x, y| walls.contains(&(x, y)));
        let mut rig = Rig::at_rate(grid, luck.pick(&[60, 20]));
        let definition = BodyDef {
            radius: luck.pick(&[4.0, 8.0, 13.0]),
            speed: luck.pick(&[150.0, 400.0]),
            ..NPC
        };
        let mut floor: Vec<Cell> = (0..168).map(|i| Cell::new(i % 14, i / 14)).collect();
        floor.retain(|&cell| !rig.nav.grid().tile(cell).is_solid());
        let (from, to) = (luck.take(&mut floor), luck.take(&mut floor));
        let (goal, reach) = (tile(to.x, to.y), luck.pick(&[30.0, 70.0, 200.0]));
        let (player, slot) = (rig.add(goal, PLAYER), rig.add(tile(from.x, from.y), definition));
        rig.motion.set_order(
            slot,
            Order::GoTo { to: goal, reach, speed: definition.speed, nearest: false },
        );
        if luck.below(2) == 0 {
            follow(&mut rig, slot, player, reach);
        }
        let ends = [Status::Arrived, Status::Unreachable];
        while !ends.contains(&rig.motion.status(slot)) {
            assert!(rig.tick < 10 * rig.rate, "seed {seed}: {:?}", rig.motion.status(slot));
            rig.step();
        }
        if rig.motion.status(slot) == Status::Arrived {
            assert!(
                rig.at(slot).distance(goal) <= reach + 0.5 && rig.nav.sees(rig.at(slot), goal),
                "seed {seed}"
            );
        } else {
            assert!(!rig.nav.connected(from, to, Agent::default()), "seed {seed}");
        }
        assert!(rig.stays_still(0.5), "seed {seed}");
    }
}

#[test]
fn a_walker_stops_at_a_body_that_stands_on_its_goal() {
    for rate in [5, 10, 20, 60, 144] {
        for speed in [60.0, 160.0, 300.0, 600.0] {
            let mut rig = Rig::at_rate(open_room(15, 11), rate);
            let (from, to) = (tile(2, 2), tile(9, 5));
            let standing = rig.add(to, NPC);
            let walker = rig.walker(from, to, BodyDef { speed, ..NPC });
            rig.run(from.distance(to) / speed + 1.0);
            assert_eq!(rig.motion.status(walker), Status::Arrived, "{speed} px/s at {rate} Hz");
            assert!(gap(&rig, walker, standing) < 2.0);
            assert_eq!(rig.at(standing), to);
        }
    }
}

#[test]
fn a_walker_stops_at_bystanders_that_are_packed_round_its_goal() {
    for rate in [5, 20, 60] {
        let mut rig = Rig::at_rate(open_room(15, 11), rate);
        let (to, fixed) = (tile(9, 5), BodyDef { immovable: true, ..NPC });
        rig.add(to, NPC);
        for (x, y) in [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)] {
            rig.add(to + Vec2::new(x as f32, y as f32) * 18.0, fixed);
        }
        let walker = rig.walker(tile(5, 5), to, NPC);
        rig.run(8.0);
        assert_eq!(rig.motion.status(walker), Status::Arrived, "at {rate} Hz");
        assert!(rig.at(walker).distance(to) < 44.0);
    }
}

#[test]
fn a_fast_walker_that_meets_another_at_its_goal_does_not_go_round_it() {
    let mut rig = Rig::at_rate(open_room(16, 11), 30);
    let (slow, to) = (BodyDef { acceleration: Some(200.0), ..NPC }, Vec2::new(389.0, 197.0));
    rig.walker(Vec2::new(398.0, 207.0), Vec2::new(329.0, 196.0), slow);
    let fast = rig.walker(Vec2::new(291.0, 195.0), to, BodyDef { speed: 600.0, ..NPC });
    rig.run(0.2);
    for _ in 0..30 {
        rig.step();
        assert!(rig.at(fast).distance(to) < 40.0, "{:?}", rig.at(fast));
    }
    assert_eq!(rig.at(fast), to);
}

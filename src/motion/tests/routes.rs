//! Proves that a walker finds its way, also on a map that changes, within the planner's budget.

use super::rig::{NPC, Rig, TILE, drawn, open_room, room, tile};
use crate::map::{Cell, Grid, Tile};
use crate::math::Vec2;
use crate::motion::{BodyDef, MotionEvent, Order, Status};

fn two_doors() -> Grid {
    room(17, 11, |x, y| x == 8 && y != 2 && y != 8)
}

fn repaths(rig: &Rig) -> usize {
    rig.count(|event| matches!(event, MotionEvent::Repathed { .. }))
}

#[test]
fn open_ground_is_crossed_in_a_straight_line_at_any_speed_and_rate() {
    for (speed, rate) in [(100.0, 60), (2000.0, 60), (100.0, 5), (300.0, 240)] {
        let (mut rig, from, to) = (Rig::at_rate(open_room(30, 13), rate), tile(2, 2), tile(26, 10));
        let slot = rig.walker(from, to, BodyDef { speed, ..NPC });
        assert!(rig.finishes_within((from.distance(to) / speed * rate as f32) as u32 + 1));
        assert_eq!((rig.at(slot), rig.arrivals(), rig.nav.searches()), (to, 1, 0));
        assert!(rig.stays_still(0.5));
    }
}

#[test]
fn a_walk_ends_as_soon_as_it_is_within_reach() {
    for (grid, to) in [(open_room(17, 11), tile(12, 5)), (two_doors(), tile(8, 5))] {
        let mut rig = Rig::new(grid);
        let slot = rig.add(tile(2, 5), NPC);
        rig.motion.set_order(slot, Order::GoTo { to, reach: 50.0, speed: 100.0, nearest: false });
        assert!(rig.finishes_within(200));
        assert!((49.9..50.1).contains(&rig.at(slot).distance(to)), "{:?}", rig.at(slot));
    }
}

#[test]
fn a_goal_beside_a_wall_is_met_as_nearly_as_the_body_fits() {
    let mut rig = Rig::new(open_room(8, 8));
    let slot = rig.walker(tile(5, 5), Vec2::new(33.0, 34.0), NPC);
    assert!(rig.finishes_within(200));
    assert_eq!((rig.arrivals(), rig.at(slot)), (1, Vec2::new(40.0, 40.0)));
}

#[test]
fn a_walled_off_goal_is_unreachable_at_once_and_without_a_search() {
    let mut rig = Rig::new(room(17, 7, |x, _| x == 12));
    for to in [tile(14, 2), tile(12, 2), tile(-5, 400)] {
        let slot = rig.walker(tile(2 + rig.tick as i32, 2), to, NPC);
        rig.step();
        assert_eq!(rig.events.last(), Some(&(rig.tick, MotionEvent::Unreachable(slot))));
    }
    assert_eq!(rig.nav.searches(), 0);
}

#[test]
fn a_door_that_closes_ahead_means_a_new_route_before_the_walker_gets_there() {
    let mut rig = Rig::new(two_doors());
    let slot = rig.walker(tile(1, 2), tile(14, 2), NPC);
    rig.run(0.5);
    rig.set_tile(Cell::new(8, 2), '+');
    rig.set_tile(Cell::new(3, 9), '#');
    rig.run(0.25);
    assert_eq!(repaths(&rig), 1);
    assert!(rig.finishes_within(600));
    assert_eq!((rig.at(slot), repaths(&rig)), (tile(14, 2), 1));
}

#[test]
fn a_walker_that_is_moved_off_its_route_plans_again() {
    let mut rig = Rig::new(two_doors());
    let slot = rig.walker(tile(10, 5), tile(14, 5), NPC);
    rig.step();
    rig.motion.teleport(slot, tile(2, 5), &rig.nav);
    assert!(rig.finishes_within(400));
    assert_eq!((rig.at(slot), repaths(&rig)), (tile(14, 5), 1));
}

#[test]
fn only_a_body_that_opens_doors_goes_through_them_and_only_those_on_its_way() {
    for (opens_doors, opened, ending) in
        [(true, 2, Status::Arrived), (false, 0, Status::Unreachable)]
    {
        let mut rig = Rig::new(drawn(&["#+#####..", "...+..#..", "#+##..+.."]));
        let slot = rig.walker(tile(0, 1), tile(8, 0), BodyDef { opens_doors, ..NPC });
        assert!(rig.finishes_within(240));
        assert_eq!(rig.motion.status(slot), ending);
        assert_eq!(rig.count(|event| matches!(event, MotionEvent::DoorOpened { .. })), opened);
    }
}

#[test]
fn costly_ground_is_gone_round_or_crossed_as_is_cheaper() {
    for (rows, wades) in [(["..~..", "....."], false), (["..~..", "..~.."], true)] {
        let mut rig = Rig::new(drawn(&rows));
        let slot = rig.walker(tile(0, 0), tile(4, 0), NPC);
        let mut waded = false;
        for _ in 0..120 {
            rig.step();
            waded |= rig.nav.grid().tile(rig.nav.grid().cell_at(rig.at(slot))).cost > 0.0;
        }
        assert_eq!((waded, rig.arrivals()), (wades, 1));
    }
}

#[test]
fn a_body_takes_only_gaps_that_it_fits_whatever_the_cell_size() {
    let coarse = room(21, 15, |x, y| x == 10 && ![3, 10, 11].contains(&y));
    for split in [1, 4] {
        let tile_at =
            |cell: Cell| -> Tile { coarse.tile(Cell::new(cell.x / split, cell.y / split)) };
        let grid =
            Grid::from_fn(21 * split as u32, 15 * split as u32, TILE / split as f32, tile_at);
        for (radius, ticks) in [(16.0, 275), (24.0, 480)] {
            let mut rig = Rig::new(grid.clone().unwrap());
            let slot = rig.walker(tile(3, 3), tile(17, 3), BodyDef { radius, ..NPC });
            assert!(rig.finishes_within(ticks), "radius {radius}, split {split}");
            assert_eq!(rig.at(slot), tile(17, 3));
        }
    }
}

#[test]
fn many_orders_at_once_are_planned_over_several_ticks_in_the_order_given() {
    let mut rig = Rig::new(room(60, 60, |x, y| x == 30 && y > 1));
    rig.checks_overlap = false;
    for i in 0..800 {
        rig.walker(tile(1 + i % 28, 20 + i / 28), tile(31 + i % 27, 20 + i / 27), NPC);
    }
    let is_planning = |rig: &Rig| -> Vec<bool> {
        rig.bodies.iter().map(|&slot| rig.motion.status(slot) == Status::Planning).collect()
    };
    rig.step();
    let waiting = is_planning(&rig);
    assert!(!waiting[0] && waiting[799] && waiting.is_sorted());
    rig.run(0.5);
    assert!(!is_planning(&rig).contains(&true));
}

#[test]
fn a_walker_that_waits_long_for_a_route_sets_off_without_one() {
    let mut rig = Rig::new(room(50, 9, |x, y| x == 40 && y > 1));
    let slot = rig.walker(tile(2, 6), tile(45, 6), NPC);
    // Ticks with no planning stand for a long queue.
    for _ in 0..180 {
        rig.motion.steer(&mut rig.nav);
        rig.motion.collide(&rig.nav);
    }
    assert!((90.0..=100.1).contains(&rig.at(slot).distance(tile(2, 6))), "{:?}", rig.at(slot));
    assert!(rig.finishes_within(900));
    assert_eq!((rig.arrivals(), rig.at(slot)), (1, tile(45, 6)));
}

#[test]
fn walkers_sent_to_one_goal_share_one_search() {
    let mut rig = Rig::new(two_doors());
    (0..20).for_each(|i| _ = rig.walker(tile(1 + i % 5, 4 + i / 5), tile(14, 5), NPC));
    rig.step();
    assert_eq!(rig.nav.searches(), 1);
    assert!(rig.bodies.iter().all(|&slot| rig.motion.status(slot) != Status::Planning));
}

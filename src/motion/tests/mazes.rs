//! Bodies that cannot pass each other get through by joint plans, at any tick rate.

use super::level::{Layout, Level, RATES};
use super::rig::{NPC, PLAYER, Rig, drawn, tile};
use super::scenes::Luck;
use crate::map::Terrain;
use crate::math::Vec2;
use crate::motion::{BodyDef, MotionEvent, MoveMode, Order, Status};

const STOUT: BodyDef = BodyDef { radius: 13.0, ..NPC };

/// Who is in a maze beside walkers who are bound for the middle of a tile.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cast {
    Walkers,
    /// They are wider than a cell.
    Wide,
    /// Their goals are anywhere on a tile.
    OffCentre,
    /// Some stand, and have to end at their posts.
    Idlers,
    Chasers,
    Terrains,
    Heavy,
}

/// One body for every six tiles, and at most 30. Gives the seconds until all are done, or one that
/// has failed.
pub fn cross(seed: u64, layout: Layout, side: i32, rate: u32, cast: Cast) -> Result<f32, String> {
    let split = if cast == Cast::Wide { 2 << (seed % 2) } else { 1 };
    let mut level = Level::new(seed, layout, side, rate, split);
    let mut ends = Vec::new();
    for index in 0..(level.floor.len() / 6).min(12 + level.luck.below(19) as usize) {
        let (mut definition, is_special) = (level.definition(), index % 3 == 0);
        if cast == Cast::Idlers && is_special {
            ends.push(level.add_at_post(definition));
            continue;
        } else if cast == Cast::Terrains && is_special {
            definition.terrain = Terrain::PLAIN.with_barred("water");
        } else if cast == Cast::Heavy {
            definition.acceleration = Some(level.scale * level.luck.pick(&[200.0, 600.0]));
        }
        let (slot, mut goal) = (level.add(definition), level.goal());
        if cast == Cast::OffCentre {
            goal += level.luck.shake(Vec2::ZERO) * (24.0 * level.scale);
        }
        level.rig.send(slot, goal);
        if cast == Cast::Chasers && is_special {
            let marker = BodyDef { radius: level.scale, solid: false, ..NPC };
            let who = level.rig.motion.add(goal, Vec2::new(1.0, 0.0), marker, MoveMode::TopDown);
            let order = Order::Follow { who, reach: 0.0, speed: definition.speed, nearest: false };
            level.rig.motion.set_order(slot, order);
        }
        ends.push((slot, goal));
    }
    let rig = &mut level.rig;
    let is_done =
        |rig: &Rig, slot| matches!(rig.motion.status(slot), Status::Arrived | Status::Standing);
    loop {
        rig.run(1.0);
        let blocked = rig.count(|event| matches!(event, MotionEvent::Blocked(_)));
        let Some(&(slot, _)) = ends.iter().find(|end| !is_done(rig, end.0) || blocked > 0) else {
            break;
        };
        if rig.tick >= 300 * rate || blocked > 0 {
            return Err(format!("{blocked} blocked, {slot:?} is {:?}", rig.motion.status(slot)));
        }
    }
    let slack =
        level.scale * if matches!(cast, Cast::OffCentre | Cast::Chasers) { 64.0 } else { 1.0 };
    match ends.iter().find(|&&(slot, end)| rig.at(slot).distance(end) > slack) {
        Some((slot, _)) => Err(format!("{slot:?} is not in its place")),
        None => Ok(rig.tick as f32 / rate as f32),
    }
}

fn assert_all_cross(layout: Layout, cast: Cast, seeds: u64) {
    for (seed, rate) in (1..=seeds).zip(RATES[..6].iter().cycle()) {
        if let Err(why) = cross(seed, layout, 15, *rate, cast) {
            panic!("seed {seed}: {why}");
        }
    }
}

#[test]
fn everybody_gets_through_generated_mazes() {
    assert_all_cross(Layout::Maze, Cast::Walkers, 12);
}

#[test]
fn everybody_gets_through_rooms() {
    assert_all_cross(Layout::Rooms, Cast::Walkers, 6);
}

#[test]
fn so_do_bodies_that_are_wider_than_a_cell() {
    assert_all_cross(Layout::Maze, Cast::Wide, 4);
}

#[test]
fn so_do_chasers_and_bodies_with_a_terrain_or_an_acceleration() {
    for cast in [Cast::Chasers, Cast::Terrains, Cast::Heavy] {
        assert_all_cross(Layout::Maze, cast, 3);
    }
}

#[test]
fn goals_may_be_anywhere_in_a_lane() {
    assert_all_cross(Layout::Maze, Cast::OffCentre, 4);
}

#[test]
fn idlers_all_over_a_maze_end_at_their_posts() {
    assert_all_cross(Layout::Maze, Cast::Idlers, 6);
}

/// A wide body on the inner corner of a bend, and two narrow ones that touch it, the outer walls and
/// each other. Each is bound for the end of the lane that `seed` gives it.
pub fn wedge(seed: u32) -> Rig {
    let rows = ["########", "#......#", "#.##...#", "#.######", "#...####", "#...####", "########"];
    let mut rig = Rig::at_rate(drawn(&rows), RATES[seed as usize / 8 % RATES.len()]);
    let bodies = [(54.409_23, 55.253_74, 13.0), (46.788_71, 37.98, 6.0), (37.98, 45.951_32, 6.0)];
    for ((x, y, radius), index) in bodies.into_iter().zip(0..) {
        let goal = if seed >> index & 1 == 0 { tile(4 + index, 2) } else { tile(1 + index, 5) };
        rig.walker(Vec2::new(x, y), goal, BodyDef { radius, ..NPC });
    }
    rig
}

#[test]
fn bodies_that_lock_each_other_in_a_bend_get_free() {
    for seed in 0..48 {
        let mut rig = wedge(seed);
        assert!(rig.finishes_within(60 * rig.rate), "seed {seed}");
        assert_eq!(rig.arrivals(), 3, "seed {seed}");
    }
}

/// Ten are put on one spot in a dead end, whose way out is round a bend, and sent to a room.
pub fn packed_dead_end(seed: u64) -> Rig {
    let rows =
        ["###########", "#...###...#", "###.###...#", "###.......#", "#######...#", "###########"];
    let (mut luck, rate) = (Luck::new(seed), RATES[seed as usize % 6]);
    let mut rig = Rig::at_rate(drawn(&rows), rate);
    rig.checks_overlap = false;
    for _ in 0..10 {
        let (radius, speed) =
            (luck.pick(&[6.0, 8.0, 10.0, 13.0]), luck.pick(&[70.0, 100.0, 145.0]));
        rig.walker(tile(2, 1), tile(9, 1), BodyDef { radius, speed, ..NPC });
    }
    rig
}

#[test]
fn a_crowd_that_is_packed_into_a_dead_end_gets_out() {
    for seed in 0..24 {
        let mut rig = packed_dead_end(seed);
        assert!(rig.finishes_within(90 * rig.rate), "seed {seed}");
        assert_eq!(rig.arrivals(), 10, "seed {seed}");
    }
}

#[test]
fn one_who_stands_at_the_mouth_of_a_lane_is_moved_off_it() {
    let rows = ["#######", "###.###", "###.###", "#.....#", "#.....#", "#######"];
    for (rate, off) in RATES[..6].iter().flat_map(|&rate| [2.0, 6.0, 10.0].map(|it| (rate, it))) {
        let (mut rig, post) = (Rig::at_rate(drawn(&rows), rate), Vec2::new(128.0 + off, 110.0));
        let idler = rig.add(post, STOUT);
        rig.walker(tile(1, 3), tile(3, 1), STOUT);
        rig.run(30.0);
        assert!(rig.arrivals() == 1 && rig.at(idler).distance(post) < 1.0, "{rate}, {off}");
    }
}

#[test]
fn a_goal_that_is_a_hair_too_near_a_wall_is_reached() {
    for hundredths in 0..8 {
        let mut rig = Rig::at_rate(drawn(&["######", "#....#", "######"]), 20);
        let goal = Vec2::new(130.0, 40.0 - 0.01 * hundredths as f32);
        let slot = rig.walker(tile(1, 1), goal, NPC);
        assert!(rig.finishes_within(25), "{goal:?}");
        assert!(rig.arrivals() == 1 && rig.at(slot).distance(goal) < 0.1, "{goal:?}");
    }
}

#[test]
fn a_player_is_let_through_a_lane_and_never_steps_back() {
    let rows =
        ["##############", "#........#...#", "########.....#", "########.#...#", "##############"];
    let mut rig = Rig::at_rate(drawn(&rows), 20);
    let posts = [tile(3, 1), tile(5, 1), tile(7, 1), tile(8, 1), tile(9, 2)];
    let idlers = posts.map(|post| rig.add(post, STOUT));
    let player = rig.walker(tile(1, 1), tile(12, 2), BodyDef { radius: 13.0, ..PLAYER });
    for _ in 0..60 * rig.rate {
        let x = rig.at(player).x;
        rig.step();
        assert!(rig.at(player).x > x - 8.0);
    }
    assert_eq!((rig.at(player), idlers.map(|slot| rig.at(slot))), (tile(12, 2), posts));
}

/// Three stand in a dead end, and a fourth wants its far end.
fn dead_end() -> Rig {
    let rows = ["############", "#...########", "#..........#", "#...########", "############"];
    let mut rig = Rig::at_rate(drawn(&rows), 20);
    for x in [6, 7, 9] {
        rig.add(tile(x, 2), STOUT);
    }
    rig.walker(tile(1, 2), tile(10, 2), STOUT);
    rig
}

#[test]
fn those_who_made_room_get_back_to_their_posts() {
    let mut rig = dead_end();
    rig.run(90.0);
    for (&slot, x) in rig.bodies.iter().zip([6, 7, 9, 10]) {
        assert!(rig.at(slot).distance(tile(x, 2)) < 1.0, "{x}: {:?}", rig.at(slot));
    }
    assert!(rig.stays_still(2.0));
}

#[test]
fn a_joint_plan_goes_on_the_same_after_a_save() {
    let (mut straight, mut reloaded) = (dead_end(), dead_end());
    for _ in 0..900 {
        reloaded.reload();
        straight.step();
        reloaded.step();
    }
    assert_eq!(straight.saved(), reloaded.saved());
}

#[test]
fn a_walk_with_no_way_past_ends() {
    let mut rig = Rig::at_rate(drawn(&["########", "#......#", "########"]), 10);
    rig.walker(tile(1, 1), tile(6, 1), STOUT);
    rig.walker(tile(6, 1), tile(1, 1), STOUT);
    assert!(rig.finishes_within(600));
    assert!(rig.count(|event| matches!(event, MotionEvent::Blocked(_))) >= 1);
}

#[test]
fn a_walk_that_is_kept_from_gaining_ends_however_often_it_plans_again() {
    let mut rig = Rig::at_rate(drawn(&["########", "#......#", "########"]), 10);
    let slot = rig.walker(tile(1, 1), tile(6, 1), NPC);
    while rig.motion.status(slot) != Status::Blocked {
        assert!(rig.tick < 150 * rig.rate);
        rig.run(1.0);
        rig.motion.nudge(slot, tile(1, 1) - rig.at(slot), &rig.nav);
        rig.motion.repath(slot);
    }
    assert!(rig.tick > 60 * rig.rate);
}

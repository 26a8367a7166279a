//! Bodies that cannot pass each other get through by joint plans, at any tick rate.

use super::rig::{NPC, Rig, drawn, room, tile};
use super::scenes::{Luck, lanes};
use crate::motion::{BodyDef, MotionEvent};

const STOUT: BodyDef = BodyDef { radius: 13.0, ..NPC };

/// Bodies of mixed sizes and speeds, with their starts and goals in lanes one tile wide.
fn maze(seed: u64, rate: u32) -> Rig {
    let mut luck = Luck::new(seed);
    let mut floor = lanes(&mut luck, 15);
    let mut rig = Rig::at_rate(room(15, 15, |x, y| !floor.contains(&(x, y))), rate);
    floor.sort_unstable();
    floor.dedup();
    let mut goals = floor.clone();
    for _ in 0..12 {
        let ((x, y), (to_x, to_y)) = (luck.take(&mut floor), luck.take(&mut goals));
        let (radius, speed) =
            (luck.pick(&[6.0, 8.0, 10.0, 13.0]), luck.pick(&[70.0, 100.0, 145.0]));
        rig.walker(tile(x, y), tile(to_x, to_y), BodyDef { radius, speed, ..NPC });
    }
    rig
}

#[test]
fn everybody_gets_through_generated_mazes() {
    for (seed, rate) in (1..=12).zip([5, 10, 14, 30].into_iter().cycle()) {
        let mut rig = maze(seed, rate);
        assert!(rig.finishes_within(300 * rate), "seed {seed}");
        assert_eq!(rig.arrivals(), 12, "seed {seed}");
    }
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

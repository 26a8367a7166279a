//! A clone of `Motion` is a checkpoint: it goes on bit for bit on a map rolled back with it.

use super::chaos::Chaos;
use super::rig::{NPC, Rig, room, tile};
use super::scenes::Luck;
use crate::map::Cell;
use crate::motion::{MoveMode, Order};

/// Runs `detour`, and then puts everything back.
fn roll_back_after(rig: &mut Rig, detour: impl FnOnce(&mut Rig)) {
    let (motion, edits, bodies) = (rig.motion.clone(), rig.nav.edits(), rig.bodies.clone());
    let (tick, events) = (rig.tick, rig.events.len());
    detour(rig);
    rig.nav.roll_back(&edits);
    rig.motion = motion;
    rig.bodies = bodies;
    rig.tick = tick;
    rig.events.truncate(events);
}

#[test]
fn whatever_a_game_does_before_a_rollback_leaves_no_trace() {
    for seed in 1..=4 {
        let [(mut first, mut straight), (mut second, mut rolled)] =
            [(); 2].map(|()| Chaos::new(seed, 16, true));
        let (mut other, _) = Chaos::new(seed + 100, 1, true);
        let mut luck = Luck::new(seed);
        for tick in 0..250 {
            first.meddle(&mut straight);
            second.meddle(&mut rolled);
            if luck.below(4) == 0 {
                roll_back_after(&mut rolled, |rig| {
                    // The straight run's next edit gets the same revision number as this one.
                    rig.set_tile(Cell::new(luck.below(16), luck.below(16)), '#');
                    for _ in 0..luck.below(12) {
                        other.meddle(rig);
                        rig.step();
                    }
                });
            }
            straight.step();
            rolled.step();
            assert_eq!(straight.saved(), rolled.saved(), "seed {seed}, tick {tick}");
        }
        assert_eq!(straight.events, rolled.events, "seed {seed}");
    }
}

#[test]
fn platforms_that_were_edited_before_a_rollback_are_whole_again() {
    let [mut straight, mut rolled] = [(); 2].map(|()| {
        let mut rig = Rig::with_gravity(room(14, 8, |x, y| y == 4 && x < 11), 60, Some(700.0));
        for x in [2, 5, 8] {
            let slot = rig.add(tile(x, 1), NPC);
            rig.motion.set_order(slot, Order::Pace { speed: 100.0 });
        }
        let bat = rig.add_as(tile(12, 1), NPC, MoveMode::TopDown);
        rig.send(bat, tile(2, 6));
        rig
    });
    for tick in 0..300 {
        if tick % 20 == 0 {
            roll_back_after(&mut rolled, |rig| {
                rig.set_tile(Cell::new(2 + tick / 40, 4), '.');
                rig.run(0.7);
            });
        }
        straight.step();
        rolled.step();
    }
    assert_eq!(straight.saved(), rolled.saved());
}

//! Proves that no cache changes a result, and that a damaged state is refused or harmless.

use super::chaos::{Chaos, assert_resumes_exactly};
use super::level::{Layout, Level};
use super::rig::{NPC, Rig, open_room, tile};
use super::scenes::{Luck, counterflow};
use crate::math::Vec2;
use crate::motion::{Motion, Order, Slot};

#[test]
fn whatever_a_game_does_it_resumes_bit_for_bit_from_every_tick() {
    (1..=4).for_each(|seed| assert_resumes_exactly(seed, 16, 300, 1));
}

#[test]
fn a_crowd_at_a_door_resumes_bit_for_bit() {
    let [mut straight, mut resumed] = [(); 2].map(|()| counterflow(1, (1, 1), 2, 8.0));
    for _ in 0..250 {
        resumed.reload();
        straight.step();
        resumed.step();
    }
    assert_eq!(straight.saved(), resumed.saved());
}

#[test]
fn a_long_search_for_a_joint_plan_is_spread_over_ticks_and_goes_on_the_same_after_a_save() {
    let jam = || {
        let mut level = Level::new(1, Layout::Maze, 15, 240, 1);
        for _ in 0..level.floor.len() / 4 {
            let definition = level.definition();
            let (slot, goal) = (level.add(definition), level.goal());
            level.rig.send(slot, goal);
        }
        level.rig
    };
    let (mut straight, mut resumed, mut searching) = (jam(), jam(), 0);
    while searching < 12 {
        if resumed.motion.top_down.joint_plans().is_searching() {
            resumed.reload();
            searching += 1;
        }
        straight.step();
        resumed.step();
        assert!(straight.tick < 240 * 40, "no search was long");
    }
    straight.run(1.0);
    resumed.run(1.0);
    assert_eq!(straight.saved(), resumed.saved());
}

#[test]
fn nearby_is_exact_at_every_moment() {
    let (mut chaos, mut rig) = Chaos::new(2, 30, true);
    for tick in 0..200 {
        chaos.meddle(&mut rig);
        let (at, range) = (rig.at(rig.bodies[0]), (tick % 20 * 15) as f32);
        let mut found = Vec::new();
        rig.motion.nearby(at, range, |slot, _| found.push(slot));
        let is_near = |&slot: &Slot| rig.at(slot).distance_squared(at) <= range * range;
        let mut expected: Vec<Slot> = rig.bodies.iter().copied().filter(is_near).collect();
        found.sort();
        expected.sort();
        assert_eq!(found, expected, "tick {tick}");
        rig.step();
    }
}

#[test]
fn the_checksum_covers_places_facings_and_orders() {
    let mut rig = Rig::new(open_room(8, 8));
    let slot = rig.add(tile(2, 2), NPC);
    let mut sums = vec![rig.motion.checksum()];
    rig.motion.set_facing(slot, Vec2::new(1.0, 0.0));
    sums.push(rig.motion.checksum());
    rig.motion.teleport(slot, tile(3, 3), &rig.nav);
    sums.push(rig.motion.checksum());
    rig.motion.set_order(slot, Order::Drive { speed: 1.0 });
    sums.push(rig.motion.checksum());
    sums.sort_unstable();
    sums.dedup();
    assert_eq!(sums.len(), 4);
}

#[test]
fn a_damaged_state_is_refused_or_runs_without_a_panic() {
    let (mut chaos, mut rig) = Chaos::new(1, 8, true);
    for _ in 0..200 {
        chaos.meddle(&mut rig);
        rig.step();
    }
    let (sound, mut luck, mut refused) = (rig.saved(), Luck::new(1), 0);
    for _ in 0..300 {
        let (mut bytes, mut nav) = (sound.clone(), rig.nav.clone());
        bytes[luck.below(sound.len().min(2000) as i32) as usize] = luck.below(256) as u8;
        let loaded = postcard::from_bytes::<Motion>(&bytes).ok();
        let Some(mut motion) = loaded.and_then(|mut it| it.restore(&mut nav).ok().map(|()| it))
        else {
            refused += 1;
            continue;
        };
        for _ in 0..8 {
            motion.plan(&mut nav);
            motion.steer(&mut nav);
            motion.collide(&nav);
        }
    }
    assert!(refused > 50, "only {refused} were refused");
}

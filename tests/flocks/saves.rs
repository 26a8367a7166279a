//! A flock resumes bit for bit, and outlasts an edit to the map.

use super::*;

fn siege() -> Scene {
    Scene::new(28, 10, CLEVER)
        .split(&[(9, '.'), (4, '%')])
        .npc("sapper", (7, 4), SAPPER)
        .npc("chief", (5, 12), "flock = 'pack'\nhealth = 300\ncapabilities = ['ranged']")
        .npc("bystander", (11, 9), "")
        .input(9.0, "do = 'damage'\nwho = 'chief'\namount = 300")
}

#[test]
fn a_siege_goes_on_bit_for_bit_from_a_save_at_any_stage() {
    let scenario = siege().scenario().unwrap();
    let [mut whole, mut resumed] = [(); 2].map(|()| Simulation::new(&scenario).unwrap());
    for tick in 0..840 {
        if tick % 53 == 0 {
            let (sim, notes) = Simulation::resume(&scenario, &resumed.save().unwrap()).unwrap();
            assert_eq!(notes, [""; 0]);
            resumed = sim;
        }
        whole.step(&[]).unwrap();
        resumed.step(&[]).unwrap();
        assert_eq!(whole.checksum(), resumed.checksum(), "at tick {tick}");
    }
    assert_eq!(whole.full_checksum().unwrap(), resumed.full_checksum().unwrap());
}

#[test]
fn after_the_map_is_edited_it_keeps_its_leader_and_plans_afresh() {
    let scene = Scene::new(28, 8, HUNTS);
    let save = scene.clone().split(&[(9, '.')]).play(2.0).sim.save().unwrap();
    let (sim, notes) =
        Simulation::resume(&scene.split(&[(3, '.')]).scenario().unwrap(), &save).unwrap();
    let mut run = Run { sim, events: Vec::new(), crossings: Vec::new() };
    run.until(16.0).assert_all_reached_the_player();
    assert_eq!((notes.len(), run.ticks("leader_elected").len()), (1, 0));
}

#[test]
fn a_rollback_undoes_what_stragglers_and_prisoners_added_to_shared_plans() {
    let scene = Scene::new(28, 8, HUNTS).block(1..12, 3..4).block(1..5, 15..16).block(4..5, 16..18);
    let scene = scene.npc("prisoner", (1, 17), "flock = 'pack'");
    let scene = scene.input(1.0, "do = 'teleport'\nwho = 'wolf_1'\nto = { tile = [1, 1] }");
    let (mut straight, mut rolled) = (scene.start().sim, scene.start().sim);
    for tick in 0..150 {
        let checkpoint = rolled.checkpoint().unwrap();
        (0..3).for_each(|_| rolled.step(&[]).map(drop).unwrap());
        rolled.restore(&checkpoint).unwrap();
        let sums = [&straight, &rolled].map(|sim| sim.full_checksum().unwrap());
        assert_eq!(sums[0], sums[1], "at tick {tick}");
        straight.step(&[]).unwrap();
        rolled.step(&[]).unwrap();
    }
}

#[test]
fn a_resumed_flock_goes_alike_after_rough_ground_has_come_and_gone() {
    for pack in PACKS {
        let scene = Scene::of(28, pack, HUNTS)
            .split(&[(3, '.')])
            .input(0.0, "do = 'set_tile'\nat = { tile = [1, 1] }\ntile = { pace = 0.5 }")
            .input(0.2, "do = 'set_tile'\nat = { tile = [1, 1] }\ntile = '.'");
        let mut whole = scene.play(0.5).sim;
        let (mut resumed, _) =
            Simulation::resume(whole.scenario(), &whole.save().unwrap()).unwrap();
        for tick in 0..8 * pack.tick_rate {
            whole.step(&[]).unwrap();
            resumed.step(&[]).unwrap();
            assert_eq!(whole.checksum(), resumed.checksum(), "at tick {tick}");
        }
    }
}

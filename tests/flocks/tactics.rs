//! Flanking, gathering at chokepoints and surrounding, and that they pay against a defender.

use super::*;

#[test]
fn a_clever_flock_splits_evenly_over_two_doors_and_a_plain_one_does_not() {
    let doors = [(8, '.'), (15, '.')];
    let run = Scene::new(28, 16, CLEVER).split(&doors).play(14.0);
    assert_eq!([8, 15].map(|row| run.crossed_in(row).len()), [8, 8]);
    assert_eq!(Scene::new(28, 16, HUNTS).split(&doors).play(14.0).crossed_in(8).len(), 16);
}

#[test]
fn a_flock_that_stops_being_clever_comes_together() {
    let scene = Scene::new(28, 8, CLEVER).split(&[(8, '.'), (15, '.')]);
    let run = scene.input(0.2, "do = 'set'\nwho = 'pack'\nparams = { clever = false }").play(10.0);
    assert_eq!(run.crossed_in(8).len(), 8);
}

#[test]
fn its_rings_leave_a_nearby_doorway_clear() {
    let scene = Scene::new(24, 24, HUNTS).and("radius = 12").split(&[(9, '.')]);
    assert!(scene.play(25.0).wolves().iter().all(|at| at.x > centre(WALL, 9).x + 16.0));
}

#[test]
fn it_goes_round_both_sides_of_a_building() {
    let run = Scene::new(28, 12, CLEVER).block(13..19, 6..13).play(8.0);
    let north = run.crossings.iter().filter(|(_, row)| *row < 9).count();
    assert_eq!((north, run.crossings.len()), (6, 12));
}

#[test]
fn the_party_with_the_shorter_way_waits_for_the_other() {
    let run = Scene::new(28, 12, CLEVER).split(&[(9, '.'), (1, '.')]).play(12.0);
    // At 100 px/s, the far door is 2.2 s from the player, and 1.1 s more than the near one.
    let (near, far) = (run.crossed_in(9)[0], run.crossed_in(1)[0]);
    assert!(near > far, "the near party went in at tick {near}, and the far one at {far}");
}

#[test]
fn it_gathers_out_of_sight_before_it_rushes_a_doorway() {
    let scene = Scene::new(28, 8, HUNTS).split(&[(9, '.')]);
    let mut run = scene.npc("slow", (1, 1), "flock = 'pack'\ncount = 4").start();
    while run.ticks("rushed").is_empty() && run.sim.time() < 10.0 {
        run.step(&[]);
    }
    assert_eq!(run.crossings, []);
    assert!(run.at("slow_1").distance(centre(WALL, 9)) < 260.0);
    assert!(run.wolves().iter().all(|at| (at.y - centre(0, 9).y).abs() > 16.0));
    run.until(16.0).assert_all_reached_the_player();
}

#[test]
fn it_surrounds_the_target_strikes_and_comes_to_rest() {
    let mut run = Scene::new(20, 14, HUNTS).play(11.0);
    let (player, ring) = (run.at("player"), run.wolves());
    for side in [0.0, 90.0, 180.0, 270.0].map(Vec2::from_degrees) {
        assert!(ring.iter().any(|at| at.distance(player + side * 20.0) < 16.0), "none at {side:?}");
    }
    assert!(run.sim.body("player").unwrap().health < 1e6);
    assert_eq!(run.until(12.0).wolves(), ring);
    assert_eq!(run.states("pack"), ["travel", "engage"]);
}

#[test]
fn it_keeps_after_a_target_that_moves() {
    let scene = Scene::new(28, 10, CLEVER).split(&[(3, '.'), (15, '.')]);
    let run = scene.input(5.0, "do = 'walk_to'\nto = { tile = [3, 16] }").play(25.0);
    run.assert_all_reached_the_player();
}

#[test]
fn a_flock_reaches_the_defender_at_least_twice_as_often_as_lone_chasers() {
    let wins = |file: &str| {
        let scenario = Scenario::load(format!("examples/doorway/{file}.toml")).unwrap();
        let is_won = |seed: &u64| {
            let mut sim = Simulation::new(&scenario.clone().with_seed(*seed)).unwrap();
            (0..900).any(|_| {
                sim.step(&[]).unwrap();
                sim.events().iter().any(|event| event.name == "reached")
            })
        };
        (1..=8).filter(is_won).count()
    };
    let (flock, chasers) = (wins("flock"), wins("chasers"));
    assert!(flock >= 2 * chasers.max(1), "{flock} against {chasers}");
}

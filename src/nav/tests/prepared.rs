//! What a simulation builds as it loads, no tick builds again.

use crate::nav::upkeep;
use crate::{BodySpec, Input, Place, Scenario, ScenarioBuilder, Simulation, Vec2};

/// The entries of tables that are built, and the checksum, when a body comes and sets off. They are
/// the same after a save.
fn arrival(scenario: ScenarioBuilder, spawn: &[Input]) -> (usize, u64) {
    let scenario = scenario.script("inert", "return { states = { only = {} } }").build().unwrap();
    let sim = Simulation::new(&scenario).unwrap();
    let resumed = Simulation::resume(&scenario, &sim.save().unwrap()).unwrap().0;
    let outcome = walk(sim, spawn);
    assert_eq!(walk(resumed, spawn), outcome);
    outcome
}

fn walk(mut sim: Simulation, spawn: &[Input]) -> (usize, u64) {
    let to = Place::from(Vec2::new(4000.0, 1200.0));
    let built = upkeep::during(|| {
        sim.step(spawn).unwrap();
        sim.step(&[Input::WalkTo { who: "late".into(), to }]).unwrap();
        (0..30).for_each(|_| sim.step(&[]).unwrap());
    });
    assert!(sim.body("late").unwrap().position.distance(Vec2::new(208.0, 208.0)) > 20.0);
    (built, sim.checksum())
}

#[test]
fn a_body_that_is_prepared_for_or_in_the_timeline_builds_nothing_and_moves_the_same() {
    let row = |y| if y % 6 == 2 { "....######" } else { ".........." }.repeat(14) + "\n";
    let level = Scenario::builder().rows(&String::from_iter((0..140).map(row)));
    let body = BodySpec::npc(Vec2::new(208.0, 208.0)).id("late").behaviour("inert");
    for (level, body) in [
        (level.clone(), BodySpec { radius: 24.0, ..body.clone() }),
        (level.gravity(900.0), BodySpec { jump_height: 100.0, speed: 300.0, ..body }),
    ] {
        let spawn = Input::Spawn { npc: Box::new(body.clone()) };
        let (built, checksum) = arrival(level.clone(), std::slice::from_ref(&spawn));
        assert!(built > 1000);
        assert_eq!(arrival(level.clone().input(0.0, spawn.clone()), &[]), (0, checksum));
        assert_eq!(arrival(level.prepare(&body), &[spawn]), (0, checksum));
    }
}

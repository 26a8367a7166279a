//! An input that names a body by its handle replays exactly, and means that body on edited scripts.

use npcsim::replay::{Recorder, Recording, Step};
use npcsim::{BodyId, BodySpec, Input, Simulation, Who};

use crate::support::*;

fn hurt(who: impl Into<Who>, amount: f64) -> Input {
    Input::Damage { who: who.into(), amount, data: npcsim::Value::Nil }
}

fn spawn(id: &str) -> Input {
    Input::Spawn { npc: Box::new(BodySpec::npc("c").id(id)) }
}

/// The cat is the fourth body, the dog the fifth, and there is no sixth.
fn steps() -> Vec<Vec<Input>> {
    let [cat, dog, nobody] = [4, 5, 6].map(BodyId::from_bits);
    let mut steps = vec![Vec::new(); 10];
    steps.push(vec![spawn("cat")]);
    steps.push(vec![hurt(cat, 1.0), spawn("dog"), hurt(dog, 2.0), hurt(nobody, 4.0)]);
    steps.push(vec![hurt(dog, 8.0)]);
    steps
}

fn record_steps() -> Recording {
    let (mut sim, mut bytes) = (yard(CLERK), Vec::new());
    let mut recorder = Recorder::new(&mut bytes, &sim).unwrap();
    steps().iter().for_each(|inputs| recorder.step(&mut sim, inputs).unwrap());
    recorder.finish(&sim).unwrap();
    open(&bytes)
}

fn health(sim: &Simulation) -> [f64; 2] {
    ["cat", "dog"].map(|id| sim.body(id).unwrap().health)
}

#[test]
fn handles_replay_exactly() {
    let (mut playback, mut sim) = (record_steps().play().unwrap(), yard(CLERK));
    for inputs in steps() {
        sim.step(&inputs).unwrap();
        assert_eq!(playback.step().unwrap(), Step::Matched);
        assert_eq!(playback.simulation().events(), sim.events());
    }
    assert_eq!(health(&sim), [99.0, 90.0]);
}

#[test]
fn handles_mean_the_same_bodies_when_an_edit_spawns_others_first() {
    let edit = "if npc.memory.thoughts == 1 then world:spawn({ at = 'b', id = 'extra' }) end";
    let recording = record_steps();
    let mut sim = recording.begin(yard(&clerk_with(edit)).scenario()).unwrap();
    recording.inputs().for_each(|inputs| sim.step(&inputs.unwrap()).unwrap());
    assert_eq!(sim.body("dog").unwrap().handle.to_bits(), 6);
    assert_eq!((health(&sim), sim.body("extra").unwrap().health), ([99.0, 90.0], 100.0));
}

//! Any bytes are refused as a save, or resume and step.
//!
//! An input is the number of a scene and then a save without its closing hash, which is added here
//! so that damage gets past it.

#![no_main]

use std::sync::LazyLock;

use npcsim::{Scenario, Simulation};
use npcsim_fuzz::{SCENES, run, scenario, seed, shown};
use xxhash_rust::xxh3::xxh3_64;

static SCENARIOS: LazyLock<[Scenario; 2]> =
    LazyLock::new(|| SCENES.map(|toml| scenario(toml.as_bytes()).unwrap()));

fn resume(input: &[u8]) -> Option<Simulation> {
    let (scene, body) = input.split_first()?;
    let save = [body, &xxh3_64(body).to_le_bytes()].concat();
    Some(shown(Simulation::resume(SCENARIOS.get(usize::from(*scene))?, &save)).ok()?.0)
}

fn saves() -> Vec<Vec<u8>> {
    let mut inputs = Vec::new();
    for (scene, scenario) in (0..).zip(SCENARIOS.iter()) {
        let mut sim = Simulation::new(scenario).unwrap();
        for ticks in [0, 5, 40, 60] {
            (0..ticks).for_each(|_| sim.step(&[]).unwrap());
            let save = sim.save().unwrap();
            inputs.push([&[scene], &save[..save.len() - size_of::<u64>()]].concat());
        }
    }
    assert!(inputs.iter().all(|input| resume(input).is_some()), "the format of saves has changed");
    // Of another scene, so it only leads the way into the reader of format 1.
    let old = include_bytes!("../../../tests/replay/fixtures/format-1-town.save");
    inputs.push([&[0], &old[..old.len() - size_of::<u64>()]].concat());
    inputs
}

libfuzzer_sys::fuzz_target!(init: seed(saves()), |input: &[u8]| {
    _ = resume(input).map(|sim| shown(run(sim)));
});

//! Any text is refused as a scenario, or loads and steps.

#![no_main]

use npcsim::Simulation;
use npcsim_fuzz::{SCENES, run, scenario, seed, shown};

libfuzzer_sys::fuzz_target!(init: seed(SCENES), |toml: &[u8]| {
    _ = shown(scenario(toml).and_then(|scenario| run(Simulation::new(&scenario)?)));
});

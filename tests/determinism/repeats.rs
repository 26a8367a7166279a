//! Runs in this process: again, and through saves into fresh Lua states.

use npcsim::Simulation;

use crate::{CASES, Case, Run};

/// Ticks in each of the stretches that are resumed at every tick.
const STRETCH: usize = 30;

fn resumed(case: &Case, sim: &Simulation) -> Simulation {
    let (resumed, notes) = Simulation::resume(&case.scenario(), &sim.save().unwrap()).unwrap();
    assert_eq!(notes, [""; 0], "{} at tick {}", case.name, sim.tick());
    resumed
}

#[test]
fn a_second_run_resumed_at_every_tick_of_two_stretches_is_the_same() {
    for case in CASES.iter() {
        let last = case.plain.checksums.len() - 1;
        let stretches = [0, last / 3].map(|first| first..first + STRETCH);
        let mut sim = Simulation::new(&case.scenario()).unwrap();
        let mut checksums = vec![sim.checksum()];
        for tick in 0..last {
            if stretches.iter().any(|stretch| stretch.contains(&tick)) {
                sim = resumed(case, &sim);
                assert_eq!(sim.checksum(), checksums[tick], "{} at tick {tick}", case.name);
            }
            sim.step(&[]).unwrap();
            checksums.push(sim.checksum());
        }
        case.assert_matches(0, &Run { checksums, outcome: sim.full_checksum().unwrap() });
    }
}

#[test]
fn a_second_run_is_the_same_and_so_is_one_resumed_from_its_middle() {
    for case in CASES.iter() {
        let middle = case.plain.checksums.len() / 2;
        let mut sim = Simulation::new(&case.scenario()).unwrap();
        for (tick, &expected) in case.plain.checksums[..middle].iter().enumerate() {
            assert_eq!(sim.checksum(), expected, "{} at tick {tick}", case.name);
            sim.step(&[]).unwrap();
        }
        let twin = resumed(case, &sim);
        case.assert_matches(middle, &Run::to_the_end(sim));
        case.assert_matches(middle, &Run::to_the_end(twin));
    }
}

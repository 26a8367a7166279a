//! A rollback leaves no trace of the play that it undoes.

use npcsim::{Checkpoint, ErrorKind, Input, Scenario, Simulation};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{input, play, rooms, start, with_state};

/// Crowds, doors, flow fields, flocks, gravity, splitting, and scripts that keep tables.
const SCENES: [&str; 6] = [
    "tests/determinism/scenes/bustle.toml",
    "tests/determinism/scenes/dialect.toml",
    "tests/host/scenes/market.toml",
    "scenarios/siege.toml",
    "scenarios/ledges.toml",
    "scenarios/slime.toml",
];

/// An input, made from three numbers, for whoever is in the world.
fn meddle(sim: &Simulation, [kind, a, b]: [u32; 3]) -> Input {
    let bodies: Vec<_> = sim.bodies().collect();
    let (who, near) = (bodies[a as usize % bodies.len()].id, bodies[b as usize % bodies.len()]);
    let grid = sim.grid();
    let tile = format!(r#"{{"tile": [{}, {}]}}"#, a % grid.width(), b % grid.height());
    let beside = format!("[{}, {}]", near.position.x, near.position.y);
    input(&match kind % 8 {
        0 => format!(r#"{{"do": "walk_to", "who": "{who}", "to": {tile}}}"#),
        1 => format!(
            r#"{{"do": "set_tile", "at": {tile}, "tile": "{}"}}"#,
            ["#", ".", "+"][b as usize % 3]
        ),
        2 => format!(
            r#"{{"do": "spawn", "npc": {{"at": {beside}, "params": {{"hostile": true}}}}}}"#
        ),
        3 => format!(r#"{{"do": "spawn", "npc": {{"at": {beside}, "behaviour": "wanderer"}}}}"#),
        4 => format!(r#"{{"do": "noise", "at": {beside}, "range": 200}}"#),
        5 => format!(r#"{{"do": "send", "who": "{who}", "event": "hire", "data": {}}}"#, b % 2),
        6 if bodies.len() > 6 => format!(r#"{{"do": "damage", "who": "{who}", "amount": {b}}}"#),
        _ => format!(r#"{{"do": "teleport", "who": "{who}", "to": {beside}}}"#),
    })
}

/// Plays some ticks, after one input. A refusal is as good as any other outcome.
fn play_with(
    sim: &mut Simulation,
    numbers: [u32; 3],
    ticks: u32,
) -> Vec<(u64, Vec<npcsim::Event>)> {
    let first = [meddle(sim, numbers)];
    let step = |tick| {
        if let Err(error) = sim.step(if tick == 0 { &first } else { &[] }) {
            assert_eq!(error.kind(), ErrorKind::Refused, "{error}");
        }
        (sim.checksum(), sim.events().to_vec())
    };
    (0..ticks).map(step).collect()
}

fn stretch() -> impl Strategy<Value = ([u32; 3], u32)> {
    ([0..8_u32, 0..200, 0..200], 1..25_u32)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 36, rng_seed: RngSeed::Fixed(14), failure_persistence: None, ..Default::default()
    })]

    /// Before each stretch of the true run, the other run goes to any earlier checkpoint, even one
    /// from a line of play that it has left, plays something else, and comes back.
    #[test]
    fn a_run_with_rollbacks_ends_as_the_straight_run_does(
        scene in prop::sample::select(&SCENES[..]),
        plan in prop::collection::vec((stretch(), stretch(), any::<prop::sample::Index>()), 6..14),
    ) {
        let scenario = Scenario::load(scene).unwrap();
        let [mut straight, mut rolling] = [(); 2].map(|()| Simulation::new(&scenario).unwrap());
        let mut kept: Vec<(Checkpoint, u64)> = Vec::new();
        let keep = |sim: &Simulation| (sim.checkpoint().unwrap(), sim.full_checksum().unwrap());
        for ((numbers, ticks), (other_numbers, other_ticks), from) in plan {
            kept.push(keep(&rolling));
            let here = kept.len() - 1;
            let (earlier, checksum) = from.get(&kept);
            rolling.restore(earlier).unwrap();
            prop_assert_eq!(rolling.full_checksum().unwrap(), *checksum);
            play_with(&mut rolling, other_numbers, other_ticks);
            kept.push(keep(&rolling));

            rolling.restore(&kept[here].0).unwrap();
            prop_assert_eq!(rolling.events(), straight.events());
            prop_assert_eq!(rolling.grid().rows(), straight.grid().rows());
            prop_assert_eq!(play_with(&mut rolling, numbers, ticks), play_with(&mut straight, numbers, ticks));
        }
        prop_assert_eq!(rolling.full_checksum(), straight.full_checksum());
    }
}

#[test]
fn a_module_that_was_loaded_in_mid_run_is_gone_again() {
    let mut sim = Simulation::load("tests/host/scenes/market.toml").unwrap();
    let before = sim.checkpoint().unwrap();
    let hire = [input(r#"{"do": "send", "who": "trader_1", "event": "hire", "data": 0}"#)];
    let knows_wage = |sim: &Simulation| sim.world_memory().get("wage").is_some();
    play(&mut sim, &hire, 10);
    assert!(knows_wage(&sim));
    sim.restore(&before).unwrap();
    play(&mut sim, &[], 10);
    assert!(!knows_wage(&sim));
    play(&mut sim, &hire, 10);
    assert!(knows_wage(&sim));
}

#[test]
fn a_rollback_revives_a_run_that_an_error_stopped() {
    let mut sim =
        start(with_state("on = { poke = function(npc) npc.memory.x = 1 error('ouch') end }"));
    let (before, checksum) = (sim.checkpoint().unwrap(), sim.full_checksum());
    sim.step(&[input(r#"{"do": "send", "who": "n", "event": "poke"}"#)]).unwrap_err();
    sim.restore(&before).unwrap();
    assert_eq!((sim.is_stopped(), sim.full_checksum()), (false, checksum));
    play(&mut sim, &[], 5);
}

#[test]
fn a_checkpoint_of_another_simulation_is_refused() {
    let (one, mut other) = (start(rooms()), start(rooms()));
    play(&mut other, &[], 3);
    assert_eq!(other.restore(&one.checkpoint().unwrap()).unwrap_err().kind(), ErrorKind::Refused);
    assert_eq!((other.tick(), other.is_stopped()), (3, false));
}

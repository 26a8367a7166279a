//! Is a flock smarter than the same bodies alone? Counts the seeds on which attackers reach a
//! defender who can fire on one doorway: `cargo run --release --example doorway`.

use npcsim::{Input, Place, Result, Scenario, Simulation, Value, Who};

const SEEDS: u64 = 100;

/// Whether an attacker gets to the defender. `changes` are made on the first tick.
fn is_reached(scenario: &Scenario, changes: &[Input]) -> Result<bool> {
    let mut sim = Simulation::new(scenario)?;
    sim.step(changes)?;
    while Some(sim.tick()) < scenario.ticks() && sim.bodies().len() > 1 {
        sim.step(&[])?;
        if sim.events().iter().any(|event| event.name == "reached") {
            return Ok(true);
        }
    }
    Ok(false)
}

fn count(file: &str, changes: &[Input]) -> Result<u64> {
    let scenario =
        Scenario::load(format!("{}/examples/doorway/{file}", env!("CARGO_MANIFEST_DIR")))?;
    let trial = |seed| is_reached(&scenario.clone().with_seed(seed), changes).map(u64::from);
    (1..=SEEDS).map(trial).sum()
}

fn main() -> Result<()> {
    let params = [("clever", Value::Bool(false))].into_iter().collect();
    let simple = Input::Set { who: Who::Id("band".into()), params };
    let wall_up = Input::SetTile { at: Place::Named("s".into()), tile: "#".into() };
    println!("Seeds out of {SEEDS} on which the defender is reached\n");
    println!("{:<16}{:>12}{:>12}", "attackers", "two doors", "one door");
    for (name, file, mut changes) in [
        ("lone chasers", "chasers.toml", vec![]),
        ("flock", "flock.toml", vec![simple]),
        ("clever flock", "flock.toml", vec![]),
    ] {
        let two_doors = count(file, &changes)?;
        changes.push(wall_up.clone());
        println!("{name:<16}{two_doors:>12}{:>12}", count(file, &changes)?);
    }
    Ok(())
}

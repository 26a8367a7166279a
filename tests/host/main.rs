//! The Rust API, as a game uses it.

mod bodies;
mod errors;
mod events;
mod game;
mod inputs;
mod questions;
mod rollback;
mod session;

use npcsim::{BodySpec, Event, Input, Scenario, ScenarioBuilder, Simulation, Vec2};

/// Two rooms, joined by a shut door and by a gap in the bottom row.
const ROOMS: &str = "
############
#P...#....b#
#....+.....#
#.a..#.....#
#..........#
############";

fn centre(column: i32, row: i32) -> Vec2 {
    Vec2::new(column as f32 * 32.0 + 16.0, row as f32 * 32.0 + 16.0)
}

fn rooms() -> ScenarioBuilder {
    Scenario::builder().rows(ROOMS).player(BodySpec::player("P"))
}

/// The rooms, with an NPC `n` at `a` whose only state has these keys.
fn with_state(keys: &str) -> ScenarioBuilder {
    let script = format!("return {{ states = {{ only = {{ {keys} }} }} }}");
    rooms().script("probe", script).npc(BodySpec::npc("a").id("n").behaviour("probe"))
}

fn start(scenario: ScenarioBuilder) -> Simulation {
    Simulation::new(&scenario.build().unwrap()).unwrap()
}

/// The events of some ticks, of which the first gets the inputs.
fn play(sim: &mut Simulation, inputs: &[Input], ticks: u32) -> Vec<Event> {
    let step = |tick| {
        sim.step(if tick == 0 { inputs } else { &[] }).unwrap();
        sim.events().to_vec()
    };
    (0..ticks).flat_map(step).collect()
}

/// An input, from the JSON that a host would send.
fn input(json: &str) -> Input {
    serde_json::from_str(json).unwrap()
}

//! Times 1,000 bodies that are not solid, spawned and gone each second at 3,000 px/s, beside as many
//! roamers. It exits with 1 if they cost more than roamers that come and go, or miss a target.

use std::process::ExitCode;
use std::time::Instant;

use npcsim::{BodySpec, Input, Result, Scenario, Simulation, Sources, Vec2};

const RUNS: usize = 5;
const RATE: u32 = 60;
const SECONDS: u32 = 10;
/// Spawned each second. Each stays for a second, so this many are there at once.
const BODIES: u32 = 1000;
/// The room is as long as an arrow flies, in tiles, and arrows fly along its rows.
const COLUMNS: usize = 100;
const ROWS: u32 = 40;

const ARROW: &str =
    "return { states = { flying = { enter = function(npc) npc:move(npc.angle) end } } }";

fn main() -> Result<ExitCode> {
    let row = |number: u32| 16.0 + 32.0 * (number * 7 % ROWS) as f32;
    let arrow = |number| {
        let mut arrow = BodySpec::npc([16.0, row(number)]).behaviour("arrow");
        (arrow.solid, arrow.radius, arrow.speed) = (false, 1.0, 3000.0);
        arrow.facing = Vec2::new(1.0, 0.0);
        arrow
    };
    let roamer = |number| {
        BodySpec::npc([16.0 + 32.0 * (number * 37 % 97) as f32, row(number)]).param("roam", true)
    };
    let (arrows, hits) = microseconds(&arrow, true)?;
    let (passing, staying) = (microseconds(&roamer, true)?.0, microseconds(&roamer, false)?.0);
    println!("| 1,000 bodies | µs a tick | arrows against them |\n|---|---|---|");
    for (name, cost) in [
        ("arrows, spawned and gone each second", arrows),
        ("roamers, spawned and gone each second", passing),
        ("roamers that stay", staying),
    ] {
        println!("| {name} | {cost:.0} | {:.2} |", arrows / cost);
    }
    println!("\n{hits} of {} arrows hit their target", SECONDS * BODIES);
    let is_met = arrows < passing && hits == SECONDS * BODIES;
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// An open room, with a target that stands in each row.
fn scenario() -> Result<Scenario> {
    let mut toml = format!("map.rows = {:?}\n", vec![".".repeat(COLUMNS); ROWS as usize]);
    for row in 0..ROWS {
        let tile = [40 + row * 11 % 50, row];
        toml += &format!("[[npc]]\nid = 'target{row}'\nat = {{ tile = {tile:?} }}\n");
    }
    Scenario::from_sources(Sources::new().with("s.toml", toml).with("arrow.lua", ARROW), "s.toml")
}

/// The mean tick after the first second, each tick being the least of several runs, and how often a
/// target was bumped in that time.
fn microseconds(body: &dyn Fn(u32) -> BodySpec, are_replaced: bool) -> Result<(f64, u32)> {
    let numbers = |tick: u32| tick * BODIES / RATE..(tick + 1) * BODIES / RATE;
    let id = |number: u32| format!("b{number}");
    let inputs = |tick: u32| {
        let spawn = |number| Input::Spawn { npc: Box::new(body(number).id(id(number))) };
        let despawn = |number| Input::Despawn { who: id(number).as_str().into() };
        match tick.checked_sub(RATE) {
            None => numbers(tick).map(spawn).collect(),
            Some(_) if !are_replaced => Vec::new(),
            Some(born) => numbers(born).map(despawn).chain(numbers(tick).map(spawn)).collect(),
        }
    };
    let (mut least, mut hits) = (vec![f64::INFINITY; (SECONDS * RATE) as usize], 0);
    for _ in 0..RUNS {
        let mut sim = Simulation::new(&scenario()?)?;
        (0..RATE).try_for_each(|tick| sim.step(&inputs(tick)))?;
        hits = 0;
        for (least, tick) in least.iter_mut().zip(RATE..) {
            let (inputs, started) = (inputs(tick), Instant::now());
            sim.step(&inputs)?;
            *least = least.min(started.elapsed().as_secs_f64());
            let bumps = sim.events().iter().filter(|event| event.name == "bumped");
            hits += bumps.filter(|event| event.who.starts_with("target")).count() as u32;
        }
    }
    Ok((least.iter().sum::<f64>() * 1e6 / least.len() as f64, hits))
}

//! Times the side view: the survey of a large level, its repair, and a crowd of chasing jumpers.
//!
//! Each figure is the least of several runs, since noise only ever adds. It exits with 1 if one
//! misses its target. `speed` has the walkers that only fall and pace.

use std::fmt::Write;
use std::process::ExitCode;
use std::time::Instant;

use npcsim::{Input, Result, Scenario, Simulation, Sources, Vec2};
use npcsim_benches::scenes::DURATION;
use npcsim_benches::{least, yardstick};

const RUNS: usize = 3;
const WIDTH: usize = 1000;
const HEIGHT: usize = 100;
const CHASERS: usize = 10_000;
const EDITS: usize = 100;

const CHASER: &str =
    "return { states = { only = { enter = function(npc) npc:follow('player') end } } }";

/// Every third row has platforms of 12 tiles, solid and one-way by turns, with gaps of 2.
fn tile(x: usize, y: usize) -> char {
    let along = x + y / 3 * 5;
    match y {
        _ if y == HEIGHT - 1 => '#',
        _ if y == 0 || !y.is_multiple_of(3) || along % 14 >= 12 => '.',
        _ => ['#', '='][along / 14 % 2],
    }
}

/// Chasers all over the level, and a player who runs to and fro in its middle.
/// All have these keys, and so share one survey.
fn level(chasers: usize, keys: &str) -> Result<Scenario> {
    let rows =
        Vec::from_iter((0..HEIGHT).map(|y| String::from_iter((0..WIDTH).map(|x| tile(x, y)))));
    let mut toml = format!(
        "seed = 1\ngravity = 900\n[map]\nrows = '''\n{}\n'''\n\
         [player]\nat = {{ tile = [500, 50] }}\nspeed = 120\njump_height = 100\n{keys}\n\
         [[npc]]\nid = 'n'\ncount = {chasers}\nat = {{ area = [0, 0, {}, {}] }}\n\
         behaviour = 'chaser'\nspeed = 120\njump_height = 100\n{keys}\n",
        rows.join("\n"),
        WIDTH * 32,
        HEIGHT * 32,
    );
    for time in (0..DURATION).step_by(2) {
        let x = if time % 4 == 0 { 520 } else { 480 };
        _ = writeln!(toml, "[[input]]\ntime = {time}\ndo = 'walk_to'\nto = {{ tile = [{x}, 50] }}");
    }
    let sources = Sources::new().with("level.toml", toml).with("chaser.lua", CHASER);
    Scenario::from_sources(sources, "level.toml")
}

/// The milliseconds that a short path takes, which are nearly all for bringing the graph up to date.
fn ask(sim: &mut Simulation) -> f64 {
    let chaser = sim.bodies().last().expect("there is a chaser");
    let (who, to, started) = (chaser.handle, chaser.position + Vec2::new(1.0, 0.0), Instant::now());
    sim.find_path_for(who, to).expect("it can get to where it is");
    started.elapsed().as_secs_f64() * 1e3
}

/// The milliseconds from a scenario to its first path, which are nearly all for the survey.
fn start(scenario: &Scenario) -> Result<f64> {
    let started = Instant::now();
    let mut sim = Simulation::new(scenario)?;
    Ok(started.elapsed().as_secs_f64() * 1e3 + ask(&mut sim))
}

/// The mean of [`ask`], after each change of a tile of a floor.
fn repair(scenario: &Scenario) -> Result<f64> {
    let (mut sim, mut total) = (Simulation::new(scenario)?, 0.0);
    ask(&mut sim);
    for edit in 0..EDITS {
        let at = [edit * 97 % WIDTH, 3 + edit * 7 % 32 * 3];
        let input = serde_json::json!({ "do": "set_tile", "at": { "tile": at }, "tile": "." });
        let input: Input = serde_json::from_value(input).expect("it is a valid input");
        let started = Instant::now();
        sim.step(&[input])?;
        total += started.elapsed().as_secs_f64() * 1e3 + ask(&mut sim);
    }
    Ok(total / EDITS as f64)
}

/// In ns for each chaser and tick, with the survey and the first fall from mid-air.
fn chase(scenario: &Scenario) -> Result<f64> {
    let (mut sim, ticks) = (Simulation::new(scenario)?, DURATION * scenario.tick_rate());
    let started = Instant::now();
    (0..ticks).try_for_each(|_| sim.step(&[]))?;
    Ok(started.elapsed().as_secs_f64() * 1e9 / CHASERS as f64 / f64::from(ticks))
}

fn main() -> Result<ExitCode> {
    let unit = least(RUNS, || Ok(yardstick::unit()))?;
    println!("1 unit = {unit:.1} ns\n\n| measure | measured | target |\n|---|---|---|");
    let (plain, heavy) = (level(1, "")?, level(1, "acceleration = 600")?);
    let survey = |scenario| least(RUNS, || start(scenario));
    let crowd = level(CHASERS, "")?;
    let rows = [
        ("the survey of 1,000 x 100 tiles", survey(&plain)?, "ms", Some(100.0)),
        ("the same with an `acceleration`", survey(&heavy)?, "ms", Some(100.0)),
        (
            "a tick in which a tile changes, and its repair",
            least(RUNS, || repair(&plain))?,
            "ms",
            None,
        ),
        ("10,000 chasing jumpers", least(RUNS, || chase(&crowd))? / unit, "units", Some(2.0)),
    ];
    let mut missed = false;
    for (name, measured, unit, most) in rows {
        let is_over = most.is_some_and(|most| measured > most);
        let target = most.map(|most| format!("{most}{}", if is_over { ", missed" } else { "" }));
        println!("| {name} | {measured:.2} {unit} | {} |", target.unwrap_or_default());
        missed |= is_over;
    }
    Ok(if missed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

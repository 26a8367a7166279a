//! Times the worst tick of scenes whose searches could cover a whole map.
//!
//! Each tick's time is the least of several runs, since noise only ever adds. It exits with 1 if a
//! scene misses the target.

use std::process::ExitCode;
use std::time::Instant;

use npcsim::{Result, Scenario, Simulation, Sources};
use npcsim_benches::{least, yardstick};

const RUNS: usize = 3;

/// In units of 10,000 bodies.
const TARGET: f64 = 5.0;

/// After a second, it does what its param says.
const ACTOR: &str = r#"return { params = { does = "" }, states = { only = {
  enter = function(npc) npc:after(1, "go") end,
  on = { go = function(npc)
    if npc.params.does == "follow" then npc:follow("player") end
    if npc.params.does == "walk" then npc:go_to(world:get("player").position) end
    if npc.params.does == "roam" then npc:go_to(npc:random_place({ area = { 0, 0, 1e5, 1e5 } })) end
    if npc.params.does == "stretch" then npc:path("player", { stretch = true }) end
    if npc.params.does == "path" then npc:path("player") end
  end } } } }"#;

fn scenario(
    (width, height): (usize, usize),
    tile: impl Fn(usize, usize) -> char,
    toml: &str,
) -> Result<Scenario> {
    let rows = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
    let mut text = format!("{toml}\n[map]\nrows = '''");
    for (x, y) in rows {
        text.extend((x == 0).then_some('\n').into_iter().chain([tile(x, y)]));
    }
    let sources = Sources::new().with("s.toml", text + "\n'''").with("actor.lua", ACTOR);
    Scenario::from_sources(sources, "s.toml")
}

/// Rooms of 12 x 12 with doors of two tiles and some breakable walls, and a player in the far corner.
fn rooms(side: usize, seconds: u32, bodies: &str) -> Result<Scenario> {
    let tile = |x: usize, y: usize| {
        let scatter = (x / 12 * 7 + y / 12 * 13 + x / 12 * (y / 12)) % 8;
        let is_door = |along: usize| (along % 12).wrapping_sub(2 + scatter) < 2;
        match (x % 12, y % 12) {
            (0, 1..) if is_door(y) => '.',
            (1.., 0) if is_door(x) && scatter % 3 != 1 => '.',
            (0, _) | (_, 0) => ['%', '#', '#'][(x + y) % 3],
            _ => '.',
        }
    };
    let far = side / 12 * 12 - 6;
    let player = format!("[player]\nat = {{ tile = [{far}, {far}] }}\nhealth = 1e6");
    scenario((side, side), tile, &format!("duration = {seconds}\n{player}\n{bodies}"))
}

/// Platforms in every third row, and a player who runs to and fro near the top left.
fn platforms((width, height): (usize, usize), does: &str) -> Result<Scenario> {
    let tile = |x: usize, y: usize| match x + y / 3 * 5 {
        _ if y == height - 1 => '#',
        along if y == 0 || !y.is_multiple_of(3) || along % 14 >= 12 => '.',
        along => ['#', '='][along / 14 % 2],
    };
    let keys = "speed = 120\njump_height = 100";
    let mut npcs = actor([width - 20, height - 2], does);
    if does == "roam" {
        let area = format!("count = 500\nat.area = [0, 0, {}, {}]", 32 * width, 32 * height);
        npcs = format!("[[npc]]\n{area}\nbehaviour = 'actor'\nparams.does = 'roam'");
    }
    let mut toml = format!(
        "duration = 10\ngravity = 900\n[player]\nat = {{ tile = [60, 50] }}\n{keys}\n{npcs}\n{keys}\n"
    );
    for (time, x) in [(2, 70), (4, 55), (6, 70), (8, 55)] {
        toml += &format!("[[input]]\ntime = {time}\ndo = 'walk_to'\nto = {{ tile = [{x}, 50] }}\n");
    }
    scenario((width, height), tile, &toml)
}

fn actor(tile: [usize; 2], does: &str) -> String {
    format!("[[npc]]\nat.tile = {tile:?}\nbehaviour = 'actor'\nparams.does = '{does}'")
}

/// In ns.
fn worst_tick(scenario: &Scenario) -> Result<f64> {
    let ticks = scenario.ticks().unwrap_or_default();
    let mut times = vec![f64::INFINITY; ticks as usize];
    for _ in 0..RUNS {
        let mut sim = Simulation::new(scenario)?;
        for time in &mut times {
            let started = Instant::now();
            sim.step(&[])?;
            *time = time.min(started.elapsed().as_secs_f64() * 1e9);
        }
    }
    Ok(times.into_iter().fold(0.0, f64::max))
}

fn main() -> Result<ExitCode> {
    let unit = least(RUNS, || Ok(yardstick::unit()))?;
    println!("1 unit = {unit:.1} ns\n\n| scene | worst tick, ms | units |\n|---|---|---|");
    let member = "at.tile = [5, 5]\nflock = 'pack'\nspeed = 200";
    let pack = format!(
        "[[flock]]\nid = 'pack'\nparams = {{ target = 'player', clever = true }}\n\
         [[npc]]\ncount = 16\n{member}\n[[npc]]\n{member}\ncapabilities = ['breach']"
    );
    let scenes = [
        ("a flock that flanks and breaches, in rooms of 128 x 128", rooms(128, 80, &pack)?),
        ("the same in 1535 x 1535", rooms(1535, 900, &pack)?),
        (
            "a script's search across that, with `stretch`",
            rooms(1535, 2, &actor([5, 5], "stretch"))?,
        ),
        ("the same without", rooms(1535, 2, &actor([5, 5], "path"))?),
        ("a walk across platforms of 1000 x 100", platforms((1000, 100), "walk")?),
        ("a chase across them", platforms((1000, 100), "follow")?),
        ("500 who set off together for anywhere on them", platforms((1000, 100), "roam")?),
        ("a walk across platforms of 2048 x 513", platforms((2048, 513), "walk")?),
        ("a chase across them", platforms((2048, 513), "follow")?),
        ("500 who set off together for anywhere on them", platforms((2048, 513), "roam")?),
    ];
    let mut missed = false;
    for (name, scenario) in scenes {
        let worst = worst_tick(&scenario)?;
        let units = worst / unit / 10_000.0;
        let verdict = if units > TARGET { ", missed" } else { "" };
        println!("| {name} | {:.1} | {units:.1}{verdict} |", worst / 1e6);
        missed |= units > TARGET;
    }
    Ok(if missed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

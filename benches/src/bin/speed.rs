//! Times whole ticks, saves and recordings, in units of what `dodgy_2d` takes to move one body.
//!
//! Each figure is the least of several runs, since noise only ever adds. It exits with 1 if a
//! target is missed.

use std::process::ExitCode;
use std::time::Instant;

use npcsim::replay::{Recorder, Recording};
use npcsim::{Input, Result, Scenario, Simulation, Status};
use npcsim_benches::scenes::{DURATION, Scene};
use npcsim_benches::{least, yardstick};

const RUNS: usize = 5;
const TICKS: u32 = DURATION * 60;
const HOUR: u32 = 3600 * 60;
/// Ticks in which NPCs get their first plans, and walkers land.
const SETTLING: u32 = 120;

fn main() -> Result<ExitCode> {
    let mut table = Table { missed: false };
    let bytes = bytes_each()?;
    let unit = least(RUNS, || Ok(yardstick::unit()))?;
    println!("1 unit = {unit:.1} ns: dodgy_2d, for each of 10,000 roaming bodies and each tick\n");
    println!("| measure | measured | target |\n|---|---|---|");
    let roam = ticks(&mut table, unit)?;
    table.row("memory for each standard NPC", bytes, "bytes", 1024.0);
    saves(&mut table, roam)?;
    rollbacks(&mut table, unit)?;
    recordings(&mut table)?;
    Ok(if table.missed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

struct Table {
    missed: bool,
}

impl Table {
    fn row(&mut self, name: &str, measured: f64, unit: &str, most: f64) {
        let places = if measured < 20.0 { 2 } else { 0 };
        let verdict = if measured > most { ", missed" } else { "" };
        println!("| {name} | {measured:.places$} {unit} | {most}{verdict} |");
        self.missed |= measured > most;
    }
}

fn seconds<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let started = Instant::now();
    work().map(|_kept| started.elapsed().as_secs_f64())
}

/// Of one scene, in ns for each NPC and tick.
struct Cost {
    mean: f64,
    /// The mean without the first two seconds.
    settled: f64,
    worst: f64,
    /// The largest share that waited for a plan after the first two seconds.
    planning: f64,
}

fn cost(scenario: &Scenario) -> Result<Cost> {
    let ticks = scenario.ticks().unwrap_or(TICKS);
    let (mut best, mut planning) = ([f64::INFINITY; 3], 0.0_f64);
    for _ in 0..RUNS {
        let mut sim = Simulation::new(scenario)?;
        let (npcs, mut each) = (sim.bodies().len() as f64 - 1.0, Vec::new());
        for tick in 0..ticks {
            each.push(seconds(|| sim.step(&[]))? * 1e9 / npcs);
            if tick >= SETTLING && tick % 30 == 0 {
                let waiting = sim.bodies().filter(|body| body.status == Status::Planning).count();
                planning = planning.max(waiting as f64 / npcs);
            }
        }
        let mean = |each: &[f64]| each.iter().sum::<f64>() / each.len() as f64;
        let worst = each.iter().copied().fold(0.0, f64::max);
        let run = [mean(&each), mean(&each[SETTLING as usize..]), worst];
        best = std::array::from_fn(|index| best[index].min(run[index]));
    }
    let [mean, settled, worst] = best;
    Ok(Cost { mean, settled, worst, planning })
}

/// Returns the cost of a roaming NPC among 10,000.
fn ticks(table: &mut Table, unit: f64) -> Result<f64> {
    let mut crowds = Vec::new();
    for (name, scene, npcs, most) in [
        ("roam, 1,000", Scene::Roam, 1000, 1.0),
        ("roam, 10,000", Scene::Roam, 10_000, 0.4),
        ("rooms, 10,000", Scene::Rooms, 10_000, 1.0),
        ("siege, 10,000", Scene::Siege, 10_000, 1.5),
        ("roam with a Lua `update`, 10,000", Scene::Scripted, 10_000, 2.0),
        ("horde, 10,000", Scene::Horde, 10_000, 2.0),
        ("packs, 10,000", Scene::Packs, 10_000, 2.0),
        ("battle, 10,000", Scene::Battle, 10_000, 3.0),
        ("village in plain Lua, 10,000", Scene::PlainVillage, 10_000, 12.0),
        ("idle, 10,000", Scene::Idle, 10_000, 0.25),
    ] {
        let cost = cost(&scene.with(npcs)?)?;
        table.row(&format!("{name} ({:.0} ns)", cost.mean), cost.mean / unit, "units", most);
        crowds.push(cost);
    }
    let few = crowds.remove(0).mean;
    let (roam, huge) = (crowds[0].mean, cost(&Scene::Roam.with(100_000)?)?);
    table.row("roam, 100,000, against 10,000", huge.mean / roam, "times", 1.25);
    table.row("roam, 100,000, the mean tick", huge.mean / 10.0, "ms", 16.6);
    let walkers = cost(&Scene::Platforms.with(100_000)?)?;
    let against = "100,000 platform walkers against roamers";
    table.row(&format!("{against}, from mid-air"), walkers.mean / huge.mean, "times", 0.33);
    table.row(&format!("{against}, after 2 s"), walkers.settled / huge.settled, "times", 0.33);
    let flock = cost(&Scenario::load(concat!(env!("CARGO_MANIFEST_DIR"), "/scenes/flock.toml"))?)?;
    let against = "a member of a flock of 1,000 against a roamer";
    table.row(&format!("{against} among 1,000"), flock.mean / few, "times", 2.0);
    table.row(&format!("{against} among 10,000"), flock.mean / roam, "times", 2.0);
    let most = |of: fn(&Cost) -> f64| crowds.iter().map(of).fold(0.0, f64::max);
    let worst = most(|cost| cost.worst) / unit;
    table.row("the worst tick of any scene of 10,000", worst, "units", 6.0);
    table.row("NPCs waiting for a plan after 2 s", most(|cost| cost.planning) * 100.0, "%", 1.0);
    Ok(roam)
}

fn resident() -> f64 {
    memory_stats::memory_stats().map_or(f64::NAN, |stats| stats.physical_mem as f64)
}

/// How much more the process grows by for 100,000 roamers than for one on the same map. Freed
/// memory would hide growth, so this must be the first thing measured.
fn bytes_each() -> Result<f64> {
    let mut kept = Vec::new();
    let mut growth = |npcs| -> Result<f64> {
        let before = resident();
        let mut sim = Simulation::new(&Scene::Roam.on_the_map_for(100_000, npcs)?)?;
        let mut peak = resident();
        for _ in 0..DURATION {
            (0..60).try_for_each(|_| sim.step(&[]))?;
            peak = peak.max(resident());
        }
        kept.push(sim);
        Ok(peak - before)
    };
    let map = growth(1)?;
    Ok((growth(100_000)? - map) / 100_000.0)
}

fn saves(table: &mut Table, roam: f64) -> Result<()> {
    let mut sim = Simulation::new(&Scene::Roam.with(10_000)?)?;
    (0..TICKS).try_for_each(|_| sim.step(&[]))?;
    let (save, tick) = (sim.save()?, roam * 10_000.0 / 1e9);
    table.row("saving 10,000", least(RUNS, || seconds(|| sim.save()))? / tick, "ticks", 30.0);
    let resuming = least(RUNS, || seconds(|| Simulation::resume(sim.scenario(), &save)))?;
    table.row("resuming 10,000", resuming / tick, "ticks", 30.0);
    Ok(())
}

/// A checkpoint and a restore of 200 NPCs, in ns for each, with a tick and a tile's edit undone.
fn rollback_cost(room_for: usize) -> Result<f64> {
    const ROUNDS: u32 = 200;
    let mut sim = Simulation::new(&Scene::Remembering.on_the_map_for(room_for, 200)?)?;
    (0..TICKS).try_for_each(|_| sim.step(&[]))?;
    assert!(sim.memory("n_1").is_some_and(|memory| memory.get("bag").is_some()));
    let edit = [Input::SetTile { at: [80.0, 80.0].into(), tile: "+".into() }];
    least(RUNS, || {
        let mut total = 0.0;
        for _ in 0..ROUNDS {
            let started = Instant::now();
            let checkpoint = sim.checkpoint()?;
            total += started.elapsed().as_secs_f64();
            sim.step(&edit)?;
            total += seconds(|| sim.restore(&checkpoint).map(|()| drop(checkpoint)))?;
            sim.step(&[])?;
        }
        Ok(total * 1e9 / f64::from(ROUNDS * 200))
    })
}

fn rollbacks(table: &mut Table, unit: f64) -> Result<()> {
    for (map, room_for) in [("30 x 30", 200), ("1026 x 1026", 262_144)] {
        let name = format!("a checkpoint and a restore of 200 with tables in `memory`, on {map}");
        table.row(&name, rollback_cost(room_for)? / unit, "units", 15.0);
    }
    Ok(())
}

/// A recording, and the share that making it added to the run's time.
fn record(scenario: &Scenario, ticks: u32) -> Result<(Vec<u8>, f64)> {
    let (mut plain, mut recorded) = (Simulation::new(scenario)?, Simulation::new(scenario)?);
    let (mut bytes, started) = (Vec::new(), Instant::now());
    let mut recorder = Recorder::new(&mut bytes, &recorded)?;
    let (mut without, mut with) = (0.0, started.elapsed().as_secs_f64());
    // The two runs take turns, so that a change in the machine's load falls on both.
    for _ in 0..ticks / 60 {
        without += seconds(|| (0..60).try_for_each(|_| plain.step(&[])))?;
        with += seconds(|| (0..60).try_for_each(|_| recorder.step(&mut recorded, &[])))?;
    }
    with += seconds(|| recorder.finish(&recorded))?;
    Ok((bytes, with / without - 1.0))
}

fn recordings(table: &mut Table) -> Result<()> {
    // Long enough to hold keyframes in their usual proportion.
    let (_, added) = record(&Scene::Roam.with(10_000)?, 6 * TICKS)?;
    table.row("recording 10,000 for a minute adds", added * 100.0, "%", 15.0);
    let (bytes, added) = record(&Scene::Roam.with(50)?, HOUR)?;
    table.row("recording 50 for an hour adds", added * 100.0, "%", 15.0);
    table.row("the size of that recording", bytes.len() as f64 / 1e6, "MB", 10.0);
    let recording = Recording::from_bytes(bytes)?;
    let playing = seconds(|| recording.verify())?;
    // The tick before a keyframe is the slowest to reach.
    let seeking = least(RUNS, || seconds(|| recording.seek(HOUR - 1)))?;
    table.row("the slowest seek in it, against playing it", seeking / playing * 100.0, "%", 1.0);
    Ok(())
}

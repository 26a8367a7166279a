//! Times 10,000 villagers on five meters and a utility tree: their whole tick in units, and the
//! tree alone beside `bonsai-bt`.
//!
//! Each figure is the least of several runs, since noise only ever adds. It exits with 1 if a target
//! is missed.

mod peer;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use npcsim::{PhaseTimes, Result, Scenario, Simulation};
use npcsim_benches::scenes::{DURATION, Scene};
use npcsim_benches::yardstick;

const RUNS: usize = 5;
const VILLAGERS: usize = 10_000;
const TICKS: u32 = DURATION * 60;
const NEEDS: [&str; 5] = ["hunger", "rest", "fun", "company", "work"];
const MOST_UNITS: f64 = 1.5;
const TIMES_AS_FAST: f64 = 2.0;
/// The part by which the two trees' counts of needs seen to may differ, since their waits end on
/// different ticks.
const SAME_WORK: f64 = 0.03;

/// In ns for each villager and tick.
fn each(time: Duration) -> f64 {
    time.as_secs_f64() * 1e9 / VILLAGERS as f64 / f64::from(TICKS)
}

fn whole_tick(scenario: &Scenario) -> Result<f64> {
    let mut sim = Simulation::new(scenario)?;
    let started = Instant::now();
    (0..TICKS).try_for_each(|_| sim.step(&[]))?;
    Ok(each(started.elapsed()))
}

/// What the tree costs here and in the peer, which starts with the same needs and meets the same player.
fn tree_alone(scenario: &Scenario) -> Result<[f64; 2]> {
    let (mut sim, mut times) = (Simulation::new(scenario)?, PhaseTimes::default());
    let mut village = peer::Village::new(sim.bodies().filter_map(|body| {
        let meters = sim.meters(body.id.as_str()).filter(|meters| !meters.is_empty())?;
        Some((
            body.position,
            NEEDS.map(|name| meters.get(name).and_then(|it| it.as_f64()).unwrap_or(0.0)),
        ))
    }));
    let (calls_before, mut track) = (sim.stats().lua_calls, Vec::new());
    for _ in 0..TICKS {
        sim.step_timed(&[], &mut times)?;
        track.extend(sim.body("player").map(|player| player.position));
    }
    let started = Instant::now();
    track.into_iter().for_each(|player| village.step(player));
    let theirs = started.elapsed();
    // The only Lua call is the one that satisfies a need.
    let (satisfied, by_peer) = (sim.stats().lua_calls - calls_before, village.satisfied);
    let is_same = satisfied.abs_diff(by_peer) as f64 <= SAME_WORK * satisfied as f64;
    assert!(is_same, "npcsim saw to {satisfied} needs, and bonsai-bt to {by_peer}");
    Ok([times.events + times.think, theirs].map(each))
}

fn main() -> Result<ExitCode> {
    let (village, needs) = (Scene::Village.with(VILLAGERS)?, Scene::Needs.with(VILLAGERS)?);
    let mut least = [f64::INFINITY; 4];
    for _ in 0..RUNS {
        let [ours, theirs] = tree_alone(&needs)?;
        let run = [yardstick::unit(), whole_tick(&village)?, ours, theirs];
        least = std::array::from_fn(|index| least[index].min(run[index]));
    }
    let [unit, whole, ours, theirs] = least;
    let (units, times) = (whole / unit, theirs / ours);
    println!("For each of {VILLAGERS} villagers and each tick; 1 unit = {unit:.1} ns\n");
    println!("| measure | measured | target |\n|---|---|---|");
    println!("| the whole tick ({whole:.0} ns) | {units:.2} units | {MOST_UNITS} |");
    let against = format!("the tree ({ours:.1} ns) against bonsai-bt ({theirs:.1} ns)");
    println!("| {against} | {times:.1} times as fast | {TIMES_AS_FAST} |");
    let is_met = units <= MOST_UNITS && times >= TIMES_AS_FAST;
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

//! Times the movement phase of a roaming crowd beside `dodgy_2d`, in the same run.
//!
//! Each figure is the least of several runs, taken in turn, since noise only ever adds. It exits
//! with 1 if movement is not at least twice as fast.

use std::process::ExitCode;

use npcsim::{PhaseTimes, Result, Scenario, Simulation};
use npcsim_benches::scenes::{DURATION, Scene};
use npcsim_benches::yardstick;

const RUNS: usize = 5;
const TICKS: u32 = DURATION * 60;
const TARGET: f64 = 2.0;

/// Planning, steering and collision, in ns for each body and tick.
fn movement(scenario: &Scenario, bodies: usize) -> Result<f64> {
    let (mut sim, mut times) = (Simulation::new(scenario)?, PhaseTimes::default());
    (0..TICKS).try_for_each(|_| sim.step_timed(&[], &mut times))?;
    let total = times.plan + times.steer + times.collide;
    Ok(total.as_secs_f64() * 1e9 / bodies as f64 / f64::from(TICKS))
}

fn main() -> Result<ExitCode> {
    println!("ns for each roaming body and tick\n");
    println!("| bodies | npcsim | dodgy_2d | times as fast |\n|---|---|---|---|");
    let mut missed = false;
    for bodies in [1000, 10_000] {
        let scenario = Scene::Roam.with(bodies)?;
        let (mut ours, mut theirs) = (f64::INFINITY, f64::INFINITY);
        for _ in 0..RUNS {
            ours = ours.min(movement(&scenario, bodies)?);
            theirs = theirs.min(yardstick::nanoseconds_each(bodies, TICKS));
        }
        println!("| {bodies} | {ours:.1} | {theirs:.1} | {:.1} |", theirs / ours);
        missed |= theirs / ours < TARGET;
    }
    Ok(if missed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

//! `npcsim bench`: where a scenario's time and memory go.

use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::status::{CommandResult, CommandStatus};
use crate::{PhaseTimes, Scenario, Simulation, Status};

/// For a scenario with no duration, in seconds.
const DEFAULT_DURATION: f64 = 10.0;

/// Memory and waiting NPCs are counted once in this many ticks, outside the timing.
const SAMPLE_EVERY: u32 = 30;

/// NPCs may queue for their first plans for this many seconds.
const WARM_UP: f64 = 2.0;

/// Time a scenario, phase by phase
#[derive(clap::Args)]
#[command(after_help = "Example:\n  npcsim bench scenarios/office.toml --duration 60")]
pub(super) struct Args {
    /// The scenario's TOML file
    scenario: PathBuf,
    /// Seconds of game time, in place of the scenario's own
    #[arg(long, value_name = "SECONDS", value_parser = super::common::seconds)]
    duration: Option<f64>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Measurements {
    ticks: u32,
    /// The mean number of bodies.
    bodies: f64,
    load_ms: f64,
    ns_per_npc_tick: Phases,
    median_tick_ms: f64,
    worst_tick_ms: f64,
    lua_calls: u64,
    path_searches: u64,
    /// The largest share of bodies that stood waiting for a plan, once settled.
    most_planning: f64,
    /// Resident, where the system tells.
    peak_memory_bytes: Option<usize>,
}

#[derive(Serialize)]
struct Phases {
    events: f64,
    think: f64,
    plan: f64,
    steer: f64,
    collide: f64,
    report: f64,
    total: f64,
}

pub(super) fn run(args: Args, out: &mut dyn Write) -> CommandResult {
    let started = Instant::now();
    let scenario = Scenario::load(&args.scenario)?;
    let seconds = args.duration.or(scenario.duration).unwrap_or(DEFAULT_DURATION);
    let sim = Simulation::new(&scenario.with_duration(seconds))?;
    let figures = measure(sim, started.elapsed())?;
    if args.json {
        serde_json::to_writer(&mut *out, &figures).map_err(std::io::Error::from)?;
        writeln!(out)?;
    } else {
        show(&figures, out)?;
    }
    Ok(CommandStatus::Success)
}

fn measure(mut sim: Simulation, loading: Duration) -> crate::Result<Measurements> {
    let resident = || memory_stats::memory_stats().map(|stats| stats.physical_mem);
    let (ticks, before) = (sim.scenario().ticks().unwrap_or(0).max(1), sim.stats());
    let (mut times, mut each) = (PhaseTimes::default(), Vec::new());
    let (mut body_ticks, mut most_planning, mut peak) = (0.0, 0.0_f64, resident());
    for _ in 0..ticks {
        let started = Instant::now();
        sim.step_timed(&[], &mut times)?;
        each.push(started.elapsed().as_secs_f32());
        let bodies = sim.bodies().len().max(1) as f64;
        body_ticks += bodies;
        if sim.tick().is_multiple_of(SAMPLE_EVERY) {
            peak = peak.max(resident());
            let planning = sim.bodies().filter(|body| body.status == Status::Planning).count();
            let counted = if sim.time() > WARM_UP { planning } else { 0 };
            most_planning = most_planning.max(counted as f64 / bodies);
        }
    }
    each.sort_by(f32::total_cmp);
    let PhaseTimes { events, think, plan, steer, collide, report } = times;
    let phases = [events, think, plan, steer, collide, report]
        .map(|time| time.as_secs_f64() * 1e9 / body_ticks);
    let [events, think, plan, steer, collide, report] = phases;
    Ok(Measurements {
        ticks,
        bodies: body_ticks / f64::from(ticks),
        load_ms: loading.as_secs_f64() * 1e3,
        ns_per_npc_tick: Phases {
            events,
            think,
            plan,
            steer,
            collide,
            report,
            total: phases.iter().sum(),
        },
        median_tick_ms: f64::from(each[each.len() / 2]) * 1e3,
        worst_tick_ms: f64::from(each[each.len() - 1]) * 1e3,
        lua_calls: sim.stats().lua_calls - before.lua_calls,
        path_searches: sim.stats().path_searches - before.path_searches,
        most_planning,
        peak_memory_bytes: peak,
    })
}

fn show(figures: &Measurements, out: &mut dyn Write) -> std::io::Result<()> {
    let Measurements { ticks, bodies, load_ms, median_tick_ms, worst_tick_ms, .. } = figures;
    let Phases { events, think, plan, steer, collide, report, total } = figures.ns_per_npc_tick;
    writeln!(out, "{bodies:.0} bodies for {ticks} ticks, loaded in {load_ms:.1} ms\n")?;
    writeln!(out, "phase    ns for each NPC and tick")?;
    let names = ["events", "think", "plan", "steer", "collide", "report", "total"];
    for (name, ns) in names.iter().zip([events, think, plan, steer, collide, report, total]) {
        writeln!(out, "{name:<8} {ns:>8.1}  {:>3.0}%", 100.0 * ns / total)?;
    }
    writeln!(out, "\nmedian tick    {median_tick_ms:.3} ms\nworst tick     {worst_tick_ms:.3} ms")?;
    writeln!(
        out,
        "Lua calls      {}\nsearches       {}",
        figures.lua_calls, figures.path_searches
    )?;
    writeln!(out, "awaiting plans {:.1}% at most", figures.most_planning * 100.0)?;
    if let Some(bytes) = figures.peak_memory_bytes {
        writeln!(out, "peak memory    {:.1} MiB", bytes as f64 / f64::from(1 << 20))?;
    }
    Ok(())
}

//! What recording, seeking and saving cost, against the same run's own ticks.

use std::fmt::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use npcsim::replay::{Recorder, Recording};
use npcsim::{Result, Scenario, Simulation, Sources};

/// An open square with four tiles for each roaming NPC, and a player who keeps crossing it.
fn roam(npcs: u32, seconds: u32) -> Result<Scenario> {
    let side = (4 * npcs).isqrt();
    let rows = format!("{}\n", ".".repeat(side as usize)).repeat(side as usize);
    let area = format!("{{ area = [0, 0, {0}, {0}] }}", 32 * side);
    let mut toml = format!(
        "map.rows = '''\n{rows}'''\nplayer.at = [16, 16]\n\
         npc = [{{ id = 'n', count = {npcs}, at = {area}, params.roam = true }}]\n"
    );
    for time in (0..seconds).step_by(30) {
        let to = format!("{{ tile = [{}, {}] }}", time * 7 % side, time * 11 % side);
        let _ = writeln!(toml, "[[input]]\ntime = {time}\ndo = 'walk_to'\nto = {to}");
    }
    Scenario::from_sources(Sources::new().with("roam.toml", toml), "roam.toml")
}

fn timed<T>(total: &mut Duration, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let start = Instant::now();
    let done = work();
    *total += start.elapsed();
    done
}

fn measure(npcs: u32, seconds: u32, file: &Path) -> Result<()> {
    let scenario = roam(npcs, seconds)?;
    let (mut plain, mut recorded) = (Simulation::new(&scenario)?, Simulation::new(&scenario)?);
    let [mut without, mut with, mut saving, mut resuming, mut playing] = [Duration::ZERO; 5];
    let mut recorder = timed(&mut with, || Recorder::create(file, &recorded))?;
    // The two runs take turns, so that a change in the machine's load falls on both.
    for _ in 0..seconds {
        timed(&mut without, || (0..60).try_for_each(|_| plain.step(&[])))?;
        timed(&mut with, || (0..60).try_for_each(|_| recorder.step(&mut recorded, &[])))?;
    }
    timed(&mut with, || recorder.finish(&recorded))?;
    let save = timed(&mut saving, || plain.save())?;
    timed(&mut resuming, || Simulation::resume(&scenario, &save))?;

    let recording = Recording::open(file)?;
    assert_eq!(timed(&mut playing, || recording.verify())?, None);
    // The tick before a keyframe is the slowest to reach.
    let mut seeks = [Duration::ZERO; 3];
    for seek in &mut seeks {
        timed(seek, || recording.seek(60 * seconds - 1))?;
    }
    seeks.sort();

    let tick = without / (60 * seconds);
    println!(
        "| {npcs} | {seconds} s | {:.0} ns | {:+.1}% | {:.2} MB | {:.2}% | {:.0} | {:.0} |",
        tick.as_secs_f64() * 1e9 / f64::from(npcs),
        100.0 * (with.div_duration_f64(without) - 1.0),
        file.metadata().map_or(f64::NAN, |file| file.len() as f64) / 1e6,
        100.0 * seeks[1].div_duration_f64(playing),
        saving.div_duration_f64(tick),
        resuming.div_duration_f64(tick),
    );
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::env::temp_dir().join(format!("npcsim-{}.replay", std::process::id()));
    println!(
        "| NPCs | length | an NPC's tick | recording | file | slowest seek | save, ticks | resume, ticks |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    measure(50, 3600, &file)?;
    measure(10_000, 30, &file)?;
    Ok(std::fs::remove_file(file)?)
}

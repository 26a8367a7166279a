//! What the plugin adds to a tick of 10,000 roaming bodies. Run it with `--release`.

use std::time::{Duration, Instant};

use bevy_app::{App, Update};
use bevy_ecs::prelude::*;
use bevy_npcsim::npcsim::{Place, Rect, Simulation};
use bevy_npcsim::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};

const BODIES: u32 = 10_000;
/// In tiles: four for each body.
const SIDE: usize = 200;
const TICKS: usize = 600;

fn main() -> Result {
    let (rows, pixels) = (vec![".".repeat(SIDE); SIDE].join("\n"), 32.0 * SIDE as f32);
    let roamers =
        BodySpec::npc(Place::Area(Rect::new(0.0, 0.0, pixels, pixels))).param("roam", true);
    let roamers = BodySpec { count: Some(BODIES), ..roamers.id("n") };
    let scenario = Scenario::builder().rows(&rows).npc(roamers).build()?;

    let (mut alone, mut empty, mut full) = (Simulation::new(&scenario)?, app(), app());
    Sim::start(full.world_mut(), &scenario)?;
    let mut times = [const { Vec::new() }; 3];
    for _ in 0..TICKS {
        times[0].push(time(|| alone.step(&[]).expect("roaming does not fail")));
        times[1].push(time(|| empty.update()));
        times[2].push(time(|| full.update()));
    }
    let [tick, bevy, frame] = times.map(|mut times| {
        times.sort();
        times[TICKS / 2].as_secs_f64() * 1e6
    });
    println!(
        "medians: a tick {tick:.0} µs, an empty frame {bevy:.0} µs, a whole frame {frame:.0} µs"
    );
    println!("transforms and messages add {:.1} %", 100.0 * (frame - bevy - tick) / tick);
    Ok(())
}

fn app() -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, NpcsimPlugin));
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    app.add_systems(Update, |mut events: MessageReader<SimEvent>| {
        events.read().for_each(|event| _ = std::hint::black_box(event.kind()));
    });
    // The first frame takes no time, and so has no tick.
    app.update();
    app
}

fn time(run: impl FnOnce()) -> Duration {
    let start = Instant::now();
    run();
    start.elapsed()
}

//! Claims, spots, the director and ordinary Lua, through the library's public API.

mod claims;
mod director;
mod libraries;
mod lua;
mod spots;
mod using;

use npcsim::{Event, Scenario, Simulation, Sources, Value, Vec2};

/// Three chairs `c`, of which one is walled in, a counter `s` in a corner, and a pillar.
const ROOM: &str = "
####################
#.................s#
#.........c........#
#..................#
#......##..........#
#......##..........#
#.........c........#
#.###..............#
#.#c#..............#
####################";

fn centre(x: i32, y: i32) -> Vec2 {
    Vec2::new(x as f32 * 32.0 + 16.0, y as f32 * 32.0 + 16.0)
}

/// An `[[npc]]` table that runs `probe`.
fn npc(id: &str, x: i32, y: i32) -> String {
    format!("[[npc]]\nid = '{id}'\nat = {{ tile = [{x}, {y}] }}\nbehaviour = 'probe'\n")
}

fn input(time: f64, keys: &str) -> String {
    format!("[[input]]\ntime = {time}\n{keys}\n")
}

/// The room, with some tables, and with `probe` among its scripts.
fn sources(toml: &str, probe: &str) -> Sources {
    let top = "local npcsim = require('npcsim'); local when, step = npcsim.when, npcsim.step; ";
    Sources::new()
        .with("scene.toml", format!("{toml}\n[map]\nrows = '''{ROOM}\n'''\n"))
        .with("scripts/probe.lua", format!("{top}{probe}"))
}

fn scenario(sources: Sources) -> Scenario {
    Scenario::from_sources(sources, "scene.toml").unwrap()
}

/// A behaviour that runs a block as it starts.
fn entering(block: &str) -> String {
    format!("return {{ states = {{ a = {{ enter = function(npc) {block} end }} }} }}")
}

struct Run {
    sim: Simulation,
    events: Vec<Event>,
}

impl Run {
    /// Plays for so long. Beside it go a run that is often saved and resumed, and one that is often
    /// rolled back, and both must stay the same as it.
    fn of(sources: Sources, seconds: f64) -> Self {
        let scenario = scenario(sources);
        let [mut sim, mut resumed, mut rolled] =
            [(); 3].map(|()| Simulation::new(&scenario).unwrap());
        let mut events = sim.events().to_vec();
        for tick in 0..(seconds * 60.0) as u32 {
            if tick < 4 || tick % 29 == 0 {
                let (again, notes) =
                    Simulation::resume(&scenario, &resumed.save().unwrap()).unwrap();
                assert_eq!(notes, [""; 0]);
                resumed = again;
                let checkpoint = rolled.checkpoint().unwrap();
                (0..7).for_each(|_| rolled.step(&[]).unwrap());
                rolled.restore(&checkpoint).unwrap();
            }
            sim.step(&[]).unwrap();
            for other in [&mut resumed, &mut rolled] {
                other.step(&[]).unwrap();
                assert_eq!(other.events(), sim.events(), "at tick {tick}");
                assert_eq!(other.full_checksum(), sim.full_checksum(), "at tick {tick}");
            }
            events.extend_from_slice(sim.events());
        }
        Self { sim, events }
    }

    fn new(toml: &str, probe: &str, seconds: f64) -> Self {
        Self::of(sources(toml, probe), seconds)
    }

    fn at(&self, id: &str) -> Vec2 {
        self.sim.body(id).unwrap().position
    }

    /// Whom each event of this name is about.
    fn who(&self, name: &str) -> Vec<&str> {
        self.events.iter().filter(|it| it.name == name).map(|it| it.who.as_str()).collect()
    }

    /// All that was printed, with spaces for tabs.
    fn log(&self) -> Vec<String> {
        let lines = self.events.iter().filter(|event| event.name == "log");
        lines
            .filter_map(|it| Some(it.data.get("text").and_then(Value::as_str)?.replace('\t', " ")))
            .collect()
    }
}

/// What a block prints as `n` starts at tile [5, 2], with the player at [3, 4].
fn printed(block: &str) -> Vec<String> {
    let toml = npc("n", 5, 2) + "[player]\nat = { tile = [3, 4] }";
    Run::new(&toml, &entering(block), 0.0).log()
}

/// Checks that a block fails at its own line, with these words.
fn assert_refused(block: &str, words: &str) {
    let scenario = scenario(sources(&npc("n", 5, 2), &entering(&format!("\n{block}\n"))));
    let report = Simulation::new(&scenario).unwrap_err().to_string();
    assert!(report.contains(words) && report.contains("probe.lua:2"), "{block}: {report}");
}

//! What a behaviour's author can rely on, through the library's public API.

mod api;
mod machine;
mod members;
mod meters;
mod mistakes;
mod navigation;
mod noise;
mod players;
mod reactions;
mod runaways;
mod saves;
mod standard;
mod switching;
mod tags;
mod tree_mistakes;
mod tree_saves;
#[cfg(feature = "cli")]
mod tree_views;
mod trees;

use npcsim::{Error, Event, Scenario, Simulation, Sources, Value, Vec2};

/// 30 x 13 tiles, with a wall across part of column 20 and a few named places.
const HALL: &str = "
##############################
#...................#........#
#.a.................#......b.#
#...................#........#
#...................#........#
#...................#........#
#...................#........#
#...................#........#
#...................#........#
#.....kk.....................#
#.c...kk.....................#
#............................#
##############################";

fn centre(x: i32, y: i32) -> Vec2 {
    Vec2::new(x as f32 * 32.0 + 16.0, y as f32 * 32.0 + 16.0)
}

/// The hall, after any top-level keys and with any tables that `toml` has.
fn scenario(toml: &str, script: &str) -> Result<Scenario, Error> {
    let sources = Sources::new()
        .with("scene.toml", format!("{toml}\n[map]\nrows = '''{HALL}\n'''\n"))
        .with("scripts/probe.lua", script);
    Scenario::from_sources(sources, "scene.toml")
}

/// An NPC `n` that runs `probe`, at tile [5, 5].
const PROBE: &str = "[[npc]]\nid = 'n'\nat = { tile = [5, 5] }\nbehaviour = 'probe'\n";

const PRELUDE: &str = "local npcsim = require('npcsim'); \
    local states, when, param, step = npcsim.states, npcsim.when, npcsim.param, npcsim.step; \
    local tree, memory, meter = npcsim.tree, npcsim.memory, npcsim.meter; ";

fn input(time: f64, keys: &str) -> String {
    format!("[[input]]\ntime = {time}\nwho = 'n'\n{keys}\n")
}

fn send(time: f64, event: &str) -> String {
    input(time, &format!("do = 'send'\nevent = '{event}'"))
}

fn player(x: i32, y: i32) -> String {
    format!("[player]\nat = {{ tile = [{x}, {y}] }}\n")
}

fn teleport(time: f64, x: i32, y: i32) -> String {
    format!("[[input]]\ntime = {time}\ndo = 'teleport'\nto = {{ tile = [{x}, {y}] }}\n")
}

struct Run {
    sim: Simulation,
    events: Vec<(u32, Event)>,
}

impl Run {
    fn try_new(toml: &str, script: &str) -> Result<Self, Error> {
        let sim = Simulation::new(&scenario(toml, &format!("{PRELUDE}{script}"))?)?;
        Ok(Self { events: sim.events().iter().map(|event| (0, event.clone())).collect(), sim })
    }

    fn new(toml: &str, script: &str) -> Self {
        Self::try_new(toml, script).unwrap()
    }

    fn try_for(&mut self, seconds: f64) -> Result<&mut Self, Error> {
        for _ in 0..(seconds * 60.0).round() as u32 {
            self.sim.step(&[])?;
            self.events
                .extend(self.sim.events().iter().map(|event| (self.sim.tick(), event.clone())));
        }
        Ok(self)
    }

    fn play(mut self, seconds: f64) -> Self {
        self.try_for(seconds).unwrap();
        self
    }

    fn at(&self, id: &str) -> Vec2 {
        self.sim.body(id).unwrap().position
    }

    fn named(&self, who: &str, name: &str) -> Vec<(u32, Value)> {
        let matching =
            self.events.iter().filter(|(_, event)| event.who == who && event.name == name);
        matching.map(|(tick, event)| (*tick, event.data.clone())).collect()
    }

    fn field(&self, who: &str, name: &str, key: &str) -> Vec<String> {
        let text = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
        self.named(who, name).iter().map(|(_, data)| text(data.get(key).unwrap())).collect()
    }

    fn states(&self, who: &str) -> Vec<String> {
        self.field(who, "state", "to")
    }

    /// What `n` printed.
    fn log(&self) -> Vec<String> {
        self.field("n", "log", "text")
    }
}

/// What a block of Lua prints when `n` enters its only state.
fn printed(toml: &str, block: &str) -> Vec<String> {
    let script = format!("return {{ states = {{ a = {{ enter = function(npc) {block} end }} }} }}");
    Run::new(&format!("{PROBE}{toml}"), &script).log()
}

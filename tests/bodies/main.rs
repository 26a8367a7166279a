//! Bodies with weight, bodies that pass through others, pushes, and keys that change in mid-run.

mod acceleration;
mod keys;
mod mixed;
mod moves;
mod passing;
mod piles;
mod saves;
mod turning;

use npcsim::{Event, Input, Scenario, Simulation, Sources, Vec2};

/// Makes the call that each event names. `leave` ends the state that made them.
const PUPPET: &str = r#"
local calls = { "go_to", "follow", "flee_from", "move", "push", "teleport", "face", "sweep", "stop",
  "set_tag", "pace" }
local on = {
  write = function(npc, data) npc[data[1]] = data[2] end,
  read = function(npc, data) npc:emit("value", { npc[data[1]] }) end,
  leave = function() return "after" end,
}
for _, name in ipairs(calls) do
  on[name] = function(npc, data) npc[name](npc, data[1], data[2]) end
end
return { initial = "ready", states = { ready = { on = on }, after = {} } }"#;

/// The rows of a walled room, with other walls where `is_wall`.
fn room(width: usize, height: usize, is_wall: impl Fn(usize, usize) -> bool) -> String {
    let tile = |x, y| x == 0 || y == 0 || x == width - 1 || y == height - 1 || is_wall(x, y);
    let row = |y| (0..width).map(|x| if tile(x, y) { '#' } else { '.' }).collect::<String>();
    format!("map.rows = {:?}\n", (0..height).map(row).collect::<Vec<_>>())
}

fn open(width: usize, height: usize) -> String {
    room(width, height, |_, _| false)
}

/// A puppet, with more keys.
fn npc(id: &str, [x, y]: [f32; 2], keys: &str) -> String {
    format!(
        "[[npc]]\nid = '{id}'\nat = [{x}, {y}]\nbehaviour = 'puppet'\n{}\n",
        keys.replace(';', "\n")
    )
}

fn load(toml: &str, scripts: &[(&str, &str)]) -> npcsim::Result<Scenario> {
    let sources = Sources::new().with("scene.toml", toml).with("puppet.lua", PUPPET);
    let sources = scripts.iter().fold(sources, |all, &(name, lua)| all.with(name, lua));
    Scenario::from_sources(sources, "scene.toml")
}

/// A puppet's call, with its arguments in JSON.
fn call(who: &str, name: &str, arguments: &str) -> Input {
    input(&format!(r#"{{"do": "send", "who": "{who}", "event": "{name}", "data": [{arguments}]}}"#))
}

fn set(who: &str, body: &str) -> Input {
    input(&format!(r#"{{"do": "set", "who": "{who}", "body": {{{body}}}}}"#))
}

fn input(json: &str) -> Input {
    serde_json::from_str(json).unwrap()
}

/// A simulation, and all its events so far.
struct Run {
    sim: Simulation,
    events: Vec<Event>,
}

impl Run {
    fn new(toml: &str) -> Self {
        Self::with(toml, &[])
    }

    fn with(toml: &str, scripts: &[(&str, &str)]) -> Self {
        Self { sim: Simulation::new(&load(toml, scripts).unwrap()).unwrap(), events: Vec::new() }
    }

    fn step(&mut self, inputs: &[Input]) {
        self.sim.step(inputs).unwrap();
        self.events.extend_from_slice(self.sim.events());
    }

    /// Plays for so long, with the inputs in the first tick. Returns one body's track.
    fn play(&mut self, who: &str, inputs: &[Input], seconds: f32) -> Vec<Vec2> {
        let mut track = vec![self.at(who)];
        for tick in 0..(seconds * self.rate()).round() as u32 {
            self.step(if tick == 0 { inputs } else { &[] });
            track.push(self.at(who));
        }
        track
    }

    fn rate(&self) -> f32 {
        self.sim.scenario().tick_rate() as f32
    }

    fn at(&self, who: &str) -> Vec2 {
        self.sim.body(who).unwrap().position
    }

    fn speed(&self, who: &str) -> f32 {
        self.sim.body(who).unwrap().velocity.length()
    }

    fn angle(&self, who: &str) -> f32 {
        self.sim.body(who).unwrap().heading.degrees()
    }

    fn count(&self, name: &str) -> usize {
        self.events.iter().filter(|event| event.name == name).count()
    }

    /// Those whom a body has bumped, in order.
    fn bumped(&self, who: &str) -> Vec<&str> {
        let own = self.events.iter().filter(|event| event.name == "bumped" && event.who == who);
        own.filter_map(|event| event.data.get("other")?.as_str()).collect()
    }
}

#[track_caller]
fn assert_near(found: f32, expected: f32, within: f32) {
    assert!((found - expected).abs() <= within, "{found} is not within {within} of {expected}");
}

/// A small generator of numbers from a seed.
struct Luck(u64);

impl Luck {
    fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

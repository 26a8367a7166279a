//! Bodies that jump, climb and fly in a side view, as a game sees them.

mod body_keys;
mod brute_force;
#[cfg(feature = "cli")]
mod command;
mod generated;
mod ground;
mod keeping;
mod ladders;
mod links;
mod many;
mod meeting;
mod momentum;
mod orders;
mod paths;
mod routes;
mod slopes;

use npcsim::{BodySpec, Event, Input, Scenario, ScenarioBuilder, Simulation, Sources, Vec2};

const GRAVITY: f32 = 900.0;

/// Where a body of radius 8 stands in a cell.
fn standing(column: i32, row: i32) -> Vec2 {
    Vec2::new(column as f32 * 32.0 + 16.0, row as f32 * 32.0 + 24.0)
}

/// A body `n` at `a` that does only what inputs say.
fn walker() -> BodySpec {
    BodySpec { speed: 120.0, ..BodySpec::npc("a").id("n").behaviour("inert") }
}

/// It stays up for 0.94 s, and so crosses 113 px and its own width.
fn jumper() -> BodySpec {
    BodySpec { jump_height: 100.0, ..walker() }
}

fn climber() -> BodySpec {
    BodySpec { climbs: true, ..walker() }
}

fn level(rows: &str) -> ScenarioBuilder {
    let inert = "return { states = { only = {} } }";
    Scenario::builder().rows(rows).gravity(GRAVITY).script("inert", inert)
}

/// A level with a body whose one state has these keys.
fn scripted(rows: &str, body: BodySpec, keys: &str) -> ScenarioBuilder {
    let script = format!("return {{ states = {{ only = {{ {keys} }} }} }}");
    level(rows).script("probe", script).npc(body.behaviour("probe"))
}

/// A level whose TOML has these lines after its rows: more of `[map]`, and then other tables.
fn written(rows: &str, more: &str) -> Scenario {
    let toml = format!("gravity = {GRAVITY}\n[map]\nrows = '''{rows}'''\n{more}");
    let inert = "return { states = { only = {} } }";
    let sources = Sources::new().with("s.toml", toml).with("inert.lua", inert);
    Scenario::from_sources(sources, "s.toml").unwrap()
}

/// [`walker`] as TOML, with more keys.
fn npc(keys: &str) -> String {
    format!(
        "\n[[npc]]\nid = 'n'\nat = 'a'\nspeed = 120\nbehaviour = 'inert'\n{}\n",
        keys.replace("; ", "\n")
    )
}

fn input(json: &str) -> Input {
    serde_json::from_str(json).unwrap()
}

fn walk_to(who: &str, to: impl Into<npcsim::Place>) -> Input {
    Input::WalkTo { who: who.into(), to: to.into() }
}

/// A simulation, and all its events so far.
struct Run {
    sim: Simulation,
    events: Vec<Event>,
}

impl Run {
    fn new(scenario: ScenarioBuilder) -> Self {
        Self::of(&scenario.build().unwrap())
    }

    fn of(scenario: &Scenario) -> Self {
        let sim = Simulation::new(scenario).unwrap();
        Self { events: sim.events().to_vec(), sim }
    }

    /// One body that has been sent from `a` to `b`, at the end of its walk.
    fn trip(rows: &str, body: BodySpec) -> Self {
        let mut run = Self::new(level(rows).npc(body));
        run.walk("b");
        run
    }

    fn step(&mut self, inputs: &[Input]) {
        self.sim.step(inputs).unwrap();
        self.events.extend_from_slice(self.sim.events());
    }

    /// The first tick gets the inputs.
    fn play(&mut self, inputs: &[Input], seconds: f64) {
        let end = self.sim.time() + seconds;
        self.step(inputs);
        while self.sim.time() < end {
            self.step(&[]);
        }
    }

    /// Steps until something holds, which it must within a minute.
    fn until(&mut self, holds: impl Fn(&Self) -> bool) {
        let end = self.sim.time() + 60.0;
        while !holds(self) {
            assert!(self.sim.time() < end, "it never came about: {:?}", self.sim.body("n"));
            self.step(&[]);
        }
    }

    /// Forgets earlier events, sends `n` somewhere, and says how that ends.
    fn walk(&mut self, to: impl Into<npcsim::Place>) -> &str {
        self.events.clear();
        self.step(&[walk_to("n", to)]);
        self.finish("n")
    }

    fn finish(&mut self, who: &str) -> &str {
        self.until(|run| run.ending(who).is_some());
        &self.ending(who).unwrap().name
    }

    fn ending(&self, who: &str) -> Option<&Event> {
        let ends = |name: &str| ["arrived", "unreachable", "blocked", "fell"].contains(&name);
        self.events.iter().find(|event| event.who == who && ends(&event.name))
    }

    /// Where `n` is at the start, and after each tick of a walk that arrives.
    fn track(&mut self, to: impl Into<npcsim::Place>) -> Vec<Vec2> {
        self.events.clear();
        let (mut track, mut inputs) = (vec![self.at("n")], vec![walk_to("n", to)]);
        while self.ending("n").is_none() {
            assert!(track.len() < 10_000, "it never ends: {:?}", self.sim.body("n"));
            self.step(&std::mem::take(&mut inputs));
            track.extend(self.sim.body("n").map(|body| body.position));
        }
        assert_eq!(self.ending("n").unwrap().name, "arrived", "{:?}", track.last());
        track
    }

    /// How `n` would get to a point, once it has landed.
    fn kinds(&mut self, to: Vec2) -> Vec<&'static str> {
        let path = self.sim.find_path_segments_for("n", to).unwrap_or_default();
        path.iter().map(|segment| segment.kind.name()).collect()
    }

    fn count(&self, name: &str) -> usize {
        self.events.iter().filter(|event| event.name == name).count()
    }

    fn at(&self, who: &str) -> Vec2 {
        self.sim.body(who).unwrap().position
    }
}

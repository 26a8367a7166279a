//! One small scene that uses a little of everything, and ways to record it.

use npcsim::replay::{Recorder, Recording};
use npcsim::{BodySpec, Input, Scenario, Simulation, Sources, Value, Vec2, Who};

pub const YARD: &str = r#"
seed = 5
duration = 20

[map]
rows = '''
############
#P...a...b.#
#...##+#...#
#.c......d.#
############
'''

[player]
at = "P"

[[npc]]
id = "guard"
at = "a"
params = { waypoints = ["b", "d", "c"], waypoint_mode = "random", face_distance = 40 }

[[npc]]
id = "clerk"
at = "d"
behaviour = "clerk"
"#;

/// Counts its thoughts, and does as `go` says. `EDIT` marks a place for more.
pub const CLERK: &str = r#"
return {
  initial = "work",
  states = {
    work = {
      update = function(npc)
        npc.memory.thoughts = (npc.memory.thoughts or 0) + 1
        --EDIT
      end,
      on = { go = function(npc, data) npc:go_to(data.to) end },
    },
  },
}
"#;

/// First loaded when [`inputs`] spawns it.
pub const VISITOR: &str = r#"
return { initial = "greet", states = { greet = { enter = function(npc) npc:emit("hello") end } } }
"#;

pub fn clerk_with(edit: &str) -> String {
    CLERK.replace("--EDIT", edit)
}

pub fn sources(clerk: &str) -> Sources {
    Sources::new().with("yard.toml", YARD).with("clerk.lua", clerk).with("visitor.lua", VISITOR)
}

pub fn yard(clerk: &str) -> Simulation {
    Simulation::new(&Scenario::from_sources(sources(clerk), "yard.toml").unwrap()).unwrap()
}

/// What a host gives to the step that starts at `tick`.
pub fn inputs(tick: u32) -> Vec<Input> {
    let who = Who::Player;
    match tick {
        3 => vec![Input::Move { who, direction: Vec2::new(0.3, 0.7) }],
        20 => vec![
            Input::WalkTo { who, to: "b".into() },
            Input::SetTile { at: [208.0, 80.0].into(), tile: "/".into() },
        ],
        70 => vec![Input::Spawn {
            npc: Box::new(BodySpec::npc("c").id("visitor").behaviour("visitor")),
        }],
        100 => vec![Input::Send {
            who: Who::Id("clerk".into()),
            event: "go".into(),
            data: Value::table([("to", "a".into())]),
        }],
        170 => vec![Input::Despawn { who: Who::Id("visitor".into()) }],
        _ => Vec::new(),
    }
}

pub fn play_to<W: std::io::Write>(recorder: &mut Recorder<W>, sim: &mut Simulation, tick: u32) {
    while sim.tick() < tick {
        let inputs = inputs(sim.tick());
        recorder.step(sim, &inputs).unwrap();
    }
}

/// Records `sim` from where it is up to `tick`.
pub fn record(sim: &mut Simulation, tick: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut recorder = Recorder::new(&mut bytes, sim).unwrap();
    play_to(&mut recorder, sim, tick);
    recorder.finish(sim).unwrap();
    bytes
}

/// A recording of the yard up to a step that fails.
pub fn record_failure(clerk: &str) -> Vec<u8> {
    let (mut sim, mut bytes) = (yard(clerk), Vec::new());
    let mut recorder = Recorder::new(&mut bytes, &sim).unwrap();
    assert!((0..600).any(|tick| recorder.step(&mut sim, &inputs(tick)).is_err()));
    drop(recorder);
    bytes
}

pub fn open(bytes: &[u8]) -> Recording {
    Recording::from_bytes(bytes).unwrap()
}

/// Writes the check that ends a preamble or a frame's head.
pub fn reseal(head: &mut [u8]) {
    let (body, check) = head.split_at_mut(head.len() - 4);
    check.copy_from_slice(&(xxhash_rust::xxh3::xxh3_64(body) as u32).to_le_bytes());
}

/// The same recording, as a release with other rules would see it.
pub fn under_other_rules(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    bytes[12..16].copy_from_slice(&(npcsim::RULES_VERSION + 1).to_le_bytes());
    reseal(&mut bytes[..20]);
    bytes
}

/// A folder with the yard in `scenarios/` and its behaviours in `scripts/`.
pub struct Project(tempfile::TempDir);

impl Project {
    pub fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        project.write("scenarios/yard.toml", YARD);
        project.write("scripts/clerk.lua", CLERK);
        project.write("scripts/visitor.lua", VISITOR);
        project
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), contents).unwrap();
    }
}

#[cfg(feature = "cli")]
impl Project {
    pub fn command(&self, words: &str) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_npcsim"));
        command.args(words.split(' ')).current_dir(self.path(""));
        command
    }

    /// Standard output and standard error, of a command that must end with `status`.
    #[track_caller]
    pub fn run(&self, words: &str, status: i32) -> (String, String) {
        let done = self.command(words).output().unwrap();
        let [out, err] = [done.stdout, done.stderr].map(|text| String::from_utf8(text).unwrap());
        assert_eq!(done.status.code(), Some(status), "{out}{err}");
        (out, err)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }
}

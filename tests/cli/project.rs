//! A user's folder, and the binary run in it.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

const ROOM: &str = "
[map]
rows = '''
############
#a........b#
#..........#
#P........c#
############
'''
";

/// An NPC that reaches `b` after about three seconds, and stays.
pub const CLERK: &str = "
[[npc]]
id = 'clerk'
at = 'a'
params = { waypoints = ['b'], waypoint_mode = 'once' }
";

pub struct Project(TempDir);

pub struct Output {
    pub out: String,
    pub err: String,
}

impl Project {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes `scenarios/NAME.toml`: four seconds in a room with the places `a`, `b`, `c` and `P`.
    pub fn scenario(&self, name: &str, tables: &str) -> &Self {
        self.write(&format!("scenarios/{name}.toml"), &format!("duration = 4{ROOM}{tables}"))
    }

    /// Writes the scenario `s`, in which the NPC `n` has one state with these fields.
    pub fn scripted(&self, fields: &str, tables: &str) -> &Self {
        let lua = format!("return {{ initial = 'only', states = {{ only = {{\n{fields}\n}} }} }}");
        let npc = "[[npc]]\nid = 'n'\nat = 'a'\nbehaviour = 'probe'\n";
        self.write("scripts/probe.lua", &lua).scenario("s", &format!("{npc}{tables}"))
    }

    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_npcsim"));
        command.args(args.split(' ')).current_dir(self.0.path()).stdin(Stdio::null());
        command.env("NO_COLOR", "1").env_remove("CLICOLOR_FORCE");
        command
    }

    #[track_caller]
    pub fn run(&self, args: &str, status: i32) -> Output {
        let done = self.command(args).output().unwrap();
        let [out, err] = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(done.status.code(), Some(status), "npcsim {args}\n{out}{err}");
        Output { out, err }
    }

    #[track_caller]
    pub fn json(&self, args: &str) -> serde_json::Value {
        serde_json::from_str(&self.run(&format!("{args} --json"), 0).out).unwrap()
    }
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

//! Every shipped scenario gives the same checksum on every tick: again, in another process, while
//! watched, after a resume, on another CPU, and as pinned.

mod changes;
mod locale;
mod pinned;
#[cfg(feature = "cli")]
mod processes;
mod repeats;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use npcsim::{Scenario, Simulation};

const FOLDERS: [&str; 2] = ["scenarios", "tests/determinism/scenes"];

/// A scenario, with the results of one plain run of it.
struct Case {
    /// From the project's folder, with `/`.
    name: String,
    plain: LazyLock<Run, Box<dyn FnOnce() -> Run + Send>>,
}

struct Run {
    /// By tick.
    checksums: Vec<u64>,
    /// The checksum that covers memory too, at the end.
    outcome: u64,
}

static CASES: LazyLock<Vec<Case>> = LazyLock::new(|| {
    let mut names: Vec<String> = FOLDERS.into_iter().flat_map(scenarios_in).collect();
    names.sort();
    let case = |name: String| {
        let path = root().join(&name);
        let run = move || Run::to_the_end(Simulation::load(path).unwrap());
        Case { name, plain: LazyLock::new(Box::new(run)) }
    };
    names.into_iter().map(case).collect()
});

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn scenarios_in(folder: &str) -> Vec<String> {
    let in_entry = |entry: std::fs::DirEntry| {
        let name = format!("{folder}/{}", entry.file_name().display());
        match entry.path() {
            path if path.is_dir() => scenarios_in(&name),
            path if path.extension().is_some_and(|ending| ending == "toml") => vec![name],
            _ => Vec::new(),
        }
    };
    root().join(folder).read_dir().unwrap().map(Result::unwrap).flat_map(in_entry).collect()
}

impl Run {
    fn to_the_end(mut sim: Simulation) -> Self {
        let mut checksums = vec![sim.checksum()];
        while sim.tick() < sim.scenario().ticks().expect("a shipped scenario has a duration") {
            sim.step(&[]).unwrap();
            checksums.push(sim.checksum());
        }
        Self { checksums, outcome: sim.full_checksum().unwrap() }
    }
}

impl Case {
    fn path(&self) -> PathBuf {
        root().join(&self.name)
    }

    /// Read from its files again, so that nothing is shared with an earlier run.
    fn scenario(&self) -> Scenario {
        Scenario::load(self.path()).unwrap()
    }

    /// Checks a run that covers the ticks from `first` to the end.
    fn assert_matches(&self, first: usize, run: &Run) {
        let expected = &self.plain.checksums[first..];
        let tick = (first..).zip(expected.iter().zip(&run.checksums)).find(|(_, (a, b))| a != b);
        assert_eq!(tick.map(|(tick, _)| tick), None, "{} first differs at this tick", self.name);
        assert_eq!(run.checksums.len(), expected.len(), "{}", self.name);
        assert_eq!(run.outcome, self.plain.outcome, "{} ends with other memory", self.name);
    }
}

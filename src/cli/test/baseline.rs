//! The files with which a test last passed. A snapshot is only text, so these are what lets the
//! viewer show the old run once it has changed.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::math::hash_bytes;
use crate::replay::Recording;
use crate::source::Bundle;
use crate::testing::Case;
use crate::testing::suite::is_recording;
use crate::{Scenario, Simulation, Sources};

/// Beside the snapshots. It holds a `.gitignore` that hides all of it.
const FOLDER: &str = ".passed";

/// zstd's fastest ordinary level, since each passing test pays for it.
const LEVEL: i32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Baseline {
    /// The hash of the snapshot that the run gave.
    snapshot: u64,
    /// The run's last tick and its checksum, by which it is known again.
    pub end: (u32, u64),
    seed: u64,
    scenario: String,
    files: Bundle,
}

fn path(case: &Case) -> PathBuf {
    case.snapshot.with_file_name(FOLDER).join(&case.name)
}

fn hash(snapshot: &str) -> u64 {
    hash_bytes(snapshot.trim_end().as_bytes())
}

impl Baseline {
    /// `sim` is at its end.
    pub fn of(sim: &Simulation, snapshot: &str) -> Self {
        let Scenario { seed, file, sources, .. } = sim.scenario();
        let end = (sim.tick(), sim.checksum());
        Self {
            snapshot: hash(snapshot),
            end,
            seed: *seed,
            scenario: file.clone(),
            files: sources.bundle(),
        }
    }

    /// A failure to write it fails no test, since the viewer can do without.
    pub fn keep(&self, case: &Case) {
        let write = || {
            let (path, plain) = (path(case), postcard::to_stdvec(self).ok()?);
            let packed = zstd::bulk::compress(&plain, LEVEL).ok()?;
            fs::read(&path).ok().is_none_or(|old| old != packed).then_some(())?;
            fs::create_dir_all(path.parent()?).ok()?;
            fs::write(path.with_file_name(".gitignore"), "*\n").ok()?;
            fs::write(path, packed).ok()
        };
        write();
    }

    /// The one that gave `snapshot`, if that was the last to pass here.
    pub fn find(case: &Case, snapshot: &str) -> Option<Self> {
        let plain = zstd::decode_all(fs::File::open(path(case)).ok()?).ok()?;
        postcard::from_bytes(&plain).ok().filter(|it: &Self| it.snapshot == hash(snapshot))
    }

    /// The old run at its first tick.
    pub fn start(&self, case: &Case) -> crate::Result<Simulation> {
        let sources = Sources::stored(self.files.clone());
        let scenario = Scenario::from_sources(sources, &self.scenario)?.with_seed(self.seed);
        match is_recording(&case.path) {
            true => Recording::open(&case.path)?.begin(&scenario),
            false => Simulation::new(&scenario),
        }
    }
}

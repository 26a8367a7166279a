//! TOML into a checked description of a run.

mod builder;
mod document;
mod expect;
mod map;
mod read;
mod roster;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use crate::api::StandIn;
use crate::map::Map;
use crate::source::{Diagnostic, Error, Result, Sources};
use crate::value::{Key, Name, Problem};
use crate::world::input::{BodySpec, FlockSpec, Input};
pub use builder::ScenarioBuilder;
use document::Document;
pub(crate) use expect::{Claim, Expectation, When};
pub(crate) use roster::split_id;

/// The longest run, in seconds: 11 days, whose ticks fit 32 bits at any tick rate.
pub(crate) const MAX_DURATION: f64 = 1e6;

/// Where a part of a scenario was written.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Origin {
    /// The file's top level.
    Top,
    /// `[player]`.
    Player,
    /// One of the tables under a key such as `npc`, counted from 0.
    Listed(&'static str, usize),
    /// An object of the map, by its description.
    MapObject(Name),
}

/// A map, who is on it, what happens to them and what is expected. Cheap to clone.
///
/// Loading checks the file and its map. Scripts, params and starting places are checked when a
/// simulation is made of it.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) sources: Sources,
    /// Its path in `sources`.
    pub(crate) file: String,
    pub(crate) seed: u64,
    pub(crate) duration: Option<f64>,
    pub(crate) tick_rate: u32,
    pub(crate) think_rate: f64,
    pub(crate) gravity: Option<f32>,
    /// NPCs farther than this from the player sleep.
    pub(crate) sleep_distance: Option<f32>,
    pub(crate) freeze_on_error: bool,
    pub(crate) game: StandIn,
    pub(crate) map: Arc<Map>,
    /// The player, the `[[npc]]` tables, then the map's objects. Each has an id of its own.
    pub(crate) bodies: Arc<[(BodySpec, Origin)]>,
    pub(crate) flocks: Arc<[(FlockSpec, Origin)]>,
    /// Sorted. An input fires in the step that starts at its tick.
    pub(crate) timeline: Arc<[(u32, Input, Origin)]>,
    pub(crate) expectations: Arc<[(Expectation, Origin)]>,
    document: Arc<Document>,
}

impl Scenario {
    /// Reads a TOML file. Its map and scripts are found from its folder.
    ///
    /// # Errors
    /// With every mistake that can be found in the file and its map.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (sources, file) = Self::locate(path.as_ref());
        Self::from_sources(sources, &file)
    }

    /// Reads the TOML file `file` of `sources`.
    ///
    /// # Errors
    /// As for [`Scenario::load`].
    pub fn from_sources(sources: Sources, file: &str) -> Result<Self> {
        let (scenario, diagnostics) = Self::read(sources, file)?;
        Error::check(diagnostics).map(|()| scenario)
    }

    /// The same scenario with another seed.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The same scenario, lasting so many seconds.
    #[must_use]
    pub fn with_duration(self, seconds: f64) -> Self {
        Self { duration: Some(seconds), ..self }
    }

    /// The seed of every random stream.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Ticks in a second of game time.
    pub fn tick_rate(&self) -> u32 {
        self.tick_rate
    }

    /// How many steps it lasts, if it has a duration.
    pub fn ticks(&self) -> Option<u32> {
        self.duration.map(|seconds| tick_at(seconds, self.tick_rate))
    }

    /// The part of the timeline that fires in the step that starts at `tick`.
    pub(crate) fn inputs_at(&self, tick: u32) -> &[(u32, Input, Origin)] {
        let later = &self.timeline[self.timeline.partition_point(|(at, ..)| *at < tick)..];
        &later[..later.partition_point(|(at, ..)| *at == tick)]
    }

    /// The folder of a file on disk, and its name there.
    pub(crate) fn locate(path: &Path) -> (Sources, String) {
        match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) => (Sources::folder(folder), name.to_string_lossy().into()),
            _ => (Sources::folder(""), path.to_string_lossy().into()),
        }
    }

    /// Turns a problem, whose path starts inside the table at `origin`, into a file and a line.
    pub(crate) fn blame(&self, origin: &Origin, problem: Problem) -> Diagnostic {
        origin.blame(&self.document, problem)
    }
}

impl Origin {
    fn blame(&self, document: &Document, mut problem: Problem) -> Diagnostic {
        match self {
            Self::Top => document.blame(problem),
            Self::Player => document.blame(problem.under("player")),
            Self::Listed(key, index) => document.blame(problem.under(*index).under(*key)),
            Self::MapObject(object) => {
                let path = std::mem::replace(&mut problem.path, vec!["map".into(), "file".into()]);
                let property = path.iter().rev().find_map(|key| match key {
                    Key::Name(name) => Some(format!("`{name}` of ")),
                    Key::Index(_) => None,
                });
                let property = property.unwrap_or_default();
                document.blame(problem).note(format!("in {property}the map's {object}"))
            }
        }
    }
}

/// The nearest tick to a time.
pub(crate) fn tick_at(seconds: f64, tick_rate: u32) -> u32 {
    (seconds * f64::from(tick_rate)).round() as u32
}

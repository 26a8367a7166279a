//! TOML into a checked description of a run.

mod builder;
mod director;
mod document;
mod expect;
mod ids;
mod map;
mod origin;
mod read;
mod testing;
#[cfg(test)]
mod tests;
pub(crate) mod time;

use std::sync::Arc;

use crate::api::StandIn;
use crate::map::Map;
use crate::motion::BodyDef;
use crate::source::{Diagnostic, Sources};
use crate::value::Problem;
use crate::world::input::{BodySpec, FlockSpec, Input};
pub use builder::ScenarioBuilder;
use director::DirectorSpec;
use document::Document;
pub(crate) use expect::{Assertion, Expectation, When};
pub(crate) use ids::split_id;
pub(crate) use origin::Origin;
#[cfg(feature = "cli")]
pub(crate) use read::{DEFAULT_TICK_RATE, GRAVITY, TICK_RATE};
pub(crate) use testing::{SnapshotFilter, stands_for};
use time::tick_at;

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
    pub(crate) director: Option<(DirectorSpec, Origin)>,
    pub(crate) map: Arc<Map>,
    /// The player, the `[[npc]]` tables, then the map's objects. Each has an id of its own.
    pub(crate) bodies: Arc<[(BodySpec, Origin)]>,
    pub(crate) flocks: Arc<[(FlockSpec, Origin)]>,
    /// Bodies that may come later, for which loading builds the pathfinder's tables.
    pub(crate) prepared: Arc<[BodyDef]>,
    /// Sorted. An input fires in the step that starts at its tick.
    pub(crate) timeline: Arc<[(u32, Input, Origin)]>,
    pub(crate) expectations: Arc<[(Expectation, Origin)]>,
    pub(crate) snapshot: SnapshotFilter,
    /// The inputs that a hunt may make at any time.
    pub(crate) hunt_moves: Arc<[(Input, Origin)]>,
    document: Arc<Document>,
}

impl Scenario {
    /// Its map as loaded, with its objects, its rooms and its projection.
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// An NPC of the map, without the params that it only inherited and that its behaviour lacks.
    pub(crate) fn without_inherited(
        &self,
        spec: &BodySpec,
        origin: &Origin,
        problems: &[Problem],
    ) -> Option<BodySpec> {
        let Origin::MapObject(object) = origin else { return None };
        let (inherited, mut spec) = (&object.inherited_params, spec.clone());
        // A longer path is a mistake inside a param that does exist.
        let unknown = problems.iter().filter_map(|it| {
            it.unknown_name.as_deref().filter(|name| it.path == ["params".into(), (*name).into()])
        });
        for name in unknown.filter(|name| inherited.iter().any(|it| it == name)) {
            spec.params.remove(name);
        }
        Some(spec)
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

    /// Its file, as plain data.
    pub(crate) fn as_written(&self) -> crate::source::Result<crate::value::Value> {
        self.document.parse()
    }

    /// Turns a problem, whose path starts inside the table at `origin`, into a file and a line.
    pub(crate) fn blame(&self, origin: &Origin, problem: Problem) -> Diagnostic {
        origin.blame(&self.document, problem)
    }
}

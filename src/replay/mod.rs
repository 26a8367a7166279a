//! Recordings: one file that holds a run's scenario, scripts and inputs, and checks every tick.
//!
//! ```
//! use npcsim::replay::{Recorder, Recording};
//! use npcsim::{Input, Scenario, Simulation, Sources, Who};
//!
//! let toml = "map.rows = 'P...b'\nplayer.at = 'P'";
//! let scenario = Scenario::from_sources(Sources::new().with("hall.toml", toml), "hall.toml")?;
//! let mut sim = Simulation::new(&scenario)?;
//!
//! let mut bytes = Vec::new();
//! let mut recorder = Recorder::new(&mut bytes, &sim)?; // or `Recorder::create(path, &sim)`
//! recorder.step(&mut sim, &[Input::WalkTo { who: Who::Player, to: "b".into() }])?;
//! for _ in 1..90 {
//!     recorder.step(&mut sim, &[])?;
//! }
//! recorder.finish(&sim)?;
//!
//! let recording = Recording::from_bytes(bytes)?; // or `Recording::open(path)`
//! assert_eq!(recording.verify()?, None);
//! assert_eq!(recording.seek(45)?.simulation().tick(), 45);
//! # Ok::<(), npcsim::Error>(())
//! ```

mod answers;
mod compare;
mod entries;
mod format;
mod frame;
mod index;
mod line;
mod mismatch;
mod pending;
mod playback;
mod recorder;
mod recording;
#[cfg(feature = "cli")]
mod report;
mod stored_input;
mod track;
mod track_writer;

pub use index::Ending;
pub use mismatch::Mismatch;
pub use playback::{Playback, Step};
pub use recorder::Recorder;
pub use recording::Recording;
#[cfg(feature = "cli")]
pub(crate) use report::{Remark, SnapshotGhost, TestReport};
pub use track::{Moment, Sighting};

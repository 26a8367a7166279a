//! A deterministic NPC runtime for 2D games: write behaviours in Lua, replay recorded play, and
//! snapshot-test scenarios.
//!
//! Start with [`Scenario`], which describes a level, and [`Simulation`], which runs it. [`nav`] and
//! [`steering`] also work on their own, with no simulation.
//!
//! ```
//! use npcsim::{BodySpec, Scenario, Simulation};
//!
//! let scenario = Scenario::builder()
//!     .rows("#######\n#P...g#\n#######")
//!     .player(BodySpec::player("P"))
//!     .npc(BodySpec::npc("g").id("guard").param("hostile", true))
//!     .build()?;
//! let mut sim = Simulation::new(&scenario)?;
//! sim.step(&[])?;
//! assert_eq!(sim.body("guard").unwrap().state, "chase");
//! # Ok::<(), npcsim::Error>(())
//! ```

mod api;
mod behaviour;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod host;
mod lua;
pub mod map;
mod math;
mod motion;
pub mod nav;
mod output;
pub mod replay;
mod save;
mod scenario;
mod sim;
mod source;
pub mod testing;
mod value;
#[cfg(feature = "cli")]
mod view;
mod world;

pub use api::Game;
pub use map::Place;
pub use math::{Rect, Vec2};
pub use motion::Status;
pub use motion::steering;
pub use nav::platforms::{PathSegment, PathSegmentKind};
pub use scenario::{Scenario, ScenarioBuilder};
pub use sim::{
    Body, BodyKey, Checkpoint, Clock, Columns, PhaseTimes, RULES_VERSION, RayHit, Simulation, Stats,
};
pub use source::{Diagnostic, Error, ErrorKind, Location, Result, Sources};
pub use value::{Name, Table, Value};
pub use world::input::{BodySpec, Facing, FlockSpec, Input, Who};
pub use world::{BodyId, Event, EventKind};

/// The manual's Rust, as doctests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../docs/embedding.md")]
    struct Embedding;
    #[doc = include_str!("../docs/hunt.md")]
    struct Hunt;
    #[doc = include_str!("../docs/maps.md")]
    struct Maps;
    #[doc = include_str!("../docs/navigation.md")]
    struct Navigation;
    #[doc = include_str!("../docs/recordings.md")]
    struct Recordings;
    #[doc = include_str!("../docs/scenarios.md")]
    struct Scenarios;
    #[doc = include_str!("../docs/testing.md")]
    struct Testing;
}

#[cfg(feature = "send")]
const _: () = {
    const fn is_send<T: Send>() {}
    is_send::<Simulation>();
};

//! A deterministic NPC runtime for 2D games.

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod map;
mod math;
mod motion;
pub mod nav;
pub mod replay;
mod scenario;
mod script;
mod sim;
mod source;
pub mod testing;
mod value;
#[cfg(feature = "cli")]
mod view;
mod world;

pub use map::Place;
pub use math::{Rect, Vec2};
pub use motion::steering;
pub use motion::Status;
pub use scenario::{Scenario, ScenarioBuilder};
pub use sim::{Body, Clock, Event, PhaseTimes, RULES_VERSION, Simulation, Stats};
pub use world::input::{BodySpec, Facing, FlockSpec, Input, Who};
pub use source::{Diagnostic, Error, Location, Result, Sources};
pub use value::{Name, Table, Value};

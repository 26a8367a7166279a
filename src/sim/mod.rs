//! [`Simulation`]: the order of a tick, and what a host can do between ticks.

mod arrays;
mod bodies;
mod checkpoint;
mod clock;
mod deciding;
mod inputs;
mod inspect;
mod load;
#[cfg(feature = "cli")]
mod overlay;
mod paths;
mod prepare;
mod probes;
mod program;
mod questions;
mod save;
mod simulation;

pub(crate) use self::arrays::BodyArrays;
pub use self::arrays::Columns;
pub use self::bodies::{Body, BodyKey};
pub use self::checkpoint::Checkpoint;
pub use self::clock::Clock;
pub(crate) use self::inspect::Expression;
pub(crate) use self::probes::Reception;
pub use self::questions::RayHit;
pub use self::simulation::{PhaseTimes, RULES_VERSION, Simulation, Stats};

//! The hunt: a search, in the player's place, for inputs that break what must always hold.
//!
//! It plays short [episodes](episode) from moments at which some [fact](facts) was new. The latest
//! signs of progress are [`leads`], from which it tries a whole [`agenda`] in order, and a [`scout`]
//! tells it where to walk first. Beside those, an [`archive`] keeps every such moment, and gives the
//! rarest to random episodes.
//!
//! Episodes go in rounds. Those of one round all read the same archive, and their outcomes are taken
//! in a fixed order, so the number of threads changes nothing but the time.

mod actions;
mod agenda;
mod archive;
mod cause;
mod chance;
mod checkpoints;
mod episode;
mod facts;
mod finding;
mod leads;
mod run;
mod scout;
mod search;
mod shrink;
mod target;
mod workers;

#[cfg(feature = "cli")]
pub(crate) use cause::Site;
pub use finding::{Finding, FindingKind, HuntReport};
pub use search::Hunt;

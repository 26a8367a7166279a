//! The hunt: a search, in the player's place, for inputs that break what must always hold.
//!
//! It keeps an [`archive`] of the moments at which some [fact](facts) was new, and plays short
//! random [episodes](episode) from the rarest of them. Episodes go in rounds. Those of one round
//! all read the same archive, and their outcomes are taken in a fixed order, so the number of
//! threads changes nothing but the time.

mod actions;
mod archive;
mod cause;
mod chance;
mod checkpoints;
mod episode;
mod facts;
mod finding;
mod run;
mod search;
mod shrink;
mod target;
mod workers;

#[cfg(feature = "cli")]
pub(crate) use cause::Site;
pub use finding::{Finding, FindingKind, HuntReport};
pub use search::Hunt;

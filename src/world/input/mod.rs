//! The one way into a running world. A timeline, a host, a page and a recording all feed the same
//! [`Input`], read by the same code.

mod action;
mod facing;
mod keys;
mod limits;
mod spec;
#[cfg(test)]
mod tests;
mod who;

pub use self::action::Input;
pub use self::facing::Facing;
pub(crate) use self::facing::direction;
pub(crate) use self::keys::{BodyKeys, PASSES};
pub(crate) use self::limits::{MAX_BODIES, MAX_DISTANCE, THINK_RATE};
pub(crate) use self::spec::other_spelling;
pub use self::spec::{BodySpec, FlockSpec};
pub use self::who::Who;

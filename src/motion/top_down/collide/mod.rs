//! Moving bodies for one tick, without entering walls or each other.

pub(crate) mod integrate;
pub(crate) mod planes;
mod resolve;
pub(crate) mod walls;

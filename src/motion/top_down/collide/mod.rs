//! Moving bodies for one tick, without entering walls or each other.

mod inertia;
pub(crate) mod integrate;
pub(crate) mod planes;
mod resolve;
pub(crate) mod walls;

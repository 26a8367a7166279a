//! What the benchmarks share.

pub mod yardstick;
pub mod scenes;

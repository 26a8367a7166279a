//! What the benchmarks share.

pub mod scenes;
pub mod yardstick;

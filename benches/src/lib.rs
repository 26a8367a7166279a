//! What the benchmarks share.

pub mod yardstick;

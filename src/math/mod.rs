//! Vectors, checksums and seeded random streams that give the same bits on every CPU.

mod digest;
mod floor;
mod random;
mod vec2;

pub(crate) use digest::{Digest, hash_bytes};
pub(crate) use floor::floor;
pub(crate) use random::{Dice, Stream};
pub use vec2::{Rect, Vec2};

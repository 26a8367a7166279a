//! Sight, rays and sound.

pub(super) mod lines;
pub(super) mod sound;

//! Bodies, their senses and their events.

pub(crate) mod input;

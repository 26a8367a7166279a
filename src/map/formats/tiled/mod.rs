//! Tiled maps and worlds.
//!
//! [`files`] gets XML and JSON through the `tiled` crate, [`project`] adds what classes imply,
//! [`rules`] says what is solid, and [`walls`] paints that onto the grid.

mod files;
mod layers;
mod project;
mod reader;
mod rules;
#[cfg(feature = "cli")]
mod scenery;
mod sprite;
#[cfg(test)]
mod tests;
mod walls;
mod world;

pub(super) use reader::Reader;
#[cfg(feature = "cli")]
pub(super) use scenery::draw;

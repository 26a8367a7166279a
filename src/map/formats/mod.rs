//! A reader for each kind of map. [`load`] chooses one by the ending of a file's name.
//!
//! [`tiled`] and [`ldtk`] give [`rooms`], which [`assemble`] lays out, paints onto one grid with
//! [`paint`], and names with [`objects`].

pub(super) mod ascii;
mod assemble;
mod conventions;
#[cfg(feature = "cli")]
mod draw;
mod json;
mod ldtk;
mod limits;
mod load;
mod locate;
mod moving_ai;
mod objects;
pub(super) mod packed;
mod paint;
mod rooms;
#[cfg(feature = "cli")]
pub(super) mod scenery;
#[cfg(test)]
mod tests;
mod tiled;

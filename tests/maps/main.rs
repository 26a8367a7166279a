//! Maps from editors are read as their authors meant them, through the library and the binary.

#[cfg(feature = "cli")]
mod commands;
mod ldtk;
mod mistakes;
mod objects;
mod projections;
mod support;
mod tiled;

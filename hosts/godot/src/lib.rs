//! The addon's native half: `NpcSimulation`, on which the nodes in `addons/npcsim` are built.

mod convert;
mod export;
mod files;
mod simulation;

use godot::prelude::*;

struct Npcsim;

// SAFETY: the library starts no threads, and its classes are used only through Godot.
#[gdextension]
unsafe impl ExtensionLibrary for Npcsim {}

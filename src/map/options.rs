//! The options of the map readers.

use std::collections::BTreeMap;

use crate::math::Rect;
use crate::source::Diagnostic;
use crate::value::{Problem, Table};

/// A tile's side in pixels, where a map does not give one.
pub(crate) const DEFAULT_TILE_SIZE: f32 = 32.0;

/// How to read a map file. Later releases add fields, so end with `..MapOptions::default()`.
#[derive(Clone, Debug, Default)]
pub struct MapOptions {
    /// Tiled and LDtk: look for walls on these layers only.
    pub layers: Option<Vec<String>>,
    /// Tiled and LDtk: everything on these layers is solid, and nothing else is.
    pub solid_layers: Option<Vec<String>>,
    /// For some of `solid_layers`, the part of each object or picture that is solid, in fractions
    /// of its size. `Rect::new(0.0, 0.75, 1.0, 0.25)` is the bottom quarter.
    pub footprints: BTreeMap<String, Rect>,
    /// Tiled and LDtk: a cell's side in pixels, for a grid finer than the tiles.
    pub cell_size: Option<f32>,
    /// Tiled: the path of the `.tiled-project` file, if it is not the nearest above the map.
    pub project: Option<String>,
    /// LDtk: tiles as a legend gives them, by an IntGrid value's name or number.
    pub legend: Table,
    /// Moving AI: a tile's side in pixels, 32 by default.
    pub tile_size: Option<f32>,
}

/// What a reader needs to know of whoever asks for a map.
#[derive(Clone, Copy)]
pub(crate) struct Caller<'a> {
    /// Locates a mistake in the options. The problem's path starts at a key of `[map]`.
    pub blame: &'a dyn Fn(Problem) -> Diagnostic,
    /// Whether the map is only looked at, so that a link may lead to a room which is not read.
    pub is_preview: bool,
}

impl Caller<'_> {
    pub const LIBRARY: Self = Self { blame: &Diagnostic::from, is_preview: false };
}

impl MapOptions {
    /// The first that is set of those that only a map from an editor can use.
    pub(crate) fn key_for_layers(&self) -> Option<&'static str> {
        let keys = [
            ("layers", self.layers.is_some()),
            ("solid_layers", self.solid_layers.is_some() || !self.footprints.is_empty()),
            ("cell_size", self.cell_size.is_some()),
            ("project", self.project.is_some()),
        ];
        keys.into_iter().find_map(|(key, is_set)| is_set.then_some(key))
    }
}

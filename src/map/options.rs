//! The options of the map readers.

use std::collections::BTreeMap;

use crate::math::Rect;
use crate::value::Table;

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

impl MapOptions {
    /// Whether any is set that only a map from an editor can use.
    pub(crate) fn need_layers(&self) -> bool {
        self.layers.is_some()
            || self.solid_layers.is_some()
            || !self.footprints.is_empty()
            || self.cell_size.is_some()
            || self.project.is_some()
    }
}

//! The options of the map readers.

/// A tile's side in pixels, where a map does not give one.
pub(crate) const DEFAULT_TILE_SIZE: f32 = 32.0;

/// How to read a map file.
#[derive(Clone, Debug, Default)]
pub struct MapOptions {
    /// Tiled: look for walls on these layers only.
    pub layers: Option<Vec<String>>,
    /// Tiled: everything on these layers is solid, and nothing else is.
    pub solid_layers: Option<Vec<String>>,
    /// Tiled: a cell's side in pixels, for a grid finer than the tiles.
    pub cell_size: Option<f32>,
    /// Moving AI: a tile's side in pixels, 32 by default.
    pub tile_size: Option<f32>,
}

impl MapOptions {
    pub(crate) fn are_for_tiled(&self) -> bool {
        self.layers.is_some() || self.solid_layers.is_some() || self.cell_size.is_some()
    }
}

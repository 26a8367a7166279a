//! The grid, its named places, and the readers of map files.

mod grid;
mod place;
mod tile;

use std::collections::BTreeMap;

use crate::value::{Name, Value};
pub use grid::{Cell, Grid, MAX_SIDE};
pub use place::{Area, Place};
pub(crate) use place::{Feature, Places};
pub use tile::{Faces, Tile, TileKind};

/// A level: its grid, and what is named or placed on it.
#[derive(Clone, Debug)]
pub struct Map {
    pub(crate) grid: Grid,
    pub(crate) places: Places,
    /// The tile for each character that a map's rows or a `set_tile` may use.
    pub(crate) legend: BTreeMap<char, Tile>,
    /// Objects that spawn an NPC: each one's description for messages, and its `[[npc]]` keys.
    pub(crate) npcs: Vec<(Name, Value)>,
}

impl Map {
    /// The cells as loaded, before any edit.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Why a cell is solid, where the grid alone does not tell: a layer and a rule.
    pub(crate) fn why_solid(&self, _cell: Cell) -> Option<String> {
        None
    }
}

//! The sorts of tile that the page tells apart.

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::json::packed;
use crate::map::{Grid, Tile, TileKind};

/// As `DrawnTile` in history.js.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub(super) struct DrawnTile {
    /// What stands there, as an ASCII map writes it.
    symbol: char,
    /// Unless it has the default.
    kind: Option<&'static str>,
    /// How it differs from the plain tile of its symbol, in the words of the page's key.
    traits: Vec<&'static str>,
    opaque: bool,
}

impl From<Tile> for DrawnTile {
    fn from(tile: Tile) -> Self {
        let traits = [
            ("ladder", tile.ladder && tile.kind != TileKind::Floor),
            ("locked", tile.locked && tile.kind == TileKind::ClosedDoor),
            ("see-through", tile.is_solid() && !tile.is_opaque()),
            ("opaque", !tile.is_solid() && tile.is_opaque()),
            ("slow", tile.pace < 1.0),
            ("fast", tile.pace > 1.0),
            ("costly", tile.cost > 0.0),
            ("end-only", tile.end_only),
        ];
        Self {
            symbol: tile.symbol(),
            kind: tile
                .name
                .get()
                .filter(|name| !name.eq_ignore_ascii_case(Tile::of(tile.kind).kind_name())),
            traits: traits.into_iter().filter_map(|(word, has)| has.then_some(word)).collect(),
            opaque: tile.is_opaque(),
        }
    }
}

/// Those that the run has had so far, in order of first use.
#[derive(Default)]
pub(super) struct Palette {
    tiles: Vec<DrawnTile>,
    indices: FxHashMap<DrawnTile, u16>,
}

impl Palette {
    pub fn tiles(&self) -> &[DrawnTile] {
        &self.tiles
    }

    pub fn index(&mut self, tile: Tile) -> u16 {
        *self.indices.entry(tile.into()).or_insert_with_key(|tile| {
            self.tiles.push(tile.clone());
            u16::try_from(self.tiles.len() - 1).unwrap_or(u16::MAX)
        })
    }

    /// Each cell's index, packed.
    pub fn pack(&mut self, grid: &Grid) -> String {
        let (tiles, cells) = grid.tiles();
        let mut indices = vec![None; tiles.len()];
        let index = |cell: &u16| {
            let at = usize::from(*cell);
            indices[at].get_or_insert_with(|| self.index(tiles[at])).to_le_bytes()
        };
        packed(&cells.iter().flat_map(index).collect::<Vec<u8>>())
    }
}

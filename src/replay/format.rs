//! What the frames hold, in postcard's encoding.
//!
//! Every later release must read these, so a field is never added, removed or moved, and none is a
//! type of the simulation's, which would be free to change. Format 2 adds four kinds of [`Mark`],
//! three of frame, and a list of answers after each [`Header`], [`Ticks`] and [`Failure`]. In the
//! list after `Ticks`, each answer comes with the index of its step.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::api::Answer;
use crate::map::{Cell, Grid, Tile};
use crate::math::Vec2;
use crate::source::{Bundle, Script};
use crate::value::{Name, Value};

#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    /// The version of npcsim that wrote it, for messages.
    pub release: String,
    /// The scenario's path among `files`.
    pub scenario: String,
    pub files: Vec<(String, ByteBuf)>,
    pub seed: u64,
    pub tick_rate: u32,
    /// Whether the run begins from the first keyframe, and not by loading the scenario.
    pub from_keyframe: bool,
    /// The checksum of the first tick.
    pub checksum: u32,
    /// The cells at the first tick, so that the track can be drawn without loading anything.
    pub grid: StoredGrid,
}

pub(super) type Scripts = Vec<StoredScript>;

#[derive(Serialize, Deserialize)]
pub(super) struct StoredScript {
    pub name: String,
    file: String,
    text: Arc<str>,
}

impl StoredScript {
    pub fn all(bundle: Bundle) -> impl Iterator<Item = Self> {
        bundle.scripts.into_iter().map(|(name, Script { file, text })| Self { name, file, text })
    }

    pub fn into_entry(self) -> (String, Script) {
        (self.name, Script { file: self.file, text: self.text })
    }
}

/// Consecutive steps.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Ticks {
    /// For each step, the low half of the checksum after it.
    pub checksums: Vec<[u8; 4]>,
    /// The full checksum after the last step, where a keyframe is due.
    pub full_checksum: Option<u64>,
    /// Each input's step, as an index into `checksums`, and the table that a scenario would give.
    pub inputs: Vec<(u32, Value)>,
    /// One [`Mark`] after another.
    pub track: ByteBuf,
}

/// A step that ended in a script's error.
#[derive(Serialize, Deserialize)]
pub(super) struct Failure {
    pub inputs: Vec<Value>,
    pub report: String,
}

/// What the host answered to one call of `game.NAME(...)`.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct StoredAnswer {
    pub name: Name,
    pub arguments: Vec<Value>,
    /// A value, or the message of an error.
    pub reply: Result<Value, String>,
}

impl From<Answer> for StoredAnswer {
    fn from(Answer { name, arguments, reply }: Answer) -> Self {
        Self { name, arguments, reply }
    }
}

/// An item of the track. `N` and `V` are a name and a value, borrowed for writing.
#[derive(Serialize, Deserialize)]
pub(super) enum Mark<N, V> {
    /// What follows happened on this tick.
    Tick(u32),
    /// Only in format 1.
    OldEvent {
        who: N,
        name: N,
        data: V,
    },
    Tile {
        x: i32,
        y: i32,
        tile: StoredTile,
    },
    Sample(Sample),
    /// Only in format 1.
    OldBump {
        who: N,
        contact: Contact<N>,
    },
    Event {
        who: N,
        /// 0 for none.
        handle: u32,
        from_script: bool,
        name: N,
        data: V,
    },
    /// The runtime's `bumped`, in a third of the bytes and the time. Most of a crowd's events are
    /// these.
    Bump {
        who: N,
        handle: u32,
        contact: Contact<N>,
    },
    /// In place of `Tile`, for one that a [`StoredTile`] cannot hold.
    WholeTile {
        x: i32,
        y: i32,
        tile: WholeTile,
    },
    /// After a sample: indices into its list, with new radii.
    Radii(Vec<(u32, f32)>),
}

/// The data of a `bumped` event.
#[derive(Serialize, Deserialize)]
pub(super) struct Contact<N> {
    pub at: [f32; 2],
    pub other: N,
    pub other_at: [f32; 2],
}

/// The bodies, as changes to the list that the sample before left.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Sample {
    /// Indices into the old list, rising.
    pub gone: Vec<u32>,
    /// Ids and radii to append. A new body starts at [0, 0] with no state.
    pub new: Vec<(Name, f32)>,
    /// Indices into the new list, with new states.
    pub states: Vec<(u32, Name)>,
    /// For every body, how far it went along x and y, in [`STEPS_PER_CELL`]ths of a cell, and its
    /// facing: the signs of x and y, as `3 * (y + 1) + (x + 1)`.
    pub moves: Vec<(i32, i32, u8)>,
}

/// The track's resolution: a pixel, with the usual tiles.
pub(super) const STEPS_PER_CELL: f32 = 32.0;

/// A tile with all its keys, by their names in MessagePack, so that later releases can add more.
#[derive(Serialize, Deserialize)]
pub(super) struct WholeTile(ByteBuf);

impl WholeTile {
    pub fn is_needed_for(tile: Tile) -> bool {
        StoredTile::from(tile).tile() != Some(tile)
    }

    pub fn tile(&self) -> Option<Tile> {
        rmp_serde::from_slice(&self.0).ok()
    }
}

impl From<Tile> for WholeTile {
    fn from(tile: Tile) -> Self {
        Self(rmp_serde::to_vec_named(&tile).expect("plain data fits in memory").into())
    }
}

/// The cells of the header's grid, row by row, as indices into `tiles`.
#[derive(Serialize, Deserialize)]
pub(super) struct WholeGrid {
    tiles: Vec<WholeTile>,
    cells: Vec<u16>,
}

impl WholeGrid {
    /// `None` if a [`StoredGrid`] holds all of it.
    pub fn of(grid: &Grid) -> Option<Self> {
        let (palette, cells) = grid.tiles();
        let is_needed = palette.iter().any(|tile| WholeTile::is_needed_for(*tile));
        let tiles = palette.iter().map(|tile| (*tile).into());
        is_needed.then(|| Self { tiles: tiles.collect(), cells: cells.into() })
    }

    pub fn paint(&self, mut grid: Grid) -> Option<Grid> {
        let tiles: Vec<Tile> = self.tiles.iter().map(WholeTile::tile).collect::<Option<_>>()?;
        for (cell, index) in grid.cells().zip(&self.cells) {
            grid.set(cell, *tiles.get(usize::from(*index))?).ok()?;
        }
        Some(grid)
    }
}

/// A tile with the keys that format 1 knew.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredTile {
    symbol: char,
    cost: f32,
    end_only: bool,
    locked: bool,
    see_through: bool,
}

impl From<Tile> for StoredTile {
    fn from(tile: Tile) -> Self {
        let Tile { cost, end_only, locked, see_through, .. } = tile;
        Self { symbol: tile.symbol(), cost, end_only, locked, see_through }
    }
}

impl StoredTile {
    pub fn tile(&self) -> Option<Tile> {
        let Self { symbol, cost, end_only, locked, see_through } = *self;
        Some(Tile { cost, end_only, locked, see_through, ..Tile::from_symbol(symbol)? })
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredGrid {
    width: u32,
    height: u32,
    pub cell_size: f32,
    origin: [f32; 2],
    /// Row by row: a count of equal cells, and their tile.
    runs: Vec<(u32, StoredTile)>,
}

impl From<&Grid> for StoredGrid {
    fn from(grid: &Grid) -> Self {
        let mut runs: Vec<(u32, Tile)> = Vec::new();
        for tile in grid.cells().map(|cell| grid.tile(cell)) {
            match runs.last_mut() {
                Some((count, last)) if *last == tile => *count += 1,
                _ => runs.push((1, tile)),
            }
        }
        let origin = grid.bounds().min;
        Self {
            width: grid.width(),
            height: grid.height(),
            cell_size: grid.cell_size(),
            origin: [origin.x, origin.y],
            runs: runs.into_iter().map(|(count, tile)| (count, tile.into())).collect(),
        }
    }
}

impl StoredGrid {
    pub fn grid(&self) -> Option<Grid> {
        let origin = Some(Vec2::from(self.origin)).filter(|origin| origin.is_finite())?;
        let mut grid = Grid::new(self.width, self.height, self.cell_size).ok()?.with_origin(origin);
        let mut cells = grid.cells();
        for (count, tile) in &self.runs {
            let tile = tile.tile()?;
            (0..*count)
                .try_for_each(|_| cells.next().and_then(|at: Cell| grid.set(at, tile).ok()))?;
        }
        cells.next().is_none().then_some(grid)
    }
}

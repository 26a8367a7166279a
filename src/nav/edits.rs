//! Changes to the grid, and carrying them through a save.

use serde::{Deserialize, Serialize};

use super::NavGrid;
use crate::map::{Cell, Grid, Tile};
use crate::source::Result;

/// All that sets a [`NavGrid`] apart from a new one of the same map. Its size follows the cells
/// that differ, not the number of edits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NavEdits {
    tiles: Vec<(Cell, Tile)>,
    revision: u64,
    searches: u64,
}

impl NavEdits {
    /// The cells that differ from the map as loaded, in order, each with its tile now.
    pub fn tiles(&self) -> &[(Cell, Tile)] {
        &self.tiles
    }
}

impl NavGrid {
    /// Replaces a tile. Only the tables near it are repaired, so a door may toggle on every tick.
    ///
    /// # Errors
    /// As for [`Grid::set`]. Nothing has changed then.
    pub fn set_tile(&mut self, cell: Cell, tile: Tile) -> Result<()> {
        let old = self.grid.tile(cell);
        self.grid.set(cell, tile)?;
        self.revision = self.revision.wrapping_add(1);
        if tile == old {
            return Ok(());
        }
        let original = *self.originals.entry(cell).or_insert(old);
        if original == tile {
            self.originals.remove(&cell);
        }
        self.atlas.note_edit(original, old, tile);
        self.to_solid.repair(cell, tile);
        self.to_rough.repair(cell, tile);
        self.tables.repair(&self.grid, cell, old);
        Ok(())
    }

    /// How many times a tile has been set. What was planned at another revision may be out of date.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// What a save needs, beside the map as loaded.
    pub fn edits(&self) -> NavEdits {
        let tiles = self.originals.keys().map(|&cell| (cell, self.grid.tile(cell))).collect();
        NavEdits { tiles, revision: self.revision, searches: self.searches }
    }

    /// The grid that gave `edits`, from the map that it started as. Every query then has the same
    /// result and takes the same work.
    ///
    /// # Errors
    /// If an edit is off the map, or its tile is not valid.
    pub fn restore(original: Grid, edits: &NavEdits) -> Result<Self> {
        let mut nav = Self::new(original);
        nav.redo(edits).map(|()| nav)
    }

    /// Puts the tiles back as they were when `edits` was taken from this grid, repairing only what
    /// differs. Returns false if nothing had changed since.
    pub(crate) fn roll_back(&mut self, edits: &NavEdits) -> bool {
        let is_listed =
            |cell: &Cell| edits.tiles.binary_search_by_key(cell, |(cell, _)| *cell).is_ok();
        let undone = self
            .originals
            .iter()
            .filter(|(cell, _)| !is_listed(cell))
            .map(|(cell, tile)| (*cell, *tile));
        let redone =
            edits.tiles.iter().copied().filter(|(cell, tile)| self.grid.tile(*cell) != *tile);
        let changes: Vec<(Cell, Tile)> = undone.chain(redone).collect();
        let changed = !changes.is_empty() || self.revision != edits.revision;
        for (cell, tile) in changes {
            self.set_tile(cell, tile).expect("the grid has held this tile there before");
        }
        self.revision = edits.revision;
        self.searches = edits.searches;
        changed
    }

    /// [`restore`](Self::restore), for a grid that has not been edited yet.
    pub(crate) fn redo(&mut self, edits: &NavEdits) -> Result<()> {
        edits.tiles.iter().try_for_each(|&(cell, tile)| self.set_tile(cell, tile))?;
        (self.revision, self.searches) = (edits.revision, edits.searches);
        Ok(())
    }
}

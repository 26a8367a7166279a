//! Changes to the grid, and carrying them through a save.

use serde::{Deserialize, Serialize};

use super::links::Links;
use crate::map::{Cell, Tile};

/// All that sets a [`NavGrid`](super::NavGrid) apart from a new one of the same map. Its size follows the cells
/// that differ and the links, not the number of edits.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NavEdits {
    tiles: Vec<(Cell, Tile)>,
    revision: u64,
    searches: u64,
    #[serde(default)]
    links: Links,
}

impl NavEdits {
    /// `tiles` is sorted by cell.
    pub(super) fn new(
        tiles: Vec<(Cell, Tile)>,
        links: Links,
        revision: u64,
        searches: u64,
    ) -> Self {
        Self { tiles, revision, searches, links }
    }

    pub(super) fn links(&self) -> &Links {
        &self.links
    }

    pub(super) fn revision(&self) -> u64 {
        self.revision
    }

    pub(super) fn searches(&self) -> u64 {
        self.searches
    }

    /// The cells that differ from the map as loaded, in order, each with its tile now.
    pub fn tiles(&self) -> &[(Cell, Tile)] {
        &self.tiles
    }
}

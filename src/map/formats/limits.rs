//! How much a map from an editor may ask for. Each limit lies far above what a real map needs.

use crate::source::Result;
use crate::value::Problem;

/// Tiles in all layers of a map or a world: eight layers of the largest map, 512 MiB unpacked.
pub(super) const MAX_TILES: u64 = 1 << 27;
/// Levels of XML elements or of classes. Groups and class properties are read recursively.
pub(super) const MAX_NESTING: usize = 48;
/// References in a row: a map, a template, its tileset, a template for a collision shape.
pub(super) const MAX_REFERENCES: usize = 6;
/// Bytes of templates, counted once for each object that copies one.
pub(super) const MAX_TEMPLATE_BYTES: u64 = 256 << 20;
/// Folders in which a Tiled project is sought, from the map's own upwards.
pub(super) const MAX_FOLDERS_UP: usize = 16;
/// Rooms in a map: the maps of a world, the levels of a project, or all those of a list.
pub(super) const MAX_ROOMS: usize = 16_384;
/// Bytes of a compiled pattern of a world, which also bounds the work of matching one file's name.
pub(super) const MAX_PATTERN_BYTES: usize = 256 << 10;
/// Work in putting shapes on the grid, in cells painted: the largest grid 32 times over.
const MAX_WORK: u64 = 1 << 29;

/// Counts work, since a small file can hold many shapes that each cover the whole grid.
#[derive(Default)]
pub struct Budget(u64);

impl Budget {
    /// Keeping a cell, a corner or a row of an outline costs as much as painting this many cells.
    pub const KEPT: u64 = 16;

    /// And keeping a property's value, this many.
    pub const VALUE: u64 = 32;

    #[inline]
    pub fn spend(&mut self, work: u64) -> Result<()> {
        self.0 += work;
        if self.0 <= MAX_WORK {
            return Ok(());
        }
        let problem = Problem::new(
            "the map's shapes cover the grid too many times over, or it has too many properties",
        );
        Err(problem.help("use a larger `cell_size`, or leave layers out with `layers`").into())
    }
}

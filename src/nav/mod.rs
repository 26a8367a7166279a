//! Paths, fills, flow fields and lines of sight: pure functions of a grid.
//!
//! A step goes to one of eight neighbours. It costs 1, or √2 on a diagonal, plus the cost of the
//! cell entered, and a diagonal needs both cells beside it open.
//!
//! ```
//! use npcsim::map::{Cell, Grid, Tile};
//! use npcsim::nav::{Goal, NavGrid, Search};
//!
//! let pillar = |cell| if cell == Cell::new(2, 0) { Tile::WALL } else { Tile::FLOOR };
//! let mut nav = NavGrid::new(Grid::from_fn(5, 2, 32.0, pillar)?);
//! let route = nav.find_path(Cell::new(1, 0), Goal::Cell(Cell::new(3, 0)), &Search::default());
//! assert_eq!(route.path().map(|path| path.cost()), Some(4.0));
//! # Ok::<(), npcsim::Error>(())
//! ```

mod astar;
mod clearance;
mod compass;
mod cost;
mod edits;
mod field;
mod find;
mod flood;
mod footing;
mod frame;
mod landmarks;
mod layer;
mod nearest;
mod path;
mod query;
mod queue;
mod reached;
mod regions;
mod scen;
mod scratch;
mod sight;
mod sound;
mod spot;
mod straighten;
mod tables;
mod target;
mod terrain;
#[cfg(test)]
mod tests;
mod tuning;

use std::collections::BTreeMap;
use std::fmt;

use crate::map::{Cell, Grid, Tile};
use clearance::Distances;
pub use cost::{ExtraCost, NEAR_WALL_COST};
pub use edits::NavEdits;
pub use field::{Fill, FlowField};
use frame::Frame;
use landmarks::Atlas;
pub use path::{Path, Route, simplify_path};
pub use query::{Agent, Goal, Search};
pub use scen::Trial;
use scratch::Scratch;
pub(crate) use sound::Noise;
use tables::Tables;

/// A grid, with all that is derived from it to make queries fast.
///
/// Tables are built when a query first needs them, which is why queries take `&mut self`. No result
/// and no count of work depends on when that was. To search on several threads, clone it.
#[derive(Clone)]
pub struct NavGrid {
    grid: Grid,
    /// The tile as loaded, for each cell that differs now.
    originals: BTreeMap<Cell, Tile>,
    to_solid: Distances,
    /// To cells that are solid, costly or end-only.
    to_rough: Distances,
    tables: Tables,
    atlas: Atlas,
    scratch: Scratch,
    revision: u64,
    searches: u64,
    last_work: u64,
}

impl NavGrid {
    /// Takes a grid, and measures its clearance.
    pub fn new(grid: Grid) -> Self {
        let frame = Frame::of(&grid);
        let is_rough = |tile: Tile| tile.is_solid() || tile.cost > 0.0 || tile.end_only;
        Self {
            originals: BTreeMap::new(),
            to_solid: Distances::new(&grid, frame.all, Tile::is_solid),
            to_rough: Distances::new(&grid, frame.all, is_rough),
            tables: Tables::new(frame),
            atlas: Atlas::default(),
            scratch: Scratch::new(&frame),
            revision: 0,
            searches: 0,
            last_work: 0,
            grid,
        }
    }

    /// The tiles as they are now.
    #[inline]
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The work of the last path search, fill or flow field. A unit takes 10 to 30 ns. The count is
    /// the same on every machine, and leaves out the building of tables.
    pub fn last_work(&self) -> u32 {
        saturated(self.last_work)
    }

    /// How many path searches and flow fields have been asked for.
    pub fn searches(&self) -> u64 {
        self.searches
    }
}

impl fmt::Debug for NavGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NavGrid")
            .field("width", &self.grid.width())
            .field("height", &self.grid.height())
            .field("revision", &self.revision)
            .finish_non_exhaustive()
    }
}

fn saturated(work: u64) -> u32 {
    u32::try_from(work).unwrap_or(u32::MAX)
}

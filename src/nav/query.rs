//! What a caller asks for.

use serde::{Deserialize, Serialize};

use super::cost::ExtraCost;
use crate::map::{Cell, Terrain, Tile, TileKind};

/// What a body can get through. Later releases may add fields, so start from the default.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Agent {
    /// The side, in cells, of the square that it needs; 0 and 1 are alike. The square is centred
    /// on a path's cell, or if the side is even, on that cell's bottom right corner.
    pub width: u8,
    /// It plans as though unlocked doors were open.
    pub opens_doors: bool,
    /// It plans as though breakable walls were floor.
    pub breaches: bool,
    /// What each cell of such a wall then adds to the cost.
    pub breach_cost: u8,
    /// What kinds of tile and link mean to it. Agents with equal terrain share their tables.
    pub terrain: Terrain,
    /// In px/s. It turns a link's seconds into a cost, and 0 stands for 100.
    pub speed: u32,
    /// It plans as though there were no links.
    pub ignores_links: bool,
}

impl Agent {
    /// A body of this radius that opens nothing.
    pub fn of(radius: f32, cell_size: f32) -> Self {
        Self { width: ((2.0 * radius / cell_size).ceil() as u8).max(1), ..Self::default() }
    }

    /// The same agent at a speed in px/s.
    #[must_use]
    pub fn at_speed(self, speed: f32) -> Self {
        Self { speed: (speed.round() as u32).max(1), ..self }
    }

    /// Whether it can get into a tile, by opening or breaching it if need be.
    #[inline]
    pub fn enters(self, tile: Tile) -> bool {
        self.enters_as_seen(self.terrain.apply(tile))
    }

    /// The same, for a tile to which its terrain has been applied.
    #[inline]
    pub(super) fn enters_as_seen(self, tile: Tile) -> bool {
        match tile.kind {
            TileKind::ClosedDoor => self.opens_doors && tile.is_openable(),
            TileKind::Breakable => self.breaches,
            _ => !tile.is_solid(),
        }
    }

    /// The cells that its square takes before its own (left and up), and after it.
    pub(super) fn spread(self) -> (i32, i32) {
        let width = i32::from(self.width.max(1));
        ((width - 1) / 2, width / 2)
    }
}

/// Where a path may end.
#[derive(Clone, Copy)]
pub enum Goal<'a> {
    /// This cell. A wide agent that cannot stand on it need only cover it.
    Cell(Cell),
    /// Any cell near enough to this one, which may itself be a wall.
    Within {
        /// The middle.
        cell: Cell,
        /// In cells, from centre to centre.
        reach: f64,
    },
    /// Any cell that passes a test.
    Custom {
        /// Whether a path may end at a cell.
        test: &'a dyn Fn(Cell) -> bool,
        /// The least that it can cost to reach a goal from a cell. It speeds the search up; one
        /// that is too high may give a dearer path.
        estimate: Option<&'a dyn Fn(Cell) -> f64>,
    },
}

/// The rules of one query. `extra_cost` and `end_only` are asked about a cell at most once.
#[derive(Clone, Copy, Default)]
pub struct Search<'a> {
    /// Who walks.
    pub agent: Agent,
    /// Adds [`NEAR_WALL_COST`](super::NEAR_WALL_COST) beside walls. Much faster than the same rule
    /// in `extra_cost`.
    pub near_wall_cost: bool,
    /// Added to the tile's own cost on entering a cell.
    pub extra_cost: Option<&'a dyn Fn(Cell) -> ExtraCost>,
    /// More cells where a path may end, but which it may not cross or brush.
    pub end_only: Option<&'a dyn Fn(Cell) -> bool>,
    /// The work, as [`NavGrid::last_work`](crate::nav::NavGrid::last_work) counts it, after which the
    /// query gives up.
    pub budget: Option<u32>,
}

impl Search<'_> {
    /// The plain rules for an agent.
    pub fn by(agent: Agent) -> Self {
        Self { agent, ..Self::default() }
    }

    pub(super) fn has_closures(&self) -> bool {
        self.extra_cost.is_some() || self.end_only.is_some()
    }

    pub(super) fn most_work(&self) -> u64 {
        self.budget.map_or(u64::MAX, u64::from)
    }
}

//! Costs as whole numbers, so that ties are exact and sums do not depend on their order.

use serde::{Deserialize, Serialize};

use super::direction::Dir;
use crate::map::{Cell, Tile};
use crate::source::Result;
use crate::value::Problem;

/// A straight step. A multiple of 20, so that tenths and quarters are exact.
pub(super) const STRAIGHT: u64 = 23_780;

/// A diagonal step: 3363/2378 is √2 to seven digits.
pub(super) const DIAGONAL: u64 = 33_630;

/// Over twice what any path costs: 2²⁴ cells at under 2²⁹ units each.
pub(super) const INFINITE: u64 = 1 << 54;

/// The dearest [`ExtraCost`], in cells: the same as the dearest tile.
const MOST_EXTRA: f32 = 10_000.0;

/// What [`Search::near_wall_cost`](super::Search::near_wall_cost) adds on entering a cell that has
/// a solid one among its eight neighbours.
pub const NEAR_WALL_COST: f32 = 1.4;

/// What a caller adds to the cost of entering a cell. It cannot be negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ExtraCost(u32);

impl ExtraCost {
    /// Nothing extra.
    pub const NONE: Self = Self(0);

    /// As much as walking `cells` farther.
    ///
    /// # Errors
    /// If it is not 0 to 10,000.
    pub fn new(cells: f32) -> Result<Self> {
        if (0.0..=MOST_EXTRA).contains(&cells) {
            return Ok(Self(units(cells)));
        }
        Err(Problem::new(format!("an extra cost is 0 to {MOST_EXTRA}, not {cells}"))
            .help("to favour some cells, add a cost to the others")
            .into())
    }
}

/// Cells at the plain scale as units.
fn units(cells: f32) -> u32 {
    (f64::from(cells) * STRAIGHT as f64 + 0.5) as u32
}

/// The units in a cell walked at the usual pace. No step may cost less than [`STRAIGHT`], so on a
/// map with fast ground that is what the fastest costs, and a plain cell costs more.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct CostScale(u32);

impl CostScale {
    pub const PLAIN: Self = Self(STRAIGHT as u32);

    /// For a map on which no tile has a higher pace than this.
    pub fn of(fastest: f32) -> Self {
        Self(units(fastest.max(1.0)))
    }

    /// Cells as units.
    pub fn units(self, cells: f64) -> u64 {
        (cells * f64::from(self.0) + 0.5) as u64
    }

    /// What entering a tile adds to a step: its cost, and the time lost against the fastest.
    #[inline]
    pub fn entering(self, tile: Tile) -> u32 {
        if tile.pace == 1.0 && self == Self::PLAIN {
            return units(tile.cost);
        }
        let whole = self.units(f64::from(tile.cost) + 1.0 / f64::from(tile.pace));
        whole.saturating_sub(STRAIGHT).min(units(MOST_EXTRA).into()) as u32
    }

    /// An [`ExtraCost`] in units.
    #[inline]
    pub fn extra(self, extra: ExtraCost) -> u32 {
        (u64::from(extra.0) * u64::from(self.0) / STRAIGHT).min(units(MOST_EXTRA).into()) as u32
    }

    /// Units as cells walked.
    pub fn in_cells(self, units: u64) -> f64 {
        units as f64 / f64::from(self.0)
    }

    /// The most units that count as no dearer than `cells`, allowing for the rounding of √2.
    /// `None` if nothing does.
    pub fn at_most(self, cells: f64) -> Option<u64> {
        let units = cells * f64::from(self.0) * (1.0 + 1e-7) + 0.5;
        (cells >= 0.0).then(|| (units as u64).min(INFINITE))
    }
}

#[inline]
pub(super) fn step(dir: Dir) -> u64 {
    if dir.is_diagonal() { DIAGONAL } else { STRAIGHT }
}

/// The cost between two cells on open ground.
#[inline]
pub(super) fn octile(a: Cell, b: Cell) -> u64 {
    let (across, down) = (u64::from(a.x.abs_diff(b.x)), u64::from(a.y.abs_diff(b.y)));
    across.max(down) * STRAIGHT + across.min(down) * (DIAGONAL - STRAIGHT)
}

/// The greatest squared distance between cells that is within `reach`; `None` if none is.
pub(super) fn squared_reach(reach: f64) -> Option<u64> {
    /// It lets a reach of √2 take in the diagonal neighbours, even if it was rounded to an `f32`.
    const TOLERANCE: f64 = 2e-7;
    (reach >= 0.0).then_some((reach * reach * (1.0 + TOLERANCE)) as u64)
}

/// A count of work as callers get it.
pub(super) fn saturated(work: u64) -> u32 {
    u32::try_from(work).unwrap_or(u32::MAX)
}

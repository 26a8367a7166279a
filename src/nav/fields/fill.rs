//! Flood fills.

use super::cost_map::CostMap;
use crate::map::Cell;
use crate::nav::cost;

/// The cost of reaching cells from one start, as the grid was when it was made.
#[derive(Clone, Debug)]
pub struct Fill(CostMap);

impl Fill {
    pub(in crate::nav) fn new(costs: CostMap) -> Self {
        Self(costs)
    }

    /// The cost of walking to a cell, if it was reached.
    pub fn cost_at(&self, cell: Cell) -> Option<f64> {
        self.0.cost_at(cell)
    }

    /// How many cells were reached, the start included. It counts them.
    pub fn reached_count(&self) -> usize {
        self.0.count()
    }

    /// Each cell reached, with its cost: cheapest first, then by column and row. It sorts them.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (Cell, f64)> + use<> {
        let mut all: Vec<(u64, Cell)> = self.0.cells().collect();
        all.sort_unstable();
        let scale = self.0.scale();
        all.into_iter().map(move |(units, cell)| (cell, scale.in_cells(units)))
    }

    /// Whether the budget ran out. What was reached by then is exact.
    pub fn gave_up(&self) -> bool {
        self.0.outcome().gave_up_at.is_some()
    }

    /// The work that it took.
    pub fn work(&self) -> u32 {
        cost::saturated(self.0.outcome().work)
    }
}

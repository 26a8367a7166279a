//! Flow fields.

use serde::{Deserialize, Serialize};

use super::cost_map::CostMap;
use crate::map::Cell;
use crate::nav::cost;
use crate::nav::direction::Dir;
use crate::nav::nearest::nearest;
use crate::nav::query::Agent;
use crate::nav::search::path::{Path, simplify_path};

/// The way to the nearest goal from many cells, as the grid was when it was made.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FlowField(CostMap, Agent);

impl FlowField {
    pub(in crate::nav) fn new(costs: CostMap, agent: Agent) -> Self {
        Self(costs, agent)
    }

    /// The next cell on the way, which may be a link's exit. `None` on a goal, and off the field.
    #[inline]
    pub fn step_at(&self, cell: Cell) -> Option<Cell> {
        let step = Dir::first(self.0.label(cell)?.arrived()).map(|dir| dir.reverse().go(cell, 1));
        step.or_else(|| self.exit_at(cell))
    }

    /// The next cell on the way, if that is reached through a link.
    #[inline]
    pub fn exit_at(&self, cell: Cell) -> Option<Cell> {
        self.0.link_at(cell)
    }

    /// The way from a cell to its goal. `None` off the field.
    pub(crate) fn path_from(&self, from: Cell) -> Option<Path> {
        let (units, cells) = (self.0.label(from)?.cost(), self.follow_field(from));
        let mut walks =
            cells.split_inclusive(|&cell| self.exit_at(cell).is_some()).map(simplify_path);
        let first = Path::new(walks.next()?, units).with_scale(self.0.scale());
        Some(walks.fold(first, |path, corners| path.then(0, Path::new(corners, 0))))
    }

    /// The cost of walking from a cell to the nearest goal. `None` off the field.
    #[inline]
    pub fn cost_at(&self, cell: Cell) -> Option<f64> {
        self.0.cost_at(cell)
    }

    /// Every cell from `from` to its goal, with both. Empty off the field.
    pub fn follow_field(&self, from: Cell) -> Vec<Cell> {
        let way =
            std::iter::successors(self.0.label(from).map(|_| from), |&cell| self.step_at(cell));
        // Only a field from a damaged save could lead round in a circle.
        way.take(self.0.capacity()).collect()
    }

    /// How many cells it holds memory for. It does not count them.
    pub(crate) fn capacity(&self) -> usize {
        self.0.capacity()
    }

    /// Whom it was made for.
    pub fn agent(&self) -> Agent {
        self.1
    }

    /// How many cells it covers, the goals included. It counts them.
    pub fn reached_count(&self) -> usize {
        self.0.count()
    }

    /// Whether the budget ran out. What it covered by then is exact.
    pub fn gave_up(&self) -> bool {
        self.0.outcome().gave_up_at.is_some()
    }

    /// The work that it took.
    pub fn work(&self) -> u32 {
        cost::saturated(self.0.outcome().work)
    }

    /// The nearest cell of the field within `radius` cells of `from` that passes `filter`.
    pub fn nearest_covered(
        &self,
        from: Cell,
        radius: f64,
        mut filter: impl FnMut(Cell) -> bool,
    ) -> Option<Cell> {
        let covered = |cell| self.0.label(cell).is_some() && filter(cell);
        nearest(self.0.bounds(), from, radius, covered)
    }
}

//! Flood fills and flow fields.

use serde::{Deserialize, Serialize};

use super::NavGrid;
use super::compass::Dir;
use super::cost::{self, ENDLESS};
use super::flood::{Limits, flood};
use super::query::{Agent, Search};
use super::reached::Reached;
use super::terrain::Overlay;
use crate::map::Cell;

impl NavGrid {
    /// The cost of walking from `from` to each cell that costs at most `max_cost`.
    /// A start in a wall moves to the nearest open cell first.
    ///
    /// Time and memory follow the cells reached, not the size of the map.
    pub fn flood_fill(&mut self, from: Cell, max_cost: Option<f64>, options: &Search<'_>) -> Fill {
        let start = self.tables.layer(&self.grid, options).start(from);
        Fill(self.spread::<false>(start.as_slice(), max_cost, options))
    }

    /// The way to the nearest of `goals` from each cell where that costs at most `max_cost`.
    /// A goal in a wall is left out.
    ///
    /// Time and memory follow the cells reached, not the size of the map.
    pub fn flow_field(
        &mut self,
        goals: &[Cell],
        max_cost: Option<f64>,
        options: &Search<'_>,
    ) -> FlowField {
        self.searches += 1;
        let layer = self.tables.layer(&self.grid, options);
        let arrivals = goals.iter().flat_map(|&goal| layer.arrivals(goal).cells());
        let seeds: Vec<Cell> = arrivals.filter(|&cell| !layer.spot_at(cell).is_blocked()).collect();
        FlowField(self.spread::<true>(&seeds, max_cost, options), options.agent)
    }

    fn spread<const INWARD: bool>(
        &mut self,
        seeds: &[Cell],
        max_cost: Option<f64>,
        options: &Search<'_>,
    ) -> Reached {
        let (layer, scratch) = (self.tables.layer(&self.grid, options), &mut self.scratch);
        let frame = &layer.frame;
        let most = max_cost.map_or(Some(ENDLESS), cost::at_most);
        let seeds: Vec<usize> =
            seeds.iter().filter(|_| most.is_some()).map(|&seed| frame.index(seed)).collect();
        let limits = Limits { cost: most.unwrap_or(0), work: options.most_work() };
        let tally = if options.has_closures() {
            flood::<INWARD, _>(frame, Overlay::new(layer, options), scratch, &seeds, limits)
        } else {
            flood::<INWARD, _>(frame, layer, scratch, &seeds, limits)
        };
        self.last_work = tally.work;
        Reached::take(frame, scratch, tally)
    }
}

/// The cost of reaching cells from one start, as the grid was when it was made.
#[derive(Clone, Debug)]
pub struct Fill(Reached);

impl Fill {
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
        all.into_iter().map(|(units, cell)| (cell, cost::in_cells(units)))
    }

    /// Whether the budget ran out. What was reached by then is exact.
    pub fn gave_up(&self) -> bool {
        self.0.tally.gave_up_at.is_some()
    }

    /// The work that it took.
    pub fn work(&self) -> u32 {
        super::saturated(self.0.tally.work)
    }
}

/// The way to the nearest goal from many cells, as the grid was when it was made.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FlowField(Reached, Agent);

impl FlowField {
    /// The next cell on the way. `None` on a goal, and off the field.
    #[inline]
    pub fn step_at(&self, cell: Cell) -> Option<Cell> {
        Some(Dir::first(self.0.mark(cell)?.arrived())?.reverse().go(cell, 1))
    }

    /// The cost of walking from a cell to the nearest goal. `None` off the field.
    #[inline]
    pub fn cost_at(&self, cell: Cell) -> Option<f64> {
        self.0.cost_at(cell)
    }

    /// Every cell from `from` to its goal, with both. Empty off the field.
    pub fn follow_field(&self, from: Cell) -> Vec<Cell> {
        let way =
            std::iter::successors(self.0.mark(from).map(|_| from), |&cell| self.step_at(cell));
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
        self.0.tally.gave_up_at.is_some()
    }

    /// The work that it took.
    pub fn work(&self) -> u32 {
        super::saturated(self.0.tally.work)
    }

    /// The nearest cell of the field within `radius` cells of `from` that passes `filter`.
    pub fn nearest_covered(
        &self,
        from: Cell,
        radius: f64,
        mut filter: impl FnMut(Cell) -> bool,
    ) -> Option<Cell> {
        let covered = |cell| self.0.mark(cell).is_some() && filter(cell);
        super::nearest::nearest(self.0.bounds(), from, radius, covered)
    }
}

//! A goal as a path search sees it.

use crate::map::Cell;
use crate::nav::cost::{self, DIAGONAL, INFINITE, STRAIGHT};
use crate::nav::direction::Dir;
use crate::nav::tables::step_table::StepTable;
use crate::nav::window::Window;

pub(in crate::nav) trait GoalSet {
    /// Whether its cells can be listed without asking the caller.
    const IS_KNOWN: bool;

    /// Holds every cell of the goal, and every cell from which an end-only one is entered.
    /// A search looks at each cell inside, and jumps over those outside.
    fn window(&self) -> Window;

    fn contains(&self, cell: Cell) -> bool;

    /// Its cell, if it is just one that is on the grid.
    fn only_cell(&self) -> Option<Cell>;

    /// In units, and never too high.
    fn estimate(&self, cell: Cell) -> u64;

    /// After how many diagonal steps a scan to one side may first meet the window.
    #[inline]
    fn in_line_after(&self, from: Cell, dir: Dir) -> i32 {
        let (Window { min, max }, (dx, dy)) = (self.window(), dir.delta());
        let span = |low: i32, high: i32| (low.min(high), low.max(high));
        let across = span((min.x - from.x) * dx, (max.x - from.x) * dx);
        let down = span((min.y - from.y) * dy, (max.y - from.y) * dy);
        if across.1.min(down.1) < 1 { i32::MAX } else { across.0.min(down.0) }
    }

    /// After how many steps in a straight direction the window is first met.
    #[inline]
    fn met_after(&self, from: Cell, dir: Dir) -> Option<i32> {
        let (Window { min, max }, (dx, dy)) = (self.window(), dir.delta());
        let (in_line, low, high) = if dy == 0 {
            ((min.y..=max.y).contains(&from.y), (min.x - from.x) * dx, (max.x - from.x) * dx)
        } else {
            ((min.x..=max.x).contains(&from.x), (min.y - from.y) * dy, (max.y - from.y) * dy)
        };
        (in_line && low.max(high) >= 1).then(|| low.min(high).max(1))
    }
}

/// The cells within reach of one, and those from which a wide agent covers it.
pub(in crate::nav) struct DiscGoal {
    centre: Cell,
    reach_squared: u64,
    arrivals: Window,
    window: Window,
    /// The most that it costs, on open ground, from any of its cells to the centre.
    radius: u64,
}

impl DiscGoal {
    pub fn centre(&self) -> Cell {
        self.centre
    }

    /// `None` if no cell of the grid can be in it.
    pub fn new(table: &StepTable, centre: Cell, reach: f64, any_end_only: bool) -> Option<Self> {
        /// The most that eight-way steps add to a straight line: sec 22.5°, rounded up.
        const DETOUR: f64 = 1.0824;
        let reach_squared = cost::squared_reach(reach)?;
        let reach = (reach_squared as f64).sqrt();
        let arrivals = table.arrivals(centre);
        let mut window = match i32::try_from(reach as i64) {
            Ok(reach) => Window::at(centre).grown(reach, reach),
            Err(_) => table.layout().all(),
        };
        let mut radius = (reach * DETOUR * STRAIGHT as f64) as u64;
        if arrivals.area() > 0 && !table.node_at(centre).is_open() {
            window = window.joined(arrivals);
            radius = radius.max(table.key().agent.spread().1 as u64 * DIAGONAL);
        }
        let rim = i32::from(any_end_only);
        let window = window.grown(rim, rim).within(table.layout().all());
        (window.area() > 0).then_some(Self { centre, reach_squared, arrivals, window, radius })
    }
}

impl GoalSet for DiscGoal {
    const IS_KNOWN: bool = true;

    #[inline]
    fn window(&self) -> Window {
        self.window
    }

    #[inline]
    fn contains(&self, cell: Cell) -> bool {
        let square = |a: i32, b: i32| u64::from(a.abs_diff(b)).pow(2);
        square(cell.x, self.centre.x) + square(cell.y, self.centre.y) <= self.reach_squared
            || self.arrivals.contains(cell)
    }

    #[inline]
    fn only_cell(&self) -> Option<Cell> {
        (self.radius == 0 && self.window.contains(self.centre)).then_some(self.centre)
    }

    #[inline]
    fn estimate(&self, cell: Cell) -> u64 {
        cost::octile(cell, self.centre).saturating_sub(self.radius)
    }
}

/// A caller's test, which any cell may pass.
pub(in crate::nav) struct CustomGoal<'a> {
    all: Window,
    test: &'a dyn Fn(Cell) -> bool,
    estimate: Option<&'a dyn Fn(Cell) -> f64>,
}

impl<'a> CustomGoal<'a> {
    /// `all` is the whole grid.
    pub fn new(
        all: Window,
        test: &'a dyn Fn(Cell) -> bool,
        estimate: Option<&'a dyn Fn(Cell) -> f64>,
    ) -> Self {
        Self { all, test, estimate }
    }
}

impl GoalSet for CustomGoal<'_> {
    const IS_KNOWN: bool = false;

    fn window(&self) -> Window {
        self.all
    }

    fn contains(&self, cell: Cell) -> bool {
        (self.test)(cell)
    }

    fn only_cell(&self) -> Option<Cell> {
        None
    }

    fn estimate(&self, cell: Cell) -> u64 {
        let in_units = |cells: f64| ((cells * STRAIGHT as f64) as u64).min(INFINITE / 2);
        self.estimate.map_or(0, |estimate| in_units(estimate(cell)))
    }
}

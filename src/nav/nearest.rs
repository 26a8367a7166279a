//! The nearest cell that will do.

use super::NavGrid;
use super::frame::Window;
use super::layer::Layer;
use super::query::{Agent, Search};
use crate::map::Cell;

impl NavGrid {
    /// The nearest cell to `from`, as the crow flies and within `radius` cells, that is not solid
    /// and passes `filter`. Of equally near ones, the topmost and then the leftmost.
    pub fn nearest_open(
        &self,
        from: Cell,
        radius: f64,
        mut filter: impl FnMut(Cell) -> bool,
    ) -> Option<Cell> {
        let open = |cell| !self.grid.tile(cell).is_solid() && filter(cell);
        nearest(self.tables.frame.all, from, radius, open)
    }

    /// Whether an agent can stand at a cell's waypoint.
    pub(crate) fn fits(&mut self, cell: Cell, agent: Agent) -> bool {
        !self.tables.layer(&self.grid, &Search::by(agent)).spot_at(cell).is_blocked()
    }

    /// The cell from which an agent at `cell` sets off: that one if the agent fits there, else the
    /// nearest from which it covers that one, else the nearest where it fits.
    pub fn start_cell(&mut self, cell: Cell, agent: Agent) -> Option<Cell> {
        self.tables.layer(&self.grid, &Search::by(agent)).start(cell)
    }
}

impl Layer {
    /// See [`NavGrid::start_cell`].
    #[inline]
    pub fn start(&self, cell: Cell) -> Option<Cell> {
        if !self.spot_at(cell).is_blocked() {
            return Some(cell);
        }
        let fits = |cell| !self.spot_at(cell).is_blocked();
        let among = |window| nearest(window, cell, f64::INFINITY, fits);
        among(self.covering(cell)).or_else(|| among(self.frame.all))
    }
}

/// The nearest cell of `window` within `radius` of `from` that `suits`.
///
/// It looks at square rings, and goes on after a find: a ring's corner is farther off than the
/// middle of the next ring's side.
pub(super) fn nearest(
    window: Window,
    from: Cell,
    radius: f64,
    mut suits: impl FnMut(Cell) -> bool,
) -> Option<Cell> {
    if window.area() == 0 {
        return None;
    }
    let distance = |cell: Cell| {
        u64::from(cell.x.abs_diff(from.x)).pow(2) + u64::from(cell.y.abs_diff(from.y)).pow(2)
    };
    let Window { min, max } = window;
    // No cell of the window is nearer to `from` than it is to this one.
    let middle = Cell::new(from.x.clamp(min.x, max.x), from.y.clamp(min.y, max.y));
    let mut limit = super::cost::squared_reach(radius)?;
    let mut best: Option<(u64, i32, i32)> = None;
    for ring in 0..window.width().max(window.height()) as i32 {
        if distance(middle) + (ring as u64).pow(2) > limit {
            break;
        }
        let Window { min, max } = Window::at(middle).grown(ring, ring);
        let (top_right, bottom_left) = (Cell::new(max.x, min.y), Cell::new(min.x, max.y));
        let sides = [
            (min, top_right),
            (min.offset(0, 1), bottom_left),
            (top_right.offset(0, 1), max),
            (bottom_left.offset(1, 0), max.offset(-1, 0)),
        ];
        let sides = sides.map(|(min, max)| Window { min, max }.within(window));
        for cell in sides.into_iter().filter(|side| side.area() > 0).flat_map(Window::cells) {
            let rank = (distance(cell), cell.y, cell.x);
            if rank.0 <= limit && best.is_none_or(|best| rank < best) && suits(cell) {
                (best, limit) = (Some(rank), rank.0);
            }
        }
    }
    best.map(|(_, y, x)| Cell::new(x, y))
}

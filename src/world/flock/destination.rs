//! The cell at which a route ends: the goal's own, or the nearest that a party can get to.

use super::Beat;
use super::ground::Ground;
use super::tuning::{NEAR_MISS, SEARCH_WORK};
use crate::map::Cell;
use crate::math::Vec2;
use crate::nav::{Agent, NavGrid, Search};

impl Beat<'_> {
    /// Where an agent that starts at `from` counts as being at `goal`, if it can get there.
    pub fn destination(&mut self, from: Cell, goal: Vec2, agent: Agent) -> Option<Cell> {
        let (nav, walker) = (&mut *self.nav, Agent { breaches: false, ..agent });
        let cell = nav.grid().cell_at(goal);
        if !walker.enters(nav.grid().tile(cell)) {
            return nav.start_cell(cell, walker).filter(|to| nav.connected(from, *to, agent));
        } else if nav.connected(from, cell, agent) {
            return Some(cell);
        }
        // A goal in a gap that is too narrow to enter is met at the gap's mouth.
        let reach = self.herd.stride / nav.grid().cell_size();
        let is_in_line = |nav: &NavGrid, at| {
            Ground::of(nav.grid(), [at, goal], goal).can_cross(nav, at, goal, 0.0)
        };
        self.nearest_connected(from, goal, reach as i32, agent, is_in_line)
    }

    /// Of all the cells that an agent can get to, the nearest to `goal` as the crow flies.
    pub fn nearest_reachable(&mut self, from: Cell, goal: Vec2, agent: Agent) -> Cell {
        for reach in NEAR_MISS {
            if let Some(cell) = self.nearest_connected(from, goal, reach, agent, |_, _| true) {
                return cell;
            }
        }
        let search = Search { budget: Some(SEARCH_WORK), ..Search::by(agent) };
        let fill = self.nav.flood_fill(from, None, &search);
        self.charge();
        let grid = self.nav.grid();
        let gap = |cell: &Cell| grid.centre(*cell).distance(goal);
        let cells = fill.iter().map(|(cell, _)| cell).filter(|cell| !grid.tile(*cell).end_only);
        cells.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(from)
    }

    /// It looks up to `reach` cells from the goal, for one whose centre `suits`. Of equally near
    /// ones, it takes the nearest to `from`.
    fn nearest_connected(
        &mut self,
        from: Cell,
        goal: Vec2,
        reach: i32,
        agent: Agent,
        suits: impl Fn(&NavGrid, Vec2) -> bool,
    ) -> Option<Cell> {
        let grid = self.nav.grid();
        let (middle, start) = (grid.cell_at(goal), grid.centre(from));
        if !grid.contains(middle) {
            return None;
        }
        let square = (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| (x, y)));
        let disc = square.filter(|(x, y)| x * x + y * y <= reach * reach);
        let mut cells: Vec<Cell> = disc.map(|(x, y)| middle.offset(x, y)).collect();
        self.work = self.work.saturating_add(cells.len() as u32);
        cells.retain(|cell| !grid.tile(*cell).is_solid() && !grid.tile(*cell).end_only);
        cells.sort_by_cached_key(|cell| {
            [goal, start].map(|to| grid.centre(*cell).distance(to).to_bits())
        });
        let nav = &mut *self.nav;
        cells
            .into_iter()
            .find(|it| nav.connected(from, *it, agent) && suits(nav, nav.grid().centre(*it)))
    }
}

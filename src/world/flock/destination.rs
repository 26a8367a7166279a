//! The cell at which a route ends: the goal's own, or the nearest that a party can get to.

use super::context::UpdateContext;
use super::ground::AllowedGround;
use super::tuning::NEAREST_CELL_RANGE;
use crate::map::Cell;
use crate::math::Vec2;
use crate::nav::{Agent, NavGrid};

/// Where an agent that starts at `from` counts as being at `goal`, if it can get there.
pub(super) fn destination(
    cx: &mut UpdateContext<'_>,
    from: Cell,
    goal: Vec2,
    agent: Agent,
) -> Option<Cell> {
    let (nav, walker) = (&mut *cx.nav, Agent { breaches: false, ..agent });
    let cell = nav.grid().cell_at(goal);
    if !walker.enters(nav.grid().tile(cell)) {
        return nav.start_cell(cell, walker).filter(|to| nav.connected(from, *to, agent));
    } else if nav.connected(from, cell, agent) {
        return Some(cell);
    }
    // A goal in a gap that is too narrow to enter is met at the gap's mouth.
    let reach = cx.metrics.scale / nav.grid().cell_size();
    let is_in_line = |nav: &NavGrid, at| {
        let ground = nav.ground(agent.terrain);
        AllowedGround::of(ground, [at, goal], goal).can_cross(ground, at, goal, 0.0)
    };
    nearest_connected(cx, from, goal, reach as i32, agent, is_in_line)
}

/// Of all the cells that an agent can get to, the nearest to `goal` as the crow flies.
pub(super) fn nearest_reachable(
    cx: &mut UpdateContext<'_>,
    from: Cell,
    goal: Vec2,
    agent: Agent,
) -> Cell {
    nearest_connected(cx, from, goal, NEAREST_CELL_RANGE, agent, |_, _| true).unwrap_or_else(|| {
        let nearest = cx.nav.nearest_reachable(from, cx.nav.grid().cell_at(goal), agent);
        cx.charge();
        nearest.unwrap_or(from)
    })
}

/// It looks up to `reach` cells from the goal, for one whose centre `suits`. Of equally near
/// ones, it takes the nearest to `from`.
fn nearest_connected(
    cx: &mut UpdateContext<'_>,
    from: Cell,
    goal: Vec2,
    reach: i32,
    agent: Agent,
    suits: impl Fn(&NavGrid, Vec2) -> bool,
) -> Option<Cell> {
    let grid = cx.nav.grid();
    let (middle, start) = (grid.cell_at(goal), grid.centre(from));
    if !grid.contains(middle) {
        return None;
    }
    let square = (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| (x, y)));
    let disc = square.filter(|(x, y)| x * x + y * y <= reach * reach);
    let mut cells: Vec<Cell> = disc.map(|(x, y)| middle.offset(x, y)).collect();
    cx.work = cx.work.saturating_add(cells.len() as u32);
    cells.retain(|cell| {
        !cx.nav.ground(agent.terrain).tile(*cell).is_solid() && !grid.tile(*cell).end_only
    });
    cells.sort_by_cached_key(|cell| {
        [goal, start].map(|to| grid.centre(*cell).distance(to).to_bits())
    });
    let nav = &mut *cx.nav;
    cells
        .into_iter()
        .find(|it| nav.connected(from, *it, agent) && suits(nav, nav.grid().centre(*it)))
}

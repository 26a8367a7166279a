//! Choosing the places to which a flock spreads out in a search.

use super::context::UpdateContext;
use super::tuning::{MAX_SEARCH_CELLS, MAX_SEARCH_RADIUS};
use crate::math::Vec2;
use crate::nav::Search;

/// Up to `count` places within `radius` px on foot of the goal, far from it and from each
/// other. Those that cannot be seen from the goal come first.
pub(super) fn hiding_places(cx: &mut UpdateContext<'_>, radius: f32, count: usize) -> Vec<Vec2> {
    let (nav, agent) = (&mut *cx.nav, cx.metrics.agent);
    let reach = f64::from(radius / nav.grid().cell_size()).min(MAX_SEARCH_RADIUS);
    let fill = nav.flood_fill(nav.grid().cell_at(cx.goal), Some(reach), &Search::by(agent));
    let open = fill.iter().filter(|(cell, _)| !nav.ground(agent.terrain).tile(*cell).is_solid());
    let open = open.step_by(fill.reached_count().div_ceil(MAX_SEARCH_CELLS).max(1));
    let place = |(cell, _)| {
        let at = nav.waypoint(cell, agent);
        (at, if nav.sees(cx.goal, at) { 1.0 } else { 2.0 }, at.distance(cx.goal))
    };
    let mut places: Vec<(Vec2, f32, f32)> = open.map(place).collect();
    let mut chosen = Vec::new();
    while chosen.len() < count
        && let Some(&(best, _, gap)) =
            places.iter().max_by(|a, b| (a.1 * a.2).total_cmp(&(b.1 * b.2)))
        && (chosen.is_empty() || gap > cx.metrics.scale)
    {
        chosen.push(best);
        places.iter_mut().for_each(|(at, _, gap)| *gap = gap.min(at.distance(best)));
    }
    cx.charge();
    chosen
}

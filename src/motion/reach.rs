//! Being within reach of a goal: near enough to it, with nothing that blocks sight in between.

use super::bodies::store::Bodies;
use super::slot::Slot;
use crate::math::{Rect, Vec2};
use crate::nav::NavGrid;

/// Whether nothing blocks sight between two points. One that is inside a wall or a counter is seen
/// wherever the face in front of it is, and one off the map wherever the map's edge is.
pub(crate) fn is_in_view(nav: &NavGrid, a: Vec2, b: Vec2) -> bool {
    if nav.sees(a, b) {
        return true;
    }
    let (bounds, max_step) = (nav.grid().bounds(), 0.125 * nav.grid().cell_size());
    let rim = Vec2::new(max_step, max_step);
    let [a, b] =
        [a, b].map(|end| Rect { min: bounds.min + rim, max: bounds.max - rim }.nearest(end));
    let surface = |from: Vec2, to: Vec2| {
        let (way, steps) = ((to - from).unit() * max_step, (from.distance(to) / max_step) as u32);
        (0..=steps).map(|step| from + way * step as f32).find(|&point| nav.sees(point, point))
    };
    surface(a, b).zip(surface(b, a)).is_none_or(|(a, b)| nav.sees(a, b))
}

/// Whether the reach of a body's order counts for `goal`, which it does not through a wall.
pub(crate) fn has_view(bodies: &Bodies, slot: Slot, goal: Vec2, nav: &NavGrid) -> bool {
    !bodies.order(slot).has_reach() || is_in_view(nav, bodies.position(slot), goal)
}

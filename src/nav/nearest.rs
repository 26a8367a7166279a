//! The nearest cell that passes a test.

use super::cost;
use super::window::Window;
use crate::map::Cell;

/// A cell's squared distance from another, and then what puts the topmost and the leftmost first.
#[inline]
pub(super) fn rank(cell: Cell, from: Cell) -> (u64, i32, i32) {
    let [across, down] = [cell.x.abs_diff(from.x), cell.y.abs_diff(from.y)].map(u64::from);
    (across.pow(2) + down.pow(2), cell.y, cell.x)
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
    // No cell of the window is nearer to `from` than it is to this one.
    let middle = window.nearest(from);
    let mut limit = cost::squared_reach(radius)?;
    let mut best: Option<(u64, i32, i32)> = None;
    for ring in 0..window.width().max(window.height()) as i32 {
        if rank(middle, from).0 + (ring as u64).pow(2) > limit {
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
            let rank = rank(cell, from);
            if rank.0 <= limit && best.is_none_or(|best| rank < best) && suits(cell) {
                best = Some(rank);
                limit = rank.0;
            }
        }
    }
    best.map(|(_, y, x)| Cell::new(x, y))
}

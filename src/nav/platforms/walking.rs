//! Walking over ground that is not level: up and down steps, as far as a wall or a ledge.

use super::tiles::{Axis, Tiles};
use super::tuning::{GRIP, ROUNDING, SKIN};
use crate::math::Vec2;

/// What cut a walk short.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum End {
    Wall,
    Ledge,
}

/// Where a standing body gets to on its way to the x `to`. It goes a column at a time, so it takes
/// the same steps at any speed. At a ledge it stops with only [`GRIP`] left on it.
pub(crate) fn walk(
    tiles: Tiles<'_>,
    mut at: Vec2,
    radius: f32,
    step_height: f32,
    to: f32,
) -> (Vec2, Option<End>) {
    let sign = (to - at.x).signum();
    while (to - at.x) * sign > 0.0 {
        let columns = tiles.covered(Axis::Across, at.x, radius);
        let behind = if sign > 0.0 { columns.start() + 1 } else { *columns.end() };
        let off_column = tiles.line(Axis::Across, behind) + sign * radius;
        let aim = (off_column * sign).min(to * sign) * sign;
        let x = tiles.sweep(at, radius, Axis::Across, aim - at.x);
        let is_stopped = (aim - x) * sign > ROUNDING;
        let level = Vec2::new(if is_stopped { x } else { aim }, at.y);
        let next = if tiles.support(level, radius).is_none() {
            let y = tiles.sweep(level, radius, Axis::Down, step_height + SKIN);
            let below = Vec2::new(level.x, y);
            if tiles.support(below, radius).is_none() {
                return (Vec2::new(off_column - sign * GRIP, at.y), Some(End::Ledge));
            }
            Some(below)
        } else if is_stopped {
            step_up(tiles, level, radius, step_height, sign)
        } else {
            Some(level)
        };
        match next.filter(|&next| next != at) {
            Some(next) => at = next,
            None => return (level, Some(End::Wall)),
        }
    }
    (at, None)
}

/// [`walk`], but it keeps all of its width on the ground before a ledge.
pub(crate) fn walk_short_of_ledges(
    tiles: Tiles<'_>,
    at: Vec2,
    radius: f32,
    step_height: f32,
    to: f32,
) -> (Vec2, Option<End>) {
    let sign = (to - at.x).signum();
    let width = sign * (2.0 * radius - GRIP);
    match walk(tiles, at, radius, step_height, to + width + sign * GRIP) {
        (ledge, Some(End::Ledge)) if (to - (ledge.x - width)) * sign > 0.0 => {
            let last = ((ledge.x - width) * sign).max(at.x * sign) * sign;
            (walk(tiles, at, radius, step_height, last).0, Some(End::Ledge))
        }
        _ => walk(tiles, at, radius, step_height, to),
    }
}

/// Where a body that is against a wall stands once it has stepped onto it.
fn step_up(tiles: Tiles<'_>, at: Vec2, radius: f32, step_height: f32, sign: f32) -> Option<Vec2> {
    let floor = tiles.support(at, radius)?.y;
    let rows =
        (1..=((step_height + SKIN) / tiles.grid.cell_size()) as i32).take_while(|&up| up <= floor);
    rows.map(|up| Vec2::new(at.x, tiles.line(Axis::Down, floor - up) - radius))
        .take_while(|above| {
            tiles.sweep(at, radius, Axis::Down, above.y - at.y) <= above.y + ROUNDING
        })
        .find_map(|above| {
            let x = tiles.sweep(above, radius, Axis::Across, sign * GRIP);
            let on_top = Vec2::new(x, above.y);
            ((x - at.x) * sign > SKIN && tiles.support(on_top, radius).is_some()).then_some(on_top)
        })
}

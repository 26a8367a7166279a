//! Whether walls keep two bodies that are close from having anything to do with each other.

use smallvec::{SmallVec, smallvec};

use super::bodies::body::{least, most};
use super::bodies::store::Bodies;
use super::slot::Slot;
use super::tuning::{MAX_PARTITION_CELLS, WALL_GIVE};
use crate::map::{Cell, Grid};
use crate::math::Vec2;
use crate::nav::NavGrid;

/// The least gap between two circles in opposite corners of walls that meet only at a point, as a
/// share of their radii: √2 - 1, less a little for rounding.
const CORNER_GAP: f32 = 0.41;

/// Two bodies that are nearer than the sum of this have no room for a wall between them.
#[inline]
pub(crate) fn wall_range(radius: f32, cell_size: f32) -> f32 {
    radius + least(CORNER_GAP * radius, 0.5 * cell_size) - 2.0 * WALL_GIVE
}

/// Whether no open ground joins two points, within `margin` of the rectangle between them.
pub(crate) fn is_cut(nav: &NavGrid, a: Vec2, b: Vec2, margin: f32) -> bool {
    let grid = nav.grid();
    let (from, to) = (grid.cell_at(a), grid.cell_at(b));
    let (across, down) = (from.x.abs_diff(to.x), from.y.abs_diff(to.y));
    let is_open = |x, y| !grid.tile(Cell::new(x, y)).is_solid();
    let is_plainly_joined = match (across, down) {
        (0, 0 | 1) | (1, 0) => true,
        (1, 1) => is_open(from.x, to.y) || is_open(to.x, from.y),
        _ if across.max(down) <= nav.clearance(from).into() => true,
        _ => {
            let row = |y| (from.x.min(to.x) + 1..from.x.max(to.x)).all(|x| is_open(x, y));
            let column = |x| (from.y.min(to.y) + 1..from.y.max(to.y)).all(|y| is_open(x, y));
            let by_way_of = |x, y| is_open(x, y) && row(y) && column(x);
            by_way_of(to.x, from.y) || by_way_of(from.x, to.y)
        }
    };
    // One that is in a wall, or in a side view's sky, is on neither side.
    if is_plainly_joined || !is_open(from.x, from.y) || !is_open(to.x, to.y) {
        return false;
    }
    let margin = Vec2::new(1.0, 1.0) * margin.max(grid.cell_size());
    let (min, max) = (Vec2::new(a.x.min(b.x), a.y.min(b.y)), Vec2::new(a.x.max(b.x), a.y.max(b.y)));
    let [min, max] = [min - margin, max + margin].map(|it| grid.cell_at(grid.bounds().nearest(it)));
    !may_be_joined(grid, from, to, min, max)
}

/// Whether straight steps over open cells lead from one cell to another, between two corners.
fn may_be_joined(grid: &Grid, from: Cell, to: Cell, min: Cell, max: Cell) -> bool {
    let (width, height) = ((max.x - min.x + 1) as usize, (max.y - min.y + 1) as usize);
    if width * height > MAX_PARTITION_CELLS {
        return true;
    }
    let mut seen: SmallVec<[bool; 128]> = smallvec![false; width * height];
    let mut open: SmallVec<[Cell; 32]> = smallvec![from];
    while let Some(cell) = open.pop() {
        if cell == to {
            return true;
        }
        for next in [(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(x, y)| cell.offset(x, y)) {
            let (x, y) = ((next.x - min.x) as usize, (next.y - min.y) as usize);
            let is_new =
                x < width && y < height && !std::mem::replace(&mut seen[y * width + x], true);
            if is_new && !grid.tile(next).is_solid() {
                open.push(next);
            }
        }
    }
    false
}

/// Whether two close bodies can get in each other's way.
#[inline]
pub(crate) fn can_meet(bodies: &Bodies, first: Slot, second: Slot, nav: &NavGrid) -> bool {
    !bodies.passes_through(first, second) && are_joined(bodies, first, second, nav)
}

/// Whether open ground joins two close bodies, within as far as either can reach in a tick. If
/// not, neither may affect the other. Two that are only round a corner from each other can meet.
#[inline]
fn are_joined(bodies: &Bodies, first: Slot, second: Slot, nav: &NavGrid) -> bool {
    let (a, b, size) = (bodies.body(first), bodies.body(second), nav.grid().cell_size());
    let square = a.position.distance_squared(b.position);
    let range = wall_range(a.radius, size) + wall_range(b.radius, size);
    // No wall is this near to the first, so none can lie between them.
    let open = most(bodies.wall_gap(first), 0.0);
    square <= range * range
        || square < open * open
        || !is_cut(
            nav,
            a.position,
            b.position,
            most(a.contact_range(bodies.dt()), b.contact_range(bodies.dt())),
        )
}

/// Those of [`Bodies::around`] a body that no wall parts from it, without itself. One that is not
/// solid counts only for another such.
pub(crate) fn neighbours(
    bodies: &Bodies,
    slot: Slot,
    range: f32,
    nav: &NavGrid,
) -> SmallVec<[Slot; 16]> {
    let mut found = bodies.around(bodies.position(slot), range);
    let counts = |it| bodies.is_solid(it) || !bodies.is_solid(slot);
    found.retain(|&mut it| it != slot && counts(it) && are_joined(bodies, slot, it, nav));
    found
}

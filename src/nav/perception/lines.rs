//! Straight lines over the grid: sight, and walking without a path.

use crate::map::{Cell, Grid, MAX_SIDE};
use crate::math::Vec2;
use crate::nav::tables::clearance::ClearanceTable;
use crate::nav::window::Window;

/// Whether no obstacle that `blocks` comes within `radius` cells of the line.
#[inline]
pub(in crate::nav) fn is_clear(
    grid: &Grid,
    a: Vec2,
    b: Vec2,
    radius: f64,
    distances: &ClearanceTable,
    blocks: impl Fn(Cell) -> bool,
) -> bool {
    let bounds = grid.bounds();
    if !bounds.contains(a) || !bounds.contains(b) {
        return false;
    }
    let size = f64::from(grid.cell_size());
    let scale = |v: f32, origin: f32| (f64::from(v) - f64::from(origin)) / size;
    let [from, to] = [a, b].map(|end| [scale(end.x, bounds.min.x), scale(end.y, bounds.min.y)]);
    let line = LineSegment { from, way: [to[0] - from[0], to[1] - from[1]] };
    // Progress is measured along the longer axis, as the distances are.
    let length = line.way[0].abs().max(line.way[1].abs());
    let radius = radius.min(f64::from(MAX_SIDE));
    let mut done = 0.0;
    loop {
        let here = if done == 0.0 { from } else { line.at(done / length) };
        let free = f64::from(distances.at(cell_of(here, 0.0))) - 1.0 - radius;
        if free > length - done {
            return true;
        } else if free >= 1.0 {
            done += free;
            continue;
        }
        done += radius.max(2.0);
        let there = if done >= length { to } else { line.at(done / length) };
        let margin = radius + 1e-9;
        let min = cell_of([here[0].min(there[0]), here[1].min(there[1])], -margin);
        let max = cell_of([here[0].max(there[0]), here[1].max(there[1])], margin);
        let hit = |cell| distances.at(cell) == 0 && line.touches(cell, radius) && blocks(cell);
        if (Window { min, max }).within(Window::of(grid).grown(1, 1)).cells().any(hit) {
            return false;
        } else if done >= length {
            return true;
        }
    }
}

/// The cell that holds a point moved by `shift` along both axes, or -1 for any before the grid.
#[inline]
fn cell_of(point: [f64; 2], shift: f64) -> Cell {
    let [x, y] = point.map(|v| ((v + shift + 1.0) as i32).max(0) - 1);
    Cell::new(x, y)
}

/// A segment, in cells from the grid's corner.
struct LineSegment {
    from: [f64; 2],
    way: [f64; 2],
}

impl LineSegment {
    #[inline]
    fn at(&self, fraction: f64) -> [f64; 2] {
        [self.from[0] + self.way[0] * fraction, self.from[1] + self.way[1] * fraction]
    }

    /// Whether it comes within `radius` of a cell's square.
    fn touches(&self, cell: Cell, radius: f64) -> bool {
        let [dx, dy] = self.way;
        // The square's centre, seen from the start.
        let (x, y) =
            (f64::from(cell.x) + 0.5 - self.from[0], f64::from(cell.y) + 0.5 - self.from[1]);
        let overlaps = |centre: f64, way: f64| (centre - way / 2.0).abs() <= 0.5 + way.abs() / 2.0;
        if overlaps(x, dx)
            && overlaps(y, dy)
            && (x * dy - y * dx).abs() <= (dx.abs() + dy.abs()) / 2.0
        {
            return true;
        }
        // Apart, they are nearest at an end of the line or at a corner of the square.
        let near = |x: f64, y: f64| x * x + y * y < radius * radius;
        let near_end = |x: f64, y: f64| near((x.abs() - 0.5).max(0.0), (y.abs() - 0.5).max(0.0));
        let near_corner = |(across, down): (f64, f64)| {
            let (x, y) = (x + across, y + down);
            let along = ((x * dx + y * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
            near(x - dx * along, y - dy * along)
        };
        radius > 0.0
            && (near_end(x, y)
                || near_end(x - dx, y - dy)
                || [(-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)]
                    .into_iter()
                    .any(near_corner))
    }
}

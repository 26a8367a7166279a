//! Straight lines over the grid: sight, rays, and walking without a path.

use super::tables::clearance::ClearanceTable;
use super::tuning::CLEARANCE_CAP;
use super::window::Window;
use crate::map::{Cell, Grid, MAX_SIDE};
use crate::math::Vec2;

/// Whether no obstacle that `blocks` comes within `radius` cells of the line. `distances` is 0 on
/// an obstacle, and elsewhere no more than a [`ClearanceTable`] would give.
#[inline]
pub(super) fn is_clear(
    grid: &Grid,
    a: Vec2,
    b: Vec2,
    radius: f64,
    distances: impl Fn(Cell) -> u8,
    blocks: impl Fn(Cell) -> bool,
) -> bool {
    let bounds = grid.bounds();
    if !bounds.contains(a) || !bounds.contains(b) {
        return false;
    }
    let line = LineSegment::new(grid, a, b);
    let radius = radius.min(f64::from(MAX_SIDE));
    let hit = |cell| distances(cell) == 0 && line.touches(cell, radius) && blocks(cell);
    // Plain loops: those of `Window::cells` cost more than the few cells that they read.
    !line.trace(grid, radius, &distances, |Window { min, max }, _| {
        for y in min.y..max.y + 1 {
            for x in min.x..max.x + 1 {
                if hit(Cell::new(x, y)) {
                    return true;
                }
            }
        }
        false
    })
}

/// The first point of a line that touches an obstacle or the edge of the grid.
pub(super) fn first_hit(
    grid: &Grid,
    from: Vec2,
    to: Vec2,
    distances: &ClearanceTable,
) -> Option<Vec2> {
    if !grid.bounds().contains(from) || !to.is_finite() || distances.at(grid.cell_at(from)) == 0 {
        return Some(from);
    }
    let line = LineSegment::new(grid, from, to);
    // The earliest hit so far, as a fraction of the line. At the latest it is on the grid's edge.
    let mut first = line.crossing(Window::of(grid)).map_or(0.0, |(_, leaves)| leaves.max(0.0));
    line.trace(
        grid,
        0.0,
        |cell| distances.at(cell),
        |near, covered| {
            let obstacles = near.cells().filter(|&cell| distances.at(cell) == 0);
            for (enters, leaves) in obstacles.filter_map(|cell| line.crossing(Window::at(cell))) {
                if leaves >= 0.0 {
                    first = first.min(enters.max(0.0));
                }
            }
            first <= covered
        },
    );
    let along = |a: f32, b: f32| (f64::from(a) + (f64::from(b) - f64::from(a)) * first) as f32;
    (first <= 1.0).then(|| Vec2::new(along(from.x, to.x), along(from.y, to.y)))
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
    to: [f64; 2],
    way: [f64; 2],
}

impl LineSegment {
    #[inline]
    fn new(grid: &Grid, a: Vec2, b: Vec2) -> Self {
        let (corner, size) = (grid.bounds().min, f64::from(grid.cell_size()));
        let scale = |v: f32, origin: f32| (f64::from(v) - f64::from(origin)) / size;
        let [from, to] = [a, b].map(|end| [scale(end.x, corner.x), scale(end.y, corner.y)]);
        Self { from, to, way: [to[0] - from[0], to[1] - from[1]] }
    }

    /// Goes along it, in strides where no obstacle is within `radius` cells. For each other stretch,
    /// `stops` gets the cells near it and the fraction of the line that is covered at its end.
    /// Returns whether `stops` ended the trace.
    #[inline]
    fn trace(
        &self,
        grid: &Grid,
        radius: f64,
        distances: impl Fn(Cell) -> u8,
        mut stops: impl FnMut(Window, f64) -> bool,
    ) -> bool {
        // Progress is measured along the longer axis, as the distances are.
        let length = self.way[0].abs().max(self.way[1].abs());
        let pace = if length > 0.0 { 1.0 / length } else { 0.0 };
        let step = self.way.map(|part| part * pace);
        let after = |done: f64| [self.from[0] + step[0] * done, self.from[1] + step[1] * done];
        let (mut done, mut here) = (0.0, self.from);
        let stride = f64::from(CLEARANCE_CAP) - 1.0 - radius;
        loop {
            let mut distance = distances(cell_of(here, 0.0));
            // The longest stride is a constant, so the next look-up need not wait for this one.
            while distance == CLEARANCE_CAP && stride >= 1.0 && stride <= length - done {
                done += stride;
                here = after(done);
                distance = distances(cell_of(here, 0.0));
            }
            let free = f64::from(distance) - 1.0 - radius;
            if free > length - done {
                return false;
            } else if free >= 1.0 {
                done += free;
                here = after(done);
                continue;
            }
            done += radius.max(2.0);
            let there = if done >= length { self.to } else { after(done) };
            let margin = radius + 1e-9;
            let min = cell_of([here[0].min(there[0]), here[1].min(there[1])], -margin);
            let max = cell_of([here[0].max(there[0]), here[1].max(there[1])], margin);
            if stops(Window { min, max }.within(Window::of(grid).grown(1, 1)), done / length) {
                return true;
            } else if done >= length {
                return false;
            }
            here = there;
        }
    }

    /// The fractions at which it enters and leaves some cells, if it were endless both ways.
    fn crossing(&self, Window { min, max }: Window) -> Option<(f64, f64)> {
        let (mut enters, mut leaves) = (f64::NEG_INFINITY, f64::INFINITY);
        for (axis, sides) in [[min.x, max.x + 1], [min.y, max.y + 1]].into_iter().enumerate() {
            let [low, high] = sides.map(|side| f64::from(side) - self.from[axis]);
            let way = self.way[axis];
            if way != 0.0 {
                enters = enters.max((low / way).min(high / way));
                leaves = leaves.min((low / way).max(high / way));
            } else if low > 0.0 || high < 0.0 {
                return None;
            }
        }
        (enters <= leaves).then_some((enters, leaves))
    }

    /// Whether it comes within `radius` of a cell's square.
    fn touches(&self, cell: Cell, radius: f64) -> bool {
        let [dx, dy] = self.way;
        // The square's centre, seen from the start.
        let (x, y) =
            (f64::from(cell.x) + 0.5 - self.from[0], f64::from(cell.y) + 0.5 - self.from[1]);
        let overlaps = |centre: f64, way: f64| (centre - way / 2.0).abs() <= 0.5 + way.abs() / 2.0;
        // The gap between the square and the endless line, times the segment's length.
        let aside = (x * dy - y * dx).abs() - (dx.abs() + dy.abs()) / 2.0;
        if aside <= 0.0 && overlaps(x, dx) && overlaps(y, dy) {
            return true;
        } else if aside > 0.0 && aside * aside >= radius * radius * (dx * dx + dy * dy) {
            return false;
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

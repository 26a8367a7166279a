//! The directions in which a body can see nothing more, so that a look for the nearest of a crowd
//! need not test everybody behind a wall.

use smallvec::SmallVec;

use crate::map::Cell;
use crate::math::{Rect, Vec2};
use crate::nav::NavGrid;

/// A whole turn, on the scale of [`direction`].
const TURN: f32 = 4.0;
/// What each shadow gives up at either side, on that scale, so that rounding hides nobody.
const MARGIN: f32 = 2e-3;
/// How far a wall is followed each way from where a line of sight met it, in cells.
const LONGEST_WALL: usize = 256;

/// They hold for all that is at least as far away as anything that was found to be hidden.
pub(super) struct Shadows {
    eye: Vec2,
    /// Ranges of directions, sorted and apart.
    ranges: SmallVec<[(f32, f32); 8]>,
}

impl Shadows {
    pub fn new(eye: Vec2) -> Self {
        Self { eye, ranges: SmallVec::new() }
    }

    /// Adds all that lies outside a cone of this whole angle, in degrees.
    pub fn add_outside(&mut self, facing: Vec2, angle: f32) {
        // The test of a cone is on a cosine, which is coarse for narrow and for wide angles.
        let half = angle / 2.0 + 1.0;
        if half < 179.0 && facing.unit() != Vec2::ZERO {
            let (way, edge) = (facing.unit(), Vec2::from_degrees(half.max(1.0)));
            let across = Vec2::new(-way.y, way.x) * edge.y;
            self.add(way * edge.x + across, way * edge.x - across);
        }
    }

    /// Adds the shadow of the wall that hides a point, as far as that wall is nearer than the point.
    pub fn add_wall(&mut self, nav: &NavGrid, hidden: Vec2) {
        let Some(first) = nav.sight_blocker(self.eye, hidden) else { return };
        let (grid, eye) = (nav.grid(), self.eye);
        let reach = eye.distance(hidden) - grid.cell_size();
        let blocks = |cell: &Cell| {
            grid.contains(*cell)
                && grid.tile(*cell).is_opaque()
                && eye.distance(grid.centre(*cell)) < reach
        };
        for (x, y) in [(1, 0), (0, 1)] {
            let ends = [-1, 1].map(|sign| {
                let along =
                    (0..).map(|n| Cell::new(first.x + sign * n * x, first.y + sign * n * y));
                let edge = Vec2::new(x as f32, y as f32) * (sign as f32 * 0.49 * grid.cell_size());
                Some(grid.centre(along.take(LONGEST_WALL).take_while(blocks).last()?) + edge - eye)
            });
            // Every line that crosses the middle of the wall is blocked.
            if let [Some(a), Some(b)] = ends
                && a.unit().cross(b.unit()).abs() > MARGIN
            {
                if a.cross(b) > 0.0 { self.add(a, b) } else { self.add(b, a) }
            }
        }
    }

    /// Whether the whole of a box is in shadow.
    #[inline]
    pub fn hide(&self, bounds: Rect) -> bool {
        !self.ranges.is_empty() && self.cover(bounds.min - self.eye, bounds.max - self.eye)
    }

    fn cover(&self, min: Vec2, max: Vec2) -> bool {
        let (left, right, above, below) = (max.x < 0.0, min.x > 0.0, max.y < 0.0, min.y > 0.0);
        if !(left || right || above || below) {
            return false;
        }
        let pick = |is_max, of: fn(Vec2) -> f32| of(if is_max { max } else { min });
        let corner = |x, y| Vec2::new(pick(x, |it| it.x), pick(y, |it| it.y));
        // The corners at which the box's outline begins and ends, as seen from the origin.
        let first = corner(below || (left && !above), left || (above && !right));
        let last = corner(above || (left && !below), right || (above && !left));
        let (from, to) = (direction(first), direction(last));
        let within = |from, to| self.ranges.iter().any(|it| it.0 <= from && to <= it.1);
        if from <= to { within(from, to) } else { within(from, TURN) && within(0.0, to) }
    }

    /// Adds the directions from one to another, turning from x towards y.
    fn add(&mut self, from: Vec2, to: Vec2) {
        let (from, to) = (direction(from), direction(to));
        if from <= to {
            self.insert(from + MARGIN, to - MARGIN);
        } else {
            self.insert(from + MARGIN, TURN);
            self.insert(0.0, to - MARGIN);
        }
    }

    fn insert(&mut self, mut from: f32, mut to: f32) {
        if from < to {
            self.ranges.retain(|&mut (start, end)| {
                let is_apart = end < from || start > to;
                if !is_apart {
                    (from, to) = (from.min(start), to.max(end));
                }
                is_apart
            });
            self.ranges.insert(self.ranges.partition_point(|it| it.0 < from), (from, to));
        }
    }
}

/// A number from 0 to [`TURN`] that grows with a vector's angle.
fn direction(way: Vec2) -> f32 {
    let across = way.x / (way.x.abs() + way.y.abs());
    if way.y >= 0.0 { 1.0 - across } else { 3.0 + across }
}

//! Which cells a shape covers: every one that it reaches into, so that a thin wall never vanishes.

use std::collections::BTreeMap;

use super::shape::Shape;
use crate::map::Cell;
use crate::map::formats::limits::Budget;
use crate::math::{Rect, Vec2};
use crate::source::Result;

/// How far a shape may reach into a cell without claiming it, in cells. Walls drawn by hand
/// overshoot by a pixel or two, which must not close the doorway beside them.
const SLACK: f32 = 1.0 / 16.0;

/// The cells of one row from `left` to `right`, both included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    pub y: i32,
    pub left: i32,
    pub right: i32,
}

impl Span {
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (self.left..=self.right).map(move |x| Cell::new(x, self.y))
    }

    pub fn count(self) -> u64 {
        (self.right - self.left + 1) as u64
    }
}

/// The cells within `clip` that shapes cover, row by row and each once. The unit is a cell.
pub fn cover(
    shapes: impl IntoIterator<Item = Shape>,
    clip: Rect,
    budget: &mut Budget,
) -> Result<Vec<Span>> {
    let mut raster = Raster { clip, spans: Vec::new() };
    for shape in shapes {
        let rows = shape.edges().map(|(a, b)| (a.y - b.y).abs().min(clip.size().y) as u64 + 1);
        budget.spend(rows.sum::<u64>() * Budget::KEPT)?;
        let shape = if shape.closed { inset(&shape) } else { tidy_line(shape, clip) };
        shape.edges().for_each(|(a, b)| raster.line(a, b));
        if shape.closed {
            raster.fill(&shape);
        }
    }
    let mut spans = raster.spans;
    spans.sort_unstable_by_key(|span| (span.y, span.left));
    spans.dedup_by(|next, kept| {
        let touches = next.y == kept.y && next.left <= kept.right + 1;
        if touches {
            kept.right = kept.right.max(next.right);
        }
        touches
    });
    Ok(spans)
}

/// The highest cell of each column, so that a thick one-way platform has one surface.
pub(super) fn top_of(spans: &[Span], budget: &mut Budget) -> Result<Vec<Span>> {
    budget.spend(spans.iter().map(|span| span.count()).sum::<u64>() * Budget::KEPT)?;
    let mut tops = BTreeMap::new();
    for cell in spans.iter().flat_map(|span| span.cells()) {
        tops.entry(cell.x).or_insert(cell.y);
    }
    Ok(tops.into_iter().map(|(x, y)| Span { y, left: x, right: x }).collect())
}

/// A polygon with its edges moved inwards by the slack, or to its middle if it is thinner.
fn inset(shape: &Shape) -> Shape {
    let mut edges: Vec<(Vec2, Vec2)> =
        shape.edges().filter(|(a, b)| a.distance(*b) > 1e-4).collect();
    let first = shape.corners[0];
    let area = edges.iter().map(|&(a, b)| (a - first).cross(b - first)).sum::<f32>() / 2.0;
    let perimeter: f32 = edges.iter().map(|(a, b)| a.distance(*b)).sum();
    let Some(&last) = edges.last() else { return shape.clone() };
    // The sign of the area says which side of an edge is the inside.
    let depth = (area / perimeter).clamp(-SLACK, SLACK);
    edges.insert(0, last);
    let corners = edges.windows(2).map(|pair| {
        let [before, after] = [pair[0], pair[1]].map(|(a, b)| (b - a).unit().right());
        // The floor keeps a needle's tip from being moved far.
        pair[1].0 + (before + after) * (depth / (1.0 + before.dot(after)).max(0.25))
    });
    Shape { corners: corners.collect(), closed: true }
}

/// A polyline with corners that nearly lie on a grid line put on it, and its ends drawn in. A line
/// on a grid line claims the cells below or to the right, except at the grid's far edges.
fn tidy_line(shape: Shape, clip: Rect) -> Shape {
    let snap = |value: f32, edge: f32| match value.round() {
        line if (line - value).abs() > SLACK => value,
        line if line == edge => line - SLACK,
        line => line,
    };
    let mut shape = shape.map(|at| Vec2::new(snap(at.x, clip.max.x), snap(at.y, clip.max.y)));
    let corners = &mut shape.corners;
    if let Some(inner) = corners.len().checked_sub(2) {
        for (end, next) in [(0, 1), (inner + 1, inner)] {
            corners[end] = corners[end] + (corners[next] - corners[end]).capped(SLACK / 2.0);
        }
    }
    shape
}

struct Raster {
    clip: Rect,
    spans: Vec<Span>,
}

impl Raster {
    fn rows(&self, a: Vec2, b: Vec2) -> std::ops::RangeInclusive<i32> {
        let top = a.y.min(b.y).floor().max(self.clip.min.y);
        top as i32..=a.y.max(b.y).floor().min(self.clip.max.y - 1.0) as i32
    }

    fn add(&mut self, y: i32, from: f32, to: f32) {
        let left = from.min(to).floor().max(self.clip.min.x) as i32;
        let right = from.max(to).floor().min(self.clip.max.x - 1.0) as i32;
        self.spans.extend((left <= right).then_some(Span { y, left, right }));
    }

    fn line(&mut self, a: Vec2, b: Vec2) {
        for y in self.rows(a, b) {
            if a.y == b.y {
                self.add(y, a.x, b.x);
            } else {
                self.add(y, x_at(a, b, y as f32), x_at(a, b, (y + 1) as f32));
            }
        }
    }

    /// The inside by the even-odd rule, along the middle of each row.
    fn fill(&mut self, shape: &Shape) {
        let mut crossings: Vec<(i32, f32)> = Vec::new();
        for (a, b) in shape.edges() {
            let crossed = self.rows(a, b).map(|y| (y, y as f32 + 0.5));
            let crossed = crossed.filter(|&(_, middle)| (a.y <= middle) != (b.y <= middle));
            crossings.extend(crossed.map(|(y, middle)| (y, x_at(a, b, middle))));
        }
        crossings.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        for &[(y, from), (_, to)] in crossings.as_chunks().0 {
            self.add(y, from, to);
        }
    }
}

/// Where a segment that is not level comes nearest to the height `y`.
fn x_at(a: Vec2, b: Vec2, y: f32) -> f32 {
    a.lerp(b, ((y - a.y) / (b.y - a.y)).clamp(0.0, 1.0)).x
}

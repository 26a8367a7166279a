//! Outlines, in pixels.

use crate::math::{Rect, Vec2};

/// Corners in a quarter of an ellipse. The outline is then within 0.3% of the radius.
const ARC_STEPS: u16 = 12;

/// In pixels. An edge that strays less than this from an axis runs along it.
const STRAIGHT: f32 = 0.01;

/// A polygon, a polyline or a point.
#[derive(Clone, Debug)]
pub struct Shape {
    /// Never empty.
    pub corners: Vec<Vec2>,
    pub closed: bool,
}

impl Shape {
    pub fn point(at: Vec2) -> Self {
        Self { corners: vec![at], closed: false }
    }

    /// Clockwise from its top left corner.
    pub fn rect(Rect { min, max }: Rect) -> Self {
        let corners = vec![min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)];
        Self { corners, closed: true }
    }

    /// A rectangle from [0, 0] whose corners are quarters of an ellipse.
    pub fn rounded(size: Vec2, radii: Vec2) -> Self {
        let quarters = [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].into_iter().zip(0..);
        let corners = quarters.flat_map(|((x, y), quarter): ((f32, f32), u16)| {
            let centre = size / 2.0 + scaled(size / 2.0 - radii, Vec2::new(x, y));
            (0..=ARC_STEPS).map(move |step| {
                let degrees = 90.0 * f32::from(quarter * ARC_STEPS + step) / f32::from(ARC_STEPS);
                centre + scaled(Vec2::from_degrees(degrees), radii)
            })
        });
        Self { corners: corners.collect(), closed: true }
    }

    #[must_use]
    pub fn map(mut self, change: impl Fn(Vec2) -> Vec2) -> Self {
        self.corners.iter_mut().for_each(|corner| *corner = change(*corner));
        self
    }

    /// The part that fractions of its size describe. That of a turned rectangle is turned too.
    #[must_use]
    pub fn part(&self, fractions: Rect) -> Self {
        let frame = match self.corners[..] {
            [a, b, c, d] if (a + c).distance(b + d) < STRAIGHT => self.clone(),
            _ => Self::rect(self.bounds()),
        };
        let [start, across, _, down] = [0, 1, 2, 3].map(|index| frame.corners[index]);
        Self::rect(fractions).map(|at| start + (across - start) * at.x + (down - start) * at.y)
    }

    pub fn is_point(&self) -> bool {
        self.corners.len() == 1
    }

    /// Whether it is a rectangle along the axes.
    pub fn is_box(&self) -> bool {
        let is_straight =
            |(a, b): (Vec2, Vec2)| (a.x - b.x).abs().min((a.y - b.y).abs()) < STRAIGHT;
        self.closed && self.corners.len() == 4 && self.edges().all(is_straight)
    }

    pub fn bounds(&self) -> Rect {
        let dot = |at: Vec2| Rect { min: at, max: at };
        self.corners.iter().fold(dot(self.corners[0]), |bounds, &corner| union(bounds, dot(corner)))
    }

    /// Each corner with the next.
    pub fn edges(&self) -> impl Iterator<Item = (Vec2, Vec2)> {
        let next = self.corners[1..].iter().chain(self.closed.then_some(&self.corners[0]));
        self.corners.iter().copied().zip(next.copied())
    }
}

pub fn union(a: Rect, b: Rect) -> Rect {
    Rect {
        min: Vec2::new(a.min.x.min(b.min.x), a.min.y.min(b.min.y)),
        max: Vec2::new(a.max.x.max(b.max.x), a.max.y.max(b.max.y)),
    }
}

pub fn scaled(point: Vec2, by: Vec2) -> Vec2 {
    Vec2::new(point.x * by.x, point.y * by.y)
}

/// An offset to the nearest whole cell. Walls that straddled cells would claim those on both sides,
/// and close every doorway of one tile.
pub fn snapped(offset: Vec2, cell_size: f32) -> Vec2 {
    <[f32; 2]>::from(offset).map(|along| (along / cell_size + 0.5).floor() * cell_size).into()
}

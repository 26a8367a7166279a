//! The outlines of objects and of tiles' collision shapes, in pixels.

use tiled::{FillMode, ObjectAlignment, ObjectData, ObjectShape, Tile, TileRenderSize, Tileset};

use crate::math::{Rect, Vec2};

/// Corners in a quarter of an ellipse. The outline is then within 0.3% of the radius.
const ARC_STEPS: u16 = 12;

/// A polygon, a polyline or a point.
#[derive(Clone, Debug)]
pub(super) struct Shape {
    /// Never empty.
    pub corners: Vec<Vec2>,
    pub closed: bool,
}

impl Shape {
    pub fn rect(size: Vec2) -> Self {
        let corners = vec![Vec2::ZERO, Vec2::new(size.x, 0.0), size, Vec2::new(0.0, size.y)];
        Self { corners, closed: true }
    }

    /// A rectangle whose corners are quarters of an ellipse.
    fn rounded(size: Vec2, radii: Vec2) -> Self {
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

    /// An object that is not a tile, where it stands in its layer.
    pub fn of(object: &ObjectData) -> Self {
        let joined = |points: &[(f32, f32)], closed| Self {
            corners: points.iter().map(|&(x, y)| Vec2::new(x, y)).collect(),
            closed,
        };
        let size = size_of(object);
        let shape = match &object.shape {
            ObjectShape::Polygon { points } => joined(points, points.len() > 2),
            ObjectShape::Polyline { points } => joined(points, false),
            _ if size == Vec2::ZERO => joined(&[(0.0, 0.0)], false),
            _ if size.x == 0.0 || size.y == 0.0 => joined(&[(0.0, 0.0), (size.x, size.y)], false),
            ObjectShape::Ellipse { .. } => Self::rounded(size, size / 2.0),
            ObjectShape::Capsule { .. } => {
                Self::rounded(size, Vec2::new(0.5, 0.5) * size.x.min(size.y))
            }
            _ => Self::rect(size),
        };
        shape.placed_as(object)
    }

    #[must_use]
    pub fn map(mut self, change: impl Fn(Vec2) -> Vec2) -> Self {
        self.corners.iter_mut().for_each(|corner| *corner = change(*corner));
        self
    }

    pub fn is_point(&self) -> bool {
        self.corners.len() == 1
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

    /// Turned about the object's position, and moved there.
    fn placed_as(self, object: &ObjectData) -> Self {
        let at = Vec2::new(object.x, object.y);
        let along = Vec2::from_degrees(object.rotation);
        self.map(|corner| at + (along * corner.x + along.right() * corner.y))
    }
}

pub(super) fn union(a: Rect, b: Rect) -> Rect {
    Rect {
        min: Vec2::new(a.min.x.min(b.min.x), a.min.y.min(b.min.y)),
        max: Vec2::new(a.max.x.max(b.max.x), a.max.y.max(b.max.y)),
    }
}

pub(super) fn scaled(point: Vec2, by: Vec2) -> Vec2 {
    Vec2::new(point.x * by.x, point.y * by.y)
}

fn size_of(object: &ObjectData) -> Vec2 {
    match object.shape {
        ObjectShape::Rect { width, height }
        | ObjectShape::Ellipse { width, height }
        | ObjectShape::Capsule { width, height } => Vec2::new(width, height),
        _ => Vec2::ZERO,
    }
}

/// How a tile is mirrored. The diagonal flip comes first.
#[derive(Clone, Copy)]
pub(super) struct Flips {
    pub horizontal: bool,
    pub vertical: bool,
    pub diagonal: bool,
}

/// A tile of a tileset, as one use of it is flipped.
#[derive(Clone, Copy)]
pub(super) struct Sprite<'a> {
    pub tileset: &'a Tileset,
    pub id: u32,
    pub flips: Flips,
}

impl<'a> Sprite<'a> {
    /// Absent if the tileset says nothing about this tile.
    pub fn data(&self) -> Option<Tile<'a>> {
        self.tileset.get_tile(self.id)
    }

    pub fn of_object(object: &tiled::Object<'a>) -> Option<Self> {
        let tile = object.get_tile()?;
        let flips = Flips { horizontal: tile.flip_h, vertical: tile.flip_v, diagonal: tile.flip_d };
        Some(Self { tileset: tile.get_tileset(), id: tile.id(), flips })
    }

    /// The collision shapes in a tile layer, from the top left corner of a map tile of `size`.
    /// A picture of another size stands on that tile's bottom left corner.
    pub fn shapes_in_layer(&self, size: Vec2) -> Vec<Shape> {
        let (frame, drawn) = match self.tileset.tile_render_size {
            TileRenderSize::Grid => (size, self.fitted(size)),
            TileRenderSize::Tile => (self.size(), self.size()),
        };
        let corner = Vec2::new(0.0, size.y - frame.y) + (frame - drawn) / 2.0 + self.offset(drawn);
        self.shapes(drawn).map(|shape| shape.map(|point| point + corner)).collect()
    }

    /// The picture's outline, for a tile placed as an object.
    pub fn outline_as(&self, object: &ObjectData) -> Shape {
        let frame = self.frame(object);
        Shape::rect(frame.size()).map(|point| point + frame.min).placed_as(object)
    }

    /// The collision shapes, for a tile placed as an object.
    pub fn shapes_as(&self, object: &ObjectData) -> Vec<Shape> {
        let frame = self.frame(object);
        let drawn = self.fitted(frame.size());
        let corner = frame.centre() - drawn / 2.0;
        self.shapes(drawn)
            .map(|shape| shape.map(|point| point + corner).placed_as(object))
            .collect()
    }

    /// A tile object's rectangle from its position, before it is turned.
    fn frame(&self, object: &ObjectData) -> Rect {
        let size =
            Some(size_of(object)).filter(|size| size.x * size.y != 0.0).unwrap_or(self.size());
        let min =
            self.offset(self.fitted(size)) - scaled(size, anchor(self.tileset.object_alignment));
        Rect { min, max: min + size }
    }

    /// The collision shapes, flipped, and stretched as the picture is to `drawn`.
    fn shapes(&self, drawn: Vec2) -> impl Iterator<Item = Shape> {
        let (size, flips) = (self.size(), self.flips);
        let shapes: Option<Vec<Shape>> = self.data().and_then(|data| {
            Some(data.collision.as_ref()?.object_data().iter().map(Shape::of).collect())
        });
        shapes.into_iter().flatten().filter(|shape| !shape.is_point()).map(move |shape| {
            shape.map(|point| {
                let Vec2 { x, y } =
                    if flips.diagonal { Vec2::new(point.y, point.x) } else { point };
                let x = if flips.horizontal { size.x - x } else { x };
                let y = if flips.vertical { size.y - y } else { y };
                Vec2::new(x * (drawn.x / size.x), y * (drawn.y / size.y))
            })
        })
    }

    /// The picture's own size, after a diagonal flip.
    fn size(&self) -> Vec2 {
        let own = self
            .data()
            .and_then(|data| data.image_rect)
            .filter(|rect| rect.width.min(rect.height) > 0);
        let usual = (self.tileset.tile_width.max(1) as f32, self.tileset.tile_height.max(1) as f32);
        let (x, y) = own.map_or(usual, |rect| (rect.width as f32, rect.height as f32));
        if self.flips.diagonal { Vec2::new(y, x) } else { Vec2::new(x, y) }
    }

    /// The size at which the picture is drawn in a frame.
    fn fitted(&self, frame: Vec2) -> Vec2 {
        let size = self.size();
        match self.tileset.fill_mode {
            FillMode::Stretch => frame,
            FillMode::PreserveAspectFit => size * (frame.x / size.x).min(frame.y / size.y),
        }
    }

    fn offset(&self, drawn: Vec2) -> Vec2 {
        let (size, tileset) = (self.size(), self.tileset);
        scaled(Vec2::new(tileset.offset_x as f32 / size.x, tileset.offset_y as f32 / size.y), drawn)
    }
}

/// The part of a tile object that its position names, as fractions of its size.
fn anchor(alignment: ObjectAlignment) -> Vec2 {
    let (x, y) = match alignment {
        ObjectAlignment::TopLeft => (0.0, 0.0),
        ObjectAlignment::Top => (0.5, 0.0),
        ObjectAlignment::TopRight => (1.0, 0.0),
        ObjectAlignment::Left => (0.0, 0.5),
        ObjectAlignment::Center => (0.5, 0.5),
        ObjectAlignment::Right => (1.0, 0.5),
        ObjectAlignment::BottomLeft | ObjectAlignment::Unspecified => (0.0, 1.0),
        ObjectAlignment::Bottom => (0.5, 1.0),
        ObjectAlignment::BottomRight => (1.0, 1.0),
    };
    Vec2::new(x, y)
}

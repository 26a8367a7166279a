//! Where Tiled draws objects, tiles and their collision shapes.

use tiled::{
    FillMode, ObjectAlignment, ObjectData, ObjectShape, PropertyValue, Tile, TileRenderSize,
    Tileset,
};

use super::files::ISOMETRIC_GRID;
use crate::map::Projection;
use crate::map::formats::paint::{Shape, scaled, snapped};
use crate::math::{Rect, Vec2};

/// An object that is not a tile, where it stands in its layer.
pub(super) fn outline_of(object: &ObjectData, projection: &Projection) -> Shape {
    let joined = |points: &[(f32, f32)], closed| Shape {
        corners: points.iter().map(|&(x, y)| Vec2::new(x, y)).collect(),
        closed,
    };
    let size = size_of(object);
    let frame = Shape::rect(Rect { min: Vec2::ZERO, max: size });
    let shape = match &object.shape {
        ObjectShape::Polygon { points } => joined(points, points.len() > 2),
        ObjectShape::Polyline { points } => joined(points, false),
        _ if size == Vec2::ZERO => Shape::point(size),
        _ if size.x == 0.0 || size.y == 0.0 => joined(&[(0.0, 0.0), (size.x, size.y)], false),
        ObjectShape::Ellipse { .. } => Shape::rounded(size, size / 2.0),
        ObjectShape::Capsule { .. } => {
            Shape::rounded(size, Vec2::new(0.5, 0.5) * size.x.min(size.y))
        }
        // Text stands upright on any map.
        ObjectShape::Text { .. } => return placed_as(frame, object, projection),
        _ => frame,
    };
    if object.rotation == 0.0 {
        return shape.map(|corner| corner + Vec2::new(object.x, object.y));
    }
    placed_as(shape.map(|corner| projection.vector_to_screen(corner)), object, projection)
}

/// A shape on the screen, turned about an object's position and put there on the map.
fn placed_as(shape: Shape, object: &ObjectData, projection: &Projection) -> Shape {
    let at = Vec2::new(object.x, object.y);
    shape.map(|corner| at + projection.vector_to_map(turned(corner, object.rotation)))
}

pub(super) fn turned(point: Vec2, degrees: f32) -> Vec2 {
    let along = Vec2::from_degrees(degrees);
    along * point.x + along.right() * point.y
}

fn size_of(object: &ObjectData) -> Vec2 {
    match object.shape {
        ObjectShape::Rect { width, height }
        | ObjectShape::Ellipse { width, height }
        | ObjectShape::Text { width, height, .. }
        | ObjectShape::Capsule { width, height } => Vec2::new(width, height),
        _ => Vec2::ZERO,
    }
}

/// The ground under a picture that is not seen from straight above: a tile's outline, as wide as
/// the picture and at its bottom.
fn base_of(picture: Rect, projection: &Projection) -> Shape {
    let tile = projection.drawn_size();
    let scale = picture.size().x / tile.x;
    let corner = Vec2::new(picture.min.x, picture.max.y - tile.y * scale);
    Shape { corners: projection.drawn_outline(), closed: true }.map(|point| corner + point * scale)
}

/// One tile of a map, from the corner of its box.
pub(super) fn plain_tile(projection: &Projection) -> Shape {
    let outline = Shape { corners: projection.drawn_outline(), closed: true };
    outline.map(|point| projection.within_tile(point))
}

/// How a tile is mirrored. The diagonal flip comes first, and the turn of a hexagon last.
#[derive(Clone, Copy)]
pub(super) struct Flips {
    pub horizontal: bool,
    pub vertical: bool,
    pub diagonal: bool,
    pub degrees: f32,
}

impl Flips {
    /// A point of a picture that has this `size` once it is flipped.
    pub fn apply(self, point: Vec2, size: Vec2) -> Vec2 {
        let Vec2 { x, y } = if self.diagonal { Vec2::new(point.y, point.x) } else { point };
        let x = if self.horizontal { size.x - x } else { x };
        let flipped = Vec2::new(x, if self.vertical { size.y - y } else { y });
        if self.degrees == 0.0 {
            return flipped;
        }
        size / 2.0 + turned(flipped - size / 2.0, self.degrees)
    }
}

/// One of a tile's collision shapes, with the object that holds its class and properties.
pub(super) type Collider = (Shape, ObjectData);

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

    pub fn class(&self) -> String {
        self.data().map(|tile| tile.user_type.clone()).unwrap_or_default()
    }

    pub fn of_object(object: &tiled::Object<'a>) -> Option<Self> {
        let tile = object.get_tile()?;
        let (horizontal, vertical, diagonal) = (tile.flip_h, tile.flip_v, tile.flip_d);
        let flips = Flips { horizontal, vertical, diagonal, degrees: 0.0 };
        Some(Self { tileset: tile.get_tileset(), id: tile.id(), flips })
    }

    /// What it covers in a tile layer, from the corner of its map tile's box. That is the tile,
    /// unless the picture is larger by half a cell or more.
    pub fn outline_in_layer(&self, projection: &Projection, cell_size: f32) -> Shape {
        let tile = projection.drawn_size();
        let drawn = self.in_layer(tile).size();
        let excess = snapped(drawn - tile, cell_size);
        let size = tile + Vec2::new(excess.x.max(0.0), excess.y.max(0.0));
        let min = Vec2::new(0.0, tile.y - size.y) + snapped(self.offset(drawn), cell_size);
        let picture = Rect { min, max: min + size };
        if projection.is_orthogonal() && size != tile {
            Shape::rect(picture)
        } else if !projection.is_orthogonal() && drawn.x >= 1.5 * tile.x {
            base_of(self.in_layer(tile), projection).map(|point| projection.within_tile(point))
        } else {
            plain_tile(projection)
        }
    }

    /// The collision shapes in a tile layer, from the corner of its map tile's box.
    pub fn shapes_in_layer(&self, projection: &Projection) -> Vec<Collider> {
        let picture = self.in_layer(projection.drawn_size());
        self.shapes(picture, |shape| shape.map(|point| projection.within_tile(point)))
    }

    /// What it covers when it is placed as an object.
    pub fn outline_as(&self, object: &ObjectData, projection: &Projection) -> Shape {
        let frame = self.frame(object, projection);
        let outline = if projection.is_orthogonal() {
            Shape::rect(frame)
        } else {
            base_of(frame, projection)
        };
        placed_as(outline, object, projection)
    }

    /// The collision shapes, for a tile placed as an object.
    pub fn shapes_as(&self, object: &ObjectData, projection: &Projection) -> Vec<Collider> {
        let frame = self.frame(object, projection);
        let half = self.fitted(frame.size()) / 2.0;
        let picture = Rect { min: frame.centre() - half, max: frame.centre() + half };
        self.shapes(picture, |shape| placed_as(shape, object, projection))
    }

    /// The picture, which stands on the bottom left corner of a map tile of `size`.
    pub fn in_layer(&self, size: Vec2) -> Rect {
        let (frame, drawn) = match self.tileset.tile_render_size {
            TileRenderSize::Grid => (size, self.fitted(size)),
            TileRenderSize::Tile => (self.size(), self.size()),
        };
        let min = Vec2::new(0.0, size.y - frame.y) + (frame - drawn) / 2.0 + self.offset(drawn);
        Rect { min, max: min + drawn }
    }

    /// A tile object's rectangle on the screen from its position, before it is turned.
    pub fn frame(&self, object: &ObjectData, projection: &Projection) -> Rect {
        let size =
            Some(size_of(object)).filter(|size| size.x * size.y != 0.0).unwrap_or(self.size());
        let anchor = anchor(self.tileset.object_alignment, projection);
        let min = self.offset(self.fitted(size)) - scaled(size, anchor);
        Rect { min, max: min + size }
    }

    /// The collision shapes, flipped and stretched as the `picture` is, and then put in `place`.
    fn shapes(&self, picture: Rect, place: impl Fn(Shape) -> Shape) -> Vec<Collider> {
        let Some(data) = self.data() else { return Vec::new() };
        let (size, drawn) = (self.size(), picture.size());
        let stretch = Vec2::new(drawn.x / size.x, drawn.y / size.y);
        // Shapes may be drawn on an isometric grid, at the bottom of the picture.
        let (editor, top) = match self.isometric_grid() {
            Some(grid) => {
                let height = if self.flips.diagonal { size.x } else { size.y };
                (Projection::isometric(grid, 1), Vec2::new(0.0, height - grid.y))
            }
            None => (Projection::orthogonal(size), Vec2::ZERO),
        };
        let objects = data.collision.iter().flat_map(|layer| layer.object_data());
        let collider = |object: &ObjectData| {
            let shape = outline_of(object, &editor).map(|point| {
                picture.min + scaled(self.flips.apply(editor.to_screen(point) + top, size), stretch)
            });
            let is_text = matches!(object.shape, ObjectShape::Text { .. });
            (!shape.is_point() && !is_text).then(|| (place(shape), object.clone()))
        };
        objects.filter_map(collider).collect()
    }

    fn isometric_grid(&self) -> Option<Vec2> {
        let Some(PropertyValue::StringValue(size)) = self.tileset.properties.get(ISOMETRIC_GRID)
        else {
            return None;
        };
        let side = |text: &str| text.parse::<u16>().ok().filter(|side| *side > 0).map(f32::from);
        size.split_once(',').and_then(|(x, y)| Some(Vec2::new(side(x)?, side(y)?)))
    }

    /// The picture's own size, after a diagonal flip.
    pub fn size(&self) -> Vec2 {
        let own = self
            .data()
            .and_then(|data| data.image_rect)
            .filter(|rect| rect.width.min(rect.height) > 0);
        let usual = (self.tileset.tile_width.max(1) as f32, self.tileset.tile_height.max(1) as f32);
        let (x, y) = own.map_or(usual, |rect| (rect.width as f32, rect.height as f32));
        if self.flips.diagonal { Vec2::new(y, x) } else { Vec2::new(x, y) }
    }

    /// The size at which the picture is drawn in a frame.
    pub fn fitted(&self, frame: Vec2) -> Vec2 {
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
fn anchor(alignment: ObjectAlignment, projection: &Projection) -> Vec2 {
    let (x, y) = match alignment {
        ObjectAlignment::TopLeft => (0.0, 0.0),
        ObjectAlignment::Top => (0.5, 0.0),
        ObjectAlignment::TopRight => (1.0, 0.0),
        ObjectAlignment::Left => (0.0, 0.5),
        ObjectAlignment::Center => (0.5, 0.5),
        ObjectAlignment::Right => (1.0, 0.5),
        ObjectAlignment::Unspecified if projection.is_isometric() => (0.5, 1.0),
        ObjectAlignment::BottomLeft | ObjectAlignment::Unspecified => (0.0, 1.0),
        ObjectAlignment::Bottom => (0.5, 1.0),
        ObjectAlignment::BottomRight => (1.0, 1.0),
    };
    Vec2::new(x, y)
}

//! Where Tiled draws a map's tiles, tile objects and image layers.

use rustc_hash::FxHashMap;
use tiled::{DrawOrder, LayerType, RenderOrder};

use super::files::{Chunk, Files, IMAGE_FOLDER};
use super::layers::{Layer, LayerContent, TiledRoom};
use super::reader::projection;
use super::sprite::{Sprite, turned};
use super::world;
use crate::map::MapOptions;
use crate::map::formats::conventions::plain;
use crate::map::formats::paint::{Shape, scaled};
use crate::map::formats::rooms::RoomContent;
use crate::map::formats::scenery::{Colour, ImageFile, ImagePart, Scenery, SceneryLayer, channels};
use crate::math::{Rect, Vec2};
use crate::source::{Diagnostic, Result, Sources};

/// The most copies of a repeated image along each axis.
const MOST_REPEATS: usize = 256;

/// The most tiles in all, which take 100 MB here and as much in a browser.
const MOST_PLACED: usize = 1 << 23;

/// Draws a map, or each of a world's, at the next of `origins`.
pub fn draw(
    sources: &Sources,
    path: &str,
    is_world: bool,
    origins: &mut impl Iterator<Item = Vec2>,
    scenery: &mut Scenery,
) -> Result<()> {
    let paths =
        if is_world { world::rooms(sources, path)? } else { vec![(path.into(), Vec2::ZERO)] };
    let (mut files, options) = (Files::with_appearance(sources), &MapOptions::default());
    let mut allowance = Some(MOST_PLACED);
    for ((path, _), origin) in paths.into_iter().zip(origins) {
        let document = files.map(&path)?;
        let projection = projection(&document.map).map_err(Diagnostic::from)?;
        let project = Default::default();
        let room = TiledRoom { sources, path, document, projection, project, options };
        let outline = Shape::rect(room.extent(projection.step().x));
        let bounds = outline.map(|at| origin + projection.vector_to_screen(at)).bounds();
        let background = room.document.map.background_color;
        scenery.backgrounds.extend(background.map(|colour| (bounds, channels(colour))));
        let flat = room.flatten().into_iter();
        let mut painter = Painter { room: &room, flat, origin, bounds, allowance, scenery };
        let top = Style { offset: Vec2::ZERO, opacity: 1.0, tint: None };
        room.document.map.layers().for_each(|layer| painter.layer(layer, top));
        allowance = painter.allowance;
    }
    allowance
        .map(drop)
        .ok_or_else(|| Diagnostic::new(format!("it has over {MOST_PLACED} tiles")).into())
}

/// A layer's own, with those of its groups.
#[derive(Clone, Copy)]
struct Style {
    /// On the screen.
    offset: Vec2,
    /// 0 if it is hidden.
    opacity: f32,
    tint: Option<Colour>,
}

impl Style {
    fn with(self, layer: &tiled::Layer<'_>) -> Self {
        let multiply = |a: Colour, b: Colour| {
            std::array::from_fn(|at| (u16::from(a[at]) * u16::from(b[at]) / 255) as u8)
        };
        Self {
            offset: self.offset + Vec2::new(layer.offset_x, layer.offset_y),
            opacity: if layer.visible { self.opacity * layer.opacity } else { 0.0 },
            tint: self.tint.into_iter().chain(layer.tint_color.map(channels)).reduce(multiply),
        }
    }

    fn image(self, image: &tiled::Image) -> Option<ImageFile> {
        let (_, path) = image.source.to_str()?.split_once(IMAGE_FOLDER)?;
        let transparent = image.transparent_colour.map(channels);
        Some(ImageFile { path: path.into(), transparent, tint: self.tint })
    }
}

struct Painter<'a> {
    room: &'a TiledRoom<'a>,
    /// The tile and object layers that are still to come.
    flat: std::vec::IntoIter<Layer<'a>>,
    /// Where the room's own [0, 0] and its tiles are on the screen.
    origin: Vec2,
    bounds: Rect,
    /// How many more tiles may be placed. `None` once there have been too many.
    allowance: Option<usize>,
    scenery: &'a mut Scenery,
}

impl Painter<'_> {
    fn layer(&mut self, layer: tiled::Layer<'_>, outer: Style) {
        let style = outer.with(&layer);
        let placed = match layer.layer_type() {
            _ if self.allowance.is_none() => None,
            LayerType::Group(group) => return group.layers().for_each(|it| self.layer(it, style)),
            LayerType::Image(layer) if style.opacity > 0.0 => self.image_layer(&layer, style),
            LayerType::Image(_) => None,
            _ => self.flat.next().filter(|_| style.opacity > 0.0).map(|flat| match &flat.content {
                LayerContent::Tiles(chunks) => self.tiles(&flat, chunks, style),
                LayerContent::Objects(objects) => self.objects(&flat, objects.draw_order, style),
            }),
        };
        let count = placed.as_ref().map_or(0, Vec::len);
        self.allowance = self.allowance.and_then(|left| left.checked_sub(count));
        self.scenery.layers.extend(placed);
    }

    fn image_layer(&mut self, layer: &tiled::ImageLayer<'_>, style: Style) -> Option<SceneryLayer> {
        let image = layer.image.as_ref()?;
        let picture =
            self.scenery.add_picture(style.image(image)?, ImagePart::Whole, style.opacity, |at| at);
        // Its offset is from the corner of Tiled's picture, even on an isometric map.
        let corner = self.origin - self.room.projection.to_screen(Vec2::ZERO) + style.offset;
        let copies = |repeats: bool, start: f32, size: i32, from: f32, to: f32| {
            if !repeats || size <= 0 {
                return vec![start];
            }
            let first = from - (from - start).rem_euclid(size as f32);
            let each = (0..MOST_REPEATS).map(|copy| first + copy as f32 * size as f32);
            each.take_while(|at| *at < to).collect()
        };
        let Rect { min, max } = self.bounds;
        let across = copies(layer.repeat_x, corner.x, image.width, min.x, max.x);
        let down = copies(layer.repeat_y, corner.y, image.height, min.y, max.y);
        let row = |y: f32| across.iter().map(move |x| (picture, Vec2::new(*x, y)));
        Some(down.into_iter().flat_map(row).collect())
    }

    fn tiles(&mut self, layer: &Layer<'_>, chunks: &[Chunk], style: Style) -> SceneryLayer {
        let projection = self.room.projection;
        let size = projection.drawn_size();
        let (mut pictures, mut placed) = (FxHashMap::default(), SceneryLayer::new());
        for chunk in chunks {
            for (index, &gid) in chunk.gids.iter().enumerate().filter(|(_, gid)| **gid != 0) {
                let picture = *pictures.entry(gid).or_insert_with(|| {
                    let sprite = layer.sprite(gid)?;
                    self.picture(sprite, sprite.in_layer(size), 0.0, style)
                });
                let [x, y] = [index % chunk.width, index / chunk.width].map(|along| along as i32);
                let tile = [chunk.x.wrapping_add(x), chunk.y.wrapping_add(y)];
                let centre = projection.vector_to_screen(projection.tile_centre(tile));
                let corner = self.origin + style.offset + centre - size / 2.0;
                placed.extend(picture.map(|picture| (picture, corner)));
            }
        }
        // Row by row on the screen. Only an orthogonal map may begin at another corner.
        let (across, down) = match self.room.document.map.render_order {
            RenderOrder::RightUp if projection.is_orthogonal() => (1.0, -1.0),
            RenderOrder::LeftDown if projection.is_orthogonal() => (-1.0, 1.0),
            RenderOrder::LeftUp if projection.is_orthogonal() => (-1.0, -1.0),
            _ => (1.0, 1.0),
        };
        placed.sort_by(|(_, a), (_, b)| {
            (a.y * down).total_cmp(&(b.y * down)).then((a.x * across).total_cmp(&(b.x * across)))
        });
        placed
    }

    fn objects(&mut self, layer: &Layer<'_>, order: DrawOrder, style: Style) -> SceneryLayer {
        let projection = self.room.projection;
        // An NPC is drawn as a body, which does not stay where its object is.
        let shown = layer.objects().filter(|it| it.object.visible && plain(&it.class()) != "npc");
        let placed = shown.filter_map(|placed| {
            let (object, sprite) = (&placed.object, placed.sprite?);
            let frame = sprite.frame(object, &projection);
            let half = sprite.fitted(frame.size()) / 2.0;
            let drawn = Rect { min: frame.centre() - half, max: frame.centre() + half };
            let style = Style { opacity: style.opacity * object.opacity, ..style };
            let at = projection.vector_to_screen(Vec2::new(object.x, object.y));
            Some((
                self.picture(sprite, drawn, object.rotation, style)?,
                self.origin + style.offset + at,
            ))
        });
        let mut placed: SceneryLayer = placed.collect();
        if order == DrawOrder::TopDown {
            placed.sort_by(|(_, a), (_, b)| a.y.total_cmp(&b.y));
        }
        placed
    }

    /// A tile that fills `drawn`, and is then turned about [0, 0]. `None` if it has no image.
    fn picture(
        &mut self,
        sprite: Sprite<'_>,
        drawn: Rect,
        degrees: f32,
        style: Style,
    ) -> Option<u32> {
        let (tileset, data) = (sprite.tileset, sprite.data());
        let own = data.as_ref().and_then(|data| Some((style.image(data.image.as_ref()?)?, data)));
        let (image, part) = match own {
            Some((image, data)) => {
                let rect = data.image_rect.filter(|it| it.width.min(it.height) > 0);
                let rect = rect.map(|it| [it.x, it.y, it.width, it.height].map(|px| px as f32));
                (image, rect.map_or(ImagePart::Whole, ImagePart::Rect))
            }
            None => {
                let tiled::Tileset { margin, spacing, tile_width, tile_height, .. } = *tileset;
                let (index, size) = (sprite.id, [tile_width, tile_height]);
                (
                    style.image(tileset.image.as_ref()?)?,
                    ImagePart::Tile { index, size, margin, spacing },
                )
            }
        };
        let size = sprite.size();
        let stretch = Vec2::new(drawn.size().x / size.x, drawn.size().y / size.y);
        let place = |at| turned(drawn.min + scaled(sprite.flips.apply(at, size), stretch), degrees);
        Some(self.scenery.add_picture(image, part, style.opacity, place))
    }
}

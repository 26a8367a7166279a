//! A map's layers as one flat list, each with its place and its part in the search for walls.

use std::rc::Rc;

use tiled::LayerType;

use super::files::{Chunk, MapFile};
use super::project::Project;
use super::rules::Traits;
use super::sprite::{Flips, Sprite, outline_of};
use crate::map::contents::Blame;
use crate::map::formats::conventions::{LayerPath, Role, means_walls};
use crate::map::formats::locate::{self, Step};
use crate::map::formats::paint::{Shape, scaled, snapped, union};
use crate::map::{MapOptions, Projection};
use crate::math::{Rect, Vec2};
use crate::source::{Diagnostic, Sources};
use crate::value::Table;

/// One map file, and how it is to be read.
pub(super) struct TiledRoom<'a> {
    pub sources: &'a Sources,
    pub path: String,
    pub document: MapFile,
    pub projection: Projection,
    pub project: Rc<Project>,
    pub options: &'a MapOptions,
}

pub(super) enum LayerContent<'a> {
    Tiles(&'a [Chunk]),
    Objects(tiled::ObjectLayer<'a>),
}

pub(super) struct Layer<'a> {
    pub room: &'a TiledRoom<'a>,
    pub path: LayerPath,
    /// Its own and its groups', on the map.
    pub offset: Vec2,
    pub role: Role,
    /// The rule, if by convention everything on it is solid.
    pub solid: Option<String>,
    /// What everything on it inherits.
    pub traits: Traits,
    pub content: LayerContent<'a>,
}

/// What a layer inherits from its groups.
#[derive(Clone)]
struct Inherited {
    path: LayerPath,
    offset: Vec2,
    parallax: Vec2,
    solid: Option<String>,
    traits: Traits,
}

impl TiledRoom<'_> {
    /// What points at an object of the layer with this path.
    pub fn blame_object(&self, layer: &str, id: &str) -> Blame {
        // A layer's own name may hold a `/` too.
        let layers = self.flatten();
        let own =
            layers.iter().find(|it| it.path.to_string() == layer).and_then(|it| it.path.0.last());
        let layer = Step::with("objectgroup layers", "name", own.map_or(layer, String::as_str));
        let steps = vec![layer, Step::with("object objects", "id", id)];
        locate::object(self.sources, &self.path, steps, Step::property)
    }

    /// Points at a tile in its tileset, or at its own `property`.
    pub fn blame_tile(
        &self,
        diagnostic: Diagnostic,
        tile: Sprite<'_>,
        property: Option<&str>,
    ) -> Diagnostic {
        let mut tilesets = self.document.map.tilesets().iter().zip(&self.document.tileset_paths);
        let found = tilesets.find(|(it, _)| std::ptr::eq(&***it, tile.tileset));
        let tileset = Step::with("tileset tilesets", "name", &tile.tileset.name);
        let mut steps = vec![tileset, Step::with("tile tiles", "id", tile.id)];
        steps.extend(property.map(Step::property));
        locate::in_source(
            diagnostic,
            self.sources,
            found.map_or(&self.path, |(_, path)| path),
            &steps,
        )
    }

    /// Every tile and object layer, hidden or not, from the bottom up.
    pub fn flatten(&self) -> Vec<Layer<'_>> {
        let (path, offset, solid, traits) = Default::default();
        let top = Inherited { path, offset, parallax: Vec2::new(1.0, 1.0), solid, traits };
        let mut layers = Vec::new();
        self.document.map.layers().for_each(|layer| descend(self, layer, top.clone(), &mut layers));
        layers
    }
}

fn descend<'a>(
    room: &'a TiledRoom<'a>,
    layer: tiled::Layer<'a>,
    mut own: Inherited,
    out: &mut Vec<Layer<'a>>,
) {
    let (name, class) = (&layer.name, &layer.user_type);
    own.path.0.push(name.clone());
    own.offset += room.projection.vector_to_map(Vec2::new(layer.offset_x, layer.offset_y));
    own.parallax = scaled(own.parallax, Vec2::new(layer.parallax_x, layer.parallax_y));
    own.traits = own.traits.with(&room.project.properties("layer", class, &[&layer.properties]));
    let by_name = means_walls(name).then(|| format!("the name `{name}`"));
    let by_class = means_walls(class).then(|| format!("the class `{class}`"));
    own.solid = by_name.or(by_class).or_else(|| own.traits.solid()).or(own.solid);
    let content = match layer.layer_type() {
        LayerType::Tiles(_) => LayerContent::Tiles(&room.document.layers[layer.id() as usize]),
        LayerType::Objects(objects) => LayerContent::Objects(objects),
        LayerType::Group(group) => {
            return group.layers().for_each(|inner| descend(room, inner, own.clone(), out));
        }
        LayerType::Image(_) => return,
    };
    let Inherited { path, offset, parallax, solid, traits } = own;
    let role = path.role(room.options, parallax.distance(Vec2::new(1.0, 1.0)) > 1e-4);
    out.push(Layer { room, path, offset, role, solid, traits, content });
}

/// An object where it stands in its layer.
pub(super) struct Placed<'a> {
    pub object: tiled::Object<'a>,
    pub sprite: Option<Sprite<'a>>,
    pub outline: Shape,
}

impl Placed<'_> {
    /// Its own class, or else its tile's.
    pub fn class(&self) -> String {
        match self.sprite {
            Some(sprite) if self.object.user_type.is_empty() => sprite.class(),
            _ => self.object.user_type.clone(),
        }
    }

    /// Its class's, overridden by its tile's, its template's and then its own.
    pub fn properties(&self, project: &Project) -> Table {
        let tile = self.sprite.and_then(|sprite| sprite.data());
        let own: Vec<_> =
            tile.iter().map(|tile| &tile.properties).chain([&self.object.properties]).collect();
        let sort = if self.object.user_type.is_empty() { "tile" } else { "object" };
        project.properties(sort, &self.class(), &own)
    }
}

impl<'a> Layer<'a> {
    pub fn objects(&self) -> impl Iterator<Item = Placed<'a>> {
        let objects = if let LayerContent::Objects(layer) = self.content {
            Some(layer.objects())
        } else {
            None
        };
        let projection = &self.room.projection;
        objects.into_iter().flatten().map(move |object| {
            let sprite = Sprite::of_object(&object);
            let outline = sprite.map_or_else(
                || outline_of(&object, projection),
                |tile| tile.outline_as(&object, projection),
            );
            Placed { object, sprite, outline }
        })
    }

    /// The tile that a layer's entry stands for, if any tileset has it.
    pub fn sprite(&self, gid: u32) -> Option<Sprite<'a>> {
        let bit = |number: u32| gid >> number & 1 == 1;
        // On a hexagonal map, bits 29 and 28 turn a tile. Bit 28 can be left over from such a map.
        let is_hexagonal = self.room.projection.orientation() == "hexagonal";
        let turn = 60.0 * f32::from(u8::from(bit(29)) + 2 * u8::from(bit(28)));
        let flips = Flips {
            horizontal: bit(31),
            vertical: bit(30),
            diagonal: bit(29) && !is_hexagonal,
            degrees: if is_hexagonal { turn } else { 0.0 },
        };
        let gid = gid & (u32::MAX >> 4);
        let document = &self.room.document;
        let tilesets = document.first_gids.iter().zip(document.map.tilesets());
        let (first, tileset) =
            tilesets.filter(|(first, _)| **first <= gid).max_by_key(|(first, _)| **first)?;
        Some(Sprite { tileset, id: gid - first, flips })
    }

    /// The pixels that its tiles or objects cover, with room for a body around a point.
    pub fn drawn(&self, cell_size: f32) -> Option<Rect> {
        let size = self.room.projection.step();
        let LayerContent::Tiles(chunks) = self.content else {
            let bounds = self.objects().map(|placed| {
                let Rect { min, max } = placed.outline.bounds();
                let margin = if placed.outline.closed { Vec2::ZERO } else { size / 2.0 };
                Rect { min: min - margin + self.offset, max: max + margin + self.offset }
            });
            return bounds.reduce(union);
        };
        let offset = snapped(self.offset, cell_size);
        let rows = chunks.iter().flat_map(|chunk| {
            chunk.gids.chunks(chunk.width).enumerate().filter_map(move |(y, row)| {
                let ends =
                    (row.iter().position(|&gid| gid != 0)?, row.iter().rposition(|&gid| gid != 0)?);
                let corner = |x: usize, y: usize| {
                    scaled(Vec2::new(chunk.x as f32 + x as f32, chunk.y as f32 + y as f32), size)
                        + offset
                };
                Some(Rect { min: corner(ends.0, y), max: corner(ends.1 + 1, y + 1) })
            })
        });
        rows.reduce(union)
    }
}

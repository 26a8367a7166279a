//! A map's layers as one flat list, each with its place and its part in the search for walls.

use tiled::LayerType;

use super::files::Chunk;
use super::rules::{Role, SOLID_LAYER_NAMES, Traits, plain};
use super::shape::{Flips, Shape, Sprite, scaled, union};
use super::world::Room;
use crate::map::MapOptions;
use crate::math::{Rect, Vec2};
use crate::source::{Error, Result};
use crate::value::Problem;

pub(super) enum LayerContent<'a> {
    Tiles(&'a [Chunk]),
    Objects(tiled::ObjectLayer<'a>),
}

pub(super) struct Layer<'a> {
    pub room: &'a Room,
    /// The names of the groups that hold it, then its own.
    names: Vec<String>,
    /// The room's position and the offsets of the groups and the layer, in pixels.
    pub offset: Vec2,
    pub role: Role,
    /// What everything on it inherits.
    pub traits: Traits,
    pub content: LayerContent<'a>,
}

/// What a layer inherits from its groups.
#[derive(Clone, Default)]
struct Inherited {
    names: Vec<String>,
    offset: Vec2,
    solid: Option<String>,
    traits: Traits,
}

/// Every tile and object layer, hidden or not, from the bottom up.
pub(super) fn flatten<'a>(rooms: &'a [Room], options: &MapOptions) -> Result<Vec<Layer<'a>>> {
    let mut layers = Vec::new();
    for room in rooms {
        let top = Inherited { offset: room.at, ..Inherited::default() };
        room.document.map.layers().for_each(|layer| descend(room, layer, top.clone(), &mut layers));
    }
    let asked = options.layers.iter().chain(&options.solid_layers).flatten();
    let unknown = asked.filter(|name| !layers.iter().any(|layer| layer.is_called(name)));
    let known =
        || layers.iter().flat_map(|layer| &layer.names).collect::<std::collections::BTreeSet<_>>();
    Error::check(unknown.map(|name| Problem::unknown("layer", name, known()).into()).collect())?;
    for layer in &mut layers {
        let among = |names: &Option<Vec<String>>| {
            names.as_ref().map(|names| names.iter().any(|name| layer.is_called(name)))
        };
        layer.role = match (among(&options.layers), among(&options.solid_layers)) {
            (_, Some(true)) => Role::Solid,
            (Some(false), _) => Role::Ignored,
            (_, Some(false)) => Role::Open,
            (_, None) => continue,
        };
    }
    Ok(layers)
}

fn descend<'a>(
    room: &'a Room,
    layer: tiled::Layer<'a>,
    mut own: Inherited,
    out: &mut Vec<Layer<'a>>,
) {
    own.names.push(layer.name.clone());
    own.offset += Vec2::new(layer.offset_x, layer.offset_y);
    own.traits = own.traits.with(&layer.properties);
    let says_solid = |text: &str| SOLID_LAYER_NAMES.contains(&plain(text).as_str());
    let by_name = says_solid(&layer.name).then(|| format!("the name `{}`", layer.name));
    let by_class = says_solid(&layer.user_type).then(|| format!("the class `{}`", layer.user_type));
    own.solid = by_name.or(by_class).or_else(|| own.traits.solid()).or(own.solid);
    let content = match layer.layer_type() {
        LayerType::Tiles(_) => LayerContent::Tiles(&room.document.layers[layer.id() as usize]),
        LayerType::Objects(objects) => LayerContent::Objects(objects),
        LayerType::Group(group) => {
            return group.layers().for_each(|inner| descend(room, inner, own.clone(), out));
        }
        LayerType::Image(_) => return,
    };
    let Inherited { names, offset, solid, traits } = own;
    out.push(Layer { room, names, offset, role: Role::Usual(solid), traits, content });
}

/// An object where it stands on the whole map.
pub(super) struct Placed<'a> {
    pub object: tiled::Object<'a>,
    pub sprite: Option<Sprite<'a>>,
    pub outline: Shape,
}

impl Placed<'_> {
    /// Its own class, or else its tile's.
    pub fn class(&self) -> String {
        match self.sprite.and_then(|sprite| sprite.data()) {
            Some(tile) if self.object.user_type.is_empty() => tile.user_type.clone(),
            _ => self.object.user_type.clone(),
        }
    }

    pub fn is_npc(&self) -> bool {
        plain(&self.class()) == "npc"
    }
}

impl<'a> Layer<'a> {
    /// Its name after those of its groups: `Level/Walls`.
    pub fn path(&self) -> String {
        self.names.join("/")
    }

    /// By its own name, a group's or its path, in any letter case.
    fn is_called(&self, name: &str) -> bool {
        let name = name.trim().to_lowercase();
        self.names.iter().chain([&self.path()]).any(|own| own.trim().to_lowercase() == name)
    }

    /// An object as messages name it.
    pub fn describe(&self, object: &tiled::Object<'_>) -> String {
        let name =
            if object.name.is_empty() { String::new() } else { format!(" (`{}`)", object.name) };
        format!("object {}{name} on the layer `{}` of {}", object.id(), self.path(), self.room.file)
    }

    pub fn objects(&self) -> impl Iterator<Item = Placed<'a>> {
        let objects = if let LayerContent::Objects(layer) = self.content {
            Some(layer.objects())
        } else {
            None
        };
        objects.into_iter().flatten().map(|object| {
            let sprite = Sprite::of_object(&object);
            let outline =
                sprite.map_or_else(|| Shape::of(&object), |tile| tile.outline_as(&object));
            Placed { object, sprite, outline: outline.map(|point| point + self.offset) }
        })
    }

    /// The tile that a layer's entry stands for, if any tileset has it.
    pub fn sprite(&self, gid: u32) -> Option<Sprite<'a>> {
        let bit = |number: u32| gid >> number & 1 == 1;
        let flips = Flips { horizontal: bit(31), vertical: bit(30), diagonal: bit(29) };
        // Bit 28 turns hexagonal tiles, and can be left over from such a map.
        let gid = gid & (u32::MAX >> 4);
        let document = &self.room.document;
        let tilesets = document.first_gids.iter().zip(document.map.tilesets());
        let (first, tileset) =
            tilesets.filter(|(first, _)| **first <= gid).max_by_key(|(first, _)| **first)?;
        Some(Sprite { tileset, id: gid - first, flips })
    }

    /// The pixels that its tiles or objects cover, with room for a body around a point.
    pub fn drawn(&self) -> Option<Rect> {
        let size = self.room.tile_size();
        let LayerContent::Tiles(chunks) = self.content else {
            let bounds = self.objects().map(|placed| match placed.outline.bounds() {
                Rect { min, max } if !placed.outline.closed => {
                    Rect { min: min - size / 2.0, max: max + size / 2.0 }
                }
                bounds => bounds,
            });
            return bounds.reduce(union);
        };
        let rows = chunks.iter().flat_map(|chunk| {
            chunk.gids.chunks(chunk.width).enumerate().filter_map(move |(y, row)| {
                let ends =
                    (row.iter().position(|&gid| gid != 0)?, row.iter().rposition(|&gid| gid != 0)?);
                let corner = |x: usize, y: usize| {
                    scaled(Vec2::new(chunk.x as f32 + x as f32, chunk.y as f32 + y as f32), size)
                        + self.offset
                };
                Some(Rect { min: corner(ends.0, y), max: corner(ends.1 + 1, y + 1) })
            })
        });
        rows.reduce(union)
    }
}

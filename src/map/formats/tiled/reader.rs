//! Tiled's files as rooms.

use tiled::{ObjectShape, Orientation, StaggerAxis, StaggerIndex};

use super::files::Files;
use super::layers::TiledRoom;
use super::project::Projects;
use super::{walls, world};
use crate::map::contents::Blame;
use crate::map::formats::conventions::{LayerPath, Role, plain};
use crate::map::formats::limits::Budget;
use crate::map::formats::locate::{self, Step};
use crate::map::formats::objects::Draft;
use crate::map::formats::paint::{Canvas, scaled, union};
use crate::map::formats::rooms::{RoomContent, RoomFile, RoomGroup, stem};
use crate::map::projection::Stagger;
use crate::map::{MapOptions, Projection};
use crate::math::{Rect, Vec2};
use crate::source::{Result, Sources};
use crate::value::{Name, Problem};

/// Reads maps, and each tileset, template and project that they share only once.
pub struct Reader<'a> {
    sources: &'a Sources,
    options: &'a MapOptions,
    files: Files<'a>,
    projects: Projects<'a>,
}

impl<'a> Reader<'a> {
    pub fn new(sources: &'a Sources, options: &'a MapOptions) -> Self {
        let projects = Projects::new(sources, options.project.as_deref());
        Self { sources, options, files: Files::new(sources), projects }
    }

    pub fn map(&mut self, path: &str) -> Result<RoomFile<'a>> {
        let (document, file) = (self.files.map(path)?, self.sources.display(path));
        let projection = projection(&document.map).map_err(|cause| {
            locate::in_source(
                cause.into(),
                self.sources,
                path,
                &[Step::with("map", "tilewidth", document.map.tile_width)],
            )
        })?;
        let project = self.projects.of(path)?;
        let content = Box::new(TiledRoom {
            sources: self.sources,
            path: path.into(),
            document,
            projection,
            project,
            options: self.options,
        });
        let parent = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let parent = parent.trim_start_matches(['.', '/']).into();
        Ok(RoomFile { name: stem(path).into(), parent, file, at: Vec2::ZERO, projection, content })
    }

    pub fn world(&mut self, path: &str) -> Result<RoomGroup<'a>> {
        let mut rooms: RoomGroup<'a> = Vec::new();
        for (path, corner) in world::rooms(self.sources, path)? {
            let room = self.map(&path)?;
            // A world places the corners of its rooms' pictures.
            let screen = rooms.first().unwrap_or(&room).projection;
            let at = screen.to_map(corner + room.projection.to_screen(Vec2::ZERO));
            rooms.push(RoomFile { at, ..room });
        }
        Ok(rooms)
    }
}

pub(super) fn projection(map: &tiled::Map) -> Result<Projection, Problem> {
    let tile = Vec2::new(map.tile_width as f32, map.tile_height as f32);
    if tile.x * tile.y == 0.0 {
        return Err(Problem::new("the map's tiles have no width or no height"));
    }
    let side = match map.orientation {
        Orientation::Isometric => return Ok(Projection::isometric(tile, map.height)),
        Orientation::Staggered => 0.0,
        Orientation::Hexagonal => map.hex_side_length.unwrap_or(0) as f32,
        _ => return Ok(Projection::orthogonal(tile)),
    };
    let columns = map.stagger_axis == StaggerAxis::X;
    if tile.x.min(tile.y) < 2.0 || side > if columns { tile.x } else { tile.y } {
        let Vec2 { x, y } = tile;
        let message = format!("tiles of {x} x {y} px with sides of {side} px cannot be staggered");
        return Err(Problem::new(message));
    }
    let even = map.stagger_index == StaggerIndex::Even;
    Ok(Projection::staggered(tile, Stagger { columns, even, side }))
}

impl RoomContent for TiledRoom<'_> {
    fn layers(&self) -> Vec<(LayerPath, Role)> {
        self.flatten().into_iter().map(|layer| (layer.path, layer.role)).collect()
    }

    fn tile_sides(&self) -> Vec<f32> {
        <[f32; 2]>::from(self.projection.tile_box()).into()
    }

    /// An infinite map ends with the last tile or object on it.
    fn extent(&self, cell_size: f32) -> Rect {
        let (map, step) = (&self.document.map, self.projection.step());
        let layers = if self.document.infinite { self.flatten() } else { Vec::new() };
        let fixed = layers.iter().filter(|layer| layer.role != Role::Backdrop);
        let whole = |point: Vec2, round: fn(f32) -> f32| {
            scaled(Vec2::new(round(point.x / step.x), round(point.y / step.y)), step)
        };
        match fixed.filter_map(|layer| layer.drawn(cell_size)).reduce(union) {
            Some(Rect { min, max }) => {
                Rect { min: whole(min, f32::floor), max: whole(max, f32::ceil) }
            }
            None => {
                let tiles = Vec2::new(map.width as f32, map.height as f32);
                Rect { min: Vec2::ZERO, max: scaled(tiles, step) }
            }
        }
    }

    fn paint(&self, corner: Vec2, canvas: &mut Canvas) -> Result<()> {
        self.flatten().iter().try_for_each(|layer| walls::paint(layer, corner, canvas))
    }

    fn blame(&self, draft: &Draft) -> Blame {
        self.blame_object(&draft.layer, &draft.id)
    }

    fn objects(&self, origin: Vec2, budget: &mut Budget) -> Result<Vec<Draft>> {
        let mut drafts = Vec::new();
        for layer in self.flatten() {
            let path = Name::from(layer.path.to_string());
            for placed in layer.objects() {
                let (object, class) = (&placed.object, placed.class());
                let properties = placed.properties(&self.project);
                budget.spend(properties.len() as u64 * Budget::VALUE)?;
                let tile = placed.sprite.and_then(|sprite| sprite.data());
                let npc_tile = tile.filter(|tile| plain(&tile.user_type) == "npc");
                let is_meant = |name: &str| {
                    object.properties.contains_key(name)
                        || npc_tile.as_ref().is_some_and(|tile| tile.properties.contains_key(name))
                };
                let names = properties.iter().map(|(name, _)| name);
                let given =
                    |text: &str| Some(text.trim().into()).filter(|it: &Name| !it.is_empty());
                let draft = Draft {
                    id: object.id().to_string().into(),
                    name: given(&object.name),
                    class: given(&class),
                    is_npc: plain(&class) == "npc",
                    is_entity: false,
                    layer: path.clone(),
                    is_route: matches!(
                        object.shape,
                        ObjectShape::Polygon { .. } | ObjectShape::Polyline { .. }
                    ),
                    inherited: names.filter(|name| !is_meant(name)).cloned().collect(),
                    properties,
                    outline: placed.outline.map(|point| point + layer.offset + origin),
                };
                drafts.push((placed.object.id(), draft));
            }
        }
        drafts.sort_by_key(|(id, _)| *id);
        Ok(drafts.into_iter().map(|(_, draft)| draft).collect())
    }
}

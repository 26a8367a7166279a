//! One level's walls and entities.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::schema::{Entity, Layer, LayerType, Level};
use super::values::LayerRules;
use crate::map::Tile;
use crate::map::contents::Blame;
use crate::map::formats::conventions::{LayerPath, Role, plain};
use crate::map::formats::limits::Budget;
use crate::map::formats::locate::{self, Step};
use crate::map::formats::objects::Draft;
use crate::map::formats::paint::{Brush, Canvas, Effect, Shape, Span, snapped};
use crate::map::formats::rooms::RoomContent;
use crate::math::{Rect, Vec2};
use crate::source::{Result, Sources};
use crate::value::{Name, Value};

/// What the levels of a project have in common.
pub(super) struct Shared {
    /// By their uids.
    pub layers: BTreeMap<i64, LayerRules>,
    /// The entities whose definitions are tagged `npc`.
    pub npcs: BTreeSet<Name>,
    /// The grid sizes of the IntGrid layers, the smallest first.
    pub tile_sides: Vec<f32>,
}

/// A level whose layers have been checked.
pub(super) struct LdtkRoom<'a> {
    pub sources: &'a Sources,
    /// The file that holds its layers.
    pub path: String,
    pub level: Level,
    pub shared: Rc<Shared>,
}

impl LdtkRoom<'_> {
    /// From the bottom up.
    fn each_layer(&self) -> impl Iterator<Item = (&Layer, &LayerRules)> {
        let layers = self.level.layer_instances.iter().flatten().rev();
        layers.map(|layer| (layer, &self.shared.layers[&layer.layer_def_uid]))
    }

    fn is_npc(&self, entity: &Entity) -> bool {
        entity.tags.iter().chain([&entity.name]).any(|name| plain(name) == "npc")
            || self.shared.npcs.contains(&entity.name)
    }

    fn paint_values(
        &self,
        (layer, rules): (&Layer, &LayerRules),
        corner: Vec2,
        canvas: &mut Canvas,
    ) -> Result<()> {
        let (cell, size) = (canvas.grid().cell_size(), f32::from(layer.grid_size));
        let (level, offset) = (corner - canvas.grid().bounds().min, snapped(offset(layer), cell));
        let end = level + self.extent(cell).max;
        // The first and last cell of each column or row, within the level. A tile has one at least.
        let cells = |count: u32, level: f32, offset: f32, end: f32| -> Vec<(i32, i32)> {
            let edge = |index: u32| ((level + offset + index as f32 * size) / cell).round() as i32;
            let (least, most) = ((level / cell).floor() as i32, (end / cell).ceil() as i32 - 1);
            let last = |index| (edge(index + 1) - 1).max(edge(index)).min(most);
            (0..count).map(|index| (edge(index).max(least), last(index))).collect()
        };
        let columns = cells(layer.columns, level.x, offset.x, end.x);
        let rows = cells(layer.rows, level.y, offset.y, end.y);
        let values = layer.int_grid_csv.as_deref().unwrap_or_default();
        let mut brushes: FxHashMap<u32, Brush> = FxHashMap::default();
        for (row, &(top, bottom)) in values.chunks(columns.len().max(1)).zip(&rows) {
            let mut x = 0;
            for run in row.chunk_by(|a, b| a == b) {
                let (left, right) = (columns[x].0, columns[x + run.len() - 1].1);
                x += run.len();
                if run[0] == 0 || left > right {
                    continue;
                }
                let effect = || rules.effect(run[0]);
                let brush =
                    *brushes.entry(run[0]).or_insert_with(|| canvas.brush(effect(), &layer.name));
                // However many cells tall a platform is, it has one surface.
                let is_thin = top < bottom && effect().is_platform();
                for y in top..=if is_thin { top } else { bottom } {
                    canvas.paint(&[Span { y, left, right }], (0, 0), brush)?;
                }
            }
        }
        Ok(())
    }

    /// The tiles and entities of a layer that `solid_layers` names.
    fn solid_parts<'s>(&'s self, layer: &'s Layer) -> impl Iterator<Item = Rect> {
        let size = f32::from(layer.grid_size);
        let tiles = layer.grid_tiles.iter().chain(&layer.auto_layer_tiles);
        let tiles =
            tiles.map(move |tile| Rect::new(tile.px[0] as f32, tile.px[1] as f32, size, size));
        let entities = layer.entity_instances.iter();
        tiles.chain(entities.filter(|it| !self.is_npc(it) && plain(&it.name) != "link").map(bounds))
    }
}

impl RoomContent for LdtkRoom<'_> {
    fn layers(&self) -> Vec<(LayerPath, Role)> {
        let named = |layer: &Layer| LayerPath(vec![layer.name.to_string()]);
        self.each_layer().map(|(layer, rules)| (named(layer), rules.role)).collect()
    }

    fn tile_sides(&self) -> Vec<f32> {
        self.shared.tile_sides.clone()
    }

    fn extent(&self, _: f32) -> Rect {
        Rect::new(0.0, 0.0, self.level.px_wid as f32, self.level.px_hei as f32)
    }

    fn paint(&self, corner: Vec2, canvas: &mut Canvas) -> Result<()> {
        for (layer, rules) in self.each_layer().filter(|(_, rules)| rules.role.paints()) {
            if layer.sort == LayerType::IntGrid {
                self.paint_values((layer, rules), corner, canvas)?;
            } else if let Role::Solid(footprint) = rules.role {
                let wall = Effect::of_tile(Tile::WALL, Some("`solid_layers`".into()));
                let start = corner + snapped(offset(layer), canvas.grid().cell_size());
                for whole in self.solid_parts(layer).map(Shape::rect) {
                    let part = footprint.map(|fractions| whole.part(fractions)).unwrap_or(whole);
                    canvas.fill(part.map(|point| point + start), &wall, &layer.name)?;
                }
            }
        }
        Ok(())
    }

    fn blame(&self, draft: &Draft) -> Blame {
        let steps = vec![
            Step::with("levels", "identifier", &self.level.identifier),
            Step::with("layerInstances", "__identifier", &draft.layer),
            Step::with("entityInstances", "iid", &draft.id),
        ];
        let field = |name: &str| Step::with("fieldInstances", "__identifier", name);
        locate::object(self.sources, &self.path, steps, field)
    }

    fn objects(&self, origin: Vec2, _: &mut Budget) -> Result<Vec<Draft>> {
        let mut drafts = Vec::new();
        for (layer, _) in self.each_layer() {
            let (start, size) = (origin + offset(layer), f32::from(layer.grid_size));
            for entity in &layer.entity_instances {
                let (fields, rect) = (entity.field_instances.iter(), bounds(entity));
                let is_point = rect.size().x * rect.size().y == 0.0;
                let outline =
                    if is_point { Shape::point(rect.centre()) } else { Shape::rect(rect) };
                drafts.push(Draft {
                    id: entity.iid.clone().unwrap_or_else(|| (drafts.len() + 1).to_string().into()),
                    name: Some(entity.name.clone()),
                    class: Some(entity.name.clone()),
                    is_npc: self.is_npc(entity),
                    is_entity: true,
                    layer: layer.name.clone(),
                    outline: outline.map(|point| point + start),
                    is_route: false,
                    properties: fields
                        .map(|it| (it.name.clone(), field(&it.sort, &it.value, start, size)))
                        .collect(),
                    // Every entity has all the fields of its definition, most of them the game's.
                    inherited: entity.field_instances.iter().map(|it| it.name.clone()).collect(),
                });
            }
        }
        Ok(drafts)
    }
}

fn offset(layer: &Layer) -> Vec2 {
    Vec2::new(layer.offset_x as f32, layer.offset_y as f32)
}

fn bounds(entity: &Entity) -> Rect {
    let ([x, y], [u, v]) = (entity.px.map(|pixels| pixels as f32), entity.pivot);
    let (width, height) = (entity.width as f32, entity.height as f32);
    Rect::new(x - u * width, y - v * height, width, height)
}

/// A field's value. A point names a tile of the entity's layer, which starts at `start`.
fn field(sort: &str, value: &Value, start: Vec2, grid_size: f32) -> Value {
    let tile = |key| i32::try_from(value.get(key)?.as_i64()?).ok();
    match (sort.trim_start_matches("Array<").trim_end_matches('>'), value) {
        (_, Value::List(items)) => {
            Value::List(items.iter().map(|item| field(sort, item, start, grid_size)).collect())
        }
        ("Float", Value::Int(number)) => Value::Float(*number as f64),
        ("Point", _) => tile("cx").zip(tile("cy")).map_or(Value::Nil, |(x, y)| {
            (start + Vec2::new(x as f32 + 0.5, y as f32 + 0.5) * grid_size).into()
        }),
        ("EntityRef", _) => {
            let iid = value.get("entityIid").and_then(Value::as_str);
            iid.map_or(Value::Nil, |iid| Value::Body(iid.into()))
        }
        _ => value.clone(),
    }
}

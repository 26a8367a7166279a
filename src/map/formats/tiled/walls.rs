//! Painting a layer's tiles or objects onto the grid.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use tiled::ObjectShape;

use super::files::Chunk;
use super::layers::{Layer, LayerContent};
use super::rules::{Subject, Traits};
use super::sprite::{Collider, Sprite, plain_tile};
use crate::map::formats::conventions::{Role, plain};
use crate::map::formats::limits::Budget;
use crate::map::formats::paint::{Brush, Canvas, Effect, Shape, Span, snapped};
use crate::map::{MAX_SIDE, TileKind};
use crate::math::{Rect, Vec2};
use crate::source::{Diagnostic, Result};
use crate::value::{Key, Problem, Table};

/// A tile's place within a cell is rounded to this many steps, so that few stamps are needed
/// even when the cell size does not divide the tile size.
const PHASES: i64 = 64;

/// The cells that a tile's parts cover, from the one that holds its corner, and what each does.
type Stamp = Vec<(Vec<Span>, Brush)>;

/// `corner` is where the room's own [0, 0] lies.
pub(super) fn paint(layer: &Layer<'_>, corner: Vec2, canvas: &mut Canvas) -> Result<()> {
    match layer.content {
        _ if !layer.role.paints() => Ok(()),
        LayerContent::Tiles(chunks) => paint_tiles(layer, chunks, corner, canvas),
        LayerContent::Objects(_) => paint_objects(layer, corner, canvas),
    }
}

fn paint_tiles(
    layer: &Layer<'_>,
    chunks: &[Chunk],
    corner: Vec2,
    canvas: &mut Canvas,
) -> Result<()> {
    let (projection, cell) = (layer.room.projection, canvas.grid().cell_size());
    let start = corner + snapped(layer.offset, cell) - canvas.grid().bounds().min;
    let step = projection.step();
    // The cell in which a column or a row of tiles starts, and how far into it.
    let locate = |first: i32, index: usize, size: f32, start: f32| {
        let pixels = (f64::from(first) + index as f64) * f64::from(size) + f64::from(start);
        let steps = ((pixels / f64::from(cell)).clamp(-1e8, 1e8) * PHASES as f64).round() as i64;
        (steps.div_euclid(PHASES) as i32, steps.rem_euclid(PHASES) as u8)
    };
    let mut stamps: FxHashMap<u64, Stamp> = FxHashMap::default();
    for chunk in chunks {
        // A staggered map shifts every other row or column.
        let starts = [0, 1]
            .map(|n| start + projection.shift([chunk.x.wrapping_add(n), chunk.y.wrapping_add(n)]));
        let columns = starts.map(|start| {
            (0..chunk.width).map(|x| locate(chunk.x, x, step.x, start.x)).collect::<Vec<_>>()
        });
        for (index, row) in chunk.gids.chunks(chunk.width).enumerate() {
            let tops = starts.map(|start| locate(chunk.y, index, step.y, start.y));
            for (column, (&gid, &(x, phase_x))) in row.iter().zip(&columns[index & 1]).enumerate() {
                if gid == 0 {
                    continue;
                }
                let (y, phase_y) = tops[column & 1];
                let key = u64::from(gid) | u64::from(phase_x) << 32 | u64::from(phase_y) << 40;
                let stamp = match stamps.entry(key) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => {
                        let phase = Vec2::new(phase_x.into(), phase_y.into()) / PHASES as f32;
                        new.insert(stamp(layer, gid, phase, canvas)?)
                    }
                };
                for (spans, brush) in stamp {
                    canvas.paint(spans, (x, y), *brush)?;
                }
            }
        }
    }
    Ok(())
}

fn stamp(layer: &Layer<'_>, gid: u32, phase: Vec2, canvas: &mut Canvas) -> Result<Stamp> {
    let (sprite, room, cell) = (layer.sprite(gid), layer.room, canvas.grid().cell_size());
    let (class, tile) = (sprite.map(|it| it.class()), sprite.and_then(|it| it.data()));
    let class = class.unwrap_or_default();
    let own = Vec::from_iter(tile.as_ref().map(|tile| &tile.properties));
    let thing = Thing {
        sprite,
        properties: room.project.properties("tile", &class, &own),
        class,
        outline: sprite.map_or_else(
            || plain_tile(&room.projection),
            |sprite| sprite.outline_in_layer(&room.projection, cell),
        ),
        shapes: sprite.map(|sprite| sprite.shapes_in_layer(&room.projection)).unwrap_or_default(),
    };
    canvas.budget.spend(thing.cost_of_reading() + room.document.first_gids.len() as u64)?;
    let parts = thing.parts(layer).map_err(|problem| {
        let name = |it: Sprite<'_>| format!("tile {} of the tileset `{}`", it.id, it.tileset.name);
        let tile = sprite.map_or("a tile".into(), name);
        let diagnostic = explain(&problem, format!("{tile}, on the layer `{}`", layer.path));
        match sprite {
            Some(sprite) => room.blame_tile(diagnostic, sprite, property(&problem)),
            None => diagnostic,
        }
    })?;
    let reach = MAX_SIDE as f32;
    let clip = Rect::new(-reach, -reach, 2.0 * reach, 2.0 * reach);
    let part = |(effect, shape): (Effect, Shape)| {
        let spans =
            effect.cover(shape.map(|point| point / cell + phase), clip, &mut canvas.budget)?;
        Ok((spans, canvas.brush(&effect, &layer.path.to_string())))
    };
    parts.into_iter().map(part).collect()
}

fn paint_objects(layer: &Layer<'_>, corner: Vec2, canvas: &mut Canvas) -> Result<()> {
    let (room, cell) = (layer.room, canvas.grid().cell_size());
    for placed in layer.objects() {
        let (object, class) = (&placed.object, placed.class());
        let is_text = matches!(object.shape, ObjectShape::Text { .. });
        if placed.outline.is_point() || is_text || matches!(plain(&class).as_str(), "npc" | "link")
        {
            continue;
        }
        // What was drawn on the grid of a layer that has been nudged stays on the grid.
        let Rect { min, max } = placed.outline.bounds();
        let is_on_grid = [min, max].iter().all(|&point| snapped(point, cell) == point);
        let offset = corner + if is_on_grid { snapped(layer.offset, cell) } else { layer.offset };
        let shapes = placed.sprite.map(|tile| tile.shapes_as(object, &room.projection));
        let thing = Thing {
            sprite: placed.sprite,
            properties: placed.properties(&room.project),
            class,
            outline: placed.outline.clone(),
            shapes: shapes.unwrap_or_default(),
        };
        canvas.budget.spend(thing.cost_of_reading())?;
        let parts = thing.parts(layer).map_err(|problem| {
            let name = Some(&object.name).filter(|name| !name.is_empty());
            let name = name.map_or(String::new(), |name| format!(" (`{name}`)"));
            let (id, path) = (object.id().to_string(), layer.path.to_string());
            let diagnostic = explain(&problem, format!("object {id}{name} on the layer `{path}`"));
            room.blame_object(&path, &id)(diagnostic, property(&problem))
        })?;
        for (effect, shape) in parts {
            canvas.fill(shape.map(|point| point + offset), &effect, &layer.path.to_string())?;
        }
    }
    Ok(())
}

/// A tile of a layer, or an object.
struct Thing<'a> {
    sprite: Option<Sprite<'a>>,
    class: String,
    properties: Table,
    outline: Shape,
    shapes: Vec<Collider>,
}

impl Thing<'_> {
    /// What it does to the grid and where, in order of painting.
    fn parts(self, layer: &Layer<'_>) -> Result<Vec<(Effect, Shape)>, Problem> {
        let project = &layer.room.project;
        let of_tileset = self.sprite.map(|Sprite { tileset, .. }| {
            project.properties("tileset", &tileset.user_type, &[&tileset.properties])
        });
        let traits =
            layer.traits.clone().with(&of_tileset.unwrap_or_default()).with(&self.properties);
        let whole = Subject {
            role: layer.role,
            solid_layer: layer.solid.as_ref(),
            traits: &traits,
            classes: ["", &self.class],
            is_shape: false,
            is_ground: matches!(layer.content, LayerContent::Tiles(_)),
        };
        if self.shapes.is_empty() || matches!(layer.role, Role::Solid(_)) {
            let outline = match layer.role {
                Role::Solid(Some(footprint)) => self.outline.part(self.flipped(footprint)),
                _ => self.outline,
            };
            return Ok(whole.effect()?.map(|effect| (effect, outline)).into_iter().collect());
        }
        let mut parts = Vec::new();
        for (shape, object) in self.shapes {
            let own = project.properties("object", &object.user_type, &[&object.properties]);
            let role =
                if Traits::default().with(&own).deny_solid() { Role::Open } else { whole.role };
            let (traits, classes) = (&traits.clone().with(&own), [&*object.user_type, &self.class]);
            let part = Subject { role, traits, classes, is_shape: true, ..whole };
            parts.extend(part.effect()?.map(|effect| (effect, shape)));
        }
        // With no shape in the way, its cost and kind are those of the whole of it.
        if parts.iter().all(|(effect, _)| effect.tile.kind == TileKind::Floor) {
            let ground = Subject { role: Role::Open, ..whole }.effect()?;
            parts.splice(..0, ground.map(|effect| (effect, self.outline)));
        }
        Ok(parts)
    }

    /// Fractions of its picture, as this use of it is flipped.
    fn flipped(&self, fractions: Rect) -> Rect {
        let Some(sprite) = self.sprite else { return fractions };
        Shape::rect(fractions).map(|point| sprite.flips.apply(point, Vec2::new(1.0, 1.0))).bounds()
    }

    /// The work of finding out what it does, which is done again for each way that it is used.
    fn cost_of_reading(&self) -> u64 {
        let of_tileset = self.sprite.map_or(0, |sprite| sprite.tileset.properties.len());
        let of_shape = |(shape, object): &Collider| shape.corners.len() + object.properties.len();
        let of_shapes: usize = self.shapes.iter().map(of_shape).sum();
        (Budget::KEPT + (of_tileset + self.properties.len() + of_shapes) as u64) * Budget::KEPT
    }
}

fn property(problem: &Problem) -> Option<&str> {
    match problem.path.first()? {
        Key::Name(name) => Some(name),
        Key::Index(_) => None,
    }
}

fn explain(problem: &Problem, culprit: String) -> Diagnostic {
    Diagnostic::new(format!("{culprit}: {}", problem.message))
        .help("if the property means something else, rename it or leave its layer out of `layers`")
}

//! Painting a layer's tiles or objects onto the grid.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::canvas::{Brush, Canvas, clip, in_cells};
use super::files::Chunk;
use super::layers::{Layer, LayerContent};
use super::limits::Budget;
use super::raster::{Span, cover, top_of};
use super::rules::{Effect, Role, Traits, effect};
use super::shape::{Shape, Sprite};
use crate::map::{MAX_SIDE, Tile};
use crate::math::{Rect, Vec2};
use crate::source::Result;
use crate::value::Problem;

/// A tile's place within a cell is rounded to this many steps, so that few stamps are needed
/// even when the cell size does not divide the tile size.
const PHASES: i64 = 64;

/// The cells that a tile covers, from the one that holds its corner, and what it does to them.
type Stamp = (Vec<Span>, Brush);

pub(super) fn paint(layer: &Layer<'_>, canvas: &mut Canvas) -> Result<()> {
    match layer.content {
        _ if layer.role == Role::Ignored => Ok(()),
        LayerContent::Tiles(chunks) => paint_tiles(layer, chunks, canvas),
        LayerContent::Objects(_) => paint_objects(layer, canvas),
    }
}

fn paint_tiles(layer: &Layer<'_>, chunks: &[Chunk], canvas: &mut Canvas) -> Result<()> {
    let cell = f64::from(canvas.grid().cell_size());
    let (size, start) = (layer.room.tile_size(), layer.offset - canvas.grid().bounds().min);
    // The cell in which a column or a row of tiles starts, and how far into it.
    let locate = |first: i32, index: usize, size: f32, start: f32| {
        let pixels = (f64::from(first) + index as f64) * f64::from(size) + f64::from(start);
        let steps = ((pixels / cell).clamp(-1e8, 1e8) * PHASES as f64).round() as i64;
        (steps.div_euclid(PHASES) as i32, steps.rem_euclid(PHASES) as u8)
    };
    let mut stamps: FxHashMap<u64, Option<Stamp>> = FxHashMap::default();
    for chunk in chunks {
        let columns: Vec<_> =
            (0..chunk.width).map(|x| locate(chunk.x, x, size.x, start.x)).collect();
        for (index, row) in chunk.gids.chunks(chunk.width).enumerate() {
            let (y, phase_y) = locate(chunk.y, index, size.y, start.y);
            for (&gid, &(x, phase_x)) in row.iter().zip(&columns).filter(|(gid, _)| **gid != 0) {
                let key = u64::from(gid) | u64::from(phase_x) << 32 | u64::from(phase_y) << 40;
                let stamp = match stamps.entry(key) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => {
                        let phase = Vec2::new(phase_x.into(), phase_y.into()) / PHASES as f32;
                        new.insert(stamp(layer, gid, phase, canvas)?)
                    }
                };
                if let Some((spans, brush)) = stamp {
                    canvas.paint(spans, (x, y), *brush)?;
                }
            }
        }
    }
    Ok(())
}

fn stamp(layer: &Layer<'_>, gid: u32, phase: Vec2, canvas: &mut Canvas) -> Result<Option<Stamp>> {
    let (sprite, size) = (layer.sprite(gid), layer.room.tile_size());
    let shapes = sprite.map(|sprite| sprite.shapes_in_layer(size)).unwrap_or_default();
    let tilesets = layer.room.document.first_gids.len() as u64;
    canvas.budget.spend(cost_of_reading(sprite, &shapes) + tilesets)?;
    let found =
        effect(&layer.role, &traits(layer, sprite), "", !shapes.is_empty()).map_err(|problem| {
            let tile = sprite.map(|sprite| {
                format!("tile {} of the tileset `{}`", sprite.id, sprite.tileset.name)
            });
            blame(
                problem,
                format!("{}, on the layer `{}`", tile.unwrap_or("a tile".into()), layer.path()),
            )
        })?;
    let Some(effect) = found else { return Ok(None) };
    let (cell, reach) = (canvas.grid().cell_size(), MAX_SIDE as f32);
    let shapes = if effect.by_shapes { shapes } else { vec![Shape::rect(size)] };
    let shapes = shapes.into_iter().map(|shape| shape.map(|point| point / cell + phase));
    let spans = covered(
        &effect,
        shapes,
        Rect::new(-reach, -reach, 2.0 * reach, 2.0 * reach),
        &mut canvas.budget,
    )?;
    Ok(Some((spans, canvas.brush(&effect, &layer.path()))))
}

fn paint_objects(layer: &Layer<'_>, canvas: &mut Canvas) -> Result<()> {
    for placed in layer.objects().filter(|placed| !placed.outline.is_point() && !placed.is_npc()) {
        let shapes = placed.sprite.map(|tile| tile.shapes_as(&placed.object)).unwrap_or_default();
        canvas.budget.spend(cost_of_reading(placed.sprite, &shapes))?;
        let traits = traits(layer, placed.sprite).with(&placed.object.properties);
        let found = effect(&layer.role, &traits, &placed.class(), !shapes.is_empty())
            .map_err(|problem| blame(problem, layer.describe(&placed.object)))?;
        let Some(effect) = found else { continue };
        let moved = shapes.into_iter().map(|shape| shape.map(|point| point + layer.offset));
        let shapes = if effect.by_shapes { moved.collect() } else { vec![placed.outline] };
        let grid = canvas.grid();
        let shapes: Vec<_> =
            shapes.into_iter().map(|shape| shape.map(|at| in_cells(grid, at))).collect();
        let spans = covered(&effect, shapes, clip(grid), &mut canvas.budget)?;
        let brush = canvas.brush(&effect, &layer.path());
        canvas.paint(&spans, (0, 0), brush)?;
    }
    Ok(())
}

/// The layer's properties, overridden by the tileset's, then by the tile's.
fn traits(layer: &Layer<'_>, sprite: Option<Sprite<'_>>) -> Traits {
    let mut traits = layer.traits.clone();
    if let Some(sprite) = sprite {
        traits = traits.with(&sprite.tileset.properties);
        if let Some(tile) = sprite.data() {
            traits = traits.with(&tile.properties);
        }
    }
    traits
}

/// The work of finding out what a tile does, which is done again for each way that it is used.
fn cost_of_reading(sprite: Option<Sprite<'_>>, shapes: &[Shape]) -> u64 {
    let properties = sprite.map_or(0, |sprite| {
        sprite.tileset.properties.len() + sprite.data().map_or(0, |tile| tile.properties.len())
    });
    let corners: usize = shapes.iter().map(|shape| shape.corners.len()).sum();
    (Budget::KEPT + (properties + corners) as u64) * Budget::KEPT
}

fn covered(
    effect: &Effect,
    shapes: impl IntoIterator<Item = Shape>,
    clip: Rect,
    budget: &mut Budget,
) -> Result<Vec<Span>> {
    let spans = cover(shapes, clip, budget)?;
    if effect.tile.kind == Tile::PLATFORM.kind { top_of(&spans, budget) } else { Ok(spans) }
}

fn blame(problem: Problem, culprit: String) -> Problem {
    Problem::new(format!("{culprit}: {}", problem.message))
        .help("if the property means something else, rename it or leave its layer out of `layers`")
}

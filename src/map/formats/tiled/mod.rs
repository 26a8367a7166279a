//! Tiled maps and worlds.
//!
//! [`files`] gets XML and JSON through the `tiled` crate, [`rules`] says what is solid, [`walls`]
//! paints that onto the grid, and [`places`] and [`npcs`] read the objects.

mod canvas;
mod files;
mod layers;
mod limits;
mod npcs;
mod places;
mod raster;
mod rules;
mod shape;
#[cfg(test)]
mod tests;
mod walls;
mod world;

use std::collections::BTreeSet;

use canvas::{Canvas, clip, in_cells};
use layers::Layer;
use limits::Budget;
use places::PlaceReader;
use raster::{Span, cover};
use rules::Effect;
use shape::{Shape, scaled, union};
use world::Room;

use crate::map::grid::MAX_PIXELS;
use crate::map::{Grid, MAX_SIDE, Map, MapOptions, Places, Tile};
use crate::math::{Rect, Vec2};
use crate::source::{Diagnostic, Result, Sources};

pub(super) fn read_map(sources: &Sources, path: &str, options: &MapOptions) -> Result<Map> {
    read(&[world::one_room(sources, path)?], options)
}

pub(super) fn read_world(sources: &Sources, path: &str, options: &MapOptions) -> Result<Map> {
    read(&world::rooms(sources, path)?, options)
}

fn read(rooms: &[Room], options: &MapOptions) -> Result<Map> {
    if let Some(room) = rooms.iter().find(|room| room.tile_size().x * room.tile_size().y == 0.0) {
        return Err(Diagnostic::new("the map's tiles have no width or no height")
            .in_file(&room.file)
            .into());
    }
    let layers = layers::flatten(rooms, options)?;
    let extents = extents(rooms, &layers);
    let tile_size = rooms[0].tile_size();
    let mut canvas =
        Canvas::new(blank_grid(&extents, options.cell_size.unwrap_or(cell_size(tile_size)))?);
    layers.iter().try_for_each(|layer| walls::paint(layer, &mut canvas))?;
    if !canvas.has_walls() && options.solid_layers.as_ref().is_none_or(|names| !names.is_empty()) {
        return Err(nothing_solid(&layers).into());
    }
    if rooms.len() > 1 {
        close_gaps(&extents, &mut canvas)?;
    }
    let (grid, causes) = canvas.finish();

    let entries = places::entries(&layers);
    let mut place_reader = PlaceReader { grid: &grid, budget: Budget::default() };
    let named = place_reader.names(&entries)?;
    let npcs = npcs::read(&entries, &named, &mut place_reader)?;
    let mut map = Map::from(grid).with_causes(causes);
    map.places = Places { tile_size, named };
    map.npcs = npcs;
    Ok(map)
}

/// The largest square that fits a whole number of times into a tile, within reason.
fn cell_size(tile: Vec2) -> f32 {
    let (mut a, mut b) = (tile.x, tile.y);
    while b > 0.0 {
        (a, b) = (b, a % b);
    }
    a.max(tile.x.min(tile.y) / 4.0)
}

/// The pixels of each room. An infinite map ends with the last tile or object on it.
fn extents(rooms: &[Room], layers: &[Layer<'_>]) -> Vec<Rect> {
    let mut layers = layers.iter().peekable();
    let extent = |room: &Room| {
        let (map, tile) = (&room.document.map, room.tile_size());
        let own: Vec<_> =
            std::iter::from_fn(|| layers.next_if(|layer| std::ptr::eq(layer.room, room))).collect();
        let drawn = own.iter().filter(|_| room.document.infinite).filter_map(|layer| layer.drawn());
        let snapped = |point: Vec2, round: fn(f32) -> f32| {
            let from_corner = point - room.at;
            room.at
                + scaled(
                    Vec2::new(round(from_corner.x / tile.x), round(from_corner.y / tile.y)),
                    tile,
                )
        };
        match drawn.reduce(union) {
            Some(Rect { min, max }) => {
                Rect { min: snapped(min, f32::floor), max: snapped(max, f32::ceil) }
            }
            None => Rect {
                min: room.at,
                max: room.at + scaled(Vec2::new(map.width as f32, map.height as f32), tile),
            },
        }
    };
    rooms.iter().map(extent).collect()
}

fn blank_grid(extents: &[Rect], cell_size: f32) -> Result<Grid> {
    // This checks the cell size before anything is divided by it.
    Grid::new(1, 1, cell_size)?;
    let bounds = extents.iter().copied().reduce(union).unwrap_or_default();
    let [width, height] =
        <[f32; 2]>::from(bounds.size() / cell_size).map(|cells| cells.ceil() as u32);
    if width.max(height) > MAX_SIDE {
        let size = format!("the map is {width} x {height} cells of {cell_size} px");
        return Err(Diagnostic::new(format!("{size}, and the limit is {MAX_SIDE} x {MAX_SIDE}"))
            .help("use a larger `cell_size`; on an infinite map, look for a stray tile or object")
            .into());
    }
    if f64::from(bounds.min.x.abs().max(bounds.min.y.abs())) > MAX_PIXELS {
        return Err(
            Diagnostic::new(format!("the map starts over {MAX_PIXELS} px from [0, 0]")).into()
        );
    }
    Ok(Grid::new(width, height, cell_size)?.with_origin(bounds.min))
}

/// Makes the space between a world's rooms solid, as the outside of a map is.
fn close_gaps(extents: &[Rect], canvas: &mut Canvas) -> Result<()> {
    let grid = canvas.grid();
    let outline =
        |room: &Rect| Shape::rect(room.size()).map(|corner| in_cells(grid, room.min + corner));
    let outlines: Vec<Shape> = extents.iter().map(outline).collect();
    let (width, height) = (grid.width() as i32, grid.height() as i32);
    let mut rooms = cover(outlines, clip(grid), &mut canvas.budget)?.into_iter().peekable();
    let rule = Some("the space between the world's rooms".into());
    let wall =
        canvas.brush(&Effect { tile: Tile::WALL, sets_cost: false, rule, by_shapes: false }, "");
    for y in 0..height {
        let mut left = 0;
        while left < width {
            let room =
                rooms.next_if(|span| span.y == y).unwrap_or(Span { y, left: width, right: width });
            canvas.paint(&[Span { y, left, right: room.left - 1 }], (0, 0), wall)?;
            left = room.right + 1;
        }
    }
    Ok(())
}

fn nothing_solid(layers: &[Layer<'_>]) -> Diagnostic {
    let names: BTreeSet<String> =
        layers.iter().map(|layer| format!("`{}`", layer.path())).collect();
    let names = if names.is_empty() { "none".into() } else { Vec::from_iter(names).join(", ") };
    Diagnostic::new("nothing on this map is solid, so NPCs would walk through its walls")
        .note(format!("its layers: {names}"))
        .note("walls are found by a layer named `collision`, a true `collides` property, or a tile's collision shapes")
        .help(
            "name the layers that hold walls: `solid_layers = [\"...\"]` in [map], or `--solid-layer`; \
             if there are no walls, set `solid_layers = []`",
        )
}

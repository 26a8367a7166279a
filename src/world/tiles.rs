//! Changing tiles.

use super::areas;
use super::event::TILES_CHANGED;
use super::parts::World;
use crate::map::{Cell, Grid, Map, Place, Tile};
use crate::math::Vec2;
use crate::nav::NavGrid;
use crate::value::{Problem, Value};

/// The cells that a `set_tile` at a place changes: all those of an area, or one tile's.
pub(crate) fn cells_at(map: &Map, place: &Place) -> Result<Vec<Cell>, Problem> {
    match map.places.area(place)? {
        Some(area) => Ok(areas::cells_in(&map.grid, &area).collect()),
        None => cells_of_tile(map, map.places.point(place)?),
    }
}

/// The cells of the tile that holds a point, of which a fine grid has several.
fn cells_of_tile(map: &Map, at: Vec2) -> Result<Vec<Cell>, Problem> {
    let (grid, size) = (&map.grid, map.places.tile_size);
    if !grid.contains(grid.cell_at(at)) {
        return Err(Problem::new(format!("[{}, {}] is off the map", at.x, at.y)));
    }
    if let Some(cells) = map.projection().staggered_cells(grid, at) {
        return Ok(cells);
    }
    let corner = Vec2::new((at.x / size.x).floor() * size.x, (at.y / size.y).floor() * size.y);
    let half = Vec2::new(grid.cell_size(), grid.cell_size()) * 0.5;
    let inside =
        areas::cells_between(grid.cell_at(corner + half), grid.cell_at(corner + size - half));
    let cells: Vec<Cell> = inside.filter(|cell| grid.contains(*cell)).collect();
    Ok(if cells.is_empty() { vec![grid.cell_at(at)] } else { cells })
}

pub(crate) fn set(
    world: &mut World,
    nav: &mut NavGrid,
    cells: &[Cell],
    tile: Tile,
) -> Result<(), Problem> {
    let changed: Vec<Cell> =
        cells.iter().copied().filter(|cell| nav.grid().tile(*cell) != tile).collect();
    for &cell in &changed {
        nav.set_tile(cell, tile).map_err(crate::source::Error::into_problem)?;
    }
    for &cell in &changed {
        world.motion.tile_changed(cell, nav);
    }
    report(world, nav.grid(), &changed);
    Ok(())
}

/// Tells the host and the checksum of cells that have changed.
pub(super) fn report(world: &mut World, grid: &Grid, changed: &[Cell]) {
    for &cell in changed {
        world.events.tile_changed(cell, grid.tile(cell));
    }
    if let Some(area) = areas::bounds_of_cells(grid, changed) {
        let data = Value::table([("min", area.min.into()), ("max", area.max.into())]);
        world.show(None, TILES_CHANGED, data);
    }
}

//! Changing tiles, and saving the changes.

use super::areas;
use super::event::TILES_CHANGED;
use super::parts::World;
use crate::map::{Cell, Faces, Grid, KindName, Map, Place, Tile, TileKind};
use crate::math::Vec2;
use crate::nav::NavGrid;
use crate::save::{self, TileRecord};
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
    let tiles = changed.iter().map(|&cell| (cell, tile));
    nav.set_tiles(tiles).map_err(crate::source::Error::into_problem)?;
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

pub(super) fn record(nav: &NavGrid) -> Vec<TileRecord> {
    let edits = nav.edits();
    let runs = edits.tiles().chunk_by(|a, b| a.1 == b.1).map(|run| {
        let tile = run[0].1;
        let Tile { kind, cost, end_only, locked, see_through, name, opaque, pace, ladder } = tile;
        let Faces { up, down, left, right } =
            if let TileKind::OneWay(faces) = kind { faces } else { Faces::default() };
        TileRecord {
            at: run.iter().map(|(cell, _)| nav.grid().centre(*cell).into()).collect(),
            symbol: tile.symbol(),
            faces: [up, down, left, right],
            cost,
            end_only,
            locked,
            see_through,
            kind: name.get().unwrap_or_default().into(),
            opaque,
            pace: (pace != 1.0).then_some(pace),
            ladder,
        }
    });
    runs.collect()
}

pub(super) fn restore(nav: &mut NavGrid, records: &[TileRecord]) -> crate::source::Result<()> {
    let mut tiles = Vec::new();
    for record in records {
        let &TileRecord { cost, end_only, locked, see_through, opaque, ladder, .. } = record;
        let [up, down, left, right] = record.faces;
        let kind = match Tile::from_symbol(record.symbol).ok_or_else(save::damaged)?.kind {
            TileKind::OneWay(_) => TileKind::OneWay(Faces { up, down, left, right }),
            kind => kind,
        };
        let (name, pace) = (KindName::new(&record.kind), record.pace.unwrap_or(1.0));
        let tile = Tile { kind, cost, end_only, locked, see_through, name, opaque, pace, ladder };
        let cells = record.at.iter().map(|&centre| nav.grid().cell_at(centre.into()));
        tiles.extend(cells.filter(|&cell| nav.grid().contains(cell)).map(|cell| (cell, tile)));
    }
    nav.set_tiles(tiles)
}

/// Every key of a tile, as `world:tile` gives them.
pub(crate) fn describe(tile: Tile) -> Value {
    let one_way = match tile.kind {
        TileKind::OneWay(Faces { up, down, left, right }) => {
            let sides = [("up", up), ("down", down), ("left", left), ("right", right)];
            Value::List(sides.into_iter().filter(|it| it.1).map(|it| it.0.into()).collect())
        }
        _ => false.into(),
    };
    Value::table([
        ("symbol", tile.symbol().to_string().into()),
        ("kind", tile.kind_name().into()),
        ("solid", tile.is_solid().into()),
        ("door", matches!(tile.kind, TileKind::ClosedDoor | TileKind::OpenDoor).into()),
        ("open", (tile.kind == TileKind::OpenDoor).into()),
        ("locked", tile.locked.into()),
        ("breakable", (tile.kind == TileKind::Breakable).into()),
        ("one_way", one_way),
        ("ladder", tile.ladder.into()),
        ("cost", tile.cost.into()),
        ("pace", tile.pace.into()),
        ("end_only", tile.end_only.into()),
        ("see_through", tile.see_through.into()),
        ("opaque", tile.is_opaque().into()),
    ])
}

//! A [`Grid`] and its places as bytes, so that a map made in code is loaded and recorded as a file.
//!
//! The first line is a JSON [`Header`], whose keys are named so that more can be added. Then come the
//! cells, row by row, as runs: a length and an index into the header's palette, each a varint.
//! Recordings hold these bytes, so what has once been written must stay readable.

use serde::{Deserialize, Serialize};

use crate::map::grid::MAX_PIXELS;
use crate::map::{Area, Feature, Grid, Map, Place, Tile};
use crate::math::{Rect, Vec2};
use crate::source::{Error, Result};
use crate::value::{Name, Problem, Value, fields};

#[derive(Serialize, Deserialize)]
struct Header {
    width: u32,
    height: u32,
    cell_size: f32,
    origin: [f32; 2],
    palette: Vec<Tile>,
    /// In the order given, since one may refer to an earlier one.
    places: Vec<(Name, Value)>,
}

/// The bytes of a `.npcgrid` file.
pub(crate) fn pack_grid(grid: &Grid, places: &[(Name, Place)]) -> Result<Vec<u8>> {
    let origin = grid.bounds().min;
    // JSON has no way to write a number that is not finite.
    check_origin(origin)?;
    let (palette, cells) = grid.tiles();
    let header = Header {
        width: grid.width(),
        height: grid.height(),
        cell_size: grid.cell_size(),
        origin: origin.into(),
        palette: palette.to_vec(),
        places: places.iter().map(|(name, place)| (name.clone(), place.to_value())).collect(),
    };
    let mut bytes = serde_json::to_vec(&header).map_err(damaged)?;
    bytes.push(b'\n');
    for run in cells.chunk_by(|a, b| a == b) {
        bytes = postcard::to_extend(&(run.len() as u32, run[0]), bytes).map_err(damaged)?;
    }
    Ok(bytes)
}

pub(super) fn read(bytes: &[u8]) -> Result<Map> {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
    let header: Header =
        serde_json::from_slice(parts.next().unwrap_or_default()).map_err(damaged)?;
    let origin = Vec2::from(header.origin);
    check_origin(origin)?;
    let blank = Grid::new(header.width, header.height, header.cell_size)?.with_origin(origin);
    header.palette.iter().try_for_each(|tile| tile.check())?;
    let area = header.width as usize * header.height as usize;
    let cells = read_runs(parts.next().unwrap_or_default(), area, header.palette.len())?;
    let mut map = Map::from(blank.with_tiles(header.palette, cells));
    for (name, place) in header.places {
        let feature = feature(&map, &name, &place).map_err(|problem| Problem {
            message: format!("the place `{name}`: {}", problem.message),
            ..problem
        })?;
        map.places.named.insert(name, feature);
    }
    Ok(map)
}

/// The index into a palette of `tiles` tiles of each of `area` cells.
fn read_runs(mut bytes: &[u8], area: usize, tiles: usize) -> Result<Vec<u16>> {
    if tiles > 1 << u16::BITS {
        return Err(damaged("it has over 65,536 distinct tiles"));
    }
    let mut cells = Vec::with_capacity(area);
    while !bytes.is_empty() {
        let ((length, tile), rest) =
            postcard::take_from_bytes::<(u32, u16)>(bytes).map_err(damaged)?;
        if length as usize > area - cells.len() || usize::from(tile) >= tiles {
            return Err(damaged("a run of cells is too long, or has no tile"));
        }
        cells.resize(cells.len() + length as usize, tile);
        bytes = rest;
    }
    if cells.len() < area {
        return Err(damaged(format!("it ends after {} of {area} cells", cells.len())));
    }
    Ok(cells)
}

/// What a new name stands for.
fn feature(map: &Map, name: &str, place: &Value) -> Result<Feature, Problem> {
    fields::check_name(name)?;
    if map.places.named.contains_key(name) {
        return Err(Problem::new("this name is given twice"));
    }
    let place = Place::from_value(place)?;
    let (point, area) = (map.places.point(&place)?, map.places.area(&place)?);
    let bounds = map.grid.bounds();
    if !bounds.contains(point) {
        let Rect { min, max } = bounds;
        let part = if matches!(area, Some(Area::Rect(_))) { "its centre, " } else { "" };
        return Err(Problem::new(format!("{part}[{}, {}] is off the map", point.x, point.y))
            .help(format!("the map covers [{}, {}] to [{}, {}]", min.x, min.y, max.x, max.y)));
    }
    Ok(Feature { area, ..Feature::of_point(point) })
}

fn check_origin(Vec2 { x, y }: Vec2) -> Result<()> {
    if [x, y].iter().all(|&pixels| f64::from(pixels).abs() <= MAX_PIXELS) {
        return Ok(());
    }
    let message =
        format!("the grid's origin is [{x}, {y}], and must be within {MAX_PIXELS} px of [0, 0]");
    Err(Problem::new(message).into())
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Problem::new(format!("this grid is damaged: {cause}")).into()
}

//! An area's bounds and cells, and somewhere in it at random to walk to.

use super::parts::World;
use super::roster::Actor;
use crate::map::{Area, Cell, Grid, Map, Place, TileKind};
use crate::math::{Rect, Vec2};
use crate::motion::MoveMode;
use crate::nav::{Agent, NavGrid, Search};
use crate::value::{Problem, Value};

/// Random points tried before a body concludes that little of an area is within its reach.
const SAMPLES: usize = 12;
/// How far such a body then looks for ground, in cells on foot.
const LOCAL_SEARCH: f64 = 48.0;

/// What a script means by an area: an area, a tile, or true for the whole map.
pub(crate) fn read(value: &Value, map: &Map) -> Result<Area, Problem> {
    match value {
        Value::Bool(true) => Ok(Area::Rect(map.grid.bounds())),
        _ => map.places.area_or_tile(&Place::from_value(value)?),
    }
}

/// The smallest rectangle of the map that holds an area.
pub(super) fn bounds(grid: &Grid, area: &Area) -> Rect {
    let Rect { min, max } = match area {
        Area::Rect(rect) => *rect,
        Area::Cells(cells) => bounds_of_cells(grid, cells).unwrap_or_default(),
    };
    Rect { min: grid.bounds().nearest(min), max: grid.bounds().nearest(max) }
}

pub(super) fn bounds_of_cells(grid: &Grid, cells: &[Cell]) -> Option<Rect> {
    cells.iter().map(|cell| grid.rect(*cell)).reduce(Rect::union)
}

/// Row by row, with both corners.
pub(super) fn cells_between(first: Cell, last: Cell) -> impl Iterator<Item = Cell> {
    (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| Cell::new(x, y)))
}

/// The cells whose centres lie in an area.
pub(super) fn cells_in<'a>(grid: &'a Grid, area: &'a Area) -> impl Iterator<Item = Cell> + 'a {
    let bounds = bounds(grid, area);
    cells_between(grid.cell_at(bounds.min), grid.cell_at(bounds.max))
        .filter(|cell| grid.contains(*cell) && area.contains(grid, grid.centre(*cell)))
}

/// Whether a cell is open to some body's terrain. One of a kind of its own, such as water, may be
/// open to a body that has yet to come.
pub(super) fn may_be_ground(world: &World, grid: &Grid, cell: Cell) -> bool {
    let tile = grid.tile(cell);
    !tile.is_solid()
        || !matches!(tile.kind_name(), "wall" | "door")
        || world.motion.terrains().any(|terrain| !terrain.tile(grid, cell).is_solid())
}

/// Whether a body could walk to any part of an area, if doors were open.
pub(crate) fn has_ground(world: &World, grid: &Grid, area: &Area) -> bool {
    let mode = world.motion.default_mode();
    let walkable = |cell: Cell| {
        let tile = grid.tile(cell);
        (tile.kind == TileKind::ClosedDoor || may_be_ground(world, grid, cell)) && !tile.end_only
    };
    // In a side view, an area may be drawn on the floor under a body's feet.
    let stands = |cell: Cell| {
        walkable(cell) || (mode == MoveMode::SideView && walkable(Cell::new(cell.x, cell.y - 1)))
    };
    if let Area::Cells(cells) = area {
        return cells.iter().copied().any(stands);
    }
    let Rect { min, max } = bounds(grid, area);
    let overlaps = |cell: &Cell| grid.rect(*cell).min.x < max.x && grid.rect(*cell).min.y < max.y;
    let cells = cells_between(grid.cell_at(min), grid.cell_at(max));
    min.x < max.x && min.y < max.y && cells.filter(overlaps).any(stands)
}

/// What the pathfinder needs to know of an actor.
pub(crate) fn agent(world: &World, actor: Actor) -> Agent {
    actor.slot.map_or_else(Agent::default, |slot| {
        let definition = world.motion.definition(slot);
        definition.agent(world.map.grid.cell_size()).at_speed(definition.speed)
    })
}

/// A random point of an area where an actor fits, and to which it can walk.
pub(crate) fn random_place(
    world: &mut World,
    nav: &mut NavGrid,
    actor: Actor,
    area: &Area,
) -> Option<Vec2> {
    match actor.slot.map_or(MoveMode::TopDown, |slot| world.motion.mode(slot)) {
        MoveMode::TopDown => random_ground(world, nav, actor, area),
        MoveMode::SideView if world.motion.definition(actor.slot?).crosses_platforms() => {
            super::platforms::random_place(world, nav, actor, area)
        }
        MoveMode::SideView => {
            let (left, right) = world.motion.platform_ends(actor.slot?, nav)?;
            let bounds = bounds(nav.grid(), area);
            let (from, to) = (left.x.max(bounds.min.x), right.x.min(bounds.max.x));
            let along = world.roll(actor, |dice, stream| dice.fraction(stream)) as f32;
            (from <= to).then(|| Vec2::new(from + (to - from) * along, left.y))
        }
    }
}

fn random_ground(world: &mut World, nav: &mut NavGrid, actor: Actor, area: &Area) -> Option<Vec2> {
    let (radius, agent) = (world.radius(actor), agent(world, actor));
    let here = nav.grid().cell_at(world.position(actor));
    let usable = |nav: &NavGrid, point| {
        let ground = nav.ground(agent.terrain);
        !ground.tile_at(point).end_only && ground.wall_in_circle(point, radius).is_none()
    };
    for _ in 0..SAMPLES {
        // One random word chooses the cell, with its top 24 bits, and x and y, with 20 each.
        let word = world.roll(actor, |dice, stream| dice.word(stream));
        let rect = match area {
            Area::Rect(_) => bounds(nav.grid(), area),
            Area::Cells(cells) => {
                nav.grid().rect(cells[(((word >> 40) * cells.len() as u64) >> 24) as usize])
            }
        };
        let part = |shift: u32| (word >> shift & 0xF_FFFF) as f32 / (1 << 20) as f32;
        let point = rect.min + Vec2::new(rect.size().x * part(0), rect.size().y * part(20));
        if usable(nav, point) && nav.connected(here, nav.grid().cell_at(point), agent) {
            return Some(point);
        }
    }
    let fill = nav.flood_fill(here, Some(LOCAL_SEARCH), &Search::by(agent));
    let points: Vec<Vec2> = fill
        .iter()
        .map(|(cell, _)| nav.waypoint(cell, agent))
        .filter(|point| area.contains(nav.grid(), *point) && usable(nav, *point))
        .collect();
    let last = points.len().checked_sub(1)? as u64;
    Some(points[world.roll(actor, |dice, stream| dice.up_to(stream, last)) as usize])
}

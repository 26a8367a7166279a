//! A circle against the grid's solid cells.

use super::planes::Plane;
use crate::map::{Cell, Grid, Tile};
use crate::math::Vec2;
use crate::motion::bodies::body::least;
use crate::motion::tuning::WALL_GIVE;
use crate::nav::Ground;

/// Cells tried in the search for ground that a body fits, which bounds it for a giant.
const MOST_TRIES: u32 = 4096;

/// Pixels. A body trusts no more [`room`] than this, so a changed tile concerns only those near it.
pub(crate) const MAX_WALL_GAP: f32 = 96.0;

/// Pixels taken off a body's gap to the walls on each tick, to outweigh rounding.
pub(crate) const WALL_GAP_MARGIN: f32 = 0.1;

/// The cells that a square touches, leaving out all but a rim of those off the grid.
#[inline]
pub(crate) fn cells_near(grid: &Grid, at: Vec2, half: f32) -> impl Iterator<Item = Cell> + use<> {
    cells_after(grid, at, half, |_| 0)
}

/// Those of [`cells_near`] that may be solid or rough.
#[inline]
fn obstacles_near(ground: Ground<'_>, at: Vec2, half: f32) -> impl Iterator<Item = Cell> {
    cells_after(ground.grid(), at, half, move |cell| ground.plain_run(cell))
}

/// [`cells_near`], row by row. `skip` says how many to leave out, from a cell on.
#[inline]
fn cells_after<F: Fn(Cell) -> u32>(
    grid: &Grid,
    at: Vec2,
    half: f32,
    skip: F,
) -> impl Iterator<Item = Cell> + use<F> {
    let corner = Vec2::new(half, half);
    let (min, max) = (grid.cell_at(at - corner), grid.cell_at(at + corner));
    let (left, right) = (min.x.max(-1), max.x.min(grid.width() as i32));
    let bottom = if left <= right { max.y.min(grid.height() as i32) } else { i32::MIN };
    let mut next = Cell::new(left, min.y.max(-1));
    // One flat loop: `flat_map` here costs more than the tiles that it reads.
    std::iter::from_fn(move || {
        while next.y <= bottom {
            let cell = next.offset(skip(next) as i32, 0);
            next = if cell.x < right { cell.offset(1, 0) } else { Cell::new(left, cell.y + 1) };
            if cell.x <= right {
                return Some(cell);
            }
        }
        None
    })
}

/// At least how far it is from `at` to a cell that is solid, costly or end-only.
#[inline]
fn open_ground(ground: Ground<'_>, at: Vec2) -> f32 {
    f32::from(ground.rough_clearance(ground.grid().cell_at(at))) * ground.grid().cell_size()
}

/// At least how far a circle can move in any direction without touching a solid or end-only cell.
/// It is under `step` exactly when such a cell is that near, and then says no more than that.
pub(crate) fn room(ground: Ground<'_>, at: Vec2, radius: f32, step: f32) -> f32 {
    let (open, needed) = (open_ground(ground, at) - radius, step + WALL_GAP_MARGIN);
    if open > needed {
        return open.min(needed + MAX_WALL_GAP);
    }
    let (grid, range) = (ground.grid(), radius + needed.max(radius) * 1.5);
    let mut room = least(range - radius, needed + MAX_WALL_GAP);
    for cell in obstacles_near(ground, at, range).filter(|&cell| is_barrier(ground, cell)) {
        room = least(room, grid.rect(cell).nearest(at).distance(at) - radius);
        if room < step {
            break;
        }
    }
    room
}

#[inline]
fn is_barrier(ground: Ground<'_>, cell: Cell) -> bool {
    ground.is_solid(cell) || is_end_only(ground, cell)
}

#[inline]
fn is_end_only(ground: Ground<'_>, cell: Cell) -> bool {
    ground.may_be_rough() && ground.tile(cell).end_only
}

/// Adds the limits that walls put on a step of up to `max_step`. An end-only cell is a wall unless
/// the body is on it or `may_enter` it.
pub(crate) fn planes(
    ground: Ground<'_>,
    at: Vec2,
    radius: f32,
    max_step: f32,
    may_enter: impl Fn(Cell) -> bool,
    planes: &mut Vec<Plane>,
) {
    let (grid, range) = (ground.grid(), radius + max_step);
    let blocks = |cell| {
        ground.is_solid(cell)
            || (is_end_only(ground, cell) && !grid.rect(cell).contains(at) && !may_enter(cell))
    };
    for cell in obstacles_near(ground, at, range).filter(|&cell| blocks(cell)) {
        let to = grid.rect(cell).nearest(at) - at;
        let distance = to.length();
        // A corner that another wall cell continues is a seam, and would catch a sliding body.
        let back = |part: f32| i32::from(part < 0.0) - i32::from(part > 0.0);
        let (x, y) = (back(to.x), back(to.y));
        let hidden = (x != 0 && blocks(cell.offset(x, 0))) || (y != 0 && blocks(cell.offset(0, y)));
        if distance < range && distance > 0.0 && !hidden {
            planes.push(Plane {
                normal: to / distance,
                limit: (distance - radius + WALL_GIVE).max(0.0),
            });
        }
    }
}

/// Adds the limits that keep a centre out of each neighbouring cell that costs more than the ground
/// on its way to `ahead`.
pub(crate) fn shores(ground: Ground<'_>, at: Vec2, ahead: Vec2, planes: &mut Vec<Plane>) {
    let (grid, cell) = (ground.grid(), ground.grid().cell_at(at));
    let costs = [at, at.lerp(ahead, 0.5), ahead].map(|point| ground.tile_at(point).slowed_cost());
    let most = costs.into_iter().fold(0.0, f32::max);
    for next in [(1, 0), (0, 1), (-1, 0), (0, -1)].map(|(x, y)| cell.offset(x, y)) {
        if ground.tile(next).slowed_cost() > most {
            let normal = (grid.centre(next) - grid.centre(cell)).unit();
            let limit = (grid.rect(next).nearest(at).distance(at) - WALL_GIVE).max(0.0);
            planes.push(Plane { normal, limit });
        }
    }
}

/// [`Ground::can_walk_straight`], for a body that may be pressed against a wall.
#[inline]
pub(crate) fn is_straight(ground: Ground<'_>, from: Vec2, to: Vec2, radius: f32) -> bool {
    ground.can_walk_straight(from, to, radius - WALL_GIVE)
}

/// [`is_straight`], but its centre may not cross a rough cell that it only brushes at an end.
pub(crate) fn is_shortcut(ground: Ground<'_>, from: Vec2, to: Vec2, radius: f32) -> bool {
    let is_rough = |cell| ground.tile(cell).is_rough();
    let brushes = |end| {
        ground.may_be_rough() && ground.grid().first_in_circle(end, radius, is_rough).is_some()
    };
    is_straight(ground, from, to, radius)
        && (!(brushes(from) || brushes(to)) || ground.can_walk_straight(from, to, 0.0))
}

/// Whether a short line crosses a rough cell. It samples, so it may miss a grazed corner.
pub(crate) fn crosses_rough(ground: Ground<'_>, from: Vec2, to: Vec2) -> bool {
    const SAMPLES: u8 = 8;
    let points = (1..=SAMPLES).map(|it| from.lerp(to, f32::from(it) / f32::from(SAMPLES + 1)));
    ground.may_be_rough()
        && points.map(|at| ground.grid().cell_at(at)).any(|cell| ground.tile(cell).is_rough())
}

/// The first cell that `blocks` a circle on its way. It samples, so it may miss a grazed corner.
pub(crate) fn first_obstacle(
    ground: Ground<'_>,
    from: Vec2,
    to: Vec2,
    radius: f32,
    blocks: impl Fn(Tile) -> bool,
) -> Option<Cell> {
    let (grid, length, way) = (ground.grid(), from.distance(to), (to - from).unit());
    let least = (0.5 * radius).max(0.25 * grid.cell_size());
    let mut done = 0.0;
    loop {
        let at = from + way * done;
        let open = open_ground(ground, at) - radius;
        if open < 0.0 {
            let under = |cell| grid.rect(cell).nearest(at).distance_squared(at) < radius * radius;
            let hit =
                cells_near(grid, at, radius).find(|&cell| blocks(ground.tile(cell)) && under(cell));
            if hit.is_some() {
                return hit;
            }
        }
        if done >= length || !grid.bounds().contains(at) {
            return None;
        }
        done = (done + open.max(least)).min(length);
    }
}

/// Whether a circle overlaps no solid cell.
pub(crate) fn fits(ground: Ground<'_>, at: Vec2, radius: f32) -> bool {
    open_ground(ground, at) >= radius
        || ground.wall_in_circle(at, (radius - 2.0 * WALL_GIVE).max(0.5 * radius)).is_none()
}

/// Whether walls let a circle move right up to a place. It [`fits`] a little deeper than that.
pub(crate) fn can_reach(ground: Ground<'_>, at: Vec2, radius: f32) -> bool {
    fits(ground, at, radius + WALL_GIVE)
}

/// Whether a circle is in a lane or a doorway, or beside one.
pub(crate) fn is_confined(ground: Ground<'_>, at: Vec2, radius: f32) -> bool {
    ways_out(ground, at, radius.max(0.4 * ground.grid().cell_size())) <= 6
}

/// In how many of eight directions walls leave room for a circle to go: 2 in a lane, 3 or 4 at a
/// junction of lanes, and 5 along the wall of a room.
pub(crate) fn ways_out(ground: Ground<'_>, at: Vec2, radius: f32) -> usize {
    let ways = [
        (1., 0.),
        (0.7, 0.7),
        (0., 1.),
        (-0.7, 0.7),
        (-1., 0.),
        (-0.7, -0.7),
        (0., -1.),
        (0.7, -0.7),
    ];
    let is_open = |&&(x, y): &&(f32, f32)| {
        is_straight(ground, at, at + Vec2::new(x, y) * (3.0 * radius), 0.7 * radius)
    };
    ways.iter().filter(is_open).count()
}

/// Pushes a circle whose centre is on open ground off the walls that it overlaps.
pub(crate) fn ease_out(ground: Ground<'_>, mut at: Vec2, radius: f32) -> Option<Vec2> {
    let grid = ground.grid();
    for _ in 0..8 {
        if can_reach(ground, at, radius) {
            return Some(at);
        }
        let solid = cells_near(grid, at, radius).filter(|&cell| ground.tile(cell).is_solid());
        let wall = solid
            .map(|cell| grid.rect(cell).nearest(at))
            .min_by(|a, b| a.distance_squared(at).total_cmp(&b.distance_squared(at)))
            .filter(|&wall| wall != at)?;
        at = wall + (at - wall).unit() * radius;
    }
    fits(ground, at, radius).then_some(at)
}

/// The nearest place to `at` where a circle fits, if the map has one.
pub(crate) fn nearest_fit(ground: Ground<'_>, at: Vec2, radius: f32) -> Option<Vec2> {
    let (grid, size) = (ground.grid(), ground.grid().cell_size());
    if grid.bounds().contains(at) && fits(ground, at, radius) {
        return Some(at);
    }
    let least_clearance = (radius / size - 2.0).min(8.0);
    let from_cell = |cell: Cell| {
        let inside = grid.rect(cell).nearest(at).lerp(grid.centre(cell), 0.01);
        ease_out(ground, inside, radius)
    };
    let roomy = |cell| ground.has_terrain() || f32::from(ground.clearance(cell)) >= least_clearance;
    let mut tries = 0;
    let home = grid.cell_at(grid.bounds().nearest(at));
    let first = ground.nearest_open(home, f64::INFINITY, |cell| {
        tries += u32::from(roomy(cell));
        roomy(cell) && (tries > MOST_TRIES || from_cell(cell).is_some())
    })?;
    // Cells that are equally near are not equally near to the point.
    let rivals = cells_near(grid, grid.centre(first), 2.0 * size).filter(|&cell| roomy(cell));
    std::iter::once(first)
        .chain(rivals)
        .filter(|&cell| !ground.tile(cell).is_solid())
        .filter_map(from_cell)
        .min_by(|a, b| a.distance_squared(at).total_cmp(&b.distance_squared(at)))
}

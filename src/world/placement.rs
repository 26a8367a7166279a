//! Finding ground for bodies: one at a place, or a group packed round it or spread over an area.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::areas;
use super::input::BodySpec;
use super::parts::World;
use crate::map::{Area, Cell, Grid, Place, Terrain};
use crate::math::{Digest, Rect, Stream, Vec2};
use crate::motion::{MoveMode, Slot};
use crate::nav::{Agent, Ground, NavGrid, Search};
use crate::value::Problem;

/// Between the circles of a packed group, in px, so that they do not start in contact.
const GAP: f32 = 1.5;

/// The height of a row of a hexagonal lattice whose spacing is 1.
const ROW: f32 = 0.866_025_4;

/// How many ways out of a crowd are tried for one body. More keep the crowd rounder.
const RAYS: u16 = 12;

/// How many of the bodies that took up earlier sites are tried first for the next.
const RECENT_BODIES: usize = 16;

/// How a body is put at its place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Placement {
    /// Just there, even on top of others, and a wall is an error.
    Exact,
    NearestFree,
}

/// Adds the circles of a body or a group, with no names yet. On an error, adds none.
pub(crate) fn place(
    world: &mut World,
    nav: &mut NavGrid,
    spec: &BodySpec,
    name: &str,
    placement: Placement,
) -> Result<Vec<Slot>, Problem> {
    let points =
        find_ground(world, nav, spec, name, placement).map_err(|problem| problem.under("at"))?;
    let (definition, mode) = (spec.definition(), world.motion.mode_for(&spec.definition()));
    Ok(points.into_iter().map(|at| world.motion.add(at, spec.facing, definition, mode)).collect())
}

fn find_ground(
    world: &World,
    nav: &mut NavGrid,
    spec: &BodySpec,
    name: &str,
    placement: Placement,
) -> Result<Vec<Vec2>, Problem> {
    let (at, area) = (world.map.places.point(&spec.at)?, world.map.places.area(&spec.at)?);
    let (count, radius) = (spec.count.unwrap_or(1) as usize, spec.radius);
    let ground = nav.ground(spec.terrain);
    let clear = ground.wall_in_circle(at, radius).is_none();
    let alone_at_a_name = spec.count.is_none() && matches!(spec.at, Place::Named(_));
    if let Some(area) = area.filter(|_| {
        !alone_at_a_name || check_open_to(world, ground.grid(), spec.terrain, at).is_err()
    }) {
        let stream = Stream::named(&if world.time.tick() == 0 {
            format!("{name} at")
        } else {
            // Spawns into one area in one tick must differ, whoever is spawned elsewhere.
            let latest = world.motion.newcomers().find(|&at| area.contains(nav.grid(), at));
            format!("{name} at {} {}", world.time.tick(), latest.map_or(0, Vec2::bits))
        });
        return match spread(world, ground, &area, count, radius, stream) {
            Err(_) if placement == Placement::NearestFree => {
                pack(world, nav, spec.terrain, at, count, radius)
            }
            points => points,
        };
    }
    // One that is not solid needs no free ground.
    if !spec.solid && spec.count.is_none() && clear {
        return Ok(vec![at]);
    }
    if placement == Placement::Exact {
        check_open_to(world, ground.grid(), spec.terrain, at)?;
        // Two bodies that nothing may push could never be parted later.
        if spec.count.is_none() && spec.immovable && clear && meets_unmovable(world, at, radius) {
            return pack(world, nav, spec.terrain, at, 1, radius);
        }
        // A body set down on a floor's line is lifted onto the floor by its first tick.
        if spec.count.is_none() && (clear || is_side_view(world)) {
            return Ok(vec![at]);
        }
        // A name on a map marks a spot by eye, so a body there may be moved clear of a wall.
        if spec.count.is_none() && !alone_at_a_name {
            let cell = ground.wall_in_circle(at, radius).unwrap_or_default();
            let problem =
                in_wall(world, nav.grid(), &format!("a body of radius {radius} at "), at, cell);
            return Err(problem);
        }
    }
    pack(world, nav, spec.terrain, at, count, radius)
}

/// [`check_open_to`], for a place that may be meant for any body.
pub(crate) fn check_open(world: &World, grid: &Grid, at: Vec2) -> Result<(), Problem> {
    check_open_to(world, grid, Terrain::PLAIN, at).or_else(|problem| {
        areas::may_be_ground(world, grid, grid.cell_at(at)).then_some(()).ok_or(problem)
    })
}

/// An error if a point is in a wall. In a side view, neither the very top of a floor nor
/// the sky is.
fn check_open_to(world: &World, grid: &Grid, terrain: Terrain, at: Vec2) -> Result<(), Problem> {
    let solid = |point| terrain.tile(grid, grid.cell_at(point)).is_solid();
    let above = at - Vec2::new(0.0, 1.0);
    let in_the_air = is_side_view(world)
        && (!solid(above)
            || (above.y < grid.bounds().min.y && grid.contains(Cell::new(grid.cell_at(at).x, 0))));
    if solid(at) && !in_the_air {
        return Err(in_wall(world, grid, "", at, grid.cell_at(at)));
    }
    Ok(())
}

fn in_wall(world: &World, grid: &Grid, what: &str, at: Vec2, cell: Cell) -> Problem {
    let size = world.map.places.tile_size;
    let spot = format!("{what}[{}, {}]", at.x, at.y);
    if !grid.contains(cell) {
        let Rect { min, max } = grid.bounds();
        let extent =
            format!("the map runs from [{}, {}] to [{}, {}] px", min.x, min.y, max.x, max.y);
        return Problem::new(format!("{spot} is off the map, which counts as a wall")).help(extent);
    }
    let [x, y] = world.map.projection().tile_at(grid.centre(cell));
    let why = world.map.why_solid(cell).map_or(String::new(), |why| format!(": {why}"));
    let why = match grid.tile(cell) {
        tile if tile.is_solid() => why,
        tile => format!(": its `terrain` bars `{}`", tile.kind_name()),
    };
    let could_be_tile =
        at.x.fract() == 0.0 && at.y.fract() == 0.0 && at.x < size.x && at.y < size.y;
    // The middle of the first tile is what `{ tile = [0, 0] }` comes to.
    let could_be_tile = could_be_tile && at != size * 0.5;
    Problem::new(format!("{spot} is in the wall at tile [{x}, {y}]{why}")).help(if could_be_tile {
        format!("[x, y] is in pixels; for a tile, write {{ tile = [{}, {}] }}", at.x, at.y)
    } else {
        "move it onto floor; `npcsim map` draws the walls".to_owned()
    })
}

fn meets_unmovable(world: &World, at: Vec2, radius: f32) -> bool {
    let mut meets = false;
    world.motion.nearby(at, radius + world.motion.largest_radius(), |other, position| {
        let other = world.motion.definition(other);
        meets |= other.solid
            && (other.immovable || other.player)
            && at.distance(position) < radius + other.radius;
    });
    meets
}

fn is_free(world: &World, ground: Ground<'_>, at: Vec2, radius: f32) -> bool {
    is_open(ground, at, radius) && body_at(world, at, radius).is_none()
}

/// Whether a circle is clear of walls.
fn is_open(ground: Ground<'_>, at: Vec2, radius: f32) -> bool {
    f32::from(ground.clearance(ground.grid().cell_at(at))) * ground.grid().cell_size() > radius
        || ground.wall_in_circle(at, radius).is_none()
}

/// The centre and the radius of a solid body that a circle overlaps.
fn body_at(world: &World, at: Vec2, radius: f32) -> Option<(Vec2, f32)> {
    let mut found = None;
    world.motion.nearby(at, radius + world.motion.largest_radius(), |other, position| {
        let other = world.motion.definition(other);
        if other.solid && at.distance(position) < radius + other.radius {
            found = Some((position, other.radius));
        }
    });
    found
}

/// The nearest free points to `centre` that can be walked to from it.
fn pack(
    world: &World,
    nav: &mut NavGrid,
    terrain: Terrain,
    centre: Vec2,
    count: usize,
    radius: f32,
) -> Result<Vec<Vec2>, Problem> {
    if count == 1 && is_free(world, nav.ground(terrain), centre, radius) {
        return Ok(vec![centre]);
    }
    let (start, size) = (nav.grid().cell_at(centre), nav.grid().cell_size());
    let apart = 2.0 * radius + GAP;
    let mut bound = f64::from((count as f32).sqrt() * apart / size) * 0.7 + 1.5;
    let agent = Agent { terrain, ignores_links: true, ..Agent::default() };
    let mut reached = 0;
    loop {
        // A lone body needs no room for others of its group, so close by it looks more finely.
        let spacing = if count == 1 && reached == 0 { radius / 2.0 } else { apart };
        let fill = nav.flood_fill(start, Some(bound), &Search::by(agent));
        let sites = |(cell, _)| lattice(nav.grid().rect(cell), centre, spacing.max(size / 64.0));
        let sites: Vec<Vec2> = fill.iter().flat_map(sites).collect();
        let rank = |(index, at): (usize, &Vec2)| {
            Reverse(u64::from(centre.distance_squared(*at).to_bits()) << 32 | index as u64)
        };
        let mut ranks: BinaryHeap<_> = sites.iter().enumerate().map(rank).collect();
        let nearest = std::iter::from_fn(|| Some(sites[ranks.pop()?.0 as u32 as usize]));
        // In a crowd, the body that takes up one site takes up many others too.
        let mut met = VecDeque::new();
        let is_clear = |at: &Vec2| {
            let overlaps = |&(centre, other): &(Vec2, f32)| at.distance(centre) < radius + other;
            !met.iter().any(overlaps)
                && body_at(world, *at, radius).is_none_or(|body| {
                    met.truncate(RECENT_BODIES - 1);
                    met.push_front(body);
                    false
                })
                && is_open(nav.ground(terrain), *at, radius)
        };
        let points: Vec<Vec2> = nearest.filter(is_clear).take(count).collect();
        if points.len() == count {
            return Ok(points);
        }
        if count == 1
            && reached == 0
            && let Some(point) = edge_of_crowd(world, nav.ground(terrain), centre, radius)
        {
            return Ok(vec![point]);
        }
        if std::mem::replace(&mut reached, fill.reached_count()) == reached {
            return Err(no_room(count, radius, points.len()));
        }
        bound *= 2.0;
    }
}

/// A free point at the edge of the crowd on `centre`: the nearest along a few rays over open ground.
/// Its cost hardly grows with the crowd.
fn edge_of_crowd(world: &World, ground: Ground<'_>, centre: Vec2, radius: f32) -> Option<Vec2> {
    let apart = 2.0 * radius + GAP;
    // The rays must differ from one spawn to the next, whoever is spawned elsewhere.
    let latest = world.motion.newcomers().find(|&at| ground.can_walk_straight(centre, at, 0.0));
    let turn = Digest(world.time.tick().into()).word(latest.map_or(0, Vec2::bits)).word(0).0 >> 48;
    let along = |ray: u16| {
        let way = Vec2::from_degrees(turn as f32 + f32::from(ray) * 360.0 / f32::from(RAYS));
        let site = |steps: u32| {
            let Vec2 { x, y } = way * steps as f32;
            let row = (y / ROW).round();
            let shift = (row as i64 & 1) as f32 / 2.0;
            centre + Vec2::new((x - shift).round() + shift, row * ROW) * apart
        };
        let is_open = |steps| ground.can_walk_straight(centre, site(steps), 0.0);
        let is_beyond = |steps| !is_open(steps) || is_free(world, ground, site(steps), radius);
        let mut beyond = (0..u32::BITS - 1).map(|bit| 1 << bit).find(|&steps| is_beyond(steps))?;
        let mut taken = beyond / 2;
        while beyond - taken > 1 {
            let middle = taken.midpoint(beyond);
            *if is_beyond(middle) { &mut beyond } else { &mut taken } = middle;
        }
        is_open(beyond).then(|| site(beyond))
    };
    (0..RAYS).filter_map(along).min_by_key(|point| centre.distance_squared(*point).to_bits())
}

/// Random free points of an area, in reading order, which keeps neighbours close in memory.
fn spread(
    world: &World,
    ground: Ground<'_>,
    area: &Area,
    count: usize,
    radius: f32,
    mut stream: Stream,
) -> Result<Vec<Vec2>, Problem> {
    let (grid, tightest) = (ground.grid(), 2.0 * radius + GAP);
    let bounds = areas::bounds(grid, area);
    let room = bounds.size().x * bounds.size().y;
    let mut spacing = (room / (2 * count + 8) as f32).sqrt().max(tightest);
    let finest = tightest.max(spacing.min(grid.cell_size()) / 4.0);
    let fits = |at| area.contains(grid, at) && is_free(world, ground, at, radius);
    let sites = loop {
        let sites = lattice(bounds, bounds.centre(), spacing).filter(|at| fits(*at));
        let sites: Vec<Vec2> = sites.collect();
        if sites.len() >= count {
            break sites;
        } else if spacing <= finest {
            return Err(no_room(count, radius, sites.len()));
        }
        spacing = (spacing * 0.7).max(finest);
    };
    // A shake of this much along each axis cannot bring two sites into contact.
    let shake = (spacing - tightest) * 0.35;
    let (mut dice, mut points) = (world.dice(), Vec::with_capacity(count));
    for (index, &site) in sites.iter().enumerate() {
        if dice.up_to(&mut stream, (sites.len() - index - 1) as u64) < (count - points.len()) as u64
        {
            let mut offset = || (dice.fraction(&mut stream) as f32 * 2.0 - 1.0) * shake;
            let shaken = site + Vec2::new(offset(), offset());
            points.push(if fits(shaken) { shaken } else { site });
        }
    }
    Ok(points)
}

fn is_side_view(world: &World) -> bool {
    world.motion.default_mode() == MoveMode::SideView
}

/// The points in `rect` of the hexagonal lattice through `anchor`, row by row.
fn lattice(rect: Rect, anchor: Vec2, spacing: f32) -> impl Iterator<Item = Vec2> {
    let span =
        |from: f32, to: f32, step: f32| (from / step).ceil() as i64..(to / step).ceil() as i64;
    let (min, max, height) = (rect.min - anchor, rect.max - anchor, spacing * ROW);
    span(min.y, max.y, height).flat_map(move |row| {
        let shift = (row & 1) as f32 * spacing / 2.0;
        span(min.x - shift, max.x - shift, spacing).map(move |column| {
            anchor + Vec2::new(column as f32 * spacing + shift, row as f32 * height)
        })
    })
}

fn no_room(count: usize, radius: f32, room: usize) -> Problem {
    Problem::new(format!("there is room here for {room} bodies of radius {radius}, not {count}"))
        .help("walls and other bodies take up the rest; choose a larger place, or fewer or smaller bodies")
}

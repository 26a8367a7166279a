//! Lays rooms out, and makes one map of them.

use std::collections::{BTreeMap, BTreeSet};

use super::conventions::{LayerPath, Role};
use super::limits::{Budget, MAX_ROOMS};
use super::objects::{self, RoomObjects};
use super::paint::{Canvas, Effect, Shape, Span, clip, cover, in_cells, scaled, snapped, union};
use super::rooms::{RoomFile, RoomGroup};
use crate::map::grid::MAX_PIXELS;
use crate::map::{Caller, Grid, MAX_SIDE, Map, MapOptions, Places, Projection, Room, Tile};
use crate::math::{Rect, Vec2};
use crate::source::{Diagnostic, Error, Result};
use crate::value::{Name, Problem};

/// Tiles of wall between rooms that are laid apart. It is more than half a screen, so that what a
/// script calls near is seldom in another room.
const GAP: f32 = 16.0;

/// Cells across the shorter side of a hexagon or a diamond, from the best choice to the worst. With
/// fewer, a corridor of one tile closes.
const CELLS_IN_STAGGERED_TILE: [f32; 2] = [8.0, 4.0];

/// A room where it lies on the whole map.
struct Placed<'r, 'a> {
    room: &'r RoomFile<'a>,
    /// Of its objects.
    origin: Vec2,
    /// Of its walls: the same, to the nearest cell.
    corner: Vec2,
    /// From its corner. See [`RoomContent::extent`](super::rooms::RoomContent::extent).
    extent: Rect,
}

impl Placed<'_, '_> {
    fn bounds(&self) -> Rect {
        let projection = self.room.projection;
        let shifted = projection.shift([0, 0]) + projection.shift([1, 1]);
        let overhang = projection.tile_box() - projection.step() + shifted;
        Rect { min: self.corner + self.extent.min, max: self.corner + self.extent.max + overhang }
    }

    /// Its first column and row, and those after its last.
    fn tiles(&self) -> [[i32; 2]; 2] {
        let step = self.room.projection.step();
        let index = |at: Vec2| [at.x / step.x, at.y / step.y].map(|tiles| tiles.round() as i32);
        [index(self.extent.min), index(self.extent.max)]
    }

    fn has_tile_at(&self, position: Vec2) -> bool {
        let [x, y] = self.room.projection.tile_at(position - self.corner);
        let [[left, top], [right, bottom]] = self.tiles();
        (left..right).contains(&x) && (top..bottom).contains(&y)
    }

    /// The centres of the tiles that would surround it.
    fn surroundings(&self) -> impl Iterator<Item = Vec2> {
        let [[left, top], [right, bottom]] = self.tiles();
        let sides = (top..bottom).flat_map(move |y| [[left - 1, y], [right, y]]);
        let ends = (left - 1..=right).flat_map(move |x| [[x, top - 1], [x, bottom]]);
        sides.chain(ends).map(|tile| self.corner + self.room.projection.tile_centre(tile))
    }
}

/// With `by_room`, objects also get names such as `shop/door`.
pub(super) fn assemble(
    groups: &[RoomGroup<'_>],
    options: &MapOptions,
    by_room: bool,
    caller: Caller<'_>,
) -> Result<Map> {
    let rooms: Vec<&RoomFile<'_>> = groups.iter().flatten().collect();
    let projection = common_projection(&rooms)?;
    let layers: Vec<_> = rooms.iter().flat_map(|room| room.content.layers()).collect();
    check_layer_names(&layers, options, caller)?;
    let mut attempts = cell_sizes(&rooms, options).into_iter().map(|cell_size| {
        // This checks the cell size before anything is divided by it.
        Grid::new(1, 1, cell_size)?;
        let placed = lay_out(groups, projection, cell_size);
        Ok((blank_grid(&placed, cell_size)?, placed))
    });
    let first = attempts.next().expect("there is always a cell size");
    let (blank, placed) = first
        .or_else(|error: Error| attempts.next().unwrap_or(Err(error)))
        .map_err(|error| match options.cell_size {
            Some(_) => (caller.blame)(error.into_problem().under("cell_size")).into(),
            None => error,
        })?;

    let mut canvas = Canvas::new(blank);
    for Placed { room, corner, .. } in &placed {
        room.content.paint(*corner, &mut canvas).map_err(|error| in_room(error, room))?;
    }
    if !canvas.has_walls() && options.solid_layers.as_ref().is_none_or(|names| !names.is_empty()) {
        return Err(nothing_solid(&layers).into());
    }
    if placed.len() > 1 || projection.is_staggered() {
        close_gaps(&placed, &mut canvas)?;
    }
    let (grid, causes) = canvas.finish();

    let mut map = Map::from(grid).with_causes(causes);
    map.places = Places { tile_size: projection.step(), projection, named: BTreeMap::new() };
    let (mut budget, mut drafts) = (Budget::default(), Vec::new());
    for (placed, name) in placed.iter().zip(room_names(&rooms)) {
        let Placed { room, origin, .. } = *placed;
        let objects = room.content.objects(origin, &mut budget).map_err(|e| in_room(e, room))?;
        let tile = room.projection.tile_box();
        drafts.push(RoomObjects {
            name: name.clone(),
            file: &room.file,
            blame: Box::new(|draft| room.content.blame(draft)),
            tile,
            objects,
        });
        map.contents.rooms.push(Room { name, origin, bounds: placed.bounds() });
    }
    map.contents.notes = backdrop_notes(&layers).into_iter().collect();
    objects::add(&mut map, &drafts, by_room, caller.is_preview, budget)?;
    Ok(map)
}

fn backdrop_notes(layers: &[(LayerPath, Role)]) -> BTreeSet<String> {
    let backdrops = layers.iter().filter(|(_, role)| *role == Role::Backdrop);
    let note = |(path, _): &(LayerPath, Role)| {
        format!("the layer `{path}` has parallax, so it is a backdrop and makes no walls")
    };
    backdrops.map(note).collect()
}

fn in_room(error: Error, room: &RoomFile<'_>) -> Error {
    error.map(|each| if each.file.is_some() { each } else { each.in_file(&room.file) })
}

fn common_projection(rooms: &[&RoomFile<'_>]) -> Result<Projection> {
    if !(1..=MAX_ROOMS).contains(&rooms.len()) {
        let count = rooms.len();
        let message = format!("this map has {count} rooms, and must have 1 to {MAX_ROOMS}");
        return Err(Diagnostic::new(message).into());
    }
    let first = rooms[0];
    let Some(odd) = rooms.iter().find(|room| !room.projection.agrees_with(&first.projection))
    else {
        return Ok(first.projection);
    };
    let [this, that] = [odd, &first].map(|room| {
        let Vec2 { x, y } = room.projection.drawn_size();
        format!("{}, with tiles of {x} x {y} px", room.projection.orientation())
    });
    Err(Diagnostic::new(format!("this room is {this}, and `{}` is {that}", first.file))
        .in_file(&odd.file)
        .help("the rooms of one map are all orthogonal, or all have tiles of one shape and size")
        .into())
}

fn check_layer_names(
    layers: &[(LayerPath, Role)],
    options: &MapOptions,
    caller: Caller<'_>,
) -> Result<()> {
    let known = || layers.iter().flat_map(|(path, _)| &path.0).collect::<BTreeSet<_>>();
    let mut problems = Vec::new();
    for (key, names) in [("layers", &options.layers), ("solid_layers", &options.solid_layers)] {
        for (index, name) in names.iter().flatten().enumerate() {
            if !layers.iter().any(|(path, _)| path.is_called(name)) {
                problems.push(Problem::unknown("layer", name, known()).under(index).under(key));
            }
        }
    }
    for (name, &Rect { min, max }) in &options.footprints {
        let is_fraction = |(min, max): (f32, f32)| 0.0 <= min && min < max && max <= 1.0001;
        let Some(index) = options.solid_layers.iter().flatten().position(|solid| solid == name)
        else {
            problems.push(Problem::new(format!("`{name}` has a footprint, but is not solid")));
            continue;
        };
        if ![(min.x, max.x), (min.y, max.y)].into_iter().all(is_fraction) {
            let help = "it is [x, y, width, height] in fractions: [0, 0.75, 1, 0.25] is the bottom quarter";
            let message = format!("the footprint of `{name}` is empty, or not within its object");
            problems.push(Problem::new(message).help(help).under(index).under("solid_layers"));
        }
    }
    Error::check(problems.into_iter().map(caller.blame).collect())
}

/// The cell sizes to try, the finest first.
fn cell_sizes(rooms: &[&RoomFile<'_>], options: &MapOptions) -> Vec<f32> {
    let sides: Vec<f32> = rooms.iter().flat_map(|room| room.content.tile_sides()).collect();
    let shortest = sides.iter().copied().fold(f32::MAX, f32::min);
    match options.cell_size {
        Some(given) => vec![given],
        None if rooms[0].projection.is_staggered() => {
            CELLS_IN_STAGGERED_TILE.map(|cells| (shortest / cells).floor().max(2.0)).into()
        }
        // The largest square that fits a whole number of times into every tile, within reason.
        None => vec![sides.into_iter().fold(0.0, common_divisor).max(shortest / 4.0)],
    }
}

fn common_divisor(mut a: f32, mut b: f32) -> f32 {
    while b > 0.0 {
        (a, b) = (b, a % b);
    }
    a
}

/// The first group stays where it is. The others follow in rows, which make the map about square.
fn lay_out<'r, 'a>(
    groups: &'r [RoomGroup<'a>],
    projection: Projection,
    cell_size: f32,
) -> Vec<Placed<'r, 'a>> {
    // A staggered map's cells are too fine for a room's position among them to matter.
    let snap = |offset| if projection.is_staggered() { offset } else { snapped(offset, cell_size) };
    let place = |group: &'r RoomGroup<'a>| {
        let placed = group.iter().map(|room| Placed {
            room,
            origin: room.at,
            corner: group[0].at + snap(room.at - group[0].at),
            extent: room.content.extent(cell_size),
        });
        let placed: Vec<_> = placed.collect();
        Some((placed.iter().map(Placed::bounds).reduce(union)?, placed))
    };
    let mut groups: Vec<_> = groups.iter().filter_map(place).collect();
    // A whole number of tiles, and an even one, so that `{ tile = [x, y] }` fits every room.
    let period = projection.step() * 2.0;
    let gap = projection.tile_box() * GAP;
    let sizes = || groups.iter().map(|(bounds, _)| bounds.size() + gap);
    let area: f32 = sizes().map(|size| size.x * size.y).sum();
    let width = sizes().map(|size| size.x).fold(area.sqrt() * 1.25, f32::max);
    let width = width.min(MAX_SIDE as f32 * cell_size - period.x);
    let (start, anchor) = (groups[0].0.min, groups[0].1[0].corner);
    let (mut next, mut bottom) = (start, start.y);
    for (index, (bounds, placed)) in groups.iter_mut().enumerate() {
        if next.x > start.x && next.x - start.x + bounds.size().x > width {
            next = Vec2::new(start.x, bottom + gap.y);
        }
        let first = placed[0].corner;
        let wanted = next - bounds.min + first - anchor;
        let periods = Vec2::new((wanted.x / period.x).ceil(), (wanted.y / period.y).ceil());
        let shift = anchor + snap(scaled(periods, period)) - first;
        for room in placed.iter_mut().filter(|_| index > 0) {
            room.origin += shift;
            room.corner += shift;
        }
        next.x = bounds.max.x + shift.x + gap.x;
        bottom = bottom.max(bounds.max.y + shift.y);
    }
    groups.into_iter().flat_map(|(_, placed)| placed).collect()
}

fn blank_grid(rooms: &[Placed<'_, '_>], cell_size: f32) -> Result<Grid> {
    let bounds = rooms.iter().map(Placed::bounds).reduce(union).unwrap_or_default();
    let [width, height] =
        <[f32; 2]>::from(bounds.size() / cell_size).map(|cells| cells.ceil() as u32);
    if width.max(height) > MAX_SIDE {
        let size = format!("the map is {width} x {height} cells of {cell_size} px");
        return Err(Diagnostic::new(format!("{size}, and the limit is {MAX_SIDE} x {MAX_SIDE}"))
            .help("use a larger `cell_size`, or look for a stray room, tile or object")
            .into());
    }
    if f64::from(bounds.min.x.abs().max(bounds.min.y.abs())) > MAX_PIXELS {
        return Err(
            Diagnostic::new(format!("the map starts over {MAX_PIXELS} px from [0, 0]")).into()
        );
    }
    Ok(Grid::new(width, height, cell_size)?.with_origin(bounds.min))
}

/// Makes whatever lies on no room's tiles solid, as the outside of a map is.
fn close_gaps(rooms: &[Placed<'_, '_>], canvas: &mut Canvas) -> Result<()> {
    let grid = canvas.grid();
    let outlines = rooms.iter().map(|room| Shape::rect(room.bounds()));
    let outlines = Vec::from_iter(outlines.map(|it| it.map(|corner| in_cells(grid, corner))));
    let (width, height) = (grid.width() as i32, grid.height() as i32);
    let mut ground = cover(outlines, clip(grid), &mut canvas.budget)?.into_iter().peekable();
    let rule = match rooms {
        [_] => "the space beyond the outermost tiles",
        _ => "the space between the rooms",
    };
    // Its own kind, so that a body which passes through walls still keeps to its room.
    let outside = Tile { name: "outside".into(), ..Tile::WALL };
    let outside = Effect::of_tile(outside, Some(rule.into()));
    let wall = canvas.brush(&outside, "");
    for y in 0..height {
        let mut left = 0;
        while left < width {
            let beyond = Span { y, left: width, right: width };
            let room = ground.next_if(|span| span.y == y).unwrap_or(beyond);
            canvas.paint(&[Span { y, left, right: room.left - 1 }], (0, 0), wall)?;
            left = room.right + 1;
        }
    }
    // Staggered tiles leave notches along a room's edges, unless the next room's tiles fill them.
    for room in rooms.iter().filter(|room| room.room.projection.is_staggered()) {
        let (projection, Rect { min, max }) = (room.room.projection, room.bounds());
        let outline = Shape { corners: projection.drawn_outline(), closed: true };
        let size = projection.tile_box();
        let is_near = |other: &&Placed<'_, '_>| {
            let (before, after) =
                (min - size - other.bounds().max, other.bounds().min - size - max);
            before.x.max(before.y).max(after.x).max(after.y) < 0.0
        };
        canvas.budget.spend(rooms.len() as u64 * Budget::KEPT)?;
        let near: Vec<_> = rooms.iter().filter(is_near).collect();
        for centre in room.surroundings() {
            canvas.budget.spend(near.len() as u64 * Budget::KEPT)?;
            if !near.iter().any(|other| other.has_tile_at(centre)) {
                let tile = outline.clone().map(|point| point + centre - size / 2.0);
                canvas.fill(tile, &outside, "")?;
            }
        }
    }
    Ok(())
}

/// Rooms of one name from different folders or worlds get those in front: `cave/entrance`.
fn room_names(rooms: &[&RoomFile<'_>]) -> Vec<Name> {
    let mut parents: BTreeMap<&Name, BTreeSet<&Name>> = BTreeMap::new();
    for room in rooms {
        parents.entry(&room.name).or_default().insert(&room.parent);
    }
    let name = |room: &&RoomFile<'_>| match parents[&room.name].len() {
        2.. if !room.parent.is_empty() => format!("{}/{}", room.parent, room.name).into(),
        _ => room.name.clone(),
    };
    rooms.iter().map(name).collect()
}

fn nothing_solid(layers: &[(LayerPath, Role)]) -> Diagnostic {
    let names: BTreeSet<String> = layers.iter().map(|(path, _)| format!("`{path}`")).collect();
    let names = if names.is_empty() { "none".into() } else { Vec::from_iter(names).join(", ") };
    let backdrops = backdrop_notes(layers);
    let parallax = if backdrops.is_empty() {
        ""
    } else {
        "set the parallax of a layer of walls to the default, or "
    };
    let diagnostic =
        Diagnostic::new("nothing on this map is solid, so NPCs would walk through its walls");
    backdrops.into_iter().fold(diagnostic, Diagnostic::note)
        .note(format!("its layers: {names}"))
        .note(
            "walls are found by a layer or an IntGrid value named `collision` or `walls`, a true \
             `collides` property, or a tile's collision shapes",
        )
        .help(format!(
            "{parallax}name the layers that hold walls: `solid_layers = [\"...\"]` in [map], or `--solid-layer`; \
             if there are no walls, set `solid_layers = []`",
        ))
}

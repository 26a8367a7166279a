//! Bodies against tiles. A body meets tiles as the square around its circle, so that it stands
//! level up to a ledge. The map's sides are walls, and above and below it is air.

use std::ops::{Range, RangeInclusive};

use super::track::Track;
use super::tuning::{DROP, MAX_ESCAPE, MAX_LADDER_WIDTH, SKIN};
use crate::map::{Cell, Faces, Grid, Terrain, Tile, TileKind};
use crate::math::{Rect, Vec2};

/// A direction in which a body moves.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Axis {
    Across,
    Down,
}

impl Axis {
    /// A point's part along this axis, then its other part.
    pub fn split(self, point: Vec2) -> (f32, f32) {
        if self == Self::Across { (point.x, point.y) } else { (point.y, point.x) }
    }

    pub fn join(self, along: f32, beside: f32) -> Vec2 {
        if self == Self::Across { Vec2::new(along, beside) } else { Vec2::new(beside, along) }
    }

    fn other(self) -> Self {
        if self == Self::Across { Self::Down } else { Self::Across }
    }
}

/// The grid as a body with some terrain meets it.
#[derive(Clone, Copy)]
pub(crate) struct Tiles<'a> {
    pub grid: &'a Grid,
    pub terrain: Terrain,
}

impl Tiles<'_> {
    #[inline]
    pub fn tile(self, cell: Cell) -> Tile {
        let in_the_air = !self.grid.contains(cell) && self.grid.contains(Cell::new(cell.x, 0));
        if in_the_air { Tile::FLOOR } else { self.terrain.tile(self.grid, cell) }
    }

    /// The tile at a body's centre, and the one under its feet if that could be a floor.
    fn around_feet(self, at: Vec2, radius: f32) -> [Tile; 2] {
        let [within, under] =
            [0.0, radius + SKIN].map(|y| self.grid.cell_at(at + Vec2::new(0.0, y)));
        let floor =
            Some(self.tile(under)).filter(|it| under != within && it.kind != TileKind::Floor);
        [self.tile(within), floor.unwrap_or(Tile::FLOOR)]
    }

    /// What multiplies the speed of a body that stands or climbs here.
    pub fn pace(self, at: Vec2, radius: f32) -> f32 {
        self.around_feet(at, radius).iter().map(|tile| tile.pace).product()
    }

    /// What a pixel of walking or climbing costs here. On plain ground it is 1.
    pub(super) fn rate(self, at: Vec2, radius: f32) -> f32 {
        let [within, floor] = self.around_feet(at, radius);
        1.0 / (within.pace * floor.pace) + within.cost.max(floor.cost)
    }

    /// Whether no tile of the map is costly, slow or fast.
    pub(super) fn is_uniform(self) -> bool {
        self.terrain == Terrain::PLAIN
            && self.grid.tiles().0.iter().all(|tile| tile.cost == 0.0 && tile.pace == 1.0)
    }

    /// Whether any tile of the map may stop a body going across one way only.
    pub(super) fn has_side_faces(self) -> bool {
        let mut palette = self.grid.tiles().0.iter();
        palette.any(|tile| matches!(tile.kind, TileKind::OneWay(it) if it.left || it.right))
    }

    /// What the costly tiles along a track add to its cost. It lies within `bounds`.
    pub(super) fn toll(self, track: &Track, Rect { min, max }: Rect) -> f32 {
        let (first, last, mut toll) = (self.grid.cell_at(min), self.grid.cell_at(max), 0.0);
        let is_costly = |y| (first.x..last.x + 1).any(|x| self.tile(Cell::new(x, y)).cost > 0.0);
        // The top of a jump may be in the row above its bounds.
        if !self.is_uniform() && (first.y - 1..last.y + 1).any(is_costly) {
            let cost = |at| self.tile(self.grid.cell_at(at)).cost;
            track.each_step(|from, to| toll += cost(to) * from.distance(to));
        }
        toll
    }

    /// Whether one ladder runs all the way between the feet of two bodies, under the second.
    pub fn is_one_ladder(self, y: f32, at: Vec2, radius: f32) -> bool {
        let [a, b] = [y, at.y].map(|y| self.index(Axis::Down, y + radius + SKIN));
        let x = self.index(Axis::Across, at.x);
        (a.min(b)..a.max(b)).all(|row| self.tile(Cell::new(x, row)).ladder)
    }

    /// The sides of a cell that stop a body.
    #[inline]
    pub fn faces(self, cell: Cell) -> Faces {
        let tile = self.tile(cell);
        let all = tile.is_solid();
        match tile.kind {
            TileKind::OneWay(faces) => faces,
            _ if tile.ladder && !all => Faces { up: self.is_landing(cell), ..Faces::default() },
            _ => Faces { up: all, down: all, left: all, right: all },
        }
    }

    /// Whether a cell of a ladder can be stood on: it is the top, or level with a floor beside it.
    #[cold]
    fn is_landing(self, cell: Cell) -> bool {
        let is_floor = |beside: Cell| {
            let tile = self.tile(beside);
            (tile.is_solid() || matches!(tile.kind, TileKind::OneWay(faces) if faces.up))
                && !self.tile(beside.offset(0, -1)).is_solid()
        };
        let meets_floor = |way: i32| {
            let mut along = (1..=MAX_LADDER_WIDTH).map(|steps| cell.offset(way * steps, 0));
            along.find(|&beside| !self.tile(beside).ladder).is_some_and(is_floor)
        };
        !self.tile(cell.offset(0, -1)).ladder || meets_floor(-1) || meets_floor(1)
    }

    /// A cell that has changed, and the cells of ladders that it may have made or ended as landings.
    pub fn affected_by(self, cell: Cell) -> impl Iterator<Item = Cell> {
        let columns = -MAX_LADDER_WIDTH..=MAX_LADDER_WIDTH;
        let near = columns.flat_map(move |dx| [cell.offset(dx, 0), cell.offset(dx, 1)]);
        near.filter(move |&near| near == cell || self.tile(near).ladder)
    }

    /// Whether a ladder goes up (`way` is -1) or down (1) from a body's feet.
    pub fn ladder_leads(self, at: Vec2, radius: f32, way: f32) -> bool {
        self.tile(self.grid.cell_at(at + Vec2::new(0.0, radius + way * SKIN))).ladder
    }

    /// The first rung that is at least `rise` above a body, or else its ladder's top. `None` if its
    /// ladder leads no higher.
    pub fn rung_above(self, at: Vec2, radius: f32, rise: f32) -> Option<Vec2> {
        let (x, feet) = (self.index(Axis::Across, at.x), at.y + radius - SKIN);
        let rows = (self.index(Axis::Down, feet - rise)..=self.index(Axis::Down, feet)).rev();
        let row = rows.take_while(|&y| self.tile(Cell::new(x, y)).ladder).last()?;
        Some(Vec2::new(at.x, self.line(Axis::Down, row) - radius))
    }

    /// Just far enough down that a one-way floor no longer holds a body, unless a wall is there.
    pub fn through_floor(self, at: Vec2, radius: f32) -> Option<Vec2> {
        Some(at + Vec2::new(0.0, DROP)).filter(|&past| !self.is_in_wall(past, radius))
    }

    /// The solid cells just to the left (`sign` is -1) or right (1) of a body, if all are doors that
    /// can be opened.
    pub fn doors_ahead(self, at: Vec2, radius: f32, sign: f32) -> Option<Vec<Cell>> {
        let x = self.grid.cell_at(at + Vec2::new(sign * (radius + SKIN), 0.0)).x;
        let ahead = self.covered(Axis::Down, at.y, radius).map(|y| Cell::new(x, y));
        let solid: Vec<Cell> = ahead.filter(|&cell| self.tile(cell).is_solid()).collect();
        let all_open = !solid.is_empty() && solid.iter().all(|&cell| self.tile(cell).is_openable());
        all_open.then_some(solid)
    }

    /// Where the grid line before a column or a row lies.
    #[inline]
    pub fn line(self, axis: Axis, index: i32) -> f32 {
        self.origin(axis) + index as f32 * self.grid.cell_size()
    }

    #[inline]
    fn origin(self, axis: Axis) -> f32 {
        axis.split(self.grid.bounds().min).0
    }

    /// The columns or rows that a body reaches into, up to one beyond the grid.
    #[inline]
    pub fn covered(self, axis: Axis, centre: f32, radius: f32) -> RangeInclusive<i32> {
        let half = (radius - SKIN).max(0.0);
        self.index(axis, centre - half)..=self.index(axis, centre + half)
    }

    /// Where a body's centre gets to along `axis`, if it tries to move by `distance`.
    #[inline(always)]
    pub fn sweep(self, at: Vec2, radius: f32, axis: Axis, distance: f32) -> f32 {
        let (along, beside) = axis.split(at);
        let covered = || {
            let (first, last) = self.covered(axis.other(), beside, radius).into_inner();
            first..last + 1
        };
        self.sweep_beside(along, covered, radius, axis, distance)
    }

    /// The same for a body that reaches into the rows or columns `beside` its way.
    #[inline(always)]
    pub(super) fn sweep_beside(
        self,
        along: f32,
        beside: impl FnOnce() -> Range<i32>,
        radius: f32,
        axis: Axis,
        distance: f32,
    ) -> f32 {
        let (first, last) = self.front(axis, along, radius, distance);
        let stop = (first != last)
            .then(|| self.first_face(beside(), radius, axis, distance, (first, last)));
        stop.flatten().unwrap_or(along + distance)
    }

    /// Where a body is stopped whose front goes from one column or row to another.
    #[inline]
    fn first_face(
        self,
        beside: Range<i32>,
        radius: f32,
        axis: Axis,
        distance: f32,
        (mut index, last): (i32, i32),
    ) -> Option<f32> {
        let (sign, step) = if distance > 0.0 { (1.0, 1) } else { (-1.0, -1) };
        while (last - index) * step > 0 {
            index += step;
            let stops = beside.clone().any(|other| match axis {
                Axis::Across if step > 0 => self.faces(Cell::new(index, other)).left,
                Axis::Across => self.faces(Cell::new(index, other)).right,
                Axis::Down if step > 0 => self.faces(Cell::new(other, index)).up,
                Axis::Down => self.faces(Cell::new(other, index)).down,
            });
            if stops {
                return Some(self.line(axis, index + i32::from(step < 0)) - sign * radius);
            }
        }
        None
    }

    /// The columns or rows that hold a body's front before and after it moves by `distance`.
    #[inline(always)]
    pub(super) fn front(self, axis: Axis, along: f32, radius: f32, distance: f32) -> (i32, i32) {
        let sign = if distance > 0.0 { 1.0 } else { -1.0 };
        let front = along + sign * radius;
        (self.index(axis, front - sign * SKIN), self.index(axis, front + distance))
    }

    /// Where a body would stand if it fell straight down.
    pub fn ground_under(self, at: Vec2, radius: f32) -> Option<Vec2> {
        let depth = (self.grid.bounds().max.y - at.y).max(SKIN);
        let ground = Vec2::new(at.x, self.sweep(at, radius, Axis::Down, depth));
        self.support(ground, radius).map(|_| ground)
    }

    /// The cell that a body stands on: of those under it, the nearest to its middle.
    pub fn support(self, at: Vec2, radius: f32) -> Option<Cell> {
        let row = self.index(Axis::Down, at.y + radius + SKIN);
        if self.line(Axis::Down, row) < at.y + radius - SKIN {
            return None;
        }
        let middle = self.index(Axis::Across, at.x);
        let under = self.covered(Axis::Across, at.x, radius).map(|x| Cell::new(x, row));
        let firm = under.filter(|&cell| self.grid.contains(cell) && self.faces(cell).up);
        firm.min_by_key(|cell| (cell.x - middle).abs())
    }

    pub fn is_in_wall(self, at: Vec2, radius: f32) -> bool {
        let columns = self.covered(Axis::Across, at.x, radius);
        let mut rows = self.covered(Axis::Down, at.y, radius);
        rows.any(|y| columns.clone().any(|x| self.tile(Cell::new(x, y)).is_solid()))
    }

    /// The nearest place outside the walls, unless the body is buried too deep.
    pub fn out_of_walls(self, at: Vec2, radius: f32) -> Option<Vec2> {
        let bounds = self.grid.bounds();
        let at = Vec2::new(at.x.max(bounds.min.x).min(bounds.max.x), at.y);
        if !self.is_in_wall(at, radius) {
            return Some(at);
        }
        // The nearest free place has each of its parts unchanged, or against a grid line.
        let stops = |axis: Axis, reach: i32| {
            let from = axis.split(at).0;
            let against = move |side: f32| {
                let edge = self.index(axis, from + side);
                (edge - reach..=edge + reach + 1).map(move |index| self.line(axis, index) - side)
            };
            against(radius).chain(against(-radius)).chain([from])
        };
        let mut reaches = (0..=MAX_ESCAPE.ilog2()).map(|doublings| 1 << doublings);
        reaches.find_map(|reach| {
            let mut places: Vec<Vec2> = stops(Axis::Down, reach)
                .flat_map(|y| stops(Axis::Across, reach).map(move |x| Vec2::new(x, y)))
                // Out through the bottom of the map is no escape.
                .filter(|place| place.y < bounds.max.y)
                .filter(|place| place.distance(at) <= reach as f32 * self.grid.cell_size())
                .collect();
            places.sort_by(|a, b| {
                a.distance(at).total_cmp(&b.distance(at)).then(a.y.total_cmp(&b.y))
            });
            places.into_iter().find(|&place| !self.is_in_wall(place, radius))
        })
    }

    /// The column or row that holds a coordinate, or the one just outside the grid.
    #[inline]
    pub(super) fn index(self, axis: Axis, coordinate: f32) -> i32 {
        let count = if axis == Axis::Across { self.grid.width() } else { self.grid.height() };
        let cells = (coordinate - self.origin(axis)) / self.grid.cell_size();
        if cells < 0.0 { -1 } else { (cells as i32).min(count as i32) }
    }
}

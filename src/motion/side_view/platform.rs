//! Where platforms end. Each is measured once, for all who land on it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::map::{Cell, Terrain};
use crate::math::Vec2;
use crate::nav::platforms::{Axis, SKIN, Tiles};

/// A run of cells that can be stood on, with room above them.
#[derive(Clone, Debug)]
struct Platform {
    first: i32,
    last: i32,
    /// Faces along it that stop a body going one way only: a grid line, and whether that way is
    /// to the right.
    one_ways: Vec<(i32, bool)>,
    has_paces: bool,
}

impl Platform {
    /// The platform that holds `cell`, for a body so many cells tall.
    fn measure(tiles: Tiles<'_>, cell: Cell, height: i32) -> Self {
        let above = |x: i32| (cell.y - height..cell.y).map(move |y| Cell::new(x, y));
        let walkable = |&x: &i32| {
            tiles.faces(Cell::new(x, cell.y)).up
                && !above(x).any(|cell| tiles.tile(cell).is_solid())
        };
        let first = (0..cell.x).rev().take_while(walkable).last().unwrap_or(cell.x);
        let last =
            (cell.x + 1..tiles.grid.width() as i32).take_while(walkable).last().unwrap_or(cell.x);
        let mut one_ways = Vec::new();
        for x in first..=last {
            one_ways.extend(above(x).any(|cell| tiles.faces(cell).left).then_some((x, true)));
            one_ways.extend(above(x).any(|cell| tiles.faces(cell).right).then_some((x + 1, false)));
        }
        let mut cells = (first..=last).flat_map(|x| above(x).chain([Cell::new(x, cell.y)]));
        Self { first, last, one_ways, has_paces: cells.any(|it| tiles.tile(it).pace != 1.0) }
    }

    fn walk_range(&self, tiles: Tiles<'_>, x: f32, radius: f32) -> WalkRange {
        let line = |index| tiles.line(Axis::Across, index);
        let (mut left, mut right) = (line(self.first) + radius, line(self.last + 1) - radius);
        for &(index, stops_rightwards) in &self.one_ways {
            if stops_rightwards && line(index) - radius >= x - SKIN {
                right = right.min(line(index) - radius);
            } else if !stops_rightwards && line(index) + radius <= x + SKIN {
                left = left.max(line(index) + radius);
            }
        }
        if left > right {
            left = x;
            right = x;
        }
        WalkRange { left, right, has_one_way: !self.one_ways.is_empty(), has_paces: self.has_paces }
    }
}

/// The stretch of a platform that a body's centre can walk.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct WalkRange {
    pub left: f32,
    pub right: f32,
    /// A one-way face may close behind the body, so the ends are asked for again at each turn.
    pub has_one_way: bool,
    /// Some of it is slow or fast ground.
    pub has_paces: bool,
}

impl WalkRange {
    pub fn holds(self, x: f32) -> bool {
        (self.left..=self.right).contains(&x)
    }

    /// Whether a body at `x` might walk to somewhere between two xs.
    pub fn may_reach(self, x: f32, left: f32, right: f32) -> bool {
        self.has_one_way || (self.left.min(x) <= right && left <= self.right.max(x))
    }

    /// The nearest to `to` that a body at `from` may go. One that hangs over an end may come in.
    pub fn limit(self, from: f32, to: f32) -> f32 {
        to.max(self.left.min(from)).min(self.right.max(from))
    }
}

/// A cache of the platforms that bodies have stood on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Platforms {
    /// By row, by the bodies' height in cells and their terrain, and by last column.
    known: BTreeMap<(i32, (i32, Terrain), i32), Platform>,
    tallest: i32,
}

impl Platforms {
    /// How far a body that stands on `cell` can walk.
    pub fn walk_range(&mut self, tiles: Tiles<'_>, cell: Cell, at: Vec2, radius: f32) -> WalkRange {
        let height = cell.y - tiles.covered(Axis::Down, at.y, radius).start();
        let sort = (height, tiles.terrain);
        let known = self.known.range((cell.y, sort, cell.x)..=(cell.y, sort, i32::MAX)).next();
        if let Some((_, platform)) = known.filter(|(_, platform)| platform.first <= cell.x) {
            return platform.walk_range(tiles, at.x, radius);
        }
        let platform = Platform::measure(tiles, cell, height);
        self.tallest = self.tallest.max(height);
        self.known
            .entry((cell.y, sort, platform.last))
            .or_insert(platform)
            .walk_range(tiles, at.x, radius)
    }

    /// Drops the platforms that a tile may be part of, an end of, or in the way on.
    pub fn forget(&mut self, cell: Cell) {
        let first = (0, Terrain::PLAIN);
        let rows = (cell.y, first, 0)..(cell.y + self.tallest + 1, first, 0);
        let touches =
            |platform: &Platform| (platform.first - 1..=platform.last + 1).contains(&cell.x);
        self.known.extract_if(rows, |_, platform| touches(platform)).for_each(drop);
    }
}

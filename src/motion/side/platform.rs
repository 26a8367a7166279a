//! Where platforms end. Each is surveyed once, for all who land on it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::terrain::{Axis, Terrain};
use super::tuning::SKIN;
use crate::map::Cell;
use crate::math::Vec2;

/// A run of cells that can be stood on, with room above them.
#[derive(Clone, Debug)]
struct Platform {
    first: i32,
    last: i32,
    /// Faces along it that stop a body going one way only: a grid line, and whether that way is
    /// to the right.
    gates: Vec<(i32, bool)>,
}

impl Platform {
    /// The platform that holds `cell`, for a body so many cells tall.
    fn survey(terrain: Terrain<'_>, cell: Cell, height: i32) -> Self {
        let above = |x: i32| (cell.y - height..cell.y).map(move |y| Cell::new(x, y));
        let walkable = |&x: &i32| {
            terrain.faces(Cell::new(x, cell.y)).up
                && !above(x).any(|cell| terrain.tile(cell).is_solid())
        };
        let first = (0..cell.x).rev().take_while(walkable).last().unwrap_or(cell.x);
        let last =
            (cell.x + 1..terrain.0.width() as i32).take_while(walkable).last().unwrap_or(cell.x);
        let mut gates = Vec::new();
        for x in first..=last {
            gates.extend(above(x).any(|cell| terrain.faces(cell).left).then_some((x, true)));
            gates.extend(above(x).any(|cell| terrain.faces(cell).right).then_some((x + 1, false)));
        }
        Self { first, last, gates }
    }

    fn beat(&self, terrain: Terrain<'_>, x: f32, radius: f32) -> Beat {
        let line = |index| terrain.line(Axis::Across, index);
        let (mut left, mut right) = (line(self.first) + radius, line(self.last + 1) - radius);
        for &(index, stops_rightwards) in &self.gates {
            if stops_rightwards && line(index) - radius >= x - SKIN {
                right = right.min(line(index) - radius);
            } else if !stops_rightwards && line(index) + radius <= x + SKIN {
                left = left.max(line(index) + radius);
            }
        }
        if left > right {
            (left, right) = (x, x);
        }
        Beat { left, right, gated: !self.gates.is_empty() }
    }
}

/// The stretch of a platform that a body's centre can walk.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Beat {
    pub left: f32,
    pub right: f32,
    /// A one-way face may close behind the body, so the ends are asked for again at each turn.
    pub gated: bool,
}

impl Beat {
    /// The nearest to `to` that a body at `from` may go. One that hangs over an end may come in.
    pub fn limit(self, from: f32, to: f32) -> f32 {
        to.max(self.left.min(from)).min(self.right.max(from))
    }
}

/// A cache of the platforms that bodies have stood on.
#[derive(Clone, Debug, Default)]
pub(super) struct Platforms {
    /// By row, by the height of the bodies in cells, and by last column.
    known: BTreeMap<(i32, i32, i32), Platform>,
    tallest: i32,
}

impl Platforms {
    /// The beat of a body that stands on `cell`.
    pub fn beat(&mut self, terrain: Terrain<'_>, cell: Cell, at: Vec2, radius: f32) -> Beat {
        let height = cell.y - terrain.covered(Axis::Down, at.y, radius).start();
        let known = self.known.range((cell.y, height, cell.x)..=(cell.y, height, i32::MAX)).next();
        if let Some((_, platform)) = known.filter(|(_, platform)| platform.first <= cell.x) {
            return platform.beat(terrain, at.x, radius);
        }
        let platform = Platform::survey(terrain, cell, height);
        self.tallest = self.tallest.max(height);
        self.known
            .entry((cell.y, height, platform.last))
            .or_insert(platform)
            .beat(terrain, at.x, radius)
    }

    /// Drops the platforms that a tile may be part of, an end of, or in the way on.
    pub fn forget(&mut self, cell: Cell) {
        let rows = (cell.y, 0, 0)..(cell.y + self.tallest + 1, 0, 0);
        let touches =
            |platform: &Platform| (platform.first - 1..=platform.last + 1).contains(&cell.x);
        self.known.extract_if(rows, |_, platform| touches(platform)).for_each(drop);
    }
}

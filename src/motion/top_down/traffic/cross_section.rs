//! Finding the narrow places on a walker's way.

use serde::{Deserialize, Serialize};

use crate::map::{Cell, TileKind};
use crate::math::Vec2;
use crate::motion::tuning::{LANE_CLAIM, LANE_WIDTH};
use crate::nav::NavGrid;

/// The least part of a walker's direction that must lead through a cross-section for it to count.
const SHALLOWEST: f32 = 0.2;

/// A line of free cells from wall to wall, as crossed in one direction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct CrossSection {
    /// Its topmost or leftmost cell.
    first: Cell,
    cells: i32,
    /// It is crossed along the x axis, and towards smaller coordinates.
    upright: bool,
    pub backwards: bool,
}

impl CrossSection {
    /// The cross-section of at most `widest` cells that a body going `way` crosses at `cell`.
    fn at(nav: &NavGrid, cell: Cell, way: Vec2, widest: i32) -> Option<Self> {
        let clearance = i32::from(nav.clearance(cell));
        if 2 * clearance >= widest || nav.grid().tile(cell).kind == TileKind::Wall {
            return None;
        }
        let run = |dx: i32, dy: i32, most: i32| {
            let is_solid =
                |&count: &i32| nav.grid().tile(cell.offset(dx * count, dy * count)).is_solid();
            (clearance + 1..most + 1).find(is_solid).map(|count| count - 1)
        };
        [(way.x, true), (way.y, false)].into_iter().find_map(|(part, upright)| {
            let (dx, dy) = (i32::from(!upright), i32::from(upright));
            let before = run(-dx, -dy, if part.abs() > SHALLOWEST { widest } else { 0 })?;
            let cells = before + 1 + run(dx, dy, widest - before)?;
            Some(Self {
                first: cell.offset(-dx * before, -dy * before),
                cells,
                upright,
                backwards: part < 0.0,
            })
        })
    }

    /// The same for both directions, and different for every other cross-section.
    pub fn key(self) -> u32 {
        (self.first.y as u32) << 16 | (self.first.x as u32) << 1 | u32::from(self.upright)
    }

    /// The unit vector through it.
    pub fn way(self) -> Vec2 {
        let sign = if self.backwards { -1.0 } else { 1.0 };
        if self.upright { Vec2::new(sign, 0.0) } else { Vec2::new(0.0, sign) }
    }

    pub fn width(self, nav: &NavGrid) -> f32 {
        self.cells as f32 * nav.grid().cell_size()
    }

    pub fn middle(self, nav: &NavGrid) -> Vec2 {
        let across = if self.upright { Vec2::new(0.0, 0.5) } else { Vec2::new(0.5, 0.0) };
        nav.grid().centre(self.first) + across * (self.width(nav) - nav.grid().cell_size())
    }

    /// How far `at` is from its nearest cell.
    pub fn distance(self, nav: &NavGrid, at: Vec2) -> f32 {
        let (offset, way) = (at - self.middle(nav), self.way());
        let beyond = |part: f32, extent: f32| (part.abs() - 0.5 * extent).max(0.0);
        Vec2::new(
            beyond(offset.dot(way), nav.grid().cell_size()),
            beyond(offset.cross(way), self.width(nav)),
        )
        .length()
    }
}

/// Visits the cross-sections of the stretch that starts within `approach` of a walker. A stretch
/// ends where there is as much open ground again, which is room to wait in.
pub(crate) fn each_ahead(
    nav: &NavGrid,
    legs: impl Iterator<Item = (Vec2, Vec2)>,
    radius: f32,
    approach: f32,
    mut visit: impl FnMut(CrossSection),
) {
    let grid = nav.grid();
    let (spacing, widest) =
        (0.9 * grid.cell_size(), (LANE_WIDTH * radius / grid.cell_size()) as i32);
    let (mut start, mut along, mut limit, mut last) = (0.0, 0.0, approach, None);
    for (a, b) in legs.filter(|_| widest > 0) {
        let length = a.distance(b);
        let way = (b - a) / length.max(1e-6);
        while along <= start + length {
            if along > limit {
                return;
            }
            let cell = grid.cell_at(a + way * (along - start));
            if last.replace(cell) != Some(cell)
                && let Some(section) = CrossSection::at(nav, cell, way, widest)
            {
                visit(section);
                limit = (along + approach).min(LANE_CLAIM * radius);
            }
            along += spacing;
        }
        start += length;
    }
}

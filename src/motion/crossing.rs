//! Finding the narrow places on a walker's way.

use serde::{Deserialize, Serialize};

use super::tuning::{LANE_CLAIM, LANE_WIDTH};
use crate::map::{Cell, TileKind};
use crate::math::Vec2;
use crate::nav::{CrossSection, Ground, NavGrid};

/// The least part of a walker's direction that must lead through a cross-section for it to count.
const SHALLOWEST: f32 = 0.2;

/// A row or a column that is a [`CrossSection`], as crossed in one direction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Crossing {
    /// Its topmost or leftmost cell.
    first: Cell,
    cells: i32,
    /// It is crossed along the x axis, and towards smaller coordinates.
    upright: bool,
    pub backwards: bool,
}

impl Crossing {
    /// The cross-section of at most `widest` cells that a body going `way` crosses at `cell`.
    #[inline]
    fn at(ground: Ground<'_>, cell: Cell, way: Vec2, widest: i32) -> Option<Self> {
        let narrowest = ground.open_run(cell, true).min(ground.open_run(cell, false));
        let is_wall = || ground.is_solid(cell) && ground.tile(cell).kind == TileKind::Wall;
        if narrowest as i32 > widest || is_wall() {
            return None;
        }
        [(way.x, true), (way.y, false)].into_iter().find_map(|(part, upright)| {
            let step =
                (part.abs() > SHALLOWEST).then_some((i32::from(!upright), i32::from(upright)))?;
            let section = CrossSection::through(ground, cell, step, widest)?;
            let (first, cells) = (section.cell(0), section.width() as i32);
            Some(Self { first, cells, upright, backwards: part < 0.0 })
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
    ground: Ground<'_>,
    legs: impl Iterator<Item = (Vec2, Vec2)>,
    radius: f32,
    approach: f32,
    mut visit: impl FnMut(Crossing),
) {
    let grid = ground.grid();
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
                && let Some(section) = Crossing::at(ground, cell, way, widest)
            {
                visit(section);
                limit = (along + approach).min(LANE_CLAIM * radius);
            }
            along += spacing;
        }
        start += length;
    }
}

//! How a map's tiles are arranged, and where its positions are drawn.

use super::grid::{Cell, Grid};
use crate::math::{Rect, Vec2};

/// Converts between a map's own positions, its tiles, and the pixels at which Tiled draws it.
///
/// An isometric map's positions lie on its ground plane, where a tile is a square of the tile's
/// height. On any other map they are already the screen's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    /// The box around one tile on the screen.
    drawn: Vec2,
    layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Layout {
    Orthogonal,
    /// `left` is the screen's x of the position [0, 0].
    Isometric {
        left: f32,
    },
    Staggered(Stagger),
}

/// Every other row or column is shifted by half a tile. The tiles are hexagons or diamonds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stagger {
    /// Whether columns are shifted down, and not rows to the right.
    pub columns: bool,
    /// Whether the even ones are shifted, and not the odd.
    pub even: bool,
    /// The length of a hexagon's straight sides in pixels, and 0 for a diamond.
    pub side: f32,
}

impl Stagger {
    /// Swaps the axes if need be, so that the same sums serve rows and columns.
    fn as_rows(self, point: Vec2) -> Vec2 {
        if self.columns { Vec2::new(point.y, point.x) } else { point }
    }

    fn is_shifted(self, line: i32) -> bool {
        (line & 1 == 0) == self.even
    }
}

impl Projection {
    pub(super) fn orthogonal(tile: Vec2) -> Self {
        Self { drawn: tile, layout: Layout::Orthogonal }
    }

    pub(super) fn isometric(tile: Vec2, rows: u32) -> Self {
        Self { drawn: tile, layout: Layout::Isometric { left: rows as f32 * tile.x / 2.0 } }
    }

    /// As in Tiled, a tile loses a pixel where it cannot be halved.
    pub(super) fn staggered(tile: Vec2, stagger: Stagger) -> Self {
        let (Vec2 { x, y }, side) = (stagger.as_rows(tile), stagger.side);
        let even = Vec2::new(x - x % 2.0, y - (y - side) % 2.0);
        Self { drawn: stagger.as_rows(even), layout: Layout::Staggered(stagger) }
    }

    /// Tiled's word for it: `orthogonal`, `isometric`, `staggered` or `hexagonal`.
    pub fn orientation(&self) -> &'static str {
        match self.layout {
            Layout::Orthogonal => "orthogonal",
            Layout::Isometric { .. } => "isometric",
            Layout::Staggered(Stagger { side: 0.0, .. }) => "staggered",
            Layout::Staggered(_) => "hexagonal",
        }
    }

    /// The pixel at which a position is drawn, from the top left corner of Tiled's picture.
    pub fn to_screen(&self, position: Vec2) -> Vec2 {
        self.vector_to_screen(position) + self.screen_origin()
    }

    /// The position that is drawn at a pixel.
    pub fn to_map(&self, pixel: Vec2) -> Vec2 {
        self.vector_to_map(pixel - self.screen_origin())
    }

    /// A velocity, a direction or an offset, as it appears on the screen.
    pub fn vector_to_screen(&self, vector: Vec2) -> Vec2 {
        let Layout::Isometric { .. } = self.layout else { return vector };
        Vec2::new((vector.x - vector.y) * self.drawn.x / self.drawn.y, vector.x + vector.y) / 2.0
    }

    /// What a vector on the screen, such as a stick's direction, is on the map.
    pub fn vector_to_map(&self, vector: Vec2) -> Vec2 {
        let Layout::Isometric { .. } = self.layout else { return vector };
        let across = vector.x * self.drawn.y / self.drawn.x;
        Vec2::new(vector.y + across, vector.y - across)
    }

    /// The position of the middle of a tile, by its column and row.
    pub fn tile_centre(&self, [x, y]: [i32; 2]) -> Vec2 {
        let (step, size) = (self.step(), self.tile_box());
        match self.layout {
            Layout::Staggered(_) => {
                Vec2::new(x as f32 * step.x, y as f32 * step.y) + self.shift([x, y]) + size / 2.0
            }
            _ => Vec2::new((x as f32 + 0.5) * step.x, (y as f32 + 0.5) * step.y),
        }
    }

    /// The column and row of the tile that holds a position.
    pub fn tile_at(&self, position: Vec2) -> [i32; 2] {
        let step = self.step();
        let Layout::Staggered(stagger) = self.layout else {
            return [position.x / step.x, position.y / step.y].map(|tiles| tiles.floor() as i32);
        };
        let (at, step) = (stagger.as_rows(position), stagger.as_rows(step));
        let along = |row: i32| at.x / step.x - if stagger.is_shifted(row) { 0.5 } else { 0.0 };
        let lower = (at.y / step.y).floor() as i32;
        // Beside a tile's pointed top lie the bottoms of the row before.
        let off_middle = (along(lower) - along(lower).floor() - 0.5).abs() * 2.0;
        let is_above = at.y - lower as f32 * step.y < off_middle * (step.y - stagger.side);
        let row = lower.saturating_sub(is_above.into());
        let column = along(row).floor() as i32;
        if stagger.columns { [row, column] } else { [column, row] }
    }

    /// From one column to the next and one row to the next, in the map's own pixels.
    pub(crate) fn step(&self) -> Vec2 {
        let Layout::Staggered(stagger) = self.layout else { return self.tile_box() };
        let size = stagger.as_rows(self.drawn);
        stagger.as_rows(Vec2::new(size.x, (size.y + stagger.side) / 2.0))
    }

    /// The tile that holds a position. A hexagon or a diamond gives a rectangle of the same area.
    pub(crate) fn tile_rect(&self, position: Vec2) -> Rect {
        let (tile, step) = (self.tile_at(position), self.step());
        let min = match self.layout {
            Layout::Staggered(_) => self.tile_centre(tile) - step / 2.0,
            _ => Vec2::new(tile[0] as f32 * step.x, tile[1] as f32 * step.y),
        };
        Rect { min, max: min + step }
    }

    /// The cells that the hexagon or diamond at a position reaches into. `None` on other maps.
    pub(crate) fn staggered_cells(&self, grid: &Grid, position: Vec2) -> Option<Vec<Cell>> {
        /// Of a cell's side. A cell that the tile only touches stays out, whatever the rounding.
        const REACH: f32 = 31.0 / 64.0;
        let Layout::Staggered(stagger) = self.layout else { return None };
        let (centre, reach) = (self.tile_centre(self.tile_at(position)), REACH * grid.cell_size());
        let half = stagger.as_rows(self.drawn) / 2.0;
        let overlaps = |cell: &Cell| {
            let away = stagger.as_rows(grid.centre(*cell) - centre);
            let [x, y] = [away.x, away.y].map(|far| (far.abs() - reach).max(0.0));
            x < half.x && y < half.y - (half.y - stagger.side / 2.0) * x / half.x
        };
        let [min, max] = [-0.5, 0.5].map(|side| grid.cell_at(centre + self.drawn * side));
        let columns = min.x.max(0)..=max.x.min(grid.width() as i32 - 1);
        let rows = min.y.max(0)..=max.y.min(grid.height() as i32 - 1);
        let around = rows.flat_map(|y| columns.clone().map(move |x| Cell::new(x, y)));
        Some(around.filter(overlaps).collect())
    }

    pub(super) fn is_orthogonal(&self) -> bool {
        self.layout == Layout::Orthogonal
    }

    pub(super) fn is_isometric(&self) -> bool {
        matches!(self.layout, Layout::Isometric { .. })
    }

    pub(super) fn is_staggered(&self) -> bool {
        matches!(self.layout, Layout::Staggered(_))
    }

    /// Whether rooms of both can be drawn as one map.
    pub(super) fn agrees_with(&self, other: &Self) -> bool {
        match (self.layout, other.layout) {
            (Layout::Orthogonal, Layout::Orthogonal) => true,
            (Layout::Isometric { .. }, Layout::Isometric { .. }) => self.drawn == other.drawn,
            _ => self == other,
        }
    }

    /// The box around one tile on the screen.
    pub(super) fn drawn_size(&self) -> Vec2 {
        self.drawn
    }

    /// The box around one tile on the map.
    pub(super) fn tile_box(&self) -> Vec2 {
        if self.is_isometric() { Vec2::new(self.drawn.y, self.drawn.y) } else { self.drawn }
    }

    /// How far a tile's box is moved from where its column and row alone would put it.
    pub(super) fn shift(&self, [x, y]: [i32; 2]) -> Vec2 {
        match self.layout {
            Layout::Staggered(stagger)
                if stagger.is_shifted(if stagger.columns { x } else { y }) =>
            {
                stagger.as_rows(Vec2::new(stagger.as_rows(self.drawn).x / 2.0, 0.0))
            }
            _ => Vec2::ZERO,
        }
    }

    /// A tile's corners on the screen, from the top left of its box.
    pub(super) fn drawn_outline(&self) -> Vec<Vec2> {
        let stagger = match self.layout {
            Layout::Orthogonal => {
                let Vec2 { x, y } = self.drawn;
                return vec![Vec2::ZERO, Vec2::new(x, 0.0), self.drawn, Vec2::new(0.0, y)];
            }
            Layout::Isometric { .. } => Stagger { columns: false, even: false, side: 0.0 },
            Layout::Staggered(stagger) => stagger,
        };
        let Vec2 { x, y } = stagger.as_rows(self.drawn);
        let (high, low) = ((y - stagger.side) / 2.0, (y + stagger.side) / 2.0);
        let corners = [[x / 2.0, 0.0], [x, high], [x, low], [x / 2.0, y], [0.0, low], [0.0, high]];
        let mut corners = Vec::from(corners.map(|corner| stagger.as_rows(corner.into())));
        corners.dedup();
        corners
    }

    /// A pixel of a tile's box on the screen, as a position in its box on the map.
    pub(super) fn within_tile(&self, pixel: Vec2) -> Vec2 {
        let top = if self.is_isometric() { self.drawn.x / 2.0 } else { 0.0 };
        self.vector_to_map(pixel - Vec2::new(top, 0.0))
    }

    fn screen_origin(&self) -> Vec2 {
        let Layout::Isometric { left } = self.layout else { return Vec2::ZERO };
        Vec2::new(left, 0.0)
    }
}

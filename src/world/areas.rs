//! An area's bounds and cells, and somewhere in it at random to walk to.

use super::{Actor, World};
use crate::map::{Area, Cell, TileKind};
use crate::math::{Rect, Vec2};
use crate::nav::{Agent, Search};

/// Random points tried before a body concludes that little of an area is within its reach.
const DARTS: usize = 12;

/// How far such a body then looks for ground, in cells on foot.
const LOCAL_SEARCH: f64 = 48.0;

impl World {
    /// The smallest rectangle of the map that holds an area.
    pub(super) fn bounds_of(&self, area: &Area) -> Rect {
        let grid = self.nav.grid();
        let Rect { min, max } = match area {
            Area::Rect(rect) => *rect,
            Area::Cells(cells) => {
                let rects = cells.iter().map(|cell| grid.rect(*cell));
                let union = |a: Rect, b: Rect| Rect {
                    min: Vec2::new(a.min.x.min(b.min.x), a.min.y.min(b.min.y)),
                    max: Vec2::new(a.max.x.max(b.max.x), a.max.y.max(b.max.y)),
                };
                rects.reduce(union).unwrap_or_default()
            }
        };
        Rect { min: grid.bounds().nearest(min), max: grid.bounds().nearest(max) }
    }

    /// The cells whose centres lie in an area.
    pub(super) fn cells_in<'a>(&'a self, area: &'a Area) -> impl Iterator<Item = Cell> + 'a {
        let (grid, bounds) = (self.nav.grid(), self.bounds_of(area));
        let (first, last) = (grid.cell_at(bounds.min), grid.cell_at(bounds.max));
        (first.y..=last.y)
            .flat_map(move |y| (first.x..=last.x).map(move |x| Cell::new(x, y)))
            .filter(|cell| grid.contains(*cell) && area.contains(grid, grid.centre(*cell)))
    }

    /// Whether a body could walk to any part of an area, if doors were open.
    pub fn has_ground(&self, area: &Area) -> bool {
        let (grid, Rect { min, max }) = (self.nav.grid(), self.bounds_of(area));
        let walkable = |cell: Cell| {
            let tile = grid.tile(cell);
            (!tile.is_solid() || tile.kind == TileKind::ClosedDoor) && !tile.end_only
        };
        // In a side view, an area may be drawn on the floor under a body's feet.
        let stands = |cell: Cell| {
            walkable(cell) || (self.gravity.is_some() && walkable(Cell::new(cell.x, cell.y - 1)))
        };
        if let Area::Cells(cells) = area {
            return cells.iter().copied().any(stands);
        }
        let (first, last) = (grid.cell_at(min), grid.cell_at(max));
        let overlaps =
            |cell: &Cell| grid.rect(*cell).min.x < max.x && grid.rect(*cell).min.y < max.y;
        let cells =
            (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| Cell::new(x, y)));
        min.x < max.x && min.y < max.y && cells.filter(overlaps).any(stands)
    }

    /// What the pathfinder needs to know of an actor.
    pub fn agent(&self, actor: Actor) -> Agent {
        actor.slot.map_or_else(Agent::default, |slot| {
            let build = self.motion.definition(slot);
            let size = Agent::of(build.radius, self.nav.grid().cell_size());
            Agent { opens_doors: build.opens_doors, ..size }
        })
    }

    /// A random point of an area where an actor fits, and to which it can walk.
    pub fn random_place(&mut self, actor: Actor, area: &Area) -> Option<Vec2> {
        let (at, radius, agent) = (self.position(actor), self.radius(actor), self.agent(actor));
        if self.gravity.is_some() {
            let (left, right) = self.motion.platform_ends(actor.slot?, &self.nav)?;
            let bounds = self.bounds_of(area);
            let (from, to) = (left.x.max(bounds.min.x), right.x.min(bounds.max.x));
            let along = self.roll(actor, |dice, stream| dice.fraction(stream)) as f32;
            return (from <= to).then(|| Vec2::new(from + (to - from) * along, left.y));
        }
        let here = self.nav.grid().cell_at(at);
        let usable = |world: &Self, point| {
            let grid = world.nav.grid();
            !grid.tile(grid.cell_at(point)).end_only && grid.wall_in_circle(point, radius).is_none()
        };
        for _ in 0..DARTS {
            let word = self.roll(actor, |dice, stream| dice.word(stream));
            let rect = match area {
                Area::Rect(_) => self.bounds_of(area),
                Area::Cells(cells) => self
                    .nav
                    .grid()
                    .rect(cells[(((word >> 40) * cells.len() as u64) >> 24) as usize]),
            };
            let part = |shift: u32| (word >> shift & 0xF_FFFF) as f32 / (1 << 20) as f32;
            let point = rect.min + Vec2::new(rect.size().x * part(0), rect.size().y * part(20));
            let cell = self.nav.grid().cell_at(point);
            if usable(self, point) && self.nav.connected(here, cell, agent) {
                return Some(point);
            }
        }
        let fill =
            self.nav.flood_fill(here, Some(LOCAL_SEARCH), &Search { agent, ..Search::default() });
        let points: Vec<Vec2> = fill
            .iter()
            .map(|(cell, _)| self.nav.waypoint(cell, agent))
            .filter(|point| area.contains(self.nav.grid(), *point) && usable(self, *point))
            .collect();
        let last = points.len().checked_sub(1)? as u64;
        Some(points[self.roll(actor, |dice, stream| dice.up_to(stream, last)) as usize])
    }
}

//! Finding, from the map alone, where a route is narrow or shut.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::tuning::{NARROW, STAND_OFF, WALL_LENGTH, WIDEST_NECK};
use crate::map::{Cell, Grid, TileKind};
use crate::math::Vec2;
use crate::nav::{Agent, NavGrid};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum GateKind {
    Chokepoint,
    Door,
    Wall,
}

/// Something on a route that a party cannot simply walk through abreast.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Gate {
    pub kind: GateKind,
    pub at: Vec2,
    /// The last open ground before it.
    pub from: Vec2,
    /// In px.
    pub width: f32,
    /// How far the goal is from it, in px.
    pub left: f32,
}

/// The shortest line across a route at one cell, from wall to wall.
#[derive(Clone, Copy)]
struct Section {
    first: Cell,
    step: (i32, i32),
    count: i32,
    /// In cells.
    width: f32,
}

impl Section {
    /// `heading` is the route's direction at the cell. `None` if no line is under `widest` cells.
    fn at(grid: &Grid, cell: Cell, heading: Vec2, widest: f32) -> Option<Self> {
        let mut best: Option<Self> = None;
        for step @ (dx, dy) in [(1, 0), (0, 1), (1, 1), (1, -1)] {
            let across = Vec2::new(dx as f32, dy as f32);
            if across.unit().dot(heading).abs() > 0.8 {
                continue;
            }
            let limit = best.map_or(widest, |best| best.width);
            let open = |side: i32| {
                let is_wall =
                    |n: &i32| grid.tile(cell.offset(n * side * dx, n * side * dy)).is_solid();
                (1..=limit as i32 + 1).find(is_wall).map(|n| n - 1)
            };
            let Some((back, on)) = open(-1).and_then(|back| Some((back, open(1)?))) else {
                continue;
            };
            let (count, first) = (back + on + 1, cell.offset(-back * dx, -back * dy));
            let width = count as f32 * across.length();
            if width < limit {
                best = Some(Self { first, step, count, width });
            }
        }
        best
    }

    fn cell(self, n: i32) -> Cell {
        self.first.offset(n * self.step.0, n * self.step.1)
    }

    /// A diagonal is doubled, so that no step slips through it.
    fn cells(self) -> Vec<Cell> {
        let beside = (-1..self.count).filter(|_| self.step.0 * self.step.1 != 0);
        let own = (0..self.count).map(|n| self.cell(n));
        own.chain(beside.map(|n| self.cell(n).offset(1, 0))).collect()
    }

    fn is_between_walls(self, grid: &Grid, stride: f32) -> bool {
        let length = (WALL_LENGTH * stride).ceil() as u32;
        [-1, self.count].into_iter().all(|end| runs_on(grid, self.cell(end), length))
    }
}

/// Whether the solid cells joined to `start` reach `length` cells from it.
fn runs_on(grid: &Grid, start: Cell, length: u32) -> bool {
    let (mut seen, mut open) = (BTreeSet::from([start]), vec![start]);
    while let Some(cell) = open.pop() {
        if cell.x.abs_diff(start.x).max(cell.y.abs_diff(start.y)) >= length {
            return true;
        }
        let around = (0..9).map(|n| cell.offset(n % 3 - 1, n / 3 - 1));
        open.extend(around.filter(|next| grid.tile(*next).is_solid() && seen.insert(*next)));
    }
    false
}

/// The cells that an agent covers when it stands for `cell`.
pub(super) fn footprint(cell: Cell, agent: Agent) -> impl Iterator<Item = Cell> {
    let width = i32::from(agent.width.max(1));
    let corner = cell.offset(-(width - 1) / 2, -(width - 1) / 2);
    (0..width * width).map(move |n| corner.offset(n % width, n / width))
}

/// The width of a route at each of its cells.
pub(super) struct Survey<'a> {
    nav: &'a NavGrid,
    route: &'a [Cell],
    sections: Vec<Option<Section>>,
    /// In cells.
    stride: f32,
}

impl<'a> Survey<'a> {
    /// `stride` is in px. It sees `wide` ways, or only narrow ones and the ground that leads there.
    pub fn new(nav: &'a NavGrid, route: &'a [Cell], stride: f32, wide: bool) -> Self {
        let (grid, stride) = (nav.grid(), stride / nav.grid().cell_size());
        let widest = stride * if wide { WIDEST_NECK } else { 2.0 * NARROW + 1.0 };
        let section = |(index, &cell): (usize, &Cell)| {
            let [before, after] = [index.saturating_sub(1), (index + 1).min(route.len() - 1)];
            let heading = (grid.centre(route[after]) - grid.centre(route[before])).unit();
            let is_open = 2.0 * f32::from(nav.clearance(cell)) >= widest;
            if is_open { None } else { Section::at(grid, cell, heading, widest) }
        };
        Self { nav, route, sections: route.iter().enumerate().map(section).collect(), stride }
    }

    fn width(&self, index: usize) -> f32 {
        self.sections.get(index).copied().flatten().map_or(f32::INFINITY, |it| it.width)
    }

    fn walled(&self, index: usize, widest: f32) -> Option<Section> {
        self.sections[index].filter(|it| {
            it.width <= widest * self.stride && it.is_between_walls(self.nav.grid(), self.stride)
        })
    }

    /// Whether the route ends within `steps` of a narrow place without widening again, as it does
    /// in a corner, a niche or a doorway. There is then nothing to pass through.
    fn ends_in(&self, index: usize, steps: usize) -> bool {
        let mut rest = index..self.route.len();
        rest.len() <= steps && rest.all(|it| self.width(it) <= self.width(index))
    }

    /// In order, each with the route's cell at it. Their `left` is for the caller to fill in.
    pub fn gates(&self, agent: Agent) -> Vec<(Cell, Gate)> {
        let (grid, approach) = (self.nav.grid(), (STAND_OFF * self.stride) as usize);
        let mut gates: Vec<(Cell, Gate)> = Vec::new();
        let mut last = None;
        for (index, &cell) in self.route.iter().enumerate().skip(1) {
            let shut = footprint(cell, agent).find(|cell| grid.tile(*cell).is_solid());
            let narrows = || {
                let before = index.saturating_sub(approach)..index;
                last.is_none_or(|last| index > last + approach)
                    && before.into_iter().any(|it| self.width(it) >= 2.0 * self.width(index))
                    && !self.ends_in(index, approach)
                    && self.walled(index, NARROW).is_some()
            };
            let kind = match shut.map(|cell| grid.tile(cell).kind) {
                Some(TileKind::Breakable) => GateKind::Wall,
                Some(_) => GateKind::Door,
                None if narrows() => GateKind::Chokepoint,
                None => continue,
            };
            last = Some(index);
            let width = self.width(index).min(NARROW * self.stride) * grid.cell_size();
            let from = self.nav.waypoint(self.route[index - 1], agent);
            let at = grid.centre(shut.unwrap_or(cell));
            gates.push((cell, Gate { kind, at, from, width, left: 0.0 }));
        }
        gates
    }

    /// Lines across the route, each of which another route is distinct by missing: at its narrow
    /// places, or with `wide`, wherever it is narrowest.
    pub fn necks(&self, wide: bool) -> Vec<Vec<Cell>> {
        let (grid, apart) = (self.nav.grid(), (STAND_OFF * self.stride) as i32);
        let (mut necks, mut last) = (Vec::new(), 0);
        for (index, &cell) in self.route.iter().enumerate().skip(1) {
            let narrows = self.width(index) < self.width(index - 1);
            let is_due = (narrows || (!wide && index > last + apart as usize))
                && self.width(index) <= self.width(index + 1);
            let widest = if wide { WIDEST_NECK } else { NARROW };
            let section = is_due.then(|| self.walled(index, widest)).flatten();
            if section.is_none() && !grid.tile(cell).is_solid() {
                continue;
            }
            // A hole right beside this one would be the same way in.
            let near =
                (-apart..=apart).flat_map(|y| (-apart..=apart).map(move |x| cell.offset(x, y)));
            let mut neck = section.map_or(vec![cell], Section::cells);
            neck.extend(near.filter(|it| grid.tile(*it).kind == TileKind::Breakable));
            necks.push(neck);
            last = index;
        }
        necks
    }
}

//! Finding, from the map alone, where a route is narrow or shut.

use serde::{Deserialize, Serialize};

use super::tuning::{NARROW, STAND_OFF, WALL_LENGTH, WIDEST_CUT};
use crate::map::{Cell, TileKind};
use crate::math::Vec2;
use crate::nav::{Agent, CrossSection, Ground};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum BarrierKind {
    Chokepoint,
    Door,
    Wall,
}

impl BarrierKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Chokepoint => "chokepoint",
            Self::Door => "door",
            Self::Wall => "wall",
        }
    }
}

/// Something on a route that a party cannot simply walk through abreast.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Barrier {
    pub kind: BarrierKind,
    pub at: Vec2,
    /// The last open ground before it.
    pub from: Vec2,
    /// In px.
    pub width: f32,
    /// How far the goal is from it, in px.
    pub remaining: f32,
}

/// A party's next barrier, as a script is told of it.
pub(crate) struct BarrierReport {
    pub party: usize,
    pub kind: &'static str,
    pub at: Vec2,
    pub from: Vec2,
    pub width: f32,
    /// From the party's front, on foot.
    pub distance: f32,
    pub gathered: bool,
    pub waited: f64,
    /// Going on now would bring it to the goal before the other parties.
    pub early: bool,
}

/// The cells that an agent covers when it stands for `cell`.
pub(super) fn footprint(cell: Cell, agent: Agent) -> impl Iterator<Item = Cell> {
    let width = i32::from(agent.width.max(1));
    let corner = cell.offset(-(width - 1) / 2, -(width - 1) / 2);
    (0..width * width).map(move |n| corner.offset(n % width, n / width))
}

/// The width of a route at each of its cells.
pub(super) struct RouteWidths<'a> {
    ground: Ground<'a>,
    route: &'a [Cell],
    sections: Vec<Option<CrossSection>>,
    /// The cells in a scaled cell.
    scale: f32,
}

impl<'a> RouteWidths<'a> {
    /// `scale` is in px. Unless `wide`, it measures only narrow places and the ground that leads to
    /// them.
    pub fn new(ground: Ground<'a>, route: &'a [Cell], scale: f32, wide: bool) -> Self {
        let (grid, scale) = (ground.grid(), scale / ground.grid().cell_size());
        let widest = scale * if wide { WIDEST_CUT } else { 2.0 * NARROW + 1.0 };
        let section = |(index, &cell): (usize, &Cell)| {
            let [before, after] = [index.saturating_sub(1), (index + 1).min(route.len() - 1)];
            let heading = (grid.centre(route[after]) - grid.centre(route[before])).unit();
            CrossSection::narrowest(ground, cell, heading, widest)
        };
        Self { ground, route, sections: route.iter().enumerate().map(section).collect(), scale }
    }

    /// In cells, at an index of the route. Infinite where it is wider than what is measured.
    pub fn width(&self, index: usize) -> f32 {
        self.sections.get(index).copied().flatten().map_or(f32::INFINITY, CrossSection::width)
    }

    fn walled(&self, index: usize, widest: f32) -> Option<CrossSection> {
        let length = (WALL_LENGTH * self.scale).ceil() as u32;
        self.sections[index].filter(|it| {
            it.width() <= widest * self.scale && it.is_between_walls(self.ground, length)
        })
    }

    /// Whether the route ends within `steps` of a narrow place without widening again, as it does
    /// in a corner, a niche or a doorway. There is then nothing to pass through.
    fn ends_in(&self, index: usize, steps: usize) -> bool {
        let mut rest = index..self.route.len();
        rest.len() <= steps && rest.all(|it| self.width(it) <= self.width(index))
    }

    /// In order, each with its index in the route. Their `remaining` is for the caller to fill in.
    pub fn barriers(&self, agent: Agent) -> Vec<(usize, Barrier)> {
        let (grid, approach) = (self.ground.grid(), (STAND_OFF * self.scale) as usize);
        let mut barriers = Vec::new();
        let mut last = None;
        for (index, &cell) in self.route.iter().enumerate().skip(1) {
            let shut = footprint(cell, agent).find(|cell| self.ground.tile(*cell).is_solid());
            let narrows = || {
                let before = index.saturating_sub(approach)..index;
                last.is_none_or(|last| index > last + approach)
                    && before.into_iter().any(|it| self.width(it) >= 2.0 * self.width(index))
                    && !self.ends_in(index, approach)
                    && self.walled(index, NARROW).is_some()
            };
            let kind = match shut.map(|cell| self.ground.tile(cell).kind) {
                Some(TileKind::Breakable) => BarrierKind::Wall,
                Some(_) => BarrierKind::Door,
                None if narrows() => BarrierKind::Chokepoint,
                None => continue,
            };
            last = Some(index);
            let width = self.width(index).min(NARROW * self.scale) * grid.cell_size();
            let from = self.ground.waypoint(self.route[index - 1], agent);
            let at = grid.centre(shut.unwrap_or(cell));
            barriers.push((index, Barrier { kind, at, from, width, remaining: 0.0 }));
        }
        barriers
    }

    /// Lines of cells across the route: at its narrow places, or with `wide`, wherever it is
    /// narrowest. Another route is distinct from this one if it misses any of them.
    pub fn cuts(&self, wide: bool) -> Vec<Vec<Cell>> {
        let apart = (STAND_OFF * self.scale) as i32;
        let (mut cuts, mut last) = (Vec::new(), 0);
        for (index, &cell) in self.route.iter().enumerate().skip(1) {
            let narrows = self.width(index) < self.width(index - 1);
            let is_due = (narrows || (!wide && index > last + apart as usize))
                && self.width(index) <= self.width(index + 1);
            let widest = if wide { WIDEST_CUT } else { NARROW };
            let section = is_due.then(|| self.walled(index, widest)).flatten();
            if section.is_none() && !self.ground.tile(cell).is_solid() {
                continue;
            }
            // A hole right beside this one would be the same way in.
            let near =
                (-apart..=apart).flat_map(|y| (-apart..=apart).map(move |x| cell.offset(x, y)));
            let mut cut = section.map_or(vec![cell], CrossSection::cut);
            cut.extend(near.filter(|it| self.ground.tile(*it).kind == TileKind::Breakable));
            cuts.push(cut);
            last = index;
        }
        cuts
    }
}

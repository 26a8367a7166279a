//! How far a noise has to travel. It goes round whatever is solid and cannot be seen through, and
//! takes no notice of a checker's costs.

use super::cost;
use super::fields::cost_map::CostMap;
use super::grid::NavGrid;
use super::window::Window;
use crate::map::Cell;
use crate::math::Vec2;

/// A noise on a grid. Lengths are in pixels.
pub(crate) struct Noise {
    at: Vec2,
    range: f32,
    /// The thickness of wall or door through which a noise made on it comes out on both sides.
    thickness: f32,
    /// The distance to the cells at which it starts, and from those to the rest. Most listeners
    /// are in a straight line, so this is worked out only for one that is not.
    spread: Option<(f32, (Cell, CostMap))>,
}

impl Noise {
    pub fn new(at: Vec2, range: f32, thickness: f32) -> Self {
        Self { at, range, thickness, spread: None }
    }

    /// How far it travels to a point, if that is within its range.
    pub fn distance_to(&mut self, point: Vec2, nav: &mut NavGrid) -> Option<f64> {
        let mut distance = f64::from(self.at.distance(point));
        if !nav.hears(self.at, point) {
            if self.spread.is_none() {
                self.spread = Some(self.flood(nav));
            }
            let (lead, (origin, reached)) = self.spread.as_ref()?;
            let cells = reached.cost_at(nav.grid().cell_at(point).offset(-origin.x, -origin.y))?;
            distance = distance.max(f64::from(*lead) + cells * f64::from(nav.grid().cell_size()));
        }
        (distance <= f64::from(self.range)).then_some(distance)
    }

    /// The work so far, as [`NavGrid::last_work`] counts it.
    pub fn work(&self) -> u32 {
        self.spread.as_ref().map_or(0, |(_, (_, reached))| cost::saturated(reached.outcome().work))
    }

    fn flood(&self, nav: &mut NavGrid) -> (f32, (Cell, CostMap)) {
        let (own, size) = (nav.grid().cell_at(self.at), f64::from(nav.grid().cell_size()));
        let (lead, starts) = if nav.grid().tile(own).blocks_sound() {
            let exits = self.exits(nav);
            let leads = exits.iter().map(|cell| nav.grid().centre(*cell).distance(self.at));
            (leads.fold(f32::INFINITY, f32::min), exits)
        } else {
            (0.0, vec![own])
        };
        (lead, nav.sound_distances(&starts, f64::from(self.range) / size))
    }

    /// The open cells at which a noise made inside something solid comes out.
    fn exits(&self, nav: &NavGrid) -> Vec<Cell> {
        let grid = nav.grid();
        let open_within = |radius: f32| -> Vec<(Cell, f32)> {
            let corner =
                |side| grid.cell_at(grid.bounds().nearest(self.at + Vec2::new(side, side)));
            let window = Window { min: corner(-radius), max: corner(radius) };
            let open = window.cells().filter(|cell| !grid.tile(*cell).blocks_sound());
            let gap = |cell| (cell, grid.rect(cell).nearest(self.at).distance(self.at));
            open.map(gap).filter(|(_, gap)| *gap < radius).collect()
        };
        let mut radius = self.thickness;
        loop {
            let nearest = open_within(radius).into_iter().map(|(_, gap)| gap).reduce(f32::min);
            if let Some(nearest) = nearest {
                return open_within(nearest + self.thickness).iter().map(|it| it.0).collect();
            } else if radius >= self.range {
                return Vec::new();
            }
            radius *= 2.0;
        }
    }
}

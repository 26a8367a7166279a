//! Legal steps for a search of the caller's own, and paths with fewer turns.

use super::NavGrid;
use super::compass::Dir;
use super::cost;
use super::frame::Frame;
use super::path::{Path, bends, extend, moves, simplify_path};
use super::query::Search;
use super::terrain::{Overlay, Terrain};
use super::tuning::STRAIGHTEN_CORNERS;
use crate::map::Cell;
use crate::source::Result;
use crate::value::Problem;

impl NavGrid {
    /// Each legal step from a cell, with its cost, clockwise from the right.
    ///
    /// There are none from a wall. There are from an end-only cell, since a path may start on one:
    /// a search of your own must not go on from any other.
    pub fn steps(
        &mut self,
        from: Cell,
        options: &Search<'_>,
    ) -> impl Iterator<Item = (Cell, f64)> + use<> {
        let layer = self.tables.layer(&self.grid, options);
        let steps = if options.has_closures() {
            steps_on(&layer.frame, Overlay::new(layer, options), from)
        } else {
            steps_on(&layer.frame, layer, from)
        };
        steps.into_iter().flatten()
    }

    /// A path between the same ends as `cells`, which is no dearer under `options` and has fewer
    /// turns where it can. `cells` may be every cell of a path, or just its corners.
    ///
    /// # Errors
    /// If `cells` is empty, or is not a legal path under `options`.
    pub fn straighten_path(&mut self, cells: &[Cell], options: &Search<'_>) -> Result<Path> {
        let layer = self.tables.layer(&self.grid, options);
        let given = simplify_path(cells);
        let Some(&start) = given.first().filter(|&&cell| !layer.spot_at(cell).is_blocked()) else {
            return Err(Problem::new("a path to straighten must start on an open cell").into());
        };
        let mut walker = Walker { frame: layer.frame, terrain: Overlay::new(layer, options) };
        // The cost up to each corner.
        let mut costs = vec![0];
        for (number, leg) in given.windows(2).enumerate() {
            let cost = walker.leg(leg[0], leg[1], number == 0).ok_or_else(|| {
                let [a, b] = [leg[0], leg[1]].map(|cell| format!("[{}, {}]", cell.x, cell.y));
                Problem::new(format!("no straight or diagonal line can be walked from {a} to {b}"))
                    .help("give the cells of a path that was found under the same options")
            })?;
            costs.push(costs[number] + cost);
        }
        let mut path = Path { corners: vec![start], units: 0 };
        let mut at = 0;
        while at + 1 < given.len() {
            let farthest = (at + STRAIGHTEN_CORNERS).min(given.len() - 1);
            let shortcut = (at + 2..=farthest).rev().find_map(|to| {
                let (bend, cost) =
                    walker.shortcut(&path.corners, &given[at..], to - at, costs[to] - costs[at])?;
                Some((to, bend, cost))
            });
            let (to, bend, cost) =
                shortcut.unwrap_or((at + 1, given[at], costs[at + 1] - costs[at]));
            extend(&mut path.corners, bend);
            extend(&mut path.corners, given[to]);
            path.units += cost;
            at = to;
        }
        Ok(path)
    }
}

fn steps_on(frame: &Frame, mut terrain: impl Terrain, from: Cell) -> [Option<(Cell, f64)>; 8] {
    let mut steps = [None; 8];
    if let Some(index) = frame.find(from) {
        let spot = terrain.spot(index);
        for dir in Dir::each(spot.moves | spot.ends) {
            let units = cost::step(dir) + terrain.cost(frame.go(index, dir, 1));
            steps[dir.index()] = Some((dir.go(from, 1), cost::in_cells(units)));
        }
    }
    steps
}

struct Walker<'a> {
    frame: Frame,
    terrain: Overlay<'a>,
}

impl Walker<'_> {
    /// The cost of a straight or diagonal line, if it is legal.
    fn leg(&mut self, from: Cell, to: Cell, starts_path: bool) -> Option<u64> {
        let Some(dir) = Dir::towards(from, to) else { return Some(0) };
        let (mut index, end) = (self.frame.find(from)?, self.frame.find(to)?);
        let mut total = 0;
        for _ in 0..moves(from, to) {
            let spot = self.terrain.spot(index);
            let may_leave = spot.is_open() || (starts_path && total == 0);
            if !may_leave || (spot.moves | spot.ends) & dir.bit() == 0 {
                return None;
            }
            index = self.frame.go(index, dir, 1);
            total += cost::step(dir) + self.terrain.cost(index);
        }
        (index == end).then_some(total)
    }

    /// The bend and the cost of a way from `ahead[0]` to `ahead[to]` in at most two legs, which
    /// costs at most `most` and saves a turn. `behind` is the path so far.
    fn shortcut(
        &mut self,
        behind: &[Cell],
        ahead: &[Cell],
        to: usize,
        most: u64,
    ) -> Option<(Cell, u64)> {
        let (from, end) = (ahead[0], ahead[to]);
        let corners_by = |middle: &[Cell]| {
            let (before, after) = (&behind[behind.len().saturating_sub(2)..], &ahead[to..]);
            simplify_path(&[before, middle, &after[..after.len().min(2)]].concat()).len()
        };
        let mut bends = bends(from, end);
        bends.sort_by_key(|&bend| corners_by(&[bend]));
        let as_given = corners_by(&ahead[1..to]);
        bends.into_iter().filter(|&bend| corners_by(&[bend]) < as_given).find_map(|bend| {
            let first = behind.len() == 1;
            let cost = self.leg(from, bend, first)? + self.leg(bend, end, first && bend == from)?;
            (cost <= most).then_some((bend, cost))
        })
    }
}

//! Being within reach of a goal: near enough to it, with nothing that blocks sight in between.

use rustc_hash::FxHashSet;

use super::planes::slide;
use super::planner::Trip;
use super::tuning::{APPROACH_STEPS, LAUNCH_WORK, MAX_APPROACH, SUBSTEP, TOUCH};
use super::walls;
use crate::map::Cell;
use crate::math::{Rect, Vec2};
use crate::nav::{Goal, NavGrid, Path, Search};

/// Whether nothing blocks sight between two points. One that is inside a wall or a counter is seen
/// wherever the face in front of it is, and one off the map wherever the map's edge is.
pub(super) fn is_in_view(nav: &NavGrid, a: Vec2, b: Vec2) -> bool {
    if nav.sees(a, b) {
        return true;
    }
    let (bounds, stride) = (nav.grid().bounds(), 0.125 * nav.grid().cell_size());
    let rim = Vec2::new(stride, stride);
    let [a, b] =
        [a, b].map(|end| Rect { min: bounds.min + rim, max: bounds.max - rim }.nearest(end));
    let surface = |from: Vec2, to: Vec2| {
        let (way, steps) = ((to - from).unit() * stride, (from.distance(to) / stride) as u32);
        (0..=steps).map(|step| from + way * step as f32).find(|&point| nav.sees(point, point))
    };
    surface(a, b).zip(surface(b, a)).is_none_or(|(a, b)| nav.sees(a, b))
}

impl Trip {
    /// Whether the goal counts as reached from a place that is near enough.
    pub fn is_in_view(&self, nav: &NavGrid, from: Vec2) -> bool {
        !self.needs_view || is_in_view(nav, from, self.end)
    }

    /// A path to the goal's cell, or failing that to one from which the walker can get within
    /// reach. It comes with the work of finding it.
    pub fn find_path(&self, nav: &mut NavGrid, search: &Search<'_>) -> (Option<Path>, u32) {
        if self.reach == 0.0 || nav.connected(self.from, self.to, self.agent) {
            return (nav.find_path(self.from, Goal::Cell(self.to), search).path(), nav.last_work());
        }
        let size = nav.grid().cell_size();
        let within = Goal::Within { cell: self.to, reach: f64::from(self.reach / size) };
        let (nearest, work) = (nav.find_path(self.from, within, search).path(), nav.last_work());
        let last = nearest.as_ref().and_then(|path| path.corners().last());
        if last.is_some_and(|&cell| self.close_in(nav, nav.waypoint(cell, self.agent)).is_some()) {
            return (nearest, work);
        }
        let (ends, more) = self.approaches(nav);
        let work = work.saturating_add(more);
        let from_goal = |cell: Cell| {
            Vec2::new(cell.x as f32 - self.to.x as f32, cell.y as f32 - self.to.y as f32).length()
        };
        let Some(farthest) = ends.iter().map(|&cell| from_goal(cell)).reduce(f32::max) else {
            return (None, work);
        };
        let estimate = |cell| f64::from((from_goal(cell) - farthest).max(0.0));
        let goal = Goal::Custom { test: &|cell| ends.contains(&cell), estimate: Some(&estimate) };
        (nav.find_path(self.from, goal, search).path(), work.saturating_add(nav.last_work()))
    }

    /// The cells that the walker can get to and close in from, and the work of finding them.
    pub fn approaches(&self, nav: &mut NavGrid) -> (FxHashSet<Cell>, u32) {
        let size = nav.grid().cell_size();
        let range = self.reach.min(MAX_APPROACH * size) + self.radius + 1.5 * size;
        let (mut ends, mut work) = (FxHashSet::default(), 0u32);
        for cell in walls::cells_near(nav.grid(), self.end, range) {
            let point = nav.waypoint(cell, self.agent);
            work = work.saturating_add(1);
            if point.distance(self.end) <= range
                && nav.fits(cell, self.agent)
                && nav.connected(self.from, cell, self.agent)
            {
                work = work.saturating_add(LAUNCH_WORK as u32 / 4);
                ends.extend(self.close_in(nav, point).map(|_| cell));
            }
        }
        (ends, work)
    }

    /// Where the walker comes within reach if it heads for the goal from `start`, sliding along
    /// walls. Its circle gets nearer to a wall than its cells do, and part of the way into a gap.
    pub fn close_in(&self, nav: &NavGrid, start: Vec2) -> Option<Vec2> {
        let (mut at, mut planes) = (start, Vec::new());
        for _ in 0..APPROACH_STEPS {
            let left = at.distance(self.end) - self.reach;
            if left <= 0.0 {
                let blocks = |tile| !self.agent.enters(tile);
                let is_open =
                    walls::first_obstacle(nav, start, at, 0.6 * self.radius, blocks).is_none();
                return (is_open && self.is_in_view(nav, at)).then_some(at);
            }
            // It aims a little too near, or a slide would never quite get there.
            let stride =
                (left + 0.2 * TOUCH).min((SUBSTEP * self.radius).max(nav.grid().cell_size()));
            planes.clear();
            walls::planes(nav, at, self.radius, stride, |_| false, &mut planes);
            let step = slide((self.end - at).unit() * stride, &planes);
            if step.length() < 0.01 * stride {
                return None;
            }
            at += step;
        }
        None
    }
}

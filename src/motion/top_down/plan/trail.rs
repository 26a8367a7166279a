//! A path that a steered body follows cell by cell, as it would a flow field.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::way::Way;
use crate::map::Cell;
use crate::math::Vec2;
use crate::motion::steering::cell_under;
use crate::motion::top_down::collide::walls;
use crate::nav::{Agent, Itinerary, NavGrid};

/// The most cells passed in a tick.
const MOST_STEPS: usize = 64;

/// The cells before the end of a stretch at which the next is asked for.
const NOTICE: f32 = 6.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Trail {
    goal: Cell,
    /// The cell to head for, and the corners after it, last first.
    next: Cell,
    corners: Vec<Cell>,
    /// The length beyond `next`, in cells.
    beyond: f32,
    /// The ends of the path's first link, at which the trail stops.
    link: Option<[Cell; 2]>,
    /// If it is a stretch of a longer way: about how many pixels follow it, and where they lead.
    after: Option<f32>,
    itinerary: Option<Arc<Itinerary>>,
}

impl Trail {
    pub fn new(Way { path, beyond: after, itinerary }: Way, goal: Cell) -> Self {
        let walked = path.walks().next().unwrap_or(path.corners());
        let (next, rest) = (walked[0], &walked[1..]);
        let link = path.corners().get(walked.len()).map(|&exit| [walked[walked.len() - 1], exit]);
        let beyond = walked.windows(2).map(|leg| length(leg[0], leg[1])).sum();
        let (corners, after) =
            (rest.iter().rev().copied().collect(), after.filter(|_| link.is_none()));
        Self { goal, next, corners, beyond, link, after, itinerary }
    }

    pub fn itinerary(&self) -> Option<&Itinerary> {
        self.itinerary.as_deref()
    }

    /// Whether it is a stretch of which little is left.
    pub fn is_running_out(&self) -> bool {
        self.after.is_some() && self.beyond < NOTICE
    }

    /// The ends of its link, if that starts at `cell`.
    pub fn link_at(&self, cell: Cell) -> Option<[Cell; 2]> {
        self.link.filter(|ends| ends[0] == cell)
    }

    pub fn goal(&self) -> Cell {
        self.goal
    }

    /// Passes the cells that a body has got to or can cut. Returns the point to head for, and the
    /// pixels to go beyond it.
    pub fn advance(&mut self, nav: &NavGrid, at: Vec2, radius: f32, agent: Agent) -> (Vec2, f32) {
        let (here, size) = (cell_under(nav, at, agent), nav.grid().cell_size());
        for _ in 0..MOST_STEPS {
            let Some(&corner) = self.corners.last() else { break };
            let step = |from: i32, to: i32| from + to.cmp(&from) as i32;
            let after = Cell::new(step(self.next.x, corner.x), step(self.next.y, corner.y));
            let [point, onward] = [self.next, after].map(|cell| nav.waypoint(cell, agent));
            let distance = at.distance(point);
            let is_near = distance < 2.0 * size.max(2.0 * radius) || at.distance(onward) < distance;
            if here != self.next
                && !(is_near && walls::is_straight(nav.ground(agent.terrain), at, onward, radius))
            {
                break;
            }
            self.beyond = (self.beyond - length(self.next, after)).max(0.0);
            self.next = after;
            self.corners.pop_if(|corner| *corner == after);
        }
        let beyond = if self.corners.is_empty() { 0.0 } else { self.beyond * size };
        (nav.waypoint(self.next, agent), beyond + self.after.unwrap_or(0.0))
    }

    /// Whether a wall has come between a body and the point that it heads for.
    pub fn is_lost(&self, nav: &NavGrid, at: Vec2, radius: f32, agent: Agent) -> bool {
        let next = nav.waypoint(self.next, agent);
        walls::first_obstacle(nav.ground(agent.terrain), at, next, 0.6 * radius, |tile| {
            !agent.enters(tile)
        })
        .is_some()
    }
}

fn length(a: Cell, b: Cell) -> f32 {
    Vec2::new(a.x.abs_diff(b.x) as f32, a.y.abs_diff(b.y) as f32).length()
}

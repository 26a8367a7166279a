//! Checking routes against the cells that have closed since they were planned.

use serde::{Deserialize, Serialize};

use super::Slot;
use super::bodies::Bodies;
use super::body::{Need, least, most};
use super::tuning::LOOK_INTERVAL;
use super::walls;
use crate::map::{Cell, Tile};
use crate::math::{Rect, Vec2};
use crate::nav::NavGrid;

/// Patches kept apart. More changes make them larger, which is slower but misses nothing.
const MOST_PATCHES: usize = 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Audit {
    /// Patches that cover the changes for the next round, and for this one.
    pending: Vec<Rect>,
    current: Vec<Rect>,
}

fn joined(a: Rect, b: Rect) -> Rect {
    Rect {
        min: Vec2::new(least(a.min.x, b.min.x), least(a.min.y, b.min.y)),
        max: Vec2::new(most(a.max.x, b.max.x), most(a.max.y, b.max.y)),
    }
}

fn is_rough(tile: Tile) -> bool {
    tile.end_only || tile.cost > 0.0
}

impl Audit {
    pub fn tile_changed(&mut self, cell: Cell, nav: &NavGrid) {
        let (tile, rect) = (nav.grid().tile(cell), nav.grid().rect(cell));
        if !tile.is_solid() && !is_rough(tile) {
            return;
        }
        let is_full = self.pending.len() >= MOST_PATCHES;
        let gap = |patch: &Rect| patch.nearest(rect.centre()).distance(rect.centre());
        match self.pending.iter_mut().min_by(|a, b| gap(a).total_cmp(&gap(b))) {
            Some(patch) if is_full || gap(patch) < nav.grid().cell_size() => {
                *patch = joined(*patch, rect)
            }
            _ => self.pending.push(rect),
        }
    }

    /// Checks a tick's share of the walkers, and asks for a new route for each that needs one.
    pub fn advance(&mut self, bodies: &mut Bodies, nav: &NavGrid) {
        if bodies.is_time(LOOK_INTERVAL) {
            self.current = std::mem::take(&mut self.pending);
        }
        let Some(all) = self.current.iter().copied().reduce(joined) else { return };
        bodies.each_in_shift(|bodies, m| {
            let is_due =
                bodies.body(m).is_walking() && bodies.task(m).need.is_none() && !bodies.is_away(m);
            if is_due && self.is_spoilt(bodies, nav, m, all) {
                bodies.request(m, Need::Reroute);
                bodies.renew_patience(m);
            }
        });
    }

    fn is_spoilt(&self, bodies: &Bodies, nav: &NavGrid, m: Slot, all: Rect) -> bool {
        let (agent, radius) = (bodies.agent(m, nav), bodies.body(m).radius);
        let blocks = |tile: Tile| !agent.enters(tile) || is_rough(tile);
        bodies.legs(m).any(|(a, b)| {
            let swept = joined(Rect { min: a, max: a }, Rect { min: b, max: b });
            let meets = |patch: &&Rect| {
                (patch.min.x < swept.max.x + radius)
                    & (patch.max.x > swept.min.x - radius)
                    & (patch.min.y < swept.max.y + radius)
                    & (patch.max.y > swept.min.y - radius)
            };
            meets(&&all)
                && self.current.iter().filter(meets).any(|patch| {
                    let (way, span) = ((b - a).unit(), 0.5 * patch.size().length() + radius);
                    let along = (patch.centre() - a).dot(way);
                    let [from, to] = [along - span, along + span]
                        .map(|part| a + way * least(most(part, 0.0), a.distance(b)));
                    (patch.centre() - a).cross(way).abs() < span
                        && walls::first_obstacle(nav, from, to, 0.9 * radius, blocks).is_some()
                })
        })
    }
}

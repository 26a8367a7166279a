//! Checking routes against the cells that have closed since they were planned.

use serde::{Deserialize, Serialize};

use crate::map::{Cell, Tile};
use crate::math::{Rect, Vec2};
use crate::motion::bodies::body::{least, most};
use crate::motion::bodies::path_state::PathRequest;
use crate::motion::bodies::store::Bodies;
use crate::motion::slot::Slot;
use crate::motion::top_down::collide::walls;
use crate::motion::top_down::{control, walk};
use crate::motion::tuning::AVOIDANCE_INTERVAL;
use crate::nav::NavGrid;

/// Patches kept apart. More changes make them larger, which is slower but misses nothing.
const MOST_PATCHES: usize = 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Revalidation {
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

impl Revalidation {
    pub fn tile_changed(&mut self, cell: Cell, nav: &NavGrid) {
        let (tile, rect) = (nav.grid().tile(cell), nav.grid().rect(cell));
        // A kind may be a wall to some.
        if !tile.is_solid() && !tile.is_rough() && tile.name.get().is_none() {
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
        if bodies.clock().is_time(AVOIDANCE_INTERVAL) {
            self.current = std::mem::take(&mut self.pending);
        }
        let Some(all) = self.current.iter().copied().reduce(joined) else { return };
        bodies.each_due(|bodies, slot| {
            let is_due = bodies.body(slot).is_walking()
                && bodies.path_state(slot).request.is_none()
                && !walk::is_off_route(bodies, slot);
            if is_due && self.is_blocked(bodies, nav, slot, all) {
                bodies.request_path(slot, PathRequest::Reroute);
                control::renew_patience(bodies, slot);
                bodies.path_state_mut(slot).patience.headway.subject = None;
            }
        });
    }

    fn is_blocked(&self, bodies: &Bodies, nav: &NavGrid, slot: Slot, all: Rect) -> bool {
        let (agent, radius) = (walk::agent(bodies, slot, nav), bodies.body(slot).radius);
        let blocks = |tile: Tile| !agent.enters(tile) || tile.is_rough();
        walk::legs(bodies, slot).any(|(a, b)| {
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
                        && walls::first_obstacle(
                            nav.ground(agent.terrain),
                            from,
                            to,
                            0.9 * radius,
                            blocks,
                        )
                        .is_some()
                })
        })
    }
}

//! A tick as seen from above: plan, look, move.

use serde::{Deserialize, Serialize};

use super::bodies::Bodies;
use super::body::Gait;
use super::flows::Flows;
use super::lanes::Lanes;
use super::look::Look;
use super::planner::Planner;
use super::stride::Stride;
use super::tuning::LOOK_INTERVAL;
use crate::map::Cell;
use crate::math::{Rect, Vec2};
use crate::nav::NavGrid;

/// What the view from above keeps beside the bodies.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Crowd {
    planner: Planner,
    flows: Flows,
    lanes: Lanes,
    /// Covers the cells that have become harder to cross since routes were last checked.
    changed: Option<Rect>,
    #[serde(skip)]
    look: Look,
    #[serde(skip)]
    stride: Stride,
}

impl Crowd {
    pub fn tile_changed(&mut self, bodies: &mut Bodies, cell: Cell, nav: &NavGrid) {
        let (tile, rect) = (nav.grid().tile(cell), nav.grid().rect(cell));
        if tile.is_solid() || tile.end_only || tile.cost > 0.0 {
            let Rect { min, max } = self.changed.unwrap_or(rect);
            self.changed = Some(Rect {
                min: Vec2::new(min.x.min(rect.min.x), min.y.min(rect.min.y)),
                max: Vec2::new(max.x.max(rect.max.x), max.y.max(rect.max.y)),
            });
        }
        bodies.clear_cell(cell, nav);
    }

    pub fn plan(&mut self, bodies: &mut Bodies, nav: &mut NavGrid) {
        bodies.settle_newcomers(nav);
        self.planner.begin_tick(bodies);
        if bodies.is_time(2.0 * LOOK_INTERVAL)
            && let Some(changed) = self.changed.take()
        {
            for m in bodies.slots() {
                if bodies.body(m).is_walking() && !bodies.is_away(m) {
                    bodies.audit_route(m, nav, changed);
                }
            }
        }
        bodies.track(nav, &mut self.flows, &mut self.planner);
        self.flows.sweep(bodies.clock);
        self.planner.serve(bodies, nav);
    }

    pub fn steer(&mut self, bodies: &mut Bodies, nav: &mut NavGrid) {
        if !bodies.is_time(LOOK_INTERVAL) {
            return bodies.tidy_index();
        }
        self.lanes.sweep(bodies.clock);
        let (mut active, looks) = (0, bodies.clock / bodies.ticks(LOOK_INTERVAL));
        for m in bodies.slots() {
            let body = bodies.body(m);
            if body.attend && body.is_present() {
                bodies.review(m, nav);
            }
            if bodies.body(m).gait <= Gait::Rest {
                continue;
            }
            // Neighbours in the array take turns, which evens out the work.
            let look = looks.wrapping_add(m.0);
            if bodies.body(m).routed {
                bodies.tend_route(m, nav, look);
            }
            let gait = bodies.body(m).gait;
            if gait == Gait::Wait || (gait == Gait::Walk && look.is_multiple_of(2)) {
                self.lanes.direct(bodies, nav, m);
            }
            bodies.body_mut(m).face_aim();
            active += 1;
        }
        bodies.renew_index(active, &mut self.look.pairs);
        self.look.all(bodies, nav);
    }

    pub fn collide(&mut self, bodies: &mut Bodies, nav: &NavGrid) {
        self.stride.advance(bodies, nav);
        self.stride.landed.sort_unstable();
        self.stride.landed.drain(..).for_each(|m| bodies.land(m));
    }
}

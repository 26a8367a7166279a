//! A tick as seen from above: plan, look, move.

use serde::{Deserialize, Serialize};

use super::audit::Audit;
use super::bodies::Bodies;
use super::body::Gait;
use super::flows::Flows;
use super::lanes::Lanes;
use super::look::Look;
use super::planner::Planner;
use super::stride::Stride;
use super::tuning::LOOK_INTERVAL;
use super::{Slot, Status};
use crate::map::Cell;

use crate::nav::NavGrid;

/// What the view from above keeps beside the bodies.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Crowd {
    planner: Planner,
    flows: Flows,
    /// Flows and routes take turns to be first, so that neither can use up every budget.
    flows_first: bool,

    lanes: Lanes,
    audit: Audit,
    #[serde(skip)]
    look: Look,
    #[serde(skip)]
    stride: Stride,
}

impl Crowd {
    pub fn tile_changed(&mut self, bodies: &mut Bodies, cell: Cell, nav: &NavGrid) {
        self.audit.tile_changed(cell, nav);
        bodies.clear_cell(cell, nav);
    }

    pub fn plan(&mut self, bodies: &mut Bodies, nav: &mut NavGrid) {
        bodies.settle_newcomers(nav);
        self.planner.begin_tick(bodies);
        self.audit.advance(bodies, nav);
        bodies.track(nav, &mut self.flows, &mut self.planner);
        self.flows.sweep(bodies.clock);
        self.flows_first ^= self.planner.has_time();
        if self.flows_first {
            self.flows.serve(bodies, nav, &mut self.planner);
        }
        self.planner.serve(bodies, nav);
        self.flows.serve(bodies, nav, &mut self.planner);
    }

    pub fn steer(&mut self, bodies: &mut Bodies, nav: &mut NavGrid) {
        let period = bodies.ticks(LOOK_INTERVAL);
        let (looks, phase) = (bodies.clock / period, bodies.clock % period);
        bodies.each_in_shift(|bodies, m| {
            self.tend(bodies, nav, m, looks.wrapping_add(bodies.luck(m).into()));
        });
        if phase != 0 {
            return bodies.tidy_index();
        }
        self.lanes.sweep(bodies.clock);
        let mut active = 0;
        for body in bodies.hot.iter_mut().filter(|body| body.gait > Gait::Rest) {
            body.face_aim();
            active += 1;
        }
        bodies.renew_index(active, &mut self.look.pairs);
        self.look.all(bodies, nav);
    }

    /// One body's upkeep, once for each look. Some of it is done only when `look` is even or odd.
    #[inline]
    fn tend(&mut self, bodies: &mut Bodies, nav: &mut NavGrid, m: Slot, look: u32) {
        let body = bodies.body(m);
        if body.attend {
            bodies.review(m, nav);
        }
        if bodies.body(m).routed {
            bodies.tend_route(m, nav, look);
        }
        let gait = bodies.body(m).gait;
        if gait == Gait::Wait || (gait == Gait::Walk && look.is_multiple_of(2)) {
            self.lanes.direct(bodies, nav, m);
        } else if gait == Gait::Hold && bodies.status(m) == Status::Planning {
            bodies.scout(m, nav);
        }
    }

    pub fn collide(&mut self, bodies: &mut Bodies, nav: &NavGrid) {
        self.stride.advance(bodies, nav);
        self.stride.landed.drain(..).for_each(|m| bodies.land(m, nav));
    }
}

//! Bodies that move in any direction, by paths over the grid.
//!
//! A tick has three stages: [`TopDown::plan`], [`TopDown::steer`] and [`TopDown::collide`].
//! docs/crowds.md goes through them.

mod avoid;
mod collide;
mod control;
mod diversion;
mod orders;
pub(super) mod pace;
mod placing;
mod plan;
mod priority;
pub(crate) mod traffic;
mod transit;
mod walk;

pub(crate) use self::control::repath;
pub(crate) use self::orders::{drive, set_velocity, update_speed};
pub(crate) use self::placing::{nudge, redefined, report, room_to_grow, teleport};
pub(crate) use self::plan::way::{Effort, Way};

use serde::{Deserialize, Serialize};

use self::avoid::avoidance::Avoidance;
use self::collide::integrate::Integrator;
use self::orders::TrackedOrders;
use self::plan::flows::Flows;
use self::plan::planner::Planner;
use self::plan::revalidate::Revalidation;
use self::plan::{arrival, corridor};
use self::traffic::joint::JointPlans;
use self::traffic::lanes::Lanes;
use self::traffic::{headway, patience};
use self::transit::Transits;
use super::bodies::body::Locomotion;
use super::bodies::store::Bodies;
use super::definition::MoveMode;
use super::order::Status;
use super::slot::Slot;
use super::transient::Transient;
use super::tuning::{AVOIDANCE_INTERVAL, HEADWAY_UPDATES};
use crate::map::Cell;
use crate::nav::{Agent, NavGrid};

/// What the top-down view keeps beside the bodies.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TopDown {
    planner: Planner,
    flows: Flows,
    /// Flows and routes take turns to be first, so that neither can use up every budget.
    flows_first: bool,
    lanes: Lanes,
    joint_plans: JointPlans,
    revalidation: Revalidation,
    transits: Transits,
    #[serde(skip)]
    tracked: TrackedOrders,
    #[serde(skip)]
    avoidance: Transient<Avoidance>,
    #[serde(skip)]
    integrator: Transient<Integrator>,
}

impl TopDown {
    /// Due after loading.
    pub fn rebuild_caches(&mut self, bodies: &Bodies) {
        for slot in bodies.alive().filter(|&slot| bodies.body(slot).mode() == MoveMode::TopDown) {
            self.tracked.update(bodies, slot);
        }
    }

    pub fn is_valid(&self) -> bool {
        self.joint_plans.is_valid()
    }

    #[cfg(test)]
    pub fn joint_plans(&self) -> &JointPlans {
        &self.joint_plans
    }

    #[cfg(test)]
    pub fn flows(&self) -> &Flows {
        &self.flows
    }

    /// A body was given a different order.
    pub fn start_order(&mut self, bodies: &mut Bodies, slot: Slot) {
        self.tracked.update(bodies, slot);
        orders::start(bodies, slot);
    }

    /// A body is about to be removed.
    pub fn remove(&mut self, bodies: &Bodies, slot: Slot) {
        self.tracked.remove(bodies.identity(slot));
    }

    pub fn tile_changed(&mut self, bodies: &mut Bodies, cell: Cell, nav: &NavGrid) {
        self.revalidation.tile_changed(cell, nav);
        placing::clear_cell(bodies, cell, nav);
    }

    /// Sends a body through the link that leads `agent` from one cell to another.
    pub fn take_link(
        &mut self,
        bodies: &mut Bodies,
        nav: &mut NavGrid,
        slot: Slot,
        ends: [Cell; 2],
        agent: Agent,
    ) {
        self.transits.enter(bodies, nav, slot, ends, agent);
    }

    /// Ends a body's crossing where it stands, if it is in a link.
    pub fn leave_link(&mut self, bodies: &mut Bodies, slot: Slot) {
        self.transits.cancel(bodies, slot, &mut self.flows);
    }

    /// Turns orders into routes and desired velocities.
    pub fn plan(&mut self, bodies: &mut Bodies, nav: &mut NavGrid) {
        placing::settle_newcomers(bodies, nav);
        self.planner.begin_tick(bodies);
        self.revalidation.advance(bodies, nav);
        self.transits.advance(bodies, nav, &mut self.flows);
        self.tracked.carry_out(bodies, nav, &mut self.flows, &mut self.planner);
        self.joint_plans.advance(bodies, nav, &mut self.planner);
        self.transits.hold(bodies, nav, &mut self.flows);
        self.flows.sweep(bodies.now());
        self.flows_first ^= self.planner.has_time();
        if self.flows_first {
            self.flows.serve(bodies, nav, &mut self.planner);
        }
        self.planner.serve(bodies, nav);
        self.flows.serve(bodies, nav, &mut self.planner);
    }

    /// Updates one group of bodies, and at every [`AVOIDANCE_INTERVAL`] runs an avoidance pass.
    pub fn steer(&mut self, bodies: &mut Bodies, nav: &mut NavGrid) {
        let period = bodies.clock().ticks(AVOIDANCE_INTERVAL);
        let (passes, phase) = (bodies.now() / period, bodies.now() % period);
        bodies.each_due(|bodies, slot| {
            self.update(
                bodies,
                nav,
                slot,
                passes.wrapping_add(bodies.registry().seed(slot).into()),
            );
        });
        if phase == 0 {
            self.lanes.sweep(bodies.now());
            self.avoidance.0.run(bodies, nav);
        } else {
            bodies.tidy_broad_phase();
        }
    }

    /// One body's periodic update. `count` goes up by one each time, and some work is done only
    /// when it is even or odd.
    #[inline]
    fn update(&mut self, bodies: &mut Bodies, nav: &mut NavGrid, slot: Slot, count: u32) {
        if bodies.body(slot).needs_review {
            headway::update(bodies, slot, nav);
            patience::review(bodies, slot, nav);
            self.joint_plans.review(bodies, nav, &mut self.planner, slot);
        } else if count.is_multiple_of(HEADWAY_UPDATES) && bodies.body(slot).is_walking() {
            headway::update(bodies, slot, nav);
        }
        if bodies.body(slot).routed {
            arrival::update_route(bodies, slot, nav, count);
        }
        let locomotion = bodies.body(slot).locomotion;
        if locomotion == Locomotion::Wait
            || (locomotion == Locomotion::Walk && count.is_multiple_of(2))
        {
            self.lanes.direct(bodies, nav, slot);
        } else if locomotion == Locomotion::Hold && bodies.status(slot) == Status::Planning {
            corridor::walk_without_path(bodies, slot, nav);
        }
    }

    /// Moves the bodies, and records every body's previous position.
    pub fn collide(&mut self, bodies: &mut Bodies, nav: &NavGrid) {
        let paced = pace::apply(bodies, nav);
        let arrived = self.integrator.0.advance(bodies, nav);
        pace::undo(bodies, paced);
        for slot in arrived {
            arrival::reach_waypoint(bodies, slot, nav);
        }
        self.joint_plans.loosen(bodies, nav);
        placing::spend_pushes(bodies, nav);
        self.transits.admit_players(bodies, nav);
    }
}

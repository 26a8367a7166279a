//! Joint plans, for bodies that cannot get past each other by the local rules.
//!
//! A walker that stays stuck has the cells round it, and the bodies on them, planned as one puzzle.
//! If a plan cannot be found or followed, the next covers twice as many cells.

mod group;
mod plan;
mod solver;

use serde::{Deserialize, Serialize};

use self::group::Group;
use self::plan::{Plan, Progress, is_in_plan};
use crate::motion::bodies::path_state::Diversion;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::Status;
use crate::motion::slot::Slot;
use crate::motion::top_down::collide::walls;
use crate::motion::top_down::plan::planner::Planner;
use crate::motion::top_down::walk;
use crate::motion::tuning::{
    GIVE_UP_AFTER, JOINT_AFTER_JAM, JOINT_AFTER_NO_GAIN, JOINT_CELLS, JOINT_INTERVAL, JOINT_WORK,
    MAX_JOINT_TRIES,
};
use crate::nav::NavGrid;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct JointPlans(Vec<Plan>);

impl JointPlans {
    /// Moves the members of every plan, and replaces the plans that have broken down.
    pub fn advance(&mut self, bodies: &mut Bodies, nav: &mut NavGrid, planner: &mut Planner) {
        let mut broken = Vec::new();
        self.0.retain_mut(|plan| match plan.advance(bodies, nav) {
            Progress::Running => true,
            Progress::Done => false,
            Progress::Broken(slot) => {
                plan.cancel(bodies);
                broken.push((slot, plan.level.saturating_add(1)));
                false
            }
        });
        for (slot, level) in broken {
            if usize::from(level) <= JOINT_CELLS.len()
                && !is_in_plan(bodies, slot)
                && planner.has_time()
            {
                self.try_plan(bodies, nav, planner, slot, level);
            }
        }
    }

    /// Part of the periodic update of a body that is held up. Starts a plan if it is stuck, and ends
    /// its walk if plans do not help.
    pub fn review(
        &mut self,
        bodies: &mut Bodies,
        nav: &mut NavGrid,
        planner: &mut Planner,
        slot: Slot,
    ) {
        if !is_stuck(bodies, slot) || !planner.has_time() {
            return;
        }
        let (clock, patience) = (bodies.clock(), bodies.path_state(slot).patience.clone());
        if clock.seconds_since(patience.tried_at) < JOINT_INTERVAL {
            return;
        }
        let (body, is_spent) = (bodies.body(slot), patience.joint_tries >= MAX_JOINT_TRIES);
        let is_tried = !is_spent
            && group::can_take_part(bodies, slot, nav)
            && walls::is_confined(walk::ground(bodies, slot, nav), body.position, body.radius)
            && self.try_plan(bodies, nav, planner, slot, patience.joint_tries);
        let path = bodies.path_state_mut(slot);
        path.patience.tried_at = clock.now();
        path.patience.joint_tries += u8::from(is_tried);
        path.patience.is_beyond_plans = !is_tried;
        let is_overdue = clock.seconds_since(patience.record_at) >= 2.0 * GIVE_UP_AFTER;
        if is_spent && is_overdue && path.post.is_none() {
            bodies.finish(slot, Status::Blocked);
        }
    }

    /// False if no plan could help: the bodies there are too many, or the way is barred.
    fn try_plan(
        &mut self,
        bodies: &mut Bodies,
        nav: &mut NavGrid,
        planner: &mut Planner,
        walker: Slot,
        level: u8,
    ) -> bool {
        let mut sizes = JOINT_CELLS.into_iter().take(usize::from(level) + 1).rev();
        let Some(group) = sizes.find_map(|size| Group::around(bodies, nav, walker, size)) else {
            return false;
        };
        let (tasks, work) = group.tasks(bodies, nav, walker, level > 0);
        planner.charge(work);
        let Some(tasks) = tasks else { return false };
        let (layouts, work) = solver::solve(&group.graph, &tasks, JOINT_WORK);
        planner.charge((work + tasks.len() * group.cells.len()) as u32);
        let Some(layouts) = layouts else { return true };
        self.0.retain(|other| {
            let overlaps = other.moves_any_of(bodies, &group.members);
            if overlaps {
                other.cancel(bodies);
            }
            !overlaps
        });
        self.0.push(Plan::start(bodies, nav, &group, &layouts, level));
        true
    }
}

/// Whether a walk to a fixed goal is jammed, or has long come no nearer than it once was. The second
/// finds bodies that give way to each other by turns, and so never seem jammed.
fn is_stuck(bodies: &mut Bodies, slot: Slot) -> bool {
    let (path, clock) = (bodies.path_state(slot), bodies.clock());
    let is_jammed = bodies.body(slot).is_walking()
        && clock.seconds_since(bodies.avoidance(slot).moved_at) >= JOINT_AFTER_JAM;
    if path.diversion() == Some(Diversion::Joint) {
        return false;
    } else if path.post.is_some() {
        return path.diversion() == Some(Diversion::Return)
            && (is_jammed || path.patience.returns > 2);
    } else if !bodies.body(slot).is_walking() || !walk::has_fixed_goal(bodies, slot) {
        return false;
    }
    let (left, radius) = (walk::remaining(bodies, slot), bodies.body(slot).radius);
    let is_on_route = !path.walks_without_path;
    let patience = &mut bodies.path_state_mut(slot).patience;
    if is_on_route && left < patience.record - radius {
        patience.set_record(left, clock.now());
    }
    is_jammed || clock.seconds_since(patience.record_at) >= JOINT_AFTER_NO_GAIN
}

//! Joint plans, for bodies that cannot get past each other by the local rules.
//!
//! A walker that stays stuck has the ground round it, and the bodies on that, planned as one puzzle.
//! If a plan cannot be found or followed, the next covers twice as much ground.

mod attempt;
mod dead_ends;
mod greedy;
mod group;
mod lattice;
mod plan;
mod solver;
mod tasks;
mod wedge;

pub(crate) use self::plan::is_in_plan;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use self::attempt::Attempt;
use self::group::Group;
use self::plan::{Plan, Progress};
use crate::motion::bodies::path_state::Diversion;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::{Order, Status};
use crate::motion::slot::{Identity, Slot};
use crate::motion::top_down::collide::walls;
use crate::motion::top_down::plan::arrival;
use crate::motion::top_down::plan::planner::Planner;
use crate::motion::top_down::traffic::headway;
use crate::motion::top_down::walk;
use crate::motion::tuning::{
    JOINT_AFTER_JAM, JOINT_AFTER_NO_GAIN, JOINT_CELLS, JOINT_EFFORT, JOINT_IN_THE_OPEN_AFTER,
    JOINT_INTERVAL, MAX_JOINT_TRIES, RETURNS_BEFORE_PLAN,
};
use crate::nav::NavGrid;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct JointPlans {
    plans: Vec<Plan>,
    /// A member of each plan that has broken down, with the level of the next.
    broken: VecDeque<(Identity, u8)>,
    /// One that is unfinished. No other starts meanwhile.
    attempt: Option<Attempt>,
    /// What attempts may still take in this tick.
    effort_left: u32,
}

impl JointPlans {
    /// Moves the members of every plan, and replaces the plans that have broken down.
    pub fn advance(&mut self, bodies: &mut Bodies, nav: &mut NavGrid, planner: &mut Planner) {
        self.plans.retain_mut(|plan| {
            let (slot, level) = match plan.advance(bodies, nav) {
                Progress::Running => return true,
                Progress::Done => return false,
                Progress::Stalled(slot) => (slot, plan.level.saturating_add(1)),
                Progress::Left(slot) => (slot, plan.level),
            };
            self.broken.push_back((bodies.identity(slot), level));
            plan.cancel(bodies);
            false
        });
        let effort = JOINT_EFFORT.0 + JOINT_EFFORT.1 * bodies.registry().count() as f32;
        self.effort_left = (effort * bodies.dt()) as u32;
        self.go_on(bodies, nav, planner);
        while self.attempt.is_none()
            && let Some((who, level)) = self.broken.pop_front()
        {
            if let Some(slot) = bodies.find(who)
                && usize::from(level) <= JOINT_CELLS.len()
                && !is_in_plan(bodies, slot)
                && planner.has_time()
            {
                self.try_plan(bodies, nav, planner, slot, level);
            }
        }
    }

    /// Due after collision. Frees the members that have locked each other in place.
    pub fn loosen(&self, bodies: &mut Bodies, nav: &NavGrid) {
        for plan in &self.plans {
            let members: Vec<Slot> = plan.active(bodies).collect();
            wedge::loosen(bodies, nav, &members);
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
        if !is_stuck(bodies, slot) || !planner.has_time() || self.attempt.is_some() {
            return;
        }
        let (clock, tries) = (bodies.clock(), bodies.path_state(slot).patience.headway.joint_tries);
        // Once plans cover all that they can, only a change in where the bodies are will help.
        let repeats = tries.saturating_sub(JOINT_CELLS.len() as u8);
        let interval = JOINT_INTERVAL * f32::from(1 + repeats);
        if clock.seconds_since(bodies.path_state(slot).patience.headway.tried_at) < interval {
            return;
        }
        // One that never makes room cannot let out those it has cornered, so repeats do not help it.
        let body = bodies.body(slot);
        let is_spent = tries >= if body.fixed { JOINT_CELLS.len() as u8 } else { MAX_JOINT_TRIES };
        let is_tried = !is_spent
            && group::can_take_part(bodies, slot)
            && (is_last_resort(bodies, slot)
                || walls::is_confined(walk::ground(bodies, slot, nav), body.position, body.radius))
            && self.try_plan(bodies, nav, planner, slot, tries);
        let headway = &mut bodies.path_state_mut(slot).patience.headway;
        headway.tried_at = clock.now();
        headway.joint_tries += u8::from(is_tried);
        headway.is_beyond_plans = !is_tried;
        if is_spent && bodies.body(slot).is_walking() {
            arrival::end_walk(bodies, slot, Status::Blocked);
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
        let mut work = 0;
        let effort = (level, is_last_resort(bodies, walker));
        let problem = Group::around(bodies, nav, walker, effort, &mut work).and_then(|group| {
            Some((tasks::assign(&group, bodies, nav, (walker, level > 0), &mut work)?, group))
        });
        planner.charge(work);
        let Some((tasks, group)) = problem else { return false };
        let members: Vec<Slot> = group.members.iter().map(|member| member.0).collect();
        // Plans that cut each other short would get nowhere, so only a later one replaces another.
        if self
            .plans
            .iter()
            .any(|other| other.level >= level && other.moves_any_of(bodies, &members))
        {
            return true;
        }
        self.attempt = Some(Attempt::new(bodies, walker, level, group, tasks));
        self.go_on(bodies, nav, planner);
        true
    }

    /// Goes on with the attempt, and starts its plan if it has found one.
    fn go_on(&mut self, bodies: &mut Bodies, nav: &NavGrid, planner: &mut Planner) {
        let Some(attempt) = self.attempt.take_if(|it| it.run(&mut self.effort_left, planner))
        else {
            return;
        };
        let level = attempt.level;
        let Some((group, layouts)) = attempt.outcome(bodies, nav) else { return };
        let members: Vec<Slot> = group.members.iter().map(|member| member.0).collect();
        self.plans.retain(|other| {
            let overlaps = other.moves_any_of(bodies, &members);
            if overlaps {
                other.cancel(bodies);
            }
            !overlaps
        });
        self.plans.push(Plan::start(bodies, &group, &layouts, level));
    }

    /// Whether those that were loaded can go on.
    pub fn is_valid(&self) -> bool {
        self.attempt.as_ref().is_none_or(Attempt::is_valid)
    }

    #[cfg(test)]
    pub fn is_searching(&self) -> bool {
        self.attempt.is_some()
    }
}

/// Whether a walk has been stuck for so long that a plan is worth trying even in the open.
fn is_last_resort(bodies: &Bodies, slot: Slot) -> bool {
    let jammed = bodies.clock().seconds_since(bodies.avoidance(slot).moved_at);
    let is_in_flock = matches!(bodies.order(slot), Order::Drive { .. });
    (is_in_flock || walk::has_fixed_goal(bodies, slot)) && jammed >= JOINT_IN_THE_OPEN_AFTER
}

/// Whether a body is jammed on its way somewhere, or has long come no nearer than it once was. The
/// second finds bodies that give way to each other by turns, and so never seem jammed.
fn is_stuck(bodies: &Bodies, slot: Slot) -> bool {
    let path = bodies.path_state(slot);
    let is_jammed =
        bodies.clock().seconds_since(bodies.avoidance(slot).moved_at) >= JOINT_AFTER_JAM;
    match path.diversion() {
        Some(Diversion::Joint) => false,
        Some(Diversion::Return) => {
            (is_jammed && bodies.body(slot).is_going())
                || path.patience.returns > RETURNS_BEFORE_PLAN
        }
        _ => {
            bodies.body(slot).is_going()
                && path.post.is_none()
                && headway::destination(bodies, slot).is_some()
                && (is_jammed || headway::seconds_without_gain(bodies, slot) >= JOINT_AFTER_NO_GAIN)
        }
    }
}

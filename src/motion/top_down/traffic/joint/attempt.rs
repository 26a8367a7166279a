//! The search for one joint plan, which is spread over ticks if it is long.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::group::{self, Group};
use super::lattice::Lattice;
use super::solver::{Layout, Solver, Task};
use crate::motion::bodies::store::Bodies;
use crate::motion::slot::{Identity, Slot};
use crate::motion::top_down::plan::planner::Planner;
use crate::motion::tuning::{JOINT_FOR_ONE_FROM, JOINT_FOR_ONE_WORK, JOINT_WORK};
use crate::nav::NavGrid;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Attempt {
    walker: Identity,
    pub level: u8,
    lattice: Arc<Lattice>,
    width: u8,
    /// With a task for each.
    members: Vec<Identity>,
    tasks: Arc<[Task]>,
    /// It has found no plan for everybody, and looks for one that gets the walker through.
    is_for_one: bool,
    seed: u32,
    /// The solver's effort and moves so far. After a save, it is run to there again.
    effort: u32,
    moves: u32,
    #[serde(skip)]
    solver: Option<Solver>,
}

impl Attempt {
    pub fn new(bodies: &Bodies, walker: Slot, level: u8, group: Group, tasks: Vec<Task>) -> Self {
        Self {
            walker: bodies.identity(walker),
            level,
            members: group.members.iter().map(|member| bodies.identity(member.0)).collect(),
            lattice: group.lattice,
            width: group.width,
            tasks: tasks.into(),
            is_for_one: false,
            seed: bodies.now(),
            effort: 0,
            moves: 0,
            solver: None,
        }
    }

    /// Goes on for as long as there is effort `left`. Returns whether it has finished.
    pub fn run(&mut self, left: &mut u32, planner: &mut Planner) -> bool {
        let budget = if self.is_for_one { JOINT_FOR_ONE_WORK } else { JOINT_WORK };
        let new = || Solver::new(&self.lattice.graph, &self.tasks, budget, self.seed);
        let solver = self.solver.get_or_insert_with(new);
        let has_finished = solver.run(self.effort as usize + *left as usize);
        let (effort, moves) = (solver.effort() as u32, solver.moves as u32);
        *left = left.saturating_sub(effort.saturating_sub(self.effort));
        planner.charge(moves.saturating_sub(self.moves));
        (self.effort, self.moves) = (effort, moves);
        if !has_finished {
            return false;
        }
        planner.charge((self.tasks.len() * self.lattice.len()) as u32);
        if solver.best.is_some() || self.is_for_one || self.level < JOINT_FOR_ONE_FROM {
            return true;
        }
        for (task, &who) in Arc::make_mut(&mut self.tasks).iter_mut().zip(&self.members) {
            task.is_optional = who != self.walker;
        }
        (self.is_for_one, self.effort, self.moves, self.solver) = (true, 0, 0, None);
        self.run(left, planner)
    }

    /// What it has found, for the members as they are now. Those who have left meanwhile are left out.
    pub fn outcome(self, bodies: &Bodies, nav: &NavGrid) -> Option<(Group, Vec<Layout>)> {
        let mut layouts = self.solver?.best?;
        let mut group = Group { lattice: self.lattice, members: Vec::new(), width: self.width };
        for who in self.members {
            let slot = bodies.find(who).filter(|&slot| group::can_take_part(bodies, slot));
            let vertex =
                slot.and_then(|it| group.vertex_near(bodies, nav, it, bodies.position(it)));
            match slot.zip(vertex) {
                Some(member) => group.members.push(member),
                None if who == self.walker => return None,
                None => {
                    layouts.iter_mut().for_each(|layout| _ = layout.remove(group.members.len()))
                }
            }
        }
        Some((group, layouts))
    }

    /// Whether a loaded one can go on.
    pub fn is_valid(&self) -> bool {
        let count = self.lattice.len();
        let fits =
            |it: &Task| it.is_open.len() == count && usize::from(it.start.max(it.goal)) < count;
        self.lattice.is_valid()
            && self.tasks.len() == self.members.len()
            && self.tasks.iter().all(fits)
    }
}

//! Paths on a graph for several agents at once, none of which share a vertex or swap along an edge.
//!
//! The method is Okumura's LaCAM (arXiv 2211.13432 and 2305.03632). A *layout* says where every agent
//! is. One [greedy step](super::greedy) proposes the next layout.
//! The search is depth first, and on returning to a layout it fixes more and more of the
//! agents' moves before the greedy step, so in the end it tries every successor.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::greedy::{ByAgent, GreedyStep, Node};
use crate::math::Digest;

pub(super) type Vertex = u16;
pub(super) type Neighbours = SmallVec<[Vertex; 4]>;
pub(super) type Layout = ByAgent<Vertex>;

/// Where an agent is once it has left the graph.
pub(super) const GONE: Vertex = Vertex::MAX;

/// The distance to a vertex that there is no way to.
pub(super) const UNREACHED: u16 = u16::MAX;

/// The most searches for one problem.
const SEARCHES: usize = 16;
/// The share of the budget for each until one succeeds. One that goes astray seldom recovers.
const SHARES: usize = 8;
/// The same where most agents are optional, which is tried only when the way is long.
const SHARES_FOR_ONE: usize = 2;
/// Steps more than the longest path, within which a solution is not worth bettering.
const GOOD_ENOUGH: usize = 8;
/// Vertices that are looked along in the time of a move.
const LOOKS_PER_MOVE: usize = 32;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Task {
    pub start: Vertex,
    pub goal: Vertex,
    /// It leaves the graph at its goal, which others may then use.
    pub leaves: bool,
    /// It never makes room, so each of its moves is towards its goal.
    pub is_fixed: bool,
    /// It heads for its goal, but chooses last, and a solution may leave it anywhere.
    pub is_optional: bool,
    /// By vertex, whether it may go there.
    pub is_open: Vec<bool>,
}

/// Looks for the layouts from the start to the goals, on a connected graph. It can stop anywhere and go
/// on later, with the same result.
///
/// One search may wander, so it searches again with other ties, and keeps the shortest.
#[derive(Clone, Debug)]
pub(super) struct Solver {
    step: GreedyStep,
    /// The most moves of an agent that it tries, and how many it has.
    budget: usize,
    pub moves: usize,
    seed: u32,
    /// How many searches are over.
    rounds: usize,
    search: Option<Search>,
    pub best: Option<Vec<Layout>>,
}

#[derive(Clone, Debug)]
struct Search {
    /// The count of moves at which it gives up.
    limit: usize,
    nodes: Vec<Node>,
    known: FxHashMap<Layout, usize>,
    open: Vec<usize>,
}

impl Solver {
    pub fn new(graph: &Arc<[Neighbours]>, tasks: &Arc<[Task]>, budget: usize, seed: u32) -> Self {
        let step = GreedyStep::new(graph, tasks);
        Self { step, budget, moves: 0, seed, rounds: 0, search: None, best: None }
    }

    /// The time that it has taken, in moves. One in a long lane takes longer.
    pub fn effort(&self) -> usize {
        self.moves + self.step.looks / LOOKS_PER_MOVE
    }

    /// Goes on until its effort comes to `until`. Returns whether it has finished.
    pub fn run(&mut self, until: usize) -> bool {
        while self.search.is_some() || !self.has_finished() {
            if self.effort() >= until {
                return false;
            }
            let mut search = self.search.take().unwrap_or_else(|| self.start_search());
            let mut outcome = ControlFlow::Continue(());
            while outcome.is_continue() && self.effort() < until {
                outcome = search.advance(&mut self.step, &mut self.moves);
            }
            if let ControlFlow::Break(found) = outcome {
                self.best = self.best.take().into_iter().chain(found).min_by_key(Vec::len);
                self.rounds += 1;
            } else {
                self.search = Some(search);
            }
        }
        true
    }

    fn has_finished(&self) -> bool {
        let ways = self.step.tasks.iter().zip(&self.step.distances).filter(|it| !it.0.is_optional);
        let farthest = ways.map(|(task, to_goal)| to_goal[usize::from(task.start)]).max();
        let is_good =
            |it: &Vec<Layout>| it.len() <= usize::from(farthest.unwrap_or(0)) + GOOD_ENOUGH;
        self.rounds == SEARCHES
            || self.moves >= self.budget
            || self.best.as_ref().is_some_and(is_good)
    }

    fn start_search(&mut self) -> Search {
        self.step.minds_dead_ends = self.rounds % 2 == 1;
        self.step.round = Digest(self.seed.into()).word(self.rounds as u64).0;
        let tasks = &self.step.tasks;
        let shares =
            if tasks.iter().any(|task| task.is_optional) { SHARES_FOR_ONE } else { SHARES };
        let allowed =
            self.best.as_ref().map_or(self.budget / shares, |best| 2 * best.len() * tasks.len());
        let first = self.step.node(tasks.iter().map(|task| task.start).collect(), None, &[]);
        let known = FxHashMap::from_iter([(first.layout.clone(), 0)]);
        Search {
            limit: self.budget.min(self.moves + allowed),
            nodes: vec![first],
            known,
            open: vec![0],
        }
    }
}

impl Search {
    /// Tries one successor of the latest layout. It ends with the layouts to the goals, or with none.
    fn advance(
        &mut self,
        step: &mut GreedyStep,
        moves: &mut usize,
    ) -> ControlFlow<Option<Vec<Layout>>> {
        let Self { limit, nodes, known, open } = self;
        let Some(&current) = open.last().filter(|_| *moves < *limit) else {
            return ControlFlow::Break(None);
        };
        let node = &mut nodes[current];
        let is_done =
            |(&at, task): (&Vertex, &Task)| task.is_optional || at == GONE || at == task.goal;
        if node.layout.iter().zip(step.tasks.iter()).all(is_done) {
            let chain = std::iter::successors(Some(current), |&index| nodes[index].parent);
            let mut layouts: Vec<_> = chain.map(|index| nodes[index].layout.clone()).collect();
            layouts.reverse();
            return ControlFlow::Break(Some(layouts));
        }
        let Some(fixed) = node.fixed_moves.pop_front() else {
            open.pop();
            return ControlFlow::Continue(());
        };
        if let Some(&agent) = node.order.get(fixed.len()) {
            let choices = step.choices(agent, node.layout[agent]).into_iter();
            node.fixed_moves.extend(choices.map(|to| fixed.iter().copied().chain([to]).collect()));
        }
        *moves += step.tasks.len();
        if let Some(layout) = step.after(node, &fixed, *moves) {
            let count = nodes.len();
            let index = *known.entry(layout.clone()).or_insert(count);
            if index == count {
                let child = step.node(layout, Some(current), &nodes[current].waited);
                nodes.push(child);
            }
            open.push(index);
        }
        ControlFlow::Continue(())
    }
}

/// The number of edges from each vertex to `goal`, over those that are open.
pub(super) fn distances(
    graph: &[Neighbours],
    goal: Vertex,
    is_open: impl Fn(usize) -> bool,
) -> Vec<u16> {
    let (mut distance, mut open) = (vec![UNREACHED; graph.len()], VecDeque::from([goal]));
    distance[usize::from(goal)] = 0;
    while let Some(from) = open.pop_front() {
        for &to in &graph[usize::from(from)] {
            if distance[usize::from(to)] == UNREACHED && is_open(to.into()) {
                distance[usize::from(to)] = distance[usize::from(from)] + 1;
                open.push_back(to);
            }
        }
    }
    distance
}

//! Paths on a graph for several agents at once, none of which share a vertex or swap along an edge.
//!
//! The method is Okumura's LaCAM (arXiv 2211.13432 and 2305.03632). A *layout* says where every agent
//! is. One greedy step, in which agents push and pull each other by priority, proposes the next
//! layout. The search is depth first, and on returning to a layout it fixes more and more of the
//! agents' moves before the greedy step, so in the end it tries every successor.

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::dead_ends::DeadEnds;
use crate::math::Digest;

pub(super) type Vertex = u16;
pub(super) type Neighbours = SmallVec<[Vertex; 4]>;
pub(super) type Layout = Vec<Vertex>;

/// Where an agent is once it has left the graph.
pub(super) const GONE: Vertex = Vertex::MAX;
const UNDECIDED: Vertex = Vertex::MAX - 1;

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

/// A layout that the search has reached.
struct Node {
    layout: Layout,
    parent: Option<usize>,
    /// The steps for which each agent has been away from its goal.
    waited: Vec<u32>,
    /// By agent, whether it keeps out of dead ends for now, in place of heading for its goal.
    kept_out: Vec<bool>,
    /// Who chooses first.
    order: Vec<usize>,
    /// Moves still to be tried, for the first so many of `order`.
    fixed_moves: VecDeque<SmallVec<[Vertex; 8]>>,
}

/// The layouts from the start to the goals, if they are found within `budget` moves of an agent.
/// Also gives the moves that were tried. The graph is connected.
///
/// One search may wander, so it searches again with other ties, and keeps the shortest.
pub(super) fn solve(
    graph: &[Neighbours],
    tasks: &[Task],
    budget: usize,
    seed: u32,
) -> (Option<Vec<Layout>>, usize) {
    let mut step = GreedyStep::new(graph, tasks);
    let way = |it: usize| step.distances[it][usize::from(tasks[it].start)];
    let farthest =
        (0..tasks.len()).filter(|&it| !tasks[it].is_optional).map(way).max().unwrap_or(0);
    let is_good = |layouts: &Vec<Layout>| layouts.len() <= usize::from(farthest) + GOOD_ENOUGH;
    let shares = if tasks.iter().any(|task| task.is_optional) { SHARES_FOR_ONE } else { SHARES };
    let (mut best, mut work) = (None::<Vec<Layout>>, 0);
    for round in 0..SEARCHES {
        step.minds_dead_ends = round % 2 == 1;
        step.round = Digest(seed.into()).word(round as u64).0;
        let allowed = best.as_ref().map_or(budget / shares, |best| 2 * best.len() * tasks.len());
        let limit = budget.min(work + allowed);
        let found = search(&mut step, &mut work, limit);
        best = best.into_iter().chain(found).min_by_key(Vec::len);
        if work >= budget || best.as_ref().is_some_and(is_good) {
            break;
        }
    }
    (best, work)
}

/// Goes on until `work` reaches `limit`.
fn search(step: &mut GreedyStep<'_>, work: &mut usize, limit: usize) -> Option<Vec<Layout>> {
    let tasks = step.tasks;
    let first = step.node(tasks.iter().map(|task| task.start).collect(), None, &[]);
    let mut known = FxHashMap::from_iter([(first.layout.clone(), 0)]);
    let (mut nodes, mut open) = (vec![first], vec![0]);
    while let Some(&current) = open.last().filter(|_| *work < limit) {
        let node = &mut nodes[current];
        let is_done =
            |(&at, task): (&Vertex, &Task)| task.is_optional || at == GONE || at == task.goal;
        if node.layout.iter().zip(tasks).all(is_done) {
            let chain = std::iter::successors(Some(current), |&index| nodes[index].parent);
            let mut layouts: Vec<_> = chain.map(|index| nodes[index].layout.clone()).collect();
            layouts.reverse();
            return Some(layouts);
        }
        let Some(fixed) = node.fixed_moves.pop_front() else {
            open.pop();
            continue;
        };
        if let Some(&agent) = node.order.get(fixed.len()) {
            let choices = step.choices(agent, node.layout[agent]).into_iter();
            node.fixed_moves.extend(choices.map(|to| fixed.iter().copied().chain([to]).collect()));
        }
        *work += tasks.len();
        let Some(layout) = step.after(node, &fixed, *work) else { continue };
        let count = nodes.len();
        let index = *known.entry(layout.clone()).or_insert(count);
        if index == count {
            let child = step.node(layout, Some(current), &nodes[current].waited);
            nodes.push(child);
        }
        open.push(index);
    }
    None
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

/// What lies past a vertex, for one who comes from a neighbour.
enum Onward {
    DeadEnd,
    Lane(Vertex),
    Junction,
}

/// Proposes one move for every agent.
struct GreedyStep<'a> {
    graph: &'a [Neighbours],
    tasks: &'a [Task],
    /// By agent, then by vertex.
    distances: Vec<Vec<u16>>,
    dead_ends: DeadEnds,
    /// Waiting outside them is slower where it is not needed, so only some searches do.
    minds_dead_ends: bool,
    kept_out: Vec<bool>,
    now: Layout,
    next: Layout,
    /// By vertex.
    occupant: Vec<Option<usize>>,
    is_reserved: Vec<bool>,
    /// Breaks ties, differently in each step.
    salt: u64,
    /// Breaks ties of priority, differently in each search.
    round: u64,
}

impl<'a> GreedyStep<'a> {
    fn new(graph: &'a [Neighbours], tasks: &'a [Task]) -> Self {
        Self {
            graph,
            tasks,
            distances: tasks
                .iter()
                .map(|it| distances(graph, it.goal, |at| it.is_open[at]))
                .collect(),
            dead_ends: DeadEnds::new(graph, &Vec::from_iter(tasks.iter().map(|task| task.goal))),
            minds_dead_ends: false,
            kept_out: Vec::new(),
            now: Vec::new(),
            next: Vec::new(),
            occupant: vec![None; graph.len()],
            is_reserved: vec![false; graph.len()],
            salt: 0,
            round: 0,
        }
    }

    fn distance(&self, agent: usize, from: Vertex) -> u16 {
        if self.kept_out[agent] {
            self.dead_ends.depth(from)
        } else {
            self.distances[agent][usize::from(from)]
        }
    }

    fn may_move(&self, agent: usize, from: Vertex, to: Vertex) -> bool {
        let [from, to] = [from, to].map(|it| self.distances[agent][usize::from(it)]);
        to < if self.tasks[agent].is_fixed { from } else { UNREACHED }
    }

    /// Where an agent can be after a step from `at`.
    fn choices(&self, agent: usize, at: Vertex) -> SmallVec<[Vertex; 5]> {
        let ways = self.graph[usize::from(at)].iter().copied();
        ways.filter(|&to| self.may_move(agent, at, to)).chain([at]).collect()
    }

    fn has_left(&self, agent: usize, at: Vertex) -> bool {
        at == GONE || (self.tasks[agent].leaves && at == self.tasks[agent].goal)
    }

    fn node(&self, layout: Layout, parent: Option<usize>, waited: &[u32]) -> Node {
        let kept_out = if self.minds_dead_ends {
            self.dead_ends.kept_out(&layout, |agent| self.has_left(agent, layout[agent]))
        } else {
            vec![false; layout.len()]
        };
        let wait = |(agent, &at): (usize, &Vertex)| {
            let is_there = if kept_out[agent] {
                self.dead_ends.depth(at) == 0
            } else {
                at == GONE || at == self.tasks[agent].goal
            };
            if is_there { 0 } else { waited.get(agent).unwrap_or(&0) + 1 }
        };
        let waited: Vec<u32> = layout.iter().enumerate().map(wait).collect();
        let mut order: Vec<usize> =
            (0..layout.len()).filter(|&agent| !self.has_left(agent, layout[agent])).collect();
        order.sort_by_key(|&it| {
            let tie = Digest(self.round).word(it as u64).0;
            (self.tasks[it].is_optional, Reverse((waited[it], tie)))
        });
        Node { layout, parent, waited, kept_out, order, fixed_moves: [SmallVec::new()].into() }
    }

    /// `None` if the fixed moves leave somebody with nowhere to be.
    fn after(&mut self, node: &Node, fixed: &[Vertex], salt: usize) -> Option<Layout> {
        self.salt = salt as u64;
        self.now.clone_from(&node.layout);
        self.kept_out.clone_from(&node.kept_out);
        self.next = vec![GONE; self.now.len()];
        for &agent in &node.order {
            self.next[agent] = UNDECIDED;
            self.occupant[usize::from(self.now[agent])] = Some(agent);
        }
        let mut moves = node.order.iter().zip(fixed);
        let is_possible = moves.all(|(&agent, &to)| self.reserve(agent, to))
            && node
                .order
                .iter()
                .all(|&agent| self.next[agent] != UNDECIDED || self.choose(agent, agent));
        for &agent in &node.order {
            self.occupant[usize::from(self.now[agent])] = None;
            if let Some(is_reserved) = self.is_reserved.get_mut(usize::from(self.next[agent])) {
                *is_reserved = false;
            }
        }
        is_possible.then(|| self.next.clone())
    }

    /// Takes a vertex, unless it is taken or the move would close a ring of agents who each step
    /// into the next one's place. Circles cannot do that, since somebody has to move first.
    fn reserve(&mut self, agent: usize, to: Vertex) -> bool {
        let occupant = |at: Vertex| *self.occupant.get(usize::from(at))?;
        let ahead = |&it: &usize| occupant(self.next[it]).filter(|&other| other != it);
        let closes_ring = || {
            std::iter::successors(occupant(to), ahead).any(|it| self.next[it] == self.now[agent])
        };
        if self.is_reserved[usize::from(to)] || (to != self.now[agent] && closes_ring()) {
            return false;
        }
        self.next[agent] = to;
        self.is_reserved[usize::from(to)] = true;
        true
    }

    /// Finds an agent a move, pushing whoever is there. False if it can only stay, though its place
    /// is wanted. `first` began the chain of pushes, so an agent that must go back steps off its way.
    fn choose(&mut self, agent: usize, first: usize) -> bool {
        let at = self.now[agent];
        let mut choices = self.choices(agent, at);
        choices.sort_by_key(|&to| {
            let gains = |agent| self.distance(agent, to) < self.distance(agent, at);
            let hinders = gains(first) && !gains(agent);
            (
                hinders,
                self.distance(agent, to),
                Digest(self.salt).word(agent as u64).word(to.into()).0 >> 32,
            )
        });
        let partner = self.partner(agent, choices[0]);
        if partner.is_some() {
            choices.reverse();
        }
        for (rank, to) in choices.into_iter().enumerate() {
            self.next[agent] = UNDECIDED;
            if !self.reserve(agent, to) {
                continue;
            }
            let pushed = self.occupant[usize::from(to)].filter(|&it| self.next[it] == UNDECIDED);
            if pushed.is_some_and(|other| !self.choose(other, first)) {
                continue;
            }
            let follows =
                |&it: &usize| self.next[it] == UNDECIDED && self.may_move(it, self.now[it], at);
            if let Some(partner) = partner.filter(|it| rank == 0 && follows(it)) {
                self.reserve(partner, at);
            }
            return true;
        }
        self.next[agent] = at;
        self.is_reserved[usize::from(at)] = true;
        false
    }

    /// The agent with whom this one must change places. It then backs away from `best`, and draws
    /// that one after it, until they come to a junction.
    fn partner(&self, agent: usize, best: Vertex) -> Option<usize> {
        let at = self.now[agent];
        if best == at || self.tasks[agent].is_fixed {
            return None;
        }
        let ahead = self.occupant[usize::from(best)]
            .filter(|&it| self.next[it] == UNDECIDED && self.must_pass(agent, it, at, best));
        let behind = || {
            let others = self.graph[usize::from(at)].iter().filter(|&&it| it != best);
            let mut others = others.filter_map(|&it| self.occupant[usize::from(it)]);
            others.find(|&other| self.must_pass(other, agent, at, best))
        };
        ahead.or_else(behind).filter(|_| self.leads_to_junction(best, at))
    }

    /// Whether `pusher`, at `from`, would only drive `other` along a lane that it must come back by.
    fn must_pass(&self, pusher: usize, other: usize, mut from: Vertex, mut to: Vertex) -> bool {
        let gains = |agent, from, to| self.distance(agent, to) < self.distance(agent, from);
        while gains(pusher, from, to) {
            match self.onward(from, to) {
                Onward::Junction => return false,
                // Only the graph ends here, but `other` cannot be pushed out of it.
                Onward::DeadEnd if self.has_left(pusher, to) => return !self.has_left(other, to),
                Onward::DeadEnd => break,
                Onward::Lane(next) => (from, to) = (to, next),
            }
        }
        gains(other, to, from) && (self.distance(pusher, from) == 0 || gains(pusher, from, to))
    }

    fn leads_to_junction(&self, start: Vertex, mut to: Vertex) -> bool {
        let mut from = start;
        while to != start {
            match self.onward(from, to) {
                Onward::Junction => return true,
                Onward::DeadEnd => return false,
                Onward::Lane(next) => (from, to) = (to, next),
            }
        }
        false
    }

    /// A niche that holds an agent at its goal is no way on.
    fn onward(&self, from: Vertex, at: Vertex) -> Onward {
        let is_filled = |it: Vertex| {
            self.graph[usize::from(it)].len() == 1
                && self.occupant[usize::from(it)].is_some_and(|agent| self.tasks[agent].goal == it)
        };
        let mut ways =
            self.graph[usize::from(at)].iter().filter(|&&it| it != from && !is_filled(it));
        match (ways.next(), ways.next()) {
            (None, _) => Onward::DeadEnd,
            (Some(&next), None) => Onward::Lane(next),
            (Some(_), Some(_)) => Onward::Junction,
        }
    }
}

//! One step of the [solver](super::solver), in which agents push and pull each other by priority.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Arc;

use smallvec::{SmallVec, smallvec};

use super::dead_ends::DeadEnds;
use super::solver::{GONE, Layout, Neighbours, Task, UNREACHED, Vertex, distances};
use crate::math::Digest;

const UNDECIDED: Vertex = Vertex::MAX - 1;

/// Something for each agent.
pub(super) type ByAgent<T> = SmallVec<[T; 8]>;

/// A layout that the search has reached.
#[derive(Clone, Debug)]
pub(super) struct Node {
    pub layout: Layout,
    pub parent: Option<usize>,
    /// The steps for which each agent has been away from its goal.
    pub waited: ByAgent<u32>,
    /// By agent, whether it keeps out of dead ends for now, in place of heading for its goal.
    kept_out: ByAgent<bool>,
    /// Who chooses first.
    pub order: ByAgent<usize>,
    /// Moves still to be tried, for the first so many of `order`.
    pub fixed_moves: VecDeque<SmallVec<[Vertex; 8]>>,
}

/// What lies past a vertex, for one who comes from a neighbour.
enum Onward {
    DeadEnd,
    Lane(Vertex),
    Junction,
}

/// Proposes one move for every agent.
#[derive(Clone, Debug)]
pub(super) struct GreedyStep {
    graph: Arc<[Neighbours]>,
    pub tasks: Arc<[Task]>,
    /// By vertex: for one in a lane with no niche beside it, the exclusive or of its two neighbours.
    lanes: Vec<Option<Vertex>>,
    /// How many vertices it has looked along.
    pub looks: usize,
    /// By agent, then by vertex.
    pub distances: Vec<Vec<u16>>,
    dead_ends: DeadEnds,
    /// Waiting outside them is slower where it is not needed, so only some searches do.
    pub minds_dead_ends: bool,
    kept_out: ByAgent<bool>,
    now: Layout,
    next: Layout,
    /// By vertex.
    occupant: Vec<Option<usize>>,
    is_reserved: Vec<bool>,
    /// Breaks ties, differently in each step.
    salt: u64,
    /// Breaks ties of priority, differently in each search.
    pub round: u64,
}

impl GreedyStep {
    pub fn new(graph: &Arc<[Neighbours]>, tasks: &Arc<[Task]>) -> Self {
        let lane = |ways: &Neighbours| {
            let is_plain = ways.iter().all(|&it| graph[usize::from(it)].len() > 1);
            (ways.len() == 2 && is_plain).then(|| ways[0] ^ ways[1])
        };
        Self {
            graph: graph.clone(),
            tasks: tasks.clone(),
            lanes: graph.iter().map(lane).collect(),
            looks: 0,
            distances: tasks
                .iter()
                .map(|it| distances(graph, it.goal, |at| it.is_open[at]))
                .collect(),
            dead_ends: DeadEnds::new(graph, &Vec::from_iter(tasks.iter().map(|task| task.goal))),
            minds_dead_ends: false,
            kept_out: SmallVec::new(),
            now: SmallVec::new(),
            next: SmallVec::new(),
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

    fn gains(&self, agent: usize, from: Vertex, to: Vertex) -> bool {
        self.distance(agent, to) < self.distance(agent, from)
    }

    fn may_move(&self, agent: usize, from: Vertex, to: Vertex) -> bool {
        let [from, to] = [from, to].map(|it| self.distances[agent][usize::from(it)]);
        to < if self.tasks[agent].is_fixed { from } else { UNREACHED }
    }

    /// Where an agent can be after a step from `at`.
    pub fn choices(&self, agent: usize, at: Vertex) -> SmallVec<[Vertex; 5]> {
        let ways = self.graph[usize::from(at)].iter().copied();
        ways.filter(|&to| self.may_move(agent, at, to)).chain([at]).collect()
    }

    fn has_left(&self, agent: usize, at: Vertex) -> bool {
        at == GONE || (self.tasks[agent].leaves && at == self.tasks[agent].goal)
    }

    pub fn node(&self, layout: Layout, parent: Option<usize>, waited: &[u32]) -> Node {
        let kept_out = if self.minds_dead_ends {
            self.dead_ends.kept_out(&layout, |agent| self.has_left(agent, layout[agent]))
        } else {
            smallvec![false; layout.len()]
        };
        let wait = |(agent, &at): (usize, &Vertex)| {
            let is_there = if kept_out[agent] {
                self.dead_ends.depth(at) == 0
            } else {
                at == GONE || at == self.tasks[agent].goal
            };
            if is_there { 0 } else { waited.get(agent).unwrap_or(&0) + 1 }
        };
        let waited: ByAgent<u32> = layout.iter().enumerate().map(wait).collect();
        let rank = |it: usize| {
            let tie = Digest(self.round).word(it as u64).0;
            (self.tasks[it].is_optional, Reverse((waited[it], tie)), it)
        };
        let present = (0..layout.len()).filter(|&agent| !self.has_left(agent, layout[agent]));
        let mut ranks: ByAgent<_> = present.map(rank).collect();
        ranks.sort_unstable();
        let order = ranks.iter().map(|it| it.2).collect();
        Node { layout, parent, waited, kept_out, order, fixed_moves: [SmallVec::new()].into() }
    }

    /// `None` if the fixed moves leave somebody with nowhere to be.
    pub fn after(&mut self, node: &Node, fixed: &[Vertex], salt: usize) -> Option<Layout> {
        self.salt = salt as u64;
        self.now.clone_from(&node.layout);
        self.kept_out.clone_from(&node.kept_out);
        self.next = smallvec![GONE; self.now.len()];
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
        let ranked = |to: Vertex| {
            let gains = |agent| self.gains(agent, at, to);
            let (hinders, distance) = (gains(first) && !gains(agent), self.distance(agent, to));
            let tie = Digest(self.salt).word(agent as u64).word(to.into()).0 >> 32;
            (u64::from(hinders) << 48 | u64::from(distance) << 32 | tie, to)
        };
        let mut choices: SmallVec<[_; 5]> =
            self.choices(agent, at).into_iter().map(ranked).collect();
        choices.sort_by_key(|it| it.0);
        let partner = self.partner(agent, choices[0].1);
        if partner.is_some() {
            choices.reverse();
        }
        for (rank, (_, to)) in choices.into_iter().enumerate() {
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
    fn partner(&mut self, agent: usize, best: Vertex) -> Option<usize> {
        let at = self.now[agent];
        if best == at || self.tasks[agent].is_fixed {
            return None;
        }
        let ahead = self.occupant[usize::from(best)]
            .filter(|&it| self.next[it] == UNDECIDED && self.must_pass(agent, it, at, best));
        let behind = || {
            let others = self.graph[usize::from(at)].iter().filter(|&&it| it != best);
            let others: SmallVec<[_; 4]> =
                others.filter_map(|&it| self.occupant[usize::from(it)]).collect();
            others.into_iter().find(|&other| self.must_pass(other, agent, at, best))
        };
        ahead.or_else(behind).filter(|_| self.leads_to_junction(best, at))
    }

    /// Whether `pusher`, at `from`, would only drive `other` along a lane that it must come back by.
    fn must_pass(&mut self, pusher: usize, other: usize, mut from: Vertex, mut to: Vertex) -> bool {
        while self.gains(pusher, from, to) {
            match self.onward(from, to) {
                Onward::Junction => return false,
                // Only the graph ends here, but `other` cannot be pushed out of it.
                Onward::DeadEnd if self.has_left(pusher, to) => return !self.has_left(other, to),
                Onward::DeadEnd => break,
                Onward::Lane(next) => (from, to) = (to, next),
            }
        }
        self.gains(other, to, from)
            && (self.distance(pusher, from) == 0 || self.gains(pusher, from, to))
    }

    fn leads_to_junction(&mut self, start: Vertex, mut to: Vertex) -> bool {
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
    #[inline(always)]
    fn onward(&mut self, from: Vertex, at: Vertex) -> Onward {
        self.looks += 1;
        if let Some(both) = self.lanes[usize::from(at)] {
            return Onward::Lane(both ^ from);
        }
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

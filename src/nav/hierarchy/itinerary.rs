//! A way through the hierarchy that is fine near its start, and ever coarser towards its goal.
//!
//! A walker keeps its itinerary and refines the front as it goes. Each refinement uses up some of a
//! coarser part, so it must arrive. Planning afresh each time could send it to and fro.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::layer::{Node, UNIT};
use super::search::{ClusterSearch, Ends};
use crate::map::Cell;
use crate::nav::cost::{self, STRAIGHT};
use crate::nav::tuning::{CLUSTER_RADIUS, LEAST_STOPS_AHEAD, RADII_AHEAD};

/// A [`Refinement`] as a walker keeps it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Itinerary {
    goal: Cell,
    /// Each with a cell in place of its cluster, which an edit may renumber.
    stops: Vec<(Cell, u8, u64)>,
}

impl Itinerary {
    /// Whether a cell is its goal, or so near to it that its last stop may hold both.
    pub fn may_lead_to(&self, cell: Cell) -> bool {
        let is_coarse = self.stops.last().is_some_and(|stop| stop.1 > 0);
        let apart = self.goal.x.abs_diff(cell.x).max(self.goal.y.abs_diff(cell.y));
        apart == 0 || (is_coarse && u64::from(apart) <= RADII_AHEAD * CLUSTER_RADIUS)
    }
}

/// A cluster on the way. It meets the next, which is of the same level or a higher one.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub node: Node,
    pub height: usize,
    /// An estimate of the cost from it to the goal.
    pub left: u64,
}

pub(super) struct Refinement<'a> {
    pub search: ClusterSearch<'a>,
    /// The lowest clusters in which the way may start, and in which it may end.
    starts: Vec<Node>,
    ends: Vec<Node>,
    goal: Cell,
    pub stops: Vec<Stop>,
    /// The lowest clusters of a resumed itinerary that the walker has left.
    pub behind: Vec<Node>,
    /// Whether it only adds to the finer stops, and within the coarser ones. Otherwise it looks for a
    /// cheaper way from where the walker is, which may lead back.
    pub keeps_stops: bool,
}

impl<'a> Refinement<'a> {
    pub fn new(search: ClusterSearch<'a>, starts: Vec<Node>, ends: Vec<Node>, goal: Cell) -> Self {
        Self {
            search,
            starts,
            ends,
            goal,
            stops: Vec::new(),
            behind: Vec::new(),
            keeps_stops: false,
        }
    }

    pub fn itinerary(&self) -> Itinerary {
        let kept = |it: &Stop| (self.search.centre(it.height, it.node), it.height as u8, it.left);
        Itinerary { goal: self.goal, stops: self.stops.iter().map(kept).collect() }
    }

    /// Takes up an itinerary from where the walker is now, and gives its [`aim`](Self::aim) at the
    /// lowest level. It fails if the walker has left it, or it no longer leads to the goal.
    pub fn resume(&mut self, itinerary: &Itinerary) -> Option<usize> {
        let ClusterSearch { hierarchy, steps, .. } = self.search;
        let stop = |&(cell, height, left): &(Cell, u8, u64)| {
            let node =
                hierarchy.ancestor(steps, hierarchy.cluster_at(steps, cell)?, 0, height.into());
            Some(Stop { node: node?, height: height.into(), left: left.min(cost::INFINITE) })
        };
        self.stops = itinerary.stops.iter().map(stop).collect::<Option<_>>()?;
        let (search, starts) = (&mut self.search, &self.starts);
        let mut lowest = self.stops.iter().take_while(|stop| stop.height == 0).zip(0..);
        let within = lowest.clone().filter(|(stop, _)| starts.contains(&stop.node)).last();
        let (_, here) = within.or_else(|| {
            lowest.find(|(stop, _)| starts.iter().any(|&start| search.meets(0, start, stop.node)))
        })?;
        self.behind = self.stops.drain(..here).map(|stop| stop.node).collect();
        let last = self.stops.last()?;
        let is_whole = search.ancestors(&self.ends, 0, last.height).contains(&last.node)
            && self.stops.windows(2).all(|pair| {
                let from = hierarchy.ancestor(steps, pair[0].node, pair[0].height, pair[1].height);
                from.is_some_and(|from| search.meets(pair[1].height, from, pair[1].node))
            });
        is_whole.then(|| self.aim(0))?
    }

    /// Finds a new way, at the highest level that has one, and gives its [`aim`](Self::aim) at the
    /// lowest.
    pub fn begin(&mut self) -> Option<usize> {
        let (height, way) = (0..self.search.hierarchy.levels.len()).rev().find_map(|height| {
            let ends = self.search.ancestors(&self.ends, 0, height);
            let starts = self.search.ancestors(&self.starts, 0, height);
            ends.first()?;
            Some((
                height,
                self.search.find(height, &starts, (Ends::Among(&ends), self.goal), None)?,
            ))
        })?;
        self.stops.clear();
        self.behind.clear();
        self.replace(0..0, height, &way, (self.goal, 0));
        self.aim(0)
    }

    /// The place of the stop of this level that a finer search should head for: the first that is
    /// far enough ahead, or the last of all. It refines coarser stops until there is one.
    fn aim(&mut self, height: usize) -> Option<usize> {
        let far = RADII_AHEAD * self.search.hierarchy.levels[height].radius() * (STRAIGHT / UNIT);
        loop {
            let [first, end] =
                [height, height + 1].map(|it| self.stops.partition_point(|stop| stop.height < it));
            let is_far = |&place: &usize| self.stops[place].left + far <= self.stops[first].left;
            let aim = (first + LEAST_STOPS_AHEAD..end).find(is_far);
            if aim.is_some() || end == self.stops.len() {
                return aim.or(end.checked_sub(1));
            }
            self.refine(height)?;
        }
    }

    /// Replaces the stops up to the aim of the level above with a way at this level.
    fn refine(&mut self, height: usize) -> Option<()> {
        let place = self.aim(height + 1)?;
        let (search, aim) = (&mut self.search, self.stops[place]);
        let own = self.stops.iter().rposition(|stop| stop.height == height);
        let kept = own.filter(|_| self.keeps_stops);
        let starts = match kept {
            Some(last) => vec![self.stops[last].node],
            None => search.ancestors(&self.starts, 0, height),
        };
        let replaced = kept.unwrap_or(0)..place + 1;
        let mut along = search.ancestors(&starts, height, height + 1);
        for stop in &self.stops[replaced.clone()] {
            let above = search.hierarchy.ancestor(search.steps, stop.node, stop.height, height + 1);
            along.extend(above.filter(|it| !along.contains(it)));
        }
        let corridor = match kept {
            Some(_) => along.into_iter().collect(),
            None => search.corridor(height + 1, &along),
        };
        let last;
        let (ends, cell, left) = if place + 1 == self.stops.len() {
            last = search.ancestors(&self.ends, 0, height);
            (Ends::Among(&last), self.goal, 0)
        } else {
            (Ends::Under(aim.node), search.centre(aim.height, aim.node), aim.left)
        };
        let way = search.find(height, &starts, (ends, cell), Some(&corridor))?;
        self.replace(replaced, height, &way, (cell, left));
        Some(())
    }

    /// Puts a way in place of some stops. It ends near `cell`, from which `left` is to go.
    fn replace(
        &mut self,
        stops: Range<usize>,
        height: usize,
        way: &[(Node, u64)],
        (cell, left): (Cell, u64),
    ) {
        let gap =
            |last: &(Node, u64)| cost::octile(self.search.centre(height, last.0), cell) / UNIT;
        let left = left + way.last().map_or(0, gap);
        let new = way.iter().map(|&(node, cost)| Stop { node, height, left: left + cost });
        self.stops.splice(stops, new);
    }
}

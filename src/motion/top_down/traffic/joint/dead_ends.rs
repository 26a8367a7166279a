//! The dead ends of a graph, and who has to keep out of them for now.
//!
//! Nobody can pass in a dead end, so those with goals in one must go in deepest first, and only
//! once all others have come out. A greedy step alone finds that order one swap at a time.

use std::cmp::Reverse;

use smallvec::smallvec;

use super::greedy::ByAgent;

/// A place on a dead end: its tip, and how far in that is. The junction is at depth 0.
type Place = (u16, u16);

#[derive(Clone, Debug)]
pub(super) struct DeadEnds {
    /// By vertex, on the dead ends that hold a goal.
    places: Vec<Option<Place>>,
    /// The agents with goals on them, by dead end and then deepest first.
    tenants: Vec<(Place, usize)>,
}

impl DeadEnds {
    pub fn new(graph: &[impl AsRef<[u16]>], goals: &[u16]) -> Self {
        let ways = |vertex: u16| graph[usize::from(vertex)].as_ref();
        let mut places = vec![None; graph.len()];
        for tip in (0..graph.len() as u16).filter(|&vertex| ways(vertex).len() == 1) {
            let (mut lane, mut next) = (vec![tip], ways(tip)[0]);
            while let &[a, b] = ways(next) {
                let onward = if lane.last() == Some(&a) { b } else { a };
                lane.push(std::mem::replace(&mut next, onward));
            }
            if ways(next).len() > 2 && lane.iter().any(|vertex| goals.contains(vertex)) {
                for (&vertex, depth) in lane.iter().rev().zip(1..) {
                    places[usize::from(vertex)] = Some((tip, depth));
                }
            }
        }
        let tenant = |(agent, &goal): (usize, &u16)| Some((places[usize::from(goal)]?, agent));
        let mut tenants: Vec<_> = goals.iter().enumerate().filter_map(tenant).collect();
        tenants.sort_by_key(|&(place, _)| Reverse(place));
        Self { places, tenants }
    }

    /// How far a vertex is into a dead end that holds a goal.
    pub fn depth(&self, vertex: u16) -> u16 {
        self.place(vertex).map_or(0, |place| place.1)
    }

    fn place(&self, vertex: u16) -> Option<Place> {
        *self.places.get(usize::from(vertex))?
    }

    /// By agent, whether it has to keep out of the dead end that its goal is on. `layout` is where
    /// each is, unless it `has_left`.
    pub fn kept_out(&self, layout: &[u16], has_left: impl Fn(usize) -> bool) -> ByAgent<bool> {
        let mut kept_out = smallvec![false; layout.len()];
        let inside =
            |agent: usize| Some((self.place(layout[agent]).filter(|_| !has_left(agent))?, agent));
        let insiders: ByAgent<_> = (0..layout.len()).filter_map(inside).collect();
        for tenants in self.tenants.chunk_by(|a, b| a.0.0 == b.0.0) {
            let tip = tenants[0].0.0;
            let depth = |agent: usize| {
                self.place(layout[agent]).filter(|place| place.0 == tip).map_or(0, |place| place.1)
            };
            let is_stranger =
                |it: &&(Place, usize)| it.0.0 == tip && tenants.iter().all(|own| own.1 != it.1);
            let deepest_stranger = insiders.iter().filter(is_stranger).map(|it| it.0.1).max();
            let (present, mut is_in_order) = (tenants.iter().filter(|it| !has_left(it.1)), true);
            for &(goal, agent) in present.clone() {
                let is_misplaced = |&(its_goal, other): &(Place, usize)| {
                    its_goal != goal && (its_goal > goal) != (depth(other) > depth(agent))
                };
                is_in_order = is_in_order
                    && deepest_stranger <= Some(depth(agent))
                    && !present.clone().any(is_misplaced);
                kept_out[agent] = !is_in_order;
            }
        }
        kept_out
    }
}

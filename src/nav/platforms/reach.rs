//! All the ground that can be got to, shared by the sections that lead to each other.

use std::sync::Arc;

use super::graph::{BlockId, Graph, SectionId};
use super::level::latest;
use super::tiles::Tiles;
use super::tuning::KEPT_FIELDS;
use crate::math::Vec2;

/// The ends of some stretches of level ground.
pub(crate) type Stretches = Arc<[(Vec2, Vec2)]>;

/// A graph as bare lists, which are quick to go through. It must be dropped when that changes.
#[derive(Clone, Debug)]
pub(super) struct Reach {
    /// Sorted. The other lists hold indices into this one.
    sections: Vec<SectionId>,
    onward: Edges,
    back: Edges,
    /// For each section, one with which it has a way in both directions, once that is known.
    component: Vec<Option<u32>>,
    /// For the components that have lately asked.
    ground: Vec<(u32, Reached)>,
}

/// All that can be got to from one section.
#[derive(Clone, Debug)]
pub(super) struct Reached {
    /// Sorted.
    pub sections: Vec<SectionId>,
    /// In the same order.
    pub stretches: Stretches,
}

impl Reach {
    pub fn new(graph: &Graph, tiles: Tiles<'_>) -> Self {
        let sections = graph.sorted_sections();
        let width = sections.iter().map(|id| id.0.1 as usize + 1).max().unwrap_or(0);
        let place = |(row, along): BlockId| row as usize * width + along as usize;
        let mut firsts = vec![0; sections.last().map_or(0, |last| place(last.0) + 1)];
        for (index, id) in sections.iter().enumerate().filter(|it| it.1.1 == 0) {
            firsts[place(id.0)] = index as u32;
        }
        let mut back = Edges { starts: vec![0], ends: Vec::new() };
        for &id in &sections {
            let sources = graph.arrivals(tiles, id).map(|arrival| arrival.id.0);
            back.ends.extend(sources.map(|(block, index)| firsts[place(block)] + u32::from(index)));
            back.starts.push(back.ends.len() as u32);
        }
        let (component, onward) = (vec![None; sections.len()], back.reversed());
        Self { sections, onward, back, component, ground: Vec::new() }
    }

    pub fn ground(&mut self, graph: &Graph, from: SectionId) -> Option<&Reached> {
        let Self { sections, onward, back, component, ground } = self;
        let start = sections.binary_search(&from).ok()?;
        let key = component[start].unwrap_or(start as u32);
        let find = || {
            let reached = onward.spread(start, |_| true);
            let returns = back.spread(start, |section| reached[section]);
            for (known, _) in component.iter_mut().zip(returns).filter(|it| it.1) {
                *known = Some(key);
            }
            let sections =
                Vec::from_iter(sections.iter().zip(reached).filter(|it| it.1).map(|it| *it.0));
            let stretches =
                sections.iter().filter_map(|&id| graph.section(id).firm_ends()).collect();
            (key, Reached { sections, stretches })
        };
        Some(&latest(ground, KEPT_FIELDS, |it| it.0 == key, find).1)
    }
}

/// For each section, some others.
#[derive(Clone, Debug)]
struct Edges {
    /// Where each section's are in `ends`, and then the length of that.
    starts: Vec<u32>,
    ends: Vec<u32>,
}

impl Edges {
    fn of(&self, section: usize) -> impl Iterator<Item = usize> {
        let own = &self.ends[self.starts[section] as usize..self.starts[section + 1] as usize];
        own.iter().map(|&end| end as usize)
    }

    fn reversed(&self) -> Self {
        let (mut starts, mut ends) = (vec![0; self.starts.len()], vec![0; self.ends.len()]);
        self.ends.iter().for_each(|&end| starts[end as usize] += 1);
        (1..starts.len()).for_each(|index| starts[index] += starts[index - 1]);
        for section in 0..self.starts.len() - 1 {
            for end in self.of(section) {
                starts[end] -= 1;
                ends[starts[end] as usize] = section as u32;
            }
        }
        Self { starts, ends }
    }

    /// For each section, whether they lead to it through those that are `allowed`.
    fn spread(&self, start: usize, allowed: impl Fn(usize) -> bool) -> Vec<bool> {
        let (mut reached, mut open) = (vec![false; self.starts.len() - 1], vec![start]);
        reached[start] = true;
        while let Some(section) = open.pop() {
            let next = self.of(section).filter(|&it| allowed(it));
            open.extend(next.filter(|&it| !std::mem::replace(&mut reached[it], true)));
        }
        reached
    }
}

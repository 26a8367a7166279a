//! All the ground that can be got to, shared by the sections that lead to each other.

use std::sync::Arc;

use super::graph::{Graph, SectionId};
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
    onward: Vec<Vec<u32>>,
    back: Vec<Vec<u32>>,
    /// For each section, one with which it has a way in both directions, once that is known.
    component: Vec<Option<u32>>,
    /// For the components that have lately asked.
    ground: Vec<(u32, Stretches)>,
}

impl Reach {
    pub fn new(graph: &Graph, tiles: Tiles<'_>) -> Self {
        let sections = graph.sorted_sections();
        let (mut onward, mut back) = (Vec::new(), vec![Vec::new(); sections.len()]);
        for (&id, index) in sections.iter().zip(0..) {
            let ends = graph.section(id).moves.iter().filter_map(|it| graph.locate(tiles, it.to));
            let ends = ends.filter_map(|end| Some(sections.binary_search(&end).ok()? as u32));
            let ends: Vec<u32> = ends.collect();
            ends.iter().for_each(|&end| back[end as usize].push(index));
            onward.push(ends);
        }
        Self { component: vec![None; sections.len()], sections, onward, back, ground: Vec::new() }
    }

    /// In the order of their sections.
    pub fn ground(&mut self, graph: &Graph, from: SectionId) -> Option<Stretches> {
        let Self { sections, onward, back, component, ground } = self;
        let start = sections.binary_search(&from).ok()?;
        let key = component[start].unwrap_or(start as u32);
        let find = || {
            let reached = spread(onward, start, |_| true);
            let returns = spread(back, start, |section| reached[section]);
            for (known, _) in component.iter_mut().zip(returns).filter(|it| it.1) {
                *known = Some(key);
            }
            let ids = sections.iter().zip(reached).filter(|it| it.1);
            (key, ids.filter_map(|(id, _)| graph.section(*id).firm_ends()).collect())
        };
        Some(latest(ground, KEPT_FIELDS, |it| it.0 == key, find).1.clone())
    }
}

/// For each section, whether `ways` lead to it through those that are `allowed`.
fn spread(ways: &[Vec<u32>], start: usize, allowed: impl Fn(usize) -> bool) -> Vec<bool> {
    let (mut reached, mut open) = (vec![false; ways.len()], vec![start]);
    reached[start] = true;
    while let Some(section) = open.pop() {
        let next = ways[section].iter().map(|&it| it as usize).filter(|&it| allowed(it));
        open.extend(next.filter(|&it| !std::mem::replace(&mut reached[it], true)));
    }
    reached
}

//! The graphs of the builds in use, kept up to date with the map.

use std::collections::BTreeSet;

use super::build::Build;
use super::graph::Graph;
use super::hierarchy::Hierarchy;
use super::level::Level;
use super::tiles::Tiles;
use super::tuning::KEPT_GRAPHS;
use crate::map::{Cell, Grid};
use crate::nav::links::Links;

/// A graph for each build that has lately asked, the latest last. No answer depends on which.
#[derive(Clone, Debug, Default)]
pub(crate) struct Levels(Vec<Kept>);

#[derive(Clone, Debug)]
struct Kept {
    graph: Graph,
    /// The cells that have changed since it was last asked.
    changed: BTreeSet<Cell>,
    /// Those that the graph has.
    links: Links,
    hierarchy: Hierarchy,
}

impl Kept {
    fn new(tiles: Tiles<'_>, build: Build, links: &Links) -> Self {
        let mut graph = Graph::new(tiles, build);
        graph.link(tiles, links.iter().map(|(_, link)| link));
        let (hierarchy, changed) = (Hierarchy::new(&graph, tiles), BTreeSet::new());
        Self { graph, changed, links: links.clone(), hierarchy }
    }

    fn repair(&mut self, tiles: Tiles<'_>, links: &Links) {
        let old = self.graph.links();
        self.graph.remove_links();
        let mut touched = self.graph.repair(tiles, &std::mem::take(&mut self.changed));
        self.graph.link(tiles, links.iter().map(|(_, link)| link));
        self.links = links.clone();
        let new = self.graph.links();
        touched.extend(old.symmetric_difference(&new).map(|it| it.id.0.0));
        self.hierarchy.repair(&self.graph, tiles, &touched);
    }
}

impl Levels {
    pub fn tile_changed(&mut self, cell: Cell) {
        self.0.iter_mut().for_each(|kept| _ = kept.changed.insert(cell));
    }

    /// The map for one build. The first call surveys all of it.
    pub(in crate::nav) fn get<'a>(
        &'a mut self,
        grid: &'a Grid,
        links: &Links,
        build: Build,
    ) -> Level<'a> {
        let (tiles, build) = (Tiles { grid, terrain: build.terrain }, build.rounded());
        let new = || Kept::new(tiles, build, links);
        let kept = latest(&mut self.0, KEPT_GRAPHS, |kept| *kept.graph.build() == build, new);
        if !kept.changed.is_empty() || !kept.links.is_copy_of(links) {
            kept.repair(tiles, links);
        }
        Level { tiles, graph: &kept.graph, hierarchy: &mut kept.hierarchy }
    }
}

/// Finds or makes an item, and moves it to the end of a list that keeps only the latest.
pub(super) fn latest<T>(
    items: &mut Vec<T>,
    most: usize,
    is_it: impl Fn(&T) -> bool,
    new: impl FnOnce() -> T,
) -> &mut T {
    match items.iter().rposition(is_it) {
        Some(index) => items[index..].rotate_left(1),
        None => {
            items.drain(..(items.len() + 1).saturating_sub(most));
            items.push(new());
        }
    }
    items.last_mut().expect("it was just put there")
}

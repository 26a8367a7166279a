//! The tables of each kind of agent, built when first needed. No result depends on when.

use std::sync::OnceLock;

use super::cost::CostScale;
use super::hierarchy::Hierarchy;
use super::links::Links;
use super::query::{Agent, Search};
use super::tuning::{MOST_STEP_TABLE_CELLS, MOST_STEP_TABLES};
use super::window::Window;
use crate::map::{Cell, Grid, Link, Tile};
use crate::nav::regions::blocks::Regions;
use crate::nav::tables::hops::{HopTable, Hops};
use crate::nav::tables::layout::TableLayout;
use crate::nav::tables::passability::TableKey;
use crate::nav::tables::short_cuts::ShortCuts;
use crate::nav::tables::step_table::StepTable;

/// All that a path search reads.
#[derive(Clone, Copy)]
pub(super) struct Tables<'a> {
    pub steps: &'a StepTable,
    pub hops: Hops<'a>,
    pub regions: &'a Regions,
    /// Each pair of regions of which a link leads from the first to the second, sorted.
    pub joins: &'a [(u32, u32)],
    short_cuts: &'a OnceLock<ShortCuts>,
}

impl<'a> Tables<'a> {
    /// `None` if the hops can have none.
    #[inline]
    pub fn short_cuts(self) -> Option<&'a ShortCuts> {
        let build = || ShortCuts::new(self.hops, self.steps.layout().all());
        ShortCuts::suit(self.hops).then(|| self.short_cuts.get_or_init(build))
    }
}

#[derive(Clone)]
struct Entry {
    steps: StepTable,
    regions: Regions,
    hierarchy: Hierarchy,
    hops: HopTable,
    /// Any change to `steps` may have changed `hops`, and drops `joins`.
    are_hops_stale: bool,
    joins: Option<Vec<(u32, u32)>>,
    /// It lasts as long as `hops` stays the same.
    short_cuts: OnceLock<ShortCuts>,
}

impl Entry {
    fn note_change(&mut self) {
        (self.are_hops_stale, self.joins) = (true, None);
    }

    fn mark(&mut self, grid: &Grid, link: &Link, is_added: bool) {
        let terrain = self.steps.key().agent.terrain;
        for end in [link.from, link.to].map(|end| grid.cell_at(end)) {
            self.steps.mark_link(end, is_added, |cell| terrain.tile(grid, cell));
            self.hierarchy.invalidate(&self.steps, self.steps.covering(end));
        }
    }

    #[inline]
    fn refresh_hops(&mut self, grid: &Grid, links: &Links) {
        if std::mem::take(&mut self.are_hops_stale) {
            let hops = HopTable::new(&self.steps, grid, links);
            if hops != self.hops {
                (self.hops, self.short_cuts) = (hops, OnceLock::new());
            }
        }
    }
}

#[derive(Clone)]
pub(super) struct TableCache {
    layout: TableLayout,
    links: Links,
    /// That of the fastest tile on the grid.
    pub scale: CostScale,
    /// Oldest first.
    entries: Vec<Entry>,
}

impl TableCache {
    pub fn new(layout: TableLayout, scale: CostScale) -> Self {
        Self { layout, links: Links::default(), scale, entries: Vec::new() }
    }

    pub fn table(&mut self, grid: &Grid, options: &Search<'_>) -> &StepTable {
        self.table_for(grid, TableKey::of(options, self.scale))
    }

    pub fn table_for(&mut self, grid: &Grid, key: TableKey) -> &StepTable {
        let place = self.place(grid, key);
        &self.entries[place].steps
    }

    pub fn with_hops(&mut self, grid: &Grid, options: &Search<'_>) -> (&StepTable, Hops<'_>) {
        let place = self.place(grid, TableKey::of(options, self.scale));
        let entry = &mut self.entries[place];
        entry.refresh_hops(grid, &self.links);
        (&entry.steps, entry.hops.priced(options.agent, self.scale))
    }

    /// Whether two cells are both open, and joined without a link.
    #[inline]
    pub fn share_a_region(&mut self, grid: &Grid, agent: Agent, a: Cell, b: Cell) -> bool {
        let place = self.place(grid, TableKey::of(&Search::by(agent), self.scale));
        let Entry { steps, regions, .. } = &mut self.entries[place];
        regions.refresh(steps);
        regions.of(steps, a).is_some_and(|region| Some(region) == regions.of(steps, b))
    }

    pub fn with_regions(&mut self, grid: &Grid, options: &Search<'_>) -> Tables<'_> {
        let place = self.place(grid, TableKey::of(options, self.scale));
        self.tables_at(place, grid, options.agent).0
    }

    pub fn with_hierarchy(&mut self, grid: &Grid, agent: Agent) -> (Tables<'_>, &Hierarchy) {
        let place = self.place(grid, TableKey::of(&Search::by(agent), self.scale));
        self.entries[place].refresh_hops(grid, &self.links);
        let Entry { steps, hops, hierarchy, .. } = &mut self.entries[place];
        hierarchy.refresh(steps, hops.priced(steps.key().agent, self.scale));
        self.tables_at(place, grid, agent)
    }

    /// The hierarchy is as it was last refreshed.
    #[inline]
    fn tables_at(&mut self, place: usize, grid: &Grid, agent: Agent) -> (Tables<'_>, &Hierarchy) {
        self.entries[place].refresh_hops(grid, &self.links);
        let Entry { steps, regions, hierarchy, hops, joins, short_cuts, .. } =
            &mut self.entries[place];
        regions.refresh(steps);
        let joins = joins.get_or_insert_with(|| {
            let all = hops.priced(steps.key().agent, self.scale).all().iter();
            let pairs =
                all.filter_map(|hop| regions.of(steps, hop.from).zip(regions.of(steps, hop.to)));
            let mut joins: Vec<_> = pairs.filter(|(from, to)| from != to).collect();
            joins.sort_unstable();
            joins.dedup();
            joins
        });
        let joins = if agent.ignores_links { &[][..] } else { joins };
        let hops = hops.priced(agent, self.scale);
        (Tables { steps, hops, regions, joins, short_cuts }, hierarchy)
    }

    /// Takes in changes of tiles within `window`: each cell, with the tile that it had.
    pub fn repair(&mut self, grid: &Grid, window: Window, changes: &[(Cell, Tile)]) {
        for entry in &mut self.entries {
            let (key, terrain) = (entry.steps.key(), entry.steps.key().agent.terrain);
            let differs = |&(cell, old): &(Cell, Tile)| {
                key.passability(terrain.apply(old)) != key.passability(terrain.tile(grid, cell))
            };
            if changes.iter().any(differs) {
                let changed = entry.steps.repair(window, |it| terrain.tile(grid, it));
                entry.regions.invalidate(changed);
                entry.hierarchy.invalidate(&entry.steps, changed);
                entry.note_change();
            }
        }
    }

    pub fn links(&self) -> &Links {
        &self.links
    }

    /// Changes the links, repairs the tables near those that differ, and says whether any do.
    pub fn set_links(&mut self, grid: &Grid, links: Links) -> bool {
        let changes = [(self.links.beyond(&links), false), (links.beyond(&self.links), true)];
        self.links = links;
        for (links, is_added) in changes.iter().filter(|(links, _)| !links.is_empty()) {
            for entry in &mut self.entries {
                links.iter().for_each(|link| entry.mark(grid, link, *is_added));
                entry.note_change();
            }
        }
        changes.iter().any(|(links, _)| !links.is_empty())
    }

    #[inline(always)]
    fn place(&mut self, grid: &Grid, key: TableKey) -> usize {
        let known = self.entries.iter().position(|entry| entry.steps.key() == key);
        known.unwrap_or_else(|| self.build(grid, key))
    }

    #[cold]
    fn build(&mut self, grid: &Grid, key: TableKey) -> usize {
        if self.entries.len()
            >= (MOST_STEP_TABLE_CELLS / self.layout.all().area()).min(MOST_STEP_TABLES)
        {
            self.entries.remove(0);
        }
        let steps = StepTable::new(key, self.layout, |cell| key.agent.terrain.tile(grid, cell));
        let regions = Regions::new(&steps);
        let (hierarchy, hops, joins, short_cuts) = Default::default();
        let mut entry =
            Entry { steps, regions, hierarchy, hops, are_hops_stale: true, joins, short_cuts };
        self.links.iter().for_each(|(_, link)| entry.mark(grid, &link, true));
        self.entries.push(entry);
        self.entries.len() - 1
    }
}

//! The tables of each kind of agent, built when first needed. No result depends on when.

use super::query::Search;
use super::tuning::{MOST_STEP_TABLE_CELLS, MOST_STEP_TABLES};
use crate::map::{Cell, Grid, Tile};
use crate::nav::regions::blocks::Regions;
use crate::nav::tables::layout::TableLayout;
use crate::nav::tables::passability::TableKey;
use crate::nav::tables::step_table::StepTable;

#[derive(Clone)]
pub(super) struct TableCache {
    layout: TableLayout,
    /// Oldest first.
    tables: Vec<(StepTable, Regions)>,
}

impl TableCache {
    pub fn new(layout: TableLayout) -> Self {
        Self { layout, tables: Vec::new() }
    }

    pub fn table(&mut self, grid: &Grid, options: &Search<'_>) -> &StepTable {
        self.table_for(grid, TableKey::of(options))
    }

    pub fn table_for(&mut self, grid: &Grid, key: TableKey) -> &StepTable {
        &self.entry(grid, key).0
    }

    pub fn with_regions(&mut self, grid: &Grid, options: &Search<'_>) -> (&StepTable, &Regions) {
        let (table, regions) = self.entry(grid, TableKey::of(options));
        regions.refresh(table);
        (table, regions)
    }

    /// Takes in a change of the tile at `cell`, which was `old`.
    pub fn repair(&mut self, grid: &Grid, cell: Cell, old: Tile) {
        for (table, regions) in &mut self.tables {
            if table.key().passability(old) != table.key().passability(grid.tile(cell)) {
                regions.invalidate(table.repair(cell, |cell| grid.tile(cell)));
            }
        }
    }

    #[inline]
    fn entry(&mut self, grid: &Grid, key: TableKey) -> &mut (StepTable, Regions) {
        let known = self.tables.iter().position(|(table, _)| table.key() == key);
        let place = known.unwrap_or_else(|| self.build(grid, key));
        &mut self.tables[place]
    }

    #[cold]
    fn build(&mut self, grid: &Grid, key: TableKey) -> usize {
        if self.tables.len()
            >= (MOST_STEP_TABLE_CELLS / self.layout.all().area()).min(MOST_STEP_TABLES)
        {
            self.tables.remove(0);
        }
        let table = StepTable::new(key, self.layout, |cell| grid.tile(cell));
        let regions = Regions::new(&table);
        self.tables.push((table, regions));
        self.tables.len() - 1
    }
}

//! The legal steps from each cell for one kind of agent, repaired locally after each edit.

use std::collections::BTreeMap;
use std::hint::select_unpredictable;

use super::layout::TableLayout;
use super::node::{GridNode, Scan};
use super::passability::{Passability, TableKey};
use crate::map::{Cell, Tile};
use crate::nav::direction::{Dir, STRAIGHTS};
use crate::nav::nearest::nearest;
use crate::nav::window::Window;

/// It depends only on its key and on the tiles and links as they are now, and not on the order of edits.
#[derive(Clone)]
pub(in crate::nav) struct StepTable {
    key: TableKey,
    layout: TableLayout,
    nodes: Vec<GridNode>,
    /// Written only where a cell is costly, so that plain ground takes no memory.
    costs: Vec<u32>,
    end_only_cells: usize,
    /// The cells in which links end, with how many do.
    link_ends: BTreeMap<Cell, u32>,
}

impl StepTable {
    pub fn new(key: TableKey, layout: TableLayout, tile: impl Fn(Cell) -> Tile) -> Self {
        let (nodes, costs) = (vec![GridNode::default(); layout.len()], vec![0; layout.len()]);
        let mut table =
            Self { key, layout, nodes, costs, end_only_cells: 0, link_ends: BTreeMap::new() };
        table.read_tiles(layout.all(), tile);
        // A scan is worked out from the next cell's, so each direction starts at its far side.
        let rows = (0..layout.len())
            .step_by(layout.stride())
            .map(|first| first..first + layout.all().width());
        for index in rows.clone().flatten() {
            table.rescan(index, Dir::WEST);
            table.rescan(index, Dir::NORTH);
        }
        for index in rows.flatten().rev() {
            table.rescan(index, Dir::EAST);
            table.rescan(index, Dir::SOUTH);
        }
        table
    }

    /// Takes in changes of the tiles in `window`, and gives the cells whose passability they may alter.
    pub fn repair(&mut self, window: Window, tile: impl Fn(Cell) -> Tile) -> Window {
        let all = self.layout.all();
        let changed = self.key.affected_by(window).within(all);
        self.read_tiles(changed.grown(1, 1).within(all), tile);
        // A scan depends on the next cell's node, so the change shows one cell farther out.
        let stale = changed.grown(2, 2).within(all);
        for dir in Dir::each(STRAIGHTS) {
            let far = stale.width().max(stale.height()) as i32;
            let [min, max] =
                [stale.min, stale.max].map(|corner| stale.nearest(dir.go(corner, far)));
            for front in (Window { min, max }).cells() {
                let mut cell = front;
                while let Some(index) = self.layout.find(cell)
                    && (self.rescan(index, dir) || stale.contains(cell))
                {
                    cell = dir.go(cell, -1);
                }
            }
        }
        changed
    }

    /// Takes in that a link's end at `cell` has been added, or removed.
    pub fn mark_link(&mut self, cell: Cell, is_added: bool, tile: impl Fn(Cell) -> Tile) {
        let count = self.link_ends.entry(cell).or_default();
        *count = if is_added { *count + 1 } else { count.saturating_sub(1) };
        if *count == 0 {
            self.link_ends.remove(&cell);
        }
        self.repair(Window::at(cell), tile);
    }

    #[inline]
    pub fn key(&self) -> TableKey {
        self.key
    }

    #[inline]
    pub fn layout(&self) -> &TableLayout {
        &self.layout
    }

    /// By their index in the layout.
    #[inline]
    pub fn nodes(&self) -> &[GridNode] {
        &self.nodes
    }

    /// Off the grid is blocked.
    #[inline]
    pub fn node_at(&self, cell: Cell) -> GridNode {
        self.layout.find(cell).map_or(GridNode::default(), |index| self.nodes[index])
    }

    #[inline]
    pub fn cost(&self, index: usize) -> u32 {
        if self.nodes[index].is_costly() { self.costs[index] } else { 0 }
    }

    pub fn passability(&self, index: usize) -> Passability {
        let node = self.nodes[index];
        if node.is_blocked() {
            Passability::BLOCKED
        } else {
            Passability::new(self.cost(index), node.is_end_only())
        }
    }

    pub fn has_end_only_cells(&self) -> bool {
        self.end_only_cells > 0
    }

    /// The cells from which the agent's square covers `cell`.
    pub fn covering(&self, cell: Cell) -> Window {
        let (before, after) = self.key.agent.spread();
        Window::at(cell).grown(after, before).within(self.layout.all())
    }

    /// The cells where the agent counts as having reached `cell`, unless they are blocked.
    pub fn arrivals(&self, cell: Cell) -> Window {
        if self.node_at(cell).is_open() { Window::at(cell) } else { self.covering(cell) }
    }

    /// The cell from which an agent at `cell` sets off: the nearest where it fits.
    #[inline]
    pub fn start(&self, cell: Cell) -> Option<Cell> {
        if !self.node_at(cell).is_blocked() {
            return Some(cell);
        }
        let fits = |cell| !self.node_at(cell).is_blocked();
        let among = |window| nearest(window, cell, f64::INFINITY, fits);
        among(self.covering(cell)).or_else(|| among(self.layout.all()))
    }

    fn read_tiles(&mut self, window: Window, tile: impl Fn(Cell) -> Tile) {
        #[cfg(test)]
        crate::nav::upkeep::count(window.area());
        let read = window.grown(1, 1);
        let passabilities = self.key.read_tiles(read, tile);
        let rows: Vec<&[Passability]> = passabilities.chunks(read.width()).collect();
        for (y, three) in (window.min.y..).zip(rows.windows(3)) {
            let columns = three[0].windows(3).zip(three[1].windows(3)).zip(three[2].windows(3));
            let first = self.layout.index(Cell::new(window.min.x, y));
            for (index, ((up, row), down)) in (first..).zip(columns) {
                let around = [row[2], down[2], down[1], down[0], row[0], up[0], up[1], up[2]];
                let node = GridNode::new(row[1], around);
                self.end_only_cells += usize::from(node.is_end_only());
                self.end_only_cells -= usize::from(self.nodes[index].is_end_only());
                self.nodes[index] = node;
                if node.is_costly() {
                    self.costs[index] = row[1].cost();
                }
            }
        }
        let (before, after) = self.key.agent.spread();
        let Window { min, max } = window.grown(before, after);
        for (&end, _) in self.link_ends.range(min..=max) {
            for cell in self.covering(end).within(window).cells() {
                let index = self.layout.index(cell);
                self.nodes[index] = self.nodes[index].linked(true);
            }
        }
    }

    /// Works a scan out from that of the next cell, and returns whether it changed.
    #[inline(always)]
    fn rescan(&mut self, index: usize, dir: Dir) -> bool {
        #[cfg(test)]
        crate::nav::upkeep::count(1);
        let is_legal = self.nodes[index].moves() & dir.bit() != 0;
        let next = self.layout.go(index, dir, i32::from(is_legal));
        let (node, ahead) = (self.nodes[next], self.nodes[next].scan(dir));
        let after = self.layout.go(next, dir, i32::from(is_legal & (ahead.steps() > 1)));
        let turns = node.onward(dir.bit()) & !dir.bit() | node.ends() != 0;
        let stops = turns | node.is_linked() | (self.cost(next) != self.cost(after));
        // Walls are scattered too unevenly for a branch on either to be predicted.
        let scan = select_unpredictable(stops, Scan::STEP, ahead.longer());
        let scan = select_unpredictable(is_legal, scan, Scan::NONE);
        let changed = self.nodes[index].scan(dir) != scan;
        self.nodes[index].set_scan(dir, scan);
        changed
    }
}

//! The graph that a search runs on: a step table alone, or one with a caller's closures added.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::map::Cell;
use crate::nav::cost;
use crate::nav::direction::Dir;
use crate::nav::query::Search;
use crate::nav::tables::hops::Hops;
use crate::nav::tables::node::GridNode;
use crate::nav::tables::passability::Passability;
use crate::nav::tables::step_table::StepTable;

pub(in crate::nav) trait SearchGraph {
    /// The work of looking at one cell.
    const WORK: u64;
    /// Whether a scan can be longer than a step.
    const HAS_SCANS: bool;

    fn node(&mut self, index: usize) -> GridNode;

    /// For entering a cell that is not blocked, in units.
    fn cost(&mut self, index: usize) -> u64;
}

impl SearchGraph for &StepTable {
    const WORK: u64 = 1;
    const HAS_SCANS: bool = true;

    #[inline]
    fn node(&mut self, index: usize) -> GridNode {
        self.nodes()[index]
    }

    #[inline]
    fn cost(&mut self, index: usize) -> u64 {
        u64::from(StepTable::cost(self, index))
    }
}

/// A table with a query's closures, whose answers it keeps: they may be slow, or inconsistent.
pub(in crate::nav) struct ClosureGraph<'a> {
    table: &'a StepTable,
    options: &'a Search<'a>,
    answers: FxHashMap<u32, Passability>,
}

impl<'a> ClosureGraph<'a> {
    pub fn new(table: &'a StepTable, options: &'a Search<'a>) -> Self {
        Self { table, options, answers: FxHashMap::default() }
    }

    fn passability(&mut self, index: usize) -> Passability {
        let Self { table, options, answers } = self;
        *answers.entry(index as u32).or_insert_with(|| {
            let cell = table.layout().cell(index);
            let cost = options
                .extra_cost
                .map_or(0, |extra_cost| table.key().scale.extra(extra_cost(cell)));
            table.passability(index).plus(cost, options.end_only.is_some_and(|test| test(cell)))
        })
    }
}

impl SearchGraph for ClosureGraph<'_> {
    const WORK: u64 = 6;
    const HAS_SCANS: bool = false;

    fn node(&mut self, index: usize) -> GridNode {
        let plain = self.table.nodes()[index];
        if plain.is_blocked() {
            return plain;
        }
        let mut around = [Passability::BLOCKED; 8];
        for dir in Dir::each(plain.moves() | plain.ends()) {
            around[dir.index()] = self.passability(self.table.layout().go(index, dir, 1));
        }
        GridNode::new(self.passability(index), around).linked(plain.is_linked())
    }

    fn cost(&mut self, index: usize) -> u64 {
        u64::from(self.passability(index).cost())
    }
}

/// Each legal step from a cell, with its cost: by direction, and then through links.
pub(in crate::nav) fn steps_from(
    table: &StepTable,
    hops: Hops<'_>,
    from: Cell,
    options: &Search<'_>,
) -> Steps {
    if options.has_closures() {
        steps_on(table, hops, ClosureGraph::new(table, options), from)
    } else {
        steps_on(table, hops, table, from)
    }
}

pub(in crate::nav) type Steps = SmallVec<[(Cell, f64); 8]>;

fn steps_on(table: &StepTable, hops: Hops<'_>, mut graph: impl SearchGraph, from: Cell) -> Steps {
    let (layout, scale, mut steps) = (table.layout(), table.key().scale, Steps::new());
    if let Some(index) = layout.find(from) {
        let node = graph.node(index);
        for dir in Dir::each(node.moves() | node.ends()) {
            let units = cost::step(dir) + graph.cost(layout.go(index, dir, 1));
            steps.push((dir.go(from, 1), scale.in_cells(units)));
        }
        for hop in hops.starting_at(from).filter(|_| node.is_linked()) {
            let exit = layout.index(hop.to);
            if graph.node(exit).is_open() {
                steps.push((hop.to, scale.in_cells(hops.cost(hop) + graph.cost(exit))));
            }
        }
    }
    steps
}

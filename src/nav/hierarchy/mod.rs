//! Ever coarser graphs of a map, over which a long way is found in about the time of a short one.
//!
//! The lowest level groups the open cells into connected clusters, and each other level groups the
//! clusters below it. No cluster leaves its square block, so an edit makes one block of each level
//! again. The result depends only on the tiles and links as they are now.

mod adjacency;
pub(super) mod itinerary;
mod layer;
mod level;
mod partition;
mod search;
pub(super) mod stretch;

use std::collections::BTreeSet;

use self::layer::{Cells, Layer, Node, UNIT};
use self::level::Level;
use super::tables::hops::Hops;
use super::tables::step_table::StepTable;
use super::tuning::{MOST_LEVELS, TOP_CLUSTERS};
use super::window::Window;
use crate::map::Cell;

/// It is empty until it is first refreshed.
#[derive(Clone, Default)]
pub(super) struct Hierarchy {
    cells: Cells,
    levels: Vec<Level>,
    /// For each level, sorted. There are none from a change until the next refresh.
    crossings: Vec<Vec<Crossing>>,
    /// A cell of each of the lowest blocks that must be made again.
    stale: BTreeSet<Cell>,
}

/// A hop from one cluster to another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Crossing {
    from: Node,
    to: Node,
    /// The cost between the hop's ends and the two centres.
    walk: u64,
    /// Its place among all hops.
    hop: u32,
}

impl Hierarchy {
    /// Takes note that the steps of these cells, or the links in them, may have changed.
    pub fn invalidate(&mut self, steps: &StepTable, cells: Window) {
        if let Some(lowest) = self.levels.first() {
            self.stale.extend(lowest.corners(cells.grown(1, 1).within(steps.layout().all())));
            self.crossings.clear();
        }
    }

    /// `hops` are all that the table's agents can take.
    pub fn refresh(&mut self, steps: &StepTable, hops: Hops<'_>) {
        if !self.crossings.is_empty() {
            return;
        }
        if self.levels.is_empty() {
            self.cells = Cells::new(steps);
        }
        let mut stale: Vec<Cell> = std::mem::take(&mut self.stale).into_iter().collect();
        for height in 0..MOST_LEVELS {
            if height == self.levels.len() {
                self.levels.push(Level::new(height, steps.layout().all()));
                stale = self.levels[height].corners(steps.layout().all()).collect();
            }
            let (lower, upper) = self.levels.split_at_mut(height);
            let level = &mut upper[0];
            let crossings = if let Some(below) = lower.last_mut() {
                level.repair(steps, below, &stale);
                lift(steps, level, below, self.crossings[height - 1].iter().copied())
            } else {
                level.repair(steps, &mut self.cells, &stale);
                let crossings = hops.all().iter().zip(0..).map(|(it, hop)| {
                    let walk = u64::from(steps.cost(steps.layout().index(it.to))) / UNIT;
                    Crossing { from: Node::at(it.from), to: Node::at(it.to), walk, hop }
                });
                lift(steps, level, &self.cells, crossings)
            };
            self.crossings.push(crossings);
            if level.cluster_count() <= TOP_CLUSTERS {
                return self.levels.truncate(height + 1);
            }
        }
    }

    /// The lowest cluster that holds a cell, unless the cell leads nowhere.
    #[inline]
    fn cluster_at(&self, steps: &StepTable, cell: Cell) -> Option<Node> {
        let is_held = steps.node_at(cell).is_open() && self.cells.leads_on(steps, Node::at(cell));
        is_held.then(|| self.levels[0].holding(steps, &self.cells, Node::at(cell)))
    }

    /// The cluster at level `to` that holds one at level `from`. One that leads nowhere has none
    /// above it.
    #[inline]
    fn ancestor(&self, steps: &StepTable, node: Node, from: usize, to: usize) -> Option<Node> {
        self.levels.get(from..=to)?.windows(2).try_fold(node, |node, pair| {
            pair[0].leads_on(steps, node).then(|| pair[1].holding(steps, &pair[0], node))
        })
    }

    /// Visits each cluster to which one leads, on foot or by a hop, with the cost between their centres.
    #[inline]
    fn each_neighbour(
        &self,
        (steps, hops): (&StepTable, Hops<'_>),
        height: usize,
        node: Node,
        mut visit: impl FnMut(Node, u64),
    ) {
        self.levels[height].each_edge(steps, node, |to, cost| visit(to, cost.into()));
        if !hops.all().is_empty() {
            let all = &self.crossings[height];
            let own = all[all.partition_point(|it| it.from < node)..].iter();
            for it in own.take_while(|it| it.from == node) {
                visit(it.to, it.walk + hops.cost(&hops.all()[it.hop as usize]) / UNIT);
            }
        }
    }
}

/// The crossings of a level, from those of the layer below it.
fn lift(
    steps: &StepTable,
    level: &Level,
    below: &impl Layer,
    crossings: impl Iterator<Item = Crossing>,
) -> Vec<Crossing> {
    let lifted = crossings.map(|it| {
        let [(from, before), (to, after)] =
            [it.from, it.to].map(|end| level.exit(steps, below, end));
        Crossing { from, to, walk: it.walk + u64::from(before) + u64::from(after), ..it }
    });
    let mut crossings: Vec<_> = lifted.filter(|it| it.from != it.to).collect();
    crossings.sort_unstable();
    crossings
}

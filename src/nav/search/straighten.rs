//! Paths with fewer turns.

use super::graph::{ClosureGraph, SearchGraph};
use super::path::{Path, bends, extend, moves, simplify_path};
use crate::map::Cell;
use crate::nav::cost;
use crate::nav::direction::Dir;
use crate::nav::query::Search;
use crate::nav::tables::hops::Hops;
use crate::nav::tables::layout::TableLayout;
use crate::nav::tables::step_table::StepTable;
use crate::nav::tuning::STRAIGHTEN_CORNERS;
use crate::source::Result;
use crate::value::Problem;

/// A path between the same ends as `cells` that is no dearer, with fewer turns where it can.
pub(in crate::nav) fn straighten(
    table: &StepTable,
    hops: Hops<'_>,
    cells: &[Cell],
    options: &Search<'_>,
) -> Result<Path> {
    let mut checker =
        LegChecker { layout: *table.layout(), graph: ClosureGraph::new(table, options) };
    // The index after each pair of cells that a link joins more cheaply than a line, and its cost.
    let mut links = Vec::new();
    for (pair, after) in cells.windows(2).zip(1..) {
        if let Some(hop) = hops.between(pair[0], pair[1]) {
            let [entry, exit] = [hop.from, hop.to].map(|cell| checker.layout.index(cell));
            let units = hops.cost(hop) + checker.graph.cost(exit);
            if [entry, exit].into_iter().all(|end| checker.graph.node(end).is_open())
                && checker.leg(hop.from, hop.to, false).is_none_or(|walk| walk > units)
            {
                links.push((after, units));
            }
        }
    }
    let end = |number: usize| links.get(number).map_or(cells.len(), |link| link.0);
    let mut path = straighten_walk(table, &mut checker, &cells[..end(0)])?;
    for (number, &(first, units)) in links.iter().enumerate() {
        let walk = straighten_walk(table, &mut checker, &cells[first..end(number + 1)])?;
        path = path.then(units, walk);
    }
    Ok(path.with_scale(table.key().scale))
}

fn straighten_walk(
    table: &StepTable,
    checker: &mut LegChecker<'_>,
    cells: &[Cell],
) -> Result<Path> {
    let given = simplify_path(cells);
    let Some(&start) = given.first().filter(|&&cell| !table.node_at(cell).is_blocked()) else {
        return Err(Problem::new("a path to straighten must start on an open cell").into());
    };
    // The cost up to each corner.
    let mut costs = vec![0];
    for (number, leg) in given.windows(2).enumerate() {
        let cost = checker.leg(leg[0], leg[1], number == 0).ok_or_else(|| {
            let [a, b] = [leg[0], leg[1]].map(|cell| format!("[{}, {}]", cell.x, cell.y));
            Problem::new(format!("no straight or diagonal line can be walked from {a} to {b}"))
                .help("give the cells of a path that was found under the same options")
        })?;
        costs.push(costs[number] + cost);
    }
    let (mut corners, mut units) = (vec![start], 0);
    let mut at = 0;
    while at + 1 < given.len() {
        let farthest = (at + STRAIGHTEN_CORNERS).min(given.len() - 1);
        let shortcut = (at + 2..=farthest).rev().find_map(|to| {
            let (bend, cost) =
                checker.shortcut(&corners, &given[at..], to - at, costs[to] - costs[at])?;
            Some((to, bend, cost))
        });
        let (to, bend, cost) = shortcut.unwrap_or((at + 1, given[at], costs[at + 1] - costs[at]));
        extend(&mut corners, bend);
        extend(&mut corners, given[to]);
        units += cost;
        at = to;
    }
    Ok(Path::new(corners, units))
}

struct LegChecker<'a> {
    layout: TableLayout,
    graph: ClosureGraph<'a>,
}

impl LegChecker<'_> {
    /// The cost of a straight or diagonal line, if it is legal.
    fn leg(&mut self, from: Cell, to: Cell, starts_path: bool) -> Option<u64> {
        let Some(dir) = Dir::towards(from, to) else { return Some(0) };
        let (mut index, end) = (self.layout.find(from)?, self.layout.find(to)?);
        let mut total = 0;
        for _ in 0..moves(from, to) {
            let node = self.graph.node(index);
            let may_leave = node.is_open() || (starts_path && total == 0);
            if !may_leave || (node.moves() | node.ends()) & dir.bit() == 0 {
                return None;
            }
            index = self.layout.go(index, dir, 1);
            total += cost::step(dir) + self.graph.cost(index);
        }
        (index == end).then_some(total)
    }

    /// The bend and the cost of a way from `ahead[0]` to `ahead[to]` in at most two legs, which
    /// costs at most `most` and saves a turn. `behind` is the path so far.
    fn shortcut(
        &mut self,
        behind: &[Cell],
        ahead: &[Cell],
        to: usize,
        most: u64,
    ) -> Option<(Cell, u64)> {
        let (from, end) = (ahead[0], ahead[to]);
        let corners_by = |middle: &[Cell]| {
            let (before, after) = (&behind[behind.len().saturating_sub(2)..], &ahead[to..]);
            simplify_path(&[before, middle, &after[..after.len().min(2)]].concat()).len()
        };
        let mut bends = bends(from, end);
        bends.sort_by_key(|&bend| corners_by(&[bend]));
        let as_given = corners_by(&ahead[1..to]);
        bends.into_iter().filter(|&bend| corners_by(&[bend]) < as_given).find_map(|bend| {
            let first = behind.len() == 1;
            let cost = self.leg(from, bend, first)? + self.leg(bend, end, first && bend == from)?;
            (cost <= most).then_some((bend, cost))
        })
    }
}

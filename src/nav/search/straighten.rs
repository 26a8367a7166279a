//! Paths with fewer turns.

use super::graph::{ClosureGraph, SearchGraph};
use super::path::{Path, bends, extend, moves, simplify_path};
use crate::map::Cell;
use crate::nav::cost;
use crate::nav::direction::Dir;
use crate::nav::query::Search;
use crate::nav::tables::layout::TableLayout;
use crate::nav::tables::step_table::StepTable;
use crate::nav::tuning::STRAIGHTEN_CORNERS;
use crate::source::Result;
use crate::value::Problem;

/// A path between the same ends as `cells` that is no dearer, with fewer turns where it can.
pub(in crate::nav) fn straighten(
    table: &StepTable,
    cells: &[Cell],
    options: &Search<'_>,
) -> Result<Path> {
    let given = simplify_path(cells);
    let Some(&start) = given.first().filter(|&&cell| !table.node_at(cell).is_blocked()) else {
        return Err(Problem::new("a path to straighten must start on an open cell").into());
    };
    let mut checker =
        LegChecker { layout: *table.layout(), graph: ClosureGraph::new(table, options) };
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

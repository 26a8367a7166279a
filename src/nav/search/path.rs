//! What a path search gives back.

use crate::map::Cell;
use crate::nav::cost::{self, CostScale};

/// How a path search ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Route {
    /// With a cheapest path.
    Found(Path),
    /// There is no path.
    Unreachable,
    /// The budget ran out first. There may be a path.
    GaveUp,
}

impl Route {
    pub(super) fn with_scale(self, scale: CostScale) -> Self {
        if let Self::Found(path) = self { Self::Found(path.with_scale(scale)) } else { self }
    }

    /// The path, if one was found.
    pub fn path(self) -> Option<Path> {
        if let Self::Found(path) = self { Some(path) } else { None }
    }

    /// `found`, `unreachable` or `gave_up`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Found(_) => "found",
            Self::Unreachable => "unreachable",
            Self::GaveUp => "gave_up",
        }
    }
}

/// Legal steps, and crossings of links, from one cell to another.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Path {
    corners: Vec<Cell>,
    /// The index of each corner that is reached through a link.
    exits: Vec<usize>,
    units: u64,
    scale: CostScale,
}

impl Path {
    pub(in crate::nav) fn new(corners: Vec<Cell>, units: u64) -> Self {
        Self { corners, exits: Vec::new(), units, scale: CostScale::PLAIN }
    }

    /// A path of no steps.
    #[inline]
    pub(in crate::nav) fn at(start: Cell) -> Self {
        let mut corners = Vec::with_capacity(16);
        corners.push(start);
        Self::new(corners, 0)
    }

    /// Goes on from its start or a link's exit over free ground, turning at one of the [`bends`].
    #[inline]
    pub(in crate::nav) fn walk(&mut self, bend: Cell, to: Cell) {
        let from = self.corners[self.corners.len() - 1];
        self.corners.extend((bend != from && bend != to).then_some(bend));
        self.corners.extend((to != from).then_some(to));
        self.units += cost::octile(from, to);
    }

    /// Goes on through a link of so many units.
    #[inline]
    pub(in crate::nav) fn cross(&mut self, link: u64, exit: Cell) {
        self.exits.push(self.corners.len());
        self.corners.push(exit);
        self.units += link;
    }

    /// Goes on through a link of so many units, and then along `walk`, which takes no link.
    pub(in crate::nav) fn then(mut self, link: u64, walk: Self) -> Self {
        self.cross(link + walk.units, walk.corners[0]);
        self.corners.extend(&walk.corners[1..]);
        self
    }

    /// Keeps only so many steps, of which a link is one. Its cost stays that of the whole.
    pub(in crate::nav) fn truncate(&mut self, steps: usize) {
        let Some(end) = self.cells().nth(steps) else { return };
        let (mut kept, mut passed) = (0, 0);
        while passed < steps {
            kept += 1;
            let leg = moves(self.corners[kept - 1], self.corners[kept]);
            passed += if self.exits.contains(&kept) { 1 } else { leg as usize };
        }
        self.corners.truncate(kept);
        self.corners.push(end);
        self.exits.retain(|&exit| exit <= kept);
    }

    pub(in crate::nav) fn with_scale(self, scale: CostScale) -> Self {
        Self { scale, ..self }
    }

    /// The corners of each stretch that is walked. A link leads from the end of one to the start
    /// of the next, and [`NavGrid::link_between`](crate::nav::NavGrid::link_between) says which.
    pub fn walks(&self) -> impl ExactSizeIterator<Item = &[Cell]> {
        let bound = |number: usize| self.exits.get(number).copied().unwrap_or(self.corners.len());
        (0..self.exits.len() + 1)
            .map(move |number| &self.corners[number.checked_sub(1).map_or(0, bound)..bound(number)])
    }

    /// 1 for each straight step and √2 for each diagonal, plus the cost of each cell entered
    /// and of each link taken.
    pub fn cost(&self) -> f64 {
        self.scale.in_cells(self.units)
    }

    /// The start, each cell where it turns, both ends of each link, and the end.
    /// A path of no steps has one corner.
    pub fn corners(&self) -> &[Cell] {
        &self.corners
    }

    /// Every cell, with both ends.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Cell> + '_ {
        let legs = self.walks().flat_map(|walk| walk.windows(2));
        let steps = legs.map(|leg| moves(leg[0], leg[1])).sum::<u32>() + self.exits.len() as u32;
        let (mut cell, mut ahead, mut exits) = (self.corners[0], 1, &self.exits[..]);
        let (mut corner, mut way) = (cell, (0, 0));
        (0..steps + 1).map(move |_| {
            let here = cell;
            if here == corner
                && let Some(&next) = self.corners.get(ahead)
            {
                (corner, way) = (next, (next.x - here.x, next.y - here.y));
                match exits.strip_prefix(&[ahead]) {
                    Some(later) => exits = later,
                    None => way = (way.0.signum(), way.1.signum()),
                }
                ahead += 1;
            }
            cell = Cell::new(here.x + way.0, here.y + way.1);
            here
        })
    }
}

/// Keeps only the two ends of a list of cells, and those where it turns.
pub fn simplify_path(cells: &[Cell]) -> Vec<Cell> {
    let mut corners = Vec::new();
    cells.iter().for_each(|&cell| extend(&mut corners, cell));
    corners
}

/// Adds a cell to a list of corners, in place of the last if that is no longer one.
#[inline]
pub(in crate::nav) fn extend(corners: &mut Vec<Cell>, cell: Cell) {
    let way =
        |a: Cell, b: Cell| (i128::from(b.x) - i128::from(a.x), i128::from(b.y) - i128::from(a.y));
    match corners.as_mut_slice() {
        [.., last] if *last == cell => {}
        [.., before, last] => {
            let (old, new) = (way(*before, *last), way(*last, cell));
            if old.0 * new.1 == old.1 * new.0 && old.0 * new.0 + old.1 * new.1 > 0 {
                *last = cell;
            } else {
                corners.push(cell);
            }
        }
        _ => corners.push(cell),
    }
}

/// The steps between two cells on open ground.
#[inline]
pub(in crate::nav) fn moves(a: Cell, b: Cell) -> u32 {
    a.x.abs_diff(b.x).max(a.y.abs_diff(b.y))
}

/// Where a way between two cells of the grid turns, if it takes its diagonal steps first, and if it
/// takes them last.
#[inline]
pub(in crate::nav) fn bends(from: Cell, to: Cell) -> [Cell; 2] {
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let slant = dx.abs().min(dy.abs());
    let (dx, dy) = (dx.signum() * slant, dy.signum() * slant);
    [from.offset(dx, dy), to.offset(-dx, -dy)]
}

//! The links that one kind of agent can take, as one-way edges between cells.

use super::step_table::StepTable;
use crate::map::{Cell, Grid};
use crate::math::Vec2;
use crate::nav::cost::CostScale;
use crate::nav::links::{LinkId, Links};
use crate::nav::nearest::nearest;
use crate::nav::query::Agent;
use crate::nav::tuning::USUAL_SPEED;

/// One direction of a link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::nav) struct Hop {
    pub from: Cell,
    pub to: Cell,
    pub link: LinkId,
    /// It leads from the link's `to` to its `from`.
    pub backwards: bool,
    seconds: f32,
    /// What the agent's terrain adds, in cells.
    price: f32,
}

#[derive(Clone, Default, PartialEq)]
pub(in crate::nav) struct HopTable {
    /// The same hops, sorted by where they start and by where they end.
    by_start: Vec<Hop>,
    by_end: Vec<Hop>,
    cell_size: f32,
    /// Whether any takes time, so that its cost depends on the speed.
    is_timed: bool,
}

impl HopTable {
    /// A wide agent takes a link from the nearest cell where it covers the end.
    pub fn new(table: &StepTable, grid: &Grid, links: &Links) -> Self {
        let cell_for = |end: Vec2| {
            let cell = grid.cell_at(end);
            nearest(table.covering(cell), cell, f64::INFINITY, |it| table.node_at(it).is_open())
        };
        let mut by_start = Vec::new();
        for (id, link) in links.iter() {
            if let Some(price) = table.key().agent.terrain.link_cost(link.kind)
                && let (Some(from), Some(to)) = (cell_for(link.from), cell_for(link.to))
                && from != to
            {
                let hop =
                    Hop { from, to, link: id, backwards: false, seconds: link.seconds, price };
                by_start.push(hop);
                by_start.extend(link.both_ways.then_some(Hop {
                    from: to,
                    to: from,
                    backwards: true,
                    ..hop
                }));
            }
        }
        let mut by_end = by_start.clone();
        by_start.sort_by_key(|hop| hop.from);
        by_end.sort_by_key(|hop| hop.to);
        let is_timed = by_start.iter().any(|hop| hop.seconds > 0.0);
        Self { by_start, by_end, cell_size: grid.cell_size(), is_timed }
    }

    /// With the costs that they have at an agent's speed.
    #[inline]
    pub fn priced(&self, agent: Agent, scale: CostScale) -> Hops<'_> {
        if agent.ignores_links || self.by_start.is_empty() {
            return Hops::NONE;
        }
        let speed = if agent.speed == 0 { USUAL_SPEED } else { agent.speed };
        let cells_per_second = f64::from(speed) / f64::from(self.cell_size);
        let is_usual = scale == CostScale::PLAIN && (speed == USUAL_SPEED || !self.is_timed);
        Hops { by_start: &self.by_start, by_end: &self.by_end, cells_per_second, scale, is_usual }
    }
}

/// The hops of one query.
#[derive(Clone, Copy)]
pub(in crate::nav) struct Hops<'a> {
    by_start: &'a [Hop],
    by_end: &'a [Hop],
    cells_per_second: f64,
    scale: CostScale,
    is_usual: bool,
}

impl<'a> Hops<'a> {
    /// The dearest crossing, in units: about 180,000 cells. Sums of them cannot overflow.
    const DEAREST: u64 = 1 << 32;

    pub const NONE: Self = Self {
        by_start: &[],
        by_end: &[],
        cells_per_second: 0.0,
        scale: CostScale::PLAIN,
        is_usual: true,
    };

    /// Sorted by where they start.
    pub fn all(self) -> &'a [Hop] {
        self.by_start
    }

    /// Sorted by where they end.
    pub fn by_end(self) -> &'a [Hop] {
        self.by_end
    }

    /// Whether each costs what it does at the usual speed, on a map with no fast ground.
    pub fn has_usual_costs(self) -> bool {
        self.is_usual
    }

    pub fn starting_at(self, cell: Cell) -> impl Iterator<Item = &'a Hop> {
        let first = self.by_start.partition_point(|hop| hop.from < cell);
        self.by_start[first..].iter().take_while(move |hop| hop.from == cell)
    }

    pub fn ending_at(self, cell: Cell) -> impl Iterator<Item = &'a Hop> {
        let first = self.by_end.partition_point(|hop| hop.to < cell);
        self.by_end[first..].iter().take_while(move |hop| hop.to == cell)
    }

    /// The cheapest from one cell to another, and of equal ones the oldest.
    pub fn between(self, from: Cell, to: Cell) -> Option<&'a Hop> {
        self.starting_at(from).filter(|hop| hop.to == to).min_by_key(|hop| self.cost(hop))
    }

    /// In units, without the cost of the cell entered. It is never 0, so that a body which plans
    /// again after a crossing cannot be sent back.
    #[inline]
    pub fn cost(self, hop: &Hop) -> u64 {
        let cells = f64::from(hop.seconds) * self.cells_per_second + f64::from(hop.price);
        self.scale.units(cells).clamp(1, Self::DEAREST)
    }
}

//! The `pathfinding` crate at its best: with move masks worked out beforehand, and integer costs.

use npcsim::map::{Cell, Grid};
use pathfinding::prelude::{astar, dijkstra_all};

use crate::courses::Query;

const STRAIGHT: u64 = 11_890;
const DIAGONAL: u64 = 16_815;
const NEAR_WALL: u32 = STRAIGHT as u32 * 14 / 10;
const STEPS: [(i32, i32); 8] =
    [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)];

/// A node is a cell's place, row by row.
pub struct Peer {
    width: u32,
    /// A bit for each of [`STEPS`] that is legal.
    moves: Vec<u8>,
    /// Empty if no cell costs extra.
    extra: Vec<u32>,
}

impl Peer {
    pub fn new(grid: &Grid, near_walls: bool) -> Self {
        let open = |cell: Cell, dx, dy| !grid.tile(cell.offset(dx, dy)).is_solid();
        let mask = |cell| {
            let legal = |(dx, dy)| open(cell, dx, dy) && open(cell, dx, 0) && open(cell, 0, dy);
            (0..8).map(|bit| u8::from(legal(STEPS[bit])) << bit).sum()
        };
        let moves: Vec<u8> = grid.cells().map(mask).collect();
        let costs = moves.iter().map(|&mask| if mask == u8::MAX { 0 } else { NEAR_WALL });
        Self { width: grid.width(), extra: costs.filter(|_| near_walls).collect(), moves }
    }

    /// The cost of a cheapest path.
    pub fn path(&self, (from, to): Query) -> Option<f64> {
        let octile = |&node: &u32| {
            let across = u64::from((node % self.width).abs_diff(to.x as u32));
            let down = u64::from((node / self.width).abs_diff(to.y as u32));
            across.max(down) * STRAIGHT + across.min(down) * (DIAGONAL - STRAIGHT)
        };
        let goal = self.node(to);
        let found = astar(&self.node(from), |&node| self.steps(node), octile, |&node| node == goal);
        found.map(|(_, cost)| cost as f64 / STRAIGHT as f64)
    }

    /// Fills the map, and gives a way to look up any cell but the start.
    pub fn fill(&self, from: Cell) -> impl Fn(Cell) -> Option<f64> {
        let costs = dijkstra_all(&self.node(from), |&node| self.steps(node));
        move |cell| costs.get(&self.node(cell)).map(|&(_, cost)| cost as f64 / STRAIGHT as f64)
    }

    fn node(&self, cell: Cell) -> u32 {
        cell.y as u32 * self.width + cell.x as u32
    }

    fn steps(&self, node: u32) -> impl Iterator<Item = (u32, u64)> + use<'_> {
        let mut mask = self.moves[node as usize];
        std::iter::from_fn(move || {
            let bit = mask.trailing_zeros() as usize;
            let (dx, dy) = STEPS.get(bit)?;
            mask &= mask - 1;
            let next = node.wrapping_add_signed(dy * self.width as i32 + dx);
            let extra = self.extra.get(next as usize).map_or(0, |&extra| u64::from(extra));
            Some((next, extra + if bit < 4 { STRAIGHT } else { DIAGONAL }))
        })
    }
}

//! What it is like for one kind of agent to stand on each cell.

use super::cost::{self, NEAR_WALL_COST};
use super::frame::Window;
use super::query::{Agent, Search};
use crate::map::{Cell, Tile};

/// The rules that have tables of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Rules {
    pub agent: Agent,
    pub near_wall_cost: bool,
    /// They are for a noise, and not for a walker.
    pub sound: bool,
}

impl Rules {
    pub const SOUND: Self = Self {
        agent: Agent { width: 1, opens_doors: false, breaches: false },
        near_wall_cost: false,
        sound: true,
    };

    pub fn of(options: &Search<'_>) -> Self {
        let agent = Agent { width: options.agent.width.max(1), ..options.agent };
        Self { agent, near_wall_cost: options.near_wall_cost, sound: false }
    }

    #[inline]
    pub fn footing(self, tile: Tile) -> Footing {
        match self.sound {
            true if tile.is_opaque() => Footing::BLOCKED,
            true => Footing::new(0, false),
            false => Footing::on(tile, self.agent),
        }
    }

    /// The cells whose footing depends on the tile at `cell`.
    pub fn affected_by(self, cell: Cell) -> Window {
        let ((before, after), rim) = (self.agent.spread(), i32::from(self.near_wall_cost));
        Window::at(cell).grown(after + rim, before + rim)
    }

    /// The footing of each cell of `window`, row by row.
    pub fn survey(self, window: Window, tile: impl Fn(Cell) -> Tile) -> Vec<Footing> {
        let ((before, after), rim) = (self.agent.spread(), i32::from(self.near_wall_cost));
        let read = window.grown(before + rim, after + rim);
        let mut all = Vec::with_capacity(read.area());
        read.cells().for_each(|cell| all.push(self.footing(tile(cell))));
        let stride = read.width();
        worst_of_squares(&mut all, stride, (before + after + 1) as usize);
        if self.near_wall_cost {
            let mut around = all.clone();
            worst_of_squares(&mut around, stride, 3);
            let extra = cost::units(NEAR_WALL_COST);
            for (worst, own) in around.iter_mut().zip(&all[stride + 1..]) {
                *worst = own.plus(if *worst == Footing::BLOCKED { extra } else { 0 }, false);
            }
            all = around;
        }
        let width = window.width();
        for row in 1..window.height() {
            all.copy_within(row * stride..row * stride + width, row * width);
        }
        all.truncate(window.area());
        all
    }
}

/// Gives each entry the worst of the square that has it as its top left corner. Entries whose
/// square leaves the table become meaningless. Doubling keeps it cheap for the widest agent.
fn worst_of_squares(table: &mut [Footing], stride: usize, side: usize) {
    for pitch in [1, stride] {
        let mut covered = 1;
        while covered < side {
            let more = covered.min(side - covered);
            for index in 0..table.len() - more * pitch {
                table[index] = table[index].worse(table[index + more * pitch]);
            }
            covered += more;
        }
    }
}

/// Blocked, or else a cost in units and whether the cell is end-only.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Footing(u32);

impl Footing {
    pub const BLOCKED: Self = Self(u32::MAX);
    const END_ONLY: u32 = 1 << 31;

    #[inline]
    pub fn new(cost: u32, end_only: bool) -> Self {
        Self(cost | if end_only { Self::END_ONLY } else { 0 })
    }

    #[inline]
    pub fn on(tile: Tile, agent: Agent) -> Self {
        if agent.enters(tile) {
            Self::new(cost::units(tile.cost), tile.end_only)
        } else {
            Self::BLOCKED
        }
    }

    #[inline]
    pub fn cost(self) -> u32 {
        self.0 & !Self::END_ONLY
    }

    /// Whether a path may pass through.
    #[inline]
    pub fn is_open(self) -> bool {
        self.0 < Self::END_ONLY
    }

    #[inline]
    pub fn is_end_only(self) -> bool {
        !self.is_open() && self != Self::BLOCKED
    }

    #[inline]
    pub fn plus(self, cost: u32, end_only: bool) -> Self {
        Self(self.0.saturating_add(cost) | Self::new(0, end_only).0)
    }

    #[inline]
    fn worse(self, other: Self) -> Self {
        Self(self.cost().max(other.cost()) | (self.0 | other.0) & Self::END_ONLY)
    }
}

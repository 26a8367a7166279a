//! Whether one kind of agent can stand on each cell, and at what cost.

use crate::map::{Cell, Terrain, Tile, TileKind};
use crate::nav::cost::{CostScale, NEAR_WALL_COST};
use crate::nav::query::{Agent, Search};
use crate::nav::window::Window;

/// The options of a query that need a step table of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::nav) struct TableKey {
    pub agent: Agent,
    pub near_wall_cost: bool,
    /// The table is for noises, and not for an agent.
    pub sound: bool,
    pub scale: CostScale,
}

impl TableKey {
    pub const SOUND: Self = Self {
        agent: Agent {
            width: 1,
            opens_doors: false,
            breaches: false,
            breach_cost: 0,
            terrain: Terrain::PLAIN,
            speed: 0,
            ignores_links: true,
        },
        near_wall_cost: false,
        sound: true,
        scale: CostScale::PLAIN,
    };

    #[inline]
    pub fn of(options: &Search<'_>, scale: CostScale) -> Self {
        let agent = Agent {
            width: options.agent.width.max(1),
            breach_cost: if options.agent.breaches { options.agent.breach_cost } else { 0 },
            speed: 0,
            ignores_links: false,
            ..options.agent
        };
        Self { agent, near_wall_cost: options.near_wall_cost, sound: false, scale }
    }

    /// Of a tile to which the agent's terrain has been applied.
    #[inline]
    pub fn passability(self, tile: Tile) -> Passability {
        match self.sound {
            true if tile.blocks_sound() => Passability::BLOCKED,
            true => Passability::new(0, false),
            false if self.agent.enters_as_seen(tile) => {
                let breach =
                    if tile.kind == TileKind::Breakable { self.agent.breach_cost } else { 0 };
                let tile = Tile { cost: tile.cost + f32::from(breach), ..tile };
                Passability::new(self.scale.entering(tile), tile.end_only)
            }
            false => Passability::BLOCKED,
        }
    }

    /// The cells whose passability depends on the tiles in `window`.
    pub fn affected_by(self, window: Window) -> Window {
        let ((before, after), rim) = (self.agent.spread(), i32::from(self.near_wall_cost));
        window.grown(after + rim, before + rim)
    }

    /// The passability of each cell of `window`, row by row.
    pub fn read_tiles(self, window: Window, tile: impl Fn(Cell) -> Tile) -> Vec<Passability> {
        let ((before, after), rim) = (self.agent.spread(), i32::from(self.near_wall_cost));
        let read = window.grown(before + rim, after + rim);
        let mut all = Vec::with_capacity(read.area());
        read.cells().for_each(|cell| all.push(self.passability(tile(cell))));
        let stride = read.width();
        worst_of_squares(&mut all, stride, (before + after + 1) as usize);
        if self.near_wall_cost {
            let mut around = all.clone();
            worst_of_squares(&mut around, stride, 3);
            let extra = self.scale.units(NEAR_WALL_COST.into()) as u32;
            for (worst, own) in around.iter_mut().zip(&all[stride + 1..]) {
                *worst = own.plus(if *worst == Passability::BLOCKED { extra } else { 0 }, false);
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
fn worst_of_squares(table: &mut [Passability], stride: usize, side: usize) {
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
pub(in crate::nav) struct Passability(u32);

impl Passability {
    pub const BLOCKED: Self = Self(u32::MAX);
    const END_ONLY: u32 = 1 << 31;

    #[inline]
    pub fn new(cost: u32, end_only: bool) -> Self {
        Self(cost | if end_only { Self::END_ONLY } else { 0 })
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

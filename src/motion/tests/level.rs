//! Maps drawn from a seed at any scale and tick rate, and bodies of mixed sizes and speeds on them.

use super::rig::{NPC, Rig, TILE};
use super::scenes::{Luck, lanes};
use crate::map::{Cell, Grid, Tile};
use crate::math::Vec2;
use crate::motion::{BodyDef, Slot};

pub const RATES: [u32; 8] = [5, 7, 10, 14, 20, 30, 60, 144];

#[derive(Clone, Copy, Debug)]
pub enum Layout {
    /// Lanes one tile wide, with dead ends and a few loops.
    Maze,
    /// Rooms of 6 x 6 tiles, joined by doors one tile wide.
    Rooms,
    /// Open ground, with a fifth of it walls.
    Clutter,
}

pub struct Level {
    pub luck: Luck,
    pub rig: Rig,
    /// A tile's side, as a share of the usual one. Bodies are in proportion.
    pub scale: f32,
    /// The middle of each open tile, and of those that nobody starts on or is bound for yet.
    pub floor: Vec<Vec2>,
    starts: Vec<Vec2>,
    goals: Vec<Vec2>,
}

impl Level {
    /// It is `side` tiles square, which is odd. A tile is 8 to 64 px, and `split` cells across.
    pub fn new(seed: u64, layout: Layout, side: i32, rate: u32, split: i32) -> Self {
        let mut luck = Luck::new(seed);
        let inner = (1..side - 1).flat_map(|y| (1..side - 1).map(move |x| (x, y)));
        let mut open: Vec<(i32, i32)> = match layout {
            Layout::Maze => lanes(&mut luck, side),
            Layout::Rooms => {
                let door = 1 + luck.below(6);
                let is_open = |a: i32, b: i32| a % 7 != 0 || b % 7 == door;
                inner.filter(|&(x, y)| is_open(x, y) && is_open(y, x)).collect()
            }
            Layout::Clutter => inner.filter(|_| luck.below(5) != 0).collect(),
        };
        open.sort_unstable();
        open.dedup();
        let scale = luck.pick(&[0.25, 0.5, 1.0, 1.0, 2.0]);
        let tile = |Cell { x, y }| {
            if open.binary_search(&(x / split, y / split)).is_ok() {
                Tile::FLOOR
            } else {
                Tile::WALL
            }
        };
        let cells = (side * split) as u32;
        let grid = Grid::from_fn(cells, cells, scale * TILE / split as f32, tile).unwrap();
        let floor: Vec<Vec2> = open.iter().map(|&(x, y)| super::rig::tile(x, y) * scale).collect();
        let (starts, goals) = (floor.clone(), floor.clone());
        Self { luck, rig: Rig::at_rate(grid, rate), scale, floor, starts, goals }
    }

    pub fn definition(&mut self) -> BodyDef {
        let radius = self.scale * self.luck.pick(&[6.0, 8.0, 10.0, 13.0]);
        BodyDef { radius, speed: self.scale * self.luck.pick(&[70.0, 100.0, 145.0]), ..NPC }
    }

    /// Adds a body on a tile of its own.
    pub fn add(&mut self, definition: BodyDef) -> Slot {
        self.rig.add(self.luck.take(&mut self.starts), definition)
    }

    /// A tile that nobody else is bound for.
    pub fn goal(&mut self) -> Vec2 {
        self.luck.take(&mut self.goals)
    }

    /// Adds a body on a tile that nobody is bound for, and gives that too.
    pub fn add_at_post(&mut self, definition: BodyDef) -> (Slot, Vec2) {
        let mut free = self.starts.clone();
        free.retain(|tile| self.goals.contains(tile));
        let post = self.luck.take(&mut free);
        self.starts.retain(|&tile| tile != post);
        self.goals.retain(|&tile| tile != post);
        (self.rig.add(post, definition), post)
    }
}

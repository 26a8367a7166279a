//! Crowds with somewhere to go: fixed layouts, and maps drawn from a seed.

use super::rig::{NPC, Rig, TILE, open_room, room, tile};
use crate::map::{Cell, Grid};
use crate::math::{Dice, Stream, Vec2};
use crate::motion::BodyDef;

pub struct Luck(Dice, Stream);

impl Luck {
    pub fn new(seed: u64) -> Self {
        Self(Dice::new(seed), Stream::named("scene"))
    }

    /// From 0 up to, but not including, `count`.
    pub fn below(&mut self, count: i32) -> i32 {
        self.0.up_to(&mut self.1, count as u64 - 1) as i32
    }

    pub fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[self.below(from.len() as i32) as usize]
    }

    pub fn take<T>(&mut self, from: &mut Vec<T>) -> T {
        from.swap_remove(self.below(from.len() as i32) as usize)
    }

    /// Within half a pixel of `at`.
    pub fn shake(&mut self, at: Vec2) -> Vec2 {
        let mut offset = || self.0.fraction(&mut self.1) as f32 - 0.5;
        at + Vec2::new(offset(), offset())
    }
}

fn march(seed: u64, grid: Grid, radius: f32, trips: impl Iterator<Item = (Vec2, Vec2)>) -> Rig {
    let (mut luck, mut rig) = (Luck::new(seed), Rig::new(grid));
    for (from, to) in trips {
        rig.walker(luck.shake(from), to, BodyDef { radius, ..NPC });
    }
    rig
}

fn block(columns: i32, rows: i32) -> impl Iterator<Item = (i32, i32)> + Clone {
    (0..columns).flat_map(move |x| (0..rows).map(move |y| (x, y)))
}

/// Two rooms, joined by a passage that starts at tile (16, 8).
pub fn two_rooms(length: i32, width: i32) -> Grid {
    room(32 + length, 17, |x, y| (16..16 + length).contains(&x) && !(8..8 + width).contains(&y))
}

/// Everybody on a circle crosses to the far side.
pub fn circle(seed: u64, count: i32) -> Rig {
    let side = count * 3 / 10 + 5;
    let middle = Vec2::new(0.5, 0.5) * (side as f32 * TILE);
    let spoke =
        |i: i32| Vec2::from_degrees(360.0 * i as f32 / count as f32) * (4.096 * count as f32);
    march(
        seed,
        open_room(side, side),
        8.0,
        (0..count).map(|i| (middle + spoke(i), middle - spoke(i))),
    )
}

/// A block of bodies goes through one door.
pub fn door(seed: u64, columns: i32) -> Rig {
    let trips = block(columns, 10).map(|(x, y)| (tile(4 + x, 3 + y), tile(20 + x, 3 + y)));
    march(seed, two_rooms(1, 1), 8.0, trips)
}

/// Two blocks, of five rows each, swap rooms.
pub fn counterflow(seed: u64, (length, width): (i32, i32), columns: i32, radius: f32) -> Rig {
    let east = block(columns, 5).map(|(x, y)| (tile(10 + x, 6 + y), tile(24 + length + x, 6 + y)));
    let west = block(columns, 5).map(|(x, y)| (tile(21 + length - x, 6 + y), tile(7 - x, 6 + y)));
    march(seed, two_rooms(length, width), radius, east.chain(west))
}

/// Bodies of mixed sizes and speeds walk between tiles where `is_stop` says.
fn errands(luck: &mut Luck, grid: Grid, count: usize, is_stop: impl Fn(i32, i32) -> bool) -> Rig {
    let is_free = |cell: &Cell| !grid.tile(*cell).is_solid() && is_stop(cell.x, cell.y);
    let mut starts: Vec<Vec2> =
        grid.cells().filter(is_free).map(|cell| grid.centre(cell)).collect();
    let (mut goals, mut rig) = (starts.clone(), Rig::new(grid));
    for _ in 0..count {
        let radius = luck.pick(&[6.0, 8.0, 10.0, 13.0]);
        let definition = BodyDef { radius, speed: luck.pick(&[70.0, 100.0, 145.0]), ..NPC };
        rig.walker(luck.take(&mut starts), luck.take(&mut goals), definition);
    }
    rig
}

/// Nine rooms with a pillar each, joined by doors one tile wide.
pub fn dungeon(seed: u64, count: usize) -> Rig {
    let mut luck = Luck::new(seed);
    let mut flipped = Vec::new();
    for (x, y) in block(3, 3).map(|(x, y)| (9 * x, 9 * y)) {
        flipped.push((x + 3 + luck.below(4), y + 3 + luck.below(4)));
        flipped.extend([(x, y + 2 + luck.below(6)), (x + 2 + luck.below(6), y)]);
    }
    let grid = room(28, 28, |x, y| (x % 9 == 0 || y % 9 == 0) != flipped.contains(&(x, y)));
    errands(&mut luck, grid, count, |x, y| (2..8).contains(&(x % 9)) && (2..8).contains(&(y % 9)))
}

/// A maze of lanes one tile wide, with dead ends, a few loops and four halls. With `anywhere`,
/// bodies start and stop in the lanes too.
pub fn warren(seed: u64, count: usize, anywhere: bool) -> Rig {
    let mut luck = Luck::new(seed);
    let dug = lanes(&mut luck, 25);
    let in_hall = |x: i32, y: i32| (3..10).contains(&(x % 12)) && (3..10).contains(&(y % 12));
    let grid = room(25, 25, |x, y| !in_hall(x, y) && !dug.contains(&(x, y)));
    errands(&mut luck, grid, count, |x, y| anywhere || in_hall(x, y))
}

/// The floor of a square maze, with dead ends and a few loops. `side` is odd.
pub fn lanes(luck: &mut Luck, side: i32) -> Vec<(i32, i32)> {
    let mut dug = vec![(1, 1)];
    let mut trail = dug.clone();
    while let Some(&(x, y)) = trail.last() {
        let is_new = |next: &(i32, i32)| {
            (1..side - 1).contains(&next.0)
                && (1..side - 1).contains(&next.1)
                && !dug.contains(next)
        };
        let onward: Vec<_> =
            [(x + 2, y), (x - 2, y), (x, y + 2), (x, y - 2)].into_iter().filter(is_new).collect();
        if onward.is_empty() {
            trail.pop();
            continue;
        }
        let next = luck.pick(&onward);
        dug.extend([next, ((x + next.0) / 2, (y + next.1) / 2)]);
        trail.push(next);
    }
    dug.extend(
        (0..side / 2).map(|_| (2 + 2 * luck.below(side / 2 - 1), 1 + 2 * luck.below(side / 2))),
    );
    dug
}

//! Navigation is held against a plain Dijkstra over the tiles, which shares no code with it.

mod edits;
mod fields;
mod lines;
mod paths;
mod plain;
mod prepared;
mod scen;
mod stretches;

use crate::map::{Cell, Grid, Tile, TileKind};
use crate::math::{Dice, Stream};
use crate::nav::{Agent, NavGrid};

/// Rows parted by `|`, in the standard tiles. A digit is a cost, `>` is end-only, `X` a locked door
/// and `o` a window.
fn drawn(drawing: &str) -> NavGrid {
    let rows: Vec<&[u8]> = drawing.split('|').map(str::as_bytes).collect();
    let at = |cell: Cell| tile(rows[cell.y as usize][cell.x as usize]);
    NavGrid::new(Grid::from_fn(rows[0].len() as u32, rows.len() as u32, 32.0, at).unwrap())
}

fn tile(symbol: u8) -> Tile {
    match symbol {
        b'0'..=b'9' => Tile { cost: f32::from(symbol - b'0'), ..Tile::FLOOR },
        b'h' => Tile { cost: 0.3, ..Tile::FLOOR },
        b'$' => Tile { cost: 10_000.0, ..Tile::FLOOR },
        b'>' => Tile { end_only: true, ..Tile::FLOOR },
        b'X' => Tile { locked: true, ..Tile::of(TileKind::ClosedDoor) },
        b'o' => Tile { see_through: true, ..Tile::WALL },
        _ => Tile::from_symbol(symbol.into()).unwrap(),
    }
}

/// Seeded random maps and queries.
#[derive(Clone)]
pub(super) struct Chance(Dice, Stream);

impl Chance {
    /// Runs `check` once for each of so many seeds. `NAV_CASES` multiplies them, for a longer hunt.
    pub fn cases(count: u64, check: impl Fn(&mut Self)) {
        let times = std::env::var("NAV_CASES").map_or(1, |times| times.parse().unwrap());
        for seed in 0..count * times {
            println!("seed {seed}");
            check(&mut Self(Dice::new(seed), Stream::named("nav")));
        }
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        self.0.up_to(&mut self.1, u64::from(limit) - 1) as u32
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    pub fn cell(&mut self, grid: &Grid) -> Cell {
        Cell::new(self.below(grid.width()) as i32, self.below(grid.height()) as i32)
    }

    fn agent(&mut self) -> Agent {
        let width = self.pick(&[0, 1, 1, 1, 2, 3]);
        Agent {
            width,
            opens_doors: self.below(3) == 0,
            breaches: self.below(4) == 0,
            ..Agent::default()
        }
    }

    /// Specks and patches on open ground. Some are long enough to cross several blocks of regions
    /// and to cut a ray short.
    fn grid(&mut self) -> Grid {
        let (width, height) =
            self.pick(&[(7, 5), (24, 24), (24, 24), (40, 36), (140, 6), (5, 140)]);
        let symbols = self.pick(&["#", "#", "##19", "#>", "1h9", "###+/%Xo>12h$"]).as_bytes();
        let mut grid = Grid::new(width, height, 32.0).unwrap();
        let (largest, share) = self.pick(&[(1, 4), (1, 8), (1, 60), (5, 40), (9, 90)]);
        for _ in 0..width * height / share {
            let (corner, tile) = (self.cell(&grid), tile(self.pick(symbols)));
            let (across, down) = (self.below(largest) as i32, self.below(largest) as i32);
            for cell in (0..=down).flat_map(|y| (0..=across).map(move |x| corner.offset(x, y))) {
                if grid.contains(cell) {
                    grid.set(cell, tile).unwrap();
                }
            }
        }
        grid
    }
}

fn distance(a: Cell, b: Cell) -> f64 {
    (f64::from(a.x - b.x) * f64::from(a.x - b.x) + f64::from(a.y - b.y) * f64::from(a.y - b.y))
        .sqrt()
}

#[track_caller]
fn assert_close(found: Option<f64>, expected: Option<f64>) {
    let close = found.zip(expected).is_some_and(|(a, b)| (a - b).abs() < 1e-4);
    assert!(close || found == expected, "found {found:?}, expected {expected:?}");
}

//! Times searches on maps with 100 links, beside the same searches with none.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use npcsim::map::{Cell, Grid, Link, Tile};
use npcsim::nav::{Goal, NavGrid, Search};

use crate::courses::{self, Query, SIDE, noise};

const LINKS: usize = 100;
const QUERIES: usize = 400;

/// Queries are timed so many at once, and each batch counts with the least of so many rounds.
const BATCH: usize = 10;
const ROUNDS: usize = 5;

/// The most that links may multiply a search's time by.
const TARGET: f64 = 2.0;

/// Prints a row for each map, and returns whether all meet the target.
pub fn report() -> Result<bool, Box<dyn Error>> {
    println!(
        "\n{:<16}{:>12}{:>14}{:>8}{:>8}",
        "map", "no links µs", "100 links µs", "ratio", "target"
    );
    let mut grids = vec![("open", Grid::new(SIDE, SIDE, 32.0)?)];
    grids.extend(courses::draw()?);
    grids.extend([("winding maze", winding_maze(7)?), ("narrow maze", winding_maze(1)?)]);
    let mut is_met = true;
    for (name, grid) in grids {
        let scattered = (0..).map(|n| Cell::new(noise((n, 0), SIDE), noise((n, 1), SIDE)));
        let mut floor = scattered.filter(|&cell| !grid.tile(cell).is_solid());
        let mut pairs = std::iter::from_fn(|| floor.next().zip(floor.next()));
        let mut nav = NavGrid::new(grid.clone());
        let is_joined = |&(from, to): &Query| nav.connected(from, to, Default::default());
        let queries: Vec<Query> = pairs.by_ref().filter(is_joined).take(QUERIES).collect();
        let without = microseconds(&mut nav, &queries);
        for (number, (from, to)) in pairs.filter(|(a, b)| a != b).take(LINKS).enumerate() {
            let link = Link::new(grid.centre(from), grid.centre(to));
            nav.add_link(Link { seconds: (number % 2) as f32, ..link })?;
        }
        let with = microseconds(&mut nav, &queries);
        let ratio = with / without;
        let verdict = if ratio > TARGET { "MISSED" } else { "met" };
        println!("{name:<16}{without:>12.2}{with:>14.2}{ratio:>8.2}{TARGET:>8.2}  {verdict}");
        is_met &= ratio <= TARGET;
    }
    Ok(is_met)
}

/// For one query, on average, with every cell of its path listed.
fn microseconds(nav: &mut NavGrid, queries: &[Query]) -> f64 {
    let search = Search::default();
    nav.prepare(&search);
    let mut least = vec![f64::INFINITY; queries.len().div_ceil(BATCH)];
    for _ in 0..ROUNDS {
        for (batch, least) in queries.chunks(BATCH).zip(&mut least) {
            let started = Instant::now();
            for &(from, to) in batch {
                let path = nav.find_path(from, Goal::Cell(to), &search).path();
                black_box(path.map(|path| path.cells().collect::<Vec<Cell>>()));
            }
            *least = least.min(started.elapsed().as_secs_f64());
        }
    }
    least.iter().sum::<f64>() * 1e6 / queries.len() as f64
}

/// Corridors so many cells wide, dug depth first, so that there is one long way between any two places.
fn winding_maze(width: i32) -> npcsim::Result<Grid> {
    let mut grid = Grid::from_fn(SIDE, SIDE, 32.0, |_| Tile::WALL)?;
    let mut trail = vec![Cell::new(0, 0)];
    while let Some(&here) = trail.last() {
        let ways = [(1, 0), (0, 1), (-1, 0), (0, -1)].into_iter();
        let around = ways.map(|(x, y)| here.offset(x * (width + 1), y * (width + 1)));
        let undug = around.filter(|&cell| grid.contains(cell) && grid.tile(cell).is_solid());
        let Some(next) = undug.min_by_key(|&cell| noise((here, cell), 1000)) else {
            trail.pop();
            continue;
        };
        for y in here.y.min(next.y)..here.y.max(next.y) + width {
            for x in here.x.min(next.x)..here.x.max(next.x) + width {
                grid.set(Cell::new(x, y), Tile::FLOOR)?;
            }
        }
        trail.push(next);
    }
    Ok(grid)
}

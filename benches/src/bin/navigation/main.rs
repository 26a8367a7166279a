//! Times navigation beside the `pathfinding` crate, and checks that every cost agrees.
//!
//! `navigation [FOLDER]` reads each Moving AI `NAME.map` of a folder, with the queries of its
//! `NAME.map.scen` if it has one. With no folder it makes up some maps. Then it times searches
//! through links. It exits with 1 if a target is missed.

mod courses;
mod links;
mod peer;

use std::hint::black_box;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use courses::{Course, Query};
use npcsim::map::{Cell, Tile, TileKind};
use npcsim::nav::{Agent, Goal, NavGrid, Search};
use peer::Peer;

/// Each timing repeats its work for at least this long.
const LEAST_TIME: Duration = Duration::from_millis(100);

/// Each measure's name, and the least ratio of the peer's time to ours.
/// The last two compare with one of the peer's queries, on maps of 512 x 512.
const MEASURES: [(&str, f64); 7] = [
    ("paths", 100.0),
    ("short paths", 10.0),
    ("near walls", 8.0),
    ("fill", 12.0),
    ("fill, costs", 5.0),
    ("prepare", 1.0 / 50.0),
    ("door", 20.0),
];

/// Seconds: the peer's, then ours.
type Times = [f64; 2];

#[expect(clippy::disallowed_methods, reason = "a report of timings need not be the same twice")]
fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let courses = match std::env::args_os().nth(1) {
        Some(folder) => courses::read(folder.as_ref())?,
        None => courses::generate()?,
    };
    println!("{:<22}{:<13}{:>12}{:>12}{:>10}", "map", "measure", "peer µs", "npcsim µs", "ratio");
    let mut ratios = MEASURES.map(|_| Vec::new());
    for course in &courses {
        for (measure, times) in measure(course).into_iter().enumerate() {
            let Some([theirs, ours]) = times.map(|times| times.map(|time| time * 1e6)) else {
                continue;
            };
            let (map, name, ratio) = (&course.name, MEASURES[measure].0, theirs / ours);
            println!("{map:<22}{name:<13}{theirs:>12.2}{ours:>12.2}{ratio:>10.2}");
            ratios[measure].push(ratio);
        }
    }
    println!("\n{:<13}{:>15}{:>10}", "measure", "geometric mean", "target");
    let mut verdict = ExitCode::SUCCESS;
    for ((name, target), ratios) in MEASURES.iter().zip(ratios).filter(|(_, all)| !all.is_empty()) {
        let logs: f64 = ratios.iter().map(|ratio: &f64| ratio.ln()).sum();
        let mean = f64::exp(logs / ratios.len() as f64);
        println!(
            "{name:<13}{mean:>15.2}{target:>10.2}  {}",
            if mean < *target { "MISSED" } else { "met" }
        );
        if mean < *target {
            verdict = ExitCode::FAILURE;
        }
    }
    Ok(if links::report()? { verdict } else { ExitCode::FAILURE })
}

/// In the order of [`MEASURES`].
fn measure(course: &Course) -> [Option<Times>; 7] {
    let mut nav = NavGrid::new(course.grid.clone());
    let [plain, wary] =
        [false, true].map(|near_wall_cost| Search { near_wall_cost, ..Search::default() });
    let [plain_peer, wary_peer] =
        [false, true].map(|near_walls| Peer::new(&course.grid, near_walls));
    let any = paths(&mut nav, &plain, &plain_peer, &course.any);
    let one_query = any.filter(|_| (course.grid.width(), course.grid.height()) == (512, 512));
    // The longest query is likely to start in the largest part of the map.
    let start = course.any.last().map(|query| query.0);
    [
        any,
        paths(&mut nav, &plain, &plain_peer, &course.short),
        paths(&mut nav, &wary, &wary_peer, &course.any),
        start.map(|start| fill(&mut nav, &plain, &plain_peer, start)),
        start.map(|start| fill(&mut nav, &wary, &wary_peer, start)),
        one_query.map(|[query, _]| {
            [query, time(|| NavGrid::new(course.grid.clone()).prepare(&plain)).0]
        }),
        one_query.map(|[query, _]| [query, door(&mut nav, &course.any)]),
    ]
}

/// For one query, on average. Both sides list every cell of the path.
fn paths(nav: &mut NavGrid, options: &Search<'_>, peer: &Peer, queries: &[Query]) -> Option<Times> {
    nav.prepare(options);
    let mut find = |&(from, to): &Query| {
        let path = nav.find_path(from, Goal::Cell(to), options).path()?;
        black_box(path.cells().collect::<Vec<Cell>>());
        Some(path.cost())
    };
    let (ours, found) = time(|| queries.iter().map(&mut find).collect::<Vec<_>>());
    let (theirs, best) = time(|| queries.iter().map(|&query| peer.path(query)).collect::<Vec<_>>());
    for ((found, best), query) in found.into_iter().zip(best).zip(queries) {
        assert!(agree(found, best), "{query:?} costs {found:?}, not {best:?}");
    }
    (!queries.is_empty()).then(|| [theirs, ours].map(|time| time / queries.len() as f64))
}

fn fill(nav: &mut NavGrid, options: &Search<'_>, peer: &Peer, start: Cell) -> Times {
    let (ours, fill) = time(|| nav.flood_fill(start, None, options));
    let (theirs, best) = time(|| peer.fill(start));
    for cell in nav.grid().cells().filter(|&cell| cell != start) {
        assert!(agree(fill.cost_at(cell), best(cell)), "the fills differ at {cell:?}");
    }
    [theirs, ours]
}

/// One opening or closing of a door, with the repair that the next query would finish.
fn door(nav: &mut NavGrid, queries: &[Query]) -> f64 {
    let toggle_all = || {
        for &(door, beyond) in queries {
            for kind in [TileKind::ClosedDoor, TileKind::OpenDoor] {
                nav.set_tile(door, Tile::of(kind)).expect("a query is on the map");
                black_box(nav.connected(beyond, door, Agent::default()));
            }
        }
    };
    time(toggle_all).0 / (2 * queries.len()) as f64
}

fn agree(a: Option<f64>, b: Option<f64>) -> bool {
    a == b || a.zip(b).is_some_and(|(a, b)| (a - b).abs() < 1e-6)
}

/// The mean seconds that `work` takes, and its last result.
fn time<T>(mut work: impl FnMut() -> T) -> (f64, T) {
    let (started, mut runs) = (Instant::now(), 1.0);
    loop {
        let result = black_box(work());
        if started.elapsed() >= LEAST_TIME {
            return (started.elapsed().as_secs_f64() / runs, result);
        }
        runs += 1.0;
    }
}

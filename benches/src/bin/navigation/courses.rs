//! The maps to search, each with its queries.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use npcsim::Sources;
use npcsim::map::{Cell, Grid, Map, MapOptions, Tile};
use npcsim::nav::{NavGrid, Search, Trial};

/// Queries of any length for each map. The peer takes milliseconds over each.
const QUERIES: usize = 200;

/// The cost of the longest short query.
const SHORT: f64 = 64.0;

/// The cells along each side of a map that is made up.
pub const SIDE: u32 = 512;

pub type Query = (Cell, Cell);

pub struct Course {
    pub name: String,
    pub grid: Grid,
    /// An even sample of all queries, shortest first.
    pub any: Vec<Query>,
    pub short: Vec<Query>,
}

impl Course {
    /// Leaves out the trials that start or end in a wall, which the peer has no rule for.
    fn new(name: &str, grid: Grid, mut trials: Vec<Trial>) -> Self {
        trials.retain(|trial| !grid.tile(trial.from).is_solid() && !grid.tile(trial.to).is_solid());
        trials.sort_by(|a, b| a.optimal.total_cmp(&b.optimal));
        let sample = |trials: &[Trial]| {
            let count = trials.len().min(QUERIES);
            let picked = (0..count).map(|each| trials[each * trials.len() / count]);
            picked.map(|trial| (trial.from, trial.to)).collect()
        };
        let short = trials.partition_point(|trial| trial.optimal <= SHORT);
        Self { name: name.into(), any: sample(&trials), short: sample(&trials[..short]), grid }
    }
}

/// Every `.map` of a folder.
pub fn read(folder: &Path) -> Result<Vec<Course>, Box<dyn Error>> {
    let listing = folder.read_dir().map_err(|error| format!("{}: {error}", folder.display()))?;
    let mut names = Vec::new();
    for entry in listing {
        names.extend(entry?.file_name().into_string().ok().filter(|name| name.ends_with(".map")));
    }
    if names.is_empty() {
        return Err(format!("{} holds no .map file", folder.display()).into());
    }
    names.sort();
    let sources = Sources::folder(folder);
    let load = |name: &String| {
        let grid = Map::load(&sources, name, &MapOptions::default())?.grid().clone();
        let scen = format!("{name}.scen");
        let trials = match folder.join(&scen).exists() {
            true => Trial::load(&sources, &scen, &grid)?,
            false => invent_trials(&grid),
        };
        Ok(Course::new(name, grid, trials))
    };
    names.iter().map(load).collect()
}

/// The maps of [`draw`].
pub fn generate() -> Result<Vec<Course>, Box<dyn Error>> {
    let course = |(name, grid): (&str, Grid)| {
        let trials = invent_trials(&grid);
        Course::new(name, grid, trials)
    };
    Ok(draw()?.into_iter().map(course).collect())
}

/// Rooms with doorways, a town of blocks, a maze, and scattered rocks.
pub fn draw() -> npcsim::Result<Vec<(&'static str, Grid)>> {
    type IsWall = fn(i32, i32) -> bool;
    let plans: [(&str, IsWall); 4] = [
        ("rooms", |x, y| {
            let gap = |side: i32| noise((x / 16, y / 16, side), 19) + 1;
            (x % 16 == 0 && y % 16 != gap(0)) || (y % 16 == 0 && x % 16 != gap(1))
        }),
        ("town", |x, y| {
            let side = |axis: i32| noise((x / 32, y / 32, axis), 24) + 8;
            x % 32 < side(0) && y % 32 < side(1)
        }),
        ("maze", |x, y| {
            let opens_left = y < 8 || (x >= 8 && noise((x / 8, y / 8), 2) == 0);
            let (on_left, on_top) = (x % 8 == 0, y % 8 == 0);
            if opens_left { on_top } else { on_left }
        }),
        ("rocks", |x, y| noise((x, y), 100) < 15),
    ];
    let draw = |(name, is_wall): (&'static str, IsWall)| {
        let tile = |cell: Cell| if is_wall(cell.x, cell.y) { Tile::WALL } else { Tile::FLOOR };
        Ok((name, Grid::from_fn(SIDE, SIDE, 32.0, tile)?))
    };
    plans.into_iter().map(draw).collect()
}

/// Queries from scattered starts, with lengths spread evenly as in a `.scen` file.
fn invent_trials(grid: &Grid) -> Vec<Trial> {
    const STARTS: i32 = 50;
    const GOALS: i32 = 40;
    let mut nav = NavGrid::new(grid.clone());
    let mut trials = Vec::new();
    for start in 0..STARTS {
        let near = Cell::new(noise((start, 0), grid.width()), noise((start, 1), grid.height()));
        let reached: Vec<_> = nav.flood_fill(near, None, &Search::default()).iter().collect();
        let (Some(&(from, _)), Some(&(_, farthest))) = (reached.first(), reached.last()) else {
            continue;
        };
        for goal in 0..GOALS {
            let length = farthest * f64::from(noise((start, goal), 1000)) / 1000.0;
            let (to, optimal) = reached[reached.partition_point(|&(_, cost)| cost < length)];
            trials.push(Trial { from, to, optimal });
        }
    }
    trials
}

/// A number below `limit` that looks random, and is the same in every run of one build.
pub fn noise(key: impl Hash, limit: u32) -> i32 {
    let mut hasher = DefaultHasher::new();
    key.hash(&mut hasher);
    (hasher.finish() % u64::from(limit)) as i32
}

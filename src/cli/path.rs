//! `npcsim path`.

mod side_view;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anstyle::{AnsiColor, Style};
use serde_json::json;

use super::map::MapSource;
use super::status::{CommandError, CommandResult, CommandStatus};
use crate::map::{Cell, Map, Place, Terrain};
use crate::nav::{Agent, Goal, NavGrid, Path, Route, Search, Trial};
use crate::source::{Diagnostic, Result, Sources};

/// Cells. A map with a longer side than this is drawn only around the route.
const LARGEST_DRAWN_WHOLE: u32 = 120;

/// Cells drawn around the route, then.
const MARGIN: i32 = 4;

/// How far a cost may be from a `.scen` file's length, which some files give to six digits.
const SCEN_TOLERANCE: f64 = 0.011;

/// Find a cheapest path and draw it on the map.
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    source: MapSource,
    /// The start, in tiles.
    #[arg(long, value_name = "X,Y", value_parser = tile, allow_hyphen_values = true)]
    #[arg(required_unless_present = "scen")]
    from: Option<(i32, i32)>,
    /// The goal, in tiles.
    #[arg(long, value_name = "X,Y", value_parser = tile, allow_hyphen_values = true)]
    #[arg(required_unless_present = "scen")]
    to: Option<(i32, i32)>,
    /// Run every query of a Moving AI .scen file instead, and time them.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to", "straighten"])]
    scen: Option<PathBuf>,
    /// End anywhere this near to the goal, centre to centre.
    #[arg(long, value_name = "TILES", value_parser = length, default_value = "0")]
    #[arg(allow_negative_numbers = true)]
    reach: f64,
    /// Take only gaps that a body of this radius fits.
    #[arg(long, value_name = "PIXELS", value_parser = length, default_value = "0")]
    #[arg(allow_negative_numbers = true)]
    radius: f64,
    /// Pass through doors that are not locked.
    #[arg(long)]
    opens_doors: bool,
    /// Pass through breakable walls.
    #[arg(long)]
    breaches: bool,
    /// What kinds of tile and link cost the body, or `false` for those that it cannot enter.
    #[arg(long, value_name = "KIND=COST,...", value_parser = terrain)]
    terrain: Option<Terrain>,
    /// The body's speed, by which the seconds of links count.
    #[arg(long, value_name = "PX/S", value_parser = length, default_value = "100")]
    speed: f64,
    /// Add 1.4 to the cost of each cell beside a wall.
    #[arg(long)]
    near_wall_cost: bool,
    /// Take out turns where that costs nothing.
    #[arg(long)]
    straighten: bool,
    /// Give up after this much work.
    #[arg(long, value_name = "WORK")]
    budget: Option<u32>,
    /// Print JSON.
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    side_view: side_view::Args,
}

fn tile(text: &str) -> Result<(i32, i32), &'static str> {
    let read = |(x, y): (&str, &str)| x.trim().parse().ok().zip(y.trim().parse().ok());
    text.split_once(',').and_then(read).ok_or("give a column and a row, such as 3,12")
}

fn length(text: &str) -> Result<f64, &'static str> {
    let is_length = |number: &f64| number.is_finite() && *number >= 0.0;
    text.parse().ok().filter(is_length).ok_or("give a number that is not negative")
}

fn terrain(text: &str) -> Result<Terrain, &'static str> {
    let add = |terrain: Terrain, rule: &str| match rule.split_once('=')? {
        ("", _) => None,
        (kind, "false") => Some(terrain.with_barred(kind)),
        (kind, cost) => terrain.with_cost(kind, cost.parse().ok()?).ok(),
    };
    let terrain = text.split(',').map(str::trim).try_fold(Terrain::PLAIN, add);
    terrain.ok_or("give kinds with costs from 0 to 10000, or false, such as water=0,grass=false")
}

pub(super) fn run(args: Args, out: &mut dyn Write) -> CommandResult {
    let map = args.source.load()?;
    let agent = Agent::of(args.radius as f32, map.grid.cell_size()).at_speed(args.speed as f32);
    let terrain = args.terrain.unwrap_or_default();
    map.check_terrain(terrain).map_err(crate::source::Error::from)?;
    let options = Search {
        agent: Agent { opens_doors: args.opens_doors, breaches: args.breaches, terrain, ..agent },
        near_wall_cost: args.near_wall_cost,
        budget: args.budget,
        ..Search::default()
    };
    let mut job = Job { args: &args, map: &map, nav: NavGrid::of(&map), options };
    let out = &mut io::BufWriter::new(out);
    let build = args.side_view.build(&args, terrain)?;
    let found = match (&args.scen, args.from.zip(args.to)) {
        (Some(file), _) => job.run_trials(file, out)?,
        (None, Some((from, to))) => {
            let (from, to) = (job.cell("--from", from)?, job.cell("--to", to)?);
            match build {
                Some(build) => job.run_across_platforms(build, [from, to], out)?,
                None => job.run_one(from, to, out)?,
            }
        }
        (None, None) => unreachable!("clap requires --from and --to unless --scen is given"),
    };
    out.flush()?;
    Ok(if found { CommandStatus::Success } else { CommandStatus::CheckFailed })
}

/// Searches run on cells, and the user counts in tiles, which may be larger or start elsewhere.
struct Job<'a> {
    args: &'a Args,
    map: &'a Map,
    nav: NavGrid,
    options: Search<'a>,
}

impl Job<'_> {
    fn cells_in_tile(&self) -> f64 {
        f64::from(self.map.places.tile_size.x) / f64::from(self.map.grid.cell_size())
    }

    fn tile(&self, cell: Cell) -> [i32; 2] {
        self.map.projection().tile_at(self.map.grid.centre(cell))
    }

    fn cell(&self, flag: &str, (x, y): (i32, i32)) -> Result<Cell> {
        let grid = &self.map.grid;
        let cell = grid.cell_at(self.map.places.point(&Place::Tile(x, y))?);
        if grid.contains(cell) {
            return Ok(cell);
        }
        let [left, top] = self.tile(Cell::new(0, 0));
        let [right, bottom] =
            self.tile(Cell::new(grid.width() as i32 - 1, grid.height() as i32 - 1));
        Err(Diagnostic::new(format!("{flag} {x},{y} is off the map"))
            .help(format!("its tiles run from {left},{top} to {right},{bottom}"))
            .into())
    }

    fn find(&mut self, from: Cell, to: Cell) -> Route {
        let goal = Goal::Within { cell: to, reach: self.args.reach * self.cells_in_tile() };
        self.nav.find_path(from, goal, &self.options)
    }

    /// Says whether there is a path.
    fn run_one(&mut self, from: Cell, to: Cell, out: &mut dyn Write) -> Result<bool, CommandError> {
        let route = self.find(from, to);
        let (result, work) = (route.name(), self.nav.last_work());
        let gave_up = route == Route::GaveUp;
        let mut path = route.path();
        if let Some(path) = path.as_mut().filter(|_| self.args.straighten) {
            *path = self.nav.straighten_path(path.corners(), &self.options)?;
        }
        let cost = path.as_ref().map(|path| path.cost() / self.cells_in_tile());
        let cells: Vec<Cell> = path.iter().flat_map(Path::cells).collect();
        if self.args.json {
            let mut tiles: Vec<[i32; 2]> = cells.iter().map(|&cell| self.tile(cell)).collect();
            tiles.dedup();
            let cells: Vec<[i32; 2]> = cells.iter().map(|cell| [cell.x, cell.y]).collect();
            let answer = json!({ "result": result, "cost": cost, "tiles": tiles, "cells": cells, "work": work });
            writeln!(out, "{answer}")?;
            return Ok(path.is_some());
        }
        self.draw(from, to, &cells.iter().map(|&cell| (cell, '*')).collect(), out)?;
        if let Some([x, y]) = cells.first().filter(|&&start| start != from).map(|&at| self.tile(at))
        {
            writeln!(out, "The body does not fit at the start, so it sets off from {x},{y}.")?;
        }
        match path.as_ref().zip(cost) {
            Some((path, cost)) => {
                let links = path.walks().len() - 1;
                let turns: usize = path.walks().map(|walk| walk.len().saturating_sub(2)).sum();
                let through = if links > 0 { format!(", links {links}") } else { String::new() };
                writeln!(
                    out,
                    "found: cost {cost:.3}, steps {}, turns {turns}{through}",
                    cells.len() - 1 - links
                )?;
            }
            None if gave_up => writeln!(out, "{result}: the search needs a larger --budget")?,
            None => writeln!(out, "{result}: {}", self.why_not(from, to))?,
        }
        Ok(path.is_some())
    }

    /// Why there is no path.
    fn why_not(&mut self, from: Cell, to: Cell) -> &'static str {
        let agent = self.options.agent;
        let (narrow, opener) = (Agent { width: 1, ..agent }, Agent { opens_doors: true, ..agent });
        if self.args.reach == 0.0 && !agent.enters(self.map.grid.tile(to)) {
            "the goal is solid; --reach 1.5 ends beside it"
        } else if self.nav.connected(from, to, opener) {
            "a closed door is in the way; --opens-doors passes it"
        } else if self.nav.connected(from, to, narrow) {
            "every way is too narrow for this --radius"
        } else {
            "the goal is walled off"
        }
    }

    /// `route` has the mark for each of its cells.
    fn draw(
        &self,
        from: Cell,
        to: Cell,
        route: &BTreeMap<Cell, char>,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let grid = &self.map.grid;
        let span = |side: u32, axis: fn(&Cell) -> i32| {
            let (last, all) = (side as i32 - 1, route.keys().chain([&from, &to]).map(axis));
            let (low, high) = all.fold((last, 0), |(low, high), at| (at.min(low), at.max(high)));
            let margin = if side > LARGEST_DRAWN_WHOLE { MARGIN } else { last };
            (low - margin).max(0)..=(high + margin).min(last)
        };
        let (columns, rows) =
            (span(grid.width(), |cell| cell.x), span(grid.height(), |cell| cell.y));
        let style = Style::new().bold().fg_color(Some(AnsiColor::Green.into()));
        for y in rows.clone() {
            for cell in columns.clone().map(|x| Cell::new(x, y)) {
                let tile = self.options.agent.terrain.apply(grid.tile(cell));
                match tile.symbol() {
                    _ if cell == from => write!(out, "{style}S{style:#}"),
                    _ if cell == to => write!(out, "{style}G{style:#}"),
                    _ if route.contains_key(&cell) => {
                        write!(out, "{style}{}{style:#}", route[&cell])
                    }
                    '.' if tile.end_only => write!(out, ">"),
                    '.' if tile.is_rough() => write!(out, "~"),
                    symbol => write!(out, "{symbol}"),
                }?;
            }
            writeln!(out)?;
        }
        writeln!(out)?;
        let corner = Cell::new(*columns.start(), *rows.start());
        if columns.count() * rows.count() < (grid.width() * grid.height()) as usize {
            let [x, y] = self.tile(corner);
            writeln!(out, "This is the part of the map from tile {x},{y}.")?;
        }
        Ok(())
    }

    /// Says whether every query has a path.
    fn run_trials(
        &mut self,
        file: &std::path::Path,
        out: &mut dyn Write,
    ) -> Result<bool, CommandError> {
        let trials = Trial::load(&Sources::folder(""), &file.to_string_lossy(), &self.map.grid)?;
        self.nav.prepare(&self.options);
        let started = Instant::now();
        let cost = |trial: &Trial| self.find(trial.from, trial.to).path().map(|path| path.cost());
        let costs: Vec<Option<f64>> = trials.iter().map(cost).collect();
        let microseconds = started.elapsed().as_secs_f64() * 1e6 / trials.len() as f64;
        let missing = costs.iter().filter(|cost| cost.is_none()).count();
        let differs = |(cost, trial): &(&Option<f64>, &Trial)| {
            cost.is_some_and(|cost| (cost - trial.optimal).abs() > SCEN_TOLERANCE)
        };
        let differing = costs.iter().zip(&trials).filter(differs).count();
        if self.args.json {
            let answer = json!({ "costs": costs, "microseconds_per_query": microseconds, "differing": differing });
            writeln!(out, "{answer}")?;
        } else {
            let (count, same) = (trials.len(), trials.len() - missing - differing);
            writeln!(out, "{count} queries, {microseconds:.2} µs each")?;
            writeln!(
                out,
                "{same} cost what the file says, {differing} differ, {missing} have no path"
            )?;
        }
        Ok(missing == 0)
    }
}

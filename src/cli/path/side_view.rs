//! `npcsim path` under gravity: a route of walks, jumps, falls, ladders and links.

use std::collections::BTreeMap;
use std::io::{self, Write};

use serde_json::json;

use super::Job;
use crate::map::{Cell, Terrain};
use crate::math::Vec2;
use crate::motion::BodyDef;
use crate::nav::platforms::{Build, NoWay, PathSegment, PathSegmentKind};
use crate::scenario::{DEFAULT_TICK_RATE, GRAVITY, TICK_RATE};
use crate::source::{Diagnostic, Error, Result};
use crate::value::{Key, fields};

/// Points of a line that are marked in each cell's length of it.
const MARKS_PER_CELL: f32 = 4.0;

#[derive(clap::Args)]
#[group(id = "side_view")]
#[command(next_help_heading = "Side view")]
pub(super) struct Args {
    /// Search across platforms, under this gravity. A scenario gives its own.
    #[arg(long, value_name = "PX/S²")]
    gravity: Option<f64>,
    /// Ticks in a second, by default the scenario's or 60.
    #[arg(long, value_name = "TICKS")]
    tick_rate: Option<u32>,
    /// The highest jump.
    #[arg(long, value_name = "PIXELS")]
    jump_height: Option<f32>,
    /// The highest step that is walked.
    #[arg(long, value_name = "PIXELS")]
    step_height: Option<f32>,
    /// The longest fall.
    #[arg(long, value_name = "PIXELS")]
    max_drop: Option<f32>,
    /// Use ladders.
    #[arg(long)]
    climbs: bool,
    /// How fast the body speeds up and brakes.
    #[arg(long, value_name = "PX/S²")]
    acceleration: Option<f32>,
    /// Search as from above, though the scenario has gravity.
    #[arg(long, conflicts_with = "gravity")]
    flies: bool,
}

impl Args {
    /// The body that is asked about, unless the search is as from above.
    pub(super) fn build(&self, args: &super::Args, terrain: Terrain) -> Result<Option<Build>> {
        let scenario = args.source.scenario()?;
        let own = scenario.as_ref().and_then(|it| it.gravity).map(f64::from);
        let Some(gravity) = self.gravity.or(own).filter(|_| !self.flies) else {
            let keys = [self.jump_height, self.step_height, self.max_drop, self.acceleration];
            if self.climbs || self.tick_rate.is_some() || keys.iter().any(Option::is_some) {
                let diagnostic = Diagnostic::new("these options are for a body under gravity");
                return Err(diagnostic
                    .help("give --gravity or a scenario that has it, and no --flies")
                    .into());
            }
            return Ok(None);
        };
        let from_above = [args.near_wall_cost, args.straighten, args.breaches, args.reach > 0.0];
        if from_above.contains(&true) || args.budget.is_some() || args.scen.is_some() {
            let message = "--reach, --breaches, --near-wall-cost, --straighten, --budget and --scen \
                           are not for a search across platforms";
            return Err(Diagnostic::new(message).help("leave them out, or give --flies").into());
        }
        let rate = self.tick_rate.or(scenario.map(|it| it.tick_rate)).unwrap_or(DEFAULT_TICK_RATE);
        let plain = BodyDef::defaults();
        let body = BodyDef {
            radius: if args.radius > 0.0 { args.radius as f32 } else { plain.radius },
            speed: args.speed as f32,
            acceleration: self.acceleration,
            jump_height: self.jump_height.unwrap_or(plain.jump_height),
            step_height: self.step_height.unwrap_or(plain.step_height),
            max_drop: self.max_drop,
            climbs: self.climbs,
            opens_doors: args.opens_doors,
            terrain,
            ..plain
        };
        let mut problems = body.check_keys();
        problems.extend(fields::within(gravity, GRAVITY).map_err(|it| it.under("gravity")).err());
        problems.extend(fields::within(rate, TICK_RATE).map_err(|it| it.under("tick_rate")).err());
        match problems.into_iter().next() {
            Some(problem) => {
                let flag = match problem.path.first() {
                    Some(Key::Name(key)) => format!("--{}", key.replace('_', "-")),
                    _ => "an option".into(),
                };
                Err(Error::from(problem.about(&flag)))
            }
            None => Ok(Some(body.build(gravity as f32, 1.0 / rate as f32))),
        }
    }
}

impl Job<'_> {
    /// Says whether there is a path between the ground under two cells.
    pub(super) fn run_across_platforms(
        &mut self,
        build: Build,
        [from, to]: [Cell; 2],
        out: &mut dyn Write,
    ) -> io::Result<bool> {
        let (grid, mut level) = (&self.map.grid, self.nav.level(build));
        let start = level.footing(grid.centre(from), 0.0).ok_or(NoWay::NoGround);
        let found = start.and_then(|start| level.path(start, grid.centre(to)));
        let found = found.map(|(path, cost)| (path, cost / self.map.places.tile_size.x));
        if self.args.json {
            writeln!(out, "{}", to_json(&found))?;
            return Ok(found.is_ok());
        }
        let path = found.as_ref().map_or(&[][..], |(path, _)| path);
        self.draw(from, to, &self.marks(path), out)?;
        let tile = |at: Vec2| {
            let [x, y] = self.tile(grid.cell_at(at));
            format!("{x},{y}")
        };
        for PathSegment { kind, points } in path {
            writeln!(
                out,
                "{:6} {} to {}",
                kind.name(),
                tile(points[0]),
                tile(points[points.len() - 1])
            )?;
        }
        match found {
            Ok((_, cost)) => writeln!(out, "found: cost {cost:.3}")?,
            Err(_) if start.is_err() => writeln!(out, "unreachable: no_ground, under the start")?,
            Err(why) => {
                let gap =
                    why.gap().map(|[from, to]| format!(", from {} to {}", tile(from), tile(to)));
                writeln!(out, "unreachable: {}{}", why.name(), gap.unwrap_or_default())?;
            }
        }
        Ok(found.is_ok())
    }

    /// A character for each cell of a path, by how the body goes through it.
    fn marks(&self, path: &[PathSegment]) -> BTreeMap<Cell, char> {
        let (grid, mut marks) = (&self.map.grid, BTreeMap::new());
        for PathSegment { kind, points } in path {
            let mark = match kind {
                PathSegmentKind::Walk => '*',
                PathSegmentKind::Jump => '^',
                PathSegmentKind::Fall => 'v',
                PathSegmentKind::Ladder => 'H',
                PathSegmentKind::Link => '@',
            };
            for line in points.windows(2) {
                let cells = line[0].distance(line[1]) / grid.cell_size();
                let steps = if *kind == PathSegmentKind::Link {
                    1
                } else {
                    (MARKS_PER_CELL * cells) as u32 + 1
                };
                let along =
                    (0..=steps).map(|step| line[0].lerp(line[1], step as f32 / steps as f32));
                for cell in along.map(|at| grid.cell_at(at)) {
                    let known = marks.entry(cell).or_insert(mark);
                    *known = if mark == '*' { *known } else { mark };
                }
            }
        }
        marks
    }
}

fn to_json(found: &std::result::Result<(Vec<PathSegment>, f32), NoWay>) -> serde_json::Value {
    let pairs = |points: &[Vec2]| Vec::from_iter(points.iter().map(|it| [it.x, it.y]));
    match found {
        Ok((path, cost)) => {
            let segment =
                |it: &PathSegment| json!({ "kind": it.kind.name(), "points": pairs(&it.points) });
            json!({ "result": "found", "cost": cost, "segments": Vec::from_iter(path.iter().map(segment)) })
        }
        Err(why) => {
            let gap = why.gap().map(|gap| pairs(&gap));
            json!({ "result": "unreachable", "cost": null, "why": why.name(), "gap": gap })
        }
    }
}

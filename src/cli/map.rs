//! `npcsim map`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;

use super::status::{CommandResult, CommandStatus};
use crate::map::{Area, Feature, Map, MapOptions};
use crate::math::Vec2;
use crate::scenario::Scenario;
use crate::source::{Diagnostic, Result, Sources};

/// Show what was read from a map as solid, and why.
#[derive(clap::Args)]
pub(super) struct Args {
    #[command(flatten)]
    source: MapSource,
    /// Print JSON.
    #[arg(long)]
    json: bool,
}

/// A map, as a command's arguments name it.
#[derive(clap::Args)]
pub(super) struct MapSource {
    /// A map (.tmx, .tmj, .json, .world or .map), or a scenario.
    #[arg(value_name = "MAP")]
    file: PathBuf,
    /// Look for walls on this Tiled layer only. Repeat it for more.
    #[arg(long = "layer", value_name = "NAME")]
    layers: Option<Vec<String>>,
    /// Everything on this Tiled layer is solid, and nothing else is. Repeat it for more, or give
    /// no name if nothing is solid.
    #[arg(long = "solid-layer", value_name = "NAME", num_args = 0..=1)]
    solid_layers: Option<Vec<String>>,
    /// A cell's side, for a grid finer than a Tiled map's tiles.
    #[arg(long, value_name = "PIXELS")]
    cell_size: Option<f32>,
}

impl MapSource {
    pub(super) fn load(&self) -> Result<Arc<Map>> {
        let options = MapOptions {
            layers: self.layers.clone(),
            solid_layers: self.solid_layers.clone(),
            cell_size: self.cell_size,
            tile_size: None,
        };
        if !self.file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("toml")) {
            let folder = self.file.parent().unwrap_or(Path::new(""));
            let name = self.file.file_name().unwrap_or_default().to_string_lossy();
            return Map::load(&Sources::folder(folder), &name, &options).map(Arc::new);
        }
        if options.are_for_tiled() {
            let diagnostic = Diagnostic::new("a scenario says for itself how its map is read");
            return Err(diagnostic
                .help("set `layers`, `solid_layers` or `cell_size` in its [map]")
                .into());
        }
        Ok(Scenario::load(&self.file)?.map)
    }
}

pub(super) fn run(args: Args, out: &mut dyn Write) -> CommandResult {
    let map = args.source.load()?;
    if args.json {
        writeln!(out, "{}", to_json(&map))?;
    } else {
        describe(&map, &mut io::BufWriter::new(out))?;
    }
    Ok(CommandStatus::Success)
}

fn to_json(map: &Map) -> serde_json::Value {
    let pair = |point: Vec2| [point.x, point.y];
    let named = || map.places.named.iter();
    let places: BTreeMap<_, _> =
        named().map(|(name, feature)| (name, pair(feature.point))).collect();
    let routes: BTreeMap<_, Vec<_>> = named()
        .filter(|(_, feature)| !feature.route.is_empty())
        .map(|(name, feature)| (name, feature.route.iter().copied().map(pair).collect()))
        .collect();
    let causes = map.causes().into_iter().map(|(cause, cells)| {
        json!({ "layer": cause.layer, "rule": cause.rule, "tile": cause.symbol, "cells": cells })
    });
    json!({
        "cell_size": map.grid.cell_size(),
        "origin": pair(map.grid.bounds().min),
        "rows": map.grid.rows(),
        "places": places,
        "routes": routes,
        "npcs": map.npcs.iter().map(|(_, keys)| keys).collect::<Vec<_>>(),
        "causes": causes.collect::<Vec<_>>(),
    })
}

fn describe(map: &Map, out: &mut dyn Write) -> io::Result<()> {
    let grid = &map.grid;
    map.grid.rows().iter().try_for_each(|row| writeln!(out, "{row}"))?;
    let (width, height, corner) = (grid.width(), grid.height(), point(grid.bounds().min));
    writeln!(out, "\n{width} x {height} cells of {} px, from {corner}", grid.cell_size())?;

    let causes = map.causes().into_iter();
    let mut cells: Vec<_> =
        causes.map(|(cause, count)| format!("{count:>7} {}  {cause}", cause.symbol)).collect();
    let (mut costly, mut end_only, mut see_through) = (0, 0, 0);
    for tile in grid.cells().map(|cell| grid.tile(cell)) {
        costly += u32::from(tile.cost > 0.0);
        end_only += u32::from(tile.end_only);
        see_through += u32::from(tile.see_through && tile.is_solid());
    }
    let unseen = [(costly, "with a cost"), (end_only, "end-only"), (see_through, "see-through")];
    cells.extend(
        unseen
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count:>7}    {what}")),
    );
    section(out, "Cells", cells)?;
    section(
        out,
        "Places",
        map.places.named.iter().map(|(name, feature)| format!("{name}: {}", summary(feature))),
    )?;
    section(out, "NPCs", map.npcs.iter().map(|(_, keys)| keys.to_string()))?;
    out.flush()
}

fn section(
    out: &mut dyn Write,
    title: &str,
    lines: impl IntoIterator<Item = String>,
) -> io::Result<()> {
    for (index, line) in lines.into_iter().enumerate() {
        if index == 0 {
            writeln!(out, "\n{title}")?;
        }
        // A name from a map must not be able to steer the terminal.
        writeln!(out, "  {}", line.replace(char::is_control, "\u{fffd}"))?;
    }
    Ok(())
}

fn point(at: Vec2) -> String {
    format!("[{}, {}]", at.x, at.y)
}

fn summary(feature: &Feature) -> String {
    let mut parts = vec![point(feature.point)];
    parts.extend(feature.area.as_ref().map(|area| match area {
        Area::Rect(rect) => format!("an area of {} x {} px", rect.size().x, rect.size().y),
        Area::Cells(cells) => format!("an area of {} cells", cells.len()),
    }));
    parts.extend(
        (!feature.route.is_empty()).then(|| format!("a route of {} points", feature.route.len())),
    );
    parts.join(", ")
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::cli::status::CommandError;
    use crate::cli::{Cli, dispatch};

    fn npcsim_map(args: &str) -> Result<String> {
        let command = Cli::parse_from(["npcsim", "map"].into_iter().chain(args.split(' '))).command;
        let mut out = Vec::new();
        match dispatch(command, &mut out) {
            Err(CommandError::Input(error)) => Err(error),
            _ => Ok(String::from_utf8(out).unwrap()),
        }
    }

    #[test]
    fn the_drawing_says_what_made_its_cells_solid_and_lists_the_places() {
        let shown = npcsim_map("scenarios/maps/warehouse.tmj").unwrap();
        assert!(shown.contains("#.......+"), "{shown}");
        assert!(shown.contains("52 #  the layer `Building`, by the property `collides`"));
        assert!(shown.contains("round: [48, 144], a route of 3 points"));
    }

    #[test]
    fn the_flags_reach_the_reader() {
        let shown = npcsim_map("scenarios/maps/ledges.tmx --json --cell-size 64 --solid-layer");
        let shown: serde_json::Value = serde_json::from_str(&shown.unwrap()).unwrap();
        assert_eq!(shown["rows"][5], "............");
        assert_eq!(shown["places"]["start"], json!([48.0, 312.0]));
    }

    #[test]
    fn a_scenario_shows_its_map_and_takes_no_flags() {
        let of_map = npcsim_map("scenarios/maps/ledges.tmx").unwrap();
        assert_eq!(npcsim_map("scenarios/ledges.toml").unwrap(), of_map);
        let error = npcsim_map("scenarios/ledges.toml --layer Ground").unwrap_err();
        assert!(error.to_string().contains("[map]"));
    }
}

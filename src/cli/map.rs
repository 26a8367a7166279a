//! `npcsim map`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::json;

use super::status::{CommandResult, CommandStatus};
use crate::map::{Area, Caller, Feature, Link, Map, MapObject, MapOptions, Room, Tile};
use crate::math::{Rect, Vec2};
use crate::scenario::Scenario;
use crate::source::{Diagnostic, Result, Sources};

/// A command is given map files to look at, which need not be all of a game's rooms.
pub(super) const PREVIEW: Caller<'_> = Caller { is_preview: true, ..Caller::LIBRARY };

/// How ground that can be walked on and blocks sight is drawn.
const COVER: char = '*';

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
    /// A map (.tmx, .tmj, .json, .world, .ldtk or .map), several rooms, or a scenario.
    #[arg(value_name = "MAP", required = true)]
    files: Vec<PathBuf>,
    /// Look for walls on this layer only. Repeat it for more.
    #[arg(long = "layer", value_name = "NAME")]
    layers: Option<Vec<String>>,
    /// Everything on this layer is solid, and nothing else is. Repeat it for more, or give
    /// no name if nothing is solid.
    #[arg(long = "solid-layer", value_name = "NAME", num_args = 0..=1)]
    solid_layers: Option<Vec<String>>,
    /// Only this part of each object on the layer is solid, in fractions of its size. The bottom
    /// quarter is 0,0.75,1,0.25.
    #[arg(long = "footprint", value_name = "NAME=X,Y,WIDTH,HEIGHT", value_parser = footprint)]
    footprints: Vec<(String, Rect)>,
    /// Tiled's project file, if it is not the nearest above the map.
    #[arg(long, value_name = "FILE")]
    project: Option<PathBuf>,
    /// A cell's side, for a grid finer than the map's tiles.
    #[arg(long, value_name = "PIXELS")]
    cell_size: Option<f32>,
}

fn footprint(text: &str) -> Result<(String, Rect), &'static str> {
    let (name, numbers) = text.rsplit_once('=').unwrap_or_default();
    let numbers = numbers.split(',').map(|number| number.trim().parse());
    match numbers.collect::<Result<Vec<f32>, _>>().as_deref() {
        Ok(&[x, y, width, height]) => Ok((name.into(), Rect::new(x, y, width, height))),
        _ => Err("write a layer's name and four fractions, such as Tables=0,0.75,1,0.25"),
    }
}

impl MapSource {
    /// The scenario that was given in place of a map.
    pub(super) fn scenario(&self) -> Result<Option<Scenario>> {
        let is_scenario =
            |it: &&PathBuf| it.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"));
        self.files.first().filter(is_scenario).map(Scenario::load).transpose()
    }

    pub(super) fn load(&self) -> Result<Arc<Map>> {
        let text = |path: &PathBuf| path.to_string_lossy().into_owned();
        let mut options = MapOptions {
            layers: self.layers.clone(),
            solid_layers: self.solid_layers.clone(),
            footprints: self.footprints.iter().cloned().collect(),
            cell_size: self.cell_size,
            project: self.project.as_ref().map(text),
            ..MapOptions::default()
        };
        for (name, _) in &self.footprints {
            options.solid_layers.get_or_insert_default().push(name.clone());
        }
        let (sources, paths) = (Sources::folder(""), Vec::from_iter(self.files.iter().map(text)));
        let map = match &Vec::from_iter(paths.iter().map(String::as_str))[..] {
            [path] if !path.to_lowercase().ends_with(".toml") => {
                Map::load_for(PREVIEW, &sources, path, &options)
            }
            [_] if options.key_for_layers().is_some() => {
                let diagnostic = Diagnostic::new("a scenario says for itself how its map is read");
                let help = "set `layers`, `solid_layers`, `cell_size` or `project` in its [map]";
                Err(diagnostic.help(help).into())
            }
            [_] => return Ok(Scenario::load(&self.files[0])?.map),
            rooms => Map::load_rooms_for(PREVIEW, &sources, rooms, &options),
        };
        map.map(Arc::new)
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
    let room = |room: &Room| {
        let (corner, size) = (pair(room.bounds.min), pair(room.bounds.size()));
        json!({ "name": room.name, "origin": pair(room.origin), "corner": corner, "size": size })
    };
    let link = |link: &Link| {
        json!({
            "from": pair(link.from),
            "to": pair(link.to),
            "both_ways": link.both_ways,
            "seconds": link.seconds,
            "kind": link.kind.get(),
        })
    };
    json!({
        "cell_size": map.grid.cell_size(),
        "origin": pair(map.grid.bounds().min),
        "rows": map.grid.rows(),
        "places": places,
        "routes": routes,
        "npcs": map.npcs.iter().map(|(_, keys)| keys).collect::<Vec<_>>(),
        "orientation": map.projection().orientation(),
        "rooms": map.rooms().iter().map(room).collect::<Vec<_>>(),
        "objects": map.objects().iter().map(MapObject::to_value).collect::<Vec<_>>(),
        "links": map.links().iter().map(link).collect::<Vec<_>>(),
        "notes": map.contents.notes,
        "causes": causes.collect::<Vec<_>>(),
    })
}

/// An opaque floor has a character of its own, since it is no floor to sight.
fn symbol(tile: Tile) -> char {
    if tile.opaque && tile.symbol() == '.' { COVER } else { tile.symbol() }
}

fn describe(map: &Map, out: &mut dyn Write) -> io::Result<()> {
    let grid = &map.grid;
    let symbols: Vec<char> = grid.tiles().0.iter().map(|&tile| symbol(tile)).collect();
    for row in grid.tiles().1.chunks(grid.width() as usize) {
        writeln!(out, "{}", String::from_iter(row.iter().map(|&it| symbols[usize::from(it)])))?;
    }
    let (width, height, corner) = (grid.width(), grid.height(), point(grid.bounds().min));
    writeln!(out, "\n{width} x {height} cells of {} px, from {corner}", grid.cell_size())?;

    let causes = map.causes().into_iter();
    let mut cells: Vec<_> =
        causes.map(|(cause, count)| format!("{count:>7} {}  {cause}", cause.symbol)).collect();
    let (mut costly, mut end_only, mut see_through, mut paced, mut opaque) = (0, 0, 0, 0, 0);
    let mut kinds: BTreeMap<&str, u32> = BTreeMap::new();
    for tile in grid.cells().map(|cell| grid.tile(cell)) {
        costly += u32::from(tile.cost > 0.0);
        end_only += u32::from(tile.end_only);
        see_through += u32::from(tile.see_through && tile.is_solid());
        paced += u32::from(tile.pace != 1.0);
        opaque += u32::from(tile.opaque && !tile.is_solid());
        tile.name.get().into_iter().for_each(|kind| *kinds.entry(kind).or_default() += 1);
    }
    let unseen = [
        (costly, ' ', "with a cost"),
        (end_only, ' ', "end-only"),
        (see_through, ' ', "see-through"),
        (paced, ' ', "with a pace"),
        (opaque, COVER, "open but opaque"),
    ];
    cells.extend(
        unseen
            .iter()
            .filter(|(count, ..)| *count > 0)
            .map(|(count, symbol, what)| format!("{count:>7} {symbol}  {what}")),
    );
    cells.extend(kinds.iter().map(|(kind, count)| format!("{count:>7}    of the kind `{kind}`")));
    section(out, "Cells", cells)?;
    section(out, "Notes", orientation_note(map).into_iter().chain(map.contents.notes.clone()))?;
    let rooms = map.rooms().iter().filter(|_| map.rooms().len() > 1).map(|room| {
        let (Vec2 { x, y }, corner) = (room.bounds.size(), point(room.bounds.min));
        format!("{}: {x} x {y} px, from {corner}", room.name)
    });
    section(out, "Rooms", rooms)?;
    section(
        out,
        "Places",
        map.places.named.iter().map(|(name, feature)| format!("{name}: {}", summary(feature))),
    )?;
    section(out, "NPCs", map.npcs.iter().map(|(_, keys)| keys.to_string()))?;
    let mut classes: BTreeMap<&str, u32> = BTreeMap::new();
    for class in map.objects().iter().filter_map(|object| object.class.as_deref()) {
        *classes.entry(class).or_default() += 1;
    }
    let classes = classes.iter().map(|(class, count)| format!("{count:>7} of the class `{class}`"));
    section(out, "Objects", classes)?;
    section(out, "Links", map.links().iter().map(link_summary))?;
    out.flush()
}

fn orientation_note(map: &Map) -> Option<String> {
    match map.projection().orientation() {
        "orthogonal" => None,
        "isometric" => Some("the map is isometric, and this is its ground plane from above".into()),
        other => Some(format!("the map is {other}, so each of its tiles covers several cells")),
    }
}

fn link_summary(link: &Link) -> String {
    let way = if link.both_ways { "to and from" } else { "to" };
    let kind = link.kind.get().map_or(String::new(), |kind| format!(", of the kind `{kind}`"));
    format!("{} {way} {}, in {} s{kind}", point(link.from), point(link.to), link.seconds)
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

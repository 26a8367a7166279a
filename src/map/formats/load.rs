//! The ways to read a [`Map`].

use std::collections::BTreeSet;

use super::ascii::{AsciiProblem, read_ascii};
use super::assemble::assemble;
use super::{ldtk, moving_ai, packed, tiled};
use crate::map::{DEFAULT_TILE_SIZE, Map, MapOptions};
use crate::source::{Diagnostic, Error, Result, Sources, join};
use crate::value::Table;

impl Map {
    /// Reads a Tiled map (`.tmx`, `.tmj`, `.json`) or `.world`, an LDtk project (`.ldtk`) or a
    /// Moving AI `.map`.
    ///
    /// # Errors
    /// If a file is missing, malformed or past a limit, or an option does not fit it.
    pub fn load(sources: &Sources, path: &str, options: &MapOptions) -> Result<Self> {
        let map = match ending(path).as_str() {
            "npcgrid" if options.tile_size.is_some() => {
                Err(Diagnostic::new("a grid has its own cell size")
                    .help("remove `tile_size`")
                    .into())
            }
            "map" | "npcgrid" if options.need_layers() => {
                let keys = "`layers`, `solid_layers`, `cell_size` and `project`";
                Err(Diagnostic::new(format!("{keys} are for Tiled maps and LDtk projects")).into())
            }
            "map" => {
                let tile_size = options.tile_size.unwrap_or(DEFAULT_TILE_SIZE);
                moving_ai::read(&sources.text(path)?, tile_size).map(Self::from)
            }
            "npcgrid" => packed::read(&sources.bytes(path)?),
            _ => read_rooms(sources, &[path], options, false),
        };
        map.map_err(|error| in_file(error, sources, path))
    }

    /// Reads Tiled maps, worlds and LDtk projects as one map, in which they are laid apart. Their
    /// objects also get names such as `shop/door`.
    ///
    /// # Errors
    /// As for [`Map::load`], and if a file is given twice or the rooms' tiles differ in shape.
    pub fn load_rooms(sources: &Sources, paths: &[&str], options: &MapOptions) -> Result<Self> {
        read_rooms(sources, paths, options, true)
    }

    /// Reads a drawing in the standard ASCII tiles.
    ///
    /// ```
    /// let map = npcsim::map::Map::from_ascii("####\n#a.#\n####", 32.0)?;
    /// assert_eq!(map.grid().rows()[1], "#..#");
    /// # Ok::<(), npcsim::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the rows differ in length or hold an unknown character.
    pub fn from_ascii(rows: &str, tile_size: f32) -> Result<Self> {
        read_ascii(rows, tile_size, &Table::default()).map_err(|problems| {
            let diagnostics = problems.into_iter().map(|each| match each {
                AsciiProblem::Rows { line, problem, .. } => {
                    Diagnostic::from(problem).at_line(rows, line + 1)
                }
                AsciiProblem::Legend(problem) => problem.into(),
            });
            Error::check(diagnostics.collect()).expect_err("a failed read has a problem")
        })
    }
}

fn ending(path: &str) -> String {
    path.rsplit('.').next().unwrap_or_default().to_lowercase()
}

fn in_file(error: Error, sources: &Sources, path: &str) -> Error {
    error.map(|each| if each.file.is_some() { each } else { each.in_file(sources.display(path)) })
}

fn read_rooms(
    sources: &Sources,
    paths: &[&str],
    options: &MapOptions,
    is_list: bool,
) -> Result<Map> {
    let (mut tiled, mut ldtk) =
        (tiled::Reader::new(sources, options), ldtk::Reader::new(sources, options));
    let (mut groups, mut seen, mut by_room) = (Vec::new(), BTreeSet::new(), is_list);
    let mut read = |path: &str| {
        let refused = |message: &str, help: &str| Err(Diagnostic::new(message).help(help).into());
        match ending(path).as_str() {
            _ if !seen.insert(join("", path)) => {
                refused("this room is listed twice", "for two of it, copy it under another name")
            }
            "tmx" | "xml" | "tmj" | "json" | "world" | "ldtk" if options.tile_size.is_some() => {
                refused(
                    "a Tiled map or an LDtk project has its own tile size",
                    "remove `tile_size`; for a finer grid, set `cell_size`",
                )
            }
            "ldtk" => ldtk.project(path),
            "json" if ldtk::is_project(&sources.bytes(path)?) => ldtk.project(path),
            "tmx" | "xml" | "tmj" | "json" => Ok(vec![vec![tiled.map(path)?]]),
            "world" => {
                by_room = true;
                Ok(vec![tiled.world(path)?])
            }
            "ldtkl" => refused("this is one level of an LDtk project", "name the .ldtk file"),
            "map" => refused("this cannot be a room", "rooms come from Tiled or LDtk"),
            _ => refused(
                "this is not a kind of map that can be read",
                "a map's name ends in .tmx, .tmj, .json, .world, .ldtk or .map",
            ),
        }
    };
    for path in paths {
        groups.extend(read(path).map_err(|error| in_file(error, sources, path))?);
    }
    let has_named_tiles = ldtk.value_names.is_some();
    ldtk.value_names.map_or(Ok(()), |names| ldtk::check_legend(&options.legend, &names))?;
    let mut map = assemble(&groups, options, by_room || has_named_tiles)?;
    map.contents.has_named_tiles = has_named_tiles;
    Ok(map)
}

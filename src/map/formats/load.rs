//! The ways to read a [`Map`].

use std::collections::BTreeSet;

use super::ascii::{AsciiProblem, read_ascii};
use super::assemble::assemble;
use super::{ldtk, moving_ai, packed, tiled};
use crate::map::legend::Legend;
use crate::map::{Caller, DEFAULT_TILE_SIZE, Map, MapOptions};
use crate::source::{Diagnostic, Error, Result, Sources, join};
use crate::value::{Problem, Table};

impl Map {
    /// Reads a Tiled map (`.tmx`, `.tmj`, `.json`) or `.world`, an LDtk project (`.ldtk`) or a
    /// Moving AI `.map`.
    ///
    /// # Errors
    /// If a file is missing, malformed or past a limit, or an option does not fit it.
    pub fn load(sources: &Sources, path: &str, options: &MapOptions) -> Result<Self> {
        Self::load_for(Caller::LIBRARY, sources, path, options)
    }

    pub(crate) fn load_for(
        caller: Caller<'_>,
        sources: &Sources,
        path: &str,
        options: &MapOptions,
    ) -> Result<Self> {
        let refused = |key: &str, message: &str| {
            let problem = Problem::new(message).help(format!("remove `{key}`"));
            Err((caller.blame)(problem.under(key)).into())
        };
        let in_file_key = |error| in_option(error, caller, |it| it.under("file"));
        let map = match (ending(path).as_str(), options.key_for_layers()) {
            ("npcgrid", _) if options.tile_size.is_some() => {
                refused("tile_size", "a grid has its own cell size")
            }
            ("map" | "npcgrid", Some(key)) => refused(
                key,
                "`layers`, `solid_layers`, `cell_size` and `project` are for Tiled maps and LDtk projects",
            ),
            ("map", _) => {
                let tile_size = options.tile_size.unwrap_or(DEFAULT_TILE_SIZE);
                moving_ai::read(&sources.text(path).map_err(in_file_key)?, tile_size)
                    .map(Self::from)
            }
            ("npcgrid", _) => packed::read(&sources.bytes(path).map_err(in_file_key)?),
            _ => read_rooms(caller, sources, &[path], options, false),
        };
        map.map_err(|error| in_file(error, sources, path))
    }

    /// Reads Tiled maps, worlds and LDtk projects as one map, in which they are laid apart. Their
    /// objects also get names such as `shop/door`.
    ///
    /// # Errors
    /// As for [`Map::load`], and if a file is given twice or the rooms' tiles differ in shape.
    pub fn load_rooms(sources: &Sources, paths: &[&str], options: &MapOptions) -> Result<Self> {
        Self::load_rooms_for(Caller::LIBRARY, sources, paths, options)
    }

    pub(crate) fn load_rooms_for(
        caller: Caller<'_>,
        sources: &Sources,
        paths: &[&str],
        options: &MapOptions,
    ) -> Result<Self> {
        read_rooms(caller, sources, paths, options, true)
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

pub(super) fn ending(path: &str) -> String {
    path.rsplit('.').next().unwrap_or_default().to_lowercase()
}

fn in_file(error: Error, sources: &Sources, path: &str) -> Error {
    error.map(|each| if each.file.is_some() { each } else { each.in_file(sources.display(path)) })
}

/// Blames an option for a file that cannot be read.
fn in_option(error: Error, caller: Caller<'_>, under: impl Fn(Problem) -> Problem) -> Error {
    error.map(|each| {
        let help =
            each.help.unwrap_or("correct the path; in a scenario, it starts from that file".into());
        (caller.blame)(under(Problem::new(each.message).help(help)))
    })
}

/// The options that can be judged before any map is read.
fn check_options(caller: Caller<'_>, sources: &Sources, options: &MapOptions) -> Result<()> {
    if let Some(path) = &options.project {
        let help = "correct the path, or leave it out to use the nearest project above the map";
        let under = |problem: Problem| problem.help(help).under("project");
        sources.bytes(path).map_err(|error| in_option(error, caller, under))?;
    }
    let wrong = options.legend.iter().filter_map(|(key, tile)| {
        let problem = Legend::default().read(tile).err()?.under(key.as_str()).under("legend");
        Some((caller.blame)(problem).note(format!("in `{key}` of the legend")))
    });
    Error::check(wrong.collect())
}

fn read_rooms(
    caller: Caller<'_>,
    sources: &Sources,
    paths: &[&str],
    options: &MapOptions,
    is_list: bool,
) -> Result<Map> {
    check_options(caller, sources, options)?;
    let (mut tiled, mut ldtk) =
        (tiled::Reader::new(sources, options), ldtk::Reader::new(sources, options));
    let (mut groups, mut seen, mut by_room) = (Vec::new(), BTreeSet::new(), is_list);
    let mut read = |index: usize, path: &str| {
        let listed = |problem: Problem| problem.under(index).under("file");
        let refused = |message: &str, help: &str| {
            Err((caller.blame)(listed(Problem::new(message).help(help))).into())
        };
        let bytes = || sources.bytes(path).map_err(|error| in_option(error, caller, listed));
        match ending(path).as_str() {
            _ if !seen.insert(join("", path)) => {
                refused("this room is listed twice", "for two of it, copy it under another name")
            }
            "tmx" | "xml" | "tmj" | "json" | "world" | "ldtk" if options.tile_size.is_some() => {
                let problem = Problem::new("a Tiled map or an LDtk project has its own tile size")
                    .help("remove `tile_size`; for a finer grid, set `cell_size`");
                Err((caller.blame)(problem.under("tile_size")).into())
            }
            "ldtk" => bytes().and_then(|_| ldtk.project(path)),
            "json" if ldtk::is_project(&bytes()?) => ldtk.project(path),
            "tmx" | "xml" | "tmj" | "json" => {
                bytes().and_then(|_| Ok(vec![vec![tiled.map(path)?]]))
            }
            "world" => {
                by_room = true;
                bytes().and_then(|_| Ok(vec![tiled.world(path)?]))
            }
            "ldtkl" => refused("this is one level of an LDtk project", "name the .ldtk file"),
            "map" => refused("this cannot be a room", "rooms come from Tiled or LDtk"),
            _ => refused(
                "this is not a kind of map that can be read",
                "a map's name ends in .tmx, .tmj, .json, .world, .ldtk or .map",
            ),
        }
    };
    for (index, path) in paths.iter().enumerate() {
        groups.extend(read(index, path).map_err(|error| in_file(error, sources, path))?);
    }
    let has_named_tiles = ldtk.value_names.is_some();
    ldtk.value_names.map_or(Ok(()), |names| ldtk::check_legend(&options.legend, &names, caller))?;
    let mut map = assemble(&groups, options, by_room || has_named_tiles, caller)?;
    map.contents.has_named_tiles = has_named_tiles;
    #[cfg(feature = "cli")]
    map.contents.files.extend(paths.iter().map(|path| path.to_string()));
    Ok(map)
}

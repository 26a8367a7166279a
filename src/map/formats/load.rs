//! The ways to read a [`Map`].

use super::ascii::{AsciiProblem, read_ascii};
use super::{moving_ai, packed, tiled};
use crate::map::{DEFAULT_TILE_SIZE, Map, MapOptions};
use crate::source::{Diagnostic, Error, Result, Sources};
use crate::value::Table;

impl Map {
    /// Reads a Tiled map (`.tmx`, `.tmj`, `.json`), a Tiled `.world` or a Moving AI `.map`.
    ///
    /// # Errors
    /// If a file is missing, malformed or past a limit, or an option does not fit it.
    pub fn load(sources: &Sources, path: &str, options: &MapOptions) -> Result<Self> {
        let ending = path.rsplit('.').next().unwrap_or_default().to_lowercase();
        let map = match ending.as_str() {
            "tmx" | "xml" | "tmj" | "json" | "world" if options.tile_size.is_some() => {
                Err(Diagnostic::new("a Tiled map has its own tile size")
                    .help("remove `tile_size`; for a finer grid, set `cell_size`")
                    .into())
            }
            "tmx" | "xml" | "tmj" | "json" => tiled::read_map(sources, path, options),
            "world" => tiled::read_world(sources, path, options),
            "npcgrid" if options.tile_size.is_some() => {
                Err(Diagnostic::new("a grid has its own cell size")
                    .help("remove `tile_size`")
                    .into())
            }
            "map" | "npcgrid" if options.are_for_tiled() => {
                Err(Diagnostic::new("`layers`, `solid_layers` and `cell_size` are for Tiled maps")
                    .into())
            }
            "map" => {
                let tile_size = options.tile_size.unwrap_or(DEFAULT_TILE_SIZE);
                moving_ai::read(&sources.text(path)?, tile_size).map(Self::from)
            }
            "npcgrid" => packed::read(&sources.bytes(path)?),
            _ => Err(Diagnostic::new("this is not a kind of map that can be read")
                .help("a map's name ends in .tmx, .tmj, .json, .world or .map")
                .into()),
        };
        map.map_err(|error| {
            error.map(
                |each| if each.file.is_some() { each } else { each.in_file(sources.display(path)) },
            )
        })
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

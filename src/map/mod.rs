//! The grid, its named places, and the readers of map files.

mod ascii;
mod causes;
mod grid;
mod legend;
mod moving_ai;
mod place;
#[cfg(test)]
mod tests;
mod tile;
mod tiled;

use std::collections::BTreeMap;

use crate::math::Vec2;
use crate::source::{Diagnostic, Error, Result, Sources};
use crate::value::{Name, Problem, Problems, Table, Value};
pub(crate) use ascii::{AsciiProblem, read_ascii};
pub(crate) use causes::Cause;
use causes::Causes;
pub use grid::{Cell, Grid, MAX_SIDE};
use legend::Legend;
pub use place::{Area, Place};
pub(crate) use place::{Feature, Places};
pub use tile::{Faces, Tile, TileKind};

/// A tile's side in pixels, where a map does not give one.
pub(crate) const DEFAULT_TILE_SIZE: f32 = 32.0;

/// How to read a map file.
#[derive(Clone, Debug, Default)]
pub struct MapOptions {
    /// Tiled: look for walls on these layers only.
    pub layers: Option<Vec<String>>,
    /// Tiled: everything on these layers is solid, and nothing else is.
    pub solid_layers: Option<Vec<String>>,
    /// Tiled: a cell's side in pixels, for a grid finer than the tiles.
    pub cell_size: Option<f32>,
    /// Moving AI: a tile's side in pixels, 32 by default.
    pub tile_size: Option<f32>,
}

impl MapOptions {
    pub(crate) fn are_for_tiled(&self) -> bool {
        self.layers.is_some() || self.solid_layers.is_some() || self.cell_size.is_some()
    }
}

/// A level: its grid, and what is named or placed on it.
#[derive(Clone, Debug)]
pub struct Map {
    pub(crate) grid: Grid,
    pub(crate) places: Places,
    legend: Legend,
    causes: Causes,
    /// Objects that spawn an NPC: each one's description for messages, and its `[[npc]]` keys.
    pub(crate) npcs: Vec<(Name, Value)>,
}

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
            "map" if options.are_for_tiled() => {
                Err(Diagnostic::new("`layers`, `solid_layers` and `cell_size` are for Tiled maps")
                    .into())
            }
            "map" => {
                let tile_size = options.tile_size.unwrap_or(DEFAULT_TILE_SIZE);
                moving_ai::read(&sources.text(path)?, tile_size).map(Self::from)
            }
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

    /// The cells as loaded, before any edit.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Adds characters for `set_tile` to use.
    pub(crate) fn extend_legend(&mut self, legend: &Table) -> Result<(), Problems> {
        self.legend.extend(legend)
    }

    /// The tile that a character of the legend, or a table of tile keys, stands for.
    pub(crate) fn tile_from_value(&self, value: &Value) -> Result<Tile, Problem> {
        self.legend.read(value)
    }

    /// Why a cell is solid, where the grid alone does not tell: a layer and a rule.
    pub(crate) fn why_solid(&self, cell: Cell) -> Option<String> {
        self.causes.of(self.grid.index(cell)?).map(Cause::to_string)
    }

    /// Each layer and rule that made cells anything but floor, and how many.
    pub(crate) fn causes(&self) -> Vec<(&Cause, usize)> {
        self.causes.tally()
    }
}

/// A map with no names on it, whose tiles are the grid's cells.
impl From<Grid> for Map {
    fn from(grid: Grid) -> Self {
        let tile_size = Vec2::new(grid.cell_size(), grid.cell_size());
        let places = Places { tile_size, named: BTreeMap::new() };
        Self {
            grid,
            places,
            legend: Legend::default(),
            causes: Causes::default(),
            npcs: Vec::new(),
        }
    }
}

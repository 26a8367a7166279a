//! A map as its reader leaves it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::causes::{Cause, Causes};
use super::contents::{Contents, MapObject, NpcObject, Room};
use super::grid::{Cell, Grid};
use super::legend::Legend;
use super::link::Link;
use super::place::Places;
use super::projection::Projection;
use super::terrain::Terrain;
use super::tile::Tile;
use crate::math::Vec2;
use crate::value::{Problem, Problems, Table, Value};

/// A level: its grid, and what is named or placed on it.
#[derive(Clone, Debug)]
pub struct Map {
    pub(crate) grid: Grid,
    pub(crate) places: Places,
    legend: Legend,
    causes: Causes,
    pub(crate) contents: Contents,
    /// Objects that spawn an NPC, each with its `[[npc]]` keys.
    pub(crate) npcs: Vec<(Arc<NpcObject>, Value)>,
    /// Each has passed [`Link::check`].
    pub(crate) links: Vec<Link>,
}

impl Map {
    pub(super) fn with_legend(self, legend: Legend) -> Self {
        Self { legend, ..self }
    }

    pub(super) fn with_causes(self, causes: Causes) -> Self {
        Self { causes, ..self }
    }

    /// The cells as loaded, before any edit.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The links as loaded, before any edit.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The objects of a Tiled map or the entities of an LDtk project, room by room.
    pub fn objects(&self) -> &[MapObject] {
        &self.contents.objects
    }

    /// Its Tiled maps and LDtk levels.
    pub fn rooms(&self) -> &[Room] {
        &self.contents.rooms
    }

    /// What converts its positions to tiles and to the screen.
    pub fn projection(&self) -> Projection {
        self.places.projection
    }

    /// Adds characters for `set_tile` to use.
    pub(crate) fn extend_legend(&mut self, legend: &Table) -> Result<(), Problems> {
        self.legend.extend(legend)
    }

    /// The tile that a character of the legend, or a table of tile keys, stands for.
    pub(crate) fn tile_from_value(&self, value: &Value) -> Result<Tile, Problem> {
        self.legend.read(value)
    }

    /// Refuses a terrain that names a kind which no tile, legend entry or link has.
    pub(crate) fn check_terrain(&self, terrain: Terrain) -> Result<(), Problem> {
        let known = || {
            let tiles = self.grid.tiles().0.iter().chain(self.legend.tiles());
            let links = self.links.iter().filter_map(|link| link.kind.get());
            tiles.map(|tile| tile.kind_name()).chain(links).chain(["floor", "wall", "door"])
        };
        let Some(kind) = terrain.kinds().find(|&kind| known().all(|it| it != kind)) else {
            return Ok(());
        };
        let mut problem = Problem::unknown("kind", kind, known().collect::<BTreeSet<_>>());
        let later = "a kind that only comes later needs an entry in [map.legend]";
        problem.help = Some(problem.help.map_or(later.into(), |help| format!("{help}; {later}")));
        Err(problem.under(kind))
    }

    /// Why a cell is solid, where the grid alone does not tell: a layer and a rule.
    pub(crate) fn why_solid(&self, cell: Cell) -> Option<String> {
        self.causes.of(self.grid.index(cell)?).map(Cause::to_string)
    }

    /// Each layer and rule that made cells anything but floor, and how many.
    #[cfg(any(test, feature = "cli"))]
    pub(crate) fn causes(&self) -> Vec<(&Cause, usize)> {
        self.causes.tally()
    }
}

/// A map with no names on it, whose tiles are the grid's cells.
impl From<Grid> for Map {
    fn from(grid: Grid) -> Self {
        let tile_size = Vec2::new(grid.cell_size(), grid.cell_size());
        let projection = Projection::orthogonal(tile_size);
        let places = Places { tile_size, projection, named: BTreeMap::new() };
        Self {
            grid,
            places,
            legend: Legend::default(),
            causes: Causes::default(),
            contents: Contents::default(),
            npcs: Vec::new(),
            links: Vec::new(),
        }
    }
}

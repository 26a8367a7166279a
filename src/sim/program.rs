//! The part of a simulation that a rollback keeps.

use std::cell::OnceCell;

use crate::api::{self, Game, GameCell};
use crate::behaviour::memory::Memory;
use crate::behaviour::{ContextCell, Scripts};
use crate::lua::{self, Sandbox};
use crate::map::{Area, Map};
use crate::math::{Digest, hash_bytes};
use crate::scenario::Scenario;
use crate::source::{Diagnostic, Result};

/// The scenario with its map as loaded, the Lua state with its modules, and the host's functions.
pub(super) struct Program {
    scenario: Scenario,
    scripts: Scripts,
    game: GameCell,
    map_hash: OnceCell<u64>,
}

impl Program {
    /// With no behaviour loaded yet. Also gives the tables in which scripts will keep their data.
    pub fn new(mut scenario: Scenario, game: Game) -> Result<(Self, Memory)> {
        scenario.sources = scenario.sources.fork();
        let scripts = Scripts {
            sandbox: Sandbox::new(scenario.sources.clone())?,
            cell: ContextCell::default(),
        };
        let point =
            scripts.sandbox.require("npcsim.point")?.and_then(|module| module.as_table().cloned());
        let point = point.ok_or_else(|| Diagnostic::new("`npcsim.point` must return a table"))?;
        let memory = Memory::new(scripts.sandbox.lua(), point).map_err(lua::internal)?;
        let game = GameCell::new(game, scenario.game.clone());
        api::install(&scripts, &memory, &game)?;
        Ok((Self { scenario, scripts, game, map_hash: OnceCell::new() }, memory))
    }

    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    pub fn scripts(&self) -> &Scripts {
        &self.scripts
    }

    pub fn game(&self) -> &GameCell {
        &self.game
    }

    /// A hash of the scripts loaded so far, the map as loaded, and the settings.
    pub fn stamp(&self) -> u64 {
        let Scenario { think_rate, gravity, sleep_distance, map, sources, .. } = &self.scenario;
        let of_map = *self.map_hash.get_or_init(|| map_hash(map));
        let settings = [gravity, sleep_distance].map(|setting| setting.map_or(-1.0, f64::from));
        let base = settings.into_iter().fold(Digest(of_map).float(*think_rate), Digest::float);
        sources
            .bundle()
            .scripts
            .iter()
            .fold(base, |sum, (name, script)| sum.text(name).text(&script.text))
            .0
    }
}

/// Of the places and of each run of equal tiles, so that it is quick on open ground.
fn map_hash(map: &Map) -> u64 {
    let (grid, mut last) = (&map.grid, None);
    let places = map.places.named.iter().map(|(name, place)| {
        let area = place.area.as_ref().map(|area| match area {
            Area::Rect(rect) => (Some(rect), &[][..]),
            Area::Cells(cells) => (None, &cells[..]),
        });
        (name, place.point, &place.route, area)
    });
    let changes = grid
        .cells()
        .map(|cell| (cell, grid.tile(cell)))
        .filter(|(_, tile)| last.replace(*tile) != Some(*tile));
    let described = (
        grid.bounds(),
        grid.cell_size(),
        changes.collect::<Vec<_>>(),
        places.collect::<Vec<_>>(),
        &map.links,
    );
    let of_ground = Digest(hash_bytes(&postcard::to_stdvec(&described).unwrap_or_default()));
    map.objects().iter().fold(of_ground, |sum, object| object.to_value().digest(sum)).0
}

//! Saving and resuming.
//!
//! A save is [`MAGIC`], the format version in four bytes, a [`SaveFile`] in postcard's encoding,
//! and eight bytes of a hash of all that.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{RULES_VERSION, Simulation};
use crate::map::{Area, Map};
use crate::math::{Digest, hash_bytes};
use crate::output::{Kind, Output, SAVE_MAGIC as MAGIC};
use crate::scenario::Scenario;
use crate::script::{ExactMinds, MindsRecord};
use crate::source::{Diagnostic, Result};
use crate::world::{ExactWorld, WorldRecord};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct SaveFile<'a> {
    rules: u32,
    /// Of the scripts, the map and the settings, on which `exact` depends.
    stamp: u64,
    seed: u64,
    tick_rate: u32,
    world: WorldRecord,
    minds: MindsRecord,
    /// An [`Exact`], which only the same rules can read.
    #[serde(with = "serde_bytes")]
    exact: &'a [u8],
}

type Exact<'a> = (ExactWorld<'a>, ExactMinds);

impl Simulation {
    /// The whole state, from which [`resume`](Self::resume) goes on bit for bit.
    ///
    /// # Errors
    /// If a `memory` holds something that cannot be saved, or a script's error has stopped the run.
    pub fn save(&self) -> Result<Vec<u8>> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let unencodable = |error| Diagnostic::new(format!("cannot encode the save: {error}"));
        let world = self.runtime.world();
        let exact: Exact<'_> = (world.exact(), self.runtime.exact());
        let file = SaveFile {
            rules: RULES_VERSION,
            stamp: self.stamp(),
            seed: self.scenario.seed,
            tick_rate: world.tick_rate,
            world: world.record(),
            minds: self.runtime.record()?,
            exact: &postcard::to_stdvec(&exact).map_err(unencodable)?,
        };
        let head = [MAGIC, &FORMAT.to_le_bytes()].concat();
        let mut bytes = postcard::to_extend(&file, head).map_err(unencodable)?;
        bytes.extend(hash_bytes(&bytes).to_le_bytes());
        Ok(bytes)
    }

    /// Writes a save. An earlier one is replaced whole or not at all, and keeps its permissions.
    /// A symlink is followed, and a pipe or a device is written into.
    ///
    /// # Errors
    /// As for [`save`](Self::save), or if the file cannot be written, or holds anything but a save.
    pub fn save_to(&self, path: impl AsRef<Path>) -> Result<()> {
        Output::new(path.as_ref(), Kind::Save)?.write(self.save()?)
    }

    /// Goes on from a save, with the scripts, the map and the timeline of `scenario`, and the
    /// save's own seed.
    ///
    /// If the scripts, the map or the rules have changed, NPCs keep their states, orders and
    /// memory, but plan afresh. The notes say so, and name whatever no longer fits; show them to
    /// the user. They are empty when the run goes on bit for bit.
    ///
    /// # Errors
    /// If the save is damaged or from a later release, or a script does not load.
    pub fn resume(scenario: &Scenario, save: &[u8]) -> Result<(Self, Vec<String>)> {
        let file = decode(save)?;
        if file.tick_rate != scenario.tick_rate {
            let message = format!("the save was made at {} ticks a second", file.tick_rate);
            return Err(Diagnostic::new(message)
                .help("give the scenario the same `tick_rate`")
                .into());
        }
        let mut sim = Self::empty(scenario.clone().with_seed(file.seed))?;
        sim.runtime.reload_scripts(&file.minds)?;
        let change = if file.rules != RULES_VERSION {
            Some(format!(
                "the save was made under version {} of the rules, and this is {RULES_VERSION}",
                file.rules
            ))
        } else {
            (file.stamp != sim.stamp())
                .then(|| "the scripts, the map or the settings have changed since the save".into())
        };
        let exact = change.is_none().then(|| postcard::from_bytes::<Exact<'_>>(file.exact));
        let (exact_world, exact_minds) = exact.transpose().map_err(|_| damaged())?.unzip();
        let mut notes: Vec<String> =
            change.map(|change| format!("{change}, so NPCs plan afresh")).into_iter().collect();
        notes.extend(sim.runtime.restore((file.world, exact_world), file.minds, exact_minds)?);
        (sim.checksum, sim.resumed) = (sim.runtime.world().checksum(), true);
        Ok((sim, notes))
    }

    /// A hash of the scripts loaded so far, the map as loaded, and the settings.
    fn stamp(&self) -> u64 {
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
    let described =
        (grid.bounds(), grid.cell_size(), changes.collect::<Vec<_>>(), places.collect::<Vec<_>>());
    hash_bytes(&postcard::to_stdvec(&described).unwrap_or_default())
}

fn damaged() -> Diagnostic {
    Diagnostic::new("the save is damaged or cut short")
}

fn decode(save: &[u8]) -> Result<SaveFile<'_>> {
    let body = save.strip_prefix(MAGIC).ok_or_else(|| {
        Diagnostic::new("this is not a save").help("`npcsim run SCENARIO --save FILE` writes one")
    })?;
    let (format, body) = body.split_first_chunk().ok_or_else(damaged)?;
    let (body, hash) = body.split_last_chunk().ok_or_else(damaged)?;
    if u32::from_le_bytes(*format) > FORMAT {
        let message =
            format!("the save has format {}, from a later release", u32::from_le_bytes(*format));
        return Err(Diagnostic::new(message).help("update npcsim").into());
    }
    if u64::from_le_bytes(*hash) != hash_bytes(&save[..save.len() - hash.len()]) {
        return Err(damaged().into());
    }
    Ok(postcard::from_bytes(body).map_err(|_| damaged())?)
}

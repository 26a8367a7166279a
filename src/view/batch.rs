//! The JSON that the page reads in history.js: all of a run, or what a live page has not been sent
//! yet.

use serde::{Serialize, Serializer};

use super::events::EventSource;
use super::places::NamedPlace;
use super::scenery::PackedScenery;
use super::terrain::DrawnTile;
use crate::replay::{Remark, SnapshotGhost};
use crate::value::{Name, Value};

/// What does not change during a run.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct RunInfo {
    pub title: String,
    pub tick_rate: u32,
    pub side_view: bool,
    /// Where a step along x and one along y go on the screen.
    pub axes: [[f32; 2]; 2],
    pub cell_size: f32,
    pub origin: [f32; 2],
    pub width: u32,
    pub height: u32,
    /// For each cell an index into the palette, as a `u16`, packed.
    pub cells: String,
    pub places: Vec<NamedPlace>,
}

/// A tick, and in base 64 a record for each body, as `PoseFrame` in poses.js reads them.
#[derive(PartialEq)]
pub(super) struct PoseFrame {
    pub tick: u32,
    pub poses: String,
    /// What it counts for against the limit on positions. The page is not sent this.
    pub weight: usize,
}

impl Serialize for PoseFrame {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.tick, &self.poses).serialize(serializer)
    }
}

#[derive(Serialize)]
pub(super) struct PoseBatch<'a> {
    /// Each id and first radius, in order of first appearance.
    pub bodies: &'a [(Name, f32)],
    pub states: &'a [Name],
    pub frames: &'a [PoseFrame],
    /// The tick, the index of the body, and its new radius.
    pub radii: Vec<(u32, u32, &'a str)>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct HistoryBatch<'a> {
    /// Present if the page is to drop what it has and start again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub info: Option<&'a RunInfo>,
    /// Present in a game's first batch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scenery: Option<&'a PackedScenery>,
    #[serde(flatten)]
    pub poses: PoseBatch<'a>,
    /// Those of the run that this one is compared with.
    pub ghosts: Option<PoseBatch<'a>>,
    pub snapshot_ghosts: &'a [SnapshotGhost],
    /// The tick, whose event it is, its name, its data, and where it came from.
    pub events: Vec<(u32, &'a Name, &'a Name, &'a Value, EventSource)>,
    /// Whether no `state` event has been thinned away.
    pub has_every_state: bool,
    pub palette: &'a [DrawnTile],
    /// The tick, the index of the cell, and its new index in the palette.
    pub tiles: Vec<(u32, u32, &'a str)>,
    /// The tick, an id, a field, and an index into `values`.
    pub details: Vec<(u32, &'a Name, &'a Name, usize)>,
    pub values: Vec<&'a str>,
    /// The ticks on which details were taken.
    pub inspected: &'a [u32],
    pub notices: Vec<String>,
    pub remarks: &'a [Remark],
}

/// The items after the first `sent`, which then counts them too.
pub(super) fn unsent<'a, T>(items: &'a [T], sent: &mut usize) -> &'a [T] {
    &items[std::mem::replace(sent, items.len())..]
}

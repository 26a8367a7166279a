//! What the page shows of a run. It thins itself as it grows, so that its size has a bound.

use rustc_hash::FxHashMap;

use super::batch::{HistoryBatch, PoseFrame, RunInfo, unsent};
use super::changes::ChangeLog;
use super::events::{EventLog, EventSource, LoggedEvent};
use super::json::json;
use super::poses::{MOST_BODIES, PoseLog, SentPoses};
use super::scenery::PackedScenery;
use super::terrain::Palette;
use super::{details, places};
use crate::map::{Cell, Grid, Tile};
use crate::replay::{Moment, Remark, SnapshotGhost};
use crate::testing::text;
use crate::value::{Name, Value};
use crate::{Event, EventKind, Input, Scenario, Simulation, Sources, Who};

/// The most bytes of a history and its images. The page's own files make that up to 25 MB.
const MOST_BYTES: usize = 24_700_000;

/// The most bytes of the page for details, and for edited tiles.
const MOST_DETAIL_BYTES: usize = 6 << 20;
const MOST_TILE_BYTES: usize = 1 << 20;

/// Bytes of a detail that are kept however many bodies there are: the stock params fit.
const ALWAYS_SHOWN: usize = 1000;

/// The most times that a body's details are taken, over all bodies. Each takes about as long as
/// 200 of that body's ticks.
const MOST_INSPECTIONS: usize = 150_000;

const AXES: [[f32; 2]; 2] = [[1.0, 0.0], [0.0, 1.0]];

pub(crate) struct RunHistory {
    info: RunInfo,
    scenery: PackedScenery,
    poses: PoseLog,
    /// Those of the run that this one is compared with.
    ghosts: Option<PoseLog>,
    /// What is known of that run, if only its snapshot is left.
    snapshot_ghosts: Vec<SnapshotGhost>,
    /// Counts the times that it was thinned, after each of which a page needs all of it again.
    thinnings: u32,
    events: EventLog,
    palette: Palette,
    /// Indices into the palette, by index of the cell.
    tiles: ChangeLog<u32>,
    /// JSON, by the id of a body or a flock, or "world", and the name of a field.
    details: ChangeLog<(Name, Name)>,
    inspected: Vec<u32>,
    notes: Vec<String>,
    remarks: Vec<Remark>,
    first: u32,
}

/// How much of a history one page has.
#[derive(Default)]
pub(super) struct SentCounts {
    thinnings: Option<u32>,
    poses: SentPoses,
    events: usize,
    palette: usize,
    tiles: usize,
    details: usize,
    inspected: usize,
}

impl RunHistory {
    /// An empty history that starts at the tick `first`.
    pub fn new(title: &str, grid: &Grid, tick_rate: u32, first: u32) -> Self {
        let mut palette = Palette::default();
        let info = RunInfo {
            title: title.into(),
            tick_rate,
            side_view: false,
            axes: AXES,
            cell_size: grid.cell_size(),
            origin: grid.bounds().min.into(),
            width: grid.width(),
            height: grid.height(),
            cells: palette.pack(grid),
            places: Vec::new(),
        };
        Self {
            info,
            scenery: PackedScenery::default(),
            poses: PoseLog::new(first, 1),
            ghosts: None,
            snapshot_ghosts: Vec::new(),
            thinnings: 0,
            events: EventLog::default(),
            palette,
            tiles: ChangeLog::new(first, MOST_TILE_BYTES),
            details: ChangeLog::new(first, MOST_DETAIL_BYTES),
            inspected: Vec::new(),
            notes: Vec::new(),
            remarks: Vec::new(),
            first,
        }
    }

    /// A history that starts with `sim` as it is, with strides chosen so that `ticks` more will fit.
    /// With `earlier`, which is at the same tick, it shows that run's bodies as ghosts.
    pub fn of(title: &str, sim: &Simulation, earlier: Option<&Simulation>, ticks: u32) -> Self {
        let mut history = Self::new(title, sim.grid(), sim.scenario().tick_rate, sim.tick());
        history.describe(sim.scenario());
        let bodies = sim.bodies().len().min(MOST_BODIES) + 1;
        let log = || {
            let mut log = PoseLog::new(sim.tick(), 1 + usize::from(earlier.is_some()));
            log.make_room(ticks, bodies);
            log
        };
        (history.poses, history.ghosts) = (log(), earlier.map(|_| log()));
        let stride = ticks / (MOST_INSPECTIONS / bodies).max(1) as u32 + 1;
        history.details.widen_stride(stride.next_multiple_of(history.poses.stride()));
        history.add_outcome(sim);
        earlier.into_iter().for_each(|earlier| history.add_ghosts(earlier, true));
        history
    }

    /// Has the page draw the map as its editor does, with its names.
    pub fn describe(&mut self, scenario: &Scenario) {
        let (projection, (places, left_out)) =
            (scenario.map().projection(), places::of(scenario.map()));
        self.info.axes = AXES.map(|axis| projection.vector_to_screen(axis.into()).into());
        self.info.side_view = scenario.gravity.is_some();
        self.info.places = places;
        self.notes.extend(left_out.then(|| "The map has too many places to draw them all.".into()));
    }

    /// Adds the map's own images, from `images`, in the room that the history so far leaves.
    pub fn add_scenery(&mut self, scenario: &Scenario, images: &Sources) {
        if scenario.map().rooms().is_empty() {
            return;
        }
        let room = MOST_BYTES.saturating_sub(json(&self.batch(&mut SentCounts::default())).len());
        let (scenery, notes) = PackedScenery::of(scenario.map(), &scenario.sources, images, room);
        self.scenery = scenery;
        self.notes.extend(notes);
    }

    /// The page needs at least one frame.
    pub fn is_empty(&self) -> bool {
        self.poses.is_empty()
    }

    /// Adds a line to those at the top of the page.
    pub fn add_note(&mut self, text: impl Into<String>) {
        self.notes.push(text.into());
    }

    /// Marks a moment. The page opens at the first that is added.
    pub fn add_remark(&mut self, remark: Remark) {
        self.remarks.push(remark);
    }

    /// Call this after every step, with the inputs that it was given.
    pub fn add_step(&mut self, sim: &Simulation, given: &[Input]) {
        let began = sim.tick() - 1;
        let due = sim.scenario().inputs_at(began).iter().map(|(_, input, _)| input);
        for input in due.chain(given) {
            let id =
                if let Some(Who::Handle(body)) = input.who() { sim.id_of(*body) } else { None };
            self.add_input(began, input, id);
        }
        self.add_outcome(sim);
    }

    /// The step began at `tick`. `id` is that of the body whose handle the input has.
    pub fn add_input(&mut self, tick: u32, input: &Input, id: Option<&Name>) {
        let ((who, name, _), mut data) = (text::input(input), input.to_value());
        if let Value::Table(table) = &mut data {
            table.remove("do");
            table.remove("who");
        }
        self.add_event(tick, EventSource::Input, (id.unwrap_or(&who), &name.into(), &data));
    }

    /// Call this after every step of the earlier run. A tick that is `needed` is not thinned away.
    pub fn add_ghosts(&mut self, earlier: &Simulation, needed: bool) {
        self.ghosts.iter_mut().for_each(|ghosts| ghosts.add_step(earlier, needed));
    }

    pub fn add_snapshot_ghosts(&mut self, ghosts: Vec<SnapshotGhost>) {
        self.snapshot_ghosts = ghosts;
    }

    /// Keeps the current tick whatever the strides, as is needed at the end or in a pause.
    pub fn add_full_tick(&mut self, sim: &Simulation) {
        self.poses.add_step(sim, true);
        self.inspect(sim);
    }

    /// Adds a part of a recording's track. The `last` is never thinned away.
    pub fn add_moment(&mut self, moment: &Moment, last: bool) {
        self.add_events(moment.tick, &moment.events);
        self.add_tiles(moment.tick, &moment.tiles);
        if let Some(bodies) =
            moment.bodies.as_ref().filter(|_| last || self.poses.is_due(moment.tick))
        {
            self.poses.add_sightings(moment.tick, bodies);
        }
    }

    /// The bodies as they are, without keeping the frame.
    pub(super) fn current_frame(&mut self, sim: &Simulation) -> PoseFrame {
        self.poses.current_frame(sim)
    }

    /// What a page has not been sent yet. `sent` then counts that too.
    pub(super) fn batch(&self, sent: &mut SentCounts) -> HistoryBatch<'_> {
        let (is_first, thinnings) =
            (sent.thinnings.is_none(), Some(self.thinnings + self.poses.thinnings()));
        let from_start = sent.thinnings != thinnings;
        if from_start {
            *sent = SentCounts { thinnings, ..SentCounts::default() };
        }
        let (mut values, mut indices) = (Vec::new(), FxHashMap::default());
        let details = unsent(self.details.entries(), &mut sent.details).iter();
        let details = details.map(|(tick, (subject, field), value)| {
            let index = indices.entry(value.as_ptr()).or_insert_with(|| {
                values.push(&**value);
                values.len() - 1
            });
            (*tick, subject, field, *index)
        });
        let events = unsent(self.events.kept(), &mut sent.events).iter();
        let tiles = unsent(self.tiles.entries(), &mut sent.tiles).iter();
        HistoryBatch {
            info: from_start.then_some(&self.info),
            scenery: is_first.then_some(&self.scenery),
            poses: self.poses.batch(&mut sent.poses),
            ghosts: self.ghosts.as_ref().map(|ghosts| ghosts.batch(&mut SentPoses::default())),
            snapshot_ghosts: &self.snapshot_ghosts,
            events: events.map(LoggedEvent::row).collect(),
            has_every_state: self.events.has_every_state(),
            palette: unsent(self.palette.tiles(), &mut sent.palette),
            tiles: tiles.map(|(tick, cell, index)| (*tick, *cell, &**index)).collect(),
            details: details.collect(),
            values,
            inspected: unsent(&self.inspected, &mut sent.inspected),
            notices: self.notices(),
            remarks: &self.remarks,
        }
    }

    /// The lines at the top of the page: the notes, and what was thinned.
    pub fn notices(&self) -> Vec<String> {
        let strides = [
            ("positions", self.poses.stride()),
            ("orders, paths, params and memory", self.details.stride()),
            ("radii", self.poses.radius_stride()),
            ("tiles", self.tiles.stride()),
        ];
        let strides = strides.into_iter().filter(|(_, stride)| *stride > 1);
        let thinned: Vec<String> =
            (self.poses.is_full().then(|| format!("the first {MOST_BODIES} bodies")))
                .into_iter()
                .chain(strides.map(|(what, stride)| format!("{what} every {stride} ticks")))
                .chain(self.events.thinned())
                .collect();
        let notice = format!("Thinned to stay under 25 MB: {}.", thinned.join("; "));
        self.notes.iter().cloned().chain((!thinned.is_empty()).then_some(notice)).collect()
    }

    pub(super) fn add_events(&mut self, tick: u32, events: &[Event]) {
        // `removed` only repeats the `died`, `fell` or `despawned` before it.
        for event in events.iter().filter(|it| !matches!(it.kind(), EventKind::Removed)) {
            self.add_event(tick, EventSource::of(event), (&event.who, &event.name, &event.data));
        }
    }

    fn add_event(&mut self, tick: u32, source: EventSource, event: (&Name, &Name, &Value)) {
        self.thinnings += u32::from(self.events.add(tick, source, event));
    }

    /// What the last step, or loading, came to.
    fn add_outcome(&mut self, sim: &Simulation) {
        let tick = sim.tick();
        self.add_events(tick, sim.events());
        for (to, name, data) in sim.script_mail() {
            self.add_event(tick, EventSource::Message, (to, &name, &data));
        }
        self.add_tiles(tick, sim.changed_tiles());
        self.poses.add_step(sim, false);
        self.details.widen_stride(self.poses.stride());
        let strides = |tick: u32| (tick - self.first) / self.details.stride();
        if self.inspected.last().is_none_or(|last| strides(tick) > strides(*last)) {
            self.inspect(sim);
        }
    }

    fn add_tiles(&mut self, tick: u32, tiles: &[(Cell, Tile)]) {
        for &(Cell { x, y }, tile) in tiles {
            let cell = (y as u32).wrapping_mul(self.info.width).wrapping_add(x as u32);
            self.tiles.set(tick, cell, &self.palette.index(tile).to_string());
        }
        self.thinnings += u32::from(self.tiles.thin_if_full(tick));
    }

    fn inspect(&mut self, sim: &Simulation) {
        let tick = sim.tick();
        self.inspected.push(tick);
        let bodies = sim.bodies().filter(|body| self.poses.has(body.serial));
        let bodies: Vec<&Name> = bodies.map(|body| body.id).collect();
        // Half of the room, if every body has one large value of its own.
        let longest = (MOST_DETAIL_BYTES / 2 / (bodies.len() + 1)).max(ALWAYS_SHOWN);
        details::each(sim, &bodies, longest, |id, field, json| {
            self.details.set(tick, (id.clone(), field.clone()), json);
        });
        if self.details.thin_if_full(tick) {
            self.inspected.iter_mut().for_each(|old| *old = self.details.round(*old).min(tick));
            self.inspected.dedup();
            self.thinnings += 1;
        }
    }
}

//! What the page shows of a run. It thins itself as it grows, so that its size has a bound.

use std::collections::BTreeMap;
use std::io::Write;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use rustc_hash::FxHashMap;

use super::batch::{HistoryBatch, PoseFrame, RunInfo};
use super::changes::ChangeLog;
use super::details;
use super::events::{EventLog, LoggedEvent};
use crate::map::{Cell, Grid, Projection, Tile, TileKind};
use crate::math::Vec2;
use crate::replay::Moment;
use crate::value::Name;
use crate::{Event, Simulation};

/// The most bodies in a history. A browser draws this many at a few frames a second.
const MOST_BODIES: usize = 20_000;

/// The most positions, each 22 bytes of the page, counting a frame as [`FRAME_WEIGHT`] more.
const MOST_POSITIONS: usize = 500_000;
const FRAME_WEIGHT: usize = 8;

/// The most bytes of the page for details, and for edited tiles.
const MOST_DETAIL_BYTES: usize = 6 << 20;
const MOST_TILE_BYTES: usize = 2 << 20;

/// Bytes of a detail that are kept however many bodies there are: the stock params fit.
const ALWAYS_SHOWN: usize = 1000;

/// The most times that a body's details are taken, over all bodies. Each takes about as long as
/// 200 of that body's ticks.
const MOST_INSPECTIONS: usize = 150_000;

pub(crate) struct RunHistory {
    info: RunInfo,
    /// Counts the times that it was thinned, after each of which a page needs all of it again.
    generation: u32,
    bodies: Vec<(Name, f32)>,
    states: Vec<Name>,
    frames: Vec<PoseFrame>,
    events: EventLog,
    /// By index of the cell.
    tiles: ChangeLog<u32>,
    /// JSON, by the id of a body or a flock, or "world", and the name of a field.
    details: ChangeLog<(Name, Name)>,
    inspected: Vec<u32>,
    notes: Vec<String>,
    by_serial: FxHashMap<u32, u32>,
    by_state: BTreeMap<Name, u16>,
    first: u32,
    positions: usize,
    /// Ticks between frames.
    frame_stride: u32,
    left_out: bool,
}

/// How much of a history one page has.
#[derive(Default)]
pub(super) struct SentCounts {
    generation: Option<u32>,
    bodies: usize,
    states: usize,
    frames: usize,
    events: usize,
    tiles: usize,
    details: usize,
    inspected: usize,
}

/// The items after the first `sent`, which then counts them too.
fn unsent<'a, T>(items: &'a [T], sent: &mut usize) -> &'a [T] {
    &items[std::mem::replace(sent, items.len())..]
}

/// One body in a frame.
struct Pose<'a> {
    serial: u32,
    id: &'a Name,
    radius: f32,
    position: Vec2,
    heading: Vec2,
    state: &'a str,
}

const AXES: [[f32; 2]; 2] = [[1.0, 0.0], [0.0, 1.0]];

/// The symbol by which the page draws a tile.
fn tile_symbol(tile: Tile) -> char {
    match tile.kind {
        TileKind::ClosedDoor if tile.locked => 'X',
        TileKind::Wall if tile.see_through => 'o',
        TileKind::Floor if tile.end_only => '>',
        TileKind::Floor if tile.cost > 0.0 => '~',
        _ => tile.symbol(),
    }
}

impl RunHistory {
    /// An empty history that starts at the tick `first`.
    pub fn new(title: &str, grid: &Grid, tick_rate: u32, first: u32) -> Self {
        let symbols: Vec<u8> =
            grid.cells().map(|cell| tile_symbol(grid.tile(cell)) as u8).collect();
        let mut zlib = ZlibEncoder::new(Vec::new(), Compression::fast());
        let cells = zlib.write_all(&symbols).and_then(|()| zlib.finish());
        let origin = grid.bounds().min;
        let info = RunInfo {
            title: title.into(),
            tick_rate,
            side_view: false,
            axes: AXES,
            cell_size: grid.cell_size(),
            origin: [origin.x, origin.y],
            width: grid.width(),
            height: grid.height(),
            cells: BASE64_STANDARD.encode(cells.expect("writing to memory cannot fail")),
        };
        Self {
            info,
            generation: 0,
            bodies: Vec::new(),
            states: Vec::new(),
            frames: Vec::new(),
            events: EventLog::default(),
            tiles: ChangeLog::new(first, MOST_TILE_BYTES),
            details: ChangeLog::new(first, MOST_DETAIL_BYTES),
            inspected: Vec::new(),
            notes: Vec::new(),
            by_serial: FxHashMap::default(),
            by_state: BTreeMap::new(),
            first,
            positions: 0,
            frame_stride: 1,
            left_out: false,
        }
    }

    /// Has the page draw the map as its editor does.
    pub fn project(&mut self, projection: Projection) {
        self.info.axes = AXES.map(|axis| projection.vector_to_screen(axis.into()).into());
    }

    /// A history that starts with `sim` as it is, with strides chosen so that `ticks` more will fit.
    pub fn of(title: &str, sim: &Simulation, ticks: u32) -> Self {
        let mut history = Self::new(title, sim.grid(), sim.scenario().tick_rate, sim.tick());
        history.info.side_view = sim.scenario().gravity.is_some();
        history.project(sim.scenario().map().projection());
        let bodies = sim.bodies().len().min(MOST_BODIES) + 1;
        let stride = |each: usize, most: usize| ticks / (most / each).max(1) as u32 + 1;
        history.frame_stride = stride(bodies + FRAME_WEIGHT, MOST_POSITIONS * 9 / 10);
        history
            .details
            .widen_stride(stride(bodies, MOST_INSPECTIONS).next_multiple_of(history.frame_stride));
        history.add_step(sim);
        history
    }

    /// The page needs at least one frame.
    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    /// Adds a line to those at the top of the page.
    pub fn add_note(&mut self, text: impl Into<String>) {
        self.notes.push(text.into());
    }

    /// Call this after every step.
    pub fn add_step(&mut self, sim: &Simulation) {
        let tick = sim.tick();
        self.add_events(tick, sim.reported_events());
        self.add_tiles(tick, sim.changed_tiles());
        if self.is_due(tick, self.frames.last().map(|frame| frame.tick), self.frame_stride) {
            let frame = self.current_frame(sim);
            self.keep(frame);
        }
        if self.is_due(tick, self.inspected.last().copied(), self.details.stride()) {
            self.inspect(sim);
        }
    }

    /// Keeps the current tick whatever the strides, as is needed at the end or in a pause.
    pub fn add_full_tick(&mut self, sim: &Simulation) {
        let frame = self.current_frame(sim);
        self.keep(frame);
        self.inspect(sim);
    }

    /// Adds a part of a recording's track. The `last` is never thinned away.
    pub fn add_moment(&mut self, moment: &Moment, last: bool) {
        // A track holds no host-only events: a `spawned` in it is a script's own, and must stay.
        self.add_events(moment.tick, moment.events.iter().filter(|event| event.is_reported()));
        self.add_tiles(moment.tick, &moment.tiles);
        let previous = self.frames.last().map(|frame| frame.tick);
        let due = last || self.is_due(moment.tick, previous, self.frame_stride);
        let Some(bodies) = moment.bodies.as_ref().filter(|_| due) else { return };
        let poses = bodies.iter().map(|body| Pose {
            serial: body.serial,
            id: &body.id,
            radius: body.radius,
            position: body.position,
            heading: body.facing.direction(),
            state: &body.state,
        });
        let frame = self.frame(moment.tick, poses);
        self.keep(frame);
    }

    /// The bodies as they are, without keeping the frame.
    pub(super) fn current_frame(&mut self, sim: &Simulation) -> PoseFrame {
        let poses = sim.bodies().map(|body| Pose {
            serial: body.serial,
            id: body.id,
            radius: body.radius,
            position: body.position,
            heading: body.heading,
            state: body.state,
        });
        self.frame(sim.tick(), poses)
    }

    /// What a page has not been sent yet. `sent` then counts that too.
    pub(super) fn batch(&self, sent: &mut SentCounts) -> HistoryBatch<'_> {
        let from_start = sent.generation != Some(self.generation);
        if from_start {
            *sent = SentCounts { generation: Some(self.generation), ..SentCounts::default() };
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
            bodies: unsent(&self.bodies, &mut sent.bodies),
            states: unsent(&self.states, &mut sent.states),
            frames: unsent(&self.frames, &mut sent.frames),
            events: events.map(LoggedEvent::row).collect(),
            has_every_state: self.events.has_every_state(),
            tiles: tiles.map(|(tick, cell, symbol)| (*tick, *cell, &**symbol)).collect(),
            details: details.collect(),
            values,
            inspected: unsent(&self.inspected, &mut sent.inspected),
            notices: self.notices(),
        }
    }

    /// The lines at the top of the page: the notes, and what was thinned.
    pub fn notices(&self) -> Vec<String> {
        let strides = [
            ("positions", self.frame_stride),
            ("orders, paths, params and memory", self.details.stride()),
            ("tiles", self.tiles.stride()),
        ];
        let thinned: Vec<String> =
            (self.left_out.then(|| format!("the first {MOST_BODIES} bodies")))
                .into_iter()
                .chain(
                    strides
                        .into_iter()
                        .filter(|(_, stride)| *stride > 1)
                        .map(|(what, stride)| format!("{what} every {stride} ticks")),
                )
                .chain(self.events.thinned())
                .collect();
        let notice = format!("Thinned to stay under 25 MB: {}.", thinned.join("; "));
        self.notes.iter().cloned().chain((!thinned.is_empty()).then_some(notice)).collect()
    }

    pub(super) fn add_events<'a>(
        &mut self,
        tick: u32,
        events: impl IntoIterator<Item = &'a Event>,
    ) {
        for event in events {
            self.generation += u32::from(self.events.add(tick, event));
        }
    }

    fn add_tiles(&mut self, tick: u32, tiles: &[(Cell, Tile)]) {
        for &(Cell { x, y }, tile) in tiles {
            let cell = (y as u32).wrapping_mul(self.info.width).wrapping_add(x as u32);
            self.tiles.set(tick, cell, tile_symbol(tile).encode_utf8(&mut [0; 4]));
        }
        self.generation += u32::from(self.tiles.thin_if_full(tick));
    }

    fn is_due(&self, tick: u32, previous: Option<u32>, stride: u32) -> bool {
        previous
            .is_none_or(|previous| (tick - self.first) / stride > (previous - self.first) / stride)
    }

    fn frame<'a>(&mut self, tick: u32, poses: impl Iterator<Item = Pose<'a>>) -> PoseFrame {
        let (mut bytes, mut count) = (Vec::new(), 0);
        for pose in poses {
            let Some(index) = self.body_index(&pose) else { break };
            let turns = (pose.heading.degrees() / 360.0 * 65536.0) as i32;
            bytes.extend(index.to_le_bytes());
            bytes.extend(pose.position.x.to_le_bytes());
            bytes.extend(pose.position.y.to_le_bytes());
            bytes.extend(self.state_index(pose.state).to_le_bytes());
            bytes.extend((turns as u16).to_le_bytes());
            count += 1;
        }
        PoseFrame { tick, poses: BASE64_STANDARD.encode(bytes), weight: count + FRAME_WEIGHT }
    }

    fn body_index(&mut self, pose: &Pose) -> Option<u32> {
        if let Some(&index) = self.by_serial.get(&pose.serial) {
            return Some(index);
        }
        self.left_out |= self.bodies.len() == MOST_BODIES;
        let index = Some(self.bodies.len() as u32).filter(|_| !self.left_out)?;
        self.bodies.push((pose.id.clone(), pose.radius));
        self.by_serial.insert(pose.serial, index);
        Some(index)
    }

    fn state_index(&mut self, state: &str) -> u16 {
        self.by_state.get(state).copied().unwrap_or_else(|| {
            let index = u16::try_from(self.states.len()).unwrap_or(u16::MAX);
            self.states.push(state.into());
            self.by_state.insert(state.into(), index);
            index
        })
    }

    fn keep(&mut self, frame: PoseFrame) {
        if self.frames.last() == Some(&frame) {
            return;
        }
        while self.positions + frame.weight > MOST_POSITIONS {
            self.frame_stride = self.frame_stride.saturating_mul(2);
            self.details.widen_stride(self.frame_stride);
            self.frames.dedup_by_key(|frame| (frame.tick - self.first) / self.frame_stride);
            self.positions = self.frames.iter().map(|frame| frame.weight).sum();
            self.generation += 1;
        }
        self.positions += frame.weight;
        self.frames.push(frame);
    }

    fn inspect(&mut self, sim: &Simulation) {
        let tick = sim.tick();
        self.inspected.push(tick);
        let bodies = sim.bodies().filter(|body| self.by_serial.contains_key(&body.serial));
        let bodies: Vec<&Name> = bodies.map(|body| body.id).collect();
        // Half of the room, if every body has one large value of its own.
        let longest = (MOST_DETAIL_BYTES / 2 / (bodies.len() + 1)).max(ALWAYS_SHOWN);
        details::each(sim, &bodies, longest, |id, field, json| {
            self.details.set(tick, (id.clone(), field.clone()), json);
        });
        if self.details.thin_if_full(tick) {
            self.inspected.iter_mut().for_each(|old| *old = self.details.round(*old).min(tick));
            self.inspected.dedup();
            self.generation += 1;
        }
    }
}

//! Where each body is and in which state, tick by tick. It keeps fewer ticks as it grows.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustc_hash::FxHashMap;

use super::batch::{PoseBatch, PoseFrame, unsent};
use super::changes::ChangeLog;
use crate::Simulation;
use crate::math::Vec2;
use crate::replay::Sighting;
use crate::value::Name;

/// The most bodies in a history. A browser draws this many at a few frames a second.
pub(super) const MOST_BODIES: usize = 20_000;

/// The most positions in a page, each 22 bytes of it, counting a frame as [`FRAME_WEIGHT`] more.
const MOST_POSITIONS: usize = 500_000;
const FRAME_WEIGHT: usize = 8;

/// The most bytes of the page for changes of radius.
const MOST_RADIUS_BYTES: usize = 256 << 10;

/// One body in a frame.
struct Pose<'a> {
    serial: u32,
    id: &'a Name,
    radius: f32,
    position: Vec2,
    heading: Vec2,
    state: &'a str,
}

pub(super) struct PoseLog {
    /// Each id and first radius, in order of first appearance.
    bodies: Vec<(Name, f32)>,
    states: Vec<Name>,
    frames: Vec<PoseFrame>,
    /// By index of the body.
    radii: ChangeLog<u32>,
    /// Each body's index and last radius.
    by_serial: FxHashMap<u32, (u32, f32)>,
    by_state: BTreeMap<Name, u16>,
    first: u32,
    positions: usize,
    most_positions: usize,
    /// Ticks between frames.
    stride: u32,
    /// How often it has dropped something that it had kept.
    thinnings: u32,
    left_out: bool,
}

/// How much of a [`PoseLog`] one page has.
#[derive(Default)]
pub(super) struct SentPoses {
    bodies: usize,
    states: usize,
    frames: usize,
    radii: usize,
}

impl PoseLog {
    /// For a page that shows so many `runs`.
    pub fn new(first: u32, runs: usize) -> Self {
        Self {
            bodies: Vec::new(),
            states: Vec::new(),
            frames: Vec::new(),
            radii: ChangeLog::new(first, MOST_RADIUS_BYTES),
            by_serial: FxHashMap::default(),
            by_state: BTreeMap::new(),
            first,
            positions: 0,
            most_positions: MOST_POSITIONS / runs,
            stride: 1,
            thinnings: 0,
            left_out: false,
        }
    }

    /// Chooses the stride so that so many ticks of so many bodies will fit.
    pub fn make_room(&mut self, ticks: u32, bodies: usize) {
        let frames = self.most_positions * 9 / 10 / (bodies + FRAME_WEIGHT);
        self.stride = ticks / frames.max(1) as u32 + 1;
    }

    pub fn stride(&self) -> u32 {
        self.stride
    }

    pub fn radius_stride(&self) -> u32 {
        self.radii.stride()
    }

    pub fn thinnings(&self) -> u32 {
        self.thinnings
    }

    pub fn is_empty(&self) -> bool {
        self.frames.is_empty()
    }

    /// Whether any body was left out.
    pub fn is_full(&self) -> bool {
        self.left_out
    }

    pub fn has(&self, serial: u32) -> bool {
        self.by_serial.contains_key(&serial)
    }

    pub fn is_due(&self, tick: u32) -> bool {
        let strides = |tick: u32| (tick - self.first) / self.stride;
        self.frames.last().is_none_or(|last| strides(tick) > strides(last.tick))
    }

    /// Keeps the current tick if it is due, or if it is `needed`.
    pub fn add_step(&mut self, sim: &Simulation, needed: bool) {
        if needed || self.is_due(sim.tick()) {
            let frame = self.current_frame(sim);
            self.keep(frame);
        }
    }

    pub fn add_sightings(&mut self, tick: u32, bodies: &[Sighting]) {
        let poses = bodies.iter().map(|body| Pose {
            serial: body.serial,
            id: &body.id,
            radius: body.radius,
            position: body.position,
            heading: body.facing.direction(),
            state: &body.state,
        });
        let frame = self.frame(tick, poses);
        self.keep(frame);
    }

    /// The bodies as they are, without keeping the frame.
    pub fn current_frame(&mut self, sim: &Simulation) -> PoseFrame {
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
    pub fn batch(&self, sent: &mut SentPoses) -> PoseBatch<'_> {
        let radii = unsent(self.radii.entries(), &mut sent.radii).iter();
        PoseBatch {
            bodies: unsent(&self.bodies, &mut sent.bodies),
            states: unsent(&self.states, &mut sent.states),
            frames: unsent(&self.frames, &mut sent.frames),
            radii: radii.map(|(tick, body, radius)| (*tick, *body, &**radius)).collect(),
        }
    }

    fn frame<'a>(&mut self, tick: u32, poses: impl Iterator<Item = Pose<'a>>) -> PoseFrame {
        let (mut bytes, mut count) = (Vec::new(), 0);
        for pose in poses {
            let Some(index) = self.note_body(tick, &pose) else { break };
            let turns = (pose.heading.degrees() / 360.0 * 65536.0) as i32;
            bytes.extend(index.to_le_bytes());
            bytes.extend(pose.position.x.to_le_bytes());
            bytes.extend(pose.position.y.to_le_bytes());
            bytes.extend(self.state_index(pose.state).to_le_bytes());
            bytes.extend((turns as u16).to_le_bytes());
            count += 1;
        }
        self.thinnings += u32::from(self.radii.thin_if_full(tick));
        PoseFrame { tick, poses: BASE64_STANDARD.encode(bytes), weight: count + FRAME_WEIGHT }
    }

    /// Notes a new body or a new radius, and gives the body's index if there is room for it.
    fn note_body(&mut self, tick: u32, pose: &Pose) -> Option<u32> {
        if let Some((index, radius)) = self.by_serial.get_mut(&pose.serial) {
            if std::mem::replace(radius, pose.radius) != pose.radius {
                self.radii.set(tick, *index, &pose.radius.to_string());
            }
            return Some(*index);
        }
        self.left_out |= self.bodies.len() == MOST_BODIES;
        let index = Some(self.bodies.len() as u32).filter(|_| !self.left_out)?;
        self.bodies.push((pose.id.clone(), pose.radius));
        self.by_serial.insert(pose.serial, (index, pose.radius));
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
        while self.positions + frame.weight > self.most_positions {
            self.stride = self.stride.saturating_mul(2);
            self.frames.dedup_by_key(|frame| (frame.tick - self.first) / self.stride);
            self.positions = self.frames.iter().map(|frame| frame.weight).sum();
            self.thinnings += 1;
        }
        self.positions += frame.weight;
        self.frames.push(frame);
    }
}

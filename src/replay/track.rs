//! The events and a coarse track of the bodies: what a recording shows without being simulated.

use serde_bytes::ByteBuf;

use super::entries::until_error;
use super::format::{Contact, Mark, STEPS_PER_CELL, Sample, Ticks};
use super::frame::{FrameKind, PREAMBLE};
use super::recording::Recording;
use crate::map::{Cell, Tile};
use crate::math::Vec2;
use crate::source::Result;
use crate::value::{Name, Value};
use crate::{BodyId, Event, EventKind, Facing};

/// What a recording's track holds for one tick.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Moment {
    /// The tick.
    pub tick: u32,
    /// Its events, as [`Simulation::events`](crate::Simulation::events) gave them. A recording of
    /// format 1 has no handles, and no `spawned`, `removed` or `tiles_changed`.
    pub events: Vec<Event>,
    /// The cells that changed on it.
    pub tiles: Vec<(Cell, Tile)>,
    /// Every body, twice a second and at both ends.
    pub bodies: Option<Vec<Sighting>>,
}

/// A body in a recording's track.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sighting {
    /// Its id.
    pub id: Name,
    /// Its place in the order of first sightings, from 0.
    pub serial: u32,
    /// Its centre, to a 32nd of a cell.
    pub position: Vec2,
    /// Its radius.
    pub radius: f32,
    /// Which way it faces.
    pub facing: Facing,
    /// Its state.
    pub state: Name,
}

struct TrackReader<'a> {
    recording: &'a Recording,
    offset: u64,
    /// The marks of the last frame, and how many of their bytes have been read.
    marks: ByteBuf,
    read: usize,
    /// That frame's tick.
    frame_tick: u32,
    /// Its marks after this tick are void.
    kept_until: u32,
    /// The moment being gathered.
    moment: Option<Moment>,
    bodies: Vec<(Sighting, (i32, i32))>,
    /// How many bodies have been seen so far.
    sighted: u32,
}

impl TrackReader<'_> {
    fn next(&mut self) -> Result<Option<Moment>> {
        loop {
            while self.read == self.marks.len() {
                let Some(frame) = self.recording.next_frame(&mut self.offset)? else {
                    return Ok(self.moment.take());
                };
                if frame.kind == FrameKind::Ticks {
                    self.marks = self.recording.payload::<Ticks>(frame.offset)?.track;
                    self.read = 0;
                    self.kept_until = frame.kept_until;
                    self.frame_tick = frame.tick;
                }
            }
            let damaged = || self.recording.damaged(self.offset);
            let (mark, rest) =
                postcard::take_from_bytes(&self.marks[self.read..]).map_err(|_| damaged())?;
            self.read = self.marks.len() - rest.len();
            if let Mark::Tick(tick) = mark {
                let earliest = self.moment.as_ref().map_or(self.recording.first_tick(), |m| m.tick);
                if !(earliest..=self.frame_tick).contains(&tick) {
                    return Err(damaged());
                } else if tick > self.kept_until {
                    self.read = self.marks.len();
                } else if let Some(done) = self.moment.replace(Moment { tick, ..Moment::default() })
                {
                    return Ok(Some(done));
                }
            } else if self.gather(mark).is_none() {
                return Err(self.recording.damaged(self.offset));
            }
        }
    }

    fn gather(&mut self, mark: Mark<Name, Value>) -> Option<()> {
        match mark {
            Mark::Tick(_) => {}
            Mark::Event { who, handle, from_script, name, data } => {
                self.add(Event { from_script, ..Event::new(who, name, data) }, handle)?;
            }
            Mark::Bump { who, handle, contact } => self.add(bump(who, contact), handle)?,
            Mark::OldBump { who, contact } => self.add(bump(who, contact), 0)?,
            Mark::OldEvent { who, name, data } => {
                let event = Event::new(who, name, data);
                // It is a script's unless it reads as one that the runtime had in format 1.
                let from_script =
                    !event.is_reported() || matches!(event.kind(), EventKind::Script { .. });
                self.add(Event { from_script, ..event }, 0)?;
            }
            Mark::Tile { x, y, tile } => {
                self.moment.as_mut()?.tiles.push((Cell::new(x, y), tile.tile()?));
            }
            Mark::WholeTile { x, y, tile } => {
                self.moment.as_mut()?.tiles.push((Cell::new(x, y), tile.tile()?));
            }
            Mark::Radii(radii) => {
                let sampled = self.moment.as_mut()?.bodies.as_mut()?;
                for (index, radius) in radii {
                    self.bodies.get_mut(index as usize)?.0.radius = radius;
                    sampled.get_mut(index as usize)?.radius = radius;
                }
            }
            Mark::Sample(sample) => self.moment.as_mut()?.bodies = Some(self.apply(sample)?),
        }
        Some(())
    }

    fn add(&mut self, event: Event, handle: u32) -> Option<()> {
        let handle = (handle != 0).then(|| BodyId::from_bits(handle));
        self.moment.as_mut()?.events.push(Event { handle, ..event });
        Some(())
    }

    fn apply(&mut self, sample: Sample) -> Option<Vec<Sighting>> {
        let (mut gone, mut indices) = (sample.gone.into_iter().peekable(), 0..);
        self.bodies.retain(|_| indices.next().is_some_and(|at| gone.next_if_eq(&at).is_none()));
        for (id, radius) in sample.new {
            let (position, facing, state) = (Vec2::ZERO, Facing::Down, Name::default());
            let body = Sighting { id, serial: self.sighted, position, radius, facing, state };
            self.bodies.push((body, (0, 0)));
            self.sighted = self.sighted.checked_add(1)?;
        }
        for (index, state) in sample.states {
            self.bodies.get_mut(index as usize)?.0.state = state;
        }
        if sample.moves.len() != self.bodies.len() {
            return None;
        }
        let step = self.recording.header().grid.cell_size / STEPS_PER_CELL;
        for ((body, (x, y)), (dx, dy, signs)) in self.bodies.iter_mut().zip(sample.moves) {
            *x = x.wrapping_add(dx);
            *y = y.wrapping_add(dy);
            body.position = Vec2::new(*x as f32, *y as f32) * step;
            body.facing =
                Facing::of(Vec2::new(f32::from(signs % 3) - 1.0, f32::from(signs / 3) - 1.0));
        }
        Some(self.bodies.iter().map(|(body, _)| body.clone()).collect())
    }
}

fn bump(who: Name, Contact { at, other, other_at }: Contact<Name>) -> Event {
    let [at, other_at] = [at, other_at].map(|point| Vec2::from(point).into());
    let data = Value::table([("at", at), ("other", other.into()), ("other_at", other_at)]);
    Event::new(who, Name::new_static("bumped"), data)
}

impl Recording {
    /// The ticks on which something happened or the bodies were sampled, in order. This runs no
    /// script and works under any version of the rules. It ends after an error.
    pub fn track(&self) -> impl Iterator<Item = Result<Moment>> {
        let mut reader = TrackReader {
            recording: self,
            offset: PREAMBLE as u64,
            marks: ByteBuf::new(),
            read: 0,
            frame_tick: 0,
            kept_until: 0,
            moment: None,
            bodies: Vec::new(),
            sighted: 0,
        };
        until_error(move || reader.next())
    }
}

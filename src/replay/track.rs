//! The events and a coarse track of the bodies: what a recording shows without being simulated.

use serde_bytes::ByteBuf;

use super::format::{Mark, STEPS_PER_CELL, Sample, Ticks};
use super::frame::{Kind, PREAMBLE};
use super::recording::Recording;
use crate::map::{Cell, Tile};
use crate::math::Vec2;
use crate::source::Result;
use crate::value::{Name, Value};
use crate::{Event, Facing, Simulation};

/// Enough to see who went where. Twice as many would be most of a recording's size.
const SAMPLES_PER_SECOND: u32 = 2;

/// What a recording's track holds for one tick.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Moment {
    /// The tick.
    pub tick: u32,
    /// Its events.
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

/// A body as the last sample left it.
struct Sampled {
    serial: u32,
    at: (i32, i32),
    state: Name,
}

pub(super) struct TrackWriter {
    bodies: Vec<Sampled>,
    steps_per_pixel: f32,
    interval: u32,
    /// The tick of the last mark.
    tick: Option<u32>,
}

impl TrackWriter {
    pub fn new(sim: &Simulation) -> Self {
        Self {
            bodies: Vec::new(),
            steps_per_pixel: STEPS_PER_CELL / sim.grid().cell_size(),
            interval: sim.scenario().tick_rate.div_ceil(SAMPLES_PER_SECOND),
            tick: None,
        }
    }

    pub fn step(&mut self, sim: &Simulation, out: &mut ByteBuf) {
        self.events(sim, out);
        for &(Cell { x, y }, tile) in sim.changed_tiles() {
            self.mark(sim, &Mark::Tile { x, y, tile: tile.into() }, out);
        }
        if sim.tick().is_multiple_of(self.interval) {
            self.sample(sim, out);
        }
    }

    pub fn events(&mut self, sim: &Simulation, out: &mut ByteBuf) {
        for event @ Event { who, name, data, .. } in sim.reported_events() {
            self.mark(sim, &as_bump(event).unwrap_or(Mark::Event { who, name, data }), out);
        }
    }

    pub fn sample(&mut self, sim: &Simulation, out: &mut ByteBuf) {
        let bodies = sim.bodies();
        let mut sample = Sample { moves: Vec::with_capacity(bodies.len()), ..Sample::default() };
        let before = std::mem::replace(&mut self.bodies, Vec::with_capacity(bodies.len()));
        let mut before = (0..).zip(before);
        for (index, body) in (0..).zip(bodies) {
            // Both lists rise by serial, so whoever is passed over has gone.
            let known = before.find_map(|(index, old)| {
                sample.gone.extend((old.serial != body.serial).then_some(index));
                (old.serial == body.serial).then_some(old)
            });
            let mut sampled = known.unwrap_or_else(|| {
                sample.new.push((body.id.clone(), body.radius));
                Sampled { serial: body.serial, at: (0, 0), state: Name::default() }
            });
            if sampled.state != body.state {
                sampled.state = body.state.into();
                sample.states.push((index, sampled.state.clone()));
            }
            let steps = |px: f32| (px * self.steps_per_pixel + 0.5_f32.copysign(px)) as i32;
            let (x, y) = (steps(body.position.x), steps(body.position.y));
            let (old_x, old_y) = std::mem::replace(&mut sampled.at, (x, y));
            sample.moves.push((x.wrapping_sub(old_x), y.wrapping_sub(old_y), signs(body.facing)));
            self.bodies.push(sampled);
        }
        sample.gone.extend(before.map(|(index, _)| index));
        self.mark(sim, &Mark::Sample(sample), out);
    }

    fn mark(&mut self, sim: &Simulation, mark: &Mark<&Name, &Value>, out: &mut ByteBuf) {
        if self.tick.replace(sim.tick()) != Some(sim.tick()) {
            self.mark(sim, &Mark::Tick(sim.tick()), out);
        }
        let bytes = postcard::to_extend(mark, std::mem::take(out).into_vec());
        *out = bytes.expect("plain data can always be written to memory").into();
    }
}

/// The short form, if it reads back as exactly this event. A script may emit a `bumped` of its own.
fn as_bump(event: &Event) -> Option<Mark<&Name, &Value>> {
    let exact = |number: f64| Some(number as f32).filter(|&short| f64::from(short) == number);
    let point = |key| match event.data.get(key)?.as_list()? {
        &[Value::Float(x), Value::Float(y)] => Some([exact(x)?, exact(y)?]),
        _ => None,
    };
    let table = event.data.as_table().filter(|table| table.len() == 3 && event.name == "bumped")?;
    let Value::Text(other) = table.get("other")? else { return None };
    Some(Mark::Bump { who: &event.who, at: point("at")?, other, other_at: point("other_at")? })
}

fn signs(facing: Facing) -> u8 {
    let sign = |along: f32| 1 + u8::from(along > 0.1) - u8::from(along < -0.1);
    let direction = facing.direction();
    3 * sign(direction.y) + sign(direction.x)
}

struct TrackReader<'a> {
    recording: &'a Recording,
    offset: u64,
    /// The marks of the frame in hand, and how many of their bytes have been read.
    marks: ByteBuf,
    read: usize,
    /// The moment being gathered.
    moment: Option<Moment>,
    bodies: Vec<(Sighting, (i32, i32))>,
    sighted: u32,
}

impl TrackReader<'_> {
    fn next(&mut self) -> Result<Option<Moment>> {
        loop {
            while self.read == self.marks.len() {
                let Some((at, head)) = self.recording.next_frame(&mut self.offset)? else {
                    return Ok(self.moment.take());
                };
                if head.kind == Kind::Ticks {
                    (self.marks, self.read) = (self.recording.payload::<Ticks>(at)?.track, 0);
                }
            }
            let damaged = || self.recording.damaged(self.offset);
            let (mark, rest) =
                postcard::take_from_bytes(&self.marks[self.read..]).map_err(|_| damaged())?;
            self.read = self.marks.len() - rest.len();
            if let Mark::Tick(tick) = mark {
                let earliest = self.moment.as_ref().map_or(self.recording.first_tick(), |m| m.tick);
                if !(earliest..=self.recording.last_tick()).contains(&tick) {
                    return Err(damaged());
                }
                if let Some(done) = self.moment.replace(Moment { tick, ..Moment::default() }) {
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
            Mark::Event { who, name, data } => {
                self.moment.as_mut()?.events.push(Event::new(who, name, data));
            }
            Mark::Bump { who, at, other, other_at } => {
                let [at, other_at] = [at, other_at].map(|point| Vec2::from(point).into());
                let data =
                    Value::table([("at", at), ("other", other.into()), ("other_at", other_at)]);
                self.gather(Mark::Event { who, name: "bumped".into(), data })?;
            }
            Mark::Tile { x, y, tile } => {
                self.moment.as_mut()?.tiles.push((Cell::new(x, y), tile.tile()?));
            }
            Mark::Sample(sample) => self.moment.as_mut()?.bodies = Some(self.apply(sample)?),
        }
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
            (*x, *y) = (x.wrapping_add(dx), y.wrapping_add(dy));
            body.position = Vec2::new(*x as f32, *y as f32) * step;
            body.facing =
                Facing::of(Vec2::new(f32::from(signs % 3) - 1.0, f32::from(signs / 3) - 1.0));
        }
        Some(self.bodies.iter().map(|(body, _)| body.clone()).collect())
    }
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
            moment: None,
            bodies: Vec::new(),
            sighted: 0,
        };
        super::entries::until_error(move || reader.next())
    }
}

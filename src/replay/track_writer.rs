//! Turns a run's events, changed tiles and bodies into the marks of a track.

use std::sync::Arc;

use super::format::{Contact, Mark, STEPS_PER_CELL, Sample, WholeTile};
use crate::map::Cell;
use crate::value::{Name, Value};
use crate::{BodyId, Event, Facing, Simulation};

/// Enough to see who went where. Twice as many would be most of a recording's size.
const SAMPLES_PER_SECOND: u32 = 2;

/// A body as the last sample left it.
#[derive(Clone)]
struct Sampled {
    serial: u32,
    at: (i32, i32),
    radius: f32,
    state: Name,
}

/// Cheap to clone, since a copy is kept for each checkpoint.
#[derive(Clone)]
pub(super) struct TrackWriter {
    bodies: Arc<Vec<Sampled>>,
    steps_per_pixel: f32,
    /// Ticks between samples.
    interval: u32,
    /// The tick of the last mark.
    tick: Option<u32>,
}

impl TrackWriter {
    pub fn new(sim: &Simulation) -> Self {
        Self {
            bodies: Arc::default(),
            steps_per_pixel: STEPS_PER_CELL / sim.grid().cell_size(),
            interval: sim.scenario().tick_rate.div_ceil(SAMPLES_PER_SECOND),
            tick: None,
        }
    }

    pub fn step(&mut self, sim: &Simulation, out: &mut Vec<u8>) {
        self.events(sim, out);
        for &(Cell { x, y }, tile) in sim.changed_tiles() {
            let mark = match WholeTile::is_needed_for(tile) {
                true => Mark::WholeTile { x, y, tile: tile.into() },
                false => Mark::Tile { x, y, tile: tile.into() },
            };
            self.mark(sim, &mark, out);
        }
        if sim.tick().is_multiple_of(self.interval) {
            self.sample(sim, out);
        }
    }

    pub fn events(&mut self, sim: &Simulation, out: &mut Vec<u8>) {
        for event in sim.events() {
            let &Event { ref who, handle, ref name, ref data, from_script } = event;
            let handle = handle.map_or(0, BodyId::to_bits);
            let mark = match contact(event) {
                Some(contact) => Mark::Bump { who, handle, contact },
                None => Mark::Event { who, handle, from_script, name, data },
            };
            self.mark(sim, &mark, out);
        }
    }

    pub fn sample(&mut self, sim: &Simulation, out: &mut Vec<u8>) {
        let bodies = sim.bodies();
        let mut sample = Sample { moves: Vec::with_capacity(bodies.len()), ..Sample::default() };
        let mut now = Vec::with_capacity(bodies.len());
        let mut radii = Vec::new();
        let mut before = (0..).zip(self.bodies.iter());
        for (index, body) in (0..).zip(bodies) {
            // Both lists rise by serial, so whoever is passed over has gone.
            let known = before.find_map(|(index, old)| {
                sample.gone.extend((old.serial != body.serial).then_some(index));
                (old.serial == body.serial).then_some(old)
            });
            let mut sampled = known.cloned().unwrap_or_else(|| {
                sample.new.push((body.id.clone(), body.radius));
                Sampled {
                    serial: body.serial,
                    at: (0, 0),
                    radius: body.radius,
                    state: Name::default(),
                }
            });
            if sampled.state != body.state {
                sampled.state = body.state.into();
                sample.states.push((index, sampled.state.clone()));
            }
            if std::mem::replace(&mut sampled.radius, body.radius) != body.radius {
                radii.push((index, body.radius));
            }
            let steps = |px: f32| (px * self.steps_per_pixel + 0.5_f32.copysign(px)) as i32;
            let (x, y) = (steps(body.position.x), steps(body.position.y));
            let (old_x, old_y) = std::mem::replace(&mut sampled.at, (x, y));
            sample.moves.push((x.wrapping_sub(old_x), y.wrapping_sub(old_y), signs(body.facing)));
            now.push(sampled);
        }
        sample.gone.extend(before.map(|(index, _)| index));
        self.bodies = Arc::new(now);
        self.mark(sim, &Mark::Sample(sample), out);
        if !radii.is_empty() {
            self.mark(sim, &Mark::Radii(radii), out);
        }
    }

    fn mark(&mut self, sim: &Simulation, mark: &Mark<&Name, &Value>, out: &mut Vec<u8>) {
        if self.tick.replace(sim.tick()) != Some(sim.tick()) {
            self.mark(sim, &Mark::Tick(sim.tick()), out);
        }
        let bytes = postcard::to_extend(mark, std::mem::take(out));
        *out = bytes.expect("plain data fits in memory");
    }
}

/// The data of the runtime's `bumped` in short, if that reads back exactly.
fn contact(event: &Event) -> Option<Contact<&Name>> {
    if event.name != "bumped" || event.from_script {
        return None;
    }
    let exact = |number: f64| Some(number as f32).filter(|&short| f64::from(short) == number);
    let point = |key| match event.data.get(key)?.as_list()? {
        &[Value::Float(x), Value::Float(y)] => Some([exact(x)?, exact(y)?]),
        _ => None,
    };
    let table = event.data.as_table().filter(|table| table.len() == 3)?;
    let Value::Text(other) = table.get("other")? else { return None };
    Some(Contact { at: point("at")?, other, other_at: point("other_at")? })
}

/// A facing as [`Sample::moves`] holds it.
fn signs(facing: Facing) -> u8 {
    let sign = |along: f32| 1 + u8::from(along > 0.1) - u8::from(along < -0.1);
    let direction = facing.direction();
    3 * sign(direction.y) + sign(direction.x)
}

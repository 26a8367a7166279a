//! `--trace`: a line of JSON for the map, then one for each tick.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use serde::Serialize;
use serde_json::json;

use super::summary::{BodyJson, hex};
use crate::cli::status::CommandError;
use crate::output::Output;
use crate::sim::Simulation;
use crate::{Table, Value};

/// In bytes. A large scene writes megabytes a tick.
const BUFFER: usize = 1 << 18;

/// What `--trace-with` adds to each tick.
#[derive(Clone, Copy, clap::ValueEnum)]
pub(in crate::cli) enum TraceDetail {
    Memory,
    Meters,
    Timers,
    Orders,
}

impl TraceDetail {
    /// Its key in a trace, and in what `Simulation::inspect` gives.
    fn key(self) -> &'static str {
        match self {
            Self::Memory => "memory",
            Self::Meters => "meters",
            Self::Timers => "timers",
            Self::Orders => "order",
        }
    }
}

/// A body with the details that were asked for.
#[derive(Serialize)]
#[serde(untagged)]
enum TracedBody<'a> {
    Plain(BodyJson<'a>),
    Detailed {
        #[serde(flatten)]
        body: BodyJson<'a>,
        #[serde(flatten)]
        details: Table,
    },
}

#[derive(Serialize)]
struct Tick<'a> {
    tick: u32,
    checksum: String,
    bodies: Vec<TracedBody<'a>>,
    /// The details of `world` and of each flock, by id.
    #[serde(skip_serializing_if = "Table::is_empty")]
    others: Table,
    events: Vec<EventJson<'a>>,
    /// Cells that changed: column, row and character.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tiles: Vec<(i32, i32, char)>,
}

#[derive(Serialize)]
struct EventJson<'a> {
    who: &'a str,
    event: &'a str,
    data: &'a Value,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    from_script: bool,
}

pub(in crate::cli) struct Trace<'a> {
    output: &'a Output,
    details: &'a [TraceDetail],
    file: BufWriter<File>,
}

impl<'a> Trace<'a> {
    /// Writes the map and the present tick.
    pub fn create(
        output: &'a Output,
        details: &'a [TraceDetail],
        sim: &Simulation,
    ) -> Result<Self, CommandError> {
        let mut trace =
            Self { output, details, file: BufWriter::with_capacity(BUFFER, output.create()?) };
        let grid = sim.grid();
        trace.line(&json!({
            "tick_rate": sim.scenario().tick_rate,
            "cell_size": grid.cell_size(),
            "origin": [grid.bounds().min.x, grid.bounds().min.y],
            "rows": grid.rows(),
        }))?;
        trace.write(sim)?;
        Ok(trace)
    }

    /// Call after each step.
    pub fn write(&mut self, sim: &Simulation) -> Result<(), CommandError> {
        let events = sim.reported_events();
        let tiles = sim.changed_tiles().iter().map(|(cell, tile)| (cell.x, cell.y, tile.symbol()));
        let others = (!self.details.is_empty()).then(|| sim.flocks()).into_iter().flatten();
        let others = others.map(|flock| flock.id).chain(["world".into()]);
        let others = others.filter_map(|id| Some((id.clone(), self.details_of(sim, &id)?.into())));
        let bodies = sim.bodies().map(|body| match self.details_of(sim, body.id) {
            Some(details) => TracedBody::Detailed { body: body.into(), details },
            None => TracedBody::Plain(body.into()),
        });
        let (others, bodies) = (others.collect::<Vec<(_, Value)>>(), bodies.collect());
        self.line(&Tick {
            tick: sim.tick(),
            checksum: hex(sim.checksum()),
            bodies,
            others: others.into_iter().collect(),
            events: events
                .map(|event| EventJson {
                    who: &event.who,
                    event: &event.name,
                    data: &event.data,
                    from_script: event.from_script,
                })
                .collect(),
            tiles: tiles.collect(),
        })
    }

    /// `None` if there are none.
    fn details_of(&self, sim: &Simulation, id: &str) -> Option<Table> {
        let all = self.details.first().and_then(|_| sim.inspect(id))?;
        let keys = self.details.iter().map(|detail| detail.key());
        let details: Table = keys.filter_map(|key| Some((key, all.get(key)?.clone()))).collect();
        (!details.is_empty()).then_some(details)
    }

    /// Dropping it flushes too, but cannot report a failure.
    pub fn finish(mut self) -> Result<(), CommandError> {
        self.file.flush().map_err(|error| self.failure(error))
    }

    fn line(&mut self, json: &impl Serialize) -> Result<(), CommandError> {
        let written = serde_json::to_writer(&mut self.file, json).map_err(io::Error::from);
        written.and_then(|()| self.file.write_all(b"\n")).map_err(|error| self.failure(error))
    }

    /// The trace may be `/dev/stdout`, piped into `head`.
    fn failure(&self, error: io::Error) -> CommandError {
        match error.kind() {
            io::ErrorKind::BrokenPipe => error.into(),
            _ => self.output.failure(error).into(),
        }
    }
}

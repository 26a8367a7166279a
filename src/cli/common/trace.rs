//! `--trace`: a line of JSON for the map, then one for each tick.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use serde::Serialize;
use serde_json::json;

use super::summary::{BodyJson, hex};
use crate::Value;
use crate::cli::status::CommandError;
use crate::output::Output;
use crate::sim::Simulation;

/// In bytes. A large scene writes megabytes a tick.
const BUFFER: usize = 1 << 18;

#[derive(Serialize)]
struct Tick<'a> {
    tick: u32,
    checksum: String,
    bodies: Vec<BodyJson<'a>>,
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
    file: BufWriter<File>,
}

impl<'a> Trace<'a> {
    /// Writes the map and the present tick.
    pub fn create(output: &'a Output, sim: &Simulation) -> Result<Self, CommandError> {
        let mut trace = Self { output, file: BufWriter::with_capacity(BUFFER, output.create()?) };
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
        self.line(&Tick {
            tick: sim.tick(),
            checksum: hex(sim.checksum()),
            bodies: sim.bodies().map(BodyJson::from).collect(),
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

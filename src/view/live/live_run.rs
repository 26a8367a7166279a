//! The run that is being played: recorded, captured for the page, and kept going through edits and errors.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::watcher::ScriptWatcher;
use crate::map::{Cell, TileKind};
use crate::replay::{Recorder, Recording};
use crate::source::{Error, Result, Sources};
use crate::value::{Problem, Problems, Value};
use crate::view::batch::{HistoryBatch, PoseFrame};
use crate::view::history::{RunHistory, SentCounts};
use crate::{Input, Place, Simulation};

/// The history has room for this many seconds at first, and thins itself after that.
const EXPECTED_LENGTH: u32 = 120;

/// The most inputs that wait for the next step, as they do in a pause.
const MOST_INPUTS: usize = 1000;

/// Scripts that did not load are tried again after this many polls, edited or not: the fix may be
/// in a file that was never loaded, and so is not watched.
const POLLS_BETWEEN_RETRIES: u32 = 10;

/// What is wrong with the scripts, and what the game does about it.
enum ScriptFailure {
    /// Those on disk do not load, so the old ones run on.
    Unloadable { error: Error, polls: u32 },
    /// Those on disk failed while running, so the ones before were put back.
    Reverted(Error),
    /// There is nothing to go back to.
    Fatal(Error),
}

/// As `Update` in live.js.
#[derive(Serialize)]
pub(super) struct PageUpdate<'a> {
    history: HistoryBatch<'a>,
    present: PoseFrame,
    paused: bool,
    error: Option<String>,
    message: &'a (u32, String),
}

pub(super) struct LiveRun {
    sim: Simulation,
    history: RunHistory,
    /// A line for the player, and a count of such lines.
    message: (u32, String),
    recorder: Recorder,
    recording: PathBuf,
    inputs: Vec<Input>,
    disk: Sources,
    watcher: ScriptWatcher,
    /// The scripts that ran before the last reload.
    previous: Option<Sources>,
    failure: Option<ScriptFailure>,
    /// Whether the next step is known to fail.
    halted: bool,
}

impl LiveRun {
    pub fn new(title: &str, sim: Simulation, recording: &Path) -> Result<Self> {
        Ok(Self {
            history: RunHistory::of(title, &sim, EXPECTED_LENGTH * sim.scenario().tick_rate),
            message: (0, String::new()),
            recorder: Recorder::create(recording, &sim)?,
            recording: recording.into(),
            inputs: Vec::new(),
            disk: sim.scenario().sources.afresh(),
            watcher: ScriptWatcher::default(),
            previous: None,
            failure: None,
            halted: false,
            sim,
        })
    }

    pub fn tick_rate(&self) -> u32 {
        self.sim.scenario().tick_rate
    }

    /// Keeps the current tick in the history, even one that would be thinned away.
    pub fn keep_current_tick(&mut self) {
        self.history.add_full_tick(&self.sim);
    }

    /// What to send to a page that has `sent` already.
    pub fn update(&mut self, sent: &mut SentCounts, paused: bool) -> PageUpdate<'_> {
        let present = self.history.current_frame(&self.sim);
        let history = self.history.batch(sent);
        PageUpdate { history, present, paused, error: self.error(), message: &self.message }
    }

    pub fn is_halted(&self) -> bool {
        self.halted
    }

    fn error(&self) -> Option<String> {
        let (error, consequence) = match self.failure.as_ref()? {
            ScriptFailure::Unloadable { error, .. } if !self.halted => {
                (error, "The old scripts run on.")
            }
            ScriptFailure::Reverted(error) => {
                (error, "The scripts from before the last edit run on.")
            }
            ScriptFailure::Unloadable { error, .. } | ScriptFailure::Fatal(error) => {
                (error, "The game waits at the tick before. Save a fix to play on.")
            }
        };
        Some(format!("{error}\n\n{consequence}"))
    }

    pub fn show_message(&mut self, text: impl Into<String>) {
        self.message = (self.message.0 + 1, text.into());
    }

    /// Queues an input, given as a scenario would give it, for the next step.
    pub fn queue(&mut self, input: &Value) {
        match self.checked(input) {
            Ok(input) => self.inputs.push(input),
            Err(problems) => {
                self.show_message(
                    problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"),
                );
            }
        }
    }

    fn checked(&self, input: &Value) -> Result<Input, Problems> {
        if self.inputs.len() >= MOST_INPUTS {
            return Err(vec![Problem::new("too many inputs are waiting for the next step")]);
        }
        let input = Input::from_value(input)?;
        input.check(&self.sim.scenario().map).map(|()| input)
    }

    pub fn toggle_door(&mut self, cell: Cell) {
        let tile = self.sim.grid().tile(cell);
        if !matches!(tile.kind, TileKind::OpenDoor | TileKind::ClosedDoor) {
            return self.show_message("there is no door there");
        }
        let kind = tile.name.get().map_or(Value::Nil, Value::from);
        let tile = crate::value::table_of([
            ("kind", kind),
            ("door", true.into()),
            ("open", (tile.kind == TileKind::ClosedDoor).into()),
            ("locked", tile.locked.into()),
            ("cost", tile.cost.into()),
            ("end_only", tile.end_only.into()),
            ("see_through", tile.see_through.into()),
            ("opaque", tile.opaque.into()),
            ("pace", tile.pace.into()),
        ]);
        let at = Place::Point(self.sim.grid().centre(cell));
        self.queue(&Input::SetTile { at, tile: tile.into() }.to_value());
    }

    /// An error here means that recording cannot go on. A script's is shown on the page.
    pub fn step(&mut self) -> Result<()> {
        if self.halted {
            return Ok(());
        }
        let (tick, inputs) = (self.sim.tick(), std::mem::take(&mut self.inputs));
        match self.recorder.step(&mut self.sim, &inputs) {
            Ok(()) => self.history.add_step(&self.sim),
            Err(error) if self.sim.is_stopped() => self.recover(tick, error)?,
            Err(error) if self.sim.tick() == tick && !inputs.is_empty() => {
                self.show_message(error.to_string())
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// A failed step leaves the run half-way through a tick. The recording has the tick before.
    fn recover(&mut self, tick: u32, error: Error) -> Result<()> {
        self.sim = Recording::open(&self.recording)?.seek(tick)?.into_simulation();
        let reverted = self.previous.take().is_some_and(|old| self.reload(&old).is_ok());
        self.failure = Some(if reverted {
            ScriptFailure::Reverted(error)
        } else {
            ScriptFailure::Fatal(error)
        });
        self.halted = !reverted;
        self.keep_current_tick();
        Ok(())
    }

    /// Reloads the scripts if they have been edited. Returns whether the page has anything new.
    pub fn reload_if_edited(&mut self) -> bool {
        let mut due = self.watcher.edited(&self.sim.scenario().sources, &self.disk);
        if let Some(ScriptFailure::Unloadable { polls, .. }) = &mut self.failure {
            *polls += 1;
            due |= *polls >= POLLS_BETWEEN_RETRIES;
        }
        if !due {
            return false;
        }
        let running = Some(self.running_scripts()).filter(|_| !self.halted);
        match self.reload(&self.disk.clone()) {
            Ok(notes) => {
                self.previous = running;
                self.failure = None;
                self.halted = false;
                let heading = format!("Reloaded the scripts at tick {}.", self.sim.tick());
                self.show_message([vec![heading], notes].concat().join("\n"));
            }
            Err(error) => self.failure = Some(ScriptFailure::Unloadable { error, polls: 0 }),
        }
        true
    }

    fn reload(&mut self, scripts: &Sources) -> Result<Vec<String>> {
        let notes = self.recorder.reload(&mut self.sim, scripts)?;
        self.history.add_events(self.sim.tick(), self.sim.reported_events());
        self.keep_current_tick();
        Ok(notes)
    }

    /// The scripts now running, and from disk any that have not been needed yet.
    fn running_scripts(&self) -> Sources {
        self.disk.with_scripts(self.sim.scenario().sources.bundle().scripts)
    }

    /// Returns the last tick.
    pub fn finish(self) -> Result<u32> {
        // A recording that stops at its failure fails again when replayed, as a report should.
        if !self.halted {
            self.recorder.finish(&self.sim)?;
        }
        Ok(self.sim.tick())
    }
}

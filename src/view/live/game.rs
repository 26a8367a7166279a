//! The run that is being played: recorded, filmed, and kept going through edits and errors.

use std::path::{Path, PathBuf};

use super::watch::Watch;
use crate::map::{Cell, TileKind};
use crate::replay::{Recorder, Recording};
use crate::source::{Error, Result, Sources};
use crate::value::{Problem, Problems, Value};
use crate::view::Film;
use crate::{Input, Place, Simulation};

/// The film is paced for this many seconds, and thins itself after that.
const EXPECTED_LENGTH: u32 = 120;

/// The most inputs that wait for the next step, as they do in a pause.
const MOST_INPUTS: usize = 1000;

/// Looks at the scripts between tries of some that did not load. The cure may be in a file that
/// was never loaded, and so is not watched.
const LOOKS_BETWEEN_TRIES: u32 = 10;

/// What is wrong with the scripts, and what the game does about it.
enum Trouble {
    /// Those on disk do not load, so the old ones run on.
    Unloadable { error: Error, looks: u32 },
    /// Those on disk failed while running, so the ones before were put back.
    Reverted(Error),
    /// There is nothing to go back to.
    Fatal(Error),
}

pub(super) struct Game {
    pub sim: Simulation,
    pub film: Film,
    /// A line for the player, and a count of such lines.
    pub message: (u32, String),
    recorder: Recorder,
    recording: PathBuf,
    inputs: Vec<Input>,
    disk: Sources,
    watch: Watch,
    /// The scripts that ran before the last reload.
    previous: Option<Sources>,
    trouble: Option<Trouble>,
    /// Whether the next step is known to fail.
    halted: bool,
}

impl Game {
    pub fn new(title: &str, sim: Simulation, recording: &Path) -> Result<Self> {
        Ok(Self {
            film: Film::of(title, &sim, EXPECTED_LENGTH * sim.scenario().tick_rate),
            message: (0, String::new()),
            recorder: Recorder::create(recording, &sim)?,
            recording: recording.into(),
            inputs: Vec::new(),
            disk: sim.scenario().sources.afresh(),
            watch: Watch::default(),
            previous: None,
            trouble: None,
            halted: false,
            sim,
        })
    }

    pub fn halted(&self) -> bool {
        self.halted
    }

    pub fn error(&self) -> Option<String> {
        let (error, consequence) = match self.trouble.as_ref()? {
            Trouble::Unloadable { error, .. } if !self.halted => (error, "The old scripts run on."),
            Trouble::Reverted(error) => (error, "The scripts from before the last edit run on."),
            Trouble::Unloadable { error, .. } | Trouble::Fatal(error) => {
                (error, "The game waits at the tick before. Save a fix to play on.")
            }
        };
        Some(format!("{error}\n\n{consequence}"))
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.message = (self.message.0 + 1, text.into());
    }

    /// Queues an input, given as a scenario would give it, for the next step.
    pub fn queue(&mut self, input: &Value) {
        match self.checked(input) {
            Ok(input) => self.inputs.push(input),
            Err(problems) => {
                self.say(problems.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"));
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
            return self.say("there is no door there");
        }
        let tile = Value::table([
            ("door", true.into()),
            ("open", (tile.kind == TileKind::ClosedDoor).into()),
            ("locked", tile.locked.into()),
            ("cost", tile.cost.into()),
            ("end_only", tile.end_only.into()),
            ("see_through", tile.see_through.into()),
        ]);
        let at = Place::Point(self.sim.grid().centre(cell));
        self.queue(&Input::SetTile { at, tile }.to_value());
    }

    /// An error here means that recording cannot go on. A script's is shown on the page.
    pub fn step(&mut self) -> Result<()> {
        if self.halted {
            return Ok(());
        }
        let (tick, inputs) = (self.sim.tick(), std::mem::take(&mut self.inputs));
        match self.recorder.step(&mut self.sim, &inputs) {
            Ok(()) => self.film.add_step(&self.sim),
            Err(error) if self.sim.is_stopped() => self.recover(tick, error)?,
            Err(error) if self.sim.tick() == tick && !inputs.is_empty() => {
                self.say(error.to_string())
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// A failed step leaves the run half-way through a tick. The recording has the tick before.
    fn recover(&mut self, tick: u32, error: Error) -> Result<()> {
        self.sim = Recording::open(&self.recording)?.seek(tick)?.into_simulation();
        let reverted = self.previous.take().is_some_and(|old| self.reload(&old).is_ok());
        self.trouble =
            Some(if reverted { Trouble::Reverted(error) } else { Trouble::Fatal(error) });
        self.halted = !reverted;
        self.film.add_still(&self.sim);
        Ok(())
    }

    /// Reloads the scripts if they have been edited. Returns whether the page has anything new.
    pub fn look_for_edits(&mut self) -> bool {
        let mut due = self.watch.edited(&self.sim.scenario().sources, &self.disk);
        if let Some(Trouble::Unloadable { looks, .. }) = &mut self.trouble {
            *looks += 1;
            due |= *looks >= LOOKS_BETWEEN_TRIES;
        }
        if !due {
            return false;
        }
        let running = Some(self.running_scripts()).filter(|_| !self.halted);
        match self.reload(&self.disk.clone()) {
            Ok(notes) => {
                (self.previous, self.trouble, self.halted) = (running, None, false);
                let heading = format!("Reloaded the scripts at tick {}.", self.sim.tick());
                self.say([vec![heading], notes].concat().join("\n"));
            }
            Err(error) => self.trouble = Some(Trouble::Unloadable { error, looks: 0 }),
        }
        true
    }

    fn reload(&mut self, scripts: &Sources) -> Result<Vec<String>> {
        let notes = self.recorder.reload(&mut self.sim, scripts)?;
        self.film.add_happenings(self.sim.tick(), self.sim.events(), &[]);
        self.film.add_still(&self.sim);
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

//! One game from its first tick: the simulation, its recording and what the page shows of it.

use std::path::Path;

use super::journal::{Entry, Journal};
use super::recording_file::RecordingFile;
use crate::replay::Recorder;
use crate::source::{Error, Result, Sources};
use crate::view::history::RunHistory;
use crate::{Checkpoint, Input, Simulation};

/// The history has room for this many seconds at first, and thins itself after that.
const EXPECTED_LENGTH: u32 = 120;

/// A script's error in a step, which has been undone.
pub(super) type StepFailure = Option<Error>;

pub(super) struct Playthrough {
    sim: Simulation,
    history: RunHistory,
    recorder: Recorder<RecordingFile>,
    file: RecordingFile,
    journal: Journal,
    /// Renewed each second, for as long as every `memory` can be saved.
    checkpoint: Option<Checkpoint>,
    /// Whether the recording ends in a failed step.
    failed: bool,
}

impl Playthrough {
    /// `sim` is at its first tick.
    pub fn new(title: &str, sim: Simulation, recording: &Path) -> Result<Self> {
        let (scenario, file) = (sim.scenario(), RecordingFile::new(recording));
        let mut history = RunHistory::of(title, &sim, None, EXPECTED_LENGTH * scenario.tick_rate);
        history.add_scenery(scenario, &scenario.sources);
        Ok(Self {
            history,
            recorder: Recorder::new(file.clone(), &sim)?,
            file,
            journal: Journal::new(&sim),
            checkpoint: sim.checkpoint().ok(),
            failed: false,
            sim,
        })
    }

    /// Plays a journal from its start up to the tick `end`, or to a script's error before that.
    pub fn follow(&mut self, journal: &Journal, end: u32) -> Result<()> {
        for entry in journal.entries(end) {
            match entry {
                Entry::Reload(scripts) => drop(self.reload(scripts)?),
                Entry::Step(inputs) => {
                    // Under other scripts, a body that an input names may never have come.
                    let mut inputs = inputs.to_vec();
                    inputs.retain(|input| self.check(input).is_ok());
                    if self.step(&inputs)?.is_some() {
                        break;
                    }
                }
            }
        }
        self.keep_current_tick();
        Ok(())
    }

    pub fn sim(&self) -> &Simulation {
        &self.sim
    }

    pub fn file(&self) -> &RecordingFile {
        &self.file
    }

    pub fn history(&mut self) -> (&mut RunHistory, &Simulation) {
        (&mut self.history, &self.sim)
    }

    pub fn journal(&mut self) -> &Journal {
        self.journal.update_scripts(&self.sim);
        &self.journal
    }

    /// The last tick at which the game is known to have been savable.
    pub fn savable_tick(&self) -> Option<u32> {
        self.checkpoint.as_ref().map(Checkpoint::tick)
    }

    /// Keeps the current tick in the history, even one that would be thinned away.
    pub fn keep_current_tick(&mut self) {
        self.history.add_full_tick(&self.sim);
    }

    /// Whether the next step would accept `input`.
    pub fn check(&mut self, input: &Input) -> Result<()> {
        self.sim.check_input(input)
    }

    /// An `Err` means that the game cannot be brought back to where it was.
    pub fn step(&mut self, inputs: &[Input]) -> Result<StepFailure> {
        let tick = self.sim.tick();
        let stepped = self.recorder.step(&mut self.sim, inputs);
        self.failed = self.sim.is_stopped();
        if self.failed {
            self.go_back(tick)?;
            self.keep_current_tick();
            return Ok(stepped.err());
        }
        stepped?;
        self.journal.add_step(tick, inputs);
        self.history.add_step(&self.sim, inputs);
        if self.sim.tick().is_multiple_of(self.sim.scenario().tick_rate) {
            self.renew_checkpoint();
        }
        Ok(None)
    }

    /// Takes a step that is not recorded, and undoes it.
    pub fn try_step(&mut self, inputs: &[Input]) -> Result<StepFailure> {
        let tick = self.sim.tick();
        let failure = self.sim.step(inputs).err();
        self.go_back(tick).map(|()| failure)
    }

    /// Whether the next step would succeed with other scripts.
    pub fn works_with(&self, scripts: &Sources, inputs: &[Input]) -> bool {
        self.journal.resume(&self.sim, scripts).and_then(|mut copy| copy.step(inputs)).is_ok()
    }

    /// Returns notes for the user. An error in the scripts changes nothing.
    pub fn reload(&mut self, scripts: &Sources) -> Result<Vec<String>> {
        self.journal.update_scripts(&self.sim);
        let notes = self.recorder.reload(&mut self.sim, scripts)?;
        self.journal.switch_scripts(Some(self.sim.tick()), scripts.clone());
        self.checkpoint = self.sim.checkpoint().ok();
        self.failed = false;
        self.history.add_events(self.sim.tick(), self.sim.events());
        self.keep_current_tick();
        Ok(notes)
    }

    /// Writes the steps that the recorder still holds.
    pub fn flush(&mut self) -> Result<()> {
        self.file.retry();
        self.recorder.flush()
    }

    /// Returns the recording's file, which may not have all of it yet, and its last tick.
    pub fn finish(self) -> Result<(RecordingFile, u32)> {
        // A recording that stops at its failure fails again when replayed, as a report should.
        if !self.failed {
            self.recorder.finish(&self.sim)?;
        }
        Ok((self.file, self.sim.tick()))
    }

    fn renew_checkpoint(&mut self) {
        self.checkpoint = self.sim.checkpoint().ok().or(self.checkpoint.take());
    }

    /// Puts the simulation back at `tick`, where the recorder is.
    fn go_back(&mut self, tick: u32) -> Result<()> {
        self.journal.update_scripts(&self.sim);
        if self.checkpoint.as_ref().is_some_and(|it| self.sim.restore(it).is_ok()) {
            for from in self.sim.tick()..tick {
                self.sim.step(self.journal.inputs_at(from))?;
            }
        } else {
            (self.sim, self.checkpoint) = (self.journal.start()?, None);
            for entry in self.journal.entries(tick) {
                match entry {
                    Entry::Reload(scripts) => self.sim = self.journal.resume(&self.sim, scripts)?,
                    Entry::Step(inputs) => self.sim.step(inputs)?,
                }
            }
        }
        self.renew_checkpoint();
        Ok(())
    }
}

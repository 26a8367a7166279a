//! Writes a recording as play goes on.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde_bytes::{ByteBuf, Bytes};

use super::format::{Failure, Header, Scripts, StoredAnswer, StoredScript, Ticks, WholeGrid};
use super::frame::{FrameKind, FrameWriter};
use super::line::Line;
use super::pending::{Batch, Pending, PendingKeyframe, PendingStep};
use super::stored_input;
use super::track_writer::TrackWriter;
use crate::output::{self, Output};
use crate::source::{Diagnostic, Error, ErrorKind, Result, Sources};
use crate::{Checkpoint, Input, RULES_VERSION, Simulation};

/// The most ticks between keyframes. One costs about 40 ticks to write, and a seek simulates at
/// most this many: under 0.5% of an hour at 60 Hz.
const KEYFRAME_INTERVAL: u32 = 900;

/// Bytes of track after which a frame is written before its second is up, to bound memory.
const FULL_TRACK: usize = 4 << 20;

/// Steps a [`Simulation`] and writes down what went in and what came out.
///
/// It writes once for each second of game time, so a crash loses at most about that. Dropping it
/// writes what is left, but only [`Recorder::finish`] marks the recording as complete and reports
/// errors.
pub struct Recorder<W: Write = File> {
    out: FrameWriter<W>,
    /// For messages.
    name: String,
    /// The failed write after which nothing more can be added.
    broken: Option<Error>,
    /// The tick that the file has reached. The pending steps follow it.
    written_tick: u32,
    /// Whether the file ends in a failed step.
    ends_in_failure: bool,
    pending: Pending,
    /// How many of the newest steps stay pending at a write, since a rollback may undo them: as
    /// many as the deepest rollback so far that was no longer than a second.
    held_back: u32,
    /// The simulation's checksum when it was last seen.
    checksum: u64,
    line: Line,
    track: TrackWriter,
    /// The first tick, and that of each keyframe since.
    keyframe_ticks: Vec<u32>,
    /// The names of the scripts written since the last reload.
    scripts: BTreeSet<String>,
    /// How many scripts the simulation had loaded when it was last seen.
    scripts_loaded: usize,
}

impl Recorder {
    /// Begins a recording in a file, from wherever `sim` is now. It replaces an earlier recording.
    ///
    /// # Errors
    /// As for [`Recorder::new`], or if the file holds anything but a recording, or one that is kept
    /// as a test.
    pub fn create(path: impl AsRef<Path>, sim: &Simulation) -> Result<Self> {
        let output = Output::new(path.as_ref(), output::Kind::Recording)?;
        Self::named(format!("`{}`", output.path().display()), || output.create(), sim)
    }
}

impl<W: Write> Recorder<W> {
    /// Begins a recording from wherever `sim` is now. `out` needs no buffer.
    ///
    /// # Errors
    /// If a write fails, or the run is under way and cannot be saved.
    pub fn new(out: W, sim: &Simulation) -> Result<Self> {
        Self::named("the recording".into(), || Ok(out), sim)
    }

    fn named(name: String, open: impl FnOnce() -> Result<W>, sim: &Simulation) -> Result<Self> {
        let scenario = sim.scenario();
        let files = scenario.sources.bundle().files.into_iter();
        let header = Header {
            release: env!("CARGO_PKG_VERSION").into(),
            scenario: scenario.file.clone(),
            files: files.map(|(path, bytes)| (path, ByteBuf::from(&*bytes))).collect(),
            seed: scenario.seed,
            tick_rate: scenario.tick_rate,
            from_keyframe: sim.tick() > 0 || sim.resumed(),
            checksum: sim.checksum() as u32,
            grid: sim.grid().into(),
        };
        // Before the file is emptied, since this can fail.
        let keyframe = header.from_keyframe.then(|| sim.save()).transpose()?;
        let out = open()?;
        let mut recorder = Self {
            out: FrameWriter::new(out, RULES_VERSION).map_err(|error| unwritable(&name, &error))?,
            name,
            broken: None,
            written_tick: sim.tick(),
            ends_in_failure: false,
            pending: Pending::default(),
            held_back: 0,
            checksum: sim.checksum(),
            line: Line::default(),
            track: TrackWriter::new(sim),
            keyframe_ticks: vec![sim.tick()],
            scripts: BTreeSet::new(),
            scripts_loaded: 0,
        };
        recorder.write(FrameKind::Header, &(header, answers(sim)))?;
        let scripts = recorder.new_scripts(sim);
        recorder.write(FrameKind::Scripts, &scripts)?;
        if let Some(grid) = WholeGrid::of(sim.grid()) {
            recorder.write(FrameKind::Grid, &grid)?;
        }
        if let Some(save) = keyframe {
            recorder.write(FrameKind::Keyframe, &Bytes::new(&save))?;
        }
        recorder.write_marks(|track, marks| {
            track.events(sim, marks);
            track.sample(sim, marks);
        })?;
        recorder.line.visit(sim, &recorder.track);
        Ok(recorder)
    }

    /// Use this in place of [`Simulation::step`].
    ///
    /// # Errors
    /// - Those of [`Simulation::step`]. A refused input leaves no trace. A script's error is
    ///   recorded, so that it happens again in a replay.
    /// - If `sim` was stepped, restored or replaced without this recorder.
    /// - If a write fails. The step has then been taken, and every later call fails without one.
    pub fn step(&mut self, sim: &mut Simulation, inputs: &[Input]) -> Result<()> {
        self.check(sim)?;
        // `sim` may be another with the same state, as after a seek in this recording.
        self.line.visit(sim, &self.track);
        let ids = inputs.iter().map(|input| stored_input::id_of_handle(sim, input)).collect();
        let stepped = sim.step(inputs);
        if sim.scripts_loaded() != self.scripts_loaded {
            let scripts = self.new_scripts(sim);
            if !scripts.is_empty() {
                self.write(FrameKind::Scripts, &scripts)?;
            }
        }
        if stepped.is_err() && !sim.is_stopped() {
            return stepped;
        }
        let (inputs, answers) = (stored_input::write(sim, inputs, ids), answers(sim));
        if let Err(error) = stepped {
            self.write_steps(0)?;
            let failure = Failure { inputs, report: error.to_string() };
            self.write(FrameKind::Failure, &(failure, answers))?;
            return Err(error);
        }
        self.checksum = sim.checksum();
        self.line.advance(&inputs, &answers);
        let step = PendingStep { checksum: self.checksum as u32, inputs, answers };
        self.pending.push(step, |marks| self.track.step(sim, marks));
        self.line.visit(sim, &self.track);
        if self.is_keyframe_due(sim.tick()) {
            self.take_keyframe(sim)?;
        }
        let second = sim.scenario().tick_rate;
        // However much is held back, a frame gets half a second, so that it still packs well.
        let full = second.max(self.held_back + second.div_ceil(2)) as usize;
        if self.pending.len() >= full || self.pending.track_bytes() >= FULL_TRACK {
            self.write_steps(self.held_back as usize)?;
        }
        Ok(())
    }

    /// Use this in place of [`Simulation::restore`]. The steps after the checkpoint, and a script's
    /// error among them, are no longer part of the recording.
    ///
    /// ```
    /// # use npcsim::replay::{Recorder, Recording};
    /// let mut sim = npcsim::Simulation::load("scenarios/chase.toml")?;
    /// let mut bytes = Vec::new();
    /// let mut recorder = Recorder::new(&mut bytes, &sim)?;
    /// let checkpoint = sim.checkpoint()?;
    /// recorder.step(&mut sim, &[])?;
    /// recorder.restore(&mut sim, &checkpoint)?;
    /// recorder.finish(&sim)?;
    /// assert_eq!(Recording::from_bytes(bytes)?.last_tick(), 0);
    /// # Ok::<(), npcsim::Error>(())
    /// ```
    ///
    /// # Errors
    /// - A checkpoint that the recorded steps do not lead through is [refused](ErrorKind::Refused),
    ///   and nothing changes: one from before the recording or its last reload, or from steps that
    ///   a rollback has undone and that have not been taken again.
    /// - Those of [`Simulation::restore`], and a failed write as for [`Recorder::step`].
    pub fn restore(&mut self, sim: &mut Simulation, checkpoint: &Checkpoint) -> Result<()> {
        self.check_unbroken()?;
        let tick = checkpoint.tick();
        if !self.line.contains(checkpoint) {
            let name = &self.name;
            let problem =
                format!("the checkpoint of tick {tick} is not on the line of play in {name}");
            let help = "a recorder goes back only to a tick that it has recorded since its last \
                        reload, and that no rollback has undone";
            return Err(refused(Diagnostic::new(problem).help(help)));
        }
        sim.restore(checkpoint)?;
        let depth = self.tick() - tick;
        if depth <= sim.scenario().tick_rate {
            self.held_back = self.held_back.max(depth);
        }
        self.checksum = sim.checksum();
        self.scripts_loaded = sim.scripts_loaded();
        self.line.roll_back(checkpoint, &mut self.track);
        self.keyframe_ticks.truncate(self.keyframe_ticks.partition_point(|it| *it <= tick));
        self.pending.truncate(tick.saturating_sub(self.written_tick) as usize);
        if tick < self.written_tick || self.ends_in_failure {
            self.written_tick = tick;
            self.write(FrameKind::Rollback, &())?;
        }
        // Taken on its own tick, a keyframe would be undone and taken again on frame after frame.
        if self.pending.len() > 0 && self.is_keyframe_due(tick.saturating_add(self.held_back)) {
            self.take_keyframe(sim)?;
        }
        Ok(())
    }

    /// Hot reload: reads the scripts again from `scripts`, and carries on with the same states,
    /// memory, scenario, map and game. Returns what [`Simulation::resume`] has to tell the user.
    /// Earlier checkpoints can no longer be restored.
    ///
    /// # Errors
    /// If the new scripts do not load, which changes nothing; otherwise as for [`Recorder::step`].
    pub fn reload(&mut self, sim: &mut Simulation, scripts: &Sources) -> Result<Vec<String>> {
        self.check(sim)?;
        let notes = sim.reload(scripts)?;
        self.checksum = sim.checksum();
        self.write_steps(0)?;
        self.scripts.clear();
        let scripts = self.new_scripts(sim);
        self.write(FrameKind::Reload, &scripts)?;
        self.write_marks(|track, marks| track.events(sim, marks))?;
        self.line = Line::default();
        self.line.visit(sim, &self.track);
        Ok(notes)
    }

    /// Says why the test that is about to be recorded fails. Call it before the first step.
    #[cfg(feature = "cli")]
    pub(crate) fn add_report(&mut self, report: &super::report::TestReport) -> Result<()> {
        self.write(FrameKind::Report, report)
    }

    /// Writes every step so far, so that a crash during a pause loses none.
    #[cfg(feature = "cli")]
    pub(crate) fn flush(&mut self) -> Result<()> {
        self.write_steps(0)
    }

    /// Writes what is left, and the outcome's checksum. After a script's error there is no outcome.
    ///
    /// # Errors
    /// As for [`Recorder::step`].
    pub fn finish(mut self, sim: &Simulation) -> Result<()> {
        if sim.is_stopped() {
            return self.write_steps(0);
        }
        self.check(sim)?;
        self.write_steps(0)?;
        self.write_marks(|track, marks| track.sample(sim, marks))?;
        self.write(FrameKind::End, &sim.full_checksum()?)
    }

    /// The newest tick on the recorded line of play.
    fn tick(&self) -> u32 {
        self.written_tick + self.pending.len() as u32
    }

    fn check_unbroken(&self) -> Result<()> {
        self.broken.clone().map_or(Ok(()), Err)
    }

    /// Whether the recording can go on from `sim`.
    fn check(&self, sim: &Simulation) -> Result<()> {
        self.check_unbroken()?;
        if sim.is_stopped() {
            let problem = Diagnostic::new("the simulation has stopped at a script's error");
            return Err(Error::from(problem).of_kind(ErrorKind::Stopped));
        }
        let tick = self.tick();
        if (sim.tick(), sim.checksum()) == (tick, self.checksum) && !self.line.has_abandoned(sim) {
            return Ok(());
        }
        let problem =
            Diagnostic::new(format!("this is not the run that {} left off with", self.name))
                .note(format!("that was at tick {tick}; this is at tick {}", sim.tick()))
                .help(
                    "take every step through the recorder, and roll back with `Recorder::restore`",
                );
        Err(refused(problem))
    }

    /// The scripts that `sim` has loaded and the file lacks. They now count as written.
    fn new_scripts(&mut self, sim: &Simulation) -> Scripts {
        self.scripts_loaded = sim.scripts_loaded();
        StoredScript::all(sim.scenario().sources.bundle())
            .filter(|script| self.scripts.insert(script.name.clone()))
            .collect()
    }

    fn is_keyframe_due(&self, tick: u32) -> bool {
        self.keyframe_ticks.last().is_none_or(|last| tick - last >= KEYFRAME_INTERVAL)
    }

    fn take_keyframe(&mut self, sim: &Simulation) -> Result<()> {
        self.keyframe_ticks.push(sim.tick());
        // A keyframe only makes seeking quick, so a run that cannot be saved does without.
        let save = sim.save().ok();
        self.pending.add_keyframe(PendingKeyframe { full_checksum: sim.full_checksum()?, save });
        Ok(())
    }

    /// Writes the pending steps, but for the newest `keep`.
    fn write_steps(&mut self, keep: usize) -> Result<()> {
        self.line.prune();
        while self.pending.len() > keep {
            let batch = self.pending.take(self.pending.len() - keep);
            self.write_batch(batch)?;
        }
        self.check_unbroken()
    }

    /// Writes marks that belong to no step. No step may be pending.
    fn write_marks(&mut self, make: impl FnOnce(&mut TrackWriter, &mut Vec<u8>)) -> Result<()> {
        let mut marks = Vec::new();
        make(&mut self.track, &mut marks);
        if marks.is_empty() {
            return Ok(());
        }
        let ticks = Ticks { track: marks.into(), ..Ticks::default() };
        self.write_batch(Batch { ticks, ..Batch::default() })
    }

    fn write_batch(&mut self, Batch { ticks, answers, save }: Batch) -> Result<()> {
        self.written_tick += ticks.checksums.len() as u32;
        self.write(FrameKind::Ticks, &(ticks, answers))?;
        save.map_or(Ok(()), |save| self.write(FrameKind::Keyframe, &Bytes::new(&save)))
    }

    fn write(&mut self, kind: FrameKind, payload: &impl Serialize) -> Result<()> {
        self.check_unbroken()?;
        self.ends_in_failure = kind == FrameKind::Failure;
        let written = self.out.write(kind, self.written_tick, payload);
        self.broken = written.err().map(|error| unwritable(&self.name, &error));
        self.check_unbroken()
    }
}

impl<W: Write> Drop for Recorder<W> {
    fn drop(&mut self) {
        // There is nobody to report to. The recording then reads as cut short, which is true.
        let _ = self.write_steps(0);
    }
}

/// Those of the last step, or of loading.
fn answers(sim: &Simulation) -> Vec<StoredAnswer> {
    sim.answers().into_iter().map(StoredAnswer::from).collect()
}

fn refused(problem: Diagnostic) -> Error {
    Error::from(problem).of_kind(ErrorKind::Refused)
}

fn unwritable(name: &str, error: &io::Error) -> Error {
    Error::from(Diagnostic::new(format!("cannot write {name}: {error}"))).of_kind(ErrorKind::Io)
}

//! Writes a recording as play goes on.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde_bytes::{ByteBuf, Bytes};

use super::format::{Failure, Header, Scripts, StoredScript, Ticks};
use super::frame::{FrameWriter, Kind};
use super::track::TrackWriter;
use crate::output::{self, Output};
use crate::source::{Diagnostic, Error, Result, Sources};
use crate::{Input, RULES_VERSION, Scenario, Simulation};

/// Ticks between keyframes. One costs about 40 ticks to write, and a seek simulates at most this
/// many: under 0.5% of an hour at 60 Hz.
const KEYFRAME_INTERVAL: u32 = 900;

/// Bytes of track after which a frame is written before its second is up, to bound memory.
const FULL_TRACK: usize = 4 << 20;

/// Steps a [`Simulation`] and writes down what went in and what came out.
///
/// It writes once for each second of game time, so a crash loses at most that. Dropping it writes
/// what is left, but only [`Recorder::finish`] marks the recording as complete and reports errors.
pub struct Recorder<W: Write = File> {
    out: FrameWriter<W>,
    /// For messages.
    name: String,
    /// The failed write after which nothing more can be added.
    broken: Option<Error>,
    /// The simulation's tick and checksum when it was last seen.
    tick: u32,
    checksum: u64,
    /// The steps since the last frame.
    pending: Ticks,
    track: TrackWriter,
    next_keyframe: u32,
    /// The names written since the last reload, and the simulation's count of scripts by then.
    scripts: BTreeSet<String>,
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
            tick: sim.tick(),
            checksum: sim.checksum(),
            pending: Ticks::default(),
            track: TrackWriter::new(sim),
            next_keyframe: sim.tick().saturating_add(KEYFRAME_INTERVAL),
            scripts: BTreeSet::new(),
            scripts_loaded: 0,
        };
        recorder.write(Kind::Header, &header)?;
        recorder.write_scripts(Kind::Scripts, sim)?;
        if let Some(save) = keyframe {
            recorder.write(Kind::Keyframe, &Bytes::new(&save))?;
        }
        recorder.track.events(sim, &mut recorder.pending.track);
        recorder.track.sample(sim, &mut recorder.pending.track);
        recorder.write_ticks()?;
        Ok(recorder)
    }

    /// Use this in place of [`Simulation::step`].
    ///
    /// # Errors
    /// - Those of [`Simulation::step`]. A refused input leaves no trace. A script's error is
    ///   recorded, so that it happens again in a replay.
    /// - If `sim` was stepped or replaced without this recorder. After a roll-back, begin another.
    /// - If a write fails. The step has then been taken, and every later call fails without one.
    pub fn step(&mut self, sim: &mut Simulation, inputs: &[Input]) -> Result<()> {
        self.check(sim)?;
        let stepped = sim.step(inputs);
        if sim.scripts_loaded() != self.scripts_loaded {
            self.write_scripts(Kind::Scripts, sim)?;
        }
        let inputs = inputs.iter().map(Input::to_value);
        if let Err(error) = stepped {
            if sim.is_stopped() {
                self.write_ticks()?;
                let failure = Failure { inputs: inputs.collect(), report: error.to_string() };
                self.write(Kind::Failure, &failure)?;
            }
            return Err(error);
        }
        (self.tick, self.checksum) = (sim.tick(), sim.checksum());
        let index = self.pending.checksums.len() as u32;
        self.pending.inputs.extend(inputs.map(|input| (index, input)));
        self.pending.checksums.push((self.checksum as u32).to_le_bytes());
        self.track.step(sim, &mut self.pending.track);
        if self.tick >= self.next_keyframe {
            self.write_keyframe(sim)
        } else if index + 1 >= sim.scenario().tick_rate || self.pending.track.len() >= FULL_TRACK {
            self.write_ticks()
        } else {
            Ok(())
        }
    }

    /// Hot reload: reads the scripts again from `scripts`, and carries on with the same states,
    /// memory, scenario and map. Returns what [`Simulation::resume`] has to tell the user.
    ///
    /// # Errors
    /// If the new scripts do not load, which changes nothing; otherwise as for [`Recorder::step`].
    pub fn reload(&mut self, sim: &mut Simulation, scripts: &Sources) -> Result<Vec<String>> {
        self.check(sim)?;
        let (fresh, notes) = reloaded(sim, scripts)?;
        self.scripts.clear();
        self.write_scripts(Kind::Reload, &fresh)?;
        *sim = fresh;
        self.checksum = sim.checksum();
        self.track.events(sim, &mut self.pending.track);
        Ok(notes)
    }

    /// Writes what is left, and the outcome's checksum. After a script's error there is no outcome,
    /// and nothing left to write.
    ///
    /// # Errors
    /// As for [`Recorder::step`].
    pub fn finish(mut self, sim: &Simulation) -> Result<()> {
        if sim.is_stopped() {
            return self.broken.take().map_or(Ok(()), Err);
        }
        self.check(sim)?;
        self.track.sample(sim, &mut self.pending.track);
        self.write_ticks()?;
        self.write(Kind::End, &sim.full_checksum()?)
    }

    fn check(&self, sim: &Simulation) -> Result<()> {
        let problem = if let Some(error) = &self.broken {
            return Err(error.clone());
        } else if sim.is_stopped() {
            Diagnostic::new("the simulation has stopped at a script's error")
        } else if (sim.tick(), sim.checksum()) != (self.tick, self.checksum) {
            Diagnostic::new(format!("this is not the run that {} left off with", self.name))
                .note(format!("that was at tick {}; this is at tick {}", self.tick, sim.tick()))
                .help("take every step through the recorder, and begin another after a roll-back")
        } else {
            return Ok(());
        };
        Err(problem.into())
    }

    fn write_scripts(&mut self, kind: Kind, sim: &Simulation) -> Result<()> {
        self.write_ticks()?;
        self.scripts_loaded = sim.scripts_loaded();
        let scripts: Scripts = StoredScript::all(sim.scenario().sources.bundle())
            .filter(|script| self.scripts.insert(script.name.clone()))
            .collect();
        self.write(kind, &scripts)
    }

    fn write_keyframe(&mut self, sim: &Simulation) -> Result<()> {
        self.next_keyframe = self.tick.saturating_add(KEYFRAME_INTERVAL);
        self.pending.full_checksum = Some(sim.full_checksum()?);
        self.write_ticks()?;
        // A keyframe only makes seeking quick, so a run that cannot be saved does without.
        sim.save().map_or(Ok(()), |save| self.write(Kind::Keyframe, &Bytes::new(&save)))
    }

    fn write_ticks(&mut self) -> Result<()> {
        let mut ticks = std::mem::take(&mut self.pending);
        if !ticks.checksums.is_empty() || !ticks.track.is_empty() {
            self.write(Kind::Ticks, &ticks)?;
        }
        ticks.track.clear();
        self.pending.track = ticks.track;
        Ok(())
    }

    fn write(&mut self, kind: Kind, payload: &impl Serialize) -> Result<()> {
        if self.broken.is_none() {
            let written = self.out.write(kind, self.tick, payload);
            self.broken = written.err().map(|error| unwritable(&self.name, &error));
        }
        self.broken.clone().map_or(Ok(()), Err)
    }
}

impl<W: Write> Drop for Recorder<W> {
    fn drop(&mut self) {
        // There is nobody to report to. The recording then reads as cut short, which is true.
        let _ = self.write_ticks();
    }
}

fn unwritable(name: &str, error: &io::Error) -> Error {
    Diagnostic::new(format!("cannot write {name}: {error}")).into()
}

/// `sim` carried on with the scripts that `scripts` has now.
pub(super) fn reloaded(sim: &Simulation, scripts: &Sources) -> Result<(Simulation, Vec<String>)> {
    let old = sim.scenario();
    let files = old.sources.bundle().files;
    let sources = files.iter().fold(scripts.afresh(), |all, (path, bytes)| all.with(path, bytes));
    let mut scenario = Scenario::from_sources(sources, &old.file)?;
    scenario.duration = old.duration;
    Simulation::resume(&scenario, &sim.save()?)
}

//! Simulates a recording again, checking every tick.

use std::path::{Path, PathBuf};

use super::entries::{Entries, Entry};
use super::index::Keyframe;
use super::mismatch::Mismatch;
use super::recording::Recording;
use super::stored_input::Fidelity;
use crate::source::{Diagnostic, Error, Result, Sources};
use crate::value::Value;
use crate::{Game, Input, Simulation};

/// What [`Playback::step`] found.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[non_exhaustive]
pub enum Step {
    /// It took a step, with the recorded result.
    Matched,
    /// The run is not the recorded one.
    Differs(Mismatch),
    /// There are no more steps.
    Ended,
}

/// A recording being simulated again, with its reloads.
pub struct Playback {
    recording: Recording,
    entries: Entries,
    sim: Simulation,
    fidelity: Fidelity,
    /// A folder whose scripts replace the stored ones.
    edited: Option<PathBuf>,
    /// Those of the last step.
    inputs: Vec<Input>,
}

impl Playback {
    /// At a keyframe or else at the first tick, whatever the rules' version.
    pub(super) fn new(
        recording: &Recording,
        from: Option<Keyframe>,
        fidelity: Fidelity,
        edited: Option<&Path>,
    ) -> Result<Self> {
        let stage = from.map_or(0, |keyframe| keyframe.stage);
        let scenario = recording.load(sources(recording, stage, edited)?)?;
        Ok(Self {
            sim: recording.begin_at(&scenario, from, fidelity)?,
            entries: Entries::new(recording, from),
            recording: recording.clone(),
            fidelity,
            edited: edited.map(Path::to_owned),
            inputs: Vec::new(),
        })
    }

    /// The run so far.
    pub fn simulation(&self) -> &Simulation {
        &self.sim
    }

    /// Takes over the run, to play on from here with other inputs. It has no `game` functions until
    /// [`Simulation::set_game`] gives it some.
    pub fn into_simulation(mut self) -> Simulation {
        self.sim.set_game(Game::new());
        self.sim
    }

    /// Takes the next step and checks it. Memory is checked at keyframes and at the end.
    ///
    /// # Errors
    /// If the file is damaged or a script fails, as one does again at the end of a recording whose
    /// run ended that way.
    pub fn step(&mut self) -> Result<Step> {
        let mismatch = match self.advance()? {
            Some(Entry::Step { checksum, full_checksum, .. }) => match self.check_tick(checksum) {
                None => full_checksum.map_or(Ok(None), |full| self.check_full(full))?,
                mismatch => mismatch,
            },
            Some(Entry::Failure { report, .. }) => {
                Some(Mismatch::of_run(self.sim.tick(), "error", report.into(), Value::Nil))
            }
            Some(Entry::End(full)) => {
                return Ok(self.check_full(full)?.map_or(Step::Ended, Step::Differs));
            }
            Some(Entry::Reload(_)) | None => return Ok(Step::Ended),
        };
        Ok(mismatch.map_or(Step::Matched, Step::Differs))
    }

    /// Carries out the entries up to the next that is not a reload, and returns that one.
    pub(super) fn advance(&mut self) -> Result<Option<Entry>> {
        loop {
            let mut entry = self.entries.next()?;
            match &mut entry {
                Some(Entry::Reload(stage)) => {
                    let scripts = sources(&self.recording, *stage, self.edited.as_deref())?;
                    self.sim.reload(&scripts)?;
                    continue;
                }
                Some(Entry::Step { given, .. } | Entry::Failure { given, .. }) => {
                    self.inputs = given.take_inputs(self.fidelity)?;
                    self.sim.step(&self.inputs)?;
                }
                Some(Entry::End(_)) | None => {}
            }
            return Ok(entry);
        }
    }

    fn check_tick(&self, recorded: u32) -> Option<Mismatch> {
        let (tick, now) = (self.sim.tick(), self.sim.checksum() as u32);
        (recorded != now).then(|| Mismatch::of_checksums(tick, "checksum", recorded, now))
    }

    fn check_full(&self, recorded: u64) -> Result<Option<Mismatch>> {
        let (tick, now) = (self.sim.tick(), self.sim.full_checksum()?);
        Ok((recorded != now).then(|| Mismatch::of_checksums(tick, "full checksum", recorded, now)))
    }

    /// From the first tick to the end or the first difference. `watch` sees every tick on the way.
    pub(crate) fn play_on<E: From<Error>>(
        &mut self,
        mut watch: impl FnMut(&Simulation) -> Result<(), E>,
    ) -> Result<Option<Mismatch>, E> {
        let at_start = self.check_tick(self.recording.header().checksum);
        let mut step = at_start.map_or(Step::Matched, Step::Differs);
        while step != Step::Ended {
            watch(&self.sim)?;
            if let Step::Differs(mismatch) = step {
                return Ok(Some(mismatch));
            }
            step = self.step()?;
        }
        Ok(None)
    }
}

/// For the viewer.
#[cfg(feature = "cli")]
impl Playback {
    /// At the first tick, under today's rules, and with the scripts in `edited` if that is given.
    pub(crate) fn unchecked(recording: &Recording, edited: Option<&Path>) -> Result<Self> {
        Self::new(recording, None, Fidelity::Edited, edited)
    }

    /// Takes a step, and returns false if there is none. Only a run that should be the recorded
    /// one is checked, and a difference is then an error.
    pub(crate) fn step_on(&mut self) -> Result<bool> {
        if self.fidelity == Fidelity::Edited {
            return Ok(matches!(self.advance()?, Some(Entry::Step { .. } | Entry::Failure { .. })));
        }
        match self.step()? {
            Step::Differs(mismatch) => Err(mismatch.into()),
            step => Ok(step == Step::Matched),
        }
    }

    /// What was given to the last step.
    pub(crate) fn inputs(&self) -> &[Input] {
        &self.inputs
    }
}

fn sources(recording: &Recording, stage: usize, edited: Option<&Path>) -> Result<Sources> {
    let stored = Sources::stored(recording.bundle(stage)?);
    Ok(edited.map(|folder| stored.with_scripts_from(folder)).unwrap_or(stored))
}

impl Recording {
    /// The run at its first tick.
    ///
    /// # Errors
    /// If it was made under other rules, or is damaged.
    pub fn play(&self) -> Result<Playback> {
        self.check_rules()?;
        Playback::new(self, None, Fidelity::Exact, None)
    }

    /// The run at `tick`, simulated from the keyframe before it: at most 900 steps.
    ///
    /// # Errors
    /// As for [`Recording::play`], and if it has no such tick or differs on the way there.
    pub fn seek(&self, tick: u32) -> Result<Playback> {
        self.check_rules()?;
        let (first, last) = (self.first_tick(), self.last_tick());
        if !(first..=last).contains(&tick) {
            let problem = format!("the recording has ticks {first} to {last}, and not {tick}");
            return Err(Diagnostic::new(problem).into());
        }
        let mut playback = Playback::new(self, self.keyframe_before(tick), Fidelity::Exact, None)?;
        for _ in playback.sim.tick()..tick {
            if let Step::Differs(mismatch) = playback.step()? {
                return Err(mismatch.into());
            }
        }
        Ok(playback)
    }

    /// Plays it through, and returns the first difference from what was recorded.
    ///
    /// # Errors
    /// As for [`Recording::play`] and [`Playback::step`], and if it is damaged part-way.
    pub fn verify(&self) -> Result<Option<Mismatch>> {
        let mismatch = self.play()?.play_on(|_| Ok::<(), Error>(()))?;
        self.check_undamaged().map(|()| mismatch)
    }
}

//! One test run of a scenario or a recording.

use std::path::Path;

use super::expect::ExpectationChecker;
use super::messages::{MessageLog, UntakenMessage};
use super::resume_check::ResumeCheck;
use super::snapshot_writer::SnapshotWriter;
use super::subjects::Layout;
use super::suite::is_recording;
use crate::replay::Recording;
use crate::scenario::{Origin, Scenario};
use crate::sim::Simulation;
use crate::source::{Diagnostic, Error, Result};
use crate::value::Problem;
use crate::world::input::Input;

/// What a test run found.
#[non_exhaustive]
pub struct Report {
    /// Who changed state when and why, the events, and where everybody ended.
    pub snapshot: String,
    /// Each expectation that failed, and any difference after saving and resuming.
    pub failures: Vec<Diagnostic>,
    /// The messages that nobody took. They fail nothing.
    pub untaken: Vec<UntakenMessage>,
    /// The events that a behaviour awaits under what looks like a misspelt name, each with its
    /// likely fix. They fail nothing either.
    pub misspelt: Vec<String>,
}

/// A scenario, and the recorded inputs to play on it, if any.
pub(crate) struct TestRun {
    scenario: Scenario,
    /// Mistakes in the file, reported together with those that starting it finds.
    mistakes: Vec<Diagnostic>,
    recording: Option<Recording>,
}

impl From<Scenario> for TestRun {
    fn from(scenario: Scenario) -> Self {
        Self { scenario, mistakes: Vec::new(), recording: None }
    }
}

impl TestRun {
    /// A scenario's file or a recording, told apart by the ending.
    pub fn open(path: &Path) -> Result<Self> {
        if !is_recording(path) {
            let (sources, file) = Scenario::locate(path);
            let (scenario, mistakes) = Scenario::read(sources, &file)?;
            return Ok(Self { scenario, mistakes, recording: None });
        }
        let recording = Recording::open(path)?;
        let mut scenario = recording.scenario_in(path.parent().unwrap_or(Path::new("")))?;
        // Expectations describe the scenario as written, not what somebody then did in it.
        scenario.expectations = [].into();
        Ok(Self { scenario, mistakes: Vec::new(), recording: Some(recording) })
    }

    pub fn start(&self) -> Result<Simulation> {
        match &self.recording {
            Some(recording) => recording.begin(&self.scenario),
            None => Simulation::checked(
                self.scenario.clone(),
                crate::Game::new(),
                self.mistakes.clone(),
            ),
        }
    }

    /// Runs it to its end with every check. Also returns the simulation as it ended.
    pub fn report(&self, layout: &Layout) -> Result<(Report, Simulation)> {
        let mut sim = self.start()?;
        let last = last_tick(&self.scenario)?;
        let mut checker = ExpectationChecker::new(&mut sim, last)?;
        let mut snapshot = SnapshotWriter::new(&sim, layout);
        let game = self.recording.as_ref().map(Recording::game).unwrap_or_default();
        let mut resume_check = ResumeCheck::new(sim.tick(), last, game);
        checker.observe(&mut sim)?;
        snapshot.observe(&sim);
        let mut messages = MessageLog::default();
        messages.observe(&sim);
        for inputs in self.steps(last) {
            let inputs = inputs?;
            snapshot.inputs(&sim, &inputs);
            messages.inputs(&sim, &inputs);
            sim.step(&inputs)?;
            messages.observe(&sim);
            checker.observe(&mut sim)?;
            snapshot.observe(&sim);
            resume_check.follow(&sim, &inputs)?;
        }
        let mut failures = checker.finish(&sim)?.failures;
        failures.extend(resume_check.finish(&sim)?);
        failures.extend(snapshot.typos(&sim));
        let (misspelt, untaken) = (messages.misspelt(&sim), messages.finish(&sim));
        Ok((Report { snapshot: snapshot.finish(&sim), failures, untaken, misspelt }, sim))
    }

    /// The inputs of each step, up to the tick `last` or the end of the recording.
    pub fn steps(&self, last: u32) -> Box<dyn Iterator<Item = Result<Vec<Input>>> + '_> {
        match &self.recording {
            Some(recording) => Box::new(recording.inputs()),
            None => Box::new((0..last).map(|_| Ok(Vec::new()))),
        }
    }
}

/// For `npcsim test`'s sweeps and its recordings of failures.
#[cfg(feature = "cli")]
impl TestRun {
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The same test on another version of the project's files.
    pub fn on_files(&self, sources: crate::Sources) -> Result<Self> {
        let mut scenario = match &self.recording {
            Some(recording) => recording.scenario_among(sources)?,
            None => Scenario::from_sources(sources, &self.scenario.file)?,
        };
        scenario.expectations = [].into();
        Ok(Self { recording: self.recording.clone(), ..scenario.into() })
    }

    /// Its scenario under another seed, without any recorded inputs.
    pub fn reseeded(&self, seed: u64) -> Self {
        Self { mistakes: self.mistakes.clone(), ..self.scenario.clone().with_seed(seed).into() }
    }

    /// Runs it for its expectations alone. Returns those that failed, and the simulation as it ended.
    pub fn check_expectations(&self) -> Result<(Vec<Diagnostic>, Simulation)> {
        let mut sim = self.start()?;
        let last = last_tick(&self.scenario)?;
        let mut checker = ExpectationChecker::new(&mut sim, last)?;
        checker.observe(&mut sim)?;
        for inputs in self.steps(last) {
            sim.step(&inputs?)?;
            checker.observe(&mut sim)?;
        }
        Ok((checker.finish(&sim)?.failures, sim))
    }
}

/// The tick at which a scenario ends. Only a host or a person at the keyboard can do without one.
pub(crate) fn last_tick(scenario: &Scenario) -> Result<u32> {
    scenario.ticks().ok_or_else(|| {
        let problem = Problem::new("this scenario has no `duration`, so it would never end")
            .help("add `duration = 10` (in seconds) at the top of the file");
        Error::from(scenario.blame(&Origin::Top, problem))
    })
}

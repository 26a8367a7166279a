//! One test run of a scenario or a recording.

use std::path::Path;

use super::expect::Judge;
use super::story::Story;
use super::twin::Twin;
use super::{Report, is_recording};
use crate::replay::Recording;
use crate::scenario::{Origin, Scenario};
use crate::sim::Simulation;
use crate::source::{Diagnostic, Error, Result};
use crate::value::Problem;
use crate::world::input::Input;

/// A scenario, and the recorded inputs to play on it, if any.
pub(crate) struct Trial {
    pub scenario: Scenario,
    /// Mistakes in the file, reported together with those that starting it finds.
    mistakes: Vec<Diagnostic>,
    recording: Option<Recording>,
}

impl From<Scenario> for Trial {
    fn from(scenario: Scenario) -> Self {
        Self { scenario, mistakes: Vec::new(), recording: None }
    }
}

impl Trial {
    /// A scenario's file or a recording, told apart by the ending.
    pub fn open(path: &Path) -> Result<Self> {
        if !is_recording(path) {
            let (sources, file) = Scenario::locate(path);
            let (scenario, mistakes) = Scenario::read(sources, &file)?;
            return Ok(Self { scenario, mistakes, recording: None });
        }
        let recording = Recording::open(path)?;
        let mut scenario = recording.scenario_in(path.parent().unwrap_or(Path::new("")))?;
        // They describe the scenario as written, not what somebody then did in it.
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

    /// Runs it for its snapshot, with the self-check of saving and resuming.
    pub fn report(&self) -> Result<Report> {
        let mut sim = self.start()?;
        let last = last_tick(&self.scenario)?;
        let mut judge = Judge::new(&mut sim, last)?;
        let (mut story, mut twin) = (Story::new(&sim), Twin::new(sim.tick(), last));
        judge.observe(&mut sim)?;
        story.observe(&sim);
        for inputs in self.steps(last) {
            let inputs = inputs?;
            story.inputs(&sim, &inputs);
            sim.step(&inputs)?;
            judge.observe(&mut sim)?;
            story.observe(&sim);
            twin.follow(&sim, &inputs)?;
        }
        let mut failures = judge.finish(&sim)?.failures;
        failures.extend(twin.finish(&sim)?);
        Ok(Report {
            snapshot: story.finish(&sim),
            failures,
            #[cfg(feature = "cli")]
            outlines: sim.outlines(),
        })
    }

    /// Its scenario under another seed, without any recorded inputs.
    #[cfg(feature = "cli")]
    pub fn reseeded(&self, seed: u64) -> Self {
        Self { mistakes: self.mistakes.clone(), ..self.scenario.clone().with_seed(seed).into() }
    }

    /// Runs it for its expectations alone.
    #[cfg(feature = "cli")]
    pub fn judge(
        &self,
    ) -> Result<(super::Judgement, Vec<crate::behaviour::definition::outline::Outline>)> {
        let mut sim = self.start()?;
        let last = last_tick(&self.scenario)?;
        let mut judge = Judge::new(&mut sim, last)?;
        judge.observe(&mut sim)?;
        for inputs in self.steps(last) {
            sim.step(&inputs?)?;
            judge.observe(&mut sim)?;
        }
        Ok((judge.finish(&sim)?, sim.outlines()))
    }

    /// The inputs of each step.
    pub fn steps(&self, last: u32) -> Box<dyn Iterator<Item = Result<Vec<Input>>> + '_> {
        match &self.recording {
            Some(recording) => Box::new(recording.inputs()),
            None => Box::new((0..last).map(|_| Ok(Vec::new()))),
        }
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

//! A simulation with its expectations, which are rolled back together.

use super::cause::{Cause, Site, without_digits};
use crate::scenario::{Assertion, Scenario, split_id};
use crate::sim::{Checkpoint, Simulation};
use crate::source::{Diagnostic, ErrorKind, Result};
use crate::testing::expect::ExpectationChecker;
use crate::testing::explain;
use crate::testing::test_run::last_tick;
use crate::value::Value;
use crate::world::input::Input;
use crate::world::watchdogs::{FLICKERED, STALLED};
use crate::world::{Event, EventKind};

/// Inputs in order, each with the tick at which its step starts.
pub(super) type Timeline = Vec<(u32, Input)>;

/// Says whether to stop now.
pub(super) type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

/// The events that are findings, unless the scenario has an expectation about them.
const ALARMS: [&str; 3] = [FLICKERED, STALLED, "script_error"];

pub(super) struct Saved {
    sim: Checkpoint,
    checker: ExpectationChecker,
}

impl Saved {
    pub fn tick(&self) -> u32 {
        self.sim.tick()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Taken,
    /// An input was impossible, so a scenario with it would not run.
    Refused,
    /// An error has stopped the run.
    Stopped,
}

pub(super) struct Run {
    scenario: Scenario,
    sim: Simulation,
    checker: ExpectationChecker,
    start: Saved,
    alarms: Vec<&'static str>,
    error: Option<(Cause, Diagnostic)>,
    last: u32,
}

impl Run {
    pub fn new(scenario: &Scenario) -> Result<Self> {
        let (mut sim, last) = (Simulation::new(scenario)?, last_tick(scenario)?);
        let mut checker = ExpectationChecker::new(&mut sim, last)?;
        checker.observe(&mut sim)?;
        let start = Saved { sim: sim.checkpoint()?, checker: checker.clone() };
        let is_expected = |alarm: &str| {
            let mut all = scenario.expectations.iter().map(|(it, _)| &it.assertion);
            all.any(|it| matches!(it, Assertion::Event { name, .. } if name == alarm))
        };
        let alarms = ALARMS.into_iter().filter(|alarm| !is_expected(alarm)).collect();
        Ok(Self { scenario: scenario.clone(), sim, checker, start, alarms, error: None, last })
    }

    pub fn sim(&self) -> &Simulation {
        &self.sim
    }

    pub fn tick(&self) -> u32 {
        self.sim.tick()
    }

    /// The tick at which the scenario ends.
    pub fn last(&self) -> u32 {
        self.last
    }

    /// `None` while a `memory` holds something that cannot be saved.
    pub fn save(&self) -> Option<Saved> {
        Some(Saved { sim: self.sim.checkpoint().ok()?, checker: self.checker.clone() })
    }

    /// Goes to what was saved, or with `None`, to the start. It goes to the start too, in a new
    /// simulation, if Lua has run out of memory or time: check the tick.
    pub fn restore(&mut self, saved: Option<&Saved>) -> Result<()> {
        let saved = saved.unwrap_or(&self.start);
        if self.sim.restore(&saved.sim).is_ok() {
            self.checker.clone_from(&saved.checker);
            self.error = None;
        } else {
            *self = Self::new(&self.scenario)?;
        }
        Ok(())
    }

    pub fn step(&mut self, inputs: &[Input]) -> Step {
        let is_refusal = |event: &Event| matches!(event.kind(), EventKind::Refused { .. });
        let (outcome, in_expectation) = match self.sim.step(inputs) {
            Err(error) if error.kind() == ErrorKind::Refused => return Step::Refused,
            Ok(()) if !inputs.is_empty() && self.sim.events().iter().any(is_refusal) => {
                return Step::Refused;
            }
            Ok(()) => (self.checker.observe(&mut self.sim), true),
            failed => (failed, false),
        };
        let Err(error) = outcome else { return Step::Taken };
        let failure = error.diagnostics()[0].clone();
        self.error = Some((Cause::Error { site: Site::of(&failure), in_expectation }, failure));
        Step::Stopped
    }

    /// Takes a step with those of some inputs that are due.
    pub fn follow(&mut self, timeline: &[(u32, Input)]) -> Step {
        let now = self.tick();
        let later = &timeline[timeline.partition_point(|(tick, _)| *tick < now)..];
        let due = later.iter().take_while(|(tick, _)| *tick == now);
        self.step(&due.map(|(_, input)| input.clone()).collect::<Vec<_>>())
    }

    /// What is wrong on this tick.
    pub fn causes(&self) -> impl Iterator<Item = Cause> {
        let error = self.error.iter().map(|(cause, _)| cause.clone());
        let events = self.sim.events().iter().filter_map(|event| self.cause_of(event));
        error.chain(events).chain(self.checker.broken().map(Cause::Expectation))
    }

    fn cause_of(&self, event: &Event) -> Option<Cause> {
        (!event.from_script && self.alarms.contains(&event.name.as_str())).then(|| {
            let group = split_id(&event.who).map_or(event.who.as_str(), |(group, _)| group);
            let message = event.data.get("message").and_then(Value::as_str).unwrap_or_default();
            let words = without_digits(message);
            Cause::Event { name: event.name.clone(), group: group.into(), words }
        })
    }

    /// The report of one of this tick's [causes](Self::causes).
    pub fn failure(&self, cause: &Cause) -> Option<Diagnostic> {
        match cause {
            Cause::Error { .. } => self.error.as_ref().map(|(_, failure)| failure.clone()),
            Cause::Expectation(index) => self.checker.failure(&self.sim, *index),
            Cause::Event { .. } => {
                let mut events = self.sim.events().iter();
                let event = events.find(|event| self.cause_of(event).as_ref() == Some(cause))?;
                let message = match event.kind() {
                    EventKind::ScriptError { message, .. } => message.to_owned(),
                    _ => format!("`{}` {}", event.who, event.name),
                };
                Some(Diagnostic::new(message).note(explain::occurrence(&self.sim, event)))
            }
        }
    }
}

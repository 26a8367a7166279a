//! Checks a scenario's expectations as it runs, in constant memory.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use super::explain::{self, expression_error, is_about_nil};
use super::text;
use super::typos::{self, KnownNames};
use crate::scenario::{Assertion, Expectation, Origin, Scenario, When, split_id};
use crate::sim::{Expression, Simulation};
use crate::source::{Diagnostic, Error, Result};
use crate::value::{Name, Problem, Table, Value};

/// How many of the events that it counted a failure lists, besides the first too many.
const OCCURRENCES_LISTED: u64 = 4;

/// How a run's expectations came out.
#[derive(Clone, Debug, Default)]
pub(crate) struct ExpectationResults {
    pub met: usize,
    /// Those about a part of the scenario that the run did not cover.
    pub undecided: usize,
    pub failures: Vec<Diagnostic>,
}

/// A clone goes with a checkpoint of its simulation.
#[derive(Clone)]
pub(crate) struct ExpectationChecker {
    scenario: Scenario,
    /// The first tick whose events are all seen, and the last that expectations are about.
    span: RangeInclusive<u32>,
    /// One for each of the scenario's expectations.
    states: Vec<ExpectationState>,
    /// The expectations that count each event, by its name and their `who`. An event that a script
    /// emits counts the same as the runtime's of that name.
    counters: BTreeMap<Name, BTreeMap<Option<Name>, Vec<usize>>>,
    /// Each `who` that has not been in the world yet.
    unseen: BTreeSet<Name>,
}

#[derive(Clone, Default)]
struct ExpectationState {
    expression: Option<Expression>,
    /// Set as soon as the rest of the run cannot change it.
    result: Option<Result<(), Diagnostic>>,
    /// Events counted, or ticks on which the expression gave an answer.
    count: u64,
    first_and_last: Option<(u32, u32)>,
    /// The first few events counted, in words.
    occurrences: Vec<String>,
    /// What an `eventually` has to say, as things stood at the end of its window.
    unmet: Option<Diagnostic>,
    /// The last error of an `eventually` that asks about something not there yet.
    pending_error: Option<Problem>,
}

impl ExpectationChecker {
    /// Compiles the expectations. `last` is the tick at which the scenario is meant to end.
    pub fn new(sim: &mut Simulation, last: u32) -> Result<Self> {
        let scenario = sim.scenario().clone();
        // A resumed run has lost the events of the tick that it was saved on.
        let span = if sim.tick() == 0 { 0 } else { sim.tick() + 1 }..=last;
        let mut checker = Self {
            scenario: scenario.clone(),
            span,
            states: Vec::new(),
            counters: BTreeMap::new(),
            unseen: BTreeSet::new(),
        };
        let mut errors = Vec::new();
        for (index, (expectation, origin)) in scenario.expectations.iter().enumerate() {
            let mut state = ExpectationState::default();
            match &expectation.assertion {
                Assertion::That { lua, .. } => match sim.compile(lua) {
                    Ok(expression) => state.expression = Some(expression),
                    Err(problem) => {
                        errors.push(scenario.blame(origin, typos::syntax(lua, problem)))
                    }
                },
                Assertion::Event { name, who, .. } => {
                    let by_who = checker.counters.entry(name.clone()).or_default();
                    by_who.entry(who.clone()).or_default().push(index);
                    checker.unseen.extend(who.clone());
                }
            }
            checker.states.push(state);
        }
        let bodies = scenario.bodies.iter().filter_map(|(spec, _)| spec.id.as_deref());
        let flocks = scenario.flocks.iter().map(|(flock, _)| flock.id.as_str());
        for id in bodies.chain(flocks).chain(["world"]) {
            checker.unseen.remove(id);
        }
        Error::check(errors).map(|()| checker)
    }

    /// Call at the start and after each step. An expression's error is the run's error.
    pub fn observe(&mut self, sim: &mut Simulation) -> Result<()> {
        self.count_events(sim);
        for ((expectation, origin), state) in
            self.scenario.expectations.iter().zip(&mut self.states)
        {
            let Assertion::That { lua, when } = &expectation.assertion else { continue };
            let window = window(expectation, &self.span);
            let is_due = *when != When::End || sim.tick() == *window.end();
            if state.result.is_none() && window.contains(&sim.tick()) && is_due {
                state.evaluate(sim, lua, *when, origin)?;
            }
            if state.result.is_none() && *when == When::Eventually && sim.tick() == *window.end() {
                let during = during(expectation, &self.scenario);
                let what = format!("this should hold at some time{during}, but never does");
                state.unmet = Some(explain::failure(sim, lua, origin, &what));
            }
        }
        Ok(())
    }

    fn count_events(&mut self, sim: &Simulation) {
        if self.counters.is_empty() {
            return;
        }
        let tick = sim.tick();
        self.unseen.retain(|who| sim.body(who).is_none());
        for event in sim.reported_events() {
            // `rat` stands for `rat_1`, `rat_2` and so on as well.
            let names = [Some(event.who.as_str()), split_id(&event.who).map(|(group, _)| group)];
            for who in names.into_iter().flatten() {
                self.unseen.remove(who);
            }
            let Some(by_who) = self.counters.get(&event.name) else { continue };
            let keys = names.into_iter().flatten().map(|who| Some(who.into())).chain([None]);
            for &index in keys.filter_map(|who| by_who.get(&who)).flatten() {
                let (expectation, _) = &self.scenario.expectations[index];
                if let Assertion::Event { data, count, .. } = &expectation.assertion
                    && window(expectation, &self.span).contains(&tick)
                    && has_values(&event.data, data)
                {
                    let state = &mut self.states[index];
                    state.count += 1;
                    state.first_and_last.get_or_insert((tick, tick)).1 = tick;
                    if state.count <= OCCURRENCES_LISTED || state.count - 1 == *count.end() {
                        state.occurrences.push(explain::occurrence(sim, event));
                    }
                }
            }
        }
    }

    /// The expectations that have failed whatever happens next, by their index.
    pub fn broken(&self) -> impl Iterator<Item = usize> {
        let is_broken = |index: &usize| match &self.scenario.expectations[*index].0.assertion {
            Assertion::That { .. } => matches!(self.states[*index].result, Some(Err(_))),
            Assertion::Event { count, .. } => self.states[*index].count > *count.end(),
        };
        (0..self.states.len()).filter(is_broken)
    }

    /// The report of one that is [broken](Self::broken).
    pub fn failure(&self, sim: &Simulation, index: usize) -> Option<Diagnostic> {
        let (expectation, origin) = &self.scenario.expectations[index];
        self.states[index].clone().conclude(sim, expectation, origin, false).ok()??.err()
    }

    pub fn finish(self, sim: &Simulation) -> Result<ExpectationResults> {
        let mut results = ExpectationResults::default();
        let known_names = KnownNames::new(sim);
        for ((expectation, origin), state) in self.scenario.expectations.iter().zip(self.states) {
            let window = window(expectation, &self.span);
            let covered = self.span.start() <= window.start()
                && !window.is_empty()
                && sim.tick() >= *window.end();
            let typo = match &expectation.assertion {
                _ if state.first_and_last.is_some() => None,
                Assertion::Event { who: Some(who), .. } if covered && self.unseen.contains(who) => {
                    let ids = sim.bodies().map(|body| body.id);
                    Some(Problem::unknown_of_many("body", who, ids).under("who"))
                }
                assertion => known_names.typo(assertion),
            };
            match (state.conclude(sim, expectation, origin, covered)?, typo) {
                (None, _) => results.undecided += 1,
                (Some(_), Some(typo)) => results.failures.push(self.scenario.blame(origin, typo)),
                (Some(Ok(())), None) => results.met += 1,
                (Some(Err(failure)), None) => results.failures.push(failure),
            }
        }
        Ok(results)
    }
}

impl ExpectationState {
    fn evaluate(
        &mut self,
        sim: &mut Simulation,
        lua: &str,
        when: When,
        origin: &Origin,
    ) -> Result<()> {
        let Some(expression) = &self.expression else { return Ok(()) };
        let holds = match sim.holds(expression) {
            Ok(holds) => holds,
            Err(problem) if when == When::Eventually && is_about_nil(&problem) => {
                self.pending_error = Some(problem);
                return Ok(());
            }
            Err(problem) => return Err(expression_error(sim, lua, origin, problem)),
        };
        self.count += 1;
        let mut failure = |what: &str| {
            let message = format!("{what} at {}", text::moment(sim.tick(), sim.scenario()));
            Some(Err(explain::failure(sim, lua, origin, &message)))
        };
        self.result = match (when, holds) {
            (When::End | When::Eventually, true) => Some(Ok(())),
            (When::End, false) => failure("this should hold at the end, but does not"),
            (When::Always, false) => failure("this should always hold, but does not"),
            (When::Never, true) => failure("this should never hold, but does"),
            (When::Eventually | When::Never, false) | (When::Always, true) => None,
        };
        Ok(())
    }

    /// `None` if the run did not cover enough of the expectation's time to tell.
    fn conclude(
        self,
        sim: &Simulation,
        expectation: &Expectation,
        origin: &Origin,
        covered: bool,
    ) -> Result<Option<Result<(), Diagnostic>>> {
        let scenario = sim.scenario();
        let during = during(expectation, scenario);
        let result = match &expectation.assertion {
            _ if self.result.is_some() => return Ok(self.result),
            Assertion::That { .. } if !covered => return Ok(None),
            Assertion::That { lua, when: When::Eventually } => {
                if let Some(problem) = self.pending_error.filter(|_| self.count == 0) {
                    return Err(expression_error(sim, lua, origin, problem));
                }
                return Ok(self.unmet.map(Err));
            }
            Assertion::That { .. } => Ok(()),
            Assertion::Event { name, who, data, count } => {
                let settled = self.count > *count.end()
                    || (self.count >= *count.start() && *count.end() == u64::MAX);
                if !covered && !settled {
                    return Ok(None);
                }
                if count.contains(&self.count) {
                    return Ok(Some(Ok(())));
                }
                let from = who.as_ref().map_or(String::new(), |who| format!(" from `{who}`"));
                let with = text::items(&data.clone().into());
                let with = if with.is_empty() { with } else { format!(" with {with}") };
                let message = format!(
                    "expectation failed: `{name}`{from}{with} should happen {}{during}, but {}",
                    wanted(count),
                    self.what_happened(scenario),
                );
                let mut failure = scenario.blame(origin, Problem::new(message).under("event"));
                failure.notes.extend(self.occurrences);
                Err(failure)
            }
        };
        Ok(Some(result))
    }

    fn what_happened(&self, scenario: &Scenario) -> String {
        let Some((first, last)) = self.first_and_last else { return "never does".into() };
        let first = text::moment(first, scenario);
        match self.count {
            1 => format!("happens once, at {first}"),
            n => format!("happens {n} times, from {first} to {}", text::moment(last, scenario)),
        }
    }
}

/// " between 3.00 s and 6.00 s", or nothing for the whole run.
fn during(expectation: &Expectation, scenario: &Scenario) -> String {
    expectation.between.as_ref().map_or(String::new(), |ticks| {
        let [from, to] = [ticks.start(), ticks.end()].map(|t| text::seconds(*t, scenario));
        format!(" between {from} s and {to} s")
    })
}

fn wanted(count: &RangeInclusive<u64>) -> String {
    let times = |n| if n == 1 { "once".to_owned() } else { format!("{n} times") };
    match (*count.start(), *count.end()) {
        (least, most) if least == most => times(least),
        (least, u64::MAX) => format!("at least {}", times(least)),
        (0, most) => format!("at most {}", times(most)),
        (least, most) => format!("{least} to {most} times"),
    }
}

/// The ticks that an expectation is about.
fn window(expectation: &Expectation, span: &RangeInclusive<u32>) -> RangeInclusive<u32> {
    let between = expectation.between.clone().unwrap_or(0..=u32::MAX);
    *between.start()..=*between.end().min(span.end())
}

fn has_values(data: &Value, wanted: &Table) -> bool {
    wanted.iter().all(|(key, value)| data.get(key).is_some_and(|found| is_equivalent(found, value)))
}

/// Equal as a scenario's author sees it: 2 is 2.0, and a body is its id.
fn is_equivalent(found: &Value, wanted: &Value) -> bool {
    match (found.as_list(), wanted) {
        (Some(found), Value::List(wanted)) => {
            found.len() == wanted.len()
                && found.iter().zip(wanted).all(|(a, b)| is_equivalent(a, b))
        }
        (_, Value::Table(wanted)) => has_values(found, wanted),
        (_, Value::Text(text)) => found.as_str() == Some(text),
        (_, Value::Int(_) | Value::Float(_)) => found.as_f64() == wanted.as_f64(),
        _ => found == wanted,
    }
}

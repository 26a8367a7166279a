//! One episode: a few random actions from one moment, and what was new in them.
//!
//! Its outcome depends only on its task and on the archive, whichever thread plays it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::actions::{Action, Actions};
use super::archive::{Archive, Feature, Node};
use super::cause::Cause;
use super::chance::Chance;
use super::checkpoints::Checkpoints;
use super::facts::{Fact, Observer};
use super::run::{Run, Step, Stop, Timeline};
use crate::motion::Status;
use crate::world::input::Input;

/// How often a second the facts are taken. A switch or a script's event brings that forward, but
/// to no more than the second rate.
const SAMPLE_RATE: u32 = 4;
const FASTEST_SAMPLE_RATE: u32 = 20;

/// An episode ends after so many actions in a row that showed no progress, or so many in all.
const PATIENCE: u32 = 2;
const MOST_ACTIONS: u32 = 12;

/// The most facts of one moment that are paired: those of the facets with the fewest values.
const MOST_PAIRED: usize = 32;

/// The most moments that one episode offers to the archive.
const MOST_MOMENTS: u64 = 256;

pub(super) struct Task {
    /// From 1. It seeds the episode's choices and numbers its nodes.
    pub number: u64,
    pub from: Arc<Node>,
    /// How many episodes began there before it.
    pub turn: u32,
    pub most_ticks: u64,
    /// Whether it only waits for the scenario's end.
    pub is_idle: bool,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub number: u64,
    pub ticks: u64,
    /// Each with the features that were new then.
    pub moments: Vec<(Arc<Node>, Vec<Feature>)>,
    pub met: Vec<Feature>,
    /// Each with the ticks that the episode had taken by then, and every input since the start.
    pub failures: Vec<(Cause, u64, Timeline)>,
}

/// What every episode of a hunt reads.
pub(super) struct Setting<'a> {
    pub seed: u64,
    pub actions: Actions,
    pub observer: Observer,
    pub stop: Stop<'a>,
}

impl Setting<'_> {
    /// Adds those that hold now, and sorts them all.
    pub fn add_facts(&self, run: &Run, facts: &mut Vec<Fact>) {
        self.observer.facts(run.sim(), self.actions.players(), facts);
        facts.sort_unstable();
        facts.dedup();
    }
}

pub(super) struct Episode<'a> {
    setting: &'a Setting<'a>,
    archive: &'a Archive,
    task: &'a Task,
    run: &'a mut Run,
    checkpoints: &'a mut Checkpoints,
    inputs: Timeline,
    /// Of the last sample, sorted, and its tick.
    facts: (Vec<Fact>, u32),
    /// Since the last sample.
    events: Vec<Fact>,
    is_eventful: bool,
    met: FxHashSet<u64>,
    /// Whether this action has shown progress.
    made_progress: bool,
    outcome: Outcome,
}

impl<'a> Episode<'a> {
    /// `run` must be at the task's moment.
    pub fn play(
        (setting, archive, task): (&'a Setting<'a>, &'a Archive, &'a Task),
        run: &'a mut Run,
        checkpoints: &'a mut Checkpoints,
    ) -> Outcome {
        let mut facts = Vec::new();
        setting.add_facts(run, &mut facts);
        let met: Vec<Feature> = facts.iter().copied().map(Feature::single).collect();
        let mut episode = Self {
            inputs: Vec::new(),
            facts: (facts, run.tick()),
            events: Vec::new(),
            is_eventful: false,
            met: met.iter().map(|feature| feature.key).collect(),
            made_progress: false,
            outcome: Outcome { number: task.number, met, ..Outcome::default() },
            setting,
            archive,
            task,
            run,
            checkpoints,
        };
        episode.note_failures();
        episode.act();
        episode.outcome
    }

    /// `None`, here and below, means that the episode cannot go on.
    fn act(&mut self) -> Option<()> {
        if self.task.is_idle {
            return self.perform(Action { input: None, then: None, walk: None, pause: u32::MAX });
        }
        let (mut chance, mut fruitless) = (Chance::new(self.setting.seed, self.task.number), 0);
        let mut opening =
            self.setting.actions.opening(self.task.from.id, self.task.turn, &mut chance);
        for _ in 0..MOST_ACTIONS {
            let last = self.inputs.last().map(|(_, input)| input).or(self.task.from.last_input());
            let random = || self.setting.actions.choose(self.run.sim(), last, &mut chance);
            self.perform(opening.take().unwrap_or_else(random))?;
            fruitless = if std::mem::take(&mut self.made_progress) { 0 } else { fruitless + 1 };
            if fruitless == PATIENCE {
                break;
            }
        }
        Some(())
    }

    fn perform(&mut self, Action { input, then, walk, pause }: Action) -> Option<()> {
        self.step(input)?;
        then.into_iter().try_for_each(|input| self.step(Some(input)))?;
        if let Some((who, most)) = walk {
            for _ in 0..most {
                use Status::{Arrived, Blocked, Standing, Unreachable};
                let status = self.run.sim().body(&who).map_or(Standing, |body| body.status);
                if matches!(status, Arrived | Blocked | Standing | Unreachable) {
                    break;
                }
                self.step(None)?;
            }
        }
        (1..pause).try_for_each(|_| self.step(None))?;
        self.sample();
        Some(())
    }

    fn step(&mut self, input: Option<Input>) -> Option<()> {
        let tick = self.run.tick();
        if tick >= self.run.last()
            || self.outcome.ticks >= self.task.most_ticks
            || (self.setting.stop)()
        {
            return None;
        }
        let step = self.run.step(input.as_slice());
        self.outcome.ticks += 1;
        if step == Step::Refused {
            return None;
        }
        self.inputs.extend(input.map(|input| (tick, input)));
        self.note_failures();
        if step == Step::Stopped {
            return None;
        }
        let sim = self.run.sim();
        for event in sim.reported_events() {
            self.events.push(Observer::event(sim, event));
            self.is_eventful |= event.from_script || event.name == "state";
        }
        let rate = if self.is_eventful { FASTEST_SAMPLE_RATE } else { SAMPLE_RATE };
        if sim.tick() - self.facts.1 >= sim.scenario().tick_rate / rate {
            self.sample();
        }
        Some(())
    }

    fn note_failures(&mut self) {
        for cause in self.run.causes() {
            if !self.outcome.failures.iter().any(|(known, ..)| *known == cause) {
                let timeline = [self.task.from.timeline(), self.inputs.clone()].concat();
                self.outcome.failures.push((cause, self.outcome.ticks, timeline));
            }
        }
    }

    fn sample(&mut self) {
        let tick = self.run.tick();
        if tick == self.facts.1 || tick == self.run.last() {
            return;
        }
        let mut facts = std::mem::take(&mut self.events);
        self.setting.add_facts(self.run, &mut facts);
        let mut wanted = self.fresh_features(&facts);
        (self.facts, self.is_eventful) = ((facts, tick), false);
        wanted.retain(|feature| self.met.insert(feature.key));
        self.outcome.met.extend(&wanted);
        wanted.retain(|feature| self.archive.wants(*feature, tick));
        self.made_progress |= wanted.iter().any(|it| self.archive.is_progress(*it));

        let count = self.outcome.moments.len() as u64;
        let is_kept = !wanted.is_empty() && count < MOST_MOMENTS;
        if let Some(saved) = is_kept.then(|| self.run.save()).flatten() {
            let (id, parent) = (self.task.number * MOST_MOMENTS + count, self.task.from.clone());
            self.checkpoints.insert(id, saved, self.run);
            let inputs = self.inputs.clone();
            let node = Node { id, tick, parent: Some(parent), inputs, ..Node::default() };
            self.outcome.moments.push((Arc::new(node), wanted));
        }
    }

    /// The facts that did not hold at the last sample, and the pairs that have such a fact.
    fn fresh_features(&self, facts: &[Fact]) -> Vec<Feature> {
        let (mut features, mut paired) = (Vec::new(), Vec::new());
        for &fact in facts {
            let is_fresh = self.facts.0.binary_search(&fact).is_err();
            features.extend(is_fresh.then(|| Feature::single(fact)));
            let variety = self.archive.variety(fact.facet).or(is_fresh.then_some(1));
            paired.extend(variety.map(|variety| (variety, fact, is_fresh)));
        }
        paired.sort_unstable();
        paired.truncate(MOST_PAIRED);
        for (index, &(_, fact, _)) in paired.iter().enumerate().filter(|(_, it)| it.2) {
            let others = paired.iter().enumerate().filter(|(at, it)| *at < index || !it.2);
            features.extend(others.map(|(_, &(_, other, _))| Feature::pair(fact, other)));
        }
        features
    }
}

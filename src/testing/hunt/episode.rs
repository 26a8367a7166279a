//! One episode: a few actions from one moment, and what was new in them.
//!
//! Its outcome depends only on its task and on the archive, whichever thread plays it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::actions::{Action, Actions};
use super::agenda::Agenda;
use super::archive::{Archive, Feature, Node};
use super::cause::Cause;
use super::chance::Chance;
use super::checkpoints::Checkpoints;
use super::facts::{Fact, Observer, Rank};
use super::run::{Run, Step, Stop, Timeline};
use super::scout::{Errand, Previews, Scout, quick_preview};
use crate::math::Vec2;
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

/// In seconds: how often a chase takes aim again, and the longest that it lasts.
const AIM_EVERY: f64 = 0.5;
const LONGEST_CHASE: f64 = 12.0;

/// In seconds: an errand ends once the numbers that it moves have been still for so long, or have
/// been changing for so long.
const STILL_FOR: f64 = 0.5;
const LONGEST_FILL: f64 = 20.0;

/// What an episode does.
pub(super) enum Plan {
    /// It waits for the scenario's end.
    Idle,
    Random,
    Given(Action),
    /// The item of the moment's [`Agenda`] that has this number.
    Item(usize),
    /// It makes the next previews, and runs the errand if one shows something new.
    Scout(Scout),
    Errand(Errand),
}

/// A lasting fact that was new, or came sooner than it had.
pub(super) struct Advance {
    pub fact: Fact,
    pub node: Arc<Node>,
    /// What was being done then.
    pub action: Action,
    /// Where the first player was when that began.
    pub began_at: Option<Vec2>,
}

pub(super) struct Task {
    /// From 1. It seeds the episode's choices and numbers its nodes.
    pub number: u64,
    pub from: Arc<Node>,
    pub plan: Plan,
    pub most_ticks: u64,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub number: u64,
    pub ticks: u64,
    /// Each with the features that were new then.
    pub moments: Vec<(Arc<Node>, Vec<Feature>)>,
    pub met: Vec<Feature>,
    pub advances: Vec<Advance>,
    /// What a preview promised, if the walk brought none of it.
    pub letdowns: Vec<Fact>,
    /// The plan's, as it is now.
    pub scout: Option<Scout>,
    /// Each with the ticks that the episode had taken by then, and every input since the start.
    pub failures: Vec<(Cause, u64, Timeline)>,
}

/// What every episode of a hunt reads.
pub(super) struct Setting<'a> {
    pub seed: u64,
    pub actions: Actions,
    pub agenda: Agenda,
    pub observer: Observer,
    pub stop: Stop<'a>,
}

impl Setting<'_> {
    /// Adds those that hold now, and sorts them all.
    pub fn add_facts(&self, run: &Run, facts: &mut Vec<Fact>) {
        self.observer.facts(run.sim(), self.actions.players(), facts);
        self.observer.whereabouts(run.sim(), self.actions.players(), facts);
        facts.iter_mut().for_each(Fact::blur);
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
    action: Action,
    began_at: Option<Vec2>,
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
            action: setting.actions.of([], 0.0),
            began_at: None,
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
        let Setting { actions, agenda, .. } = self.setting;
        match &self.task.plan {
            Plan::Idle => self.perform(actions.of([], f64::INFINITY)),
            Plan::Random => self.act_at_random(),
            Plan::Given(action) => self.perform(action.clone()),
            Plan::Item(number) => self.perform(agenda.item(*number, self.run.sim(), actions)?),
            Plan::Scout(scout) => self.scout(scout.clone()),
            Plan::Errand(errand) => self.run_errand(errand),
        }
    }

    fn act_at_random(&mut self) -> Option<()> {
        let (mut chance, mut fruitless) = (Chance::new(self.setting.seed, self.task.number), 0);
        for _ in 0..MOST_ACTIONS {
            let last = self.inputs.last().map(|(_, input)| input).or(self.task.from.last_input());
            self.perform(self.setting.actions.choose(self.run.sim(), last, &mut chance))?;
            fruitless = if std::mem::take(&mut self.made_progress) { 0 } else { fruitless + 1 };
            if fruitless == PATIENCE {
                break;
            }
        }
        Some(())
    }

    fn scout(&mut self, scout: Scout) -> Option<()> {
        let Setting { actions, agenda, observer, stop, .. } = self.setting;
        let scout = self.outcome.scout.insert(scout);
        let mut previews = Previews {
            from: self.run.save()?,
            quick: quick_preview(self.run.sim().scenario()),
            run: self.run,
            archive: self.archive,
            stop: *stop,
            ticks: 0,
            most_ticks: self.task.most_ticks,
            control: None,
            actions,
            observer,
        };
        let errand = scout.search(agenda, &mut previews);
        self.outcome.ticks += previews.ticks;
        let errand = errand?;
        self.run_errand(&errand)?;
        if self.action.walkers(self.run.sim()).any(|body| body.status == Status::Unreachable) {
            self.outcome.scout.as_mut()?.excuse(&errand);
        } else if !errand.promise.iter().any(|it| self.met.contains(&Feature::single(*it).key)) {
            self.outcome.letdowns = errand.promise;
        }
        Some(())
    }

    fn run_errand(&mut self, errand: &Errand) -> Option<()> {
        let actions = &self.setting.actions;
        for _ in 0..(LONGEST_CHASE / AIM_EVERY) as u32 {
            let mut action = errand.aim.action(self.run.sim(), actions)?;
            let is_chase = errand.aim.is_chase(self.run.sim());
            action.pause = if is_chase { 0 } else { errand.delay };
            action.walk = if is_chase { actions.ticks(AIM_EVERY) } else { action.walk };
            self.perform_until(action, &errand.promise)?;
            if !is_chase || self.shows(&errand.promise) {
                break;
            }
        }
        let levels = |facts: &[Fact]| -> Vec<Fact> {
            facts.iter().copied().filter(|fact| errand.measures.contains(&fact.facet)).collect()
        };
        let mut before = Vec::new();
        for _ in 0..(LONGEST_FILL / STILL_FOR) as u32 {
            let now = levels(&self.facts.0);
            if now == before {
                break;
            }
            before = now;
            (0..actions.ticks(STILL_FOR)).try_for_each(|_| self.step(None))?;
        }
        Some(())
    }

    /// Whether any of these facts held at the last sample, and that was in this episode.
    fn shows(&self, promise: &[Fact]) -> bool {
        self.facts.1 > self.task.from.tick
            && promise.iter().any(|fact| self.facts.0.binary_search(fact).is_ok())
    }

    fn perform(&mut self, action: Action) -> Option<()> {
        self.perform_until(action, &[])
    }

    fn perform_until(&mut self, action: Action, promise: &[Fact]) -> Option<()> {
        self.action = action.clone();
        self.began_at = self.setting.actions.present(self.run.sim()).next().map(|it| it.position);
        action.inputs.iter().try_for_each(|input| self.step(Some(input.clone())))?;
        for _ in 0..action.walk {
            if !action.is_walking(self.run.sim()) || self.shows(promise) {
                break;
            }
            self.step(None)?;
        }
        for _ in 0..action.pause {
            if self.shows(promise) {
                break;
            }
            self.step(None)?;
        }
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
        self.events.extend(sim.reported_events().map(|event| Observer::event(sim, event)));
        self.is_eventful |= Observer::is_eventful(sim);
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
            let node = Arc::new(Node { id, tick, parent: Some(parent), inputs });
            let is_wanted = |fact: &Fact| {
                let key = Feature::single(*fact).key;
                wanted.iter().any(|it| it.key == key)
            };
            let lasting = self.facts.0.iter().filter(|fact| fact.rank < Rank::Passing);
            let (action, began_at) = (&self.action, self.began_at);
            let advance =
                |fact| Advance { fact, node: node.clone(), action: action.clone(), began_at };
            self.outcome.advances.extend(lasting.copied().filter(is_wanted).map(advance));
            self.outcome.moments.push((node, wanted));
        }
    }

    /// The facts that did not hold at the last sample, and the pairs that have such a fact.
    fn fresh_features(&self, facts: &[Fact]) -> Vec<Feature> {
        let (mut features, mut paired) = (Vec::new(), Vec::new());
        for &fact in facts {
            let is_fresh = self.facts.0.binary_search(&fact).is_err();
            features.extend(is_fresh.then(|| Feature::single(fact)));
            let variety = self.archive.variety(fact.facet).or(is_fresh.then_some(1));
            let variety = variety.filter(|_| !matches!(fact.rank, Rank::Measure | Rank::Variant));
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

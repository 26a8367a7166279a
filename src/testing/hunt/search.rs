//! [`Hunt`]: its settings, and the loop of rounds.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::actions::{self, Actions};
use super::agenda::Agenda;
use super::archive::Archive;
use super::cause::Cause;
use super::chance::Chance;
use super::episode::{Outcome, Plan, Setting, Task};
use super::facts::Observer;
use super::finding::{Finding, HuntReport};
use super::leads::Leads;
use super::run::{Run, Step, Stop, Timeline};
use super::shrink::shrink;
use super::target::Target;
use super::workers::Workers;
use crate::replay::Recording;
use crate::scenario::Scenario;
use crate::source::{Diagnostic, Result};

/// The budget of a hunt that is given none.
const DEFAULT_TICKS: u64 = 1_000_000;
const DEFAULT_FINDINGS: usize = 20;

/// A round has one episode for each so many ticks simulated so far, within these limits. Small
/// rounds follow up what is new sooner, and large ones keep more threads busy.
const TICKS_PER_EPISODE: u64 = 16_000;
const SMALLEST_ROUND: u64 = 1;
const LARGEST_ROUND: u64 = 128;

/// The archive's share of the episodes grows towards this, and is at half of it after so many
/// seconds of play. The leads get the rest.
const ARCHIVE_SHARE: f64 = 0.5;
const ARCHIVE_HALF_WAY: f64 = 1000.0;

/// A search for inputs that lead to a script's error or a watchdog's event, or that break an
/// `always`, a `never` or an upper count.
///
/// ```no_run
/// # fn main() -> npcsim::Result<()> {
/// let scenario = npcsim::Scenario::load("scenarios/office.toml")?;
/// for finding in npcsim::testing::Hunt::new(&scenario).ticks(200_000).run()?.findings {
///     println!("{}\n{}", finding.failure().message, finding.to_toml("")?);
/// }
/// # Ok(()) }
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Hunt {
    target: Arc<Target>,
    /// Inputs to shrink, in place of a search.
    recorded: Option<Timeline>,
    ticks: Option<u64>,
    time: Option<Duration>,
    seed: u64,
    threads: Option<usize>,
    findings: usize,
}

impl Hunt {
    /// A search of a million ticks, on every core.
    pub fn new(scenario: &Scenario) -> Self {
        Self::of(Target::for_search(scenario), None)
    }

    /// Searches nothing, but shrinks whatever fails in a recording, with the scripts that a
    /// scenario in `folder` would find today.
    ///
    /// # Errors
    /// If the recording is damaged, or began in mid-run.
    pub fn of_recording(recording: &Recording, folder: impl AsRef<Path>) -> Result<Self> {
        if recording.first_tick() > 0 {
            let problem = "this recording began in mid-run, so no scenario can repeat it";
            return Err(Diagnostic::new(problem).help("record from the start").into());
        }
        let mut given = Timeline::new();
        for (inputs, tick) in recording.inputs().zip(0..) {
            given.extend(inputs?.into_iter().map(|input| (tick, input)));
        }
        let (target, inputs) = Target::for_run(recording.scenario_in(folder)?, given);
        Ok(Self::of(target, Some(inputs)))
    }

    fn of(target: Target, recorded: Option<Timeline>) -> Self {
        let (ticks, time, seed, threads) = Default::default();
        let (target, findings) = (Arc::new(target), DEFAULT_FINDINGS);
        Self { target, recorded, ticks, time, seed, threads, findings }
    }

    /// The most ticks that the search simulates. The same budget and seed give the same findings.
    pub fn ticks(self, ticks: u64) -> Self {
        Self { ticks: Some(ticks), ..self }
    }

    /// The longest that it searches, by the clock. There is then no budget of ticks unless one is
    /// given.
    pub fn time(self, time: Duration) -> Self {
        Self { time: Some(time), ..self }
    }

    /// The seed of the hunt's own choices. The scenario keeps its own.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// How many threads search. With one, it starts none.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// It stops at so many findings: 20 by default.
    pub fn findings(self, findings: usize) -> Self {
        Self { findings, ..self }
    }

    /// The most ticks that it will simulate, unless only the clock ends it.
    pub fn budget(&self) -> Option<u64> {
        self.ticks.or(self.time.is_none().then_some(DEFAULT_TICKS))
    }

    /// Hunts until the budget is spent.
    ///
    /// # Errors
    /// If the scenario does not start, has no duration, or has a mistake in an expectation or a
    /// move. What goes wrong later is a finding.
    pub fn run(&self) -> Result<HuntReport> {
        self.run_watched(&|| false, &mut |_| Ok(()))
    }

    /// [`run`](Self::run), which ends with what it has as soon as `stop` says so. `progress` is
    /// shown the report so far, after each round and each finding.
    ///
    /// # Errors
    /// As for [`run`](Self::run), or with the error of `progress`.
    pub fn run_watched(
        &self,
        stop: &(dyn Fn() -> bool + Sync),
        progress: &mut dyn FnMut(&HuntReport) -> Result<()>,
    ) -> Result<HuntReport> {
        let run = Run::new(&self.target.scenario)?;
        let (report, known) = Default::default();
        let mut session = Session { hunt: self, run, report, known, stop, progress };
        match &self.recorded {
            Some(inputs) => session.replay(inputs)?,
            None => self.target.check().and_then(|()| session.search())?,
        }
        Ok(session.report)
    }
}

/// A hunt under way.
struct Session<'a> {
    hunt: &'a Hunt,
    /// For shrinking.
    run: Run,
    report: HuntReport,
    known: BTreeSet<Cause>,
    stop: Stop<'a>,
    progress: &'a mut dyn FnMut(&HuntReport) -> Result<()>,
}

impl Session<'_> {
    fn replay(&mut self, inputs: &Timeline) -> Result<()> {
        let (mut causes, mut step) = (Vec::new(), Step::Taken);
        loop {
            let new: Vec<Cause> = self.run.causes().filter(|it| !causes.contains(it)).collect();
            causes.extend(new);
            if step != Step::Taken || self.run.tick() >= self.run.last() || (self.stop)() {
                break;
            }
            step = self.run.follow(inputs);
        }
        self.report.ticks = self.run.tick().into();
        if step == Step::Refused {
            let problem = format!("an input at tick {} is impossible today", self.run.tick());
            return Err(Diagnostic::new(problem).into());
        }
        causes
            .into_iter()
            .try_for_each(|it| self.add_finding(it, self.report.ticks, inputs.clone()))
    }

    fn search(&mut self) -> Result<()> {
        let (hunt, stop) = (self.hunt, self.stop);
        let scenario = &hunt.target.scenario;
        let deadline = hunt.time.and_then(|time| Instant::now().checked_add(time));
        let stop = &move || stop() || deadline.is_some_and(|deadline| Instant::now() >= deadline);
        let actions = Actions::new(scenario, actions::players(self.run.sim()));
        let observer = Observer::new(scenario);
        let agenda = Agenda::new(self.run.sim(), &actions, hunt.seed);
        let setting = Setting { seed: hunt.seed, actions, agenda, observer, stop };
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = hunt.threads.unwrap_or_else(cores).min(LARGEST_ROUND as usize);
        std::thread::scope(|scope| {
            let mut workers = Workers::start(scope, threads, scenario, &setting)?;
            self.play_rounds(&setting, &mut workers)?;
            self.report.unreached = workers.coverage.unreached();
            Ok(())
        })
    }

    fn play_rounds(&mut self, setting: &Setting<'_>, workers: &mut Workers<'_>) -> Result<()> {
        let (mut facts, last) = (Vec::new(), self.run.last());
        setting.add_facts(&self.run, &mut facts);
        let rate = self.run.sim().scenario().tick_rate;
        let mut archive = Arc::new(Archive::new(&facts, last, rate));
        let mut leads = Leads::new(archive.start().clone(), &setting.agenda, rate, last);
        let (mut chance, mut next_number) = (Chance::new(setting.seed, 0), 1);
        let (budget, mut has_idled) = (self.hunt.budget().unwrap_or(u64::MAX), false);
        // With nothing to do, or no time to do it in, every run is the same.
        let has_choice = !setting.actions.is_empty() && last > 0;
        while self.report.ticks < budget && !self.is_full() && !(setting.stop)() {
            let (spent, left) = (self.report.ticks, budget - self.report.ticks);
            // One run is of the scenario as it is written, once the quick finds have had their turn.
            let is_idle = !has_idled && (!has_choice || spent >= u64::from(last));
            let size = (spent / TICKS_PER_EPISODE).clamp(SMALLEST_ROUND, LARGEST_ROUND).min(left);
            let plans = match is_idle {
                true => vec![(archive.start().clone(), Plan::Idle)],
                false if has_choice => {
                    let seconds = spent as f64 / f64::from(rate);
                    let share = ARCHIVE_SHARE * seconds / (seconds + ARCHIVE_HALF_WAY);
                    let count = (0..size).filter(|_| chance.happens(share)).count();
                    let nodes = exclusive(&mut archive).choose(count, &mut chance);
                    let mut plans = leads.choose(size as usize - count);
                    plans.extend(nodes.into_iter().map(|node| (node, Plan::Random)));
                    plans
                }
                false => break,
            };
            has_idled |= is_idle;
            let (most_ticks, first) = (left / plans.len() as u64, next_number);
            next_number += plans.len() as u64;
            let task = |((from, plan), number)| Task { number, from, plan, most_ticks };
            let tasks = plans.into_iter().zip(first..).map(task).collect();
            for mut outcome in workers.play(&archive, tasks)? {
                leads.take_in((outcome.number - first) as usize, &mut outcome, &archive, is_idle);
                self.take_in(outcome, exclusive(&mut archive))?;
            }
            leads.end_round();
            (self.progress)(&self.report)?;
        }
        Ok(())
    }

    fn take_in(&mut self, outcome: Outcome, archive: &mut Archive) -> Result<()> {
        outcome.met.into_iter().for_each(|feature| archive.visit(feature));
        for (node, features) in outcome.moments {
            features.into_iter().for_each(|feature| archive.add(feature, &node));
        }
        outcome.letdowns.into_iter().for_each(|fact| archive.note_letdown(fact));
        outcome.failures.iter().for_each(|(cause, ..)| archive.note_found(cause));
        let before = self.report.ticks;
        self.report.ticks += outcome.ticks;
        let mut failures = outcome.failures.into_iter();
        failures
            .try_for_each(|(cause, ticks, inputs)| self.add_finding(cause, before + ticks, inputs))
    }

    fn is_full(&self) -> bool {
        self.report.findings.len() >= self.hunt.findings
    }

    fn add_finding(&mut self, cause: Cause, found_after: u64, inputs: Timeline) -> Result<()> {
        if self.is_full() || self.known.contains(&cause) {
            return Ok(());
        }
        let Some(shrunk) = shrink(&mut self.run, &cause, inputs, self.stop)? else { return Ok(()) };
        self.known.insert(cause.clone());
        let target = self.hunt.target.clone();
        self.report.findings.push(Finding { target, cause, shrunk, found_after });
        (self.progress)(&self.report)
    }
}

fn exclusive(archive: &mut Arc<Archive>) -> &mut Archive {
    Arc::get_mut(archive).expect("no worker holds the archive between rounds")
}

//! Finds out which walks are worth their ticks.
//!
//! A preview teleports the player to where a walk would end, and runs only until every script has
//! thought. If that has an effect, the walk becomes an [`Errand`]. A preview is always rolled back,
//! and gives no moment, no finding and no coverage, since a player cannot teleport.

use rustc_hash::FxHashMap;

use super::actions::Actions;
use super::agenda::{Agenda, Aim, Stage};
use super::archive::Archive;
use super::facts::{Fact, Observer, Rank};
use super::run::{Run, Saved, Step, Stop};
use crate::math::Digest;
use crate::scenario::Scenario;
use crate::world::input::Input;

/// In seconds: a slow preview, for scripts that look by a timer or want the player to linger.
const SLOW_PREVIEW: u32 = 1;

/// In seconds: the most that one episode spends on previews.
const LONGEST_SEARCH: u32 = 4;

/// The most walks to great news of one sort, since the way to the nearest may spoil it.
const MOST_TRIES: u8 = 3;

/// The most errands that wait their turn.
const MOST_ERRANDS: usize = 16;

/// A walk that a preview has shown to have an effect.
#[derive(Clone)]
pub(super) struct Errand {
    pub aim: Aim,
    /// It has done its work once one of these holds.
    pub promise: Vec<Fact>,
    /// The facets of the numbers that it moves. It lasts for as long as they go on changing.
    pub measures: Vec<u64>,
    /// In ticks: how long the effect took to show.
    pub delay: u32,
    /// The same for all that change the same things in the same way.
    sort: u64,
}

/// How far the previews from one moment have got.
#[derive(Clone, Default)]
pub(super) struct Scout {
    /// The likeliest, which come before the agenda's.
    hints: Vec<Aim>,
    /// How many previews have been made, and their ticks.
    made: usize,
    ticks: u64,
    stage: Stage,
    /// How often each sort of effect has been walked to.
    tries: FxHashMap<u64, u8>,
    /// Those whose effects are slight, or have been seen before.
    errands: Vec<Errand>,
    /// How many of them, the first, are slight.
    slight: usize,
    /// Whether its last search was cut short by news.
    was_interrupted: bool,
}

impl Scout {
    pub fn new(hints: Vec<Aim>) -> Self {
        Self { hints, ..Self::default() }
    }

    pub fn stage(&self) -> Stage {
        self.stage
    }

    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Whether an errand to something new is waiting.
    pub fn has_news(&self) -> bool {
        self.slight > 0
    }

    /// Whether there is news, or may well be more.
    pub fn is_promising(&self) -> bool {
        self.has_news() || self.was_interrupted
    }

    pub fn take_errand(&mut self) -> Option<Errand> {
        self.slight = self.slight.saturating_sub(1);
        (!self.errands.is_empty()).then(|| self.errands.remove(0))
    }

    /// Takes back the try of an errand that had no path, since another of its sort may have one.
    pub fn excuse(&mut self, errand: &Errand) {
        self.tries.entry(errand.sort).and_modify(|tries| *tries -= 1);
    }

    /// Makes the next previews, until one shows something new. If it gives an errand, the run is
    /// back where it was.
    pub fn search(&mut self, agenda: &Agenda, previews: &mut Previews<'_>) -> Option<Errand> {
        let sim = previews.run.sim();
        let (marks, rate) = (sim.coverage_marks(), sim.scenario().tick_rate);
        let hints = self.hints.clone().into_iter().map(|it| (Stage::Coarse, it));
        let mut aims = hints.chain(agenda.aims(sim, previews.actions)).skip(self.made);
        let errand = loop {
            if previews.ticks >= u64::from(LONGEST_SEARCH * rate) || previews.is_over() {
                break None;
            }
            let Some((stage, aim)) = aims.next() else {
                self.stage = Stage::Done;
                break None;
            };
            (self.stage, self.made) = (stage, self.made + 1);
            let Some((errand, news)) = previews.make(aim, stage) else { continue };
            let tries = self.tries.entry(errand.sort).or_default();
            if *tries >= if news == News::Great { MOST_TRIES } else { 1 } {
                continue;
            }
            *tries += 1;
            match news {
                News::Great => break Some(errand),
                News::Slight => {
                    self.errands.insert(self.slight, errand);
                    self.slight = MOST_ERRANDS.min(self.slight + 1);
                }
                News::None => self.errands.push(errand),
            }
            self.errands.truncate(MOST_ERRANDS);
        };
        previews.run.sim().set_coverage_marks(&marks);
        (self.ticks, self.was_interrupted) = (self.ticks + previews.ticks, errand.is_some());
        errand.filter(|_| !previews.is_over())
    }
}

/// In ticks: long enough for every script to think, and for its messages and meters to follow.
pub(super) fn quick_preview(scenario: &Scenario) -> u32 {
    let own = scenario.bodies.iter().filter_map(|(spec, _)| spec.think_rate);
    let (slowest, rate) = (own.fold(scenario.think_rate, f64::min), scenario.tick_rate);
    ((f64::from(rate) / slowest).ceil() as u32).min(SLOW_PREVIEW * rate) + 1
}

/// Makes previews from one moment.
pub(super) struct Previews<'a> {
    pub run: &'a mut Run,
    /// That moment.
    pub from: Saved,
    pub actions: &'a Actions,
    pub observer: &'a Observer,
    pub archive: &'a Archive,
    pub stop: Stop<'a>,
    /// The length of a quick one.
    pub quick: u32,
    pub ticks: u64,
    pub most_ticks: u64,
    /// What holds after so many ticks if nobody acts.
    pub control: Option<(u32, Vec<Fact>)>,
}

/// How much of an effect has not been seen before.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum News {
    None,
    /// Only one more of many values, which can wait for the other previews.
    Slight,
    Great,
}

enum Seen {
    /// A failure that has not been found yet.
    Failure,
    /// All that holds, sorted.
    Facts(Vec<Fact>),
}

impl Previews<'_> {
    /// The run is away from its moment only if it could not be rolled back.
    fn is_over(&self) -> bool {
        self.ticks >= self.most_ticks || (self.stop)() || self.run.tick() != self.from.tick()
    }

    /// The errand, if there is any effect, and what is new in that.
    fn make(&mut self, aim: Aim, stage: Stage) -> Option<(Errand, News)> {
        let slow = SLOW_PREVIEW * self.run.sim().scenario().tick_rate;
        let delay = if stage == Stage::Slow { slow } else { self.quick };
        let teleport = |input| match input {
            Input::WalkTo { who, to } => Input::Teleport { who, to },
            other => other,
        };
        let walks = aim.action(self.run.sim(), self.actions)?.inputs;
        let teleports: Vec<Input> = walks.into_iter().map(teleport).collect();
        let mut errand = Errand { aim, promise: Vec::new(), measures: Vec::new(), delay, sort: 0 };
        let Seen::Facts(facts) = self.play(&teleports, delay)? else {
            return Some((errand, News::Great));
        };

        // A new state needs no control: if it comes by itself, the walk ends as soon as it has.
        let archive = self.archive;
        let progress: Vec<Fact> =
            facts.iter().copied().filter(|fact| is_progress(fact, archive)).collect();
        let (facts, control) = match progress.is_empty() {
            true => (facts, self.control(delay)?),
            false => (progress, &[][..]),
        };
        let (mut changes, sort) = differences(&facts, control)?;
        // While one meter fills, others drain, and those are not worth waiting for.
        let is_awaited = |it: &&Fact| is_greater(it, control) || archive.is_new(**it);
        let numbers = changes.iter().filter(|fact| fact.rank == Rank::Measure);
        (errand.measures, errand.sort) =
            (numbers.filter(is_awaited).map(|it| it.facet).collect(), sort);
        // A number may have changed too little to be seen in play.
        changes.retain(|fact| of_facet(control, fact).is_none_or(|old| old.value != fact.value));
        let news = |fact: &Fact| match fact.rank {
            _ if !archive.is_new(*fact) => News::None,
            Rank::Variant => News::Slight,
            _ => News::Great,
        };
        let most = changes.iter().map(news).max().unwrap_or(News::None);
        errand.promise = changes.into_iter().filter(|fact| news(fact) == most).collect();
        errand.promise.iter_mut().for_each(Fact::blur);
        Some((errand, most))
    }

    fn control(&mut self, ticks: u32) -> Option<&[Fact]> {
        if self.control.as_ref().is_none_or(|(length, _)| *length != ticks) {
            let facts = match self.play(&[], ticks) {
                Some(Seen::Facts(facts)) => facts,
                _ => Vec::new(),
            };
            self.control = Some((ticks, facts));
        }
        self.control.as_ref().map(|(_, facts)| facts.as_slice())
    }

    /// Plays so many ticks, or until there is progress, and rolls them back.
    fn play(&mut self, inputs: &[Input], ticks: u32) -> Option<Seen> {
        if self.is_over() {
            return None;
        }
        let seen = self.watch(inputs, ticks);
        self.run.restore(Some(&self.from)).ok().and(seen)
    }

    fn watch(&mut self, mut inputs: &[Input], ticks: u32) -> Option<Seen> {
        let (mut events, players) = (Vec::new(), self.actions.players());
        let end = self.run.last().min(self.run.tick() + ticks);
        while self.run.tick() < end && self.ticks < self.most_ticks {
            let step = self.run.step(std::mem::take(&mut inputs));
            self.ticks += 1;
            if step != Step::Refused && self.run.causes().any(|it| !self.archive.has_found(&it)) {
                return Some(Seen::Failure);
            } else if step != Step::Taken {
                return None;
            }
            let sim = self.run.sim();
            let reactions = sim.reported_events();
            let reactions = reactions.filter(|it| it.from_script || !players.contains(&it.who));
            events.extend(reactions.map(|event| Observer::event(sim, event)));
            if sim.tick() == end || Observer::is_eventful(sim) {
                let mut facts = events.clone();
                self.observer.facts(sim, players, &mut facts);
                facts.retain(|fact| fact.rank != Rank::Routine);
                if sim.tick() == end || facts.iter().any(|fact| is_progress(fact, self.archive)) {
                    facts.sort_unstable();
                    return Some(Seen::Facts(facts));
                }
            }
        }
        None
    }
}

fn is_progress(fact: &Fact, archive: &Archive) -> bool {
    fact.rank == Rank::Progress && archive.is_new(*fact)
}

fn of_facet(sorted: &[Fact], like: &Fact) -> Option<Fact> {
    sorted.binary_search_by_key(&like.facet, |fact| fact.facet).ok().map(|index| sorted[index])
}

fn is_greater(fact: &Fact, control: &[Fact]) -> bool {
    of_facet(control, fact).is_some_and(|old| fact.number() > old.number())
}

/// The facts that are not among the control's, and a hash of how the two differ, in which a number
/// counts only by whether it is greater. `None` if they do not.
fn differences(facts: &[Fact], control: &[Fact]) -> Option<(Vec<Fact>, u64)> {
    let changes: Vec<Fact> =
        facts.iter().copied().filter(|fact| control.binary_search(fact).is_err()).collect();
    let how = |fact: &Fact| match fact.rank {
        Rank::Measure => is_greater(fact, control).into(),
        _ => fact.value,
    };
    let gone = control.iter().filter(|fact| of_facet(facts, fact).is_none());
    let all = changes.iter().map(|it| (it.facet, how(it))).chain(gone.map(|it| (it.facet, 0)));
    let sort = all.fold(None, |sort: Option<Digest>, (facet, how)| {
        Some(sort.unwrap_or_default().word(facet).word(how))
    });
    Some((changes, sort?.0))
}

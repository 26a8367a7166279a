//! The latest signs of progress, which are followed up first.
//!
//! A lead is a moment at which a lasting fact was new. From it the hunt repeats what has worked
//! before, goes where its [`Scout`] sends it, goes through the [`Agenda`], and then acts at random.
//! The newest lead gets most of the ticks, and each older one less, so a dead end costs only a share.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::actions::Action;
use super::agenda::{Agenda, Aim, Stage};
use super::archive::{Archive, Feature, Node};
use super::episode::{Advance, Outcome, Plan};
use super::facts::{Fact, Rank};
use super::scout::Scout;
use crate::math::Vec2;

/// The most leads that are kept. The archive still has the moments of older ones.
const CAPACITY: usize = 512;

/// A facet with more values than this is a clock or a log, and gives no more leads.
const MOST_VALUES: u32 = 256;

/// How many of the actions that led to progress are tried first from a new lead.
const HINTS: usize = 3;

/// In seconds of play: what a lead counts as having cost from the start. The more, the longer a
/// new lead is followed before an older one gets a turn.
const HEAD_START: u32 = 30;

/// The greatest handicap of a lead that has quick items of the agenda left, so that every lead has
/// those tried before one is searched at length.
const EARLY_HANDICAP: u64 = 16;

/// The same for a lead whose scout is promising, so that the hunt soon backs out of a dead end.
const PROMISING_HANDICAP: u64 = 2;

/// In seconds: the longest pause of a hint. A long wait sees progress by chance, and is dear.
const LONGEST_HINT: u32 = 6;

/// In seconds of play: what an episode counts as until its cost is known, and at the least.
const LIKELY_COST: u32 = 4;
const LEAST_COST: f64 = 0.5;

/// A lead's ticks of previews for each tick of play: until it has seen the map coarsely, and after.
const EARLY_PREVIEWS: f64 = 3.0;
const LATE_PREVIEWS: f64 = 0.5;

/// The share of the scenario's time after which a walk that makes progress is tried as a shortcut.
const LATE: f64 = 0.25;

struct Lead {
    /// The start has none.
    fact: Option<Fact>,
    node: Arc<Node>,
    /// In ticks.
    spent: u64,
    /// Those of them that were neither previews nor the walks that previews led to at once.
    played: u64,
    /// Those that are left, the last first.
    hints: Vec<Action>,
    /// The next of the agenda.
    item: usize,
    /// `None` while an episode has it.
    scout: Option<Scout>,
}

pub(super) struct Leads<'a> {
    agenda: &'a Agenda,
    rate: u32,
    /// The newest first. The start is kept however old it is.
    leads: VecDeque<Lead>,
    /// The actions that last led to progress, the newest last.
    hints: Vec<Action>,
    /// The tick at which the scenario ends.
    last: u32,
    /// A walk that changed something late is tried again from when that last changed, since what was
    /// done in between may only have used up time.
    shortcuts: Vec<(Arc<Node>, Action)>,
    /// For each of this round's first episodes, the index of its lead.
    chosen: Vec<Option<usize>>,
    /// What this round has found, each with whether it goes to the front.
    found: Vec<(Advance, bool)>,
}

impl<'a> Leads<'a> {
    pub fn new(start: Arc<Node>, agenda: &'a Agenda, rate: u32, last: u32) -> Self {
        let (leads, hints, shortcuts, chosen, found) = Default::default();
        let mut all = Self { agenda, rate, leads, hints, last, shortcuts, chosen, found };
        all.leads.push_back(all.lead(None, start, None));
        all
    }

    /// `came_from` is where the first player was before.
    fn lead(&self, fact: Option<Fact>, node: Arc<Node>, came_from: Option<Vec2>) -> Lead {
        let hints = self.hints.clone();
        let mut walks = hints.iter().rev().filter(|it| it.is_walk()).cloned().map(Aim::Walks);
        // The newest has brought the player here, so it is the least likely to do more.
        let newest = walks.next();
        let walks = walks.chain(came_from.map(Aim::Point)).chain(newest).collect();
        let (spent, scout) = ((HEAD_START * self.rate).into(), Some(Scout::new(walks)));
        Lead { fact, node, spent, played: self.rate.into(), hints, item: 0, scout }
    }

    /// By how much each lead's ticks count against it. It grows with the square of the number of
    /// facets that have a newer lead, and of the newer leads of its own facet.
    fn handicaps(&self) -> Vec<u64> {
        let mut facets = FxHashMap::default();
        let handicap = |lead: &Lead| {
            let next = facets.len() as u64 + 1;
            let (order, count) = facets.entry(lead.fact.map(|it| it.facet)).or_insert((next, 0));
            *count += 1;
            let most = match &lead.scout {
                Some(scout) if scout.is_promising() => PROMISING_HANDICAP,
                _ if lead.item < self.agenda.last_item() => EARLY_HANDICAP,
                _ => u64::MAX,
            };
            (*order * *count).pow(2).min(most)
        };
        self.leads.iter().map(handicap).collect()
    }

    /// Plans a round's first episodes.
    pub fn choose(&mut self, count: usize) -> Vec<(Arc<Node>, Plan)> {
        let handicaps = self.handicaps();
        let choose_one = |_| {
            if let Some((node, action)) = self.shortcuts.pop() {
                self.chosen.push(None);
                return (node, Plan::Given(action));
            }
            let cost = |index: &usize| self.leads[*index].spent.saturating_mul(handicaps[*index]);
            let index = (0..self.leads.len()).min_by_key(cost).unwrap_or_default();
            self.chosen.push(Some(index));
            let lead = &mut self.leads[index];
            lead.spent += u64::from(LIKELY_COST * self.rate);
            (lead.node.clone(), lead.next_plan(self.agenda))
        };
        (0..count).map(choose_one).collect()
    }

    /// Takes the outcome of the round's episode of that index, before the archive does. What
    /// happens while nobody acts `is_idle`, and is no sign that a lead was a good one.
    pub fn take_in(
        &mut self,
        index: usize,
        outcome: &mut Outcome,
        archive: &Archive,
        is_idle: bool,
    ) {
        if let Some(&Some(lead)) = self.chosen.get(index) {
            let (lead, least) = (&mut self.leads[lead], LEAST_COST * f64::from(self.rate));
            lead.spent += outcome.ticks.max(least.ceil() as u64);
            lead.spent -= u64::from(LIKELY_COST * self.rate);
            match outcome.scout.take() {
                Some(scout) => lead.scout = Some(scout),
                None => lead.played += outcome.ticks,
            }
        }
        let variety = |fact: Fact| archive.variety(fact.facet).unwrap_or_default();
        let mut advances = std::mem::take(&mut outcome.advances);
        advances.retain(|it| variety(it.fact) <= MOST_VALUES);
        // A number that falls back through levels that it once skipped has made no progress.
        let mut extremes = FxHashMap::default();
        advances.retain(|Advance { fact, .. }| {
            let known = || archive.extremes(fact.facet);
            fact.rank != Rank::Measure
                || extremes.entry(fact.facet).or_insert_with(known).reach(fact.value)
        });
        // One lead for each moment, by its most telling fact. Of a facet's, the first may be where
        // a rise begins, and the last is where it has got to.
        advances.sort_by_key(|it| (it.node.id, it.fact.rank, variety(it.fact)));
        advances.dedup_by_key(|it| it.node.id);
        let last: FxHashMap<_, _> = advances.iter().map(|it| (it.fact.facet, it.node.id)).collect();
        let mut seen = FxHashSet::default();
        advances.retain(|it| seen.insert(it.fact.facet) || last[&it.fact.facet] == it.node.id);
        for advance in advances {
            let is_new = !is_idle && !archive.knows(Feature::single(advance.fact));
            self.shortcuts.extend(self.shortcut(&advance).filter(|_| is_new));
            self.found.push((advance, is_new));
        }
    }

    fn shortcut(
        &self,
        Advance { fact, node, action, .. }: &Advance,
    ) -> Option<(Arc<Node>, Action)> {
        let began = node.parent.as_ref()?.tick;
        let is_late = f64::from(began) > LATE * f64::from(self.last);
        let is_before = |lead: &&Lead| lead.fact.is_none_or(|it| it.facet == fact.facet);
        let from = &self.leads.iter().find(is_before)?.node;
        (is_late && fact.rank == Rank::Progress && action.is_walk() && from.tick < began)
            .then(|| (from.clone(), action.clone()))
    }

    pub fn end_round(&mut self) {
        self.chosen.clear();
        for (Advance { fact, node, mut action, began_at }, is_new) in
            std::mem::take(&mut self.found)
        {
            if is_new {
                action.pause = action.pause.min(LONGEST_HINT * self.rate);
                self.hints.retain(|hint| *hint != action);
                self.hints.push(action);
                self.hints.drain(..self.hints.len().saturating_sub(HINTS));
            }
            let lead = self.lead(Some(fact), node, began_at);
            match self.leads.iter_mut().find(|old| old.fact == lead.fact) {
                Some(old) if lead.node.tick < old.node.tick => *old = lead,
                Some(_) => {}
                None if is_new => self.leads.push_front(lead),
                None => self.leads.push_back(lead),
            }
        }
        let mut count = 0;
        self.leads.retain(|lead| {
            count += 1;
            count <= CAPACITY || lead.fact.is_none()
        });
    }
}

impl Lead {
    fn next_plan(&mut self, agenda: &Agenda) -> Plan {
        if let Some(index) = self.hints.iter().rposition(|hint| !hint.is_walk()) {
            return Plan::Given(self.hints.remove(index));
        }
        let is_due = |scout: &mut Scout| match scout.stage() {
            _ if scout.has_news() => false,
            Stage::Coarse => scout.ticks() as f64 <= self.played as f64 * EARLY_PREVIEWS,
            Stage::Fine | Stage::Slow => scout.ticks() as f64 <= self.played as f64 * LATE_PREVIEWS,
            Stage::Done => false,
        };
        if let Some(scout) = self.scout.take_if(is_due) {
            return Plan::Scout(scout);
        } else if let Some(errand) = self.scout.as_mut().and_then(Scout::take_errand) {
            return Plan::Errand(errand);
        } else if let Some(hint) = self.hints.pop() {
            return Plan::Given(hint);
        }
        // At the start, the long stay would only repeat the run in which nobody acts.
        let items = agenda.last_item() + usize::from(self.fact.is_some());
        self.item += 1;
        if self.item > items { Plan::Random } else { Plan::Item(self.item - 1) }
    }
}

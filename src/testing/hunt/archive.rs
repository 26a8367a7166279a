//! The moments at which something new held, and the choice of which to go on from.
//!
//! A feature is a fact, or a pair of facts that held together. Each keeps the soonest moment at
//! which it was seen, since that leaves the most of the scenario's time. The rarer a feature, the
//! more often its moment is chosen.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cause::Cause;
use super::chance::{Chance, running_totals};
use super::facts::{Fact, Rank};
use super::run::Timeline;
use crate::math::Digest;
use crate::world::input::Input;

/// The most features of each pool that are kept. Then the commoner half are forgotten.
const CAPACITY: usize = 1 << 15;

/// The most values of one facet. One with more is a clock or a log, and no sign of progress.
const MOST_VALUES: u32 = 512;

/// After so many walks that did not bring what a preview promised, that is no longer news.
const MOST_LETDOWNS: u8 = 2;

/// The share of choices that go back to the start.
const FROM_START: f64 = 0.03;

/// The pools of features, and the share of the other choices that each gets: single facts, routine
/// facts, pairs, and pairs with a routine fact. Routine ones are so many that they would otherwise
/// get nearly all.
const SHARES: [f64; 4] = [0.55, 0.12, 0.15, 0.18];

/// A pool's share is halved once each of its features has had so many visits, and goes on falling.
const WELL_TRIED: f64 = 40.0;

/// A moment, as the inputs that lead to it. Any thread can get there from those.
#[derive(Default)]
pub(super) struct Node {
    /// The start is 0.
    pub id: u64,
    pub tick: u32,
    pub parent: Option<Arc<Node>>,
    /// Since the parent's tick.
    pub inputs: Timeline,
}

impl Node {
    /// Itself, then its parent, and so on.
    pub fn ancestry(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |node| node.parent.as_deref())
    }

    /// Every input since the start.
    pub fn timeline(&self) -> Timeline {
        let nodes: Vec<&Self> = self.ancestry().collect();
        nodes.into_iter().rev().flat_map(|node| node.inputs.iter().cloned()).collect()
    }

    pub fn last_input(&self) -> Option<&Input> {
        self.ancestry().find_map(|node| node.inputs.last()).map(|(_, input)| input)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Feature {
    pub key: u64,
    facet: u64,
    /// Of a pair's second fact.
    other_facet: Option<u64>,
    is_routine: bool,
    /// The value of a single fact that is a [`Rank::Measure`].
    level: Option<u64>,
}

impl Feature {
    pub fn single(fact: Fact) -> Self {
        let (Fact { facet, value, .. }, is_routine) = (fact, fact.rank.is_common());
        let (key, level) = (Digest(facet).word(0).word(value).0, Some(value));
        let level = level.filter(|_| fact.rank == Rank::Measure);
        Self { key, facet, other_facet: None, is_routine, level }
    }

    pub fn pair(a: Fact, b: Fact) -> Self {
        let (a, b) = (Self::single(a.min(b)), Self::single(a.max(b)));
        let (key, is_routine) = (Digest(a.key).word(0).word(b.key).0, a.is_routine || b.is_routine);
        Self { key, facet: a.facet, other_facet: Some(b.facet), is_routine, level: None }
    }

    pub fn is_pair(self) -> bool {
        self.other_facet.is_some()
    }

    /// Its place in [`SHARES`].
    fn pool(self) -> usize {
        2 * usize::from(self.is_pair()) + usize::from(self.is_routine)
    }
}

struct Entry {
    feature: Feature,
    node: Arc<Node>,
    /// How many episodes have met it.
    visits: u32,
}

#[derive(Default)]
struct Pool {
    entries: Vec<Entry>,
    by_key: FxHashMap<u64, usize>,
}

#[derive(Clone, Copy, Default)]
struct Facet {
    values: u32,
    /// Whether it has been seen to change.
    varies: bool,
    extremes: Extremes,
}

/// The least and the greatest level of a number.
#[derive(Clone, Copy, Default)]
pub(super) struct Extremes(Option<(u64, u64)>);

impl Extremes {
    /// Widens them to a level, and returns whether that is now one of them.
    pub fn reach(&mut self, level: u64) -> bool {
        let (least, most) = self.0.unwrap_or((level, level));
        self.0 = Some((least.min(level), most.max(level)));
        level <= least || level >= most
    }
}

pub(super) struct Archive {
    start: Arc<Node>,
    pools: [Pool; SHARES.len()],
    facets: FxHashMap<u64, Facet>,
    /// The failures that have been found, which are not worth a walk.
    found: BTreeSet<Cause>,
    /// By a fact's key, how many walks have failed to bring it.
    letdowns: FxHashMap<u64, u8>,
    /// The tick at which the scenario ends.
    last: u32,
    /// In ticks: how much sooner a moment must be, to replace another.
    margin: u32,
}

impl Archive {
    /// `facts` are those that hold at the start.
    pub fn new(facts: &[Fact], last: u32, tick_rate: u32) -> Self {
        let (start, pools, facets, found, letdowns) = Default::default();
        let mut archive = Self { start, pools, facets, found, letdowns, last, margin: tick_rate };
        for fact in facts {
            archive.add(Feature::single(*fact), &archive.start.clone());
        }
        archive
    }

    pub fn start(&self) -> &Arc<Node> {
        &self.start
    }

    fn entry(&self, feature: Feature) -> Option<&Entry> {
        let pool = &self.pools[feature.pool()];
        pool.by_key.get(&feature.key).map(|index| &pool.entries[*index])
    }

    fn facet(&self, facet: u64) -> Facet {
        self.facets.get(&facet).copied().unwrap_or_default()
    }

    /// How many values a facet has been seen to have, if it has ever changed.
    pub fn variety(&self, facet: u64) -> Option<u32> {
        Some(self.facet(facet)).filter(|it| it.varies).map(|it| it.values)
    }

    pub fn knows(&self, feature: Feature) -> bool {
        self.entry(feature).is_some()
    }

    pub fn extremes(&self, facet: u64) -> Extremes {
        self.facet(facet).extremes
    }

    /// Whether it is unknown, would be kept and may be within reach, and if it is a number, whether
    /// it is beyond all that are known.
    pub fn is_new(&self, fact: Fact) -> bool {
        let feature = Feature::single(fact);
        let is_extreme = feature.level.is_none_or(|level| self.extremes(fact.facet).reach(level));
        let is_likely = self.letdowns.get(&feature.key).is_none_or(|it| *it < MOST_LETDOWNS);
        !self.knows(feature) && self.wants(feature, 0) && is_extreme && is_likely
    }

    /// Notes that a walk did not bring a fact that its preview had shown.
    pub fn note_letdown(&mut self, fact: Fact) {
        if self.letdowns.len() >= CAPACITY {
            self.letdowns.clear();
        }
        let count = self.letdowns.entry(Feature::single(fact).key).or_default();
        *count = count.saturating_add(1);
    }

    pub fn has_found(&self, cause: &Cause) -> bool {
        self.found.contains(cause)
    }

    pub fn note_found(&mut self, cause: &Cause) {
        self.found.insert(cause.clone());
    }

    /// Whether it is a single fact that is neither routine nor known.
    pub fn is_progress(&self, feature: Feature) -> bool {
        feature.pool() == 0 && !self.knows(feature)
    }

    /// Whether it would keep a moment of that tick for this feature.
    pub fn wants(&self, feature: Feature, tick: u32) -> bool {
        let has_room = |facet| self.facet(facet).values < MOST_VALUES;
        match self.entry(feature) {
            Some(entry) => tick + self.margin + tick / 16 < entry.node.tick,
            None => has_room(feature.facet) && feature.other_facet.is_none_or(has_room),
        }
    }

    pub fn add(&mut self, feature: Feature, node: &Arc<Node>) {
        if !self.wants(feature, node.tick) {
            return;
        }
        let pool = &mut self.pools[feature.pool()];
        if let Some(&index) = pool.by_key.get(&feature.key) {
            // With more time left, what failed from there is worth another try.
            let entry = &mut pool.entries[index];
            (entry.node, entry.visits) = (node.clone(), entry.visits / 2);
            return;
        }
        pool.by_key.insert(feature.key, pool.entries.len());
        pool.entries.push(Entry { feature, node: node.clone(), visits: 0 });
        if !feature.is_pair() {
            let facet = self.facets.entry(feature.facet).or_default();
            (facet.values, facet.varies) = (facet.values + 1, facet.varies || node.tick > 0);
            if let Some(level) = feature.level {
                facet.extremes.reach(level);
            }
        }
        if pool.entries.len() >= CAPACITY {
            self.forget_half(feature.pool());
        }
    }

    fn forget_half(&mut self, pool: usize) {
        let entries = std::mem::take(&mut self.pools[pool]).entries;
        let mut weighed: Vec<_> = entries.into_iter().map(|it| (self.weight(&it), it)).collect();
        weighed.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, Entry { feature, .. }) in weighed.drain(CAPACITY / 2..) {
            if let Some(facet) = self.facets.get_mut(&feature.facet).filter(|_| !feature.is_pair())
            {
                facet.values -= 1;
            }
        }
        self.facets.retain(|_, facet| facet.values > 0);
        let entries: Vec<Entry> = weighed.into_iter().map(|(_, entry)| entry).collect();
        let by_key = entries.iter().enumerate().map(|(at, it)| (it.feature.key, at)).collect();
        self.pools[pool] = Pool { entries, by_key };
    }

    /// Notes that an episode met a feature.
    pub fn visit(&mut self, feature: Feature) {
        let pool = &mut self.pools[feature.pool()];
        if let Some(&index) = pool.by_key.get(&feature.key) {
            pool.entries[index].visits = pool.entries[index].visits.saturating_add(1);
        }
    }

    /// The values of a facet share its weight, so that places and clocks do not drown states.
    fn weight(&self, Entry { feature, node, visits }: &Entry) -> f64 {
        let values = |facet| f64::from(self.facet(facet).values.max(1));
        let shared_by = values(feature.facet) * feature.other_facet.map_or(1.0, values);
        let visits = f64::from(*visits) + 1.0;
        f64::from(self.last - node.tick) / (shared_by * visits * visits)
    }

    /// Chooses moments to go on from.
    pub fn choose(&mut self, count: usize, chance: &mut Chance) -> Vec<Arc<Node>> {
        if count == 0 {
            return Vec::new();
        }
        let weights = |pool: &Pool| running_totals(pool.entries.iter().map(|it| self.weight(it)));
        let totals = self.pools.each_ref().map(weights);
        let share = |(pool, share): (&Pool, f64)| {
            let least = pool.entries.iter().map(|entry| entry.visits).min();
            least.map_or(0.0, |least| share / (1.0 + f64::from(least) / WELL_TRIED))
        };
        let shares = running_totals(self.pools.iter().zip(SHARES).map(share));
        let mut choose_one = || {
            let pool = chance.weighted(&shares)?;
            let index = chance.weighted(&totals[pool]).filter(|_| !chance.happens(FROM_START))?;
            let entry = &mut self.pools[pool].entries[index];
            entry.visits = entry.visits.saturating_add(1);
            Some(entry.node.clone())
        };
        let chosen: Vec<_> = (0..count).map(|_| choose_one()).collect();
        chosen.into_iter().map(|node| node.unwrap_or_else(|| self.start.clone())).collect()
    }
}

//! `flickered`: a mind that switches state faster than any player could follow.

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::FxHashMap;

use crate::world::roster::Serial;
use crate::world::time::Time;

/// So many switches within a second are a flicker.
const SWITCHES: u32 = 10;

/// A flicker is over at fewer switches than this in a second. The gap keeps one that hovers about
/// the limit from being reported again and again.
const CALM: u32 = SWITCHES / 2;

/// Holds only the last second's switches, so a mind that keeps its state costs nothing.
#[derive(Clone, Default)]
pub(crate) struct FlickerWatchdog {
    /// The tick and the mind of each, oldest first.
    switches: VecDeque<(u32, Serial)>,
    /// How many of those are each mind's.
    counts: FxHashMap<Serial, u32>,
    flickering: BTreeSet<Serial>,
}

impl FlickerWatchdog {
    /// Notes a switch. Returns whether a flicker begins with it.
    pub fn switched(&mut self, who: Serial, time: Time) -> bool {
        while let Some(&(tick, old)) = self.switches.front()
            && time.tick().saturating_sub(tick) >= time.rate()
        {
            self.switches.pop_front();
            self.forget_one(old);
        }
        self.add(time.tick(), who) >= SWITCHES && self.flickering.insert(who)
    }

    fn add(&mut self, tick: u32, who: Serial) -> u32 {
        self.switches.push_back((tick, who));
        *self.counts.entry(who).and_modify(|count| *count += 1).or_insert(1)
    }

    fn forget_one(&mut self, who: Serial) {
        let Some(count) = self.counts.get_mut(&who) else { return };
        *count -= 1;
        if *count < CALM {
            self.flickering.remove(&who);
        }
        if *count == 0 {
            self.counts.remove(&who);
        }
    }

    pub(super) fn record(&self) -> (Vec<(u32, u32)>, Vec<u32>) {
        let switches = self.switches.iter().map(|(tick, who)| (*tick, who.0));
        (switches.collect(), self.flickering.iter().map(|who| who.0).collect())
    }

    pub(super) fn restore(switches: &[(u32, u32)], flickering: &[u32]) -> Self {
        let flickering = flickering.iter().copied().map(Serial).collect();
        let mut watchdog = Self { flickering, ..Self::default() };
        for &(tick, who) in switches {
            watchdog.add(tick, Serial(who));
        }
        watchdog
    }
}

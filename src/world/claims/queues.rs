//! Those who wait for each thing, in order of asking.

use std::collections::{BTreeMap, BTreeSet};

use super::line::Line;
use super::seats::Wanted;
use crate::math::Digest;
use crate::world::Serial;

/// A waiter's turn among all who wait, for whatever. Only the order of tickets is saved.
pub(crate) type Ticket = u64;

/// The rest of a claim that waits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Waiter {
    pub who: Serial,
    pub capacity: u32,
    pub line: Option<Line>,
}

#[derive(Clone, Default)]
struct Queue {
    waiters: BTreeMap<Ticket, Waiter>,
    /// The tickets of those who stand in its line.
    in_line: BTreeSet<Ticket>,
    /// No waiter gave a greater one.
    capacity_bound: u32,
}

#[derive(Clone, Default)]
pub(crate) struct Queues {
    /// None is empty.
    by_wanted: BTreeMap<Wanted, Queue>,
    last_ticket: Ticket,
    /// Since they were last dealt with, which is by the end of each tick.
    changed_lines: BTreeSet<Wanted>,
}

impl Queues {
    /// One who would stand in a line joins the line that is there, if there is one.
    pub(super) fn join(&mut self, wanted: &Wanted, mut waiter: Waiter) -> Ticket {
        self.last_ticket += 1;
        let standing = self.line(wanted).next().and_then(|first| first.line);
        let queue = self.by_wanted.entry(wanted.clone()).or_default();
        if waiter.line.is_some() {
            waiter.line = standing.or(waiter.line);
            queue.in_line.insert(self.last_ticket);
            self.changed_lines.insert(wanted.clone());
        }
        queue.capacity_bound = queue.capacity_bound.max(waiter.capacity);
        queue.waiters.insert(self.last_ticket, waiter);
        self.last_ticket
    }

    pub(super) fn leave(&mut self, wanted: &Wanted, ticket: Ticket) {
        let Some(queue) = self.by_wanted.get_mut(wanted) else { return };
        queue.waiters.remove(&ticket);
        if queue.in_line.remove(&ticket) {
            self.changed_lines.insert(wanted.clone());
        }
        if queue.waiters.is_empty() {
            self.by_wanted.remove(wanted);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.by_wanted.is_empty()
    }

    /// The first who waits for something, from a ticket on.
    pub fn next(&self, wanted: &Wanted, from: Ticket) -> Option<(Ticket, Waiter)> {
        let (ticket, waiter) = self.by_wanted.get(wanted)?.waiters.range(from..).next()?;
        Some((*ticket, *waiter))
    }

    /// A seat with this many holders is full for all who wait for something.
    pub fn capacity_bound(&self, wanted: &Wanted) -> u32 {
        self.by_wanted.get(wanted).map_or(0, |queue| queue.capacity_bound)
    }

    /// Those who stand in the line for something, from the front.
    pub fn line(&self, wanted: &Wanted) -> impl Iterator<Item = &Waiter> {
        let queue = self.by_wanted.get(wanted).into_iter();
        queue.flat_map(|queue| queue.in_line.iter().map(|ticket| &queue.waiters[ticket]))
    }

    pub(super) fn take_changed_lines(&mut self) -> BTreeSet<Wanted> {
        std::mem::take(&mut self.changed_lines)
    }

    /// In order of asking.
    pub(super) fn all(&self) -> impl Iterator<Item = (&Wanted, &Waiter)> {
        let mut all = BTreeMap::new();
        for (wanted, queue) in &self.by_wanted {
            all.extend(queue.waiters.iter().map(|(ticket, waiter)| (ticket, (wanted, waiter))));
        }
        all.into_values()
    }

    pub(super) fn digest(&self, digest: Digest) -> Digest {
        let waiters = self.by_wanted.values().flat_map(|queue| queue.waiters.values());
        waiters.fold(digest, |digest, Waiter { who, capacity, line }| {
            let front = line.map_or(0, |line| line.front.bits());
            digest.word((u64::from(who.0) << 32 | u64::from(*capacity)) ^ front)
        })
    }
}

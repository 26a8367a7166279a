//! Who has a journey, when each must next be planned for, and what planning keeps from tick to tick.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::queue::SearchQueue;
use super::tuning::MAX_EDITS;
use crate::map::Cell;
use crate::math::{Rect, Vec2};
use crate::motion::bodies::registry::put;
use crate::motion::slot::{Identity, Slot};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Agenda {
    /// The bodies with a journey. Some may be gone, or be there twice.
    travellers: Vec<Identity>,
    /// By slot, the tick before which a journey needs no planning. Each tick reads them all, so they
    /// are kept apart from the bodies' states.
    next_plans: Vec<u32>,
    queue: SearchQueue,
    /// Whether the map had a link in the last tick. Then any body may need a route.
    has_links: bool,
    /// The map's revision in the last tick.
    revision: u64,
    /// Boxes round the tiles that have changed since then.
    edits: Vec<Rect>,
    /// Where each quarry lately was, for those who chase it from afar.
    sightings: BTreeMap<Identity, Option<Vec2>>,
    /// The steps that chasers have lately been charged for, by the cell of their goal.
    paid: BTreeMap<Cell, u32>,
}

impl Agenda {
    pub fn add_body(&mut self, slot: Slot) {
        put(&mut self.next_plans, slot, 0);
    }

    pub fn add_traveller(&mut self, who: Identity) {
        self.travellers.push(who);
    }

    /// Oldest first.
    pub fn take_travellers(&mut self) -> Vec<Identity> {
        if !self.travellers.is_sorted_by(|a, b| a < b) {
            self.travellers.sort();
            self.travellers.dedup();
        }
        std::mem::take(&mut self.travellers)
    }

    pub fn put_travellers(&mut self, travellers: Vec<Identity>) {
        self.travellers = travellers;
    }

    /// The tick before which a body's journey needs no planning.
    #[inline]
    pub fn next_plan(&self, slot: Slot) -> u32 {
        self.next_plans[slot.index()]
    }

    #[inline]
    pub fn set_next_plan(&mut self, slot: Slot, tick: u32) {
        self.next_plans[slot.index()] = tick;
    }

    pub fn queue(&mut self) -> &mut SearchQueue {
        &mut self.queue
    }

    pub fn has_links(&self) -> bool {
        self.has_links
    }

    /// Returns whether the map has got its first link since the last call.
    pub fn note_links(&mut self, has_links: bool) -> bool {
        !std::mem::replace(&mut self.has_links, has_links) && has_links
    }

    pub fn note_edit(&mut self, tile: Rect) {
        let is_full = self.edits.len() >= MAX_EDITS;
        match self.edits.last_mut() {
            Some(last) if is_full || last.meets(tile) => *last = last.union(tile),
            _ => self.edits.push(tile),
        }
    }

    /// If the map has changed since the last call, gives its revision then, and boxes round the
    /// tiles that have.
    pub fn note_revision(&mut self, revision: u64) -> Option<(u64, Vec<Rect>)> {
        let (old, edits) =
            (std::mem::replace(&mut self.revision, revision), std::mem::take(&mut self.edits));
        (old != revision).then_some((old, edits))
    }

    /// Where a quarry was first seen since [`Self::forget_sightings`], which may be `now`.
    pub fn sighting(&mut self, quarry: Identity, now: Option<Vec2>) -> Option<Vec2> {
        *self.sightings.entry(quarry).or_insert(now)
    }

    pub fn paid_for(&self, goal: Cell) -> u32 {
        self.paid.get(&goal).copied().unwrap_or(0)
    }

    pub fn note_paid(&mut self, goal: Cell, steps: u32) {
        self.paid.insert(goal, steps);
    }

    /// And what was paid to search for them.
    pub fn forget_sightings(&mut self) {
        self.sightings.clear();
        self.paid.clear();
    }

    /// Whether a loaded agenda is for so many slots.
    pub fn is_valid(&self, slots: usize) -> bool {
        self.next_plans.len() == slots
            && self.travellers.iter().all(|who| who.slot().index() < slots)
    }
}

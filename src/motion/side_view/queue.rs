//! Searches that wait their turn and are spread over ticks, so that neither many nor long ones make a
//! long tick.
//!
//! A search costs nothing if its goal's field or ranking happens to be kept. No result may depend on that, so
//! it is charged the steps that it would take from the start.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::routing;
use super::state::SideView;
use super::tuning::{LEAST_SEARCH, LONGEST_QUEUE, SEARCH_BUDGET};
use crate::map::Cell;
use crate::math::Vec2;
use crate::motion::bodies::store::Bodies;
use crate::motion::slot::{Identity, Slot};
use crate::nav::NavGrid;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct SearchQueue {
    /// Those who have asked since the last tick. Here and below, some may be gone.
    new: Vec<Identity>,
    /// In the order that they asked, each with its search.
    waiting: VecDeque<(Identity, SearchKey)>,
    searches: BTreeMap<SearchKey, SharedSearch>,
    /// The most searches that have waited at once since it was last empty.
    longest: u32,
    /// How many must now be finished, whatever they cost, for none to wait too long.
    overdue: f32,
}

/// Chasers share a search by the cell of their goal, and a walker has its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum SearchKey {
    Chase(Cell),
    Walk(Identity),
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct SharedSearch {
    waiting: u32,
    /// The steps that have been charged for, or `u32::MAX` once it was overdue.
    paid: u32,
}

impl SearchQueue {
    pub fn push(&mut self, who: Identity) {
        self.new.push(who);
    }
}

/// Goes on with the searches for as long as this tick has work, and lets those plan whose own is done.
pub(super) fn admit(side: &mut SideView, bodies: &Bodies, nav: &mut NavGrid) {
    let mut queue = std::mem::take(side.agenda().queue());
    for who in std::mem::take(&mut queue.new) {
        let chaser = bodies.find(who).filter(|&slot| bodies.quarry(slot).is_some());
        let cell = chaser.map(|slot| nav.grid().cell_at(target(side, slot).unwrap_or_default()));
        let key = cell.map_or(SearchKey::Walk(who), SearchKey::Chase);
        queue.waiting.push_back((who, key));
        let paid = cell.map_or(0, |cell| side.agenda().paid_for(cell));
        queue.searches.entry(key).or_insert(SharedSearch { waiting: 0, paid }).waiting += 1;
    }
    queue.longest = queue.longest.max(queue.searches.len() as u32);
    queue.overdue += queue.longest as f32 / bodies.clock().ticks(LONGEST_QUEUE) as f32;
    let mut left = SEARCH_BUDGET;
    while let Some(&(who, key)) = queue.waiting.front() {
        let search = queue.searches.entry(key).or_default();
        if let Some(slot) = bodies.find(who) {
            let most = search.paid.saturating_add(left);
            match steps(side, bodies, nav, slot, most) {
                Some(steps) => {
                    left -= steps.saturating_sub(search.paid);
                    search.paid = search.paid.max(steps);
                }
                None if queue.overdue >= 1.0 => {
                    queue.overdue -= 1.0;
                    (search.paid, left) = (u32::MAX, 0);
                }
                None => {
                    search.paid = most;
                    *side.agenda().queue() = queue;
                    return;
                }
            }
            if let SearchKey::Chase(cell) = key {
                side.agenda().note_paid(cell, search.paid);
            }
            side.state_mut(slot).journey.iter_mut().for_each(|journey| journey.end_search());
        }
        queue.waiting.pop_front();
        search.waiting = search.waiting.saturating_sub(1);
        if search.waiting == 0 {
            queue.overdue = (queue.overdue - f32::from(search.paid < u32::MAX)).max(0.0);
            queue.searches.remove(&key);
        }
    }
}

/// The place that a queued body wants a route to.
fn target(side: &SideView, slot: Slot) -> Option<Vec2> {
    side.state(slot).journey.as_ref()?.sought
}

/// What a body's search takes, if that is at most so many steps.
fn steps(
    side: &SideView,
    bodies: &Bodies,
    nav: &mut NavGrid,
    slot: Slot,
    most: u32,
) -> Option<u32> {
    let Some(target) = target(side, slot) else { return Some(0) };
    let mut level = nav.level(side.build(bodies, slot));
    let ends = routing::search_ends(side, bodies, &level, slot, target);
    let steps = ends.map_or(Some(0), |[from, goal]| {
        if bodies.quarry(slot).is_some() {
            level.search(from, goal, most as usize)
        } else {
            Some(level.walk_effort(from, goal))
        }
    })?;
    Some((steps as u32).max(LEAST_SEARCH)).filter(|&steps| steps <= most)
}

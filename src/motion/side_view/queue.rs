//! Walks that wait for their first search, so that many which start together make no long tick.
//!
//! A search costs nothing if its goal's field happens to be kept. No result may depend on that, so
//! its work is estimated from the map alone.

use std::collections::{BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::state::SideView;
use super::tuning::{LONGEST_QUEUE, SEARCH_BUDGET};
use crate::motion::bodies::store::Bodies;
use crate::motion::order::Order;
use crate::motion::slot::Identity;
use crate::nav::NavGrid;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct SearchQueue {
    /// In the order that they asked. Some may be gone.
    waiting: VecDeque<Identity>,
    /// The most that have waited at once since it was last empty.
    longest: u32,
}

impl SearchQueue {
    pub fn push(&mut self, who: Identity) {
        self.waiting.push_back(who);
        self.longest = self.longest.max(self.waiting.len() as u32);
    }
}

/// Lets as many plan as this tick has work for, and more if some would otherwise wait too long.
pub(super) fn admit(side: &mut SideView, bodies: &Bodies, nav: &mut NavGrid) {
    let least = side.agenda().queue().longest.div_ceil(bodies.clock().ticks(LONGEST_QUEUE));
    let (mut work, mut goals) = (0.0, BTreeSet::new());
    while let Some(&who) = side.agenda().queue().waiting.front() {
        if let Some(slot) = bodies.find(who) {
            if let Order::GoTo { to, .. } = *bodies.order(slot)
                && goals.insert(nav.grid().cell_at(to))
            {
                work += nav.level(side.build(bodies, slot)).search_work(bodies.position(slot), to);
                if work > SEARCH_BUDGET && goals.len() > least as usize {
                    return;
                }
            }
            side.state_mut(slot).journey.iter_mut().for_each(|it| it.is_queued = false);
        }
        side.agenda().queue().waiting.pop_front();
    }
    side.agenda().queue().longest = 0;
}

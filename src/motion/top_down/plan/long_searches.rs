//! The searches that are too long for one tick. They take turns, a slice in each tick, and hold up
//! no shorter one.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::trip::Trip;
use crate::math::Vec2;
use crate::motion::bodies::path_state::LongSearch;
use crate::motion::bodies::store::Bodies;
use crate::motion::slot::{Identity, Slot};
use crate::motion::top_down::control;
use crate::motion::tuning::SLICE_WORK;
use crate::nav::{NavGrid, Path, Route, SlicedQuery};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct LongSearches {
    queue: VecDeque<Identity>,
    running: Option<Running>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Running {
    who: Identity,
    query: SlicedQuery,
    /// Where the goal was as it began.
    end: Vec2,
    /// Of the grid that it searches.
    revision: u64,
    slices: u32,
}

impl Running {
    /// Whether the map and the walker are still as they were, but for a shove.
    fn serves(&self, bodies: &Bodies, nav: &NavGrid, slot: Slot) -> bool {
        let (now, query) = (Trip::of(bodies, nav, slot), self.query);
        let moved = now.from.x.abs_diff(query.from.x).max(now.from.y.abs_diff(query.from.y));
        self.revision == nav.revision() && now.agent == query.agent && moved <= 1
    }
}

impl LongSearches {
    pub fn add(&mut self, bodies: &mut Bodies, slot: Slot) {
        bodies.path_state_mut(slot).long_search = Some(LongSearch::Queued);
        self.queue.push_back(bodies.identity(slot));
    }

    /// Does one slice, if any walker waits. When that ends a search, gives its trip and its path.
    pub fn advance(
        &mut self,
        bodies: &mut Bodies,
        nav: &mut NavGrid,
    ) -> Option<(Trip, Option<Path>)> {
        let last = self
            .running
            .take()
            .and_then(|it| Some((waiting(bodies, it.who, LongSearch::Running)?, it)));
        let (slot, mut running) = match last {
            Some((slot, running)) if running.serves(bodies, nav, slot) => (slot, running),
            // Longer slices make sure that it ends, however often the map changes.
            Some((slot, old)) => {
                (slot, start(bodies, nav, slot, old.query.slice.saturating_mul(2)))
            }
            None => {
                let mut all = std::iter::from_fn(|| self.queue.pop_front());
                let slot = all.find_map(|it| waiting(bodies, it, LongSearch::Queued))?;
                (slot, start(bodies, nav, slot, SLICE_WORK))
            }
        };
        running.slices = running.slices.saturating_add(1);
        let route = nav.find_path_in_slices(running.query, running.slices);
        if matches!(route, Route::GaveUp) {
            self.running = Some(running);
            return None;
        }
        let Running { query: SlicedQuery { from, to, .. }, end, .. } = running;
        Some((Trip { from, to, end, ..Trip::of(bodies, nav, slot) }, route.path()))
    }
}

/// The body, if its request still stands and has got so far.
fn waiting(bodies: &Bodies, who: Identity, stage: LongSearch) -> Option<Slot> {
    bodies.find(who).filter(|&slot| {
        let path = bodies.path_state(slot);
        path.request.is_some() && path.long_search == Some(stage)
    })
}

fn start(bodies: &mut Bodies, nav: &NavGrid, slot: Slot, slice: u32) -> Running {
    control::stand_for_route(bodies, slot);
    bodies.path_state_mut(slot).long_search = Some(LongSearch::Running);
    let Trip { from, to, agent, end, .. } = Trip::of(bodies, nav, slot);
    let query = SlicedQuery { from, to, agent, slice };
    Running { who: bodies.identity(slot), query, end, revision: nav.revision(), slices: 0 }
}

//! A path search that is too long for one tick, done a slice at a time.
//!
//! The caller keeps only the query and a count of slices. The search itself is a cache: after a
//! load or a rollback, the slices that it lacks are done again, and end in the same slice.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::astar::AStar;
use super::buffers::SearchBuffers;
use super::goal::DiscGoal;
use super::landmarks::Estimates;
use super::path::Route;
use crate::map::Cell;
use crate::nav::cache::Tables;
use crate::nav::query::Agent;
use crate::nav::tuning::KEPT_SLICED_ROUTES;

/// A search for a cheapest path between two cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SlicedQuery {
    pub from: Cell,
    pub to: Cell,
    pub agent: Agent,
    /// The work in each slice.
    pub slice: u32,
}

/// What is known of the latest searches. It must be cleared when the grid changes.
#[derive(Default)]
pub(in crate::nav) struct SlicedSearches {
    running: Option<Running>,
    /// Each with the slices that it took and its route, the newest last.
    finished: VecDeque<(SlicedQuery, u32, Route)>,
}

struct Running {
    query: SlicedQuery,
    buffers: SearchBuffers,
    slices: u32,
    best: Option<(u64, Cell)>,
}

/// A clone is empty, and does again what it is asked for.
impl Clone for SlicedSearches {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl SlicedSearches {
    /// The outcome after so many slices, which is [`Route::GaveUp`] until the search is done.
    pub fn after(
        &mut self,
        tables: Tables<'_>,
        estimates: Option<Estimates<'_>>,
        query: SlicedQuery,
        slices: u32,
    ) -> Route {
        loop {
            if let Some((_, taken, route)) = self.finished.iter().find(|it| it.0 == query) {
                return if slices >= *taken { route.clone() } else { Route::GaveUp };
            }
            // New buffers cost less than wiping all that a long search has labelled.
            self.running.take_if(|running| running.query != query);
            let running = self.running.get_or_insert_with(|| {
                let buffers = SearchBuffers::new(tables.steps.layout());
                Running { query, buffers, slices: 0, best: None }
            });
            if running.slices >= slices {
                return Route::GaveUp;
            }
            let route = running.do_slice(tables, estimates);
            if !matches!(route, Route::GaveUp) {
                self.finished.push_back((query, running.slices, route));
                self.finished.drain(..self.finished.len().saturating_sub(KEPT_SLICED_ROUTES));
            }
        }
    }
}

impl Running {
    fn do_slice(&mut self, tables: Tables<'_>, estimates: Option<Estimates<'_>>) -> Route {
        let (Tables { steps: table, hops, .. }, query) = (tables, self.query);
        self.slices += 1;
        let goal = DiscGoal::new(table, query.to, 0.0, table.has_end_only_cells());
        let Some((start, goal)) = table.start(query.from).zip(goal) else {
            return Route::Unreachable;
        };
        let (layout, buffers) = (*table.layout(), &mut self.buffers);
        let mut search = match self.best {
            None => AStar::new(layout, table, hops, &goal, buffers, start, 0),
            Some(best) => AStar::resume(layout, table, hops, &goal, buffers, best),
        };
        search.improve(estimates, table, start);
        let is_done = search.run(search.work() + u64::from(query.slice));
        self.best = Some(search.best());
        search.finish(is_done).with_scale(table.key().scale)
    }
}

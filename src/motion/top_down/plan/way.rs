//! A way for a body: a cheapest path where that can be afforded, and else one in stretches.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::map::Cell;
use crate::math::Vec2;
use crate::motion::bodies::store::Bodies;
use crate::motion::slot::Slot;
use crate::motion::top_down::walk;
use crate::motion::tuning::{
    EXACT_WORK, EXACT_WORK_EACH_CELL, HASTE_AFTER, HUGE_MAP_CELLS, HUGE_MAP_EXACT_WORK,
    LEAST_EXACT_WORK,
};
use crate::nav::{Agent, Goal, Itinerary, NavGrid, Path, Search, Stretch, StretchQuery};

/// The most that have waited in a queue at once since it was last emptied. So the last of a crowd are
/// served like the first.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Backlog(u32);

impl Backlog {
    pub fn note(&mut self, waiting: usize) {
        self.0 = if waiting == 0 { 0 } else { self.0.max(waiting as u32) };
    }

    /// What each of them is allowed. On a small map there is no limit.
    pub fn effort(self, nav: &NavGrid) -> Effort {
        let is_huge = nav.grid().width() * nav.grid().height() > HUGE_MAP_CELLS;
        let (most, shared) = if is_huge { HUGE_MAP_EXACT_WORK } else { EXACT_WORK };
        let budget = nav.is_large().then(|| (shared / self.0.max(1)).clamp(LEAST_EXACT_WORK, most));
        Effort { budget, is_hasty: self.0 > HASTE_AFTER }
    }
}

/// How hard a way is sought.
#[derive(Clone, Copy)]
pub(crate) struct Effort {
    /// The work that a search for a cheapest path may take.
    pub budget: Option<u32>,
    /// Whether a stretch looks less far ahead.
    pub is_hasty: bool,
}

impl Effort {
    /// What a walker is allowed when no other waits.
    pub fn alone(nav: &NavGrid) -> Self {
        Backlog::default().effort(nav)
    }
}

pub(crate) struct Way {
    pub path: Path,
    /// If the path is a stretch that ends short of the goal, about how many pixels follow.
    pub beyond: Option<f32>,
    /// If it is a stretch, what the next search should be given.
    pub itinerary: Option<Arc<Itinerary>>,
}

impl Way {
    pub fn whole(path: Path) -> Self {
        Self { path, beyond: None, itinerary: None }
    }

    /// A way between two connected cells, and the work of finding it. A body that is on an
    /// `itinerary` keeps to it.
    pub fn find(
        nav: &mut NavGrid,
        (from, to, agent): (Cell, Cell, Agent),
        Effort { budget, is_hasty }: Effort,
        itinerary: Option<&Itinerary>,
    ) -> (Option<Self>, u32) {
        let mut work = 0u32;
        let mut exact = |nav: &mut NavGrid, budget| {
            let route =
                nav.find_path(from, Goal::Cell(to), &Search { budget, ..Search::by(agent) });
            work = work.saturating_add(nav.last_work());
            route.path().map(Self::whole)
        };
        let itinerary = itinerary.filter(|it| it.may_lead_to(to));
        let is_worth_trying = budget.is_none_or(|budget| {
            itinerary.is_none() && span(from, to).saturating_mul(EXACT_WORK_EACH_CELL) <= budget
        });
        let mut way = is_worth_trying.then(|| exact(nav, budget)).flatten();
        let mut more = 0;
        if way.is_none() && budget.is_some() {
            let query = StretchQuery { from, to, agent, itinerary, is_hasty };
            let (stretch, size) = (nav.find_stretch(query), nav.grid().cell_size());
            more = nav.last_work();
            let way_of = |Stretch { path, beyond, itinerary }| Self {
                path,
                beyond: beyond.map(|cells| cells * size),
                itinerary: Some(Arc::new(itinerary)),
            };
            // The hierarchy lacks only ways of a step or two, among cells that lead nowhere else.
            way = stretch.map(way_of).or_else(|| exact(nav, None));
        }
        (way, work.saturating_add(more))
    }
}

/// A path for a body that shows how its way to a place begins, and the work of finding it.
pub(crate) fn path_towards(
    bodies: &Bodies,
    nav: &mut NavGrid,
    slot: Slot,
    place: Vec2,
) -> (Option<Path>, u32) {
    let agent = walk::agent(bodies, slot, nav);
    let [from, to] = [bodies.position(slot), place].map(|point| nav.grid().cell_at(point));
    if !nav.connected(from, to, agent) {
        return (None, 1);
    }
    let itinerary = bodies.path_state(slot).itinerary.as_deref();
    let (way, work) = Way::find(nav, (from, to, agent), Effort::alone(nav), itinerary);
    (way.map(|way| way.path), work)
}

/// The steps between two cells over open ground.
pub(super) fn span(a: Cell, b: Cell) -> u32 {
    a.x.abs_diff(b.x).max(a.y.abs_diff(b.y))
}

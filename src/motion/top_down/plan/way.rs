//! A way for a body: a cheapest path where that can be afforded, and else one in stretches.

use std::sync::Arc;

use crate::map::Cell;
use crate::motion::tuning::EXACT_WORK_EACH_CELL;
use crate::nav::{Agent, Goal, Itinerary, NavGrid, Path, Search, Stretch};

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

    /// A way between two connected cells, and the work of finding it. A cheapest path may take
    /// `budget`, and with none it is always found. A body that is on an `itinerary` keeps to it.
    pub fn find(
        nav: &mut NavGrid,
        (from, to, agent): (Cell, Cell, Agent),
        budget: Option<u32>,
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
            let (stretch, size) =
                (nav.find_stretch(from, to, agent, itinerary), nav.grid().cell_size());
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

/// The steps between two cells over open ground.
pub(super) fn span(a: Cell, b: Cell) -> u32 {
    a.x.abs_diff(b.x).max(a.y.abs_diff(b.y))
}

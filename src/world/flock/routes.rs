//! Searching for a party's route.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::context::UpdateContext;
use super::density::Density;
use super::destination::{destination, nearest_reachable};
use super::tuning::{
    CROWD_COST, EXACT_WORK, LONGEST_ROUTE, REJOIN_AFTER, SEARCH_WORK, SHARING_COST,
};
use crate::map::{Cell, Tile};
use crate::math::Vec2;
use crate::motion::{Effort, Way};
use crate::nav::{Agent, ExtraCost, Goal, Ground, Itinerary, Path, Search};

/// What a party's routes must respect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct RouteRules {
    pub agent: Agent,
    /// Where other parties pass. It keeps the party to its own way whenever it plans again.
    pub avoid: Arc<BTreeSet<Cell>>,
    /// How many times running it has been stuck, each of which makes crowds costlier.
    pub stuck: u8,
}

impl RouteRules {
    /// In cells.
    pub fn crowd_cost(&self, density: &Density, cell: Cell) -> f32 {
        density.crowd(cell) * CROWD_COST * f32::from(1_u16 << self.stuck.min(8))
    }
}

/// A cost in cells, capped at the most that a search takes.
#[inline]
pub(super) fn extra(cells: f32) -> ExtraCost {
    if cells == 0.0 {
        return ExtraCost::NONE;
    }
    ExtraCost::new(cells.min(Tile::MAX_COST)).unwrap_or_default()
}

/// The cells of a path, up to `most` of its own, with no diagonal step past anything that has yet
/// to be opened.
pub(super) fn cells_of(path: &Path, most: usize, ground: Ground<'_>) -> Vec<Cell> {
    let mut cells: Vec<Cell> = Vec::new();
    let is_exit = |cell| path.walks().skip(1).any(|walk| walk[0] == cell);
    for cell in path.cells().take(most) {
        if let Some(last) = cells.last().filter(|last| last.x != cell.x && last.y != cell.y)
            && !is_exit(cell)
        {
            let sides = [Cell::new(last.x, cell.y), Cell::new(cell.x, last.y)];
            match sides.map(|side| ground.tile(side).is_solid()) {
                [false, false] => {}
                [true, false] => cells.push(sides[1]),
                _ => cells.push(sides[0]),
            }
        }
        cells.push(cell);
    }
    cells
}

/// What a search for a route is given, beside its ends.
#[derive(Clone, Copy)]
pub(super) struct RouteRequest<'a> {
    pub rules: &'a RouteRules,
    /// The px of a long way that will do.
    pub least: f32,
    /// What followed the party's last route.
    pub rest: Option<&'a Rest>,
}

pub(super) struct FoundRoute {
    /// Never empty.
    pub cells: Vec<Cell>,
    pub rest: Option<Rest>,
}

impl FoundRoute {
    pub fn whole(cells: Vec<Cell>) -> Self {
        Self { cells, rest: None }
    }
}

/// What follows a route that is only the start of a long way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Rest {
    pub end: Cell,
    /// An estimate, in px.
    pub length: f32,
    itinerary: Option<Arc<Itinerary>>,
}

/// `None` if there is no way.
pub(super) fn find_route(
    cx: &mut UpdateContext<'_>,
    from: Vec2,
    to: Vec2,
    request: RouteRequest<'_>,
) -> Option<FoundRoute> {
    let from = start(cx, from, request.rules)?;
    let to = destination(cx, from, to, request.rules.agent)?;
    route_between(cx, from, to, request)
}

/// To as near as it can get. No wall is breached for that.
pub(super) fn route_towards(
    cx: &mut UpdateContext<'_>,
    from: Vec2,
    to: Vec2,
    request: RouteRequest<'_>,
) -> Option<FoundRoute> {
    let agent = Agent { breaches: false, ..request.rules.agent };
    let rules = RouteRules { agent, ..request.rules.clone() };
    let from = start(cx, from, &rules)?;
    let to = nearest_reachable(cx, from, to, agent);
    route_between(cx, from, to, RouteRequest { rules: &rules, ..request })
}

fn start(cx: &mut UpdateContext<'_>, at: Vec2, rules: &RouteRules) -> Option<Cell> {
    let nav = &mut *cx.nav;
    nav.start_cell(nav.grid().cell_at(at), Agent { breaches: false, ..rules.agent })
}

/// Other parties' ways may lie anywhere, so they are weighed over the whole way.
fn route_between(
    cx: &mut UpdateContext<'_>,
    from: Cell,
    to: Cell,
    request: RouteRequest<'_>,
) -> Option<FoundRoute> {
    let rules = request.rules;
    if !rules.avoid.is_empty()
        && let Some(cells) = weighed_route(cx, (from, to), rules, usual_limits())
    {
        return Some(FoundRoute::whole(cells));
    }
    let FoundRoute { cells, rest } = plain_route(cx, from, to, request)?;
    Some(FoundRoute { cells: round_crowds(cx, &cells, rules).unwrap_or(cells), rest })
}

fn usual_limits() -> Search<'static> {
    Search { budget: Some(SEARCH_WORK), ..Search::default() }
}

/// If a plain route meets a crowd, one that weighs crowds until it is well past the last.
fn round_crowds(
    cx: &mut UpdateContext<'_>,
    plain: &[Cell],
    rules: &RouteRules,
) -> Option<Vec<Cell>> {
    let crowded = 1 + plain[1..].iter().rposition(|cell| cx.density.crowd(*cell) > 0.0)?;
    let past = crowded + (REJOIN_AFTER * cx.metrics.scale / cx.nav.grid().cell_size()) as usize;
    let last = plain.len() - 1;
    let tail =
        &plain[(past..last).find(|&it| cx.nav.fits(plain[it], rules.agent)).unwrap_or(last)..];
    let mut cells = weighed_route(cx, (plain[0], tail[0]), rules, usual_limits())?;
    // It may have come along the tail from the far side.
    let places: FxHashMap<Cell, usize> = tail.iter().copied().zip(0..).collect();
    if let Some(joins) = cells.iter().position(|cell| places.contains_key(cell)) {
        let place = places[&cells[joins]];
        cells.splice(joins.., tail[place..].iter().copied());
    }
    Some(cells)
}

/// A route that takes no heed of bodies. Of a long way, it may be only the start.
fn plain_route(
    cx: &mut UpdateContext<'_>,
    from: Cell,
    to: Cell,
    RouteRequest { rules, least, rest }: RouteRequest<'_>,
) -> Option<FoundRoute> {
    let cell_size = cx.nav.grid().cell_size();
    let in_cells = |px: f32| (px / cell_size) as usize;
    let budget = cx.nav.is_large().then_some(EXACT_WORK);
    let effort = Effort { budget, is_hasty: false };
    let most = in_cells(least + LONGEST_ROUTE * cx.metrics.scale);
    let (mut cells, mut itinerary) = (vec![from], rest.and_then(|it| it.itinerary.clone()));
    // Each stretch's itinerary, after the index of its first cell.
    let mut stretches = Vec::new();
    loop {
        let ends = (cells[cells.len() - 1], to, rules.agent);
        let (way, work) = Way::find(cx.nav, ends, effort, itinerary.as_deref());
        cx.work = cx.work.saturating_add(work);
        let Way { path, beyond, itinerary: next } = way?;
        stretches.push((cells.len() - 1, next.clone()));
        cells.extend(&cells_of(&path, most, cx.nav.ground(rules.agent.terrain))[1..]);
        let left = length_from(&path, most - 1) * cell_size;
        let beyond = if left > 0.0 { Some(left + beyond.unwrap_or(0.0)) } else { beyond };
        let spare = cells.len().checked_sub(in_cells(least));
        if beyond.is_none() || spare.is_some() || path.cells().len() == 1 {
            // An itinerary forgets what lies behind it, and the next route starts short of this one's end.
            let kept = stretches.into_iter().rfind(|it| it.0 <= spare.unwrap_or(0));
            let itinerary = kept.and_then(|it| it.1);
            let rest = beyond.map(|length| Rest { end: to, length, itinerary });
            return Some(FoundRoute { cells, rest });
        }
        itinerary = next;
    }
}

/// How many cells long a path is from its cell at an index. A link counts as one step.
fn length_from(path: &Path, index: usize) -> f32 {
    if index >= path.cells().len() {
        return 0.0;
    }
    let steps = path.cells().skip(index).zip(path.cells().skip(index + 1));
    let diagonals = steps.filter(|(from, to)| from.x != to.x && from.y != to.y).count();
    (path.cells().len() - 1 - index) as f32 + (std::f32::consts::SQRT_2 - 1.0) * diagonals as f32
}

/// The cheapest route when crowds and other parties' ways are counted, within the `budget` and the
/// `end_only` of `limits`.
pub(super) fn weighed_route(
    cx: &mut UpdateContext<'_>,
    (from, to): (Cell, Cell),
    rules: &RouteRules,
    limits: Search<'_>,
) -> Option<Vec<Cell>> {
    let (scale, density) = (cx.metrics.scale / cx.nav.grid().cell_size(), &cx.density);
    let cost = |cell| {
        let shared = f32::from(rules.avoid.contains(&cell));
        extra(shared * SHARING_COST * scale + rules.crowd_cost(density, cell))
    };
    let search = Search { agent: rules.agent, extra_cost: Some(&cost), ..limits };
    let route = cx.nav.find_path(from, Goal::Cell(to), &search);
    cx.charge();
    Some(cells_of(&route.path()?, usize::MAX, cx.nav.ground(rules.agent.terrain)))
}

//! Searching for a party's route, for distinct routes to one goal, and for places to search.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::barriers::{RouteWidths, footprint};
use super::context::UpdateContext;
use super::density::Density;
use super::destination::{destination, nearest_reachable};
use super::tuning::{
    BREACH_COST, CROWD_COST, DETOUR_WORK, EXACT_WORK, LONGEST_FLANK, LONGEST_ROUTE,
    MAX_SEARCH_RADIUS, SEARCH_WORK, SHARING_COST,
};
use crate::map::{Cell, Tile, TileKind};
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
    /// The px of a long way that will do. With none, the route is the whole of it.
    pub least: Option<f32>,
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

/// One way to the goal, and the rules that keep a party on it.
pub(super) struct Flank {
    pub route: Vec<Cell>,
    pub rules: RouteRules,
    cuts: Vec<Vec<Cell>>,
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

/// Walls to breach and other parties' ways may lie anywhere, so they are weighed over the whole way.
/// Crowds are weighed only if a plain route meets one, and as far as that route goes.
fn route_between(
    cx: &mut UpdateContext<'_>,
    from: Cell,
    to: Cell,
    request: RouteRequest<'_>,
) -> Option<FoundRoute> {
    let rules = request.rules;
    if (rules.agent.breaches || !rules.avoid.is_empty())
        && let Some(cells) = weighed_route(cx, (from, to), rules, SEARCH_WORK)
    {
        return Some(FoundRoute::whole(cells));
    }
    let FoundRoute { mut cells, rest } = plain_route(cx, from, to, request)?;
    if cells[1..].iter().any(|cell| cx.density.crowd(*cell) > 0.0) {
        let end = if rest.is_some() { cells[cells.len() - 1] } else { to };
        let budget = if cx.nav.is_large() { DETOUR_WORK } else { SEARCH_WORK };
        cells = weighed_route(cx, (from, end), rules, budget).unwrap_or(cells);
    }
    Some(FoundRoute { cells, rest })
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
    let budget = (least.is_some() && cx.nav.is_large()).then_some(EXACT_WORK);
    let effort = Effort { budget, is_hasty: false };
    let most = least.map_or(usize::MAX, |it| in_cells(it + LONGEST_ROUTE * cx.metrics.scale));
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
        let spare = cells.len().checked_sub(least.map_or(0, in_cells));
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

/// The cheapest route when crowds, walls to breach and other parties' ways are counted. `None` if
/// there is none, or it takes more work to find than `budget`.
fn weighed_route(
    cx: &mut UpdateContext<'_>,
    (from, to): (Cell, Cell),
    rules: &RouteRules,
    budget: u32,
) -> Option<Vec<Cell>> {
    let grid = &cx.world.map.grid;
    let (scale, density) = (cx.metrics.scale / grid.cell_size(), &cx.density);
    // The search holds the grid, so walls are read from the map as loaded and its edits.
    let edits: Option<BTreeMap<Cell, Tile>> =
        rules.agent.breaches.then(|| cx.nav.edits().tiles().iter().copied().collect());
    let cost = |cell| {
        let tile =
            edits.as_ref().map(|it| it.get(&cell).copied().unwrap_or_else(|| grid.tile(cell)));
        let breach = tile.is_some_and(|tile| tile.kind == TileKind::Breakable);
        let [breach, shared] = [breach, rules.avoid.contains(&cell)].map(f32::from);
        let penalty = breach * BREACH_COST + shared * SHARING_COST * scale;
        extra(penalty + rules.crowd_cost(density, cell))
    };
    let search =
        Search { extra_cost: Some(&cost), budget: Some(budget), ..Search::by(rules.agent) };
    let route = cx.nav.find_path(from, Goal::Cell(to), &search);
    cx.charge();
    Some(cells_of(&route.path()?, usize::MAX, cx.nav.ground(rules.agent.terrain)))
}

/// Up to `most` routes of which no two pass all the same narrow places, the best first. No
/// more of them lead through walls than there are members to breach those.
pub(super) fn flanks(cx: &mut UpdateContext<'_>, from: Vec2, most: usize) -> Vec<Flank> {
    let mut flanks: Vec<Flank> = Vec::new();
    for wide in [false, true] {
        if flanks.len() > 1 {
            break;
        }
        for flank in &mut flanks {
            flank.cuts = cuts(cx, &flank.route, wide);
        }
        while flanks.len() < most
            && let Some(flank) = next_flank(cx, from, &flanks, wide)
        {
            flanks.push(flank);
        }
    }
    let cuts: Vec<Vec<Cell>> = flanks.iter().flat_map(|it| it.cuts.clone()).collect();
    for flank in &mut flanks {
        let own = flank.route.iter().copied().collect();
        let others = cuts.iter().filter(|cut| misses(&own, cut));
        flank.rules.avoid = Arc::new(others.flatten().copied().collect());
    }
    flanks
}

fn cuts(cx: &UpdateContext<'_>, route: &[Cell], wide: bool) -> Vec<Vec<Cell>> {
    RouteWidths::new(cx.ground(), route, cx.metrics.scale, wide).cuts(wide)
}

fn next_flank(
    cx: &mut UpdateContext<'_>,
    from: Vec2,
    known: &[Flank],
    wide: bool,
) -> Option<Flank> {
    if known.iter().any(|flank| flank.cuts.is_empty()) {
        return None;
    }
    let breaching = known.iter().filter(|flank| flank.rules.agent.breaches).count();
    let agent = Agent { breaches: breaching < cx.activity.breachers.len(), ..cx.metrics.agent };
    let avoid = known.iter().flat_map(|flank| flank.cuts.iter().flatten().copied()).collect();
    let mut rules = RouteRules { agent, avoid: Arc::new(avoid), stuck: 0 };
    let request = RouteRequest { rules: &rules, least: None, rest: None };
    let route = find_route(cx, from, cx.goal, request)?.cells;
    let (grid, own) = (cx.nav.grid(), route.iter().copied().collect());
    let longest = |best: &Flank| {
        let scale = cx.metrics.scale / grid.cell_size();
        LONGEST_FLANK.0 * best.route.len() as f32 + LONGEST_FLANK.1 * scale
    };
    let is_worth_it = known.first().is_none_or(|best| route.len() as f32 <= longest(best))
        && known.iter().all(|flank| flank.cuts.iter().any(|cut| misses(&own, cut)));
    let mut covered = route.iter().flat_map(|cell| footprint(*cell, agent));
    rules.agent.breaches = covered.any(|cell| grid.tile(cell).kind == TileKind::Breakable);
    is_worth_it.then(|| Flank { cuts: cuts(cx, &route, wide), route, rules })
}

/// Up to `count` places within `radius` px on foot of the goal, far from it and from each
/// other. Those that cannot be seen from the goal come first.
pub(super) fn hiding_places(cx: &mut UpdateContext<'_>, radius: f32, count: usize) -> Vec<Vec2> {
    let (nav, agent) = (&mut *cx.nav, cx.metrics.agent);
    let reach = f64::from(radius / nav.grid().cell_size()).min(MAX_SEARCH_RADIUS);
    let fill = nav.flood_fill(nav.grid().cell_at(cx.goal), Some(reach), &Search::by(agent));
    let open = fill.iter().filter(|(cell, _)| !nav.ground(agent.terrain).tile(*cell).is_solid());
    let place = |(cell, _)| {
        let at = nav.waypoint(cell, agent);
        (at, if nav.sees(cx.goal, at) { 1.0 } else { 2.0 }, at.distance(cx.goal))
    };
    let mut places: Vec<(Vec2, f32, f32)> = open.map(place).collect();
    let mut chosen = Vec::new();
    while chosen.len() < count
        && let Some(&(best, _, gap)) =
            places.iter().max_by(|a, b| (a.1 * a.2).total_cmp(&(b.1 * b.2)))
        && (chosen.is_empty() || gap > cx.metrics.scale)
    {
        chosen.push(best);
        places.iter_mut().for_each(|(at, _, gap)| *gap = gap.min(at.distance(best)));
    }
    cx.charge();
    chosen
}

fn misses(route: &BTreeSet<Cell>, cut: &[Cell]) -> bool {
    !cut.iter().any(|cell| route.contains(cell))
}

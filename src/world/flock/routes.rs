//! Searching for a party's route, for distinct routes to one goal, and for places to search.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::barriers::{RouteWidths, footprint};
use super::context::UpdateContext;
use super::density::Density;
use super::destination::{destination, nearest_reachable};
use super::tuning::{
    BREACH_COST, CROWD_COST, LONGEST_FLANK, MAX_SEARCH_RADIUS, SEARCH_WORK, SHARING_COST,
};
use crate::map::{Cell, Tile, TileKind};
use crate::math::Vec2;
use crate::nav::{Agent, ExtraCost, Goal, Ground, Route, Search};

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
pub(super) fn extra(cells: f32) -> ExtraCost {
    ExtraCost::new(cells.min(Tile::MAX_COST)).unwrap_or_default()
}

/// The cells of a route, with no diagonal step past anything that has yet to be opened.
pub(super) fn cells_of(route: Route, ground: Ground<'_>) -> Option<Vec<Cell>> {
    let mut cells: Vec<Cell> = Vec::new();
    let path = route.path()?;
    let is_exit = |cell| path.walks().skip(1).any(|walk| walk[0] == cell);
    for cell in path.cells() {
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
    Some(cells)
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
    rules: &RouteRules,
) -> Option<Vec<Cell>> {
    let from = start(cx, from, rules)?;
    let to = destination(cx, from, to, rules.agent)?;
    route_between(cx, from, to, rules)
}

/// To as near as it can get. No wall is breached for that.
pub(super) fn route_towards(
    cx: &mut UpdateContext<'_>,
    from: Vec2,
    to: Vec2,
    rules: &RouteRules,
) -> Option<Vec<Cell>> {
    let rules = RouteRules { agent: Agent { breaches: false, ..rules.agent }, ..rules.clone() };
    let from = start(cx, from, &rules)?;
    let to = nearest_reachable(cx, from, to, rules.agent);
    route_between(cx, from, to, &rules)
}

fn start(cx: &mut UpdateContext<'_>, at: Vec2, rules: &RouteRules) -> Option<Cell> {
    let nav = &mut *cx.nav;
    nav.start_cell(nav.grid().cell_at(at), Agent { breaches: false, ..rules.agent })
}

fn route_between(
    cx: &mut UpdateContext<'_>,
    from: Cell,
    to: Cell,
    rules: &RouteRules,
) -> Option<Vec<Cell>> {
    let (plain, mut route) = (Search::by(rules.agent), Route::GaveUp);
    if rules.agent.breaches || !rules.avoid.is_empty() || !cx.density.is_empty() {
        let grid = &cx.world.map.grid;
        let (scale, density) = (cx.metrics.scale / grid.cell_size(), &cx.density);
        // The search holds the grid, so walls are read from the map as loaded and its edits.
        let edits: BTreeMap<Cell, Tile> = cx.nav.edits().tiles().iter().copied().collect();
        let cost = |cell| {
            let tile = || edits.get(&cell).copied().unwrap_or_else(|| grid.tile(cell));
            let breach = rules.agent.breaches && tile().kind == TileKind::Breakable;
            let shared = rules.avoid.contains(&cell);
            let [breach, shared] = [breach, shared].map(f32::from);
            let penalty = breach * BREACH_COST + shared * SHARING_COST * scale;
            extra(penalty + rules.crowd_cost(density, cell))
        };
        let weighed = Search { extra_cost: Some(&cost), budget: Some(SEARCH_WORK), ..plain };
        route = cx.nav.find_path(from, Goal::Cell(to), &weighed);
        cx.charge();
    }
    if route == Route::GaveUp {
        route = cx.nav.find_path(from, Goal::Cell(to), &plain);
        cx.charge();
    }
    cells_of(route, cx.nav.ground(rules.agent.terrain))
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
    let route = find_route(cx, from, cx.goal, &rules)?;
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

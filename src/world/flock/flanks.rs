//! Searching for distinct routes to one goal.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::barriers::{RouteWidths, footprint};
use super::context::UpdateContext;
use super::routes::{FoundRoute, RouteRequest, RouteRules, find_route, weighed_route};
use super::tuning::{LONGEST_FLANK, SEARCH_WORK};
use crate::map::{Cell, TileKind};
use crate::math::Vec2;
use crate::nav::{Agent, Search};

/// One way to the goal, and the rules that keep a party on it.
pub(super) struct Flank {
    pub route: Vec<Cell>,
    pub rules: RouteRules,
    cuts: Vec<Vec<Cell>>,
}

impl Flank {
    /// Its party breaches only if the route leads through a wall.
    fn new(cx: &UpdateContext<'_>, route: Vec<Cell>, mut rules: RouteRules, wide: bool) -> Self {
        let mut covered = route.iter().flat_map(|cell| footprint(*cell, rules.agent));
        let breaches = covered.any(|cell| cx.nav.grid().tile(cell).kind == TileKind::Breakable);
        rules.agent.breaches = breaches;
        Self { cuts: cuts(cx, &route, wide), route, rules }
    }
}

/// The goal is too far off, at about so many px on foot, to tell whether there are two ways.
pub(super) struct TooFar(pub f32);

/// Up to `most` routes of which no two pass all the same narrow places, the best first. No
/// more of them lead through walls than there are members to breach those.
pub(super) fn flanks(
    cx: &mut UpdateContext<'_>,
    from: Vec2,
    most: usize,
) -> Result<Vec<Flank>, TooFar> {
    let rules = rules_after(cx, &[]);
    let request = RouteRequest { rules: &rules, least: 0.0, rest: None };
    let Some(FoundRoute { cells, rest }) = find_route(cx, from, cx.goal, request) else {
        return Ok(Vec::new());
    };
    let length = cells.len() as f32 * cx.nav.grid().cell_size();
    if let Some(rest) = rest {
        return Err(TooFar(length + rest.length));
    }
    let mut flanks = vec![Flank::new(cx, cells, rules, false)];
    let allowance = cx.work.saturating_add(SEARCH_WORK);
    for wide in [false, true] {
        if wide {
            flanks[0].cuts = cuts(cx, &flanks[0].route, wide);
        }
        while flanks.len() < most
            && let Some(flank) = next_flank(cx, &flanks, wide, allowance)
        {
            flanks.push(flank);
        }
        if flanks.len() > 1 {
            break;
        } else if cx.work >= allowance {
            return Err(TooFar(length));
        }
    }
    let cuts: Vec<Vec<Cell>> = flanks.iter().flat_map(|it| it.cuts.clone()).collect();
    for flank in &mut flanks {
        let own = flank.route.iter().copied().collect();
        let others = cuts.iter().filter(|cut| misses(&own, cut));
        flank.rules.avoid = Arc::new(others.flatten().copied().collect());
    }
    Ok(flanks)
}

fn cuts(cx: &UpdateContext<'_>, route: &[Cell], wide: bool) -> Vec<Vec<Cell>> {
    RouteWidths::new(cx.ground(), route, cx.metrics.scale, wide).cuts(wide)
}

/// The rules for a route that is to differ from some others.
fn rules_after(cx: &UpdateContext<'_>, known: &[Flank]) -> RouteRules {
    let breaching = known.iter().filter(|flank| flank.rules.agent.breaches).count();
    let agent = Agent { breaches: breaching < cx.activity.breachers.len(), ..cx.metrics.agent };
    let avoid = known.iter().flat_map(|flank| flank.cuts.iter().flatten().copied()).collect();
    RouteRules { agent, avoid: Arc::new(avoid), stuck: 0 }
}

/// It gives up when the update's work passes `allowance`.
fn next_flank(
    cx: &mut UpdateContext<'_>,
    known: &[Flank],
    wide: bool,
    allowance: u32,
) -> Option<Flank> {
    if known.iter().any(|flank| flank.cuts.is_empty()) {
        return None;
    }
    let (best, rules) = (&known.first()?.route, rules_after(cx, known));
    let (from, to) = (*best.first()?, *best.last()?);
    let scale = cx.metrics.scale / cx.nav.grid().cell_size();
    let longest = (LONGEST_FLANK.0 * best.len() as f32 + LONGEST_FLANK.1 * scale) as u32;
    let has_links = cx.nav.has_had_links();
    let is_out_of_range = |cell: Cell| {
        let [a, b] = [from, to].map(|end| cell.x.abs_diff(end.x).max(cell.y.abs_diff(end.y)));
        longest < if has_links { 2 * a.min(b) } else { a + b }
    };
    let budget = Some(allowance.checked_sub(cx.work)?);
    let limits = Search { budget, end_only: Some(&is_out_of_range), ..Search::default() };
    let route = weighed_route(cx, (from, to), &rules, limits)?;
    let own = route.iter().copied().collect();
    let is_worth_it = route.len() <= longest as usize
        && known.iter().all(|flank| flank.cuts.iter().any(|cut| misses(&own, cut)));
    is_worth_it.then(|| Flank::new(cx, route, rules, wide))
}

fn misses(route: &BTreeSet<Cell>, cut: &[Cell]) -> bool {
    !cut.iter().any(|cell| route.contains(cell))
}

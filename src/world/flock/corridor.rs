//! One plan for a whole party: a route, and the way onward from every cell of a band round it.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::band::Band;
use super::barriers::{Barrier, RouteWidths, footprint};
use super::context::UpdateContext;
use super::density::samples;
use super::routes::{RouteRules, extra};
use super::tuning::{CELL_WORK, NEW_JAM, SAME_ORIGIN};
use crate::map::Cell;
use crate::math::Vec2;
use crate::motion::steering::cell_under;
use crate::nav::{Agent, Ground, NavGrid, Search};

/// The most cells of route that one straight leg stands for, which bounds the cost of finding it.
const LONGEST_LEG: usize = 64;

/// Cells round each member that the band takes in, wherever the member is.
const MEMBER_MARGIN: u32 = 2;

/// The way on from one cell.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct FlowCell {
    pub cell: Cell,
    /// An index into the corridor's flow. The goal's is its own.
    next: u32,
    /// To the goal, in px.
    pub remaining: f32,
    /// The direction of the nearest leg of the route, or zero.
    pub direction: Vec2,
    /// The next cell is reached through a link.
    pub takes_link: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Corridor {
    rules: RouteRules,
    /// The point that it was planned to.
    goal: Vec2,
    /// There is no way to the goal, so the route ends as near to it as it can.
    falls_short: bool,
    /// The route's corners. Never empty.
    corners: Vec<Vec2>,
    /// The index of each corner at which the route enters a link.
    entries: Vec<usize>,
    /// In the order in which they are met.
    barriers: Vec<Barrier>,
    /// How far the goal is, in px, from each cell of the route where members take turns: it has
    /// worse ground beside it, as a bridge does, or two do not fit abreast.
    narrows: Vec<f32>,
    /// The weight of the bodies that stood on the route when it was planned.
    crowd: f32,
    /// How far the band reaches to each side of the route, in cells.
    reach: u32,
    flow: Vec<FlowCell>,
    #[serde(skip)]
    index: FxHashMap<Cell, u32>,
}

impl Corridor {
    /// `members` are where the party stands. It costs one flow field over the band.
    pub fn new(
        cx: &mut UpdateContext<'_>,
        route: &[Cell],
        goal: Vec2,
        falls_short: bool,
        rules: RouteRules,
        members: &[Vec2],
    ) -> Self {
        let agent = rules.agent;
        let links: Vec<usize> = (0..route.len() - 1)
            .filter(|&index| takes_link(cx.nav, route[index], route[index + 1], agent))
            .collect();
        let (nav, ground) = (&*cx.nav, cx.nav.ground(agent.terrain));
        let corners = straighten(cx, route, &links, &rules);
        let entries = (0..corners.len()).filter(|&it| links.contains(&corners[it])).collect();
        let points: Vec<Vec2> = corners.iter().map(|it| nav.waypoint(route[*it], agent)).collect();
        let reach = Self::reach_for(cx, members.len());
        let mut band = Band::default();
        for (ends, leg) in corners.windows(2).zip(points.windows(2)) {
            if links.contains(&ends[0]) {
                continue;
            }
            let direction = (leg[1] - leg[0]).unit();
            let straight = samples(nav.grid(), leg[0], leg[1]).map(|at| nav.grid().cell_at(at));
            let walked = route[ends[0]..=ends[1]].iter().flat_map(|cell| footprint(*cell, agent));
            let open = straight.filter(|cell| !ground.tile(*cell).is_solid());
            open.chain(walked).for_each(|cell| band.add(cell, direction));
        }
        route.iter().for_each(|cell| band.add(*cell, Vec2::ZERO));
        // A party that has been stuck leaves crowds out, so that nobody is led into one.
        let is_open = |cell| {
            !ground.tile(cell).is_solid()
                && !rules.avoid.contains(&cell)
                && (rules.stuck == 0 || cx.density.crowd(cell) < 1.0)
        };
        band.widen(0, reach, is_open);
        let rim = band.cells.len();
        members.iter().for_each(|at| band.add(nav.grid().cell_at(*at), Vec2::ZERO));
        band.widen(rim, MEMBER_MARGIN + u32::from(agent.width), is_open);

        let (barriers, narrows, flow, index) = Default::default();
        let mut corridor = Self {
            rules,
            goal,
            falls_short,
            corners: points,
            entries,
            barriers,
            narrows,
            crowd: 0.0,
            reach,
            flow,
            index,
        };
        corridor.crowd = corridor.crowd_now(cx);
        corridor.flood(cx, &band, &route[route.len() - 1..]);
        let widths = RouteWidths::new(corridor.ground(cx.nav), route, cx.metrics.scale, false);
        let barriers = widths.barriers(agent);
        let measure = |(cell, barrier)| {
            Some(Barrier { remaining: corridor.flow_at(cell)?.remaining, ..barrier })
        };
        corridor.barriers = barriers.into_iter().filter_map(measure).collect();
        let two_abreast = 4.0 * cx.metrics.radius / cx.nav.grid().cell_size();
        let narrows = route.iter().enumerate().filter(|(index, cell)| {
            widths.width(*index) < two_abreast
                || is_shore(cx.nav.ground(agent.terrain), **cell, agent)
        });
        corridor.narrows =
            narrows.filter_map(|(_, cell)| Some(corridor.flow_at(*cell)?.remaining)).collect();
        corridor
    }

    pub fn goal(&self) -> Vec2 {
        self.goal
    }

    pub fn agent(&self) -> Agent {
        self.rules.agent
    }

    /// The grid as its party meets it.
    #[inline]
    pub fn ground<'a>(&self, nav: &'a NavGrid) -> Ground<'a> {
        nav.ground(self.rules.agent.terrain)
    }

    /// The ends of the link that is taken from a cell's waypoint.
    pub fn link_at(&self, waypoint: Vec2, nav: &NavGrid) -> Option<[Cell; 2]> {
        let flow = self.flow_at(cell_under(nav, waypoint, self.agent()))?;
        flow.takes_link.then(|| [flow.cell, self.flow[flow.next as usize].cell])
    }

    /// The straight lines of the route that are walked.
    fn legs(&self) -> impl Iterator<Item = &[Vec2]> {
        let legs = self.corners.windows(2).enumerate();
        legs.filter(|(index, _)| !self.entries.contains(index)).map(|(_, leg)| leg)
    }

    pub fn falls_short(&self) -> bool {
        self.falls_short
    }

    pub fn corners(&self) -> &[Vec2] {
        &self.corners
    }

    pub fn barriers(&self) -> &[Barrier] {
        &self.barriers
    }

    /// Whether `count` members could walk it from about `from` to `to`, with nobody standing on it.
    pub fn serves(
        &self,
        from: Vec2,
        to: Vec2,
        rules: &RouteRules,
        count: usize,
        cx: &UpdateContext<'_>,
    ) -> bool {
        self.goal == to
            && self.rules == *rules
            && self.reach >= Self::reach_for(cx, count)
            && self.corners[0].distance(from) <= SAME_ORIGIN * cx.metrics.scale
            && self.ground(cx.nav).can_walk_straight(from, self.corners[0], 0.0)
            && self.crowd_now(cx) < NEW_JAM
    }

    /// Whether a crowd has come to stand on the route since it was planned.
    pub fn has_new_jam(&self, cx: &UpdateContext<'_>) -> bool {
        self.crowd_now(cx) >= self.crowd + NEW_JAM
    }

    /// In cells. The band grows by steps along the axes, so a diagonal route needs √2 times as
    /// many.
    fn reach_for(cx: &UpdateContext<'_>, count: usize) -> u32 {
        let px = std::f32::consts::SQRT_2 * cx.metrics.extent(count) + 2.0 * cx.metrics.scale;
        (px / cx.nav.grid().cell_size()).ceil() as u32
    }

    fn flood(&mut self, cx: &mut UpdateContext<'_>, band: &Band, goal: &[Cell]) {
        let outside = |cell| !band.directions.contains_key(&cell);
        let cost = |cell| extra(self.rules.crowd_cost(&cx.density, cell));
        let search = Search {
            end_only: Some(&outside),
            extra_cost: if cx.density.is_empty() { None } else { Some(&cost) },
            ..Search::by(self.rules.agent)
        };
        // Any bound makes the field's memory follow the band, and not the map.
        let field = cx.nav.flow_field(goal, Some(f64::from(f32::MAX)), &search);
        cx.charge();
        cx.work = cx.work.saturating_add(CELL_WORK * band.cells.len() as u32);
        let costed = band.cells.iter().filter_map(|&cell| Some((field.cost_at(cell)?, cell)));
        let mut cells: Vec<(f64, Cell)> = costed.collect();
        cells.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.index.reserve(cells.len());
        for (_, cell) in cells {
            let takes_link = field.exit_at(cell).is_some();
            self.join(cell, field.step_at(cell), takes_link, band.directions[&cell], cx.nav);
        }
    }

    /// With no `next`, it is the goal. A cell that leads nowhere known is left out.
    fn join(
        &mut self,
        cell: Cell,
        next: Option<Cell>,
        takes_link: bool,
        direction: Vec2,
        nav: &NavGrid,
    ) {
        let own = self.flow.len() as u32;
        let (next, remaining) = match next.map(|next| (self.index.get(&next), next)) {
            None => (own, 0.0),
            Some((Some(&index), next)) => {
                let grid = nav.grid();
                let step = if takes_link {
                    grid.cell_size()
                } else {
                    grid.centre(cell).distance(grid.centre(next))
                };
                (index, self.flow[index as usize].remaining + step)
            }
            Some((None, _)) => return,
        };
        self.index.insert(cell, own);
        self.flow.push(FlowCell { cell, next, remaining, direction, takes_link });
    }

    /// Adds a straggler's way to the corridor, where it ends, so that others can share it.
    pub fn add_trail(&mut self, trail: &[Cell], nav: &mut NavGrid) {
        for step in trail.windows(2).rev() {
            if self.flow_at(step[0]).is_none() {
                let takes_link = takes_link(nav, step[0], step[1], self.agent());
                self.join(step[0], Some(step[1]), takes_link, Vec2::ZERO, nav);
            }
        }
    }

    #[inline]
    pub fn flow_at(&self, cell: Cell) -> Option<&FlowCell> {
        self.index.get(&cell).map(|index| &self.flow[*index as usize])
    }

    /// So many steps on, or the goal, or the entry of a link.
    #[inline]
    pub fn after<'a>(&'a self, flow: &'a FlowCell, steps: usize) -> &'a FlowCell {
        (0..steps).fold(
            flow,
            |flow, _| if flow.takes_link { flow } else { &self.flow[flow.next as usize] },
        )
    }

    /// Whether one who has `remaining` px to go is within `range` px of a barrier, on either side.
    #[inline]
    pub fn has_barrier_near(&self, remaining: f32, range: f32) -> bool {
        let next = self.barriers.partition_point(|barrier| barrier.remaining > remaining + range);
        self.barriers.get(next).is_some_and(|barrier| barrier.remaining > remaining - range)
    }

    pub fn has_narrows(&self) -> bool {
        !self.narrows.is_empty()
    }

    /// Whether one who has `remaining` px to go is up to `before` px before a place where members
    /// take turns, or up to `past` px past it.
    #[inline]
    pub fn has_narrows_near(&self, remaining: f32, before: f32, past: f32) -> bool {
        let next = self.narrows.partition_point(|it| *it > remaining + past);
        self.narrows.get(next).is_some_and(|it| *it > remaining - before)
    }

    /// How many cells it covers.
    pub fn size(&self) -> usize {
        self.flow.len()
    }

    /// The weight of the bodies that stand on the route.
    fn crowd_now(&self, cx: &UpdateContext<'_>) -> f32 {
        let grid = cx.nav.grid();
        self.legs().map(|leg| cx.density.crowd_along(grid, leg[0], leg[1])).sum()
    }

    /// Where the route ends.
    pub fn end(&self) -> Vec2 {
        self.corners[self.corners.len() - 1]
    }

    /// The route's corners within `range` px of a point. On costly ground, it has one in each cell.
    /// The first is left out, since it is only where somebody happened to stand.
    pub fn corners_near(&self, at: Vec2, range: f32) -> impl Iterator<Item = Vec2> {
        self.corners[1..].iter().copied().filter(move |it| it.distance_squared(at) <= range * range)
    }

    /// The route's length, in px.
    pub fn length(&self) -> f32 {
        self.legs().map(|leg| leg[0].distance(leg[1])).sum()
    }

    /// The point so far along the route, and its direction there. The end legs run on for ever.
    pub fn along(&self, mut distance: f32) -> (Vec2, Vec2) {
        let mut legs = self.legs().peekable();
        while let Some(leg) = legs.next() {
            let (length, way) = (leg[0].distance(leg[1]), (leg[1] - leg[0]).unit());
            if distance <= length || legs.peek().is_none() {
                return (leg[0] + way * distance, way);
            }
            distance -= length;
        }
        (self.end() + Vec2::new(distance, 0.0), Vec2::new(1.0, 0.0))
    }

    /// After loading. Returns whether it is sound.
    pub fn restore(&mut self) -> bool {
        self.index = self.flow.iter().map(|flow| flow.cell).zip(0..).collect();
        !self.corners.is_empty() && self.flow.iter().all(|it| (it.next as usize) < self.flow.len())
    }
}

/// Whether an agent at `cell` has costlier or end-only ground beside it.
fn is_shore(ground: Ground<'_>, cell: Cell, agent: Agent) -> bool {
    let cost = ground.tile(cell).slowed_cost();
    let mut around = footprint(cell, Agent { width: agent.width.saturating_add(2), ..agent });
    ground.rough_clearance(cell) < agent.width
        && around.any(|it| ground.tile(it).slowed_cost() > cost || ground.tile(it).end_only)
}

/// Whether a route goes from one cell to the next through a link.
fn takes_link(nav: &mut NavGrid, from: Cell, to: Cell, agent: Agent) -> bool {
    nav.has_had_links() && nav.link_between(from, to, agent).is_some()
}

/// The indices of the cells of a route between which a body can walk straight, past no crowd.
/// Each of the sorted indices `links`, at which a link is entered, is one, and so is the next.
fn straighten(
    cx: &UpdateContext<'_>,
    route: &[Cell],
    links: &[usize],
    rules: &RouteRules,
) -> Vec<usize> {
    let nav = &*cx.nav;
    let is_clear = |from: usize, to: usize| {
        let [from, to] = [from, to].map(|index| nav.waypoint(route[index], rules.agent));
        nav.ground(rules.agent.terrain).can_walk_straight(from, to, cx.metrics.radius)
            && cx.density.crowd_along(nav.grid(), from, to) < 1.0
    };
    let (mut corners, mut from) = (vec![0], 0);
    while from + 1 < route.len() {
        let end = links.iter().find(|&&entry| entry >= from).map_or(route.len(), |entry| entry + 1);
        let farther = from + 2..end.min(from + LONGEST_LEG);
        from = farther.take_while(|to| is_clear(from, *to)).last().unwrap_or(from + 1);
        corners.push(from);
    }
    corners
}

//! One plan for a whole party: a route, and the way onward from every cell of a band round it.
//!
//! The band is laid a stage at a time, a little ahead of the party, since a long route is often
//! given up for another before it is walked.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::band::Band;
use super::barriers::{Barrier, RouteWidths, footprint};
use super::context::UpdateContext;
use super::flow::{Flow, FlowCell, step_length};
use super::legs::Legs;
use super::routes::{FoundRoute, Rest, RouteRules, extra};
use super::tuning::{CELL_WORK, LOOK_AHEAD, NEW_JAM, ROUTE_CELL_WORK, SAME_ORIGIN, STAGE};
use crate::map::Cell;
use crate::math::Vec2;
use crate::motion::steering::cell_under;
use crate::nav::{Agent, Ground, NavGrid, Search};

/// Cells round each member that the band takes in, wherever the member is.
const MEMBER_MARGIN: u32 = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Corridor {
    rules: RouteRules,
    /// The point that it was planned to.
    goal: Vec2,
    /// There is no way to the goal, so the way ends as near to it as it can.
    falls_short: bool,
    /// Where the way ends.
    end: Vec2,
    /// Each cell of the route, with the px from it to the end of the way. Never empty.
    route: Arc<[(Cell, f32)]>,
    /// What follows, if the route is only the start of a long way.
    rest: Option<Rest>,
    legs: Legs,
    /// In the order in which they are met.
    barriers: Vec<Barrier>,
    /// How far the goal is, in px, from each cell of the route where members take turns: it has
    /// worse ground beside it, as a bridge does, or two do not fit abreast.
    narrows: Vec<f32>,
    /// The index in the route of each barrier, and of each of the narrows.
    barrier_indices: Vec<usize>,
    narrow_indices: Vec<usize>,
    /// The weight of the bodies that stood on the route when it was planned.
    crowd: f32,
    /// How far the band reaches to each side of the route, in cells.
    reach: u32,
    /// The index in the route up to which the band has been laid.
    laid: usize,
    flow: Flow,
}

impl Corridor {
    /// `members` are where the party stands, up to `lead` px along the route. It costs one flow
    /// field over the first stage of the band.
    pub fn new(
        cx: &mut UpdateContext<'_>,
        FoundRoute { cells, rest }: FoundRoute,
        (goal, falls_short): (Vec2, bool),
        rules: RouteRules,
        (members, lead): (&[Vec2], f32),
    ) -> Self {
        let (agent, last) = (rules.agent, cells.len() - 1);
        let links: Vec<usize> =
            (0..last).filter(|&it| takes_link(cx.nav, cells[it], cells[it + 1], agent)).collect();
        let (grid, ground) = (cx.nav.grid(), cx.nav.ground(agent.terrain));
        let beyond = rest.as_ref().map_or(0.0, |rest| rest.length);
        let mut route: Vec<(Cell, f32)> = cells.iter().map(|cell| (*cell, beyond)).collect();
        for index in (0..last).rev() {
            let is_link = links.binary_search(&index).is_ok();
            route[index].1 =
                route[index + 1].1 + step_length(grid, cells[index], cells[index + 1], is_link);
        }
        let widths = RouteWidths::new(ground, &cells, cx.metrics.scale, false);
        let measure =
            |(index, it): (usize, _)| (index, Barrier { remaining: route[index].1, ..it });
        let (barrier_indices, barriers) = widths.barriers(agent).into_iter().map(measure).unzip();
        let two_abreast = 4.0 * cx.metrics.radius / grid.cell_size();
        let (narrow_indices, narrows) = (0..=last)
            .filter(|&it| widths.width(it) < two_abreast || is_shore(ground, cells[it], agent))
            .map(|index| (index, route[index].1))
            .unzip();
        let start = route[0].1;
        let mut corridor = Self {
            legs: Legs::new(cx, &cells, &links, &rules),
            end: ground.waypoint(rest.as_ref().map_or(cells[last], |rest| rest.end), agent),
            rules,
            goal,
            falls_short,
            route: route.into(),
            rest,
            barriers,
            narrows,
            barrier_indices,
            narrow_indices,
            crowd: 0.0,
            reach: Self::reach_for(cx, members.len()),
            laid: 0,
            flow: Flow::default(),
        };
        cx.work = cx.work.saturating_add(ROUTE_CELL_WORK.saturating_mul(cells.len() as u32));
        corridor.crowd = corridor.crowd_now(cx);
        corridor.lay_stage(start - lead, members, cx);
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
        flow.takes_link().then(|| [flow.cell, self.flow.next(flow).cell])
    }

    pub fn falls_short(&self) -> bool {
        self.falls_short
    }

    pub fn corners(&self) -> &[Vec2] {
        self.legs.corners()
    }

    pub fn barriers(&self) -> &[Barrier] {
        &self.barriers
    }

    pub fn rest(&self) -> Option<&Rest> {
        self.rest.as_ref()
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
        let start = self.corners()[0];
        self.goal == to
            && self.rules == *rules
            && self.reach >= Self::reach_for(cx, count)
            && start.distance(from) <= SAME_ORIGIN * cx.metrics.scale
            && self.ground(cx.nav).can_walk_straight(from, start, 0.0)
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

    /// The px of band that lie ahead of the front of `count` members, so that they never steer for
    /// the end of a stage.
    pub fn margin_for(cx: &UpdateContext<'_>, count: usize) -> f32 {
        Self::margin(Self::reach_for(cx, count), cx)
    }

    fn margin(reach: u32, cx: &UpdateContext<'_>) -> f32 {
        reach as f32 * cx.nav.grid().cell_size() + 2.0 * LOOK_AHEAD * cx.metrics.scale
    }

    /// Whether a party whose front has so many px to go nears the end of a route that is only the
    /// start of its way.
    pub fn is_running_out(&self, front: f32, cx: &UpdateContext<'_>) -> bool {
        self.rest.as_ref().is_some_and(|rest| front < rest.length + Self::margin(self.reach, cx))
    }

    /// Whether such a party nears the end of the band, and more can be laid.
    pub fn needs_stage(&self, front: f32, cx: &UpdateContext<'_>) -> bool {
        self.laid + 1 < self.route.len()
            && front < self.route[self.laid].1 + Self::margin(self.reach, cx)
    }

    /// Lays more of the band for such a party, and round `members`. It costs one flow field.
    pub fn lay_stage(&mut self, front: f32, members: &[Vec2], cx: &mut UpdateContext<'_>) {
        let stage = STAGE * cx.metrics.scale;
        let until = front - Self::margin(self.reach, cx) - stage;
        let last = self.route.len() - 1;
        // A short last stage is not worth a field of its own.
        let wanted = if until < self.route[last].1 + 0.5 * stage {
            last
        } else {
            self.route.partition_point(|it| it.1 > until).clamp(self.laid, last)
        };
        let (end, cell, beyond) = self.stage_end(wanted, cx.nav);
        // The last stage closes in on its end, so that part is laid again.
        let stage = self.laid.saturating_sub(self.reach as usize)..=end;
        let band = self.band(stage.clone(), members, cx);
        let outside = |cell| !band.contains(cell);
        let cost = |cell| extra(self.rules.crowd_cost(&cx.density, cell));
        let search = Search {
            end_only: Some(&outside),
            extra_cost: if cx.density.is_empty() { None } else { Some(&cost) },
            ..Search::by(self.rules.agent)
        };
        // Any bound makes the field's memory follow the band, and not the map.
        let field = cx.nav.flow_field(&[cell], Some(f64::from(f32::MAX)), &search);
        cx.charge();
        cx.work = cx.work.saturating_add(CELL_WORK * band.len() as u32);
        self.flow.take(&field, &band, beyond, cx.nav.grid());
        self.laid = end;
        // Members measure their way by the flow, which may differ a little from the route.
        let barriers = self.barriers.iter_mut().map(|barrier| &mut barrier.remaining);
        let narrows = self.narrows.iter_mut().zip(&self.narrow_indices);
        for (remaining, index) in barriers.zip(&self.barrier_indices).chain(narrows) {
            if stage.contains(index)
                && let Some(flow) = self.flow.at(self.route[*index].0)
            {
                *remaining = flow.remaining;
            }
        }
    }

    /// Where a stage ends that reaches an index of the route: the index, the cell, and the px that
    /// remain from there. It is on a leg, which may run far from the route's own cells.
    fn stage_end(&self, index: usize, nav: &mut NavGrid) -> (usize, Cell, f32) {
        let abreast = self.legs.abreast_of(index);
        let (corner, remaining) = self.route[abreast.corner];
        let cell = cell_under(nav, abreast.at, self.agent());
        if abreast.corner == index
            || !nav.fits(cell, self.agent())
            || self.ground(nav).tile(cell).is_rough()
        {
            return (abreast.corner, corner, remaining);
        }
        let [across, down] = [cell.x.abs_diff(corner.x), cell.y.abs_diff(corner.y)];
        let steps =
            across.max(down) as f32 + (std::f32::consts::SQRT_2 - 1.0) * across.min(down) as f32;
        (index, cell, remaining + steps * nav.grid().cell_size())
    }

    /// The open ground round part of the route, and round `members`.
    fn band(
        &self,
        indices: std::ops::RangeInclusive<usize>,
        members: &[Vec2],
        cx: &UpdateContext<'_>,
    ) -> Band {
        let (rules, ground, mut band) = (&self.rules, self.ground(cx.nav), Band::default());
        for index in indices {
            let abreast = self.legs.abreast_of(index);
            let straight = cell_under(cx.nav, abreast.at, rules.agent);
            if !ground.tile(straight).is_solid() {
                band.add(straight, abreast.leg);
            }
            footprint(self.route[index].0, rules.agent).for_each(|it| band.add(it, abreast.leg));
        }
        // A party that has been stuck leaves crowds out, so that nobody is led into one.
        let is_open = |cell| {
            !ground.tile(cell).is_solid()
                && !rules.avoid.contains(&cell)
                && (rules.stuck == 0 || cx.density.crowd(cell) < 1.0)
        };
        band.widen(0, self.reach, is_open);
        let rim = band.len();
        members.iter().for_each(|at| band.add(ground.grid().cell_at(*at), None));
        band.widen(rim, MEMBER_MARGIN + u32::from(rules.agent.width), is_open);
        band
    }

    /// Adds a straggler's way to the corridor, where it ends, so that others can share it.
    pub fn add_trail(&mut self, trail: &[Cell], nav: &mut NavGrid) {
        for step in trail.windows(2).rev() {
            if self.flow_at(step[0]).is_none() {
                let takes_link = takes_link(nav, step[0], step[1], self.agent());
                self.flow.join(step[0], (step[1], takes_link), nav.grid());
            }
        }
    }

    #[inline]
    pub fn flow_at(&self, cell: Cell) -> Option<FlowCell> {
        self.flow.at(cell)
    }

    /// So many steps on, or the end of the band, or the entry of a link.
    #[inline]
    pub fn after(&self, flow: FlowCell, steps: usize) -> FlowCell {
        self.flow.after(flow, steps)
    }

    /// The direction of the nearest leg of the route, or zero.
    #[inline]
    pub fn direction_at(&self, flow: FlowCell) -> Vec2 {
        self.legs.direction(flow.leg)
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
        self.flow.size()
    }

    /// The weight of the bodies that stand on the route.
    fn crowd_now(&self, cx: &UpdateContext<'_>) -> f32 {
        let grid = cx.nav.grid();
        self.legs.walked().map(|leg| cx.density.crowd_along(grid, leg[0], leg[1])).sum()
    }

    /// Where the way ends.
    pub fn end(&self) -> Vec2 {
        self.end
    }

    /// The route's corners within `range` px of a point. On costly ground, it has one in each cell.
    /// The first is left out, since it is only where somebody happened to stand.
    pub fn corners_near(&self, at: Vec2, range: f32) -> impl Iterator<Item = Vec2> {
        let corners = self.corners()[1..].iter().copied();
        corners.filter(move |it| it.distance_squared(at) <= range * range)
    }

    /// The way's length, in px.
    pub fn length(&self) -> f32 {
        self.legs.length() + self.rest.as_ref().map_or(0.0, |rest| rest.length)
    }

    /// The point so far along the route, and its direction there. The end legs run on for ever.
    pub fn along(&self, distance: f32) -> (Vec2, Vec2) {
        self.legs.along(distance)
    }

    /// After loading. Returns whether it is sound.
    pub fn restore(&mut self) -> bool {
        let mut indices = self.barrier_indices.iter().chain(&self.narrow_indices);
        self.flow.restore()
            && self.legs.fits(self.route.len())
            && self.laid < self.route.len()
            && indices.all(|index| *index < self.route.len())
    }
}

/// Whether an agent at `cell` has costlier or end-only ground beside it.
fn is_shore(ground: Ground<'_>, cell: Cell, agent: Agent) -> bool {
    ground.may_be_rough() && ground.rough_clearance(cell) < agent.width && {
        let cost = ground.tile(cell).slowed_cost();
        let mut around = footprint(cell, Agent { width: agent.width.saturating_add(2), ..agent });
        around.any(|it| ground.tile(it).slowed_cost() > cost || ground.tile(it).end_only)
    }
}

/// Whether a route goes from one cell to the next through a link.
fn takes_link(nav: &mut NavGrid, from: Cell, to: Cell, agent: Agent) -> bool {
    nav.has_had_links() && nav.link_between(from, to, agent).is_some()
}

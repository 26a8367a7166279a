//! The questions that a body asks about the ground around it.

use std::sync::Arc;

use super::build::Build;
use super::flight::Flight;
use super::flood::{Flood, Visit};
use super::graph::Graph;
use super::heights::Heights;
use super::hierarchy::{Hierarchy, Stretches};
use super::momentum::Approach;
use super::moves::{Move, Way};
use super::obstacles::{Obstacle, Obstacles};
use super::routes::Aim;
use super::span::Span;
use super::survey::Section;
use super::tiles::Tiles;
use super::tuning::{GRIP, REFUGE_EFFORT, REFUGE_RANGE};
use super::walking::walk_short_of_ledges;
use crate::math::{Rect, Vec2};

/// The map as it is to one build. Points are where a body's centre is when it stands.
pub(crate) struct Level<'a> {
    pub(super) tiles: Tiles<'a>,
    pub(super) graph: &'a Graph,
    pub(super) hierarchy: &'a mut Hierarchy,
}

impl Level<'_> {
    /// Where a body stands to be at a goal. A goal in the air means the ground under it.
    /// `radius` is that of a body at the goal, or 0 for a point.
    pub fn footing(&self, goal: Vec2, radius: f32) -> Option<Vec2> {
        self.graph.footing(self.tiles, goal, radius)
    }

    /// Whether no way between two points of a platform is cheaper than the straight one.
    pub fn is_even(&self) -> bool {
        self.graph.is_even()
    }

    /// Where a body stands after a walk to an x, unless a wall or a ledge comes first.
    pub fn walk(&self, from: Vec2, to: f32) -> Option<Vec2> {
        let Build { radius, step_height, .. } = *self.graph.build();
        let (at, end) = walk_short_of_ledges(self.tiles, from, radius, step_height, to);
        end.is_none().then_some(at)
    }

    /// Whether routes can start from just here.
    pub fn has_start(&self, at: Vec2) -> bool {
        self.graph.locate(self.tiles, at).is_some()
    }

    /// Each stretch of ground that a body can get to, in an order that only the map decides. Some that
    /// are not `within` a box may be left out.
    pub fn reachable(&mut self, from: Vec2, within: Rect) -> Stretches {
        let Some(start) = self.graph.locate(self.tiles, from) else { return Stretches::default() };
        let corners = [within.min, within.max].map(|it| self.graph.block_at(self.tiles, it));
        self.hierarchy.ground(self.graph, start, corners)
    }

    /// One of [those](Self::reachable) by a random number, or none if the draw misses.
    pub fn sample_reachable(
        &mut self,
        from: Vec2,
        within: Rect,
        random: u64,
    ) -> Option<(Vec2, Vec2)> {
        let start = self.graph.locate(self.tiles, from)?;
        let corners = [within.min, within.max].map(|it| self.graph.block_at(self.tiles, it));
        self.hierarchy.sample_ground(self.graph, start, corners, random)
    }

    /// The first of some places to stand whose section a body can get to.
    pub fn soonest(&self, from: Vec2, places: &[Vec2]) -> Option<Vec2> {
        let mut found = None;
        let is_last = |_: &Visit, section: &Section| {
            let is_on = |it: &Vec2| it.y == section.y && section.span.distance(it.x) == 0.0;
            found = places.iter().copied().find(is_on);
            found.is_some() || places.is_empty()
        };
        Flood::new(self.graph, self.tiles, from, f32::INFINITY, |_, _| true, is_last);
        found
    }

    /// A place to stand in each cell that a body can get to at a cost up to `limit`, cheapest first.
    pub fn places(&self, from: Vec2, limit: f32) -> Vec<Vec2> {
        let (flood, mut places) = (Flood::within(self.graph, self.tiles, from, limit), Vec::new());
        for (visit, section) in flood.ground(self.graph) {
            let Some(firm) = section.span.overlap(section.inner) else { continue };
            let middles =
                firm.columns(self.tiles, 0.0).map(|x| Span::of_column(self.tiles, x).middle());
            let inside = middles.clone().filter(|&x| firm.distance(x) == 0.0);
            let only = inside.clone().next().is_none().then(|| firm.middle());
            for x in inside.chain(only) {
                let cost = visit.cost + (x - visit.at.x).abs() * section.rate;
                places.extend((cost <= limit).then_some((cost, Vec2::new(x, section.y))));
            }
        }
        places.sort_by_key(|(cost, _)| cost.to_bits());
        places.into_iter().map(|(_, place)| place).collect()
    }

    /// The best place to be `distance` from a threat, and a route that does not pass the threat.
    pub fn refuge(
        &self,
        from: Vec2,
        threat: Obstacle,
        distance: f32,
    ) -> Option<(Vec2, Vec<Arc<Move>>)> {
        let passes = |a: Vec2, b: Vec2| {
            let nearest = Vec2::new(threat.at.x.clamp(a.x.min(b.x), a.x.max(b.x)), b.y);
            nearest.distance(threat.at) < threat.radius.min(a.distance(threat.at))
        };
        let allows = |at: Vec2, next: &Move| {
            let is_link = matches!(next.way, Way::Link(_));
            !passes(at, next.from) && (is_link || !passes(next.from, next.to))
        };
        let mut best = None::<(f32, Visit, Vec2)>;
        let is_last = |visit: &Visit, section: &Section| {
            let rise = section.y - threat.at.y;
            let enough = (distance * distance - rise * rise).max(0.0).sqrt() + GRIP;
            let ends = [threat.at.x - enough, threat.at.x + enough].map(|x| section.nearest(x));
            let places = (visit.at == from).then_some(from).into_iter().chain(ends);
            for to in places.filter(|&to| !section.is_rung && !passes(visit.at, to)) {
                let effort = REFUGE_EFFORT * (visit.cost + (to.x - visit.at.x).abs());
                let lack = (distance - to.distance(threat.at)).max(0.0) + effort;
                if best.is_none_or(|best| lack < best.0) {
                    best = Some((lack, *visit, to));
                }
            }
            best.is_some_and(|best| best.0 <= REFUGE_EFFORT * visit.cost)
        };
        let limit = REFUGE_RANGE * distance;
        let flood = Flood::new(self.graph, self.tiles, from, limit, allows, is_last);
        let (_, visit, to) = best?;
        let route = flood.route(self.graph, &visit).into_iter();
        Some((to, self.graph.join_climbs(self.tiles, route).collect()))
    }

    /// The best flight from just where a body is, round some obstacles: one that it is on already,
    /// with the speed `fall` downwards, or else a jump. `across` is its speed to the right. Only
    /// landings from which its aim costs less than `limit` count. With no limit, any landing does.
    pub fn improvise(
        &mut self,
        (at, across, fall): (Vec2, f32, Option<f32>),
        obstacles: &Obstacles,
        aim: Option<Aim>,
        limit: Option<f32>,
    ) -> Option<Move> {
        let (tiles, own) = (self.tiles, *self.graph.build());
        let build = Build { max_drop: fall.map_or(own.max_drop, |_| f32::INFINITY), ..own };
        let starts = fall.map_or_else(|| build.jumps(tiles.grid.cell_size()), |fall| vec![fall]);
        let fly = |fall| {
            let (mut flight, mut heights) =
                (Flight::new(tiles, &build), Heights::new(tiles, &build, at.y, fall));
            if !obstacles.is_empty() {
                heights = heights.tick_by_tick();
            }
            flight.follow(&mut heights, Span::point(at.x), obstacles, None);
            flight
        };
        let flights: Vec<Flight<'_>> = starts.into_iter().map(fly).collect();
        let approach =
            Approach::moving(&build, Span::point(at.x), across).map(Approach::tick_by_tick);
        let mut options = Vec::new();
        for (flight, landing) in
            flights.iter().flat_map(|it| it.landings().iter().map(move |l| (it, l)))
        {
            let places = [at.x, aim.map_or(at.x, |it| it.at.x), f32::MIN, f32::MAX]
                .map(|x| landing.nearest(x));
            for (index, mut to) in places.into_iter().enumerate() {
                if places[..index].contains(&to) {
                    continue;
                }
                if approach.is_some() {
                    let Some(traced) = flight.trace(landing, to, at.x, approach.as_ref()) else {
                        break;
                    };
                    to = traced.to;
                }
                let onward = aim.and_then(|aim| self.cost(to, aim));
                if limit.is_none_or(|limit| onward.is_some_and(|cost| cost < limit)) {
                    let cost = flight.cost(landing, to.x) + onward.unwrap_or((to.x - at.x).abs());
                    options.push(((onward.is_none(), cost.to_bits()), flight, landing, to));
                }
            }
        }
        let (_, flight, landing, to) = options.into_iter().min_by_key(|option| option.0)?;
        flight.trace(landing, to, at.x, approach.as_ref())
    }
}

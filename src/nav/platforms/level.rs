//! The questions that a body asks about the map, and the graphs and fields kept to answer them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::build::Build;
use super::field::{Field, Next};
use super::flight::Flight;
use super::flood::{Flood, Visit};
use super::gap::NoWay;
use super::graph::{Graph, SectionId};
use super::heights::Heights;
use super::momentum::Approach;
use super::moves::{Move, Way};
use super::obstacles::{Obstacle, Obstacles};
use super::reach::{Reach, Reached, Stretches};
use super::segment::{PathBuilder, PathSegment, PathSegmentKind};
use super::span::Span;
use super::survey::Section;
use super::tiles::{Axis, Tiles};
use super::tuning::{
    ENCLOSURE, GRIP, KEPT_FIELD_STEPS, KEPT_FIELDS, KEPT_GRAPHS, LARGE_LEVEL, MOST_FIELDS,
    REFUGE_EFFORT, REFUGE_RANGE,
};
use super::walking::walk_short_of_ledges;
use crate::map::{Cell, Grid};
use crate::math::Vec2;
use crate::nav::links::Links;

/// A graph for each build that has lately asked, the latest last. No answer depends on which.
#[derive(Clone, Debug, Default)]
pub(crate) struct Levels(Vec<Kept>);

#[derive(Clone, Debug)]
struct Kept {
    graph: Graph,
    /// The cells that have changed since it was last asked.
    changed: BTreeSet<Cell>,
    /// Those that the graph has.
    links: Links,
    fields: Vec<Field>,
    reach: Option<Reach>,
}

impl Levels {
    pub fn tile_changed(&mut self, cell: Cell) {
        self.0.iter_mut().for_each(|kept| _ = kept.changed.insert(cell));
    }

    /// The map for one build. The first call surveys all of it.
    pub(in crate::nav) fn get<'a>(
        &'a mut self,
        grid: &'a Grid,
        links: &Links,
        build: Build,
    ) -> Level<'a> {
        let (tiles, build) = (Tiles { grid, terrain: build.terrain }, build.rounded());
        let new = || Kept {
            graph: Graph::new(tiles, build),
            changed: BTreeSet::new(),
            links: Links::default(),
            fields: Vec::new(),
            reach: None,
        };
        let kept = latest(&mut self.0, KEPT_GRAPHS, |kept| *kept.graph.build() == build, new);
        if !kept.changed.is_empty() || !kept.links.is_copy_of(links) {
            let mut touched = Vec::from_iter(kept.graph.link_ends(tiles));
            kept.graph.remove_links(tiles);
            touched.extend(kept.graph.repair(tiles, &std::mem::take(&mut kept.changed)));
            kept.graph.link(tiles, links.iter().map(|(_, link)| link));
            touched.extend(kept.graph.link_ends(tiles));
            (kept.links, kept.reach) = (links.clone(), None);
            kept.fields.retain(|field| !touched.iter().any(|&block| field.may_have_read(block)));
        }
        Level { tiles, graph: &kept.graph, fields: &mut kept.fields, reach: &mut kept.reach }
    }
}

/// Finds or makes an item, and moves it to the end of a list that keeps only the latest.
pub(super) fn latest<T>(
    items: &mut Vec<T>,
    most: usize,
    is_it: impl Fn(&T) -> bool,
    new: impl FnOnce() -> T,
) -> &mut T {
    match items.iter().rposition(is_it) {
        Some(index) => items[index..].rotate_left(1),
        None => {
            items.drain(..(items.len() + 1).saturating_sub(most));
            items.push(new());
        }
    }
    items.last_mut().expect("it was just put there")
}

/// The map as it is to one build. Points are where a body's centre is when it stands.
pub(crate) struct Level<'a> {
    tiles: Tiles<'a>,
    graph: &'a Graph,
    fields: &'a mut Vec<Field>,
    reach: &'a mut Option<Reach>,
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

    /// A cheapest path from one place to stand to the ground under a goal, and its cost.
    pub fn path(&mut self, from: Vec2, to: Vec2) -> Result<(Vec<PathSegment>, f32), NoWay> {
        let goal = self.footing(to, 0.0).ok_or(NoWay::NoGround)?;
        let Some(route) = self.route(from, goal).map(Vec::from_iter) else {
            return Err(self.why_not(from, goal));
        };
        let rate =
            |at| self.graph.locate(self.tiles, at).map_or(1.0, |it| self.graph.section(it).rate);
        let walk = |from: Vec2, to: Vec2| (to.x - from.x).abs() * rate(from);
        let (mut path, mut at, mut cost) = (PathBuilder::new(from), from, 0.0);
        for leg in route {
            path.walk_and_make(&leg);
            (at, cost) = (leg.to, cost + walk(at, leg.from) + leg.cost);
        }
        path.line(PathSegmentKind::Walk, goal);
        Ok((path.segments(), cost + walk(at, goal)))
    }

    /// The moves of a cheapest route, which are found as they are taken. `None` if there is none.
    pub fn route(&mut self, from: Vec2, goal: Vec2) -> Option<impl Iterator<Item = Arc<Move>>> {
        let (graph, tiles) = (self.graph, self.tiles);
        let (section, field) = (graph.locate(tiles, from)?, self.field(goal)?);
        let last = field.goal().0;
        let mut first = None;
        if section != last {
            first = Some(first_move(field, graph, tiles, (section, from))?.0);
        }
        let mut at = None;
        let route = std::iter::from_fn(move || {
            let next = graph.get(first.take().or_else(|| {
                let from: Vec2 = at?;
                let section = graph.locate(tiles, from).filter(|&it| it != last)?;
                Some(field.next(graph, tiles, (section, from.x))?.0)
            })?);
            at = Some(next.to);
            Some(next.clone())
        });
        Some(graph.join_climbs(tiles, route))
    }

    /// Of the cheapest route, in pixels of walking.
    pub fn cost(&mut self, from: Vec2, goal: Vec2) -> Option<f32> {
        let (graph, tiles) = (self.graph, self.tiles);
        let (section, field) = (graph.locate(tiles, from)?, self.field(goal)?);
        if section == field.goal().0 {
            return Some((field.goal().1 - from.x).abs() * graph.section(section).rate);
        }
        Some(first_move(field, graph, tiles, (section, from))?.1)
    }

    /// Goes on with the search for a route, up to so many steps from its start. Gives the steps that it
    /// takes in all, if that is no more. The answer is the same however far it had got.
    pub fn search(&mut self, from: Vec2, goal: Vec2, most: usize) -> Option<usize> {
        let (graph, tiles) = (self.graph, self.tiles);
        let ends = graph.locate(tiles, from).zip(self.field(goal));
        let Some((section, field)) = ends.filter(|(start, field)| *start != field.goal().0) else {
            return Some(0);
        };
        let next = field.next_within(graph, tiles, (section, from.x), most)?;
        Some(field.steps_for(next)).filter(|&steps| steps <= most)
    }

    /// Whether a body is in a small enclosure that a goal is outside, which takes no long search to learn.
    pub fn is_shut_in(&self, from: Vec2, goal: Vec2) -> bool {
        let is_outside = |goal| Flood::is_shut_in(self.graph, self.tiles, from, (goal, ENCLOSURE));
        self.graph.locate(self.tiles, goal).is_some_and(is_outside)
    }

    /// Whether a search across it would make a long tick.
    pub fn is_large(&self) -> bool {
        self.graph.block_count() > LARGE_LEVEL
    }

    /// Call when [`Self::route`] has found none.
    pub fn why_not(&mut self, from: Vec2, goal: Vec2) -> NoWay {
        self.search(from, goal, usize::MAX);
        let Some(field) = self.field(goal) else { return NoWay::NoGround };
        let far = field.reached().collect();
        let near = self.reached(from).map(|it| it.sections.clone()).unwrap_or_default();
        NoWay::between(self.tiles, self.graph, near, far)
    }

    /// Each stretch of ground that a body can get to, in an order that only the map decides.
    pub fn reachable(&mut self, from: Vec2) -> Stretches {
        self.reached(from).map(|it| it.stretches.clone()).unwrap_or_default()
    }

    fn reached(&mut self, from: Vec2) -> Option<&Reached> {
        let (graph, tiles) = (self.graph, self.tiles);
        let start = graph.locate(tiles, from)?;
        self.reach.get_or_insert_with(|| Reach::new(graph, tiles)).ground(graph, start)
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
    /// landings from which the goal costs less than `limit` count. With no limit, any landing does.
    pub fn improvise(
        &mut self,
        (at, across, fall): (Vec2, f32, Option<f32>),
        obstacles: &Obstacles,
        goal: Option<Vec2>,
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
            let places =
                [at.x, goal.unwrap_or(at).x, f32::MIN, f32::MAX].map(|x| landing.nearest(x));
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
                let onward = goal.and_then(|goal| self.cost(to, goal));
                if limit.is_none_or(|limit| onward.is_some_and(|cost| cost < limit)) {
                    let cost = flight.cost(landing, to.x) + onward.unwrap_or((to.x - at.x).abs());
                    options.push(((onward.is_none(), cost.to_bits()), flight, landing, to));
                }
            }
        }
        let (_, flight, landing, to) = options.into_iter().min_by_key(|option| option.0)?;
        flight.trace(landing, to, at.x, approach.as_ref())
    }

    /// Goals in one cell share a field.
    fn field(&mut self, goal: Vec2) -> Option<&mut Field> {
        let (graph, tiles) = (self.graph, self.tiles);
        let section = graph.locate(tiles, goal)?;
        let middle = Span::of_column(tiles, tiles.index(Axis::Across, goal.x)).middle();
        let goal = (section, graph.section(section).span.nearest(middle));
        if !self.fields.iter().rev().any(|it| it.goal() == goal) {
            let mut steps = 0;
            let fits = |field: &&Field| {
                steps += field.reached().len();
                steps <= KEPT_FIELD_STEPS
            };
            let kept = self.fields.iter().rev().take_while(fits).count().max(KEPT_FIELDS);
            self.fields.drain(..self.fields.len().saturating_sub(kept));
        }
        let new = || Field::new(graph, tiles, goal);
        Some(latest(self.fields, MOST_FIELDS, |it| it.goal() == goal, new))
    }
}

/// [`Field::next`], which would go through the whole map to learn that a body is in a pit.
fn first_move(
    field: &mut Field,
    graph: &Graph,
    tiles: Tiles<'_>,
    (section, from): (SectionId, Vec2),
) -> Next {
    field.next_within(graph, tiles, (section, from.x), ENCLOSURE).unwrap_or_else(|| {
        let is_shut_in = Flood::is_shut_in(graph, tiles, from, (field.goal().0, ENCLOSURE));
        (!is_shut_in).then(|| field.next(graph, tiles, (section, from.x)))?
    })
}

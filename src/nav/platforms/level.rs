//! The questions that a body asks about the map, and the graphs and fields kept to answer them.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::build::Build;
use super::field::Field;
use super::flight::{Flight, Obstacle};
use super::flood::{Flood, Visit};
use super::gap::NoWay;
use super::graph::{Graph, SectionId};
use super::moves::Move;
use super::span::Span;
use super::tiles::{Axis, Tiles};
use super::tuning::{GRIP, KEPT_FIELDS, KEPT_GRAPHS, REFUGE_EFFORT, REFUGE_RANGE};
use crate::map::{Cell, Grid};
use crate::math::Vec2;

/// A graph for each build that has lately asked, the latest last. No answer depends on which.
#[derive(Clone, Debug, Default)]
pub(crate) struct Levels(Vec<Kept>);

#[derive(Clone, Debug)]
struct Kept {
    graph: Graph,
    /// The cells that have changed since it was last asked.
    changed: BTreeSet<Cell>,
    fields: Vec<Field>,
}

impl Levels {
    pub fn tile_changed(&mut self, cell: Cell) {
        self.0.iter_mut().for_each(|kept| _ = kept.changed.insert(cell));
    }

    /// The map for one build. The first call surveys all of it.
    pub fn get<'a>(&'a mut self, grid: &'a Grid, build: Build) -> Level<'a> {
        let (tiles, build) = (Tiles(grid), build.rounded());
        let new = || Kept {
            graph: Graph::new(tiles, build),
            changed: BTreeSet::new(),
            fields: Vec::new(),
        };
        let kept = latest(&mut self.0, KEPT_GRAPHS, |kept| *kept.graph.build() == build, new);
        if !kept.changed.is_empty() {
            kept.graph.repair(tiles, &std::mem::take(&mut kept.changed));
            kept.fields.clear();
        }
        Level { tiles, graph: &kept.graph, fields: &mut kept.fields }
    }
}

/// Finds or makes an item, and moves it to the end of a list that keeps only the latest.
fn latest<T>(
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
}

impl Level<'_> {
    /// Where a body stands to be at a goal. A goal in the air means the ground under it.
    /// `radius` is that of a body at the goal, or 0 for a point.
    pub fn footing(&self, goal: Vec2, radius: f32) -> Option<Vec2> {
        let own = self.graph.build().radius;
        if let Some(section) = self.graph.locate(self.tiles, goal).map(|id| self.graph.section(id))
        {
            return Some(Vec2::new(section.span.nearest(goal.x), section.y));
        } else if self.tiles.is_in_wall(goal - Vec2::new(0.0, GRIP), 0.0) {
            return None;
        }
        let under = self.tiles.ground_under(goal, radius)?;
        let at = Vec2::new(goal.x, under.y + radius - own);
        let section =
            self.graph.section(self.graph.nearest(self.tiles, at, own + radius + GRIP)?);
        Some(Vec2::new(section.span.nearest(at.x), section.y))
    }

    /// The moves of a cheapest route, which are found as they are taken. `None` if there is none.
    pub fn route(&mut self, from: Vec2, goal: Vec2) -> Option<impl Iterator<Item = Arc<Move>>> {
        self.cost(from, goal)?;
        let (graph, tiles, mut at) = (self.graph, self.tiles, from);
        let field = self.field(goal)?;
        Some(std::iter::from_fn(move || {
            let section = graph.locate(tiles, at).filter(|&it| it != field.goal().0)?;
            let next = graph.get(field.next(graph, tiles, (section, at.x))?.0);
            at = next.to;
            Some(next.clone())
        }))
    }

    /// Of the cheapest route, in pixels of walking.
    pub fn cost(&mut self, from: Vec2, goal: Vec2) -> Option<f32> {
        let (graph, tiles) = (self.graph, self.tiles);
        let (section, field) = (graph.locate(tiles, from)?, self.field(goal)?);
        if section == field.goal().0 {
            return Some((field.goal().1 - from.x).abs());
        }
        Some(field.next(graph, tiles, (section, from.x))?.1)
    }

    /// Call when [`Self::route`] has found none.
    pub fn why_not(&mut self, from: Vec2, goal: Vec2) -> NoWay {
        let (graph, tiles) = (self.graph, self.tiles);
        let Some(field) = self.field(goal) else { return NoWay::NoGround };
        let far: BTreeSet<SectionId> = field.reached().iter().copied().collect();
        let flood = Flood::everywhere(graph, tiles, from);
        let near = flood.visits().iter().map(|visit| graph.section(visit.section)).collect();
        NoWay::between(
            tiles,
            graph.build(),
            near,
            far.iter().map(|&id| graph.section(id)).collect(),
        )
    }

    /// The ends of each stretch of ground that a body can get to, the soonest first.
    pub fn reachable(&self, from: Vec2) -> Vec<(Vec2, Vec2)> {
        let flood = Flood::everywhere(self.graph, self.tiles, from);
        let sections = flood.visits().iter().map(|visit| self.graph.section(visit.section));
        let stretches = sections.filter_map(|it| Some((it.span.overlap(it.inner)?, it.y)));
        stretches.map(|(span, y)| (Vec2::new(span.left, y), Vec2::new(span.right, y))).collect()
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
        let allows = |at: Vec2, next: &Move| !passes(at, next.from) && !passes(next.from, next.to);
        let flood = Flood::new(self.graph, self.tiles, from, REFUGE_RANGE * distance, allows);
        let places = flood.visits().iter().flat_map(|visit| {
            let section = self.graph.section(visit.section);
            let rise = section.y - threat.at.y;
            let enough = (distance * distance - rise * rise).max(0.0).sqrt() + GRIP;
            let ends = [threat.at.x - enough, threat.at.x + enough].map(|x| section.nearest(x));
            let stay = (visit.at == from).then_some(from);
            stay.into_iter()
                .chain(ends)
                .filter(|&to| !passes(visit.at, to))
                .map(move |to| (visit, to))
        });
        let lack = |&(visit, to): &(&Visit, Vec2)| {
            let effort = REFUGE_EFFORT * (visit.cost + (to.x - visit.at.x).abs());
            ((distance - to.distance(threat.at)).max(0.0) + effort).to_bits()
        };
        let (visit, to) = places.min_by_key(lack)?;
        Some((to, flood.route(self.graph, visit)))
    }

    /// The best flight from just where a body is, round some obstacles: one that it is on already,
    /// with the speed `fall` downwards, or else a jump. Only landings from which the goal costs
    /// less than `limit` count. With no limit, any landing does.
    pub fn improvise(
        &mut self,
        (at, fall): (Vec2, Option<f32>),
        obstacles: &[Obstacle],
        goal: Option<Vec2>,
        limit: Option<f32>,
    ) -> Option<Move> {
        let (tiles, own) = (self.tiles, *self.graph.build());
        let build = Build { max_drop: fall.map_or(own.max_drop, |_| f32::INFINITY), ..own };
        let starts = fall.map_or_else(|| build.jumps(tiles.0.cell_size()), |fall| vec![fall]);
        let fly = |fall| Flight::new(tiles, &build, (Span::point(at.x), at.y), fall, obstacles);
        let flights: Vec<Flight<'_>> = starts.into_iter().map(fly).collect();
        let mut options = Vec::new();
        for (flight, landing) in
            flights.iter().flat_map(|it| it.landings().iter().map(move |l| (it, l)))
        {
            for aim in [at.x, goal.unwrap_or(at).x, f32::MIN, f32::MAX] {
                let to = landing.nearest(aim);
                let onward = goal.and_then(|goal| self.cost(to, goal));
                if limit.is_none_or(|limit| onward.is_some_and(|cost| cost < limit)) {
                    let cost = flight.cost(landing, to.x) + onward.unwrap_or((to.x - at.x).abs());
                    options.push(((onward.is_none(), cost.to_bits()), flight, landing, to));
                }
            }
        }
        let (_, flight, landing, to) = options.into_iter().min_by_key(|option| option.0)?;
        Some(flight.trace(landing, to, at.x))
    }

    /// Goals in one cell share a field.
    fn field(&mut self, goal: Vec2) -> Option<&mut Field> {
        let (graph, tiles) = (self.graph, self.tiles);
        let section = graph.locate(tiles, goal)?;
        let middle = Span::of_column(tiles, tiles.index(Axis::Across, goal.x)).middle();
        let goal = (section, graph.section(section).span.nearest(middle));
        Some(latest(
            self.fields,
            KEPT_FIELDS,
            |it| it.goal() == goal,
            || Field::new(graph, tiles, goal),
        ))
    }
}

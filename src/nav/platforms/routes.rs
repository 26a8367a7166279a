//! The ways from one place to stand to another.
//!
//! A walker searches for itself, a stretch at a time. Chasers are many and share a goal that keeps
//! moving, so they read their next move from a field.

use std::sync::Arc;

use super::gap::NoWay;
use super::hierarchy::{Ends, Found, Next};
use super::level::Level;
use super::moves::Move;
use super::segment::{PathBuilder, PathSegment, PathSegmentKind};
use super::span::Span;
use super::tiles::Axis;
use super::tuning::{
    GAP_SECTIONS, LARGE_LEVEL, NEAR_RANK, RANKS_PER_STEP, SECTIONS_PER_STEP, STEPS_PER_GAP_SECTION,
};
use crate::math::Vec2;

/// What a walker has planned.
pub(crate) struct WalkRoute {
    pub legs: Vec<Arc<Move>>,
    /// In pixels of walking.
    pub cost: f32,
    /// Where it ends, if that is short of the goal.
    pub waypoint: Option<Vec2>,
}

/// A goal, to which a way counts only if a field finds it in so many steps.
#[derive(Clone, Copy)]
pub(crate) struct Aim {
    pub at: Vec2,
    pub most: usize,
}

impl Level<'_> {
    /// A cheapest path to the ground under a goal, and its cost.
    pub fn path(&mut self, from: Vec2, to: Vec2) -> Result<(Vec<PathSegment>, f32), NoWay> {
        let goal = self.footing(to, 0.0).ok_or(NoWay::NoGround)?;
        let found = self.ends(from, goal).and_then(|ends| self.hierarchy.cheapest(ends));
        let route = self.route_of(found.ok_or_else(|| self.why_not(from, to))?);
        let mut path = PathBuilder::new(from);
        route.legs.iter().for_each(|leg| path.walk_and_make(leg));
        path.line(PathSegmentKind::Walk, goal);
        Ok((path.segments(), route.cost))
    }

    /// For a goal to which there is no way.
    pub fn why_not(&self, from: Vec2, to: Vec2) -> NoWay {
        let Some(goal) = self.footing(to, 0.0) else { return NoWay::NoGround };
        self.ends(from, goal).map_or(NoWay::WalledOff, |[from, goal]| {
            NoWay::between(self.tiles, self.graph, self.hierarchy.sides(from.0, goal.0))
        })
    }

    /// A cheapest route to a near goal, or the first stretch of a way to a far one.
    pub fn walk_route(&mut self, from: Vec2, goal: Vec2) -> Option<WalkRoute> {
        let found = self.hierarchy.stretch(self.ends(from, goal)?)?;
        Some(self.route_of(found))
    }

    /// The first place on that route that is past some cost, or else its end.
    pub fn ahead(&mut self, from: Vec2, goal: Vec2, cost: f32) -> Option<Vec2> {
        let found = self.hierarchy.stretch(self.ends(from, goal)?)?;
        let past = found.moves.iter().find(|it| it.1 > cost);
        Some(past.map(|it| self.graph.get(it.0).to).or(found.waypoint).unwrap_or(goal))
    }

    /// How many steps of a field take about as long as that route, or as saying why there is none.
    pub fn walk_effort(&mut self, from: Vec2, goal: Vec2) -> usize {
        let Some([from, goal]) = self.ends(from, goal) else { return 0 };
        match self.hierarchy.rank(from.0, goal.0) {
            Some(rank) => {
                (rank.min(NEAR_RANK) / SECTIONS_PER_STEP + rank / RANKS_PER_STEP) as usize
            }
            None => STEPS_PER_GAP_SECTION * self.graph.block_count().min(GAP_SECTIONS),
        }
    }

    /// The moves of a cheapest route, which are read from a field as they are taken.
    pub fn chase_route(
        &mut self,
        from: Vec2,
        goal: Vec2,
    ) -> Option<impl Iterator<Item = Arc<Move>>> {
        let (graph, tiles) = (self.graph, self.tiles);
        let (mut first, mut at) = (self.next(from, goal, usize::MAX)??.first, None);
        let route = std::iter::from_fn(move || {
            let next = first.take().or_else(|| self.next(at.take()?, goal, usize::MAX)??.first)?;
            at = Some(graph.get(next).to);
            Some(graph.get(next).clone())
        });
        Some(graph.join_climbs(tiles, route))
    }

    /// Of a cheapest route, in pixels of walking.
    pub fn cost(&mut self, from: Vec2, aim: Aim) -> Option<f32> {
        Some(self.next(from, aim.at, aim.most)??.cost)
    }

    /// Goes on with a field's search, up to so many steps from its start. Gives the steps that it takes
    /// in all, if that is no more. The answer is the same however far it had got.
    pub fn search(&mut self, from: Vec2, goal: Vec2, most: usize) -> Option<usize> {
        self.next(from, goal, most).map_or(Some(0), |next| Some(next?.steps))
    }

    /// Whether a field across it would make a long tick.
    pub fn is_large(&self) -> bool {
        self.graph.block_count() > LARGE_LEVEL
    }

    fn ends(&self, from: Vec2, goal: Vec2) -> Option<Ends> {
        let end = |at: Vec2| Some((self.graph.locate(self.tiles, at)?, at.x));
        Some([end(from)?, end(goal)?])
    }

    fn route_of(&self, Found { moves, cost, waypoint }: Found) -> WalkRoute {
        let moves = moves.into_iter().map(|it| self.graph.get(it.0).clone());
        WalkRoute { legs: self.graph.join_climbs(self.tiles, moves).collect(), cost, waypoint }
    }

    /// Goals in one cell share a field.
    fn next(&mut self, from: Vec2, goal: Vec2, most: usize) -> Option<Option<Next>> {
        let [from, (section, x)] = self.ends(from, goal)?;
        let middle = Span::of_column(self.tiles, self.tiles.index(Axis::Across, x)).middle();
        self.hierarchy
            .next([from, (section, self.graph.section(section).span.nearest(middle))], most)
    }
}

//! What a host can ask between ticks. No question changes the run.

use std::sync::Arc;

use super::bodies::{Body, BodyKey};
use super::simulation::Simulation;
use crate::behaviour::memory::{OwnTable, WORLD};
use crate::math::Vec2;
use crate::nav::{Goal, Search};
use crate::value::{Name, Table, Value};
use crate::world::senses::{self, ViewCone};
use crate::world::{BodyId, Labels, areas};

/// What a ray meets first.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// The point on the wall, or on the body's circle.
    pub at: Vec2,
    /// The body, or `None` for a wall.
    pub body: Option<BodyId>,
}

impl Simulation {
    /// A body's tags. `None`, here and below, means that it is not in the world.
    pub fn tags<'k>(&self, who: impl Into<BodyKey<'k>>) -> Option<Vec<Name>> {
        Some(self.state.world.get::<Arc<Labels>>(self.actor(who)?).tags.clone())
    }

    /// Every param of a body or a flock, as it is now. One with no behaviour has none.
    pub fn params<'k>(&self, who: impl Into<BodyKey<'k>>) -> Option<Table> {
        let actor = self.actor(who)?;
        Some(
            self.state
                .mind(actor)
                .map(|mind| self.state.params(actor, &mind).to_table())
                .unwrap_or_default(),
        )
    }

    /// Every meter of a body or a flock, as it is now: a number from 0 to 1.
    pub fn meters<'k>(&self, who: impl Into<BodyKey<'k>>) -> Option<Table> {
        Some(self.state.meters(self.actor(who)?))
    }

    /// A copy of the `memory` of a body or a flock. What is not plain data, such as a function or
    /// a table that holds itself, is described in words.
    pub fn memory<'k>(&self, who: impl Into<BodyKey<'k>>) -> Option<Value> {
        Some(self.state.memory().describe(
            OwnTable::Memory,
            self.actor(who)?.serial,
            &self.state.world,
        ))
    }

    /// The same for `world.memory`.
    pub fn world_memory(&self) -> Value {
        self.state.memory().describe(OwnTable::Memory, WORLD, &self.state.world)
    }

    /// The points that a body has yet to walk to.
    pub fn path<'k>(&self, who: impl Into<BodyKey<'k>>) -> Option<Vec<Vec2>> {
        Some(self.state.world.motion.path(self.actor(who)?.slot?))
    }

    /// The bodies whose centres are up to `range` px from a point, nearest first, through walls too.
    pub fn bodies_near(&self, at: Vec2, range: f32) -> impl Iterator<Item = Body<'_>> {
        let is_valid = at.is_finite() && range >= 0.0;
        let found =
            if is_valid { senses::within(&self.state.world, at, range, None) } else { Vec::new() };
        found.into_iter().map(|(actor, _)| actor).filter_map(self.body_reader())
    }

    /// Whether nothing that blocks sight lies between two points.
    pub fn line_of_sight(&self, from: Vec2, to: Vec2) -> bool {
        self.caches.nav.sees(from, to)
    }

    /// Whether one body sees another, as `npc:sees` would say. `cone` is the whole angle in
    /// degrees, so 360 looks all round. A body that is absent neither sees nor is seen.
    pub fn sees<'a, 'b>(
        &self,
        who: impl Into<BodyKey<'a>>,
        other: impl Into<BodyKey<'b>>,
        range: f32,
        cone: f32,
    ) -> bool {
        let (world, cone) = (&self.state.world, ViewCone { range, angle: cone });
        self.actor(who).zip(self.actor(other)).is_some_and(|(who, other)| {
            who != other && senses::sees_body(world, &self.caches.nav, who, other, cone)
        })
    }

    /// The first wall or body on the line between two points. It passes through a body in which it
    /// starts, so a ray can be cast from a body's centre.
    pub fn raycast(&self, from: Vec2, to: Vec2) -> Option<RayHit> {
        let (at, body) = senses::raycast(&self.state.world, &self.caches.nav, from, to, None)?;
        Some(RayHit { at, body: body.map(|actor| actor.serial.into()) })
    }

    /// The corners of a cheapest path between two points, as the centres of cells, or `None` if
    /// there is no path. `search` says who walks. It takes `&mut self` to build tables on first use.
    pub fn find_path(&mut self, from: Vec2, to: Vec2, search: &Search<'_>) -> Option<Vec<Vec2>> {
        let nav = &mut self.caches.nav;
        let (from, to) = (nav.grid().cell_at(from), nav.grid().cell_at(to));
        let path = nav.find_path(from, Goal::Cell(to), search).path()?;
        Some(path.corners().iter().map(|cell| nav.waypoint(*cell, search.agent)).collect())
    }

    /// [`find_path`](Self::find_path) from where a body is, by its own size and doors. Under
    /// gravity, the corners are the ends of its [segments](Self::find_path_segments_for).
    pub fn find_path_for<'k>(
        &mut self,
        who: impl Into<BodyKey<'k>>,
        to: Vec2,
    ) -> Option<Vec<Vec2>> {
        let (world, actor) = (&self.state.world, self.actor(who)?);
        if world.motion.mode(actor.slot?) == crate::motion::MoveMode::SideView {
            let path = self.find_path_segments_for(BodyId::from(actor.serial), to)?;
            return Some(crate::PathSegment::corners(&path));
        }
        self.find_path(world.position(actor), to, &Search::by(areas::agent(world, actor)))
    }
}

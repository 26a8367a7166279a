//! The way that a body would take to a place, however it moves.

use super::areas;
use super::parts::World;
use super::roster::Actor;
use crate::math::Vec2;
use crate::motion::MoveMode;
use crate::nav::platforms::{PathBuilder, PathSegment};
use crate::nav::{Goal, NavGrid, Search};

/// A cheapest path by the body's own keys, and its cost in px of walking.
pub(crate) fn find(
    world: &World,
    nav: &mut NavGrid,
    actor: Actor,
    to: Vec2,
) -> Option<(Vec<PathSegment>, f32)> {
    if let Some(slot) = actor.slot.filter(|&slot| world.motion.mode(slot) == MoveMode::SideView) {
        return world.motion.path_across_platforms(slot, to, nav);
    }
    let (from, agent) = (world.position(actor), areas::agent(world, actor));
    let [start, goal] = [from, to].map(|it| nav.grid().cell_at(it));
    let found = nav.find_path(start, Goal::Cell(goal), &Search::by(agent)).path()?;
    let mut path = PathBuilder::new(from);
    path.follow(&found, |cell| nav.waypoint(cell, agent));
    Some((path.segments(), found.cost() as f32 * nav.grid().cell_size()))
}

//! Bodies that plan across platforms: somewhere at random to go, and why there is no way.

use super::parts::World;
use super::roster::Actor;
use crate::map::{Area, Cell};
use crate::math::Vec2;
use crate::nav::NavGrid;
use crate::nav::platforms::NoWay;
use crate::value::Value;

/// A random point of the ground that a body can get to, where it or its floor is in an area.
pub(super) fn random_place(
    world: &mut World,
    nav: &mut NavGrid,
    actor: Actor,
    area: &Area,
) -> Option<Vec2> {
    let (ground, radius) = (world.motion.reachable_ground(actor.slot?, nav), world.radius(actor));
    let (grid, mut stretches) = (nav.grid(), Vec::new());
    for (left, right) in ground {
        let levels = [left.y, left.y + radius + grid.cell_size() / 2.0];
        for column in grid.cell_at(left).x..=grid.cell_at(right).x {
            let cell = grid.rect(Cell::new(column, 0));
            let (mut from, mut to) = (left.x.max(cell.min.x), right.x.min(cell.max.x));
            if let Area::Rect(rect) = area {
                (from, to) = (from.max(rect.min.x), to.min(rect.max.x));
            }
            let is_inside = |&y: &f32| area.contains(grid, Vec2::new(from.midpoint(to), y));
            if from <= to && levels.iter().any(is_inside) {
                stretches.push((Vec2::new(from, left.y), Vec2::new(to, left.y)));
            }
        }
    }
    let last = stretches.len().checked_sub(1)? as u64;
    let (from, to) = stretches[world.roll(actor, |dice, stream| dice.up_to(stream, last)) as usize];
    let along = world.roll(actor, |dice, stream| dice.fraction(stream)) as f32;
    Some(Vec2::new(from.x + (to.x - from.x) * along, from.y))
}

/// What `unreachable` says beside its goal.
pub(super) fn describe(why: NoWay) -> Vec<(&'static str, Value)> {
    let gap = why
        .gap()
        .into_iter()
        .flat_map(|[from, to]| [("gap_from", from.into()), ("gap_to", to.into())]);
    gap.chain([("why", why.name().into())]).collect()
}

//! Bodies that plan across platforms: somewhere at random to go, and why there is no way.

use super::areas;
use super::parts::World;
use super::roster::Actor;
use crate::map::{Area, Cell, Grid};
use crate::math::{Rect, Vec2};
use crate::nav::NavGrid;
use crate::nav::platforms::NoWay;
use crate::value::Value;

/// Draws of a stretch at random, before all are gone through.
const SAMPLES: usize = 32;

/// A random point of the ground that a body can get to, where it or its floor is in an area.
pub(super) fn random_place(
    world: &mut World,
    nav: &mut NavGrid,
    actor: Actor,
    area: &Area,
) -> Option<Vec2> {
    let (slot, bounds, radius) =
        (actor.slot?, areas::bounds(nav.grid(), area), world.radius(actor));
    let above = Vec2::new(0.0, radius + nav.grid().cell_size());
    let within = Rect { min: bounds.min - above, ..bounds };
    let pick = |world: &mut World, grid: &Grid, ground: &[(Vec2, Vec2)]| {
        let parts = ground.iter().flat_map(|&ends| parts_in(area, bounds, grid, radius, ends));
        let parts = Vec::from_iter(parts);
        let last = parts.len().checked_sub(1)? as u64;
        Some(parts[world.roll(actor, |dice, stream| dice.up_to(stream, last)) as usize])
    };
    let sampled = (0..SAMPLES).find_map(|_| {
        let random = world.roll(actor, |dice, stream| dice.word(stream));
        let ends = world.motion.sample_ground(slot, within, random, nav)?;
        pick(world, nav.grid(), &[ends])
    });
    let (from, to) = sampled.or_else(|| {
        let ground = world.motion.reachable_ground(slot, within, nav);
        pick(world, nav.grid(), &ground)
    })?;
    let along = world.roll(actor, |dice, stream| dice.fraction(stream)) as f32;
    Some(Vec2::new(from.x + (to.x - from.x) * along, from.y))
}

/// The parts of a stretch of ground that are in an area with these bounds, one for each cell.
fn parts_in(
    area: &Area,
    bounds: Rect,
    grid: &Grid,
    radius: f32,
    (left, right): (Vec2, Vec2),
) -> impl Iterator<Item = (Vec2, Vec2)> {
    let levels = [left.y, left.y + radius + grid.cell_size() / 2.0];
    let (from, to) = (left.x.max(bounds.min.x), right.x.min(bounds.max.x));
    let [first, last] = [from, to].map(|x| grid.cell_at(Vec2::new(x, left.y)).x);
    (first..=last).filter_map(move |column| {
        let cell = grid.rect(Cell::new(column, 0));
        let (from, to) = (from.max(cell.min.x), to.min(cell.max.x));
        let is_inside = |&y: &f32| area.contains(grid, Vec2::new(from.midpoint(to), y));
        (from <= to && levels.iter().any(is_inside))
            .then_some((Vec2::new(from, left.y), Vec2::new(to, left.y)))
    })
}

/// What `unreachable` says beside its goal.
pub(super) fn describe(why: NoWay) -> Vec<(&'static str, Value)> {
    let gap = why
        .gap()
        .into_iter()
        .flat_map(|[from, to]| [("gap_from", from.into()), ("gap_to", to.into())]);
    gap.chain([("why", why.name().into())]).collect()
}

//! Bodies that plan across platforms: somewhere at random to go, and why there is no way.

use super::areas;
use super::parts::World;
use super::roster::Actor;
use crate::map::{Area, Cell};
use crate::math::{Rect, Vec2};
use crate::nav::NavGrid;
use crate::nav::platforms::NoWay;
use crate::value::Value;

/// Stretches that are tried at random, before all are gone through.
const SAMPLES: usize = 8;

/// A random point of the ground that a body can get to, where it or its floor is in an area.
pub(super) fn random_place(
    world: &mut World,
    nav: &mut NavGrid,
    actor: Actor,
    area: &Area,
) -> Option<Vec2> {
    let (bounds, radius) = (areas::bounds(nav.grid(), area), world.radius(actor));
    let above = Vec2::new(0.0, radius + nav.grid().cell_size());
    let within = Rect { min: bounds.min - above, ..bounds };
    let (ground, grid) = (world.motion.reachable_ground(actor.slot?, within, nav), nav.grid());
    // The parts of a stretch that are in the area, one for each cell.
    let parts = |&(left, right): &(Vec2, Vec2)| {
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
    };
    let mut pick = |among: &[(Vec2, Vec2)]| {
        let last = among.len().checked_sub(1)? as u64;
        Some(among[world.roll(actor, |dice, stream| dice.up_to(stream, last)) as usize])
    };
    let sampled = (0..SAMPLES).find_map(|_| {
        let parts: Vec<_> = parts(&pick(&ground)?).collect();
        pick(&parts)
    });
    let (from, to) = sampled.or_else(|| pick(&Vec::from_iter(ground.iter().flat_map(parts))))?;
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

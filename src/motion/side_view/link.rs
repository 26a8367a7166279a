//! Taking links. A body stands at the entry for the link's seconds, comes out on free ground by the
//! exit, and plans again from there.

use super::contact;
use super::traveller::Traveller;
use super::tuning::{BESIDE_ENTRY, EXIT_PATIENCE, PARTING};
use crate::map::Link;
use crate::math::Vec2;
use crate::motion::order::MotionEvent;
use crate::nav::platforms::{Axis, Move, SKIN, Way, walk_short_of_ledges};

/// Whether a body is at an entry, or as near to it as another lets it come.
pub(super) fn is_at(it: &Traveller<'_>, entry: Vec2) -> bool {
    let (at, beside) = (it.at(), it.nav.grid().cell_size() / 2.0 + BESIDE_ENTRY * it.radius());
    let range = if it.journey.blocker.is_some() && at.y == entry.y { beside } else { SKIN };
    at.distance(entry) <= range
}

pub(super) fn enter(it: &mut Traveller<'_>, leg: &Move, link: Link) {
    it.stray(Move { from: it.at(), ..leg.clone() });
    it.bodies.emit(MotionEvent::Link { who: it.slot, link, has_left: false });
    cross(it);
}

/// Brings a body out of its link if it is due and there is room. The crossing also ends if the body
/// has been moved away, or the ground at the exit has gone.
pub(super) fn cross(it: &mut Traveller<'_>) {
    let Some(passage) = it.journey.passage.take() else { return };
    let Move { from, to, way: Way::Link(link), .. } = *passage.leg else { return };
    let late = (passage.tick as f32 + 0.5) * it.bodies.dt() - link.seconds;
    if it.at().distance(from) > it.radius() || (late >= 0.0 && !it.level().0.has_start(to)) {
        return;
    }
    let place = (late >= 0.0).then(|| free_place(it, to, late >= EXIT_PATIENCE));
    let Some(place) = place.flatten() else { return it.journey.passage = Some(passage) };
    it.side.relocate(it.bodies, it.slot, place);
    it.side.unsettle(it.slot);
    it.bodies.set_velocity(it.slot, Vec2::ZERO);
    it.journey.aim = Some(place.x);
    it.bodies.emit(MotionEvent::Link { who: it.slot, link, has_left: true });
}

/// The nearest place to `exit` where the body overlaps nobody: on the ground that leads from there,
/// or once it `is_overdue`, above that. Two who each fill the other's exit would wait for ever.
fn free_place(it: &Traveller<'_>, exit: Vec2, is_overdue: bool) -> Option<Vec2> {
    let (tiles, radius) = (it.tiles(), it.radius());
    let step_height = it.bodies.definition(it.slot).step_height;
    let aside =
        (0..=PARTING.0).flat_map(|radii| [1.0, -1.0].map(|sign| sign * f32::from(radii) * radius));
    let beside =
        aside.map(|by| walk_short_of_ledges(tiles, exit, radius, step_height, exit.x + by).0);
    let above = (1..=PARTING.1).filter(|_| is_overdue).map(|widths| {
        Vec2::new(exit.x, tiles.sweep(exit, radius, Axis::Down, -2.0 * radius * f32::from(widths)))
    });
    beside
        .chain(above)
        .find(|&place| contact::overlapped(it.side, it.bodies, it.slot, place).next().is_none())
}

//! Bodies against each other, as circles. Nobody pushes: a body that meets another stops.

use super::state::SideView;
use super::tuning::{BUMP_MEMORY, GIVE, PARTING};
use crate::math::Vec2;
use crate::motion::bodies::store::Bodies;
use crate::motion::definition::MoveMode;
use crate::motion::order::{MotionEvent, Order};
use crate::motion::slot::Slot;
use crate::nav::platforms::{Axis, Tiles};

/// How near to the coordinate `to` a body gets along `axis`, and who stops it.
pub(crate) fn meet(
    side: &SideView,
    bodies: &Bodies,
    slot: Slot,
    at: Vec2,
    axis: Axis,
    to: f32,
) -> (f32, Option<Slot>) {
    if !bodies.is_solid(slot) {
        return (to, None);
    }
    let radius = side.state(slot).radius;
    let (from, beside) = axis.split(at);
    let sign = (to - from).signum();
    let (mut room, mut met) = ((to - from).abs(), None);
    // A flight counts as clear though a step of it ends just inside another body.
    let is_flying = || side.state(slot).passage().is_some_and(|it| !it.rest().is_empty());
    let corner = |along: f32, pad: f32| axis.join(along + pad, beside + pad);
    // A `for` loop over nested iterators would not be inlined.
    side.layers().around(corner(from.min(to), -radius), corner(from.max(to), radius)).for_each(
        |other| {
            let (ahead, aside) = axis.split(other.at - at);
            let (ahead, reach) = (ahead * sign, radius + other.radius);
            // One that it only grazes does not count, or it would hang on a neighbour's side.
            let inner = reach - GIVE * radius.min(other.radius);
            if other.who != slot && ahead > 0.0 && aside.abs() < inner {
                let gap_to = |reach: f32| ahead - (reach * reach - aside * aside).sqrt();
                let gap = gap_to(reach).max(0.0);
                if gap < room
                    && !(is_flying() && gap_to(inner) >= (to - from).abs())
                    && !bodies.passes_through(slot, other.who)
                {
                    room = gap;
                    met = Some(other.who);
                }
            }
        },
    );
    (if met.is_some() { from + sign * room } else { to }, met)
}

/// Reports that two bodies have met, unless they were touching a moment ago. Two that are
/// pacing only turn: on a busy platform, their meetings would drown every other event.
pub(crate) fn bump(side: &mut SideView, bodies: &mut Bodies, who: Slot, other: Slot) {
    if [who, other].iter().all(|&slot| matches!(bodies.order(slot), Order::Pace { .. })) {
        return;
    }
    if bodies.body(other).mode() == MoveMode::TopDown {
        return crate::motion::contact::bump(bodies, who, other);
    }
    if note_touching(side, bodies, [who, other], bodies.now()) {
        bodies.emit(MotionEvent::Bumped { who, other });
        bodies.emit(MotionEvent::Bumped { who: other, other: who });
    }
}

/// Notes that two bodies touch, from now until some tick. Returns whether that is news.
pub(super) fn note_touching(
    side: &mut SideView,
    bodies: &Bodies,
    pair: [Slot; 2],
    until: u32,
) -> bool {
    let [a, b] = pair.map(|slot| bodies.identity(slot));
    let (keeper, kept, now) = (a.min(b).slot(), a.max(b), bodies.now());
    let met = &mut side.state_mut(keeper).met;
    met.retain(|(_, when)| {
        now.saturating_sub(*when) as f32 * bodies.dt() <= BUMP_MEMORY.max(bodies.dt())
    });
    if let Some((_, when)) = met.iter_mut().find(|(known, _)| *known == kept) {
        *when = until.max(*when);
        return false;
    }
    met.push((kept, until));
    true
}

/// The bodies that `slot` would overlap at `at`.
pub(crate) fn overlapped(
    side: &SideView,
    bodies: &Bodies,
    slot: Slot,
    at: Vec2,
) -> impl Iterator<Item = Slot> {
    let radius = side.state(slot).radius;
    let corner = Vec2::new(radius, radius);
    side.layers().around(at - corner, at + corner).filter_map(move |other| {
        let least = radius + other.radius - 2.0 * GIVE * radius.min(other.radius);
        (other.who != slot
            && other.at.distance(at) < least
            && !bodies.passes_through(slot, other.who))
        .then_some(other.who)
    })
}

/// The nearest place that is clear of other bodies: beside `at` and over ground if possible,
/// or else above it, and through a wall only if there is no room on this side.
pub(crate) fn clear_of_others(
    side: &SideView,
    bodies: &Bodies,
    tiles: Tiles<'_>,
    slot: Slot,
    at: Vec2,
) -> Option<Vec2> {
    let radius = side.state(slot).radius;
    let shifts = (0..PARTING.1).flat_map(|level| {
        let across =
            (0..=PARTING.0).flat_map(|steps| [1.0, -1.0].map(|side| side * f32::from(steps)));
        across.map(move |radii| Vec2::new(radii, -2.0 * f32::from(level)) * radius)
    });
    let swept = shifts.clone().map(|by| {
        let above = Vec2::new(at.x, tiles.sweep(at, radius, Axis::Down, by.y));
        Vec2::new(tiles.sweep(above, radius, Axis::Across, by.x), above.y)
    });
    let grounded = tiles.support(at, radius).is_some();
    swept
        .filter(|&place| place.y < at.y || !grounded || tiles.support(place, radius).is_some())
        .chain(shifts.map(|by| at + by).filter(|&place| !tiles.is_in_wall(place, radius)))
        .find(|&place| overlapped(side, bodies, slot, place).next().is_none())
}

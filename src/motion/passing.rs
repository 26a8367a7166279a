//! Bodies that pass through each other: those that are not solid, and those with `passes`.

use super::bodies::body::{Body, Locomotion, most};
use super::bodies::store::Bodies;
use super::order::{MotionEvent, Order};
use super::slot::{Identity, Slot};
use super::tuning::{RELEASE, TOUCH};
use crate::math::Vec2;

/// Reports the bumps of the bodies that are not solid. It follows each pair through the whole tick,
/// so that no speed is too high. Due after everybody has moved.
pub(crate) fn report_bumps(bodies: &mut Bodies) {
    if bodies.extras().non_solid.is_empty() {
        return;
    }
    bodies.refresh_broad_phase();
    // The farthest that any body has gone in this tick, and any solid one, squared.
    let (mut farthest, mut farthest_solid) = (0.0, 0.0);
    for slot in bodies.alive() {
        let travel = bodies.position(slot).distance_squared(bodies.previous(slot));
        farthest = most(farthest, travel);
        farthest_solid = most(farthest_solid, if bodies.is_solid(slot) { travel } else { 0.0 });
    }
    let [margin, solid_margin] =
        [farthest, farthest_solid].map(|it| it.sqrt() + bodies.largest_radius() + 2.0 * TOUCH);
    let (mut non_solid, mut met) = (std::mem::take(&mut bodies.extras_mut().non_solid), Vec::new());
    for (&who, touching) in &mut non_solid {
        let (slot, me) = (who.slot(), bodies.body(who.slot()));
        let (from, to, radius) = (bodies.previous(slot), me.position, me.radius);
        let (middle, half) = (from.lerp(to, 0.5), (to - from) * 0.5);
        let earlier = met.len();
        let meet = |other, _: &Body| {
            let it = bodies.identity(other);
            if let Some(when) = meeting(bodies, who, it).filter(|_| !touching.contains(&it)) {
                met.push((when, who, it));
            }
        };
        let (phase, all) = (bodies.broad_phase(), bodies.all());
        if is_projectile(bodies, slot) {
            phase.search::<true>(all, middle, half, radius + solid_margin, meet);
        } else {
            phase.search::<false>(all, middle, half, radius + margin, meet);
        }
        if met.len() == earlier && touching.is_empty() {
            continue;
        }
        touching.extend(met[earlier..].iter().map(|&(.., other)| other));
        touching.sort_unstable();
        let touches = |other| bodies.body(slot).gap(bodies.body(other)) < TOUCH + RELEASE * radius;
        touching.retain(|other| bodies.find(*other).is_some_and(touches));
    }
    bodies.extras_mut().non_solid = non_solid;
    met.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then((a.1, a.2).cmp(&(b.1, b.2))));
    for (who, other) in met.into_iter().map(|(_, who, other)| (who.slot(), other.slot())) {
        bodies.emit(MotionEvent::Bumped { who, other });
        bodies.emit(MotionEvent::Bumped { who: other, other: who });
    }
}

/// Two of these never bump, or the arrows of a stream would all hit those that are ahead.
#[inline]
fn is_projectile(bodies: &Bodies, slot: Slot) -> bool {
    let locomotion = bodies.body(slot).locomotion;
    let is_moved = || matches!(bodies.order(slot), Order::Move { .. } | Order::Steer { .. });
    (locomotion == Locomotion::Direct || (locomotion == Locomotion::SideView && is_moved()))
        && !bodies.definition(slot).solid
        && !bodies.definition(slot).player
}

/// How far through the tick a body that is not solid first touched another, if it is to report that.
#[inline]
fn meeting(bodies: &Bodies, who: Identity, other: Identity) -> Option<f32> {
    let (a, b) = (who.slot(), other.slot());
    let start = bodies.previous(b) - bodies.previous(a);
    let radii = bodies.body(a).radius + bodies.body(b).radius;
    let when = first_within(start, bodies.position(b) - bodies.position(a), radii + TOUCH)?;
    // Of two that are not solid, a projectile leaves it to the other, and else the older reports.
    // A pile is no meeting.
    let is_mine = bodies.definition(b).solid
        || ((who < other || is_projectile(bodies, b)) && start.length() >= radii);
    let is_there = !bodies.is_in_link(a) && !bodies.is_in_link(b);
    (is_mine && is_there && !bodies.extras().is_filtered(a, b)).then_some(when)
}

/// The first fraction of the way from `start` to `end` that is within `range` of the origin.
#[inline]
pub(crate) fn first_within(start: Vec2, end: Vec2, range: f32) -> Option<f32> {
    if start.length_squared() <= range * range {
        return Some(0.0);
    }
    let way = end - start;
    let (along, across, square) = (-start.dot(way), start.cross(way), way.length_squared());
    let depth = range * range * square - across * across;
    (along > 0.0 && depth >= 0.0).then(|| (along - depth.sqrt()) / square).filter(|&it| it <= 1.0)
}

/// Has a new body that is not solid leave another with no bump.
pub(crate) fn start_in_contact(bodies: &mut Bodies, slot: Slot, other: Slot) {
    let (who, other) = (bodies.identity(slot), bodies.identity(other));
    if let Some(touching) = bodies.extras_mut().non_solid.get_mut(&who) {
        touching.push(other);
    }
}

/// The bodies that `slot` is passing through just now.
pub(crate) fn being_passed(bodies: &Bodies, slot: Slot) -> Vec<Slot> {
    let me = bodies.body(slot);
    let near = bodies.around(me.position, me.radius + bodies.largest_radius());
    let is_passed = |&it: &Slot| me.gap(bodies.body(it)) < 0.0 && bodies.passes_through(slot, it);
    near.into_iter().filter(|&it| it != slot).filter(is_passed).collect()
}

//! Bumps: one event for each party and contact, however long they rub along each other.

use super::bodies::store::Bodies;
use super::definition::MoveMode;
use super::order::MotionEvent;
use super::slot::Slot;
use super::tuning::{MAX_CONTACTS, RELEASE, TOUCH};

/// Two bodies touch.
pub(crate) fn bump(bodies: &mut Bodies, a: Slot, b: Slot) {
    // The smaller keeps the entry, as few can touch it. A side-view body has no review to end one.
    let size = |slot: Slot| {
        (
            bodies.body(slot).mode() == MoveMode::SideView,
            bodies.body(slot).radius,
            bodies.registry().birth(slot),
        )
    };
    let (keeper, kept) = if size(a) < size(b) { (a, b) } else { (b, a) };
    let (kept, touching) = (bodies.identity(kept), &mut bodies.avoidance_mut(keeper).touching);
    if touching.len() < MAX_CONTACTS && !touching.contains(&kept) {
        touching.push(kept);
        bodies.body_mut(keeper).needs_review = true;
        bodies.emit(MotionEvent::Bumped { who: a, other: b });
        bodies.emit(MotionEvent::Bumped { who: b, other: a });
    }
}

/// Ends the contacts that have opened. Returns whether any is left.
pub(crate) fn release(bodies: &mut Bodies, slot: Slot) -> bool {
    if bodies.avoidance(slot).touching.is_empty() {
        return false;
    }
    let mut touching = std::mem::take(&mut bodies.avoidance_mut(slot).touching);
    let me = bodies.body(slot);
    let touches = |other: Slot| me.gap(bodies.body(other)) < TOUCH + RELEASE * me.radius;
    touching.retain(|other| bodies.find(*other).is_some_and(touches));
    let is_any_left = !touching.is_empty();
    if is_any_left {
        bodies.avoidance_mut(slot).touching = touching;
    }
    is_any_left
}

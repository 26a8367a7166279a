//! Hitting walls: one event for each contact, however long a body slides along.

use super::bodies::extras::WallContact;
use super::bodies::store::Bodies;
use super::order::MotionEvent;
use super::slot::Slot;
use super::tuning::SAME_WALL;
use crate::math::Vec2;

/// A body is beside a wall, which lies along `normal`. A contact begins when the wall `stops`
/// the body, and lapses after a tick with no such call.
pub(crate) fn note(bodies: &mut Bodies, slot: Slot, normal: Vec2, stops: bool) {
    let (who, tick, body) = (bodies.identity(slot), bodies.now(), bodies.body(slot));
    let at = body.position + normal * body.radius;
    let extras = bodies.extras_mut();
    let contacts = extras.wall_contacts.entry(who).or_default();
    contacts.retain(|it| tick.saturating_sub(it.tick) <= 1);
    if let Some(known) = contacts.iter_mut().find(|it| it.normal.dot(normal) > SAME_WALL) {
        *known = WallContact { normal, tick };
    } else if stops {
        contacts.push(WallContact { normal, tick });
        extras.wall_hits.push((slot, at));
    }
}

/// Emits this tick's hits.
pub(crate) fn report(bodies: &mut Bodies) {
    for (who, at) in std::mem::take(&mut bodies.extras_mut().wall_hits) {
        bodies.emit(MotionEvent::HitWall { who, at });
    }
}

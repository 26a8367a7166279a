//! Slow and fast ground. A body's speed is scaled only while it takes its step, so that orders and
//! traffic deal in the speed that it was given.

use crate::math::Vec2;
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::store::Bodies;
use crate::motion::slot::Slot;
use crate::nav::NavGrid;

/// What a body had before its speed was scaled.
pub(crate) struct Unpaced {
    slot: Slot,
    locomotion: Locomotion,
    speed: f32,
    held_velocity: Option<Vec2>,
}

/// The pace of the tile under a body's centre.
#[inline]
pub(crate) fn under(bodies: &Bodies, slot: Slot, nav: &NavGrid) -> f32 {
    let grid = nav.grid();
    if nav.has_paces() { grid.tile(grid.cell_at(bodies.position(slot))).pace } else { 1.0 }
}

/// Scales the speed of each body that is going somewhere.
pub(crate) fn apply(bodies: &mut Bodies, nav: &NavGrid) -> Vec<Unpaced> {
    let mut scaled = Vec::new();
    for slot in (0..if nav.has_paces() { bodies.all().len() as u32 } else { 0 }).map(Slot) {
        let body = bodies.body(slot);
        let pace = if body.is_going() { under(bodies, slot, nav) } else { 1.0 };
        if pace != 1.0 {
            let (locomotion, speed) = (body.locomotion, body.speed);
            let holds = matches!(locomotion, Locomotion::Direct | Locomotion::Steer);
            let held_velocity = holds.then(|| body.held_velocity());
            bodies.set_locomotion(slot, locomotion, speed * pace);
            if let Some(velocity) = held_velocity {
                bodies.body_mut(slot).set_held_velocity(velocity * pace);
            }
            scaled.push(Unpaced { slot, locomotion, speed, held_velocity });
        }
    }
    scaled
}

/// Gives the bodies their own speeds back, unless they have been stopped meanwhile.
pub(crate) fn undo(bodies: &mut Bodies, scaled: Vec<Unpaced>) {
    for Unpaced { slot, locomotion, speed, held_velocity } in scaled {
        let body = bodies.body_mut(slot);
        if body.locomotion != locomotion {
            continue;
        }
        body.speed = speed;
        if let Some(velocity) = held_velocity {
            body.set_held_velocity(velocity);
        }
    }
}

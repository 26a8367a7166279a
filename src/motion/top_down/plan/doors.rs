//! Opening doors on the way.

use crate::map::{Tile, TileKind};
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::MotionEvent;
use crate::motion::slot::Slot;
use crate::motion::top_down::collide::walls;
use crate::motion::tuning::AVOIDANCE_INTERVAL;
use crate::nav::NavGrid;

/// Opens the doors that a body would walk into before its next periodic update.
pub(crate) fn open_ahead(bodies: &mut Bodies, slot: Slot, nav: &mut NavGrid) {
    let body = bodies.body(slot);
    let ahead = body.speed * 2.0 * AVOIDANCE_INTERVAL.max(bodies.dt()) + 0.25 * body.radius;
    let (at, radius) = (body.position, 0.95 * body.radius);
    let end = match body.locomotion {
        Locomotion::Walk => at + (body.waypoint() - at).capped(ahead),
        Locomotion::Direct | Locomotion::Steer => at + body.held_velocity().unit() * ahead,
        Locomotion::Absent
        | Locomotion::SideView
        | Locomotion::Rest
        | Locomotion::Hold
        | Locomotion::Wait => return,
    };
    let opens = Tile::is_openable;
    while let Some(cell) = walls::first_obstacle(nav, at, end, radius, opens) {
        let door = nav.grid().rect(cell).nearest(at);
        let behind_wall = walls::first_obstacle(nav, at, door, 0.1, |t| t.is_solid() && !opens(t));
        let open = Tile { kind: TileKind::OpenDoor, ..nav.grid().tile(cell) };
        let is_far = at.distance(door) > 2.0 * radius;
        if (is_far && behind_wall.is_some()) || nav.set_tile(cell, open).is_err() {
            return;
        }
        bodies.emit(MotionEvent::DoorOpened { who: slot, cell });
    }
}

//! Opening doors on the way.

use crate::map::{Cell, Tile, TileKind};
use crate::math::Vec2;
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::MotionEvent;
use crate::motion::slot::Slot;
use crate::motion::top_down::collide::walls;
use crate::motion::top_down::walk;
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
    while let Some(cell) =
        walls::first_obstacle(walk::ground(bodies, slot, nav), at, end, radius, opens)
    {
        let door = nav.grid().rect(cell).nearest(at);
        let behind_wall =
            walls::first_obstacle(walk::ground(bodies, slot, nav), at, door, 0.1, |t| {
                t.is_solid() && !opens(t)
            });
        let is_far = at.distance(door) > 2.0 * radius;
        if (is_far && behind_wall.is_some()) || !open(bodies, slot, nav, cell) {
            return;
        }
    }
}

/// Opens the doors that a body would overlap at a point.
pub(crate) fn open_at(bodies: &mut Bodies, slot: Slot, nav: &mut NavGrid, at: Vec2) {
    let radius = bodies.body(slot).radius;
    while let Some(cell) =
        walls::first_obstacle(walk::ground(bodies, slot, nav), at, at, radius, Tile::is_openable)
        && open(bodies, slot, nav, cell)
    {}
}

/// Returns whether it could.
fn open(bodies: &mut Bodies, slot: Slot, nav: &mut NavGrid, cell: Cell) -> bool {
    let door = Tile { kind: TileKind::OpenDoor, ..nav.grid().tile(cell) };
    nav.set_tile(cell, door)
        .inspect(|()| bodies.emit(MotionEvent::DoorOpened { who: slot, cell }))
        .is_ok()
}

//! Pushes on bodies under gravity. The sideways part stands in for the order's step, and may take a
//! body over a ledge.

use super::state::SideView;
use crate::motion::bodies::store::Bodies;
use crate::motion::definition::MoveMode;
use crate::motion::slot::Slot;

/// Lists the bodies that are pushed in this tick, and has each of them moved.
pub(super) fn begin_tick(side: &mut SideView, bodies: &Bodies) -> Vec<Slot> {
    let pushed = bodies.pushed(MoveMode::SideView);
    for &slot in &pushed {
        let state = side.state_mut(slot);
        (state.leaves_ledges, state.journey) = (true, None);
        side.wake(bodies, slot);
    }
    pushed
}

/// Has those whose push is over go on with their orders.
pub(super) fn end_tick(side: &mut SideView, bodies: &mut Bodies, pushed: Vec<Slot>) {
    for slot in pushed {
        if bodies.spend_push(slot) {
            bodies.body_mut(slot).velocity.x = 0.0;
            side.start_order(bodies, slot);
        }
    }
}

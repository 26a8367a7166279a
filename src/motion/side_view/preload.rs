//! Reads the data of some bodies ahead of the work on them.
//!
//! In a crowd most of that work is waiting for memory. A loop that only reads waits for many bodies
//! at once, and leaves their data in the cache. No result depends on it.

use std::hint::black_box;

use super::state::SideView;
use crate::motion::bodies::store::Bodies;
use crate::motion::order::Order;
use crate::motion::slot::Slot;

/// Bodies read at a time, which must all fit in the cache.
pub(super) const BATCH: usize = 64;

/// What moving a body reads.
#[inline]
pub(super) fn movers(side: &SideView, bodies: &Bodies, slots: impl Iterator<Item = Slot>) {
    for slot in slots {
        let (state, definition) = (side.state(slot), bodies.definition(slot));
        black_box((state.met.len(), state.identity, state.flight.min.x, state.in_air));
        black_box((definition.terrain, definition.solid, bodies.position(slot).x));
        black_box(matches!(bodies.order(slot), Order::Stand));
    }
}

/// What planning for it reads as well.
#[inline]
pub(super) fn travellers(
    side: &SideView,
    bodies: &Bodies,
    slots: impl Iterator<Item = Slot> + Clone,
) {
    movers(side, bodies, slots.clone());
    let journeys = slots.filter_map(|slot| side.state(slot).journey.as_deref());
    for journey in journeys.clone() {
        black_box((journey.planned, journey.legs.len(), journey.target.x, journey.waits_to_fly));
    }
    for leg in journeys.filter_map(|it| it.legs.front()) {
        black_box((leg.from.x, leg.run_up()));
    }
}

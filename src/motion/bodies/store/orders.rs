//! Orders, and how they end.

use super::Bodies;

use crate::motion::argument::Target;
use crate::motion::bodies::body::Locomotion;
use crate::motion::bodies::order_book::OrderBook;
use crate::motion::order::{MotionEvent, Order, Status};
use crate::motion::slot::Slot;
use crate::motion::tuning::MAX_CHASE_DEPTH;

impl Bodies {
    #[inline]
    pub fn orders(&self) -> &OrderBook {
        &self.orders
    }

    #[inline]
    pub fn order(&self, slot: Slot) -> &Order {
        self.orders.order(slot)
    }

    pub fn set_order(&mut self, slot: Slot, order: Order) {
        self.body_mut(slot).watches = self.orders.set_order(self.identity(slot), order);
    }

    pub fn set_face_target(&mut self, slot: Slot, target: Option<Target>) {
        self.body_mut(slot).watches = self.orders.set_face_target(self.identity(slot), target);
    }

    /// The body that `slot` follows.
    #[inline]
    pub fn quarry(&self, slot: Slot) -> Option<Slot> {
        if self.body(slot).watches
            && let Order::Follow { who, .. } = *self.order(slot)
        {
            Some(who)
        } else {
            None
        }
    }

    /// 0 for a body that follows nobody, 1 for its follower, and so on. The lesser moves first, or
    /// a chaser would end each tick a whole step behind a quarry that runs.
    #[inline]
    pub fn chase_depth(&self, slot: Slot) -> u8 {
        let chain = std::iter::successors(self.quarry(slot), |&it| self.quarry(it));
        chain.take(MAX_CHASE_DEPTH).count() as u8
    }

    pub fn status(&self, slot: Slot) -> Status {
        self.body(slot).status
    }

    pub fn set_status(&mut self, slot: Slot, status: Status) {
        self.body_mut(slot).status = status;
    }

    /// Ends an order with `Arrived`, `Unreachable` or `Blocked`, and reports it.
    pub fn finish(&mut self, slot: Slot, ending: Status) {
        self.end_order(slot, ending);
        self.emit(match ending {
            Status::Arrived => MotionEvent::Arrived(slot),
            Status::Blocked => MotionEvent::Blocked(slot),
            _ => MotionEvent::Unreachable(slot),
        });
    }

    pub fn end_order(&mut self, slot: Slot, status: Status) {
        self.set_order(slot, Order::Stand);
        if self.body(slot).locomotion > Locomotion::Rest {
            self.rest(slot, status);
        }
        self.set_status(slot, status);
    }

    pub fn emit(&mut self, event: MotionEvent) {
        self.events.push(event);
    }

    pub fn events(&self) -> &[MotionEvent] {
        &self.events
    }

    pub fn drain_events(&mut self) -> impl Iterator<Item = MotionEvent> {
        self.events.drain(..)
    }
}

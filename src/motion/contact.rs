//! Bumps: one event for each party and contact, however long they rub along each other.

use super::bodies::Bodies;
use super::tuning::{MAX_CONTACTS, RELEASE, TOUCH};
use super::{MotionEvent, Slot};

impl Bodies {
    /// Two bodies touch.
    pub fn bump(&mut self, a: Slot, b: Slot) {
        let size = |m: Slot| (self.body(m).radius, self.birth(m));
        let (keeper, kept) = if size(a) < size(b) { (a, b) } else { (b, a) };
        let (kept, touching) = (self.identity(kept), &mut self.manners[keeper.index()].touching);
        if touching.len() < MAX_CONTACTS && !touching.contains(&kept) {
            touching.push(kept);
            self.body_mut(keeper).attend = true;
            self.emit(MotionEvent::Bumped { who: a, other: b });
            self.emit(MotionEvent::Bumped { who: b, other: a });
        }
    }

    /// Ends the contacts that have opened. Returns whether any is left.
    pub fn release_contacts(&mut self, m: Slot) -> bool {
        let mut touching = std::mem::take(&mut self.manners[m.index()].touching);
        let me = self.body(m);
        let touches = |other: Slot| me.gap(self.body(other)) < TOUCH + RELEASE * me.radius;
        touching.retain(|other| self.find(*other).is_some_and(touches));
        let is_any_left = !touching.is_empty();
        self.manners[m.index()].touching = touching;
        is_any_left
    }
}

//! Bumps: one event for each party and contact, however long they rub along each other.

use super::bodies::Bodies;
use super::tuning::{MAX_CONTACTS, RELEASE, TOUCH};
use super::{MotionEvent, Mover};

impl Bodies {
    /// Two bodies touch.
    pub fn bump(&mut self, a: Mover, b: Mover) {
        let size = |m: Mover| (self.body(m).radius, m);
        let (keeper, kept) = if size(a) < size(b) { (a, b) } else { (b, a) };
        let touching = &mut self.manners[keeper.index()].touching;
        if touching.len() < MAX_CONTACTS && !touching.contains(&kept) {
            touching.push(kept);
            self.body_mut(keeper).attend = true;
            self.emit(MotionEvent::Bumped { who: a, other: b });
            self.emit(MotionEvent::Bumped { who: b, other: a });
        }
    }

    /// Ends the contacts that have opened. Returns whether any is left.
    pub fn release_contacts(&mut self, m: Mover) -> bool {
        let (hot, touching) = (&self.hot, &mut self.manners[m.index()].touching);
        let me = &hot[m.index()];
        touching.retain(|other| {
            let it = &hot[other.index()];
            it.is_present() && me.gap(it) < TOUCH + RELEASE * me.radius
        });
        !touching.is_empty()
    }
}

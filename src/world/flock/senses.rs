//! What one member sees, the flock knows.

use serde::{Deserialize, Serialize};

use crate::math::Vec2;
use crate::world::{Actor, Gaze, Serial, Subject, World};

/// A flock's one target. Stored in saves.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Quarry {
    pub who: Serial,
    /// Where it was last known to be, and on which tick.
    pub at: Vec2,
    pub tick: u32,
}

impl World {
    /// The body of a subject that is nearest to a member who sees it. Members are passed over,
    /// and a flock with no leader shares nothing.
    pub fn spot_together(&self, flock: Actor, subject: &Subject, gaze: Gaze) -> Option<Actor> {
        let flock = self.flocks.get(flock).filter(|flock| flock.facts.leader.is_some())?;
        let is_stranger = |other| self.flocks.of(other).is_none_or(|it| it.actor != flock.actor);
        let mut best = (None, gaze.range);
        for member in flock.members() {
            let visible = |other: Actor, _| {
                other.slot.is_some()
                    && is_stranger(other)
                    && self.in_view(member, self.position(other), gaze.cone)
            };
            if let Some((seen, distance)) = self.nearest(member, subject, best.1, visible) {
                best = (Some(seen), distance);
            }
        }
        best.0
    }

    /// Makes a body the flock's target, known to be where it is now. `None` forgets the target.
    pub fn set_quarry(&mut self, flock: Actor, body: Option<Actor>) {
        let quarry =
            body.map(|it| Quarry { who: it.serial, at: self.position(it), tick: self.tick });
        if let Some(flock) = self.flocks.get_mut(flock).filter(|it| it.facts.leader.is_some()) {
            flock.facts.quarry = quarry;
            self.journal.note(body.map_or(0, |body| body.serial.0.into()));
        }
    }
}

//! The looks that scripts take, for a viewer to draw. They are no part of the run's state.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use crate::world::senses::ViewCone;
use crate::world::{Actor, Serial};

/// The most cones kept for one NPC's script, whose ranges may differ at each look.
const MOST_SCRIPT_LOOKS: usize = 8;

/// From where a look is taken.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Eyes {
    /// A body's centre, or a flock's.
    Own,
    /// Each member of a flock.
    Members,
}

/// The calls of `sees`, `choose` and `look_for`. Nothing is noted until somebody asks for one.
#[derive(Default)]
pub(crate) struct ScriptLooks {
    is_watched: Cell<bool>,
    latest: FxHashMap<(Serial, Eyes), Vec<(u32, ViewCone)>>,
}

impl ScriptLooks {
    /// An NPC's latest cones, each with the last tick on which it was used.
    pub fn latest(&self, actor: Actor, eyes: Eyes) -> &[(u32, ViewCone)] {
        self.is_watched.set(true);
        self.latest.get(&(actor.serial, eyes)).map_or(&[], Vec::as_slice)
    }

    #[inline]
    pub fn note(&mut self, actor: Actor, tick: u32, cone: ViewCone) {
        self.note_through(Eyes::Own, actor, tick, cone);
    }

    #[inline]
    pub fn note_through(&mut self, eyes: Eyes, actor: Actor, tick: u32, cone: ViewCone) {
        if self.is_watched.get() {
            let looks = self.latest.entry((actor.serial, eyes)).or_default();
            looks.retain(|(_, old)| (old.range, old.angle) != (cone.range, cone.angle));
            looks.truncate(MOST_SCRIPT_LOOKS - 1);
            looks.insert(0, (tick, cone));
        }
    }
}

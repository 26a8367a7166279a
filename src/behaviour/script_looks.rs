//! The looks that scripts take, for a viewer to draw. They are no part of the run's state.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use crate::world::senses::ViewCone;
use crate::world::{Actor, Serial};

/// The most cones kept for one NPC's script, whose ranges may differ at each look.
const MOST_SCRIPT_LOOKS: usize = 8;

/// The calls of `npc:sees`. Nothing is noted until somebody asks for one.
#[derive(Default)]
pub(crate) struct ScriptLooks {
    is_watched: Cell<bool>,
    latest: FxHashMap<Serial, (u32, Vec<ViewCone>)>,
}

impl ScriptLooks {
    /// The last tick on which an NPC looked, and its cones then.
    pub fn latest(&self, actor: Actor) -> Option<&(u32, Vec<ViewCone>)> {
        self.is_watched.set(true);
        self.latest.get(&actor.serial)
    }

    #[inline]
    pub fn note(&mut self, actor: Actor, tick: u32, cone: ViewCone) {
        if self.is_watched.get() {
            let (then, cones) = self.latest.entry(actor.serial).or_default();
            if std::mem::replace(then, tick) != tick {
                cones.clear();
            }
            cones.extend((cones.len() < MOST_SCRIPT_LOOKS).then_some(cone));
        }
    }
}

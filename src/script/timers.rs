//! Events that a mind has set for itself.

use serde::{Deserialize, Serialize};

use super::Stage;
use crate::value::{Name, Problem, Value};
use crate::world::Actor;

/// The most timers that one NPC may have running.
const MAX_TIMERS: usize = 10_000;

/// Stored in saves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Timer {
    pub due: u32,
    /// `None` ends the wait of a step, or after the last step, delivers `done`.
    pub event: Option<Name>,
    pub data: Value,
    /// The level of the state whose end cancels it.
    pub owner: Option<u8>,
}

impl Stage {
    /// It fires after a tick at the soonest.
    pub(super) fn set_timer(
        &mut self,
        actor: Actor,
        seconds: f64,
        (event, data): (Option<Name>, Value),
        owner: Option<u8>,
    ) -> Result<(), Problem> {
        let due = self.world.tick.saturating_add(self.world.ticks(seconds).max(1));
        let Some(mind) = self.mind_mut(actor) else { return Ok(()) };
        if mind.timers.len() >= MAX_TIMERS {
            let problem = Problem::new(format!("an NPC may have {MAX_TIMERS} timers at most"));
            return Err(problem.help("each `after` adds one; `cancel` takes them away"));
        }
        mind.timers.reserve_exact(usize::from(mind.timers.is_empty()));
        mind.timers.push(Timer { due, event, data, owner });
        self.alarms.insert((due, actor.serial));
        Ok(())
    }

    pub(super) fn cancel_timers(&mut self, actor: Actor, cancel: impl Fn(&Timer) -> bool) {
        let Ok(mind) = self.world.ecs.query_one_mut::<&mut super::mind::Mind>(actor.entity) else {
            return;
        };
        let before = mind.timers.len();
        for timer in mind.timers.extract_if(.., |timer| cancel(timer)) {
            self.alarms.remove(&(timer.due, actor.serial));
        }
        if mind.timers.len() < before {
            self.alarms.extend(mind.timers.iter().map(|timer| (timer.due, actor.serial)));
        }
    }

    /// Takes out the next timer that is due: by tick, then by owner, then as they were set.
    pub(super) fn next_timer(&mut self) -> Option<(Actor, Timer)> {
        loop {
            let &(due, serial) = self.alarms.first().filter(|(due, _)| *due <= self.world.tick)?;
            let timer = self.world.roster.by_serial(serial).and_then(|actor| {
                let timers = &mut self.mind_mut(actor)?.timers;
                let index = timers.iter().position(|timer| timer.due == due)?;
                Some((actor, timers.remove(index)))
            });
            if timer.is_some() {
                return timer;
            }
            self.alarms.pop_first();
        }
    }
}

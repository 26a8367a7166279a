//! Setting, cancelling and firing minds' timers.

use std::collections::BTreeSet;

use super::mind::{Mind, Timer};
use crate::value::{Name, Problem, Value};
use crate::world::{Actor, Owner, Serial, World};

/// The most timers that one NPC may have running.
const MAX_TIMERS: usize = 10_000;

/// The tick and the owner of every timer. The timers themselves are in each [`Mind`].
#[derive(Clone, Default)]
pub(crate) struct TimerQueue(BTreeSet<(u32, Serial)>);

impl TimerQueue {
    /// It fires after a tick at the soonest. `owner` is the state or the branch whose end cancels it.
    pub fn set(
        &mut self,
        world: &mut World,
        actor: Actor,
        seconds: f64,
        (event, data): (Option<Name>, Value),
        owner: Option<Owner>,
    ) -> Result<(), Problem> {
        let due = world.time.tick().saturating_add(world.time.ticks(seconds).max(1));
        let Some(mind) = world.components.get_mut::<&mut Mind>(actor.entity) else { return Ok(()) };
        if mind.timers.len() >= MAX_TIMERS {
            let problem = Problem::new(format!("an NPC may have {MAX_TIMERS} timers at most"));
            return Err(problem.help("each `after` adds one; `cancel` takes them away"));
        }
        mind.timers.reserve_exact(usize::from(mind.timers.is_empty()));
        mind.timers.push(Timer { due, event, data, owner });
        self.0.insert((due, actor.serial));
        Ok(())
    }

    /// Sets one that wakes its owner's tree.
    pub(super) fn wake_tree(
        &mut self,
        world: &mut World,
        actor: Actor,
        seconds: f64,
        owner: Owner,
    ) -> Result<(), Problem> {
        self.set(world, actor, seconds, (None, Value::Nil), Some(owner))
    }

    /// Takes in the timers that a mind already has.
    pub(super) fn add(&mut self, actor: Actor, mind: &Mind) {
        self.0.extend(mind.timers.iter().map(|timer| (timer.due, actor.serial)));
    }

    pub fn cancel(&mut self, world: &mut World, actor: Actor, cancel: impl Fn(&Timer) -> bool) {
        let Some(mind) = world.components.get_mut::<&mut Mind>(actor.entity) else { return };
        let before = mind.timers.len();
        for timer in mind.timers.extract_if(.., |timer| cancel(timer)) {
            self.0.remove(&(timer.due, actor.serial));
        }
        // One that is left may have shared its entry with one that has gone.
        if mind.timers.len() < before {
            self.add(actor, mind);
        }
    }

    /// Takes out the next timer that is due: by tick, then by owner, then as they were set.
    pub(super) fn next_due(&mut self, world: &mut World) -> Option<(Actor, Timer)> {
        loop {
            let &(due, serial) = self.0.first().filter(|(due, _)| *due <= world.time.tick())?;
            let timer = world.roster.by_serial(serial).and_then(|actor| {
                let timers = &mut world.components.get_mut::<&mut Mind>(actor.entity)?.timers;
                let index = timers.iter().position(|timer| timer.due == due)?;
                Some((actor, timers.remove(index)))
            });
            if timer.is_some() {
                return timer;
            }
            self.0.pop_first();
        }
    }
}

//! Flocks as a save holds them.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::herd::Footing;
use super::organise::Plan;
use super::{Facts, Flock, Flocks, Member};
use crate::world::{Serial, World};

/// The durable part, which is the file format.
#[derive(Serialize, Deserialize)]
pub(crate) struct FlockRecord {
    serial: Serial,
    members: Vec<Serial>,
    facts: Facts,
}

/// Its parties, their courses and each member's place on them.
#[derive(Serialize, Deserialize)]
pub(crate) struct ExactFlock<'a> {
    plan: Cow<'a, Plan>,
    footings: Vec<Footing>,
}

impl Flocks {
    pub(in crate::world) fn record(&self) -> Vec<FlockRecord> {
        let record = |flock: &Flock| FlockRecord {
            serial: flock.actor.serial,
            members: flock.members().map(|member| member.serial).collect(),
            facts: flock.facts.clone(),
        };
        self.all.iter().map(record).collect()
    }

    pub(in crate::world) fn exact(&self) -> Vec<ExactFlock<'_>> {
        let footings = |flock: &Flock| flock.members.iter().map(|member| member.footing).collect();
        let all = self.all.iter();
        all.map(|it| ExactFlock { plan: Cow::Borrowed(&it.plan), footings: footings(it) }).collect()
    }
}

impl World {
    /// Once every actor is back. With no exact part, flocks plan afresh. `None` if it is damaged.
    pub(in crate::world) fn restore_flocks(
        &mut self,
        records: Vec<FlockRecord>,
        exact: Vec<ExactFlock<'_>>,
    ) -> Option<()> {
        let mut exact = exact.into_iter();
        for FlockRecord { serial, members, facts } in records {
            let actor = self.roster.by_serial(serial).filter(|actor| actor.slot.is_none())?;
            let index = self.flocks.all.len();
            let sound = self.flocks.all.last().is_none_or(|last| last.actor.serial < serial)
                && members.is_sorted()
                && members.iter().all(|it| self.flocks.of_member.insert(*it, index).is_none())
                && facts.leader.is_none_or(|leader| members.contains(&leader));
            let member = |serial| Member::new(self.roster.by_serial(serial)?, self);
            let members =
                members.into_iter().map(member).collect::<Option<_>>().filter(|_| sound)?;
            let mut flock = Flock { actor, members, facts, plan: Plan::default() };
            if let Some(ExactFlock { plan, footings }) = exact.next() {
                flock.plan = plan.into_owned();
                flock.plan.restore().then_some(())?;
                flock.members.iter_mut().zip(footings).for_each(|(it, saved)| it.footing = saved);
            }
            self.flocks.all.push(flock);
        }
        Some(())
    }
}

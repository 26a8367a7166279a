//! Finds the messages that are sent and that nobody takes, such as `radoi` for `radio`, and the
//! events that are awaited under a wrong name.

use std::collections::{BTreeMap, BTreeSet};

use super::typos::misspelt_stock_event;
use crate::sim::{Reception, Simulation};
use crate::value::{Name, Problem};
use crate::world::input::Input;

/// The most names that are followed, since scripts can invent any number.
const MOST_NAMES: usize = 1000;

/// A message that was sent, and that no receiver's behaviour mentions.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UntakenMessage {
    /// The name that it was sent under.
    pub name: Name,
    /// When it was first sent.
    pub tick: u32,
    /// The likely fix, if some behaviour waits for a name that is close.
    pub help: Option<String>,
}

/// By name: the first tick, and the best reception.
#[derive(Default)]
pub(super) struct MessageLog(BTreeMap<Name, (u32, Reception)>);

impl MessageLog {
    /// Call before each step, with the inputs that it is about to be given.
    pub fn inputs(&mut self, sim: &Simulation, given: &[Input]) {
        let due = sim.scenario().inputs_at(sim.tick()).iter().map(|(_, input, _)| input);
        self.add(sim.tick(), due.chain(given).filter_map(|input| sim.message_of(input)));
    }

    /// Call at the start and after each step.
    pub fn observe(&mut self, sim: &Simulation) {
        self.add(sim.tick(), sim.messages_sent());
    }

    fn add<'a>(&mut self, tick: u32, messages: impl Iterator<Item = (&'a Name, Reception)>) {
        for (name, reception) in messages {
            if let Some((_, best)) = self.0.get_mut(name) {
                *best = reception.max(*best);
            } else if self.0.len() < MOST_NAMES {
                self.0.insert(name.clone(), (tick, reception));
            }
        }
    }

    /// The events that are awaited, were never sent and are nearly built-in ones, each with its fix.
    pub fn misspelt(&self, sim: &Simulation) -> Vec<String> {
        let unsent: BTreeSet<&Name> =
            sim.awaited_events().filter(|name| !self.0.contains_key(*name)).collect();
        let describe =
            |name| Some(format!("`{name}`; {}", misspelt_stock_event(Name::as_str(name))?.help?));
        unsent.into_iter().filter_map(describe).collect()
    }

    pub fn finish(self, sim: &Simulation) -> Vec<UntakenMessage> {
        let awaited: BTreeSet<&Name> = sim.awaited_events().collect();
        let untaken = self.0.into_iter().filter(|(name, (_, reception))| match reception {
            // A call that nobody was near enough to hear is no mistake, if somebody could take it.
            Reception::Nobody => !awaited.contains(name),
            Reception::Ignored => true,
            Reception::Taken => false,
        });
        let describe = |(name, (tick, _)): (Name, _)| {
            let others = awaited.iter().filter(|other| ***other != name);
            let help = Problem::misspelt("event", &name, others).and_then(|it| it.help);
            UntakenMessage { name, tick, help }
        };
        untaken.map(describe).collect()
    }
}

//! The self-check of determinism: part-way through a test, the run is saved and resumed in a fresh
//! Lua state, and from then on the two must agree on every tick.

use super::words;
use crate::sim::Simulation;
use crate::source::{Diagnostic, Result};
use crate::world::input::Input;

pub(super) struct Twin {
    /// The tick at which it is split off.
    birth: u32,
    sim: Option<Simulation>,
    failure: Option<Diagnostic>,
}

impl Twin {
    /// For a run from tick `first` to tick `last`.
    pub fn new(first: u32, last: u32) -> Self {
        // An odd tick falls between the round times at which scenarios start things.
        let birth = (first.midpoint(last) | 1).min(last);
        Self { birth, sim: None, failure: None }
    }

    /// Call after each step of the original, with its inputs.
    pub fn follow(&mut self, original: &Simulation, inputs: &[Input]) -> Result<()> {
        if original.tick() == self.birth {
            self.sim = Some(Simulation::resume(original.scenario(), &original.save()?)?.0);
        } else if let Some(twin) = &mut self.sim {
            twin.step(inputs).map_err(|error| {
                let saved = words::moment(self.birth, original.scenario());
                error.map(|each| each.note(format!("only in a run resumed from a save at {saved}")))
            })?;
        }
        if let Some(twin) = self.sim.take_if(|twin| twin.checksum() != original.checksum()) {
            self.failure = Some(self.diverged(original, &twin));
        }
        Ok(())
    }

    /// Compares memory too. This is also where memory that cannot be saved is found at the latest.
    pub fn finish(self, original: &Simulation) -> Result<Option<Diagnostic>> {
        original.save()?;
        let expected = original.full_checksum()?;
        match &self.sim {
            Some(twin) if twin.full_checksum()? != expected => {
                Ok(Some(self.diverged(original, twin)))
            }
            _ => Ok(self.failure),
        }
    }

    fn diverged(&self, original: &Simulation, twin: &Simulation) -> Diagnostic {
        let scenario = original.scenario();
        let message = format!(
            "a run saved at {} and resumed differs from the straight run at {}",
            words::moment(self.birth, scenario),
            words::moment(original.tick(), scenario),
        );
        let difference = original.bodies().find_map(|body| {
            let (ours, theirs) = (original.inspect(body.id)?, twin.inspect(body.id));
            let Some(theirs) = theirs else { return Some(format!("{} is missing", body.id)) };
            let (key, value) = ours.iter().find(|(key, value)| theirs.get(key) != Some(value))?;
            let other = theirs.get(key).cloned().unwrap_or_default();
            Some(words::one_line(&format!("{key} of {} is {other}, not {value}", body.id)))
        });
        let mut failure =
            Diagnostic::new(message).in_file(scenario.sources.display(&scenario.file));
        failure.notes.extend(difference);
        failure.help("keep all that a script remembers in `npc.memory` or `world.memory`")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{BodySpec, Scenario, Who};

    #[test]
    fn a_difference_is_named_with_its_tick_and_its_body() {
        let scenario = Scenario::builder().rows("a..b").player(BodySpec::player("a")).build();
        let mut sim = Simulation::new(&scenario.unwrap()).unwrap();
        let mut twin = Twin::new(0, 10);
        for tick in 1..=10 {
            let unseen = (tick == 8).then(|| Input::Teleport { who: Who::Player, to: "b".into() });
            sim.step(unseen.as_slice()).unwrap();
            twin.follow(&sim, &[]).unwrap();
        }
        let failure = twin.finish(&sim).unwrap().unwrap();
        assert!(failure.message.ends_with("(tick 8)"), "{}", failure.message);
        assert!(failure.notes[0].contains("of player"), "{:?}", failure.notes);
    }
}

//! The self-check of determinism: part-way through a test, the run is saved and resumed in a fresh
//! Lua state, and from then on the two must agree on every tick.

use super::text;
use crate::Game;
use crate::sim::Simulation;
use crate::source::{Diagnostic, Result};
use crate::world::input::Input;

pub(super) struct ResumeCheck {
    /// The tick at which the run is saved.
    save_tick: u32,
    /// What the copy will be given.
    game: Game,
    /// The copy, from the save until it differs.
    resumed: Option<Simulation>,
    failure: Option<Diagnostic>,
}

impl ResumeCheck {
    /// For a run from tick `first` to tick `last`.
    pub fn new(first: u32, last: u32, game: Game) -> Self {
        // An odd tick falls between the round times at which scenarios start things.
        let save_tick = (first.midpoint(last) | 1).min(last);
        Self { save_tick, game, resumed: None, failure: None }
    }

    /// Call after each step of the original, with its inputs.
    pub fn follow(&mut self, original: &Simulation, inputs: &[Input]) -> Result<()> {
        if original.tick() == self.save_tick {
            let (resumed, _) = Simulation::resume(original.scenario(), &original.save()?)?;
            self.resumed.insert(resumed).set_game(std::mem::take(&mut self.game));
        } else if let Some(resumed) = &mut self.resumed {
            resumed.step(inputs).map_err(|error| {
                let saved = text::moment(self.save_tick, original.scenario());
                error.map(|each| each.note(format!("only in a run resumed from a save at {saved}")))
            })?;
        }
        if let Some(resumed) =
            self.resumed.take_if(|resumed| resumed.checksum() != original.checksum())
        {
            self.failure = Some(self.diverged(original, &resumed));
        }
        Ok(())
    }

    /// Compares the scripts' memory too. Fails if the run's final state cannot be saved.
    pub fn finish(self, original: &Simulation) -> Result<Option<Diagnostic>> {
        original.save()?;
        let expected = original.full_checksum()?;
        match &self.resumed {
            Some(resumed) if resumed.full_checksum()? != expected => {
                Ok(Some(self.diverged(original, resumed)))
            }
            _ => Ok(self.failure),
        }
    }

    fn diverged(&self, original: &Simulation, resumed: &Simulation) -> Diagnostic {
        let scenario = original.scenario();
        let message = format!(
            "a run saved at {} and resumed differs from the straight run at {}",
            text::moment(self.save_tick, scenario),
            text::moment(original.tick(), scenario),
        );
        let difference = original.bodies().find_map(|body| {
            let (ours, theirs) = (original.inspect(body.id)?, resumed.inspect(body.id));
            let Some(theirs) = theirs else { return Some(format!("{} is missing", body.id)) };
            let (key, value) = ours.iter().find(|(key, value)| theirs.get(key) != Some(value))?;
            let other = theirs.get(key).cloned().unwrap_or_default();
            Some(text::one_line(&format!("{key} of {} is {other}, not {value}", body.id)))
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
        let mut check = ResumeCheck::new(0, 10, Game::new());
        for tick in 1..=10 {
            let unseen = (tick == 8).then(|| Input::Teleport { who: Who::Player, to: "b".into() });
            sim.step(unseen.as_slice()).unwrap();
            check.follow(&sim, &[]).unwrap();
        }
        let failure = check.finish(&sim).unwrap().unwrap();
        assert!(failure.message.ends_with("(tick 8)"), "{}", failure.message);
        assert!(failure.notes[0].contains("of player"), "{:?}", failure.notes);
    }
}

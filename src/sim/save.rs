//! Saving and resuming.

use std::path::Path;

use super::simulation::{RULES_VERSION, Simulation};
use crate::api::{self, Game};
use crate::behaviour::binding::Fault;
use crate::behaviour::{self, SimState, resume};
use crate::lua;
use crate::math::Digest;
use crate::output::{Kind, Output};
use crate::save::{self, Save};
use crate::scenario::Scenario;
use crate::source::{Diagnostic, Result, Sources};
use crate::world::flock::ExactFlock;
use crate::world::record::{self, ExactWorld};

/// The exact part of a save, in postcard's encoding: the world's, the flocks' and the minds'.
type Exact<'a> = (ExactWorld<'a>, Vec<ExactFlock<'a>>, Vec<(f32, u32)>);

impl Simulation {
    /// The whole state, from which [`resume`](Self::resume) goes on bit for bit.
    ///
    /// # Errors
    /// If a `memory` holds something that cannot be saved, or a script's error has stopped the run.
    pub fn save(&self) -> Result<Vec<u8>> {
        self.check_running()?;
        let (state, nav) = (&*self.state, &self.caches.nav);
        let scripts = behaviour::record::record(state, &self.program.scripts().sandbox)?;
        let exact: Exact<'_> = (
            record::exact(&state.world, nav),
            state.flocks.exact(),
            behaviour::record::exact(state),
        );
        let save = Save {
            rules: RULES_VERSION,
            stamp: self.program.stamp(),
            seed: self.scenario().seed,
            tick_rate: self.scenario().tick_rate,
            world: record::record(&state.world, nav),
            flocks: state.flocks.record(),
            scripts,
            exact: postcard::to_stdvec(&exact).expect("plain data fits in memory").into(),
        };
        Ok(save.encode())
    }

    /// Writes a save. An earlier one is replaced whole or not at all, and keeps its permissions.
    /// A symlink is followed, and a pipe or a device is written into.
    ///
    /// # Errors
    /// As for [`save`](Self::save), or if the file cannot be written, or holds anything but a save.
    pub fn save_to(&self, path: impl AsRef<Path>) -> Result<()> {
        Output::new(path.as_ref(), Kind::Save)?.write(self.save()?)
    }

    /// Goes on from a save, with the scripts, the map and the timeline of `scenario`, and the
    /// save's own seed.
    ///
    /// If the scripts, the map or the rules have changed, NPCs keep their states, orders and
    /// memory, but plan afresh. The notes say so, and name whatever no longer fits; show them to
    /// the user. They are empty when the run goes on bit for bit.
    ///
    /// # Errors
    /// If the save is damaged or from a later release, or a script does not load.
    pub fn resume(scenario: &Scenario, save: &[u8]) -> Result<(Self, Vec<String>)> {
        let save = Save::decode(save)?;
        if save.tick_rate != scenario.tick_rate {
            let message = format!("the save was made at {} ticks a second", save.tick_rate);
            return Err(Diagnostic::new(message)
                .help("give the scenario the same `tick_rate`")
                .into());
        }
        let mut sim = Self::empty(scenario.clone().with_seed(save.seed), Game::new())?;
        resume::load_scripts(&mut sim.runner(), &save.scripts)?;
        if let Err(Fault::Script(error)) =
            api::load_stand_in(&sim.program.scripts().sandbox, &scenario.game)
        {
            return Err(error);
        }
        let change = sim.change_since(&save);
        let exact = change.is_none().then(|| postcard::from_bytes::<Exact<'_>>(&save.exact));
        let (of_world, of_flocks, of_minds) =
            match exact.transpose().map_err(|_| save::damaged())? {
                Some((world, flocks, minds)) => (Some(world), flocks, Some(minds)),
                None => (None, Vec::new(), None),
            };
        let (SimState { world, flocks, .. }, nav) = (&mut *sim.state, &mut sim.caches.nav);
        record::restore(world, nav, save.world, of_world)?;
        flocks.restore(world, save.flocks, of_flocks).ok_or_else(save::damaged)?;
        let mut notes =
            Vec::from_iter(change.map(|change| format!("{change}, so NPCs plan afresh")));
        notes.extend(resume::restore(&mut sim.runner(), save.scripts, of_minds)?);
        super::prepare::searches(scenario, &sim.state, &mut sim.caches.nav);
        sim.checksum = sim.state.world.checksum();
        sim.resumed = true;
        Ok((sim, notes))
    }

    /// Hot reload: reads the scripts again from `scripts`, and carries on with the same states,
    /// memory, scenario, map and game. Returns what [`resume`](Self::resume) has to tell the user.
    /// Earlier checkpoints can no longer be restored.
    ///
    /// # Errors
    /// If the new scripts do not load, or as for [`save`](Self::save). Nothing has then changed.
    pub fn reload(&mut self, scripts: &Sources) -> Result<Vec<String>> {
        let old = self.scenario();
        let files = old.sources.bundle().files;
        let sources =
            files.iter().fold(scripts.afresh(), |all, (path, bytes)| all.with(path, bytes));
        let mut scenario = Scenario::from_sources(sources, &old.file)?;
        scenario.duration = old.duration;
        let (mut reloaded, notes) = Self::resume(&scenario, &self.save()?)?;
        reloaded.set_game(self.set_game(Game::new()));
        *self = reloaded;
        Ok(notes)
    }

    /// Why a save's exact part cannot be used, if it cannot.
    fn change_since(&self, save: &Save) -> Option<String> {
        if save.rules != RULES_VERSION {
            return Some(format!(
                "the save was made under version {} of the rules, and this is {RULES_VERSION}",
                save.rules
            ));
        }
        (save.stamp != self.program.stamp())
            .then(|| "the scripts, the map or the settings have changed since the save".into())
    }

    /// [`checksum`](Self::checksum) with every `memory`, param and timer folded in. It costs about
    /// as much as a save.
    ///
    /// While a `memory` holds something that cannot be saved, memory counts as the viewer shows
    /// it: one function is like another, and long or deep tables are cut short.
    ///
    /// # Errors
    /// None at present.
    pub fn full_checksum(&self) -> Result<u64> {
        let (state, sandbox) = (&*self.state, &self.program.scripts().sandbox);
        let heap = lua::heap_contents(sandbox, state.memory().roots()).ok();
        Ok(Digest(self.checksum).word(behaviour::record::digest(state, heap.as_deref())).0)
    }
}

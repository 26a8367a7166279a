//! Rolling back in place.

use std::sync::Arc;

use super::simulation::Simulation;
use crate::behaviour::{SimState, record};
use crate::lua;
use crate::nav::NavEdits;
use crate::source::{Diagnostic, Error, ErrorKind, Result};

/// One moment of a [`Simulation`], in memory, to which the same simulation can go back.
pub struct Checkpoint {
    state: SimState,
    tiles: NavEdits,
    lua: lua::Checkpoint,
    checksum: u64,
    token: Arc<()>,
}

impl Checkpoint {
    /// The tick at which it was taken.
    pub fn tick(&self) -> u32 {
        self.state.world.time.tick()
    }

    /// [`Simulation::checksum`] at that tick.
    pub fn checksum(&self) -> u64 {
        self.checksum
    }

    /// [`Simulation::token`] at that tick.
    pub(crate) fn token(&self) -> &Arc<()> {
        &self.token
    }
}

impl std::fmt::Debug for Checkpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Checkpoint").field("tick", &self.tick()).finish_non_exhaustive()
    }
}

impl Simulation {
    /// Copies the state, for [`restore`](Self::restore). Its cost follows the bodies, their memory
    /// and the cells that have been changed, and not the size of the map or the scripts.
    ///
    /// ```
    /// let mut sim = npcsim::Simulation::load("scenarios/chase.toml")?;
    /// let checkpoint = sim.checkpoint()?;
    /// sim.step(&[])?;
    /// sim.restore(&checkpoint)?;
    /// assert_eq!((sim.tick(), sim.checksum()), (0, checkpoint.checksum()));
    /// # Ok::<(), npcsim::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`save`](Self::save).
    pub fn checkpoint(&self) -> Result<Checkpoint> {
        self.check_running()?;
        let (state, sandbox) = (&*self.state, &self.program.scripts().sandbox);
        let lua = sandbox
            .checkpoint(state.memory().roots())
            .map_err(|it| record::unsavable(state, sandbox, it))?;
        Ok(Checkpoint {
            state: state.clone(),
            tiles: self.caches.nav.edits(),
            lua,
            checksum: self.checksum,
            token: self.token.clone(),
        })
    }

    /// Goes to a checkpoint, which may be earlier, later or from another line of play, and may be
    /// used any number of times. The run then goes on bit for bit as it would have from there, even
    /// if a script's error had stopped it. [`events`](Self::events) are again those of that tick.
    ///
    /// # Errors
    /// If the checkpoint is another simulation's, which changes nothing, if Lua has run out of
    /// memory or time, or after a panic.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        let sandbox = &self.program.scripts().sandbox;
        if !sandbox.owns(&checkpoint.lua) {
            let refusal = Diagnostic::new("this checkpoint is of another simulation")
                .help("to move a run to another simulation, use `save` and `resume`");
            return Err(Error::from(refusal).of_kind(ErrorKind::Refused));
        }
        sandbox.restore(&checkpoint.lua).map_err(|error| self.stop(error))?;
        self.state.clone_from(&checkpoint.state);
        if self.caches.nav.roll_back(&checkpoint.tiles) {
            self.caches.fields.clear();
        }
        self.program.game().forget_answers();
        self.drawing_order.clear();
        self.checksum = checkpoint.checksum;
        self.token = checkpoint.token.clone();
        self.resumed = true;
        self.failure = None;
        Ok(())
    }
}

//! [`Simulation`]: the order of a tick, and what a host can read between ticks.

mod bodies;
mod clock;
mod inputs;
mod inspect;
mod load;
mod save;

use std::cell::OnceCell;
use std::time::{Duration, Instant};

pub use self::bodies::Body;
pub use self::clock::Clock;
use crate::map::Grid;
use crate::scenario::Scenario;
use crate::script::{CLocale, Runtime};
pub(crate) use crate::script::{Outline, RowOutline, Watch, outline};
use crate::source::{Error, Result, Sources};
pub use crate::world::Event;
use crate::world::input::Input;

/// Changes whenever the same files and inputs could give a different run. A recording made under
/// other rules opens but cannot be verified, and a save resumes with its NPCs planning afresh.
pub const RULES_VERSION: u32 = 2;

/// A running scenario.
///
/// ```
/// use npcsim::{Input, Simulation, Who};
///
/// let mut sim = Simulation::load("scenarios/chase.toml")?;
/// sim.step(&[Input::Move { who: Who::Player, direction: [1.0, 0.0].into() }])?;
/// for body in sim.bodies() {
///     println!("{} is at {:?}, in the state {}", body.id, body.position, body.state);
/// }
/// # Ok::<(), npcsim::Error>(())
/// ```
pub struct Simulation {
    scenario: Scenario,
    runtime: Runtime,
    checksum: u64,
    resumed: bool,
    /// What stopped it in the middle of a tick, after which it cannot go on.
    failure: Option<Error>,
    map_hash: OnceCell<u64>,
    /// Kept sorted from one call of `drawing_order` to the next.
    drawn: Vec<(f32, crate::world::Actor)>,
}

/// Counts of the work done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Path searches made, and flow fields built.
    pub path_searches: u64,
    /// Callbacks run, since loading or resuming.
    pub lua_calls: u64,
}

/// The time spent in each phase of a tick, summed by [`Simulation::step_timed`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PhaseTimes {
    /// Inputs, and the delivery of events and timers to scripts.
    pub events: Duration,
    /// Senses, transitions and `update`.
    pub think: Duration,
    /// Path searches, flow fields, and the steering of flocks.
    pub plan: Duration,
    /// Following paths, and avoiding other bodies.
    pub steer: Duration,
    /// Moving, without entering walls or other bodies.
    pub collide: Duration,
    /// The tick's events and its checksum.
    pub report: Duration,
}

type Phase = fn(&mut PhaseTimes) -> &mut Duration;

impl Simulation {
    /// Advances one tick, with the scenario's own inputs for it and then these.
    ///
    /// # Errors
    /// A bad input is refused before anything changes. After a script's error the simulation is
    /// stopped, and each later step gives the same error.
    pub fn step(&mut self, inputs: &[Input]) -> Result<()> {
        self.guarded_tick(inputs, &mut |_| {})
    }

    /// [`step`](Self::step), adding the time that each phase takes to `times`.
    ///
    /// # Errors
    /// As for [`step`](Self::step).
    pub fn step_timed(&mut self, inputs: &[Input], times: &mut PhaseTimes) -> Result<()> {
        let mut since = Instant::now();
        self.guarded_tick(inputs, &mut |phase| {
            let now = Instant::now();
            *phase(times) += now - std::mem::replace(&mut since, now);
        })
    }

    fn guarded_tick(&mut self, inputs: &[Input], done: &mut dyn FnMut(Phase)) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)?;
        self.check_inputs(inputs)?;
        self.run_tick(inputs, done).inspect_err(|error| self.failure = Some(error.clone()))
    }

    /// One whole tick. `done` is told as each phase ends.
    fn run_tick(&mut self, inputs: &[Input], done: &mut dyn FnMut(Phase)) -> Result<()> {
        let _locale = CLocale::enter();
        let mut mail = self.runtime.collect_mail();
        let departures = self.runtime.world_mut().begin_tick();
        self.apply_inputs(inputs, &mut mail)?;
        self.runtime.start_minds()?;
        self.runtime.deliver(mail)?;
        self.runtime.remove(departures)?;
        done(|times| &mut times.events);

        self.runtime.think()?;
        self.runtime.start_minds()?;
        done(|times| &mut times.think);

        let world = self.runtime.world_mut();
        world.move_flocks();
        world.motion.plan(&mut world.nav);
        done(|times| &mut times.plan);
        world.motion.steer(&mut world.nav);
        done(|times| &mut times.steer);
        world.motion.collide(&world.nav);
        done(|times| &mut times.collide);

        world.report_motion();
        world.report_displacements();
        self.checksum = world.checksum();
        done(|times| &mut times.report);
        Ok(())
    }

    /// What it is a run of.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// How many steps have been taken.
    pub fn tick(&self) -> u32 {
        self.runtime.world().tick
    }

    /// Game time, in seconds.
    pub fn time(&self) -> f64 {
        self.runtime.world().seconds(self.tick())
    }

    /// The map's cells as they are now.
    pub fn grid(&self) -> &Grid {
        self.runtime.world().nav.grid()
    }

    /// What happened in the last step, or in loading, in order.
    pub fn events(&self) -> &[Event] {
        &self.runtime.world().journal.events
    }

    /// A hash of this tick's bodies and orders, and of every state entered, number drawn, tile
    /// changed and event emitted so far. Two runs that agree on it have not diverged.
    pub fn checksum(&self) -> u64 {
        self.checksum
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
        let so_far = crate::math::Digest(self.checksum);
        if let Ok(record) = self.runtime.record() {
            return Ok(so_far.word(record.digest()).0);
        }
        let roster = &self.runtime.world().roster;
        let ids = roster.all().iter().map(|actor| roster.id(*actor).as_str()).chain(["world"]);
        let add = |so_far, shown: crate::Table| {
            let parts = ["memory", "scratch", "params", "timers"].map(|key| shown.get(key));
            parts.into_iter().flatten().fold(so_far, |so_far, part| part.digest(so_far))
        };
        Ok(ids.filter_map(|id| self.inspect(id)).fold(so_far, add).0)
    }

    /// Counts of the work done so far.
    pub fn stats(&self) -> Stats {
        let stage = self.runtime.stage();
        Stats { path_searches: stage.world.nav.searches(), lua_calls: stage.lua_calls }
    }

    /// Whether it came from a save.
    pub(crate) fn resumed(&self) -> bool {
        self.resumed
    }

    /// Whether a step has failed part-way, as opposed to refusing its inputs.
    pub(crate) fn failed(&self) -> bool {
        self.failure.is_some()
    }

    pub(crate) fn scripts_loaded(&self) -> usize {
        self.scenario.sources.script_count()
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Simulation").field("tick", &self.tick()).finish_non_exhaustive()
    }
}

/// Runs a script with no world, and checks it as a behaviour if it returns one.
pub(crate) fn check_script(sources: Sources, name: &str) -> Result<()> {
    Runtime::check_script(sources, name)
}

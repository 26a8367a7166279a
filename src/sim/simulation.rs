//! What a simulation owns, and one whole tick.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::inputs;
use super::program::Program;
use crate::api::Game;
use crate::behaviour::{Caches, Loan, Runner, Settings, SimState, claims, machine};
use crate::lua::CLocale;
use crate::map::{Cell, Grid, Tile};
use crate::nav::NavGrid;
use crate::scenario::Scenario;
use crate::source::{Diagnostic, Error, ErrorKind, Result};
use crate::world::input::Input;
use crate::world::{Actor, Event, World, motion_events};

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
    /// A rollback keeps this,
    pub(super) program: Program,
    /// copies this,
    pub(super) state: Loan<SimState>,
    /// and repairs these.
    pub(super) caches: Loan<Caches>,
    /// The bodies by their lower edge, kept sorted from one call of `drawing_order` to the next.
    pub(super) drawing_order: Vec<(f32, Actor)>,
    /// Of the state as the last tick left it.
    pub(super) checksum: u64,
    /// New at each step, and shared with the checkpoints of this state. A recorder knows them by it.
    pub(super) token: Arc<()>,
    pub(super) resumed: bool,
    /// What stopped it in the middle of a tick, after which it cannot go on.
    pub(super) failure: Option<Error>,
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
    /// A map with nobody on it, and no behaviours.
    pub(super) fn empty(scenario: Scenario, game: Game) -> Result<Self> {
        let Scenario {
            seed, tick_rate, gravity, think_rate, sleep_distance, freeze_on_error, ..
        } = scenario;
        let mut world = World::new(scenario.map.clone(), seed, tick_rate, gravity);
        let spawned = scenario.timeline.iter().filter_map(|(_, input, _)| {
            if let Input::Spawn { npc } = input { Some(&**npc) } else { None }
        });
        for spec in scenario.bodies.iter().map(|(spec, _)| spec).chain(spawned) {
            world.roster.introduce(spec.id.as_deref().unwrap_or("npc"));
        }
        let caches = Caches {
            nav: NavGrid::of(&scenario.map),
            fields: Vec::new(),
            lua_calls: 0,
            #[cfg(feature = "cli")]
            looks: Default::default(),
        };
        let (program, memory) = Program::new(scenario, game)?;
        let state =
            SimState::new(world, memory, Settings { think_rate, sleep_distance, freeze_on_error });
        let (state, caches) = (Loan::new(state), Loan::new(caches));
        Ok(Self {
            program,
            state,
            caches,
            drawing_order: Vec::new(),
            checksum: 0,
            token: Arc::default(),
            resumed: false,
            failure: None,
        })
    }

    /// Advances one tick, with the scenario's own inputs for it and then these.
    ///
    /// # Errors
    /// A bad input is [refused](ErrorKind::Refused) before anything changes. After any other error
    /// the simulation is [stopped](ErrorKind::Stopped), and each later step gives the same error.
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

    /// Whether the next step would accept `input`.
    #[cfg(feature = "cli")]
    pub(crate) fn check_input(&mut self, input: &Input) -> Result<()> {
        inputs::check(&mut self.runner(), &[], std::slice::from_ref(input))
    }

    /// Whether the next step would accept `input` after `earlier`, which it does accept.
    pub(crate) fn check_next(&mut self, earlier: &[Input], input: &Input) -> Result<()> {
        self.check_running()?;
        inputs::check(&mut self.runner(), earlier, std::slice::from_ref(input))
            .map_err(|error| error.of_kind(ErrorKind::Refused))
    }

    fn guarded_tick(&mut self, inputs: &[Input], done: &mut dyn FnMut(Phase)) -> Result<()> {
        self.check_running()?;
        inputs::check(&mut self.runner(), &[], inputs)
            .map_err(|error| error.of_kind(ErrorKind::Refused))?;
        self.program.game().forget_answers();
        self.token = Arc::default();
        match catch_unwind(AssertUnwindSafe(|| self.run_tick(inputs, done))) {
            Ok(outcome) => outcome.map_err(|error| self.stop(error)),
            // A host that catches it must not go on with half a tick.
            Err(panic) => {
                self.runner().recall();
                self.stop(Diagnostic::new("a panic has stopped the simulation").into());
                resume_unwind(panic)
            }
        }
    }

    /// Returns the error that every later step will give.
    pub(super) fn stop(&mut self, error: Error) -> Error {
        self.failure.get_or_insert(error.of_kind(ErrorKind::Stopped)).clone()
    }

    /// One whole tick. `done` is told as each phase ends.
    fn run_tick(&mut self, inputs: &[Input], done: &mut dyn FnMut(Phase)) -> Result<()> {
        let _locale = CLocale::enter();
        let (scenario, scripts) = (self.program.scenario(), self.program.scripts());
        let runner = &mut Runner { scripts, state: &mut self.state, caches: &mut self.caches };
        let mut mail = machine::collect_mail(runner.state);
        let departures = runner.state.world.begin_tick();
        inputs::apply(runner, scenario, inputs, &mut mail)?;
        machine::start_minds(runner)?;
        machine::deliver(runner, mail)?;
        machine::remove(runner, departures)?;
        done(|times| &mut times.events);

        machine::think(runner)?;
        machine::start_minds(runner)?;
        claims::settle(runner.state, &mut runner.caches.nav);
        done(|times| &mut times.think);

        let (SimState { world, flocks, .. }, nav) = (&mut *self.state, &mut self.caches.nav);
        flocks.update(world, nav);
        world.motion.plan(nav);
        done(|times| &mut times.plan);
        world.motion.steer(nav);
        done(|times| &mut times.steer);
        world.motion.collide(nav);
        done(|times| &mut times.collide);

        motion_events::report(world, nav);
        motion_events::report_displacements(world);
        world.report_stalls();
        self.checksum = world.checksum();
        done(|times| &mut times.report);
        Ok(())
    }

    pub(super) fn runner(&mut self) -> Runner<'_> {
        Runner { scripts: self.program.scripts(), state: &mut self.state, caches: &mut self.caches }
    }

    pub(super) fn check_running(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// What it is a run of.
    pub fn scenario(&self) -> &Scenario {
        self.program.scenario()
    }

    /// Replaces the functions that scripts reach as `game.NAME`, and returns the old ones. A
    /// simulation that was [resumed](Self::resume) has none until it is given some.
    pub fn set_game(&mut self, game: Game) -> Game {
        self.program.game().replace(game)
    }

    /// Whether a step has failed part-way. It can then be read or [restored](Self::restore), but
    /// not stepped.
    pub fn is_stopped(&self) -> bool {
        self.failure.is_some()
    }

    /// How many steps have been taken.
    pub fn tick(&self) -> u32 {
        self.state.world.time.tick()
    }

    /// Game time, in seconds.
    pub fn time(&self) -> f64 {
        self.state.world.time.seconds(self.tick())
    }

    /// The map's cells as they are now.
    pub fn grid(&self) -> &Grid {
        self.caches.nav.grid()
    }

    /// The links as they are now, oldest first.
    pub fn links(&self) -> impl ExactSizeIterator<Item = (crate::nav::LinkId, crate::map::Link)> {
        self.caches.nav.links()
    }

    /// What happened in the last step, or in loading, in order.
    pub fn events(&self) -> &[Event] {
        self.state.world.events.for_host()
    }

    /// The cells that changed in the last step, in order, each with the tile that it was given.
    pub fn changed_tiles(&self) -> &[(Cell, Tile)] {
        self.state.world.events.changed_tiles()
    }

    /// A hash of this tick's bodies and orders, and of every state entered, number drawn, tile
    /// changed and event emitted so far. Two runs that agree on it have not diverged.
    pub fn checksum(&self) -> u64 {
        self.checksum
    }

    /// Counts of the work done so far.
    pub fn stats(&self) -> Stats {
        Stats { path_searches: self.caches.nav.searches(), lua_calls: self.caches.lua_calls }
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Simulation").field("tick", &self.tick()).finish_non_exhaustive()
    }
}

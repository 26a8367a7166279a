//! The running simulation, as a resource.

use std::ops::Deref;

use bevy_ecs::prelude::{Entity, Messages, Mut, Resource, World};
use bevy_time::{Fixed, Time};
use npcsim::host::Session;
use npcsim::nav::Search;
use npcsim::{BodyKey, Checkpoint, PathSegment, Result, Scenario, Simulation, Sources, Vec2};
use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

use crate::entities::{self, Entities};
use crate::game::{self, GameFunctions};
use crate::messages::{SimInput, report};
use crate::sync;

/// The simulation. [`Sim::start`] inserts it. Remove it to end the run, which leaves its entities.
#[derive(Resource)]
pub struct Sim {
    /// While it is true, `FixedUpdate` takes no steps. [`Sim::step`] still does.
    pub paused: bool,
    /// Reentrant, so that one expression can ask two questions.
    session: ReentrantMutex<Session>,
    entities: Entities,
    /// Whether the bodies have changed with no events to say how.
    has_jumped: bool,
    /// What [`Self::points`] last gave.
    handles: Vec<u32>,
    points: Vec<Vec2>,
}

impl Sim {
    /// Starts a run in place of any other, whose entities it despawns. It sets `Time<Fixed>` to the
    /// scenario's `tick_rate`. From an ordinary system, call it in a closure for `Commands::queue`.
    ///
    /// # Errors
    /// As for [`Simulation::new`]. An earlier run then goes on.
    ///
    /// # Panics
    /// If the app lacks the [`NpcsimPlugin`](crate::NpcsimPlugin).
    pub fn start(world: &mut World, scenario: &Scenario) -> Result<()> {
        let functions = world.get_resource::<GameFunctions>();
        let game = functions.expect("add `NpcsimPlugin` before starting a `Sim`").game();
        let simulation = game::lend(world, || Simulation::with_game(scenario, game))?;
        world.get_resource_or_init::<Time<Fixed>>().set_timestep_hz(scenario.tick_rate().into());

        entities::clear(world);
        let mut entities = Entities::default();
        entities.match_bodies(world, &simulation);
        entities.follow(world, &simulation);
        let session = ReentrantMutex::new(Session::new(simulation));
        let (paused, has_jumped, handles, points) = Default::default();
        world.insert_resource(Self { paused, session, entities, has_jumped, handles, points });
        fill_details(world);
        Ok(())
    }

    /// Takes one step now, with the [`SimInput`]s written since the last, as rollback netcode does.
    ///
    /// # Errors
    /// As for [`Simulation::step`], but a bad input is only a [`SimError`](crate::SimError).
    ///
    /// # Panics
    /// If no run has been started.
    pub fn step(world: &mut World) -> Result<()> {
        Self::catch_up(world);
        let stepped = world.resource_scope(|world, sim: Mut<Self>| {
            let Self { session, entities, has_jumped, .. } = sim.into_inner();
            let session = session.get_mut();
            let mut inputs = entities.inputs(world, session.sim());
            inputs.extend(world.resource_mut::<Messages<SimInput>>().drain().map(|it| it.0));
            for error in inputs.into_iter().filter_map(|input| session.push(input).err()) {
                report(world, error);
            }
            let stepped = game::lend(world, || session.step());
            match stepped {
                Ok(()) => entities.follow(world, session.sim()),
                Err(_) => *has_jumped = true,
            }
            stepped
        });
        fill_details(world);
        stepped
    }

    /// For questions, saves and checkpoints. Systems that hold it at once wait for each other.
    pub fn ask(&self) -> impl Deref<Target = Simulation> {
        ReentrantMutexGuard::map(self.session.lock(), Session::sim)
    }

    /// The entity of the body with this id or handle.
    pub fn entity<'k>(&self, who: impl Into<BodyKey<'k>>) -> Option<Entity> {
        self.entities.get(self.ask().body(who)?.handle)
    }

    /// See [`Simulation::find_path`].
    pub fn find_path(&mut self, from: Vec2, to: Vec2, search: &Search<'_>) -> Option<Vec<Vec2>> {
        self.session.get_mut().sim_mut().find_path(from, to, search)
    }

    /// See [`Simulation::find_path_for`].
    pub fn find_path_for<'k>(
        &mut self,
        who: impl Into<BodyKey<'k>>,
        to: Vec2,
    ) -> Option<Vec<Vec2>> {
        self.session.get_mut().sim_mut().find_path_for(who, to)
    }

    /// See [`Simulation::find_path_segments_for`].
    pub fn find_path_segments_for<'k>(
        &mut self,
        who: impl Into<BodyKey<'k>>,
        to: Vec2,
    ) -> Option<Vec<PathSegment>> {
        self.session.get_mut().sim_mut().find_path_segments_for(who, to)
    }

    /// Rolls back to a checkpoint from `sim.ask().checkpoint()`. Entities follow before the next tick
    /// or frame: each stays if a body has its id, and the other bodies get new ones.
    ///
    /// # Errors
    /// As for [`Session::restore`].
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        self.jump(|session| session.restore(checkpoint))
    }

    /// Goes on from the bytes of `sim.ask().save()`, and returns notes for the user. Entities follow
    /// as after [`restore`](Self::restore).
    ///
    /// # Errors
    /// As for [`Session::resume`].
    pub fn resume(&mut self, save: &[u8]) -> Result<Vec<String>> {
        self.jump(|session| session.resume(save))
    }

    /// Hot reload: reads the scripts again from `scripts`, and returns notes for the user.
    ///
    /// # Errors
    /// As for [`Simulation::reload`].
    pub fn reload(&mut self, scripts: &Sources) -> Result<Vec<String>> {
        self.jump(|session| session.reload(scripts))
    }

    /// Begins a recording, which follows rollbacks and reloads.
    ///
    /// # Errors
    /// As for [`Session::record`].
    pub fn record(&mut self) -> Result<()> {
        self.session.get_mut().record()
    }

    /// Ends the recording, and gives the bytes of a file for `npcsim replay`.
    ///
    /// # Errors
    /// As for [`Session::finish_recording`].
    pub fn finish_recording(&mut self) -> Result<Vec<u8>> {
        self.session.get_mut().finish_recording()
    }

    fn jump<T>(&mut self, change: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        change(self.session.get_mut()).inspect(|_| self.has_jumped = true)
    }

    /// Brings the entities up to date after a [`jump`](Self::jump).
    pub(crate) fn catch_up(world: &mut World) {
        if world.resource::<Self>().has_jumped {
            world.resource_scope(|world, sim: Mut<Self>| {
                let Self { session, entities, has_jumped, .. } = sim.into_inner();
                entities.match_bodies(world, session.get_mut().sim());
                *has_jumped = false;
            });
            fill_details(world);
        }
    }

    pub(crate) fn is_playing(&self) -> bool {
        !self.paused && !self.ask().is_stopped()
    }

    /// The bodies' handles in ascending order, and where each is between the last two ticks.
    pub(crate) fn points(&mut self, blend: f32) -> (&[u32], &[Vec2]) {
        let mut arrays = self.session.get_mut().arrays();
        arrays.handles().clone_into(&mut self.handles);
        self.points.clear();
        self.points.extend(arrays.between(blend));
        (&self.handles, &self.points)
    }
}

fn fill_details(world: &mut World) {
    world.run_system_cached(sync::fill_details).expect("there is a `Sim`");
}

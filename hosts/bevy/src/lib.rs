//! [npcsim]'s NPCs in Bevy. Add [`NpcsimPlugin`] and call [`Sim::start`]. Each body is then an entity
//! with a [`Body`] and a `Transform`, [`SimInput`] messages go in, [`SimEvent`] messages come out, and
//! the simulation steps in `FixedUpdate`.
//!
//! ```
//! use bevy_npcsim::npcsim::{BodySpec, Scenario};
//! use bevy_npcsim::{Body, NpcsimPlugin, Sim};
//!
//! let mut app = bevy_app::App::new();
//! app.add_plugins((bevy_time::TimePlugin, NpcsimPlugin));
//! let scenario = Scenario::builder().rows("a..").npc(BodySpec::npc("a").id("guard")).build()?;
//! Sim::start(app.world_mut(), &scenario)?;
//! let guard = app.world().resource::<Sim>().entity("guard").unwrap();
//! assert_eq!(app.world().get::<Body>(guard).unwrap().id, "guard");
//! # Ok::<(), bevy_npcsim::npcsim::Error>(())
//! ```
//!
//! npcsim's y points down and Bevy's up. Components are in Bevy's terms, and npcsim's own types, such
//! as inputs and events, in the map's. [`to_map`] and [`from_map`] convert.

mod components;
mod entities;
mod game;
mod messages;
mod sim;
mod sync;

use bevy_app::{App, FixedUpdate, Plugin, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::prelude::*;
pub use npcsim;

pub use components::{BehaviourState, Body, Health, Motion, Reported, SpawnBody, from_map, to_map};
pub use game::AddGameFunction;
pub use messages::{SimError, SimEvent, SimInput};
pub use sim::Sim;

/// Everything that a game usually names.
pub mod prelude {
    pub use npcsim::{BodySpec, EventKind, Input, Scenario, Sources, Value, Who};

    pub use crate::{
        AddGameFunction, BehaviourState, Body, Health, Motion, NpcsimPlugin, Reported, Sim,
        SimError, SimEvent, SimInput, SimSystems, SpawnBody, from_map, to_map,
    };
}

/// Steps the [`Sim`], if there is one, and keeps its entities up to date.
pub struct NpcsimPlugin;

/// For ordering a game's own systems.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SimSystems {
    /// In `FixedUpdate`: one tick. Write its inputs before it, and read its events after it.
    Step,
    /// Once a frame, before `Update`: puts each `Transform` between the last two ticks.
    Interpolate,
}

impl Plugin for NpcsimPlugin {
    fn build(&self, app: &mut App) {
        let is_playing = |sim: Option<Res<Sim>>| sim.is_some_and(|sim| sim.is_playing());
        let step = |world: &mut World| {
            if let Err(error) = Sim::step(world) {
                messages::report(world, error);
            }
        };
        app.add_message::<SimInput>()
            .add_message::<SimEvent>()
            .add_message::<SimError>()
            .init_resource::<game::GameFunctions>()
            .init_resource::<entities::Departures>()
            .add_observer(entities::note_departure)
            .add_systems(FixedUpdate, step.run_if(is_playing).in_set(SimSystems::Step))
            .add_systems(
                RunFixedMainLoop,
                (Sim::catch_up, sync::interpolate)
                    .chain()
                    .run_if(resource_exists::<Sim>)
                    .in_set(SimSystems::Interpolate)
                    .in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
            );
    }
}

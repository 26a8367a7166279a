//! Systems that scripts call as `game.NAME(...)`.

use std::mem;
use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::prelude::{In, IntoSystem, Resource, World};
use bevy_ecs::system::SystemId;
use npcsim::{Game, Name, Value};
use parking_lot::Mutex;

type Answer = Result<Value, String>;
type Function = SystemId<In<Vec<Value>>, Answer>;

/// Adds [`add_game_function`](Self::add_game_function) to `App`.
pub trait AddGameFunction {
    /// Runs `system` whenever a script calls `game.NAME(...)`, in any [`Sim`](crate::Sim) that is
    /// started later. It may use anything in the world but the `Sim`. An `Err` is an error in the
    /// script.
    ///
    /// ```
    /// # use bevy_ecs::prelude::*;
    /// # use bevy_npcsim::prelude::*;
    /// #[derive(Resource)]
    /// struct Gold(i64);
    ///
    /// fn gold(_arguments: In<Vec<Value>>, gold: Res<Gold>) -> Result<Value, String> {
    ///     Ok(gold.0.into())
    /// }
    /// bevy_app::App::new().add_game_function("gold", gold);
    /// ```
    fn add_game_function<M>(
        &mut self,
        name: impl Into<Name>,
        system: impl IntoSystem<In<Vec<Value>>, Answer, M> + 'static,
    ) -> &mut Self;
}

impl AddGameFunction for App {
    fn add_game_function<M>(
        &mut self,
        name: impl Into<Name>,
        system: impl IntoSystem<In<Vec<Value>>, Answer, M> + 'static,
    ) -> &mut Self {
        let world = self.world_mut();
        let system = world.register_system(system);
        world.get_resource_or_init::<GameFunctions>().systems.push((name.into(), system));
        self
    }
}

#[derive(Resource, Default)]
pub(crate) struct GameFunctions {
    systems: Vec<(Name, Function)>,
    /// The app's world while scripts run, and otherwise an empty one. A [`Game`] cannot borrow.
    world: Arc<Mutex<World>>,
}

impl GameFunctions {
    /// Its functions work only within [`lend`].
    pub fn game(&self) -> Game {
        self.systems.iter().cloned().fold(Game::new(), |game, (name, system)| {
            let world = self.world.clone();
            game.function(name, move |arguments| {
                let answer = world.lock().run_system_with(system, arguments.to_vec());
                answer.unwrap_or_else(|error| Err(error.to_string()))
            })
        })
    }
}

/// Lets the game's functions use `world` while `run` runs scripts.
pub(crate) fn lend<T>(world: &mut World, run: impl FnOnce() -> T) -> T {
    /// Gives the world back, after a panic too.
    struct Loan<'a>(&'a mut World, Arc<Mutex<World>>);

    impl Drop for Loan<'_> {
        fn drop(&mut self) {
            mem::swap(self.0, &mut self.1.lock());
        }
    }

    let shared = world.resource::<GameFunctions>().world.clone();
    mem::swap(world, &mut shared.lock());
    let _loan = Loan(world, shared);
    run()
}

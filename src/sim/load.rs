//! From a scenario to tick 0.

use std::collections::BTreeSet;
use std::path::Path;

use super::simulation::Simulation;
use super::{inputs, prepare};
use crate::api::Game;
use crate::behaviour::binding::{self, Fault, Role};
use crate::behaviour::spawn::{self, Naming};
use crate::behaviour::{Runner, SimState, claims, machine};
use crate::map::{Place, Tile};
use crate::motion::{MoveMode, Slot};
use crate::scenario::{Origin, Scenario};
use crate::source::{Diagnostic, Error, Result};
use crate::value::{Name, Problem, Problems};
use crate::world::input::{BodySpec, Input};
use crate::world::placement::{self, Placement};
use crate::world::{DIRECTOR, World, motion_events};

impl Simulation {
    /// Loads a scenario's scripts, places its bodies and enters their first states.
    ///
    /// # Errors
    /// With every mistake found in the scripts, the params and the places.
    pub fn new(scenario: &Scenario) -> Result<Self> {
        Self::with_game(scenario, Game::new())
    }

    /// [`new`](Self::new), with functions that scripts can call from their first states on.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn with_game(scenario: &Scenario, game: Game) -> Result<Self> {
        Self::checked(scenario.clone(), game, Vec::new())
    }

    /// [`Scenario::load`] and [`Simulation::new`], reporting the mistakes of both at once.
    ///
    /// # Errors
    /// As for those two.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (sources, file) = Scenario::locate(path.as_ref());
        let (scenario, earlier) = Scenario::read(sources, &file)?;
        Self::checked(scenario, Game::new(), earlier)
    }

    /// `earlier` are the mistakes that reading the scenario found.
    pub(crate) fn checked(
        scenario: Scenario,
        game: Game,
        earlier: Vec<Diagnostic>,
    ) -> Result<Self> {
        let mut sim = Self::empty(scenario.clone(), game)?;
        let mut loader = Loader {
            runner: sim.runner(),
            scenario: &scenario,
            errors: earlier,
            broken: BTreeSet::new(),
        };
        loader.load_game();
        loader.add_director();
        loader.add_flocks();
        loader.add_bodies();
        loader.check_timeline();
        let Loader { mut runner, errors, .. } = loader;
        Error::check(errors)?;
        runner.scripts.sandbox.freeze()?;
        let SimState { world, flocks, .. } = &mut **runner.state;
        flocks.hold_elections(world);
        machine::start_minds(&mut runner)?;
        claims::settle(runner.state, &mut runner.caches.nav);
        machine::prime_schedules(&mut runner)?;

        prepare::searches(&scenario, &sim.state, &mut sim.caches.nav);
        let (world, nav) = (&mut sim.state.world, &mut sim.caches.nav);
        world.motion.plan(nav);
        motion_events::report(world, nav);
        sim.checksum = world.checksum();
        Ok(sim)
    }
}

struct Loader<'a> {
    runner: Runner<'a>,
    scenario: &'a Scenario,
    errors: Vec<Diagnostic>,
    /// The scripts whose errors have been reported.
    broken: BTreeSet<Option<Name>>,
}

impl Loader<'_> {
    fn blame(&mut self, origin: &Origin, problems: Problems) {
        self.errors
            .extend(problems.into_iter().map(|problem| self.scenario.blame(origin, problem)));
    }

    /// Reports a fault, unless it is that of a script that has been reported already.
    fn accept<T>(
        &mut self,
        outcome: Result<T, Fault>,
        script: Option<&Name>,
        origin: &Origin,
    ) -> Option<T> {
        match outcome {
            Ok(value) => return Some(value),
            Err(Fault::Table(problems)) => self.blame(origin, problems),
            Err(Fault::Script(error)) if self.broken.insert(script.cloned()) => {
                self.errors.extend_from_slice(error.diagnostics());
            }
            Err(Fault::Script(_)) => {}
        }
        None
    }

    fn load_game(&mut self) {
        let game = &self.scenario.game;
        let (outcome, _) =
            self.runner.lend(None, |scripts| crate::api::load_stand_in(&scripts.sandbox, game));
        self.accept(outcome, game.module.as_ref(), &Origin::Top);
    }

    /// It comes first, so that it starts before any other script.
    fn add_director(&mut self) {
        let Some((spec, origin)) = &self.scenario.director else { return };
        let director = self.runner.state.world.add_bodiless(&DIRECTOR.into());
        let (bound, _) = self.runner.lend(None, |it| {
            Role::Director.check(&it.sandbox, &spec.behaviour)?;
            binding::bind(&it.sandbox, &it.cell, &spec.behaviour, &spec.params)
        });
        if let Some(bound) = self.accept(bound, Some(&spec.behaviour), origin) {
            spawn::give_mind(self.runner.state, director, &bound, None);
        }
    }

    fn add_flocks(&mut self) {
        for (spec, origin) in self.scenario.flocks.iter() {
            let SimState { world, flocks, .. } = &mut **self.runner.state;
            let flock = flocks.add(world, &spec.id);
            if world.motion.default_mode() == MoveMode::SideView {
                let problem =
                    Problem::new("a flock needs a view from above, and this is a side view")
                        .help("leave out `gravity`, or give each NPC a behaviour of its own");
                self.blame(origin, vec![problem]);
            }
            let (bound, _) = self.runner.lend(None, |it| {
                Role::Flock.check(&it.sandbox, &spec.behaviour)?;
                binding::bind(&it.sandbox, &it.cell, &spec.behaviour, &spec.params)
            });
            if let Some(bound) = self.accept(bound, Some(&spec.behaviour), origin) {
                spawn::give_mind(self.runner.state, flock, &bound, None);
            }
        }
    }

    fn add_bodies(&mut self) {
        let (bodies, places) = (&self.scenario.bodies, &self.scenario.map.places);
        // Those with the least choice of ground are placed first, but serials follow the file.
        let choice = |spec: &BodySpec| {
            (places.area(&spec.at).is_ok_and(|it| it.is_some()), spec.count.is_some())
        };
        let mut order: Vec<usize> = (0..bodies.len()).collect();
        order.sort_by_cached_key(|index| choice(&bodies[*index].0));
        let mut placed: Vec<Result<Vec<Slot>, Problem>> = vec![Ok(Vec::new()); order.len()];
        for index in order {
            let (spec, world, nav) =
                (&bodies[index].0, &mut self.runner.state.world, &mut self.runner.caches.nav);
            placed[index] = placement::place(
                world,
                nav,
                spec,
                spec.id.as_deref().unwrap_or("npc"),
                Placement::Exact,
            );
        }
        for ((spec, origin), slots) in bodies.iter().zip(placed) {
            let slots =
                slots.map_err(|problem| self.blame(origin, vec![problem])).unwrap_or_default();
            let mut bound = inputs::bind(&mut self.runner, spec);
            if let Err(Fault::Table(problems)) = &bound
                && let Some(spec) = self.scenario.without_inherited(spec, origin, problems)
            {
                bound = inputs::bind(&mut self.runner, &spec);
            }
            let bound = self.accept(bound, spec.behaviour.as_ref(), origin).flatten();
            let id = spec.id.as_deref().unwrap_or("npc");
            let naming = Naming { stem: id, after: spec.count.map(|_| 0), group: id };
            spawn::populate(self.runner.state, spec, bound.as_ref(), slots, naming);
        }
    }

    /// What can be known of the timeline before it runs.
    fn check_timeline(&mut self) {
        let bodies_are_whole = self.errors.is_empty();
        for (_, input, origin) in self.scenario.timeline.iter() {
            let (state, grid) = (&**self.runner.state, self.runner.caches.nav.grid());
            if let Err(problem) = inputs::check_player(&state.world.roster, input) {
                self.blame(origin, vec![problem]);
            } else if let Input::Spawn { npc } = input {
                let bound = inputs::bind(&mut self.runner, npc).map_err(|fault| fault.under("npc"));
                self.accept(bound, npc.behaviour.as_ref(), origin);
            } else if let (Input::Set { .. } | Input::SetBody { .. }, true) =
                (input, bodies_are_whole)
            {
                // A tag may come to cover others, but those that have it now must take the params.
                let mut actors = inputs::recipients(state, input).unwrap_or_default().into_iter();
                let refusal =
                    actors.find_map(|actor| inputs::check_set(state, grid, actor, input).err());
                self.blame(origin, refusal.unwrap_or_default());
            } else if let Input::Teleport { to, .. } = input {
                let problem = lands_in_wall(self.scenario, &state.world, to);
                self.blame(origin, problem.into_iter().collect());
            }
        }
    }
}

/// A teleport off the map, or into a wall that the timeline never changes.
fn lands_in_wall(scenario: &Scenario, world: &World, to: &Place) -> Option<Problem> {
    let (grid, at) = (&world.map.grid, world.map.places.point(to).ok()?);
    let problem = placement::check_open(world, grid, at).err()?;
    let edited =
        scenario.timeline.iter().any(|(_, input, _)| matches!(input, Input::SetTile { .. }));
    let cell = grid.cell_at(at);
    (!grid.contains(cell) || (!edited && grid.tile(cell) == Tile::WALL))
        .then(|| problem.under("to"))
}

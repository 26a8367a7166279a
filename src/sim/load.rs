//! From a scenario to tick 0.

use std::collections::BTreeSet;
use std::path::Path;

use super::Simulation;
use crate::map::{Cell, Place};
use crate::motion::Slot;
use crate::nav::Search;
use crate::scenario::{Origin, Scenario};
use crate::script::{Cast, Miscast, Naming, Runtime, Settings};
use crate::source::{Diagnostic, Error, Result};
use crate::value::{Problem, Problems};
use crate::world::input::{BodySpec, Input};
use crate::world::{Spot, World};

/// On a map of up to this many cells, the pathfinder's tables are built while loading, so that no
/// tick pays for them. On a larger one that would take too long if nobody ever searched.
const PREPARED_CELLS: u32 = 1 << 20;

impl Simulation {
    /// Loads a scenario's scripts, places its bodies and enters their first states.
    ///
    /// # Errors
    /// With every mistake found in the scripts, the params and the places.
    pub fn new(scenario: &Scenario) -> Result<Self> {
        Self::checked(scenario.clone(), Vec::new())
    }

    /// [`Scenario::load`] and [`Simulation::new`], reporting the mistakes of both at once.
    ///
    /// # Errors
    /// As for those two.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let (sources, file) = Scenario::locate(path.as_ref());
        let (scenario, earlier) = Scenario::read(sources, &file)?;
        Self::checked(scenario, earlier)
    }

    /// `earlier` are the mistakes that reading the scenario found.
    pub(crate) fn checked(scenario: Scenario, earlier: Vec<Diagnostic>) -> Result<Self> {
        let mut loader =
            Loader { sim: Self::empty(scenario)?, errors: earlier, broken: BTreeSet::new() };
        let scenario = loader.sim.scenario.clone();
        loader.found_flocks(&scenario);
        loader.populate(&scenario);
        loader.check_timeline(&scenario);
        let Loader { mut sim, errors, .. } = loader;
        Error::check(errors)?;
        sim.runtime.finish_loading()?;
        sim.runtime.world_mut().hold_elections();
        sim.runtime.start_minds()?;
        sim.runtime.rehearse()?;
        sim.prepare_searches();
        let world = sim.runtime.world_mut();
        world.motion.plan(&mut world.nav);
        world.report_motion();
        sim.checksum = world.checksum();
        Ok(sim)
    }

    /// A map with nobody on it, and no scripts.
    pub(super) fn empty(mut scenario: Scenario) -> Result<Self> {
        scenario.sources = scenario.sources.fork();
        let Scenario {
            seed, tick_rate, gravity, think_rate, sleep_distance, freeze_on_error, ..
        } = scenario;
        let mut world = World::new(scenario.map.clone(), seed, tick_rate, gravity);
        let spawned = scenario.timeline.iter().filter_map(|(_, input, _)| match input {
            Input::Spawn { npc } => Some(&**npc),
            _ => None,
        });
        for spec in scenario.bodies.iter().map(|(spec, _)| spec).chain(spawned) {
            world.roster.introduce(spec.id.as_deref().unwrap_or("npc"));
        }
        let settings = Settings { think_rate, sleep_distance, freeze_on_error };
        let runtime = Runtime::new(world, scenario.sources.clone(), settings)?;
        let (map_hash, drawn) = Default::default();
        Ok(Self { scenario, runtime, checksum: 0, resumed: false, failure: None, map_hash, drawn })
    }

    /// For those who are already on their way somewhere.
    pub(super) fn prepare_searches(&mut self) {
        let world = self.runtime.world_mut();
        if world.gravity.is_none()
            && world.nav.grid().width() * world.nav.grid().height() <= PREPARED_CELLS
        {
            let walks = |slot| world.order_name(slot) == Some("go_to");
            let walkers = world.roster.all().iter().filter(|actor| actor.slot.is_some_and(walks));
            let agents: BTreeSet<_> = walkers.map(|actor| world.agent(*actor)).collect();
            agents.into_iter().take(4).for_each(|agent| world.nav.prepare(&Search::by(agent)));
        }
    }
}

struct Loader {
    sim: Simulation,
    errors: Vec<Diagnostic>,
    /// The scripts whose errors have been reported.
    broken: BTreeSet<Option<crate::Name>>,
}

impl Loader {
    fn blame(&mut self, origin: &Origin, problems: Problems) {
        self.errors
            .extend(problems.into_iter().map(|problem| self.sim.scenario.blame(origin, problem)));
    }

    /// `under` is the key that holds the body's table, if the origin does not.
    fn cast(&mut self, spec: &BodySpec, origin: &Origin, under: Option<&str>) -> Option<Cast> {
        if self.broken.contains(&spec.behaviour) {
            return None;
        }
        match self.sim.runtime.cast(spec) {
            Ok(cast) => return cast,
            Err(Miscast::Script(error)) => {
                self.broken.insert(spec.behaviour.clone());
                self.errors.extend_from_slice(error.diagnostics());
            }
            Err(Miscast::Spec(problems)) => {
                let nest = |problem: Problem| under.into_iter().fold(problem, Problem::under);
                self.blame(origin, problems.into_iter().map(nest).collect());
            }
        }
        None
    }

    fn found_flocks(&mut self, scenario: &Scenario) {
        for (spec, origin) in scenario.flocks.iter() {
            let flock = self.sim.runtime.world_mut().found_flock(&spec.id);
            if scenario.gravity.is_some() {
                let problem =
                    Problem::new("a flock needs a view from above, and this is a side view")
                        .help("leave out `gravity`, or give each NPC a behaviour of its own");
                self.blame(origin, vec![problem]);
            }
            match self.sim.runtime.cast_as(&spec.behaviour, &spec.params) {
                Ok(cast) => self.sim.runtime.stage_mut().give_mind(flock, &cast, None),
                Err(Miscast::Spec(problems)) => self.blame(origin, problems),
                Err(Miscast::Script(error)) => {
                    if self.broken.insert(Some(spec.behaviour.clone())) {
                        self.errors.extend_from_slice(error.diagnostics());
                    }
                }
            }
        }
    }

    fn populate(&mut self, scenario: &Scenario) {
        // Those with the least choice of ground are placed first, but serials follow the file.
        let choice = |spec: &BodySpec| {
            (scenario.map.places.area(&spec.at).is_ok_and(|a| a.is_some()), spec.count.is_some())
        };
        let mut order: Vec<usize> = (0..scenario.bodies.len()).collect();
        order.sort_by_cached_key(|index| choice(&scenario.bodies[*index].0));
        let mut placed: Vec<Result<Vec<Slot>, Problem>> = vec![Ok(Vec::new()); order.len()];
        for index in order {
            let spec = &scenario.bodies[index].0;
            placed[index] = self.sim.runtime.world_mut().place(
                spec,
                spec.id.as_deref().unwrap_or("npc"),
                Spot::Exact,
            );
        }
        for ((spec, origin), slots) in scenario.bodies.iter().zip(placed) {
            let slots =
                slots.map_err(|problem| self.blame(origin, vec![problem])).unwrap_or_default();
            let (cast, id) = (self.cast(spec, origin, None), spec.id.as_deref().unwrap_or("npc"));
            let naming = Naming { stem: id, after: spec.count.map(|_| 0), group: id };
            self.sim.runtime.stage_mut().populate(spec, cast.as_ref(), slots, naming);
        }
    }

    /// What can be known of the timeline before it runs.
    fn check_timeline(&mut self, scenario: &Scenario) {
        let sound = self.errors.is_empty();
        for (_, input, origin) in scenario.timeline.iter() {
            let (stage, world) = (self.sim.runtime.stage(), self.sim.runtime.world());
            let problems = match input {
                Input::Spawn { npc } => {
                    self.cast(npc, origin, Some("npc"));
                    continue;
                }
                // A tag may come to cover others, but those that have it now must take the params.
                Input::Set { who, params } if sound => {
                    let refusal = |actor| stage.check_params(actor, params).err();
                    super::inputs::recipients(stage, who, input)
                        .unwrap_or_default()
                        .into_iter()
                        .find_map(refusal)
                        .unwrap_or_default()
                }
                Input::Teleport { to, .. } => {
                    lands_in_wall(scenario, world, to).into_iter().collect()
                }
                _ => Problems::new(),
            };
            self.blame(origin, problems);
        }
    }
}

/// A teleport off the map, or into a wall that the timeline never changes.
fn lands_in_wall(scenario: &Scenario, world: &World, to: &Place) -> Option<Problem> {
    let at = world.map.places.point(to).ok()?;
    let cell: Cell = world.nav.grid().cell_at(at);
    let edited =
        scenario.timeline.iter().any(|(_, input, _)| matches!(input, Input::SetTile { .. }));
    let fixed = !world.nav.grid().contains(cell)
        || (!edited && world.nav.grid().tile(cell) == crate::map::Tile::WALL);
    world.check_open(at).err().filter(|_| fixed).map(|problem| problem.under("to"))
}

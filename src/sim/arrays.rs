//! The bodies as one array for each field, which another language reads with no call for each body.

use rustc_hash::FxHashMap;

use super::simulation::Simulation;
use crate::behaviour::mind::Mind;
use crate::math::Vec2;
use crate::motion::Slot;
use crate::value::Name;
use crate::world::input::Facing;
use crate::world::{EventKind, Life};

/// One field of every body, and whether it is up to date.
#[derive(Default)]
struct Column<T> {
    items: Vec<T>,
    is_fresh: bool,
}

impl<T> Column<T> {
    fn fill<I: Iterator<Item = T>>(&mut self, items: impl FnOnce() -> I) -> &[T] {
        if !std::mem::replace(&mut self.is_fresh, true) {
            self.items.clear();
            self.items.extend(items());
        }
        &self.items
    }
}

/// Numbers for the names of states. A name keeps its number for good.
#[derive(Default)]
struct StateNames {
    names: Vec<Name>,
    numbers: FxHashMap<Name, u32>,
}

impl StateNames {
    fn number(&mut self, name: &str) -> u32 {
        self.numbers.get(name).copied().unwrap_or_else(|| {
            self.numbers.insert(name.into(), self.names.len() as u32);
            self.names.push(name.into());
            self.names.len() as u32 - 1
        })
    }
}

/// What [`Columns`] keeps between calls. It must be told of every change to the simulation.
#[derive(Default)]
pub(crate) struct BodyArrays {
    // These three outlast a step in which nobody came or went.
    slots: Column<u32>,
    handles: Column<u32>,
    states: Column<u32>,
    state_names: StateNames,
    moving: MovingColumns,
}

/// Those that any step may change.
#[derive(Default)]
struct MovingColumns {
    positions: Column<Vec2>,
    previous: Column<Vec2>,
    velocities: Column<Vec2>,
    headings: Column<Vec2>,
    facings: Column<u8>,
    radii: Column<f32>,
    health: Column<f64>,
}

impl MovingColumns {
    fn forget(&mut self) {
        let Self { positions, previous, velocities, headings, facings, radii, health } = self;
        [positions, previous, velocities, headings].into_iter().for_each(|it| it.is_fresh = false);
        (facings.is_fresh, radii.is_fresh, health.is_fresh) = (false, false, false);
    }
}

impl BodyArrays {
    pub fn of<'a>(&'a mut self, sim: &'a Simulation) -> Columns<'a> {
        Columns { arrays: self, sim }
    }

    pub fn forget(&mut self) {
        self.moving.forget();
        (self.slots.is_fresh, self.handles.is_fresh, self.states.is_fresh) = (false, false, false);
    }

    /// Keeps what the step's events show to be still true.
    pub fn follow_step(&mut self, sim: &Simulation) {
        self.moving.forget();
        if !self.slots.is_fresh {
            return;
        }
        let may_matter =
            |name: &str| matches!(name, "state" | "spawned" | "removed" | "script_error");
        for event in sim.events().iter().filter(|event| may_matter(&event.name)) {
            if matches!(event.kind(), EventKind::Spawned | EventKind::Removed) {
                return self.forget();
            }
            let body = event.handle.filter(|_| self.states.is_fresh).and_then(|it| sim.body(it));
            let Some(body) = body else { continue };
            if let Ok(index) = self.handles.items.binary_search(&body.serial) {
                self.states.items[index] = self.state_names.number(body.state);
            }
        }
    }
}

/// The fields of [`Body`](super::Body), each as an array in order of spawning. An array costs about
/// a nanosecond for each body when it is first asked for after a step, and nothing otherwise.
pub struct Columns<'a> {
    arrays: &'a mut BodyArrays,
    sim: &'a Simulation,
}

impl Columns<'_> {
    /// Each [`BodyId`](crate::BodyId) as a number. They ascend.
    pub fn handles(&mut self) -> &[u32] {
        slots(&mut self.arrays.slots, self.sim);
        let bodies = self.sim.state.world.roster.all().iter().filter(|it| it.slot.is_some());
        self.arrays.handles.fill(|| bodies.map(|actor| actor.serial.0))
    }

    /// Their centres.
    pub fn positions(&mut self) -> &[Vec2] {
        let motion = &self.sim.state.world.motion;
        self.by_slot(|all| &mut all.positions, |slot| motion.position(slot))
    }

    /// Their centres a tick ago.
    pub fn previous(&mut self) -> &[Vec2] {
        let motion = &self.sim.state.world.motion;
        self.by_slot(|all| &mut all.previous, |slot| motion.previous_position(slot))
    }

    /// Their centres, from where they were a tick ago at a `blend` of 0, to where they are at 1.
    /// Nothing is kept, so a host can write them straight into an array of its own.
    pub fn between(&mut self, blend: f32) -> impl ExactSizeIterator<Item = Vec2> {
        let motion = &self.sim.state.world.motion;
        slots(&mut self.arrays.slots, self.sim).iter().map(move |&slot| {
            let now = motion.position(Slot(slot));
            if blend == 1.0 { now } else { motion.previous_position(Slot(slot)).lerp(now, blend) }
        })
    }

    /// In px/s.
    pub fn velocities(&mut self) -> &[Vec2] {
        let motion = &self.sim.state.world.motion;
        self.by_slot(|all| &mut all.velocities, |slot| motion.velocity(slot))
    }

    /// Vectors of any length but zero.
    pub fn headings(&mut self) -> &[Vec2] {
        let motion = &self.sim.state.world.motion;
        self.by_slot(|all| &mut all.headings, |slot| motion.facing(slot))
    }

    /// Each [`Facing`], as its place among the variants.
    pub fn facings(&mut self) -> &[u8] {
        let motion = &self.sim.state.world.motion;
        self.by_slot(|all| &mut all.facings, |slot| Facing::of(motion.facing(slot)) as u8)
    }

    /// In px.
    pub fn radii(&mut self) -> &[f32] {
        let motion = &self.sim.state.world.motion;
        self.by_slot(|all| &mut all.radii, |slot| motion.definition(slot).radius)
    }

    /// A body dies at 0.
    pub fn health(&mut self) -> &[f64] {
        let world = &self.sim.state.world;
        let lives = world.components.view::<&Life>();
        let bodies = world.roster.all().iter().filter(|actor| actor.slot.is_some());
        let health = bodies.map(|actor| lives.get(actor.entity).map_or(0.0, |life| life.health));
        self.arrays.moving.health.fill(|| health)
    }

    /// Each state, as its place among [`state_names`](Self::state_names).
    pub fn states(&mut self) -> &[u32] {
        self.handles();
        let (state, names) = (&*self.sim.state, &mut self.arrays.state_names);
        let minds = state.world.components.view::<&Mind>();
        let bodies = state.world.roster.all().iter().filter(|actor| actor.slot.is_some());
        let mut last = None;
        self.arrays.states.fill(|| {
            bodies.map(|actor| {
                let mind = minds.get(actor.entity);
                let key = mind.map(|mind| (mind.behaviour, mind.state));
                let number = match last {
                    Some((same, number)) if same == key => number,
                    _ => names.number(mind.map_or("", |mind| state.state_name(mind))),
                };
                last = Some((key, number));
                number
            })
        })
    }

    /// The names that [`states`](Self::states) has stood for so far. The list only grows.
    pub fn state_names(&self) -> &[Name] {
        &self.arrays.state_names.names
    }

    fn by_slot<'s, T: 's>(
        &'s mut self,
        column: fn(&mut MovingColumns) -> &mut Column<T>,
        read: impl Fn(Slot) -> T,
    ) -> &'s [T] {
        let slots = slots(&mut self.arrays.slots, self.sim);
        column(&mut self.arrays.moving).fill(|| slots.iter().map(|&slot| read(Slot(slot))))
    }
}

fn slots<'a>(column: &'a mut Column<u32>, sim: &Simulation) -> &'a [u32] {
    column.fill(|| sim.state.world.roster.all().iter().filter_map(|actor| Some(actor.slot?.0)))
}

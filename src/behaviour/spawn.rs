//! Naming new bodies, and giving them their minds.

use std::sync::Arc;

use super::binding::BoundBehaviour;
use super::mind::Mind;
use super::state::SimState;
use crate::motion::Slot;
use crate::nav::NavGrid;
use crate::value::{Name, Problem, fields};
use crate::world::input::{BodySpec, MAX_BODIES};
use crate::world::placement::{self, Placement};
use crate::world::{Actor, DIRECTOR, Labels, Life, World};

/// An NPC may spawn until a tick has doubled the number of bodies, and added so many more.
const MAX_GROWTH: usize = 10_000;

/// How new bodies are named.
pub(crate) struct Naming<'a> {
    pub stem: &'a str,
    /// They are numbered from the next after this. With none, the one body's id is the stem.
    pub after: Option<u32>,
    pub group: &'a str,
}

/// Whether there is an id and a place in the count for what `spec` describes.
pub(crate) fn check(world: &World, spec: &BodySpec) -> Result<(), Problem> {
    if let (Some(id), None) = (&spec.id, spec.count)
        && world.roster.by_id(id).is_some()
    {
        let problem = Problem::new(format!("there is already a body called `{id}`"));
        return Err(problem.help("leave `id` out, and it is given a free one").under("id"));
    }
    if world.roster.body_count() + spec.count.unwrap_or(1) as usize > MAX_BODIES as usize {
        return Err(Problem::new(format!("a world may hold {MAX_BODIES} bodies at most")));
    }
    Ok(())
}

/// Stops bodies that breed without end, long before they would fill the map.
fn check_growth(world: &World) -> Result<(), Problem> {
    let (all, tick) = (world.roster.all(), world.time.tick());
    let is_old = |actor: &Actor| tick == 0 || world.get::<Life>(*actor).born < tick;
    let old = if all.len() > MAX_GROWTH { all.partition_point(is_old) } else { all.len() };
    if all.len() - old <= MAX_GROWTH + old {
        return Ok(());
    }
    let problem = format!("over {} bodies have been spawned in this tick", MAX_GROWTH + old);
    Err(Problem::new(problem).help("does each new body spawn several more in its `enter`?"))
}

/// Adds bodies in mid-run, on free ground. With no id of their own, they are named after `parent`.
pub(crate) fn in_mid_run(
    state: &mut SimState,
    nav: &mut NavGrid,
    spec: &BodySpec,
    behaviour: Option<&BoundBehaviour>,
    parent: Option<Actor>,
) -> Result<Vec<Actor>, Problem> {
    let world = &mut state.world;
    check(world, spec)?;
    let maker = parent.and_then(|parent| parent.slot);
    maker.map_or(Ok(()), |_| check_growth(world))?;
    let (roster, parent) = (&world.roster, parent.filter(|_| spec.id.is_none()));
    let parent = parent.filter(|parent| roster.id(*parent) != DIRECTOR);
    let newest = roster.all().last().map_or(0, |actor| actor.serial.0);
    let (stem, after) = match (&spec.id, parent) {
        (Some(id), _) => (id.clone(), spec.count.map(|_| 0)),
        // An id grows with each generation, so a very long line starts again from its group's.
        (None, Some(parent))
            if fields::check_name(&format!("{}_{newest}", roster.id(parent))).is_err() =>
        {
            (roster.group(parent).clone(), Some(newest))
        }
        (None, Some(parent)) => {
            (roster.id(parent).clone(), Some(world.get::<Life>(parent).children))
        }
        (None, None) => (Name::new_static("npc"), Some(newest)),
    };
    let group = parent.map_or(&stem, |parent| roster.group(parent)).clone();
    let slots = placement::place(world, nav, spec, &stem, Placement::NearestFree)?;
    if let Some(maker) = maker {
        slots.iter().for_each(|&slot| world.motion.start_in_contact(slot, maker));
    }
    if let Some(parent) = parent {
        world.get_mut::<Life>(parent).children += slots.len() as u32;
    }
    Ok(populate(state, spec, behaviour, slots, Naming { stem: &stem, after, group: &group }))
}

/// Names bodies that have been placed, and gives them their flock and their minds.
pub(crate) fn populate(
    state: &mut SimState,
    spec: &BodySpec,
    behaviour: Option<&BoundBehaviour>,
    slots: Vec<Slot>,
    naming: Naming<'_>,
) -> Vec<Actor> {
    let [tags, capabilities, passes] =
        [&spec.tags, &spec.capabilities, &spec.passes].map(Vec::clone);
    let labels = Arc::new(Labels { tags, capabilities, passes });
    let flock = spec.flock.as_ref().and_then(|id| state.flocks.named(&state.world, id).ok());
    let mut last = naming.after.unwrap_or(0);
    state.world.roster.introduce(naming.stem);
    state.world.roster.reserve(slots.len());
    let spawn = |slot| {
        let id = match naming.after {
            Some(_) => state.world.roster.free_id(naming.stem, &mut last),
            None => naming.stem.into(),
        };
        let actor = state.world.spawn(slot, id, naming.group.into(), spec.health, labels.clone());
        if let Some(flock) = flock {
            state.flocks.add_member(&state.world, flock, actor);
        }
        if let Some(behaviour) = behaviour {
            give_mind(state, actor, behaviour, spec.think_rate);
        }
        actor
    };
    slots.into_iter().map(spawn).collect()
}

pub(crate) fn give_mind(
    state: &mut SimState,
    actor: Actor,
    bound: &BoundBehaviour,
    think_rate: Option<f64>,
) {
    let initial = state.behaviour(bound.behaviour).initial();
    state.add_mind(actor, Mind::new(bound.behaviour, initial, bound.params.clone(), think_rate));
}

//! Reading and writing a body's [keys](BodyKeys) in mid-run, for scripts and the `set` input.

use std::sync::Arc;

use super::components::Labels;
use super::input::{BodyKeys, Input, PASSES, Who};
use super::orders;
use super::parts::World;
use super::roster::Actor;
use crate::motion::Slot;
use crate::nav::NavGrid;
use crate::value::{Field, Problem, Problems, Table, Value};

/// `None` if there is no such key, and nil if the key is not set.
#[inline]
pub(crate) fn get(world: &World, actor: Actor, slot: Slot, key: &str) -> Option<Value> {
    match key {
        "player" => None,
        PASSES => Some(world.get::<Arc<Labels>>(actor).passes.write()),
        _ => world.motion.definition(slot).key(key),
    }
}

/// Whether [`set`] would give no error.
pub(crate) fn check(world: &World, actor: Actor, changes: &Table) -> Result<(), Problems> {
    read_for(world, actor, changes).map(drop)
}

fn read_for(world: &World, actor: Actor, changes: &Table) -> Result<(Slot, BodyKeys), Problems> {
    let no_body = || Problem::new("a flock has no body of its own; set the keys of its members");
    let (motion, slot) = (&world.motion, actor.slot.ok_or_else(no_body)?);
    let keys = BodyKeys::read(&motion.definition(slot), changes)?;
    world.map.check_terrain(keys.definition.terrain).map_err(|it| it.under("terrain"))?;
    Ok((slot, keys))
}

/// Changes some keys at once. If the body would not fit where it stands, none changes, and the host
/// gets `refused`: that depends on the run, so it is no mistake in a script or a scenario.
pub(crate) fn set(
    world: &mut World,
    nav: &NavGrid,
    actor: Actor,
    changes: &Table,
) -> Result<(), Problems> {
    let (slot, BodyKeys { definition, passes }) = read_for(world, actor, changes)?;
    if definition != world.motion.definition(slot) {
        let radius = definition.radius;
        if !world.motion.redefine(slot, definition, nav) {
            refuse(world, actor, radius, changes);
            return Ok(());
        }
        orders::follow_own_speed(world, actor);
        world.note_visibility(actor);
    }
    if let Some(passes) = passes.filter(|it| *it != world.get::<Arc<Labels>>(actor).passes) {
        world.change_labels(actor, |labels| labels.passes = passes);
    }
    Ok(())
}

fn refuse(world: &mut World, actor: Actor, radius: f32, changes: &Table) {
    let (id, at) = (world.roster.id(actor).clone(), world.position(actor));
    let on = if changes.get("terrain").is_some() { " on that terrain" } else { "" };
    let why = format!("`{id}` would not fit at [{}, {}] with a radius of {radius}{on}", at.x, at.y);
    let input =
        Input::SetBody { who: Who::Id(id), body: changes.clone(), params: Table::default() };
    world.show(None, "refused", Value::table([("input", input.to_value()), ("why", why.into())]));
}

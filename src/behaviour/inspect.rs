//! Looking at an NPC without changing it.

use super::memory::{OwnTable, WORLD};
use super::mind::Timer;
use super::state::SimState;
use crate::math::Stream;
use crate::value::{Table, Value};
use crate::world::input::Facing;
use crate::world::{Life, Post, orders};

/// All that either checksum covers of a body, a flock or `world`.
pub(crate) fn describe(state: &SimState, id: &str) -> Option<Table> {
    let world = &state.world;
    let own = |sort, serial| state.memory().describe(sort, serial, world);
    let Some(actor) = world.roster.by_id(id) else {
        return (id == "world")
            .then(|| [("memory", own(OwnTable::Memory, WORLD))].into_iter().collect());
    };
    let (at, mind) = (world.position(actor), state.mind(actor));
    let mut shown: Table = [
        ("x", at.x.into()),
        ("y", at.y.into()),
        ("health", world.get::<Life>(actor).health.into()),
        ("post", world.get::<Post>(actor).at.into()),
        ("draws", Value::Int(world.get::<Stream>(actor).drawn as i64)),
        ("memory", own(OwnTable::Memory, actor.serial)),
        ("scratch", own(OwnTable::Scratch, actor.serial)),
    ]
    .into_iter()
    .collect();
    if let Some(slot) = actor.slot {
        shown.insert("facing", Facing::of(world.motion.facing(slot)).name());
        shown.insert("angle", world.motion.facing(slot).degrees());
        shown.insert("order", orders::describe(world, slot));
        shown.insert("status", state.status(slot, mind.as_deref()).name());
    }
    if let Some(mind) = mind {
        shown.insert("behaviour", state.behaviour(mind.behaviour).name.clone());
        shown.insert("state", state.state_name(&mind).clone());
        shown.insert("why", mind.why.clone());
        shown.insert("params", state.params(actor, &mind).to_table());
        shown.insert("timers", Value::List(mind.timers.iter().map(describe_timer).collect()));
    }
    Some(shown)
}

fn describe_timer(timer: &Timer) -> Value {
    let event = timer.event.clone().unwrap_or("the next step".into());
    Value::table([
        ("event", event.into()),
        ("tick", timer.due.into()),
        ("data", timer.data.clone()),
    ])
}

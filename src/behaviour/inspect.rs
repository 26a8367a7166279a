//! Looking at an NPC without changing it.

use super::branch::Branches;
use super::definition::ROOT;
use super::definition::outline::NodeOutline;
use super::memory::{OwnTable, WORLD};
use super::mind::{Mind, Timer};
use super::state::SimState;
use crate::math::Stream;
use crate::value::{Name, Table, Value};
use crate::world::input::Facing;
use crate::world::{Actor, Life, Post, orders};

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
    if id == crate::world::DIRECTOR {
        shown.insert("memory", own(OwnTable::Memory, WORLD));
        shown.insert("own_memory", own(OwnTable::Memory, actor.serial));
    }
    if let Some(claims) = state.claims.describe(world, actor) {
        shown.insert("claims", claims);
    }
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
        describe_branches(state, &mind, &mut shown);
        let meters = state.meters(actor);
        if !meters.is_empty() {
            shown.insert("meters", meters);
        }
    }
    Some(shown)
}

/// The shape of each of a behaviour's trees, by its state's name.
pub(crate) fn trees(state: &SimState, actor: Actor) -> Value {
    let Some(mind) = state.mind(actor) else { return Table::default().into() };
    let behaviour = state.behaviour(mind.behaviour);
    let describe = |node: NodeOutline| {
        let shape = [("depth", Value::Int(node.depth as i64)), ("label", node.label.into())];
        Value::table(shape.into_iter().chain(node.name.map(|name| ("name", name.into()))))
    };
    Value::table(behaviour.states().iter().filter_map(|it| {
        let nodes = NodeOutline::all(it.tree.as_ref()?, &behaviour.params);
        Some((it.name.clone(), Value::List(nodes.into_iter().map(describe).collect())))
    }))
}

/// The running nodes of each active tree, by its state's name.
pub(crate) fn running_nodes(state: &SimState, actor: Actor) -> Value {
    let mind = state.mind(actor);
    Value::table(mind.iter().flat_map(|mind| active_trees(state, mind)).map(|(name, branches)| {
        let describe = |id| {
            let why = branches.reason(id).map(|why| ("why", why.into()));
            Value::table([("node", Value::Int((id - ROOT).into()))].into_iter().chain(why))
        };
        (name.clone(), Value::List(branches.running().map(describe).collect()))
    }))
}

/// Outermost first, each with its state's name.
fn active_trees<'a>(
    state: &'a SimState,
    mind: &'a Mind,
) -> impl Iterator<Item = (&'a Name, Branches<'a>)> {
    let behaviour = state.behaviour(mind.behaviour);
    behaviour.state(mind.state).path.iter().filter(|_| mind.started()).filter_map(|&id| {
        let (state, progress) = (behaviour.state(id), mind.tree(id)?);
        let branches = Branches { tree: state.tree.as_ref()?, progress, params: &behaviour.params };
        (!progress.nodes.is_empty()).then_some((&state.name, branches))
    })
}

/// Adds `branch` and `branch_why`, if a tree is running. Each has a line for each running step.
fn describe_branches(state: &SimState, mind: &Mind, shown: &mut Table) {
    let (mut paths, mut reasons) = (Vec::new(), Vec::new());
    for (_, branches) in active_trees(state, mind) {
        paths.extend(branches.tips().map(|tip| branches.path(tip)));
        reasons.extend(branches.tips().map(|tip| branches.reasons(tip)));
    }
    reasons.retain(|reason| !reason.is_empty());
    reasons.dedup();
    for (key, lines) in [("branch", paths), ("branch_why", reasons)] {
        if !lines.is_empty() {
            shown.insert(key, lines.join("\n"));
        }
    }
}

fn describe_timer(timer: &Timer) -> Value {
    let event = timer.event.clone().unwrap_or("the next step".into());
    Value::table([
        ("event", event.into()),
        ("tick", timer.due.into()),
        ("data", timer.data.clone()),
    ])
}

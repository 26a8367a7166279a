//! Minds and their Lua tables into a save's records.

use super::definition::{Behaviour, blame_word};
use super::memory::{OwnTable, WORLD};
use super::meters::{Meter, Meters};
use super::mind::{Mind, Timer};
use super::progress::TreeProgress;
use super::schedule::ThinkSchedule;
use super::state::SimState;
use super::tree_record;
use crate::lua::{self, Sandbox};
use crate::math::{Digest, hash_bytes};
use crate::save::{BehaviourRecord, MeterRecord, MindRecord, ScriptsRecord, TimerRecord};
use crate::source::{Error, ErrorKind, Result};
use crate::value::{Key, Name, Problem, Table};
use crate::world::{Actor, Serial};

pub(crate) fn record(state: &SimState, sandbox: &Sandbox) -> Result<ScriptsRecord> {
    let heap = lua::save_heap(sandbox, state.memory().roots())
        .map_err(|it| unsavable(state, sandbox, it))?;
    let view = state.world.components.view::<&Mind>();
    let (mut params, mut last): (Vec<Table>, Option<&Mind>) = (Vec::new(), None);
    let minds = state.world.roster.all().iter().filter_map(|&actor| {
        let mind = view.get(actor.entity)?;
        let behaviour = state.behaviour(mind.behaviour);
        let same = |last: &Mind| {
            last.behaviour == mind.behaviour && last.params.has_same_values(&mind.params)
        };
        if !last.replace(mind).is_some_and(same) {
            params.push(mind.params.to_table(&behaviour.params));
        }
        let meters = state.world.components.get::<Meters>(actor.entity);
        Some(record_mind(
            sandbox,
            actor,
            mind,
            meters.as_deref(),
            behaviour,
            params.len() as u32 - 1,
        ))
    });
    let minds = minds.collect();
    let behaviours = state.behaviours().iter().map(|behaviour| {
        let tables = behaviour.params.iter().filter(|(_, param)| param.default.nests());
        let table_defaults =
            tables.map(|(_, param)| (param.name.clone(), param.default.clone())).collect();
        BehaviourRecord { name: behaviour.name.clone(), table_defaults }
    });
    let (loads, first_loads) = sandbox.history().into_parts();
    let behaviours = behaviours.collect();
    Ok(ScriptsRecord {
        loads,
        first_loads,
        behaviours,
        params,
        minds,
        steps_are_known: true,
        heap: heap.into(),
        claims: state.claims.record(),
    })
}

fn record_mind(
    sandbox: &Sandbox,
    actor: Actor,
    mind: &Mind,
    meters: Option<&Meters>,
    behaviour: &Behaviour,
    params: u32,
) -> MindRecord {
    let name = |id| behaviour.state(id).name.clone();
    let timer = |Timer { due, event, data, owner }| {
        let (owner, branch) = (owner.map(|it| it.depth), owner.map_or(0, |it| it.branch));
        TimerRecord { due, event, data, owner, branch }
    };
    let tree = |it: &TreeProgress| tree_record::record(it, behaviour.state(it.state), sandbox);
    let meter = |(name, &Meter { value, rate, since }): (&Name, &Meter)| MeterRecord {
        name: name.clone(),
        value,
        rate,
        since,
    };
    let meters = meters.into_iter().flat_map(|it| behaviour.params.meters().iter().zip(&it.0));
    MindRecord {
        serial: actor.serial.0,
        behaviour: mind.behaviour.0,
        state: name(mind.state),
        previous: mind.previous.map(name),
        why: mind.why.clone(),
        entered: mind.entered.clone(),
        frozen: mind.frozen,
        has_looked: mind.has_looked,
        think_rate: mind.think_rate,
        params,
        copied_params: mind.params.copied.any(),
        timers: mind.timers.iter().cloned().map(timer).collect(),
        steps: mind.trees.iter().map(tree).collect(),
        meters: meters.map(meter).collect(),
        asleep: mind.asleep.clone(),
    }
}

/// The exact part: how near the player must come, or which tick, for each mind to think again.
pub(crate) fn exact(state: &SimState) -> Vec<(f32, u32)> {
    let schedules = state.world.components.view::<&ThinkSchedule>();
    let distance = |actor: &Actor| {
        schedules.get(actor.entity).map(|it| (it.skip_distance_squared, it.skip_until))
    };
    state.world.roster.all().iter().filter_map(distance).collect()
}

/// A hash of all that a tick's checksum leaves out: params, timers, trees, meters and Lua's tables.
/// `heap` is those as a save holds them, if they can be saved.
pub(crate) fn digest(state: &SimState, heap: Option<&[u8]>) -> u64 {
    let described = || {
        let serials = state.world.roster.all().iter().map(|actor| actor.serial).chain([WORLD]);
        let tables = serials.flat_map(|serial| {
            OwnTable::ALL.map(|sort| state.memory().describe(sort, serial, &state.world))
        });
        tables.fold(Digest::default(), |digest, table| table.digest(digest))
    };
    let of_tables = heap.map_or_else(described, |bytes| Digest(hash_bytes(bytes)));
    let view = state.world.components.view::<&Mind>();
    let minds = state.world.roster.all().iter().filter_map(|it| Some((*it, view.get(it.entity)?)));
    let digest = minds.fold(of_tables, |digest, (actor, mind)| {
        let behaviour = state.behaviour(mind.behaviour);
        let digest = mind.params.digest(&behaviour.params, digest.word(mind.timers.len() as u64));
        let digest = mind.timers.iter().fold(digest, |digest, timer| {
            let owner =
                timer.owner.map_or(u64::MAX, |it| u64::from(it.depth) << 16 | u64::from(it.branch));
            timer.data.digest(
                digest
                    .word(timer.due.into())
                    .word(owner)
                    .text(timer.event.as_deref().unwrap_or_default()),
            )
        });
        let meters = state.meters(actor);
        let digest = meters.iter().fold(digest, |digest, (_, value)| value.digest(digest));
        mind.trees.iter().fold(digest, |digest, it| {
            tree_record::digest(it, digest.text(&behaviour.state(it.state).name))
        })
    });
    state.claims.digest(digest).0
}

/// Names the body, and the path within its table, of what cannot be saved.
pub(crate) fn unsavable(state: &SimState, sandbox: &Sandbox, problem: Problem) -> Error {
    let [Key::Index(sort), owner, path @ ..] = &problem.path[..] else {
        return Error::from(problem).of_kind(ErrorKind::Unsavable);
    };
    let serial = Serial(if let Key::Index(index) = owner { *index as u32 + 1 } else { 0 });
    let actor = state.world.roster.by_serial(serial);
    let step = |key: &Key| match key {
        Key::Name(name) => format!(".{name}"),
        Key::Index(index) => format!("[{}]", index + 1),
    };
    let (holder, table) =
        (if serial == WORLD { "world" } else { "npc" }, OwnTable::ALL[*sort % 3].name());
    let message = format!(
        "`{holder}.{table}{}`: {}",
        path.iter().map(step).collect::<String>(),
        problem.message
    );
    let last_name =
        path.iter().rev().find_map(|key| if let Key::Name(name) = key { Some(name) } else { None });
    let word = last_name.map_or(table, Name::as_str).to_owned();
    let problem = Problem { message, ..problem };
    let diagnostic = match actor.and_then(|actor| state.mind(actor)) {
        Some(mind) => blame_word(sandbox, &state.behaviour(mind.behaviour).name, &word, problem),
        None => problem.into(),
    };
    let whose = actor.map_or("world", |actor| state.world.roster.id(actor));
    Error::from(diagnostic.note(format!("in `{whose}`, found at tick {}", state.world.time.tick())))
        .of_kind(ErrorKind::Unsavable)
}

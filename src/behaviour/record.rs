//! Minds and their Lua tables into a save's records.

use super::definition::{Behaviour, blame_word};
use super::memory::{OwnTable, WORLD};
use super::mind::{Awaits, Mind, StepProgress, Timer};
use super::schedule::ThinkSchedule;
use super::state::SimState;
use crate::lua::{self, Sandbox};
use crate::math::{Digest, hash_bytes};
use crate::save::{BehaviourRecord, MindRecord, ScriptsRecord, StepsRecord, TimerRecord};
use crate::source::{Error, ErrorKind, Result};
use crate::value::{Key, Name, Problem, Table};
use crate::world::{Actor, Serial};

/// What a record of steps awaits once they are over.
pub(super) const END: &str = "end";
pub(super) const AWAITS: [(&str, Awaits); 3] =
    [("", Awaits::Nothing), ("walk", Awaits::Walk), ("timer", Awaits::Timer)];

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
        Some(record_mind(sandbox, actor, mind, behaviour, params.len() as u32 - 1))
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
    })
}

fn record_mind(
    sandbox: &Sandbox,
    actor: Actor,
    mind: &Mind,
    behaviour: &Behaviour,
    params: u32,
) -> MindRecord {
    let name = |id| behaviour.state(id).name.clone();
    let timer = |Timer { due, event, data, owner }| TimerRecord { due, event, data, owner };
    let steps = |state, step, awaits: &str, count| {
        let fingerprint = behaviour.state(state).fingerprint(sandbox, count).unwrap_or_default();
        StepsRecord { state: name(state), step, awaits: awaits.into(), fingerprint }
    };
    let running = mind.steps.iter().map(|&progress @ StepProgress { state, step, awaits }| {
        let word = AWAITS.iter().find(|(_, it)| *it == awaits).map_or("", |(word, _)| word);
        steps(state, step, word, progress.count())
    });
    let active = behaviour.state(mind.state).path.iter().filter(|_| mind.started());
    let over = active.filter(|id| mind.progress(**id).is_none()).filter_map(|&id| {
        let count = behaviour.state(id).steps.as_ref()?.len() as u32;
        Some(steps(id, count, END, count))
    });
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
        copied_params: mind.params.copied,
        timers: mind.timers.iter().cloned().map(timer).collect(),
        steps: running.chain(over).collect(),
        asleep: mind.asleep.clone(),
    }
}

/// The exact part: how near the player must come for each mind's transitions to be tried again.
pub(crate) fn exact(state: &SimState) -> Vec<f32> {
    let schedules = state.world.components.view::<&ThinkSchedule>();
    let distance = |actor: &Actor| Some(schedules.get(actor.entity)?.skip_distance_squared);
    state.world.roster.all().iter().filter_map(distance).collect()
}

/// A hash of all that a tick's checksum leaves out: params, timers, steps and Lua's tables.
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
    let minds = state.world.roster.all().iter().filter_map(|actor| view.get(actor.entity));
    let digest = minds.fold(of_tables, |digest, mind| {
        let behaviour = state.behaviour(mind.behaviour);
        let digest = mind.params.digest(&behaviour.params, digest.word(mind.timers.len() as u64));
        let digest = mind.timers.iter().fold(digest, |digest, timer| {
            let owner = timer.owner.map_or(u64::MAX, u64::from);
            timer.data.digest(
                digest
                    .word(timer.due.into())
                    .word(owner)
                    .text(timer.event.as_deref().unwrap_or_default()),
            )
        });
        mind.steps.iter().fold(digest, |digest, it| {
            digest.text(&behaviour.state(it.state).name).word(it.step.into()).word(it.awaits as u64)
        })
    });
    digest.0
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

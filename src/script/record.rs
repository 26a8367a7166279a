//! Minds and their Lua tables as a save holds them. The durable records are the file format:
//! changing one takes a new format version and a migration.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::behaviour::{Behaviour, StateId};
use super::heap::{Shelf, WORLD};
use super::mind::{Awaits, Mind, Progress, Pulse};
use super::params::Params;
use super::sandbox::{self, LoadHistory};
use super::spawn::Miscast;
use super::timers::Timer;
use super::{Runtime, internal};
use crate::math::{Digest, hash_bytes};
use crate::source::{Diagnostic, Error, Result};
use crate::value::{Key, Name, Problem, Table, Value};
use crate::world::{Actor, ExactWorld, Serial, StandingOrder, WorldRecord};

/// States and params go by name, so that this outlasts edits to the scripts.
#[derive(Serialize, Deserialize)]
pub(crate) struct MindsRecord {
    history: LoadHistory,
    /// Each behaviour's name, and those of its params' defaults that are tables.
    behaviours: Vec<(Name, Table)>,
    params: Vec<Table>,
    minds: Vec<MindRecord>,
    #[serde(with = "serde_bytes")]
    heap: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct MindRecord {
    serial: Serial,
    /// An index into [`MindsRecord::behaviours`].
    behaviour: u32,
    state: Name,
    previous: Option<Name>,
    why: Name,
    entered: smallvec::SmallVec<[u32; 2]>,
    frozen: bool,
    has_looked: bool,
    think_rate: Option<f64>,
    /// An index into [`MindsRecord::params`].
    params: u32,
    lent: bool,
    timers: thin_vec::ThinVec<Timer>,
    /// The state, the step and what it waits for.
    progress: Vec<(Name, u32, Awaits)>,
    asleep: Option<Box<StandingOrder>>,
}

/// How near the player must come for each mind's rows to be tried again.
#[derive(Serialize, Deserialize)]
pub(crate) struct ExactMinds(Vec<f32>);

/// What a resumed run should tell the user, and how many NPCs each line is about.
type Notes = BTreeMap<String, usize>;

impl MindsRecord {
    /// Of all that a tick's checksum leaves out: memory, params and timers.
    pub fn digest(&self) -> u64 {
        let own: Vec<_> =
            self.minds.iter().map(|mind| (mind.params, &mind.timers, &mind.progress)).collect();
        let plain = postcard::to_stdvec(&(&self.params, own)).unwrap_or_default();
        Digest(hash_bytes(&plain)).word(hash_bytes(&self.heap)).0
    }
}

impl Runtime {
    pub fn record(&self) -> Result<MindsRecord> {
        let stage = self.stage();
        let view = stage.world.ecs.view::<&Mind>();
        let (mut params, mut last): (Vec<Table>, Option<&Mind>) = (Vec::new(), None);
        let minds = stage.world.roster.all().iter().filter_map(|actor| {
            let mind = view.get(actor.entity)?;
            let behaviour = stage.behaviour(mind);
            let same = |last: &Mind| {
                let (own, other) = (&mind.params.own, &last.params.own);
                last.behaviour == mind.behaviour && (Arc::ptr_eq(own, other) || own == other)
            };
            if !last.replace(mind).is_some_and(same) {
                let name = |slot: &u16| behaviour.params[usize::from(*slot)].name.clone();
                params.push(
                    mind.params
                        .own
                        .iter()
                        .map(|(slot, value)| (name(slot), value.clone()))
                        .collect(),
                );
            }
            let name = |id| behaviour.state(id).name.clone();
            Some(MindRecord {
                serial: actor.serial,
                behaviour: mind.behaviour,
                state: name(mind.state),
                previous: mind.previous.map(name),
                why: mind.why.clone(),
                entered: mind.entered.clone(),
                frozen: mind.frozen,
                has_looked: mind.has_looked,
                think_rate: mind.think_rate,
                params: params.len() as u32 - 1,
                lent: mind.params.lent,
                timers: mind.timers.clone(),
                progress: mind
                    .progress
                    .iter()
                    .map(|at| (name(at.state), at.step, at.awaits))
                    .collect(),
                asleep: mind.asleep.clone(),
            })
        });
        let minds = minds.collect();
        let behaviours =
            stage.behaviours.iter().map(|b| (b.name.clone(), table_defaults(b))).collect();
        let heap =
            sandbox::save_heap(&self.sandbox, &stage.heap.roots).map_err(|p| self.unsavable(p))?;
        Ok(MindsRecord { history: self.sandbox.history(), behaviours, params, minds, heap })
    }

    pub fn exact(&self) -> ExactMinds {
        let (world, pulses) = (self.world(), self.world().ecs.view::<&Pulse>());
        let calm = |actor: &Actor| Some(pulses.get(actor.entity)?.calm_beyond);
        ExactMinds(world.roster.all().iter().filter_map(calm).collect())
    }

    /// Names the body, and the path within its table, of what cannot be saved.
    fn unsavable(&self, problem: Problem) -> Error {
        let (stage, [Key::Index(shelf), owner, path @ ..]) = (self.stage(), &problem.path[..])
        else {
            return problem.into();
        };
        let serial = Serial(if let Key::Index(index) = owner { *index as u32 + 1 } else { 0 });
        let actor = stage.world.roster.by_serial(serial);
        let step = |key: &Key| match key {
            Key::Name(name) => format!(".{name}"),
            Key::Index(index) => format!("[{}]", index + 1),
        };
        let (holder, shelf) =
            (if serial == WORLD { "world" } else { "npc" }, Shelf::ALL[*shelf % 3].name());
        let path = format!("{holder}.{shelf}{}", path.iter().map(step).collect::<String>());
        let message = format!("`{path}`: {}", problem.message);
        let word = problem
            .path
            .iter()
            .rev()
            .find_map(|key| if let Key::Name(name) = key { Some(name) } else { None });
        let word = word.map_or(shelf, Name::as_str).to_owned();
        let problem = Problem { message, ..problem };
        let module =
            actor.and_then(|actor| Some(stage.behaviour(&*stage.mind(actor)?).name.clone()));
        let diagnostic = match module {
            Some(module) => {
                super::behaviour::blame_word(&self.sandbox, &stage.sources, &module, &word, problem)
            }
            None => problem.into(),
        };
        let whose = actor.map_or("world", |actor| stage.world.roster.id(actor));
        diagnostic.note(format!("in `{whose}`, found at tick {}", stage.world.tick)).into()
    }

    /// The first half of resuming: loads the scripts that the saved run had loaded.
    pub fn reload_scripts(&mut self, record: &MindsRecord) -> Result<()> {
        self.sandbox.replay(&record.history)?;
        self.finish_loading()?;
        for (name, _) in &record.behaviours {
            match self.cast_as(name, &Table::default()) {
                Err(Miscast::Script(error)) => return Err(error),
                // One that is gone matters only if some body still runs it.
                Ok(_) | Err(Miscast::Spec(_)) => {}
            }
        }
        Ok(())
    }

    /// The second half. Returns what the user should be told.
    pub fn restore(
        &mut self,
        (world, exact_world): (WorldRecord, Option<ExactWorld<'_>>),
        record: MindsRecord,
        exact: Option<ExactMinds>,
    ) -> Result<Vec<String>> {
        let damaged = || Diagnostic::new("the save is damaged: its parts do not agree");
        let mut minded = record.minds.iter().map(|mind| mind.serial).peekable();
        let blank = (Mind::new(0, StateId::default(), Params::default(), None), Pulse::default());
        let room = |serial| minded.next_if_eq(&serial).map(|_| blank.clone());
        self.world_mut().restore(world, exact_world, room)?;
        if minded.next().is_some() {
            return Err(damaged().into());
        }
        let (roots, mut told) = sandbox::load_heap(&self.sandbox, &record.heap)?;
        self.stage().heap.adopt(&roots).map_err(|_| damaged())?;
        let (mut notes, mut shared) = (Notes::new(), None);
        for (index, saved) in record.minds.into_iter().enumerate() {
            let stage = self.stage();
            let actor = stage.world.roster.by_serial(saved.serial);
            let (actor, (name, defaults)) =
                actor.zip(record.behaviours.get(saved.behaviour as usize)).ok_or_else(damaged)?;
            let unknown = || super::spawn::unknown_behaviour(&stage.sources, name);
            let &number = stage.behaviour_names.get(name).ok_or_else(unknown)?;
            let key = (saved.behaviour, saved.params);
            if shared.as_ref().is_none_or(|(last, _)| *last != key) {
                let given = record.params.get(saved.params as usize).ok_or_else(damaged)?;
                shared =
                    Some((key, self.restore_params(number, given, exact.is_some(), &mut notes)));
            }
            let params = Params {
                lent: saved.lent,
                ..shared.as_ref().map(|(_, p)| p.clone()).unwrap_or_default()
            };
            if exact.is_none() && saved.lent {
                self.drop_stale_copies(actor, defaults).map_err(internal)?;
            }
            self.restore_mind(actor, number, params, saved, exact.is_some(), &mut notes);
            let calm = exact.as_ref().and_then(|exact| exact.0.get(index));
            self.stage_mut()
                .pulse_mut(actor)
                .into_iter()
                .zip(calm)
                .for_each(|(p, calm)| p.calm_beyond = *calm);
        }
        told.extend(
            notes
                .into_iter()
                .map(|(note, n)| if n > 1 { format!("{note} ({n} NPCs)") } else { note }),
        );
        Ok(told)
    }

    fn restore_params(
        &self,
        behaviour: u32,
        given: &Table,
        unchanged: bool,
        notes: &mut Notes,
    ) -> Params {
        let (behaviour, mut params) =
            (&self.stage().behaviours[behaviour as usize], Params::default());
        for (name, value) in given.iter() {
            let check = |slot| {
                behaviour.params[usize::from(slot)].check(value, self.world()).map(|()| slot)
            };
            match behaviour
                .slot(name)
                .and_then(|slot| if unchanged { Ok(slot) } else { check(slot) })
            {
                Ok(slot) => params.set(slot, value.clone()),
                Err(problem) => {
                    let note = format!(
                        "the saved param `{name}` of `{}` is dropped: {}",
                        behaviour.name, problem.message
                    );
                    notes.insert(note, 1);
                }
            }
        }
        params
    }

    /// A script's untouched copy of a default would hide an edit to that default.
    fn drop_stale_copies(&self, actor: Actor, old_defaults: &Table) -> mlua::Result<()> {
        let Some(copies) = self.stage().heap.get(Shelf::Params, actor.serial) else {
            return Ok(());
        };
        for (name, default) in old_defaults.iter() {
            if sandbox::to_value(&copies.raw_get(name.as_str())?, &|_| None).as_ref() == Ok(default)
            {
                copies.raw_set(name.as_str(), mlua::Nil)?;
            }
        }
        Ok(())
    }

    fn restore_mind(
        &mut self,
        actor: Actor,
        number: u32,
        params: Params,
        saved: MindRecord,
        unchanged: bool,
        notes: &mut Notes,
    ) {
        let stage = self.stage_mut();
        let behaviour = stage.behaviours[number as usize].clone();
        let think_rate =
            saved.think_rate.filter(|rate| crate::world::input::THINK_RATE.contains(rate));
        let mut mind = Mind::new(number, behaviour.initial(), params, think_rate);
        mind.has_looked = saved.has_looked;
        let fits = |id: &_| saved.frozen || behaviour.innermost(*id) == *id;
        // Edited scripts are a frozen NPC's second chance.
        match behaviour
            .state_named(&saved.state)
            .filter(fits)
            .filter(|_| unchanged || !saved.frozen)
        {
            Some(state) => {
                let resume = |(name, step, awaits): (Name, _, _)| {
                    Some(Progress { state: behaviour.state_named(&name)?, step, awaits })
                };
                mind.progress = saved.progress.into_iter().filter_map(resume).collect();
                mind.previous = saved.previous.and_then(|name| behaviour.state_named(&name));
                (mind.state, mind.entered, mind.frozen) = (state, saved.entered, saved.frozen);
                (mind.why, mind.timers, mind.asleep) = (saved.why, saved.timers, saved.asleep);
            }
            None => {
                let why = if saved.frozen { "froze in" } else { "no longer has" };
                let note = format!(
                    "`{}` {why} the state `{}`, so NPCs in it start again, with their memory",
                    behaviour.name, saved.state
                );
                *notes.entry(note).or_default() += 1;
                stage.world.cancel_order(actor, 0);
            }
        }
        stage.install_mind(actor, mind);
    }
}

fn table_defaults(behaviour: &Behaviour) -> Table {
    let tables =
        behaviour.params.iter().filter(|p| matches!(p.default, Value::List(_) | Value::Table(_)));
    tables.map(|param| (param.name.clone(), param.default.clone())).collect()
}

//! Minds and their Lua tables from a save's records, on scripts that may have been edited since.

use std::collections::BTreeMap;

use super::binding::{self, Fault};
use super::claims;
use super::context::Runner;
use super::definition::{Behaviour, StateId, unknown_behaviour};
use super::memory::OwnTable;
use super::meters::{Meter, Meters};
use super::mind::{BehaviourId, Mind, Timer};
use super::params::Params;
use super::state::SimState;
use super::tree_resume::TreeResumer;
use crate::lua::{self, LoadHistory, Sandbox, Shared};
use crate::map::Grid;
use crate::save::{self, BehaviourRecord, MeterRecord, MindRecord, ScriptsRecord, TimerRecord};
use crate::source::Result;
use crate::value::Table;
use crate::world::claims::Claims;
use crate::world::input::THINK_RATE;
use crate::world::{Actor, Owner, Owners, Serial};

/// Loads the scripts that the saved run had loaded. It comes before the world is restored.
pub(crate) fn load_scripts(runner: &mut Runner<'_>, record: &ScriptsRecord) -> Result<()> {
    runner
        .scripts
        .sandbox
        .replay(&LoadHistory::from_parts(record.loads.clone(), record.first_loads))?;
    runner.scripts.sandbox.freeze()?;
    for BehaviourRecord { name, .. } in &record.behaviours {
        match runner
            .lend(None, |it| binding::bind(&it.sandbox, &it.cell, name, &Table::default()))
            .0
        {
            Err(Fault::Script(error)) => return Err(error),
            // One that is gone matters only if some body still runs it.
            Ok(_) | Err(Fault::Table(_)) => {}
        }
    }
    Ok(())
}

/// Gives the restored world its minds. `exact` is there if nothing has changed since the save.
/// Returns what the user should be told.
pub(crate) fn restore(
    runner: &mut Runner<'_>,
    record: ScriptsRecord,
    exact: Option<Vec<(f32, u32)>>,
) -> Result<Vec<String>> {
    let (sandbox, state) = (&runner.scripts.sandbox, &mut **runner.state);
    let (roots, lost_tables) = lua::load_heap(sandbox, &record.heap)?;
    state.memory().adopt(&roots).map_err(|_| save::damaged())?;
    save::require(record.minds.is_sorted_by(|a, b| a.serial < b.serial))?;
    state.claims = Claims::restore(&state.world, record.claims)?;
    let (edited, steps_are_known) = (exact.is_none(), record.steps_are_known);
    let grid = runner.caches.nav.grid();
    let mut resumer =
        Resumer { state, sandbox, grid, edited, steps_are_known, notes: BTreeMap::new() };
    let mut shared: Option<((u32, u32), BehaviourId, Params)> = None;
    for (index, saved) in record.minds.into_iter().enumerate() {
        let actor =
            resumer.state.world.roster.by_serial(Serial(saved.serial)).ok_or_else(save::damaged)?;
        let old = record.behaviours.get(saved.behaviour as usize).ok_or_else(save::damaged)?;
        let key = (saved.behaviour, saved.params);
        let (_, behaviour, params) = match shared.take().filter(|(last, ..)| *last == key) {
            Some(same) => shared.insert(same),
            None => {
                let unknown = || unknown_behaviour(sandbox.sources(), &old.name);
                let behaviour = resumer.state.behaviour_named(&old.name).ok_or_else(unknown)?;
                let given = record.params.get(saved.params as usize).ok_or_else(save::damaged)?;
                shared.insert((key, behaviour, resumer.params(behaviour, given)))
            }
        };
        if edited && saved.copied_params {
            resumer.drop_untouched_copies(actor, &old.table_defaults).map_err(lua::internal)?;
        }
        resumer.mind(actor, *behaviour, params.clone(), saved);
        if let Some((skip, schedule)) =
            exact.as_ref().and_then(|it| it.get(index)).zip(resumer.state.schedule_mut(actor))
        {
            (schedule.skip_distance_squared, schedule.skip_until) = *skip;
        }
    }
    let notes = resumer.notes;
    claims::settle(runner.state, &mut runner.caches.nav);
    let counted = |(note, count)| if count > 1 { format!("{note} ({count} NPCs)") } else { note };
    Ok(lost_tables.into_iter().chain(notes.into_iter().map(counted)).collect())
}

struct Resumer<'a> {
    state: &'a mut SimState,
    sandbox: &'a Sandbox,
    grid: &'a Grid,
    /// Whether the scripts, the map or the rules may differ from the save's.
    edited: bool,
    steps_are_known: bool,
    /// What to tell the user, and how many NPCs each line is about.
    notes: BTreeMap<String, usize>,
}

impl Resumer<'_> {
    fn note(&mut self, note: String) {
        *self.notes.entry(note).or_default() += 1;
    }

    fn params(&mut self, behaviour: BehaviourId, given: &Table) -> Params {
        let (behaviour, mut params) = (self.state.behaviour(behaviour), Params::default());
        for (name, value) in given.iter() {
            let check = |id| {
                behaviour.params.get(id).check(value, &self.state.world, self.grid).map(|()| id)
            };
            match behaviour
                .params
                .find(name)
                .and_then(|id| if self.edited { check(id) } else { Ok(id) })
            {
                Ok(id) => params.set(id, value.clone()),
                Err(problem) => {
                    let note = format!(
                        "the saved param `{name}` of `{}` is dropped: {}",
                        behaviour.name, problem.message
                    );
                    self.notes.insert(note, 1);
                }
            }
        }
        params
    }

    /// A script's untouched copy of a default would hide an edit to that default.
    fn drop_untouched_copies(&self, actor: Actor, old_defaults: &Table) -> mlua::Result<()> {
        let Some(copies) = self.state.memory().get(OwnTable::Params, actor.serial) else {
            return Ok(());
        };
        for (name, default) in old_defaults.iter() {
            if lua::to_value(&copies.raw_get(name.as_str())?, &|_| None).as_ref() == Ok(default) {
                copies.raw_set(name.as_str(), mlua::Nil)?;
            }
        }
        Ok(())
    }

    fn mind(&mut self, actor: Actor, id: BehaviourId, mut params: Params, saved: MindRecord) {
        let behaviour = Shared::clone(self.state.behaviour(id));
        params.copied = super::params::Copied::all(saved.copied_params);
        let think_rate = saved.think_rate.filter(|rate| THINK_RATE.contains(rate));
        let mut mind = Mind {
            has_looked: saved.has_looked,
            ..Mind::new(id, behaviour.initial(), params, think_rate)
        };
        // Edited scripts are a frozen NPC's second chance.
        let goes_on = |id: &StateId| {
            if saved.frozen { !self.edited } else { behaviour.innermost(*id) == *id }
        };
        let Some(state) = behaviour.state_named(&saved.state).filter(goes_on) else {
            let why = if saved.frozen { "froze in" } else { "no longer has" };
            let (name, state) = (&behaviour.name, &saved.state);
            self.note(format!(
                "`{name}` {why} the state `{state}`, so NPCs in it start again, with their memory"
            ));
            self.state.cancel_owned(actor, Owners::ALL);
            self.state.claims.end(actor.serial, |_| true);
            self.state.add_mind(actor, mind);
            return self.meters(actor, &behaviour, &saved.meters);
        };
        let timer = |TimerRecord { due, event, data, owner, branch }| Timer {
            due,
            event,
            data,
            owner: owner.map(|depth| Owner { depth, branch }),
        };
        mind = Mind {
            state,
            previous: saved.previous.and_then(|name| behaviour.state_named(&name)),
            why: saved.why,
            entered: saved.entered,
            frozen: saved.frozen,
            timers: saved.timers.into_iter().map(timer).collect(),
            asleep: saved.asleep,
            ..mind
        };
        let active = if mind.started() { &behaviour.state(state).path[..] } else { &[] };
        self.state.add_mind(actor, mind);
        self.meters(actor, &behaviour, &saved.meters);
        let Self { state, sandbox, edited, steps_are_known, .. } = self;
        let (edited, steps_are_known, behaviour) = (*edited, *steps_are_known, &*behaviour);
        let trees =
            TreeResumer { state, sandbox, actor, behaviour, active, edited, steps_are_known };
        trees.restore(&saved.steps).into_iter().for_each(|note| self.note(note));
    }

    /// Meters go by name. One that is new has its starting value.
    fn meters(&mut self, actor: Actor, behaviour: &Behaviour, saved: &[MeterRecord]) {
        for &MeterRecord { ref name, value, rate, since } in saved {
            let meters = self.state.world.components.get_mut::<&mut Meters>(actor.entity);
            let id = behaviour.params.find_meter(name).ok();
            match meters.zip(id).filter(|_| value.is_finite() && rate.is_finite()) {
                Some((meters, id)) => *meters.get_mut(id) = Meter { value, rate, since },
                None => self
                    .note(format!("the saved meter `{name}` of `{}` is dropped", behaviour.name)),
            }
        }
    }
}

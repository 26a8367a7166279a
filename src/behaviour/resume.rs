//! Minds and their Lua tables from a save's records, on scripts that may have been edited since.

use std::collections::BTreeMap;

use super::binding::{self, Fault};
use super::context::Runner;
use super::definition::{Behaviour, StateId, unknown_behaviour};
use super::memory::OwnTable;
use super::mind::{Awaits, BehaviourId, Mind, StepProgress, Timer};
use super::params::Params;
use super::record::{AWAITS, END};
use super::state::SimState;
use crate::lua::{self, LoadHistory, Sandbox, Shared};
use crate::map::Grid;
use crate::save::{self, BehaviourRecord, MindRecord, ScriptsRecord, StepsRecord, TimerRecord};
use crate::source::Result;
use crate::value::{Table, Value};
use crate::world::input::THINK_RATE;
use crate::world::{Actor, Serial};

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
    exact: Option<Vec<f32>>,
) -> Result<Vec<String>> {
    let (sandbox, state) = (&runner.scripts.sandbox, &mut **runner.state);
    let (roots, lost_tables) = lua::load_heap(sandbox, &record.heap)?;
    state.memory().adopt(&roots).map_err(|_| save::damaged())?;
    save::require(record.minds.is_sorted_by(|a, b| a.serial < b.serial))?;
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
        if let Some((distance, schedule)) =
            exact.as_ref().and_then(|it| it.get(index)).zip(resumer.state.schedule_mut(actor))
        {
            schedule.skip_distance_squared = *distance;
        }
    }
    let counted = |(note, count)| if count > 1 { format!("{note} ({count} NPCs)") } else { note };
    Ok(lost_tables.into_iter().chain(resumer.notes.into_iter().map(counted)).collect())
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
        params.copied = saved.copied_params;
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
            self.state.cancel_order(actor, 0);
            return self.state.add_mind(actor, mind);
        };
        let timer = |TimerRecord { due, event, data, owner }| Timer { due, event, data, owner };
        mind = Mind {
            state,
            previous: saved.previous.and_then(|name| behaviour.state_named(&name)),
            why: saved.why,
            entered: saved.entered,
            frozen: saved.frozen,
            timers: saved.timers.into_iter().map(timer).collect(),
            steps: saved.steps.iter().filter_map(|it| progress(&behaviour, it)).collect(),
            asleep: saved.asleep,
            ..mind
        };
        let checks_steps = self.edited && mind.started();
        self.state.add_mind(actor, mind);
        if checks_steps {
            self.fit_steps(actor, &behaviour, &behaviour.state(state).path, &saved.steps);
        }
    }

    /// Steps go on if those that have run are as they were, and otherwise start again.
    fn fit_steps(
        &mut self,
        actor: Actor,
        behaviour: &Behaviour,
        active: &[StateId],
        saved: &[StepsRecord],
    ) {
        for record in saved {
            let Some(id) = behaviour.state_named(&record.state) else { continue };
            let (state, name) =
                (behaviour.state(id), format!("`{}` in `{}`", record.state, behaviour.name));
            let count = progress(behaviour, record).map_or(record.step, StepProgress::count);
            if !self.steps_are_known {
                self.note(format!(
                    "the steps of {name} go on from step {}, as if they had not been edited",
                    count.max(1)
                ));
            } else if state.fingerprint(self.sandbox, count) != Some(record.fingerprint) {
                self.note(format!("the steps of {name} have been edited, so they start again"));
                self.run_steps_from(actor, behaviour, id, Some(0).filter(|_| active.contains(&id)));
            } else if record.awaits == END
                && state.steps.as_ref().is_some_and(|it| it.len() > count as usize)
            {
                self.run_steps_from(actor, behaviour, id, Some(count));
            }
        }
        for &id in active {
            let state = behaviour.state(id);
            if self.steps_are_known
                && state.steps.is_some()
                && !saved.iter().any(|it| it.state == state.name)
            {
                self.run_steps_from(actor, behaviour, id, Some(0));
            }
        }
    }

    /// Drops a state's progress. With `first`, the state is active, and runs that step next.
    fn run_steps_from(
        &mut self,
        actor: Actor,
        behaviour: &Behaviour,
        id: StateId,
        first: Option<u32>,
    ) {
        let Some(mind) = self.state.mind_mut(actor) else { return };
        let was_walking = mind.progress(id).is_some_and(|it| it.awaits == Awaits::Walk);
        mind.steps.retain(|progress| progress.state != id);
        let Some(step) = first else { return };
        let (depth, has_steps) = (behaviour.state(id).depth(), behaviour.state(id).steps.is_some());
        mind.steps.extend(has_steps.then_some(StepProgress {
            state: id,
            step,
            awaits: Awaits::Nothing,
        }));
        if was_walking {
            self.state.cancel_order(actor, depth);
        }
        let SimState { timers, world, .. } = self.state;
        timers.cancel(world, actor, |timer| timer.event.is_none() && timer.owner == Some(depth));
        if has_steps {
            // It fails only for an NPC that is at the limit of timers.
            _ = timers.set(world, actor, 0.0, (None, Value::Nil), Some(depth));
        }
    }
}

/// `None` for steps that are over, or whose state is gone.
fn progress(behaviour: &Behaviour, record: &StepsRecord) -> Option<StepProgress> {
    let &(_, awaits) = AWAITS.iter().find(|(word, _)| *word == record.awaits)?;
    Some(StepProgress { state: behaviour.state_named(&record.state)?, step: record.step, awaits })
}

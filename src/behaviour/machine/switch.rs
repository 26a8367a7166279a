//! Leaving states and entering others.

use super::active::{ActiveMind, Extra, Switch};
use super::{meters, tree};
use crate::behaviour::definition::StateId;
use crate::source::{Error, Result};
use crate::value::Problem;
use crate::world::Owners;

/// More switches than this in a row, each made on entering the state before, never end.
const MAX_CHAIN: usize = 100;
/// How many of those the error names.
const NAMED: usize = 8;

/// Makes a switch, if there is one, and any that entering its state asks for.
#[inline]
pub(super) fn make(mind: &mut ActiveMind<'_, '_>, switch: Option<Switch>) -> Result<()> {
    switch.map_or(Ok(()), |switch| make_chain(mind, switch))
}

fn make_chain(mind: &mut ActiveMind<'_, '_>, mut switch: Switch) -> Result<()> {
    let mut last_few = Vec::new();
    for count in 0..MAX_CHAIN {
        last_few.extend((count >= MAX_CHAIN - NAMED).then_some(switch.to));
        match make_one(mind, switch)? {
            Some(next) => switch = next,
            None => return meters::set_rates(mind).map(drop),
        }
    }
    Err(endless(mind, &last_few))
}

fn endless(mind: &ActiveMind<'_, '_>, states: &[StateId]) -> Error {
    let states = || states.iter().map(|id| mind.behaviour.state(*id));
    let names: Vec<&str> = states().map(|state| state.name.as_str()).collect();
    let problem =
        Problem::new(format!("the states switch for ever: {} -> ...", names.join(" -> "))).help(
            "an `enter` that returns a state's name switches at once; one of them must settle",
        );
    match states().find_map(|state| state.enter.as_ref()) {
        Some(enter) => mind.blame(enter, "enter", problem),
        None => mind.blame_file(problem),
    }
}

/// Returns the next switch, if entering asks for one.
fn make_one(mind: &mut ActiveMind<'_, '_>, Switch { to, why }: Switch) -> Result<Option<Switch>> {
    let (behaviour, actor) = (mind.behaviour, mind.actor);
    let from = mind.started().then_some(mind.state);
    let old = if from.is_some() { mind.path() } else { &[] };
    let innermost = behaviour.innermost(to);
    let target = behaviour.state(innermost);
    let shared = old.iter().zip(&target.path).take_while(|(old, new)| old == new).count();
    let kept = shared.min(behaviour.state(to).depth().into());
    old[kept..].iter().rev().try_for_each(|&id| leave(mind, id))?;

    let state = &mut **mind.runner.state;
    state.world.report_state(
        actor,
        from.map(|from| &behaviour.state(from).name),
        &target.name,
        why.clone(),
    );
    if let Some(schedule) = state.schedule_mut(actor) {
        schedule.has_work = behaviour.has_work(innermost);
        schedule.invalidate();
    }
    if let Some(component) = state.mind_mut(actor) {
        component.previous = from;
        component.why = why;
    }

    for &id in &target.path[kept..] {
        if let Some(next) = enter(mind, id)? {
            return Ok(Some(next));
        }
    }
    Ok(None)
}

/// Leaves every active state, as the body leaves the world.
pub(super) fn leave_all(mind: &mut ActiveMind<'_, '_>) -> Result<()> {
    let active = if mind.started() { mind.path() } else { &[] };
    active.iter().rev().try_for_each(|&id| leave(mind, id))
}

fn leave(mind: &mut ActiveMind<'_, '_>, id: StateId) -> Result<()> {
    let (left, actor) = (mind.behaviour.state(id), mind.actor);
    if let Some(exit) = &left.exit
        && mind.call(mind.callback(Some(id), false), exit, Extra::None)?.0.is_string()
    {
        let problem = Problem::new("`exit` returns a name, but the next state is already chosen");
        return Err(mind.blame(exit, "exit", problem.help("switch from `enter` instead")));
    }
    mind.runner.state.cancel_owned(actor, Owners::state(left.depth()));
    tree::leave(mind, id);
    Ok(())
}

fn enter(mind: &mut ActiveMind<'_, '_>, id: StateId) -> Result<Option<Switch>> {
    let (entered, tick) = (mind.behaviour.state(id), mind.runner.state.world.time.tick());
    entered.entered.set();
    mind.state = id;
    if let Some(component) = mind.runner.state.mind_mut(mind.actor) {
        component.state = id;
        component.entered.truncate(entered.depth().into());
        component.entered.push(tick);
    }
    if let Some(enter) = &entered.enter {
        let (returned, _) = mind.call(mind.callback(Some(id), false), enter, Extra::None)?;
        if let Some(switch) = mind.switch_named(&returned, enter, Some(id), "enter")? {
            return Ok(Some(switch));
        }
    }
    tree::begin(mind, id)
}

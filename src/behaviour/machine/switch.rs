//! Leaving states and entering others.

use smol_str::format_smolstr;

use super::active::{ActiveMind, Extra, Switch};
use super::{meters, transitions, tree};
use crate::behaviour::definition::StateId;
use crate::source::{Error, Result};
use crate::value::{Name, Problem};
use crate::world::Owners;

/// More switches than this in a row, each made on entering the state before, never end.
const MAX_CHAIN: usize = 100;
/// How many of those the error names.
const NAMED: usize = 8;

/// Makes a switch, if there is one, and any that entering its state asks for. A body that is
/// leaving the world makes none.
#[inline]
pub(super) fn make(mind: &mut ActiveMind<'_, '_>, switch: Option<Switch>) -> Result<()> {
    switch.map_or(Ok(()), |switch| make_chain(mind, switch, false))
}

/// The same for a body that is leaving, in answer to the event that tells it so.
pub(super) fn make_last(mind: &mut ActiveMind<'_, '_>, switch: Option<Switch>) -> Result<()> {
    switch.map_or(Ok(()), |switch| make_chain(mind, switch, true))
}

fn make_chain(mind: &mut ActiveMind<'_, '_>, mut switch: Switch, is_last: bool) -> Result<()> {
    let mut last_few = Vec::new();
    for count in 0..MAX_CHAIN {
        if mind.is_leaving() && !is_last && mind.started() {
            return Ok(());
        }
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
fn make_one(mind: &mut ActiveMind<'_, '_>, mut switch: Switch) -> Result<Option<Switch>> {
    let behaviour = mind.behaviour;
    let from = mind.started().then_some(mind.state);
    let (old, target) =
        (if from.is_some() { mind.path() } else { &[] }, behaviour.state(switch.to));
    let shared = old.iter().zip(&target.path).take_while(|(old, new)| old == new).count();
    let mut depth = shared.min(target.depth().into());
    old[depth..].iter().rev().try_for_each(|&id| leave(mind, id))?;
    if let Some(component) = mind.runner.state.mind_mut(mind.actor) {
        component.previous = from;
    }

    // Which inner state is entered is known only once the state round it has tried its rows.
    let mut next = None;
    while let Some(outer) = behaviour.first_to_choose(switch.to) {
        let path = &behaviour.state(outer).path;
        next = enter_all(mind, &path[std::mem::replace(&mut depth, path.len())..])?;
        if next.is_some() {
            break;
        }
        match transitions::first_inside(mind, outer)? {
            Some(Switch { to, why }) => {
                switch = Switch { to, why: format_smolstr!("{}, {why}", switch.why) }
            }
            None => switch.to = behaviour.state(outer).scope.initial.unwrap_or(outer),
        }
    }
    let innermost = behaviour.innermost(switch.to);
    report(mind, from, innermost, switch.why);
    if next.is_some() {
        Ok(next)
    } else {
        enter_all(mind, &behaviour.state(innermost).path[depth..])
    }
}

fn report(mind: &mut ActiveMind<'_, '_>, from: Option<StateId>, to: StateId, why: Name) {
    let (behaviour, actor, state) = (mind.behaviour, mind.actor, &mut **mind.runner.state);
    let name = |id| &behaviour.state(id).name;
    state.world.report_state(actor, from.map(name), name(to), why.clone());
    if let Some(schedule) = state.schedule_mut(actor) {
        schedule.has_work = behaviour.has_work(to);
        schedule.invalidate();
    }
    if let Some(component) = state.mind_mut(actor) {
        component.why = why;
    }
}

/// From the outside in, until one asks for a switch.
fn enter_all(mind: &mut ActiveMind<'_, '_>, states: &[StateId]) -> Result<Option<Switch>> {
    states.iter().find_map(|&id| enter(mind, id).transpose()).transpose()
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

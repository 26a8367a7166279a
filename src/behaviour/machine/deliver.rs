//! A mind's start, its events and its end.

use super::active::{ActiveMind, Delivery, Extra, Switch, work_on};
use super::tree::{self, Woken};
use super::{switch, transitions};
use crate::behaviour::context::Runner;
use crate::behaviour::definition::Behaviour;
use crate::behaviour::mind::Mind;
use crate::behaviour::progress::Awaits;
use crate::behaviour::state::SimState;
use crate::lua;
use crate::source::Result;
use crate::value::{Name, Value};
use crate::world::{Actor, Life, Message, Owner, Serial, health};

static DESPAWNED: Name = Name::new_static("despawned");
/// The only events on which a body that is leaving the world may still change state.
const DEPARTURES: [&str; 3] = ["died", "fell", "despawned"];

/// Enters the first state of every new mind. Those whom they spawn wait for the next call.
pub(crate) fn start_minds(runner: &mut Runner<'_>) -> Result<()> {
    for serial in runner.state.take_unstarted() {
        let Some(actor) = runner.state.world.roster.by_serial(serial) else { continue };
        work_on(runner, actor, |mind| {
            // The transitions are tried first, so that the initial state can be passed over.
            let first = transitions::find(mind, None)?;
            switch::make(
                mind,
                first.or(Some(Switch { to: mind.state, why: Name::new_static("start") })),
            )
        })?;
    }
    Ok(())
}

/// The last tick's events that some script waits for, in order.
pub(crate) fn collect_mail(state: &SimState) -> Vec<Message> {
    let minds = state.world.components.view::<&Mind>();
    let mut last = (Name::default(), true);
    let wanted = |to, name: &Name| {
        // Most mail is a run of bumps, which often no behaviour listens for.
        if last.0 != *name {
            let may_listen = |it: &Behaviour| it.has_trees || it.listens.contains(name);
            last = (name.clone(), state.behaviours().iter().any(|it| may_listen(it)));
        }
        if !last.1 {
            return false;
        }
        let mind = state.world.roster.by_serial(to).and_then(|actor| minds.get(actor.entity));
        mind.is_some_and(|mind| {
            state.behaviour(mind.behaviour).listens.contains(name)
                || (!mind.trees.is_empty() && mind.awaits(&Awaits::Event(name.clone())))
        })
    };
    state.world.events.mail(wanted).collect()
}

/// Delivers events, then the timers that are due.
pub(crate) fn deliver(runner: &mut Runner<'_>, mail: Vec<Message>) -> Result<()> {
    for Message { to, name, data, about_order } in mail {
        let world = &runner.state.world;
        // An arrow that has hit somebody and despawned itself must not hit the next.
        let is_spent = |actor| name == "bumped" && world.get::<Life>(actor).leaving;
        let is_wanted = |&actor: &Actor| !world.is_stale(actor, about_order) && !is_spent(actor);
        if let Some(actor) = world.roster.by_serial(to).filter(is_wanted) {
            work_on(runner, actor, |mind| {
                handle(mind, Delivery { name: &name, data: &data, owner: None })
            })?;
        }
    }
    loop {
        let state = &mut **runner.state;
        let Some((actor, timer)) = state.timers.next_due(&mut state.world) else { return Ok(()) };
        if !state.world.get::<Life>(actor).leaving {
            work_on(runner, actor, |mind| match &timer.event {
                Some(name) => handle(mind, Delivery { name, data: &timer.data, owner: None }),
                None => timer.owner.map_or(Ok(()), |owner| wake_tree(mind, owner)),
            })?;
        }
    }
}

/// Takes bodies out of the world now, once their scripts have heard of it.
pub(crate) fn despawn(runner: &mut Runner<'_>, actors: &[Actor]) -> Result<()> {
    start_minds(runner)?;
    for &actor in actors {
        if health::despawn(&mut runner.state.world, actor) {
            work_on(runner, actor, |mind| {
                handle(mind, Delivery { name: &DESPAWNED, data: &Value::Nil, owner: None })
            })?;
        }
    }
    remove(runner, actors.iter().map(|actor| actor.serial).collect())
}

/// Takes out of the world those who are still in it. All leave their states before any goes, so
/// that an `exit` can still reach the others.
pub(crate) fn remove(runner: &mut Runner<'_>, serials: Vec<Serial>) -> Result<()> {
    let roster = &runner.state.world.roster;
    let actors: Vec<Actor> = serials.into_iter().filter_map(|it| roster.by_serial(it)).collect();
    actors.iter().try_for_each(|&actor| work_on(runner, actor, switch::leave_all))?;
    runner.state.remove(&runner.caches.nav, &actors).map_err(lua::internal)
}

/// One event goes to the active states' handlers from the innermost out, to the behaviour's, and
/// then, unless a handler has named a state, to the transitions. A tree that waited for it goes on last.
fn handle(mind: &mut ActiveMind<'_, '_>, event: Delivery<'_>) -> Result<()> {
    let behaviour = mind.behaviour;
    let was_awaited = tree::hear(mind, event.name);
    let (mut switch, mut data) = (None, None);
    for state in mind.path().iter().rev().copied().map(Some).chain([None]) {
        let scope = state.map_or(&behaviour.top, |id| &behaviour.state(id).scope);
        let hears = |_: &_| state.is_none_or(|id| mind.hears(id, event));
        let Some(handler) = scope.handler(event.name).filter(hears) else { continue };
        let data: &mlua::Value = match &data {
            Some(data) => data,
            None => data.insert(event_data(mind.runner, event.data)?),
        };
        let (returned, _) =
            mind.call(mind.callback(state, false), handler, Extra::Data(data.clone()))?;
        switch = switch.or(mind.switch_named(&returned, handler, state, event.name)?);
    }
    let is_leaving = mind.is_leaving();
    if is_leaving && !DEPARTURES.contains(&event.name.as_str()) {
        return Ok(());
    } else if switch.is_none() {
        switch = transitions::find(mind, Some(event))?;
    }
    if is_leaving {
        return switch::make_last(mind, switch);
    }
    let has_switched = switch.is_some();
    switch::make(mind, switch)?;
    if has_switched && !was_awaited {
        return Ok(());
    }
    tree::advance(mind, false).and_then(|next| switch::make(mind, next))
}

/// An event with no data gets an empty table, so that a handler can always index it.
fn event_data(runner: &Runner<'_>, data: &Value) -> Result<mlua::Value> {
    let (lua, state) = (runner.scripts.sandbox.lua(), &runner.state);
    let converted = match data {
        Value::Nil => lua.create_table().map(mlua::Value::Table),
        _ => state.memory().to_lua(lua, data, &state.world),
    };
    converted.map_err(lua::internal)
}

fn wake_tree(mind: &mut ActiveMind<'_, '_>, owner: Owner) -> Result<()> {
    match tree::on_timer(mind, owner)? {
        Woken::Ran(next) => switch::make(mind, next),
        Woken::Ended(state, name, data) => {
            handle(mind, Delivery { name: &name, data: &data, owner: Some(state) })
        }
    }
}

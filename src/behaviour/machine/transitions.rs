//! Finding the transition that applies.

use super::active::{ActiveMind, Delivery, Switch};
use super::evaluator::Evaluator;
use crate::behaviour::definition::{StateId, Transition};
use crate::behaviour::mind::Mind;
use crate::behaviour::schedule::ThinkSchedule;
use crate::source::Result;

/// Tries the transitions that name `event`, or with none, those that name no event. The
/// behaviour's come first, and if they say "stay", each active state's own.
pub(super) fn find(
    mind: &mut ActiveMind<'_, '_>,
    event: Option<Delivery<'_>>,
) -> Result<Option<Switch>> {
    search(mind, event, false)
}

/// The inner state that the rows of a state choose as it is entered.
pub(super) fn first_inside(mind: &mut ActiveMind<'_, '_>, id: StateId) -> Result<Option<Switch>> {
    let mut evaluator = Evaluator::new(true, None);
    for row in mind.behaviour.entry_rows(id) {
        if evaluator.holds(mind, row.when.as_ref(), false, None)? {
            row.taken.set();
            return Ok(Some(Switch { to: row.to, why: evaluator.explain(mind, None) }));
        }
    }
    Ok(None)
}

/// Notes when the transitions can be skipped, with no Lua call and no switch.
pub(super) fn prime(mind: &mut ActiveMind<'_, '_>) -> Result<()> {
    let polls = |it: hecs::Ref<'_, Mind>| it.trees.iter().any(|tree| tree.polls);
    // Meters and guards have their say in that too, at the first thought.
    if !mind.behaviour.top.meters.is_empty()
        || (mind.behaviour.has_trees && mind.runner.state.mind(mind.actor).is_some_and(polls))
    {
        return Ok(());
    }
    search(mind, None, true).map(drop)
}

fn search(
    mind: &mut ActiveMind<'_, '_>,
    event: Option<Delivery<'_>>,
    priming: bool,
) -> Result<Option<Switch>> {
    let (behaviour, active) = (mind.behaviour, mind.path());
    let components =
        mind.runner.state.world.components.get_mut::<(&Mind, &ThinkSchedule)>(mind.actor.entity);
    let Some((started, known)) =
        components.map(|(mind, schedule)| (mind.started(), schedule.known))
    else {
        return Ok(None);
    };
    let mut evaluator = Evaluator::new(!priming, Some(known));
    for scope in
        std::iter::once(&behaviour.top).chain(active.iter().map(|id| &behaviour.state(*id).scope))
    {
        for transition in &scope.transitions {
            if !is_in_play(mind, transition, event) {
                continue;
            }
            let is_active = active.contains(&transition.to);
            let from = active.iter().rposition(|id| transition.from.contains(id));
            if !evaluator.holds(mind, transition.when.as_ref(), started && is_active, from)? {
                continue;
            }
            let stays = is_active && !(transition.restart && started);
            if priming && (!stays || evaluator.asked_lua()) {
                return Ok(None);
            }
            transition.taken.set();
            if stays {
                break;
            }
            let why = evaluator.explain(mind, event.map(|event| event.name));
            return Ok(Some(Switch { to: transition.to, why }));
        }
    }
    if let (None, Some(schedule)) = (event, mind.runner.state.schedule_mut(mind.actor)) {
        schedule.skip_while(evaluator.validity());
        schedule.known = evaluator.known().unwrap_or(schedule.known);
    }
    Ok(None)
}

/// Whether a transition could match in the active states, if its condition holds.
#[inline]
fn is_in_play(
    mind: &ActiveMind<'_, '_>,
    transition: &Transition,
    event: Option<Delivery<'_>>,
) -> bool {
    let active = mind.path();
    let mut from = transition.from.iter().filter(|from| active.contains(from));
    match event {
        None => {
            transition.on.is_empty()
                && (transition.from.is_empty() || from.next().is_some())
                && !is_held(mind, transition)
        }
        Some(event) if !transition.on.contains(event.name) => false,
        // With no `from`, it hears an event as the outermost state that it would leave does.
        Some(event) if transition.from.is_empty() => {
            let target = &mind.behaviour.state(transition.to).path;
            let shared = active.iter().zip(target).take_while(|(a, b)| a == b).count();
            mind.hears(active[shared.min(target.len() - 1)], event)
        }
        Some(event) => from.any(|from| mind.hears(*from, event)),
    }
}

/// Whether a transition would leave a state that holds, without naming it or a state inside it.
fn is_held(mind: &ActiveMind<'_, '_>, transition: &Transition) -> bool {
    let (behaviour, active) = (mind.behaviour, mind.path());
    let within = |id: StateId, outer: &StateId| behaviour.state(id).path.contains(outer);
    active.iter().filter(|id| behaviour.state(**id).hold).any(|held| {
        let stays =
            within(transition.to, held) || (active.contains(&transition.to) && !transition.restart);
        let names_it = transition.from.iter().any(|from| within(*from, held));
        let is_its_own = behaviour
            .state(*held)
            .scope
            .transitions
            .iter()
            .any(|own| std::ptr::eq(own, transition));
        !(stays || names_it || is_its_own)
    })
}

//! Finding the transition that applies.

use super::active::{ActiveMind, Delivery, Switch};
use super::evaluator::Evaluator;
use crate::behaviour::definition::{StateId, Transition};
use crate::behaviour::mind::Mind;
use crate::behaviour::schedule::KnownAnswers;
use crate::source::Result;

/// Tries the transitions that name `event`, or with none, those that name no event. The
/// behaviour's come first, and if they say "stay", each active state's own.
pub(super) fn find(
    mind: &mut ActiveMind<'_, '_>,
    event: Option<Delivery<'_>>,
) -> Result<Option<Switch>> {
    let started = mind.started();
    search(mind, event, started, false).map(|(switch, _)| switch)
}

/// The same in a thought, which only a mind that has started can have. If nothing is found, it also
/// gives the answers that are now known.
#[inline]
pub(super) fn find_in_thought(mind: &mut ActiveMind<'_, '_>) -> Result<Found> {
    debug_assert!(mind.started());
    search(mind, None, true, false)
}

type Found = (Option<Switch>, Option<KnownAnswers>);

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
    let started = mind.started();
    search(mind, None, started, true).map(drop)
}

fn search(
    mind: &mut ActiveMind<'_, '_>,
    event: Option<Delivery<'_>>,
    started: bool,
    priming: bool,
) -> Result<Found> {
    let (behaviour, active) = (mind.behaviour, mind.path());
    let Some(&mut before) = mind.runner.state.schedule_mut(mind.actor) else {
        return Ok((None, None));
    };
    let mut evaluator = Evaluator::new(!priming, Some(before.known));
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
                return Ok((None, None));
            }
            transition.taken.set();
            if stays {
                break;
            }
            let why = evaluator.explain(mind, event.map(|event| event.name));
            return Ok((Some(Switch { to: transition.to, why }), None));
        }
    }
    let (validity, known) = (evaluator.validity(), evaluator.known());
    // Finding the schedule again costs as much as a condition, and it seldom changes.
    let is_same = known == Some(before.known) && before.skips_while(validity);
    if event.is_none()
        && !is_same
        && let Some(schedule) = mind.runner.state.schedule_mut(mind.actor)
    {
        schedule.skip_while(validity);
        schedule.known = known.unwrap_or(schedule.known);
    }
    Ok((None, known))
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

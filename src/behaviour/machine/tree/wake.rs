//! When a tree runs, and what follows from its end.

use super::nodes;
use super::pass::{Pass, Status};
use crate::behaviour::definition::{ROOT, StateId};
use crate::behaviour::machine::active::{ActiveMind, Switch};
use crate::behaviour::progress::{Awaits, Phase, TreeProgress};
use crate::source::Result;
use crate::value::{Name, Value};
use crate::world::Owner;

/// What follows from one of a tree's timers.
pub(in super::super) enum Woken {
    Ran(Option<Switch>),
    /// The tree of this state has ended, and the script is to get this event and data.
    Ended(StateId, Name, Value),
}

/// On entering a state. One that resumes runs again the step at which it was left.
pub(in super::super) fn begin(
    mind: &mut ActiveMind<'_, '_>,
    state: StateId,
) -> Result<Option<Switch>> {
    if mind.behaviour.state(state).tree.is_none() {
        return Ok(None);
    }
    if let Some(component) = mind.runner.state.mind_mut(mind.actor)
        && component.tree(state).is_none()
    {
        component.trees.reserve_exact(1);
        component.trees.push(TreeProgress::new(state));
    }
    run(mind, state, false)
}

/// On leaving a state, after its orders and timers have been cancelled.
pub(in super::super) fn leave(mind: &mut ActiveMind<'_, '_>, id: StateId) {
    let (state, sim) = (mind.behaviour.state(id), &mut **mind.runner.state);
    let tick = sim.world.time.tick();
    let Some(component) = sim.mind_mut(mind.actor).filter(|it| !it.trees.is_empty()) else {
        return;
    };
    component.trees.retain_mut(|it| {
        it.state != id || state.tree.as_ref().is_some_and(|tree| it.leave(tree, state.resume, tick))
    });
    sim.note_walks(mind.actor);
}

/// Ends the waits for an event. Returns whether there were any, for which to [`advance`].
#[inline]
pub(in super::super) fn hear(mind: &mut ActiveMind<'_, '_>, event: &Name) -> bool {
    let (has_trees, mut was_awaited) = (mind.behaviour.has_trees, false);
    let component = has_trees.then(|| mind.runner.state.mind_mut(mind.actor)).flatten();
    for progress in component.into_iter().flat_map(|it| &mut it.trees) {
        let heard = progress.end_waits(|it| matches!(&it.awaits, Awaits::Event(it) if it == event));
        // If another tree's step switches state first, this one goes on at the next thought.
        progress.polls |= heard;
        was_awaited |= heard;
    }
    was_awaited
}

/// Runs the active trees whose waits are over, innermost first, and on a thought, those that poll.
#[inline]
pub(in super::super) fn advance(
    mind: &mut ActiveMind<'_, '_>,
    is_thought: bool,
) -> Result<Option<Switch>> {
    if mind.behaviour.has_trees { advance_all(mind, is_thought) } else { Ok(None) }
}

#[inline(never)]
fn advance_all(mind: &mut ActiveMind<'_, '_>, is_thought: bool) -> Result<Option<Switch>> {
    for &id in mind.path().iter().rev() {
        let (sim, actor) = (&**mind.runner.state, mind.actor);
        let is_due = |it: &TreeProgress| {
            (is_thought && it.polls)
                || it.awaits(&Awaits::Nothing)
                || (it.awaits(&Awaits::Walk) && !sim.is_walking(actor))
        };
        if sim.mind(actor).is_some_and(|component| component.tree(id).is_some_and(is_due))
            && let found @ Some(_) = run(mind, id, is_thought)?
        {
            return Ok(found);
        }
    }
    Ok(None)
}

/// A node's timer ends its wait. The state's own does whatever the tree's phase calls for.
pub(in super::super) fn on_timer(mind: &mut ActiveMind<'_, '_>, owner: Owner) -> Result<Woken> {
    let state = mind.path().get(usize::from(owner.depth)).copied();
    let component = mind.runner.state.mind_mut(mind.actor);
    let Some(progress) = component.zip(state).and_then(|(it, state)| it.tree_mut(state)) else {
        return Ok(Woken::Ran(None));
    };
    progress.end_waits(|it| it.node == owner.branch && it.awaits == Awaits::Timer);
    let (state, phase) = (progress.state, progress.phase);
    Ok(match phase {
        Phase::Running => Woken::Ran(run(mind, state, false)?),
        _ if owner.branch != 0 => Woken::Ran(None),
        Phase::Edited => {
            Woken::Ran(Some(Switch { to: state, why: Name::new_static("its tree was edited") }))
        }
        Phase::Done | Phase::Failed => {
            let (event, data) = ending(mind, state, phase);
            Woken::Ended(state, Name::new_static(event), data)
        }
    })
}

fn ending(mind: &ActiveMind<'_, '_>, state: StateId, phase: Phase) -> (&'static str, Value) {
    let data = Value::table([("state", mind.behaviour.state(state).name.clone().into())]);
    (if phase == Phase::Done { "done" } else { "failed" }, data)
}

fn run(mind: &mut ActiveMind<'_, '_>, state: StateId, is_thought: bool) -> Result<Option<Switch>> {
    let (definition, actor) = (mind.behaviour.state(state), mind.actor);
    let kept = mind.runner.state.mind_mut(actor).and_then(|it| it.tree_mut(state));
    let Some((tree, kept)) =
        definition.tree.as_ref().zip(kept.filter(|it| it.phase == Phase::Running))
    else {
        return Ok(None);
    };
    let progress = std::mem::replace(kept, TreeProgress::new(state));
    let mut pass = Pass::new(mind, tree, progress, is_thought);
    let status = nodes::run(&mut pass, ROOT, false);
    let (mut progress, validity, switch) = pass.finish();
    let phase = match status {
        Ok(Status::Success) => Phase::Done,
        Ok(Status::Failure) => Phase::Failed,
        Ok(Status::Running) | Err(_) => Phase::Running,
    };
    progress.phase = phase;
    progress.polls &= phase == Phase::Running;
    let sim = &mut **mind.runner.state;
    if let Some(kept) = sim.mind_mut(actor).and_then(|it| it.tree_mut(state)) {
        *kept = progress;
    }
    sim.note_walks(actor);
    sim.limit_skipping(actor, validity);
    status?;
    if phase != Phase::Running {
        let (event, data) = ending(mind, state, phase);
        let sim = &mut **mind.runner.state;
        sim.world.report_to_host(actor, event, data);
        // A timer delivers it to the script, so that leaving the state first cancels it.
        sim.timers.wake_tree(&mut sim.world, actor, 0.0, Owner::state(definition.depth()))?;
    }
    Ok(switch)
}

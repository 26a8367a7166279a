//! A state's `steps`: functions run in order, each after the walk or the wait of the one before.

use super::active::{ActiveMind, Extra, Switch};
use crate::behaviour::definition::StateId;
use crate::behaviour::mind::{Awaits, StepProgress};
use crate::motion::Order;
use crate::source::Result;
use crate::value::{Problem, Value};

/// On entering a state. One that resumes runs again the step at which it was left.
pub(super) fn begin(mind: &mut ActiveMind<'_, '_>, state: StateId) -> Result<Option<Switch>> {
    if mind.behaviour.state(state).steps.is_none() {
        return Ok(None);
    }
    run(mind, state, progress(mind, state).map_or(0, |progress| progress.step))
}

/// Goes on from the innermost step whose walk is over, if there is one.
#[inline]
pub(super) fn after_walk(mind: &mut ActiveMind<'_, '_>) -> Result<Option<Switch>> {
    if !mind.behaviour.has_steps {
        return Ok(None);
    }
    finished_walk(mind).map_or(Ok(None), |progress| go_on(mind, progress))
}

#[inline(never)]
fn finished_walk(mind: &ActiveMind<'_, '_>) -> Option<StepProgress> {
    let state = &mind.runner.state;
    let walks = mind
        .actor
        .slot
        .is_some_and(|it| matches!(state.world.motion.order(it), Order::GoTo { .. }));
    let component =
        state.mind(mind.actor).filter(|component| !walks && component.asleep.is_none())?;
    mind.path()
        .iter()
        .rev()
        .find_map(|id| component.progress(*id).filter(|it| it.awaits == Awaits::Walk))
}

pub(super) fn go_on(
    mind: &mut ActiveMind<'_, '_>,
    progress: StepProgress,
) -> Result<Option<Switch>> {
    run(mind, progress.state, progress.count())
}

pub(super) fn progress(mind: &ActiveMind<'_, '_>, state: StateId) -> Option<StepProgress> {
    mind.runner.state.mind(mind.actor)?.progress(state)
}

/// The data of a state's `done`.
pub(super) fn done_data(mind: &ActiveMind<'_, '_>, state: StateId) -> Value {
    Value::table([("state", mind.behaviour.state(state).name.clone().into())])
}

fn run(mind: &mut ActiveMind<'_, '_>, state: StateId, first: u32) -> Result<Option<Switch>> {
    let steps = mind.behaviour.state(state).steps.iter().flatten();
    for (step, index) in steps.zip(0..).skip(first as usize) {
        let (returned, ordered_walk) =
            mind.call(mind.callback(Some(state), false), step, Extra::None)?;
        if let Some(switch) = mind.switch_named(&returned, step, Some(state), "a step")? {
            set_progress(mind, state, Some((index + 1, Awaits::Nothing)));
            return Ok(Some(switch));
        }
        if returned.is_function() {
            let problem = Problem::new("a step returns a function, which nothing would run");
            return Err(mind.blame(
                step,
                "steps",
                problem.help("write `step.wait(2)` in the list itself"),
            ));
        }
        let seconds = returned.as_number().or(returned.as_integer().map(|whole| whole as f64));
        let awaits = match seconds.filter(|seconds| *seconds > 0.0) {
            Some(seconds) => wait(mind, state, seconds).map(|()| Awaits::Timer)?,
            None if ordered_walk => Awaits::Walk,
            None => continue,
        };
        set_progress(mind, state, Some((index, awaits)));
        return Ok(None);
    }
    set_progress(mind, state, None);
    let data = done_data(mind, state);
    mind.runner.state.world.report_to_host(mind.actor, "done", data);
    // A timer delivers it to the script, so that leaving the state first cancels it.
    wait(mind, state, 0.0).map(|()| None)
}

fn wait(mind: &mut ActiveMind<'_, '_>, state: StateId, seconds: f64) -> Result<()> {
    let (depth, sim) = (mind.behaviour.state(state).depth(), &mut **mind.runner.state);
    Ok(sim.timers.set(&mut sim.world, mind.actor, seconds, (None, Value::Nil), Some(depth))?)
}

fn set_progress(mind: &mut ActiveMind<'_, '_>, state: StateId, at: Option<(u32, Awaits)>) {
    if let Some(mind) = mind.runner.state.mind_mut(mind.actor) {
        mind.steps.retain(|progress| progress.state != state);
        mind.steps.extend(at.map(|(step, awaits)| StepProgress { state, step, awaits }));
    }
}

//! A state's `steps`: functions run in order, each after the walk or the wait of the one before.

use super::switch::Switch;
use super::{Argument, Event, Focus};
use crate::motion::Order;
use crate::script::Runtime;
use crate::script::behaviour::StateId;
use crate::script::mind::{Awaits, Progress};
use crate::script::stage::Turn;
use crate::source::Result;
use crate::value::{Name, Problem, Value};

static DONE: Name = Name::new_static("done");

impl Runtime {
    /// A state that resumes runs again the step at which it was left.
    pub(super) fn begin_steps(&mut self, focus: &Focus, id: StateId) -> Result<Option<Switch>> {
        if focus.behaviour.state(id).steps.is_none() {
            return Ok(None);
        }
        let first = self.progress(focus, id).map_or(0, |progress| progress.step);
        self.run_steps(focus, id, first)
    }

    /// Goes on from each step whose walk is over.
    #[inline]
    pub(super) fn end_walks(&mut self, focus: &mut Focus) -> Result<()> {
        if focus.behaviour.has_steps { self.end_walk(focus) } else { Ok(()) }
    }

    #[inline(never)]
    fn end_walk(&mut self, focus: &mut Focus) -> Result<()> {
        let path = &focus.behaviour.state(focus.state).path;
        let (stage, actor) = (self.stage(), focus.actor);
        let walking =
            actor.slot.is_some_and(|m| matches!(stage.world.motion.order(m), Order::GoTo { .. }));
        if walking || stage.mind(actor).is_some_and(|mind| mind.asleep.is_some()) {
            return Ok(());
        }
        let waiting = |id: &StateId| self.progress(focus, *id).filter(|p| p.awaits == Awaits::Walk);
        path.iter().rev().find_map(waiting).map_or(Ok(()), |progress| self.go_on(focus, progress))
    }

    /// A step's wait is over, or with no step running, the state's steps are.
    pub(super) fn end_wait(&mut self, focus: &mut Focus, depth: Option<u8>) -> Result<()> {
        let id =
            depth.and_then(|depth| focus.behaviour.state(focus.state).path.get(usize::from(depth)));
        let Some(&id) = id else { return Ok(()) };
        match self.progress(focus, id) {
            Some(progress) => self.go_on(focus, progress),
            None => {
                let data = Value::table([("state", focus.behaviour.state(id).name.clone().into())]);
                self.handle(focus, Event { name: &DONE, data: &data, owner: Some(id) })
            }
        }
    }

    fn go_on(&mut self, focus: &mut Focus, progress: Progress) -> Result<()> {
        let switch = self.run_steps(focus, progress.state, progress.step.saturating_add(1))?;
        switch.map_or(Ok(()), |switch| self.switch(focus, switch))
    }

    fn progress(&self, focus: &Focus, id: StateId) -> Option<Progress> {
        self.stage()
            .mind(focus.actor)?
            .progress
            .iter()
            .copied()
            .find(|progress| progress.state == id)
    }

    fn note_progress(&mut self, focus: &Focus, id: StateId, at: Option<(u32, Awaits)>) {
        if let Some(mind) = self.stage_mut().mind_mut(focus.actor) {
            mind.progress.retain(|progress| progress.state != id);
            mind.progress.extend(at.map(|(step, awaits)| Progress { state: id, step, awaits }));
        }
    }

    fn run_steps(&mut self, focus: &Focus, id: StateId, first: u32) -> Result<Option<Switch>> {
        let (state, actor) = (focus.behaviour.state(id), focus.actor);
        let depth = Some(state.depth());
        for (step, index) in state.steps.iter().flatten().zip(0..).skip(first as usize) {
            let returned =
                self.call(Turn { actor, depth, repeats: false }, step, Argument::None)?;
            if let Some(switch) = self.switch_named(focus, &returned, step, Some(id), "a step")? {
                self.note_progress(focus, id, Some((index + 1, Awaits::Nothing)));
                return Ok(Some(switch));
            }
            if returned.is_function() {
                let problem = Problem::new("a step returns a function, which nothing would run");
                return Err(self.blame_function(
                    step,
                    problem.help("write `step.wait(2)` in the list itself"),
                ));
            }
            let seconds = returned.as_number().or(returned.as_integer().map(|whole| whole as f64));
            let awaits = match seconds.filter(|seconds| *seconds > 0.0) {
                Some(seconds) => {
                    self.stage_mut().set_timer(actor, seconds, (None, Value::Nil), depth)?;
                    Awaits::Timer
                }
                None if self.stage().walk_ordered => Awaits::Walk,
                None => continue,
            };
            self.note_progress(focus, id, Some((index, awaits)));
            return Ok(None);
        }
        self.note_progress(focus, id, None);
        // A timer carries it, so that leaving the state first cancels it.
        let stage = self.stage_mut();
        stage.world.announce(actor, "done", [("state", state.name.clone().into())]);
        stage.set_timer(actor, 0.0, (None, Value::Nil), depth)?;
        Ok(None)
    }
}

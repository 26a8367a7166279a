//! Leaving states and entering others.

use std::sync::atomic::Ordering::Relaxed;

use mlua::Function;
use smol_str::format_smolstr;

use super::{Argument, Focus};
use crate::script::Runtime;
use crate::script::behaviour::{StateId, blame_word};
use crate::script::stage::Turn;
use crate::source::{Error, Result};
use crate::value::{Name, Problem};

/// More switches than this in a row, each made on entering the state before, never end.
const MAX_CHAIN: usize = 100;

/// A decision to enter a state, even if it is active.
pub(super) struct Switch {
    pub to: StateId,
    pub why: Name,
}

impl Runtime {
    /// The rows are tried before the initial state is entered, so that it can be passed over.
    pub(super) fn start(&mut self, focus: &mut Focus) -> Result<()> {
        let switch = self.match_rows(focus, None)?;
        self.switch(
            focus,
            switch.unwrap_or(Switch { to: focus.state, why: Name::new_static("start") }),
        )
    }

    /// The switch that a callback asks for by returning a name. An active state's means "stay".
    #[inline]
    pub(super) fn switch_named(
        &self,
        focus: &Focus,
        returned: &mlua::Value,
        callback: &Function,
        scope: Option<StateId>,
        cause: &str,
    ) -> Result<Option<Switch>> {
        match returned.as_string() {
            Some(name) => self.switch_to(focus, &name.to_string_lossy(), callback, scope, cause),
            None => Ok(None),
        }
    }

    #[inline(never)]
    fn switch_to(
        &self,
        focus: &Focus,
        name: &str,
        callback: &Function,
        scope: Option<StateId>,
        cause: &str,
    ) -> Result<Option<Switch>> {
        let found = focus.behaviour.find(name, scope.or(Some(focus.state)));
        let to = found.map_err(|problem| {
            let message = format!("this function returns an {}", problem.message);
            self.blame_callback(focus, callback, name, Problem { message, ..problem })
        })?;
        let active = focus.behaviour.state(focus.state).path.contains(&to);
        Ok((!active).then(|| Switch { to, why: format_smolstr!("on {cause}") }))
    }

    /// Blames a callback, or if a built-in script made it, the behaviour's line that has `word`.
    fn blame_callback(
        &self,
        focus: &Focus,
        callback: &Function,
        word: &str,
        problem: Problem,
    ) -> Error {
        let (sources, module) = (&self.stage().sources, &focus.behaviour.name);
        match self.sandbox.locate(callback) {
            Some((made_in, _)) if made_in.starts_with("npcsim.") => {
                blame_word(&self.sandbox, sources, module, word, problem).into()
            }
            _ => self.blame_function(callback, problem),
        }
    }

    pub(super) fn switch(&mut self, focus: &mut Focus, mut switch: Switch) -> Result<()> {
        let mut last_few: Vec<StateId> = Vec::new();
        for count in 0..MAX_CHAIN {
            last_few.extend((count >= MAX_CHAIN - 8).then_some(switch.to));
            match self.switch_once(focus, switch)? {
                Some(next) => switch = next,
                None => return Ok(()),
            }
        }
        let state = |id: &StateId| focus.behaviour.state(*id);
        let names: Vec<&str> = last_few.iter().map(|id| state(id).name.as_str()).collect();
        let problem = Problem::new(format!(
            "the states switch for ever: {} -> ...",
            names.join(" -> ")
        ))
        .help("an `enter` that returns a state's name switches at once; one of them must settle");
        Err(match last_few.iter().find_map(|id| state(id).enter.as_ref()) {
            Some(enter) => self.blame_function(enter, problem),
            None => self.sandbox.blame(&focus.behaviour.name, None, problem).into(),
        })
    }

    /// Returns the next switch, if entering asks for one.
    fn switch_once(
        &mut self,
        focus: &mut Focus,
        Switch { to, why }: Switch,
    ) -> Result<Option<Switch>> {
        let (behaviour, actor) = (focus.behaviour.clone(), focus.actor);
        let from =
            self.stage().mind(actor).is_some_and(|mind| mind.started()).then_some(focus.state);
        let old = from.map_or(&[][..], |from| &behaviour.state(from).path);
        let target = behaviour.state(behaviour.innermost(to));
        let shared = old.iter().zip(&target.path).take_while(|(old, new)| old == new).count();
        let kept = shared.min(behaviour.state(to).depth().into());
        for &id in old[kept..].iter().rev() {
            self.leave(focus, id)?;
        }
        let stage = self.stage_mut();
        stage.world.report_state(
            actor,
            from.map(|from| &behaviour.state(from).name),
            &target.name,
            why.clone(),
        );
        let busy = behaviour.is_busy(behaviour.innermost(to));
        stage.pulse_mut(actor).into_iter().for_each(|pulse| pulse.busy = busy);
        stage.unsettle(actor);
        if let Some(mind) = stage.mind_mut(actor) {
            (mind.previous, mind.why) = (from, why);
        }
        for &id in &target.path[kept..] {
            if let Some(next) = self.enter(focus, id)? {
                return Ok(Some(next));
            }
        }
        Ok(None)
    }

    /// Leaves every active state, as the body leaves the world.
    pub(super) fn leave_all(&mut self, focus: &mut Focus) -> Result<()> {
        if !self.stage().mind(focus.actor).is_some_and(|mind| mind.started()) {
            return Ok(());
        }
        let path = &focus.behaviour.state(focus.state).path;
        path.iter().rev().try_for_each(|&id| self.leave(focus, id))
    }

    fn leave(&mut self, focus: &Focus, id: StateId) -> Result<()> {
        let (state, actor) = (focus.behaviour.state(id), focus.actor);
        let depth = state.depth();
        if let Some(exit) = &state.exit {
            let turn = Turn { actor, depth: Some(depth), repeats: false };
            if self.call(turn, exit, Argument::None)?.is_string() {
                let problem =
                    Problem::new("`exit` returns a name, but the next state is already chosen");
                return Err(self.blame_function(exit, problem.help("switch from `enter` instead")));
            }
        }
        let stage = self.stage_mut();
        let stopped = stage.world.cancel_order(actor, depth);
        stage.cancel_timers(actor, |timer| timer.owner.is_some_and(|owner| owner >= depth));
        if let Some(mind) = stage.mind_mut(actor) {
            mind.progress.retain(|progress| progress.state != id || state.resume);
            if let Some(order) = mind.asleep.as_mut().filter(|_| stopped) {
                **order = crate::world::StandingOrder::Stand;
            }
        }
        Ok(())
    }

    fn enter(&mut self, focus: &mut Focus, id: StateId) -> Result<Option<Switch>> {
        let (behaviour, tick) = (focus.behaviour.clone(), self.world().tick);
        let state = behaviour.state(id);
        state.entered.store(true, Relaxed);
        focus.state = id;
        if let Some(mind) = self.stage_mut().mind_mut(focus.actor) {
            mind.state = id;
            mind.entered.truncate(state.depth().into());
            mind.entered.push(tick);
        }
        if let Some(enter) = &state.enter {
            let turn = Turn { actor: focus.actor, depth: Some(state.depth()), repeats: false };
            let returned = self.call(turn, enter, Argument::None)?;
            if let Some(switch) = self.switch_named(focus, &returned, enter, Some(id), "enter")? {
                return Ok(Some(switch));
            }
        }
        self.begin_steps(focus, id)
    }
}

//! Finding the row of transitions that applies.

use std::sync::atomic::Ordering::Relaxed;

use super::switch::Switch;
use super::{Argument, Event, Focus, Probe};
use crate::script::Runtime;
use crate::script::behaviour::{Condition, Row, StateId};
use crate::script::mind::{Mind, Pulse};
use crate::script::stage::Turn;
use crate::source::Result;
use crate::value::Problem;

impl Runtime {
    pub(super) fn try_rows(&mut self, focus: &mut Focus) -> Result<()> {
        self.match_rows(focus, None)?.map_or(Ok(()), |switch| self.switch(focus, switch))
    }

    /// Tries the rows that name `event`, or with none, those that name no event. The behaviour's
    /// rows come first, and if they say "stay", each active state's own.
    pub(super) fn match_rows(
        &mut self,
        focus: &Focus,
        event: Option<Event<'_>>,
    ) -> Result<Option<Switch>> {
        self.match_rows_with(focus, event, Probe::new(focus.actor))
    }

    /// Finds out which minds are calm, with no Lua call and no switch, so that the first ticks of
    /// a large world cost no more than the rest.
    pub fn rehearse(&mut self) -> Result<()> {
        self.world().roster.all().to_vec().into_iter().try_for_each(|actor| {
            self.work_on(actor, |runtime, focus| {
                let mut probe = Probe::new(actor);
                probe.rehearsing = true;
                runtime.match_rows_with(focus, None, probe).map(drop)
            })
        })
    }

    fn match_rows_with<'a>(
        &mut self,
        focus: &'a Focus,
        event: Option<Event<'_>>,
        mut probe: Probe<'a>,
    ) -> Result<Option<Switch>> {
        let behaviour = &*focus.behaviour;
        let active = &behaviour.state(focus.state).path[..];
        let minds = &mut self.world_mut().ecs;
        let Ok((mind, pulse)) = minds.query_one_mut::<(&Mind, &Pulse)>(focus.actor.entity) else {
            return Ok(None);
        };
        let (started, mut known) = (mind.started(), pulse.known);
        let inner = active.iter().map(|id| &behaviour.state(*id).level);
        let mut first = 0;
        for level in std::iter::once(&behaviour.top).chain(inner) {
            for (row, number) in level.rows.iter().zip(first..) {
                let named = event.map_or(row.on.is_empty(), |event| waits_for(focus, row, event));
                let here = row.from.is_empty() || row.from.iter().any(|from| active.contains(from));
                if !named || !here || (event.is_none() && is_held(focus, row, active)) {
                    continue;
                }
                match known.get(number).filter(|_| !probe.has_asked_lua()) {
                    Some(false) => continue,
                    Some(true) => break,
                    None => {}
                }
                let depth = active.iter().rposition(|id| row.from.contains(id));
                probe.begin(started && active.contains(&row.to), depth);
                let evaluate = |when| self.evaluate(focus, when, &mut probe, true);
                let matches = row.when.as_ref().map_or(Ok(true), evaluate)?;
                if probe.is_constant() {
                    known.set(number, matches);
                }
                if matches {
                    let stays = active.contains(&row.to) && !(row.restart && started);
                    if probe.rehearsing && (!stays || probe.has_asked_lua()) {
                        return Ok(None);
                    }
                    row.taken.store(true, Relaxed);
                    if stays {
                        break;
                    }
                    return Ok(Some(Switch {
                        to: row.to,
                        why: probe.explain(self.stage(), event.map(|event| event.name)),
                    }));
                }
            }
            first += level.rows.len();
        }
        if let (None, Some(pulse)) = (event, self.stage_mut().pulse_mut(focus.actor)) {
            pulse.calm_beyond = probe.calm_beyond();
            // A function may have changed a param since an earlier row read it.
            if !probe.has_asked_lua() {
                pulse.known = known;
            }
        }
        Ok(None)
    }

    /// `wanted` is the outcome that would make the whole row match.
    fn evaluate<'a>(
        &mut self,
        focus: &Focus,
        condition: &'a Condition,
        probe: &mut Probe<'a>,
        wanted: bool,
    ) -> Result<bool> {
        let mark = probe.mark();
        let mut finds = |parts: &'a [Condition], outcome: bool, wanted: bool| -> Result<bool> {
            for part in parts {
                if self.evaluate(focus, part, probe, wanted)? == outcome {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        let outcome = match condition {
            Condition::All(parts) => !finds(parts, false, wanted)?,
            Condition::Any(parts) => finds(parts, true, wanted)?,
            Condition::None(parts) => !finds(parts, true, !wanted)?,
            Condition::Test(test) => probe
                .test(self.stage_mut(), test, wanted)
                .map_err(|problem| self.sandbox.blame(&focus.behaviour.name, None, problem))?,
            Condition::Lua(_) if probe.rehearsing => {
                probe.asked_lua();
                false
            }
            Condition::Lua(function) => {
                let turn = Turn { actor: focus.actor, depth: Some(0), repeats: true };
                let returned = self.call(turn, function, Argument::None)?;
                if returned
                    .as_table()
                    .is_some_and(|table| table.contains_key("op").unwrap_or(false))
                {
                    let problem = Problem::new("a `when` function returns a condition, which Lua counts as true")
                        .help("give the row the condition itself, as in `when = when.staying()`, or call it: `when.near(\"player\", 96)(npc)`");
                    return Err(self.blame_function(function, problem));
                }
                probe.asked_lua();
                !matches!(returned, mlua::Value::Nil | mlua::Value::Boolean(false))
            }
        };
        if outcome != wanted {
            probe.forget_since(mark);
        }
        Ok(outcome)
    }
}

/// A row hears an event as the states in its `from` do, or else as the outermost that it leaves.
fn waits_for(focus: &Focus, row: &Row, event: Event<'_>) -> bool {
    let path = |id| &focus.behaviour.state(id).path;
    let active = path(focus.state);
    let is_heard = || {
        if row.from.is_empty() {
            let shared = active.iter().zip(path(row.to)).take_while(|(a, b)| a == b).count();
            return event.concerns(focus, active[shared.min(path(row.to).len() - 1)]);
        }
        row.from.iter().any(|from| active.contains(from) && event.concerns(focus, *from))
    };
    row.on.contains(event.name) && is_heard()
}

/// Whether a row would leave a state that holds, without naming it or a state inside it.
fn is_held(focus: &Focus, row: &Row, active: &[StateId]) -> bool {
    let behaviour = &focus.behaviour;
    let within = |id: StateId, outer: &StateId| behaviour.state(id).path.contains(outer);
    active.iter().filter(|id| behaviour.state(**id).hold).any(|held| {
        let stays = within(row.to, held) || (active.contains(&row.to) && !row.restart);
        let names_it = row.from.iter().any(|from| within(*from, held));
        let is_its_own = behaviour.state(*held).level.rows.iter().any(|own| std::ptr::eq(own, row));
        !(stays || names_it || is_its_own)
    })
}

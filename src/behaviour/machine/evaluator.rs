//! Evaluates a mind's conditions, and keeps what is needed to explain and to skip them.

use mlua::Function;
use smallvec::SmallVec;

use super::active::{ActiveMind, Extra};
use crate::behaviour::conditions::{BuiltIn, Npc, Outcome, Reading, Validity};
use crate::behaviour::context::Callback;
use crate::behaviour::definition::Condition;
use crate::lua;
use crate::source::Result;
use crate::value::{Name, Problem};
use crate::world::senses;

/// For one pass over a mind's transitions.
pub(super) struct Evaluator<'a> {
    /// Whether Lua functions may be called. If not, each counts as false.
    calls_lua: bool,
    asked_lua: bool,
    /// Of the transitions before the one being tried.
    earlier: Validity,
    /// The rest are of the transition being tried.
    validity: Validity,
    staying: bool,
    /// The depth of the active state that it names in `from`, if it names one.
    from: Option<usize>,
    /// The conditions that speak for it. `None` stands for a Lua function.
    reasons: SmallVec<[Option<(&'a dyn BuiltIn, Reading)>; 4]>,
}

impl<'a> Evaluator<'a> {
    pub fn new(calls_lua: bool) -> Self {
        let (earlier, validity) = (Validity::CONSTANT, Validity::CONSTANT);
        Self {
            calls_lua,
            asked_lua: false,
            earlier,
            validity,
            staying: false,
            from: None,
            reasons: SmallVec::new(),
        }
    }

    /// Whether a transition's condition holds. `staying`: the transition leads to an active state.
    pub fn try_transition(
        &mut self,
        mind: &mut ActiveMind<'_, '_>,
        condition: Option<&'a Condition>,
        staying: bool,
        from: Option<usize>,
    ) -> Result<bool> {
        self.earlier = self.overall_validity();
        self.validity = Validity::CONSTANT;
        self.staying = staying;
        self.from = from;
        self.reasons.clear();
        condition.map_or(Ok(true), |condition| self.evaluate(mind, condition, true))
    }

    /// Whether any transition so far has come to a Lua function.
    pub fn asked_lua(&self) -> bool {
        self.asked_lua
    }

    /// Whether the last transition depends on nothing but the params, the health and the state.
    pub fn is_constant(&self) -> bool {
        self.validity == Validity::CONSTANT
    }

    /// Of all the transitions so far.
    pub fn overall_validity(&self) -> Validity {
        self.earlier.and(self.validity)
    }

    /// Why the last transition matched: `hostile, sees player at 94 px < 160`.
    pub fn explain(&self, mind: &ActiveMind<'_, '_>, event: Option<&Name>) -> Name {
        let state = &mind.runner.state;
        let component = state.mind(mind.actor);
        let params = component.as_ref().map(|it| state.params(mind.actor, it));
        let words = |(condition, reading): &(&dyn BuiltIn, Reading)| {
            condition.explain(params.as_ref()?, reading)
        };
        let event = event.map(|event| format!("on {event}"));
        let reasons: Vec<String> =
            event.into_iter().chain(self.reasons.iter().flatten().filter_map(words)).collect();
        match (reasons.is_empty(), self.reasons.is_empty()) {
            (false, _) => reasons.join(", ").into(),
            (true, true) => Name::new_static("no earlier row applies"),
            (true, false) => Name::new_static("its condition holds"),
        }
    }

    /// `wanted` is the outcome that would make the whole transition match.
    fn evaluate(
        &mut self,
        mind: &mut ActiveMind<'_, '_>,
        condition: &'a Condition,
        wanted: bool,
    ) -> Result<bool> {
        let reasons_before = self.reasons.len();
        let mut any_is = |parts: &'a [Condition], outcome: bool, wanted: bool| -> Result<bool> {
            for part in parts {
                if self.evaluate(mind, part, wanted)? == outcome {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        let holds = match condition {
            Condition::All(parts) => !any_is(parts, false, wanted)?,
            Condition::Any(parts) => any_is(parts, true, wanted)?,
            Condition::None(parts) => !any_is(parts, true, !wanted)?,
            Condition::BuiltIn(condition) => self.built_in(mind, &**condition, wanted)?,
            Condition::Lua(function) => self.lua(mind, function)?,
        };
        if holds != wanted {
            self.reasons.truncate(reasons_before);
        }
        Ok(holds)
    }

    fn built_in(
        &mut self,
        mind: &mut ActiveMind<'_, '_>,
        condition: &'a dyn BuiltIn,
        wanted: bool,
    ) -> Result<bool> {
        let (state, nav) = (&**mind.runner.state, &mind.runner.caches.nav);
        let Some(component) = state.mind(mind.actor) else { return Ok(false) };
        let entered_from = self.from.and_then(|depth| component.entered.get(depth).copied());
        let npc = Npc {
            entered_from,
            staying: self.staying,
            wanted,
            ..state.npc(nav, mind.actor, &component)
        };
        let Outcome { reading, validity, seen } =
            condition.evaluate(&npc).map_err(|it| mind.blame_file(it))?;
        drop(component);
        if let Some((subject, other)) = seen {
            senses::remember(&mut mind.runner.state.world, mind.actor, &subject, other);
        }
        self.validity = self.validity.and(validity);
        self.reasons.push(Some((condition, reading)));
        Ok(reading.holds)
    }

    fn lua(&mut self, mind: &mut ActiveMind<'_, '_>, function: &Function) -> Result<bool> {
        self.asked_lua = true;
        self.validity = Validity::THIS_TICK;
        self.reasons.push(None);
        if !self.calls_lua {
            return Ok(false);
        }
        let callback = Callback { depth: Some(0), ..mind.callback(None, true) };
        let (returned, _) = mind.call(callback, function, Extra::None)?;
        if returned.as_table().is_some_and(|table| table.contains_key("op").unwrap_or(false)) {
            let problem = Problem::new(
                "a `when` function returns a condition, which Lua counts as true",
            )
            .help(
                "give the row the condition itself, as in `when = when.staying()`, or call it: \
                 `when.near(\"player\", 96)(npc)`",
            );
            return Err(mind.blame(function, "when", problem));
        }
        Ok(lua::is_true(&returned))
    }
}

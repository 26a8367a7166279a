//! Evaluates a mind's conditions, and keeps what is needed to explain and to skip them.

use mlua::Function;
use smallvec::SmallVec;

use super::active::{ActiveMind, Extra};
use crate::behaviour::conditions::{Npc, Outcome, Reading, Validity};
use crate::behaviour::context::Callback;
use crate::behaviour::definition::{BuiltInCondition, Condition};
use crate::lua;
use crate::source::Result;
use crate::value::{Name, Problem};
use crate::world::{Owner, senses};

/// For one pass over a mind's transitions or its meters, or for one condition of a tree.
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
    /// The conditions that speak for it.
    reasons: SmallVec<[(&'a Condition, Reading); 4]>,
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

    /// Whether a condition holds. `staying`: what it leads to is already active.
    pub fn holds(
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
        let plainly = |(condition, reading): &(&Condition, Reading)| {
            format!("{}{}", reading.not(), condition.describe(&mind.behaviour.params))
        };
        let words = |reason: &(&Condition, Reading)| match reason {
            (Condition::BuiltIn(it), reading) => it.test.explain(params.as_ref()?, reading),
            // The library's own functions are a detail of its conditions.
            (Condition::Lua(_, label), _) if label.starts_with("npcsim/") => None,
            _ => Some(plainly(reason)),
        };
        let event = event.map(|event| format!("on {event}"));
        let mut reasons: Vec<String> =
            event.into_iter().chain(self.reasons.iter().filter_map(words)).collect();
        if reasons.is_empty() {
            reasons.extend(self.reasons.iter().map(plainly));
        }
        if reasons.is_empty() { "no earlier row applies".into() } else { reasons.join(", ").into() }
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
            Condition::Named(_, inner) => {
                let holds = self.evaluate(mind, inner, wanted)?;
                self.reasons.truncate(reasons_before);
                self.note(condition, Reading::of(holds))
            }
            Condition::BuiltIn(built_in) => {
                let reading = self.built_in(mind, built_in, wanted)?;
                self.note(condition, reading)
            }
            Condition::Lua(function, _) => {
                let holds = self.lua(mind, function)?;
                self.note(condition, Reading::of(holds))
            }
        };
        if holds != wanted {
            self.reasons.truncate(reasons_before);
        }
        Ok(holds)
    }

    fn note(&mut self, condition: &'a Condition, reading: Reading) -> bool {
        self.reasons.push((condition, reading));
        reading.holds
    }

    fn built_in(
        &mut self,
        mind: &mut ActiveMind<'_, '_>,
        condition: &BuiltInCondition,
        wanted: bool,
    ) -> Result<Reading> {
        let (state, nav) = (&**mind.runner.state, &mind.runner.caches.nav);
        let Some(component) = state.mind(mind.actor) else { return Ok(Reading::of(false)) };
        let entered_from = self.from.and_then(|depth| component.entered.get(depth).copied());
        let npc = Npc {
            entered_from,
            staying: self.staying,
            wanted,
            ..state.npc(nav, mind.actor, &component)
        };
        let Outcome { reading, validity, seen } = condition
            .test
            .evaluate(&npc)
            .map_err(|it| mind.blame_site(condition.site.as_ref(), it))?;
        drop(component);
        if let Some((subject, other)) = seen {
            senses::remember(&mut mind.runner.state.world, mind.actor, &subject, other);
        }
        self.validity =
            self.validity.and(if condition.is_volatile { Validity::THIS_TICK } else { validity });
        Ok(reading)
    }

    fn lua(&mut self, mind: &mut ActiveMind<'_, '_>, function: &Function) -> Result<bool> {
        self.asked_lua = true;
        self.validity = Validity::THIS_TICK;
        if !self.calls_lua {
            return Ok(false);
        }
        let callback = Callback { owner: Some(Owner::OUTERMOST), ..mind.callback(None, true) };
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

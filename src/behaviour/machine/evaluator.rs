//! Evaluates a mind's conditions, and keeps what is needed to explain and to skip them.

use mlua::Function;
use smallvec::SmallVec;

use super::active::{ActiveMind, Extra};
use super::reasons;
use crate::behaviour::conditions::{Outcome, Reading, Validity};
use crate::behaviour::context::Callback;
use crate::behaviour::definition::{BuiltInCondition, Condition, Next, Step, Test};
use crate::behaviour::schedule::KnownAnswers;
use crate::lua;
use crate::source::Result;
use crate::value::{Name, Problem};
use crate::world::{Owner, senses};

/// For one pass over a mind's transitions or its meters, or for one condition.
pub(super) struct Evaluator<'a> {
    /// Whether Lua functions may be called. If not, each counts as false.
    calls_lua: bool,
    asked_lua: bool,
    /// What need not be tried again. A Lua function may change anything, so it ends this.
    known: Option<KnownAnswers>,
    /// Of all the conditions so far.
    validity: Validity,
    /// The rest are of the last condition.
    condition: Option<&'a Condition>,
    staying: bool,
    /// The depth of the active state that it names in `from`, if it names one.
    from: Option<usize>,
    /// What each test found, in the order that they were tried, but for those that were known.
    readings: SmallVec<[Reading; 4]>,
    /// The answers that were known as it began.
    known_before: KnownAnswers,
}

impl<'a> Evaluator<'a> {
    #[inline]
    pub fn new(calls_lua: bool, known: Option<KnownAnswers>) -> Self {
        Self {
            calls_lua,
            asked_lua: false,
            known,
            validity: Validity::CONSTANT,
            condition: None,
            staying: false,
            from: None,
            readings: SmallVec::new(),
            known_before: KnownAnswers::default(),
        }
    }

    /// Whether a condition holds. `staying`: what it leads to is already active.
    #[inline]
    pub fn holds(
        &mut self,
        mind: &mut ActiveMind<'_, '_>,
        condition: Option<&'a Condition>,
        staying: bool,
        from: Option<usize>,
    ) -> Result<bool> {
        (self.condition, self.staying, self.from) = (condition, staying, from);
        self.known_before = self.known.unwrap_or_default();
        self.readings.clear();
        let Some(condition) = condition else { return Ok(true) };
        let mut next = condition.first;
        loop {
            let step = match next {
                Next::Step(index) => &condition.steps[index as usize],
                Next::Answer(holds) => return Ok(holds),
            };
            let holds = match self.known.and_then(|known| known.get(step.bit)) {
                Some(holds) => holds,
                None => self.try_step(mind, step)?,
            };
            next = step.next[usize::from(holds)];
        }
    }

    /// Whether any condition so far has come to a Lua function.
    pub fn asked_lua(&self) -> bool {
        self.asked_lua
    }

    /// The answers that it was given and those that it has found, if they still hold.
    pub fn known(&self) -> Option<KnownAnswers> {
        self.known
    }

    /// Of all the conditions so far.
    pub fn validity(&self) -> Validity {
        self.validity
    }

    /// Why the last condition held: `hostile, sees player at 94 px < 160`.
    pub fn explain(&self, mind: &ActiveMind<'_, '_>, event: Option<&Name>) -> Name {
        let formula = self.condition.map(|condition| &condition.formula);
        reasons::explain(mind, formula, self.all_readings(mind), event)
    }

    /// Those of the last condition, with a fresh one for each test that was known.
    fn all_readings(&self, mind: &ActiveMind<'_, '_>) -> Vec<Reading> {
        let (mut all, mut tried, mut known) = (Vec::new(), self.readings.iter(), self.known_before);
        let Some(condition) = self.condition else { return all };
        let mut next = condition.first;
        while let Next::Step(index) = next {
            let step = &condition.steps[index as usize];
            let reading = match (&step.test, known.get(step.bit)) {
                (Test::BuiltIn(test), Some(holds)) => {
                    let fresh = self.evaluate(mind, test, step.wanted).map(|it| it.reading);
                    Reading { holds, ..fresh.unwrap_or_default() }
                }
                _ => tried.next().copied().unwrap_or_default(),
            };
            if let Test::Lua(..) = step.test {
                known = KnownAnswers::default();
            }
            all.push(reading);
            next = step.next[usize::from(reading.holds)];
        }
        all
    }

    fn try_step(&mut self, mind: &mut ActiveMind<'_, '_>, step: &Step) -> Result<bool> {
        let reading = match &step.test {
            Test::Lua(function, _) => Reading::of(self.lua(mind, function)?),
            Test::BuiltIn(test) => {
                // It is read where it lies, since a copy would wait for each field to be written.
                let outcome = self.evaluate(mind, test, step.wanted);
                let &Outcome { reading, validity, ref seen } = match &outcome {
                    Ok(outcome) => outcome,
                    Err(problem) => {
                        return Err(mind.blame_site(test.site.as_ref(), problem.clone()));
                    }
                };
                if let Some((subject, other)) = seen {
                    senses::remember(&mut mind.runner.state.world, mind.actor, subject, *other);
                }
                let validity = if test.is_volatile { Validity::THIS_TICK } else { validity };
                if let Some(known) = self.known.as_mut().filter(|_| validity == Validity::CONSTANT)
                {
                    known.set(step.bit, reading.holds);
                }
                self.validity = self.validity.and(validity);
                reading
            }
        };
        self.readings.push(reading);
        Ok(reading.holds)
    }

    #[inline]
    fn evaluate(
        &self,
        mind: &ActiveMind<'_, '_>,
        condition: &BuiltInCondition,
        wanted: bool,
    ) -> Result<Outcome, Problem> {
        let (state, nav) = (&**mind.runner.state, &mind.runner.caches.nav);
        let Some(component) = state.mind(mind.actor) else {
            return Ok(Reading::of(false).valid(Validity::CONSTANT));
        };
        let entered_from = self.from.and_then(|depth| component.entered.get(depth).copied());
        let mut npc = state.npc(nav, mind.actor, &component);
        (npc.entered_from, npc.staying, npc.wanted) = (entered_from, self.staying, wanted);
        condition.test.evaluate(&npc)
    }

    #[inline(never)]
    fn lua(&mut self, mind: &mut ActiveMind<'_, '_>, function: &Function) -> Result<bool> {
        (self.asked_lua, self.known, self.validity) = (true, None, Validity::THIS_TICK);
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

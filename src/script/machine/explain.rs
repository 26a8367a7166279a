//! Why a row matched, in words.

use super::operands::Values;
use super::probe::{Probe, Reading};
use crate::script::Stage;
use crate::script::behaviour::{Operand, Test};
use crate::value::{Name, Value};

impl Probe<'_> {
    /// Why the row that was tried last matched: `hostile, sees player at 94 px < 160`.
    pub fn explain(&self, stage: &Stage, event: Option<&Name>) -> Name {
        let event = event.map(|event| format!("on {event}"));
        let mind = stage.mind(self.actor);
        let values = mind.as_ref().map(|mind| Values { stage, mind, actor: self.actor });
        let words = |reading: &Reading| reading.words(values.as_ref()?);
        let reasons: Vec<String> =
            event.into_iter().chain(self.readings.iter().filter_map(words)).collect();
        match (reasons.is_empty(), self.readings.is_empty()) {
            (false, _) => reasons.join(", ").into(),
            (true, true) => Name::new_static("no earlier row applies"),
            (true, false) => Name::new_static("its condition holds"),
        }
    }
}

impl Reading<'_> {
    /// `None` for what would only clutter the explanation, such as a param that is not set.
    fn words(&self, values: &Values<'_>) -> Option<String> {
        let Self { test, outcome, other, measured, limit } = *self;
        let behaviour = values.stage.behaviour(values.mind);
        let name = |slot: &u16| &behaviour.params[usize::from(*slot)].name;
        let show = |operand| {
            let value = values.get(operand).unwrap_or_default();
            value
                .get("tag")
                .unwrap_or(&value)
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        };
        let whom =
            |who| other.map_or_else(|| show(who), |o| values.stage.world.roster.id(o).to_string());
        let under = if limit.is_finite() { format!(" < {}", limit.round()) } else { String::new() };
        let (at, not) =
            (format!("at {} px{under}", measured.floor()), if outcome { "" } else { "not " });
        Some(match (test?, outcome) {
            (Test::Near { who, .. }, true) => format!("{} {at}", whom(who)),
            (Test::Near { who, .. }, false) => {
                format!("{} not within {} px", whom(who), limit.round())
            }
            (Test::Touching { who }, _) => format!("{not}touching {}", whom(who)),
            (Test::Sees { who, .. }, true) => format!("sees {} {at}", whom(who)),
            (Test::Sees { who, .. }, false) => format!("does not see {}", whom(who)),
            (Test::UnseenFor { who, .. }, true) => format!("{} unseen for {limit} s", whom(who)),
            (Test::UnseenFor { who, .. }, false) => {
                format!("{} seen in the last {limit} s", whom(who))
            }
            (Test::IsIn { who: None, area }, _) => format!("{not}in {}", show(area)),
            (Test::IsIn { who: Some(who), area }, _) => {
                format!("{} {not}in {}", whom(who), show(area))
            }
            (Test::HealthBelow(_), _) => format!("health {measured} {not}< {limit}"),
            (Test::Below(Operand::Param(slot), _), _) => {
                format!("{} {measured} {not}< {limit}", name(slot))
            }
            (Test::Below(..), _) => format!("{measured} {not}< {limit}"),
            (Test::After(_), _) => {
                format!("{} {limit} s", if outcome { "after" } else { "before" })
            }
            (Test::Param { slot, equals: Value::Nil }, true) => {
                let is_flag = values.mind.params.get(behaviour, *slot).as_bool().is_some();
                format!("{}{}", if is_flag { "" } else { "has " }, name(slot))
            }
            (Test::Param { equals: Value::Nil, .. }, false) | (Test::Staying, _) => return None,
            (Test::Param { slot, equals }, _) => format!("{} is {not}{equals}", name(slot)),
        })
    }
}

//! Conditions on an NPC's own params, health and state.

use super::built_in::{BuiltIn, Npc, Outcome, Reading, Validity};
use super::operand::{Arguments, Operand};
use crate::behaviour::params::{Declarations, ParamId, ParamView};
use crate::value::{Problem, Value};
use crate::world::Life;

pub(super) struct HealthBelow(Operand);

impl BuiltIn for HealthBelow {
    fn read(arguments: &mut Arguments<'_>) -> Result<Self, Problem> {
        arguments.number(0).map(Self)
    }

    fn describe(&self, params: &Declarations) -> String {
        format!("health < {}", self.0.describe(params))
    }

    fn evaluate(&self, npc: &Npc<'_>) -> Result<Outcome, Problem> {
        let health = npc.world.get::<Life>(npc.actor).health;
        Ok(Reading::below(health, self.0.number(&npc.params)?).valid(Validity::CONSTANT))
    }

    fn explain(&self, _: &ParamView<'_>, reading: &Reading) -> Option<String> {
        Some(format!("health {}", comparison(reading)))
    }
}

pub(super) struct Below(Operand, Operand);

impl BuiltIn for Below {
    fn read(arguments: &mut Arguments<'_>) -> Result<Self, Problem> {
        Ok(Self(arguments.number(0)?, arguments.number(1)?))
    }

    fn describe(&self, params: &Declarations) -> String {
        format!("{} < {}", self.0.describe(params), self.1.describe(params))
    }

    fn evaluate(&self, npc: &Npc<'_>) -> Result<Outcome, Problem> {
        let reading = Reading::below(self.0.number(&npc.params)?, self.1.number(&npc.params)?);
        Ok(reading.valid(Validity::CONSTANT))
    }

    fn explain(&self, params: &ParamView<'_>, reading: &Reading) -> Option<String> {
        Some(match self.0 {
            Operand::Param(id) => {
                format!("{} {}", params.declared.get(id).name, comparison(reading))
            }
            Operand::Fixed(_) => comparison(reading),
        })
    }
}

fn comparison(reading: &Reading) -> String {
    format!("{} {}< {}", reading.measured, reading.not(), reading.limit)
}

pub(super) struct After(Operand);

impl BuiltIn for After {
    fn read(arguments: &mut Arguments<'_>) -> Result<Self, Problem> {
        arguments.number(0).map(Self)
    }

    fn describe(&self, params: &Declarations) -> String {
        format!("after {} s", self.0.describe(params))
    }

    fn evaluate(&self, npc: &Npc<'_>) -> Result<Outcome, Problem> {
        let since = npc.entered_from.or(npc.entered).unwrap_or(npc.world.time.tick());
        Ok(Reading::lasted(npc.world, since, self.0.number(&npc.params)?)
            .valid(Validity::THIS_TICK))
    }

    fn explain(&self, _: &ParamView<'_>, reading: &Reading) -> Option<String> {
        Some(format!("{} {} s", if reading.holds { "after" } else { "before" }, reading.limit))
    }
}

pub(super) struct Param {
    id: ParamId,
    /// With nil, the condition is that the param is set.
    equals: Value,
}

impl BuiltIn for Param {
    fn read(arguments: &mut Arguments<'_>) -> Result<Self, Problem> {
        Ok(Self { id: arguments.param(0)?, equals: arguments.value(1).clone() })
    }

    fn describe(&self, params: &Declarations) -> String {
        match (&params.get(self.id).name, &self.equals) {
            (name, Value::Nil) => name.to_string(),
            (name, equals) => format!("{name} = {equals}"),
        }
    }

    fn evaluate(&self, npc: &Npc<'_>) -> Result<Outcome, Problem> {
        let value = npc.params.get(self.id)?;
        let holds = match (&self.equals, &*value) {
            (Value::Nil, Value::Nil | Value::Bool(false)) => false,
            (Value::Nil, value) => {
                value.as_f64() != Some(0.0)
                    && value.as_str() != Some("")
                    && value.as_list() != Some(&[])
            }
            (equals, value) => {
                equals == value || (equals.as_f64().is_some() && equals.as_f64() == value.as_f64())
            }
        };
        let may_change = npc.params.own.copied && value.nests();
        Ok(Reading::of(holds).valid(if may_change {
            Validity::THIS_TICK
        } else {
            Validity::CONSTANT
        }))
    }

    fn explain(&self, params: &ParamView<'_>, reading: &Reading) -> Option<String> {
        let name = &params.declared.get(self.id).name;
        if self.equals != Value::Nil {
            return Some(format!("{name} is {}{}", reading.not(), self.equals));
        }
        let is_flag = params.own.get(params.declared, self.id).as_bool().is_some();
        reading.holds.then(|| format!("{}{name}", if is_flag { "" } else { "has " }))
    }
}

pub(super) struct Staying;

impl BuiltIn for Staying {
    fn read(_: &mut Arguments<'_>) -> Result<Self, Problem> {
        Ok(Self)
    }

    fn describe(&self, _: &Declarations) -> String {
        "staying".to_owned()
    }

    fn evaluate(&self, npc: &Npc<'_>) -> Result<Outcome, Problem> {
        Ok(Reading::of(npc.staying).valid(Validity::CONSTANT))
    }

    fn explain(&self, _: &ParamView<'_>, _: &Reading) -> Option<String> {
        None
    }
}

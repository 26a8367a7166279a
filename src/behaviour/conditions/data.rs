//! Conditions on an NPC's own params, memory, meters, health and state.

use super::built_in::{BuiltIn, Npc, Outcome, Reading};
use super::operand::{Arguments, Operand, view_memory};
use super::validity::Validity;
use crate::behaviour::params::{Declarations, ParamView};
use crate::lua::Item;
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
        Some(format!("health {} {}< {}", reading.measured, reading.not(), reading.limit))
    }
}

/// `when.above`, or else `when.below`.
pub(super) struct Comparison<const ABOVE: bool>(Operand, Operand);

impl<const ABOVE: bool> Comparison<ABOVE> {
    const SIGN: char = if ABOVE { '>' } else { '<' };
}

impl<const ABOVE: bool> BuiltIn for Comparison<ABOVE> {
    fn read(arguments: &mut Arguments<'_>) -> Result<Self, Problem> {
        let comparison = Self(arguments.number(0)?, arguments.number(1)?);
        arguments.answer_for_changes();
        Ok(comparison)
    }

    fn describe(&self, params: &Declarations) -> String {
        format!("{} {} {}", self.0.describe(params), Self::SIGN, self.1.describe(params))
    }

    fn evaluate(&self, npc: &Npc<'_>) -> Result<Outcome, Problem> {
        let (params, time) = (&npc.params, npc.world.time);
        let (left, right) = (self.0.number(params)?, self.1.number(params)?);
        let holds = if ABOVE { left > right } else { left < right };
        // The answer holds for at least as long as the two would take to meet.
        let speed = self.0.speed(params) + self.1.speed(params);
        let validity = if speed == 0.0 {
            Validity::CONSTANT
        } else {
            let ticks = (left - right).abs() / speed * f64::from(time.rate());
            Validity::until(time.tick().saturating_add(ticks as u32))
        };
        Ok(Reading { holds, ..Reading::below(left, right) }.valid(validity))
    }

    fn explain(&self, params: &ParamView<'_>, reading: &Reading) -> Option<String> {
        let side = |operand: &Operand, number: f64, names_params: bool| {
            let name = operand.describe(params.declared);
            match operand {
                Operand::Meter(_) | Operand::Memory(_) => {
                    format!("{name} {}", (number * 1000.0).round() / 1000.0)
                }
                Operand::Param(_) if names_params => format!("{name} {number}"),
                Operand::Param(_) | Operand::Fixed(_) => number.to_string(),
            }
        };
        let (left, right) =
            (side(&self.0, reading.measured, true), side(&self.1, reading.limit, false));
        Some(format!("{left} {}{} {right}", reading.not(), Self::SIGN))
    }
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

/// `when.param`, which also takes the other operands.
pub(super) struct Param {
    variable: Operand,
    /// With none, the condition is that the variable is set.
    equals: Option<Operand>,
}

impl Param {
    /// Memory may hold what is not plain data, or is too large to copy at every thought.
    fn is_set(&self, params: &ParamView<'_>) -> Result<bool, Problem> {
        if let Operand::Memory(name) = &self.variable {
            let is_set = view_memory(name, params, |field| match field.item() {
                Item::Table(_) => Some(!field.contents().is_empty()),
                Item::Function(_) => Some(true),
                _ => None,
            });
            if let Some(is_set) = is_set {
                return Ok(is_set);
            }
        }
        Ok(match &*self.variable.value(params)? {
            Value::Nil | Value::Bool(false) => false,
            value => {
                value.as_f64() != Some(0.0)
                    && value.as_str() != Some("")
                    && value.as_list() != Some(&[])
            }
        })
    }
}

impl BuiltIn for Param {
    fn read(arguments: &mut Arguments<'_>) -> Result<Self, Problem> {
        let equals = (*arguments.value(1) != Value::Nil).then(|| arguments.any(1)).transpose()?;
        Ok(Self { variable: arguments.variable(0)?, equals })
    }

    fn describe(&self, params: &Declarations) -> String {
        let name = self.variable.describe(params);
        match &self.equals {
            None => name,
            Some(equals) => format!("{name} = {}", quoted(equals, params)),
        }
    }

    fn evaluate(&self, npc: &Npc<'_>) -> Result<Outcome, Problem> {
        let params = &npc.params;
        let holds = match &self.equals {
            None => self.is_set(params)?,
            Some(equals) => {
                let (equals, value) = (equals.value(params)?, self.variable.value(params)?);
                equals == value || (equals.as_f64().is_some() && equals.as_f64() == value.as_f64())
            }
        };
        let is_copy = |operand: &Operand| matches!(operand, Operand::Param(id) if params.own.get(params.declared, *id).nests());
        let may_change =
            params.own.copied.any() && self.equals.iter().chain([&self.variable]).any(is_copy);
        Ok(Reading::of(holds).valid(if may_change {
            Validity::THIS_TICK
        } else {
            Validity::CONSTANT
        }))
    }

    fn explain(&self, params: &ParamView<'_>, reading: &Reading) -> Option<String> {
        let name = self.variable.describe(params.declared);
        if let Some(equals) = &self.equals {
            return Some(format!("{name} is {}{}", reading.not(), quoted(equals, params.declared)));
        }
        let is_flag = self.variable.value(params).is_ok_and(|value| value.as_bool().is_some());
        reading.holds.then(|| format!("{}{name}", if is_flag { "" } else { "has " }))
    }
}

/// An operand's name, or a value with its quotes.
fn quoted(operand: &Operand, params: &Declarations) -> String {
    if let Operand::Fixed(value) = operand { value.to_string() } else { operand.describe(params) }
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

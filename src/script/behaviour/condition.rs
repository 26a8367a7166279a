//! The built-in conditions as data.

use mlua::Function;

use super::Behaviour;
use crate::map::Place;
use crate::script::params::ParamId;
use crate::value::fields;
use crate::value::{Problem, Value};

pub(in crate::script) enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    None(Vec<Condition>),
    Test(Test),
    Lua(Function),
}

/// A value given when the condition was written, or one of the NPC's params.
#[derive(Clone, Debug)]
pub(in crate::script) enum Operand {
    Fixed(Value),
    Param(ParamId),
}

/// A condition that Rust evaluates.
#[derive(Clone, Debug)]
pub(in crate::script) enum Test {
    Near { who: Operand, distance: Operand },
    Touching { who: Operand },
    Sees { who: Operand, range: Operand, cone: Operand },
    UnseenFor { who: Operand, seconds: Operand, range: Operand, cone: Operand },
    IsIn { who: Option<Operand>, area: Operand },
    HealthBelow(Operand),
    After(Operand),
    Param { slot: ParamId, equals: Value },
    Below(Operand, Operand),
    Staying,
}

impl Test {
    /// Reads the arguments of `when.<op>`.
    pub fn read(op: &str, args: &[Value], behaviour: &Behaviour) -> Result<Self, Problem> {
        let given = |index: usize| args.get(index).unwrap_or(&Value::Nil);
        let operand = |index: usize, check: fn(&Value) -> Result<(), Problem>| match given(index)
            .get("param")
            .and_then(Value::as_str)
        {
            Some(name) => behaviour.slot(name).map(Operand::Param),
            None => check(given(index)).map(|()| Operand::Fixed(given(index).clone())),
        };
        let number = |index| operand(index, |value| fields::number(value).map(drop));
        let number_or = |index, default: f64| match given(index) {
            Value::Nil => Ok(Operand::Fixed(default.into())),
            _ => number(index),
        };
        let place = |index| operand(index, |value| Place::from_value(value).map(drop));
        let who = || operand(0, check_subject);
        let read = || -> Result<Self, Problem> {
            Ok(match op {
                "near" => Self::Near { who: who()?, distance: number(1)? },
                "touching" => Self::Touching { who: who()? },
                "sees" => Self::Sees {
                    who: who()?,
                    range: number_or(1, f64::INFINITY)?,
                    cone: number_or(2, 360.0)?,
                },
                "unseen_for" => Self::UnseenFor {
                    who: who()?,
                    seconds: number(1)?,
                    range: number_or(2, f64::INFINITY)?,
                    cone: number_or(3, 360.0)?,
                },
                "is_in" if args.len() < 2 => Self::IsIn { who: None, area: place(0)? },
                "is_in" => Self::IsIn { who: Some(who()?), area: place(1)? },
                "health_below" => Self::HealthBelow(number(0)?),
                "after" => Self::After(number(0)?),
                "below" => Self::Below(number(0)?, number(1)?),
                "staying" => Self::Staying,
                "param" => {
                    let name = fields::text(given(0).get("param").unwrap_or(given(0)))?;
                    Self::Param { slot: behaviour.slot(name)?, equals: given(1).clone() }
                }
                _ => return Err(Problem::new("there is no such condition")),
            })
        };
        read().map_err(|p| Problem { message: format!("when.{op}: {}", p.message), ..p })
    }

    /// Whom it is about, if not the NPC itself.
    pub fn subject(&self) -> Option<&Operand> {
        match self {
            Self::Near { who, .. } | Self::Touching { who } => Some(who),
            Self::Sees { who, .. } | Self::UnseenFor { who, .. } => Some(who),
            Self::IsIn { who, .. } => who.as_ref(),
            _ => None,
        }
    }

    /// In words, such as `sees player within chase_distance`.
    fn describe(&self, behaviour: &Behaviour) -> String {
        let name = |slot: &ParamId| behaviour.params[usize::from(*slot)].name.to_string();
        let show = |operand: &Operand| match operand {
            Operand::Param(slot) => name(slot),
            Operand::Fixed(value) => {
                match (value.get("tag").and_then(Value::as_str), value.as_str()) {
                    (Some(tag), _) => format!("any {tag}"),
                    (_, Some(text)) => text.to_owned(),
                    _ => value
                        .as_f64()
                        .map_or_else(|| value.to_string(), |number| number.to_string()),
                }
            }
        };
        let within = |range: &Operand| match range {
            Operand::Fixed(Value::Float(range)) if range.is_infinite() => String::new(),
            _ => format!(" within {}", show(range)),
        };
        match self {
            Self::Near { who, distance } => format!("{}{}", show(who), within(distance)),
            Self::Touching { who } => format!("touching {}", show(who)),
            Self::Sees { who, range, .. } => format!("sees {}{}", show(who), within(range)),
            Self::UnseenFor { who, seconds, .. } => {
                format!("{} unseen for {} s", show(who), show(seconds))
            }
            Self::IsIn { who: None, area } => format!("in {}", show(area)),
            Self::IsIn { who: Some(who), area } => format!("{} in {}", show(who), show(area)),
            Self::HealthBelow(amount) => format!("health < {}", show(amount)),
            Self::After(seconds) => format!("after {} s", show(seconds)),
            Self::Param { slot, equals: Value::Nil } => name(slot),
            Self::Param { slot, equals } => format!("{} = {equals}", name(slot)),
            Self::Below(left, right) => format!("{} < {}", show(left), show(right)),
            Self::Staying => "staying".to_owned(),
        }
    }
}

fn check_subject(value: &Value) -> Result<(), Problem> {
    if value.get("tag").is_some_and(|tag| tag.as_str().is_some())
        || Place::from_value(value).is_ok()
    {
        return Ok(());
    }
    Err(fields::expected("an id, { tag = \"name\" } or a place", value))
}

impl Condition {
    /// In words, for a diagram.
    pub fn describe(&self, behaviour: &Behaviour) -> String {
        let list = |parts: &[Self], word: &str| {
            let part = |part: &Self| match part {
                Self::All(inner) | Self::Any(inner) if inner.len() > 1 => {
                    format!("({})", part.describe(behaviour))
                }
                _ => part.describe(behaviour),
            };
            parts.iter().map(part).collect::<Vec<_>>().join(word)
        };
        match self {
            Self::All(parts) | Self::None(parts) if parts.is_empty() => "always".to_owned(),
            Self::Any(parts) if parts.is_empty() => "never".to_owned(),
            Self::All(parts) => list(parts, " and "),
            Self::Any(parts) => list(parts, " or "),
            Self::None(parts) => format!("not {}", list(parts, " nor ")),
            Self::Test(test) => test.describe(behaviour),
            Self::Lua(_) => "a function holds".to_owned(),
        }
    }

    pub fn each_test(&self, visit: &mut dyn FnMut(&Test)) {
        match self {
            Self::All(parts) | Self::Any(parts) | Self::None(parts) => {
                parts.iter().for_each(|part| part.each_test(visit));
            }
            Self::Test(test) => visit(test),
            Self::Lua(_) => {}
        }
    }
}

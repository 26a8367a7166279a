//! A transition's `when`, a guard's condition or a meter's.

use mlua::{Function, Value as Lua};

use super::blame::{Site, function_label};
use super::reader::{Reader, Recipe, text};
use crate::behaviour::conditions::{self, BuiltIn};
use crate::behaviour::params::Declarations;
use crate::value::{Name, Problem};

pub(crate) enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    None(Vec<Condition>),
    Named(Name, Box<Condition>),
    BuiltIn(BuiltInCondition),
    /// With its file and line.
    Lua(Function, Name),
}

pub(crate) struct BuiltInCondition {
    pub test: Box<dyn BuiltIn>,
    /// An argument can change at any time, whatever the test says of its answer's validity.
    pub is_volatile: bool,
    pub site: Option<Site>,
}

impl Condition {
    /// In words, for a diagram.
    pub fn describe(&self, params: &Declarations) -> String {
        let list = |parts: &[Self], word: &str| {
            let part = |part: &Self| match part {
                Self::All(inner) | Self::Any(inner) if inner.len() > 1 => {
                    format!("({})", part.describe(params))
                }
                _ => part.describe(params),
            };
            parts.iter().map(part).collect::<Vec<_>>().join(word)
        };
        match self {
            Self::All(parts) | Self::None(parts) if parts.is_empty() => "always".to_owned(),
            Self::Any(parts) if parts.is_empty() => "never".to_owned(),
            Self::All(parts) => list(parts, " and "),
            Self::Any(parts) => list(parts, " or "),
            Self::None(parts) => format!("not {}", list(parts, " nor ")),
            Self::BuiltIn(condition) => condition.test.describe(params),
            Self::Named(label, _) | Self::Lua(_, label) => label.to_string(),
        }
    }

    /// `key` is what holds it, for messages.
    pub(super) fn read(reader: &mut Reader<'_>, key: &str, value: &Lua) -> Option<Self> {
        read(reader, key, value, 0)
    }
}

/// Whether a value is a condition or an operand, which alone means "is set".
pub(super) fn is_condition(value: &Lua) -> bool {
    let has = |key: &&str| value.as_table().is_some_and(|it| it.get::<String>(*key).is_ok());
    ["op", "param", "memory", "meter"].iter().any(has)
}

fn read(reader: &mut Reader<'_>, key: &str, value: &Lua, depth: usize) -> Option<Condition> {
    reader.count_part(key, depth)?;
    if let Lua::Function(function) = value {
        return Some(Condition::Lua(function.clone(), function_label(reader.sandbox, function)));
    }
    let Some(Recipe { name, arguments, site }) = Recipe::of(value, "op") else {
        if is_condition(value) {
            return built_in(reader, "param", std::slice::from_ref(value), key);
        }
        reader.wrong(key, "a function or a condition such as when.near(\"player\", 96)", value);
        return None;
    };
    reader.at(site, |reader| {
        let combine = match (name.as_str(), &arguments[..]) {
            ("all", _) => Condition::All,
            ("any", _) => Condition::Any,
            ("none", _) => Condition::None,
            ("named", [label, inner]) => {
                let Some(label) = text(label) else {
                    let problem = Problem::new("when.named: the name comes first, in quotes");
                    reader.complain("named", problem);
                    return None;
                };
                return Some(Condition::Named(label, read(reader, key, inner, depth + 1)?.into()));
            }
            _ => return built_in(reader, &name, &arguments, &name),
        };
        let parts = arguments.iter().map(|part| read(reader, key, part, depth + 1));
        parts.collect::<Option<_>>().map(combine)
    })
}

/// `word` leads to the line of a mistake.
fn built_in(reader: &mut Reader<'_>, name: &str, given: &[Lua], word: &str) -> Option<Condition> {
    let (test, is_volatile) = reader.arguments(word, given, |arguments| {
        Ok((conditions::read(name, arguments)?, arguments.are_volatile()))
    })?;
    reader.behaviour.looks |= test.looks();
    Some(Condition::BuiltIn(BuiltInCondition { test, is_volatile, site: reader.site() }))
}

//! A transition's `when`, a guard's condition or a meter's.

use mlua::Function;

use super::blame::Site;
use crate::behaviour::conditions::BuiltIn;
use crate::behaviour::params::Declarations;
use crate::value::Name;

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
}

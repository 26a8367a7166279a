//! A transition's `when`.

use mlua::Function;

use crate::behaviour::conditions::BuiltIn;
use crate::behaviour::params::Declarations;

pub(crate) enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    None(Vec<Condition>),
    BuiltIn(Box<dyn BuiltIn>),
    Lua(Function),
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
            Self::BuiltIn(condition) => condition.describe(params),
            Self::Lua(_) => "a function holds".to_owned(),
        }
    }
}

//! A transition's `when`, a guard's condition or a meter's.

use mlua::Function;

use super::blame::Site;
use crate::behaviour::conditions::BuiltIn;
use crate::behaviour::params::Declarations;
use crate::lua::Shared;
use crate::value::Name;

/// A formula, and the same as a list of tests that each say which comes next.
pub(crate) struct Condition {
    pub formula: Formula,
    pub first: Next,
    pub steps: Vec<Step>,
}

/// A condition as it was written.
pub(crate) enum Formula {
    All(Vec<Formula>),
    Any(Vec<Formula>),
    None(Vec<Formula>),
    Named(Name, Box<Formula>),
    Test(Test),
}

#[derive(Clone)]
pub(crate) enum Test {
    BuiltIn(Shared<BuiltInCondition>),
    /// With its file and line.
    Lua(Function, Name),
}

pub(crate) struct BuiltInCondition {
    pub test: Box<dyn BuiltIn>,
    /// An argument can change at any time, whatever the test says of its answer's validity.
    pub is_volatile: bool,
    pub site: Option<Site>,
}

pub(crate) struct Step {
    pub test: Test,
    /// The outcome that would make the whole condition hold, which is false inside a `none`.
    pub wanted: bool,
    /// If it fails, and if it holds.
    pub next: [Next; 2],
    /// The bit under which a mind keeps its answer while that is constant, or 0.
    pub bit: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum Next {
    Step(u32),
    Answer(bool),
}

impl Condition {
    pub fn new(formula: Formula) -> Self {
        let mut steps = Vec::new();
        let first = formula.add_steps(&mut steps, true, [false, true].map(Next::Answer));
        Self { formula, first, steps }
    }

    /// Lets minds keep its constant answers. `used` counts the bits that its behaviour has given out.
    pub(super) fn remembered(mut self, used: &mut u32) -> Self {
        for step in self.steps.iter_mut().rev() {
            if matches!(&step.test, Test::BuiltIn(it) if !it.is_volatile && !it.test.looks()) {
                step.bit = 1_u32.unbounded_shl(*used);
                *used += 1;
            }
        }
        self
    }

    /// In words, for a diagram.
    pub fn describe(&self, params: &Declarations) -> String {
        self.formula.describe(params)
    }
}

impl Formula {
    /// Adds its tests, last first, and returns where it begins. It ends at one of `next`.
    fn add_steps(&self, steps: &mut Vec<Step>, wanted: bool, next: [Next; 2]) -> Next {
        let [fails, holds] = next;
        let mut add = |part: &Self, wanted, next| part.add_steps(steps, wanted, next);
        match self {
            Self::All(parts) => {
                parts.iter().rfold(holds, |rest, it| add(it, wanted, [fails, rest]))
            }
            Self::Any(parts) => {
                parts.iter().rfold(fails, |rest, it| add(it, wanted, [rest, holds]))
            }
            Self::None(parts) => {
                parts.iter().rfold(holds, |rest, it| add(it, !wanted, [rest, fails]))
            }
            Self::Named(_, inner) => add(inner, wanted, next),
            Self::Test(test) => {
                steps.push(Step { test: test.clone(), wanted, next, bit: 0 });
                Next::Step(steps.len() as u32 - 1)
            }
        }
    }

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
            Self::Test(Test::BuiltIn(condition)) => condition.test.describe(params),
            Self::Named(label, _) | Self::Test(Test::Lua(_, label)) => label.to_string(),
        }
    }
}

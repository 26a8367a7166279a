//! Reads a condition.

use mlua::Value as Lua;

use super::blame::function_label;
use super::condition::{BuiltInCondition, Condition, Formula, Test};
use super::reader::{Reader, Recipe, text, wrong_type};
use crate::behaviour::conditions;
use crate::lua::Shared;
use crate::value::Problem;

/// Whether a value is a condition or an operand, which alone means "is set".
pub(super) fn is_condition(value: &Lua) -> bool {
    let has = |key: &&str| value.as_table().is_some_and(|it| it.get::<String>(*key).is_ok());
    ["op", "param", "memory", "meter"].iter().any(has)
}

/// `key` is what holds it, for messages.
pub(super) fn read(reader: &mut Reader<'_>, key: &str, value: &Lua) -> Option<Condition> {
    read_part(reader, key, value, 0).map(Condition::new)
}

/// The same, for one that has the same meaning whenever it is tried in one state.
pub(super) fn read_remembered(
    reader: &mut Reader<'_>,
    key: &str,
    value: &Lua,
) -> Option<Condition> {
    Some(read(reader, key, value)?.remembered(&mut reader.behaviour.remembered_tests))
}

fn read_part(reader: &mut Reader<'_>, key: &str, value: &Lua, depth: usize) -> Option<Formula> {
    reader.count_part(key, depth)?;
    if let Lua::Function(function) = value {
        reader.refuse_uncalled(key, function, &["npcsim.when"], "when.staying()")?;
        let label = function_label(reader.sandbox, function);
        return Some(Formula::Test(Test::Lua(function.clone(), label)));
    }
    let Some(Recipe { name, arguments, site }) = Recipe::of(value, "op") else {
        if is_condition(value) {
            return built_in(reader, "param", std::slice::from_ref(value), key);
        }
        let wanted = "a function or a condition such as when.near(\"player\", 96)";
        let mut problem = wrong_type(key, wanted, value);
        if value.is_boolean() {
            problem = problem.help("`not` does not work on a condition: use `when.none(...)`");
        }
        reader.complain(key, problem);
        return None;
    };
    reader.at(site, |reader| {
        let combine = match (name.as_str(), &arguments[..]) {
            ("all", _) => Formula::All,
            ("any", _) => Formula::Any,
            ("none", _) => Formula::None,
            ("named", [label, inner]) => {
                let Some(label) = text(label) else {
                    let problem = Problem::new("when.named: the name comes first, in quotes");
                    reader.complain("named", problem);
                    return None;
                };
                return Some(Formula::Named(
                    label,
                    read_part(reader, key, inner, depth + 1)?.into(),
                ));
            }
            _ => return built_in(reader, &name, &arguments, &name),
        };
        let parts = arguments.iter().zip(1..).map(|(part, index)| {
            reader.in_entry(value, index, |reader| read_part(reader, key, part, depth + 1))
        });
        parts.collect::<Option<_>>().map(combine)
    })
}

/// `word` leads to the line of a mistake.
fn built_in(reader: &mut Reader<'_>, name: &str, given: &[Lua], word: &str) -> Option<Formula> {
    let (test, is_volatile) = reader.arguments(word, given, |arguments| {
        Ok((conditions::read(name, arguments)?, arguments.are_volatile()))
    })?;
    reader.behaviour.looks |= test.looks();
    let condition = BuiltInCondition { test, is_volatile, site: reader.site() };
    Some(Formula::Test(Test::BuiltIn(Shared::new(condition))))
}

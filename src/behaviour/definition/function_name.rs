//! The name under which a script defines a function. Lua does not keep it, so it is read from the text.

use mlua::Function;

use super::blame::function_label;
use crate::lua::Sandbox;
use crate::value::Name;

/// `wander`, or else its file and line.
pub(super) fn function_name(sandbox: &Sandbox, function: &Function) -> Name {
    let written = || {
        let (module, line) = sandbox.locate(function)?;
        let script = sandbox.sources().script(&module).ok()??;
        name_at(&script.text, line).map(Name::from)
    };
    written().unwrap_or_else(|| function_label(sandbox, function))
}

/// Of the function that starts on a line. One that is returned has the name of the one that makes it.
fn name_at(text: &str, line: usize) -> Option<&str> {
    let mut above = text.lines().take(line).collect::<Vec<_>>().into_iter().rev();
    let own = above.next()?;
    if !own.trim_start().starts_with("return function") {
        return defined_by(own);
    }
    let indent = |line: &str| line.len() - line.trim_start().len();
    defined_by(above.find(|line| !line.trim().is_empty() && indent(line) < indent(own))?)
}

/// The name in `function NAME(` or `NAME = function(`, if the line starts no other function.
fn defined_by(line: &str) -> Option<&str> {
    let code = line.split("--").next()?.trim();
    let code = code.strip_prefix("local ").unwrap_or(code);
    let (before, after) = code.split_once("function").filter(|(_, it)| !it.contains("function"))?;
    let name = match before {
        "" => after.split_once('(')?.0.trim(),
        _ => before.trim_end().strip_suffix('=')?.trim_end(),
    };
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || "_.:".contains(c));
    (is_name && !name.is_empty()).then_some(name)
}

//! Finding the line of a script that a problem belongs to.

use mlua::Function;

use crate::lua::Sandbox;
use crate::source::{Diagnostic, Error, Sources};
use crate::value::Problem;

/// A table does not know its line, so this blames the first line of code on which a word stands.
pub(crate) fn blame_word(
    sandbox: &Sandbox,
    module: &str,
    word: &str,
    problem: Problem,
) -> Diagnostic {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let stands_in = |line: &str| {
        let code = line.split("--").next().unwrap_or_default();
        code.match_indices(word).any(|(at, _)| {
            !code[..at].ends_with(is_word) && !code[at + word.len()..].starts_with(is_word)
        })
    };
    let script = sandbox.sources().script(module).ok().flatten();
    let line = script.and_then(|script| script.text.lines().position(stands_in));
    sandbox.blame(module, line.map(|index| index + 1), problem)
}

/// Blames the line on which a behaviour's function starts. If the built-in library made the
/// function, it blames the behaviour's line that has `word`.
pub(crate) fn blame_function(
    sandbox: &Sandbox,
    behaviour: &str,
    function: &Function,
    word: &str,
    problem: Problem,
) -> Error {
    match sandbox.locate(function).filter(|(module, _)| !module.starts_with("npcsim.")) {
        Some((module, line)) => sandbox.blame(&module, Some(line), problem).into(),
        None => blame_word(sandbox, behaviour, word, problem).into(),
    }
}

pub(crate) fn unknown_behaviour(sources: &Sources, name: &str) -> Problem {
    let is_behaviour =
        |name: &String| !name.starts_with("npcsim") && !name.starts_with("capabilities.");
    let problem = Problem::unknown(
        "behaviour",
        name,
        sources.script_names().into_iter().filter(is_behaviour),
    );
    match name.strip_suffix(".lua") {
        Some(stem) => problem.help(format!("leave out the ending: \"{stem}\"")),
        None => problem,
    }
}

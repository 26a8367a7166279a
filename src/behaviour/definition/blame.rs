//! Finding the line of a script that a problem belongs to.

use mlua::{Function, Table};

use crate::lua::Sandbox;
use crate::source::{Diagnostic, Error, Sources};
use crate::value::{Name, Problem};

/// The key under which the library's builders keep the place of their call.
pub(super) const SITE_KEY: &str = "$at";

/// The line of a user's script on which a condition, a node or a meter begins.
#[derive(Clone, Debug)]
pub(crate) struct Site {
    module: Name,
    line: usize,
}

impl Site {
    pub(super) fn new(module: &str, line: usize) -> Self {
        Self { module: module.into(), line }
    }

    pub(super) fn module(&self) -> &str {
        &self.module
    }

    pub(super) fn line(&self) -> usize {
        self.line
    }

    /// Of a function, or of what one of the library's builders made.
    pub(super) fn of_value(sandbox: &Sandbox, value: &mlua::Value) -> Option<Self> {
        let of_function = || locate_outside_library(sandbox, value.as_function()?);
        let built = value.as_table().and_then(Self::of);
        built.or_else(|| of_function().map(|(module, line)| Self::new(&module, line)))
    }

    pub(super) fn of(built: &Table) -> Option<Self> {
        let place = built.get::<String>(SITE_KEY).ok().filter(|it| !it.starts_with("npcsim."))?;
        let (module, line) = place.strip_suffix(": ")?.rsplit_once(".lua:")?;
        Some(Self { module: module.into(), line: line.parse().ok()? })
    }

    /// For a plain table: the line of the last of some keys, each looked for from the one before.
    pub(super) fn of_keys(sandbox: &Sandbox, module: &str, keys: &[&str]) -> Option<Self> {
        let is_key = |before: &str, after: &str| {
            !before.ends_with('.') && after.trim_start().starts_with('=')
        };
        let line =
            keys.iter().try_fold(1, |from, key| find_word(sandbox, module, key, from, is_key))?;
        Some(Self { module: module.into(), line })
    }
}

/// The first line of code, from the line `from` on, in which a word stands between text that `fits`.
fn find_word(
    sandbox: &Sandbox,
    module: &str,
    word: &str,
    from: usize,
    fits: impl Fn(&str, &str) -> bool,
) -> Option<usize> {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let stands_in = |line: &str| {
        let code = line.split("--").next().unwrap_or_default();
        code.match_indices(word).any(|(at, _)| {
            let (before, after) = (&code[..at], &code[at + word.len()..]);
            !before.ends_with(is_word) && !after.starts_with(is_word) && fits(before, after)
        })
    };
    let script = sandbox.sources().script(module).ok()??;
    let mut lines = script.text.lines().zip(1..).skip(from.saturating_sub(1));
    lines.find(|(line, _)| stands_in(line)).map(|(_, number)| number)
}

/// A table does not know its line, so this blames the first line of code on which a word stands,
/// other than as in `local when = npcsim.when`.
pub(crate) fn blame_word(
    sandbox: &Sandbox,
    module: &str,
    word: &str,
    problem: Problem,
) -> Diagnostic {
    let is_used =
        |before: &str, _: &str| !before.trim_start().starts_with("local ") || before.contains('{');
    let line = find_word(sandbox, module, word, 1, is_used)
        .or_else(|| find_word(sandbox, module, word, 1, |_, _| true));
    sandbox.blame(module, line, problem)
}

/// Blames a site, or for an unknown name, the line from there on that has it. With no site, it
/// blames the behaviour's line that has `word`.
pub(crate) fn blame_near(
    sandbox: &Sandbox,
    behaviour: &str,
    site: Option<&Site>,
    word: &str,
    problem: Problem,
) -> Diagnostic {
    let exists = |site: &&Site| matches!(sandbox.sources().script(&site.module), Ok(Some(_)));
    let Some(Site { module, line }) = site.filter(exists) else {
        return blame_word(sandbox, behaviour, word, problem);
    };
    let name = problem.unknown_name.as_deref();
    let of_name = name.and_then(|name| find_word(sandbox, module, name, *line, |_, _| true));
    sandbox.blame(module, of_name.or(Some(*line)), problem)
}

/// The module and the line of a function, unless the built-in library made it.
fn locate_outside_library(sandbox: &Sandbox, function: &Function) -> Option<(String, usize)> {
    sandbox.locate(function).filter(|(module, _)| !module.starts_with("npcsim."))
}

/// What to call a function that has no name: `guard.lua:12`.
pub(super) fn function_label(sandbox: &Sandbox, function: &Function) -> Name {
    let label =
        |(module, line): (String, usize)| format!("{}.lua:{line}", module.replace('.', "/"));
    sandbox.locate(function).map_or("a built-in function".into(), |place| label(place).into())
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
    match locate_outside_library(sandbox, function) {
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

//! From what Lua threw to an error with the file, the line and the likely fix.

use mlua::{Function, Value};

use super::call_site::{CallSite, split_prefix};
use super::limits::{INSTRUCTIONS, MEMORY, UsageMeter};
use super::raw::Thrown;
use super::{Sandbox, advice, describe, frozen};
use crate::source::{Diagnostic, Error};
use crate::value::Problem;

/// Characters of a script's own message that are shown.
const LONGEST_MESSAGE: usize = 2000;
/// Bytes of a chunk's name that Lua puts before a message.
const LONGEST_CHUNK: usize = 59;

impl Sandbox {
    /// The module and line at which a function is defined.
    pub fn locate(&self, function: &Function) -> Option<(String, usize)> {
        let info = function.info();
        let call = CallSite::new(&info.source?, info.line_defined?.try_into().ok()?, None)?;
        Some((call.module, call.line))
    }

    /// Places a problem in a module's file.
    pub fn blame(&self, module: &str, line: Option<usize>, problem: Problem) -> Diagnostic {
        self.place(problem.into(), module, line)
    }

    fn place(&self, diagnostic: Diagnostic, module: &str, line: Option<usize>) -> Diagnostic {
        let Ok(Some(script)) = self.0.sources.script(module) else { return diagnostic };
        let diagnostic = diagnostic.in_file(script.file);
        match line {
            Some(line) => diagnostic.at_line(&script.text, line),
            None => diagnostic,
        }
    }

    pub(super) fn report(&self, function: &Function, thrown: &Thrown) -> Error {
        let Thrown { value, trace } = thrown;
        let innermost = trace.first().map(|call| (call.module.clone(), call.line));
        let mut place = innermost.or_else(|| self.locate(function));
        let error = match (self.limit_passed(), value) {
            (_, Value::Error(error)) if own_error(error).is_some() => explain(error),
            (Some(problem), _) => problem.into(),
            (_, Value::Error(error)) => explain(error),
            (_, Value::String(text)) => {
                let text = text.to_string_lossy();
                let mut message = text.as_str();
                if let Some((module, line, rest)) = self.split_place(&text, trace) {
                    place = Some((module, line));
                    message = rest;
                }
                advise(message).into()
            }
            (_, other) => advise(&self.text_of_thrown(other)).into(),
        };
        error.map(|diagnostic| match (&diagnostic.file, &place) {
            (None, Some((module, line))) => {
                let diagnostic = self.place(diagnostic, module, Some(*line));
                if trace.is_empty() { diagnostic } else { diagnostic.note(traceback(trace)) }
            }
            _ => diagnostic,
        })
    }

    /// What an error that is not a string says for itself, or else a picture of it.
    fn text_of_thrown(&self, thrown: &Value) -> String {
        let metatable = thrown.as_table().and_then(mlua::Table::metatable);
        let method = metatable.and_then(|table| table.raw_get::<Function>("__tostring").ok());
        match method.map(|method| self.0.vm.call(&method, [], thrown).0) {
            Some(Ok(Value::String(text))) => text.to_string_lossy(),
            _ => format!("the script threw {}", describe(thrown, &|_| None)),
        }
    }

    pub(super) fn limit_passed(&self) -> Option<Problem> {
        if self.0.vm.meter(UsageMeter::has_panicked) {
            return Some(Problem::new("scripts cannot run any more, since npcsim has panicked"));
        }
        if self.0.vm.meter(UsageMeter::is_stalled) {
            let problem = Problem::new("this call has stalled: it has run for seconds");
            let help = "look for a loop over very long strings or lists, or a circle of `__call`";
            return Some(problem.help(help));
        }
        if self.0.vm.meter(UsageMeter::is_out_of_memory) {
            let message = format!("scripts are over the memory limit of {} MiB", MEMORY >> 20);
            return Some(
                Problem::new(message).help("look for a table or a string that only grows"),
            );
        }
        self.0.vm.meter(UsageMeter::is_halted).then(|| {
            let millions = INSTRUCTIONS / 1_000_000;
            Problem::new(format!("this call is over the limit of {millions} million instructions"))
                .help(advice::TOO_MUCH_WORK)
        })
    }

    /// The module, line and rest of a message that starts with a place, as `error(text, 2)` makes.
    fn split_place<'a>(
        &self,
        text: &'a str,
        trace: &[CallSite],
    ) -> Option<(String, usize, &'a str)> {
        let (chunk, line, message) = split_prefix(text)?;
        let is_it = |module: &String| {
            let whole = format!("{module}.lua");
            whole == chunk || (chunk.len() == LONGEST_CHUNK && whole.starts_with(chunk))
        };
        let loaded = self.0.sources.bundle().scripts.into_keys();
        let module = trace.iter().map(|call| call.module.clone()).chain(loaded).find(is_it)?;
        Some((module, line, message))
    }
}

fn traceback(trace: &[CallSite]) -> String {
    let line = |call: &CallSite| {
        let name = call.name.as_ref().map(|name| format!("in `{name}`")).unwrap_or_default();
        format!("\n  {}{name}", call.prefix()).trim_end_matches([':', ' ']).to_owned()
    };
    format!("traceback:{}", trace.iter().map(line).collect::<String>())
}

/// Adds the likely fix to one of Lua's or the sandbox's messages.
fn advise(message: &str) -> Problem {
    let global = message.split_once("(global '").and_then(|(_, rest)| rest.split('\'').next());
    let help = if message.ends_with(frozen::CONSTANT) {
        Some(advice::CONSTANT)
    } else {
        global.and_then(advice::removed)
    };
    let message: String = message.chars().take(LONGEST_MESSAGE).collect();
    Problem { help: help.map(String::from), ..Problem::new(message) }
}

fn root_cause(error: &mlua::Error) -> &mlua::Error {
    match error {
        mlua::Error::CallbackError { cause, .. } => root_cause(cause),
        _ => error,
    }
}

fn own_error(error: &mlua::Error) -> Option<&Error> {
    root_cause(error).downcast_ref()
}

/// What a callback failed with, without mlua's traceback.
pub(super) fn explain(error: &mlua::Error) -> Error {
    match (own_error(error), root_cause(error)) {
        (Some(own), _) => own.clone(),
        (_, mlua::Error::RuntimeError(message)) => advise(message).into(),
        (_, other) => Problem::new(other.to_string()).into(),
    }
}

/// What a script may see of a callback's failure: nothing that depends on where files are.
pub(super) fn message(error: &mlua::Error) -> String {
    let error = explain(error);
    error.diagnostics().first().map(|first| first.message.clone()).unwrap_or_default()
}

/// A failure of mlua itself, which means that memory has run out.
pub(crate) fn internal(error: mlua::Error) -> Error {
    explain(&error)
}

//! Helpers for the sandbox's tests.

mod checkpoint;
mod constants;
mod determinism;
mod fingerprint;
mod heap;
mod language;
mod limits;
mod programs;
mod safety;

use mlua::{Function, Value};

use super::Sandbox;
use crate::source::{Diagnostic, Result, Sources};

/// A sandbox with these modules, of which none is loaded yet.
fn sandbox(modules: &[(&str, &str)]) -> Sandbox {
    let add = |sources: Sources, (name, text): &(&str, &str)| {
        sources.with(&format!("scripts/{name}.lua"), text)
    };
    Sandbox::new(modules.iter().fold(Sources::new(), add)).unwrap()
}

/// The frozen callback of a module whose first line is `top` and whose third is `body`. It takes
/// one argument, `memory`.
fn load(top: &str, body: &str) -> Result<(Sandbox, Function)> {
    let sandbox = sandbox(&[("probe", &format!("{top}\nreturn function(memory)\n{body}\nend"))]);
    let callback = callback(&sandbox, "probe")?;
    Ok((sandbox, callback))
}

/// Loads and freezes a module that returns a function.
fn callback(sandbox: &Sandbox, module: &str) -> Result<Function> {
    let value = sandbox.require(module)?.unwrap();
    sandbox.freeze()?;
    Ok(value.as_function().unwrap().clone())
}

fn text(value: Result<Value>) -> String {
    value.unwrap().to_string().unwrap()
}

/// What the callback returns, as text.
fn run(top: &str, body: &str) -> String {
    let (sandbox, callback) = load(top, body).unwrap();
    text(sandbox.call(&callback, ()))
}

/// The error from loading or calling the callback.
fn refusal(top: &str, body: &str) -> Diagnostic {
    let result = load(top, body).and_then(|(sandbox, callback)| sandbox.call(&callback, ()));
    result.expect_err(body).diagnostics()[0].clone()
}

/// Checks that the callback fails on its own line, with `words` in the message or the help.
fn assert_refused(top: &str, body: &str, words: &str) {
    let error = refusal(top, body);
    let said = format!("{}; {}", error.message, error.help.as_deref().unwrap_or_default());
    assert!(said.contains(words), "{body}: {said}");
    let place = (error.file.as_deref(), error.location.map(|at| at.line));
    assert_eq!(place, (Some("scripts/probe.lua"), Some(3)), "{body}: {said}");
}

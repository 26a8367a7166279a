//! Changes source text where Lua offers no hook, and keeps every line's number.
//!
//! | from | to | because |
//! |---|---|---|
//! | `#a` | a call | the length of a table with holes depends on its history |
//! | `a ^ b` | a call | C's `pow` depends on the CPU |
//! | `a .. b` | a call | the sign of NaN depends on the CPU, and copying must be counted |
//! | `next(t)` as a condition | a quicker call | the first key in order takes a search |
//! | `a = b`, where `a` belongs to an outer function | a check first | it may be hidden state |
//! | `a.__call = b` | a check first | it may close a circle |
//! | a statement that starts with `(` | `;` first | the one before may now end in a call |
//! | a function, a loop or a `goto` back | its size is counted first | see below |
//!
//! Lua's hook for counting instructions would double the cost of each. Instead, all code that can
//! repeat takes its size from a shared count, and calls the meter when that runs out.
//!
//! For an assignment, the outer function declares a flag, which the inner one thereby captures
//! along with `a`. Freezing sets every flag that it can reach, so a closure made later is
//! unaffected.

mod counting;
mod parser;
mod tokens;

use mlua::chunk::ChunkMode;
use mlua::{Function, Lua, Variadic};

pub(crate) use self::tokens::split as split_tokens;
use super::call_site::split_prefix;
use super::raw::CLocale;
use crate::value::Problem;

/// Starts every name that is added.
pub(super) const PREFIX: &str = "_npcsim_";
/// Starts the name of each flag.
pub(super) const SEALED: &str = "_npcsim_sealed_";
/// The name of the shared count.
pub(super) const FUEL: &str = "_npcsim_fuel";
/// The functions that rewritten code calls, in the order in which [`compile`] takes them.
const OPERATORS: [&str; 7] = ["length", "power", "join", "peek", "refuse", "refuel", "callable"];

/// A problem, and its line if that is known.
pub(super) type CompileError = (Option<usize>, Problem);

pub(super) struct Compiled {
    pub function: Function,
    /// If the text never assigns a global or names `_ENV`: a function whose first upvalue is the
    /// table in which it looks globals up.
    pub reads_globals_only: Option<Function>,
}

/// If the code is `counted`, its upvalue [`FUEL`] must be connected before it runs.
pub(super) fn compile(
    lua: &Lua,
    chunk: &str,
    source: &str,
    operators: &[Function],
    counted: bool,
) -> Result<Compiled, CompileError> {
    let _locale = CLocale::enter();
    let load = |text: &str| {
        lua.load(text)
            .set_name(chunk)
            .set_mode(ChunkMode::Text)
            .into_function()
            .map_err(compile_error)
    };
    let source = format!("{}{source}", if source.starts_with('#') { "--" } else { "" });
    // Lua's own parser gives the messages that people know, and bounds the depth for ours.
    load(&source)?;
    let (body, writes_globals) = parser::rewrite(&source, counted)?;
    let names = OPERATORS.map(|name| format!("{PREFIX}{name}")).join(", ");
    let outer =
        load(&format!("local {names}, {FUEL}, {SEALED}0 = ... return function(...) {body}\nend"))?;
    let function = outer.call(operators.iter().collect::<Variadic<_>>()).map_err(compile_error)?;
    Ok(Compiled { function, reads_globals_only: (!writes_globals).then_some(outer) })
}

pub(super) fn compile_error(error: mlua::Error) -> CompileError {
    let text = match error {
        mlua::Error::SyntaxError { message, .. } => message,
        other => other.to_string().lines().next().unwrap_or_default().to_owned(),
    };
    match split_prefix(&text) {
        Some((_, line, message)) => (Some(line), Problem::new(message)),
        None if text.contains("C stack overflow") => {
            (None, Problem::new("this code nests more than about 190 levels deep"))
        }
        None => (None, Problem::new(text)),
    }
}

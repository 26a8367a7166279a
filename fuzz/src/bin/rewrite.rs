//! Whatever plain Lua compiles also loads after rewriting, and a program made from the same bytes
//! gives the same result in both.

#![no_main]

#[path = "../../../src/lua/tests/programs.rs"]
mod programs;

use npcsim_fuzz::{lua_samples, scripted, seed, shown};

/// Words of the refusals that are documented.
const ALLOWED: [&str; 5] =
    ["reserved", "collector's timing", "levels deep", "too many", "overflow"];

thread_local! {
    static PLAIN: mlua::Lua = mlua::Lua::new();
}

const BEHAVIOUR: &str = "{ initial = 'a', states = { a = {} } }";

libfuzzer_sys::fuzz_target!(init: seed(lua_samples()), |bytes: &[u8]| {
    if let Ok(text) = str::from_utf8(bytes) {
        loads(text);
    }
    agrees(&programs::program(bytes));
});

/// The text is rewritten, but never reached.
fn loads(text: &str) {
    let module = format!("do return {BEHAVIOUR} end\n{text}");
    if PLAIN.with(|lua| lua.load(&module).into_function().is_ok())
        && let Err(error) = shown(scripted(&module))
    {
        assert!(ALLOWED.iter().any(|words| error.contains(words)), "{error}");
    }
}

fn agrees(program: &str) {
    let expected: String = PLAIN.with(|lua| lua.load(program).eval()).unwrap();
    let expected: String = expected.bytes().map(|byte| format!("\\{byte:03}")).collect();
    let module = format!(
        "local log = (function() {program} end)() assert(log == '{expected}', log) return {BEHAVIOUR}"
    );
    if let Err(error) = shown(scripted(&module)) {
        panic!("{error}\n{program}");
    }
}

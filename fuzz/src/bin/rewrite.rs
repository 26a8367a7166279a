//! Whatever plain Lua compiles also loads after rewriting.

#![no_main]

use npcsim_fuzz::{lua_samples, scripted, seed, shown};

/// Words of the refusals that are documented.
const ALLOWED: [&str; 5] =
    ["reserved", "collector's timing", "levels deep", "too many", "overflow"];

thread_local! {
    static PLAIN: mlua::Lua = mlua::Lua::new();
}

libfuzzer_sys::fuzz_target!(init: seed(lua_samples()), |text: &str| {
    // The text is rewritten, but never reached.
    let module = format!("do return {{ initial = 'a', states = {{ a = {{}} }} }} end\n{text}");
    if PLAIN.with(|lua| lua.load(&module).into_function().is_ok())
        && let Err(error) = shown(scripted(&module))
    {
        assert!(ALLOWED.iter().any(|words| error.contains(words)), "{error}");
    }
});

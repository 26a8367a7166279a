//! Turns weak tables off, since they would show a script when the collector runs.
//!
//! A script can put `__mode` in a metatable under a computed key, where nothing sees the write.
//! Lua has no setting for this, but it looks every metamethod up by a name from one array in its
//! global state. So the name of this one is replaced there by a string that is never a key.

use std::ffi::c_void;

use mlua::{Lua, LuaString, ffi};

/// The start of the array `tmname`, which is in the order of `TMS` in Lua's `ltm.h`.
const NAMES: [&str; 4] = ["__index", "__newindex", "__gc", "__mode"];
/// Words from the start of the main thread within which the array lies. Lua 5.4 allocates the thread
/// and the global state as one block, of over 200 words, with the array at about the 60th.
const SEARCHED_WORDS: usize = 128;
/// Longer than the 40 bytes up to which Lua keeps one copy of a string. A metamethod is looked up
/// by address among such short keys only, so this never matches.
const NO_NAME: &str = "the name by which the collector looks for weak tables";

/// `lua` must be new, and so on its main thread.
pub(super) fn disable(lua: &Lua) -> mlua::Result<()> {
    let mut wanted = [std::ptr::null(); NAMES.len()];
    for (address, name) in wanted.iter_mut().zip(NAMES) {
        // Lua never frees these names.
        *address = header(lua, &lua.create_string(name)?)?;
    }
    let no_name = lua.create_string(NO_NAME)?;
    lua.set_named_registry_value(NO_NAME, &no_name)?;
    let no_name = header(lua, &no_name)?;
    let words = lua.state().cast::<*const c_void>();
    // SAFETY: the word is aligned, and lies inside the state's block, which C has written.
    let word = |index: usize| unsafe { words.add(index).read_volatile() };
    let is_start = |start: &usize| wanted.iter().zip(*start..).all(|(name, at)| word(at) == *name);
    let start = (0..SEARCHED_WORDS).find(is_start).expect("Lua 5.4's names of metamethods");
    // SAFETY: this word is `tmname[TM_MODE]`. Lua only reads the hash of the string that it points
    // to and compares its address, and the registry keeps the new string alive.
    unsafe { words.add(start + NAMES.len() - 1).write(no_name) };
    Ok(())
}

/// The address by which Lua refers to a string. mlua's `to_pointer` gives that of its text.
fn header(lua: &Lua, text: &LuaString) -> mlua::Result<*const c_void> {
    let mut address = std::ptr::null();
    // SAFETY: mlua puts the string at index 1, and this only reads it.
    unsafe { lua.exec_raw::<()>(text, |state| address = ffi::lua_topointer(state, 1)) }?;
    Ok(address)
}

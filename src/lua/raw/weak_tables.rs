//! Turns weak tables off, since they would show a script when the collector runs.
//!
//! A script can put `__mode` in a metatable under a computed key, where nothing sees the write.
//! Lua has no setting for this, but it looks every metamethod up by a name from one array in its
//! global state. So the name of this one is replaced there by a string that is never a key.

use mlua::{Lua, LuaString, ffi};

use super::layout::{self, Pointer};

/// The start of the array `tmname`, which is in the order of `TMS` in Lua's `ltm.h`.
const NAMES: [&str; 4] = ["__index", "__newindex", "__gc", "__mode"];
/// Longer than the 40 bytes up to which Lua keeps one copy of a string. A metamethod is looked up
/// by address among such short keys only, so this never matches.
const NO_NAME: &str = "the name by which the collector looks for weak tables";

/// # Panics
/// If the names are not where the pinned Lua keeps them.
pub(super) fn disable(lua: &Lua) -> mlua::Result<()> {
    let mut wanted = [std::ptr::null(); NAMES.len()];
    for (address, name) in wanted.iter_mut().zip(NAMES) {
        // Lua never frees these names.
        *address = header(lua, &lua.create_string(name)?)?;
    }
    let no_name = lua.create_string(NO_NAME)?;
    lua.set_named_registry_value(NO_NAME, &no_name)?;
    let no_name = header(lua, &no_name)?;
    // SAFETY: the state is open, and the array is checked before the write. Lua only reads the hash
    // of this name and compares its address, and the registry keeps it alive.
    unsafe {
        let names = layout::metamethod_names(lua.state());
        assert_eq!(*names, wanted, "this is not the pinned Lua");
        (*names)[NAMES.len() - 1] = no_name;
    }
    Ok(())
}

/// The address by which Lua refers to a string. mlua's `to_pointer` gives that of its text.
fn header(lua: &Lua, text: &LuaString) -> mlua::Result<Pointer> {
    let mut address = std::ptr::null();
    // SAFETY: mlua puts the string at index 1, and this only reads it.
    unsafe { lua.exec_raw::<()>(text, |state| address = ffi::lua_topointer(state, 1)) }?;
    Ok(address)
}
